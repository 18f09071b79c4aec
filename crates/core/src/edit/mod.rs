//! The one way to change a document: a [`Command`] goes into the [`Editor`], and a [`change::Change`] comes out.

mod arrange;
mod budget;
mod carrying;
pub mod change;
mod clip;
mod clipboard;
mod command;
mod editor;
mod history;
mod holder;
mod journal;
mod pacing;
mod painter;
mod painting;
mod patch;
mod recipe;
mod reducer;
mod replay;
mod resample;
mod rules;
mod selection;
mod session;
mod shaping;
mod take_back;
mod transfer;

pub use arrange::{
    Arrangement, CelEdit, Ids, LayerSettings, NewLayer, SliceSettings, TagSettings, art_colors,
};
pub use clip::{Clip, Motion};
pub use clipboard::Clipboard;
pub use command::{Actor, Command, Filter, Ink, Mark, Mirror, Paint, Pass, Sample, Stencil};
pub use editor::{Arrival, Editor};
pub use history::{Budget, Floor, History, Step};
pub use holder::{Dialog, Effect, Holder, Intrusion, Menu, Opening};
pub use journal::{Entry, Journal};
pub use pacing::{Basis, Meter, Pacing};
pub use painter::{MAX_WORK, Obstacle, Report};
pub use patch::{Patch, Redrawn, Tally};
pub use recipe::Recipe;
pub use reducer::{Outcome, Request};
pub use selection::{Carried, Selection};
pub use session::{Kit, SaveCheck, Session};
pub use shaping::Lifted;
pub use transfer::{Transfer, Way};
