//! Storage in memory. A request waits in its tab's queue until the test serves it, well or badly.

use crate::dice::Dice;
use futures::channel::oneshot;
use pixel_duet_core::error::{Code, Error, Result};
use pixel_duet_core::replica::{HeadAndSummary, Host, Log, Records, StoredHead, Swap, Task};
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, VecDeque};
use std::ops::RangeInclusive;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stored {
    pub head: Option<StoredHead>,
    pub summary: Option<String>,
    pub records: Records,
    pub log: BTreeMap<u64, Vec<u8>>,
}

impl Stored {
    pub fn bytes(&self) -> usize {
        self.records.values().chain(self.log.values()).map(Vec::len).sum()
    }
}

#[derive(Default)]
pub struct Disk {
    pub documents: BTreeMap<String, Stored>,
    /// Every entry that was ever appended, by position less one.
    pub audit: Vec<Vec<u8>>,
    pub bytes_written: usize,
    pub is_full: bool,
}

pub struct World {
    pub disk: RefCell<Disk>,
    pub dice: Dice,
    pub now: Cell<u64>,
    pub announcements: Cell<usize>,
}

impl World {
    pub fn new(dice: Dice) -> Rc<Self> {
        Rc::new(Self {
            disk: RefCell::default(),
            dice,
            now: Cell::new(1_800_000_000_000),
            announcements: Cell::new(0),
        })
    }

    pub fn stored(&self, id: &str) -> Stored {
        self.disk.borrow().documents.get(id).cloned().unwrap_or_default()
    }

    pub fn alter(&self, id: &str, change: impl FnOnce(&mut Stored)) {
        change(self.disk.borrow_mut().documents.entry(id.into()).or_default());
    }

    /// Runs a procedure to its end, on a connection of its own.
    pub fn run<T>(self: &Rc<Self>, procedure: impl AsyncFnOnce(&dyn Host) -> T) -> T {
        let connection = Connection::to(self);
        let mut future = std::pin::pin!(procedure(&*connection));
        loop {
            if let Poll::Ready(result) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                return result;
            }
            assert!(connection.serve(0, Fate::Done), "it waits for nothing");
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    Done,
    Refused,
    /// It takes effect, but the answer is an error.
    AnswerLost,
    Repeated,
}

type Request = Box<dyn FnOnce(Fate)>;

pub struct Connection {
    pub world: Rc<World>,
    queue: RefCell<VecDeque<Request>>,
    /// Each with the time at which it is due.
    pub timers: RefCell<Vec<(u64, oneshot::Sender<()>)>>,
}

fn refusal() -> Error {
    Error::new(Code::NotFound, "Storage refused.")
}

impl Connection {
    pub fn to(world: &Rc<World>) -> Rc<Self> {
        Rc::new(Self { world: Rc::clone(world), queue: RefCell::default(), timers: RefCell::default() })
    }

    pub fn waiting(&self) -> usize {
        self.queue.borrow().len()
    }

    pub fn serve(&self, index: usize, fate: Fate) -> bool {
        let request = self.queue.borrow_mut().remove(index);
        request.map(|request| request(fate)).is_some()
    }

    fn ask<T: 'static>(&self, work: impl Fn(&mut Disk) -> Result<T> + 'static) -> Task<Result<T>> {
        let ((sender, receiver), world) = (oneshot::channel(), Rc::clone(&self.world));
        self.queue.borrow_mut().push_back(Box::new(move |fate| {
            let disk = &mut *world.disk.borrow_mut();
            let answer = match fate {
                Fate::Done => work(disk),
                Fate::Refused => Err(refusal()),
                Fate::AnswerLost => work(disk).and(Err(refusal())),
                Fate::Repeated => work(disk).inspect(|_| assert!(work(disk).is_ok())),
            };
            sender.send(answer).ok();
        }));
        Box::pin(async { receiver.await.unwrap() })
    }
}

impl Host for Connection {
    fn now(&self) -> u64 {
        self.world.now.get()
    }

    fn random(&self) -> u64 {
        self.world.dice.next()
    }

    fn pause(&self, milliseconds: u32) -> Task<()> {
        if milliseconds == 0 {
            let turn = self.ask(|_| Ok(()));
            return Box::pin(async { turn.await.unwrap_or(()) });
        }
        let (sender, receiver) = oneshot::channel();
        self.timers.borrow_mut().push((self.now() + u64::from(milliseconds), sender));
        Box::pin(async { receiver.await.unwrap_or(()) })
    }

    fn announce(&self, _: &str) {
        self.world.announcements.update(|count| count + 1);
    }

    fn append(&self, document: &str, entries: Vec<Rc<[u8]>>, summary: Option<String>) -> Task<Result<()>> {
        let document = document.to_owned();
        self.ask(move |disk| {
            if disk.is_full {
                return Err(refusal());
            }
            let stored = disk.documents.entry(document.clone()).or_default();
            for entry in &entries {
                disk.audit.push(entry.to_vec());
                disk.bytes_written += entry.len();
                stored.log.insert(disk.audit.len() as u64, entry.to_vec());
            }
            disk.bytes_written += summary.as_ref().map_or(0, String::len);
            stored.summary = summary.clone().or(stored.summary.take());
            Ok(())
        })
    }

    fn swap(&self, swap: Swap) -> Task<Result<bool>> {
        self.ask(move |disk| {
            if disk.is_full {
                return Err(refusal());
            }
            let stored = disk.documents.entry(swap.head.document.clone()).or_default();
            if stored.head.as_ref().map(|head| &head.token) != swap.previous.as_ref() {
                return Ok(false);
            }
            (stored.head, stored.summary) =
                (Some(swap.head.clone()), swap.summary.clone().or(stored.summary.take()));
            stored.records.retain(|key, _| !swap.deletes.contains(key));
            stored.records.extend(swap.puts.clone());
            stored.log.retain(|position, _| *position > swap.forget_until);
            disk.bytes_written += swap.puts.values().map(Vec::len).sum::<usize>();
            Ok(true)
        })
    }

    fn read_log(&self, document: &str, positions: Option<RangeInclusive<u64>>) -> Task<Result<Log>> {
        let document = document.to_owned();
        self.ask(move |disk| {
            let Some(stored) = disk.documents.get(&document) else { return Ok(Log::default()) };
            let entries = positions.clone().into_iter().flat_map(|positions| stored.log.range(positions));
            Ok(Log {
                head: stored.head.clone(),
                entries: entries.map(|(position, bytes)| (*position, bytes.clone())).collect(),
            })
        })
    }

    fn read(&self, document: &str, keys: Option<Vec<String>>) -> Task<Result<Records>> {
        let document = document.to_owned();
        self.ask(move |disk| {
            let all = disk.documents.get(&document).into_iter().flat_map(|stored| &stored.records);
            let wanted = all.filter(|(key, _)| keys.as_ref().is_none_or(|keys| keys.contains(key)));
            Ok(wanted.map(|(key, bytes)| (key.clone(), bytes.clone())).collect())
        })
    }

    fn list(&self) -> Task<Result<Vec<HeadAndSummary>>> {
        self.ask(|disk| {
            Ok(disk
                .documents
                .values()
                .filter_map(|stored| Some((stored.head.clone()?, stored.summary.clone())))
                .collect())
        })
    }

    fn delete(&self, document: &str) -> Task<Result<()>> {
        let head = StoredHead { document: document.into(), token: self.random().to_string(), json: None };
        self.ask(move |disk| {
            disk.documents
                .insert(head.document.clone(), Stored { head: Some(head.clone()), ..Stored::default() });
            Ok(())
        })
    }
}
