//! A PNG's pixels as the file stores them: palette indices, or channels at the file's own depth.

use crate::color::Color;
use crate::error::Result;
use crate::geometry::{Point, point};
use crate::{ensure, error};
use png::{ColorType, Info};

/// Where each of Adam7's seven passes starts, and how far apart its pixels are: left, top, across, down.
const ADAM7: [[usize; 4]; 7] =
    [[0, 0, 8, 8], [4, 0, 8, 8], [0, 4, 4, 8], [2, 0, 4, 4], [0, 2, 2, 4], [1, 0, 2, 2], [0, 1, 1, 2]];
const NOT_INTERLACED: [[usize; 4]; 1] = [[0, 0, 1, 1]];
const NO_FILTER: u8 = 0;

/// One pixel's bits, with the first channel highest.
pub type PixelBits = u64;

/// Rows of samples, each row padded to whole bytes.
pub struct Raster {
    pub size: [usize; 2],
    pub bits_per_pixel: usize,
    pub bytes: Vec<u8>,
}

/// The sample in a column of a row.
pub fn sample_in(row: &[u8], column: usize, bits_per_pixel: usize) -> PixelBits {
    let first_bit = column * bits_per_pixel;
    if bits_per_pixel < 8 {
        let shift = 8 - bits_per_pixel - first_bit % 8;
        return PixelBits::from(row[first_bit / 8] >> shift) & ((1 << bits_per_pixel) - 1);
    }
    row[first_bit / 8..][..bits_per_pixel / 8]
        .iter()
        .fold(0, |sample, byte| sample << 8 | PixelBits::from(*byte))
}

fn pack_row(samples: impl Iterator<Item = PixelBits>, bits_per_pixel: usize, bytes: &mut Vec<u8>) {
    for (column, sample) in samples.enumerate() {
        if bits_per_pixel >= 8 {
            bytes.extend_from_slice(&sample.to_be_bytes()[8 - bits_per_pixel / 8..]);
            continue;
        }
        let used = column * bits_per_pixel % 8;
        let bits = (sample as u8) << (8 - bits_per_pixel - used);
        match bytes.last_mut() {
            Some(last) if used > 0 => *last |= bits,
            _ => bytes.push(bits),
        }
    }
}

impl Raster {
    pub fn empty(width: usize, bits_per_pixel: usize) -> Self {
        Self { size: [width, 0], bits_per_pixel, bytes: Vec::new() }
    }

    pub fn push_row(&mut self, samples: &[PixelBits]) {
        pack_row(samples.iter().copied(), self.bits_per_pixel, &mut self.bytes);
        self.size[1] += 1;
    }

    fn row(&self, y: usize) -> &[u8] {
        let stride = (self.size[0] * self.bits_per_pixel).div_ceil(8);
        &self.bytes[y * stride..][..stride]
    }

    /// `None` outside the picture.
    pub fn get(&self, at: Point) -> Option<PixelBits> {
        let x = usize::try_from(at.x).ok().filter(|x| *x < self.size[0])?;
        let y = usize::try_from(at.y).ok().filter(|y| *y < self.size[1])?;
        Some(sample_in(self.row(y), x, self.bits_per_pixel))
    }

    pub fn samples(&self) -> impl Iterator<Item = PixelBits> {
        let [width, height] = self.size.map(|side| side as i32);
        (0..height).flat_map(move |y| (0..width).filter_map(move |x| self.get(point(x, y))))
    }

    /// The content of an `IDAT` chunk. Pixel art compresses best with no filter.
    pub fn compressed(&self, is_interlaced: bool) -> Vec<u8> {
        let [width, height] = self.size;
        let passes: &[[usize; 4]] = if is_interlaced { &ADAM7 } else { &NOT_INTERLACED };
        let mut lines = Vec::with_capacity(self.bytes.len() + 2 * height);
        for &[left, top, across, down] in passes.iter().filter(|[left, ..]| *left < width) {
            for row in (top..height).step_by(down).map(|y| self.row(y)) {
                lines.push(NO_FILTER);
                let samples = (left..width).step_by(across).map(|x| sample_in(row, x, self.bits_per_pixel));
                pack_row(samples, self.bits_per_pixel, &mut lines);
            }
        }
        miniz_oxide::deflate::compress_to_vec_zlib(&lines, 6)
    }
}

/// How a file's samples stand for colours.
#[derive(Clone)]
pub struct SampleFormat {
    pub color_type: ColorType,
    /// Bits in a channel or an index.
    pub depth: usize,
    /// An indexed file's `PLTE` and `tRNS`, with the colours that lie under an alpha of 0.
    pub palette: Vec<[u8; 4]>,
    /// The one sample that is clear, in a grey or RGB file with a `tRNS` chunk.
    pub key: Option<PixelBits>,
}

