//! The Studio's store.

mod calls;
mod editing;
mod feed;
mod files;
mod library;
mod loading;
mod pointer;
mod reconcile;
mod saver;
mod saving;
mod view;
mod whereabouts;

pub use feed::{FeedEntry, FeedKind};
pub use files::{ImportPreview, Work};
pub use loading::LibraryEntry;
pub use saving::SaveState;
pub use view::Outline;
pub use whereabouts::remember_document;

use super::{Notices, Preferences, Private, put};
use crate::agent::studio::Agent;
use crate::color::Color;
use crate::document::{Document, FrameId, Place, Structure};
use crate::edit::{Actor, Checkpoint, Request, Session, Step};
use crate::error::Result;
use crate::geometry::{Mask, Point, Rect};
use crate::gesture::{Gesture, Pointers, Settings, Viewport};
use crate::platform::browser::{self, Channel, Scope, recall, remember};
use crate::platform::database::Database;
use crate::platform::surface::Surface;
use crate::platform::webmcp::Registration;
use leptos::prelude::*;
use saver::{CallFate, Saver};
use std::cell::RefMut;
use std::rc::Rc;
use std::sync::Arc;

const SETTINGS_KEY: &str = "pixel-duet:tools:v1";
/// Thumbnails and remembered settings wait for this long a pause, so that they never slow a stroke.
const SETTLE_MS: i32 = 150;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialog {
    Library,
    NewDocument,
    Resize,
    Import,
    Export,
    Tags,
    Agent,
    Help,
}

/// On a phone, the panel that is open over the canvas.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sheet {
    Color,
    Layers,
    Frames,
    Activity,
    Menu,
}

struct State {
    session: Session,
    agent: Agent,
    saver: Saver,
    /// Documents that were left while they could not be saved.
    parked: Vec<(Saver, Document, u64)>,
    call_fate: CallFate,
    /// Where the person was in each document that they have left.
    visited: Vec<whereabouts::Last>,
    database: Option<Database>,
    channel: Channel,
    surface: Option<Surface>,
    pointers: Pointers,
    gesture: Option<Gesture>,
    /// A change that is shown but not yet made, such as an opacity being dragged.
    trial: Option<Request>,
    last_stroke_end: Option<Point>,
    outlined: Option<Rc<Mask>>,
    motion: view::Motion,
    files: files::Files,
    paint_requested: bool,
    changes: u32,
    calls: u32,
}

pub struct Studio {
    state: Private<State>,
    pub notices: Notices,
    pub preferences: RwSignal<Preferences>,
    pub settings: RwSignal<Settings>,
    pub recent_colors: RwSignal<Vec<Color>>,
    pub structure: RwSignal<Arc<Structure>>,
    pub place: RwSignal<Place>,
    /// Counts pauses after changes; thumbnails redraw on it.
    pub settled: RwSignal<u32>,
    pub is_blank: RwSignal<bool>,
    /// What undo and redo would take back, and whose it was.
    pub steps: RwSignal<[Option<String>; 2]>,
    pub has_clipboard: RwSignal<bool>,
    pub viewport: RwSignal<Viewport>,
    pub hover: RwSignal<Option<Point>>,
    pub space_held: RwSignal<bool>,
    pub gesturing: RwSignal<bool>,
    pub marquee: RwSignal<Option<Outline>>,
    /// An area to highlight, under a number of its own.
    pub flash: RwSignal<Option<(u64, Rect)>>,
    /// A frame that the agent has put on screen without moving the person to it.
    pub peek: RwSignal<Option<FrameId>>,
    pub playing: RwSignal<bool>,
    pub save_state: RwSignal<SaveState>,
    /// The id of a stored document that would not open, and why.
    pub unreadable: RwSignal<Option<(String, String)>>,
    pub library: RwSignal<Vec<LibraryEntry>>,
    pub registration: RwSignal<Registration>,
    pub working: RwSignal<bool>,
    pub paused: RwSignal<bool>,
    pub feed: RwSignal<Vec<FeedEntry>>,
    pub dialog: RwSignal<Option<Dialog>>,
    pub sheet: RwSignal<Option<Sheet>>,
    pub work: RwSignal<Option<Work>>,
    pub import: RwSignal<ImportPreview>,
}

