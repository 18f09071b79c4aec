//! Signals that mirror the [`EditorUi`], and the way in for all that the person does.

use crate::platform::browser::{self, StorageScope, find, focused_field, now, recall, remember};
use crate::store::{Listeners, Notices, Private, keep, preferences, put};
use leptos::prelude::*;
use pixel_duet_core::color::Color;
use pixel_duet_core::document::{ContentId, Document, FrameId, Grid, LayerId, Place, Structure};
use pixel_duet_core::edit::{Actor, Dialog, DocumentEpoch, Editor, InputOwner, Session, StructureEdit};
use pixel_duet_core::error::Result;
use pixel_duet_core::geometry::Point;
use pixel_duet_core::gesture::actions::{ACTIONS, ActionStatus};
use pixel_duet_core::gesture::tools::ToolRole;
use pixel_duet_core::gesture::{EditorUi, PhoneSheet, Preferences, Settings, UiRequest, Viewport};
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
    ui: Private<EditorUi>,
    changes: StoredValue<u32>,
    pub notices: Notices,
    pub input_owner: RwSignal<InputOwner>,
    pub preferences: RwSignal<Preferences>,
    pub settings: RwSignal<Settings>,
    pub recent_colors: RwSignal<Vec<Color>>,
    pub structure: RwSignal<Arc<Structure>>,
    pub place: RwSignal<Place>,
    pub is_blank: RwSignal<bool>,
    pub has_selection: RwSignal<bool>,
    pub viewport: RwSignal<Viewport>,
    pub cursor: RwSignal<Option<Point>>,
    pub role: RwSignal<ToolRole>,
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
    pub sheet: RwSignal<Option<PhoneSheet>>,
    pub progress: RwSignal<Option<f64>>,
    statuses: OnceLock<Vec<ArcRwSignal<ActionStatus>>>,
    /// Counts pauses after changes; thumbnails redraw on it.
    pub settled: RwSignal<u32>,
    /// After anything that may have touched the session.
    pub(super) changed: Listeners<()>,
    /// After anything that may have changed what the canvas shows.
    pub(super) moved: Listeners<()>,
    /// At a pause, and when the page goes.
    pub(super) rested: Listeners<()>,
    pub(super) ui_requests: Listeners<UiRequest>,
    pub(super) dialog_closed: Listeners<Dialog>,
}

