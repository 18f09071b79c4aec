//! Frames that the agent puts on screen without moving the person to them.

use super::EditorUi;
use crate::document::FrameId;
use crate::geometry::Rect;
use crate::gesture::{Scene, Viewport};

#[derive(Default)]
pub struct Peek {
    frames: Vec<FrameId>,
    strip: Option<Strip>,
}

/// Several frames side by side.
struct Strip {
    region: Rect,
    /// With the revision that it is of.
    scene: (u64, Scene),
    /// The person's view, which comes back.
    view: Viewport,
}

impl EditorUi {
    pub fn peeked(&self) -> &[FrameId] {
        &self.peek.frames
    }

    pub fn shows_strip(&self) -> bool {
        self.peek.strip.is_some()
    }

    /// Whether anything was on show.
    pub(super) fn end_peek(&mut self) -> bool {
        let Peek { frames, strip } = std::mem::take(&mut self.peek);
        if let Some(strip) = strip {
            self.jump_to(strip.view);
        }
        !frames.is_empty()
    }

    fn strip_of(&self, frames: &[FrameId], region: Rect) -> Option<(u64, Scene)> {
        let aspect = self.viewport.size[0] / self.viewport.size[1].max(1.0);
        Some((self.session.revision(), Scene::strip(self.document(), frames, region, aspect)?))
    }

    /// The agent shows a region of some frames. Returns a warning if they cannot all be shown.
    pub fn lead_to(&mut self, region: Option<Rect>, frames: Vec<FrameId>) -> Option<String> {
        self.end_peek();
        let canvas = self.document().bounds;
        let shown = region.and_then(|region| region.intersect(canvas)).unwrap_or(canvas);
        if let Some(scene) = (frames.len() > 1).then(|| self.strip_of(&frames, shown)).flatten() {
            let view = self.viewport;
            self.jump_to(view);
            self.viewport = view.fitted(scene.1.bounds);
            self.peek = Peek { frames, strip: Some(Strip { region: shown, scene, view }) };
            return None;
        }
        self.peek.frames =
            Vec::from_iter(frames.first().copied().filter(|frame| *frame != self.session.place.frame));
        self.jump_to(region.map_or(self.viewport, |region| self.viewport.framing(region)));
        (frames.len() > 1).then(|| "Those frames are too large to show side by side, so only the first shows. Give a smaller region.".into())
    }

    pub(super) fn strip_scene(&mut self) -> Option<Scene> {
        let strip = self.peek.strip.as_ref()?;
        let scene = if strip.scene.0 == self.session.revision() {
            strip.scene.clone()
        } else {
            self.strip_of(&self.peek.frames, strip.region)?
        };
        self.peek.strip.as_mut()?.scene = scene.clone();
        Some(scene.1)
    }
}
