//! The open document, with all that keeps it in step: its replica, its courier and its file.

use super::binding::Binding;
use super::library::Library;
use super::links::{Loopback, Sockets, allowed_site};
use super::root::Root;
use super::{Job, Options};
use crate::agent::studio::Agent;
use crate::edit::{Editor, Session};
use crate::ensure;
use crate::error::Result;
use crate::gesture::{Company, Desk, Identity, Preferences, Settings};
use crate::replica::{Effect, Event, Host, Link, Replica, Status, carry_out, library};
use crate::sharing::courier::{Courier, News, Nudge};
use crate::sharing::{Device, Network, Trouble, presence};
use futures::channel::mpsc::{UnboundedSender, unbounded};
use include_dir::Dir;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;
use tokio::sync::{mpsc, watch};
use tokio::task::{JoinHandle, spawn_local};
use tokio::time::{Instant, sleep, timeout};

/// How often it looks at the file, and for other programs' changes to the library.
const LOOK_EVERY: Duration = Duration::from_millis(150);
/// How long it waits at its end for a room to take its last changes.
const FAREWELL: Duration = Duration::from_secs(2);
/// Others see "Terminal's agent".
const NAME: &str = "Terminal";

struct Errand {
    link: Option<Link>,
    nudges: UnboundedSender<Nudge>,
    task: JoinHandle<()>,
    news: Rc<RefCell<Vec<News>>>,
}

pub struct Workshop {
    pub root: Root,
    pub library: Rc<Library>,
    pub loopback: Rc<Loopback>,
    pub relays: Vec<url::Url>,
    pub seat: u64,
    _seat_lock: Option<std::fs::File>,
    pub desk: Desk,
    pub replica: Replica,
    pub agent: Agent,
    pub binding: Option<Binding>,
    /// For the next result.
    pub warnings: Vec<String>,
    /// `None` until the room has answered.
    pub connection: Option<std::result::Result<(), Trouble>>,
    courier: Option<Errand>,
    wake_at: Option<Instant>,
}

impl Workshop {
    /// It starts on a blank canvas, since the last document may belong to another folder.
    pub async fn start(
        Options { root, port, data, relay }: Options,
        site: &'static Dir<'static>,
    ) -> std::result::Result<Self, String> {
        let (root, data) = (
            Root::open(&root).map_err(|error| format!("cannot open {}: {error}", root.display()))?,
            crate::program::data_folder(data)?,
        );
        let library = Rc::new(Library::open(&data)?);
        let (seat, _seat_lock) = library.take_seat(&data);
        let (replica, editor) = library::blank(&*library, &[], seat);
        let mut desk = Desk::new(Session::new(editor), Settings::default(), Preferences::default());
        desk.resize_view([1024.0; 2], 1.0, [0.0; 2]);
        let loopback =
            Rc::new(Loopback { library: Rc::clone(&library), data, port, site, lock: Default::default() });
        let (agent, binding, warnings, connection, courier, wake_at) = Default::default();
        Ok(Self {
            root,
            library,
            loopback,
            relays: relay,
            seat,
            _seat_lock,
            desk,
            replica,
            agent,
            binding,
            warnings,
            connection,
            courier,
            wake_at,
        })
    }

    /// Answers calls one at a time until stdin closes, and in between follows what others do.
    pub async fn work(&mut self, mut jobs: mpsc::UnboundedReceiver<Job>, closed: watch::Receiver<bool>) {
        loop {
            tokio::select! {
                biased;
                job = jobs.recv() => match job {
                    Some(job) => self.answer(job, closed.clone()).await,
                    None => break,
                },
                () = self.until_due() => self.attend().await,
            }
        }
        self.attend().await;
        if let Some(Errand { task, .. }) =
            self.courier.take().filter(|_| !self.replica.outline().ledger.waiting.is_empty())
        {
            timeout(FAREWELL, task).await.ok();
        }
        self.tell(Event::Left).await;
    }

    pub fn until_due(&self) -> impl Future<Output = ()> + use<> {
        let library = Rc::clone(&self.library);
        async move {
            tokio::select! {
                () = library.announced.notified() => {}
                () = sleep(LOOK_EVERY) => {}
            }
        }
    }

    /// Runs the replica until it has nothing more to ask.
    pub async fn tell(&mut self, event: Event) {
        let (host, mut events): (Rc<dyn Host>, _) = (self.library.clone(), VecDeque::from([event]));
        while let Some(event) = events.pop_front() {
            self.desk.session.editor.now = host.now();
            for effect in self.desk.follow_log(|editor, _| self.replica.handle(editor, event)) {
                match effect {
                    Effect::Tell(words) => self.warnings.push(words),
                    Effect::CannotRecall(error) => self.warnings.push(error.message),
                    Effect::Wake(milliseconds) => {
                        self.wake_at = Some(Instant::now() + Duration::from_millis(milliseconds.into()))
                    }
                    effect => events.extend(carry_out(&host, self.replica.id(), effect).await),
                }
            }
        }
        self.desk.errands.clear();
    }

