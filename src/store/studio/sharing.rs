//! Runs the sync client of the open document, shows who else is in it, and shares it or stops.

use super::documents::Documents;
use super::relay::Relay;
use super::ui::DeskStore;
use super::view::View;
use crate::platform::browser::{Channel, StorageScope, after, now, page, recall, remember, spawn};
use crate::platform::database::NAME;
use crate::store::{Private, keep, put};
use futures::channel::mpsc::{UnboundedSender, unbounded};
use leptos::prelude::*;
use pixel_duet_core::document::Place;
use pixel_duet_core::edit::{Dialog, DocumentEpoch};
use pixel_duet_core::error::Result;
use pixel_duet_core::geometry::{Point, Rect};
use pixel_duet_core::gesture::peers::FileState;
use pixel_duet_core::gesture::{Identity, Peers};
use pixel_duet_core::replica::{Link, Sharing};
use pixel_duet_core::sharing::sync_client::{SyncClient, SyncCommand, SyncEvent};
use pixel_duet_core::sharing::{Device, SyncError, SyncResult, links, presence};
use std::collections::BTreeMap;
use std::rc::Rc;

const ROLL_CALL_MS: i32 = 30_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Connection {
    #[default]
    Connecting,
    Connected,
    Failed(SyncError),
}

/// The file that a program keeps the open document in.
#[derive(Clone, Debug, PartialEq)]
pub enum KeptFile {
    Attended(FileState),
    /// No program that saves the file at this path is in the room.
    Unattended(String),
}

/// Someone else, as far as that seldom changes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Member {
    pub identity: Identity,
    pub place: Place,
    pub may_edit: bool,
    pub selection: Vec<Rect>,
}

#[derive(Default)]
struct State {
    /// The opening, id and link that the sync client is for, and whether the log says that it is shared.
    subject: Option<(DocumentEpoch, String, Option<Link>, bool)>,
    commands: Option<UnboundedSender<SyncCommand>>,
    /// A sync client that was left goes on for a while, and is no longer listened to.
    number: u64,
    shown: Vec<u8>,
    has_met_newer: bool,
    /// Of the file that a program has ever said it keeps the document in.
    file_path: Option<String>,
}

pub struct SharingStore {
    ui: &'static DeskStore,
    view: &'static View,
    documents: &'static Documents,
    relay: &'static Relay,
    state: Private<State>,
    pub sharing: RwSignal<Sharing>,
    pub connection: RwSignal<Connection>,
    /// The changes that this device has saved and the room lacks.
    pub waiting: RwSignal<usize>,
    pub file: RwSignal<Option<KeptFile>>,
    /// By client.
    pub members: RwSignal<BTreeMap<u64, Member>>,
    pub cursors: RwSignal<BTreeMap<u64, Point>>,
    pub followed: RwSignal<Option<u64>>,
    /// Whether the relay is being asked to share, stop or reset, and why that last failed.
    pub is_asking: RwSignal<bool>,
    pub refusal: RwSignal<Option<String>>,
}

