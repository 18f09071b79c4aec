//! The Studio's store: signals that mirror the [`Desk`], and the page's side of what it asks for.

mod backup;
mod calls;
mod feed;
mod files;
mod importing;
mod input;
mod library;
mod loading;
mod reconcile;
mod saver;
mod saving;
mod view;
mod whereabouts;

pub use feed::{FeedEntry, FeedKind, Standing};
pub use files::Work;
pub use importing::{Acceptance, ImportPreview, Source};
pub use loading::LibraryEntry;
pub use saving::SaveState;
pub use view::Outline;
pub use whereabouts::remember_document;

use super::{Notices, Private, preferences, put};
use crate::agent::studio::Agent;
use crate::color::Color;
use crate::document::{Document, FrameId, Place, Structure};
use crate::edit::{Actor, Arrangement, Checkpoint, Dialog, Holder, Opening, Session};
use crate::error::Result;
use crate::geometry::{Mask, Point, Rect};
use crate::gesture::actions::{ACTIONS, Status};
use crate::gesture::tools::Role;
use crate::gesture::{Desk, Errand, Preferences, Settings, Sheet, Viewport};
use crate::platform::browser::{self, Channel, Scope, recall, remember};
use crate::platform::database::Database;
use crate::platform::surface::Surface;
use crate::platform::webmcp::Registration;
use futures::lock::Mutex;
use leptos::prelude::*;
use saver::{CallFate, Saver};
use std::cell::RefMut;
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

const SETTINGS_KEY: &str = "pixel-duet:tools:v1";
const PAUSE_KEY: &str = "pixel-duet:paused:v1";
/// Thumbnails and remembered settings wait for this long a pause, so that they never slow a stroke.
const SETTLE_MS: i32 = 150;

struct State {
    desk: Desk,
    agent: Agent,
    saver: Saver,
    /// Documents that were left while they could not be saved.
    parked: Vec<(Saver, Document, u64)>,
    call_fate: CallFate,
    /// Where the person was in each document that they have left.
    visited: Vec<whereabouts::Last>,
    /// The person's library actions run in the order in which they asked for them.
    library_turn: Rc<Mutex<()>>,
    database: Option<Database>,
    channel: Channel,
    surface: Option<Surface>,
    outlined: Option<Rc<Mask>>,
    motion: view::Motion,
    jobs: files::Jobs,
    importing: importing::Importing,
    paint_requested: bool,
    changes: u32,
    calls: u32,
}

pub struct Studio {
    state: Private<State>,
    pub notices: Notices,
    // These mirror the desk.
    pub holder: RwSignal<Holder>,
    pub preferences: RwSignal<Preferences>,
    pub settings: RwSignal<Settings>,
    pub recent_colors: RwSignal<Vec<Color>>,
    pub structure: RwSignal<Arc<Structure>>,
    pub place: RwSignal<Place>,
    pub is_blank: RwSignal<bool>,
    pub has_selection: RwSignal<bool>,
    pub viewport: RwSignal<Viewport>,
    pub cursor: RwSignal<Option<Point>>,
    pub role: RwSignal<Role>,
    pub marquee: RwSignal<Option<Outline>>,
    pub peek: RwSignal<Option<FrameId>>,
    pub marked: RwSignal<BTreeSet<FrameId>>,
    pub playing: RwSignal<bool>,
    pub paused: RwSignal<bool>,
    pub sheet: RwSignal<Option<Sheet>>,
    /// One for each of [`ACTIONS`].
    pub statuses: Vec<RwSignal<Status>>,
    // These are the page's own.
    /// Counts pauses after changes; thumbnails redraw on it.
    pub settled: RwSignal<u32>,
    /// An area to highlight, under a number of its own.
    pub flash: RwSignal<Option<(u64, Rect)>>,
    pub save_state: RwSignal<SaveState>,
    /// The id of a stored document that would not open, and why.
    pub unreadable: RwSignal<Option<(String, String)>>,
    pub library: RwSignal<Vec<LibraryEntry>>,
    pub registration: RwSignal<Registration>,
    pub working: RwSignal<bool>,
    pub feed: RwSignal<Vec<FeedEntry>>,
    pub work: RwSignal<Option<Work>>,
    pub import: RwSignal<ImportPreview>,
}

