//! A sprite that the command line has opened, and the options that change it.

use super::choice::{Choice, LayerSet};
use crate::files;
use pixel_duet_core::color::Color;
use pixel_duet_core::document::exchange::{Export, Imported};
use pixel_duet_core::document::names;
use pixel_duet_core::document::{
    ColorMode, DEFAULT_DURATION, Document, Frame, FrameId, Grid, Image, MAX_DOCUMENT_BYTES, MAX_INDEXED,
    Place,
};
use pixel_duet_core::edit::{Session, StructureEdit};
use pixel_duet_core::ensure;
use pixel_duet_core::error::Result;
use pixel_duet_core::format::sheet::bounds_of_art;
use pixel_duet_core::format::{self, FileKind, FrameReader, palette};
use pixel_duet_core::geometry::Rect;

const PICTURE_ENDINGS: [&str; 5] = ["png", "bmp", "tga", "jpg", "jpeg"];

pub struct Sprite {
    pub path: String,
    pub reader: FrameReader,
    /// As the options were when it was opened, which is what a sheet goes by.
    pub choice: Choice,
    pub shows_hidden: bool,
    /// It is 1 after `--oneframe`.
    pub frame_count: usize,
    /// A plain picture has none until `--palette` gives it one.
    has_palette: bool,
    is_layered: bool,
    /// Whether its file has what opening it could not keep.
    pub has_lost_data: bool,
}

/// A title as the text before the number at its end, and that number's digits.
pub fn split_number(title: &str) -> (&str, &str) {
    title.split_at(title.trim_end_matches(|end: char| end.is_ascii_digit()).len())
}

/// `walk08.png` gives `walk09.png`, `walk10.png` and so on. Aseprite reads those that exist as further frames.
pub fn next_in_sequence(path: &str) -> Option<String> {
    let (_, title, ending) = names::split_path(path);
    let (_, digits) = split_number(title);
    let number =
        digits.parse::<u32>().ok().filter(|_| PICTURE_ENDINGS.contains(&ending.to_lowercase().as_str()))?;
    let start = &path[..path.len() - ending.len() - 1 - digits.len()];
    Some(format!("{start}{:0width$}.{ending}", u64::from(number) + 1, width = digits.len()))
}

/// An indexed picture gives its own palette, in its order.
pub fn palette_in(bytes: &[u8]) -> Result<Vec<Color>> {
    if format::recognise(bytes)? == FileKind::Palette {
        return palette::decode(bytes);
    }
    let imported = files::decode(bytes, &Default::default())?;
    match imported.document.mode {
        ColorMode::Indexed { .. } => Ok(imported.document.palette.clone()),
        _ => palette::of_import(&imported),
    }
}

/// The frames of them all, which are of one size. They stay indexed if they have one palette.
pub fn joined(pictures: &[Document]) -> Result<Document> {
    let first = &pictures[0];
    let is_alike =
        pictures.iter().all(|picture| (picture.mode, &picture.palette) == (first.mode, &first.palette));
    let mut document = if is_alike { first.clone() } else { Document::new(&first.name, first.bounds) };
    let frames = (1..=pictures.len() as u64).map(|id| Frame { id: FrameId(id), duration: DEFAULT_DURATION });
    document.restructure(|structure| structure.frames = frames.collect())?;
    let layer = document.layers[0].id;
    for (picture, frame) in pictures.iter().zip((1..).map(FrameId)) {
        let place = picture.first_place();
        document.set_cel(
            Place { frame, layer },
            if is_alike { picture.cel(place) } else { picture.colors(place) },
        );
    }
    Ok(document)
}

pub fn check_sequence(bounds: Rect, count: usize) -> Result<()> {
    ensure!(
        bounds.area() * 4 * count as u64 <= MAX_DOCUMENT_BYTES as u64,
        LimitExceeded,
        "With the numbered pictures after it, it comes to over 256 MiB. --oneframe reads it alone."
    );
    Ok(())
}

/// What is around the art: no pixel, or on a background the colour of the corner.
fn blank_of(document: &Document, picture: &Image) -> Color {
    let has_background = document.layers.iter().any(|layer| layer.background && layer.visible);
    if has_background { picture.pixels[0] } else { Color::EMPTY }
}

pub fn grid_of(document: &Document) -> Grid {
    document.grid.unwrap_or(Grid(Grid::USUAL.0.shifted(document.bounds.origin())))
}

impl Sprite {
    pub fn new(path: &str, reader: FrameReader, is_layered: bool) -> Self {
        let outline = reader.document();
        Self {
            path: path.into(),
            choice: Choice::default(),
            shows_hidden: false,
            frame_count: outline.frames.len(),
            has_palette: is_layered || outline.mode.transparent().is_some(),
            is_layered,
            has_lost_data: !reader.notices().is_empty(),
            reader,
        }
    }

