//! Runs the agent's tool calls: the pure tool first, then whatever it leaves for the page to do.

use super::saver::CallFate;
use super::{FeedEntry, FeedKind, Studio, put};
use crate::agent::Fields;
use crate::agent::studio::{self, Answer, Effect, Shelved, TOOLS};
use crate::document::FrameId;
use crate::error;
use crate::error::Result;
use crate::geometry::Rect;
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
    starting.await.into_iter().for_each(|studio| studio.registration.set(registration.clone()));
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
                let text = format!("{} was refused", call.name);
                self.announce(FeedEntry {
                    kind: FeedKind::Refusal,
                    text,
                    detail: error.message.clone(),
                    ..FeedEntry::default()
                });
                Err(error)
            }
        };
        let state = &mut *self.state();
        let mut reply = state.agent.reply(&state.session, fields);
        if let Some(revision) = revision {
            reply.always("revision", revision);
            if state.saver.failure.is_some() {
                warning = Some("Not saved: the browser's storage failed. Export to keep the work.");
            }
            if let Some(warning) = warning {
                let warnings = reply.0.entry("warnings").or_insert(json!([])).as_array_mut();
                warnings.into_iter().for_each(|warnings| warnings.push(warning.into()));
            }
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
            self.commit(|state| state.agent.call(&mut state.session, &library, call.name, input))?;
        if call.name != "read_canvas"
            && !matches!(op, Some("info" | "list"))
            && input.get("dryRun") != Some(&Value::Bool(true))
        {
            done.entry.kind = FeedKind::Action;
        }
        if let Some(Effect::Import { bytes, options, stamp }) = effect {
            let imported = codecs::import(&bytes, options, &|_| ()).await?;
            call.live_input()?;
            (done, effect) =
                self.commit(|state| state.agent.stamp(&mut state.session, &library, &stamp, imported))?;
            done.entry.kind = FeedKind::Action;
        }
        match effect {
            Some(Effect::View { region, frame }) => self.show_for_agent(region, frame, &mut done.fields),
            Some(Effect::Play(playing)) => put(self.playing, playing),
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
            Some(Effect::Open(id)) => self.arrive(self.open(&id).await?, true, &mut done).await,
            Some(Effect::Create(document)) => {
                self.arrive(self.create(document).await?, call.name == "document", &mut done).await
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
        let before = self.state().session.checkpoint();
        let Answer { fields, summary, area, effect } = tool(&mut self.state())?;
        let mut done =
            Done { fields, entry: FeedEntry { text: summary, area, ..FeedEntry::default() }, revision: None };
        let here = {
            let session = &self.state().session;
            let frames: Vec<FrameId> = session
                .commits
                .iter()
                .flat_map(|commit| &commit.patch.cels)
                .map(|change| change.place.frame)
                .collect();
            done.revision = session.commits.last().map(|commit| commit.revision);
            done.entry.step = done.revision.filter(|revision| {
                session.editor.history().undoable().back().is_some_and(|step| step.id == *revision)
            });
            done.entry.frame = frames.first().copied().filter(|_| !frames.contains(&session.place.frame));
            done.entry.detail = area.map(|area| place_in_words(area, &done.fields)).unwrap_or_default();
            frames.contains(&session.place.frame)
        };
        self.changed(Some(before));
        self.paint();
        area.filter(|_| here).into_iter().for_each(|area| self.follow(area));
        Ok((done, effect))
    }

    fn show_for_agent(&'static self, region: Option<Rect>, frame: FrameId, fields: &mut Fields) {
        match region {
            Some(region) => self.set_view(self.viewport.get_untracked().framing(region)),
            None => self.stop_easing(),
        }
        put(self.peek, Some(frame).filter(|frame| *frame != self.place.get_untracked().frame));
        self.paint();
        let view = self.viewport.get_untracked();
        let zoom = (view.scale() / browser::window().device_pixel_ratio() * 100.0).round() / 100.0;
        fields.always("view", json!({"region": view.visible(), "zoom": zoom}));
    }

    async fn arrive(&'static self, left: Option<(String, String)>, describes: bool, done: &mut Done) {
        self.paint();
        {
            let state = &mut *self.state();
            state.agent.arrive(&state.session);
            done.revision = Some(state.session.revision());
            if describes {
                done.fields = studio::describe(state.session.document());
            } else {
                done.fields.always("name", &state.session.document().name);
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
        .map(|name| if name == "*" { "several layers" } else { name }.to_owned());
    let frame = fields.0.get("frame").map(|frame| {
        frame
            .as_str()
            .map_or(format!("frame {frame}"), |frames| format!("frames\u{a0}{}", frames.replace('-', "–")))
    });
    [area, layer, frame].into_iter().flatten().collect::<Vec<_>>().join(" · ")
}
