//! What the editor shows of the person to others in the room, and of the others to the person.

use super::EditorUi;
use crate::document::{Document, Note};
use crate::edit::change::{device_of, overlay, writes_between};
use crate::edit::{InputOwner, StructureEdit};
use crate::error::Result;
use crate::gesture::{Identity, Peers, Presence};

impl EditorUi {
    /// With the stroke that the latest scene showed.
    pub fn presence(&self, identity: Identity) -> Presence {
        let session = &self.session;
        let canvas = self.document().bounds;
        let draft = self.shown_draft.as_ref().filter(|_| self.drag.is_some() || self.resting.is_some());
        Presence {
            client_id: session.editor.author().client_id,
            identity,
            place: session.place,
            cursor: self.cursor,
            view: match self.viewport.size {
                // There is no screen.
                [0.0, _] => canvas,
                _ => self.viewport.visible().intersect(canvas).unwrap_or(canvas),
            },
            selection: self.marquee().map(|mask| Presence::selection_of(&mask)).unwrap_or_default(),
            has_paused: session.paused,
            latest: session.editor.latest(),
            stroke: draft
                .and_then(|draft| writes_between(self.document(), draft, Presence::MAX_STROKE_TILES))
                .unwrap_or_default(),
            file: None,
        }
    }

    pub fn peers(&self) -> &Peers {
        &self.peers
    }

    /// Returns whether they are new here. The person's other tabs are no company.
    pub fn hear(&mut self, connection: u64, may_edit: bool, presence: Presence, now: u64) -> bool {
        let editor = &self.session.editor;
        let client_id = presence.client_id;
        let is_new = device_of(client_id) != device_of(editor.author().client_id)
            && self.peers.hear(connection, may_edit, presence, now, |id| editor.has(id));
        self.change_peers(|_| ());
        if self.peers.followed == Some(client_id) {
            self.go_along();
        }
        is_new
    }

    pub fn change_peers(&mut self, change: impl FnOnce(&mut Peers)) {
        change(&mut self.peers);
        let Peers { by_client, followed } = &mut self.peers;
        followed.take_if(|client_id| !by_client.contains_key(client_id));
        self.session.paused_by = self.peers.pauser();
    }

    /// Starts to follow someone's view, or stops if the person already does.
    pub fn follow_peer(&mut self, client_id: u64) {
        self.peers.followed = (self.peers.followed != Some(client_id)).then_some(client_id);
        self.go_along();
    }

    fn go_along(&mut self) {
        let followed = self.peers.followed.and_then(|client_id| self.peers.by_client.get(&client_id));
        let Some(Presence { view, place, .. }) =
            followed.map(|peer| &peer.presence).filter(|_| !self.is_pressed())
        else {
            return;
        };
        let view = *view;
        let frame = place.frame;
        self.jump_to(self.viewport.fitted(view));
        if self.input_owner() == InputOwner::Canvas
            && frame != self.session.place.frame
            && self.document().frame_index(frame).is_ok()
        {
            self.go_to(Some(frame), None).ok();
        }
    }

    /// To the region that the Note tool was last dragged over.
    pub fn pin_note(&mut self, text: &str) -> Result<()> {
        let Some(region) = self.noted else { return Ok(()) };
        let frame = self.session.place.frame;
        let by = self.session.editor.signature.clone();
        self.arrange(StructureEdit::AddNote(Note {
            conflict: None,
            id: 0,
            text: text.trim().into(),
            region,
            frame,
            by,
            done: false,
        }))
    }

    /// With the others' strokes that are not in it yet.
    pub(super) fn with_peers(&self, mut document: Document) -> Document {
        for peer in self.peers.by_client.values() {
            let landing = peer.landing.iter().filter(|(id, _)| !self.session.editor.has(*id));
            let strokes = landing.map(|(_, stroke)| stroke).chain([&peer.presence.stroke]);
            for stroke in strokes.filter(|stroke| !stroke.is_empty()) {
                overlay(&mut document, stroke);
            }
        }
        document
    }
}
