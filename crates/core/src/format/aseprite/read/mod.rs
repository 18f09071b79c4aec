//! Walks a file's chunks, and gives user data and unknown chunks to the record before them.

mod cels;
mod palette;
mod records;

use super::chunks::{Bytes, ChunkWriter, FrameChunks, Header, split, unreadable};
use super::user_data::UserData;
use super::*;
use crate::color::Color;
use crate::document::{
    ColorMode, FrameId, Grid, LayerId, MAX_NOTES, MAX_VARIANTS, Place, PreservedData, Structure, TerrainMark,
    check_grid, check_variant, is_open, unused_name,
};
use crate::error::Result;
use crate::format::budget::DecodeBudget;
use crate::format::{Decoded, Progress, convert};
use crate::geometry::{Point, point};
use std::collections::{BTreeMap, BTreeSet};

/// Of user data, profiles and unknown chunks, in all. They are stored with every snapshot.
const MAX_KEPT_BYTES: usize = 8 << 20;

/// What the next user data belongs to. Positions are in the structure's lists.
#[derive(Clone, Copy)]
enum Owner {
    Sprite,
    Layer(usize),
    Cel(Place),
    Tag(usize),
    Slice(usize),
    Tileset(usize),
    Tile(usize, usize),
    /// Something that was dropped.
    Nothing,
}

struct SpriteReader {
    header: Header,
    decoded: Decoded,
    budget: DecodeBudget,
    owner: Owner,
    kept_bytes: usize,
    /// Unknown chunks that wait for the end of their owner.
    unknown: Vec<u8>,
    /// The groups that are open, outermost first.
    groups: Vec<LayerId>,
    /// For each tag in the file, its position in the document.
    tags: Vec<Option<usize>>,
    /// The tilesets whose tile 0 is not the empty one.
    shifted_tilesets: Vec<u64>,
    /// Where each cel was, and its opacity.
    heads: BTreeMap<Place, (Point, u8)>,
    palette: palette::FilePalette,
    /// Release 1 linked all cels that looked alike.
    has_real_links: bool,
    /// The cels to decode, if not all.
    needed: Option<BTreeSet<Place>>,
}

/// Ours, and whether they are in the sprite's text.
fn extras(frame: &FrameChunks) -> Option<(Extras, bool)> {
    let mut all = frame
        .chunks
        .iter()
        .filter(|(kind, _)| *kind == USER_DATA)
        .filter_map(|(_, chunk)| UserData::read(*chunk).ok());
    all.find_map(|data| match data.own {
        Some(own) => Some((serde_json::from_str(&own).ok()?, false)),
        None => Some((serde_json::from_slice(&data.text?).ok()?, true)),
    })
}

/// How many frames a file has, and how many bytes its cels take once decoded.
pub fn measure(bytes: &[u8]) -> Result<(usize, u64)> {
    let (_, frames) = split(bytes)?;
    let mut budget = DecodeBudget { bytes: OWN_FILE_BYTES, ..DecodeBudget::default() };
    cels::spend(&frames, &mut budget)?;
    Ok((frames.len(), OWN_FILE_BYTES - budget.bytes))
}

/// With `wanted`, the pixels of other frames are passed over. A frame's id is its number from 1.
pub fn decode(bytes: &[u8], wanted: Option<&BTreeSet<FrameId>>, progress: Progress) -> Result<Decoded> {
    let (header, frames) = split(bytes)?;
    let (extras, is_release_one) = extras(&frames[0]).unzip();
    let origin =
        extras.as_ref().map_or(point(0, 0), |extras| point(extras.origin[0].into(), extras.origin[1].into()));
    let bounds = DecodeBudget::default().spend(header.width.into(), header.height.into(), 1)?.shifted(origin);
    let mut budget = if extras.is_some() {
        DecodeBudget { bytes: OWN_FILE_BYTES, ..DecodeBudget::default() }
    } else {
        DecodeBudget::default()
    };
    cels::spend(&frames, &mut budget)?;
    // What is left is for tilesets.
    budget.bytes = budget.bytes.min(DecodeBudget::default().bytes);

    let mut decoded = Decoded { has_palette: true, ..Decoded::new(bounds) };
    let ids: Vec<FrameId> = frames.iter().map(|frame| decoded.add_frame(frame.duration.into())).collect();
    let (unknown, groups, tags, shifted_tilesets, heads, palette) = Default::default();
    let has_real_links = is_release_one != Some(true);
    let mut reader = SpriteReader {
        header,
        decoded,
        budget,
        owner: Owner::Sprite,
        kept_bytes: 0,
        unknown,
        groups,
        tags,
        shifted_tilesets,
        heads,
        palette,
        has_real_links,
        needed: wanted.map(|wanted| cels::needed_for(&frames, wanted)).transpose()?,
    };
    reader.begin(&frames[0], extras.as_ref());
    for (index, (frame, id)) in frames.iter().zip(ids).enumerate() {
        for (position, (kind, chunk)) in frame.chunks.iter().enumerate() {
            reader.chunk(*kind, *chunk, id, frame.chunks.get(position + 1))?;
        }
        reader.turn_to(Owner::Sprite);
        if index == 0 {
            reader.keep_palette(extras.as_ref());
        }
        progress((index + 1) as f64 / frames.len() as f64);
    }
    let (clipped, isometric) =
        extras.as_ref().map(|extras| (extras.clipped.clone(), extras.isometric)).unwrap_or_default();
    let structure = reader.structure();
    structure.isometric = isometric && structure.grid.is_some();
    for (index, layer) in structure.layers.iter_mut().enumerate() {
        layer.clip = clipped.contains(&index);
    }
    let pinned = |(note, id): (Note, u64)| {
        let frame = reader.decoded.document.frames.get(usize::try_from(note.frame.0).ok()?)?.id;
        note.validate().ok().map(|()| Note { id, frame, ..note })
    };
    let notes = extras
        .into_iter()
        .flat_map(|extras| extras.notes)
        .zip(1..)
        .filter_map(pinned)
        .take(MAX_NOTES)
        .collect();
    reader.structure().notes = notes;
    reader.finish()
}

