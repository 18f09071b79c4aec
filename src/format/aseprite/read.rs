use super::chunks::{Bytes, Frame, Header, split, unreadable};
use super::*;
use crate::color::{Blend, Color};
use crate::document::{
    Cel, FrameId, Image, Layer, LayerId, MAX_LAYERS, MAX_SWATCHES, MAX_TAGS, Place, Tag, unused_name,
};
use crate::error::Result;
use crate::format::budget::Budget;
use crate::format::{Decoded, Progress};
use crate::geometry::{Point, Rect, point};
use crate::{ensure, error};
use std::collections::BTreeMap;

const MAX_PALETTE: usize = 65_536;

/// A layer or group as the file lists it.
#[derive(Clone, Copy, Default)]
struct Slot {
    /// `None` for a group.
    layer: Option<LayerId>,
    background: bool,
    tileset: u32,
}

/// What a group hands down to its children.
#[derive(Clone, Copy)]
struct Group {
    visible: bool,
    locked: bool,
    opacity: u8,
}

struct Tileset {
    size: [i32; 2],
    pixels: Vec<u8>,
}

struct CelHead {
    slot: usize,
    at: Point,
    opacity: u8,
    kind: u16,
    z_index: i32,
}

fn cel_head(chunk: &mut Bytes) -> Result<CelHead> {
    let (slot, at) = (chunk.word()?.into(), point(chunk.short()?, chunk.short()?));
    let head = CelHead { slot, at, opacity: chunk.byte()?, kind: chunk.word()?, z_index: chunk.short()? };
    chunk.take(5).map(|_| head)
}

fn faded(alpha: u8, opacity: u8) -> u8 {
    ((u32::from(alpha) * u32::from(opacity) + 127) / 255) as u8
}

fn extras(frame: &Frame) -> Option<Extras> {
    let mut texts = frame.chunks.iter().filter(|(kind, _)| *kind == USER_DATA).filter_map(|(_, chunk)| {
        let mut chunk = *chunk;
        chunk.double_word().and_then(|_| chunk.text()).ok()
    });
    texts.find_map(|text| serde_json::from_str(&text).ok())
}

/// Sums the cels' declared sizes before any is inflated.
fn spend_on_cels(frames: &[Frame], budget: &mut Budget) -> Result<()> {
    for (_, chunk) in frames.iter().flat_map(|frame| &frame.chunks).filter(|(kind, _)| *kind == CEL) {
        let mut chunk = *chunk;
        if cel_head(&mut chunk)?.kind != LINKED_CEL {
            budget.spend(chunk.word()?.max(1).into(), chunk.word()?.max(1).into(), 1)?;
        }
    }
    Ok(())
}

struct Reader {
    header: Header,
    decoded: Decoded,
    budget: Budget,
    slots: Vec<Slot>,
    groups: Vec<Group>,
    tilesets: BTreeMap<u32, Tileset>,
    palette: Vec<Color>,
    has_new_palette: bool,
}

pub fn decode(bytes: &[u8], progress: Progress) -> Result<Decoded> {
    let (header, frames) = split(bytes)?;
    let extras = extras(&frames[0]);
    let origin =
        extras.as_ref().map_or(point(0, 0), |extras| point(extras.origin[0].into(), extras.origin[1].into()));
    let bounds = Budget::default().spend(header.width.into(), header.height.into(), 1)?.shifted(origin);
    let mut budget = if extras.is_some() { Budget { bytes: OWN_FILE_BYTES } } else { Budget::default() };
    spend_on_cels(&frames, &mut budget)?;
    // What is left is for tilemaps, which our own files never have.
    budget.bytes = budget.bytes.min(Budget::default().bytes);

    let mut decoded = Decoded::new(bounds);
    decoded.document.structure_mut().layers.clear();
    let ids: Vec<FrameId> = frames.iter().map(|frame| decoded.add_frame(frame.duration.into())).collect();
    if !header.square_pixels {
        decoded.notice("The pixels were not square; here they are.");
    }
    let (slots, groups, tilesets, palette) = Default::default();
    let mut reader =
        Reader { header, decoded, budget, slots, groups, tilesets, palette, has_new_palette: false };
    for (index, (frame, id)) in frames.iter().zip(ids).enumerate() {
        for (kind, chunk) in &frame.chunks {
            reader.chunk(*kind, *chunk, id)?;
        }
        if index == 0 {
            reader.keep_palette(extras.as_ref());
        }
        progress((index + 1) as f64 / frames.len() as f64);
    }
    let mut decoded = reader.decoded;
    let has_content = |(kind, chunk): &&(u16, Bytes)| {
        *kind == USER_DATA && chunk.0.first().is_some_and(|flags| flags & 5 != 0)
    };
    if frames.iter().flat_map(|frame| &frame.chunks).filter(has_content).count()
        > usize::from(extras.is_some())
    {
        decoded.notice("User data was dropped.");
    }
    if decoded.document.layers.is_empty() {
        decoded.add_layer(Layer::new(LayerId(1), "Layer 1".into()));
    }
    if let Some(extras) = extras {
        let structure = decoded.document.structure_mut();
        structure.name = unused_name(&extras.name, |_| false);
        structure.open = crate::document::is_open(extras.open, bounds);
    }
    Ok(decoded)
}

