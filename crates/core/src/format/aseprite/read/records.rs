//! Layers, tags, slices and tilesets.

use super::*;
use crate::color::Blend;
use crate::document::*;
use crate::error::Error;
use crate::geometry::Mask;
use crate::{ensure, error};

pub fn missing_tileset() -> Error {
    error!(UnsupportedFile, "A tilemap's tileset is not in the file. Embed it in Aseprite first.")
}

/// A name that is valid here. If the file's is not, that is kept, and goes back unless the record is renamed.
fn fitted(theirs: &[u8], kept: &mut PreservedData, taken: impl Fn(&str) -> bool) -> String {
    let name = unused_name(&String::from_utf8_lossy(theirs), taken);
    if name.as_bytes() != theirs {
        kept.put(kept::NAME, &[name.as_bytes(), &[0], theirs].concat());
    }
    name
}

fn rect(chunk: &mut Bytes) -> Result<Option<Rect>> {
    // Wider than an `i32`, so that no declared size overflows. What is cut here is refused later.
    let [x, y] = [chunk.long()?, chunk.long()?].map(i64::from);
    let [width, height] = [chunk.double_word()?, chunk.double_word()?].map(i64::from);
    let sides = [x, y, x + width - 1, y + height - 1].map(|side| side.clamp(-1 << 20, 1 << 20) as i32);
    Ok((width > 0 && height > 0).then(|| sides.into()))
}

impl SpriteReader {
    pub(super) fn layer(&mut self, mut chunk: Bytes) -> Result<Owner> {
        let [flags, kind, depth, _, _, blend] =
            [chunk.word()?, chunk.word()?, chunk.word()?, chunk.word()?, chunk.word()?, chunk.word()?];
        let [opacity, ..] = chunk.array::<4>()?;
        let name = chunk.string()?;
        let document = &self.decoded.document;
        let index = document.layers.len();
        ensure!(
            index < MAX_LAYERS,
            LimitExceeded,
            "The file has over {MAX_LAYERS} layers. Merge some in Aseprite first."
        );
        self.groups.truncate(depth.into());
        ensure!(
            self.groups.len() <= MAX_DEPTH,
            LimitExceeded,
            "The file has groups nested over {MAX_DEPTH} deep. Flatten some in Aseprite first."
        );
        let kind = match kind {
            0 => LayerKind::Pixels,
            1 => LayerKind::Group,
            2 => LayerKind::Tilemap {
                tileset: TilesetId(chunk.double_word()?.into()),
                origin: document.bounds.origin(),
            },
            _ => return Err(unreadable("a layer is of an unknown type")),
        };
        let is_group = kind == LayerKind::Group;
        let parent = self.groups.last().copied();
        let mut kept = PreservedData::default();
        let has_looks = !is_group || self.header.groups_have_opacity;
        let blend = if has_looks { Blend::ALL.get(usize::from(blend)) } else { Some(&Blend::Normal) };
        let other_flags = flags & !(VISIBLE | EDITABLE | BACKGROUND | CONTINUOUS | FOLDED | REFERENCE);
        if other_flags != 0 {
            kept.put(kept::FLAGS, &other_flags.to_le_bytes());
        }
        if self.header.layers_have_uuid {
            kept.put(PreservedData::IDENTITY, chunk.take(16)?);
        }
        let name = fitted(name, &mut kept, |name| {
            name == "*" || document.children(parent).any(|other| other.name == name)
        });
        let layer = Layer {
            visible: flags & VISIBLE != 0,
            locked: flags & EDITABLE == 0,
            opacity: if has_looks && self.header.layers_have_opacity { opacity } else { 255 },
            blend: *blend.ok_or_else(|| unreadable("a layer has an unknown blend mode"))?,
            kind,
            parent,
            folded: flags & FOLDED != 0,
            continuous: flags & CONTINUOUS != 0,
            background: flags & BACKGROUND != 0,
            reference: flags & REFERENCE != 0,
            kept,
            ..Layer::new(LayerId(index as u64 + 1), name)
        };
        self.groups.extend(is_group.then_some(layer.id));
        self.structure().layers.push(layer);
        Ok(Owner::Layer(index))
    }

