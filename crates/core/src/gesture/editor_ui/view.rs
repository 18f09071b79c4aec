//! Moving and fitting the view.

use super::EditorUi;
use crate::geometry::Rect;
use crate::gesture::{Position, Viewport};

/// CSS pixels per pixel on an empty open canvas.
const FIRST_ZOOM: f64 = 16.0;
/// How many times longer one side of a pixel may show than the other.
const MAX_STRETCH: f64 = 8.0;

impl EditorUi {
    pub fn steer(&mut self, change: impl FnOnce(&mut Viewport)) {
        change(&mut self.viewport);
        self.viewport.keep_near(self.session.document().bounds);
    }

    pub fn zoom_step(&mut self, inward: bool) {
        // By keyboard, the cursor is what the person is looking at.
        let aimed = self.cursor.filter(|at| self.keyed && self.viewport.visible().contains(*at));
        let about = aimed.map_or(self.viewport.middle(), |at| {
            self.viewport.corner_of(at).map(|along| along + self.viewport.scale() / 2.0)
        });
        self.steer(|view| view.step(about, inward));
    }

    /// The canvas, with its seams in tiled mode.
    fn whole(&self) -> Rect {
        let canvas = self.document().bounds;
        if !self.settings.tiled {
            return canvas;
        }
        let (across, down) = ((canvas.width() + 1) / 2, (canvas.height() + 1) / 2);
        [canvas.left - across, canvas.top - down, canvas.right + across, canvas.bottom + down].into()
    }

    /// What is worth showing: the whole canvas, or the art on an open one.
    fn picture(&self) -> Option<Rect> {
        let document = self.document();
        if document.open { document.stage(document.frame_ids()) } else { Some(self.whole()) }
    }

    /// Fits the picture, or if it is fitted already, the whole canvas.
    pub fn fit(&mut self) {
        let fitted = self.picture().map(|picture| self.viewport.fitted(picture));
        self.viewport =
            fitted.filter(|fitted| *fitted != self.viewport).unwrap_or(self.viewport.fitted(self.whole()));
    }

    fn stretch(&self) -> Position {
        let [width, height] = self.document().pixel_ratio().map(f64::from);
        [width, height].map(|side| (side / width.min(height)).min(MAX_STRETCH) - 1.0)
    }

    pub(super) fn follow_pixel_ratio(&mut self) {
        if self.viewport.stretch != self.stretch() {
            self.keeping_fit(|ui| ui.viewport.stretch = ui.stretch());
        }
    }

    /// The view that a document opens with.
    pub fn show_whole(&mut self) {
        self.viewport.stretch = self.stretch();
        if self.viewport.size == [0.0; 2] {
            return;
        }
        let near =
            Viewport { centre: [0.0; 2], zoom: (FIRST_ZOOM * self.viewport.ratio).round(), ..self.viewport };
        self.viewport = match self.picture() {
            Some(art) if self.document().open => near.framing(art),
            Some(canvas) => near.fitted(canvas),
            None => near,
        };
    }

    /// Makes a change that alters what fitting means. A picture that was fitted, or wholly in sight, stays so.
    pub fn keeping_fit(&mut self, change: impl FnOnce(&mut Self)) {
        let old = self.viewport;
        let picture = self.picture();
        change(self);
        match picture.zip(self.picture()) {
            _ if self.viewport.zoom == 0.0 => self.show_whole(),
            _ if self.is_pressed() || old.size == [0.0; 2] => {}
            Some((before, now)) if old == old.fitted(before) => self.viewport = self.viewport.fitted(now),
            Some((before, now)) if old.shows(before) && !self.viewport.shows(now) => {
                self.viewport = self.viewport.framing(now)
            }
            _ => {}
        }
    }

    /// The stage has a new size, and its corner has moved by `shift` on screen.
    pub fn resize_view(&mut self, size: Position, ratio: f64, shift: Position) {
        self.keeping_fit(|ui| {
            let old = ui.viewport;
            ui.viewport = Viewport { size, ratio, ..old };
            // Under a pointer that is down, the pixels must stay where they are.
            if ui.is_pressed() {
                ui.viewport.pan([0, 1].map(|axis| (old.size[axis] - size[axis]) / 2.0 - shift[axis]));
            }
        });
    }
}
