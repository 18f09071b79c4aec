//! Bringing a device and a room together again, after either has gone on without the other.

use super::{Room, SyncError, SyncResult};
use crate::document::Document;
use crate::document::coverage_mask::differing_bits;
use crate::edit::change::{LogCursor, LogPosition, Snapshot};
use crate::error::Result;
use crate::replica::encoding::encode_bundles;
use crate::replica::{HeadUpdate, Host, Ledger, LinkRole, Loaded, load, past_changes, update_head};
use pixel_duet_protocol::Refusal;

const KEPT_BOTH: &str =
    "You and others changed the same pixels while you were apart. Versions has each side's picture.";
const KEPT_OURS: &str =
    "The relay has lost some of this document's changes. Versions has your picture from before.";

async fn keep_sides(host: &dyn Host, id: &str, ours: Document, theirs: Document) -> Result<()> {
    for (name, document) in [("Theirs, before merging", theirs), ("Yours, before merging", ours)] {
        update_head(host, id, &HeadUpdate::AddVersion { name: name.into(), document, is_automatic: true })
            .await?;
    }
    Ok(())
}

/// Whether both have changed a pixel, to different values.
fn clash(base: &Document, ours: &Document, theirs: &Document) -> bool {
    base.changes_to(ours).iter().any(|change| {
        let other = theirs.held(change.place);
        change.before.differing_keys(&change.after).any(|key| {
            let [base, ours, theirs] =
                [&change.before, &change.after, &other].map(|cel| cel.tile(key).cloned().unwrap_or_default());
            let [ours_new, theirs_new, unlike] = [(&base, &ours), (&base, &theirs), (&ours, &theirs)]
                .map(|(left, right)| differing_bits(left, right));
            (0..unlike.len()).any(|row| ours_new[row] & theirs_new[row] & unlike[row] != 0)
        })
    })
}

/// For a device that had changes waiting `before` it caught up, and has not sent them yet. Returns what to tell.
pub(super) async fn keep_both_sides(
    host: &dyn Host,
    id: &str,
    before: &Loaded,
) -> Result<Option<&'static str>> {
    let Some(now) = load(host, id).await?.filter(|now| !now.waiting.is_empty()) else { return Ok(None) };
    let ours = before.document();
    let theirs = now.snapshot.state.document();
    if !clash(before.snapshot.state.document(), &ours, theirs) {
        return Ok(None);
    }
    keep_sides(host, id, ours, theirs.clone()).await?;
    Ok(Some(KEPT_BOTH))
}

impl Room {
    /// What this device has confirmed, and the cursor of that.
    async fn confirmed(&self, id: &str) -> SyncResult<Option<(LogCursor, Snapshot)>> {
        let loaded = load(&*self.device.host, id)
            .await?
            .filter(|loaded| loaded.outline.sharing.link == Some(self.keys.link));
        Ok(loaded.and_then(|loaded| Some((loaded.snapshot.at.room?, loaded.snapshot))))
    }

    pub(super) async fn give_snapshot(&self, id: &str) -> SyncResult<()> {
        let Some((mark, snapshot)) = self.confirmed(id).await? else { return Ok(()) };
        self.keep(mark, encode_bundles(&snapshot)).await
    }

    /// Makes the room, for the first time or again. Replicas at the same cursor go on as if nothing had happened.
    pub(super) async fn restore(&self, id: &str) -> SyncResult<()> {
        self.create().await?;
        let Some((mark, snapshot)) = self.confirmed(id).await? else { return Ok(()) };
        self.replace(None, mark, encode_bundles(&snapshot)).await
    }

    /// For a device from whose cursor the room's log does not go on: it is too far behind, or the room has gone back.
    /// Returns what to tell.
    pub(super) async fn rejoin(&self, id: &str) -> SyncResult<Option<&'static str>> {
        let host = &*self.device.host;
        // Read first, so that all that it has confirmed is older than what the room then says.
        let Some(ours) =
            load(host, id).await?.filter(|ours| ours.outline.sharing.link == Some(self.keys.link))
        else {
            return Ok(None);
        };
        let contents = self.contents().await?;
        let theirs = contents.on_top_of(contents.snapshot.clone())?;
        let ledger = &ours.outline.ledger;
        if Some(contents.head) == ledger.at.room {
            return Ok(None);
        }
        let mut changes = if theirs.counts.holds_all(&ledger.confirmed) {
            Vec::new()
        } else {
            past_changes(host, id).await?
        };
        let retired = theirs.counts.retired_since(&ledger.confirmed);
        changes.retain(|change| ledger.confirmed.holds(change.id) && !retired.contains(&change.id.0));
        changes.extend(ledger.waiting.iter().cloned());
        let on_top = Ledger::new(theirs.at, theirs.counts.clone(), changes);
        let is_whole = on_top.saved.holds_all(&ledger.confirmed)
            && ledger.waiting.iter().all(|change| on_top.saved.holds(change.id));
        if !is_whole && ledger.confirmed.holds_all(&contents.snapshot.counts) {
            // What the room lacks is older than this device's log, so the room's tail goes on top of ours.
            if self.keys.link.role == LinkRole::Viewer {
                return Err(SyncError::Refused(Refusal::Missing));
            }
            let mark = LogCursor { position: contents.head.position.saturating_add(1), tag: host.random() };
            self.replace(Some(contents.head), mark, encode_bundles(&contents.on_top_of(ours.snapshot)?))
                .await?;
            return Ok(None);
        }
        // With no common picture at hand, there is no telling whether both changed the same pixels.
        let have_both_moved =
            !theirs.counts.holds_all(&ledger.confirmed) && !ledger.saved.holds_all(&theirs.counts);
        if !is_whole || have_both_moved {
            keep_sides(host, id, ours.document(), theirs.state.document().clone()).await?;
        }
        let start = Snapshot {
            at: LogPosition { position: ledger.at.position, room: Some(contents.head) },
            revision: ours.snapshot.revision + ledger.waiting.len() as u64 + 1,
            ..theirs
        };
        update_head(
            host,
            id,
            &HeadUpdate::Restart { origin: ours.outline.origin, start, waiting: on_top.waiting.into() },
        )
        .await?;
        host.announce(id);
        Ok((!is_whole).then_some(KEPT_OURS))
    }
}
