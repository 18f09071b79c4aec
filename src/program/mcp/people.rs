//! The ops by which an agent and a person meet: `link`, `open` with a link, and `wait`.

use super::links::{Sockets, allowed_site};
use super::workshop::Workshop;
use crate::agent::Fields;
use crate::error::Result;
use crate::replica::{Event, Role, library};
use crate::sharing::{Invitation, Keys, links};
use crate::{ensure, error};
use serde_json::Value;
use std::time::Duration;
use tokio::time::Instant;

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
        let (site, known) = (allowed_site(text, &self.relays)?, library::list(&*self.library).await?);
        let id = links::join(&self.device(Sockets::At(site.clone())), link).await?;
        let key = format!("site {id}");
        if known.iter().all(|entry| entry.id != id) || self.library.fact::<String>(&key).is_some() {
            self.library.note(&key, &site.as_str());
        }
        self.switch_to(library::open(&*self.library, &id, self.seat).await?).await;
        self.bind_again().await;
        self.until_connected().await.or(Ok(()))
    }

    async fn until_connected(&mut self) -> Result<()> {
        while self.connection.is_none() && self.replica.outline().sharing.link.is_some() {
            self.until_due().await;
            self.attend().await;
        }
        Ok(self.connection.clone().unwrap_or(Ok(()))?)
    }

    pub async fn link(&mut self) -> Result<Fields> {
        let foreign = self.foreign_site().filter(|_| self.replica.outline().sharing.link.is_some());
        let site = match foreign {
            Some(site) => site,
            None => {
                let has_site = !self.loopback.site.entries().is_empty();
                ensure!(
                    has_site,
                    NotFound,
                    "This pixel-duet was built without its site, so it has no page to link to. scripts/install builds it with one."
                );
                let site = self.loopback.address()?;
                self.tell(Event::Kept).await;
                self.library.note(&format!("site {}", self.replica.id()), &Value::Null);
                links::share(&self.device(Sockets::Own(self.loopback.clone())), self.replica.id()).await?;
                self.attend().await;
                self.until_connected().await?;
                site.into()
            }
        };
        let link = self
            .replica
            .outline()
            .sharing
            .link
            .ok_or_else(|| error!(NotFound, "The document is no longer shared. Call again."))?;
        let mut fields = Fields::default();
        fields.always(
            "link",
            site + &Invitation::Document(Keys::of(link).link_for(Role::Editor).unwrap_or(link)).fragment(),
        );
        Ok(fields)
    }

    /// What it has heard is in the result's `meanwhile`.
    pub async fn wait(&mut self, seconds: i64, cancelled: impl Future<Output = ()>) -> Fields {
        let (deadline, mut cancelled) =
            (Instant::now() + Duration::from_secs(seconds as u64), std::pin::pin!(cancelled));
        self.agent.start_listening(&self.desk.session);
        while !self.agent.has_news(&self.desk.session) {
            tokio::select! {
                () = self.until_due() => self.attend().await,
                () = tokio::time::sleep_until(deadline) => break,
                () = &mut cancelled => break,
            }
        }
        let mut fields = Fields::default();
        fields.set("timedOut", !self.agent.has_news(&self.desk.session));
        fields
    }
}
