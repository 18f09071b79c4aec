//! Runs the agent's tool calls: the pure tool first, then whatever it leaves for the page to do.

use super::activity::Activity;
use super::documents::Documents;
use super::files::{Files, Job};
use super::library::Library;
use super::ui::DeskStore;
use super::view::View;
use crate::platform::browser::{self, SliceTimer, now};
use crate::platform::codecs;
use crate::platform::transfer::Download;
use crate::platform::webmcp::{self, Registration, ToolCall};
use crate::store::{Private, keep, put};
use futures::FutureExt;
use futures::channel::oneshot;
use leptos::prelude::*;
use pixel_duet_core::agent::Fields;
use pixel_duet_core::agent::studio::{self, Agent, Answer, LibraryEntry, TOOLS, ToolEffect};
use pixel_duet_core::calling::{self, ToolOutcome};
use pixel_duet_core::document::exchange::Imported;
use pixel_duet_core::edit::{Actor, Session, TimeSlicer};
use pixel_duet_core::error;
use pixel_duet_core::error::{Code, Result};
use pixel_duet_core::replica::library::tell_apart;
use serde_json::Value;
use std::rc::Rc;

/// The status stays "working" across the gaps between quick calls.
const WORKING_MS: i32 = 900;

pub struct Calls {
    ui: &'static DeskStore,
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
        ui: &'static DeskStore,
        view: &'static View,
        activity: &'static Activity,
        documents: &'static Documents,
        library: &'static Library,
        files: &'static Files,
    ) -> &'static Self {
        let (agent, registration) =
            (Private::new(Agent::default()), RwSignal::new(Registration::Unsupported));
        keep(Self {
            ui,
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
        let mut reply = self.ui.look(|ui| self.agent.borrow().reply(&ui.session, fields));
        if let Some(revision) = revision {
            let unsaved = self
                .documents
                .has_failed()
                .then(|| "Not saved: the browser's storage failed. Export to keep the work.".into());
            reply.always("revision", revision).warn(self.documents.take_told().into_iter().chain(unsaved));
        }
        reply.into()
    }

    fn library_entries(&self) -> Vec<LibraryEntry> {
        let open = self.documents.id();
        let mut entries = self.library.entries.get_untracked();
        tell_apart(&mut entries);
        let others = entries.into_iter().filter(|entry| entry.id != open);
        others
            .filter_map(|entry| {
                entry.summary.map(|summary| LibraryEntry {
                    id: entry.id,
                    name: summary.name,
                    size: summary.size,
                })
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
        if let Some(subject) = self.ui.look(|ui| studio::large_read(&ui.session, call.name, input)) {
            let mut pace = SliceTimer::start();
            let precomputed = subject.precompute(async || {
                pace.give_way().await;
                call.live_input().map(drop)
            });
            let precomputed = precomputed.await?;
            self.agent.borrow().precomputed = Some(precomputed);
        }
        let library = self.library_entries();
        let mut done = self
            .commit_in_slices(call, |agent, session| agent.call(session, &library, call.name, input))
            .await?;
        let mut download = None;
        while let Some(effect) = done.effect.take() {
            match effect {
                ToolEffect::Import { bytes, options, stamp } => {
                    let imported = match calling::palette_file(&bytes, &stamp)? {
                        Some(palette) => palette,
                        None => codecs::import(&bytes, options, &|_| ()).await?,
                    };
                    done =
                        self.commit(call, |agent, session| agent.stamp(session, &library, &stamp, imported))?;
                }
                ToolEffect::Borrow(id, stamp) => {
                    let source = Imported::of(self.library.document(&id).await?);
                    done =
                        self.commit(call, |agent, session| agent.stamp(session, &library, &stamp, source))?;
                }
                ToolEffect::Versions(asked) => {
                    let (host, id) = (self.documents.host(), self.documents.id());
                    self.documents.until_saved().await;
                    if let Some(version) = done.versions(&*host, &id, &asked).await? {
                        done = self.commit(call, |agent, session| agent.restore(session, &asked, version))?;
                    }
                }
                ToolEffect::Export { export, as_data: true } => {
                    let file = codecs::export(&self.ui.document(), export).await?;
                    call.live_input()?;
                    done.deliver(&file, true)?;
                }
                ToolEffect::Export { export, as_data: false } => {
                    let (file, bytes) = codecs::export_apart(&self.ui.document(), export, &|_| ()).await?;
                    call.live_input()?;
                    done.deliver(&file, false)?;
                    download = Some(Download::start(&file.name, &file.media_type, &bytes)?);
                }
                ToolEffect::Open(id) => {
                    self.arrive(call, &mut done, self.library.open(&id, Actor::Agent).await?)
                }
                ToolEffect::Create(document) => {
                    self.arrive(call, &mut done, self.library.create(document, Actor::Agent)?)
                }
                ToolEffect::View { .. } | ToolEffect::Play(_) => {}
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
    ) -> Result<ToolOutcome> {
        let slicer = Rc::new(TimeSlicer::default());
        let slice = || {
            let result = self.commit(call, |agent, session| {
                session.start_slice(&slicer);
                let answer = tool(agent, session);
                session.stop_slicer();
                answer
            });
            Some(result).filter(|result| !result.as_ref().is_err_and(|error| error.code == Code::NeedsTime))
        };
        if let Some(result) = slice() {
            return result;
        }
        let rest = async {
            loop {
                self.files.report_progress(slicer.share());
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
    ) -> Result<ToolOutcome> {
        self.ui.note_focus();
        let kind = calling::kind_of(call.name, call.live_input()?);
        let done =
            calling::run(&mut self.ui.ui(), now(), kind, |session| tool(&mut self.agent.borrow(), session))?;
        self.ui.publish();
        self.view.paint();
        if let Some(area) = done.highlight {
            self.view.point_out(area, self.ui.look(|ui| ui.should_follow(area, now())));
        }
        Ok(done)
    }

    fn arrive(&self, call: &ToolCall, done: &mut ToolOutcome, way_back: Option<(String, String)>) {
        self.view.paint();
        self.documents.keep_way_back(way_back.clone());
        done.arrive(&mut self.agent.borrow(), &self.ui.ui().session, call.name, way_back);
    }
}
