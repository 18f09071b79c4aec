//! What a person does with a document's room: sharing, stopping, resetting, joining, and the bin.

use super::protocol::Refusal;
use super::{Device, Keys, Outcome, Room, Trouble};
use crate::document::check_name;
use crate::error;
use crate::error::Result;
use crate::replica::encoding::LogEntry;
use crate::replica::{Amendment, Host, Link, Role, Sharing, Shelving, amend, create, library, outline};

async fn sharing_of(host: &dyn Host, id: &str) -> Result<Sharing> {
    Ok(outline(host, id).await?.ok_or_else(|| error!(NotFound, "The document is not in storage."))?.sharing)
}

/// Tries again for as long as another tab changes it first.
pub(super) async fn update(
    host: &dyn Host,
    id: &str,
    change: impl Fn(Sharing) -> Sharing,
) -> Result<Sharing> {
    let mut from = sharing_of(host, id).await?;
    let mut to = change(from.clone());
    while to != from {
        amend(host, id, &Amendment::Share { from, to: to.clone() }).await?;
        host.announce(id);
        from = sharing_of(host, id).await?;
        if from != to {
            to = change(from.clone());
        }
    }
    Ok(to)
}

/// As the person's latest word, even if this device's clock is behind.
fn decided(host: &dyn Host, sharing: Sharing) -> Sharing {
    Sharing { changed: host.now().max(sharing.changed + 1), ..sharing }
}

pub(super) fn with_room(sharing: Sharing, keys: &Keys) -> Sharing {
    let key = if sharing.key.is_empty() { keys.document_key() } else { sharing.key };
    Sharing { key, link: Some(keys.link), ..sharing }
}

async fn new_room(device: &Device) -> Outcome<Keys> {
    let room = Room { device: device.clone(), keys: Keys::random(&*device.host) };
    room.create().await?;
    Ok(room.keys)
}

/// Gives a document a room, if the relay will have it. Its courier then fills that.
pub async fn share(device: &Device, id: &str) -> Outcome<()> {
    let host = &*device.host;
    let keys = match sharing_of(host, id).await? {
        Sharing { link: Some(_), is_handed_out: true, .. } => return Ok(()),
        Sharing { link: Some(link), .. } => Keys::of(link),
        _ => new_room(device).await?,
    };
    let shared = |sharing: Sharing| {
        let sharing = if sharing.link.is_some() { sharing } else { with_room(sharing, &keys) };
        decided(host, Sharing { is_handed_out: true, ..sharing })
    };
    Ok(update(host, id, shared).await.map(drop)?)
}

/// Nothing changes unless the relay has deleted the room, so the person never thinks a link dead that works.
pub async fn stop(device: &Device, id: &str) -> Outcome<()> {
    move_to(device, id, None).await
}

pub async fn reset(device: &Device, id: &str) -> Outcome<()> {
    move_to(device, id, Some(new_room(device).await?.link)).await
}

async fn move_to(device: &Device, id: &str, link: Option<Link>) -> Outcome<()> {
    let host = &*device.host;
    if let Some(old) = sharing_of(host, id).await?.link {
        Room::new(device, old).stop().await?;
    }
    Ok(update(host, id, |sharing| decided(host, Sharing { link, is_handed_out: link.is_some(), ..sharing }))
        .await
        .map(drop)?)
}

/// The document becomes this device's own. That is barely later than its link, so that a new link from the owner's other device wins.
pub(super) async fn note_stopped(room: &Room, id: &str) -> Outcome<Option<&'static str>> {
    let link = room.keys.link;
    let alone = |sharing: Sharing| match sharing.link {
        Some(held) if held == link => {
            Sharing { changed: sharing.changed + 1, link: None, is_handed_out: false, ..sharing }
        }
        _ => sharing,
    };
    update(&*room.device.host, id, alone).await?;
    let words = "The owner has stopped sharing this document, or reset its links. You keep your copy.";
    Ok((link.role != Role::Owner).then_some(words))
}

/// Of two links to one room, the one that may do more.
pub(super) fn stronger(link: Option<Link>, other: Option<Link>) -> Option<Link> {
    let room = |link: Option<Link>| link.map(|link| Keys::of(link).room);
    if room(link) == room(other) { link.max(other) } else { link }
}

/// Returns the id of the link's document, which is fetched unless this device has it already.
pub async fn join(device: &Device, link: Link) -> Outcome<String> {
    let (host, keys) = (&*device.host, Keys::of(link));
    let is_same = |sharing: &Sharing| sharing.link.is_some_and(|held| Keys::of(held).room == keys.room);
    let Some(known) = library::list(host).await?.into_iter().find(|entry| is_same(&entry.sharing)) else {
        return fetch(
            device,
            decided(host, with_room(Sharing { is_handed_out: true, ..Sharing::default() }, &keys)),
        )
        .await;
    };
    update(host, &known.id, |sharing| Sharing { link: stronger(sharing.link, Some(link)), ..sharing })
        .await?;
    if known.sharing.shelving.binned.is_some() {
        put(host, &known.id, Shelf::Library).await?;
    }
    Ok(known.id)
}

/// Stores what a room holds as a new document, with the room's tail as its history.
pub(super) async fn fetch(device: &Device, sharing: Sharing) -> Outcome<String> {
    let host = &*device.host;
    let link = sharing.link.ok_or(Trouble::Refused(Refusal::Stopped))?;
    let contents = Room::new(device, link).contents().await?;
    // Two tabs that fetch it at once try the same ids.
    let mut id = sharing.key.clone();
    while !create(host, &id, host.random(), &contents.snapshot, Some(sharing.clone())).await? {
        if outline(host, &id).await?.is_some_and(|there| there.sharing.link == sharing.link) {
            return Ok(id);
        }
        id = format!("{:032x}", xxhash_rust::xxh3::xxh3_128(id.as_bytes()));
    }
    if !contents.tail.is_empty() {
        host.append(&id, contents.tail.iter().map(LogEntry::encode).collect(), None).await?;
        library::make_card(host, &id, host.now()).await;
    }
    host.announce(&id);
    Ok(id)
}

/// Where a document of a synced library is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shelf {
    Library,
    Bin,
    /// Each device deletes it as soon as it hears of that.
    Nowhere,
}

pub async fn put(host: &dyn Host, id: &str, shelf: Shelf) -> Result<()> {
    let binned = match shelf {
        Shelf::Library => None,
        Shelf::Bin => Some(host.now()),
        Shelf::Nowhere => Some(0),
    };
    let seen = outline(host, id)
        .await?
        .filter(|_| binned.is_some())
        .map(|outline| outline.ledger.saved)
        .unwrap_or_default();
    let shelved = |sharing: Sharing| {
        let changed = host.now().max(sharing.shelving.changed + 1);
        Sharing {
            shelving: Shelving { changed, binned, seen: (*seen.0).clone(), ..sharing.shelving },
            ..sharing
        }
    };
    update(host, id, shelved).await.map(drop)
}

/// A folder is there for as long as a document is in it. An empty name is none.
pub async fn file_in(host: &dyn Host, id: &str, folder: &str) -> Result<()> {
    let folder = folder.trim();
    if !folder.is_empty() {
        check_name(folder)?;
    }
    let filed = |sharing: Sharing| {
        let changed = host.now().max(sharing.shelving.changed + 1);
        Sharing { shelving: Shelving { changed, folder: folder.into(), ..sharing.shelving }, ..sharing }
    };
    update(host, id, filed).await.map(drop)
}
