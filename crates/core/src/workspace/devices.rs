//! Keeps the library the same on the person's devices, and takes in the links that they open.

use super::{Effect, Event, Notice, RelayRequest, Workspace, WorkspaceState};
use crate::edit::{Actor, Dialog};
use crate::error;
use crate::error::Result;
use crate::replica::Link;
use crate::sharing::library_sync::{self, LibrarySyncEvent};
use crate::sharing::{Invitation, SyncError, links, membership, revocations};
use futures::FutureExt;
use futures::channel::mpsc::{UnboundedSender, unbounded};
use futures::future::RemoteHandle;
use pixel_duet_protocol::Refusal;
use std::collections::BTreeSet;
use std::rc::Rc;

const LIBRARY_KEY: &str = "library";
/// Changed documents are gathered for this long. An open one's strokes travel at once, by its own sync client.
const GATHER_MS: u32 = 1000;

#[derive(Default)]
pub struct DeviceSync {
    /// The library's, while sync is on.
    pub key: Option<Link>,
    /// That of a device link which the person has opened, and not yet agreed to.
    pub offered: Option<Link>,
    pub status: LibrarySyncEvent,
    pub request: RelayRequest,
    /// Why the link that the person opened did not work.
    pub link_failure: Option<String>,
    /// The way to tell the task of changed documents. Dropping its handle ends it wherever it is.
    running: Option<(UnboundedSender<String>, RemoteHandle<()>)>,
    changed: BTreeSet<String>,
    /// Wakes the task that keeps stopped rooms stopped, which runs with sync off too.
    revoking: Option<UnboundedSender<()>>,
}

impl DeviceSync {
    /// Whether the key has been replaced on another device.
    pub fn is_shut_out(&self) -> bool {
        self.status == LibrarySyncEvent::ShutOut && !self.request.is_running
    }

    pub(super) fn send_changes(&mut self) {
        for id in std::mem::take(&mut self.changed) {
            if let Some((changes, _)) = &self.running {
                changes.unbounded_send(id).ok();
            }
        }
    }
}

impl WorkspaceState {
    pub(super) fn start_device_sync(&mut self) {
        self.follow_library_key();
        self.look_at_revocations();
        // With sync on, its task empties the bin on every device.
        if self.devices.key.is_none() {
            let host = Rc::clone(&self.ports.host);
            self.spawn(async move { links::empty_bin(&*host).await.ok().and(None) });
        }
    }

    /// Turns sync on or off, as the stored key says.
    pub(super) fn follow_library_key(&mut self) {
        let stored: Option<Link> = self.ports.settings.get(LIBRARY_KEY).flatten();
        if self.ports.relay.is_some() && self.devices.key != stored {
            self.devices.key = stored;
            self.restart_library_sync();
        }
    }

    pub(super) fn restart_library_sync(&mut self) {
        self.devices.status = LibrarySyncEvent::Working;
        self.devices.running = None;
        let Some(key) = self.devices.key else { return };
        let Ok(device) = self.device() else { return };
        let events = self.events.clone();
        let report = Rc::new(move |event| events.unbounded_send(Event::Devices(event)).unwrap_or(()));
        let (changes, received) = unbounded();
        let ports = Rc::clone(&self.ports);
        let (task, handle) = async move {
            (ports.until_lazy_features().await.sync_library)(&device, key, received, report).await
        }
        .remote_handle();
        (self.ports.spawn)(Box::pin(task));
        self.devices.running = Some((changes, handle));
    }

    fn set_library_key(&mut self, key: Option<Link>) {
        self.ports.settings.set(LIBRARY_KEY, &key);
        self.devices.offered = None;
        self.follow_library_key();
    }

    pub(super) fn look_at_revocations(&mut self) {
        if let Some(wake) = &self.devices.revoking {
            wake.unbounded_send(()).ok();
        } else if let Ok(device) = self.unnamed_device() {
            let (wake, woken) = unbounded();
            self.devices.revoking = Some(wake);
            (self.ports.spawn)(Box::pin(async move { revocations::run(&device, woken).await }));
        }
    }

    pub(super) fn gather_change(&mut self, id: String) {
        if id == revocations::ID {
            self.look_at_revocations();
        } else if self.devices.running.is_some()
            && self.devices.changed.insert(id)
            && self.devices.changed.len() == 1
        {
            self.send_after(GATHER_MS, Event::ChangesGathered);
        }
    }

    pub(super) fn hear_devices(&mut self, event: LibrarySyncEvent) {
        match event {
            LibrarySyncEvent::Tell(words) => self.notify(Notice::warning(words)),
            LibrarySyncEvent::Changed => self.emit(Effect::Outdated(Dialog::Library)),
            status => {
                self.wants_token =
                    status == LibrarySyncEvent::Failed(SyncError::Refused(Refusal::NeedsToken));
                self.devices.status = status;
            }
        }
    }
}

