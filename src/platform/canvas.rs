//! Canvas elements, and putting pixels on them.

use super::browser::{object, page};
use pixel_duet_core::document::Image;
use pixel_duet_core::geometry::{Point, point};
use wasm_bindgen::Clamped;
use wasm_bindgen::prelude::*;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, ImageData};

pub(super) type CanvasContext = CanvasRenderingContext2d;
pub(super) type CanvasResult = Result<(), JsValue>;

pub(super) fn new_canvas() -> Result<(HtmlCanvasElement, CanvasContext), JsValue> {
    let canvas: HtmlCanvasElement = page().create_element("canvas")?.unchecked_into();
    Ok((canvas.clone(), context_of(&canvas, true)?))
}

pub(super) fn context_of(canvas: &HtmlCanvasElement, alpha: bool) -> Result<CanvasContext, JsValue> {
    Ok(canvas
        .get_context_with_context_options("2d", &object(&[("alpha", &alpha.into())]))?
        .ok_or("no 2d canvas")?
        .unchecked_into())
}

pub(super) fn put(context: &CanvasContext, bytes: &[u8], width: i32, at: Point) -> CanvasResult {
    context.put_image_data(
        &ImageData::new_with_u8_clamped_array(Clamped(bytes), width as u32)?,
        at.x.into(),
        at.y.into(),
    )
}

/// Makes a canvas hold exactly an image, for thumbnails and previews.
pub fn show(canvas: &HtmlCanvasElement, image: &Image) {
    canvas.set_width(image.bounds.width() as u32);
    canvas.set_height(image.bounds.height() as u32);
    let _ = canvas
        .style()
        .set_property("--ratio", &format!("calc({} / {})", image.bounds.width(), image.bounds.height()));
    let _ = context_of(canvas, true)
        .and_then(|context| put(&context, image.bytes(), image.bounds.width(), point(0, 0)));
}
