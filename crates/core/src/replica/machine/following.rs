//! Taking in what the log holds: this replica's own changes, the others', or a snapshot where the log is gone.

use super::{Replica, StorageState};
use crate::edit::change::{MergeConflict, device_of};
use crate::edit::{Editor, IncomingChange};
use crate::error::Result;
use crate::replica::encoding::{Encoded, LogEntry};
use crate::replica::manifest::Head;
use crate::replica::{DocumentSummary, Loaded, Log, ReplicaEffect};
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
            if self.presence == StorageState::Stored {
                self.presence = StorageState::Uprooted;
            }
            self.must_create |=
                matches!(self.presence, StorageState::Wanted | StorageState::Uprooted) && !self.is_creating;
            return Ok(());
        };
        let Some(Head { manifest, .. }) = Head::parse(&head)? else {
            self.lose(editor, true);
            return Ok(());
        };
        if !self.outline.leads_to(&manifest)
            || matches!(self.presence, StorageState::Uprooted | StorageState::Gone { .. })
        {
            self.is_held = self.gesture_at.is_some();
            self.is_reading = !self.is_held;
            self.effects.extend(self.is_reading.then_some(ReplicaEffect::Reload));
            return Ok(());
        }
        (self.presence, self.is_held) = (StorageState::Stored, false);
        self.outline.sharing = manifest.sharing.unwrap_or_default();
        let mut arrivals = Vec::new();
        let gathered = self.gather(editor, entries, &mut arrivals);
        let is_from_afar = |arrival: &IncomingChange| {
            device_of(arrival.change.client_id) != device_of(editor.author().client_id)
        };
        if arrivals.iter().any(is_from_afar) {
            // No tab here has written a summary for those.
            self.summary.get_or_insert_default();
        }
        let is_ours_to_keep = arrivals
            .iter()
            .any(|arrival| arrival.change.id.0 == editor.author().run || is_from_afar(arrival));
        let conflict = editor.receive(arrivals, self.ledger().at);
        self.tell_of(editor, conflict);
        gathered?;
        self.outbox.retain(|id, _| !self.outline.ledger.saved.holds(*id));
        self.tail.retain(|(position, _)| *position > manifest.position);
        self.correct_summary(editor);
        if is_ours_to_keep && self.tail.len() >= editor.budget().steps.div_ceil(SNAPSHOTS_PER_HISTORY) {
            self.checkpoint(editor);
        } else if is_ours_to_keep && self.tail.iter().map(|(_, size)| size).sum::<usize>() >= HEAVY_TAIL {
            self.sleep(PAUSE_MS);
        }
        Ok(())
    }

    /// Takes entries into the ledger, up to one that cannot be read or must wait for a gesture's end.
    fn gather(
        &mut self,
        editor: &Editor,
        entries: Vec<(u64, Vec<u8>)>,
        arrivals: &mut Vec<IncomingChange>,
    ) -> Result<()> {
        let decode = |change: &Encoded| {
            editor
                .history()
                .step(change.id)
                .map_or_else(|| change.decode(), |step| Ok(Rc::clone(&step.change)))
        };
        let mut is_merging = self.failure.is_some() && self.has_unsaved(editor);
        for (position, bytes) in entries {
            let entry = LogEntry::decode(&bytes)?;
            let mut news = self.ledger().news(&entry).map(decode).transpose()?;
            if let Some(change) = &news {
                self.is_held = self.gesture_at.is_some_and(|place| editor.would_unsettle(change, place));
                if self.is_held {
                    break;
                }
                if !self.outbox.contains_key(&change.id) && std::mem::take(&mut is_merging) {
                    self.keep_version("Before merging unsaved work", editor.document());
                }
            } else if matches!(&entry, LogEntry::Made(own) if self.outbox.contains_key(&own.id) && !self.ledger().saved.holds(own.id))
            {
                // It got there before the one that it follows, and does not count.
                self.sent = None;
            }
            self.tail.push_back((position, bytes.len()));
            for (change, confirmed) in self.outline.ledger.take(position, entry) {
                let decoded = news.take_if(|news| news.id == change.id);
                arrivals
                    .push(IncomingChange { change: decoded.map_or_else(|| decode(&change), Ok)?, confirmed });
            }
        }
        Ok(())
    }

    /// This replica's summary may have landed after another's, with the name from before their change.
    fn correct_summary(&mut self, editor: &Editor) {
        let summary = DocumentSummary::plain(editor.document(), 0);
        if self.summary.as_ref().is_some_and(|written| *written != summary) {
            self.effects.push(ReplicaEffect::PutCard(DocumentSummary::plain(editor.document(), editor.now)));
            self.summary = Some(summary);
        }
    }

    fn tell_of(&mut self, editor: &Editor, conflict: Option<MergeConflict>) {
        let Some(conflict) = conflict else { return };
        let who = editor.history().last_rearranger();
        let get_back = "To get your work back, revert that in Activity.";
        self.effects.push(ReplicaEffect::Tell(match conflict {
            MergeConflict::LayerGone => format!("{who} removed the layer that you drew on. {get_back}"),
            MergeConflict::FrameGone => format!("{who} removed the frame that you drew on. {get_back}"),
            MergeConflict::Relinked => format!("{who} linked or unlinked the cel that you drew on. {get_back}"),
            MergeConflict::OffCanvas => format!("{who} cropped the canvas where you drew. {get_back}"),
            MergeConflict::Skipped => format!("{who}'s change came first, and left no room for all of yours. Undo it, and redo it once there is room."),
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
        let (snapshot, waiting) = self.take_on(loaded);
        let conflict = editor.restart(snapshot, waiting);
        self.tell_of(editor, conflict);
        self.outbox.clear();
        (self.sent, self.encoding) = (None, None);
        self.catch_up_on_past(editor);
    }
}
