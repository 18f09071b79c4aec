//! A device with its tabs, each with a replica and a sync client, as the page runs them.

use super::dice::Dice;
use super::host::{Connection, Fate, World};
use super::server::Server;
use super::sockets::Sockets;
use super::tab::{ID, Tab};
use futures::FutureExt;
use futures::channel::mpsc::{UnboundedSender, unbounded};
use pixel_duet_core::document::Document;
use pixel_duet_core::edit::HistoryBudget;
use pixel_duet_core::edit::change::{Snapshot, TAB_BITS};
use pixel_duet_core::replica::{
    self, Link, LinkRole, LogState, Replica, ReplicaEvent, SaveStatus, Task, library,
};
use pixel_duet_core::sharing::library_sync::{self, LibrarySyncEvent};
use pixel_duet_core::sharing::sync_client::{SyncClient, SyncCommand, SyncEvent};
use pixel_duet_core::sharing::{Device, RoomKeys, SyncError, SyncResult, links};
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(90);

/// A document's link, and whether its head or its log says that it is shared.
type Subject = (Option<Link>, bool);

pub struct Page {
    pub tab: Tab,
    sync_client: Option<(Subject, UnboundedSender<SyncCommand>, Task<()>)>,
}

pub struct Person {
    pub world: Rc<World>,
    pub sockets: Rc<Sockets>,
    connection: Rc<Connection>,
    pub token: String,
    pub budget: HistoryBudget,
    pub id: String,
    pub pages: Vec<Page>,
    pub news: Rc<RefCell<Vec<SyncEvent>>>,
    pub reports: Rc<RefCell<Vec<LibrarySyncEvent>>>,
    pub syncing: Option<(UnboundedSender<String>, Task<()>)>,
    number: u64,
    heard: usize,
    pumped_at: Instant,
}

impl std::ops::Deref for Person {
    type Target = Tab;
    fn deref(&self) -> &Tab {
        &self.pages[0].tab
    }
}

impl std::ops::DerefMut for Person {
    fn deref_mut(&mut self) -> &mut Tab {
        &mut self.pages[0].tab
    }
}

