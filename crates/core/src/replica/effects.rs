//! What a replica hears and asks for, and how a host does what it asks.

use super::amending::{amend, create};
use super::loading::{load, recall};
use super::{Amendment, Card, Host, Loaded, Log, Task};
use crate::edit::change::{Author, Snapshot};
use crate::edit::{Budget, Editor};
use crate::error::{Error, Result};
use std::rc::Rc;

pub enum Event {
    /// The document is on screen, and there is time for its history.
    Opened,
    /// The editor may have new changes, or a gesture may have ended.
    Edited,
    /// Storage is worth another look: another replica has announced something, or the person asks.
    Poked,
    /// The person wants it stored, though it is blank or was deleted elsewhere.
    Kept,
    /// Another document takes the screen.
    Left,
    Woke,
    Created(Result<()>),
    Appended(Result<()>),
    Read(Result<Log>),
    Reloaded(Result<Option<Box<Loaded>>>),
    Recalled(Result<Option<Box<Editor>>>),
    Amended,
}

pub enum Effect {
    Create {
        origin: u64,
        snapshot: Snapshot,
    },
    Append {
        entries: Vec<Rc<[u8]>>,
        card: Card,
    },
    /// Tells the other replicas of a write that has only been issued.
    Announce,
    PutCard(Card),
    Read {
        after: u64,
    },
    Reload,
    Recall {
        until: Snapshot,
        author: Author,
        budget: Budget,
    },
    Amend(Box<Amendment>),
    /// Clears away what was appended to a document with this id after it was deleted.
    Sweep(String),
    Wake(u32),
    /// These two are for the person, and so for whoever runs the replica.
    Tell(String),
    CannotRecall(Error),
}

/// A write is issued before this returns. The task gives the event that answers the effect, if one does.
pub fn carry_out(host: &Rc<dyn Host>, id: &str, effect: Effect) -> Task<Option<Event>> {
    let (host, id) = (Rc::clone(host), id.to_owned());
    match effect {
        Effect::Create { origin, snapshot } => {
            let created = create(&*host, &id, origin, &snapshot, None);
            Box::pin(async move { Some(Event::Created(created.await.map(|_| host.announce(&id)))) })
        }
        Effect::Append { entries, card } => {
            let appended = host.append(&id, entries, Some(card.to_json()));
            Box::pin(async move { Some(Event::Appended(appended.await.map(|()| host.announce(&id)))) })
        }
        Effect::Announce => {
            host.announce(&id);
            Box::pin(async { None })
        }
        Effect::PutCard(card) => {
            let put = host.append(&id, Vec::new(), Some(card.to_json()));
            Box::pin(async move { put.await.ok().and(None) })
        }
        effect => Box::pin(async move {
            Some(match effect {
                Effect::Read { after } => Event::Read(host.read_log(&id, Some(after + 1..=u64::MAX)).await),
                Effect::Reload => Event::Reloaded(load(&*host, &id).await.map(|loaded| loaded.map(Box::new))),
                Effect::Recall { until, author, budget } => Event::Recalled(
                    recall(&*host, &id, &until, author, budget).await.map(|past| past.map(Box::new)),
                ),
                Effect::Amend(amendment) => {
                    // The log has every step, so nothing is lost if this fails, and the next one catches up.
                    amend(&*host, &id, &amendment).await.ok();
                    Event::Amended
                }
                Effect::Wake(milliseconds) => {
                    host.pause(milliseconds).await;
                    Event::Woke
                }
                Effect::Sweep(id) => return host.delete(&id).await.ok().and(None),
                _ => return None,
            })
        }),
    }
}