impl Studio {
    /// Nothing can be drawn, called or written until the last document has loaded.
    pub async fn start() -> &'static Self {
        let (started, starting) = futures::channel::oneshot::channel();
        browser::spawn(calls::register_tools(starting));
        let opened = loading::first_document().await;
        let (settings, recent_colors) = recall(Scope::Site, SETTINGS_KEY).unwrap_or_default();
        let mut desk =
            Desk::new(Session::new(opened.document, opened.revision), settings, preferences::load());
        desk.recent_colors = recent_colors;
        desk.session.paused = recall(Scope::Site, PAUSE_KEY).unwrap_or_default();
        let studio: &'static Self = Box::leak(Box::new(Self {
            notices: Notices::default(),
            holder: Default::default(),
            preferences: RwSignal::new(desk.preferences),
            settings: RwSignal::new(settings),
            recent_colors: Default::default(),
            structure: RwSignal::new(Arc::clone(&desk.document().structure)),
            place: RwSignal::new(desk.session.place),
            is_blank: Default::default(),
            has_selection: Default::default(),
            viewport: RwSignal::new(desk.viewport),
            cursor: Default::default(),
            role: RwSignal::new(desk.role_at_cursor()),
            marquee: Default::default(),
            peek: Default::default(),
            marked: Default::default(),
            playing: Default::default(),
            paused: RwSignal::new(desk.session.paused),
            sheet: Default::default(),
            statuses: ACTIONS.iter().map(|action| RwSignal::new(action.status(&desk))).collect(),
            settled: Default::default(),
            flash: Default::default(),
            save_state: Default::default(),
            unreadable: RwSignal::new(opened.unreadable),
            library: Default::default(),
            registration: RwSignal::new(Registration::Unsupported),
            working: Default::default(),
            feed: Default::default(),
            work: Default::default(),
            import: Default::default(),
            state: Private::new(State {
                desk,
                agent: Agent::default(),
                saver: opened.saver,
                parked: Vec::new(),
                call_fate: CallFate::Kept,
                visited: Vec::new(),
                library_turn: Rc::default(),
                database: opened.database,
                channel: Channel::open("pixel-duet"),
                surface: None,
                outlined: None,
                motion: Default::default(),
                jobs: Default::default(),
                importing: Default::default(),
                paint_requested: false,
                changes: 0,
                calls: 0,
            }),
        }));
        studio.recall_place();
        studio.publish();
        studio.watch_storage();
        studio.watch_settings();
        let _ = started.send(studio);
        studio
    }

    fn watch_settings(&'static self) {
        browser::listen(&browser::window(), "pagehide", |_: web_sys::Event| self.remember_settings());
        preferences::watch_device(|is_dark| self.at_desk(|desk| desk.preferences.device_is_dark = is_dark));
        // Pause is one switch for all tabs.
        browser::listen(&browser::window(), "storage", |event: web_sys::Event| {
            if browser::get(&event, "key") == PAUSE_KEY {
                let paused = recall(Scope::Site, PAUSE_KEY).unwrap_or_default();
                put(self.paused, paused);
                self.at_desk(|desk| desk.session.paused = paused);
            }
        });
    }

    fn state(&self) -> RefMut<'static, State> {
        self.state.borrow()
    }

    /// A cheap copy. Reading it tracks nothing.
    pub fn document(&self) -> Document {
        self.state().desk.document().clone()
    }

    /// Looks at the desk. That tracks nothing either.
    pub fn look<T>(&self, at: impl FnOnce(&Desk) -> T) -> T {
        at(&self.state().desk)
    }

    /// Whether the latest change was the agent's.
    pub fn agent_changed_last(&self) -> bool {
        self.look(|desk| {
            desk.session
                .editor
                .history()
                .known_after(0)
                .next_back()
                .is_some_and(|entry| entry.actor == Actor::Agent)
        })
    }

    /// The way in for all that the person does. Afterwards the page saves, shows and does what follows.
    pub fn at_desk<T>(&'static self, action: impl FnOnce(&mut Desk) -> T) -> T {
        let result = self.minding_view(action);
        self.changed(None);
        let errands = std::mem::take(&mut self.state().desk.errands);
        for errand in errands {
            self.run_errand(errand);
        }
        result
    }

    pub fn perform(&'static self, deed: impl Fn(&mut Desk) -> Result<()> + 'static) {
        self.at_desk(|desk| desk.perform(deed));
    }

    pub fn perform_in(&'static self, opening: Opening, deed: impl Fn(&mut Desk) -> Result<()> + 'static) {
        self.at_desk(|desk| desk.perform_in(opening, deed));
    }

    pub fn arrange(&'static self, arrangement: Arrangement) {
        self.perform(move |desk| desk.arrange(arrangement.clone()));
    }

    pub fn adjust(&'static self, change: impl FnOnce(&mut Settings)) {
        self.at_desk(|desk| desk.adjust(change));
    }

    pub fn open_dialog(&'static self, dialog: Dialog) {
        self.at_desk(|desk| desk.open_dialog(dialog));
    }

    fn run_errand(&'static self, errand: Errand) {
        match errand {
            Errand::Say(text) => self.notices.say(text),
            Errand::Refuse(error) => self.notices.refuse(error),
            Errand::SaveFile => self.save_file(),
            Errand::ChooseFile => self.choose_file(Source::Chosen),
            Errand::ChoosePalette => self.choose_file(Source::ChosenAsPalette),
            Errand::SavePalette(format) => self.export_palette(format),
            Errand::Copy(clip) => files::copy_to_system(clip),
            Errand::OpenSample => self.open_sample(),
            Errand::FocusCanvas => input::focus_canvas(),
        }
    }

    /// After anything that may have touched the session. A tool call passes the session as it found it.
    fn changed(&'static self, before_call: Option<Checkpoint>) {
        self.save_commits(before_call);
        self.publish();
    }

    fn publish(&'static self) {
        self.state().desk.catch_up();
        self.settle_soon();
        self.publish_view();
        let (old, new) = (self.holder.get_untracked(), self.look(Desk::holder));
        if old.dialog() != new.dialog() {
            self.dialog_changed(old.dialog(), new.dialog());
        }
        let desk = &self.state().desk;
        let (session, document) = (&desk.session, desk.document());
        if self.structure.with_untracked(|shown| !Arc::ptr_eq(shown, &document.structure)) {
            self.structure.set(Arc::clone(&document.structure));
        }
        if self.paused.get_untracked() != session.paused {
            remember(Scope::Site, PAUSE_KEY, &session.paused);
        }
        preferences::publish(self.preferences, desk.preferences);
        put(self.holder, new);
        put(self.paused, session.paused);
        put(self.place, session.place);
        put(self.recent_colors, desk.recent_colors.clone());
        put(self.is_blank, document.cels().next().is_none());
        put(self.has_selection, session.selection.is_some());
        put(self.marked, desk.marked.clone());
        put(self.playing, desk.playing);
        put(self.sheet, desk.sheet);
        for (action, status) in ACTIONS.iter().zip(&self.statuses) {
            put(*status, action.status(desk));
        }
        self.show_standings(session);
    }

    /// The part of the desk that moves with the pointer.
    fn publish_view(&'static self) {
        self.request_paint();
        let desk = &self.state().desk;
        put(self.viewport, desk.viewport);
        put(self.cursor, desk.cursor);
        put(self.role, desk.role_at_cursor());
        put(self.peek, desk.peek);
        put(self.settings, desk.settings());
    }

    fn dialog_changed(&'static self, closed: Option<Dialog>, opened: Option<Dialog>) {
        if closed == Some(Dialog::Import) {
            self.forget_import();
        }
        if opened.is_some() && !matches!(opened, Some(Dialog::Library)) {
            self.notices.toast.set(None);
        }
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
}
