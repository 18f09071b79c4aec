//! A device's place in a synced library: entering one, leaving it, and replacing its key.
//!
//! Every device of a library knows the room of each of its documents. So a device that goes elsewhere must leave those
//! rooms, and a key that is replaced must take them with it.

use super::library_sync::{self, LibrarySyncEvent};
use super::links::{self, unshared};
use super::{Device, RoomKeys, SyncError, SyncResult, revocations};
use crate::error::Result;
use crate::replica::{Host, Link, LinkRole, Sharing, library, update_sharing};
use futures::StreamExt;
use futures::channel::mpsc::unbounded;
use futures::future::{Either, select};
use std::pin::pin;
use std::rc::Rc;

/// Tells libraries apart, and gives nothing of their keys away.
pub(super) fn tag_of(key: Link) -> u64 {
    xxhash_rust::xxh3::xxh3_64(&RoomKeys::of(key).room)
}

/// What is true of a document once it belongs to the library with this tag. A room that it had for another library's
/// devices is left. One that is shared by link stays, as it does for any guest.
pub(super) fn entered(sharing: Sharing, tag: u64) -> Sharing {
    let is_elsewhere = sharing.library.is_some_and(|other| other != tag) && !sharing.is_handed_out;
    // As the earliest word, so that a room which this library already has for the document wins.
    let sharing = if is_elsewhere { Sharing { changed: 0, link: None, ..sharing } } else { sharing };
    Sharing { library: Some(tag), ..sharing }
}

/// It needs no relay, so no stroke goes to an old room while the new library is out of reach.
pub(super) async fn enter(host: &dyn Host, tag: u64) -> Result<()> {
    for entry in library::list(host).await? {
        if entry.sharing.link.is_some() && entry.sharing.library != Some(tag) {
            update_sharing(host, &entry.id, |sharing| entered(sharing, tag)).await?;
        }
    }
    Ok(())
}

/// For a device that stops syncing with this key. Only what is shared with other people stays in a room.
pub async fn leave(host: &dyn Host, key: Link) -> Result<()> {
    let tag = tag_of(key);
    let is_private =
        |sharing: &Sharing| !sharing.is_handed_out && sharing.library.is_none_or(|library| library == tag);
    let alone =
        |sharing: Sharing| if is_private(&sharing) { Sharing { link: None, ..sharing } } else { sharing };
    for entry in library::list(host).await?.into_iter().filter(|entry| entry.sharing.link.is_some()) {
        update_sharing(host, &entry.id, alone).await?;
    }
    Ok(())
}

/// Brings this device up to date once. What a holder of the key may have spoilt does not hold it back.
async fn catch_up(device: &Device, key: Link) -> SyncResult<()> {
    let (reporter, mut reports) = unbounded();
    let report = Rc::new(move |report| reporter.unbounded_send(report).unwrap_or(()));
    let outcome = async {
        loop {
            match reports.next().await {
                Some(LibrarySyncEvent::Failed(failure))
                    if failure.is_passing() || matches!(failure, SyncError::Storage(_)) =>
                {
                    return Err(failure);
                }
                Some(LibrarySyncEvent::Working | LibrarySyncEvent::Changed | LibrarySyncEvent::Tell(_)) => {}
                _ => return Ok(()),
            }
        }
    };
    let (_keeps_it_running, changed) = unbounded();
    match select(pin!(library_sync::run(device, key, changed, report)), pin!(outcome)).await {
        Either::Left(_) => Ok(()),
        Either::Right((outcome, _)) => outcome,
    }
}

/// Stops the library's room and every room that this person owns, and returns the key of a new library. This device
/// first fetches what it lacks, since the relay then deletes it all.
pub async fn replace_key(device: &Device, old: Link) -> SyncResult<Link> {
    let host = &*device.host;
    catch_up(device, old).await?;
    let new = library_sync::found(device).await?;
    let owned = |entry: library::StoredDocument| {
        Some((entry.sharing.link.filter(|link| link.role == LinkRole::Owner)?, entry.id))
    };
    let owned: Vec<(Link, String)> = library::list(host).await?.into_iter().filter_map(owned).collect();
    // The library goes first, or a device that finds a document's room stopped would list a new one in it.
    let links: Vec<Link> = [old].into_iter().chain(owned.iter().map(|(link, _)| *link)).collect();
    revocations::add(host, &links).await?;
    revocations::enforce(device).await?;
    for (_, id) in owned {
        update_sharing(host, &id, |sharing| links::decided(host, unshared(sharing))).await?;
    }
    Ok(new)
}
