//! One open document, with all that keeps it in step: its replica, its sync client and its file.

use super::binding::Binding;
use super::links::{NativeNetwork, allowed_site};
use super::workshop::Context;
use futures::channel::mpsc::{UnboundedSender, unbounded};
use pixel_duet_core::edit::{Editor, Session};
use pixel_duet_core::error::Result;
use pixel_duet_core::gesture::peers::FileState;
use pixel_duet_core::gesture::{EditorUi, Identity, Peers, Preferences, Presence, Settings};
use pixel_duet_core::replica::{Host, Link, Replica, ReplicaEffect, ReplicaEvent, SaveStatus, carry_out};
use pixel_duet_core::sharing::sync_client::{SyncClient, SyncCommand, SyncEvent};
use pixel_duet_core::sharing::{SyncError, presence};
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
    commands: UnboundedSender<SyncCommand>,
    task: JoinHandle<()>,
    news: Rc<RefCell<Vec<SyncEvent>>>,
    /// What the room was last told of the file.
    shown_file: Option<FileState>,
}

pub struct OpenDocument {
    pub context: Rc<Context>,
    pub ui: EditorUi,
    pub replica: Replica,
    pub binding: Option<Binding>,
    /// For the next result.
    pub warnings: Vec<String>,
    /// `None` until the room has answered.
    pub connection: Option<std::result::Result<(), SyncError>>,
    sync_client: Option<RunningCourier>,
    wake_at: Option<Instant>,
}

impl OpenDocument {
    pub async fn start(context: &Rc<Context>, (replica, editor): (Replica, Editor)) -> Self {
        let mut ui = EditorUi::new(Session::new(editor), Settings::default(), Preferences::default());
        ui.resize_view([1024.0; 2], 1.0, [0.0; 2]);
        let mut open = Self {
            context: Rc::clone(context),
            ui,
            replica,
            binding: None,
            warnings: Vec::new(),
            connection: None,
            sync_client: None,
            wake_at: None,
        };
        open.tell(ReplicaEvent::Opened).await;
        open
    }

    /// Runs the replica until it has nothing more to ask.
    pub async fn tell(&mut self, event: ReplicaEvent) {
        let host: Rc<dyn Host> = self.context.library.clone();
        let mut events = VecDeque::from([event]);
        while let Some(event) = events.pop_front() {
            self.ui.session.editor.now = host.now();
            for effect in self.ui.follow_log(|editor, _| self.replica.handle(editor, event)) {
                match effect {
                    ReplicaEffect::Tell(words) => self.warnings.push(words),
                    ReplicaEffect::CannotRecall(error) => self.warnings.push(error.message),
                    ReplicaEffect::Wake(milliseconds) => {
                        self.wake_at = Some(Instant::now() + Duration::from_millis(milliseconds.into()))
                    }
                    effect => events.extend(carry_out(&host, self.replica.id(), effect).await),
                }
            }
        }
        self.ui.ui_requests.clear();
    }

    /// Takes in whatever has happened elsewhere, and passes on what has happened here.
    pub async fn attend(&mut self) {
        if self.wake_at.take_if(|due| *due <= Instant::now()).is_some() {
            self.tell(ReplicaEvent::Woke).await;
        }
        let position = self.replica.outline().ledger.at.position;
        if self.storage_failure().is_none() {
            self.tell(ReplicaEvent::Poked).await;
        }
        self.follow_file().await;
        self.follow_room(position != self.replica.outline().ledger.at.position);
    }

    pub fn storage_failure(&self) -> Option<String> {
        match self.replica.status(&self.ui.session.editor) {
            SaveStatus::Failed(cause) => Some(cause),
            _ => None,
        }
    }

