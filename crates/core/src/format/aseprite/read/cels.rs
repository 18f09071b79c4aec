//! Cels: images, tilemaps and links.

use super::*;
use crate::document::{Cel, CelSettings, Image, LayerKind, PlacedTile};
use crate::ensure;
use crate::format::CROPPED_PIXELS;
use crate::geometry::COORDINATE_LIMIT;

/// Links are numbered past any frame.
const FIRST_LINK: u64 = 1 << 32;

struct CelHeader {
    slot: usize,
    at: Point,
    opacity: u8,
    kind: u16,
    z_index: i16,
}

fn head(chunk: &mut Bytes) -> Result<CelHeader> {
    let slot = chunk.word()?.into();
    let at = point(chunk.short()?, chunk.short()?);
    let head =
        CelHeader { slot, at, opacity: chunk.byte()?, kind: chunk.word()?, z_index: chunk.short()? as i16 };
    chunk.take(5).map(|_| head)
}

/// Sums the cels' declared sizes before any is inflated.
pub fn spend(frames: &[FrameChunks], budget: &mut DecodeBudget) -> Result<()> {
    for (_, chunk) in frames.iter().flat_map(|frame| &frame.chunks).filter(|(kind, _)| *kind == CEL) {
        let mut chunk = *chunk;
        if head(&mut chunk)?.kind != LINKED_CEL {
            budget.spend(chunk.word()?.max(1).into(), chunk.word()?.max(1).into(), 1)?;
        }
    }
    Ok(())
}

/// The cels of some frames, and those that they link to.
pub fn needed_for(frames: &[FrameChunks], wanted: &BTreeSet<FrameId>) -> Result<BTreeSet<Place>> {
    let mut needed = BTreeSet::new();
    // A link leads to an earlier frame.
    for (index, chunks) in frames.iter().enumerate().rev() {
        let frame = FrameId(index as u64 + 1);
        for &(_, mut chunk) in chunks.chunks.iter().filter(|(kind, _)| *kind == CEL) {
            let head = head(&mut chunk)?;
            let place = Place { frame, layer: LayerId(head.slot as u64 + 1) };
            if wanted.contains(&frame) {
                needed.insert(place);
            }
            if head.kind == LINKED_CEL && needed.contains(&place) {
                needed.insert(Place { frame: FrameId(u64::from(chunk.word()?) + 1), ..place });
            }
        }
    }
    Ok(needed)
}

impl SpriteReader {
    pub(super) fn image(&self, bounds: Rect, bytes: &[u8], on_background: bool) -> Image {
        let value = |pixel: &[u8]| match *pixel {
            [red, green, blue, alpha] => Color::new([red, green, blue, alpha]),
            [grey, alpha] => Color::new([grey, grey, grey, alpha]),
            [index] if index == self.header.transparent_index && !on_background => Color::EMPTY,
            [index] if self.palette.has_changed => Color::entry(index.into()).looked_up(&self.palette.colors),
            [index] => Color::entry(index.into()),
            _ => Color::EMPTY,
        };
        Image { bounds, pixels: bytes.chunks(self.header.bytes_per_pixel).map(value).collect() }
    }

    pub(super) fn cel(&mut self, mut chunk: Bytes, frame: FrameId, is_copy: bool) -> Result<Owner> {
        let head = head(&mut chunk)?;
        let layer = self.decoded.document.layers.get(head.slot).filter(|layer| !layer.is_group()).cloned();
        let layer = layer.ok_or_else(|| unreadable("a cel belongs to no layer"))?;
        let place = Place { frame, layer: layer.id };
        let canvas = self.decoded.document.bounds;
        if self.heads.insert(place, (head.at, head.opacity)).is_some() {
            return Err(unreadable("a layer has two cels in one frame"));
        }
        let mut settings =
            CelSettings { opacity: head.opacity, z_index: head.z_index, ..CelSettings::default() };
        if head.kind == LINKED_CEL {
            let source = Place { frame: FrameId(u64::from(chunk.word()?) + 1), ..place };
            return self.link(place, source, settings, is_copy || !self.has_real_links);
        }
        let [width, height] = [chunk.word()?, chunk.word()?].map(i32::from);
        if width == 0 || height == 0 {
            return Ok(Owner::Nothing);
        }
        // A tilemap's cels are small, and its first says where its cells are.
        if layer.tileset().is_none() && self.needed.as_ref().is_some_and(|needed| !needed.contains(&place)) {
            self.structure().set_settings(place, settings);
            return Ok(Owner::Cel(place));
        }
        let bounds = Rect::sized(canvas.origin() + head.at, width, height);
        let length = bounds.area() as usize * self.header.bytes_per_pixel;
        let (image, reach) = match (head.kind, layer.tileset()) {
            (RAW_CEL, None) => {
                (self.image(bounds, chunk.take(length)?, layer.background), self.decoded.document.reach())
            }
            (COMPRESSED_CEL, None) => {
                (self.image(bounds, &chunk.inflate(length)?, layer.background), self.decoded.document.reach())
            }
            (TILEMAP_CEL, Some(_)) => {
                (self.cells(chunk, place, bounds, &mut settings)?, Rect::from([0; 4]).grown(COORDINATE_LIMIT))
            }
            _ => return Err(unreadable("a cel is of an unknown type, or not of its layer's")),
        };
        let whole = Cel::from(&image);
        if usual_bounds(whole.bounds(), &layer, canvas) != Some(image.bounds) {
            settings.kept.put(kept::BOUNDS, &ChunkWriter::default().longs(&<[i32; 4]>::from(image.bounds)).0);
        }
        let cel = crate::document::Cropper::to(reach).crop(&whole);
        if cel != whole {
            self.decoded.lose(CROPPED_PIXELS);
        }
        self.structure().set_settings(place, settings);
        self.decoded.set_cel(place, cel).map(|()| Owner::Cel(place))
    }

