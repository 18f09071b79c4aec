//! Diff and merge for sprites.
//!
//! Both start by putting each later sprite in the terms of the earlier one (`aligned`), after which the same layer, frame,
//! swatch or pixel has the same id or place in each.

mod aligned;
mod diff;
mod fields;
mod listing;
mod merge;
mod picture;
mod words;

pub use diff::{Change, Diff};
pub use listing::listing;
pub use merge::{MergeReport, merge, merge_files};
pub use picture::{FrameViews, LEGEND};

use crate::document::exchange::Imported;
use crate::document::{Cel, Document, Place};
use crate::format::flat_values;

/// A file's document, less what opening made up: the palette of a picture that has none.
pub fn comparable(Imported { mut document, report }: Imported) -> Document {
    if !report.layered && document.mode.transparent().is_none() {
        document.structure_mut().palette.clear();
    }
    document
}

/// What a picture file holds of a document that has been given layers, tags or notes since it was opened from that file.
pub fn as_picture(document: &Document, like: &Document) -> Document {
    let mut picture = like.outline();
    let structure = picture.structure_mut();
    (structure.bounds, structure.mode, structure.frames) =
        (document.bounds, document.mode, document.frames.clone());
    structure.palette =
        if document.mode.transparent().is_some() { document.palette.clone() } else { Vec::new() };
    let layer = structure.layers[0].id;
    for frame in document.frame_ids() {
        picture.set_cel(Place { frame, layer }, Cel::from(&flat_values(document, frame)));
    }
    picture
}
