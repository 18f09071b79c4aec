//! Tags, slices, notes and user text.

use super::{IdAllocator, cels};
use crate::color::Color;
use crate::document::{
    Direction, Document, FrameId, LayerId, MAX_NOTES, Note, Place, PreservedData, Slice, SliceShape,
    Structure, Tag, TilesetId, names_frames,
};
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
    pub text: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct SliceSettings {
    pub name: Option<String>,
    /// Its shape in some frames, or that it is not in them.
    pub shapes: Vec<(FrameId, Option<SliceShape>)>,
    pub text: Option<String>,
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
    settings.text.iter().try_for_each(|text| tag.kept.set_text(text))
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
    settings.text.iter().try_for_each(|text| slice.kept.set_text(text))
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

/// What can have a user text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TextOwner {
    Layer(LayerId),
    Cel(Place),
    Tag(u64),
    Slice(u64),
    Tile(TilesetId, u32),
}

impl TextOwner {
    /// `None` if it is gone.
    fn data(self, structure: &Structure) -> Option<PreservedData> {
        Some(match self {
            Self::Layer(id) => structure.layer(id).ok()?.kept.clone(),
            Self::Cel(place) => structure.homes().has_place(place).then(|| structure.settings(place).kept)?,
            Self::Tag(id) => structure.tags.iter().find(|tag| tag.id == id)?.kept.clone(),
            Self::Slice(id) => structure.slices.iter().find(|slice| slice.id == id)?.kept.clone(),
            Self::Tile(id, number) => {
                structure
                    .tileset(id)
                    .ok()
                    .filter(|tileset| (1..tileset.count).contains(&number))?
                    .data(number)
                    .kept
            }
        })
    }

    pub fn text(self, structure: &Structure) -> Option<String> {
        self.data(structure).map(|kept| kept.text())
    }
}

/// Linked cels have one text.
pub fn set_text(document: &mut Document, owner: TextOwner, text: &str) -> Result<()> {
    let mut kept = owner
        .data(document)
        .ok_or_else(|| error!(NotFound, "There is no such layer, cel, tag, slice or tile."))?;
    kept.set_text(text)?;
    if let TextOwner::Cel(place) = owner {
        for place in document.linked(place) {
            cels::change(document, place, |settings| settings.kept = kept.clone());
        }
        return Ok(());
    }
    let Structure { layers, tags, slices, tilesets, .. } = document.structure_mut();
    let layers = layers.iter_mut().map(|layer| (TextOwner::Layer(layer.id), &mut layer.kept));
    let tags = tags.iter_mut().map(|tag| (TextOwner::Tag(tag.id), &mut tag.kept));
    let slices = slices.iter_mut().map(|slice| (TextOwner::Slice(slice.id), &mut slice.kept));
    if let Some((_, old)) = layers.chain(tags).chain(slices).find(|(own, _)| *own == owner) {
        *old = kept;
    } else if let TextOwner::Tile(id, number) = owner
        && let Some(tileset) = tilesets.iter_mut().find(|tileset| tileset.id == id)
    {
        tileset.change_data(number, |data| data.kept = kept);
    }
    Ok(())
}
