//! `.piskel`: JSON whose layers are JSON strings that hold PNG sheets.

use super::budget::{DecodeBudget, check_frames};
use super::layered::opacity_of;
use super::{Decoded, Progress, damaged, png};
use crate::document::{Cel, FrameId, Layer, LayerId, MAX_FRAMES, MAX_LAYERS, Place, unused_name};
use crate::error::{Error, Result};
use crate::geometry::{Rect, point};
use crate::{ensure, error};
use base64::Engine;
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PiskelFile {
    model_version: Option<u32>,
    piskel: Option<Sprite>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Sprite {
    name: Option<String>,
    fps: Option<Value>,
    width: u64,
    height: u64,
    layers: Vec<String>,
    hidden_frames: Option<Vec<Value>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SavedLayer {
    name: Option<String>,
    opacity: Option<Value>,
    frame_count: usize,
    /// The older layout: one strip.
    #[serde(rename = "base64PNG")]
    strip: Option<String>,
    #[serde(default)]
    chunks: Vec<PiskelChunk>,
}

#[derive(Deserialize)]
struct PiskelChunk {
    /// Frame numbers by column, then row.
    layout: Vec<Vec<usize>>,
    #[serde(rename = "base64PNG")]
    sheet: String,
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    damaged("Piskel", cause)
}

/// A setting may be saved as the text of its input field.
fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.parse().ok()).filter(|number| number.is_finite())
}

pub fn decode(bytes: &[u8], progress: Progress) -> Result<Decoded> {
    let file: PiskelFile = serde_json::from_slice(bytes).map_err(unreadable)?;
    let sprite =
        file.piskel.ok_or_else(|| error!(UnsupportedFile, "The file is JSON, but not a Piskel sprite."))?;
    ensure!(
        file.model_version == Some(2),
        UnsupportedFile,
        "Only Piskel's model version 2 opens. Save the file again in Piskel."
    );
    ensure!(
        sprite.layers.len() <= MAX_LAYERS,
        LimitExceeded,
        "The file has {} layers; the limit is {MAX_LAYERS}.",
        sprite.layers.len()
    );
    let layers = sprite
        .layers
        .iter()
        .map(|layer| serde_json::from_str(layer).map_err(unreadable))
        .collect::<Result<Vec<SavedLayer>>>()?;
    let count = layers.iter().map(|layer| layer.frame_count).max().unwrap_or(0);
    check_frames(count)?;
    let bounds = DecodeBudget::default().spend(sprite.width, sprite.height, (count * layers.len()) as u64)?;

    let mut decoded = Decoded::new(bounds);
    let fps = sprite.fps.as_ref().and_then(number);
    let duration = fps.filter(|fps| *fps > 0.0).map_or(0, |fps| (1000.0 / fps).round() as u32);
    let frames: Vec<FrameId> = (0..count).map(|_| decoded.add_frame(duration)).collect();
    if sprite.hidden_frames.is_some_and(|hidden| hidden.iter().any(|frame| number(frame).is_some())) {
        decoded.notice("Hidden frames became ordinary frames.");
    }
    decoded.document.structure_mut().layers.clear();
    if let Some(name) = sprite.name.as_deref().filter(|name| !name.trim().is_empty()) {
        decoded.document.structure_mut().name = unused_name(name, |_| false);
    }
    let mut budget = DecodeBudget::default();
    for (saved, id) in layers.into_iter().zip((1..).map(LayerId)) {
        let opacity = opacity_of(saved.opacity.as_ref().and_then(number).unwrap_or(1.0));
        decoded.add_layer(Layer { opacity, ..Layer::new(id, saved.name.unwrap_or_default()) });
        let strip = saved.strip.map(|sheet| PiskelChunk {
            sheet,
            layout: (0..saved.frame_count).map(|frame| vec![frame]).collect(),
        });
        let mut unfilled = vec![true; saved.frame_count];
        for PiskelChunk { layout, sheet } in saved.chunks.into_iter().chain(strip) {
            let encoded = sheet.rsplit(',').next().unwrap_or_default();
            let bytes = base64::prelude::BASE64_STANDARD.decode(encoded).map_err(unreadable)?;
            let mut picture = png::decode(&bytes, &mut budget, &|_| ())?;
            picture.drop_palette();
            let Decoded { document: sheet, notices, .. } = picture;
            for notice in notices {
                decoded.notice(notice);
            }
            if layout.len() > MAX_FRAMES {
                return Err(unreadable("a layer's picture does not match its frames"));
            }
            let pixels = sheet.cel(sheet.first_place());
            for (column, x) in layout.iter().zip((0..).step_by(bounds.width() as usize)) {
                for (frame, y) in column.iter().zip((0..).step_by(bounds.height() as usize)) {
                    let region = Rect::sized(point(x, y), bounds.width(), bounds.height());
                    if !sheet.bounds.encloses(region) || !unfilled.get_mut(*frame).is_some_and(std::mem::take)
                    {
                        return Err(unreadable("a layer's picture does not match its frames"));
                    }
                    decoded.set_cel(
                        Place { frame: frames[*frame], layer: id },
                        Cel::from(&pixels.image(region).placed(point(0, 0))),
                    )?;
                }
            }
        }
        if unfilled.contains(&true) {
            return Err(unreadable("a layer lacks the picture of a frame"));
        }
        progress(id.0 as f64 / sprite.layers.len() as f64);
    }
    Ok(decoded)
}
