//! The Generator's store. Every change happens while this tab holds the record that all tabs share.

mod strokes;

use super::studio::BrowserSettings;
use super::{Notices, Private, preferences, put};
use crate::platform::browser::{self, Channel, now, spawn};
use crate::platform::database::{IndexedDb, NAME, explain};
use crate::platform::host::BrowserHost;
use crate::platform::surface::{CanvasStyle, Surface};
use crate::platform::turns::{self, TurnRecord};
use crate::platform::webmcp::{self, Registration, WebMcpCall};
use futures::FutureExt;
use leptos::prelude::*;
use pixel_duet_core::agent::generator::{Generator, Lease, LeaseHolder, TOOLS, Turn};
use pixel_duet_core::edit::{Actor, PaintOp, Request};
use pixel_duet_core::error;
use pixel_duet_core::error::Result;
use pixel_duet_core::format::generator_art::Art;
use pixel_duet_core::gesture::{Preferences, Scene, Viewport};
use pixel_duet_core::replica::library;
use pixel_duet_core::workspace;
use pixel_duet_core::workspace::StoreScope;
use strokes::Stroke;
use web_sys::HtmlCanvasElement;

const ART_KEY: &str = "pixel-generator:v1";

struct StoreState {
    generator: Generator,
    database: Option<IndexedDb>,
    /// The shared record as last seen. Without IndexedDB it is the only one.
    shared: TurnRecord,
    /// The last write of the record failed, so `shared` is newer than it.
    record_is_behind: bool,
    channel: Channel,
    surface: Option<Surface>,
    viewport: Viewport,
    strokes: Vec<Stroke>,
    paint_requested: bool,
}

pub struct GeneratorStore {
    state: Private<StoreState>,
    pub notices: Notices,
    pub preferences: RwSignal<Preferences>,
    pub registration: RwSignal<Registration>,
    pub size: RwSignal<i32>,
    pub can_undo: RwSignal<bool>,
    /// Seconds left on an agent's lease.
    pub agent_seconds: RwSignal<Option<u64>>,
    /// Seconds left of the turn that the person took.
    pub person_seconds: RwSignal<Option<u64>>,
    /// Set while a copy is on its way to the Studio.
    pub leaving: RwSignal<bool>,
    pub save_failure: RwSignal<Option<String>>,
    /// Why the stored art would not open. Until the person gives it up, nothing is written over it.
    pub unreadable: RwSignal<Option<String>>,
    ticking: StoredValue<bool>,
}

fn stored_art() -> Option<String> {
    browser::storage(StoreScope::Device).ok()?.get_item(ART_KEY).ok()?
}

impl StoreState {
    fn art(&self) -> String {
        let Generator { editor, snapshot, .. } = &self.generator;
        Art { document: editor.document().clone(), revision: editor.revision(), snapshot: snapshot.clone() }
            .to_json()
    }

    fn adopt(&mut self, json: &str) {
        if let Ok(art) = Art::parse(json) {
            self.generator.adopt(art.document, art.revision, art.snapshot);
        }
    }
}

