//! A 64×64 block of pixels, named by its content.

use super::coverage_mask::{ALL, Bits, bounds_of, count_of, differing_bits};
use crate::color::{Color, RunStats, vector};
use crate::geometry::{Point, Rect, Span, point};
use std::cell::OnceCell;
use std::sync::LazyLock;

pub const TILE_SIDE: i32 = 64;
pub const TILE_PIXELS: usize = (TILE_SIDE * TILE_SIDE) as usize;
pub const TILE_BYTES: usize = TILE_PIXELS * 4;

/// A 128-bit hash. Equal content has an equal id, in every tab and in storage.
pub type ContentId = u128;

pub(super) fn content_id(bytes: &[u8]) -> ContentId {
    xxhash_rust::xxh3::xxh3_128(bytes)
}

/// The key of the tile that holds a pixel.
pub fn tile_key(at: Point) -> Point {
    point(at.x.div_euclid(TILE_SIDE), at.y.div_euclid(TILE_SIDE))
}

pub fn tile_rect(key: Point) -> Rect {
    Rect::sized(point(key.x * TILE_SIDE, key.y * TILE_SIDE), TILE_SIDE, TILE_SIDE)
}

pub fn tile_keys(region: Rect) -> impl Iterator<Item = Point> {
    Rect::between(tile_key(region.origin()), tile_key(point(region.right, region.bottom))).points()
}

/// Where a span that lies in one tile is in that tile's pixels.
pub(super) fn tile_range(span: Span) -> std::ops::Range<usize> {
    let start = (span.y.rem_euclid(TILE_SIDE) * TILE_SIDE + span.left.rem_euclid(TILE_SIDE)) as usize;
    start..start + span.width()
}

#[derive(Clone, Debug)]
pub struct Tile {
    pixels: Box<[Color]>,
    id: OnceCell<ContentId>,
    coverage: OnceCell<Coverage>,
    /// The tile that it was painted over, and where they differ. Applying, counting, undoing and forgetting a step all ask.
    difference: OnceCell<Box<(ContentId, Bits)>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Coverage {
    /// Around the painted pixels, from the tile's own corner.
    pub bounds: Option<Rect>,
    pub painted: usize,
    pub opaque: bool,
    /// Its colour, if it has only one.
    pub uniform: Option<Color>,
    /// Whether it holds any [`Color::code`].
    pub coded: bool,
}

impl Coverage {
    pub const BLANK: Self =
        Self { bounds: None, painted: 0, opaque: false, uniform: Some(Color::EMPTY), coded: false };
}

impl Default for Tile {
    fn default() -> Self {
        static BLANK_ID: LazyLock<ContentId> = LazyLock::new(|| content_id(&vec![0; TILE_BYTES]));
        Self {
            pixels: bytemuck::zeroed_slice_box(TILE_PIXELS),
            id: (*BLANK_ID).into(),
            coverage: OnceCell::new(),
            difference: OnceCell::new(),
        }
    }
}

impl Tile {
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        (bytes.len() == TILE_BYTES).then(|| {
            let mut tile = Self::default();
            bytemuck::cast_slice_mut(tile.pixels_mut()).copy_from_slice(bytes);
            tile
        })
    }

    pub fn solid(color: Color) -> Self {
        Self {
            pixels: [color].repeat(TILE_PIXELS).into(),
            id: OnceCell::new(),
            coverage: OnceCell::new(),
            difference: OnceCell::new(),
        }
    }

    pub fn pixels(&self) -> &[Color] {
        &self.pixels
    }

    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.pixels)
    }

    pub fn pixels_mut(&mut self) -> &mut [Color] {
        self.id.take();
        self.coverage.take();
        self.difference.take();
        &mut self.pixels
    }

    pub fn id(&self) -> ContentId {
        *self.id.get_or_init(|| content_id(self.bytes()))
    }

    /// Works out now its id, its coverage and where it differs from the tile that it replaces. Says whether it was new.
    pub fn survey(&self, replaced: Option<&Tile>) -> bool {
        let is_new = self.id.get().is_none();
        self.id();
        self.coverage();
        if let Some(replaced) = replaced.filter(|_| is_new) {
            let bits = differing_bits(replaced, self);
            self.difference.get_or_init(|| Box::new((replaced.id(), bits)));
        }
        is_new
    }

    pub(super) fn known_difference(&self, other: &Tile) -> Option<&Bits> {
        let (id, bits) = self.difference.get()?.as_ref();
        (other.id.get() == Some(id)).then_some(bits)
    }

    /// The pixels that are not empty.
    pub fn painted_bits(&self) -> Bits {
        if self.coverage.get().is_some_and(|coverage| coverage.painted == TILE_PIXELS) {
            return ALL;
        }
        let side = TILE_SIDE as usize;
        std::array::from_fn(|row| vector::painted(&self.pixels[row * side..][..side]))
    }

    pub fn is_blank(&self) -> bool {
        self.pixels.chunks(TILE_SIDE as usize).all(|row| vector::painted(row) == 0)
    }

    /// With each value replaced. `change` is asked once for a run of equal ones.
    pub fn mapped(&self, mut change: impl FnMut(Color) -> Color) -> Self {
        let mut tile = self.clone();
        let pixels = tile.pixels_mut();
        for run in vector::runs(&self.pixels) {
            let changed = change(self.pixels[run.start]);
            pixels[run].fill(changed);
        }
        tile
    }

    pub fn coverage(&self) -> Coverage {
        *self.coverage.get_or_init(|| {
            let RunStats { opaque, uniform, coded } = RunStats::of(&self.pixels);
            let full = Coverage {
                bounds: Some(tile_rect(point(0, 0))),
                painted: TILE_PIXELS,
                uniform,
                opaque,
                coded,
            };
            match uniform {
                Some(Color::EMPTY) => Coverage::BLANK,
                _ if opaque || uniform.is_some() => full,
                _ => {
                    let painted = self.painted_bits();
                    Coverage { bounds: bounds_of(&painted), painted: count_of(&painted), ..full }
                }
            }
        })
    }
}
