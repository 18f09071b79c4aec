//! What a gesture has painted so far, kept between frames so that a frame costs only what is new.

use crate::document::Document;
use crate::edit::{Session, WorkInputs};
use crate::geometry::Point;
use crate::raster::{polyline, without_corners};

pub(super) struct Draft {
    basis: WorkInputs,
    /// Holds what no later move can change.
    pub document: Document,
    /// How much of the trail has been taken.
    reached: usize,
    /// The last two pixels. The next move may find that the second is a corner, and drop it.
    tail: Vec<Point>,
}

impl Draft {
    /// `kept`, unless the session has changed under it.
    pub fn resume(kept: Option<Self>, session: &Session) -> Self {
        let basis = session.basis();
        kept.filter(|draft| draft.basis == basis).unwrap_or_else(|| Self {
            basis,
            document: session.document().clone(),
            reached: 0,
            tail: Vec::new(),
        })
    }

    /// Takes the rest of a trail. Returns the pixels that have become final, and the tip, which has not.
    pub fn advance(&mut self, trail: &[Point], pixel_perfect: bool) -> [Vec<Point>; 2] {
        let mut pixels = std::mem::take(&mut self.tail);
        pixels.pop();
        pixels.extend(polyline(&trail[self.reached.saturating_sub(1)..]));
        if pixel_perfect {
            pixels = without_corners(pixels);
        }
        (self.reached, self.tail) = (trail.len(), pixels[pixels.len().saturating_sub(2)..].to_vec());
        let tip = Vec::from_iter(pixels.pop());
        [pixels, tip]
    }
}