    /// Without its pixels.
    pub fn outline(&self) -> Document {
        self.reader.document().outline()
    }

    /// The document with these layers, and the pixels of at least these frames.
    pub fn document(&mut self, layers: &LayerSet, positions: &[usize]) -> Result<Document> {
        let frames =
            Vec::from_iter(positions.iter().map(|position| self.reader.document().frames[*position].id));
        layers.applied_to(self.reader.with_frames(&frames)?)
    }

    /// A region of a frame, in the sprite's coordinates, and the colour that is blank in it. It may hold palette entries.
    pub fn picture(&mut self, layers: &LayerSet, position: usize, region: Rect) -> Result<(Image, Color)> {
        let document = self.document(layers, &[position])?;
        let export = Export { region, size: [region.width(), region.height()], ..Export::whole(&document) };
        let picture =
            format::picture_of(&document, &export, document.frames[position].id).placed(region.origin());
        let blank = blank_of(&document, &picture);
        Ok((picture, blank))
    }

    /// Around the art that these layers have within a region, in any frame.
    pub fn art(&mut self, layers: &LayerSet, region: Rect) -> Result<Option<Rect>> {
        let positions = 0..self.frame_count;
        let in_frame = |position| {
            self.picture(layers, position, region).map(|(picture, blank)| bounds_of_art(&picture, blank))
        };
        let all: Vec<Option<Rect>> = positions.map(in_frame).collect::<Result<_>>()?;
        Ok(Rect::around(all.into_iter().flatten()))
    }

    /// `crop` counts from the corner of the canvas.
    pub fn region(&self, crop: Option<Rect>) -> Rect {
        let canvas = self.reader.document().bounds;
        crop.map_or(canvas, |crop| crop.shifted(canvas.origin()))
    }

    fn change(&mut self, change: impl FnOnce(Document) -> Result<Document>) -> Result<()> {
        let frames = Vec::from_iter(self.reader.document().frame_ids());
        let document = self.reader.with_frames(&frames)?.clone();
        self.reader = Imported::of(change(document)?).into();
        Ok(())
    }

    fn arrange(&mut self, edit: StructureEdit) -> Result<()> {
        self.change(|document| {
            let mut session = Session::alone(document);
            // The command line is the consent to change locked layers too.
            session.consented = true;
            session.arrange(edit)?;
            Ok(session.document().clone())
        })
    }

    pub fn scale(&mut self, factor: f64) -> Result<()> {
        let canvas = self.reader.document().bounds;
        let size = [canvas.width(), canvas.height()].map(|side| ((f64::from(side) * factor) as i32).max(1));
        if size == [canvas.width(), canvas.height()] {
            return Ok(());
        }
        self.arrange(StructureEdit::Scale(size))
    }

    /// An indexed sprite keeps its entries, and so takes the new colours.
    pub fn set_palette(&mut self, palette: Vec<Color>) -> Result<()> {
        self.has_palette = true;
        self.arrange(StructureEdit::SetPalette(palette))
    }

    /// `dither` is the side of a Bayer matrix.
    pub fn set_mode(&mut self, mode: ColorMode, dither: Option<u32>) -> Result<()> {
        if mode.name() == self.reader.document().mode.name() {
            return Ok(());
        }
        if mode.transparent().is_none() {
            return self.arrange(StructureEdit::SetMode(mode));
        }
        let has_palette = std::mem::replace(&mut self.has_palette, true);
        let is_picture = !self.is_layered;
        self.change(|mut document| {
            if is_picture {
                prepare_picture(&mut document, has_palette)?;
            }
            format::to_indexed(&mut document, dither);
            Ok(document)
        })
    }
}

/// A picture with no clear pixel is a background, which may use every swatch. One with no palette gets its own colours.
fn prepare_picture(document: &mut Document, has_palette: bool) -> Result<()> {
    let pixels = Vec::from_iter(
        document.frame_ids().flat_map(|frame| document.stack(frame).image(document.bounds).pixels),
    );
    let is_opaque = pixels.iter().all(|pixel| pixel.alpha() == 255);
    document.restructure(|structure| {
        structure.layers[0].background = is_opaque;
        if !has_palette {
            let clear = (!is_opaque).then_some(Color::EMPTY);
            let colors = format::palette_for(&pixels, MAX_INDEXED as u16 - u16::from(!is_opaque));
            structure.palette = clear.into_iter().chain(colors).collect();
        }
    })
}
