//! Masks against a plain set of points.

use crate::seeded::cases;
use pixel_duet_core::document::Cel;
use pixel_duet_core::edit::{Clip, Motion};
use pixel_duet_core::geometry::{Mask, Point, Rect, point};
use pixel_duet_core::raster::connected;
use proptest::prelude::*;
use std::collections::BTreeSet;

type Points = BTreeSet<Point>;

fn rect() -> impl Strategy<Value = Rect> {
    prop::array::uniform4(-7..7).prop_map(Rect::from)
}

fn points() -> impl Strategy<Value = Points> {
    let toggle = |all: Points, rect: Rect| &all ^ &rect.points().collect();
    prop::collection::vec(rect(), 0..6).prop_map(move |rects| rects.into_iter().fold(Points::new(), toggle))
}

fn mask(points: &Points) -> Mask {
    Mask::of_points(points.iter().copied())
}

fn neighbours(at: &Point) -> [Point; 4] {
    [point(1, 0), point(-1, 0), point(0, 1), point(0, -1)].map(|step| *at + step)
}

proptest! {
    #![proptest_config(cases(300))]

    #[test]
    fn set_algebra_agrees(first in points(), second in points(), window in rect()) {
        let (own, other) = (mask(&first), mask(&second));
        assert_eq!((own.points().collect::<Points>(), own.count()), (first.clone(), first.len()));
        assert_eq!(own.union(&other), mask(&(&first | &second)));
        assert_eq!(own.intersect(&other), mask(&(&first & &second)));
        assert_eq!(own.subtract(&other), mask(&(&first - &second)));
        assert_eq!(own.clip(window), mask(&(&first & &window.points().collect())));
        assert_eq!(own.wrapped(window), Mask::of_points(first.iter().map(|at| window.wrap(*at))));
        assert!(window.points().all(|at| own.contains(at) == first.contains(&at)));
    }

    #[test]
    fn fringe_rim_and_edges_follow_shared_sides(inside in points()) {
        let outside: Vec<Point> = inside.iter().flat_map(neighbours).filter(|at| !inside.contains(at)).collect();
        let rim = inside.iter().copied().filter(|at| neighbours(at).iter().any(|next| !inside.contains(next)));
        let length: i32 = mask(&inside).edges().iter().map(|(from, to)| to.x - from.x + to.y - from.y).sum();
        assert_eq!(length as usize, outside.len());
        assert_eq!(mask(&inside).fringe(), Mask::of_points(outside));
        assert_eq!(mask(&inside).rim(), Mask::of_points(rim));
    }

    #[test]
    fn a_flood_reaches_what_a_walk_reaches(open in points(), x in -3..3, y in -3..3) {
        let (mut reached, mut pending) = (Points::new(), vec![point(x, y)]);
        while let Some(at) = pending.pop() {
            if open.contains(&at) && reached.insert(at) {
                pending.extend(neighbours(&at));
            }
        }
        assert_eq!(connected(&mask(&open), point(x, y), None), mask(&reached));
    }

    #[test]
    fn a_rotated_mask_holds_its_rotated_pixels(inside in points()) {
        let frame = mask(&inside).bounds().unwrap_or([0; 4].into());
        let turned = inside.iter().map(|at| frame.origin() + point(frame.bottom - at.y, at.x - frame.left));
        let clip = Clip::of(&Cel::default(), mask(&inside).into()).moved(Motion::Rotate);
        assert_eq!(*clip.mask, Mask::of_points(turned));
    }
}
