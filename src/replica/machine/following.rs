//! Taking in what the log holds: this replica's own changes, the others', or a snapshot where the log is gone.

use super::{Presence, Replica};
use crate::edit::Editor;
use crate::edit::change::Mishap;
use crate::error::Result;
use crate::replica::encoding::decode_change;
use crate::replica::manifest::Head;
use crate::replica::{Card, Effect, Loaded, Log};
use std::rc::Rc;

/// So opening a document replays at most a tenth of the steps that history holds.
const SNAPSHOTS_PER_HISTORY: usize = 10;
/// A tail of this many bytes gets a snapshot at the next pause.
const HEAVY_TAIL: usize = 4 << 20;
const PAUSE_MS: u32 = 2000;

impl Replica {
    pub(super) fn follow(&mut self, editor: &mut Editor, Log { head, entries }: Log) -> Result<()> {
        let Some(head) = head else {
            // If it was stored, the site's data has been cleared under this replica.
            if self.presence == Presence::Stored {
                self.presence = Presence::Uprooted;
            }
            self.must_create |=
                matches!(self.presence, Presence::Wanted | Presence::Uprooted) && !self.is_creating;
            return Ok(());
        };
        let Some(Head { manifest, .. }) = Head::parse(&head)? else {
            self.lose(editor, true);
            return Ok(());
        };
        let is_new_log = manifest.origin != self.origin
            || matches!(self.presence, Presence::Uprooted | Presence::Gone { .. });
        if is_new_log || manifest.start_position > editor.confirmed().position {
            self.is_held = self.gesture_at.is_some();
            self.is_reading = !self.is_held;
            self.effects.extend(self.is_reading.then_some(Effect::Reload));
            return Ok(());
        }
        (self.presence, self.is_held) = (Presence::Stored, false);
        let (mut is_merging, mut has_own) = (self.failure.is_some() && self.has_unsaved(editor), false);
        for (position, bytes) in entries {
            let change = match editor
                .unconfirmed()
                .next()
                .filter(|own| self.outbox.get(&own.id).is_some_and(|sent| **sent == *bytes))
            {
                Some(own) => Rc::clone(own),
                None => Rc::new(decode_change(&bytes)?),
            };
            self.is_held = self.gesture_at.is_some_and(|place| editor.would_unsettle(&change, place));
            if self.is_held {
                break;
            }
            let is_own = self.outbox.contains_key(&change.id);
            if !is_own && editor.confirmed().expects(change.id) && std::mem::take(&mut is_merging) {
                self.keep_version("Before merging unsaved work", editor.document());
            }
            if is_own && !editor.confirmed().expects(change.id) && !editor.confirmed().holds(change.id) {
                // It got there before the one that it follows, and does not count.
                self.sent = None;
            }
            has_own |= is_own;
            self.tail.push_back((position, bytes.len()));
            let mishap = editor.receive(change, position);
            self.tell_of(mishap);
        }
        self.outbox.retain(|id, _| !editor.confirmed().holds(*id));
        self.tail.retain(|(position, _)| *position > manifest.position);
        self.correct_card(editor);
        if has_own && self.tail.len() >= editor.budget().steps.div_ceil(SNAPSHOTS_PER_HISTORY) {
            self.checkpoint(editor);
        } else if has_own && self.tail.iter().map(|(_, size)| size).sum::<usize>() >= HEAVY_TAIL {
            self.sleep(PAUSE_MS);
        }
        Ok(())
    }

    /// This replica's card may have landed after another's, with the name from before their change.
    fn correct_card(&mut self, editor: &Editor) {
        let card = Card::plain(editor.document(), 0);
        if self.card.as_ref().is_some_and(|written| *written != card) {
            self.effects.push(Effect::PutCard(Card::plain(editor.document(), editor.now)));
            self.card = Some(card);
        }
    }

    fn tell_of(&mut self, mishap: Option<Mishap>) {
        let get_back = "To get your work back, revert that in Activity.";
        self.effects.extend(mishap.map(|mishap| {
            Effect::Tell(match mishap {
                Mishap::LayerGone => format!("Another tab removed the layer that you drew on. {get_back}"),
                Mishap::FrameGone => format!("Another tab removed the frame that you drew on. {get_back}"),
                Mishap::Relinked => format!("Another tab linked or unlinked the cel that you drew on. {get_back}"),
                Mishap::OffCanvas => format!("Another tab cropped the canvas where you drew. {get_back}"),
                Mishap::Skipped => "Another tab's change came first, and left no room for all of yours. Undo it, and redo it once there is room.".into(),
            })
        }));
    }

    pub(super) fn restart(&mut self, editor: &mut Editor, loaded: Option<Loaded>) {
        self.must_read = true;
        let Some(loaded) = loaded else { return };
        // What was read may be older than a gesture that has begun since.
        self.is_held = self.gesture_at.is_some();
        if self.is_held {
            self.must_read = false;
            return;
        }
        let mishap = editor.restart(self.take_on(loaded));
        self.tell_of(mishap);
        self.outbox.clear();
        self.sent = None;
        self.catch_up_on_past(editor);
    }
}
