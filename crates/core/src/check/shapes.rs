//! The rules `strays` and `outline`, which go by the separate shapes of each frame.

use super::{Checker, Finding, Level, Rule};
use crate::color::{Color, census};
use crate::document::{AROUND, Image};
use crate::geometry::{Point, Rect};

/// A lone pixel with art within this many is a part of that.
const NEARBY: i32 = 2;
/// A shape with fewer pixels is a speck: a spark, a drop or a stray.
const SPECK: usize = 4;
/// How many specks in a frame, and how many strays or gaps in a sprite, can be slips.
const FEW: usize = 3;
const SHORTEST_OUTLINE: usize = 16;

/// The pixels of each shape. Those that touch at a corner are of one.
fn shapes_of(image: &Image) -> Vec<Vec<Point>> {
    let mut left = image.clone();
    let mut shapes = Vec::new();
    for seed in image.painted().points() {
        if left.pixel(seed).is_empty() {
            continue;
        }
        left.set(seed, Color::EMPTY);
        let (mut shape, mut done) = (vec![seed], 0);
        while let Some(&at) = shape.get(done) {
            for next in AROUND.map(|way| at + way) {
                if !left.pixel(next).is_empty() {
                    left.set(next, Color::EMPTY);
                    shape.push(next);
                }
            }
            done += 1;
        }
        shapes.push(shape);
    }
    shapes
}

/// Where the inside of a shape shows at its edge, if it is outlined in one colour nearly all the way round.
fn gaps_in(shape: &[Point], image: &Image, canvas: Rect) -> Vec<Point> {
    let is_open = |at: Point| canvas.contains(at) && image.pixel(at).is_empty();
    let (edge, inside): (Vec<Point>, Vec<Point>) =
        shape.iter().partition(|at| AROUND.iter().step_by(2).any(|way| is_open(**at + *way)));
    let Some(&(outline, length)) = census(&Vec::from_iter(edge.iter().map(|at| image.pixel(*at)))).first()
    else {
        return Vec::new();
    };
    let filled = inside.iter().filter(|at| image.pixel(**at) != outline).count();
    let is_outlined = length >= SHORTEST_OUTLINE
        && 2 * filled > inside.len()
        && edge.len() - length <= FEW.max(length / 50);
    let is_gap = |at: &Point| {
        image.pixel(*at) != outline
            && AROUND.iter().filter(|way| image.pixel(*at + **way) == outline).count() >= 2
    };
    edge.into_iter().filter(|at| is_outlined && is_gap(at)).collect()
}

impl Checker<'_> {
    pub(super) fn strays_and_gaps(&self) -> [Vec<Finding>; 2] {
        let (mut strays, mut gaps) = (Vec::new(), Vec::new());
        for (index, frame, image) in self.figures() {
            let shapes = shapes_of(&image);
            let specks = shapes.iter().filter(|shape| shape.len() < SPECK).count();
            let is_alone = |at: Point| {
                Rect::between(at, at)
                    .grown(NEARBY)
                    .points()
                    .all(|near| near == at || image.pixel(near).is_empty())
            };
            if (specks <= FEW && specks < shapes.len()) || self.is_strict(Rule::Strays) {
                let lone = shapes.iter().filter(|shape| shape.len() == 1 && is_alone(shape[0]));
                strays.extend(lone.map(|shape| (index, frame, shape[0])));
            }
            let open = shapes.iter().flat_map(|shape| gaps_in(shape, &image, self.document.bounds));
            gaps.extend(open.map(|at| (index, frame, at)));
        }
        let lists = [
            (Rule::Strays, strays, "a lone pixel lies away from the art"),
            (Rule::Outline, gaps, "the outline has a gap"),
        ];
        lists.map(|(rule, found, text)| {
            let is_told = found.len() <= FEW || self.is_strict(rule);
            let finding = |(number, (index, frame, at)): (usize, _)| {
                let layer = (number < super::MOST_OF_A_RULE).then(|| self.layer_at(frame, at)).flatten();
                Finding::new(rule, Level::Hint, text).at(index, layer, Some(Rect::between(at, at)))
            };
            found.into_iter().filter(|_| is_told).enumerate().map(finding).collect()
        })
    }
}
