//! Linking, copying and the settings of cels.

use super::IdAllocator;
use crate::document::{Cel, CelSettings, ColorEncoder, Document, FrameId, LayerId, Place};
use crate::ensure;
use crate::error::Result;
use crate::geometry::Point;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CelEdit {
    /// On each layer, they all become the first that has anything in it.
    Link,
    Unlink,
    /// Empties them, and leaves the cels that were linked to them as they are.
    Clear,
    Opacity(u8),
    ZIndex(i16),
    /// Moves a tilemap as a whole.
    Shift(Point),
}

pub fn change(document: &mut Document, place: Place, change: impl FnOnce(&mut CelSettings)) {
    let mut settings = document.settings(place);
    change(&mut settings);
    if settings != document.settings(place) {
        document.structure_mut().set_settings(place, settings);
    }
}

/// The place of a cel in the order of drawing is its own. All else is shared.
fn link(document: &mut Document, ids: &mut IdAllocator, source: Place, target: Place) {
    let cel = document.cel(source);
    change(document, source, |settings| _ = settings.link.get_or_insert_with(|| FrameId(ids.take())));
    document.set_cel(source, cel);
    let shared = document.settings(source);
    change(document, target, |settings| *settings = CelSettings { z_index: settings.z_index, ..shared });
}

/// Fills a new frame.
pub fn copy_frame(document: &mut Document, ids: &mut IdAllocator, source: FrameId, frame: FrameId) {
    let layers: Vec<_> = document.layers.iter().map(|layer| (layer.id, layer.continuous)).collect();
    for (layer, is_continuous) in layers {
        let source = Place { frame: source, layer };
        let target = Place { frame, layer };
        let (cel, settings) = (document.cel(source), document.settings(source));
        change(document, target, |new| *new = CelSettings { link: None, ..settings });
        if is_continuous && !cel.is_empty() {
            link(document, ids, source, target);
        } else if !cel.is_empty() {
            document.set_cel(target, cel);
        }
    }
}

/// A cel that was linked is so no longer, and leaves the others as they are. Returns the caveats.
pub fn paste(
    document: &mut Document,
    ids: &mut IdAllocator,
    pasted: &[(Place, Cel, CelSettings)],
) -> Vec<String> {
    let mut encoder = ColorEncoder::new(document, true);
    let mut links = std::collections::BTreeMap::new();
    for (place, colors, settings) in pasted {
        let link =
            settings.link.map(|old| *links.entry((place.layer, old)).or_insert_with(|| FrameId(ids.take())));
        change(document, *place, |new| *new = CelSettings { link, ..settings.clone() });
        let on_background = document.layer(place.layer).is_ok_and(|layer| layer.background);
        document.set_cel(*place, encoder.cel(colors, on_background));
    }
    encoder.finish(document)
}

pub fn edit(
    document: &mut Document,
    ids: &mut IdAllocator,
    layers: &[LayerId],
    frames: &[FrameId],
    edit: CelEdit,
) -> Result<()> {
    ensure!(edit != CelEdit::Link || frames.len() > 1, InvalidInput, "Linking takes two frames or more.");
    for frame in frames {
        document.frame_index(*frame)?;
    }
    for &layer in layers {
        if document.layer(layer)?.is_group() {
            continue;
        }
        let mut places: Vec<Place> = frames.iter().map(|&frame| Place { frame, layer }).collect();
        let source =
            places.iter().copied().find(|place| !document.cel(*place).is_empty()).or(places.first().copied());
        if matches!(edit, CelEdit::Opacity(_) | CelEdit::Shift(_)) {
            let homes: std::collections::BTreeSet<Place> =
                places.iter().map(|place| document.home(*place)).collect();
            places = document
                .frame_ids()
                .map(|frame| Place { frame, layer })
                .filter(|place| homes.contains(&document.home(*place)))
                .collect();
        }
        for place in places {
            let cel = document.cel(place);
            match edit {
                CelEdit::Link => link(document, ids, source.unwrap_or(place), place),
                CelEdit::Unlink => {
                    change(document, place, |settings| settings.link = None);
                    document.set_cel(place, cel);
                }
                CelEdit::Clear => {
                    change(document, place, |settings| *settings = CelSettings::default());
                    document.set_cel(place, Cel::default());
                }
                CelEdit::Opacity(opacity) => change(document, place, |settings| settings.opacity = opacity),
                CelEdit::ZIndex(z_index) => change(document, place, |settings| settings.z_index = z_index),
                CelEdit::Shift(by) => {
                    change(document, place, |settings| settings.offset = settings.offset + by)
                }
            }
        }
    }
    Ok(())
}
