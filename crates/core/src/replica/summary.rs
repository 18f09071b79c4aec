//! What the library shows of a document without opening it.

use crate::document::{Document, Image};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};

const THUMBNAIL_SIDE: i32 = 48;

/// A head of format 1 reads as a summary too.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DocumentSummary {
    pub name: String,
    pub size: [i32; 2],
    pub frames: usize,
    /// Milliseconds since 1970.
    pub updated: u64,
    /// Width, height and RGBA in base64. A step's save leaves it out, and the library makes it again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    thumbnail: Option<(u32, u32, String)>,
}

impl DocumentSummary {
    pub fn plain(document: &Document, updated: u64) -> Self {
        let size = [document.bounds.width(), document.bounds.height()];
        Self { name: document.name.clone(), size, frames: document.frames.len(), updated, thumbnail: None }
    }

    pub fn illustrated(document: &Document, updated: u64) -> Self {
        let image = document.thumbnail(THUMBNAIL_SIDE);
        let thumbnail = (
            image.bounds.width() as u32,
            image.bounds.height() as u32,
            BASE64_STANDARD.encode(image.bytes()),
        );
        Self { thumbnail: Some(thumbnail), ..Self::plain(document, updated) }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    pub fn thumbnail(&self) -> Option<Image> {
        let (width, height, pixels) = self.thumbnail.as_ref()?;
        Image::from_rgba(*width, *height, &BASE64_STANDARD.decode(pixels).ok()?)
    }
}
