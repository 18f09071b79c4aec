//! The Slice tool, which draws, moves and resizes slices.

use super::options::{Control, ToolOption, switch};
use super::{Descriptor, Drag, GestureResult, Press, Tool, ToolRole};
use crate::document::{SliceShape, unused_name};
use crate::edit::{Session, SliceSettings, StructureEdit};
use crate::error;
use crate::error::Result;
use crate::geometry::{Mask, Point, Rect, point};
use crate::gesture::{Settings, SlicePart};

const PART: ToolOption = ToolOption {
    label: "Set",
    applies: |_| true,
    control: Control::Choice {
        names: &["Bounds", "Centre", "Pivot"],
        get: |settings| settings.slice_part as usize,
        set: |settings, index| {
            settings.slice_part = [SlicePart::Bounds, SlicePart::Center, SlicePart::Pivot][index]
        },
    },
};

pub const SLICE: Tool = Tool(&Descriptor {
    name: "Slice",
    keys: &["Shift+C"],
    icon: icondata_lu::LuFrame,
    role: ToolRole::Marks,
    options: &[PART, switch("This frame only", |settings| &mut settings.slices_by_frame)],
    hint: "Drag a corner to resize. Shift starts a new one",
    begin: |session, settings, press| {
        let is_new = settings.slice_part == SlicePart::Bounds && press.shift;
        let slice = pressed(session, settings, press.at).filter(|_| !is_new);
        if slice.is_none() && settings.slice_part != SlicePart::Bounds {
            return Err(error!(NotFound, "There is no slice there. Set Bounds and drag to make one."));
        }
        Ok(Box::new(SliceDrag { settings: *settings, slice, press, to: press.at }))
    },
});

/// The chosen slice if the press is in it, or else the smallest that it is in. A pivot may lie outside its slice.
fn pressed(session: &Session, settings: &Settings, at: Point) -> Option<(u64, SliceShape)> {
    let document = session.document();
    let index = session.document().frame_index(session.place.frame).ok()?;
    let shown =
        document.slices.iter().filter_map(|slice| Some((slice.id, slice.shape_at(&document.frames, index)?)));
    let is_meant = |(id, shape): &(u64, SliceShape)| {
        shape.bounds.contains(at) || (settings.slice_part == SlicePart::Pivot && settings.slice == Some(*id))
    };
    shown.filter(is_meant).min_by_key(|(id, shape)| {
        (!shape.bounds.contains(at), settings.slice != Some(*id), shape.bounds.area())
    })
}

struct SliceDrag {
    settings: Settings,
    slice: Option<(u64, SliceShape)>,
    press: Press,
    to: Point,
}

impl SliceDrag {
    /// What releasing now would make of a shape. `None` if a click makes nothing.
    fn changed(&self, session: &Session, shape: Option<SliceShape>) -> Option<SliceShape> {
        let from = self.press.at;
        let to = self.to;
        let pulled = |from: Point| {
            let (from, to) = session.snapped(from, to);
            Rect::between(from, to)
        };
        let Some((shape, (_, pressed))) = shape.zip(self.slice) else {
            return pulled(from)
                .intersect(session.document().bounds)
                .filter(|_| from != to && self.slice.is_none())
                .map(SliceShape::of);
        };
        let old = pressed.bounds;
        let back = Point::default() - pressed.bounds.origin();
        let opposite = |at: i32, low: i32, high: i32| {
            [(low, high), (high, low)].into_iter().find(|(end, _)| *end == at).map(|(_, other)| other)
        };
        Some(
            match (
                self.settings.slice_part,
                opposite(from.x, old.left, old.right).zip(opposite(from.y, old.top, old.bottom)),
            ) {
                (SlicePart::Pivot, _) => SliceShape { pivot: Some(to + back), ..shape },
                (SlicePart::Center, _) => SliceShape {
                    center: Rect::between(from, to).intersect(old).map(|center| center.shifted(back)),
                    ..shape
                },
                (SlicePart::Bounds, _) if from == to => shape,
                (SlicePart::Bounds, Some((x, y))) => resized(shape, pulled(point(x, y))),
                (SlicePart::Bounds, None) => SliceShape {
                    bounds: shape.bounds.shifted(session.snapped_offset(old.origin(), to - from)),
                    ..shape
                },
            },
        )
    }
}

/// The border of a 9-slice stays as wide as it was, if there is room for that.
fn resized(shape: SliceShape, bounds: Rect) -> SliceShape {
    let center = shape.center.and_then(|center| {
        let right = center.right + bounds.width() - shape.bounds.width();
        let bottom = center.bottom + bounds.height() - shape.bounds.height();
        (right >= center.left && bottom >= center.top).then_some(Rect { right, bottom, ..center })
    });
    SliceShape { bounds, center, ..shape }
}

impl Drag for SliceDrag {
    fn moved(&mut self, to: Point, _shift: bool) {
        self.to = to;
    }

    fn marquee(&self, session: &Session) -> Option<Mask> {
        let shape = self.changed(session, self.slice.map(|(_, shape)| shape))?;
        Some(
            match self.settings.slice_part {
                SlicePart::Bounds => shape.bounds,
                SlicePart::Center => shape.center?.shifted(shape.bounds.origin()),
                SlicePart::Pivot => Rect::between(self.to, self.to),
            }
            .into(),
        )
    }

    fn finish(&self, session: &mut Session) -> Result<GestureResult> {
        let document = session.document();
        let id = self.slice.map(|(id, _)| id);
        let old = document
            .slices
            .iter()
            .find(|slice| Some(slice.id) == id)
            .cloned()
            .unwrap_or_default()
            .shapes(&document.frames);
        let meant = document
            .frame_ids()
            .zip(old)
            .filter(|(frame, _)| !self.settings.slices_by_frame || *frame == session.place.frame);
        let shapes: Vec<_> =
            meant.filter_map(|(frame, shape)| Some((frame, Some(self.changed(session, shape)?)))).collect();
        if shapes.is_empty() {
            return Ok(GestureResult { slice: Some(None), ..GestureResult::default() });
        }
        let name = id
            .is_none()
            .then(|| unused_name("Slice", |name| document.slices.iter().any(|slice| slice.name == name)));
        let made = session
            .arrange(StructureEdit::SetSlice(id, SliceSettings { name, shapes, text: None }))?
            .document;
        Ok(GestureResult {
            slice: Some(id.or(made.slices.last().map(|slice| slice.id))),
            ..GestureResult::default()
        })
    }
}
