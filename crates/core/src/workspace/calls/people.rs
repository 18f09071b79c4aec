//! The ops by which an agent without a screen meets a person: `link`, `open` with a link, and `wait`.

use super::ToolReply;
use crate::agent::Fields;
use crate::edit::Actor;
use crate::error;
use crate::error::Result;
use crate::replica::{LinkRole, library};
use crate::sharing::{Invitation, RoomKeys, links};
use crate::workspace::{ConnectionState, Sites, Workspace, WorkspaceState};
use futures::channel::oneshot;
use serde_json::Value;

/// A `wait` that has not been answered. It holds no other call up.
pub struct Waiter {
    deadline: u64,
    is_cancelled: Box<dyn Fn() -> bool>,
    reply: oneshot::Sender<ToolReply>,
}

impl WorkspaceState {
    pub(super) fn wait(
        &mut self,
        seconds: u64,
        is_cancelled: Box<dyn Fn() -> bool>,
    ) -> oneshot::Receiver<ToolReply> {
        let (reply, replied) = oneshot::channel();
        let now = self.ports.host.now();
        self.agent.tools.start_listening(&self.active.ui.session);
        self.agent.waiters.push(Waiter { deadline: now + seconds * 1000, is_cancelled, reply });
        self.answer_waiters(now);
        replied
    }

    /// All of them if there is news, which is in the result's `meanwhile`. Otherwise those that are due by `now`.
    pub(super) fn answer_waiters(&mut self, now: u64) {
        self.agent.waiters.retain(|waiter| !(waiter.is_cancelled)());
        if self.agent.waiters.is_empty() {
            return;
        }
        let has_news = self.agent.tools.has_news(&self.active.ui.session);
        let due =
            Vec::from_iter(self.agent.waiters.extract_if(.., |waiter| has_news || waiter.deadline <= now));
        if !due.is_empty() {
            let mut fields = Fields::default();
            fields.set("timedOut", !has_news);
            let reply = self.reply(Ok(fields.into()), false);
            for waiter in due {
                waiter.reply.send(reply.clone()).ok();
            }
        }
    }
}

impl Workspace {
    fn sites(&self) -> Result<&dyn Sites> {
        self.ports().sites.as_deref().ok_or_else(|| error!(NotFound, "Links cannot be made or opened here."))
    }

    pub(super) async fn join(&self, text: &str) -> Result<()> {
        let Some(Invitation::Document(link)) =
            Invitation::find_in(text).transpose().map_err(|error| error.within("link"))?
        else {
            return Err(error!(
                InvalidInput,
                "link: give a document's edit or view link, with its #edit= or #view= part."
            ));
        };
        let (site, network) = self.sites()?.connect(text)?;
        let known = library::list(&*self.ports().host).await?;
        let id = links::join(&self.read(|state| state.device_on(network)), link).await?;
        self.sites()?.adopt(&id)?;
        if known.iter().all(|entry| entry.id != id) || self.read(|state| state.foreign_site(&id)).is_some() {
            self.ports().settings.set(&format!("site {id}"), &site);
        }
        self.open(&id, Actor::Agent).await?;
        // The document is open either way, and a change to it warns if others do not have that.
        self.until_connected().await.ok();
        Ok(())
    }

    /// And until the document has all that the room had.
    async fn until_connected(&self) -> Result<()> {
        self.look_for_changes().await;
        self.until(|state| {
            *state.connection() != ConnectionState::Connecting || state.sharing().link.is_none()
        })
        .await;
        self.look_for_changes().await;
        match self.read(|state| state.connection().clone()) {
            ConnectionState::Failed(failure) => Err(failure.into()),
            _ => Ok(()),
        }
    }

    pub(super) async fn link(&self) -> Result<Fields> {
        let id = self.read(|state| state.document_id().to_owned());
        let site = match self.read(|state| state.sharing().link.and(state.foreign_site(&id))) {
            Some(site) => site,
            None => {
                let site = self.sites()?.own_site()?;
                self.keep_document();
                self.until_saved().await;
                let id = self.read(|state| state.document_id().to_owned());
                self.ports().settings.set(&format!("site {id}"), &Value::Null);
                links::share(&self.read(WorkspaceState::device)?, &id).await?;
                self.until_connected().await?;
                site
            }
        };
        let link = self.read(|state| state.sharing().link);
        let link = link.ok_or_else(|| error!(NotFound, "The document is no longer shared. Call again."))?;
        let invitation = Invitation::Document(RoomKeys::of(link).link_for(LinkRole::Editor).unwrap_or(link));
        let mut fields = Fields::default();
        fields.always("link", site + &invitation.fragment());
        Ok(fields)
    }
}
