//! A dense rectangle of pixels with a place: what is read out of, or stamped into, a cel.

use super::TILE_SIDE;
use crate::color::{Color, vector};
use crate::geometry::{Mask, Point, Rect, Span, point};

#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    pub bounds: Rect,
    pub pixels: Vec<Color>,
}

impl Image {
    pub fn blank(bounds: Rect) -> Self {
        Self { bounds, pixels: bytemuck::zeroed_vec(bounds.area() as usize) }
    }

    pub fn from_fn(bounds: Rect, color_at: impl FnMut(Point) -> Color) -> Self {
        Self { bounds, pixels: bounds.points().map(color_at).collect() }
    }

    /// `None` unless `bytes` is exactly that many RGBA pixels.
    pub fn from_rgba(width: u32, height: u32, bytes: &[u8]) -> Option<Self> {
        let whole = !bytes.is_empty() && u128::from(width) * u128::from(height) * 4 == bytes.len() as u128;
        whole.then(|| Self {
            bounds: Rect::sized(point(0, 0), width as i32, height as i32),
            pixels: bytes.as_chunks::<4>().0.iter().map(|channels| Color::new(*channels)).collect(),
        })
    }

    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.pixels)
    }

    fn offset(&self, at: Point) -> usize {
        (at.y - self.bounds.top) as usize * self.bounds.width() as usize + (at.x - self.bounds.left) as usize
    }

    /// Empty outside the bounds.
    pub fn pixel(&self, at: Point) -> Color {
        if self.bounds.contains(at) { self.pixels[self.offset(at)] } else { Color::EMPTY }
    }

    pub fn set(&mut self, at: Point, color: Color) {
        if self.bounds.contains(at) {
            self.span_mut(Span::at(at))[0] = color;
        }
    }

    /// The span must be inside the bounds.
    pub fn span(&self, span: Span) -> &[Color] {
        &self.pixels[self.offset(point(span.left, span.y))..][..span.width()]
    }

    pub fn span_mut(&mut self, span: Span) -> &mut [Color] {
        let start = self.offset(point(span.left, span.y));
        &mut self.pixels[start..][..span.width()]
    }

    pub fn rows(&self) -> std::slice::Chunks<'_, Color> {
        self.pixels.chunks(self.bounds.width() as usize)
    }

    pub fn painted(&self) -> Mask {
        let mut spans = Vec::new();
        for (row, y) in self.rows().zip(self.bounds.rows()) {
            let columns = self.bounds.columns().step_by(TILE_SIDE as usize);
            for (part, x) in row.chunks(TILE_SIDE as usize).zip(columns) {
                Span::push_bits(&mut spans, point(x, y), vector::painted(part));
            }
        }
        spans.into()
    }

    pub fn placed(self, origin: Point) -> Self {
        Self { bounds: self.bounds.shifted(origin - self.bounds.origin()), ..self }
    }

    /// Replaces pixels by those of `source`, where the two overlap.
    pub fn paste(&mut self, source: &Image) {
        for span in self.bounds.intersect(source.bounds).into_iter().flat_map(Rect::spans) {
            self.span_mut(span).copy_from_slice(source.span(span));
        }
    }

    pub fn cropped(&self, region: Rect) -> Self {
        let mut cropped = Self::blank(region);
        cropped.paste(self);
        cropped
    }

    /// Nearest-neighbour resampling, placed at (0,0).
    pub fn resized(&self, width: i32, height: i32) -> Self {
        let columns = centres(self.bounds.width(), width);
        let mut resized = Self::blank(Rect::sized(point(0, 0), width, height));
        for (target, y) in
            resized.pixels.chunks_mut(width as usize).zip(centres(self.bounds.height(), height))
        {
            let source = &self.pixels[y as usize * self.bounds.width() as usize..];
            for (target, x) in target.iter_mut().zip(&columns) {
                *target = source[*x as usize];
            }
        }
        resized
    }
}

/// For each of `to` equal parts of a length `from`, the offset under its centre.
pub(super) fn centres(from: i32, to: i32) -> Vec<i32> {
    (0..i64::from(to)).map(|index| ((2 * index + 1) * i64::from(from) / (2 * i64::from(to))) as i32).collect()
}
