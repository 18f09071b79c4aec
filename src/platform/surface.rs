//! Paints a scene on the canvas element. Pixels only ever go to it, and never come back.

use super::browser::{client_position, listen, window};
use super::canvas::{CanvasContext, CanvasResult, context_of, new_canvas, show};
use super::flattened::Flattened;
use super::pictures::Pictures;
use pixel_duet_core::color::Color;
use pixel_duet_core::document::{Image, tile_rect};
use pixel_duet_core::geometry::{Rect, point};
use pixel_duet_core::gesture::{Position, Scene, Viewport};
use wasm_bindgen::prelude::*;
use web_sys::{CanvasPattern, HtmlCanvasElement};

/// CSS pixels per pixel from which the grid shows.
const GRID_FROM: f64 = 6.0;
/// The least side of a checkerboard square, in CSS pixels.
const CHECKER_SIDE: f64 = 8.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CanvasStyle {
    pub dark: bool,
    pub grid: bool,
    pub tiled: bool,
    /// Empty pixels show as a checkerboard, or else as plain paper.
    pub checkered: bool,
}

impl CanvasStyle {
    /// The surround, the paper, the checkerboard's other squares, and the canvas edge.
    fn colors(self) -> [Color; 4] {
        if self.dark {
            [0x131417, 0x474a54, 0x3f424b, 0x6a6f7c]
        } else {
            [0xe6e7eb, 0xffffff, 0xf3f4f6, 0xaeb2bd]
        }
        .map(Color::rgb)
    }
}

/// In device pixels: a power of two of the document's pixels, so that it lines up with the grid.
fn checker_side(viewport: &Viewport) -> i32 {
    let least = CHECKER_SIDE * window().device_pixel_ratio();
    let pixels = ((least / viewport.scale()).ceil() as u32).next_power_of_two();
    (f64::from(pixels) * viewport.scale()).round().max(1.0) as i32
}

/// The visible pixels, and those that smoothing blends into the screen's edge.
fn within_reach(viewport: &Viewport) -> Rect {
    viewport.visible().grown((2.0 / viewport.scale()).ceil() as i32)
}

pub struct Surface {
    canvas: HtmlCanvasElement,
    context: CanvasContext,
    flattened: Flattened,
    pictures: Pictures,
    /// How long one paint may spend on flattening. What is left waits for the next.
    pub slice_ms: u64,
    /// With the side of its squares.
    checkerboard: Option<(CanvasPattern, i32)>,
    shown: Option<(Rect, Viewport, CanvasStyle)>,
}

impl Surface {
    pub fn new(canvas: HtmlCanvasElement) -> Result<Self, JsValue> {
        // Otherwise a quick stroke counts as a fling, and the browser swallows the next tap to stop it.
        listen(&canvas, "touchstart", |event: web_sys::Event| event.prevent_default());
        let context = context_of(&canvas, false)?;
        Ok(Self {
            canvas,
            context,
            flattened: Flattened::new([0; 4].into(), 1.0)?,
            pictures: Pictures::default(),
            slice_ms: u64::MAX,
            checkerboard: None,
            shown: None,
        })
    }

    /// Gives the canvas one pixel for each device pixel of its parent, and returns that size.
    pub fn fit(&mut self) -> Position {
        let ratio = window().device_pixel_ratio();
        let room = self.canvas.parent_element().map(|parent| parent.get_bounding_client_rect());
        let size = room.map_or([1.0; 2], |room| {
            [room.width(), room.height()].map(|side| (side * ratio).ceil().max(1.0))
        });
        if size != [self.canvas.width(), self.canvas.height()].map(f64::from) {
            self.canvas.set_width(size[0] as u32);
            self.canvas.set_height(size[1] as u32);
            self.forget();
        }
        for (property, side) in ["width", "height"].into_iter().zip(size) {
            let _ = self.canvas.style().set_property(property, &format!("{}px", side / ratio));
        }
        size
    }

    /// The next paint starts from nothing, as it must after the browser has dropped a canvas's memory.
    pub fn forget(&mut self) {
        (self.shown, self.pictures) = Default::default();
    }

    /// Where the canvas starts in the window, in device pixels.
    pub fn corner(&self) -> Position {
        let corner = self.canvas.get_bounding_client_rect();
        let ratio = window().device_pixel_ratio();
        [corner.left() * ratio, corner.top() * ratio]
    }

    /// Where a pointer or wheel event is, in the canvas's device pixels.
    pub fn position_of(&self, event: &JsValue) -> Position {
        let at = client_position(event);
        let corner = self.corner();
        let ratio = window().device_pixel_ratio();
        [0, 1].map(|axis| at[axis] * ratio - corner[axis])
    }

    /// Whether it needs another paint to show all of the scene.
    pub fn is_behind(&self) -> bool {
        self.flattened.is_behind()
    }

