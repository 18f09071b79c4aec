//! What the person has in front of them in one document: their tool, view, selection and any gesture or dialog.
//!
//! Every key, button and pointer acts through [`EditorUi`]. What it cannot do by itself, such as opening a file
//! picker, it leaves as a [`UiRequest`].

mod arranging;
mod bookmark;
mod editing;
mod effects;
mod exporting;
mod following;
mod keyboard;
mod operations;
mod palette;
mod peeking;
mod pointer;
mod ranges;
mod selections;
mod showing;
mod terrain;
mod together;
mod touch;
mod view;

pub use bookmark::Bookmark;
pub use effects::{EffectScope, EffectSettings};
pub use exporting::SELECTION_AREA;
pub use keyboard::Focus;
pub use pointer::Overlay;

use super::tools::{Drag, PointerSample, Tool};
use super::{Keymap, Peers, Pointers, Preferences, Settings, Viewport};
use crate::color::Color;
use crate::document::exchange::{ExportChoices, PaletteFormat};
use crate::document::{Cel, CelSettings, Document, FrameId, Place, Recolorer};
use crate::edit::change::ChangeId;
use crate::edit::{Clip, Dialog, Editor, InputOwner, Request, Session};
use crate::error::Error;
use crate::geometry::{Point, Rect};
use std::collections::{BTreeSet, VecDeque};

/// On a phone, the panel that is open over the canvas.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PhoneSheet {
    Color,
    Layers,
    Frames,
    Activity,
    Check,
}

/// What the editor UI leaves for the page to do.
#[derive(Clone, Debug)]
pub enum UiRequest {
    Say(String),
    Refuse(Error),
    SaveFile,
    ExportAgain,
    /// In the folder if one is open, and otherwise in the library.
    NewSprite,
    ChooseFolder,
    /// Go so many tabs to the right.
    NextTab(isize),
    CloseTab,
    SideBySide,
    ChooseFile,
    ChoosePalette,
    SavePalette(PaletteFormat),
    /// Put this on the system's clipboard.
    Copy(Clip),
    OpenSample,
    Share,
    BackUp,
    Sync,
    ChooseReference,
    FocusCanvas,
    /// The Text tool's field, where what is typed next replaces the words or adds to them.
    FocusWords {
        selects: bool,
    },
    /// Say this, with a button beside it.
    Offer(String, Offer),
    /// Call [`EditorUi::go_on`], once the page has had its turn.
    GoOn,
}

#[derive(Clone, Debug)]
pub enum Offer {
    /// Of a step that took art away.
    Undo(ChangeId),
    /// Opening this as a new document.
    Copy(Document),
}

pub struct EditorUi {
    pub session: Session,
    settings: Settings,
    pub preferences: Preferences,
    pub keymap: Keymap,
    pub recent_colors: Vec<Color>,
    pub viewport: Viewport,
    /// The pixel that the pointer or the arrows aim at.
    pub cursor: Option<Point>,
    pub space_held: bool,
    pub sheet: Option<PhoneSheet>,
    pub playing: bool,
    /// Whether Compare covers the canvas.
    pub is_comparing: bool,
    /// Whether the Check panel shows.
    pub is_checking: bool,
    /// The name of the variant that the canvas shows.
    pub variant: Option<String>,
    recolorer: Recolorer,
    touches: touch::Touches,
    /// Whether the colour picker changes the chosen swatch.
    pub edits_swatch: bool,
    /// Whether a click on a swatch adds it to the ramp, or takes it out.
    pub picks_ramp: bool,
    swatch: usize,
    /// Rows of cels, top first, each with its frames in order.
    copied_cels: Vec<Vec<(Cel, CelSettings)>>,
    pub export_choices: ExportChoices,
    preview: Option<effects::Preview>,
    /// The corner of the timeline's range that is across from the person's place.
    anchor: Option<Place>,
    peek: peeking::Peek,
    /// Frames that the agent has changed since the person was last on them.
    pub marked: BTreeSet<FrameId>,
    /// A change that is shown but not yet made, such as an opacity being dragged.
    pub trial: Option<Request>,
    pub ui_requests: Vec<UiRequest>,
    /// Whether the steps from before the document was opened are still on their way from storage.
    pub awaits_history: bool,
    /// The region that the note being written is for.
    pub noted: Option<Rect>,
    peers: Peers,
    /// What the gesture had made of the document when it was last painted.
    shown_draft: Option<Document>,
    following: following::AgentFollow,
    pointers: Pointers,
    drag: Option<Box<dyn Drag>>,
    /// A gesture of several presses, between them.
    resting: Option<Box<dyn Drag>>,
    /// The person's tool at the latest press.
    pressed_with: Tool,
    sample: PointerSample,
    /// Whether the last gesture was made with Enter, so that the person aims with the arrows.
    keyed: bool,
    /// Where recent strokes ended, each with the step that was the latest then.
    stroke_ends: VecDeque<(Option<ChangeId>, Point)>,
    question: Option<(String, operations::Operation)>,
    task: Option<operations::RunningOperation>,
    /// A dialog that opens as soon as nothing else has the input.
    waiting: Option<Dialog>,
}

