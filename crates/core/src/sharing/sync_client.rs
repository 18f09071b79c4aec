//! Carries changes between a document's log on this device and its room. It holds no editor: replicas find what it
//! brings in the log, as they find another tab's changes. Several may run for one document.

use super::connection::{Backoff, next_of};
use super::keys::MessageKind;
use super::{Device, Room, RoomConnection, SyncError, SyncResult, links, merging, presence};
use crate::edit::change::{ChangeCounts, LogCursor};
use crate::gesture::Presence;
use crate::replica::encoding::LogEntry;
use crate::replica::{LinkRole, Loaded, LogState, Task, load, outline};
use futures::FutureExt;
use futures::channel::mpsc::UnboundedReceiver;
use futures::future::{Either, Fuse, FusedFuture, select};
use pixel_duet_protocol::{BATCH_BYTES, ClientMessage, Envelope, MAX_BATCH, Refusal, RelayMessage};
use std::pin::pin;
use std::rc::Rc;

/// After this many repairs in a row it waits, as after any trouble.
const MAX_REPAIRS: usize = 4;

pub enum SyncCommand {
    /// The log may have grown.
    Stored,
    /// As [`presence::encode`] gives it.
    Presence(Vec<u8>),
    /// The network has come or gone.
    Reconnect,
}

#[derive(Debug)]
pub enum SyncEvent {
    /// It has all that the room has, and the room takes what it sends.
    Connected,
    Failed(SyncError),
    Peer {
        connection: u64,
        may_edit: bool,
        presence: Box<Presence>,
    },
    Left(u64),
    Tell(String),
}

pub struct SyncClient {
    device: Device,
    id: String,
    /// It sends this client's changes at once, and leaves those of other tabs to their own sync clients for a while.
    client_id: Option<u64>,
    /// `None` once nobody looks on. It then ends when it has nothing to carry.
    commands: Option<UnboundedReceiver<SyncCommand>>,
    report: Rc<dyn Fn(SyncEvent)>,
    presence: Option<Vec<u8>>,
    /// The document as it was when changes waited for a connection.
    apart: Option<Loaded>,
    backoff: Backoff,
}

/// One connection's state.
struct SyncSession {
    room: Room,
    connection: RoomConnection,
    outline: LogState,
    cursor: LogCursor,
    sent: ChangeCounts,
    is_caught_up: bool,
    is_appending: bool,
    is_reported: bool,
    sends_all: bool,
    uploading: Fuse<Task<()>>,
}

enum SessionEnd {
    Finished,
    /// The document's link or log is another now.
    Again,
}

impl SyncClient {
    pub fn new(device: &Device, id: &str, report: Rc<dyn Fn(SyncEvent)>) -> Self {
        Self {
            device: device.clone(),
            id: id.into(),
            client_id: None,
            commands: None,
            report,
            presence: None,
            apart: None,
            backoff: Backoff::default(),
        }
    }

    /// Stays connected until the document is no longer shared, or `commands` has closed and nothing waits.
    pub async fn run(mut self, client_id: u64, commands: UnboundedReceiver<SyncCommand>) {
        (self.client_id, self.commands) = (Some(client_id), Some(commands));
        while let Err(failure) = self.exchange().await {
            let may_pass = failure.is_passing();
            (self.report)(SyncEvent::Failed(failure));
            let mut wait = self.backoff.next(&*self.device.host);
            loop {
                match select(&mut wait, pin!(next_of(&mut self.commands))).await {
                    Either::Left(_) | Either::Right((Some(SyncCommand::Reconnect), _)) => break,
                    Either::Right((Some(SyncCommand::Presence(presence)), _)) => {
                        self.presence = Some(presence)
                    }
                    Either::Right(_) => {}
                }
            }
            if self.commands.is_none() && !(may_pass && self.has_work().await) {
                return;
            }
        }
    }

    async fn has_work(&self) -> bool {
        outline(&*self.device.host, &self.id)
            .await
            .ok()
            .flatten()
            .is_some_and(|outline| !outline.ledger.waiting.is_empty())
    }