impl SpriteReader {
    fn structure(&mut self) -> &mut Structure {
        self.decoded.document.structure_mut()
    }

    fn begin(&mut self, first: &FrameChunks, extras: Option<&Extras>) {
        let Header {
            bytes_per_pixel,
            transparent_index,
            groups_have_opacity,
            pixel_ratio,
            grid: [x, y, width, height],
            ..
        } = self.header;
        let structure = self.structure();
        structure.layers.clear();
        structure.mode = match bytes_per_pixel {
            1 => ColorMode::Indexed { transparent: transparent_index },
            2 => ColorMode::Grey,
            _ => ColorMode::Rgb,
        };
        structure.isolates_groups =
            groups_have_opacity && extras.and_then(|extras| extras.isolates_groups) != Some(false);
        let grid = Grid(Rect::sized(point(x, y), width, height));
        if width == 0 || height == 0 {
            structure.kept.put(kept::NO_GRID, &[]);
        } else if grid != Grid::USUAL || extras.is_some_and(|extras| extras.has_grid) {
            structure.grid = Some(Grid(grid.0.shifted(structure.bounds.origin())));
        }
        if pixel_ratio != [1, 1] {
            structure.kept.put(kept::PIXEL_RATIO, &pixel_ratio);
        }
        if first.chunks.iter().all(|(kind, _)| *kind != COLOR_PROFILE) {
            structure.kept.put(kept::PROFILE, &[]);
        }
        if let Some(extras) = extras {
            structure.name = unused_name(&extras.name, |_| false);
            structure.open = is_open(extras.open, structure.bounds);
            let variants = extras
                .variants
                .clone()
                .into_iter()
                .filter(|(name, swaps)| check_variant(name, swaps).is_ok());
            structure.variants = variants.take(MAX_VARIANTS).collect();
        }
        if structure.grid.take_if(|grid| check_grid(*grid).is_err()).is_some() {
            self.decoded.lose("The grid was too large to keep.");
        }
    }

    fn chunk(&mut self, kind: u16, chunk: Bytes, frame: FrameId, next: Option<&(u16, Bytes)>) -> Result<()> {
        let whole = || ChunkWriter::starting(kind).bytes(chunk.0).block();
        let owner = match kind {
            LAYER => self.layer(chunk)?,
            CEL => {
                let marks = next
                    .filter(|(kind, _)| *kind == USER_DATA)
                    .and_then(|(_, data)| UserData::read(*data).ok()?.own);
                self.cel(chunk, frame, marks.as_deref() == Some(COPY))?
            }
            TAGS => self.tags(chunk)?,
            SLICE => self.slice(chunk)?,
            TILESET => self.tileset(chunk)?,
            PALETTE | OLD_PALETTE | OLD_SIX_BIT_PALETTE => {
                self.palette.read(kind, chunk).map(|()| Owner::Sprite)?
            }
            COLOR_PROFILE | EXTERNAL_FILES => {
                if whole() != USUAL_PROFILE && self.has_room_for(chunk) {
                    self.structure().kept.put(
                        if kind == COLOR_PROFILE { kept::PROFILE } else { kept::EXTERNAL_FILES },
                        &whole(),
                    );
                }
                Owner::Sprite
            }
            USER_DATA => return self.user_data(chunk),
            _ => {
                let is_understood = kind == CEL_EXTRA && self.stretch(chunk);
                if !is_understood && self.has_room_for(chunk) {
                    self.unknown.extend(whole());
                }
                return Ok(());
            }
        };
        self.turn_to(owner);
        Ok(())
    }

