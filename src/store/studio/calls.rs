//! Runs the agent's tool calls: the pure tool first, then whatever it leaves for the page to do.

use super::activity::Activity;
use super::desk::DeskStore;
use super::documents::Documents;
use super::files::{Files, Job};
use super::library::Library;
use super::view::View;
use crate::platform::browser::{self, Pace, now};
use crate::platform::codecs;
use crate::platform::transfer::Download;
use crate::platform::webmcp::{self, Registration, ToolCall};
use crate::store::{Private, keep, put};
use futures::FutureExt;
use futures::channel::oneshot;
use leptos::prelude::*;
use pixel_duet_core::agent::Fields;
use pixel_duet_core::agent::studio::{self, Agent, Answer, Effect, Shelved, TOOLS};
use pixel_duet_core::calling::{self, Done};
use pixel_duet_core::document::exchange::Imported;
use pixel_duet_core::edit::{Actor, Pacing, Session};
use pixel_duet_core::error;
use pixel_duet_core::error::{Code, Result};
use pixel_duet_core::replica::library::tell_apart;
use serde_json::Value;
use std::rc::Rc;

/// The status stays "working" across the gaps between quick calls.
const WORKING_MS: i32 = 900;

pub struct Calls {
    desk: &'static DeskStore,
    view: &'static View,
    activity: &'static Activity,
    documents: &'static Documents,
    library: &'static Library,
    files: &'static Files,
    agent: Private<Agent>,
    count: StoredValue<u32>,
    pub registration: RwSignal<Registration>,
    pub working: RwSignal<bool>,
}

/// The tools are registered while the document loads, and a call waits for it.
pub async fn register_tools(starting: oneshot::Receiver<&'static Calls>) {
    let starting = starting.shared();
    let started = starting.clone();
    let handle = move |call: ToolCall| {
        let started = started.clone();
        async move { Some(started.await.ok()?.work_on(&call).boxed_local().await) }
            .map(Option::unwrap_or_default)
            .boxed_local()
    };
    let registration = webmcp::register(&TOOLS.map(|(definition, _)| definition), handle).await;
    if let Ok(calls) = starting.await {
        calls.registration.set(registration);
    }
}

