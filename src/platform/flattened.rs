//! A scene flattened onto a hidden canvas, reduced as far as the zoom allows. Only its changed tiles are rewritten.

use super::browser::now;
use super::canvas::{CanvasContext, CanvasResult, new_canvas, put};
use pixel_duet_core::color::{Color, vector};
use pixel_duet_core::document::{Coverage, TILE_PIXELS, TILE_SIDE, Tile, tile_keys, tile_rect};
use pixel_duet_core::geometry::{Point, Rect, point};
use pixel_duet_core::gesture::Scene;
use std::collections::{BTreeMap, BTreeSet};
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;

/// At the least zoom this many pixels a side are blended into one.
const BLENDED: i32 = 16;

/// A change to no more tiles than this, such as a stroke, goes ahead of those that wait.
const URGENT_TILES: usize = 32;

const MOST_DETAILS: usize = 32;

#[derive(Clone, Copy)]
struct CachedTile {
    signature: u64,
    /// The update that wrote it.
    written: u64,
    opaque: bool,
    uniform: Option<Color>,
}

const EMPTY: CachedTile = CachedTile { signature: 0, written: 0, opaque: false, uniform: Some(Color::EMPTY) };

fn step_at(scale: f64) -> i32 {
    1 << ((1.0 / scale) as i32).clamp(1, BLENDED).ilog2()
}

pub struct Flattened {
    canvas: HtmlCanvasElement,
    context: CanvasContext,
    bounds: Rect,
    /// The scene's pixels along the side of one of the canvas's: a power of two.
    step: i32,
    tiles: BTreeMap<Point, CachedTile>,
    updates: u64,
    /// Stale tiles that the latest update had no time for, each with the signature that it should have.
    waiting: BTreeSet<(u64, Point)>,
}

impl Flattened {
    /// For a view with `scale` device pixels to each of the scene's.
    pub fn new(bounds: Rect, scale: f64) -> Result<Self, JsValue> {
        let (canvas, context) = new_canvas()?;
        let step = step_at(scale);
        let length = |first: i32, last: i32| (last.div_euclid(step) - first.div_euclid(step) + 1) as u32;
        canvas.set_width(length(bounds.left, bounds.right));
        canvas.set_height(length(bounds.top, bounds.bottom));
        Ok(Self {
            canvas,
            context,
            bounds,
            step,
            tiles: BTreeMap::new(),
            updates: 0,
            waiting: BTreeSet::new(),
        })
    }

    /// After a zoom, what was in view stands in, scaled, until each tile has its turn.
    pub fn follow_zoom(&mut self, scale: f64, needed: Option<Rect>) -> CanvasResult {
        if step_at(scale) == self.step {
            return Ok(());
        }
        let old = std::mem::replace(self, Self::new(self.bounds, scale)?);
        let keys = needed.into_iter().flat_map(tile_keys).filter(|key| old.held(*key).signature != 0);
        self.tiles =
            keys.map(|key| (key, CachedTile { signature: u64::MAX, written: 0, ..old.held(key) })).collect();
        let kept = Rect::around(self.tiles.keys().map(|key| tile_rect(*key)));
        self.context.set_image_smoothing_enabled(false);
        if let Some(kept) = kept.and_then(|kept| kept.intersect(self.bounds)) {
            old.draw(&self.context, kept, self.box_of(kept))?;
        }
        old.release();
        Ok(())
    }

    /// A canvas can hold 64 MiB, which would otherwise wait for the garbage collector.
    pub fn release(self) {
        self.canvas.set_width(0);
    }

    /// Where a region of the scene is on the canvas.
    fn box_of(&self, region: Rect) -> [f64; 4] {
        let from = |first: i32| first.div_euclid(self.step) * self.step;
        [
            region.left - from(self.bounds.left),
            region.top - from(self.bounds.top),
            region.width(),
            region.height(),
        ]
        .map(|length| f64::from(length) / f64::from(self.step))
    }

    /// Draws a region of the scene into a box of another canvas.
    pub fn draw(
        &self,
        target: &CanvasContext,
        region: Rect,
        [left, top, width, height]: [f64; 4],
    ) -> CanvasResult {
        let [x, y, columns, rows] = self.box_of(region);
        target.draw_image_with_html_canvas_element_and_sw_and_sh_and_dx_and_dy_and_dw_and_dh(
            &self.canvas,
            x,
            y,
            columns,
            rows,
            left,
            top,
            width,
            height,
        )
    }

    fn held(&self, key: Point) -> CachedTile {
        self.tiles.get(&key).copied().unwrap_or(EMPTY)
    }

