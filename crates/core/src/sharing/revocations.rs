//! Rooms that their owner has ended, remembered on the owner's device.
//!
//! A room is stopped by the relay, which may be out of reach at the time, or may later go back to a backup in which the
//! room still lives. So the device keeps each such room's link, and stops the room whenever it finds that needed.

use super::connection::Backoff;
use super::{Device, Room, RoomConnection, SyncError, SyncResult};
use crate::error::Result;
use crate::replica::{Host, Link, LinkRole, Records, StoredHead, Swap};
use futures::StreamExt;
use futures::channel::mpsc::UnboundedReceiver;
use futures::future::{Either, select};
use pixel_duet_protocol::{ClientMessage, Refusal};
use serde::{Deserialize, Serialize};
use std::pin::pin;

/// The list is a record under this id, whose head is empty like a deleted document's, so that no library lists it.
pub const ID: &str = "revocations";
const KEY: &str = "rooms";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Revocations {
    /// Not yet known to be stopped.
    pending: Vec<Link>,
    /// In the order in which the relay stopped them. A relay that still knows of the last one has lost none.
    stopped: Vec<Link>,
}

async fn read(host: &dyn Host) -> Result<(Option<String>, Revocations)> {
    let Some(head) = host.read_log(ID, None).await?.head else { return Ok(Default::default()) };
    let bytes = host.read(ID, Some(vec![KEY.into()])).await?.remove(KEY).unwrap_or_default();
    Ok((Some(head.token), serde_json::from_slice(&bytes).unwrap_or_default()))
}

/// Tries again for as long as another tab changes the list first.
async fn update(host: &dyn Host, change: impl Fn(&mut Revocations)) -> Result<()> {
    loop {
        let (previous, old) = read(host).await?;
        let mut new = old.clone();
        change(&mut new);
        let swap = Swap {
            previous,
            head: StoredHead { document: ID.into(), token: host.token(), json: None },
            summary: None,
            puts: Records::from([(KEY.into(), serde_json::to_vec(&new).unwrap_or_default())]),
            deletes: Vec::new(),
            forget_until: 0,
        };
        if new == old || host.swap(swap).await? {
            return Ok(());
        }
    }
}

/// The rooms are stopped in this order, once the relay is in reach. Only an owner's link can stop one.
pub async fn add(host: &dyn Host, links: &[Link]) -> Result<()> {
    let add = |list: &mut Revocations| {
        for link in links.iter().filter(|link| link.role == LinkRole::Owner) {
            if !list.pending.contains(link) && !list.stopped.contains(link) {
                list.pending.push(*link);
            }
        }
    };
    update(host, add).await?;
    host.announce(ID);
    Ok(())
}

/// Stops a room now, and remembers it.
pub(super) async fn stop(device: &Device, link: Link) -> SyncResult<()> {
    let is_latest = Room::new(device, link).stop().await?;
    let note = |list: &mut Revocations| {
        list.pending.retain(|other| *other != link);
        if is_latest {
            list.stopped.retain(|other| *other != link);
            list.stopped.push(link);
        } else if !list.stopped.contains(&link) {
            list.stopped.insert(0, link);
        }
    };
    Ok(update(&*device.host, note).await?)
}

/// Stops every room of the list that the relay does not have as stopped.
pub async fn enforce(device: &Device) -> SyncResult<()> {
    let host = &*device.host;
    if let Some(last) = read(host).await?.1.stopped.last() {
        match Room::new(device, *last).connection().ask(&ClientMessage::Fetch).await {
            Err(SyncError::Refused(Refusal::Stopped)) => {}
            Err(failure) if failure.is_passing() => return Err(failure),
            _ => {
                update(host, |list| {
                    list.pending = [list.stopped.split_off(0), list.pending.split_off(0)].concat()
                })
                .await?
            }
        }
    }
    for link in read(host).await?.1.pending {
        stop(device, link).await?;
    }
    Ok(())
}

/// Keeps the rooms stopped until `commands` closes. It wants a command when the list has grown or the network has returned.
pub async fn run(device: &Device, mut commands: UnboundedReceiver<()>) {
    let mut backoff = Backoff::default();
    loop {
        let round = async {
            let list = read(&*device.host).await.unwrap_or_default().1;
            let Some(link) = list.pending.first().or(list.stopped.first()) else {
                return std::future::pending().await;
            };
            // A relay that goes back to a backup drops its connections, so an idle one tells when to look again.
            let connection = Room::new(device, *link).connection();
            if enforce(device).await.is_ok() && until_dropped(connection).await {
                backoff = Backoff::default();
            }
            backoff.next(&*device.host).await;
        };
        if let Either::Right((None, _)) = select(pin!(round), commands.next()).await {
            return;
        }
    }
}

/// Whether the relay has ever answered on it.
async fn until_dropped(mut connection: RoomConnection) -> bool {
    let mut has_answered = false;
    loop {
        match connection.hear().await {
            Ok(Some(_)) => has_answered = true,
            Ok(None) => connection.send(&ClientMessage::Ping),
            Err(_) => return has_answered,
        }
    }
}