    /// Places the cel of a reference layer. Says whether writing that gives the same chunk again.
    fn stretch(&mut self, chunk: Bytes) -> bool {
        let (Owner::Cel(place), document) = (self.owner, &self.decoded.document) else { return false };
        let (Ok(layer), mut settings, canvas) =
            (document.layer(place.layer), document.settings(place), document.bounds)
        else {
            return false;
        };
        let source = kept_bounds(&settings.kept).or(document.cel(place).bounds()).filter(|_| layer.reference);
        let Some((source, target)) =
            source.filter(|source| source.within_limit()).zip(precise_bounds(chunk, canvas))
        else {
            return false;
        };
        settings.stretch = Some([source, target]);
        self.structure().set_settings(place, settings);
        ChunkWriter::starting(CEL_EXTRA).bytes(chunk.0).block() == cel_extra(target, canvas)
    }

    fn has_room_for(&mut self, chunk: Bytes) -> bool {
        self.kept_bytes += chunk.0.len() + 16;
        if self.kept_bytes > MAX_KEPT_BYTES {
            self.decoded.lose("User data and other extras past 8 MiB in all were dropped.");
        }
        self.kept_bytes <= MAX_KEPT_BYTES
    }

    /// Hands over the owner's extras, with its field for a colour if it has one.
    fn with_owner(&mut self, keep: impl FnOnce(&mut PreservedData, Option<&mut Option<Color>>)) {
        let structure = self.decoded.document.structure_mut();
        match self.owner {
            Owner::Sprite => keep(&mut structure.kept, None),
            Owner::Layer(index) => {
                let layer = &mut structure.layers[index];
                keep(&mut layer.kept, Some(&mut layer.color))
            }
            Owner::Cel(place) => {
                let mut settings = structure.settings(place);
                keep(&mut settings.kept, None);
                structure.set_settings(place, settings);
            }
            Owner::Tag(number) => match self.tags.get(number).copied().flatten() {
                Some(index) => {
                    let tag = &mut structure.tags[index];
                    keep(&mut tag.kept, Some(&mut tag.color))
                }
                None if number >= self.tags.len() => keep(&mut structure.kept, None),
                None => {}
            },
            Owner::Slice(index) => {
                let slice = &mut structure.slices[index];
                keep(&mut slice.kept, Some(&mut slice.color))
            }
            Owner::Tileset(index) => keep(&mut structure.tilesets[index].kept, None),
            Owner::Tile(index, tile) if tile < structure.tilesets[index].count as usize => {
                structure.tilesets[index].change_data(tile as u32, |data| keep(&mut data.kept, None))
            }
            Owner::Tile(..) | Owner::Nothing => {}
        }
    }

    fn turn_to(&mut self, next: Owner) {
        let unknown = std::mem::take(&mut self.unknown);
        if !unknown.is_empty() {
            // A chunk between those of tags or of tiles would end their run of user data.
            if matches!(self.owner, Owner::Tag(_) | Owner::Tile(..) | Owner::Tileset(_) | Owner::Nothing) {
                self.owner = Owner::Sprite;
            }
            self.with_owner(|kept, _| {
                kept.put(kept::CHUNKS, &[kept.get(kept::CHUNKS).unwrap_or_default(), unknown].concat())
            });
        }
        self.owner = next;
    }

    fn user_data(&mut self, chunk: Bytes) -> Result<()> {
        let mut data = UserData::read(chunk)?;
        data.text.take_if(|text| !self.has_real_links && serde_json::from_slice::<Extras>(text).is_ok());
        if !data.is_empty() && self.has_room_for(chunk) {
            data.own.iter().for_each(|own| self.take_own(own));
            self.with_owner(|kept, color| data.keep(kept, color));
        }
        self.owner = match self.owner {
            Owner::Tag(number) => Owner::Tag(number + 1),
            Owner::Tileset(index) => Owner::Tile(index, 0),
            Owner::Tile(index, tile) => Owner::Tile(index, tile + 1),
            owner => owner,
        };
        Ok(())
    }

    /// Our property of a layer has its templates, and that of a tile its place in a terrain.
    fn take_own(&mut self, json: &str) {
        let structure = self.decoded.document.structure_mut();
        match self.owner {
            Owner::Layer(index) => {
                let templates = serde_json::from_str(json).unwrap_or_default();
                let layer = Layer { templates, ..structure.layers[index].clone() };
                if layer.validate().is_ok() {
                    structure.layers[index] = layer;
                }
            }
            Owner::Tile(index, tile) => {
                let mark =
                    serde_json::from_str(json).ok().filter(|mark: &TerrainMark| mark.validate().is_ok());
                if tile < structure.tilesets[index].count as usize {
                    structure.tilesets[index].change_data(tile as u32, |data| data.terrain = mark);
                }
            }
            _ => {}
        }
    }

    fn finish(mut self) -> Result<Decoded> {
        let document = &self.decoded.document;
        if document.layers.iter().filter_map(Layer::tileset).any(|tileset| document.tileset(tileset).is_err())
        {
            return Err(records::missing_tileset());
        }
        if document.layers.is_empty() {
            self.decoded.add_layer(Layer::new(LayerId(1), "Layer 1".into()));
        }
        if self.palette.has_changed {
            self.decoded.lose(
                "The palette changes between frames. Only the first frame's is kept, and the art is RGB.",
            );
            convert::look_up_entries(&mut self.decoded.document);
        }
        Ok(self.decoded)
    }
}
