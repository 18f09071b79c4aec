//! Runs the agent's tool calls: the pure tool first, then whatever it leaves for the page to do.

use super::activity::{Activity, Entry, EntryKind};
use super::desk::DeskStore;
use super::documents::Documents;
use super::library::Library;
use super::view::View;
use crate::agent::Fields;
use crate::agent::studio::{self, Agent, Answer, Effect, Shelved, TOOLS};
use crate::document::FrameId;
use crate::edit::change::Story;
use crate::edit::{Actor, Session};
use crate::error::Result;
use crate::geometry::Rect;
use crate::gesture::Desk;
use crate::platform::browser::{self, now};
use crate::platform::codecs;
use crate::platform::transfer::Download;
use crate::platform::webmcp::{self, Registration, ToolCall};
use crate::store::{Private, keep, put};
use futures::FutureExt;
use futures::channel::oneshot;
use leptos::prelude::*;
use serde_json::{Value, json};
use std::sync::Arc;

/// The status stays "working" across the gaps between quick calls.
const WORKING_MS: i32 = 900;

/// A finished call.
#[derive(Default)]
struct Done {
    fields: Fields,
    /// For Activity, unless the call made a change, which is listed from history.
    note: Option<Entry>,
    /// The revision that it made, which the person may have passed by the time it is saved.
    revision: Option<u64>,
}

pub struct Calls {
    desk: &'static DeskStore,
    view: &'static View,
    activity: &'static Activity,
    documents: &'static Documents,
    library: &'static Library,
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
        async move { Some(started.await.ok()?.work_on(&call).await) }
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
    ) -> &'static Self {
        let (agent, registration) =
            (Private::new(Agent::default()), RwSignal::new(Registration::Unsupported));
        keep(Self {
            desk,
            view,
            activity,
            documents,
            library,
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
            Ok(Done { fields, note, revision }) => {
                if let Some(note) = note {
                    self.activity.note(note);
                }
                (Ok(fields), revision)
            }
            Err(error) => {
                let (text, detail) =
                    studio::refusal_in_words(call.name, call.input.as_ref().unwrap_or(&Value::Null), &error);
                self.activity.note(Entry {
                    kind: EntryKind::Refusal,
                    story: Story { text, detail },
                    ..Entry::default()
                });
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
        let others = self.library.entries.get_untracked().into_iter().filter(|entry| entry.id != open);
        others
            .filter_map(|entry| {
                entry.card.map(|card| Shelved { id: entry.id, name: card.name, size: card.size })
            })
            .collect()
    }

    async fn attempt(&self, call: &ToolCall) -> Result<Done> {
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
        let (input, library) = (call.live_input()?, self.shelved());
        let kind = if studio::is_reading(call.name, input) { EntryKind::Read } else { EntryKind::Action };
        let (mut done, mut effect) =
            self.commit(kind, |agent, session| agent.call(session, &library, call.name, input))?;
        if let Some(Effect::Import { bytes, options, stamp }) = effect {
            let imported = codecs::import(&bytes, options, &|_| ()).await?;
            call.live_input()?;
            (done, effect) =
                self.commit(kind, |agent, session| agent.stamp(session, &library, &stamp, imported))?;
        }
        let (Some(effect), Some(note)) = (effect, &mut done.note) else { return Ok(done) };
        match effect {
            Effect::View { region, frame } => self.show(region, frame, &mut done.fields, note),
            Effect::Play(playing) => self.play(playing, &mut done.fields, note),
            Effect::Export { export, as_data } => {
                let file = codecs::export(&self.desk.document(), export, !as_data, &|_| ()).await?;
                call.live_input()?;
                studio::deliver(&mut done.fields, &file, as_data)?;
                note.story.text = format!("Exported {}", file.name);
                let download = (!as_data).then(|| Download::start(&file.name, &file.media_type, &file.bytes));
                note.download = download.transpose()?.map(Arc::new);
            }
            Effect::Open(id) => {
                note.way_back = self.library.open(&id, Actor::Agent).await?;
                self.arrive(true, &mut done);
            }
            Effect::Create(document) => {
                note.way_back = self.library.create(document, Actor::Agent)?;
                self.arrive(call.name == "document", &mut done);
            }
            Effect::Import { .. } => {}
        }
        Ok(done)
    }

    /// Runs a tool and, with no await in between, starts its save and paints it.
    fn commit(
        &self,
        kind: EntryKind,
        tool: impl FnOnce(&mut Agent, &mut Session) -> Result<Answer>,
    ) -> Result<(Done, Option<Effect>)> {
        self.desk.note_focus();
        let mut desk = self.desk.desk();
        let (before, canvas) = (desk.session.revision(), desk.document().bounds);
        desk.session.editor.now = now();
        let Answer { fields, summary, area, effect } = tool(&mut self.agent.borrow(), &mut desk.session)?;
        let story = Story {
            text: summary,
            detail: area.map(|area| studio::place_in_words(area, &fields)).unwrap_or_default(),
        };
        let revision = Some(desk.session.revision()).filter(|revision| *revision != before);
        let note = match desk.session.editor.unconfirmed().next_back().filter(|_| revision.is_some()) {
            Some(change) => change.story.set(story).ok().and(None),
            None => Some(Entry { kind, story, area, ..Entry::default() }),
        };
        let is_here = desk.note_agents_change(before, canvas, now()).contains(&desk.session.place.frame);
        drop(desk);
        self.desk.publish();
        self.view.paint();
        if let Some(area) = area.filter(|_| is_here) {
            self.view.point_out(area, self.desk.look(|desk| desk.should_follow(area, now())));
        }
        Ok((Done { fields, note, revision }, effect))
    }

    /// If the agent may not lead, it is warned, and the person gets an offer in Activity.
    fn lead(
        &self,
        what_stays: &str,
        offer: &str,
        fields: &mut Fields,
        note: &mut Entry,
        lead: impl FnOnce(&mut Desk),
    ) {
        match self.desk.look(Desk::reason_to_stay) {
            Some(reason) => {
                fields.warn([format!(
                    "The {what_stays} stays as it was: {reason}. They have an offer in Activity."
                )]);
                note.story.text = offer.into();
            }
            None => {
                lead(&mut self.desk.desk());
                self.desk.publish();
                self.view.paint();
            }
        }
    }

    fn show(&self, region: Option<Rect>, frame: FrameId, fields: &mut Fields, note: &mut Entry) {
        self.lead("view", "Asks you to look here", fields, note, |desk| desk.lead_to(region, frame));
        note.frame = Some(frame);
        let view = self.desk.viewport.get_untracked();
        fields.always(
            "view",
            json!({"region": view.visible(), "zoom": (view.css_scale() * 100.0).round() / 100.0}),
        );
    }

    fn play(&self, playing: bool, fields: &mut Fields, note: &mut Entry) {
        let offer = if playing { "Asks you to play the preview" } else { "Asks you to stop the preview" };
        self.lead("preview", offer, fields, note, |desk| desk.playing = playing);
        note.plays = Some(playing);
    }

    fn arrive(&self, describes: bool, done: &mut Done) {
        self.view.paint();
        let session = &self.desk.desk().session;
        self.agent.borrow().arrive(session);
        done.revision = Some(session.revision());
        if describes {
            done.fields = studio::describe(session.document());
        } else {
            done.fields.always("name", &session.document().name);
        }
    }
}
