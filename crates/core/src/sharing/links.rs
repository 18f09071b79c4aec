//! What a person does with a document's room: sharing, stopping, resetting, joining, and the bin.

use super::sync_client::SyncClient;
use super::{Device, Room, RoomKeys, SyncError, SyncResult, revocations};
use crate::document::check_name;
use crate::error;
use crate::error::Result;
use crate::replica::encoding::LogEntry;
use crate::replica::{
    Host, LibraryLocation, Link, LinkRole, Sharing, create, library, outline, update_sharing,
};
use pixel_duet_protocol::Refusal;
use std::rc::Rc;

async fn sharing_of(host: &dyn Host, id: &str) -> Result<Sharing> {
    Ok(outline(host, id).await?.ok_or_else(|| error!(NotFound, "The document is not in storage."))?.sharing)
}

/// As the person's latest word, even if this device's clock is behind.
pub(super) fn decided(host: &dyn Host, sharing: Sharing) -> Sharing {
    Sharing { changed: host.now().max(sharing.changed + 1), ..sharing }
}

pub(super) fn unshared(sharing: Sharing) -> Sharing {
    Sharing { link: None, is_handed_out: false, ..sharing }
}

/// Barely later than its link, so that a new link from the owner's other device wins.
async fn give_up(host: &dyn Host, id: &str, link: Link) -> Result<()> {
    let alone = |sharing: Sharing| match sharing.link {
        Some(held) if held == link => Sharing { changed: sharing.changed + 1, ..unshared(sharing) },
        _ => sharing,
    };
    update_sharing(host, id, alone).await.map(drop)
}

pub(super) fn with_room(sharing: Sharing, keys: &RoomKeys) -> Sharing {
    let key = if sharing.key.is_empty() { keys.document_key() } else { sharing.key };
    Sharing { key, link: Some(keys.link), ..sharing }
}

async fn new_room(device: &Device) -> SyncResult<RoomKeys> {
    let room = Room { device: device.clone(), keys: RoomKeys::random(&*device.host) };
    room.create().await?;
    Ok(room.keys)
}

/// A link shows the document as it is from now on. So the art that only undo could bring back is erased first, and the
/// room is a new one, which has none of the earlier steps.
async fn room_to_hand_out(device: &Device, id: &str) -> SyncResult<RoomKeys> {
    let keys = new_room(device).await?;
    library::erase_hidden(&*device.host, id).await?;
    // The new room starts from what the old one has confirmed. One that cannot confirm anything is still worth leaving.
    match SyncClient::new(device, id, Rc::new(|_| ())).exchange().await {
        Err(failure) if failure.is_passing() => Err(failure),
        _ => Ok(keys),
    }
}

/// Gives a document a room, if the relay will have it. Its sync client then fills that.
pub async fn share(device: &Device, id: &str) -> SyncResult<()> {
    let host = &*device.host;
    let before = sharing_of(host, id).await?;
    if before.link.is_some() && before.is_handed_out {
        return Ok(());
    }
    let keys = room_to_hand_out(device, id).await?;
    let shared = |sharing: Sharing| match sharing {
        Sharing { link: Some(_), is_handed_out: true, .. } => sharing,
        _ => decided(host, Sharing { is_handed_out: true, ..with_room(sharing, &keys) }),
    };
    update_sharing(host, id, shared).await?;
    if let Some(private) = before.link {
        Room::new(device, private).stop().await.ok();
    }
    Ok(())
}

/// Nothing changes unless the relay has deleted the room, so the person never thinks a link dead that works.
pub async fn stop(device: &Device, id: &str) -> SyncResult<()> {
    move_to(device, id, None).await
}

pub async fn reset(device: &Device, id: &str) -> SyncResult<()> {
    move_to(device, id, Some(room_to_hand_out(device, id).await?.link)).await
}

async fn move_to(device: &Device, id: &str, link: Option<Link>) -> SyncResult<()> {
    let host = &*device.host;
    if let Some(old) = sharing_of(host, id).await?.link {
        revocations::stop(device, old).await?;
        host.announce(revocations::ID);
    }
    Ok(update_sharing(host, id, |sharing| {
        decided(host, Sharing { link, is_handed_out: link.is_some(), ..sharing })
    })
    .await
    .map(drop)?)
}

/// The document becomes this device's own.
pub(super) async fn note_stopped(room: &Room, id: &str) -> SyncResult<Option<&'static str>> {
    let host = &*room.device.host;
    let link = room.keys.link;
    if sharing_of(host, id).await?.is_handed_out {
        revocations::add(host, &[link]).await?;
    }
    give_up(host, id, link).await?;
    let words = "The owner has stopped sharing this document, or reset its links. You keep your copy.";
    Ok((link.role != LinkRole::Owner).then_some(words))
}

