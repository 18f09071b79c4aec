//! One open document, with all that keeps it in step: its replica, its courier and its file.

use super::binding::Binding;
use super::links::{Sockets, allowed_site};
use super::workshop::Context;
use futures::channel::mpsc::{UnboundedSender, unbounded};
use pixel_duet_core::edit::{Editor, Session};
use pixel_duet_core::error::Result;
use pixel_duet_core::gesture::company::FileState;
use pixel_duet_core::gesture::{Company, Desk, Identity, Preferences, Presence, Settings};
use pixel_duet_core::replica::{Effect, Event, Host, Link, Replica, Status, carry_out};
use pixel_duet_core::sharing::courier::{Courier, News, Nudge};
use pixel_duet_core::sharing::{Trouble, presence};
use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;
use tokio::task::{JoinHandle, spawn_local};
use tokio::time::{Instant, timeout_at};

/// Others see "Terminal's agent".
const NAME: &str = "Terminal";
const NEWER: &str =
    "Someone in this document uses a newer Pixel Duet, so it is read-only here. Update this program.";

struct RunningCourier {
    link: Option<Link>,
    nudges: UnboundedSender<Nudge>,
    task: JoinHandle<()>,
    news: Rc<RefCell<Vec<News>>>,
    /// What the room was last told of the file.
    shown_file: Option<FileState>,
}

pub struct OpenDocument {
    pub context: Rc<Context>,
    pub desk: Desk,
    pub replica: Replica,
    pub binding: Option<Binding>,
    /// For the next result.
    pub warnings: Vec<String>,
    /// `None` until the room has answered.
    pub connection: Option<std::result::Result<(), Trouble>>,
    courier: Option<RunningCourier>,
    wake_at: Option<Instant>,
}

impl OpenDocument {
    pub async fn start(context: &Rc<Context>, (replica, editor): (Replica, Editor)) -> Self {
        let mut desk = Desk::new(Session::new(editor), Settings::default(), Preferences::default());
        desk.resize_view([1024.0; 2], 1.0, [0.0; 2]);
        let mut open = Self {
            context: Rc::clone(context),
            desk,
            replica,
            binding: None,
            warnings: Vec::new(),
            connection: None,
            courier: None,
            wake_at: None,
        };
        open.tell(Event::Opened).await;
        open
    }

    /// Runs the replica until it has nothing more to ask.
    pub async fn tell(&mut self, event: Event) {
        let host: Rc<dyn Host> = self.context.library.clone();
        let mut events = VecDeque::from([event]);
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
        match self.replica.status(&self.desk.session.editor) {
            Status::Failed(cause) => Some(cause),
            _ => None,
        }
    }

    /// Why some of its work is in memory alone, if it is.
    pub fn risk_of_loss(&self) -> Option<String> {
        let is_in_file =
            self.binding.as_ref().is_some_and(|binding| binding.holds_all(&self.desk.session.editor));
        self.storage_failure().filter(|_| !is_in_file)
    }

    /// Whether its file still needs this program once the agent has moved on: it lacks steps, or a person may draw.
    pub fn is_needed_for_file(&self) -> bool {
        let is_linked = self.replica.outline().sharing.link.is_some();
        self.binding.is_some() && (is_linked || self.unsaved_file().is_some())
    }

    /// The site of its room, unless that is this program's own.
    pub fn foreign_site(&self) -> Option<String> {
        self.context.library.fact(&format!("site {}", self.replica.id()))
    }

    fn start_courier(&mut self, link: Option<Link>) -> Result<RunningCourier> {
        let network = match self.foreign_site() {
            Some(site) if link.is_some() => Sockets::At(allowed_site(&site, &self.context.relays)?),
            _ => Sockets::Own(Rc::clone(&self.context.loopback)),
        };
        let (nudges, nudged) = unbounded();
        let news = Rc::<RefCell<Vec<News>>>::default();
        let inbox = Rc::clone(&news);
        let library = Rc::clone(&self.context.library);
        let report = Rc::new(move |news| {
            // A moving cursor is no reason to wake.
            if !matches!(news, News::Peer { .. }) {
                library.announced.notify_one();
            }
            inbox.borrow_mut().push(news);
        });
        let courier = Courier::new(&self.context.device(network), self.replica.id(), report);
        let task = spawn_local(courier.run(self.context.seat, nudged));
        Ok(RunningCourier { link, nudges, task, news, shown_file: None })
    }

