//! What a replica hears and asks for, and how a host does what it asks.

use super::head_updates::{create, update_head};
use super::loading::{load, recall};
use super::{DocumentSummary, HeadUpdate, Host, Loaded, Log, Task};
use crate::edit::change::{Author, Snapshot};
use crate::edit::{Editor, HistoryBudget};
use crate::error::{Error, Result};
use std::rc::Rc;

pub enum ReplicaEvent {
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
    Resumed,
    Created(Result<()>),
    Appended(Result<()>),
    Read(Result<Log>),
    Reloaded(Result<Option<Box<Loaded>>>),
    Recalled(Result<Option<Box<Editor>>>),
    Amended,
}

pub enum ReplicaEffect {
    Create {
        origin: u64,
        snapshot: Snapshot,
    },
    Append {
        entries: Vec<Rc<[u8]>>,
        summary: DocumentSummary,
    },
    /// Tells the other replicas of a write that has only been issued.
    Announce,
    PutCard(DocumentSummary),
    Read {
        after: u64,
    },
    Reload,
    Recall {
        until: Snapshot,
        author: Author,
        budget: HistoryBudget,
    },
    Amend(Box<HeadUpdate>),
    /// Clears away what was appended to a document with this id after it was deleted.
    Sweep(String),
    Wake(u32),
    /// Lets other work have its turn.
    GiveWay,
    /// These two are for the person, and so for whoever runs the replica.
    Tell(String),
    CannotRecall(Error),
}

/// A write is issued before this returns. The task gives the event that answers the effect, if one does.
pub fn carry_out(host: &Rc<dyn Host>, id: &str, effect: ReplicaEffect) -> Task<Option<ReplicaEvent>> {
    let host = Rc::clone(host);
    let id = id.to_owned();
    match effect {
        ReplicaEffect::Create { origin, snapshot } => {
            let created = create(&*host, &id, origin, &snapshot, None);
            Box::pin(async move { Some(ReplicaEvent::Created(created.await.map(|_| host.announce(&id)))) })
        }
        ReplicaEffect::Append { entries, summary } => {
            let appended = host.append(&id, entries, Some(summary.to_json()));
            Box::pin(async move { Some(ReplicaEvent::Appended(appended.await.map(|()| host.announce(&id)))) })
        }
        ReplicaEffect::Announce => {
            host.announce(&id);
            Box::pin(async { None })
        }
        ReplicaEffect::PutCard(summary) => {
            let put = host.append(&id, Vec::new(), Some(summary.to_json()));
            Box::pin(async move { put.await.ok().and(None) })
        }
        effect => Box::pin(async move {
            Some(match effect {
                ReplicaEffect::Read { after } => {
                    ReplicaEvent::Read(host.read_log(&id, Some(after + 1..=u64::MAX)).await)
                }
                ReplicaEffect::Reload => {
                    ReplicaEvent::Reloaded(load(&*host, &id).await.map(|loaded| loaded.map(Box::new)))
                }
                ReplicaEffect::Recall { until, author, budget } => ReplicaEvent::Recalled(
                    recall(&*host, &id, &until, author, budget).await.map(|past| past.map(Box::new)),
                ),
                ReplicaEffect::Amend(head_update) => {
                    // The log has every step, so nothing is lost if this fails, and the next one catches up.
                    update_head(&*host, &id, &head_update).await.ok();
                    ReplicaEvent::Amended
                }
                ReplicaEffect::Wake(milliseconds) => {
                    host.pause(milliseconds).await;
                    ReplicaEvent::Woke
                }
                ReplicaEffect::GiveWay => {
                    host.pause(0).await;
                    ReplicaEvent::Resumed
                }
                ReplicaEffect::Sweep(id) => return host.delete(&id).await.ok().and(None),
                _ => return None,
            })
        }),
    }
}
