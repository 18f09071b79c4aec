//! What the person asks of the relay for one document: sharing it, stopping that, and how they appear to others.

use super::{Ports, Workspace, WorkspaceState};
use crate::edit::Dialog;
use crate::error;
use crate::error::Result;
use crate::gesture::{EditorUi, Identity, Offer};
use crate::sharing::sync_client::SyncCommand;
use crate::sharing::{Device, Network, SyncError, SyncResult, links};
use pixel_duet_protocol::Refusal;
use std::rc::Rc;

const IDENTITY_KEY: &str = "identity";
const TOKEN_KEY: &str = "room-token";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RelayRequest {
    pub is_running: bool,
    /// Why the last one failed.
    pub refusal: Option<String>,
}

impl RelayRequest {
    /// `false` if one is running already, as after a double click.
    pub(super) fn begin(&mut self) -> bool {
        self.refusal = None;
        !std::mem::replace(&mut self.is_running, true)
    }

    pub(super) fn end(&mut self, result: Result<()>) {
        *self = Self { is_running: false, refusal: result.err().map(|error| error.message) };
    }
}

pub(super) fn stored_identity(ports: &Ports) -> Option<Identity> {
    ports.settings.get(IDENTITY_KEY)
}

impl WorkspaceState {
    /// This device at the shell's own relay. The person's name is stored from the moment that others may see it.
    pub(super) fn device(&self) -> Result<Device> {
        let device = self.unnamed_device()?;
        if self.ports.has_screen() {
            self.ports.settings.set(IDENTITY_KEY, &self.identity);
        }
        Ok(device)
    }

    /// For what shows the person to nobody.
    pub(super) fn unnamed_device(&self) -> Result<Device> {
        let relay = self.ports.relay.clone();
        let (host, network) =
            relay.ok_or_else(|| error!(NotFound, "This site has no relay, which sharing needs."))?;
        Ok(Device { host, network, token: self.ports.settings.get(TOKEN_KEY).unwrap_or_default() })
    }

    /// This device at another site's relay, which is not told the token.
    pub(super) fn device_on(&self, network: Rc<dyn Network>) -> Device {
        Device { host: Rc::clone(&self.ports.host), network, token: String::new() }
    }

    /// The site of a document's room, unless that is the shell's own.
    pub(super) fn foreign_site(&self, id: &str) -> Option<String> {
        self.ports.settings.get(&format!("site {id}"))
    }

    pub(super) fn reconnect(&mut self) {
        for document in self.documents() {
            document.room.command(SyncCommand::Reconnect);
        }
        self.restart_library_sync();
        self.look_at_revocations();
    }
}

impl Workspace {
    pub fn has_relay(&self) -> bool {
        self.ports().relay.is_some()
    }

    pub fn set_token(&self, token: &str) {
        self.ports().settings.set(TOKEN_KEY, &token.trim());
        self.update(WorkspaceState::reconnect);
    }

    pub fn change_identity(&self, change: impl FnOnce(&mut Identity)) {
        self.update(|state| {
            change(&mut state.identity);
            state.ports.settings.set(IDENTITY_KEY, &state.identity);
            state.show_presence(state.active.key, false);
        });
    }

    /// Opens the Share dialog, and shares the active document if it is not yet.
    pub fn share(&self) {
        if self.read(|state| state.active.remote.is_some()) {
            return self.make_links();
        }
        self.update_ui(|ui| ui.open_dialog(Dialog::Share));
        self.make_links();
    }

    pub fn make_links(&self) {
        if self.read(|state| state.active.remote.is_some()) {
            self.update_ui(EditorUi::hand_back);
            if !self.has_relay() {
                return self.say("This page makes no links. To share the sprite, run “pixel-duet serve” and import the file there.");
            }
            let text = "A file has no link. Share a copy, or let an agent work in its folder.".into();
            return self.update(|state| state.offer(text, Offer::Copy(state.ui().document().clone())));
        }
        self.update(|state| state.share_request.refusal = None);
        if self.has_relay() && !self.read(|state| state.sharing().is_handed_out) {
            self.keep_document();
            let lazy = self.lazy();
            self.change_sharing(async |device, id| (lazy.await?.share)(device, id).await);
        }
    }

    pub fn stop_sharing(&self) {
        self.change_sharing(links::stop);
    }

    pub fn reset_links(&self) {
        self.change_sharing(links::reset);
    }

    fn change_sharing(&self, request: impl AsyncFnOnce(&Device, &str) -> SyncResult<()> + 'static) {
        if !self.update(|state| state.share_request.begin()) {
            return;
        }
        let id = self.read(|state| state.document_id().to_owned());
        self.spawn(async move |workspace| {
            workspace.until_saved().await;
            let result = workspace.ask_relay(async |device| request(device, &id).await).await;
            workspace.catch_up(workspace.active_key()).await;
            workspace.update(|state| state.share_request.end(result));
        });
    }

    /// Does something at the relay for the person, and notes whether it wants a token for that.
    pub(super) async fn ask_relay<T>(
        &self,
        request: impl AsyncFnOnce(&Device) -> SyncResult<T>,
    ) -> Result<T> {
        let result = request(&self.read(WorkspaceState::device)?).await;
        self.update(|state| {
            state.wants_token = matches!(result, Err(SyncError::Refused(Refusal::NeedsToken)))
        });
        Ok(result?)
    }
}