    /// One connection, and whatever repairs it needs. With no commands, it ends when both sides have all.
    pub async fn exchange(&mut self) -> SyncResult<()> {
        let mut repairs = 0;
        loop {
            let Some(mut visit) = self.set_out().await? else { return Ok(()) };
            let ending = self.converse(&mut visit).await;
            let room = visit.room.clone();
            let id = &self.id;
            repairs = if visit.is_reported { 0 } else { repairs + 1 };
            drop(visit);
            let repaired = match ending {
                Ok(SessionEnd::Finished) => return Ok(()),
                ending if repairs > MAX_REPAIRS => {
                    return Err(ending.err().unwrap_or(SyncError::Refused(Refusal::Astray)));
                }
                Ok(SessionEnd::Again) => Ok(None),
                Err(SyncError::Refused(Refusal::Astray)) => room.rejoin(id).await,
                Err(SyncError::Refused(Refusal::Missing)) if room.keys.link.role == LinkRole::Owner => {
                    room.restore(id).await.map(|()| None)
                }
                Err(SyncError::Refused(Refusal::RoomFull)) if repairs <= 1 => {
                    room.give_snapshot(id).await.map(|()| None)
                }
                Err(SyncError::Refused(Refusal::Stopped)) => links::note_stopped(&room, id).await,
                Err(failure) => Err(failure),
            };
            match repaired {
                Ok(words) => self.tell(words),
                // Another replica has made the same repair.
                Err(SyncError::Refused(Refusal::Astray)) => {}
                Err(failure) => return Err(failure),
            }
        }
    }

    fn tell(&self, words: Option<&str>) {
        if let Some(words) = words {
            (self.report)(SyncEvent::Tell(words.into()));
        }
    }

    async fn store(&self, entries: &[LogEntry]) -> SyncResult<()> {
        if !entries.is_empty() {
            self.device.host.append(&self.id, entries.iter().map(LogEntry::encode).collect(), None).await?;
            self.device.host.announce(&self.id);
        }
        Ok(())
    }

    /// Makes the log say whether the document is shared, as its head does. `None` if it is not.
    async fn set_out(&mut self) -> SyncResult<Option<SyncSession>> {
        let host = Rc::clone(&self.device.host);
        loop {
            let Some(outline) = outline(&*host, &self.id).await? else { return Ok(None) };
            match (outline.sharing.link, outline.ledger.at.room) {
                (None, None) => return Ok(None),
                (Some(link), Some(cursor)) => {
                    let room = Room::new(&self.device, link);
                    let connection = room.connection();
                    let sent = outline.ledger.confirmed.clone();
                    connection.send(&ClientMessage::Follow(cursor));
                    let [is_caught_up, is_appending, is_reported] = [false; 3];
                    let uploading = Fuse::terminated();
                    return Ok(Some(SyncSession {
                        room,
                        connection,
                        outline,
                        cursor,
                        sent,
                        is_caught_up,
                        is_appending,
                        is_reported,
                        sends_all: true,
                        uploading,
                    }));
                }
                (link, from) => {
                    let to = link.map(|_| LogCursor { position: 0, tag: host.random() });
                    self.store(&[LogEntry::Moved { from, to, change: None }]).await?;
                }
            }
        }
    }

    async fn converse(&mut self, visit: &mut SyncSession) -> SyncResult<SessionEnd> {
        loop {
            let heard = {
                let reply = pin!(visit.connection.hear());
                let command = pin!(next_of(&mut self.commands));
                match select(select(reply, command), &mut visit.uploading).await {
                    Either::Left((Either::Left((reply, _)), _)) => Either::Left(reply),
                    Either::Left((Either::Right((command, _)), _)) => Either::Right(command),
                    Either::Right(_) => Either::Right(None),
                }
            };
            let is_same_log = match heard {
                Either::Left(Ok(Some(RelayMessage::Entries { after, entries, is_latest }))) => {
                    after == visit.cursor && self.take_in(visit, &entries, is_latest).await?
                }
                Either::Left(Ok(Some(reply))) => {
                    self.note(visit, reply);
                    true
                }
                Either::Left(Ok(None)) => {
                    visit.connection.send(&ClientMessage::Ping);
                    self.show_presence(visit);
                    visit.sends_all = true;
                    self.refresh(visit).await?
                }
                Either::Left(Err(failure)) => {
                    if failure == SyncError::Refused(Refusal::Astray) {
                        self.note_apart(visit).await?;
                    }
                    return Err(failure);
                }
                Either::Right(Some(SyncCommand::Presence(presence))) => {
                    self.presence = Some(presence);
                    self.show_presence(visit);
                    true
                }
                Either::Right(Some(SyncCommand::Reconnect)) => false,
                Either::Right(Some(SyncCommand::Stored) | None) => self.refresh(visit).await?,
            };
            if !is_same_log {
                return Ok(SessionEnd::Again);
            }
            if visit.is_caught_up && !visit.is_appending {
                self.send_waiting(visit).await?;
                let is_delivered =
                    visit.outline.ledger.waiting.is_empty() || visit.room.keys.link.role == LinkRole::Viewer;
                if !visit.is_appending {
                    self.report_connected(visit);
                    if self.commands.is_none() && is_delivered && visit.uploading.is_terminated() {
                        return Ok(SessionEnd::Finished);
                    }
                }
            }
        }
    }

    fn report_connected(&mut self, visit: &mut SyncSession) {
        if !std::mem::replace(&mut visit.is_reported, true) {
            self.backoff = Backoff::default();
            (self.report)(SyncEvent::Connected);
        }
    }

