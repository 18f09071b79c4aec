//! Signals that mirror the [`Desk`], and the way in for all that the person does.

use crate::platform::browser::{self, Scope, find, focused_field, now, recall, remember};
use crate::store::{Listeners, Notices, Private, keep, preferences, put};
use leptos::prelude::*;
use pixel_duet_core::color::Color;
use pixel_duet_core::document::{ContentId, Document, FrameId, Grid, LayerId, Place, Structure};
use pixel_duet_core::edit::{Actor, Arrangement, Dialog, Editor, Holder, Opening, Session};
use pixel_duet_core::error::Result;
use pixel_duet_core::geometry::Point;
use pixel_duet_core::gesture::actions::{ACTIONS, Status};
use pixel_duet_core::gesture::tools::Role;
use pixel_duet_core::gesture::{Desk, Errand, Preferences, Settings, Sheet, Viewport};
use std::cell::RefMut;
use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

const SETTINGS_KEY: &str = "pixel-duet:tools:v1";
pub const PAUSE_KEY: &str = "pixel-duet:paused:v1";
/// Thumbnails and remembered settings wait for this long a pause, so that they never slow a stroke.
const SETTLE_MS: i32 = 150;

pub fn focus_canvas() {
    if let Some(canvas) = find(".stage > canvas") {
        let _ = canvas.focus();
    }
}

pub struct DeskStore {
    desk: Private<Desk>,
    changes: StoredValue<u32>,
    pub notices: Notices,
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
    pub peek: RwSignal<Vec<FrameId>>,
    /// The layers of the timeline's range, and the first and last position of its frames.
    pub range: RwSignal<(Vec<LayerId>, (usize, usize))>,
    pub swatch: RwSignal<Option<usize>>,
    pub ramp: RwSignal<Vec<Color>>,
    /// Changes with the brush that was made from a selection.
    pub brush: RwSignal<Option<ContentId>>,
    pub is_composing: RwSignal<bool>,
    pub picks_ramp: RwSignal<bool>,
    pub grid: RwSignal<Option<Grid>>,
    pub marked: RwSignal<BTreeSet<FrameId>>,
    pub playing: RwSignal<bool>,
    pub paused: RwSignal<bool>,
    pub sheet: RwSignal<Option<Sheet>>,
    pub progress: RwSignal<Option<f64>>,
    statuses: OnceLock<Vec<ArcRwSignal<Status>>>,
    /// Counts pauses after changes; thumbnails redraw on it.
    pub settled: RwSignal<u32>,
    /// After anything that may have touched the session.
    pub(super) changed: Listeners<()>,
    /// After anything that may have changed what the canvas shows.
    pub(super) moved: Listeners<()>,
    /// At a pause, and when the page goes.
    pub(super) rested: Listeners<()>,
    pub(super) errands: Listeners<Errand>,
    pub(super) dialog_closed: Listeners<Dialog>,
}

