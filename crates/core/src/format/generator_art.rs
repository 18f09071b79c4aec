//! The Generator's canvas, revision and undo snapshot, as the JSON under `pixel-generator:v1`.

use super::Decoded;
use crate::color::Color;
use crate::document::{Cel, Document, Image};
use crate::error::{Error, Result};
use crate::geometry::{Rect, point};
use crate::{ensure, error};
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;
const MAX_REACH: i32 = 55;
/// JavaScript's largest exact integer.
const MAX_REVISION: u64 = (1 << 53) - 1;

#[derive(Serialize, Deserialize)]
struct SavedArt {
    version: u32,
    revision: u64,
    canvas: Canvas,
    snapshot: Option<Canvas>,
}

/// Pixels are `[x, y, colour]`, with y up as the tools have it.
#[derive(Serialize, Deserialize)]
struct Canvas {
    size: i32,
    pixels: Vec<(i8, i8, Color)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Art {
    pub document: Document,
    pub revision: u64,
    pub snapshot: Option<Document>,
}

impl Canvas {
    fn of(document: &Document) -> Self {
        let image = document.cel(document.first_place()).image(document.bounds);
        Self {
            size: document.bounds.width(),
            pixels: image.painted().points().map(|at| (at.x as i8, -at.y as i8, image.pixel(at))).collect(),
        }
    }

    fn document(self) -> Result<Document> {
        let reach = self.size / 2;
        let inside =
            self.pixels.iter().all(|(x, y, _)| i32::from(*x).abs().max(i32::from(*y).abs()) <= reach);
        ensure!(
            self.size % 2 == 1 && reach <= MAX_REACH && inside,
            UnsupportedFile,
            "The stored canvas is damaged: its size does not fit its pixels."
        );
        let mut image = Image::blank(Rect::from([-reach, -reach, reach, reach]));
        for (x, y, color) in self.pixels {
            image.set(point(x.into(), -i32::from(y)), color);
        }
        let mut document = Document::new("Generator", image.bounds);
        document.set_cel(document.first_place(), Cel::from(&image));
        Ok(document)
    }
}

/// Whether a JSON file is the one that the Generator offers when it cannot save.
pub(super) fn is_art(json: &[u8]) -> bool {
    #[derive(Deserialize)]
    struct TopLevelKeys {
        canvas: Option<serde::de::IgnoredAny>,
    }
    serde_json::from_slice::<TopLevelKeys>(json).is_ok_and(|keys| keys.canvas.is_some())
}

pub(super) fn decode(json: &[u8]) -> Result<Decoded> {
    let document = Art::parse(&String::from_utf8_lossy(json))?.document;
    let picture = document.cel(document.first_place()).image(document.bounds).placed(point(0, 0));
    let mut decoded = Decoded::new(picture.bounds);
    decoded.add_picture(&picture, 0)?;
    Ok(decoded)
}

impl Art {
    pub fn to_json(&self) -> String {
        let canvas = Canvas::of(&self.document);
        let snapshot = self.snapshot.as_ref().map(Canvas::of);
        serde_json::to_string(&SavedArt { version: VERSION, revision: self.revision, canvas, snapshot })
            .unwrap_or_default()
    }

    pub fn parse(json: &str) -> Result<Self> {
        check_version(json)?;
        let saved: SavedArt = serde_json::from_str(json).map_err(unreadable)?;
        ensure!(
            saved.revision <= MAX_REVISION,
            UnsupportedFile,
            "The stored canvas is damaged: its revision is out of range."
        );
        Ok(Self {
            document: saved.canvas.document()?,
            revision: saved.revision,
            snapshot: saved.snapshot.map(Canvas::document).transpose()?,
        })
    }
}

fn unreadable(cause: serde_json::Error) -> Error {
    error!(UnsupportedFile, "The stored canvas is damaged: {cause}.")
}

fn check_version(json: &str) -> Result<()> {
    let value: serde_json::Value = serde_json::from_str(json).map_err(unreadable)?;
    let version = value["version"].as_u64().unwrap_or(0);
    ensure!(version > 0, UnsupportedFile, "The stored canvas is damaged: it has no version.");
    ensure!(
        version == u64::from(VERSION),
        UnsupportedFile,
        "It was saved by a newer Pixel Duet (format {version}). Reload to update."
    );
    Ok(())
}
