//! How far the art has moved when the canvas has another size. A file's canvas always starts at (0,0), so growing it on the
//! left moves every pixel.

use super::features;
use crate::document::{Document, FrameId, Image, LayerId, Place};
use crate::geometry::{Point, point};
use std::collections::{BTreeSet, HashMap};

/// A piece of art that is in more places than this says little about where it has gone.
const MOST_PLACES: usize = 16;
const CHECKED_PIXELS: u64 = 1 << 18;
/// With less of their painted pixels equal than this, two sprites are not the same art at that shift.
const LEAST_AGREEMENT: f64 = 0.35;

/// Each piece of art that both have votes for the shift between its places.
pub fn find(old: &Document, new: &Document, layers: &[[LayerId; 2]]) -> Point {
    let of_corner = new.bounds.origin() - old.bounds.origin();
    if old.bounds == new.bounds {
        return of_corner;
    }
    let mut votes: HashMap<Point, u64> = HashMap::new();
    for [earlier, later] in layers {
        let [before, after] = [(old, earlier), (new, later)].map(|(document, layer)| {
            let mut places: HashMap<u64, BTreeSet<Point>> = HashMap::new();
            let is_art = document.layer(*layer).is_ok_and(|layer| !layer.is_group() && !layer.reference);
            for (hash, at) in if is_art { features::runs(document, *layer) } else { Vec::new() } {
                places.entry(hash).or_default().insert(at);
            }
            places
        });
        for (from, to) in before.iter().filter_map(|(hash, from)| Some((from, after.get(hash)?))) {
            for (from, to) in from
                .iter()
                .take(MOST_PLACES)
                .flat_map(|from| to.iter().take(MOST_PLACES).map(move |to| (from, to)))
            {
                *votes.entry(*to - *from).or_default() += 1;
            }
        }
    }
    // A vote counts double for a shift that a change of the canvas alone would give.
    let growth = point(new.bounds.width() - old.bounds.width(), new.bounds.height() - old.bounds.height());
    let is_within = |moved: i32, grown: i32| (grown.min(0)..=grown.max(0)).contains(&moved);
    let rank = |(shift, count): &(Point, u64)| {
        let moved = *shift - of_corner;
        let is_plausible = is_within(moved.x, growth.x) && is_within(moved.y, growth.y);
        (count * (1 + u64::from(is_plausible)), *shift == Point::default(), *shift == of_corner, *shift)
    };
    let with_no_art = if new.bounds.origin() == Point::default() { of_corner } else { Point::default() };
    votes.into_iter().max_by_key(rank).map_or(with_no_art, |(shift, _)| shift)
}

/// The share of the pixels that either has painted, where they overlap, that are equal.
fn agreement(pairs: &[[Image; 2]]) -> f64 {
    let (mut equal, mut painted) = (0, 0);
    for [old, new] in pairs {
        for span in old.bounds.intersect(new.bounds).into_iter().flat_map(|both| both.spans()) {
            for (old, new) in old
                .span(span)
                .iter()
                .zip(new.span(span))
                .filter(|(old, new)| !old.is_empty() || !new.is_empty())
            {
                (equal, painted) = (equal + u32::from(old == new), painted + 1);
            }
        }
    }
    if painted == 0 { 1.0 } else { f64::from(equal) / f64::from(painted) }
}

/// Of the old art that is still on the canvas, the share that is as it was.
fn kept_share(pairs: &[[Image; 2]]) -> f64 {
    let only_where_painted = |[old, new]: &[Image; 2]| {
        [
            old.clone(),
            Image::from_fn(
                new.bounds,
                |at| if old.pixel(at).is_empty() { old.pixel(at) } else { new.pixel(at) },
            ),
        ]
    };
    agreement(&Vec::from_iter(pairs.iter().map(only_where_painted)))
}

/// Whether the new sprite is the old one at this shift, and not the old one scaled or turned.
pub fn holds(
    old: &Document,
    new: &Document,
    shift: Point,
    layers: &[[LayerId; 2]],
    frames: &[[FrameId; 2]],
) -> bool {
    let size = |document: &Document| [document.bounds.width(), document.bounds.height()];
    if size(old) == size(new) {
        return true;
    }
    let places = frames.iter().flat_map(|frames| {
        layers.iter().map(|layers| [0, 1].map(|side| Place { frame: frames[side], layer: layers[side] }))
    });
    let is_art = |[place, _]: &[Place; 2]| {
        !old.cel(*place).is_empty() && old.layer(place.layer).is_ok_and(|layer| !layer.reference)
    };
    let count = (CHECKED_PIXELS / old.bounds.union(new.bounds).area()).max(2) as usize;
    let pictures = Vec::from_iter(places.filter(is_art).take(count).map(|[earlier, later]| {
        [(old, earlier), (new, later)].map(|(document, place)| document.colors(place).image(document.bounds))
    }));
    let [width, height] = size(new);
    let as_scaled =
        Vec::from_iter(pictures.iter().map(|[before, after]| {
            [before.resized(width, height).placed(after.bounds.origin()), after.clone()]
        }));
    let as_shifted = Vec::from_iter(
        pictures.into_iter().map(|[before, after]| [before.placed(old.bounds.origin() + shift), after]),
    );
    kept_share(&as_shifted) >= LEAST_AGREEMENT && agreement(&as_shifted) >= agreement(&as_scaled)
}
