//! Cels, and the pixels of tilesets.

use super::*;
use crate::color::Color;
use crate::document::{Cel, ColorEncoder, ColorMode, ContentId, Place, PlacedTile, Tileset};
use crate::format::budget::DecodeBudget;
use crate::geometry::Point;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

/// Aseprite's own masks for a cell: its number, and the three flips.
const MASKS: [u32; 4] = [0x1fff_ffff, 1 << 31, 1 << 30, 1 << 29];
/// A cel costs its reader about this much more than its rectangle.
const CEL_OVERHEAD: u64 = 1 << 18;

pub fn bytes_per_pixel(document: &Document) -> usize {
    match document.mode {
        ColorMode::Rgb => 4,
        ColorMode::Grey => 2,
        ColorMode::Indexed { .. } => 1,
    }
}

fn compress(bytes: &[u8]) -> Vec<u8> {
    miniz_oxide::deflate::compress_to_vec_zlib(bytes, 6)
}

/// A layer's position, and a cel's content, rectangle, corner and opacity.
type CelKey = (usize, ContentId, Rect, Point, u8);

pub struct Cels<'a> {
    document: &'a Document,
    encoder: ColorEncoder,
    /// Whether copies have to be written as links for the file to be within its limits.
    links_copies: bool,
    /// The first frame that had each home, and each picture of a layer.
    homes: BTreeMap<Place, usize>,
    pictures: HashMap<CelKey, (usize, Rc<[u8]>)>,
    pub warnings: BTreeSet<&'static str>,
}

impl<'a> Cels<'a> {
    pub fn of(document: &'a Document) -> Result<Self> {
        let size = |cel: &Cel| cel.bounds().map_or(0, Rect::area) * 4;
        let distinct: BTreeMap<_, _> =
            document.cels().map(|(home, cel)| ((home.layer, cel.id()), size(cel) + CEL_OVERHEAD)).collect();
        ensure!(distinct.values().sum::<u64>() <= OWN_FILE_BYTES, LimitExceeded, "{TOO_LARGE}");
        let links_copies =
            document.cels().map(|(_, cel)| size(cel)).sum::<u64>() > DecodeBudget::default().bytes;
        let (homes, pictures, warnings) = Default::default();
        Ok(Self {
            document,
            encoder: ColorEncoder::new(document, false),
            links_copies,
            homes,
            pictures,
            warnings,
        })
    }

    fn pixels(&mut self, values: &[Color], on_background: bool) -> Vec<u8> {
        let document = self.document;
        let mut bytes = Vec::with_capacity(values.len() * bytes_per_pixel(self.document));
        for run in values.chunk_by(|left, right| left == right) {
            let color = run[0].looked_up(&document.palette);
            let pixel = match document.mode.transparent() {
                Some(transparent) => {
                    let own = run[0]
                        .as_entry()
                        .filter(|index| *index < 256 && (on_background || *index != transparent));
                    [own.or_else(|| self.encoder.value(color, on_background).as_entry()).unwrap_or(transparent)
                        as u8; 4]
                }
                None if document.mode == ColorMode::Grey => [color.grey().channels()[0], color.alpha(), 0, 0],
                None => color.channels(),
            };
            for _ in run {
                bytes.extend_from_slice(&pixel[..bytes_per_pixel(document)]);
            }
        }
        bytes
    }

    pub fn tiles(&mut self, tileset: &Tileset) -> Vec<u8> {
        let sheet = self.document.held(Place::of_sheet(tileset.id));
        let tiles = (0..tileset.count)
            .map(|number| self.pixels(&sheet.image(Tileset::slot(tileset.size, number)).pixels, false));
        compress(&tiles.collect::<Vec<_>>().concat())
    }