    /// Takes in whatever has happened elsewhere, and passes on what has happened here.
    pub async fn attend(&mut self) {
        if self.wake_at.take_if(|due| *due <= Instant::now()).is_some() {
            self.tell(Event::Woke).await;
        }
        let position = self.replica.outline().ledger.at.position;
        if self.storage_failure().is_none() {
            self.tell(Event::Poked).await;
        }
        self.follow_file().await;
        self.follow_room(position != self.replica.outline().ledger.at.position);
    }

    pub fn storage_failure(&self) -> Option<String> {
        if let Status::Failed(cause) = self.replica.status(&self.desk.session.editor) {
            Some(cause)
        } else {
            None
        }
    }

    pub fn device(&self, network: Sockets) -> Device {
        Device {
            host: self.library.clone(),
            network: Rc::new(network) as Rc<dyn Network>,
            token: String::new(),
        }
    }

    /// The site of the open document's room, unless that is this program's own.
    pub fn foreign_site(&self) -> Option<String> {
        self.library.fact(&format!("site {}", self.replica.id()))
    }

    fn start_courier(&mut self, link: Option<Link>) -> Result<Errand> {
        let network = match self.foreign_site() {
            Some(site) if link.is_some() => Sockets::At(allowed_site(&site, &self.relays)?),
            _ => Sockets::Own(Rc::clone(&self.loopback)),
        };
        let ((nudges, nudged), news, library) =
            (unbounded(), Rc::<RefCell<Vec<News>>>::default(), Rc::clone(&self.library));
        let inbox = Rc::clone(&news);
        let report = Rc::new(move |news| {
            // A moving cursor is no reason to wake.
            if !matches!(news, News::Peer { .. }) {
                library.announced.notify_one();
            }
            inbox.borrow_mut().push(news);
        });
        let task = spawn_local(
            Courier::new(&self.device(network), self.replica.id(), report).run(self.seat, nudged),
        );
        Ok(Errand { link, nudges, task, news })
    }

    pub fn follow_room(&mut self, has_grown: bool) {
        let outline = self.replica.outline();
        let (sharing, is_shared) =
            (outline.sharing.clone(), outline.sharing.link.is_some() || outline.ledger.at.room.is_some());
        if self.courier.as_ref().map(|courier| courier.link) != is_shared.then_some(sharing.link) {
            self.desk.change_company(|company| *company = Company::default());
            self.connection = None;
            self.courier =
                is_shared.then(|| self.start_courier(sharing.link)).transpose().unwrap_or_else(|error| {
                    self.connection = Some(Err(Trouble::Storage(error)));
                    None
                });
        }
        let (now, mut shows) = (self.library.now(), has_grown);
        for news in self.courier.as_ref().map(|courier| courier.news.take()).unwrap_or_default() {
            match news {
                News::Peer { connection, may_edit, presence } => {
                    shows |= self.desk.hear(connection, may_edit, *presence, now)
                }
                News::Left(connection) => self.desk.change_company(|company| company.part_with(connection)),
                News::Tell(words) => self.warnings.push(words),
                News::Connected => (self.connection, shows) = (Some(Ok(())), true),
                News::Trouble(trouble) => {
                    self.desk.change_company(|company| company.peers.clear());
                    self.connection = Some(Err(trouble));
                }
            }
        }
        self.desk.change_company(|company| company.forget_silent(now));
        self.desk.session.read_only =
            sharing.read_only().or((self.connection == Some(Err(Trouble::Newer))).then_some(Trouble::NEWER));
        self.desk.session.editor.signature = NAME.into();
        if let Some(courier) = self.courier.as_ref().filter(|_| shows) {
            courier.nudges.unbounded_send(Nudge::Stored).ok();
            let shown = self.desk.presence(Identity { name: format!("{NAME} agent"), color: 7 });
            courier.nudges.unbounded_send(Nudge::Presence(presence::encode(&shown))).ok();
        }
    }

    /// It is refused while the open document's work is in memory alone.
    pub async fn ensure_may_leave(&mut self) -> Result<()> {
        self.desk.session.ensure_unpaused()?;
        self.tell(Event::Poked).await;
        let is_in_file = self.binding.as_ref().is_some_and(|binding| {
            let is_whole = binding.trouble.is_none() && binding.shortfall(self.desk.document()).is_none();
            is_whole && binding.holds(&self.desk.session.editor) && self.root.stamp(&binding.path).is_some()
        });
        let failure = self.storage_failure().filter(|_| !is_in_file);
        ensure!(
            failure.is_none(),
            Busy,
            "The open document is not saved. {} Export it, or make room.",
            failure.unwrap_or_default()
        );
        Ok(())
    }

    pub async fn switch_to(&mut self, (replica, editor): (Replica, Editor)) {
        self.tell(Event::Left).await;
        self.desk.open(editor);
        (self.replica, self.binding, self.courier, self.connection, self.wake_at) =
            (replica, None, None, None, None);
        self.tell(Event::Opened).await;
        self.follow_room(true);
    }
}