    /// Splits a region into a plain ground, which is empty if anything shows through, and the parts that have to be
    /// drawn over it, which may overlap. Scaling pixels is the slowest step of a frame, so the less the better.
    pub fn ground_and_details(&self, region: Rect) -> (Color, Vec<Rect>) {
        let tiles: Vec<_> = tile_keys(region).map(|key| (key, self.held(key))).collect();
        let ground = if tiles.iter().all(|(_, held)| held.opaque) {
            tiles.iter().find_map(|(_, held)| held.uniform).unwrap_or(Color::BLACK)
        } else {
            Color::EMPTY
        };
        let others = Vec::from_iter(
            tiles.iter().filter(|(_, held)| held.uniform != Some(ground)).map(|(key, _)| *key),
        );
        let rows = others.chunk_by(|left, right| *left + point(1, 0) == *right);
        let mut details =
            Vec::from_iter(rows.filter_map(|row| Rect::around(row.iter().copied().map(tile_rect))));
        // Cutting to a shape costs something too.
        let around = Rect::around(details.iter().copied());
        if around.is_some_and(|around| (others.len() * TILE_PIXELS * 2) as u64 > around.area())
            || details.len() > MOST_DETAILS
        {
            details = Vec::from_iter(around);
        }
        (ground, details.into_iter().filter_map(|detail| detail.grown(BLENDED).intersect(region)).collect())
    }

    pub fn is_behind(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// Brings the tiles of a region up to date for about `milliseconds`, and returns those that it wrote.
    pub fn update(
        &mut self,
        scene: &Scene,
        region: Option<Rect>,
        milliseconds: u64,
    ) -> Result<Vec<(u64, Point)>, JsValue> {
        let deadline = now().saturating_add(milliseconds);
        let signed = region.into_iter().flat_map(tile_keys).map(|key| (scene.signature(key), key));
        let mut stale: Vec<_> =
            signed.filter(|(signature, key)| self.held(*key).signature != *signature).collect();
        stale.sort_unstable();
        // Equal tiles, such as those of a fill, are flattened once.
        let mut groups: Vec<_> = stale.chunk_by(|first, second| first.0 == second.0).collect();
        let has_urgent = stale.iter().filter(|tile| !self.waiting.contains(tile)).count() <= URGENT_TILES;
        // Then the oldest, so that a slider that keeps moving reaches every row in turn.
        groups.sort_by_cached_key(|alike| {
            let key = alike[0].1;
            (has_urgent && self.waiting.contains(&alike[0]), self.held(key).written, key.y, key.x)
        });
        let mut groups = groups.into_iter();
        let mut done = Vec::new();
        self.updates += 1;
        for alike in groups.by_ref() {
            let tile = scene.tile(alike[0].1).unwrap_or_default();
            self.write(&tile, alike)?;
            let Coverage { opaque, uniform, .. } = tile.coverage();
            for (signature, key) in alike.iter().copied() {
                self.tiles.insert(key, CachedTile { signature, written: self.updates, opaque, uniform });
            }
            done.extend(alike);
            if now() >= deadline {
                break;
            }
        }
        self.waiting = groups.flatten().copied().collect();
        Ok(done)
    }

    /// Equal tiles that are cut alike by the scene's edge are reduced once.
    fn put(&self, tile: &Tile, places: &[(u64, Point)]) -> CanvasResult {
        let mut reduced: Option<(Rect, Vec<Color>)> = None;
        for (_, key) in places {
            let whole = tile_rect(*key);
            let [left, top, ..] = self.box_of(whole);
            let corner = point(left as i32, top as i32);
            let Some(part) = whole.intersect(self.bounds).filter(|_| self.step > 1) else {
                put(&self.context, tile.bytes(), TILE_SIDE, corner)?;
                continue;
            };
            let part = part.shifted(point(0, 0) - whole.origin());
            reduced.take_if(|(earlier, _)| *earlier != part);
            let (_, pixels) = reduced.get_or_insert_with(|| {
                let ranges = [(part.left, part.right), (part.top, part.bottom)]
                    .map(|(first, last)| first as usize..last as usize + 1);
                (part, vector::reduced(tile.pixels(), ranges, self.step as usize))
            });
            put(&self.context, bytemuck::cast_slice(pixels), TILE_SIDE / self.step, corner)?;
        }
        Ok(())
    }

    fn write(&self, tile: &Tile, places: &[(u64, Point)]) -> CanvasResult {
        let Some(color) = tile.coverage().uniform.filter(|color| matches!(color.alpha(), 0 | 255)) else {
            return self.put(tile, places);
        };
        // A column of tiles of one colour is one rectangle.
        self.context.set_fill_style_str(&color.to_string());
        let draw = if color.is_empty() { CanvasContext::clear_rect } else { CanvasContext::fill_rect };
        for column in places.chunk_by(|(_, above), (_, below)| *above + point(0, 1) == *below) {
            let [left, top, width, height] = self.box_of(tile_rect(column[0].1));
            draw(&self.context, left, top, width, height * column.len() as f64);
        }
        Ok(())
    }
}