    fn link(&mut self, place: Place, source: Place, own: CelSettings, is_copy: bool) -> Result<Owner> {
        if source.frame >= place.frame {
            return Err(unreadable(&format!(
                "a cel in frame {} links to frame {}, so the links go in a circle or lead nowhere",
                place.frame.0, source.frame.0
            )));
        }
        let (Some(theirs), document) = (self.heads.get(&source).copied(), &self.decoded.document) else {
            return Ok(Owner::Nothing);
        };
        let cel = document.cel(source);
        let mut settings = document.settings(source);
        let (at, _) = self.heads[&place];
        // Early files let a link lie elsewhere or have another opacity. Aseprite opens those as copies too.
        if is_copy || theirs != (at, own.opacity) {
            let shift = at - theirs.0;
            let is_map = document.tilemap(place).is_some();
            let moved = cel.bounds().filter(|_| shift != Point::default() && !is_map);
            let moved = moved.map(|bounds| {
                self.budget
                    .spend(bounds.width() as u64, bounds.height() as u64, 1)
                    .map(|_| Cel::from(&cel.image(bounds).placed(bounds.origin() + shift)))
            });
            let cel = moved.transpose()?.unwrap_or(cel).cropped(if is_map {
                Rect::from([0; 4]).grown(COORDINATE_LIMIT)
            } else {
                document.reach()
            });
            let offset = if is_map { settings.offset + shift } else { Point::default() };
            self.structure().set_settings(place, CelSettings { offset, ..own });
            return self.decoded.set_cel(place, cel).map(|()| Owner::Cel(place));
        }
        if settings.link.is_none() {
            settings.link = Some(FrameId(FIRST_LINK + source.frame.0));
            self.decoded.document.hold(source, Cel::default());
            self.structure().set_settings(source, settings.clone());
            self.decoded.document.set_cel(source, cel);
        }
        self.structure().set_settings(place, CelSettings { z_index: own.z_index, ..settings });
        Ok(Owner::Cel(place))
    }

    /// `declared` has the cel's corner in pixels, and its size in cells. The result is all in cells.
    fn cells(
        &mut self,
        mut chunk: Bytes,
        place: Place,
        declared: Rect,
        settings: &mut CelSettings,
    ) -> Result<Image> {
        ensure!(chunk.word()? == 32, UnsupportedFile, "Only tilemaps with 32-bit tiles open.");
        let [numbers, flip_x, flip_y, flip_diagonal] =
            [chunk.double_word()?, chunk.double_word()?, chunk.double_word()?, chunk.double_word()?];
        chunk.take(10)?;
        let grid = self.decoded.document.tilemap(place).ok_or_else(records::missing_tileset)?.grid;
        let corner = grid.cell_at(declared.origin());
        settings.offset = declared.origin() - grid.pixels_of(Rect::between(corner, corner)).origin();
        let index = self.decoded.document.layer_index(place.layer)?;
        let is_first = self.heads.keys().all(|other| other.layer != place.layer || *other == place);
        let LayerKind::Tilemap { tileset, origin } = &mut self.structure().layers[index].kind else {
            return Err(records::missing_tileset());
        };
        // The layer's first cel says where its cells are, so that a new cel lines up with it.
        if is_first {
            *origin = *origin + std::mem::take(&mut settings.offset);
        }
        let tileset = tileset.0;
        let shift = u32::from(self.shifted_tilesets.contains(&tileset));
        let cell = |bytes: &[u8; 4]| {
            let tile = u32::from_le_bytes(*bytes);
            let number = if tile == u32::MAX { 0 } else { (tile & numbers).saturating_add(shift) };
            let placed = PlacedTile {
                number,
                flip_x: tile & flip_x != 0,
                flip_y: tile & flip_y != 0,
                flip_diagonal: tile & flip_diagonal != 0,
            };
            (PlacedTile::of(placed.value()).number == number)
                .then_some(placed.value())
                .ok_or_else(|| unreadable(&format!("a cell has tile {number}, which no tileset holds")))
        };
        let pixels = chunk
            .inflate(declared.area() as usize * 4)?
            .as_chunks()
            .0
            .iter()
            .map(cell)
            .collect::<Result<_>>()?;
        Ok(Image { bounds: Rect::sized(corner, declared.width(), declared.height()), pixels })
    }
}
