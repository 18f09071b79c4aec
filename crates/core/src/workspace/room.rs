//! Connects an open document to its room while it is shared, and keeps track of who else is there.

use super::folder::FileStatus;
use super::{Event, WorkspaceState};
use crate::document::Place;
use crate::error::Result;
use crate::geometry::Rect;
use crate::gesture::peers::FileState;
use crate::gesture::{Identity, Peers, Presence};
use crate::replica::{Link, Sharing};
use crate::sharing::sync_client::{SyncClient, SyncCommand, SyncEvent};
use crate::sharing::{Device, SyncError, presence};
use futures::channel::{mpsc, oneshot};
use std::collections::BTreeMap;
use std::rc::Rc;

const ROLL_CALL_MS: u32 = 30_000;
/// With no person here, others see "Terminal's agent".
const HEADLESS_NAME: &str = "Terminal";
const HEADLESS_COLOR: u8 = 7;
const NEWER_THAN_PROGRAM: &str =
    "Someone in this document uses a newer Pixel Duet, so it is read-only here. Update this program.";

#[derive(Clone, Debug, Default, PartialEq)]
pub enum ConnectionState {
    #[default]
    Connecting,
    Connected,
    Failed(SyncError),
}

/// The file that a program keeps the active document in.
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
pub struct RoomState {
    pub connection: ConnectionState,
    /// The document's id and link while it is shared. When they change, so does the client.
    subject: Option<(String, Option<Link>)>,
    client: Option<RunningClient>,
    /// The presence that was sent last.
    shown: Vec<u8>,
    /// Whether a newer version has written to the room. It is stored, since the room may be out of reach next time.
    has_met_newer: bool,
    /// Of the file that a program has said it keeps the document in. It is stored, so that a missing program shows.
    file_path: Option<String>,
}

/// Once this is dropped, the client goes on until the room has every change, but is no longer listened to.
struct RunningClient {
    number: u64,
    commands: mpsc::UnboundedSender<SyncCommand>,
    ended: oneshot::Receiver<()>,
}

impl RoomState {
    pub fn command(&self, command: SyncCommand) {
        if let Some(client) = &self.client {
            client.commands.unbounded_send(command).ok();
        }
    }

    /// The result resolves when the client has ended.
    pub fn leave(&mut self) -> Option<oneshot::Receiver<()>> {
        self.client.take().map(|client| client.ended)
    }
}

impl WorkspaceState {
    /// Of the active document, as are the next few.
    pub fn sharing(&self) -> Sharing {
        // A folder's document is in no room of this page's, whatever link an agent has made for it.
        if self.active.remote.is_some() {
            Sharing::default()
        } else {
            self.active.replica.outline().sharing.clone()
        }
    }

    pub fn connection(&self) -> &ConnectionState {
        &self.active.room.connection
    }

    /// How many changes this device has saved that the room lacks.
    pub fn waiting_changes(&self) -> usize {
        self.active.replica.outline().ledger.waiting.len()
    }

    /// By client id.
    pub fn members(&self) -> BTreeMap<u64, Member> {
        let mut members = BTreeMap::new();
        for (client_id, peer) in &self.ui().peers().by_client {
            let Presence { identity, place, selection, .. } = &peer.presence;
            let member = Member {
                identity: identity.clone(),
                place: *place,
                may_edit: peer.may_edit,
                selection: selection.clone(),
            };
            members.insert(*client_id, member);
        }
        members
    }

    pub fn kept_file(&self) -> Option<KeptFile> {
        if let Some(remote) = &self.active.remote {
            let FileStatus { path, failure, .. } = remote.status.clone();
            return Some(KeptFile::Attended(FileState { path, failure }));
        }
        let attended = self.ui().peers().file().cloned().map(KeptFile::Attended);
        attended.or(self.active.room.file_path.clone().map(KeptFile::Unattended))
    }

    /// Starts or stops the document's sync client as its log says, and sets what follows from being shared.
    pub(super) fn follow_room(&mut self, key: u64) {
        let has_screen = self.ports.has_screen();
        let name = self.identity.name.clone();
        let is_shown = key == self.active.key || self.is_beside(key);
        let Some(document) = self.open_document(key) else { return };
        let log = document.replica.outline();
        let is_shared = log.sharing.link.is_some() || log.ledger.at.room.is_some();
        // Nobody is in a document that only waits in a tab.
        let was_in_room = document.room.subject.is_some();
        let is_present = is_shown || !has_screen || (was_in_room && document.is_needed());
        let subject = (is_shared && is_present && document.remote.is_none())
            .then(|| (document.replica.id().to_owned(), log.sharing.link));
        if document.room.subject != subject {
            let room = subject.map(|(id, link)| self.enter_room(id, link)).unwrap_or_default();
            self.change_peers(key, |peers| *peers = Peers::default());
            if let Some(document) = self.open_document(key) {
                document.room = room;
            }
            self.show_presence(key, true);
        }
        let Some(document) = self.open_document(key) else { return };
        let sharing = &document.replica.outline().sharing;
        let newer = if has_screen { SyncError::NEWER } else { NEWER_THAN_PROGRAM };
        document.ui.session.read_only = sharing.read_only().or(document.room.has_met_newer.then_some(newer));
        document.ui.session.editor.signature = match (has_screen, sharing.is_handed_out) {
            (false, _) => HEADLESS_NAME.into(),
            (true, true) => name,
            (true, false) => String::new(),
        };
        // A screen says when it has painted.
        if !has_screen {
            self.show_presence(key, false);
        }
    }

