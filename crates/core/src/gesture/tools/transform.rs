//! The Transform tool: handles that scale, turn and skew a selection.

use super::figure::constrained;
use super::options::{Control, ToolOption, option, switch};
use super::{Descriptor, Drag, GestureResult, PointerSample, Press, Tool, ToolRole};
use crate::document::{Document, MAX_SIDE};
use crate::edit::{Clip, LiftedArt, Session, TransformSource, WorkInputs};
use crate::error::Result;
use crate::geometry::{Mask, Placement, Point, Position, distance};

/// Degrees between the angles that Shift keeps to.
const ANGLE_STEP: f64 = 15.0;
/// Within this many degrees of a right angle, a turn is that angle.
const PULL: f64 = 2.0;
/// CSS pixels from the box to its knob.
const KNOB_GAP: f64 = 28.0;

/// As parts of the box. Corners come first, and win where handles overlap.
pub const HANDLES: [Position; 8] =
    [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5], [0.0, -0.5], [0.5, 0.0], [0.0, 0.5], [-0.5, 0.0]];

const fn measure(
    label: &'static str,
    [least, most]: [i32; 2],
    get: fn(&Placement) -> f64,
    set: fn(Placement, i32) -> Placement,
) -> ToolOption {
    option(label, Control::Measure { least, most, get, set })
}

const SKEWS: [i32; 2] = [-Placement::MAX_SKEW, Placement::MAX_SKEW];

pub const TRANSFORM: Tool = Tool(&Descriptor {
    name: "Transform",
    keys: &["Shift+T"],
    icon: icondata_lu::LuScaling,
    role: ToolRole::Moves,
    options: &[
        measure(
            "Width",
            [1, MAX_SIDE],
            |placed| placed.size[0].abs().into(),
            |old, width| old.sized([width * old.size[0].signum(), old.size[1]]),
        ),
        measure(
            "Height",
            [1, MAX_SIDE],
            |placed| placed.size[1].abs().into(),
            |old, height| old.sized([old.size[0], height * old.size[1].signum()]),
        ),
        measure("Angle", [-360, 360], |placed| placed.angle, |old, angle| old.turned_to(angle.into()))
            .only(|settings| !settings.skews),
        measure(
            "X",
            SKEWS,
            |placed| placed.skew[0],
            |old, skew| old.reshaped(old.size, [skew.into(), old.skew[1]], [0.0; 2]),
        )
        .only(|settings| settings.skews),
        measure(
            "Y",
            SKEWS,
            |placed| placed.skew[1],
            |old, skew| old.reshaped(old.size, [old.skew[0], skew.into()], [0.0; 2]),
        )
        .only(|settings| settings.skews),
        switch("Skew", |settings| &mut settings.skews),
        switch("Snap", |settings| &mut settings.constrains),
    ],
    hint: "",
    begin: |session, settings, press| {
        let lifted = session.lift()?;
        let grip = Handle::under(&lifted.placement, press, settings.skews);
        let placement = lifted.placement;
        Ok(Box::new(TransformDrag {
            lifted,
            grip,
            press,
            sample: press.sample,
            constrains: settings.constrains,
            placement,
            lifted_art: None,
        }))
    },
});

/// Where the knob that turns the box is. `scale` is CSS pixels per pixel.
pub fn knob(placement: &Placement, scale: f64) -> Position {
    let top = placement.position_of([0.0, -0.5]);
    let middle = placement.position_of([0.0; 2]);
    [0, 1].map(|axis| top[axis] + (top[axis] - middle[axis]) / distance(top, middle) * KNOB_GAP / scale)
}

#[derive(Clone, Copy, PartialEq)]
enum Handle {
    Inside,
    /// Anywhere outside turns it, as the knob does.
    Outside,
    Pivot,
    Scale(Position),
    Skew(Position),
}

impl Handle {
    fn under(placement: &Placement, press: Press, skews: bool) -> Self {
        let at = press.sample.exact;
        let is_inside = placement.part_at(at).iter().all(|part| part.abs() <= 0.5);
        // Handles never take all of a small box, which could then not be moved.
        let room = f64::from(placement.size[0].abs().min(placement.size[1].abs())) / 4.0;
        let reach = if is_inside { press.reach.min(room) } else { press.reach };
        let of_handle = |part: Position| {
            let is_skew = (skews || press.alt) && part.contains(&0.0);
            (placement.position_of(part), if is_skew { Self::Skew(part) } else { Self::Scale(part) })
        };
        let grips = HANDLES.map(of_handle).into_iter().chain([(placement.pivot, Self::Pivot)]);
        let nearest = grips
            .map(|(place, grip)| (distance(place, at), grip))
            .min_by(|one, other| one.0.total_cmp(&other.0));
        nearest
            .filter(|(gap, _)| *gap <= reach)
            .map_or(if is_inside { Self::Inside } else { Self::Outside }, |(_, grip)| grip)
    }
}

