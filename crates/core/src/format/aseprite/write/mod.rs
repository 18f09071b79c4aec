//! The header, and the order of the chunks.

mod cels;
mod records;

use super::chunks::{Bytes, ChunkWriter};
use super::user_data::UserData;
use super::*;
use crate::document::{Document, FrameId, Grid, Note, PreservedData};
use crate::ensure;
use crate::error::Result;
use crate::format::{MAX_FILE_BYTES, Progress};

const TOO_LARGE: &str = "The document is too large for one .aseprite file. Export fewer frames at a time.";

type Chunks = Vec<Vec<u8>>;

/// Each of the whole chunks that were kept under a name.
fn kept_chunks(kept: &PreservedData, name: &str) -> Chunks {
    let bytes = kept.get(name).unwrap_or_default();
    let mut rest = Bytes(&bytes);
    std::iter::from_fn(|| Some(ChunkWriter(rest.block().ok()?.0.to_vec()).block())).collect()
}

/// What follows a record's own chunk.
fn trailing(kept: &PreservedData, data: UserData) -> Chunks {
    kept_chunks(kept, kept::CHUNKS).into_iter().chain((!data.is_empty()).then(|| data.chunk())).collect()
}

fn has_uuids(document: &Document) -> bool {
    document.layers.iter().any(|layer| layer.kept.get(PreservedData::IDENTITY).is_some())
}

fn header(document: &Document) -> ChunkWriter {
    let canvas = document.bounds;
    let depth = cels::bytes_per_pixel(document) as u16 * 8;
    let flags = 1 | usize::from(document.flattens_groups()) << 1 | usize::from(has_uuids(document)) << 2;
    let ratio =
        document.kept.get(kept::PIXEL_RATIO).and_then(|ratio| ratio.try_into().ok()).unwrap_or([1, 1]);
    let grid = match document.grid {
        Some(Grid(cell)) => [cell.left - canvas.left, cell.top - canvas.top, cell.width(), cell.height()],
        None if document.kept.get(kept::NO_GRID).is_some() => [0; 4],
        None => [0, 0, Grid::USUAL.size()[0], Grid::USUAL.size()[1]],
    };
    ChunkWriter::starting(FILE_MAGIC)
        .words(&[document.frames.len() as u16, canvas.width() as u16, canvas.height() as u16, depth])
        .double_word(flags)
        .words(&[document.frames[0].duration])
        .bytes(&[0; 8])
        .bytes(&[document.mode.transparent().unwrap_or(0) as u8, 0, 0, 0])
        .words(&[document.palette.len().max(1) as u16])
        .bytes(&ratio)
        .words(&grid.map(|number| number as u16))
        .bytes(&[0; 84])
}

/// Everything in the first frame but its cels.
fn opening_chunks(document: &Document, cels: &mut cels::Cels) -> Chunks {
    let numbered = |(note, id): (&Note, u64)| {
        Some(Note { id, frame: FrameId(document.frame_index(note.frame).ok()? as u64), ..note.clone() })
    };
    let extras = Extras {
        notes: document.notes.iter().zip(1..).filter_map(numbered).collect(),
        variants: document.variants.clone(),
        pixel_duet: 2,
        name: document.name.clone(),
        origin: [document.bounds.left as i16, document.bounds.top as i16],
        open: Some(document.open),
        swatches: document.palette.len(),
        has_grid: document.grid.is_some(),
        isometric: document.isometric,
        clipped: (0..document.layers.len()).filter(|index| document.layers[*index].clip).collect(),
        isolates_groups: (document.flattens_groups() && !document.isolates_groups).then_some(false),
    };
    let mut chunks = kept_chunks(&document.kept, kept::EXTERNAL_FILES);
    match document.kept.get(kept::PROFILE) {
        Some(_) => chunks.extend(kept_chunks(&document.kept, kept::PROFILE)),
        None => chunks.push(USUAL_PROFILE.to_vec()),
    }
    // User data right after the palette belongs to the sprite.
    chunks.extend(records::palette(document));
    chunks.push(
        UserData { own: serde_json::to_string(&extras).ok(), ..UserData::of(&document.kept, None) }.chunk(),
    );
    chunks.extend(kept_chunks(&document.kept, kept::CHUNKS));
    for (index, tileset) in document.tilesets.iter().enumerate() {
        chunks.extend(records::tileset(document, index, &cels.tiles(tileset)));
    }
    chunks.extend(records::tags(document));
    chunks.extend(document.layers.iter().flat_map(|layer| records::layer(document, layer)));
    chunks.extend(document.slices.iter().flat_map(|slice| records::slice(document, slice)));
    chunks
}

/// The file, and what it could not hold.
pub fn encode(document: &Document, progress: Progress) -> Result<(Vec<u8>, Vec<String>)> {
    let mut file = header(document);
    let mut cels = cels::Cels::of(document)?;
    for (index, frame) in document.frames.iter().enumerate() {
        let mut chunks = if index == 0 { opening_chunks(document, &mut cels) } else { Vec::new() };
        chunks.extend((0..document.layers.len()).flat_map(|slot| cels.chunks(slot, index)));
        let old_count = chunks.len().min(u16::MAX.into()) as u16;
        let head = ChunkWriter::starting(FRAME_MAGIC)
            .words(&[old_count, frame.duration, 0])
            .double_word(chunks.len());
        file = file.bytes(&head.bytes(&chunks.concat()).block());
        ensure!(file.0.len() + 4 <= MAX_FILE_BYTES, LimitExceeded, "{TOO_LARGE}");
        progress((index + 1) as f64 / document.frames.len() as f64);
    }
    if document.layers.iter().any(|layer| layer.clip) {
        cels.warnings.insert("Other editors show clipped layers whole.");
    }
    Ok((file.block(), cels.warnings.into_iter().map(String::from).collect()))
}
