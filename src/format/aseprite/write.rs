use super::*;
use crate::color::Color;
use crate::document::{Cel, Document, Layer, Place};
use crate::ensure;
use crate::error::Result;
use crate::format::{MAX_FILE_BYTES, Progress};
use crate::geometry::Rect;
use std::collections::BTreeMap;

#[derive(Default)]
struct Writer(Vec<u8>);

impl Writer {
    fn bytes(mut self, bytes: &[u8]) -> Self {
        self.0.extend_from_slice(bytes);
        self
    }

    fn words(self, words: &[u16]) -> Self {
        words.iter().fold(self, |writer, word| writer.bytes(&word.to_le_bytes()))
    }

    fn double_word(self, number: usize) -> Self {
        self.bytes(&(number as u32).to_le_bytes())
    }

    fn text(self, text: &str) -> Self {
        self.words(&[text.len() as u16]).bytes(text.as_bytes())
    }

    /// With its whole length in front, as the file, each frame and each chunk have it.
    fn block(self) -> Vec<u8> {
        Self::default().double_word(self.0.len() + 4).bytes(&self.0).0
    }
}

fn starting(kind: u16) -> Writer {
    Writer::default().words(&[kind])
}

fn layer_chunk(layer: &Layer) -> Vec<u8> {
    let flags = u16::from(layer.visible) | u16::from(!layer.locked) << 1;
    starting(LAYER)
        .words(&[flags, 0, 0, 0, 0, layer.blend as u16])
        .bytes(&[layer.opacity, 0, 0, 0])
        .text(&layer.name)
        .block()
}

/// Everything in the first frame but its cels.
fn opening_chunks(document: &Document) -> Vec<Vec<u8>> {
    let colors = if document.palette.is_empty() { &[Color::BLACK][..] } else { &document.palette };
    let palette = starting(PALETTE)
        .double_word(colors.len())
        .double_word(0)
        .double_word(colors.len() - 1)
        .bytes(&[0; 8]);
    let palette = colors.iter().fold(palette, |palette, color| palette.words(&[0]).bytes(&color.channels()));
    let origin = [document.bounds.left as i16, document.bounds.top as i16];
    let extras = Extras {
        pixel_duet: 1,
        name: document.name.clone(),
        origin,
        open: Some(document.open),
        swatches: document.palette.len(),
    };
    // User data right after the palette belongs to the sprite. An old-style palette tells that to old readers.
    let old_palette = starting(OLD_PALETTE).words(&[1]).bytes(&[0, 1]).bytes(&colors[0].channels()[..3]);
    let user_data =
        starting(USER_DATA).double_word(1).text(&serde_json::to_string(&extras).unwrap_or_default());
    let mut chunks = vec![
        starting(COLOR_PROFILE).words(&[1]).bytes(&[0; 14]).block(),
        palette.block(),
        old_palette.block(),
        user_data.block(),
    ];
    if !document.tags.is_empty() {
        let tags = starting(TAGS).words(&[document.tags.len() as u16]).bytes(&[0; 8]);
        let tags = document.tags.iter().fold(tags, |tags, tag| {
            tags.words(&[tag.first as u16, tag.last as u16]).bytes(&[0; 13]).text(&tag.name)
        });
        chunks.push(tags.block());
    }
    chunks.extend(document.layers.iter().map(layer_chunk));
    chunks
}

fn cel_chunk(canvas: Rect, slot: usize, cel: &Cel, painted: Rect, linked_to: Option<usize>) -> Vec<u8> {
    let at = painted.origin() - canvas.origin();
    let head = |kind: u16| {
        starting(CEL)
            .words(&[slot as u16, at.x as u16, at.y as u16])
            .bytes(&[255])
            .words(&[kind])
            .bytes(&[0; 7])
    };
    match linked_to {
        Some(frame) => head(LINKED_CEL).words(&[frame as u16]).block(),
        None => {
            let compressed = miniz_oxide::deflate::compress_to_vec_zlib(cel.image(painted).bytes(), 6);
            head(COMPRESSED_CEL)
                .words(&[painted.width() as u16, painted.height() as u16])
                .bytes(&compressed)
                .block()
        }
    }
}

pub fn encode(document: &Document, progress: Progress) -> Result<Vec<u8>> {
    let canvas = document.bounds;
    let distinct: BTreeMap<_, _> = document
        .cels()
        .map(|(place, cel)| ((place.layer, cel.id()), cel.bounds().map_or(0, Rect::area)))
        .collect();
    let too_large = "The document is too large for one .aseprite file. Export fewer frames at a time.";
    ensure!(
        distinct.values().map(|area| area * 4 + (1 << 18)).sum::<u64>() <= OWN_FILE_BYTES,
        LimitExceeded,
        "{too_large}"
    );

    let mut file = starting(FILE_MAGIC).words(&[
        document.frames.len() as u16,
        canvas.width() as u16,
        canvas.height() as u16,
        32,
    ]);
    file = file.double_word(1).words(&[document.frames[0].duration]).bytes(&[0; 12]);
    file = file
        .words(&[document.palette.len().max(1) as u16])
        .bytes(&[1, 1])
        .words(&[0, 0, 16, 16])
        .bytes(&[0; 84]);
    let mut first_seen = BTreeMap::new();
    for (index, frame) in document.frames.iter().enumerate() {
        let mut chunks = if index == 0 { opening_chunks(document) } else { Vec::new() };
        for (slot, layer) in document.layers.iter().enumerate() {
            let cel = document.cel(Place { frame: frame.id, layer: layer.id });
            if let Some(painted) = cel.bounds() {
                let source = *first_seen.entry((slot, cel.id())).or_insert(index);
                chunks.push(cel_chunk(canvas, slot, &cel, painted, (source != index).then_some(source)));
            }
        }
        let head =
            starting(FRAME_MAGIC).words(&[chunks.len() as u16, frame.duration, 0]).double_word(chunks.len());
        file = file.bytes(&head.bytes(&chunks.concat()).block());
        ensure!(file.0.len() + 4 <= MAX_FILE_BYTES, LimitExceeded, "{too_large}");
        progress((index + 1) as f64 / document.frames.len() as f64);
    }
    Ok(file.block())
}
