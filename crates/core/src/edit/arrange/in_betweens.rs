//! In-betweens: fills a run of frames by moving and turning a cel from its first pose to its last.

use super::cels;
use super::poses::{Pose, turned};
use crate::document::{ColorEncoder, Document, FrameId, LayerId, LayerKind, Place};
use crate::edit::{Clip, MAX_WORK, WorkMeter};
use crate::ensure;
use crate::error::{Result, quoted};
use crate::geometry::{Placement, Point, Position, Rect, point};

/// Turning a pixel costs about as much as painting this many.
const PIXEL_WORK: u64 = 8;
/// With less of a turn, where its pivot lies is mostly rounding.
const LEAST_SWING: f64 = 10.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Easing {
    #[default]
    Linear,
    In,
    Out,
    InOut,
}

impl Easing {
    pub const ALL: [Self; 4] = [Self::Linear, Self::In, Self::Out, Self::InOut];
    pub const NAMES: [&str; 4] = ["linear", "in", "out", "in-out"];

    fn at(self, time: f64) -> f64 {
        match self {
            Self::Linear => time,
            Self::In => time * time,
            Self::Out => time * (2.0 - time),
            Self::InOut => time * time * (3.0 - 2.0 * time),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct InBetweens {
    pub layers: Vec<LayerId>,
    /// In order, with the two that have the poses. If an angle is given, an empty last cel is filled too.
    pub frames: Vec<FrameId>,
    pub easing: Easing,
    /// Degrees clockwise. Without one, it is found from the poses.
    pub angle: Option<f64>,
    /// Likewise for the pixel that it turns about.
    pub pivot: Option<Point>,
}

/// A turn about a point, which meanwhile moves in a straight line.
struct Movement {
    angle: f64,
    pivot: Position,
    shift: Position,
}

impl Movement {
    fn between(first: &Pose, last: Option<&Pose>, wanted: &InBetweens) -> Self {
        let angle = wanted.angle.or(last.map(|last| first.turn_to(last))).unwrap_or(0.0);
        let swing = last.and_then(|last| fixed_point(first, last, angle));
        let pivot = wanted.pivot.map(Point::centre).or(swing).unwrap_or(first.image.bounds.centre());
        let arm = turned([first.centroid[0] - pivot[0], first.centroid[1] - pivot[1]], angle);
        let shift = last.map(|last| [0, 1].map(|axis| last.centroid[axis] - pivot[axis] - arm[axis]));
        Self { angle, pivot, shift: shift.unwrap_or_default() }
    }

    fn placement(&self, frame: Rect, share: f64) -> Placement {
        let mut placement = Placement::of(frame);
        placement.pivot = self.pivot;
        let [x, y] = self.shift.map(|along| (along * share).round() as i32);
        placement.turned_to((self.angle * share).round()).shifted(point(x, y))
    }
}

/// The point that a turn leaves in place, if it is in or beside the art, as the hilt of a sword is.
fn fixed_point(first: &Pose, last: &Pose, angle: f64) -> Option<Position> {
    (LEAST_SWING..=360.0 - LEAST_SWING).contains(&angle.abs()).then_some(())?;
    let [from, to] = [first.centroid, last.centroid];
    let reach = 0.5 / (angle.to_radians() / 2.0).tan();
    let pivot = [
        (from[0] + to[0]) / 2.0 - (to[1] - from[1]) * reach,
        (from[1] + to[1]) / 2.0 + (to[0] - from[0]) * reach,
    ];
    let bounds = first.image.bounds;
    bounds.grown(2 + bounds.width().max(bounds.height()) / 3).contains(Point::under(pivot)).then_some(pivot)
}

/// Returns the caveats.
pub async fn fill(document: &mut Document, wanted: &InBetweens, meter: &WorkMeter) -> Result<Vec<String>> {
    let InBetweens { layers, frames, easing, angle, .. } = wanted;
    ensure!(
        frames.len() >= 3,
        InvalidInput,
        "In-betweens take three frames or more: two poses, and those between them."
    );
    frames.iter().try_for_each(|frame| document.frame_index(*frame).map(drop))?;
    let original = document.clone();
    let pose = |frame: FrameId, layer: LayerId| {
        let art = original.whole_picture(Place { frame, layer }).rendered();
        art.bounds().map(|bounds| Pose::of(art.image(bounds)))
    };
    let mut encoder = ColorEncoder::new(document, true);
    let (mut work, mut is_done) = (0, false);
    for layer in original.layers.iter().filter(|layer| layers.contains(&layer.id)) {
        let is_plain = layer.kind == LayerKind::Pixels && !layer.reference;
        let Some(first) = is_plain.then(|| pose(frames[0], layer.id)).flatten() else { continue };
        let last = pose(frames[frames.len() - 1], layer.id);
        ensure!(
            last.is_some() || angle.is_some(),
            InvalidInput,
            "Layer {} is empty in the last frame. Put its last pose there, or give an angle.",
            quoted(&layer.name)
        );
        is_done = true;
        // A cel that is linked all the way, such as a background, stays so.
        let home = |frame: &FrameId| original.home(Place { frame: *frame, layer: layer.id });
        if angle.is_none() && frames.iter().all(|frame| home(frame) == home(&frames[0])) {
            continue;
        }
        let movement = Movement::between(&first, last.as_ref(), wanted);
        let filled = &frames[1..frames.len() - usize::from(last.is_some())];
        work += first.image.bounds.area() * filled.len() as u64 * PIXEL_WORK;
        ensure!(
            work <= MAX_WORK * 8,
            LimitExceeded,
            "That is too much to turn at once. Use fewer frames or layers."
        );
        let clip = Clip::from(&first.image);
        for (&frame, step) in filled.iter().zip(1..) {
            let share = easing.at(f64::from(step) / (frames.len() - 1) as f64);
            let art = clip.sketched(&movement.placement(first.image.bounds, share), true, meter).await?.cel;
            let place = Place { frame, layer: layer.id };
            cels::change(document, place, |settings| settings.link = None);
            document.set_cel(place, encoder.cel(&art.cropped(original.reach()), layer.background));
        }
    }
    ensure!(is_done, NotFound, "No plain layer here has a pose in the first frame. Draw one there.");
    Ok(encoder.finish(document))
}
