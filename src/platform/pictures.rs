//! Pictures that the browser stretches and turns: references, and art that is being transformed. Each is kept on a hidden
//! canvas of its own size.

use super::canvas::{CanvasContext, CanvasResult, new_canvas, show};
use pixel_duet_core::document::{Picture, Reference};
use pixel_duet_core::geometry::Rect;
use pixel_duet_core::gesture::{PlacedPicture, Scene, Viewport};
use wasm_bindgen::JsValue;
use web_sys::HtmlCanvasElement;

#[derive(Default)]
pub struct Pictures {
    references: Vec<(Reference, HtmlCanvasElement)>,
    placed: Vec<(PlacedPicture, HtmlCanvasElement)>,
}

impl Pictures {
    /// Says whether they have changed.
    pub fn update(&mut self, scene: &Scene) -> Result<bool, JsValue> {
        let of_references =
            follow(&mut self.references, &scene.references, |own| (&own.picture, own.painted))?;
        Ok(follow(&mut self.placed, &scene.placed, |own| (&own.picture, own.painted))? || of_references)
    }

    /// Those that are over the art, or those under it.
    pub fn draw_references(&self, context: &CanvasContext, viewport: &Viewport, over: bool) -> CanvasResult {
        for (reference, canvas) in self.references.iter().filter(|(reference, _)| reference.is_over == over) {
            let Reference { source, painted, .. } = reference;
            let [left, top, width, height] = viewport.box_of(reference.target);
            let (across, down) = (width / f64::from(source.width()), height / f64::from(source.height()));
            let left = left + across * f64::from(painted.left - source.left);
            let top = top + down * f64::from(painted.top - source.top);
            let (width, height) = (across * f64::from(painted.width()), down * f64::from(painted.height()));
            context.save();
            context.set_global_alpha(f64::from(reference.opacity) / 255.0);
            context.set_image_smoothing_enabled(across < 2.0);
            context.draw_image_with_html_canvas_element_and_dw_and_dh(canvas, left, top, width, height)?;
            context.restore();
        }
        Ok(())
    }

    /// Cut to the document's `bounds`.
    pub fn draw_placed(&self, context: &CanvasContext, viewport: &Viewport, bounds: Rect) -> CanvasResult {
        for (PlacedPicture { painted, placement, opacity, .. }, canvas) in &self.placed {
            let on_screen = |x: i32, y: i32| {
                let carried = placement.carry([x, y].map(f64::from));
                [0, 1].map(|axis| viewport.origin()[axis] + carried[axis] * viewport.scales()[axis])
            };
            let [x, y] = on_screen(painted.left, painted.top);
            let (across, down) =
                (on_screen(painted.left + 1, painted.top), on_screen(painted.left, painted.top + 1));
            let [left, top, width, height] = viewport.box_of(bounds);
            context.save();
            context.begin_path();
            context.rect(left, top, width, height);
            context.clip();
            context.set_global_alpha(f64::from(*opacity) / 255.0);
            context.transform(across[0] - x, across[1] - y, down[0] - x, down[1] - y, x, y)?;
            context.draw_image_with_html_canvas_element(canvas, 0.0, 0.0)?;
            context.restore();
        }
        Ok(())
    }
}

/// Makes `shown` what is `wanted`, and says whether it was otherwise. A picture that has only moved keeps its canvas.
fn follow<T: Clone + PartialEq>(
    shown: &mut Vec<(T, HtmlCanvasElement)>,
    wanted: &[T],
    pixels_of: fn(&T) -> (&Picture, Rect),
) -> Result<bool, JsValue> {
    if shown.iter().map(|(own, _)| own).eq(wanted) {
        return Ok(false);
    }
    let with_canvas = |item: &T| {
        if let Some((_, canvas)) = shown.iter().find(|(own, _)| pixels_of(own) == pixels_of(item)) {
            return Ok((item.clone(), canvas.clone()));
        }
        let (canvas, _) = new_canvas()?;
        let (picture, painted) = pixels_of(item);
        show(&canvas, &picture.rendered().image(painted));
        Ok((item.clone(), canvas))
    };
    *shown = wanted.iter().map(with_canvas).collect::<Result<_, JsValue>>()?;
    Ok(true)
}
