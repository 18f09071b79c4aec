//! Who has the person's keyboard and pointer. Keys, paste, clicks and the agent's `busy` all follow from it.

use crate::error;
use crate::error::Result;

/// Tells apart the documents that a session has had open.
pub type DocumentEpoch = u32;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum InputOwner {
    #[default]
    Canvas,
    /// The canvas, where the person has put pixels over other art or past the edge, and may yet move them on.
    Floating,
    /// The canvas, between the presses of a curve, a polygon or a text.
    Composing,
    /// The canvas, between a press and its release.
    Gesture,
    /// A text field outside any dialog, which may be editing the document.
    Field {
        of_document: bool,
    },
    Menu(Menu),
    /// With the document that it was opened for.
    Dialog(Dialog, DocumentEpoch),
    /// Nobody, until the document that the person chose has opened.
    Switching,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Menu {
    More,
    Palette,
    Layers,
    Effects,
    Select,
    Brush,
    Range,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialog {
    Library,
    NewDocument,
    /// These two are for a folder.
    NewFile,
    File,
    Resize,
    Import,
    Export,
    Tags,
    Grid,
    Tilemap,
    Terrain,
    /// A tile's place in a terrain.
    TileMark,
    InBetweens,
    Variants,
    UserText,
    Keymap,
    Cels,
    Commands,
    Effect(ImageEffect),
    Scale,
    Ramp,
    Onion,
    Reference,
    Versions,
    Share,
    Sync,
    Note,
    /// Asks before a step that would do more than the person may expect.
    Question,
    /// Shows how far a long step has come, and cancels it when it is closed.
    Working,
    Agent,
    Help,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ImageEffect {
    Outline,
    Shadow,
    Bevel,
    Replace,
    Tone,
    Reduce,
}

/// What an agent may do that could get in the person's way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Interruption {
    View,
    Selection,
    /// Taking away a layer, a frame or part of the canvas, or the right to draw where the person is.
    Ground,
    /// Opening another document.
    Leaving,
}

impl InputOwner {
    /// Whether presses and keys go to the canvas.
    pub fn is_canvas(self) -> bool {
        matches!(self, Self::Canvas | Self::Floating | Self::Composing | Self::Gesture)
    }

    pub fn dialog(self) -> Option<Dialog> {
        if let Self::Dialog(dialog, _) = self { Some(dialog) } else { None }
    }

    /// Whether it makes sense only in the document in which it began.
    pub fn belongs_to_document(self) -> bool {
        match self {
            Self::Canvas | Self::Switching => false,
            Self::Floating | Self::Composing | Self::Gesture | Self::Menu(_) => true,
            Self::Field { of_document } => of_document,
            Self::Dialog(dialog, _) => !matches!(
                dialog,
                Dialog::Library
                    | Dialog::NewDocument
                    | Dialog::NewFile
                    | Dialog::File
                    | Dialog::Sync
                    | Dialog::Agent
                    | Dialog::Help
                    | Dialog::Keymap
            ),
        }
    }

    pub(super) fn allow(self, interruption: Interruption) -> Result<()> {
        let is_disturbed = match (self, interruption) {
            (Self::Gesture, _) => true,
            (_, Interruption::View) => false,
            (
                Self::Switching
                | Self::Dialog(Dialog::Library | Dialog::NewDocument | Dialog::NewFile | Dialog::File, _),
                Interruption::Leaving,
            ) => true,
            _ => self.belongs_to_document(),
        };
        let soon = "Call again in a moment.";
        let (they, you, advice) = match self {
            _ if !is_disturbed => return Ok(()),
            Self::Floating => (
                "is placing a selection over other art or past the edge",
                "were placing a selection. Escape puts it down",
                "Ask them to finish with Escape, then call again.",
            ),
            Self::Composing => {
                ("has a shape or a text that they have yet to confirm", "had a shape to confirm", soon)
            }
            Self::Field { .. } => ("is typing in a field", "were typing", soon),
            Self::Menu(_) => ("has a menu open", "had a menu open", soon),
            Self::Dialog(..) => {
                ("has a dialog open", "had a dialog open", "Call again when they have closed it.")
            }
            Self::Switching => ("is opening a document", "were opening a document", soon),
            Self::Canvas | Self::Gesture => {
                ("is in the middle of a gesture", "were in the middle of a stroke", soon)
            }
        };
        Err(error!(Busy, "The person {they}. {advice}").telling_person(format!("You {you}.")))
    }
}
