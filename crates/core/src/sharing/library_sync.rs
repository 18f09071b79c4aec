//! A library on several devices. Each document has a room, and one more room lists them: their links, how far each
//! has got, and which are in the bin.

use super::connection::Backoff;
use super::links::{self, stronger, with_room};
use super::sync_client::{SyncClient, SyncEvent};
use super::{Device, Room, RoomConnection, RoomKeys, SyncError, SyncResult, membership};
use crate::edit::change::{ChangeCounts, LogCursor};
use crate::replica::encoding::VERSION;
use crate::replica::{
    Ledger, LibraryLocation, Link, LinkRole, LogState, Sharing, library, outline, update_sharing,
};
use futures::StreamExt;
use futures::channel::mpsc::UnboundedReceiver;
use futures::future::{Either, select};
use pixel_duet_protocol::{ClientMessage, MAX_BATCH, Refusal, RelayMessage};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::pin::pin;
use std::rc::Rc;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Item {
    sharing: Sharing,
    /// Where its room's log ended when a device last looked.
    mark: Option<LogCursor>,
}

fn encode<'a>(items: impl Iterator<Item = &'a Item>) -> Vec<u8> {
    [vec![VERSION], serde_json::to_vec(&Vec::from_iter(items)).unwrap_or_default()].concat()
}

