//! The ops by which an agent and a person meet: `link`, `open` with a link, and `wait`.

use super::Reply;
use super::links::{NativeNetwork, allowed_site};
use super::workshop::Workshop;
use pixel_duet_core::agent::Fields;
use pixel_duet_core::error::Result;
use pixel_duet_core::replica::{LinkRole, ReplicaEvent, library};
use pixel_duet_core::sharing::{Invitation, RoomKeys, links};
use pixel_duet_core::{ensure, error};
use serde_json::Value;
use std::time::Duration;
use tokio::sync::oneshot;
use tokio::time::Instant;

/// A `wait` that has not been answered. It holds no other call up.
pub struct Waiter {
    deadline: Instant,
    reply: oneshot::Sender<Reply>,
}

impl Workshop {
    pub async fn join(&mut self, text: &str) -> Result<()> {
        let Some(Invitation::Document(link)) =
            Invitation::find_in(text).transpose().map_err(|error| error.within("link"))?
        else {
            return Err(error!(
                InvalidInput,
                "link: give a document's edit or view link, with its #edit= or #view= part."
            ));
        };
        let context = self.context.clone();
        let site = allowed_site(text, &context.relays)?;
        let known = library::list(&*context.library).await?;
        let id = links::join(&context.device(NativeNetwork::At(site.clone())), link).await?;
        context.library.add_to_root(&id)?;
        let key = format!("site {id}");
        if known.iter().all(|entry| entry.id != id) || context.library.fact::<String>(&key).is_some() {
            context.library.note(&key, &site.as_str());
        }
        self.open_stored(&id).await?;
        self.attend().await;
        self.until_connected().await.or(Ok(()))
    }

    async fn until_connected(&mut self) -> Result<()> {
        while self.current.connection.is_none() && self.current.replica.outline().sharing.link.is_some() {
            self.until_due().await;
            self.attend().await;
        }
        Ok(self.current.connection.clone().unwrap_or(Ok(()))?)
    }

    pub async fn link(&mut self) -> Result<Fields> {
        let context = self.context.clone();
        let foreign =
            self.current.foreign_site().filter(|_| self.current.replica.outline().sharing.link.is_some());
        let site = match foreign {
            Some(site) => site,
            None => {
                ensure!(
                    !context.loopback.site.entries().is_empty(),
                    NotFound,
                    "This pixel-duet was built without its site, so it has no page to link to. scripts/install builds it with one."
                );
                let site = context.loopback.address()?;
                self.current.tell(ReplicaEvent::Kept).await;
                let id = self.current.replica.id();
                context.library.note(&format!("site {id}"), &Value::Null);
                links::share(&context.device(NativeNetwork::Own(context.loopback.clone())), id).await?;
                self.attend().await;
                self.until_connected().await?;
                site.into()
            }
        };
        let link = self.current.replica.outline().sharing.link;
        let link = link.ok_or_else(|| error!(NotFound, "The document is no longer shared. Call again."))?;
        let invitation = Invitation::Document(RoomKeys::of(link).link_for(LinkRole::Editor).unwrap_or(link));
        let mut fields = Fields::default();
        fields.always("link", site + &invitation.fragment());
        Ok(fields)
    }

    pub fn wait(&mut self, seconds: u64, reply: oneshot::Sender<Reply>) {
        self.agent.start_listening(&self.current.ui.session);
        self.waiters.push(Waiter { deadline: Instant::now() + Duration::from_secs(seconds), reply });
    }

    /// All of them if there is news, which is in the result's `meanwhile`. Otherwise those that are due by `now`, or with
    /// no time, all.
    pub fn answer_waiters(&mut self, now: Option<Instant>) {
        // What a cancelled call would have told is kept for the next.
        self.waiters.retain(|waiter| !waiter.reply.is_closed());
        if self.waiters.is_empty() {
            return;
        }
        let has_news = self.agent.has_news(&self.current.ui.session);
        let is_due = |waiter: &mut Waiter| has_news || now.is_none_or(|now| waiter.deadline <= now);
        let due: Vec<Waiter> = self.waiters.extract_if(.., is_due).collect();
        if !due.is_empty() {
            let mut fields = Fields::default();
            fields.set("timedOut", !has_news);
            let result = self.result(Ok(fields), false);
            for waiter in due {
                waiter.reply.send((result.clone(), None)).ok();
            }
        }
    }
}
