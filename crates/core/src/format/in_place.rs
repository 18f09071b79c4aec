//! Saving a document into the `.aseprite` or PNG file that it was opened from.
//!
//! The rule is that a save changes only what the steps changed. A document that the file cannot hold under that rule is
//! refused, so that the step which made it can be refused too.

use super::indexing::flat_values;
use super::png::DecodedPng;
use super::{FileKind, aseprite, png, recognise};
use crate::color::Color;
use crate::document::exchange::Imported;
use crate::document::{
    ColorMode, DEFAULT_DURATION, Document, Frame, FrameId, Image, Layer, LayerId, LayerKind, Place,
};
use crate::error::{Error, Result};
use crate::geometry::{Mask, Point};
use crate::{ensure, error};
use serde::{Deserialize, Serialize};

/// A file's bytes, and what is worth telling about them.
pub struct SavedFile {
    pub bytes: Vec<u8>,
    pub warnings: Vec<String>,
}

/// A file as another program left it. Every save starts from it, so undoing all steps gives back its very bytes.
pub struct Original {
    bytes: Vec<u8>,
    /// The document that these bytes are.
    document: Document,
    /// `None` for an `.aseprite` file.
    template: Option<DecodedPng>,
    /// What opening it could not keep.
    losses: Vec<String>,
}

/// What a file cannot hold, for a workspace that does not have the file but must refuse the same steps.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SaveLimits {
    /// A PNG's bytes, and where its first pixel is in the document.
    png: Option<(Vec<u8>, Point)>,
    losses: Vec<String>,
}

impl SaveLimits {
    /// The same check as [`Original::check`]. `held` is the document that the file has now.
    pub fn checker(self, held: Document) -> Result<impl Fn(&Document) -> Result<()>> {
        let template = match self.png {
            Some((bytes, origin)) => Some((DecodedPng::read(&bytes)?, origin)),
            None => None,
        };
        Ok(move |document: &Document| {
            if *document == held {
                return Ok(());
            }
            let fits = |(template, origin): &(DecodedPng, Point)| template.patch(document, *origin).map(drop);
            ensure_lossless(&self.losses)
                .and_then(|()| template.as_ref().map_or(Ok(()), fits))
                .map_err(with_way_out)
        })
    }
}

fn ensure_lossless(losses: &[String]) -> Result<()> {
    losses.first().map_or(Ok(()), |loss| {
        Err(error!(UnsupportedFile, "Saving would lose what opening could not keep. {loss}"))
    })
}

/// The first bytes of a new file of this kind.
pub fn new_file(document: &Document, kind: FileKind) -> Result<Vec<u8>> {
    match kind {
        FileKind::Png => png::encode_still(
            document.stack(document.frames[0].id).image(document.bounds),
            &super::Indexer::truecolor(),
        ),
        _ => Ok(aseprite::encode(document, &|_| ())?.0),
    }
}

fn with_way_out(error: Error) -> Error {
    let way_out = "To make such a change, export a copy to a new .aseprite file and open that.";
    Error::new(error.code, format!("{} {way_out}", error.message))
}

