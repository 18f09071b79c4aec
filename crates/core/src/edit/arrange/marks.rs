//! Tags, slices and notes.

use super::IdAllocator;
use crate::color::Color;
use crate::document::{Direction, FrameId, MAX_NOTES, Note, Slice, SliceShape, Structure, Tag, names_frames};
use crate::error;
use crate::error::{Result, quoted};

#[derive(Clone, Debug, Default)]
pub struct TagSettings {
    pub name: Option<String>,
    /// The first and last position.
    pub frames: Option<(usize, usize)>,
    pub direction: Option<Direction>,
    pub repeat: Option<u16>,
    /// An empty one takes the colour away.
    pub color: Option<Color>,
}

#[derive(Clone, Debug, Default)]
pub struct SliceSettings {
    pub name: Option<String>,
    /// Its shape in some frames, or that it is not in them.
    pub shapes: Vec<(FrameId, Option<SliceShape>)>,
}

pub fn set_tag(
    structure: &mut Structure,
    ids: &mut IdAllocator,
    id: Option<u64>,
    settings: &TagSettings,
) -> Result<()> {
    let id = id.unwrap_or_else(|| {
        structure.tags.push(Tag::new(ids.take(), "", 0, 0));
        structure.tags[structure.tags.len() - 1].id
    });
    let tag = structure
        .tags
        .iter_mut()
        .find(|tag| tag.id == id)
        .ok_or_else(|| error!(NotFound, "That tag was removed."))?;
    if let Some(name) = settings.name.as_ref().filter(|name| **name != tag.name) {
        if names_frames(name) {
            let cause = format!("{} already means certain frames. Choose a word.", quoted(name));
            return Err(error!(InvalidInput, "name: {cause}").telling_person(cause));
        }
        tag.name = name.clone();
    }
    (tag.first, tag.last) = settings.frames.unwrap_or((tag.first, tag.last));
    tag.direction = settings.direction.unwrap_or(tag.direction);
    tag.repeat = settings.repeat.unwrap_or(tag.repeat);
    tag.color = settings.color.or(tag.color).filter(|color| !color.is_empty());
    Ok(())
}

pub fn set_slice(
    structure: &mut Structure,
    ids: &mut IdAllocator,
    id: Option<u64>,
    settings: &SliceSettings,
) -> Result<()> {
    let id = id.unwrap_or_else(|| {
        structure.slices.push(Slice { id: ids.take(), ..Slice::default() });
        structure.slices[structure.slices.len() - 1].id
    });
    let positions =
        settings.shapes.iter().map(|(frame, _)| structure.frame_index(*frame)).collect::<Result<Vec<_>>>()?;
    let slice = structure
        .slices
        .iter_mut()
        .find(|slice| slice.id == id)
        .ok_or_else(|| error!(NotFound, "That slice was removed."))?;
    slice.name = settings.name.clone().unwrap_or_else(|| slice.name.clone());
    if !positions.is_empty() {
        let mut shapes = slice.shapes(&structure.frames);
        for (index, (_, shape)) in positions.into_iter().zip(&settings.shapes) {
            shapes[index] = *shape;
        }
        slice.set_shapes(&structure.frames, shapes);
    }
    Ok(())
}

/// At the limit, the oldest note that is done makes room.
pub fn add_note(structure: &mut Structure, note: Note) -> Result<()> {
    structure.frame_index(note.frame)?;
    let notes = &mut structure.notes;
    if let Some(oldest) = notes.iter().position(|note| note.done).filter(|_| notes.len() >= MAX_NOTES) {
        notes.remove(oldest);
    }
    notes.push(note);
    Ok(())
}
