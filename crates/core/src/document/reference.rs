//! Pictures to work from. Each keeps its own resolution, and is no part of the art.

use super::{Document, FrameId, Picture, Place};
use crate::color::Color;
use crate::geometry::{Point, Position, Rect};

/// A larger picture is shrunk to this, which any canvas can hold beyond its edge.
pub const MAX_REFERENCE_SIDE: i32 = 2048;

/// Eight of the largest. Each that shows is held whole.
const MAX_SHOWN_PIXELS: u64 = 1 << 25;

#[derive(Clone, Debug, PartialEq)]
pub struct Reference {
    pub place: Place,
    pub picture: Picture,
    /// This part of the picture is stretched over `target`, on the canvas.
    pub source: Rect,
    pub target: Rect,
    /// The part of `source` that has anything in it.
    pub painted: Rect,
    pub opacity: u8,
    /// Whether it is above every layer of the art. If not, it shows under them all.
    pub is_over: bool,
}

impl Reference {
    pub fn color_at(&self, [x, y]: Position) -> Color {
        let Self { source, target, .. } = self;
        let across = (x - f64::from(target.left)) * f64::from(source.width()) / f64::from(target.width());
        let down = (y - f64::from(target.top)) * f64::from(source.height()) / f64::from(target.height());
        self.picture.pixel(source.origin() + Point::under([across, down]))
    }
}

impl Document {
    /// `None` unless that is a reference layer with a picture. A frame that has none of its own shows the first.
    pub fn reference(&self, wanted: Place) -> Option<Reference> {
        let index = self.layer_index(wanted.layer).ok().filter(|index| self.layers[*index].reference)?;
        let mut places =
            [wanted.frame].into_iter().chain(self.frame_ids()).map(|frame| Place { frame, ..wanted });
        let place = places.find(|place| !self.cel(*place).is_empty())?;
        let (cel, settings) = (self.cel(place), self.settings(place));
        let [source, target] = settings.stretch.or(cel.bounds().map(|painted| [painted; 2]))?;
        let painted = cel.bounds()?.intersect(source)?;
        Some(Reference {
            place,
            picture: self.looked_up(cel.is_coded(), Picture::Colors(cel)),
            source,
            target,
            painted,
            opacity: self.opacity_at(place, self.layers[index].opacity),
            is_over: self.layers[index..].iter().all(|layer| layer.reference || layer.is_group()),
        })
    }

    /// Those that show, bottom first.
    pub fn references(&self, frame: FrameId) -> Vec<Reference> {
        let shown = self
            .layers
            .iter()
            .filter(|layer| layer.reference && self.lineage(layer.id).all(|layer| layer.visible));
        let mut room = MAX_SHOWN_PIXELS;
        let fits = |reference: &Reference| {
            room.checked_sub(reference.painted.area()).map(|left| room = left).is_some()
        };
        shown.filter_map(|layer| self.reference(Place { frame, layer: layer.id })).filter(fits).collect()
    }

    /// The art's colour. Where it has none, or for someone on a reference layer, a reference's.
    pub fn picked(&self, from: Place, at: Position) -> Color {
        let art = self.stack(from.frame).pixel(Point::under(at));
        let references = self.references(from.frame);
        let own = references.iter().filter(|reference| reference.place.layer == from.layer);
        let of = |reference: &Reference| reference.color_at(at);
        own.map(of)
            .chain([art])
            .chain(references.iter().rev().map(of))
            .find(|color| !color.is_empty())
            .unwrap_or_default()
    }
}
