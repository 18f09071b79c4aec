//! The workspace's state as signals. To show something new, add one row to the table below.
//!
//! A signal is read again when its topic has changed, and notifies only if its value differs. Signals never hold pixels.

use crate::store::{preferences, put};
use leptos::prelude::*;
use pixel_duet_core::color::Color;
use pixel_duet_core::document::{ContentId, FrameId, Grid, LayerId, Place, Structure};
use pixel_duet_core::edit::InputOwner;
use pixel_duet_core::geometry::Point;
use pixel_duet_core::gesture::actions::{ACTIONS, ActionStatus};
use pixel_duet_core::gesture::tools::ToolRole;
use pixel_duet_core::gesture::{EditorUi, Identity, Keymap, PhoneSheet, Preferences, Settings, Viewport};
use pixel_duet_core::replica::library::StoredDocument;
use pixel_duet_core::replica::{Link, Sharing, Version};
use pixel_duet_core::sharing::library_sync::LibrarySyncEvent;
use pixel_duet_core::workspace::{
    CheckReport, ConnectionState, FolderStatus, GitStatus, ImportPreview, KeptFile, Member, SaveState, Tab,
    Topic, Work, WorkspaceState,
};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock, OnceLock};

static NO_PATHS: LazyLock<Arc<Vec<String>>> = LazyLock::new(Arc::default);
static ALL_COMMITTED: LazyLock<Arc<BTreeMap<String, GitStatus>>> = LazyLock::new(Arc::default);

/// For large values, which are replaced whenever they change.
fn put_shared<T: Send + Sync + 'static>(signal: RwSignal<Arc<T>>, value: Arc<T>) {
    if signal.with_untracked(|shown| !Arc::ptr_eq(shown, &value)) {
        signal.set(value);
    }
}