impl Reader {
    fn chunk(&mut self, kind: u16, mut chunk: Bytes, frame: FrameId) -> Result<()> {
        match kind {
            LAYER => self.layer(chunk)?,
            CEL => self.cel(chunk, frame)?,
            TAGS => self.tags(chunk)?,
            PALETTE => self.palette(chunk)?,
            OLD_PALETTE | OLD_SIX_BIT_PALETTE if !self.has_new_palette => {
                self.old_palette(chunk, kind == OLD_SIX_BIT_PALETTE)?
            }
            TILESET => self.tileset(chunk)?,
            SLICE => self.decoded.notice("Slices were dropped."),
            COLOR_PROFILE if chunk.word()? == 2 => {
                self.decoded.notice("The colour profile was dropped; values are as stored.")
            }
            _ => {}
        }
        Ok(())
    }

    fn keep_palette(&mut self, extras: Option<&Extras>) {
        if self.palette.len() > MAX_SWATCHES {
            self.decoded.notice(format!("Only the first {MAX_SWATCHES} palette colours were kept."));
        }
        let emptied = extras.is_some_and(|extras| extras.swatches == 0) && self.palette.len() == 1;
        let kept = self.palette.iter().copied().take(if emptied { 0 } else { MAX_SWATCHES });
        self.decoded.document.structure_mut().palette = kept.collect();
        self.decoded.has_palette = true;
    }

    fn layer(&mut self, mut chunk: Bytes) -> Result<()> {
        let [flags, kind, depth, _, _, blend] =
            [chunk.word()?, chunk.word()?, chunk.word()?, chunk.word()?, chunk.word()?, chunk.word()?];
        let ([opacity, ..], name) = (chunk.array::<4>()?, chunk.text()?);
        let (is_group, is_reference) = (kind == 1, flags & 64 != 0);
        let has_opacity =
            if is_group { self.header.groups_have_opacity } else { self.header.layers_have_opacity };
        self.groups.truncate(depth.into());
        let parent =
            self.groups.last().copied().unwrap_or(Group { visible: true, locked: false, opacity: 255 });
        let own = Group {
            visible: parent.visible && flags & 1 != 0 && !is_reference,
            locked: parent.locked || flags & 2 == 0,
            opacity: faded(parent.opacity, if has_opacity { opacity } else { 255 }),
        };
        if is_group {
            self.decoded.notice("Groups were flattened into plain layers.");
            self.groups.push(own);
            self.slots.push(Slot::default());
            return Ok(());
        }
        if is_reference {
            self.decoded.notice("Reference layers became hidden layers, unscaled.");
        }
        let count = self.decoded.document.layers.len();
        ensure!(
            count < MAX_LAYERS,
            LimitExceeded,
            "The file has over {MAX_LAYERS} layers. Merge some in Aseprite first."
        );
        let blend = *Blend::ALL
            .get(usize::from(blend))
            .ok_or_else(|| unreadable("a layer has an unknown blend mode"))?;
        let (id, Group { visible, locked, opacity }) = (LayerId(count as u64 + 1), own);
        self.decoded.add_layer(Layer { id, name, visible, locked, opacity, blend });
        self.slots.push(Slot {
            layer: Some(id),
            background: flags & 8 != 0,
            tileset: if kind == 2 { chunk.double_word()? } else { 0 },
        });
        Ok(())
    }

