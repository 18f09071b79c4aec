//! The ops by which an agent without a screen meets a person: `link`, and `open` with a link.

use crate::agent::Fields;
use crate::edit::Actor;
use crate::error;
use crate::error::Result;
use crate::replica::{Link, LinkRole, Replica, ReplicaEvent, library};
use crate::sharing::{Invitation, RoomKeys, links};
use crate::workspace::{ConnectionState, Sites, Workspace, WorkspaceState};
use serde_json::Value;

impl WorkspaceState {
    fn link_of(&self, key: u64) -> Option<Link> {
        self.document(key)?.replica.outline().sharing.link
    }

    fn connection_of(&self, key: u64) -> ConnectionState {
        self.document(key).map(|document| document.room.connection.clone()).unwrap_or_default()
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
        self.until_connected(self.active_key()).await.ok();
        Ok(())
    }

    /// And until the document has all that the room had.
    async fn until_connected(&self, key: u64) -> Result<()> {
        self.look_at_document(key).await;
        self.until(|state| {
            state.connection_of(key) != ConnectionState::Connecting || state.link_of(key).is_none()
        })
        .await;
        self.look_at_document(key).await;
        match self.read(|state| state.connection_of(key)) {
            ConnectionState::Failed(failure) => Err(failure.into()),
            _ => Ok(()),
        }
    }

    pub(super) async fn link(&self, key: u64) -> Result<Fields> {
        let id = || {
            self.read(|state| state.document(key).map(|open| open.replica.id().to_owned()))
                .unwrap_or_default()
        };
        let site = match self.read(|state| state.link_of(key).and(state.foreign_site(&id()))) {
            Some(site) => site,
            None => {
                let site = self.sites()?.own_site()?;
                self.update(|state| state.tell(key, ReplicaEvent::Kept));
                self.until_document(key, Replica::is_settled).await;
                self.ports().settings.set(&format!("site {}", id()), &Value::Null);
                links::share(&self.read(WorkspaceState::device)?, &id()).await?;
                self.until_connected(key).await?;
                site
            }
        };
        let link = self.read(|state| state.link_of(key));
        let link = link.ok_or_else(|| error!(NotFound, "The document is no longer shared. Call again."))?;
        let invitation = Invitation::Document(RoomKeys::of(link).link_for(LinkRole::Editor).unwrap_or(link));
        let mut fields = Fields::default();
        fields.always("link", site + &invitation.fragment());
        Ok(fields)
    }
}