impl Original {
    /// Also returns the notices of opening it. `kind` is what the file's name says that it is.
    pub fn read(bytes: Vec<u8>, kind: FileKind) -> Result<(Self, Vec<String>)> {
        ensure!(
            recognise(&bytes)? == kind,
            UnsupportedFile,
            "Its content is not of the kind that its name says."
        );
        let Imported { document, report } = super::import_savable(&bytes)?;
        let template = if kind == FileKind::Png { Some(DecodedPng::read(&bytes)?) } else { None };
        Ok((Self { bytes, document, template, losses: report.losses }, report.notices))
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn document(&self) -> &Document {
        &self.document
    }

    /// Takes an open document as the one that these bytes are. It has its own ids, and perhaps layers that a PNG lacks.
    pub fn standing_for(self, document: &Document) -> Self {
        Self { document: document.clone(), ..self }
    }

    /// `base`, changed as little as will make it what the file has. New records are numbered from `first_id`.
    pub fn applied_to(&self, base: &Document, first_id: u64) -> Document {
        let layered = self.template.as_ref().map(|_| painted_over(&self.document, base, first_id));
        layered
            .filter(|layered| self.is_shown_by(layered))
            .unwrap_or_else(|| self.document.aligned_with(base, first_id))
    }

    /// Linked cels, opacity or a blend mode can keep layers from showing a PNG's picture.
    fn is_shown_by(&self, document: &Document) -> bool {
        let pictures = |document: &Document| {
            Vec::from_iter(
                document.frame_ids().map(|frame| document.stack(frame).image(document.bounds).pixels),
            )
        };
        pictures(document) == pictures(&self.document)
    }

    /// Whether saving this document would give the bytes that the file has, wherever its canvas lies.
    pub fn holds(&self, document: &Document) -> bool {
        self.save_from(document, document.bounds.origin()).is_ok_and(|saved| saved.bytes == self.bytes)
    }

    fn is_unchanged(&self, document: &Document) -> bool {
        if self.template.is_none() {
            return *document == self.document;
        }
        let flat = |document: &Document| {
            let frames = document.frames.iter().map(|frame| (document.stack(frame.id).id(), frame.duration));
            let palette = document.mode.transparent().map(|_| document.palette.clone());
            (document.bounds, palette, Vec::from_iter(frames))
        };
        flat(document) == flat(&self.document)
    }

    pub fn limits(&self) -> SaveLimits {
        let png = self.template.as_ref().map(|_| (self.bytes.clone(), self.document.bounds.origin()));
        SaveLimits { png, losses: self.losses.clone() }
    }

    /// Fails if [`Original::save`] would refuse the document, and costs less.
    pub fn check(&self, document: &Document) -> Result<()> {
        if self.is_unchanged(document) {
            return Ok(());
        }
        ensure_lossless(&self.losses).map_err(with_way_out)?;
        match &self.template {
            Some(template) => {
                template.patch(document, self.document.bounds.origin()).map(drop).map_err(with_way_out)
            }
            None => Ok(()),
        }
    }

    pub fn save(&self, document: &Document) -> Result<SavedFile> {
        self.save_from(document, self.document.bounds.origin()).map_err(with_way_out)
    }

    /// `origin` is where the file's first pixel is in the document.
    fn save_from(&self, document: &Document, origin: Point) -> Result<SavedFile> {
        let as_it_was = || Ok(SavedFile { bytes: self.bytes.clone(), warnings: Vec::new() });
        if self.is_unchanged(document) {
            return as_it_was();
        }
        ensure_lossless(&self.losses)?;
        let Some(template) = &self.template else {
            let (bytes, warnings) = aseprite::encode(document, &|_| ())?;
            return Ok(SavedFile { bytes, warnings });
        };
        let patch = template.patch(document, origin)?;
        if template.has(&patch) {
            return as_it_was();
        }
        let delay = |(index, frame): (usize, &Frame)| {
            let is_same = self.document.frames.get(index).is_some_and(|old| old.duration == frame.duration);
            (!is_same).then_some(frame.duration)
        };
        let delays: Vec<Option<u16>> = document.frames.iter().enumerate().map(delay).collect();
        let (bytes, dropped) = template.write(&self.bytes, &patch, &delays)?;
        let warning =
            format!("PNG's rules drop these chunks once the picture changes: {}.", dropped.join(", "));
        Ok(SavedFile { bytes, warnings: Vec::from_iter((!dropped.is_empty()).then_some(warning)) })
    }

    /// What the document has that the file has no place for. The library keeps it.
    pub fn left_out(&self, document: &Document) -> Vec<&'static str> {
        let Some(template) = &self.template else { return Vec::new() };
        let parts = [
            (document.layers.len() > 1, "layers"),
            (!document.tags.is_empty(), "tags"),
            (!document.slices.is_empty(), "slices"),
            (!document.notes.is_empty(), "notes"),
            (document.mode.transparent().is_some() && !template.is_indexed(), "palette"),
        ];
        parts.into_iter().filter(|(has, _)| *has).map(|(_, name)| name).collect()
    }
}

/// `base`, showing a flat picture. A pixel that differs goes to the top layer, and leaves the others.
fn painted_over(flat: &Document, base: &Document, first_id: u64) -> Document {
    let mut painted = base.clone();
    let structure = painted.structure_mut();
    structure.bounds = flat.bounds.shifted(base.bounds.origin() - flat.bounds.origin());
    if flat.mode.transparent().is_some() {
        structure.mode = flat.mode;
        structure.palette = flat.palette.clone();
    } else if base.mode != ColorMode::Rgb {
        // The file may now have any colour.
        super::convert::look_up_entries(&mut painted);
        painted.structure_mut().mode = ColorMode::Rgb;
    }
    let structure = painted.structure_mut();
    let count = flat.frames.len();
    let mut fresh = first_id..;
    let new_frame = || Frame { id: FrameId(fresh.next().unwrap_or_default()), duration: DEFAULT_DURATION };
    structure.frames.resize_with(count, new_frame);
    structure.tags.retain(|tag| tag.last < count);
    if count > 1 {
        for (frame, read) in structure.frames.iter_mut().zip(&flat.frames) {
            frame.duration = read.duration;
        }
    }
    let is_shown = |layer: &&Layer| {
        layer.kind == LayerKind::Pixels && !layer.reference && base.hider(layer.id).is_none()
    };
    let layers: Vec<LayerId> = base.layers.iter().rev().filter(is_shown).map(|layer| layer.id).collect();
    for (frame, read) in Vec::from_iter(painted.frame_ids()).into_iter().zip(flat.frame_ids()) {
        let new = flat_values(flat, read).placed(painted.bounds.origin());
        let changed = differing(&flat_values(&painted, frame), &new, &painted.palette);
        for (index, layer) in layers.iter().enumerate() {
            let place = Place { frame, layer: *layer };
            let mut cel = painted.cel(place);
            if index == 0 {
                changed.spans().iter().for_each(|span| cel.write(*span, new.span(*span)));
            } else {
                cel.fill(&changed, Color::EMPTY);
            }
            cel.tidy();
            painted.set_cel(place, cel);
        }
    }
    painted.conform();
    painted
}

/// Two entries differ even if their colours are equal. An entry and a plain colour differ only by how they look.
fn differing(old: &Image, new: &Image, palette: &[Color]) -> Mask {
    Mask::of_points(old.bounds.points().filter(|at| {
        let (old, new) = (old.pixel(*at), new.pixel(*at));
        match (old.as_entry(), new.as_entry()) {
            (Some(old), Some(new)) => old != new,
            _ => old.looked_up(palette) != new.looked_up(palette),
        }
    }))
}