impl Studio {
    /// Nothing can be drawn, called or written until the last document has loaded.
    pub async fn start() -> &'static Self {
        let (started, starting) = futures::channel::oneshot::channel();
        browser::spawn(calls::register_tools(starting));
        let opened = loading::first_document().await;
        let session = Session::new(opened.document, opened.revision);
        let (settings, recent_colors): (Settings, Vec<Color>) =
            recall(Scope::Site, SETTINGS_KEY).unwrap_or_default();
        let studio: &'static Self = Box::leak(Box::new(Self {
            structure: RwSignal::new(Arc::clone(&session.document().structure)),
            place: RwSignal::new(session.place),
            state: Private::new(State {
                session,
                agent: Agent::default(),
                saver: opened.saver,
                parked: Vec::new(),
                call_fate: CallFate::Kept,
                visited: Vec::new(),
                database: opened.database,
                channel: Channel::open("pixel-duet"),
                surface: None,
                pointers: Pointers::Idle,
                gesture: None,
                trial: None,
                last_stroke_end: None,
                outlined: None,
                motion: Default::default(),
                files: Default::default(),
                paint_requested: false,
                changes: 0,
                calls: 0,
            }),
            notices: Notices::default(),
            preferences: Preferences::load(),
            settings: RwSignal::new(settings),
            recent_colors: RwSignal::new(recent_colors),
            unreadable: RwSignal::new(opened.unreadable),
            registration: RwSignal::new(Registration::Unsupported),
            settled: Default::default(),
            is_blank: Default::default(),
            steps: Default::default(),
            has_clipboard: Default::default(),
            viewport: Default::default(),
            hover: Default::default(),
            space_held: Default::default(),
            gesturing: Default::default(),
            marquee: Default::default(),
            flash: Default::default(),
            peek: Default::default(),
            playing: Default::default(),
            save_state: Default::default(),
            library: Default::default(),
            working: Default::default(),
            paused: Default::default(),
            feed: Default::default(),
            dialog: Default::default(),
            sheet: Default::default(),
            work: Default::default(),
            import: Default::default(),
        }));
        studio.state().session.pen = settings.primary;
        studio.recall_place();
        studio.publish();
        studio.watch_storage();
        let _ = started.send(studio);
        browser::listen(&browser::window(), "pagehide", |_: web_sys::Event| studio.remember_settings());
        studio
    }

    fn state(&self) -> RefMut<'static, State> {
        self.state.borrow()
    }

    /// A cheap copy. Reading it tracks nothing.
    pub fn document(&self) -> Document {
        self.state().session.document().clone()
    }

    /// Runs one of the person's actions and tells them if it was refused.
    pub fn act<T>(&'static self, action: impl FnOnce(&mut Session) -> Result<T>) -> Option<T> {
        self.cancel_gesture();
        self.act_beside_gesture(action)
    }

    /// For an action that lands a moment late, when a stroke may have begun that it must not break.
    fn act_beside_gesture<T>(&'static self, action: impl FnOnce(&mut Session) -> Result<T>) -> Option<T> {
        let result = action(&mut self.state().session);
        self.changed(None);
        self.notices.check(result)
    }

    /// After anything that may have touched the session. A tool call passes the session as it found it.
    fn changed(&'static self, before_call: Option<Checkpoint>) {
        self.state().trial = None;
        self.save_commits(before_call);
        self.publish();
    }

    fn publish(&'static self) {
        self.request_paint();
        self.settle_soon();
        let session = &self.state().session;
        let (document, history) = (session.document(), session.editor.history());
        if self.structure.with_untracked(|shown| !Arc::ptr_eq(shown, &document.structure)) {
            self.structure.set(Arc::clone(&document.structure));
        }
        put(self.place, session.place);
        put(self.is_blank, document.cels().next().is_none());
        put(self.has_clipboard, session.clipboard.is_some());
        put(self.steps, [history.undoable(), history.redoable()].map(|steps| steps.back().map(owned_name)));
        self.offer_reverts(session);
    }

    fn settle_soon(&'static self) {
        self.state().changes += 1;
        let changes = self.state().changes;
        browser::after(SETTLE_MS, move || {
            if self.state().changes == changes {
                self.settled.update(|count| *count += 1);
                self.remember_settings();
            }
        });
    }

    fn remember_settings(&self) {
        remember(
            Scope::Site,
            SETTINGS_KEY,
            &(self.settings.get_untracked(), self.recent_colors.get_untracked()),
        );
        self.remember_place();
    }

    pub fn adjust(&'static self, change: impl FnOnce(&mut Settings)) {
        let mut settings = self.settings.get_untracked();
        change(&mut settings);
        self.state().session.pen = settings.primary;
        put(self.settings, settings);
        self.request_paint();
        self.settle_soon();
    }

    pub fn toggle(&'static self, setting: fn(&mut Preferences) -> &mut bool) {
        Preferences::toggle(self.preferences, setting);
        self.request_paint();
    }

    pub fn toggle_pause(&self) {
        self.paused.update(|paused| *paused ^= true);
        self.state().session.paused = self.paused.get_untracked();
    }
}

/// "your fill", "the agent's drawing".
fn owned_name(step: &Step) -> String {
    format!("{} {}", if step.actor == Actor::Person { "your" } else { "the agent's" }, step.what)
}
