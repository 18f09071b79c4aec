//! Taking the view to where the agent is, but only when that is no interruption. Times are in milliseconds.

use super::EditorUi;
use crate::document::FrameId;
use crate::edit::InputOwner;
use crate::geometry::Rect;
use crate::gesture::Viewport;

const EASE_MS: f64 = 280.0;
/// For this long after the person aims, draws or moves the view, it is theirs.
const HANDS_OFF_MS: u64 = 2000;

#[derive(Default)]
pub struct AgentFollow {
    /// From where, to where, and since when.
    easing: Option<(Viewport, Viewport, u64)>,
    attended_at: u64,
}

impl EditorUi {
    /// Runs something that the person does.
    pub fn minding_view<T>(&mut self, now: u64, action: impl FnOnce(&mut EditorUi) -> T) -> T {
        let view = self.viewport;
        let cursor = self.cursor;
        let was_pressed = self.is_pressed();
        let frame = self.session.place.frame;
        let followed = self.peers.followed;
        self.session.editor.now = now;
        let result = action(self);
        let has_moved = self.viewport != view || self.session.place.frame != frame || self.is_pressed();
        self.peers.followed.take_if(|client_id| has_moved && followed == Some(*client_id));
        if self.viewport != view || self.is_pressed() {
            self.following.easing = None;
        }
        if was_pressed || (self.viewport, self.cursor) != (view, cursor) {
            self.following.attended_at = now;
        }
        result
    }

    /// Why the agent may not move the view or start the preview, if it may not.
    pub fn reason_to_stay(&self) -> Option<&'static str> {
        match (self.session.paused, self.preferences.follow) {
            (true, _) => Some("the person has paused the agent"),
            (_, false) => Some("the person has switched Follow off"),
            _ => None,
        }
    }

    pub fn may_follow(&self, now: u64) -> bool {
        let is_idle =
            matches!(self.input_owner(), InputOwner::Canvas | InputOwner::Field { .. }) && !self.is_pressed();
        let is_left_alone = now.saturating_sub(self.following.attended_at) >= HANDS_OFF_MS;
        is_idle
            && is_left_alone
            && self.peers.followed.is_none()
            && self.sheet.is_none()
            && self.reason_to_stay().is_none()
    }

    /// Whether the view should go to an edit of the agent's.
    pub fn should_follow(&self, area: Rect, now: u64) -> bool {
        self.may_follow(now) && !self.following.easing.map_or(self.viewport, |(_, to, _)| to).shows(area)
    }

    /// After a call that began at this revision and canvas: marks the frames that it changed, and returns them.
    pub fn note_agents_change(&mut self, revision: u64, canvas: Rect, now: u64) -> Vec<FrameId> {
        let changes = self.session.editor.journal().known_after(revision).flat_map(|entry| &entry.patch.cels);
        let frames: Vec<FrameId> = changes.map(|change| change.place.frame).collect();
        self.marked.extend(&frames);
        if self.document().bounds != canvas && self.may_follow(now) {
            self.show_whole();
        }
        frames
    }

    pub fn jump_to(&mut self, Viewport { centre, zoom, .. }: Viewport) {
        self.following.easing = None;
        self.steer(|view| (view.centre, view.zoom) = (centre, zoom));
    }

    pub fn ease_to(&mut self, area: Rect, now: u64) {
        self.following.easing = Some((self.viewport, self.viewport.framing(area), now));
    }

    pub fn is_easing(&self) -> bool {
        self.following.easing.is_some()
    }

    /// Moves the view on to where it is due.
    pub fn ease(&mut self, now: u64) {
        let Some(easing @ (from, to, since)) = self.following.easing else { return };
        let share = now.saturating_sub(since) as f64 / EASE_MS;
        self.jump_to(if share < 1.0 { from.towards(&to, share) } else { to });
        self.following.easing = (share < 1.0).then_some(easing);
    }
}