impl EditorUi {
    pub fn new(session: Session, settings: Settings, preferences: Preferences) -> Self {
        let mut ui = Self {
            session,
            settings,
            preferences,
            recent_colors: Vec::new(),
            viewport: Viewport { ratio: 1.0, ..Viewport::default() },
            cursor: None,
            space_held: false,
            sheet: None,
            playing: false,
            is_comparing: false,
            is_checking: false,
            keymap: Keymap::default(),
            variant: None,
            recolorer: Recolorer::default(),
            touches: Default::default(),
            edits_swatch: false,
            picks_ramp: false,
            swatch: 0,
            copied_cels: Vec::new(),
            export_choices: ExportChoices::default(),
            preview: None,
            anchor: None,
            peek: Default::default(),
            marked: BTreeSet::new(),
            trial: None,
            ui_requests: Vec::new(),
            awaits_history: false,
            noted: None,
            peers: Peers::default(),
            shown_draft: None,
            following: Default::default(),
            pointers: Pointers::Idle,
            drag: None,
            resting: None,
            pressed_with: settings.tool,
            sample: PointerSample::default(),
            keyed: true,
            stroke_ends: VecDeque::new(),
            question: None,
            task: None,
            waiting: None,
        };
        ui.adjust(|_| ());
        ui
    }

    pub fn document(&self) -> &Document {
        self.session.document()
    }

    pub fn settings(&self) -> Settings {
        self.settings
    }

    pub fn adjust(&mut self, change: impl FnOnce(&mut Settings)) {
        let mut settings = self.settings;
        change(&mut settings);
        // Neither may go on unseen, once the bar shows other options.
        self.picks_ramp &= (settings.tool, settings.ink) == (self.settings.tool, self.settings.ink);
        self.session.tool_state.brush.take_if(|_| settings.brush != self.settings.brush);
        match &mut self.resting {
            Some(_) if settings.tool != self.settings.tool => self.finish_gesture(),
            Some(resting) => resting.restyle(&settings),
            None => {}
        }
        if std::mem::replace(&mut self.settings, settings).draws_on_range != settings.draws_on_range {
            self.note_range();
        }
        (self.session.pen, self.session.tiled, self.session.snaps) =
            (self.settings.primary, self.settings.tiled, self.settings.snaps);
    }

    /// The person comes here from another document, with their tools and their window. What was under way there ends.
    pub fn take_over(&mut self, left: &mut Self) {
        left.cancel_gesture();
        (left.peek, left.trial, left.question, left.task) = Default::default();
        self.session.take_over(&mut left.session);
        self.settings = Settings { doubled_axis: None, ..left.settings };
        self.preferences = left.preferences;
        self.keymap = left.keymap.clone();
        self.is_checking = left.is_checking;
        self.touches = left.touches;
        self.viewport = left.viewport;
        self.space_held = left.space_held;
        self.sheet = left.sheet;
        self.playing = left.playing;
        self.swatch = left.swatch;
        self.pressed_with = left.pressed_with;
        self.keyed = left.keyed;
        self.waiting = left.waiting.take();
        self.recent_colors = std::mem::take(&mut left.recent_colors);
        self.copied_cels = std::mem::take(&mut left.copied_cels);
        self.ui_requests = std::mem::take(&mut left.ui_requests);
        self.pointers = std::mem::replace(&mut left.pointers, Pointers::Idle);
        self.show_whole();
        let aims_by_keys = left.cursor.take().is_some() && self.keyed;
        self.cursor = aims_by_keys.then(|| self.viewport.pixel_at(self.viewport.middle()));
    }

