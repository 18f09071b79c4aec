//! Reference pictures, each on a hidden canvas of its own size.

use super::canvas::{CanvasContext, CanvasResult, new_canvas, show};
use pixel_duet_core::document::Reference;
use pixel_duet_core::gesture::Viewport;
use wasm_bindgen::JsValue;
use web_sys::HtmlCanvasElement;

#[derive(Default)]
pub struct References(Vec<(Reference, HtmlCanvasElement)>);

impl References {
    /// Says whether they have changed.
    pub fn update(&mut self, wanted: &[Reference]) -> Result<bool, JsValue> {
        if self.0.iter().map(|(shown, _)| shown).eq(wanted) {
            return Ok(false);
        }
        let canvas_for = |reference: &Reference| {
            let is_same =
                |shown: &Reference| shown.picture == reference.picture && shown.painted == reference.painted;
            if let Some((_, canvas)) = self.0.iter().find(|(shown, _)| is_same(shown)) {
                return Ok((reference.clone(), canvas.clone()));
            }
            let (canvas, _) = new_canvas()?;
            show(&canvas, &reference.picture.rendered().image(reference.painted));
            Ok((reference.clone(), canvas))
        };
        self.0 = wanted.iter().map(canvas_for).collect::<Result<_, JsValue>>()?;
        Ok(true)
    }

    /// Those that are over the art, or those under it.
    pub fn draw(&self, context: &CanvasContext, viewport: &Viewport, over: bool) -> CanvasResult {
        for (reference, canvas) in self.0.iter().filter(|(reference, _)| reference.is_over == over) {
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
}
