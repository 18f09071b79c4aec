//! Which part of the document is on screen. Screen positions are in device pixels.

use crate::geometry::{Point, Position, Rect, point};
use serde::{Deserialize, Serialize};

#[rustfmt::skip]
const STOPS: [f64; 21] = [
    0.0625, 0.125, 0.25, 0.5, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0, 10.0, 12.0, 16.0, 20.0, 24.0, 32.0, 48.0, 64.0, 96.0, 128.0,
];
/// CSS pixels that stay free around fitted art. The handles of the mirror axes sit there.
const MARGIN: f64 = 12.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Viewport {
    /// The document position in the middle of the screen.
    pub centre: Position,
    /// Device pixels per pixel, before snapping, so that a slow pinch adds up.
    pub zoom: f64,
    #[serde(skip)]
    pub size: Position,
    /// Device pixels per CSS pixel.
    #[serde(skip)]
    pub ratio: f64,
    /// How many times wider and higher than the scale a pixel is, less 1. It is 0 for square pixels.
    #[serde(skip)]
    pub stretch: Position,
}

impl Viewport {
    /// From 1 up it is whole, so that all pixels are equal and square at any device pixel ratio.
    pub fn scale(&self) -> f64 {
        let zoom = self.zoom.clamp(STOPS[0], STOPS[STOPS.len() - 1]);
        if zoom >= 1.0 { zoom.round() } else { zoom }
    }

    /// Device pixels per pixel, across and down.
    pub fn scales(&self) -> Position {
        self.stretch.map(|stretch| self.scale() * (1.0 + stretch))
    }

    /// CSS pixels per pixel.
    pub fn css_scale(&self) -> f64 {
        self.scale() / self.ratio
    }

    pub fn middle(&self) -> Position {
        self.size.map(|side| side / 2.0)
    }

    /// Where the corner of pixel (0,0) is.
    pub fn origin(&self) -> Position {
        [0, 1].map(|axis| (self.size[axis] / 2.0 - self.centre[axis] * self.scales()[axis]).round())
    }

    pub fn to_document(&self, screen: Position) -> Position {
        [0, 1].map(|axis| (screen[axis] - self.origin()[axis]) / self.scales()[axis])
    }

    pub fn pixel_at(&self, screen: Position) -> Point {
        Point::under(self.to_document(screen))
    }

    pub fn corner_of(&self, at: Point) -> Position {
        let [x, y] = self.origin();
        [x + f64::from(at.x) * self.scales()[0], y + f64::from(at.y) * self.scales()[1]]
    }

    /// Left, top, width and height on screen.
    pub fn box_of(&self, region: Rect) -> [f64; 4] {
        let [left, top] = self.corner_of(region.origin());
        [
            left,
            top,
            f64::from(region.width()) * self.scales()[0],
            f64::from(region.height()) * self.scales()[1],
        ]
    }

    /// The box of a part of a canvas whose edges are moved to whole device pixels, so that none is half covered.
    pub fn box_within(&self, canvas: Rect, part: Rect) -> [f64; 4] {
        let [start, end] = [canvas.origin(), point(canvas.right + 1, canvas.bottom + 1)]
            .map(|at| self.corner_of(at).map(f64::round));
        let across = |pixels: i32| f64::from(pixels) * (end[0] - start[0]) / f64::from(canvas.width());
        let down = |pixels: i32| f64::from(pixels) * (end[1] - start[1]) / f64::from(canvas.height());
        let offset = part.origin() - canvas.origin();
        [start[0] + across(offset.x), start[1] + down(offset.y), across(part.width()), down(part.height())]
    }

    pub fn visible(&self) -> Rect {
        Rect::between(self.pixel_at([0.0, 0.0]), self.pixel_at(self.size.map(|side| side - 1.0)))
    }

    pub fn shows(&self, region: Rect) -> bool {
        self.visible().encloses(region)
    }

    /// The nearest pixel that is wholly on screen.
    pub fn nearest_in_sight(&self, at: Point) -> Point {
        let first = self.to_document([0.0; 2]).map(f64::ceil);
        let last = self.to_document(self.size).map(f64::floor);
        let within = |along: i32, axis: usize| along.min(last[axis] as i32 - 1).max(first[axis] as i32);
        point(within(at.x, 0), within(at.y, 1))
    }

    pub fn pan(&mut self, by: Position) {
        self.centre = [0, 1].map(|axis| self.centre[axis] - by[axis] / self.scales()[axis]);
    }

    /// Keeps some of the canvas on screen, so that it cannot be lost.
    pub fn keep_near(&mut self, canvas: Rect) {
        let sides = [[canvas.left, canvas.right + 1], [canvas.top, canvas.bottom + 1]];
        for (axis, [low, high]) in sides.into_iter().enumerate() {
            let slack = self.size[axis] * 0.45 / self.scales()[axis];
            self.centre[axis] = self.centre[axis].clamp(f64::from(low) - slack, f64::from(high) + slack);
        }
    }

    pub fn zoom_about(&mut self, screen: Position, zoom: f64) {
        let from_middle =
            |scales: Position| [0, 1].map(|axis| (screen[axis] - self.size[axis] / 2.0) / scales[axis]);
        let zoom = zoom.clamp(STOPS[0], STOPS[STOPS.len() - 1]);
        let before = from_middle(self.scales());
        let after = from_middle(Self { zoom, ..*self }.scales());
        *self =
            Self { zoom, centre: [0, 1].map(|axis| self.centre[axis] + before[axis] - after[axis]), ..*self };
    }

    pub fn step(&mut self, screen: Position, inward: bool) {
        let (scale, mut stops) = (self.scale(), STOPS.into_iter());
        let next = if inward { stops.find(|stop| *stop > scale) } else { stops.rfind(|stop| *stop < scale) };
        self.zoom_about(screen, next.unwrap_or(scale));
    }

    pub fn fitted(&self, region: Rect) -> Self {
        let [width, height] = [0, 1]
            .map(|axis| (self.size[axis] - 2.0 * MARGIN * self.ratio).max(1.0) / (1.0 + self.stretch[axis]));
        let zoom = (width / f64::from(region.width())).min(height / f64::from(region.height()));
        Self {
            centre: region.centre(),
            zoom: if zoom >= 1.0 { zoom.floor().min(STOPS[STOPS.len() - 1]) } else { zoom },
            ..*self
        }
    }

    /// Centred on a region, and zoomed out if it must be, but never in.
    pub fn framing(&self, region: Rect) -> Self {
        let centred = Self { centre: region.centre(), ..*self };
        if centred.shows(region) {
            centred
        } else {
            Self { zoom: self.fitted(region).zoom.min(self.scale()), ..centred }
        }
    }

    /// Part of the way to another view, eased; `share` runs from 0 to 1.
    pub fn towards(&self, target: &Self, share: f64) -> Self {
        let eased = 1.0 - (1.0 - share).powi(3);
        let between = |from: f64, to: f64| from + (to - from) * eased;
        Self {
            centre: [0, 1].map(|axis| between(self.centre[axis], target.centre[axis])),
            zoom: between(self.scale(), target.scale()),
            ..*self
        }
    }
}