/// An indexed file's entries.
pub fn palette_of(info: &Info) -> Vec<[u8; 4]> {
    let colors = info.palette.as_deref().unwrap_or_default().as_chunks::<3>().0;
    // A decoder must pass over a `tRNS` that is longer than the palette.
    let alphas = info.trns.as_deref().filter(|alphas| alphas.len() <= colors.len()).unwrap_or_default();
    let entry = |(index, [red, green, blue]): (usize, &[u8; 3])| {
        [*red, *green, *blue, alphas.get(index).copied().unwrap_or(255)]
    };
    colors.iter().enumerate().map(entry).collect()
}

impl SampleFormat {
    pub fn of(info: &Info) -> Self {
        let mut format = Self {
            color_type: info.color_type,
            depth: info.bit_depth as usize,
            palette: Vec::new(),
            key: None,
        };
        match info.color_type {
            ColorType::Indexed => format.palette = palette_of(info),
            ColorType::Grayscale | ColorType::Rgb => {
                // The decoder keeps one byte for each channel of the key, or two at 16 bits.
                let joined = |key: &[u8]| key.iter().fold(0, |key, byte| key << 8 | PixelBits::from(*byte));
                format.key = info.trns.as_deref().map(joined);
            }
            ColorType::GrayscaleAlpha | ColorType::Rgba => {}
        }
        format
    }

    pub fn is_indexed(&self) -> bool {
        self.color_type == ColorType::Indexed
    }

    pub fn bits_per_pixel(&self) -> usize {
        self.depth * self.color_type.samples()
    }

    /// The most that a channel or an index can be.
    pub fn largest(&self) -> PixelBits {
        (1 << self.depth) - 1
    }

    /// As a document holds it, at 8 bits a channel.
    pub fn color(&self, sample: PixelBits) -> Color {
        if self.is_indexed() {
            return self.palette.get(sample as usize).map_or(Color::BLACK, |entry| Color::new(*entry));
        }
        if self.key == Some(sample) {
            return Color::EMPTY;
        }
        let count = self.color_type.samples();
        let channel = |index: usize| {
            let level = sample >> (self.depth * (count - 1 - index)) & self.largest();
            (if self.depth == 16 { level >> 8 } else { level * 255 / self.largest() }) as u8
        };
        Color::new(match self.color_type {
            ColorType::Grayscale => [channel(0), channel(0), channel(0), 255],
            ColorType::GrayscaleAlpha => [channel(0), channel(0), channel(0), channel(1)],
            ColorType::Rgb => [channel(0), channel(1), channel(2), 255],
            _ => [channel(0), channel(1), channel(2), channel(3)],
        })
    }

    /// The sample that reads as exactly this colour. An indexed file's palette gains it if there is room.
    pub fn sample(&mut self, color: Color) -> Result<PixelBits> {
        if self.is_indexed() {
            return self.index(color);
        }
        if let Some(key) = self.key.filter(|_| color.is_empty()) {
            return Ok(key);
        }
        let [red, green, blue, alpha] = color.channels();
        let channels: &[u8] = match self.color_type {
            ColorType::Grayscale => &[red],
            ColorType::GrayscaleAlpha => &[red, alpha],
            ColorType::Rgb => &[red, green, blue],
            _ => &[red, green, blue, alpha],
        };
        let level = |channel: &u8| PixelBits::from(*channel) * self.largest() / 255;
        let sample = channels.iter().fold(0, |sample, channel| sample << self.depth | level(channel));
        if self.color(sample) == color {
            return Ok(sample);
        }
        let kind = match self.color_type {
            _ if self.key == Some(sample) && alpha == 255 => "uses that colour for its clear pixels".into(),
            ColorType::Grayscale | ColorType::Rgb if alpha < 255 => "has no alpha channel".into(),
            _ => format!("holds only {}-bit grey", self.depth),
        };
        let wanted = if color.is_empty() { "a clear pixel".into() } else { color.to_string() };
        Err(error!(UnsupportedFile, "This PNG cannot hold {wanted}, since it {kind}."))
    }

    fn index(&mut self, color: Color) -> Result<PixelBits> {
        let found = self.palette.iter().position(|entry| Color::new(*entry) == color);
        let index = found.unwrap_or(self.palette.len());
        self.ensure_index(index)?;
        if found.is_none() {
            self.palette.push(color.channels());
        }
        Ok(index as PixelBits)
    }

    pub fn ensure_index(&self, index: usize) -> Result<()> {
        ensure!(
            index as PixelBits <= self.largest(),
            UnsupportedFile,
            "This PNG's palette holds at most {} colours, of which clear counts as one.",
            self.largest() + 1
        );
        Ok(())
    }
}