    /// A link that an agent opened may lead to another site than the shell's own.
    fn device_for(&self, id: &str, link: Option<Link>) -> Result<Device> {
        match self.foreign_site(id).filter(|_| link.is_some()).zip(self.ports.sites.as_ref()) {
            Some((site, sites)) => Ok(self.device_on(sites.connect(&site)?.1)),
            None => self.device(),
        }
    }

    fn enter_room(&mut self, id: String, link: Option<Link>) -> RoomState {
        let mut room = RoomState {
            has_met_newer: self.ports.settings.get(&format!("newer {id}")).unwrap_or(false),
            file_path: self.ports.settings.get(&format!("file {id}")),
            ..RoomState::default()
        };
        match self.device_for(&id, link) {
            Ok(device) => room.client = Some(self.start_client(&device, &id)),
            Err(_) if self.ports.relay.is_none() => {
                room.connection = ConnectionState::Failed(SyncError::Unreachable)
            }
            Err(error) => room.connection = ConnectionState::Failed(SyncError::Storage(error)),
        }
        RoomState { subject: Some((id, link)), ..room }
    }

    fn start_client(&mut self, device: &Device, id: &str) -> RunningClient {
        let number = self.next_number();
        let events = self.events.clone();
        let report = Rc::new(move |event| events.unbounded_send(Event::Room(number, event)).unwrap_or(()));
        let (commands, received) = mpsc::unbounded();
        let (end, ended) = oneshot::channel();
        let client = SyncClient::new(device, id, report);
        let client_id = self.client_id;
        let ports = Rc::clone(&self.ports);
        (self.ports.spawn)(Box::pin(async move {
            (ports.until_lazy_features().await.sync_room)(client, client_id, received).await;
            end.send(()).ok();
        }));
        self.send_after(ROLL_CALL_MS, Event::RollCall(number));
        RunningClient { number, commands, ended }
    }

    fn key_of_client(&self, number: u64) -> Option<u64> {
        let is_its = |client: &RunningClient| client.number == number;
        self.documents()
            .find(|document| document.room.client.as_ref().is_some_and(is_its))
            .map(|document| document.key)
    }

    pub(super) fn call_roll(&mut self, client: u64) {
        let Some(key) = self.key_of_client(client) else { return };
        let now = self.ports.host.now();
        self.change_peers(key, |peers| peers.forget_silent(now));
        self.send_after(ROLL_CALL_MS, Event::RollCall(client));
    }

    pub(super) fn hear_room(&mut self, client: u64, event: SyncEvent) {
        match (event, self.key_of_client(client)) {
            (SyncEvent::Tell(words), _) => self.warn(words),
            (_, None) => {}
            (SyncEvent::Connected, Some(key)) => {
                self.set_connection(key, ConnectionState::Connected);
                // Whoever is there answers a newcomer.
                self.show_presence(key, true);
            }
            (SyncEvent::Failed(failure), Some(key)) => {
                self.set_connection(key, ConnectionState::Failed(failure))
            }
            (SyncEvent::Left(connection), Some(key)) => {
                self.change_peers(key, |peers| peers.part_with(connection))
            }
            (SyncEvent::Peer { connection, may_edit, presence }, Some(key)) => {
                self.hear_peer(key, connection, may_edit, *presence)
            }
        }
    }

    fn hear_peer(&mut self, key: u64, connection: u64, may_edit: bool, presence: Presence) {
        let ports = Rc::clone(&self.ports);
        let Some(document) = self.open_document(key) else { return };
        let place = document.ui.session.place;
        let is_new = document.ui.hear(connection, may_edit, presence, ports.host.now());
        if let Some(FileState { path, .. }) = document.ui.peers().file()
            && document.room.file_path.as_ref() != Some(path)
        {
            ports.settings.set(&format!("file {}", document.replica.id()), path);
            document.room.file_path = Some(path.clone());
        }
        // Following someone can lead to another frame.
        if document.ui.session.place != place {
            self.mark_edited();
        }
        self.is_view_changed = true;
        if is_new {
            self.show_presence(key, true);
        }
    }

    fn set_connection(&mut self, key: u64, connection: ConnectionState) {
        let settings = Rc::clone(&self.ports.settings);
        self.change_peers(key, |peers| peers.by_client.clear());
        let Some(document) = self.open_document(key) else { return };
        let has_met_newer = match connection {
            ConnectionState::Failed(SyncError::Newer) => true,
            ConnectionState::Connected => false,
            _ => document.room.has_met_newer,
        };
        if std::mem::replace(&mut document.room.has_met_newer, has_met_newer) != has_met_newer {
            settings.set(&format!("newer {}", document.replica.id()), &has_met_newer);
        }
        document.room.connection = connection;
    }

    fn change_peers(&mut self, key: u64, change: impl FnOnce(&mut Peers)) {
        if let Some(document) = self.open_document(key) {
            document.ui.change_peers(change);
        }
        self.is_view_changed = true;
    }

    /// Unless it `insists`, this sends only what is new, and only if someone is there to see it.
    pub(super) fn show_presence(&mut self, key: u64, insists: bool) {
        let identity = match self.ports.has_screen() {
            true => self.identity.clone(),
            false => Identity { name: format!("{HEADLESS_NAME} agent"), color: HEADLESS_COLOR },
        };
        let Some(document) = self.open_document(key) else { return };
        if document.room.client.is_none() || (!insists && document.ui.peers().by_client.is_empty()) {
            return;
        }
        let file = document.file.as_ref().map(|binding| binding.state());
        let bytes = presence::encode(&Presence { file, ..document.ui.presence(identity) });
        if std::mem::replace(&mut document.room.shown, bytes.clone()) != bytes || insists {
            document.room.command(SyncCommand::Presence(bytes));
        }
    }
}
