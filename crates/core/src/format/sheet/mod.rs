//! A sprite sheet: many frames in one picture, and JSON that says where each is, in the form that Aseprite exports and
//! engines read.
//!
//! A caller adds frames to a [`Sheet`] and lays it out. `of_export` does so for the dialog, the tool and
//! `pixel-duet export`, and the program does so for Aseprite's command line.

pub mod data;
mod layout;
mod names;
mod of_export;
mod packing;

pub use layout::{Arrangement, Flow, Placement, place};
pub(crate) use of_export::{export, frames_json};

use crate::color::Color;
use crate::document::Image;
use crate::document::exchange::check_sheet;
use crate::ensure;
use crate::error::Result;
use crate::geometry::{Point, Rect, point};
use std::collections::HashMap;

const MAX_FRAMES_ON_SHEET: usize = 1 << 16;
const MAX_SHEET_PIXELS: u64 = 1 << 28;

pub struct SheetFrame {
    pub name: String,
    /// Milliseconds.
    pub duration: u16,
    /// The whole frame, before it is trimmed.
    pub source: Rect,
    /// What of that is on the sheet.
    pub part: Rect,
}

/// The room around each frame, and around them all.
#[derive(Clone, Copy, Default)]
pub struct Margins {
    pub border: i32,
    /// Between frames.
    pub spacing: i32,
    /// Within a frame's rectangle.
    pub inset: i32,
    /// How many times a frame's edge is repeated around it.
    pub extrude: i32,
}

/// A rectangle of the sheet, which equal frames may share.
struct Slot {
    image: Image,
    run: usize,
}

pub struct Sheet {
    /// With the position of each one's slot.
    frames: Vec<(SheetFrame, usize)>,
    slots: Vec<Slot>,
    /// The slots by their content, if equal frames share one.
    shared: Option<HashMap<(i32, u128), usize>>,
    run: usize,
    pixels: u64,
    max_side: i32,
}

pub struct FinishedSheet {
    pub image: Image,
    /// With the rectangle of each in the image.
    pub frames: Vec<(SheetFrame, Rect)>,
}

impl Sheet {
    pub fn new(shares_equal_frames: bool, max_side: i32) -> Self {
        let shared = shares_equal_frames.then(HashMap::new);
        Self { frames: Vec::new(), slots: Vec::new(), shared, run: 0, pixels: 0, max_side }
    }

    /// The frames that follow start a new row, or a new column.
    pub fn start_run(&mut self) {
        self.run += 1;
    }

    /// How many rectangles it has.
    pub fn slot_count(&self) -> usize {
        self.slots.len()
    }

    /// `picture` is in the coordinates of the frame's `source`.
    pub fn add(&mut self, frame: SheetFrame, picture: &Image) -> Result<()> {
        ensure!(
            self.frames.len() < MAX_FRAMES_ON_SHEET,
            LimitExceeded,
            "A sheet holds at most {MAX_FRAMES_ON_SHEET} frames."
        );
        let image = picture.cropped(frame.part);
        let next = self.slots.len();
        let slot = self.shared.as_mut().map_or(next, |shared| {
            *shared.entry((frame.part.width(), xxhash_rust::xxh3::xxh3_128(image.bytes()))).or_insert(next)
        });
        if slot == next {
            self.pixels += frame.part.area();
            ensure!(
                self.pixels <= MAX_SHEET_PIXELS.min((self.max_side as u64).pow(2)),
                LimitExceeded,
                "The frames are more than a sheet of {} a side and 268 million pixels holds. Export fewer, or lower the scale.",
                self.max_side
            );
            self.slots.push(Slot { image, run: self.run });
        }
        self.frames.push((frame, slot));
        Ok(())
    }

    pub fn finish(self, arrangement: &Arrangement, margins: Margins) -> Result<FinishedSheet> {
        let Margins { inset, extrude, .. } = margins;
        let room = |slot: &Slot| {
            let bounds = slot.image.bounds.grown(inset + extrude);
            ([bounds.width(), bounds.height()], slot.run)
        };
        let rooms = Vec::from_iter(self.slots.iter().map(room));
        let Placement { corners, size } = place(&rooms, arrangement, margins, self.max_side)?;
        check_sheet(size, self.max_side)?;
        let bounds = Rect::sized(point(0, 0), size[0], size[1]);
        ensure!(
            bounds.area() <= MAX_SHEET_PIXELS,
            LimitExceeded,
            "A {}×{} sheet is over 268 million pixels.",
            size[0],
            size[1]
        );
        let mut image = Image::blank(bounds);
        let mut rects = Vec::new();
        for (slot, corner) in self.slots.into_iter().zip(corners) {
            let art = slot.image.placed(corner + point(inset + extrude, inset + extrude));
            rects.push(art.bounds.grown(inset));
            image.paste(&if extrude == 0 { art } else { extruded(&art, extrude) });
        }
        let frames = self.frames.into_iter().map(|(frame, slot)| (frame, rects[slot])).collect();
        Ok(FinishedSheet { image, frames })
    }
}

fn extruded(image: &Image, times: i32) -> Image {
    let Rect { left, top, right, bottom } = image.bounds;
    let nearest = |at: Point| image.pixel(point(at.x.clamp(left, right), at.y.clamp(top, bottom)));
    Image::from_fn(image.bounds.grown(times), nearest)
}

/// Around the pixels that are not of this colour.
pub fn bounds_of_art(picture: &Image, blank: Color) -> Option<Rect> {
    let in_row = |(row, y): (&[Color], i32)| {
        let first = row.iter().position(|pixel| *pixel != blank)? as i32;
        let last = row.iter().rposition(|pixel| *pixel != blank)? as i32;
        Some(Rect { left: picture.bounds.left + first, top: y, right: picture.bounds.left + last, bottom: y })
    };
    Rect::around(picture.rows().zip(picture.bounds.rows()).filter_map(in_row))
}

/// What is left of a frame that is trimmed to this art. An engine needs a rectangle for a blank frame too.
pub fn trimmed(source: Rect, art: Option<Rect>) -> Rect {
    art.and_then(|art| art.intersect(source)).unwrap_or(Rect::sized(source.origin(), 1, 1))
}
