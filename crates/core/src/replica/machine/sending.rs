//! Asking storage for whatever is due. A step's write is issued in the step's own task, so that closing the tab loses nothing.
//!
//! A very large step would hold the page for too long that way, and is encoded in slices. The next step ends that
//! at once, so no stroke ever waits.

use super::{Replica, StorageState};
use crate::edit::Editor;
use crate::edit::change::Change;
use crate::replica::encoding::{TILES_IN_A_SLICE, WriteEncoder, encode_change};
use crate::replica::{DocumentSummary, ReplicaEffect};
use std::rc::Rc;

/// Two full cels of 1024², with no tiles alike.
const MOST_TILES_AT_ONCE: usize = 512;

impl Replica {
    /// Writes come first.
    pub(super) fn send(&mut self, editor: &Editor) {
        let mut writes = Vec::new();
        if !self.is_creating && std::mem::take(&mut self.must_create) {
            self.is_creating = true;
            let origin = if self.presence == StorageState::Uprooted {
                self.next_origin()
            } else {
                self.outline.origin
            };
            writes.push(ReplicaEffect::Create { origin, snapshot: editor.saved() });
        }
        let unsent: Vec<_> = editor
            .unsaved()
            .rev()
            .take_while(|change| self.sent.is_none_or(|sent| change.id.0 != sent.0 || change.id > sent))
            .collect();
        let waits = matches!(unsent[..], [only] if self.encode_slice(only));
        if let Some(latest) = unsent.first().filter(|_| !waits) {
            (self.sent, self.summary) = (Some(latest.id), Some(DocumentSummary::plain(editor.document(), 0)));
            self.appending += 1;
            let entries = unsent.iter().rev().map(|change| self.encoded(change)).collect();
            writes.push(ReplicaEffect::Append {
                entries,
                summary: DocumentSummary::plain(editor.document(), editor.now),
            });
            // After input Chromium may keep the answer from a tab for 50 ms, but another's read queues right behind the
            // write. Not for a retry, or two that cannot save would wake each other without end.
            writes.extend(self.failure.is_none().then_some(ReplicaEffect::Announce));
        }
        self.effects.splice(..0, writes);
        if !self.is_reading && !self.is_creating && std::mem::take(&mut self.must_read) {
            self.is_reading = true;
            self.effects.push(ReplicaEffect::Read { after: self.ledger().at.position });
        }
    }

    /// Whether it is encoded, or on its way to that.
    pub(super) fn has_taken(&self, change: &Rc<Change>) -> bool {
        self.outbox.contains_key(&change.id)
            || self.encoding.as_ref().is_some_and(|(own, _)| Rc::ptr_eq(own, change))
    }

    /// Says whether the change needs another slice.
    fn encode_slice(&mut self, change: &Rc<Change>) -> bool {
        if self.outbox.contains_key(&change.id) {
            return false;
        }
        let goes_on = match &mut self.encoding {
            Some((own, encoder)) if Rc::ptr_eq(own, change) => {
                let tiles_left = encoder.tiles_left();
                encoder.advance(TILES_IN_A_SLICE);
                tiles_left > 0
            }
            encoding => {
                let (_, encoder) = encoding.insert((Rc::clone(change), WriteEncoder::of_change(change)));
                encoder.tiles_left() > MOST_TILES_AT_ONCE
            }
        };
        if goes_on && !std::mem::replace(&mut self.is_giving_way, true) {
            self.effects.push(ReplicaEffect::GiveWay);
        }
        goes_on
    }

    fn encoded(&mut self, change: &Rc<Change>) -> Rc<[u8]> {
        let begun = self.encoding.take_if(|(own, _)| Rc::ptr_eq(own, change));
        let encode = || begun.map_or_else(|| encode_change(change), |(_, encoder)| encoder.sealed()).into();
        Rc::clone(self.outbox.entry(change.id).or_insert_with(encode))
    }
}