/// The later link, or the better of two to the same room; and apart from that, the later word on the bin.
fn merged(one: &Sharing, other: &Sharing) -> Sharing {
    let (earlier, later) = (one.min(other), one.max(other));
    Sharing {
        link: stronger(later.link, earlier.link),
        location: one.location.clone().max(other.location.clone()),
        ..later.clone()
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum LibrarySyncEvent {
    #[default]
    Working,
    /// A document has come, gone or changed.
    Changed,
    Synced,
    /// The key has been replaced on another device, and this one syncs no more.
    ShutOut,
    Failed(SyncError),
    Tell(String),
}

/// Makes the room of a new library, and returns its key.
pub async fn found(device: &Device) -> SyncResult<Link> {
    let room = Room { device: device.clone(), keys: RoomKeys::random(&*device.host) };
    make(&room).await.map(|()| room.keys.link)
}

async fn make(room: &Room) -> SyncResult<()> {
    room.create().await?;
    let mark = LogCursor { position: 0, tag: room.device.host.random() };
    room.replace(None, mark, [encode([].iter())].into_iter()).await
}

/// Fails if the relay has no library with this key.
pub async fn find(device: &Device, key: Link) -> SyncResult<()> {
    let room = Room::new(device, key);
    room.fetch(&mut room.connection()).await.map(drop)
}

/// Keeps the library in step until `changed` closes, which brings the ids of documents that may have changed here.
pub async fn run(
    device: &Device,
    key: Link,
    mut changed: UnboundedReceiver<String>,
    report: Rc<dyn Fn(LibrarySyncEvent)>,
) {
    let room = Room::new(device, key);
    let mut backoff = Backoff::default();
    let tag = membership::tag_of(key);
    // If this fails, each document leaves its old room when it is settled.
    membership::enter(&*device.host, tag).await.ok();
    loop {
        let (items, ids, troubles, told) = Default::default();
        let mut library_sync =
            LibrarySync { room: room.clone(), tag, items, ids, troubles, told, report: Rc::clone(&report) };
        let failure = match library_sync.converse(&mut changed, &mut backoff).await {
            Ok(()) => return,
            Err(SyncError::Refused(Refusal::Missing)) => make(&room).await.err(),
            Err(SyncError::Refused(Refusal::Astray)) => None,
            Err(SyncError::Refused(Refusal::Stopped)) => {
                membership::leave(&*device.host, key).await.ok();
                return report(LibrarySyncEvent::ShutOut);
            }
            Err(failure) => Some(failure),
        };
        failure.into_iter().for_each(|failure| report(LibrarySyncEvent::Failed(failure)));
        let mut wait = backoff.next(&*device.host);
        loop {
            match select(&mut wait, changed.next()).await {
                Either::Left(_) => break,
                Either::Right((Some(_), _)) => {}
                Either::Right((None, _)) => return,
            }
        }
    }
}

/// It is read anew on each connection, and the documents' own heads make up for whatever it has lost.
struct LibrarySync {
    room: Room,
    tag: u64,
    items: BTreeMap<String, Item>,
    /// The id on this device of the document with each key.
    ids: BTreeMap<String, String>,
    /// What keeps single documents back, by id or by key.
    troubles: BTreeMap<String, SyncError>,
    /// The items that this device has changed, and not yet sent.
    told: Vec<Item>,
    report: Rc<dyn Fn(LibrarySyncEvent)>,
}

impl LibrarySync {
    async fn converse(
        &mut self,
        changed: &mut UnboundedReceiver<String>,
        backoff: &mut Backoff,
    ) -> SyncResult<()> {
        let mut connection = self.room.connection();
        let (mut cursor, content) = self.room.fetch(&mut connection).await?;
        let mut keys = self.take(&content);
        let mut is_swept = false;
        let mut appending = 0_usize;
        loop {
            let heard = match select(pin!(connection.hear()), changed.next()).await {
                Either::Left((reply, _)) => Either::Left(reply?),
                Either::Right((id, _)) => Either::Right(id),
            };
            match heard {
                Either::Left(Some(RelayMessage::Entries { entries, is_latest, .. })) => {
                    for envelope in &entries {
                        cursor = envelope.mark_after(cursor);
                        keys.extend(self.take(&self.room.unpack_entry(envelope).await?.unwrap_or_default()));
                    }
                    if is_latest {
                        self.follow_up(std::mem::take(&mut keys), !std::mem::replace(&mut is_swept, true))
                            .await?;
                    }
                }
                Either::Left(Some(RelayMessage::Appended { wants_snapshot })) => {
                    appending = appending.saturating_sub(1);
                    if wants_snapshot {
                        self.room.keep(cursor, [encode(self.items.values())].into_iter()).await.ok();
                    }
                }
                Either::Left(Some(_)) => {}
                Either::Left(None) => {
                    connection.send(&ClientMessage::Ping);
                    let passing = self.troubles.extract_if(.., |_, failure| failure.is_passing()).count();
                    if passing > 0 {
                        self.follow_up(self.items.keys().cloned().collect(), true).await?;
                    }
                }
                Either::Right(Some(id)) if is_swept => self.attend_to(&id).await?,
                Either::Right(Some(_)) => {}
                Either::Right(None) => return Ok(()),
            }
            appending += self.send(&connection).await?;
            if is_swept && appending == 0 {
                *backoff = Backoff::default();
                (self.report)(
                    self.troubles
                        .values()
                        .next()
                        .cloned()
                        .map_or(LibrarySyncEvent::Synced, LibrarySyncEvent::Failed),
                );
            }
        }
    }

    /// Returns the keys of the items that are news.
    fn take(&mut self, content: &[u8]) -> BTreeSet<String> {
        let items: Vec<Item> =
            serde_json::from_slice(content.get(1..).unwrap_or_default()).unwrap_or_default();
        let news = |mut item: Item| {
            item.sharing.library = Some(self.tag);
            let known = self.items.get(&item.sharing.key);
            let item = Item {
                sharing: merged(known.map_or(&item.sharing, |known| &known.sharing), &item.sharing),
                ..item
            };
            let key = (known != Some(&item)).then(|| item.sharing.key.clone())?;
            self.items.insert(key.clone(), item);
            Some(key)
        };
        items.into_iter().filter_map(news).collect()
    }

    /// Returns how many messages that took.
    async fn send(&mut self, connection: &RoomConnection) -> SyncResult<usize> {
        let told = std::mem::take(&mut self.told);
        for batch in told.chunks(MAX_BATCH) {
            connection.send(&ClientMessage::Append(vec![self.room.pack_entry(&encode(batch.iter())).await?]));
        }
        Ok(told.len().div_ceil(MAX_BATCH))
    }

    /// Attends to the documents with these keys, and with `sweeps` to all others on this device too.
    async fn follow_up(&mut self, mut keys: BTreeSet<String>, sweeps: bool) -> SyncResult<()> {
        let device = self.room.device.clone();
        let mut ids = BTreeSet::new();
        if sweeps || keys.iter().any(|key| !self.ids.contains_key(key)) {
            let listed: Vec<_> = library::list(&*device.host)
                .await?
                .into_iter()
                .filter(|entry| entry.summary.is_some())
                .collect();
            self.ids = listed.iter().map(|entry| (entry.sharing.key.clone(), entry.id.clone())).collect();
            ids.extend(listed.into_iter().filter(|_| sweeps).map(|entry| entry.id));
        }
        keys.retain(|key| self.ids.get(key).inspect(|id| _ = ids.insert((*id).clone())).is_none());
        for id in ids {
            self.attend_to(&id).await?;
        }
        for key in keys {
            let sharing = self.items[&key].sharing.clone();
            if sharing.days_left(device.host.now()) != Some(0) {
                (self.report)(LibrarySyncEvent::Working);
                let fetched =
                    links::fetch(&device, sharing).await.map(|id| _ = self.ids.insert(key.clone(), id));
                self.bear(&key, fetched)?;
                (self.report)(LibrarySyncEvent::Changed);
            }
        }
        Ok(())
    }

    /// One document's trouble holds back no other.
    fn bear(&mut self, name: &str, outcome: SyncResult<()>) -> SyncResult<()> {
        match outcome {
            Err(SyncError::Unreachable) => return outcome,
            // Whoever has that document will say where it is now.
            Ok(()) | Err(SyncError::Refused(Refusal::Missing | Refusal::Stopped)) => {
                self.troubles.remove(name)
            }
            Err(failure) => self.troubles.insert(name.into(), failure),
        };
        Ok(())
    }

    async fn attend_to(&mut self, id: &str) -> SyncResult<()> {
        let mut settled = self.settle(id).await;
        if settled == Ok(false) {
            settled = self.settle(id).await;
        }
        self.bear(id, settled.map(drop))
    }

    /// What this device and the list agree on for a document. It gets a room of its own if it has none.
    fn agreed(&self, own: Sharing, ledger: &Ledger, spare: &RoomKeys) -> Sharing {
        let own = membership::entered(own, self.tag);
        let mut sharing = self.items.get(&own.key).map_or(own.clone(), |item| merged(&own, &item.sharing));
        // Work that the other device had not seen outlives a deletion there.
        let LibraryLocation { changed, binned, seen, folder } = &sharing.location;
        if own.location.binned.is_none()
            && binned.is_some()
            && !(ChangeCounts { runs: Rc::new(seen.clone()), ..ChangeCounts::default() })
                .holds_all(&ledger.saved)
        {
            sharing.location = LibraryLocation {
                changed: changed + 1,
                folder: folder.clone(),
                ..LibraryLocation::default()
            };
        }
        match sharing.link {
            Some(_) => sharing,
            None if sharing.days_left(self.room.device.host.now()) == Some(0) => sharing,
            // Barely later, so that whatever the person decides on another device wins.
            None => with_room(Sharing { changed: sharing.changed + 1, ..sharing }, spare),
        }
    }

    /// `false` if its room turned out to be stopped, so that it needs another.
    async fn settle(&mut self, id: &str) -> SyncResult<bool> {
        let device = self.room.device.clone();
        let host = &*device.host;
        let Some(LogState { sharing: before, ledger, .. }) = outline(host, id).await? else {
            return Ok(true);
        };
        let spare = RoomKeys::random(host);
        let mut sharing = self.agreed(before.clone(), &ledger, &spare);
        if sharing != before {
            sharing = update_sharing(host, id, |own| self.agreed(own, &ledger, &spare)).await?;
            (self.report)(LibrarySyncEvent::Changed);
        }
        self.ids.insert(sharing.key.clone(), id.into());
        let listed = self.items.get(&sharing.key).cloned();
        if sharing.days_left(host.now()) == Some(0) {
            return self.purge(id, sharing, listed).await.map(|()| true);
        }
        let is_current = |item: &Item| {
            item.sharing.link == sharing.link && item.mark.is_some() && item.mark == ledger.at.room
        };
        let mut mark = listed.as_ref().and_then(|item| item.mark);
        let mut exchanged = Ok(());
        if !ledger.waiting.is_empty() || !listed.as_ref().is_some_and(is_current) {
            (self.report)(LibrarySyncEvent::Working);
            let report = Rc::clone(&self.report);
            let tell = move |news| {
                if let SyncEvent::Tell(words) = news {
                    report(LibrarySyncEvent::Tell(words));
                }
            };
            exchanged = SyncClient::new(&device, id, Rc::new(tell)).exchange().await;
            let Some(after) = outline(host, id).await? else { return Ok(true) };
            if after.sharing.link.is_none() {
                return Ok(false);
            }
            if !ledger.saved.holds_all(&after.ledger.confirmed) {
                library::make_summary(host, id, host.now()).await;
                (self.report)(LibrarySyncEvent::Changed);
            }
            sharing = after.sharing;
            mark = if exchanged.is_ok() { after.ledger.at.room } else { mark };
        }
        self.tell(Item { sharing, mark });
        exchanged.map(|()| true)
    }

    fn tell(&mut self, item: Item) {
        if self.items.insert(item.sharing.key.clone(), item.clone()).as_ref() != Some(&item) {
            self.told.push(item);
        }
    }

    /// The list must say so first, or the document would come back from another device.
    async fn purge(&mut self, id: &str, sharing: Sharing, listed: Option<Item>) -> SyncResult<()> {
        let item = Item { sharing: sharing.clone(), mark: None };
        if listed.is_some_and(|listed| listed.sharing != sharing) {
            let entry = self.room.pack_entry(&encode([&item].into_iter())).await?;
            self.room.connection().ask(&ClientMessage::Append(vec![entry])).await?;
            self.items.insert(sharing.key.clone(), item);
        }
        if let Some(link) = sharing.link.filter(|link| link.role == LinkRole::Owner) {
            Room::new(&self.room.device, link).stop().await?;
        }
        links::delete(&*self.room.device.host, id).await?;
        self.ids.remove(&sharing.key);
        (self.report)(LibrarySyncEvent::Changed);
        Ok(())
    }
}