    fn note(&mut self, visit: &mut SyncSession, reply: RelayMessage) {
        match reply {
            RelayMessage::Appended { wants_snapshot } => {
                visit.is_appending = false;
                self.report_connected(visit);
                if wants_snapshot && visit.uploading.is_terminated() {
                    let (room, id) = (visit.room.clone(), self.id.clone());
                    // The log has every change, so nothing is lost if this fails, and the relay asks again.
                    let upload: Task<()> =
                        Box::pin(async move { room.give_snapshot(&id).await.unwrap_or(()) });
                    visit.uploading = upload.fuse();
                }
            }
            RelayMessage::Presence { from, may_edit, sealed } => {
                if let Some(presence) = visit
                    .room
                    .keys
                    .open(MessageKind::Presence, &[], &sealed)
                    .and_then(|bytes| presence::decode(&bytes))
                {
                    (self.report)(SyncEvent::Peer {
                        connection: from,
                        may_edit,
                        presence: Box::new(presence),
                    });
                }
            }
            RelayMessage::Left(connection) => (self.report)(SyncEvent::Left(connection)),
            _ => {}
        }
    }

    fn show_presence(&self, visit: &SyncSession) {
        let bytes = self.presence.as_ref().filter(|_| visit.is_caught_up && self.commands.is_some());
        if let Some(sealed) = bytes.and_then(|bytes| presence::seal(&visit.room, bytes)) {
            visit.connection.send(&ClientMessage::Presence(sealed));
        }
    }

    /// Reads the log on. `false` if the visit no longer fits it.
    async fn refresh(&self, visit: &mut SyncSession) -> SyncResult<bool> {
        let origin = visit.outline.origin;
        let Some(outline) =
            std::mem::take(&mut visit.outline).refreshed(&*self.device.host, &self.id).await?
        else {
            return Ok(false);
        };
        visit.outline = outline;
        // Another tab's sync client may be ahead.
        let is_along = |mark: LogCursor| mark == visit.cursor || mark.position > visit.cursor.position;
        let LogState { sharing, ledger, .. } = &visit.outline;
        Ok(visit.outline.origin == origin
            && sharing.link == Some(visit.room.keys.link)
            && ledger.at.room.is_some_and(is_along))
    }

    async fn take_in(
        &mut self,
        visit: &mut SyncSession,
        envelopes: &[Envelope],
        is_latest: bool,
    ) -> SyncResult<bool> {
        if !visit.is_caught_up && !envelopes.is_empty() {
            self.note_apart(visit).await?;
        }
        let mut entries = Vec::new();
        let mut taken = Ok(());
        for envelope in envelopes {
            match visit.room.take(&mut visit.cursor, envelope).await {
                Ok(entry) => entries.push(entry),
                Err(failure) => {
                    taken = Err(failure);
                    break;
                }
            }
        }
        self.store(&entries).await.and(taken)?;
        if is_latest && !std::mem::replace(&mut visit.is_caught_up, true) {
            if let Some(before) = self.apart.take() {
                self.tell(merging::keep_both_sides(&*self.device.host, &self.id, &before).await?);
            }
            self.show_presence(visit);
        }
        self.refresh(visit).await
    }

    async fn note_apart(&mut self, visit: &SyncSession) -> SyncResult<()> {
        if self.apart.is_none() && !visit.outline.ledger.waiting.is_empty() {
            self.apart = load(&*self.device.host, &self.id).await?;
        }
        Ok(())
    }

    /// In their order, since a change may rest on an earlier one of another tab's.
    async fn send_waiting(&self, visit: &mut SyncSession) -> SyncResult<()> {
        let ledger = &visit.outline.ledger;
        let is_due =
            |client_id: u64| visit.sends_all || self.commands.is_none() || self.client_id == Some(client_id);
        let Some(last) = ledger
            .waiting
            .iter()
            .rposition(|change| is_due(change.client_id))
            .filter(|_| visit.room.keys.link.role != LinkRole::Viewer)
        else {
            visit.sends_all = false;
            return Ok(());
        };
        let mut envelopes = Vec::new();
        let mut size = 0;
        for change in
            ledger.waiting.range(..=last).filter(|change| !visit.sent.holds(change.id)).collect::<Vec<_>>()
        {
            let envelope = visit.room.pack_entry(&change.bytes).await?;
            size += envelope.size();
            envelopes.push(envelope);
            Rc::make_mut(&mut visit.sent.runs).insert(change.id.0, change.id.1);
            if size >= BATCH_BYTES || envelopes.len() == MAX_BATCH {
                break;
            }
        }
        visit.is_appending = !envelopes.is_empty();
        visit.sends_all &= visit.is_appending;
        if visit.is_appending {
            visit.connection.send(&ClientMessage::Append(envelopes));
        }
        Ok(())
    }
}
