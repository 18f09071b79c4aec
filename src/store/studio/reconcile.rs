//! Brings a tab back in step with storage, after a failure or another tab's save.

use super::Studio;
use super::loading::{Loaded, load};
use super::saver::{CallFate, Confirmed, Redo, Saver};
use crate::edit::{Actor, Arrangement, Command, Request, Session};
use crate::error::quoted;
use crate::platform::browser;
use crate::platform::database::{Database, Fallible};
use crate::platform::shelf;
use leptos::prelude::*;

impl Studio {
    pub(super) async fn reconcile(&'static self) -> Fallible<()> {
        let database = self.database().await?;
        self.save_parked(&database).await;
        let id = self.state().saver.id.clone();
        let stored = shelf::head(&database, &id).await?.map(|head| head.token);
        let known = self.state().saver.confirmed.clone();
        if stored.is_none() || stored == known.token {
            let saver = &mut self.state().saver;
            if stored != known.token {
                // The site's data was cleared under this tab, so all of it must be written again.
                saver.unsaved.push((known.revision, Redo::Needless));
            }
            if saver.token != stored {
                saver.rewind(Confirmed { token: stored, ..known });
            }
            return Ok(());
        }
        match load(&database, &id).await? {
            Ok(newer) if self.rebase(&newer) => {}
            Ok(_) => {
                self.refresh_library().await;
                self.keep_as_copy("Another tab changed this document at the same moment")
            }
            // An idle tab leaves a deleted or unreadable document alone until there is work to keep.
            Err(_) if !self.state().saver.has_unsaved() => self.state().saver.is_gone = true,
            Err(_) => {
                self.refresh_library().await;
                // Its own name is free again.
                self.library.update(|library| library.retain(|entry| !entry.is_open));
                self.keep_as_copy("This document was deleted or replaced in another tab")
            }
        }
        self.publish();
        Ok(())
    }

    /// Stores the documents that were left while they could not be saved. One that has changed in storage becomes a copy.
    async fn save_parked(&self, database: &Database) {
        let parked: Vec<_> = self
            .state()
            .parked
            .iter()
            .map(|(saver, document, revision)| {
                (saver.id.clone(), saver.confirmed.clone(), document.clone(), *revision)
            })
            .collect();
        for (id, known, document, revision) in parked {
            let Ok(stored) = shelf::head(database, &id).await else { return };
            let saved = match stored.map(|head| head.token) {
                None => shelf::save_whole(database, &id, None, &document, revision).await,
                Some(token) if known.token.as_ref() == Some(&token) => {
                    shelf::save_whole(database, &id, Some((&token, &known.document)), &document, revision)
                        .await
                }
                Some(_) => {
                    let mut copy = document.clone();
                    copy.structure_mut().name = self.free_name(&document.name);
                    shelf::save_whole(database, &browser::token(), None, &copy, revision).await
                }
            };
            if saved.is_ok() {
                self.state().parked.retain(|(saver, ..)| saver.id != id);
                self.state().channel.post(&id);
            }
        }
    }

    /// Takes on another tab's state and runs this tab's unsaved commands again, if they all still work.
    fn rebase(&self, newer: &Loaded) -> bool {
        let state = &mut *self.state();
        let (saver, session) = (&mut state.saver, &mut state.desk.session);
        let mut requests = Vec::new();
        for (_, redo) in &saver.unsaved {
            match redo {
                Redo::Command(request) => requests.push(request.clone()),
                Redo::Impossible => return false,
                Redo::Call(..) | Redo::Needless => {}
            }
        }
        // A new layer or frame gets another id when it is made again, so nothing may follow it.
        let shifts_ids = |request: &Request| {
            matches!(
                request.command,
                Command::Arrange(Arrangement::AddLayer { .. } | Arrangement::AddFrames { .. })
            )
        };
        let mut rehearsal = Session::new(newer.document.clone(), newer.revision);
        if requests.iter().rev().skip(1).any(shifts_ids)
            || requests.iter().any(|request| rehearsal.apply(request.clone()).is_err())
        {
            return false;
        }
        for (_, redo) in saver.unsaved.drain(..) {
            if let Redo::Call(checkpoint, _) = redo {
                session.roll_back(*checkpoint);
                state.call_fate = CallFate::Dropped;
            }
        }
        let before = session.document().clone();
        session.editor.adopt(
            (&saver.confirmed.document, saver.confirmed.revision),
            newer.document.clone(),
            newer.revision,
        );
        saver.rewind(Confirmed {
            document: newer.document.clone(),
            revision: session.revision(),
            token: Some(newer.token.clone()),
        });
        if session.revision() > newer.revision {
            // Stored, or the number would go back on a reload.
            saver.unsaved.push((session.revision(), Redo::Needless));
        }
        for request in requests {
            if session.editor.apply(&request).is_ok() {
                saver.unsaved.push((session.revision(), Redo::Command(request)));
            }
        }
        session.keep_place(&before);
        true
    }

    fn keep_as_copy(&'static self, reason: &str) {
        let name = self.free_name(&self.document().name);
        let state = &mut *self.state();
        let _ = state.desk.session.editor.apply(&Request::new(
            Command::Arrange(Arrangement::Rename(name.clone())),
            Actor::Person,
            "rename",
        ));
        if state.saver.has_waiting_call() {
            state.call_fate = CallFate::KeptInCopy;
        }
        let waiters = std::mem::take(&mut state.saver.waiters);
        state.saver = Saver {
            waiters,
            reconciling: true,
            ..Saver::unstored(state.desk.session.document(), state.desk.session.revision())
        };
        self.notices.say(format!("{reason}. Your work is kept as {}.", quoted(&name)));
    }
}