    pub(super) fn tags(&mut self, mut chunk: Bytes) -> Result<Owner> {
        let count = chunk.word()?;
        let first_number = self.tags.len();
        chunk.take(8)?;
        for _ in 0..count {
            let [first, last] = [chunk.word()?, chunk.word()?].map(usize::from);
            let direction = chunk.byte()?;
            let repeat = chunk.word()?;
            let [.., red, green, blue, _] = chunk.array::<10>()?;
            let structure = self.decoded.document.structure_mut();
            let mut kept = PreservedData::default();
            let index = structure.tags.len();
            let end = last.min(structure.frames.len() - 1);
            let tag = Tag {
                id: index as u64 + 1,
                name: fitted(chunk.string()?, &mut kept, |_| false),
                first,
                last: end,
                direction: Direction::ALL.get(usize::from(direction)).copied().unwrap_or_default(),
                repeat,
                color: Some(Color::new([red, green, blue, 255])).filter(|color| *color != Color::BLACK),
                kept,
            };
            let fits = first <= end && index < MAX_TAGS;
            structure.tags.extend(fits.then_some(tag));
            self.tags.push(fits.then_some(index));
            if !fits || end != last {
                self.decoded.lose(format!(
                    "Tags past the last frame, or past the first {MAX_TAGS}, were shortened or dropped."
                ));
            }
        }
        Ok(Owner::Tag(first_number))
    }

    pub(super) fn slice(&mut self, mut chunk: Bytes) -> Result<Owner> {
        let [count, flags, _] = [chunk.double_word()?, chunk.double_word()?, chunk.double_word()?];
        let document = &self.decoded.document;
        let mut kept = PreservedData::default();
        let index = document.slices.len();
        let name = fitted(chunk.string()?, &mut kept, |_| false);
        let mut keys = BTreeMap::new();
        for _ in 0..count {
            let frame = chunk.double_word()? as usize;
            let bounds = rect(&mut chunk)?;
            let center = if flags & 1 != 0 { rect(&mut chunk)? } else { None };
            let pivot = if flags & 2 != 0 { Some(point(chunk.long()?, chunk.long()?)) } else { None };
            let shape = bounds.map(|bounds| SliceShape {
                bounds: bounds.shifted(document.bounds.origin()),
                center,
                pivot,
            });
            keys.extend(document.frames.get(frame).map(|frame| (frame.id, shape)));
        }
        let slice = Slice { id: index as u64 + 1, name, keys: keys.into_iter().collect(), color: None, kept };
        if index == MAX_SLICES || slice.validate().is_err() {
            self.decoded.lose(format!(
                "Slices that lie far off the canvas, or past the first {MAX_SLICES}, were dropped."
            ));
            return Ok(Owner::Nothing);
        }
        self.structure().slices.push(slice);
        Ok(Owner::Slice(index))
    }

    pub(super) fn tileset(&mut self, mut chunk: Bytes) -> Result<Owner> {
        let [id, flags, count] = [chunk.double_word()?, chunk.double_word()?, chunk.double_word()?];
        let [width, height, base_index] = [chunk.word()?, chunk.word()?, chunk.word()?];
        let tile = self.budget.spend(width.into(), height.into(), count.into())?;
        chunk.take(14)?;
        let id = TilesetId(id.into());
        let mut kept = PreservedData::default();
        let name = fitted(chunk.string()?, &mut kept, |_| false);
        let link = chunk.take(if flags & LINKS_FILE == 0 { 0 } else { 8 })?;
        if flags & HAS_TILES == 0 {
            self.decoded.lose("A tileset that is in another file was dropped.");
            return Ok(Owner::Nothing);
        }
        let other_flags = flags & !(HAS_TILES | ZERO_IS_EMPTY);
        if (other_flags, base_index) != (0, 1) {
            kept.put(
                kept::FLAGS,
                &ChunkWriter::default().double_word(other_flags as usize).words(&[base_index]).bytes(link).0,
            );
        }
        let shift = u32::from(flags & ZERO_IS_EMPTY == 0);
        let size = [tile.width(), tile.height()];
        let index = self.decoded.document.tilesets.len();
        let tileset = Tileset {
            tile_ids: Default::default(),
            id,
            name,
            size,
            count: count.saturating_add(shift).max(1),
            kept,
            tile_data: Vec::new(),
        };
        tileset.validate()?;
        ensure!(index < MAX_TILESETS, LimitExceeded, "The file has over {MAX_TILESETS} tilesets.");
        if self.decoded.document.tileset(id).is_ok() {
            return Err(unreadable("two tilesets have one number"));
        }
        let length = tile.area() as usize * self.header.bytes_per_pixel;
        let compressed = chunk.double_word()? as usize;
        let pixels = Bytes(chunk.take(compressed)?).inflate(length * count as usize)?;
        let mut sheet = Cel::default();
        for (bytes, number) in pixels.chunks(length).zip(shift..) {
            let image = self.image(Tileset::slot(size, number), bytes, false);
            for span in Mask::from(image.bounds).spans() {
                sheet.write(*span, image.span(*span));
            }
        }
        self.shifted_tilesets.extend((shift == 1).then_some(id.0));
        self.structure().tilesets.push(tileset);
        self.decoded.set_cel(Place::of_sheet(id), sheet)?;
        Ok(Owner::Tileset(index))
    }
}
