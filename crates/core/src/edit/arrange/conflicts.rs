//! Settling a conflict that a merge has left.

use super::{frames, layers, tiles};
use crate::document::{Conflict, Document, FrameId, LayerId, Note, Part, Place, Side, Tileset};
use crate::error;
use crate::error::{Error, Result, quoted};
use crate::geometry::Rect;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// Takes one side's version, and removes the other's and the note.
pub fn settle(document: &mut Document, id: u64, side: Side) -> Result<()> {
    let position = document.notes.iter().position(|note| note.id == id);
    let note = document
        .structure_mut()
        .notes
        .remove(position.ok_or_else(|| error!(NotFound, "That note was removed."))?);
    let conflict = note
        .conflict
        .as_ref()
        .ok_or_else(|| error!(InvalidInput, "That note has no two versions to choose from."))?;
    match (conflict, side) {
        (Conflict::Pixels { layer, theirs, in_every_frame }, _) => {
            settle_pixels(document, &note, [layer, theirs], *in_every_frame, side)
        }
        (Conflict::Tile { shown_on, ours, theirs }, _) => {
            settle_tile(document, shown_on, [*ours, *theirs], side)
        }
        (Conflict::Fields { part, side: patched, patch }, _) if side == *patched => {
            set_fields(document, note.frame, part, &serde_json::from_str(patch).map_err(damaged)?)
        }
        (Conflict::Position { part: Part::Layer(path), group, to }, Side::Theirs) => {
            let group = group.as_ref().map(|group| layer_at(document, group)).transpose()?;
            layers::move_to(document, layer_at(document, path)?, (group, *to))
        }
        (Conflict::Position { to, .. }, Side::Theirs) => {
            frames::move_to(document, &[note.frame], *to);
            Ok(())
        }
        (Conflict::Removal { part, by }, _) if side == *by => remove(document, note.frame, part),
        (Conflict::Slice { theirs, .. }, Side::Ours) => {
            remove(document, note.frame, &Part::Slice(theirs.clone()))
        }
        (Conflict::Slice { ours, theirs }, Side::Theirs) => {
            remove(document, note.frame, &Part::Slice(ours.clone()))?;
            set_fields(document, note.frame, &Part::Slice(theirs.clone()), &json!({"name": ours}))
        }
        // That side's version is the one that shows.
        (Conflict::Fields { .. } | Conflict::Position { .. } | Conflict::Removal { .. }, _) => Ok(()),
    }
}

fn damaged(_: serde_json::Error) -> Error {
    error!(
        InvalidInput,
        "That conflict's note is damaged. Make the change by hand, and mark the note as done."
    )
}

fn gone(name: &str) -> Error {
    error!(
        NotFound,
        "{} has been renamed or removed since the merge. Give it that name again, or settle this by hand.",
        quoted(name)
    )
}

fn layer_at(document: &Document, path: &str) -> Result<LayerId> {
    document
        .layers
        .iter()
        .map(|layer| layer.id)
        .find(|id| document.path(*id) == path)
        .ok_or_else(|| gone(path))
}

fn settle_pixels(
    document: &mut Document,
    note: &Note,
    [layer, theirs]: [&String; 2],
    in_every_frame: bool,
    side: Side,
) -> Result<()> {
    let hidden = match (layer_at(document, theirs), side) {
        (Err(_), Side::Ours) => return Ok(()),
        (found, _) => found?,
    };
    let is_on_layer =
        |other: &Note| matches!(&other.conflict, Some(Conflict::Pixels { theirs: own, .. }) if own == theirs);
    let has_own_note =
        |frame: &FrameId| document.notes.iter().any(|other| other.frame == *frame && is_on_layer(other));
    let has_cel = |frame: &FrameId| !document.cel(Place { frame: *frame, layer: hidden }).is_empty();
    let frames = match in_every_frame {
        true => Vec::from_iter(document.frame_ids().filter(|frame| has_cel(frame) && !has_own_note(frame))),
        false => vec![note.frame],
    };
    for frame in frames {
        let source = Place { frame, layer: hidden };
        if side == Side::Theirs {
            take_region(document, source, Place { frame, layer: layer_at(document, layer)? }, note.region);
        }
        document.set_cel(source, Default::default());
        document.structure_mut().set_settings(source, Default::default());
    }
    let is_needed = document.notes.iter().any(is_on_layer);
    if is_needed { Ok(()) } else { layers::remove(document, hidden) }
}

fn take_region(document: &mut Document, source: Place, target: Place, region: Rect) {
    let (theirs, mut cel) = (document.cel(source), document.cel(target));
    match document.tilemap(source).zip(document.tilemap(target)) {
        // The cells of the two do not line up, so there is only one cel or the other.
        Some((from, to)) if from.grid != to.grid => {
            for place in document.linked(target) {
                let mut settings = document.settings(place);
                settings.offset = settings.offset + (from.grid.0.origin() - to.grid.0.origin());
                document.structure_mut().set_settings(place, settings);
            }
            cel = theirs;
        }
        Some((_, to)) => cel.copy_from(&theirs, &to.grid.cells_of(region).into()),
        None => cel.copy_from(&theirs, &region.into()),
    }
    cel.tidy();
    document.set_cel(target, cel);
}