impl Person {
    /// With an empty library.
    pub fn at(server: &Server) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(1);
        let number = COUNT.fetch_add(1, Ordering::Relaxed);
        let (world, (token, budget, pages, news, reports)) =
            (World::new(Dice::new((1 << 30) + number)), Default::default());
        let (sockets, connection) = (Rc::new(Sockets::to(&server.port)), Connection::to(&world));
        Self {
            world,
            sockets,
            connection,
            token,
            budget,
            id: ID.into(),
            pages,
            news,
            reports,
            syncing: None,
            number,
            heard: 0,
            pumped_at: Instant::now(),
        }
    }

    pub fn having(server: &Server, document: Document) -> Self {
        let mut person = Self::at(server);
        person
            .run(async |device| replica::create(&*device.host, ID, 1, &Snapshot::of(document, 0), None).await)
            .unwrap();
        person.open(ID);
        person
    }

    pub fn sharing(server: &Server, document: Document) -> Self {
        let mut owner = Self::having(server, document);
        owner.run(async |device| links::share(device, ID).await).unwrap();
        agree(&mut [&mut owner]);
        owner
    }

    /// Of one row of four pixels.
    pub fn owner(server: &Server) -> Self {
        Self::sharing(server, Document::new("Art", [0, 0, 3, 0].into()))
    }

    pub fn link(&self, role: LinkRole) -> Link {
        RoomKeys::of(self.outline().sharing.link.unwrap()).link_for(role).unwrap()
    }

    pub fn join(&mut self, link: Link) -> SyncResult<()> {
        let id = self.run(async |device| links::join(device, link).await)?;
        self.open(&id);
        Ok(())
    }

    pub fn guest(server: &Server, link: Link) -> Self {
        let mut guest = Self::at(server);
        guest.join(link).unwrap();
        guest
    }

    pub fn device(&self) -> Device {
        Device { host: self.connection.clone(), network: self.sockets.clone(), token: self.token.clone() }
    }

    pub fn page(&self, tab: usize) -> Page {
        let opened = self.world.run(async |host| {
            let author = library::author(host, self.number << TAB_BITS | tab as u64);
            Replica::stored(
                self.id.clone(),
                replica::load(host, &self.id).await.unwrap().unwrap(),
                author,
                self.budget,
            )
        });
        let mut tab = Tab::running(&self.world, opened);
        tab.editor.signature = format!("Person {}", self.number);
        tab.settle();
        Page { tab, sync_client: None }
    }

    /// Also a reload.
    pub fn open(&mut self, id: &str) {
        self.id = id.into();
        self.pages = vec![self.page(0)];
    }

    pub fn outline(&self) -> &LogState {
        self.replica.outline()
    }

    pub fn set_offline(&mut self, is_cut: bool) {
        self.sockets.is_cut.set(is_cut);
        self.pump();
    }

    pub fn sync_with(&mut self, key: Link) {
        let ((sender, changed), device, reports) = (unbounded(), self.device(), Rc::clone(&self.reports));
        let report = Rc::new(move |report| reports.borrow_mut().push(report));
        self.syncing =
            Some((sender, Box::pin(async move { library_sync::run(&device, key, changed, report).await })));
    }

    pub fn failure(&self) -> Option<SyncError> {
        let state = |news: &SyncEvent| match news {
            SyncEvent::Failed(failure) => Some(Some(failure.clone())),
            SyncEvent::Connected => Some(None),
            _ => None,
        };
        self.news.borrow().iter().rev().find_map(state).flatten()
    }

    pub fn is_connected(&self) -> bool {
        self.failure().is_none() && self.news.borrow().iter().any(|news| matches!(news, SyncEvent::Connected))
    }

    pub fn was_told(&self, words: &str) -> bool {
        self.news.borrow().iter().any(|news| matches!(news, SyncEvent::Tell(told) if told.contains(words)))
    }

    /// Does all that can be done without waiting.
    pub fn pump(&mut self) {
        // The wait after trouble passes four times as fast.
        let elapsed = self.pumped_at.elapsed().as_millis() as u64;
        self.pumped_at += Duration::from_millis(elapsed);
        self.world.now.update(|now| now + elapsed.min(100));
        let now = self.world.now.get();
        let hurries = self.failure().is_some()
            || matches!(self.reports.borrow().last(), Some(LibrarySyncEvent::Failed(_)));
        self.connection.timers.borrow_mut().retain_mut(|(due, _)| {
            *due -= if hurries { 3 * elapsed.min(100) } else { 0 };
            *due > now
        });
        loop {
            self.sockets.pump();
            self.tend_sync_clients();
            self.syncing.take_if(|(_, task)| task.now_or_never().is_some());
            let is_served = self.connection.serve(0, Fate::Done);
            self.pages.iter_mut().for_each(|page| _ = page.tab.settle());
            if std::mem::replace(&mut self.heard, self.world.announcements.get()) != self.heard {
                self.announce();
            } else if !is_served {
                return self.sockets.pump();
            }
        }
    }

    fn announce(&mut self) {
        for page in &mut self.pages {
            page.tab.handle(ReplicaEvent::Poked);
            page.sync_client.as_ref().map(|(_, commands, _)| commands.unbounded_send(SyncCommand::Stored));
        }
        for id in self.world.disk.borrow().documents.keys() {
            self.syncing.as_ref().map(|(changed, _)| changed.unbounded_send(id.clone()));
        }
    }

    fn tend_sync_clients(&mut self) {
        let device = self.device();
        for Page { tab, sync_client } in &mut self.pages {
            let LogState { sharing, ledger, .. } = tab.replica.outline();
            let subject = (sharing.link, sharing.link.is_some() || ledger.at.room.is_some());
            if sync_client.as_ref().is_none_or(|(known, ..)| *known != subject) {
                let ((sender, commands), news) = (unbounded(), Rc::clone(&self.news));
                // As on the page, a connection to the old room says nothing of the new one, which may still be empty.
                news.borrow_mut().retain(|news| !matches!(news, SyncEvent::Connected));
                let running =
                    SyncClient::new(&device, &self.id, Rc::new(move |new| news.borrow_mut().push(new)))
                        .run(tab.editor.author().client_id, commands);
                // One that was left is dropped here, as if its tab had closed.
                *sync_client = Some((subject, sender, Box::pin(running.then(|()| std::future::pending()))));
            }
            sync_client.as_mut().and_then(|(_, _, task)| task.now_or_never());
        }
    }

    /// Runs a procedure to its end.
    pub fn run<T>(&mut self, procedure: impl AsyncFnOnce(&Device) -> T) -> T {
        let (device, mut result) = (self.device(), None);
        let mut future = std::pin::pin!(procedure(&device));
        until(&mut [self], "a procedure ends", |_| {
            result = future.as_mut().now_or_never();
            result.is_some()
        });
        self.pump();
        result.unwrap()
    }

    pub fn versions(&self) -> Vec<(String, String)> {
        self.world.run(async |host| {
            let mut shown = Vec::new();
            for version in replica::versions(host, &self.id).await.unwrap() {
                shown.push((
                    version.name,
                    super::tab::shown(&replica::load_version(host, &self.id, version.id).await.unwrap()),
                ));
            }
            shown
        })
    }
}

#[track_caller]
pub fn until(people: &mut [&mut Person], what: &str, mut holds: impl FnMut(&[&mut Person]) -> bool) {
    let began = Instant::now();
    while !holds(people) {
        let state = |person: &&mut Person| {
            let ledgers = Vec::from_iter(
                person
                    .pages
                    .iter()
                    .map(|page| &page.tab.replica.outline().ledger)
                    .map(|ledger| (ledger.at.room, ledger.waiting.len())),
            );
            format!("{:?} {:?} {ledgers:?}", person.failure(), person.reports.borrow().last())
        };
        assert!(
            began.elapsed() < PATIENCE,
            "it never happens that {what}: {:#?}",
            Vec::from_iter(people.iter().map(state))
        );
        people.iter_mut().for_each(|person| person.pump());
        std::thread::sleep(Duration::from_micros(300));
    }
}

/// Until all are connected and at the same point of the room's log, with nothing waiting. Then they must be equal.
#[track_caller]
pub fn agree(people: &mut [&mut Person]) {
    people.iter_mut().for_each(|person| person.pump());
    until(people, "all agree", |people| {
        let (first, tabs) = (
            people[0].outline().ledger.at.room,
            people.iter().flat_map(|person| &person.pages).map(|page| &page.tab),
        );
        let is_done = |tab: &Tab| {
            tab.status() == SaveStatus::Saved
                && tab.replica.outline().ledger.waiting.is_empty()
                && tab.replica.outline().ledger.at.room == first
        };
        first.is_some() && tabs.into_iter().all(is_done) && people.iter().all(|person| person.is_connected())
    });
    for page in people.iter().flat_map(|person| &person.pages) {
        assert!(page.tab.editor.state() == people[0].editor.state(), "two replicas at the same point differ");
    }
}