    /// A cel's rectangle and the pixel at its corner, if the place has a cel. A tilemap's rectangle is in cells.
    fn bounds(&mut self, place: Place, layer: &Layer, cel: &Cel) -> Option<(Rect, Point)> {
        let document = self.document;
        let map = self.document.tilemap(place);
        let settings = document.settings(place);
        let kept = settings.stretch.map(|[source, _]| source).or(kept_bounds(&settings.kept));
        let canvas = map.as_ref().map_or(document.bounds, |map| map.grid.cells_of(document.bounds));
        let blank = document
            .cel_settings
            .contains_key(&place)
            .then(|| Rect::between(canvas.origin(), canvas.origin()));
        let wanted =
            Rect::around(usual_bounds(cel.bounds(), layer, canvas).into_iter().chain(kept)).or(blank)?;
        let reach = map.as_ref().map_or(document.reach(), |map| map.grid.cells_of(document.reach()));
        if cel.bounds().is_some_and(|painted| !reach.encloses(painted)) {
            self.warnings.insert("What lies very far outside the canvas was left out.");
        }
        let bounds = wanted.intersect(reach)?;
        Some((bounds, map.map_or(bounds, |map| map.grid.pixels_of(bounds)).origin()))
    }

    fn content(&mut self, layer: &Layer, cel: &Cel, bounds: Rect) -> Rc<[u8]> {
        let size = ChunkWriter::default().words(&[bounds.width() as u16, bounds.height() as u16]);
        let values = cel.image(bounds).pixels;
        if layer.tileset().is_none() {
            return size
                .bytes(&compress(&self.pixels(&values, records::is_background(self.document, layer))))
                .0
                .into();
        }
        let cell = |value: Color| {
            let PlacedTile { number, flip_x, flip_y, flip_diagonal } = PlacedTile::of(value);
            (number
                | (MASKS[1] * u32::from(flip_x))
                | (MASKS[2] * u32::from(flip_y))
                | (MASKS[3] * u32::from(flip_diagonal)))
            .to_le_bytes()
        };
        let cells: Vec<u8> = values.into_iter().flat_map(cell).collect();
        size.words(&[32])
            .longs(&MASKS.map(|mask| mask as i32))
            .bytes(&[0; 10])
            .bytes(&compress(&cells))
            .0
            .into()
    }

    pub fn chunks(&mut self, slot: usize, index: usize) -> Chunks {
        let document = self.document;
        let layer = &self.document.layers[slot];
        let place = Place { frame: document.frames[index].id, layer: layer.id };
        let (cel, settings) = (document.cel(place), document.settings(place));
        let has_cels =
            !layer.is_group() && layer.tileset().is_none_or(|tileset| document.tileset(tileset).is_ok());
        let Some((bounds, corner)) = self.bounds(place, layer, &cel).filter(|_| has_cels) else {
            return Vec::new();
        };
        let at = corner - document.bounds.origin();
        let head = |kind: u16| {
            ChunkWriter::starting(CEL)
                .words(&[slot as u16, at.x as u16, at.y as u16])
                .bytes(&[settings.opacity])
                .words(&[kind, settings.z_index as u16])
                .bytes(&[0; 5])
        };
        let linked_to = *self.homes.entry(document.home(place)).or_insert(index);
        if linked_to != index {
            return vec![head(LINKED_CEL).words(&[linked_to as u16]).block()];
        }
        let key = (slot, cel.id(), bounds, corner, settings.opacity);
        let (first, content) =
            self.pictures.get(&key).cloned().unwrap_or_else(|| (index, self.content(layer, &cel, bounds)));
        self.pictures.insert(key, (first, Rc::clone(&content)));
        let mut data = UserData::of(&settings.kept, None);
        let chunk = if self.links_copies && first != index {
            self.warnings.insert(
                "To keep the file within its limit, cels that are alike are linked in other editors.",
            );
            data.own = Some(COPY.into());
            head(LINKED_CEL).words(&[first as u16])
        } else {
            head(if layer.tileset().is_some() { TILEMAP_CEL } else { COMPRESSED_CEL }).bytes(&content)
        };
        let mut extras = if data.own.is_some() { vec![data.chunk()] } else { trailing(&settings.kept, data) };
        if let Some([_, target]) = settings.stretch {
            // The file's own may be more precise, and stays until the reference is moved.
            let is_extra = |chunk: &Vec<u8>| chunk[4..].starts_with(&CEL_EXTRA.to_le_bytes());
            extras.retain(|chunk| {
                !is_extra(chunk) || precise_bounds(Bytes(&chunk[6..]), document.bounds) == Some(target)
            });
            if !extras.iter().any(is_extra) {
                extras.insert(0, cel_extra(target, document.bounds));
            }
        }
        [vec![chunk.block()], extras].concat()
    }
}
