//! The desk in company: what it shows of the person to others, and of others to the person.

use super::Desk;
use crate::document::{Document, Note};
use crate::edit::change::{device_of, overlay, writes_between};
use crate::edit::{Arrangement, Holder};
use crate::error::Result;
use crate::gesture::{Company, Identity, Presence};

impl Desk {
    /// With the stroke that the latest scene showed.
    pub fn presence(&self, identity: Identity) -> Presence {
        let (session, canvas) = (&self.session, self.document().bounds);
        let draft = self.shown_draft.as_ref().filter(|_| self.drag.is_some() || self.resting.is_some());
        Presence {
            seat: session.editor.author().seat,
            identity,
            place: session.place,
            cursor: self.cursor,
            view: self.viewport.visible().intersect(canvas).unwrap_or(canvas),
            selection: self.marquee().map(|mask| Presence::selection_of(&mask)).unwrap_or_default(),
            has_paused: session.paused,
            latest: session.editor.latest(),
            stroke: draft
                .and_then(|draft| writes_between(self.document(), draft, Presence::MAX_STROKE_TILES))
                .unwrap_or_default(),
            file: None,
        }
    }

    pub fn company(&self) -> &Company {
        &self.company
    }

    /// Returns whether they are new here. The person's other tabs are no company.
    pub fn hear(&mut self, connection: u64, may_edit: bool, presence: Presence, now: u64) -> bool {
        let (editor, seat) = (&self.session.editor, presence.seat);
        let is_new = device_of(seat) != device_of(editor.author().seat)
            && self.company.hear(connection, may_edit, presence, now, |id| editor.has(id));
        self.change_company(|_| ());
        if self.company.followed == Some(seat) {
            self.go_along();
        }
        is_new
    }

    pub fn change_company(&mut self, change: impl FnOnce(&mut Company)) {
        change(&mut self.company);
        let Company { peers, followed } = &mut self.company;
        followed.take_if(|seat| !peers.contains_key(seat));
        self.session.paused_by = self.company.pauser();
    }

    /// Starts to follow someone's view, or stops if the person already does.
    pub fn follow_peer(&mut self, seat: u64) {
        self.company.followed = (self.company.followed != Some(seat)).then_some(seat);
        self.go_along();
    }

    fn go_along(&mut self) {
        let followed = self.company.followed.and_then(|seat| self.company.peers.get(&seat));
        let Some(Presence { view, place, .. }) =
            followed.map(|peer| &peer.presence).filter(|_| !self.is_pressed())
        else {
            return;
        };
        let (view, frame) = (*view, place.frame);
        self.jump_to(self.viewport.fitted(view));
        if self.holder() == Holder::Canvas
            && frame != self.session.place.frame
            && self.document().frame_index(frame).is_ok()
        {
            self.go_to(Some(frame), None).ok();
        }
    }

    /// To the region that the Note tool was last dragged over.
    pub fn pin_note(&mut self, text: &str) -> Result<()> {
        let Some(region) = self.noted else { return Ok(()) };
        let (frame, by) = (self.session.place.frame, self.session.editor.signature.clone());
        self.arrange(Arrangement::AddNote(Note {
            id: 0,
            text: text.trim().into(),
            region,
            frame,
            by,
            done: false,
        }))
    }

    /// With the others' strokes that are not in it yet.
    pub(super) fn with_company(&self, mut document: Document) -> Document {
        for peer in self.company.peers.values() {
            let landing = peer.landing.iter().filter(|(id, _)| !self.session.editor.has(*id));
            for stroke in landing
                .map(|(_, stroke)| stroke)
                .chain([&peer.presence.stroke])
                .filter(|stroke| !stroke.is_empty())
            {
                overlay(&mut document, stroke);
            }
        }
        document
    }
}