    /// Lets other replicas' changes in. `receive` is told where a gesture is under way, which must not be disturbed.
    pub fn follow_log<T>(&mut self, receive: impl FnOnce(&mut Editor, Option<Place>) -> T) -> T {
        let before = self.document().clone();
        let place = self.session.place;
        let revision = self.session.revision();
        let is_busy = self.drag.is_some() || self.resting.is_some() || self.session.is_dragging;
        let result = receive(&mut self.session.editor, is_busy.then_some(place));
        if self.session.revision() != revision {
            self.session.keep_place(&before);
            let conflicts = self.document().conflicts_since(&before);
            if conflicts > 0 {
                self.say(format!(
                    "A merge has left {}. Activity lists what is to be settled.",
                    crate::error::counted(conflicts, "conflict")
                ));
            }
        }
        if before.bounds != self.document().bounds
            && self.viewport == self.viewport.fitted(before.bounds)
            && !self.is_pressed()
        {
            self.show_whole();
        }
        if self.session.place != place {
            let what = if self.session.place.layer == place.layer { "frame" } else { "layer" };
            let who = self.session.editor.history().last_rearranger();
            self.say(format!("{who} removed the {what} that you were on. Activity can bring it back."));
        }
        result
    }

    pub fn say(&mut self, text: impl Into<String>) {
        self.ui_requests.push(UiRequest::Say(text.into()));
    }

    pub fn input_owner(&self) -> InputOwner {
        self.session.input_owner()
    }

    /// Takes the input from whoever has it. A stroke that is under way is kept.
    pub fn hand_to(&mut self, input_owner: InputOwner) {
        self.finish_gesture();
        self.session.hand_to(input_owner);
    }

    /// Gives the input back to the canvas.
    pub fn hand_back(&mut self) {
        self.question = None;
        self.session.hand_to(InputOwner::Canvas);
    }

    /// After anything has happened: opens a dialog that waited for its turn, and unmarks the frame on screen.
    pub fn catch_up(&mut self) {
        let is_free = matches!(
            self.input_owner(),
            InputOwner::Canvas | InputOwner::Floating | InputOwner::Field { of_document: false }
        );
        if let Some(dialog) = self.waiting.take_if(|_| is_free && self.pointers == Pointers::Idle) {
            self.open_dialog(dialog);
        }
        self.marked.remove(&self.session.place.frame);
        self.variant.take_if(|name| !self.session.document().variants.contains_key(name));
        self.note_range();
        self.follow_pixel_ratio();
        self.preview.take_if(|preview| self.session.input_owner() != preview.input_owner);
    }

    pub fn open_dialog(&mut self, dialog: Dialog) {
        if self.input_owner() == InputOwner::Switching {
            self.waiting = Some(dialog);
        } else {
            self.hand_to(InputOwner::Dialog(dialog, self.session.epoch));
        }
    }

    /// For a dialog that comes a while after it was asked for, when the person may be at something else.
    pub fn offer_dialog(&mut self, dialog: Dialog) {
        if self.input_owner().dialog() != Some(dialog) {
            self.waiting = Some(dialog);
        }
    }

    /// The page says whether a text field has the focus, and if so whether it edits the document.
    pub fn note_field(&mut self, field: Option<bool>) {
        match (self.input_owner(), field) {
            (
                InputOwner::Canvas | InputOwner::Floating | InputOwner::Composing | InputOwner::Field { .. },
                Some(of_document),
            ) => self.session.hand_to(InputOwner::Field { of_document }),
            (InputOwner::Field { .. }, None) => self.hand_back(),
            _ => {}
        }
    }
}
