//! Small pieces of a layer's art by which it is known again, wherever on the canvas and in whichever frame they are.

use crate::color::{Color, vector};
use crate::document::{Document, LayerId, Place};
use crate::geometry::{Point, point};
use std::collections::HashSet;
use xxhash_rust::xxh3::xxh3_64;

/// No more of a layer's pixels than about this are looked at.
const MOST_PIXELS: u64 = 1 << 20;

/// Each run of one colour in a row, as a hash of its colour, its length and its neighbours' colours, and where it starts.
pub fn runs(document: &Document, layer: LayerId) -> Vec<(u64, Point)> {
    let (mut features, mut seen, mut pixels) = (Vec::new(), HashSet::new(), 0);
    for picture in document.frame_ids().map(|frame| document.whole_picture(Place { frame, layer })) {
        let Some(bounds) = picture.bounds().filter(|_| pixels < MOST_PIXELS && seen.insert(picture.id()))
        else {
            continue;
        };
        let mut row = vec![Color::EMPTY; bounds.width() as usize];
        for span in bounds.spans().take((MOST_PIXELS / row.len() as u64) as usize) {
            picture.read(span, &mut row);
            let at =
                |index: usize| u32::from_le_bytes(row.get(index).copied().unwrap_or_default().channels());
            for run in vector::runs(&row).filter(|run| !row[run.start].is_empty()) {
                let parts = [at(run.start.wrapping_sub(1)), at(run.start), at(run.end), run.len() as u32];
                features.push((
                    xxh3_64(bytemuck::cast_slice(&parts)),
                    point(span.left + run.start as i32, span.y),
                ));
            }
        }
        pixels += bounds.area();
    }
    features
}

pub fn of_layer(document: &Document, layer: LayerId) -> HashSet<u64> {
    runs(document, layer).into_iter().map(|(hash, _)| hash).collect()
}

/// Dice's coefficient: from 0 for nothing in common, to 1.
pub fn overlap(first: &HashSet<u64>, second: &HashSet<u64>) -> f64 {
    2.0 * first.intersection(second).count() as f64 / (first.len() + second.len()).max(1) as f64
}

/// How alike the art of two layers is, from 0 to 1. Two that have none are the same.
pub fn similarity(layers: [(&Document, LayerId); 2]) -> f64 {
    let [first, second] = layers.map(|(document, layer)| of_layer(document, layer));
    if first == second { 1.0 } else { overlap(&first, &second) }
}