impl SharingStore {
    pub(super) fn new(
        ui: &'static DeskStore,
        view: &'static View,
        documents: &'static Documents,
        relay: &'static Relay,
    ) -> &'static Self {
        let (sharing, connection, waiting, members, cursors, followed, is_asking, refusal) =
            Default::default();
        let state = Private::new(State::default());
        let store = keep(Self {
            ui,
            view,
            documents,
            relay,
            state,
            sharing,
            connection,
            waiting,
            file: Default::default(),
            members,
            cursors,
            followed,
            is_asking,
            refusal,
        });
        documents.heard.listen(|()| store.follow_document());
        view.painted.listen(|()| store.show_presence(false));
        ui.changed.listen(|()| {
            // A hidden tab paints nothing, and Pause can change there too.
            if page().hidden() {
                store.show_presence(false);
            }
        });
        relay.changed.listen(|()| store.command(SyncCommand::Reconnect));
        Channel::open(NAME).listen(move |id| {
            if id.is_none_or(|id| id == documents.id()) {
                store.command(SyncCommand::Stored);
            }
        });
        store.follow_document();
        store
    }

    fn command(&self, command: SyncCommand) {
        if let Some(commands) = &self.state.borrow().commands {
            commands.unbounded_send(command).ok();
        }
    }

    fn follow_document(&'static self) {
        let (sharing, is_in_room, waiting) = self.documents.outline(|outline| {
            (outline.sharing.clone(), outline.ledger.at.room.is_some(), outline.ledger.waiting.len())
        });
        let is_shared = is_in_room || sharing.link.is_some();
        let subject =
            Some((self.ui.look(|ui| ui.session.epoch), self.documents.id(), sharing.link, is_shared));
        if self.state.borrow().subject != subject {
            let number = self.state.borrow().number + 1;
            *self.state.borrow() = State { subject, number, ..State::default() };
            if is_shared {
                self.state.borrow().file_path = recall(StorageScope::Site, &self.file_key());
            }
            self.change_peers(|peers| *peers = Peers::default());
            put(self.connection, Connection::Connecting);
            if is_shared {
                self.start_sync_client(number);
            }
        }
        let session = &mut self.ui.ui().session;
        session.read_only =
            sharing.read_only().or(self.state.borrow().has_met_newer.then_some(SyncError::NEWER));
        session.editor.signature =
            if sharing.is_handed_out { self.relay.identity.get_untracked().name } else { String::new() };
        put(self.sharing, sharing);
        put(self.waiting, waiting);
    }

    fn start_sync_client(&'static self, number: u64) {
        let Ok(device) = self.relay.device() else {
            return put(self.connection, Connection::Failed(SyncError::Unreachable));
        };
        let (sender, commands) = unbounded();
        let report = Rc::new(move |news| match news {
            SyncEvent::Tell(words) => self.ui.notices.warn(words),
            news if self.state.borrow().number == number => self.hear(news),
            _ => {}
        });
        spawn(SyncClient::new(&device, &self.documents.id(), report).run(self.documents.client_id, commands));
        self.state.borrow().commands = Some(sender);
        self.show_presence(true);
        self.call_roll(number);
    }

    fn call_roll(&'static self, number: u64) {
        after(ROLL_CALL_MS, move || {
            if self.state.borrow().number == number {
                self.change_peers(|peers| peers.forget_silent(now()));
                self.call_roll(number);
            }
        });
    }

    fn hear(&'static self, news: SyncEvent) {
        match news {
            SyncEvent::Connected => {
                // Whoever is there answers a newcomer.
                self.change_peers(|peers| peers.by_client.clear());
                self.show_presence(true);
                put(self.connection, Connection::Connected);
            }
            SyncEvent::Failed(failure) => {
                self.state.borrow().has_met_newer |= failure == SyncError::Newer;
                self.change_peers(|peers| peers.by_client.clear());
                put(self.connection, Connection::Failed(failure));
                self.follow_document();
            }
            SyncEvent::Peer { connection, may_edit, presence } => {
                let place = self.ui.look(|ui| ui.session.place);
                let is_new = self.ui.ui().hear(connection, may_edit, *presence, now());
                if is_new {
                    self.show_presence(true);
                }
                if self.ui.look(|ui| ui.session.place != place) {
                    self.ui.publish();
                }
                self.publish();
            }
            SyncEvent::Left(connection) => self.change_peers(|peers| peers.part_with(connection)),
            SyncEvent::Tell(_) => {}
        }
    }

    fn change_peers(&self, change: impl FnOnce(&mut Peers)) {
        self.ui.ui().change_peers(change);
        self.publish();
    }

    fn publish(&self) {
        self.ui.publish_view();
        let ui = self.ui.ui();
        let peers = || {
            ui.peers().by_client.iter().map(|(client_id, peer)| (*client_id, &peer.presence, peer.may_edit))
        };
        let members = peers().map(|(client_id, presence, may_edit)| {
            (
                client_id,
                Member {
                    identity: presence.identity.clone(),
                    place: presence.place,
                    may_edit,
                    selection: presence.selection.clone(),
                },
            )
        });
        put(self.members, members.collect());
        put(
            self.cursors,
            peers().filter_map(|(client_id, presence, _)| Some((client_id, presence.cursor?))).collect(),
        );
        put(self.followed, ui.peers().followed);
        let attended = ui.peers().file().cloned();
        drop(ui);
        self.publish_file(attended);
    }

    fn file_key(&self) -> String {
        format!("pixel-duet:file:v1:{}", self.documents.id())
    }

    /// The path is remembered, so that after a reload the page still knows that a file is missing its program.
    fn publish_file(&self, attended: Option<FileState>) {
        let known = self.state.borrow().file_path.clone();
        if let Some(FileState { path, .. }) =
            attended.as_ref().filter(|file| Some(&file.path) != known.as_ref())
        {
            remember(StorageScope::Site, &self.file_key(), path);
            self.state.borrow().file_path = Some(path.clone());
        }
        put(self.file, attended.map(KeptFile::Attended).or(known.map(KeptFile::Unattended)));
    }

    /// Without `insists`, only what is new, and only in company.
    fn show_presence(&self, insists: bool) {
        put(self.followed, self.ui.look(|ui| ui.peers().followed));
        if self.state.borrow().commands.is_none()
            || (!insists && self.members.with_untracked(BTreeMap::is_empty))
        {
            return;
        }
        let bytes = presence::encode(&self.ui.ui().presence(self.relay.identity.get_untracked()));
        if std::mem::replace(&mut self.state.borrow().shown, bytes.clone()) != bytes || insists {
            self.command(SyncCommand::Presence(bytes));
        }
    }

    pub fn change_identity(&'static self, change: impl FnOnce(&mut Identity)) {
        self.relay.change_identity(change);
        self.follow_document();
        self.view.request_paint();
    }

    pub fn follow(&'static self, client_id: u64) {
        self.ui.update_ui(|ui| ui.follow_peer(client_id));
        self.publish();
    }

    /// Opens the dialog, and shares the document if it is not yet.
    pub fn share(&'static self) {
        self.ui.open_dialog(Dialog::Share);
        self.make_links();
    }

    pub fn make_links(&'static self) {
        put(self.refusal, None);
        if self.relay.exists() && !self.sharing.get_untracked().is_handed_out {
            self.documents.keep();
            self.ask(links::share);
        }
    }

    pub fn stop(&'static self) {
        self.ask(links::stop);
    }

    pub fn reset(&'static self) {
        self.ask(links::reset);
    }

    fn ask(&'static self, request: impl AsyncFnOnce(&Device, &str) -> SyncResult<()> + 'static) {
        if self.is_asking.try_update(|is_asking| std::mem::replace(is_asking, true)) != Some(false) {
            return;
        }
        let id = self.documents.id();
        put(self.refusal, None);
        spawn(async move {
            self.documents.until_saved().await;
            let done: Result<()> = self.relay.ask(async |device| request(device, &id).await).await;
            self.documents.catch_up().await;
            put(self.refusal, done.err().map(|error| error.message));
            put(self.is_asking, false);
        });
    }
}