    /// Why some of its work is in memory alone, if it is.
    pub fn risk_of_loss(&self) -> Option<String> {
        let is_in_file =
            self.binding.as_ref().is_some_and(|binding| binding.holds_all(&self.ui.session.editor));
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

    fn start_sync_client(&mut self, link: Option<Link>) -> Result<RunningCourier> {
        let network = match self.foreign_site() {
            Some(site) if link.is_some() => NativeNetwork::At(allowed_site(&site, &self.context.relays)?),
            _ => NativeNetwork::Own(Rc::clone(&self.context.loopback)),
        };
        let (commands, nudged) = unbounded();
        let news = Rc::<RefCell<Vec<SyncEvent>>>::default();
        let inbox = Rc::clone(&news);
        let library = Rc::clone(&self.context.library);
        let report = Rc::new(move |news| {
            // A moving cursor is no reason to wake.
            if !matches!(news, SyncEvent::Peer { .. }) {
                library.announced.notify_one();
            }
            inbox.borrow_mut().push(news);
        });
        let sync_client = SyncClient::new(&self.context.device(network), self.replica.id(), report);
        let task = spawn_local(sync_client.run(self.context.client_id, nudged));
        Ok(RunningCourier { link, commands, task, news, shown_file: None })
    }

    pub fn follow_room(&mut self, has_grown: bool) {
        let outline = self.replica.outline();
        let sharing = outline.sharing.clone();
        let is_shared = sharing.link.is_some() || outline.ledger.at.room.is_some();
        if self.sync_client.as_ref().map(|sync_client| sync_client.link) != is_shared.then_some(sharing.link)
        {
            self.ui.change_peers(|peers| *peers = Peers::default());
            self.connection = None;
            self.sync_client =
                is_shared.then(|| self.start_sync_client(sharing.link)).transpose().unwrap_or_else(|error| {
                    self.connection = Some(Err(SyncError::Storage(error)));
                    None
                });
        }
        let must_introduce = self.hear_news();
        let has_met_newer = is_shared && self.remember_newer();
        self.ui.session.read_only = sharing.read_only().or(has_met_newer.then_some(NEWER));
        self.ui.session.editor.signature = NAME.into();
        let file = self.binding.as_ref().map(Binding::state);
        if let Some(sync_client) = &mut self.sync_client
            && (has_grown || must_introduce || sync_client.shown_file != file)
        {
            sync_client.shown_file = file.clone();
            let shown =
                Presence { file, ..self.ui.presence(Identity { name: format!("{NAME} agent"), color: 7 }) };
            sync_client.commands.unbounded_send(SyncCommand::Stored).ok();
            sync_client.commands.unbounded_send(SyncCommand::Presence(presence::encode(&shown))).ok();
        }
    }

    /// Whether a newer version has written to the room. The library remembers that, since the room may be out of reach
    /// or slow to answer the next time.
    fn remember_newer(&self) -> bool {
        let key = format!("newer {}", self.replica.id());
        let remembered = self.context.library.fact(&key).unwrap_or(false);
        let is_newer = match &self.connection {
            Some(Err(SyncError::Newer)) => true,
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
        for news in self.sync_client.as_ref().map(|sync_client| sync_client.news.take()).unwrap_or_default() {
            match news {
                SyncEvent::Peer { connection, may_edit, presence } => {
                    must_introduce |= self.ui.hear(connection, may_edit, *presence, now)
                }
                SyncEvent::Left(connection) => self.ui.change_peers(|peers| peers.part_with(connection)),
                SyncEvent::Tell(words) => self.warnings.push(words),
                SyncEvent::Connected => {
                    self.connection = Some(Ok(()));
                    must_introduce = true;
                }
                SyncEvent::Failed(failure) => {
                    self.ui.change_peers(|peers| peers.by_client.clear());
                    self.connection = Some(Err(failure));
                }
            }
        }
        self.ui.change_peers(|peers| peers.forget_silent(now));
        must_introduce
    }

    /// At the program's end: tries once more to save, and gives the room until `deadline` to take the last changes.
    /// Returns what is still not saved.
    pub async fn close(mut self, deadline: Instant) -> Vec<String> {
        self.tell(ReplicaEvent::Poked).await;
        self.retry_file();
        self.attend().await;
        if let Some(RunningCourier { task, commands, .. }) = self.sync_client.take()
            && !self.replica.outline().ledger.waiting.is_empty()
        {
            drop(commands);
            timeout_at(deadline, task).await.ok();
        }
        self.tell(ReplicaEvent::Left).await;
        let name = &self.ui.document().name;
        let lost = self.risk_of_loss().map(|cause| format!("The latest steps of {name} are lost. {cause}"));
        self.unsaved_file().into_iter().chain(lost).collect()
    }
}
