//! The page's line to a folder's server, which is also the storage of that folder's documents.

use super::protocol::{Request, StorageRequest, release};
use crate::error;
use crate::error::{Error, Result};
use crate::replica::{HeadAndSummary, Host, Log, Records, Swap, Task};
use crate::sharing::{Network, Socket};
use crate::workspace::Ports;
use futures::StreamExt;
use futures::channel::{mpsc, oneshot};
use serde::de::DeserializeOwned;
use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::rc::Rc;

/// One socket, and the requests on it that have no answer yet.
struct Line {
    outgoing: mpsc::UnboundedSender<Vec<u8>>,
    waiting: HashMap<u64, oneshot::Sender<Vec<u8>>>,
    last_number: u64,
}

pub struct FolderConnection {
    ports: Rc<Ports>,
    network: Rc<dyn Network>,
    /// Each socket has a cell of its own, which is emptied when it closes.
    line: RefCell<Rc<RefCell<Option<Line>>>>,
}

fn unreachable() -> Error {
    error!(
        StorageFailed,
        "The folder is out of reach. Start pixel-duet open there again, and this page goes on."
    )
}

impl FolderConnection {
    pub fn new(ports: Rc<Ports>, network: Rc<dyn Network>) -> Self {
        Self { ports, network, line: RefCell::default() }
    }

    /// Requests can follow at once. They fail whenever there is no line, until this is called again.
    pub fn connect(&self) -> Task<Result<()>> {
        self.close();
        let Socket { outgoing, mut incoming } = self.network.connect();
        let line = Rc::new(RefCell::new(Some(Line { outgoing, waiting: HashMap::new(), last_number: 0 })));
        self.line.replace(Rc::clone(&line));
        (self.ports.spawn)(Box::pin(async move {
            while let Some(message) = incoming.next().await {
                let Ok((number, reply)) = postcard::take_from_bytes::<u64>(&message) else { break };
                if let Some(asker) = line.borrow_mut().as_mut().and_then(|line| line.waiting.remove(&number))
                {
                    asker.send(reply.to_vec()).ok();
                }
            }
            line.take();
        }));
        self.ask(Request::Hello(release()))
    }

    pub fn close(&self) {
        self.line.borrow().take();
    }

    /// The request is sent before this returns.
    pub fn ask<T: DeserializeOwned + 'static>(&self, request: Request) -> Task<Result<T>> {
        let (asker, reply) = oneshot::channel();
        if let Some(line) = self.line.borrow().borrow_mut().as_mut() {
            line.last_number += 1;
            let message = postcard::to_allocvec(&(line.last_number, request)).unwrap_or_default();
            if line.outgoing.unbounded_send(message).is_ok() {
                line.waiting.insert(line.last_number, asker);
            }
        }
        Box::pin(async move {
            postcard::from_bytes(&reply.await.map_err(|_| unreachable())?).map_err(|_| unreachable())?
        })
    }

    fn store<T: DeserializeOwned + 'static>(
        &self,
        document: &str,
        request: StorageRequest,
    ) -> Task<Result<T>> {
        self.ask(Request::Storage(document.into(), request))
    }
}

impl Host for FolderConnection {
    fn now(&self) -> u64 {
        self.ports.host.now()
    }

    fn random(&self) -> u64 {
        self.ports.host.random()
    }

    fn pause(&self, milliseconds: u32) -> Task<()> {
        self.ports.host.pause(milliseconds)
    }

    /// The server sees each write, and its status tells the other pages.
    fn announce(&self, _: &str) {}

    fn append(&self, document: &str, entries: Vec<Rc<[u8]>>, summary: Option<String>) -> Task<Result<()>> {
        let entries = entries.iter().map(|entry| entry.to_vec()).collect();
        self.store(document, StorageRequest::Append { entries, summary })
    }

    fn swap(&self, swap: Swap) -> Task<Result<bool>> {
        self.store(&swap.head.document.clone(), StorageRequest::Swap(swap))
    }

    fn read_log(&self, document: &str, positions: Option<RangeInclusive<u64>>) -> Task<Result<Log>> {
        self.store(document, StorageRequest::ReadLog(positions))
    }

    fn read(&self, document: &str, keys: Option<Vec<String>>) -> Task<Result<Records>> {
        self.store(document, StorageRequest::Read(keys))
    }

    /// A folder lists files, and not documents.
    fn list(&self) -> Task<Result<Vec<HeadAndSummary>>> {
        Box::pin(async { Ok(Vec::new()) })
    }

    fn delete(&self, _: &str) -> Task<Result<()>> {
        Box::pin(async { Err(error!(Locked, "A file's history is not deleted from a page.")) })
    }
}
