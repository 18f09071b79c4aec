//! Reads a long sprite a few frames at a time, so that an export's memory does not grow with the number of frames.

use super::{FileKind, aseprite, recognise};
use crate::document::exchange::Imported;
use crate::document::{Document, FrameId};
use crate::error::Result;
use std::collections::BTreeSet;

/// About how many bytes of pixels are decoded at once.
const PART_BYTES: u64 = 4 << 20;

pub struct FrameReader {
    /// It has all of the structure, and the pixels of some frames.
    document: Document,
    /// Until all frames are decoded.
    partial: Option<Partial>,
    notices: Vec<String>,
}

struct Partial {
    file: Vec<u8>,
    decoded: BTreeSet<FrameId>,
    frames_at_once: usize,
}

impl From<Imported> for FrameReader {
    fn from(Imported { document, report }: Imported) -> Self {
        Self { document, partial: None, notices: report.notices }
    }
}

impl FrameReader {
    /// `import` decodes any file that is not a long sprite.
    pub fn open(file: Vec<u8>, import: impl FnOnce(&[u8]) -> Result<Imported>) -> Result<Self> {
        let is_sprite = recognise(&file)? == FileKind::Aseprite;
        let (frames, bytes) = if is_sprite { aseprite::measure(&file)? } else { (1, 0) };
        if frames == 1 || bytes <= PART_BYTES {
            return import(&file).map(Self::from);
        }
        let outline = aseprite::decode(&file, Some(&BTreeSet::new()), &|_| ())?;
        // An open canvas is exported around the art of all its frames.
        if outline.document.open || outline.document.validate().is_err() {
            return import(&file).map(Self::from);
        }
        let frames_at_once = (frames as u64 * PART_BYTES / bytes).max(1) as usize;
        let partial = Some(Partial { file, decoded: BTreeSet::new(), frames_at_once });
        Ok(Self { document: outline.document, partial, notices: outline.notices })
    }

    /// Any frame's cels may be missing from it.
    pub fn document(&self) -> &Document {
        &self.document
    }

    /// What could not be kept of the file.
    pub fn notices(&self) -> &[String] {
        &self.notices
    }

    /// The document with the cels of at least these frames. The next few are decoded with them.
    pub fn with_frames(&mut self, frames: &[FrameId]) -> Result<&Document> {
        let is_lacking = |partial: &&mut Partial| !frames.iter().all(|frame| partial.decoded.contains(frame));
        if let Some(partial) = self.partial.as_mut().filter(is_lacking) {
            let following = self.document.frame_ids().skip_while(|frame| Some(frame) != frames.first());
            let wanted = following.take(partial.frames_at_once).chain(frames.iter().copied()).collect();
            // The last part goes before the next one comes.
            self.document = self.document.outline();
            partial.decoded.clear();
            self.document = aseprite::decode(&partial.file, Some(&wanted), &|_| ())?.document;
            partial.decoded = wanted;
        }
        Ok(&self.document)
    }
}