    fn color(&self, bytes: &[u8], slot: Slot) -> Color {
        match *bytes {
            [red, green, blue, alpha] => Color::new([red, green, blue, alpha]),
            [grey, alpha] => Color::new([grey, grey, grey, alpha]),
            [index] if index != self.header.transparent_index || slot.background => {
                self.palette.get(usize::from(index)).copied().unwrap_or_default()
            }
            _ => Color::EMPTY,
        }
    }

    fn cel(&mut self, mut chunk: Bytes, frame: FrameId) -> Result<()> {
        let head = cel_head(&mut chunk)?;
        let slot = self.slots.get(head.slot).copied().unwrap_or_default();
        let place =
            Place { frame, layer: slot.layer.ok_or_else(|| unreadable("a cel belongs to no layer"))? };
        if head.z_index != 0 {
            self.decoded.notice("Cel z-indexes were dropped: every frame has the same layer order.");
        }
        let cel = if head.kind == LINKED_CEL {
            let source = FrameId(u64::from(chunk.word()?) + 1);
            if source >= frame {
                return Err(unreadable("a cel links to a later frame"));
            }
            self.decoded.document.cel(Place { frame: source, ..place })
        } else {
            let Some(mut image) = self.picture(chunk, &head, slot)? else { return Ok(()) };
            if head.opacity != 255 {
                self.decoded.notice("Cel opacity was merged into the pixels.");
                for color in &mut image.pixels {
                    *color = color.with_alpha(faded(color.alpha(), head.opacity));
                }
            }
            let (whole, canvas) = (Cel::from(&image), self.decoded.document.bounds);
            if whole.bounds().is_some_and(|painted| !canvas.encloses(painted)) {
                self.decoded.notice("Pixels outside the canvas were cropped.");
            }
            whole.cropped(canvas)
        };
        self.decoded.set_cel(place, cel)
    }

    fn picture(&mut self, mut chunk: Bytes, head: &CelHead, slot: Slot) -> Result<Option<Image>> {
        let [width, height] = [chunk.word()?, chunk.word()?].map(i32::from);
        if width == 0 || height == 0 {
            return Ok(None);
        }
        let bounds = Rect::sized(self.decoded.document.bounds.origin() + head.at, width, height);
        let length = bounds.area() as usize * self.header.bytes_per_pixel;
        let bytes = match head.kind {
            RAW_CEL => chunk.take(length)?.to_vec(),
            COMPRESSED_CEL => chunk.inflate(length)?,
            TILEMAP_CEL => return self.tilemap(chunk, bounds, slot).map(Some),
            _ => return Err(unreadable("a cel is of an unknown type")),
        };
        Ok(Some(Image {
            bounds,
            pixels: bytes.chunks(self.header.bytes_per_pixel).map(|pixel| self.color(pixel, slot)).collect(),
        }))
    }

    /// `grid` has the cel's corner, and its size in tiles.
    fn tilemap(&mut self, mut chunk: Bytes, grid: Rect, slot: Slot) -> Result<Image> {
        self.decoded.notice("Tilemaps became plain layers.");
        ensure!(chunk.word()? == 32, UnsupportedFile, "Only tilemaps with 32-bit tiles open.");
        let [id_mask, flip_x, flip_y, flip_diagonal] =
            [chunk.double_word()?, chunk.double_word()?, chunk.double_word()?, chunk.double_word()?];
        chunk.take(10)?;
        let missing =
            || error!(UnsupportedFile, "A tilemap's tileset is not in the file. Embed it in Aseprite first.");
        let Tileset { size: [width, height], pixels } =
            self.tilesets.get(&slot.tileset).ok_or_else(missing)?;
        let bounds = self.budget.spend(
            grid.width() as u64 * *width as u64,
            grid.height() as u64 * *height as u64,
            1,
        )?;
        let tiles = chunk.inflate(grid.area() as usize * 4)?;
        let step = self.header.bytes_per_pixel;
        let image = Image::from_fn(bounds, |at| {
            let tile = u32::from_le_bytes(
                tiles.as_chunks::<4>().0[(at.y / height * grid.width() + at.x / width) as usize],
            );
            let x = if tile & flip_x == 0 { at.x % width } else { width - 1 - at.x % width };
            let y = if tile & flip_y == 0 { at.y % height } else { height - 1 - at.y % height };
            let (x, y) = if tile & flip_diagonal == 0 { (x, y) } else { (y, x) };
            let index = (u64::from(tile & id_mask) * *height as u64 + y as u64) * *width as u64 + x as u64;
            let found = usize::try_from(index)
                .ok()
                .and_then(|index| pixels.chunks(step).nth(index))
                .filter(|_| x < *width && y < *height);
            found.map_or(Color::EMPTY, |pixel| self.color(pixel, slot))
        });
        Ok(image.placed(grid.origin()))
    }

