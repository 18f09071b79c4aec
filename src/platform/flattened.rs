//! A scene flattened onto a hidden canvas, one to one. Only its changed tiles are rewritten.

use super::canvas::{Context, Painted, new_canvas, put};
use crate::color::Color;
use crate::document::{Coverage, TILE_SIDE, Tile, tile_keys, tile_rect};
use crate::geometry::{Point, Rect, point};
use crate::gesture::Scene;
use std::collections::BTreeMap;
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;

/// Smoothing at the least zoom blends this many pixels into one.
const BLENDED: i32 = 16;

#[derive(Clone, Copy)]
struct Held {
    signature: u64,
    opaque: bool,
    uniform: Option<Color>,
}

const EMPTY: Held = Held { signature: 0, opaque: false, uniform: Some(Color::EMPTY) };

pub struct Flattened {
    pub canvas: HtmlCanvasElement,
    context: Context,
    tiles: BTreeMap<Point, Held>,
}

impl Flattened {
    pub fn new() -> Result<Self, JsValue> {
        new_canvas().map(|(canvas, context)| Self { canvas, context, tiles: BTreeMap::new() })
    }

    pub fn reset(&mut self, bounds: Rect) {
        self.canvas.set_width(bounds.width() as u32);
        self.canvas.set_height(bounds.height() as u32);
        self.tiles.clear();
    }

    fn held(&self, key: Point) -> Held {
        self.tiles.get(&key).copied().unwrap_or(EMPTY)
    }

    /// Splits a region into a plain ground, which is empty if anything shows through, and the part that
    /// has to be drawn over it. Scaling pixels is the slowest step of a frame, so the less the better.
    pub fn ground_and_detail(&self, region: Rect) -> (Color, Option<Rect>) {
        let tiles: Vec<_> = tile_keys(region).map(|key| (key, self.held(key))).collect();
        let ground = if tiles.iter().all(|(_, held)| held.opaque) {
            tiles.iter().find_map(|(_, held)| held.uniform).unwrap_or(Color::BLACK)
        } else {
            Color::EMPTY
        };
        let others = tiles.iter().filter(|(_, held)| held.uniform != Some(ground));
        let detail = Rect::around(others.map(|(key, _)| tile_rect(*key)));
        (ground, detail.and_then(|detail| detail.grown(BLENDED).intersect(region)))
    }

    /// Brings the tiles of a region up to date, and returns those that had changed.
    pub fn update(&mut self, scene: &Scene, region: Option<Rect>) -> Result<Vec<(u64, Point)>, JsValue> {
        let signed = region.into_iter().flat_map(tile_keys).map(|key| (scene.signature(key), key));
        let mut stale: Vec<_> =
            signed.filter(|(signature, key)| self.held(*key).signature != *signature).collect();
        stale.sort_unstable();
        // Equal tiles, such as those of a fill, are flattened once.
        for alike in stale.chunk_by(|first, second| first.0 == second.0) {
            let tile = scene.tile(alike[0].1).unwrap_or_default();
            self.write(&tile, alike, scene.bounds.origin())?;
            let Coverage { opaque, uniform, .. } = tile.coverage();
            for (signature, key) in alike.iter().copied() {
                self.tiles.insert(key, Held { signature, opaque, uniform });
            }
        }
        Ok(stale)
    }

    fn write(&self, tile: &Tile, places: &[(u64, Point)], origin: Point) -> Painted {
        let corner_of = |key: Point| tile_rect(key).origin() - origin;
        let Some(color) = tile.coverage().uniform.filter(|color| matches!(color.alpha(), 0 | 255)) else {
            for (_, key) in places {
                put(&self.context, tile.bytes(), TILE_SIDE, corner_of(*key))?;
            }
            return Ok(());
        };
        // A column of tiles of one colour is one rectangle.
        self.context.set_fill_style_str(&color.to_string());
        let draw = if color.is_empty() { Context::clear_rect } else { Context::fill_rect };
        for column in places.chunk_by(|(_, above), (_, below)| *above + point(0, 1) == *below) {
            let (corner, side) = (corner_of(column[0].1), f64::from(TILE_SIDE));
            draw(&self.context, corner.x.into(), corner.y.into(), side, side * column.len() as f64);
        }
        Ok(())
    }
}