impl Workspace {
    pub fn open_sync_dialog(&self) {
        self.update(|state| {
            state.devices.offered = None;
            state.devices.request.refusal = None;
            state.update_ui(|ui| ui.open_dialog(Dialog::Sync));
        });
    }

    /// Syncs with the key that the request gives.
    fn request_key(&self, request: impl AsyncFnOnce(&Self) -> Result<Link> + 'static) {
        if self.update(|state| state.devices.request.begin()) {
            self.spawn(async |workspace| {
                let key = request(workspace).await;
                workspace.update(|state| {
                    let result = key.map(|key| state.set_library_key(Some(key)));
                    state.devices.request.end(result);
                });
            });
        }
    }

    /// Starts a new library.
    pub fn turn_on_sync(&self) {
        self.request_key(async |workspace| workspace.ask_relay(library_sync::found).await);
    }

    /// The documents stay, here and on the other devices.
    pub fn turn_off_sync(&self) {
        let key = self.read(|state| state.devices.key);
        self.update(|state| state.set_library_key(None));
        if let Some((key, device)) = key.zip(self.read(WorkspaceState::device).ok()) {
            self.in_turn(async move |_| membership::leave(&*device.host, key).await);
        }
        self.update_ui(|ui| ui.open_dialog(Dialog::Library));
    }

    pub fn replace_key(&self) {
        let Some(old) = self.read(|state| state.devices.key) else { return };
        self.request_key(async move |workspace| {
            let new = workspace.ask_relay(async |device| membership::replace_key(device, old).await).await?;
            workspace.say("The key is new. Add your other devices again, and save a new recovery file.");
            Ok(new)
        });
    }

    async fn ensure_library_exists(&self, key: Link) -> Result<()> {
        match self.ask_relay(async |device| Ok(library_sync::find(device, key).await)).await? {
            Err(SyncError::Refused(Refusal::Missing)) => Err(error!(
                NotFound,
                "The relay has no library for that link. Copy it again from a device that syncs."
            )),
            Err(SyncError::Refused(Refusal::Stopped)) => Err(error!(
                NotFound,
                "That library's key has been replaced. Get a new link from the device that replaced it."
            )),
            found => Ok(found?),
        }
    }

    /// Joins the library that was offered.
    pub fn accept_library(&self) {
        let Some(key) = self.read(|state| state.devices.offered) else { return };
        self.request_key(async move |workspace| {
            workspace.ensure_library_exists(key).await?;
            workspace.update_ui(|ui| ui.open_dialog(Dialog::Library));
            Ok(key)
        });
    }

    /// From a recovery file, or a link that was typed or pasted.
    pub fn offer_library(&self, text: &str) {
        self.update(|WorkspaceState { devices, .. }| {
            devices.request.refusal = match Invitation::find_in(text) {
                Some(Ok(Invitation::Library(key))) => {
                    devices.offered = Some(key);
                    None
                }
                Some(Err(error)) => Some(error.message),
                _ => Some("That is no device link or recovery file.".into()),
            };
        });
    }

    pub fn save_recovery_file(&self, device_link: &str) {
        let text = format!(
            "Pixel Duet recovery file\n\nOpen this link on any device to get your library. Whoever has it can read and change all of it.\n\n{device_link}\n"
        );
        self.download_text("pixel-duet-recovery.txt", "text/plain", text);
    }

    /// Opens the document or library that a link leads to. Text that holds no link is ignored.
    pub fn open_link(&self, text: &str) {
        let Some(invitation) = Invitation::find_in(text) else { return };
        self.update(|state| state.devices.link_failure = None);
        self.switching(false, async move |workspace| {
            let opened =
                async { (workspace.lazy().await?.follow_invitation)(workspace, invitation?).await }.await;
            match opened {
                Ok(()) => workspace.dismiss_link(),
                Err(error) => workspace.update(|state| state.devices.link_failure = Some(error.message)),
            }
            Ok(())
        });
    }

    pub fn dismiss_link(&self) {
        self.update(|state| {
            state.devices.link_failure = None;
            state.emit(Effect::LinkDone);
        });
    }

    pub(super) async fn follow_invitation(&self, invitation: Invitation) -> Result<()> {
        match invitation {
            Invitation::Document(link) => {
                let id = self.ask_relay(async |device| links::join(device, link).await).await?;
                self.open(&id, Actor::Person).await?;
                self.catch_up(self.active_key()).await;
            }
            Invitation::Library(key) => {
                self.ensure_library_exists(key).await?;
                self.update(|state| {
                    // Whoever made the link gets all that is ever drawn here, so even an empty device asks first.
                    let is_new = state.devices.key != Some(key);
                    state.devices.offered = is_new.then_some(key);
                    state.update_ui(|ui| ui.open_dialog(if is_new { Dialog::Sync } else { Dialog::Library }));
                });
            }
        }
        Ok(())
    }
}
