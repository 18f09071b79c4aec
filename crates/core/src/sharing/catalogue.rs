//! A library on several devices. Each document has a room, and one more room lists them: their links, how far each
//! has got, and which are in the bin.

use super::courier::{Courier, News};
use super::line::Backoff;
use super::links::{self, stronger, with_room};
use super::{Device, Keys, Line, Outcome, Room, Trouble, membership};
use crate::edit::change::{Counts, RoomMark};
use crate::replica::encoding::VERSION;
use crate::replica::{Ledger, Link, Outline, Role, Sharing, Shelving, library, outline};
use futures::StreamExt;
use futures::channel::mpsc::UnboundedReceiver;
use futures::future::{Either, select};
use pixel_duet_protocol::{MAX_BATCH, Refusal, Reply, Request};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::pin::pin;
use std::rc::Rc;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Item {
    sharing: Sharing,
    /// Where its room's log ended when a device last looked.
    mark: Option<RoomMark>,
}

fn encode<'a>(items: impl Iterator<Item = &'a Item>) -> Vec<u8> {
    [vec![VERSION], serde_json::to_vec(&Vec::from_iter(items)).unwrap_or_default()].concat()
}

/// The later link, or the better of two to the same room; and apart from that, the later word on the bin.
fn merged(one: &Sharing, other: &Sharing) -> Sharing {
    let (earlier, later) = (one.min(other), one.max(other));
    Sharing {
        link: stronger(later.link, earlier.link),
        shelving: one.shelving.clone().max(other.shelving.clone()),
        ..later.clone()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Report {
    Working,
    /// A document has come, gone or changed.
    Changed,
    Synced,
    /// The key has been replaced on another device, and this one syncs no more.
    ShutOut,
    Trouble(Trouble),
    Tell(String),
}

/// Makes the room of a new library, and returns its key.
pub async fn found(device: &Device) -> Outcome<Link> {
    let room = Room { device: device.clone(), keys: Keys::random(&*device.host) };
    make(&room).await.map(|()| room.keys.link)
}

async fn make(room: &Room) -> Outcome<()> {
    room.create().await?;
    let mark = RoomMark { position: 0, tag: room.device.host.random() };
    room.replace(None, mark, [encode([].iter())].into_iter()).await
}

/// Fails if the relay has no library with this key.
pub async fn find(device: &Device, key: Link) -> Outcome<()> {
    let room = Room::new(device, key);
    room.fetch(&mut room.line()).await.map(drop)
}

/// Keeps the library in step until `changed` closes, which brings the ids of documents that may have changed here.
pub async fn run(
    device: &Device,
    key: Link,
    mut changed: UnboundedReceiver<String>,
    report: Rc<dyn Fn(Report)>,
) {
    let (room, mut backoff) = (Room::new(device, key), Backoff::default());
    let tag = membership::tag_of(key);
    // If this fails, each document leaves its old room when it is settled.
    membership::enter(&*device.host, tag).await.ok();
    loop {
        let (items, ids, troubles, told) = Default::default();
        let mut catalogue =
            Catalogue { room: room.clone(), tag, items, ids, troubles, told, report: Rc::clone(&report) };
        let trouble = match catalogue.converse(&mut changed, &mut backoff).await {
            Ok(()) => return,
            Err(Trouble::Refused(Refusal::Missing)) => make(&room).await.err(),
            Err(Trouble::Refused(Refusal::Astray)) => None,
            Err(Trouble::Refused(Refusal::Stopped)) => {
                membership::leave(&*device.host, key).await.ok();
                return report(Report::ShutOut);
            }
            Err(trouble) => Some(trouble),
        };
        trouble.into_iter().for_each(|trouble| report(Report::Trouble(trouble)));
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
struct Catalogue {
    room: Room,
    tag: u64,
    items: BTreeMap<String, Item>,
    /// The id on this device of the document with each key.
    ids: BTreeMap<String, String>,
    /// What keeps single documents back, by id or by key.
    troubles: BTreeMap<String, Trouble>,
    /// The items that this device has changed, and not yet sent.
    told: Vec<Item>,
    report: Rc<dyn Fn(Report)>,
}

impl Catalogue {
    async fn converse(
        &mut self,
        changed: &mut UnboundedReceiver<String>,
        backoff: &mut Backoff,
    ) -> Outcome<()> {
        let mut line = self.room.line();
        let (mut cursor, content) = self.room.fetch(&mut line).await?;
        let (mut keys, mut is_swept, mut appending) = (self.take(&content), false, 0_usize);
        loop {
            let heard = match select(pin!(line.hear()), changed.next()).await {
                Either::Left((reply, _)) => Either::Left(reply?),
                Either::Right((id, _)) => Either::Right(id),
            };
            match heard {
                Either::Left(Some(Reply::Entries { entries, is_latest, .. })) => {
                    for parcel in &entries {
                        cursor = parcel.mark_after(cursor);
                        keys.extend(self.take(&self.room.unpack_entry(parcel).await?.unwrap_or_default()));
                    }
                    if is_latest {
                        self.follow_up(std::mem::take(&mut keys), !std::mem::replace(&mut is_swept, true))
                            .await?;
                    }
                }
                Either::Left(Some(Reply::Appended { wants_snapshot })) => {
                    appending = appending.saturating_sub(1);
                    if wants_snapshot {
                        self.room.keep(cursor, [encode(self.items.values())].into_iter()).await.ok();
                    }
                }
                Either::Left(Some(_)) => {}
                Either::Left(None) => {
                    line.send(&Request::Ping);
                    let passing = self.troubles.extract_if(.., |_, trouble| trouble.is_passing()).count();
                    if passing > 0 {
                        self.follow_up(self.items.keys().cloned().collect(), true).await?;
                    }
                }
                Either::Right(Some(id)) if is_swept => self.attend_to(&id).await?,
                Either::Right(Some(_)) => {}
                Either::Right(None) => return Ok(()),
            }
            appending += self.send(&line).await?;
            if is_swept && appending == 0 {
                *backoff = Backoff::default();
                (self.report)(self.troubles.values().next().cloned().map_or(Report::Synced, Report::Trouble));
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
    async fn send(&mut self, line: &Line) -> Outcome<usize> {
        let told = std::mem::take(&mut self.told);
        for batch in told.chunks(MAX_BATCH) {
            line.send(&Request::Append(vec![self.room.pack_entry(&encode(batch.iter())).await?]));
        }
        Ok(told.len().div_ceil(MAX_BATCH))
    }

    /// Attends to the documents with these keys, and with `sweeps` to all others on this device too.
    async fn follow_up(&mut self, mut keys: BTreeSet<String>, sweeps: bool) -> Outcome<()> {
        let (device, mut ids) = (self.room.device.clone(), BTreeSet::new());
        if sweeps || keys.iter().any(|key| !self.ids.contains_key(key)) {
            let listed: Vec<_> = library::list(&*device.host)
                .await?
                .into_iter()
                .filter(|entry| entry.card.is_some())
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
                (self.report)(Report::Working);
                let fetched =
                    links::fetch(&device, sharing).await.map(|id| _ = self.ids.insert(key.clone(), id));
                self.bear(&key, fetched)?;
                (self.report)(Report::Changed);
            }
        }
        Ok(())
    }

    /// One document's trouble holds back no other.
    fn bear(&mut self, name: &str, outcome: Outcome<()>) -> Outcome<()> {
        match outcome {
            Err(Trouble::Unreachable) => return outcome,
            // Whoever has that document will say where it is now.
            Ok(()) | Err(Trouble::Refused(Refusal::Missing | Refusal::Stopped)) => self.troubles.remove(name),
            Err(trouble) => self.troubles.insert(name.into(), trouble),
        };
        Ok(())
    }

    async fn attend_to(&mut self, id: &str) -> Outcome<()> {
        let mut settled = self.settle(id).await;
        if settled == Ok(false) {
            settled = self.settle(id).await;
        }
        self.bear(id, settled.map(drop))
    }

    /// What this device and the list agree on for a document. It gets a room of its own if it has none.
    fn agreed(&self, own: Sharing, ledger: &Ledger, spare: &Keys) -> Sharing {
        let own = membership::entered(own, self.tag);
        let mut sharing = self.items.get(&own.key).map_or(own.clone(), |item| merged(&own, &item.sharing));
        // Work that the other device had not seen outlives a deletion there.
        let Shelving { changed, binned, seen, folder } = &sharing.shelving;
        if own.shelving.binned.is_none()
            && binned.is_some()
            && !(Counts { runs: Rc::new(seen.clone()), ..Counts::default() }).holds_all(&ledger.saved)
        {
            sharing.shelving =
                Shelving { changed: changed + 1, folder: folder.clone(), ..Shelving::default() };
        }
        match sharing.link {
            Some(_) => sharing,
            None if sharing.days_left(self.room.device.host.now()) == Some(0) => sharing,
            // Barely later, so that whatever the person decides on another device wins.
            None => with_room(Sharing { changed: sharing.changed + 1, ..sharing }, spare),
        }
    }

    /// `false` if its room turned out to be stopped, so that it needs another.
    async fn settle(&mut self, id: &str) -> Outcome<bool> {
        let device = self.room.device.clone();
        let host = &*device.host;
        let Some(Outline { sharing: before, ledger, .. }) = outline(host, id).await? else { return Ok(true) };
        let spare = Keys::random(host);
        let mut sharing = self.agreed(before.clone(), &ledger, &spare);
        if sharing != before {
            sharing = links::update(host, id, |own| self.agreed(own, &ledger, &spare)).await?;
            (self.report)(Report::Changed);
        }
        self.ids.insert(sharing.key.clone(), id.into());
        let listed = self.items.get(&sharing.key).cloned();
        if sharing.days_left(host.now()) == Some(0) {
            return self.purge(id, sharing, listed).await.map(|()| true);
        }
        let is_current = |item: &Item| {
            item.sharing.link == sharing.link && item.mark.is_some() && item.mark == ledger.at.room
        };
        let (mut mark, mut exchanged) = (listed.as_ref().and_then(|item| item.mark), Ok(()));
        if !ledger.waiting.is_empty() || !listed.as_ref().is_some_and(is_current) {
            (self.report)(Report::Working);
            let report = Rc::clone(&self.report);
            let tell = move |news| {
                if let News::Tell(words) = news {
                    report(Report::Tell(words));
                }
            };
            exchanged = Courier::new(&device, id, Rc::new(tell)).exchange().await;
            let Some(after) = outline(host, id).await? else { return Ok(true) };
            if after.sharing.link.is_none() {
                return Ok(false);
            }
            if !ledger.saved.holds_all(&after.ledger.confirmed) {
                library::make_card(host, id, host.now()).await;
                (self.report)(Report::Changed);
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
    async fn purge(&mut self, id: &str, sharing: Sharing, listed: Option<Item>) -> Outcome<()> {
        let item = Item { sharing: sharing.clone(), mark: None };
        if listed.is_some_and(|listed| listed.sharing != sharing) {
            let entry = self.room.pack_entry(&encode([&item].into_iter())).await?;
            self.room.line().ask(&Request::Append(vec![entry])).await?;
            self.items.insert(sharing.key.clone(), item);
        }
        if let Some(link) = sharing.link.filter(|link| link.role == Role::Owner) {
            Room::new(&self.room.device, link).stop().await?;
        }
        links::delete(&*self.room.device.host, id).await?;
        self.ids.remove(&sharing.key);
        (self.report)(Report::Changed);
        Ok(())
    }
}
