//! Runs the agent's tool calls: the pure tool first, then whatever it leaves for the page to do.

use super::saver::CallFate;
use super::{FeedEntry, FeedKind, Studio, put};
use crate::agent::Fields;
use crate::agent::studio::{self, Answer, Effect, Shelved, TOOLS};
use crate::document::FrameId;
use crate::edit::Actor;
use crate::error;
use crate::error::{Result, plain};
use crate::geometry::Rect;
use crate::gesture::Desk;
use crate::platform::transfer::Download;
use crate::platform::webmcp::{self, ToolCall};
use crate::platform::{browser, codecs};
use futures::FutureExt;
use futures::channel::oneshot;
use leptos::prelude::*;
use serde_json::{Value, json};
use std::sync::Arc;

/// Each lost race means that another tab's edit landed, so this is reached only under a flood of them.
const MAX_ATTEMPTS: usize = 100;
/// The status stays "working" across the gaps between quick calls.
const WORKING_MS: i32 = 900;

/// A finished call.
#[derive(Default)]
struct Done {
    fields: Fields,
    entry: FeedEntry,
    /// The revision that it made, which the person may have passed by the time it is saved.
    revision: Option<u64>,
}

/// The tools are registered while the document loads, and a call waits for it.
pub async fn register_tools(starting: oneshot::Receiver<&'static Studio>) {
    let starting = starting.shared();
    let started = starting.clone();
    let handle = move |call: ToolCall| {
        let started = started.clone();
        async move { Some(started.await.ok()?.work_on(&call).await) }
            .map(Option::unwrap_or_default)
            .boxed_local()
    };
    let registration = webmcp::register(&TOOLS.map(|(definition, _)| definition), handle).await;
    if let Ok(studio) = starting.await {
        studio.registration.set(registration);
    }
}

impl Studio {
    async fn work_on(&'static self, call: &ToolCall) -> Value {
        self.state().calls += 1;
        put(self.working, true);
        let number = self.state().calls;
        let reply = self.answer(call).await;
        browser::after(WORKING_MS, move || {
            if self.state().calls == number {
                put(self.working, false);
            }
        });
        reply
    }

    async fn answer(&'static self, call: &ToolCall) -> Value {
        let mut outcome = Err(error!(Conflict, "Another tab keeps changing this document. Call again."));
        let mut warning = None;
        for _ in 0..MAX_ATTEMPTS {
            let attempt = self.attempt(call).await;
            match self.call_fate().await {
                CallFate::Dropped => continue,
                CallFate::KeptInCopy => {
                    warning =
                        Some("Another tab changed or deleted the document, so this is now a renamed copy.")
                }
                CallFate::Kept => {}
            }
            outcome = attempt;
            break;
        }
        let revision = outcome.as_ref().ok().and_then(|done| done.revision);
        let fields = match outcome {
            Ok(Done { fields, entry, .. }) => {
                self.announce(entry);
                Ok(fields)
            }
            Err(error) => {
                let input = call.input.as_ref().unwrap_or(&Value::Null);
                let (text, detail) = studio::refusal_in_words(call.name, input, &error);
                self.announce(FeedEntry { kind: FeedKind::Refusal, text, detail, ..FeedEntry::default() });
                Err(error)
            }
        };
        let state = &mut *self.state();
        let mut reply = state.agent.reply(&state.desk.session, fields);
        if let Some(revision) = revision {
            reply.always("revision", revision);
            if state.saver.failure.is_some() {
                warning = Some("Not saved: the browser's storage failed. Export to keep the work.");
            }
            reply.warn(warning.map(String::from));
        }
        reply.into()
    }

    fn shelved(&self) -> Vec<Shelved> {
        let entries = self.library.get_untracked().into_iter().filter(|entry| !entry.is_open);
        entries
            .filter_map(|entry| Some(Shelved { size: entry.head.ok()?.size, id: entry.id, name: entry.name }))
            .collect()
    }

    async fn attempt(&'static self, call: &ToolCall) -> Result<Done> {
        let op = call.live_input()?.get("op").and_then(Value::as_str);
        if call.name == "import_image" || matches!(op, Some("list" | "new" | "open" | "rename")) {
            self.refresh_library().await;
        }
        let (input, library) = (call.live_input()?, self.shelved());
        let (mut done, mut effect) =
            self.commit(|state| state.agent.call(&mut state.desk.session, &library, call.name, input))?;
        if !studio::is_reading(call.name, input) {
            done.entry.kind = FeedKind::Action;
        }
        if let Some(Effect::Import { bytes, options, stamp }) = effect {
            let imported = codecs::import(&bytes, options, &|_| ()).await?;
            call.live_input()?;
            (done, effect) =
                self.commit(|state| state.agent.stamp(&mut state.desk.session, &library, &stamp, imported))?;
            done.entry.kind = FeedKind::Action;
        }
        match effect {
            Some(Effect::View { region, frame }) => self.show_for_agent(region, frame, &mut done),
            Some(Effect::Play(playing)) => self.play_for_agent(playing, &mut done),
            Some(Effect::Export { export, as_data }) => {
                let file = codecs::export(&self.document(), export, !as_data, &|_| ()).await?;
                call.live_input()?;
                studio::deliver(&mut done.fields, &file, as_data)?;
                done.entry.text = format!("Exported {}", file.name);
                done.entry.download = (!as_data)
                    .then(|| Download::start(&file.name, &file.media_type, &file.bytes))
                    .transpose()?
                    .map(Arc::new);
            }
            Some(Effect::Open(id)) => self.arrive(self.open(&id, Actor::Agent).await?, true, &mut done).await,
            Some(Effect::Create(document)) => {
                self.arrive(self.create(document, Actor::Agent).await?, call.name == "document", &mut done)
                    .await
            }
            Some(Effect::Import { .. }) | None => {}
        }
        Ok(done)
    }