struct TransformDrag {
    lifted: TransformSource,
    grip: Handle,
    press: Press,
    sample: PointerSample,
    constrains: bool,
    placement: Placement,
    /// With what it was made from.
    lifted_art: Option<(WorkInputs, Option<LiftedArt>)>,
}

/// `pulled` is along the box's sides. A constrained corner keeps the shape, and is drawn to whole factors.
fn scaled(old: Placement, part: Position, pulled: Position, is_constrained: bool) -> Placement {
    let mut size = [0, 1].map(|axis| f64::from(old.size[axis]) + 2.0 * part[axis] * pulled[axis]);
    if is_constrained {
        let original = [old.frame.width(), old.frame.height()].map(f64::from);
        let pulled_axes = || (0..2).filter(|axis| part[*axis] != 0.0);
        let factor = pulled_axes().map(|axis| size[axis].abs() / original[axis]).fold(0.0, f64::max);
        let factor = if (factor - factor.round()).abs() < 0.15 { factor.round() } else { factor };
        for axis in pulled_axes() {
            size[axis] = (original[axis] * factor).copysign(size[axis]);
        }
    }
    let size = size.map(|side| side.abs().round().clamp(1.0, MAX_SIDE.into()).copysign(side) as i32);
    old.reshaped(size, old.skew, part.map(|along| -along))
}

impl Drag for TransformDrag {
    fn sensed(&mut self, sample: PointerSample) {
        self.sample = sample;
    }

    fn moved(&mut self, to: Point, shift: bool) {
        let old = self.lifted.placement;
        let from = self.press.sample.exact;
        let at = self.sample.exact;
        let pulled = old.along_sides([at[0] - from[0], at[1] - from[1]]);
        let is_constrained = shift != self.constrains;
        let stepped = |degrees: f64, step: f64| (degrees / step).round() * step;
        let degrees = |degrees: f64| match stepped(degrees, 90.0) {
            _ if is_constrained => stepped(degrees, ANGLE_STEP),
            right if (degrees - right).abs() <= PULL => right,
            _ => degrees.round(),
        };
        self.placement = match self.grip {
            _ if at == from => old,
            Handle::Inside => old.shifted(
                if shift { constrained(self.press.at, to, |long, _| (long, 0)) } else { to } - self.press.at,
            ),
            Handle::Pivot => {
                let mut moved = old;
                moved.pivot = at.map(|along| stepped(along, 0.5));
                moved
            }
            Handle::Outside => {
                let bearing = |at: Position| (at[1] - old.pivot[1]).atan2(at[0] - old.pivot[0]).to_degrees();
                old.turned_to(degrees(old.angle + bearing(at) - bearing(from)))
            }
            Handle::Scale(part) => scaled(old, part, pulled, is_constrained),
            Handle::Skew(part) => {
                let mut skew = old.skew;
                let along = usize::from(part[1] == 0.0);
                let arm = 2.0 * part[1 - along] * f64::from(old.size[1 - along]);
                skew[along] =
                    degrees((skew[along].to_radians().tan() + pulled[along] / arm).atan().to_degrees());
                old.reshaped(old.size, skew, part.map(|along| -along))
            }
        };
    }

    fn placement(&self) -> Option<Placement> {
        Some(self.placement)
    }

    fn draft(&mut self, session: &Session) -> Option<Document> {
        session.sketch(&self.lifted, &self.sketched_placement(session)?)
    }

    fn lifted_art(&mut self, session: &Session) -> Option<(LiftedArt, Placement)> {
        let placement = self.sketched_placement(session)?;
        if session.is_quick_to_sketch(&self.lifted, &placement) || Clip::check(&placement).is_err() {
            return None;
        }
        let basis = session.basis();
        self.lifted_art.take_if(|(made_from, _)| *made_from != basis);
        let (_, art) = self.lifted_art.get_or_insert_with(|| (basis, session.lift_off(&self.lifted)));
        Some((art.clone()?, placement))
    }

    fn marquee(&self, _session: &Session) -> Option<Mask> {
        Some(Mask::default())
    }

    fn finish(&self, session: &mut Session) -> Result<GestureResult> {
        if self.placement != self.lifted.placement {
            session.place_anew(&self.lifted, self.snapped(session))?;
        }
        Ok(GestureResult::default())
    }
}

impl TransformDrag {
    /// `None` while no pixel would move.
    fn sketched_placement(&self, session: &Session) -> Option<Placement> {
        (self.grip != Handle::Pivot && self.placement != self.lifted.placement).then(|| self.snapped(session))
    }

    fn snapped(&self, session: &Session) -> Placement {
        let old = self.lifted.placement;
        let [from, to] = [old, self.placement].map(|placement| placement.bounds_of(old.frame).origin());
        if self.grip == Handle::Inside {
            old.shifted(session.snapped_offset(from, to - from))
        } else {
            self.placement
        }
    }
}
