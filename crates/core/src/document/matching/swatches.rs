//! Which swatch is which. Their colours say so, unless a palette has one colour twice.

use super::pairing::{Pairing, match_lists};
use crate::color::{Color, vector};
use crate::document::Document;
use std::collections::HashSet;

/// How many pixels use each swatch. Equal tiles of cels count once.
fn usage(document: &Document) -> Vec<usize> {
    let (mut counts, mut seen) = (vec![0; document.palette.len()], HashSet::new());
    let cels = document.painted_cels().filter(|(_, cel)| cel.is_coded());
    for tile in cels.flat_map(|(_, cel)| cel.tiles().values()).filter(|tile| seen.insert(tile.id())) {
        for run in vector::runs(tile.pixels()) {
            if let Some(count) = tile.pixels()[run.start].as_entry().and_then(|index| counts.get_mut(index)) {
                *count += run.len();
            }
        }
    }
    counts
}

/// For each new swatch, its old position.
pub fn match_swatches(old: &Document, new: &Document) -> Vec<Option<usize>> {
    let mut pairs = old.palette.iter().zip(&new.palette);
    let has_moved = pairs.any(|(before, after)| before != after && old.palette.contains(after));
    if !has_moved || old.mode.transparent().is_none() {
        return match_lists(&old.palette, &new.palette);
    }
    let [old, new] = [old, new].map(|document| {
        let usage = usage(document);
        // Among swatches of one colour, the transparent one and the most used one are likely to have stayed so.
        let describe = |(position, color): (usize, &Color)| {
            let is_ahead =
                |(other, its_color): &(usize, &Color)| *its_color == color && usage[*other] > usage[position];
            let rank = document.palette.iter().enumerate().filter(is_ahead).count();
            (position, *color, (Some(position) != document.mode.transparent()).then_some(rank))
        };
        Vec::from_iter(document.palette.iter().enumerate().map(describe))
    });
    let pairing =
        Pairing::of(&old, &new).by_same(|swatch| *swatch).by_same(|(_, color, rank)| (*color, *rank));
    pairing.by_same(|(_, color, _)| *color).by_same(|(position, ..)| *position).matched
}