/// Each group gives a topic, the function that sets its signals, and each signal's name, type and value.
macro_rules! signals {
    (|$state:ident, $ui:ident| $($topic:ident, $put:path { $($(#[$doc:meta])* $name:ident: $kind:ty = $value:expr,)+ })+) => {
        pub struct Signals {
            $($($(#[$doc])* pub $name: RwSignal<$kind>,)+)+
            statuses: OnceLock<Vec<ArcRwSignal<ActionStatus>>>,
        }

        impl Signals {
            pub(super) fn of($state: &WorkspaceState) -> Self {
                let $ui = $state.ui();
                Self { $($($name: RwSignal::new($value),)+)+ statuses: OnceLock::new() }
            }

            pub(super) fn refresh(&self, topic: Topic, $state: &WorkspaceState) {
                let $ui = $state.ui();
                $(if topic == Topic::$topic { $($put(self.$name, $value);)+ })+
                if topic == Topic::Editor {
                    self.refresh_statuses($ui);
                }
            }
        }
    };
}

signals! { |state, ui|
    View, put {
        viewport: Viewport = ui.viewport,
        cursor: Option<Point> = ui.cursor,
        role: ToolRole = ui.role_at_cursor(),
        peek: Vec<FrameId> = ui.peeked().to_vec(),
        swatch: Option<usize> = ui.swatch_index(),
        settings: Settings = ui.settings(),
        followed: Option<u64> = ui.peers().followed,
        /// Of the others, by client id.
        cursors: BTreeMap<u64, Point> =
            ui.peers().by_client.iter().filter_map(|(id, peer)| Some((*id, peer.presence.cursor?))).collect(),
    }
    Editor, put_shared {
        structure: Arc<Structure> = Arc::clone(ui.document().structure()),
    }
    Editor, preferences::publish {
        preferences: Preferences = ui.preferences,
    }
    Editor, put {
        input_owner: InputOwner = ui.input_owner(),
        paused: bool = ui.session.paused,
        place: Place = ui.session.place,
        /// The layers of the timeline's range, and the first and last position of its frames.
        range: (Vec<LayerId>, (usize, usize)) = (ui.layers_in_range(), ui.frame_range()),
        grid: Option<Grid> = ui.session.grid(),
        ramp: Vec<Color> = ui.session.ramp_colors(),
        picks_ramp: bool = ui.picks_ramp,
        /// Changes with the brush that was made from a selection.
        brush: Option<ContentId> = ui.session.tool_state.brush.as_ref().map(|brush| brush.cel.id()),
        is_composing: bool = ui.session.is_composing,
        recent_colors: Vec<Color> = ui.recent_colors.clone(),
        is_blank: bool = ui.document().cels().next().is_none(),
        has_selection: bool = ui.session.selection.is_some(),
        marked: BTreeSet<FrameId> = ui.marked.clone(),
        playing: bool = ui.playing,
        is_comparing: bool = ui.is_comparing,
        is_checking: bool = ui.is_checking,
        variant: Option<String> = ui.variant.clone(),
        keymap: Keymap = ui.keymap.clone(),
        sheet: Option<PhoneSheet> = ui.sheet,
        progress: Option<f64> = ui.progress(),
    }
    Status, put_shared {
        entries: Arc<Vec<StoredDocument>> = Arc::clone(&state.library.entries),
        bin: Arc<Vec<StoredDocument>> = Arc::clone(&state.library.bin),
        listing: Arc<Vec<String>> = Arc::clone(state.folder.as_ref().map_or(&NO_PATHS, |folder| &folder.listing)),
        uncommitted: Arc<BTreeMap<String, GitStatus>> = Arc::clone(state.folder.as_ref().map_or(&ALL_COMMITTED, |folder| &folder.uncommitted)),
    }
    Status, put {
        document_id: String = state.document_id().to_owned(),
        tabs: Vec<Tab> = state.tabs.list.clone(),
        /// The id of the document beside the active one, and whether that is on the left.
        beside: Option<(String, bool)> = state.beside_id().map(|id| (id.to_owned(), state.tabs.is_beside_first)),
        folder: Option<FolderStatus> = state.folder.as_ref().map(|folder| folder.status.clone()),
        folder_failure: Option<String> = state.folder.as_ref().and_then(|folder| folder.failure.clone()),
        /// Of the active document, if it is a folder's.
        file_path: Option<String> = state.file_status().map(|file| file.path.clone()),
        source_file: Option<(String, bool)> = state.source_file(),
        save_state: SaveState = state.save_state(),
        unreadable: Option<(String, String)> = state.unreadable.clone(),
        work: Option<Work> = state.jobs.work,
        import: ImportPreview = state.import.preview.clone(),
        activity_keys: Vec<u64> = state.activity.keys.clone(),
        taken_back: BTreeSet<u64> = state.activity.taken_back.clone(),
        unseen: BTreeSet<u64> = state.activity.unseen.clone(),
        versions: Vec<Version> = state.versions.list.clone(),
        chosen_version: Option<u64> = state.versions.chosen,
        previewed_version: Option<u64> = state.versions.preview.as_ref().map(|(id, _)| *id),
        /// Changes with all that Compare shows.
        comparison: u64 = state.comparison.number,
        check_report: CheckReport = state.check_report.clone(),
        sharing: Sharing = state.sharing(),
        is_read_only: bool = ui.session.read_only.is_some(),
        connection: ConnectionState = state.connection().clone(),
        waiting_changes: usize = state.waiting_changes(),
        kept_file: Option<KeptFile> = state.kept_file(),
        members: BTreeMap<u64, Member> = state.members(),
        identity: Identity = state.identity.clone(),
        wants_token: bool = state.wants_token,
        is_changing_links: bool = state.share_request.is_running,
        share_refusal: Option<String> = state.share_request.refusal.clone(),
        library_key: Option<Link> = state.devices.key,
        offered_library: Option<Link> = state.devices.offered,
        sync_status: LibrarySyncEvent = state.devices.status.clone(),
        is_shut_out: bool = state.devices.is_shut_out(),
        is_changing_sync: bool = state.devices.request.is_running,
        sync_refusal: Option<String> = state.devices.request.refusal.clone(),
        link_failure: Option<String> = state.devices.link_failure.clone(),
    }
}

impl Signals {
    /// One for each of [`ACTIONS`]. They are made for the first button, which comes after the canvas.
    pub fn statuses(&self, ui: &EditorUi) -> &[ArcRwSignal<ActionStatus>] {
        self.statuses
            .get_or_init(|| ACTIONS.iter().map(|action| ArcRwSignal::new(action.status(ui))).collect())
    }

    fn refresh_statuses(&self, ui: &EditorUi) {
        for (signal, action) in self.statuses.get().into_iter().flatten().zip(ACTIONS.iter()) {
            let status = action.status(ui);
            if signal.with_untracked(|old| *old != status) {
                signal.set(status);
            }
        }
    }
}
