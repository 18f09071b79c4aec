//! What the canvas shows: a frame, over tinted ghosts of its neighbours if onion skin is on.

use crate::color::{Blend, Color};
use crate::document::{Document, FrameId, Stack, Tile};
use crate::geometry::{Point, Rect};
use std::rc::Rc;

const GHOST_OPACITY: u8 = 80;
const TINT_OPACITY: u8 = 110;
const EARLIER: Color = Color::rgb(0xe5484d);
const LATER: Color = Color::rgb(0x3e8bff);

#[derive(Clone, PartialEq)]
pub struct Scene {
    pub bounds: Rect,
    frame: Stack,
    ghosts: Vec<(Stack, Color)>,
}

impl Scene {
    pub fn new(document: &Document, frame: FrameId, onion_skin: bool) -> Self {
        let index = onion_skin.then(|| document.frame_index(frame).ok()).flatten();
        let neighbours =
            index.into_iter().flat_map(|index| [(index.wrapping_sub(1), EARLIER), (index + 1, LATER)]);
        let ghosts = neighbours
            .filter_map(|(index, tint)| Some((document.stack(document.frames.get(index)?.id), tint)));
        Self { bounds: document.bounds, frame: document.stack(frame), ghosts: ghosts.collect() }
    }

    /// Changes whenever the tile's look may. It is 0 where there is nothing.
    pub fn signature(&self, key: Point) -> u64 {
        let ghosts = self.ghosts.iter().map(|(stack, tint)| {
            stack.signature(key).unwrap_or(0).rotate_left(if *tint == EARLIER { 1 } else { 2 })
        });
        ghosts.fold(self.frame.signature(key).unwrap_or(0), |all, ghost| all ^ ghost)
    }

    pub fn tile(&self, key: Point) -> Option<Rc<Tile>> {
        let top = self.frame.tile(key);
        if self.ghosts.is_empty() {
            return top;
        }
        let mut tile = Tile::default();
        for (ghost, tint) in self.ghosts.iter().filter_map(|(stack, tint)| Some((stack.tile(key)?, *tint))) {
            for (index, (below, color)) in tile.pixels_mut().iter_mut().zip(ghost.pixels()).enumerate() {
                if !color.is_empty() && top.as_ref().is_none_or(|top| top.pixels()[index].alpha() != 255) {
                    let tinted = Blend::Normal.apply(*color, tint, TINT_OPACITY).with_alpha(color.alpha());
                    *below = Blend::Normal.apply(*below, tinted, GHOST_OPACITY);
                }
            }
        }
        top.iter().for_each(|top| Blend::Normal.apply_all(tile.pixels_mut(), top.pixels(), 255));
        Some(Rc::new(tile))
    }
}