    pub fn follow_room(&mut self, has_grown: bool) {
        let outline = self.replica.outline();
        let sharing = outline.sharing.clone();
        let is_shared = sharing.link.is_some() || outline.ledger.at.room.is_some();
        if self.courier.as_ref().map(|courier| courier.link) != is_shared.then_some(sharing.link) {
            self.desk.change_company(|company| *company = Company::default());
            self.connection = None;
            self.courier =
                is_shared.then(|| self.start_courier(sharing.link)).transpose().unwrap_or_else(|error| {
                    self.connection = Some(Err(Trouble::Storage(error)));
                    None
                });
        }
        let must_introduce = self.hear_news();
        let has_met_newer = is_shared && self.remember_newer();
        self.desk.session.read_only = sharing.read_only().or(has_met_newer.then_some(NEWER));
        self.desk.session.editor.signature = NAME.into();
        let file = self.binding.as_ref().map(Binding::state);
        if let Some(courier) = &mut self.courier
            && (has_grown || must_introduce || courier.shown_file != file)
        {
            courier.shown_file = file.clone();
            let shown =
                Presence { file, ..self.desk.presence(Identity { name: format!("{NAME} agent"), color: 7 }) };
            courier.nudges.unbounded_send(Nudge::Stored).ok();
            courier.nudges.unbounded_send(Nudge::Presence(presence::encode(&shown))).ok();
        }
    }

    /// Whether a newer version has written to the room. The library remembers that, since the room may be out of reach
    /// or slow to answer the next time.
    fn remember_newer(&self) -> bool {
        let key = format!("newer {}", self.replica.id());
        let remembered = self.context.library.fact(&key).unwrap_or(false);
        let is_newer = match &self.connection {
            Some(Err(Trouble::Newer)) => true,
            Some(Ok(())) => false,
            _ => remembered,
        };
        if is_newer != remembered {
            self.context.library.note(&key, &is_newer);
        }
        is_newer
    }

    /// Returns whether someone has yet to hear that this program is in the room.
    fn hear_news(&mut self) -> bool {
        let now = self.context.library.now();
        let mut must_introduce = false;
        for news in self.courier.as_ref().map(|courier| courier.news.take()).unwrap_or_default() {
            match news {
                News::Peer { connection, may_edit, presence } => {
                    must_introduce |= self.desk.hear(connection, may_edit, *presence, now)
                }
                News::Left(connection) => self.desk.change_company(|company| company.part_with(connection)),
                News::Tell(words) => self.warnings.push(words),
                News::Connected => {
                    self.connection = Some(Ok(()));
                    must_introduce = true;
                }
                News::Trouble(trouble) => {
                    self.desk.change_company(|company| company.peers.clear());
                    self.connection = Some(Err(trouble));
                }
            }
        }
        self.desk.change_company(|company| company.forget_silent(now));
        must_introduce
    }

    /// At the program's end: tries once more to save, and gives the room until `deadline` to take the last changes.
    /// Returns what is still not saved.
    pub async fn close(mut self, deadline: Instant) -> Vec<String> {
        self.tell(Event::Poked).await;
        self.retry_file();
        self.attend().await;
        if let Some(RunningCourier { task, nudges, .. }) = self.courier.take()
            && !self.replica.outline().ledger.waiting.is_empty()
        {
            drop(nudges);
            timeout_at(deadline, task).await.ok();
        }
        self.tell(Event::Left).await;
        let name = &self.desk.document().name;
        let lost = self.risk_of_loss().map(|cause| format!("The latest steps of {name} are lost. {cause}"));
        self.unsaved_file().into_iter().chain(lost).collect()
    }
}
