//! What makes a rasterised shape look right.

use crate::seeded::cases;
use pixel_duet_core::geometry::{Mask, Point, Rect, point};
use pixel_duet_core::raster::{Shape, connected, line};
use proptest::prelude::*;

fn anywhere() -> impl Strategy<Value = Point> {
    (-20..20, -20..20).prop_map(|(x, y)| point(x, y))
}

/// Whether it is one piece, with corners counting as joins.
fn unbroken(mask: &Mask) -> bool {
    let thick = mask.union(&mask.shifted(point(1, 0)));
    connected(&thick, mask.points().next().unwrap(), None) == thick
}

#[test]
fn every_ellipse_is_symmetric_unbroken_and_touches_all_four_sides() {
    for corner in Rect::from([0, 0, 32, 32]).points() {
        let rect = Rect::between(point(0, 0), corner);
        for filled in [false, true] {
            let mask = Shape::Ellipse { rect, filled }.mask();
            let mirrored =
                |at: Point| mask.contains(point(corner.x - at.x, at.y)) && mask.contains(corner - at);
            assert!(mask.bounds() == Some(rect) && mask.points().all(mirrored) && unbroken(&mask), "{rect}");
        }
    }
}

#[test]
fn capitals_are_seven_tall_within_five_columns() {
    // The tail of Q hangs below the line.
    for capital in ('A'..='Z').filter(|capital| *capital != 'Q') {
        let text = Shape::Text { at: point(0, 0), text: capital.into(), lettering: Default::default() };
        let Rect { left, top, right, bottom } = text.mask().bounds().unwrap();
        assert!((top, bottom) == (0, 6) && left >= 0 && right <= 4, "{capital}");
    }
}

proptest! {
    #![proptest_config(cases(500))]

    #[test]
    fn a_line_is_the_same_both_ways_with_one_pixel_a_step(from in anywhere(), to in anywhere()) {
        let (mask, rect) = (Mask::of_points(line(from, to)), Rect::between(from, to));
        assert_eq!(mask, Mask::of_points(line(to, from)));
        assert_eq!(mask.count() as i32, rect.width().max(rect.height()));
        assert!(mask.contains(from) && mask.contains(to) && unbroken(&mask));
    }

    #[test]
    fn a_curve_joins_its_ends_with_no_doubled_corner(start in anywhere(), control in anywhere(), end in anywhere()) {
        let mask = Shape::Curve([start, control, end]).mask();
        assert!(mask.contains(start) && mask.contains(end) && unbroken(&mask));
        // The two arms of a hairpin may lie side by side.
        let (out, back) = (control - start, end - control);
        if out.x * back.x + out.y * back.y >= 0 {
            let beside = |at: Point, step: Point| mask.contains(at + step) || mask.contains(at - step);
            assert!(!mask.points().any(|at| beside(at, point(1, 0)) && beside(at, point(0, 1))));
        }
    }

    #[test]
    fn a_filled_polygon_is_its_outline_and_its_even_odd_inside(points in prop::collection::vec(anywhere(), 3..8)) {
        let [outline, solid] = [false, true].map(|filled| Shape::Polygon { points: points.clone(), filled }.mask());
        for at in Rect::from([-21, -21, 21, 21]).points() {
            let crosses = |(from, to): &(&Point, &Point)| {
                let side = (to.x - from.x) * (at.y - from.y) - (at.x - from.x) * (to.y - from.y);
                (from.y > at.y) != (to.y > at.y) && (side > 0) == (to.y > from.y)
            };
            let crossings = points.iter().zip(points.iter().cycle().skip(1)).filter(crosses).count();
            assert_eq!(solid.contains(at), outline.contains(at) || crossings % 2 == 1, "{at:?}");
        }
    }
}