impl DeskStore {
    pub(super) fn new(editor: Editor) -> &'static Self {
        let (settings, recent_colors) = recall(Scope::Site, SETTINGS_KEY).unwrap_or_default();
        let mut desk = Desk::new(Session::new(editor), settings, preferences::load());
        desk.recent_colors = recent_colors;
        desk.session.paused = recall(Scope::Site, PAUSE_KEY).unwrap_or_default();
        let store = keep(Self {
            changes: Default::default(),
            notices: Notices::default(),
            holder: Default::default(),
            preferences: RwSignal::new(desk.preferences),
            settings: RwSignal::new(settings),
            recent_colors: Default::default(),
            structure: RwSignal::new(Arc::clone(desk.document().structure())),
            place: RwSignal::new(desk.session.place),
            is_blank: Default::default(),
            has_selection: Default::default(),
            viewport: RwSignal::new(desk.viewport),
            cursor: Default::default(),
            role: RwSignal::new(desk.role_at_cursor()),
            peek: Default::default(),
            range: Default::default(),
            swatch: Default::default(),
            ramp: Default::default(),
            brush: Default::default(),
            is_composing: Default::default(),
            picks_ramp: Default::default(),
            grid: Default::default(),
            marked: Default::default(),
            playing: Default::default(),
            paused: RwSignal::new(desk.session.paused),
            sheet: Default::default(),
            progress: Default::default(),
            statuses: OnceLock::new(),
            settled: Default::default(),
            changed: Default::default(),
            moved: Default::default(),
            rested: Default::default(),
            errands: Default::default(),
            dialog_closed: Default::default(),
            desk: Private::new(desk),
        });
        store.watch_settings();
        store
    }

    fn watch_settings(&'static self) {
        browser::listen(&browser::window(), "pagehide", |_: web_sys::Event| self.rest());
        preferences::watch_device(|is_dark| self.at_desk(|desk| desk.preferences.device_is_dark = is_dark));
        // Pause is one switch for all tabs.
        browser::watch_setting(PAUSE_KEY, || {
            let paused = recall(Scope::Site, PAUSE_KEY).unwrap_or_default();
            put(self.paused, paused);
            self.at_desk(|desk| desk.session.paused = paused);
        });
    }

    /// For a store that publishes afterwards.
    pub(super) fn desk(&self) -> RefMut<'static, Desk> {
        self.desk.borrow()
    }

    /// One for each of [`ACTIONS`]. They are made for the first button, which comes after the canvas.
    pub fn statuses(&self) -> &[ArcRwSignal<Status>] {
        self.statuses.get_or_init(|| {
            ACTIONS.iter().map(|action| ArcRwSignal::new(action.status(&self.desk()))).collect()
        })
    }

    /// A cheap copy. Reading it tracks nothing.
    pub fn document(&self) -> Document {
        self.desk().document().clone()
    }

    /// Looks at the desk. That tracks nothing either.
    pub fn look<T>(&self, at: impl FnOnce(&Desk) -> T) -> T {
        at(&self.desk())
    }

    /// Whether the latest change was anyone's but the person's in this tab.
    pub fn others_changed_last(&self) -> bool {
        let desk = self.desk();
        let latest = desk.session.editor.history().changes().back();
        latest.is_some_and(|step| !step.is_own || step.change.actor == Actor::Agent)
    }

    /// The way in for all that the person does. Afterwards the page saves, shows and does what follows.
    pub fn at_desk<T>(&'static self, action: impl FnOnce(&mut Desk) -> T) -> T {
        let result = self.desk().minding_view(now(), action);
        self.publish();
        let errands = std::mem::take(&mut self.desk().errands);
        for errand in errands {
            self.errands.tell(&errand);
        }
        result
    }

    pub fn perform(&'static self, deed: impl Fn(&mut Desk) -> Result<()> + 'static) {
        self.at_desk(|desk| desk.perform(deed));
    }

    pub fn perform_in(&'static self, opening: Opening, deed: impl Fn(&mut Desk) -> Result<()> + 'static) {
        self.at_desk(|desk| desk.perform_in(opening, deed));
    }

    pub(super) fn go_on_soon(&'static self) {
        browser::spawn(async {
            browser::next_task().await;
            self.at_desk(Desk::go_on);
        });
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

    /// Tells the desk which field has the focus. Not every browser reports a field that is removed, so this is
    /// also asked before anything that depends on it.
    pub fn note_focus(&'static self) {
        let field = focused_field().map(|field| field.has_attribute("data-of-document"));
        let holder = self.look(Desk::holder);
        let known = if let Holder::Field { of_document } = holder { Some(of_document) } else { None };
        if field != known && (known.is_some() || holder.is_canvas()) {
            self.at_desk(|desk| desk.note_field(field));
        }
    }

    pub(super) fn publish(&'static self) {
        self.desk().catch_up();
        self.changed.tell(&());
        self.settle_soon();
        self.publish_view();
        let (old, new) = (self.holder.get_untracked(), self.look(Desk::holder));
        if old.dialog() != new.dialog() {
            old.dialog().inspect(|closed| self.dialog_closed.tell(closed));
            if new.dialog().is_some_and(|opened| opened != Dialog::Library) {
                self.notices.toast.set(None);
            }
        }
        let desk = &*self.desk();
        let (session, document) = (&desk.session, desk.document());
        if self.structure.with_untracked(|shown| !Arc::ptr_eq(shown, document.structure())) {
            self.structure.set(Arc::clone(document.structure()));
        }
        if self.paused.get_untracked() != session.paused {
            remember(Scope::Site, PAUSE_KEY, &session.paused);
        }
        preferences::publish(self.preferences, desk.preferences);
        put(self.holder, new);
        put(self.paused, session.paused);
        put(self.place, session.place);
        put(self.range, (desk.layers_in_range(), desk.frame_range()));
        put(self.grid, session.grid());
        put(self.ramp, session.ramp_colors());
        put(self.brush, session.kit.brush.as_ref().map(|brush| brush.cel.id()));
        put(self.picks_ramp, desk.picks_ramp);
        put(self.is_composing, session.is_composing);
        put(self.recent_colors, desk.recent_colors.clone());
        put(self.is_blank, document.cels().next().is_none());
        put(self.has_selection, session.selection.is_some());
        put(self.marked, desk.marked.clone());
        put(self.playing, desk.playing);
        put(self.sheet, desk.sheet);
        put(self.progress, desk.progress());
        for (signal, action) in
            self.statuses.get().into_iter().flat_map(|statuses| statuses.iter().zip(ACTIONS.iter()))
        {
            let status = action.status(desk);
            if signal.with_untracked(|old| *old != status) {
                signal.set(status);
            }
        }
    }

    /// The part of the desk that moves with the pointer.
    pub(super) fn publish_view(&self) {
        self.moved.tell(&());
        let desk = &*self.desk();
        put(self.viewport, desk.viewport);
        put(self.cursor, desk.cursor);
        put(self.role, desk.role_at_cursor());
        put(self.peek, desk.peeked().to_vec());
        put(self.swatch, desk.swatch_index());
        put(self.settings, desk.settings());
    }

    pub(super) fn settle_soon(&'static self) {
        self.changes.update_value(|count| *count += 1);
        let changes = self.changes.get_value();
        browser::after(SETTLE_MS, move || {
            if self.changes.get_value() == changes {
                self.settled.update(|count| *count += 1);
                self.rest();
            }
        });
    }

    fn rest(&self) {
        remember(
            Scope::Site,
            SETTINGS_KEY,
            &(self.settings.get_untracked(), self.recent_colors.get_untracked()),
        );
        self.rested.tell(&());
    }
}