impl GeneratorStore {
    pub async fn start() -> &'static Self {
        let art = stored_art().map(|json| Art::parse(&json)).transpose();
        let generator = art
            .clone()
            .ok()
            .flatten()
            .map(|art| Generator::new(art.document, art.revision, art.snapshot))
            .unwrap_or_default();
        let store: &'static Self = Box::leak(Box::new(Self {
            state: Private::new(StoreState {
                generator,
                database: None,
                shared: TurnRecord::default(),
                record_is_behind: false,
                channel: Channel::open("pixel-generator"),
                surface: None,
                viewport: Viewport::default(),
                strokes: Vec::new(),
                paint_requested: false,
            }),
            notices: Notices::default(),
            preferences: RwSignal::new(preferences::load()),
            registration: RwSignal::new(Registration::Unsupported),
            unreadable: RwSignal::new(art.err().map(|error| error.message)),
            size: Default::default(),
            can_undo: Default::default(),
            agent_seconds: Default::default(),
            person_seconds: Default::default(),
            leaving: Default::default(),
            save_failure: Default::default(),
            ticking: Default::default(),
        }));
        store.take_turn(|_, _| ()).await;
        store.state.borrow().channel.listen(move |_| spawn(store.take_turn(|_, _| ())));
        preferences::watch_device(|is_dark| store.prefer(|preferences| preferences.device_is_dark = is_dark));
        // The Back button can bring the page back as it was left.
        browser::listen(&browser::window(), "pageshow", |_: web_sys::Event| put(store.leaving, false));
        browser::guard_unload(move || {
            store.save_failure.get_untracked().is_some() || !store.state.borrow().strokes.is_empty()
        });
        spawn(async move {
            let handle = move |call: WebMcpCall| {
                let run = move |generator: &mut Generator, turn: &mut Turn| match call.live_input() {
                    Ok(input) => {
                        generator.is_paused = workspace::is_paused(&BrowserSettings);
                        generator.call(turn, call.name, input)
                    }
                    Err(error) => generator.reply(call.name, Err(error)),
                };
                store.take_turn(run).map(|reply| store.with_warning(reply)).boxed_local()
            };
            store
                .registration
                .set(webmcp::register(&TOOLS.map(|(definition, _)| definition), &[], handle).await);
        });
        store
    }

    fn with_warning(&self, mut reply: serde_json::Value) -> serde_json::Value {
        if self.save_failure.get_untracked().is_some() && reply.get("affectedPixels").is_some() {
            reply["warnings"] = serde_json::json!(["Not saved: the browser's storage failed."]);
        }
        reply
    }

    /// Catches up with other tabs, runs `action` against the shared lease, then saves and paints.
    async fn take_turn<T>(&'static self, action: impl FnOnce(&mut Generator, &mut Turn) -> T) -> T {
        let existing = self.state.borrow().database.clone();
        let database = IndexedDb::reuse(existing).await.ok();
        let held = async { turns::hold(database.as_ref()?).await.ok() }.await;
        let (result, changed) = {
            let state = &mut *self.state.borrow();
            state.database = database;
            let before = held
                .as_ref()
                .filter(|_| !state.record_is_behind)
                .map_or(&state.shared, |(_, shared)| shared)
                .clone();
            let stored = stored_art();
            // Without the key, the person has cleared the site's storage, and the record is a leftover.
            if before.revision > state.generator.editor.revision()
                && (stored.is_some() || state.surface.is_some())
            {
                state.adopt(&before.art);
            }
            if let Some(stored) = stored.filter(|stored| *stored != before.art) {
                state.adopt(&stored);
            }
            let revision = state.generator.editor.revision();
            let mut turn = Turn {
                lease: before.lease.clone(),
                persons_until: before.persons_until,
                now: now(),
                fresh_token: browser::token(),
            };
            let result = action(&mut state.generator, &mut turn);
            if state.generator.editor.revision() != revision {
                self.save(&state.art());
            }
            state.shared =
                TurnRecord { lease: turn.lease, persons_until: turn.persons_until, ..before.clone() };
            if state.generator.editor.revision() != before.revision
                && self.unreadable.get_untracked().is_none()
            {
                (state.shared.revision, state.shared.art) = (state.generator.editor.revision(), state.art());
            }
            (result, (state.shared != before).then(|| state.shared.clone()))
        };
        self.publish();
        if let Some(((held, _), shared)) = held.zip(changed) {
            // The art is in localStorage already; without this record only the other tabs lose out.
            let written = held.write(&shared).await;
            self.state.borrow().record_is_behind = written.is_err();
            self.state.borrow().channel.post("");
        }
        result
    }

    fn save(&self, art: &str) {
        // A newer version in another tab may have written since this page loaded.
        put(
            self.unreadable,
            stored_art().and_then(|stored| Art::parse(&stored).err()).map(|error| error.message),
        );
        let failure = match self.unreadable.get_untracked() {
            Some(_) => Some("The unreadable art is in its place.".into()),
            None => browser::storage(StoreScope::Device)
                .and_then(|storage| storage.set_item(ART_KEY, art))
                .err()
                .map(|error| explain(&error)),
        };
        put(self.save_failure, failure);
    }

    fn publish(&'static self) {
        put(self.size, self.state.borrow().generator.bounds().width());
        put(self.can_undo, self.state.borrow().generator.snapshot.is_some());
        self.count_down();
        self.paint();
    }

    fn count_down(&'static self) {
        let TurnRecord { lease, persons_until, .. } = &self.state.borrow().shared;
        let seconds_until =
            |end: u64| Some(end.saturating_sub(now()).div_ceil(1000)).filter(|seconds| *seconds > 0);
        let agents = lease
            .as_ref()
            .filter(|lease| lease.holder == LeaseHolder::Agent)
            .and_then(|lease| seconds_until(lease.expires_at));
        let persons = seconds_until(*persons_until);
        put(self.agent_seconds, agents);
        put(self.person_seconds, persons);
        if agents.or(persons).is_some() && !self.ticking.get_value() {
            self.ticking.set_value(true);
            browser::after(1000, || {
                self.ticking.set_value(false);
                self.count_down();
            });
        }
    }

    pub fn attach(&'static self, canvas: HtmlCanvasElement) {
        let Some(stage) = canvas.parent_element() else { return };
        self.state.borrow().surface = Surface::new(canvas).ok();
        browser::watch_size(&stage, move || {
            let size = self.state.borrow().surface.as_mut().map(Surface::fit).unwrap_or_default();
            let ratio = browser::window().device_pixel_ratio();
            self.state.borrow().viewport = Viewport { size, ratio, ..Viewport::default() };
            self.paint();
        });
    }

    pub fn prefer(&self, change: impl FnOnce(&mut Preferences)) {
        let mut changed = self.preferences.get_untracked();
        change(&mut changed);
        preferences::publish(self.preferences, changed);
        self.paint();
    }

    fn paint(&self) {
        let state = &mut *self.state.borrow();
        let generator = &state.generator;
        let preferences = self.preferences.get_untracked();
        let marks = state.strokes.iter().map(|stroke| stroke.scatter.mark()).collect();
        let Ok(drafted) = generator.editor.prepare(&Request::new(generator.marks(marks), Actor::Person, ""))
        else {
            return;
        };
        state.viewport = state.viewport.fitted(generator.bounds());
        let look =
            CanvasStyle { dark: preferences.is_dark(), grid: preferences.grid, ..CanvasStyle::default() };
        if let Some(surface) = &mut state.surface {
            let _ =
                surface.paint(&Scene::new(&drafted.document, generator.place().frame), &state.viewport, look);
        }
    }

    fn request_paint(&'static self) {
        if !std::mem::replace(&mut self.state.borrow().paint_requested, true) {
            browser::before_next_frame(|| {
                self.state.borrow().paint_requested = false;
                self.paint();
            });
        }
    }

    fn ensure_persons_turn(turn: &Turn, token: &str) -> Result<()> {
        turn.ensure_free_for(token).map_err(|_| match turn.held() {
            Some(Lease { holder: LeaseHolder::Agent, .. }) => {
                error!(Locked, "An agent has the canvas. Wait for it, or take over.")
            }
            _ => error!(Locked, "A stroke is under way, here or in another tab."),
        })
    }

    fn persons_change(&'static self, change: fn(&mut Generator) -> Result<u64>) {
        spawn(async move {
            self.notices.check(
                self.take_turn(|generator, turn| {
                    Self::ensure_persons_turn(turn, "").and_then(|()| change(generator))
                })
                .await,
            );
        });
    }

    pub fn clear(&'static self) {
        self.persons_change(|generator| {
            generator.change(generator.marks(vec![PaintOp::Clear]), Actor::Person)
        });
    }

    pub fn undo(&'static self) {
        self.persons_change(|generator| generator.undo(Actor::Person));
    }

    pub fn take_over(&'static self) {
        spawn(self.take_turn(|_, turn| turn.take_over()));
    }

    pub fn hand_back(&'static self) {
        spawn(self.take_turn(|_, turn| turn.hand_back()));
    }

    /// The stored text if it is unreadable, and otherwise the art as it is now.
    pub fn download(&self) {
        let json = stored_art()
            .filter(|_| self.unreadable.get_untracked().is_some())
            .unwrap_or_else(|| self.state.borrow().art());
        self.notices.offer("pixel-generator.json", "application/json", json, &[]);
    }

    pub fn give_up_unreadable(&self) {
        if let Ok(storage) = browser::storage(StoreScope::Device) {
            let _ = storage.remove_item(ART_KEY);
        }
        self.save(&self.state.borrow().art());
    }

    pub fn open_in_studio(&'static self) {
        self.leaving.set(true);
        spawn(async move {
            let leave = || {
                browser::window()
                    .location()
                    .assign("./")
                    .map_err(|cause| error!(NotFound, "{}", explain(&cause)))
            };
            let copy = async {
                let mut document = self.take_turn(|generator, _| generator.editor.document().clone()).await;
                if document.cels().next().is_none() {
                    return leave();
                }
                document.rename("From the Generator");
                let host = BrowserHost::named(NAME);
                let copy = library::store_new(&host, document, &library::list(&host).await?).await?;
                workspace::open_next_time(&BrowserSettings, &copy.id);
                leave()
            };
            if let Err(cause) = copy.await {
                self.leaving.set(false);
                self.notices.refuse(error!(NotFound, "The copy could not be saved. {}", cause.message));
            }
        });
    }
}