    /// Returns how many tiles it had to flatten.
    pub fn paint(&mut self, scene: &Scene, viewport: &Viewport, look: CanvasStyle) -> Result<usize, JsValue> {
        let bounds = scene.bounds;
        let previous = self.shown.replace((bounds, *viewport, look));
        if previous.is_none_or(|(old, ..)| old != bounds) {
            std::mem::replace(&mut self.flattened, Flattened::new(bounds, viewport.scale())?).release();
        }
        let side = checker_side(viewport);
        if previous.is_none_or(|(.., old)| old != look)
            || self.checkerboard.as_ref().is_some_and(|(_, old)| *old != side)
        {
            self.checkerboard = look
                .checkered
                .then(|| self.pattern(look, side))
                .transpose()?
                .flatten()
                .map(|pattern| (pattern, side));
        }
        let needed = if look.tiled { Some(bounds) } else { within_reach(viewport).intersect(bounds) };
        self.flattened.follow_zoom(viewport.scale(), needed)?;
        let stale = self.flattened.update(scene, needed, self.slice_ms)?;
        let has_new_pictures = self.pictures.update(scene)?;
        let whole = [0.0, 0.0, viewport.size[0], viewport.size[1]];
        match Rect::around(stale.iter().map(|(_, key)| tile_rect(*key))) {
            _ if previous != self.shown || has_new_pictures => self.present(bounds, viewport, look, whole)?,
            Some(_) if look.tiled => self.present(bounds, viewport, look, whole)?,
            Some(dirty) => self.present(bounds, viewport, look, viewport.box_of(dirty))?,
            None => {}
        }
        Ok(stale.len())
    }

    fn pattern(&self, look: CanvasStyle, side: i32) -> Result<Option<CanvasPattern>, JsValue> {
        let [_, paper, other, _] = look.colors();
        let squares = Image::from_fn(Rect::sized(point(0, 0), side * 2, side * 2), |at| {
            if (at.x < side) == (at.y < side) { paper } else { other }
        });
        let (canvas, _) = new_canvas()?;
        show(&canvas, &squares);
        self.context.create_pattern_with_html_canvas_element(&canvas, "repeat")
    }

    fn present(
        &self,
        bounds: Rect,
        viewport: &Viewport,
        look: CanvasStyle,
        [left, top, width, height]: [f64; 4],
    ) -> CanvasResult {
        let context = &self.context;
        let [surround, paper, _, edge] = look.colors();
        let fill = |[left, top, width, height]: [f64; 4]| context.fill_rect(left, top, width, height);
        context.save();
        context.begin_path();
        context.rect(left.floor() - 2.0, top.floor() - 2.0, width.ceil() + 4.0, height.ceil() + 4.0);
        context.clip();
        context.set_fill_style_str(&surround.to_string());
        // Four strips, so that no pixel under the art is painted twice.
        let [left, top, width, height] = viewport.box_within(bounds, bounds);
        let [screen_width, screen_height] = viewport.size;
        let (right, bottom) = (left + width, top + height);
        fill([0.0, 0.0, screen_width, top.max(0.0)]);
        fill([0.0, 0.0, left.max(0.0), screen_height]);
        fill([right, 0.0, (screen_width - right).max(0.0), screen_height]);
        fill([0.0, bottom, screen_width, (screen_height - bottom).max(0.0)]);
        context.set_image_smoothing_enabled(viewport.scale() < 1.0);
        // Beside the canvas too, so that a reference that is larger can be placed.
        self.pictures.draw_references(context, viewport, false)?;
        for lap in Rect::from([0; 4]).grown(look.tiled.into()).points() {
            let shift = point(lap.x * bounds.width(), lap.y * bounds.height());
            let copy = bounds.shifted(shift);
            let Some(part) = copy.intersect(within_reach(viewport)) else { continue };
            let (ground, details) = self.flattened.ground_and_details(part.shifted(point(0, 0) - shift));
            match (ground.is_empty(), &self.checkerboard) {
                (true, Some((pattern, _))) => context.set_fill_style_canvas_pattern(pattern),
                (true, None) => context.set_fill_style_str(&paper.to_string()),
                (false, _) => context.set_fill_style_str(&ground.to_string()),
            }
            let [left, top, width, height] = viewport.box_within(copy, part);
            // The pattern starts at the context's origin, and must move with the pixels.
            let [origin_x, origin_y] = viewport.origin();
            context.translate(origin_x, origin_y)?;
            fill([left - origin_x, top - origin_y, width, height]);
            context.translate(-origin_x, -origin_y)?;
            if ground.is_empty() && shift == point(0, 0) {
                context.save();
                context.begin_path();
                context.rect(left, top, width, height);
                context.clip();
                self.pictures.draw_references(context, viewport, false)?;
                context.restore();
            }
            let Some(around) = Rect::around(details.iter().copied()) else { continue };
            // One picture through a shape, since parts that were scaled one by one would have seams.
            context.save();
            context.begin_path();
            for detail in details {
                let [left, top, width, height] = viewport.box_of(detail.shifted(shift));
                context.rect(left.floor() - 1.0, top.floor() - 1.0, width.ceil() + 2.0, height.ceil() + 2.0);
            }
            context.clip();
            let drawn =
                self.flattened.draw(context, around, viewport.box_within(copy, around.shifted(shift)));
            context.restore();
            drawn?;
        }
        self.pictures.draw_placed(context, viewport, bounds)?;
        self.pictures.draw_references(context, viewport, true)?;
        // A plain canvas cannot be zoomed, so its grid has to show sooner.
        let least = if look.checkered { GRID_FROM } else { GRID_FROM / 2.0 };
        let gridded = look.grid && viewport.scale() >= least * window().device_pixel_ratio();
        if let Some(part) = bounds.intersect(viewport.visible()).filter(|_| gridded) {
            let [left, top, width, height] = viewport.box_of(part);
            context.set_fill_style_str("#80849026");
            for x in part.columns() {
                fill([viewport.corner_of(point(x, 0))[0], top, 1.0, height]);
            }
            for y in part.rows() {
                fill([left, viewport.corner_of(point(0, y))[1], width, 1.0]);
            }
        }
        context.set_stroke_style_str(&edge.to_string());
        context.stroke_rect(left - 0.5, top - 0.5, width + 1.0, height + 1.0);
        context.restore();
        Ok(())
    }
}