impl DeskStore {
    pub(super) fn new(editor: Editor) -> &'static Self {
        let (settings, recent_colors) = recall(StorageScope::Site, SETTINGS_KEY).unwrap_or_default();
        let mut ui = EditorUi::new(Session::new(editor), settings, preferences::load());
        ui.recent_colors = recent_colors;
        ui.session.paused = recall(StorageScope::Site, PAUSE_KEY).unwrap_or_default();
        let store = keep(Self {
            changes: Default::default(),
            notices: Notices::default(),
            input_owner: Default::default(),
            preferences: RwSignal::new(ui.preferences),
            settings: RwSignal::new(settings),
            recent_colors: Default::default(),
            structure: RwSignal::new(Arc::clone(ui.document().structure())),
            place: RwSignal::new(ui.session.place),
            is_blank: Default::default(),
            has_selection: Default::default(),
            viewport: RwSignal::new(ui.viewport),
            cursor: Default::default(),
            role: RwSignal::new(ui.role_at_cursor()),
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
            paused: RwSignal::new(ui.session.paused),
            sheet: Default::default(),
            progress: Default::default(),
            statuses: OnceLock::new(),
            settled: Default::default(),
            changed: Default::default(),
            moved: Default::default(),
            rested: Default::default(),
            ui_requests: Default::default(),
            dialog_closed: Default::default(),
            ui: Private::new(ui),
        });
        store.watch_settings();
        store
    }

    fn watch_settings(&'static self) {
        browser::listen(&browser::window(), "pagehide", |_: web_sys::Event| self.rest());
        preferences::watch_device(|is_dark| self.update_ui(|ui| ui.preferences.device_is_dark = is_dark));
        // Pause is one switch for all tabs.
        browser::watch_setting(PAUSE_KEY, || {
            let paused = recall(StorageScope::Site, PAUSE_KEY).unwrap_or_default();
            put(self.paused, paused);
            self.update_ui(|ui| ui.session.paused = paused);
        });
    }

    /// For a store that publishes afterwards.
    pub(super) fn ui(&self) -> RefMut<'static, EditorUi> {
        self.ui.borrow()
    }

    /// One for each of [`ACTIONS`]. They are made for the first button, which comes after the canvas.
    pub fn statuses(&self) -> &[ArcRwSignal<ActionStatus>] {
        self.statuses.get_or_init(|| {
            ACTIONS.iter().map(|action| ArcRwSignal::new(action.status(&self.ui()))).collect()
        })
    }

    /// A cheap copy. Reading it tracks nothing.
    pub fn document(&self) -> Document {
        self.ui().document().clone()
    }

    /// Looks at the editor UI. That tracks nothing either.
    pub fn look<T>(&self, at: impl FnOnce(&EditorUi) -> T) -> T {
        at(&self.ui())
    }

    /// Whether the latest change was anyone's but the person's in this tab.
    pub fn others_changed_last(&self) -> bool {
        let ui = self.ui();
        let latest = ui.session.editor.history().changes().back();
        latest.is_some_and(|step| !step.is_own || step.change.actor == Actor::Agent)
    }

    /// The way in for all that the person does. Afterwards the page saves, shows and does what follows.
    pub fn update_ui<T>(&'static self, action: impl FnOnce(&mut EditorUi) -> T) -> T {
        let result = self.ui().minding_view(now(), action);
        self.publish();
        let ui_requests = std::mem::take(&mut self.ui().ui_requests);
        for ui_request in ui_requests {
            self.ui_requests.tell(&ui_request);
        }
        result
    }

    pub fn perform(&'static self, operation: impl Fn(&mut EditorUi) -> Result<()> + 'static) {
        self.update_ui(|ui| ui.perform(operation));
    }

    pub fn perform_in(
        &'static self,
        epoch: DocumentEpoch,
        operation: impl Fn(&mut EditorUi) -> Result<()> + 'static,
    ) {
        self.update_ui(|ui| ui.perform_in(epoch, operation));
    }

    pub(super) fn go_on_soon(&'static self) {
        browser::spawn(async {
            browser::next_task().await;
            self.update_ui(EditorUi::go_on);
        });
    }

    pub fn arrange(&'static self, structure_edit: StructureEdit) {
        self.perform(move |ui| ui.arrange(structure_edit.clone()));
    }

    pub fn adjust(&'static self, change: impl FnOnce(&mut Settings)) {
        self.update_ui(|ui| ui.adjust(change));
    }

    pub fn open_dialog(&'static self, dialog: Dialog) {
        self.update_ui(|ui| ui.open_dialog(dialog));
    }

    /// Tells the editor UI which field has the focus. Not every browser reports a field that is removed, so this is
    /// also asked before anything that depends on it.
    pub fn note_focus(&'static self) {
        let field = focused_field().map(|field| field.has_attribute("data-of-document"));
        let input_owner = self.look(EditorUi::input_owner);
        let known =
            if let InputOwner::Field { of_document } = input_owner { Some(of_document) } else { None };
        if field != known && (known.is_some() || input_owner.is_canvas()) {
            self.update_ui(|ui| ui.note_field(field));
        }
    }

    pub(super) fn publish(&'static self) {
        self.ui().catch_up();
        self.changed.tell(&());
        self.settle_soon();
        self.publish_view();
        let (old, new) = (self.input_owner.get_untracked(), self.look(EditorUi::input_owner));
        if old.dialog() != new.dialog() {
            old.dialog().inspect(|closed| self.dialog_closed.tell(closed));
            if new.dialog().is_some_and(|opened| opened != Dialog::Library) {
                self.notices.toast.set(None);
            }
        }
        let ui = &*self.ui();
        let (session, document) = (&ui.session, ui.document());
        if self.structure.with_untracked(|shown| !Arc::ptr_eq(shown, document.structure())) {
            self.structure.set(Arc::clone(document.structure()));
        }
        if self.paused.get_untracked() != session.paused {
            remember(StorageScope::Site, PAUSE_KEY, &session.paused);
        }
        preferences::publish(self.preferences, ui.preferences);
        put(self.input_owner, new);
        put(self.paused, session.paused);
        put(self.place, session.place);
        put(self.range, (ui.layers_in_range(), ui.frame_range()));
        put(self.grid, session.grid());
        put(self.ramp, session.ramp_colors());
        put(self.brush, session.tool_state.brush.as_ref().map(|brush| brush.cel.id()));
        put(self.picks_ramp, ui.picks_ramp);
        put(self.is_composing, session.is_composing);
        put(self.recent_colors, ui.recent_colors.clone());
        put(self.is_blank, document.cels().next().is_none());
        put(self.has_selection, session.selection.is_some());
        put(self.marked, ui.marked.clone());
        put(self.playing, ui.playing);
        put(self.sheet, ui.sheet);
        put(self.progress, ui.progress());
        for (signal, action) in
            self.statuses.get().into_iter().flat_map(|statuses| statuses.iter().zip(ACTIONS.iter()))
        {
            let status = action.status(ui);
            if signal.with_untracked(|old| *old != status) {
                signal.set(status);
            }
        }
    }

    /// The part of the editor UI that moves with the pointer.
    pub(super) fn publish_view(&self) {
        self.moved.tell(&());
        let ui = &*self.ui();
        put(self.viewport, ui.viewport);
        put(self.cursor, ui.cursor);
        put(self.role, ui.role_at_cursor());
        put(self.peek, ui.peeked().to_vec());
        put(self.swatch, ui.swatch_index());
        put(self.settings, ui.settings());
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
            StorageScope::Site,
            SETTINGS_KEY,
            &(self.settings.get_untracked(), self.recent_colors.get_untracked()),
        );
        self.rested.tell(&());
    }
}
