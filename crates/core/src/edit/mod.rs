//! The one way to change a document.
//!
//! A tool or a gesture builds a [`Command`], and gives it to [`Session::apply`]. The [`Editor`] runs it on a copy,
//! the rules judge the result, and what differs becomes a [`change::Change`]. Changes are what is saved, shared and
//! undone.

mod arrange;
mod budget;
mod carrying;
pub mod change;
mod clip;
mod clipboard;
mod command;
mod editor;
mod history;
mod input_owner;
mod journal;
mod painter;
mod painting;
mod patch;
mod range;
mod recipe;
mod reducer;
mod replay;
mod resample;
mod rules;
mod selection;
mod session;
mod shaping;
mod sketcher;
mod slicer;
mod take_back;
mod terrain;
mod transfer;

pub use arrange::{
    CelEdit, Easing, IdAllocator, InBetweens, LayerSettings, NewLayer, SliceSettings, StructureEdit,
    TagSettings, TextOwner, art_colors, color_counts,
};
pub use clip::{Clip, Motion};
pub use clipboard::Clipboard;
pub use command::{Actor, Command, Filter, Ink, Mirror, Paint, PaintOp, Pass, SampleSource, Stencil};
pub use editor::{Editor, IncomingChange};
pub use history::{History, HistoryBudget, Step, UndoBaseline};
pub use input_owner::{Dialog, DocumentEpoch, ImageEffect, InputOwner, Interruption, Menu};
pub use journal::{Journal, JournalEntry};
pub use painter::{MAX_WORK, Obstacle, PaintReport};
pub use patch::{Patch, PatchStats, Redrawn};
pub use recipe::Recipe;
pub use reducer::{Outcome, Request};
pub use selection::{FloatingPixels, Selection};
pub use session::{SaveCheck, Session, ToolState};
pub use shaping::{LiftedArt, TransformSource};
pub use sketcher::Sketcher;
pub use slicer::{TimeSlicer, WorkInputs, WorkMeter};
pub use terrain::{NewTerrain, sample_island, starter_template};
pub use transfer::{Transfer, TransferKind};
