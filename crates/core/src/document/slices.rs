//! Slices: named rectangles for a game, which may differ from frame to frame.

use super::{Frame, FrameId, Image, PreservedData, check_name};
use crate::color::Color;
use crate::ensure;
use crate::error::Result;
use crate::geometry::{Point, Rect, point};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

pub const MAX_SLICES: usize = 4096;

/// The centre and the pivot count from the corner of the bounds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SliceShape {
    pub bounds: Rect,
    /// The part of a 9-slice that stretches both ways.
    pub center: Option<Rect>,
    pub pivot: Option<Point>,
}

impl SliceShape {
    pub fn of(bounds: Rect) -> Self {
        Self { bounds, center: None, pivot: None }
    }

    pub fn within_limit(&self) -> bool {
        self.bounds.within_limit()
            && self.center.is_none_or(Rect::within_limit)
            && self.pivot.is_none_or(Point::within_limit)
    }

    /// Its picture at another size. The corners stay, and the rest stretches.
    pub fn stretched(&self, picture: &Image, [width, height]: [i32; 2]) -> Image {
        let whole = Rect::sized(point(0, 0), self.bounds.width(), self.bounds.height());
        let center = self.center.and_then(|center| center.intersect(whole)).unwrap_or(whole);
        let source = |at: i32, length: i32, (start, end, old): (i32, i32, i32)| {
            let from_end = old - (length - at);
            match at {
                _ if at < start => at,
                _ if from_end > end => from_end,
                _ => start + (at - start) * (end - start + 1) / (length - old + end - start + 1),
            }
        };
        Image::from_fn(Rect::sized(point(0, 0), width, height), |at| {
            let x = source(at.x, width, (center.left, center.right, whole.width()));
            let y = source(at.y, height, (center.top, center.bottom, whole.height()));
            picture.pixel(self.bounds.origin() + point(x, y))
        })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Slice {
    pub id: u64,
    pub name: String,
    /// Each holds from its frame up to the next. Without a shape the slice is not in those frames.
    pub keys: Vec<(FrameId, Option<SliceShape>)>,
    pub color: Option<Color>,
    pub kept: PreservedData,
}

impl Slice {
    /// One for each frame.
    pub fn shapes(&self, frames: &[Frame]) -> Vec<Option<SliceShape>> {
        let keys = BTreeMap::from_iter(self.keys.iter().copied());
        let mut shape = None;
        frames
            .iter()
            .map(|frame| {
                shape = keys.get(&frame.id).copied().unwrap_or(shape);
                shape
            })
            .collect()
    }

    pub fn shape_at(&self, frames: &[Frame], index: usize) -> Option<SliceShape> {
        self.shapes(frames.get(..=index)?).pop()?
    }

    pub fn set_shapes(&mut self, frames: &[Frame], shapes: impl IntoIterator<Item = Option<SliceShape>>) {
        let mut last = None;
        let keys = frames.iter().map(|frame| frame.id).zip(shapes);
        self.keys = keys.filter(|(_, shape)| std::mem::replace(&mut last, *shape) != *shape).collect();
    }

    pub fn validate(&self) -> Result<()> {
        let fits = self.keys.iter().filter_map(|(_, shape)| *shape).all(|shape| shape.within_limit());
        ensure!(fits, LimitExceeded, "A slice must lie within ±{}.", crate::geometry::COORDINATE_LIMIT);
        check_name(&self.name)
    }
}