    fn tileset(&mut self, mut chunk: Bytes) -> Result<()> {
        let [id, flags, count] = [chunk.double_word()?, chunk.double_word()?, chunk.double_word()?];
        let [width, height] = [chunk.word()?, chunk.word()?];
        let tile = self.budget.spend(width.into(), height.into(), count.into())?;
        chunk.take(16)?;
        chunk.text()?;
        chunk.take(if flags & 1 == 0 { 0 } else { 8 })?;
        if flags & 2 != 0 {
            let length = tile.area() * u64::from(count) * self.header.bytes_per_pixel as u64;
            let compressed = chunk.double_word()? as usize;
            let pixels = Bytes(chunk.take(compressed)?).inflate(length as usize)?;
            self.tilesets.insert(id, Tileset { size: [tile.width(), tile.height()], pixels });
        }
        Ok(())
    }

    fn tags(&mut self, mut chunk: Bytes) -> Result<()> {
        let count = chunk.word()?;
        chunk.take(8)?;
        for _ in 0..count {
            let [first, last] = [chunk.word()?, chunk.word()?].map(usize::from);
            let ([direction, repeat_low, repeat_high, ..], name) = (chunk.array::<13>()?, chunk.text()?);
            if [direction, repeat_low, repeat_high] != [0; 3] {
                self.decoded.notice("Tag directions and repeat counts were dropped: tags loop forward.");
            }
            let structure = self.decoded.document.structure_mut();
            let last = last.min(structure.frames.len() - 1);
            let fits = first <= last && structure.tags.len() < MAX_TAGS;
            let taken = |name: &str| structure.tags.iter().any(|tag| tag.name == name);
            let kept = fits.then(|| unused_name(&name, taken));
            let unchanged = kept.as_ref() == Some(&name);
            structure.tags.extend(kept.map(|name| Tag { name, first, last }));
            if !unchanged {
                self.decoded.notice(
                    "Tags that were repeated, too long, too many or out of range were renamed or dropped.",
                );
            }
        }
        Ok(())
    }

    fn set_swatch(&mut self, index: usize, channels: [u8; 4]) -> Result<()> {
        ensure!(index < MAX_PALETTE, LimitExceeded, "The file's palette has over {MAX_PALETTE} colours.");
        self.palette.resize(self.palette.len().max(index + 1), Color::BLACK);
        self.palette[index] = Color::new(channels);
        Ok(())
    }

    fn palette(&mut self, mut chunk: Bytes) -> Result<()> {
        let [size, first, last] =
            [chunk.double_word()?, chunk.double_word()?, chunk.double_word()?].map(|number| number as usize);
        chunk.take(8)?;
        self.has_new_palette = true;
        self.palette.truncate(size);
        for index in first..=last {
            let has_name = chunk.word()? & 1 != 0;
            self.set_swatch(index, chunk.array()?)?;
            if has_name {
                chunk.text()?;
            }
        }
        Ok(())
    }

    fn old_palette(&mut self, mut chunk: Bytes, six_bit: bool) -> Result<()> {
        let mut index = 0;
        for _ in 0..chunk.word()? {
            let [skipped, count] = chunk.array()?.map(usize::from);
            index += skipped;
            for _ in 0..if count == 0 { 256 } else { count } {
                let [red, green, blue] =
                    chunk.array()?.map(|channel| if six_bit { channel << 2 | channel >> 4 } else { channel });
                self.set_swatch(index, [red, green, blue, 255])?;
                index += 1;
            }
        }
        Ok(())
    }
}