    /// Runs a tool and, with no await in between, starts its save and paints it.
    fn commit(
        &'static self,
        tool: impl FnOnce(&mut super::State) -> Result<Answer>,
    ) -> Result<(Done, Option<Effect>)> {
        self.note_focus();
        let (before, canvas) = self.look(|desk| (desk.session.checkpoint(), desk.document().bounds));
        let Answer { fields, summary, area, effect } = tool(&mut self.state())?;
        let mut done =
            Done { fields, entry: FeedEntry { text: summary, area, ..FeedEntry::default() }, revision: None };
        let may_follow = self.may_follow();
        let is_here = {
            let desk = &mut self.state().desk;
            let session = &desk.session;
            let changes = session.commits.iter().flat_map(|commit| &commit.patch.cels);
            let frames: Vec<FrameId> = changes.map(|change| change.place.frame).collect();
            let is_here = frames.contains(&session.place.frame);
            let latest_step = session.editor.history().undoable().back().map(|step| step.id);
            done.revision = session.commits.last().map(|commit| commit.revision);
            done.entry.step = done.revision.filter(|revision| latest_step == Some(*revision));
            done.entry.frame = frames.first().copied().filter(|_| !is_here);
            done.entry.detail = area.map(|area| place_in_words(area, &done.fields)).unwrap_or_default();
            desk.marked.extend(frames);
            if desk.document().bounds != canvas && may_follow {
                desk.show_whole();
            }
            is_here
        };
        self.changed(Some(before));
        self.paint();
        if let Some(area) = area.filter(|_| is_here) {
            self.follow(area);
        }
        Ok((done, effect))
    }

    /// Whether the agent may lead the view. If not, it is warned, and the person gets an offer in the feed.
    fn may_lead(&self, what_stays: &str, offer: &str, done: &mut Done) -> bool {
        let Some(reason) = self.look(Desk::reason_to_stay) else { return true };
        done.fields
            .warn([format!("The {what_stays} stays as it was: {reason}. They have an offer in Activity.")]);
        done.entry.text = offer.into();
        false
    }

    fn show_for_agent(&'static self, region: Option<Rect>, frame: FrameId, done: &mut Done) {
        if self.may_lead("view", "Asks you to look here", done) {
            let view = self.viewport.get_untracked();
            self.state().desk.peek = Some(frame).filter(|frame| *frame != self.place.get_untracked().frame);
            self.set_view(region.map_or(view, |region| view.framing(region)));
            self.paint();
        }
        done.entry.frame = Some(frame);
        let view = self.viewport.get_untracked();
        done.fields.always(
            "view",
            json!({"region": view.visible(), "zoom": (view.css_scale() * 100.0).round() / 100.0}),
        );
    }

    fn play_for_agent(&'static self, playing: bool, done: &mut Done) {
        if self.may_lead(
            "preview",
            if playing { "Asks you to play the preview" } else { "Asks you to stop the preview" },
            done,
        ) {
            self.state().desk.playing = playing;
            self.publish();
        }
        done.entry.plays = Some(playing);
    }

    async fn arrive(&'static self, left: Option<(String, String)>, describes: bool, done: &mut Done) {
        self.paint();
        {
            let state = &mut *self.state();
            state.agent.arrive(&state.desk.session);
            done.revision = Some(state.desk.session.revision());
            if describes {
                done.fields = studio::describe(state.desk.session.document());
            } else {
                done.fields.always("name", &state.desk.session.document().name);
            }
        }
        done.entry.way_back = left;
        self.until_saved().await;
    }
}

fn place_in_words(area: Rect, fields: &Fields) -> String {
    let area = Some(format!("{}×{} at {}, {}", area.width(), area.height(), area.left, area.top));
    let layer = fields
        .0
        .get("layer")
        .and_then(Value::as_str)
        .map(|name| if name == "*" { "several layers".into() } else { plain(name) });
    let frame = fields.0.get("frame").map(|frame| {
        frame
            .as_str()
            .map_or(format!("frame {frame}"), |frames| format!("frames\u{a0}{}", frames.replace('-', "–")))
    });
    [area, layer, frame].into_iter().flatten().collect::<Vec<_>>().join(" · ")
}