impl Calls {
    pub(super) fn new(
        desk: &'static DeskStore,
        view: &'static View,
        activity: &'static Activity,
        documents: &'static Documents,
        library: &'static Library,
        files: &'static Files,
    ) -> &'static Self {
        let (agent, registration) =
            (Private::new(Agent::default()), RwSignal::new(Registration::Unsupported));
        keep(Self {
            desk,
            view,
            activity,
            documents,
            library,
            files,
            agent,
            count: Default::default(),
            registration,
            working: Default::default(),
        })
    }

    async fn work_on(&'static self, call: &ToolCall) -> Value {
        let number = self.count.get_value() + 1;
        self.count.set_value(number);
        put(self.working, true);
        let reply = self.answer(call).await;
        browser::after(WORKING_MS, move || {
            if self.count.get_value() == number {
                put(self.working, false);
            }
        });
        reply
    }

    async fn answer(&self, call: &ToolCall) -> Value {
        self.documents.take_told();
        let (fields, revision) = match self.attempt(call).await {
            Ok((fields, revision)) => (Ok(fields), revision),
            Err(error) => {
                let input = call.input.as_ref().unwrap_or(&Value::Null);
                self.activity.note(calling::refusal(call.name, input, &error), None);
                (Err(error), None)
            }
        };
        if revision.is_some() {
            self.documents.until_saved().await;
        }
        let mut reply = self.desk.look(|desk| self.agent.borrow().reply(&desk.session, fields));
        if let Some(revision) = revision {
            let unsaved = self
                .documents
                .has_failed()
                .then(|| "Not saved: the browser's storage failed. Export to keep the work.".into());
            reply.always("revision", revision).warn(self.documents.take_told().into_iter().chain(unsaved));
        }
        reply.into()
    }

    fn shelved(&self) -> Vec<Shelved> {
        let open = self.documents.id();
        let mut entries = self.library.entries.get_untracked();
        tell_apart(&mut entries);
        let others = entries.into_iter().filter(|entry| entry.id != open);
        others
            .filter_map(|entry| {
                entry.card.map(|card| Shelved { id: entry.id, name: card.name, size: card.size })
            })
            .collect()
    }

    /// Returns the result's fields, and the revision that the call made.
    async fn attempt(&self, call: &ToolCall) -> Result<(Fields, Option<u64>)> {
        let needs = studio::needs(call.name, call.live_input()?);
        if needs.library {
            self.library.refresh().await;
        }
        if needs.latest {
            self.documents.catch_up().await;
        }
        if needs.history {
            self.documents.until_history_is_known().await;
        }
        let input = call.live_input()?;
        if let Some(subject) = self.desk.look(|desk| studio::large_read(&desk.session, call.name, input)) {
            let mut pace = Pace::start();
            let foreseen = subject.foresee(async || {
                pace.give_way().await;
                call.live_input().map(drop)
            });
            let foreseen = foreseen.await?;
            self.agent.borrow().foreseen = Some(foreseen);
        }
        let library = self.shelved();
        let mut done = self
            .commit_in_slices(call, |agent, session| agent.call(session, &library, call.name, input))
            .await?;
        let mut download = None;
        while let Some(effect) = done.effect.take() {
            match effect {
                Effect::Import { bytes, options, stamp } => {
                    let imported = match calling::palette_file(&bytes, &stamp)? {
                        Some(palette) => palette,
                        None => codecs::import(&bytes, options, &|_| ()).await?,
                    };
                    done =
                        self.commit(call, |agent, session| agent.stamp(session, &library, &stamp, imported))?;
                }
                Effect::Borrow(id, stamp) => {
                    let source = Imported::of(self.library.document(&id).await?);
                    done =
                        self.commit(call, |agent, session| agent.stamp(session, &library, &stamp, source))?;
                }
                Effect::Versions(asked) => {
                    let (host, id) = (self.documents.host(), self.documents.id());
                    self.documents.until_saved().await;
                    if let Some(version) = done.versions(&*host, &id, &asked).await? {
                        done = self.commit(call, |agent, session| agent.restore(session, &asked, version))?;
                    }
                }
                Effect::Export { export, as_data: true } => {
                    let file = codecs::export(&self.desk.document(), export).await?;
                    call.live_input()?;
                    done.deliver(&file, true)?;
                }
                Effect::Export { export, as_data: false } => {
                    let (file, bytes) = codecs::export_apart(&self.desk.document(), export, &|_| ()).await?;
                    call.live_input()?;
                    done.deliver(&file, false)?;
                    download = Some(Download::start(&file.name, &file.media_type, &bytes)?);
                }
                Effect::Open(id) => self.arrive(call, &mut done, self.library.open(&id, Actor::Agent).await?),
                Effect::Create(document) => {
                    self.arrive(call, &mut done, self.library.create(document, Actor::Agent)?)
                }
                Effect::View { .. } | Effect::Play(_) => {}
            }
        }
        if let Some(note) = done.note {
            self.activity.note(note, download);
        }
        Ok((done.fields, done.revision))
    }

    /// The person goes on working during a long call, sees how far it is, and may cancel it.
    async fn commit_in_slices(
        &self,
        call: &ToolCall,
        tool: impl Fn(&mut Agent, &mut Session) -> Result<Answer>,
    ) -> Result<Done> {
        let pacing = Rc::new(Pacing::default());
        let slice = || {
            let result = self.commit(call, |agent, session| {
                session.start_slice(&pacing);
                let answer = tool(agent, session);
                session.stop_pacing();
                answer
            });
            Some(result).filter(|result| !result.as_ref().is_err_and(|error| error.code == Code::NeedsTime))
        };
        if let Some(result) = slice() {
            return result;
        }
        let rest = async {
            loop {
                self.files.report_progress(pacing.share());
                browser::next_task().await;
                if let Some(result) = slice() {
                    return result;
                }
            }
        };
        let cancelled = || {
            error!(Aborted, "The person cancelled this call. Nothing changed.")
                .telling_person("You cancelled it.")
        };
        self.files.with_progress(Job::Calling, rest).await.ok_or_else(cancelled)?
    }

    /// Runs a tool and, with no await in between, starts its save and paints it.
    fn commit(
        &self,
        call: &ToolCall,
        tool: impl FnOnce(&mut Agent, &mut Session) -> Result<Answer>,
    ) -> Result<Done> {
        self.desk.note_focus();
        let kind = calling::kind_of(call.name, call.live_input()?);
        let done = calling::run(&mut self.desk.desk(), now(), kind, |session| {
            tool(&mut self.agent.borrow(), session)
        })?;
        self.desk.publish();
        self.view.paint();
        if let Some(area) = done.highlight {
            self.view.point_out(area, self.desk.look(|desk| desk.should_follow(area, now())));
        }
        Ok(done)
    }

    fn arrive(&self, call: &ToolCall, done: &mut Done, way_back: Option<(String, String)>) {
        self.view.paint();
        self.documents.keep_way_back(way_back.clone());
        done.arrive(&mut self.agent.borrow(), &self.desk.desk().session, call.name, way_back);
    }
}