/// Of two links to one room, the one that may do more.
pub(super) fn stronger(link: Option<Link>, other: Option<Link>) -> Option<Link> {
    let is_same = link.zip(other).is_some_and(|(link, other)| RoomKeys::open_the_same(link, other));
    if is_same { link.max(other) } else { link }
}

/// Returns the id of the link's document, which is fetched unless this device has it already.
pub async fn join(device: &Device, link: Link) -> SyncResult<String> {
    let host = &*device.host;
    let keys = RoomKeys::of(link);
    let is_same = |sharing: &Sharing| sharing.link.is_some_and(|held| RoomKeys::open_the_same(held, link));
    let Some(known) = library::list(host).await?.into_iter().find(|entry| is_same(&entry.sharing)) else {
        return fetch(
            device,
            decided(host, with_room(Sharing { is_handed_out: true, ..Sharing::default() }, &keys)),
        )
        .await;
    };
    update_sharing(host, &known.id, |sharing| Sharing {
        link: stronger(sharing.link, Some(link)),
        ..sharing
    })
    .await?;
    if known.sharing.location.binned.is_some() {
        put(host, &known.id, Destination::Library).await?;
    }
    Ok(known.id)
}

/// Stores what a room holds as a new document, with the room's tail as its history.
pub(super) async fn fetch(device: &Device, sharing: Sharing) -> SyncResult<String> {
    let host = &*device.host;
    let link = sharing.link.ok_or(SyncError::Refused(Refusal::Stopped))?;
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
        library::make_summary(host, &id, host.now()).await;
    }
    host.announce(&id);
    Ok(id)
}

/// Where a document is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Destination {
    Library,
    Bin,
    /// Each device deletes it as soon as it hears of that.
    Nowhere,
}

/// The link by which this person has shared the document with others.
fn handed_out(sharing: &Sharing) -> Option<Link> {
    sharing.link.filter(|link| sharing.is_handed_out && link.role == LinkRole::Owner)
}

/// A document that leaves the library is no longer shared. Its links end as soon as the relay is in reach.
pub async fn put(host: &dyn Host, id: &str, destination: Destination) -> Result<()> {
    if let Some(link) =
        handed_out(&sharing_of(host, id).await?).filter(|_| destination != Destination::Library)
    {
        revocations::add(host, &[link]).await?;
        give_up(host, id, link).await?;
    }
    let binned = match destination {
        Destination::Library => None,
        Destination::Bin => Some(host.now()),
        Destination::Nowhere => Some(0),
    };
    let seen = outline(host, id)
        .await?
        .filter(|_| binned.is_some())
        .map(|outline| outline.ledger.saved)
        .unwrap_or_default();
    let moved = |sharing: Sharing| {
        let changed = host.now().max(sharing.location.changed + 1);
        Sharing {
            location: LibraryLocation { changed, binned, seen: (*seen.runs).clone(), ..sharing.location },
            ..sharing
        }
    };
    update_sharing(host, id, moved).await.map(drop)
}

/// From this device alone, for good.
pub async fn delete(host: &dyn Host, id: &str) -> Result<()> {
    let sharing = sharing_of(host, id).await.unwrap_or_default();
    let links = Vec::from_iter(handed_out(&sharing));
    let noted = revocations::add(host, &links).await;
    library::delete(host, id).await?;
    // Storage that was full may have room now.
    if noted.is_err() && !links.is_empty() { revocations::add(host, &links).await } else { Ok(()) }
}

/// For a device that does not sync: deletes what has been in the bin for its time.
pub async fn empty_bin(host: &dyn Host) -> Result<()> {
    for entry in library::list(host).await? {
        if entry.sharing.days_left(host.now()) == Some(0) {
            delete(host, &entry.id).await?;
        }
    }
    Ok(())
}

/// A folder is there for as long as a document is in it. An empty name is none.
pub async fn file_in(host: &dyn Host, id: &str, folder: &str) -> Result<()> {
    let folder = folder.trim();
    if !folder.is_empty() {
        check_name(folder)?;
    }
    let filed = |sharing: Sharing| {
        let changed = host.now().max(sharing.location.changed + 1);
        Sharing {
            location: LibraryLocation { changed, folder: folder.into(), ..sharing.location },
            ..sharing
        }
    };
    update_sharing(host, id, filed).await.map(drop)
}