fn settle_tile(document: &mut Document, shown_on: &str, [ours, theirs]: [u32; 2], side: Side) -> Result<()> {
    let hidden = layer_at(document, shown_on)?;
    let id = document.layer(hidden)?.tileset().ok_or_else(|| gone(shown_on))?;
    if side == Side::Theirs {
        let [from, to] = [theirs, ours]
            .map(|number| Tileset::slot(document.tileset(id).map_or([1; 2], |tileset| tileset.size), number));
        let mut sheet = document.held(Place::of_sheet(id));
        sheet.write_image(&sheet.image(from).placed(to.origin()));
        sheet.tidy();
        document.hold(Place::of_sheet(id), sheet);
    }
    tiles::remove(document, id, theirs)?;
    let is_of_tileset = |path: &str| {
        layer_at(document, path)
            .and_then(|layer| document.layer(layer))
            .is_ok_and(|layer| layer.tileset() == Some(id))
    };
    let mut notes = document.notes.clone();
    for conflict in notes.iter_mut().filter_map(|note| note.conflict.as_mut()) {
        if let Conflict::Tile { shown_on, theirs: later, .. } = conflict {
            *later -= u32::from(*later > theirs && is_of_tileset(shown_on));
        }
    }
    let structure = document.structure_mut();
    structure.notes = notes;
    structure.layers.retain(|layer| layer.id != hidden);
    Ok(())
}

/// RFC 7386.
fn merge_patch(target: &mut Value, patch: &Value) {
    let (Value::Object(fields), Value::Object(changes)) = (&mut *target, patch) else {
        return *target = patch.clone();
    };
    for (name, change) in changes {
        match change {
            Value::Null => _ = fields.remove(name),
            _ => merge_patch(fields.entry(name).or_insert(Value::Null), change),
        }
    }
}

fn patch_record<T: Serialize + DeserializeOwned>(record: &mut T, patch: &Value) -> Result<()> {
    let mut fields = json!(record);
    merge_patch(&mut fields, patch);
    *record = serde_json::from_value(fields).map_err(damaged)?;
    Ok(())
}

/// A note comes from a file or a peer, so it may not give a record another's id, or change what kind of record it is.
fn set_fields(document: &mut Document, frame: FrameId, part: &Part, patch: &Value) -> Result<()> {
    let mut patch = patch.clone();
    if let Value::Object(fields) = &mut patch {
        fields.retain(|name, _| !["id", "kind", "parent", "link", "keys"].contains(&name.as_str()));
    }
    let (original, patch) = (document.clone(), &patch);
    let structure = document.structure_mut();
    match part {
        Part::Sprite => {
            let mut fields = structure.sprite_fields();
            patch_record(&mut fields, patch)?;
            structure.set_sprite_fields(fields);
            Ok(())
        }
        Part::Layer(path) => {
            patch_record(&mut structure.layers[original.layer_index(layer_at(&original, path)?)?], patch)
        }
        Part::Frame => patch_record(&mut structure.frames[original.frame_index(frame)?], patch),
        Part::Cel(path) => {
            for place in original.linked(Place { frame, layer: layer_at(&original, path)? }) {
                let mut settings = original.settings(place);
                patch_record(&mut settings, patch)?;
                structure.set_settings(place, settings);
            }
            Ok(())
        }
        Part::Tag(name) => patch_record(
            structure.tags.iter_mut().find(|tag| tag.name == *name).ok_or_else(|| gone(name))?,
            patch,
        ),
        Part::Slice(name) => patch_record(
            structure.slices.iter_mut().find(|slice| slice.name == *name).ok_or_else(|| gone(name))?,
            patch,
        ),
        Part::Swatch(position) => patch_record(
            structure.palette.get_mut(*position).ok_or_else(|| gone(&format!("Swatch {position}")))?,
            patch,
        ),
    }
}

fn remove(document: &mut Document, frame: FrameId, part: &Part) -> Result<()> {
    let named = |name: &str, position: Option<usize>| position.ok_or_else(|| gone(name));
    match part {
        Part::Layer(path) => layers::remove(document, layer_at(document, path)?)?,
        Part::Frame => frames::remove(document, &[frame])?,
        Part::Tag(name) => {
            let position = named(name, document.tags.iter().position(|tag| tag.name == *name))?;
            document.structure_mut().tags.remove(position);
        }
        Part::Slice(name) => {
            let position = named(name, document.slices.iter().position(|slice| slice.name == *name))?;
            document.structure_mut().slices.remove(position);
        }
        Part::Sprite | Part::Cel(_) | Part::Swatch(_) => {
            return Err(error!(InvalidInput, "That conflict's note is damaged."));
        }
    }
    Ok(())
}
