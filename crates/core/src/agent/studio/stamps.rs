//! Where a drawing's rows go: to the call's own places, or with `at` to several.

use super::rows::Rows;
use super::target;
use crate::agent::Definition;
use crate::agent::definition::{FieldKind, field};
use crate::agent::input::Input;
use crate::document::Place;
use crate::edit::{Clip, Ink, Mirror, Motion, PaintOp, Pass, Session};
use crate::ensure;
use crate::error::Result;
use crate::geometry::{Mask, Point};
use serde_json::Value;
use std::collections::BTreeMap;
use std::rc::Rc;

pub const MAX_STAMPS: usize = 256;
const MAX_STAMPED_CELLS: u64 = 1 << 24;

const STAMP: Definition = Definition {
    name: "at",
    description: "",
    fields: &[
        super::FRAME,
        super::LAYER,
        field("origin", FieldKind::Integers, ""),
        field("rows", FieldKind::Texts, ""),
        field("flip", FieldKind::Choice(&["left-right", "top-bottom", "both"]), ""),
    ],
    required: &[],
    read_only: false,
    untrusted: false,
    extras: &[],
};

/// A call's rows, where its own `origin` puts them.
#[derive(Default)]
pub struct PlacedRows {
    pub origin: Point,
    pub rows: Rows,
    /// What `replace` empties besides.
    pub emptied: Mask,
}

impl PlacedRows {
    pub fn marks(&self) -> Vec<PaintOp> {
        vec![
            PaintOp::erase(self.emptied.clone()),
            PaintOp::Draw(self.rows.mask.clone().into(), Ink::Cel(self.rows.cel.clone())),
        ]
    }

    fn moved(&self, shift: Point, flips: [bool; 2]) -> Rc<[PaintOp]> {
        let Some(frame) = self.rows.bounds else { return self.marks().into() };
        let motions = [
            (flips[0], Motion::FlipLeftRight),
            (flips[1], Motion::FlipTopBottom),
            (true, Motion::Shift(shift)),
        ];
        let whole = Clip { mask: Rc::new(self.rows.mask.union(&self.emptied)), cel: self.rows.cel.clone() };
        let clip = motions
            .into_iter()
            .filter(|(applies, _)| *applies)
            .fold(whole, |clip, (_, motion)| clip.moved_in(frame, motion));
        [PaintOp::Draw(Mask::clone(&clip.mask).into(), Ink::Cel(clip.cel))].into()
    }
}

/// A mirror's axes move with each stamp, and make a flip across them pointless.
pub fn passes(
    session: &Session,
    input: Input,
    stamps: &[Value],
    shared: Option<&PlacedRows>,
    own_rows: &mut dyn FnMut(Input, usize) -> Result<Option<PlacedRows>>,
    mirror: Mirror,
) -> Result<Vec<Pass>> {
    let mut cells = 0;
    let (mut made, mut passes) = (BTreeMap::new(), Vec::new());
    for (stamp, number) in stamps.iter().zip(1..) {
        let mut place = || {
            let own = Input::new(stamp, &STAMP, &[])?;
            let rows = own_rows(own, number)?;
            let body = rows.as_ref().or(shared).ok_or_else(|| {
                crate::error!(
                    InvalidInput,
                    "it stamps rows, and there are none. For ops in several frames, use frame."
                )
            })?;
            cells += body.rows.bounds.map_or(0, |bounds| bounds.area());
            ensure!(
                cells <= MAX_STAMPED_CELLS,
                LimitExceeded,
                "that stamps over 2^24 cells. Use fewer places or smaller rows."
            );
            let source = |name| if own.has(name) { own } else { input };
            let places: Vec<Place> = target::crossed(
                &target::frames_or_current(session, source("frame"))?,
                &target::layers(session, source("layer"))?,
            );
            let flip = match own.get("flip").and_then(Value::as_bool) {
                Some(flips) => flips.then_some("left-right"),
                None => own.choice("flip")?,
            };
            let flips = [("left-right", mirror.left_right), ("top-bottom", mirror.top_bottom)].map(
                |(name, is_mirrored)| flip.is_some_and(|flip| flip == name || flip == "both") && !is_mirrored,
            );
            let shift = own.point("origin")?.unwrap_or(body.origin) - body.origin;
            let marks = made
                .entry((rows.is_some().then_some(number), shift, flips))
                .or_insert_with(|| body.moved(shift, flips));
            passes.extend(
                places.into_iter().map(|place| Pass { axis_shift: shift, ..Pass::sharing(place, marks) }),
            );
            Ok(())
        };
        place().map_err(|error: crate::error::Error| error.within(&format!("at {number}")))?;
    }
    Ok(passes)
}
