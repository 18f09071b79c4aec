//! The one way to change a document: a [`Command`] goes into the [`Editor`], and a [`change::Change`] comes out.

mod arrange;
mod budget;
mod carrying;
pub mod change;
mod clip;
mod command;
mod editor;
mod history;
mod holder;
mod journal;
mod pacing;
mod painter;
mod painting;
mod patch;
mod reducer;
mod resample;
mod rules;
mod selection;
mod session;
mod shaping;
mod take_back;

pub use arrange::{
    Arrangement, CelEdit, Ids, LayerSettings, NewLayer, SliceSettings, TagSettings, art_colors,
};
pub use clip::{Clip, Motion};
pub use command::{Actor, Command, Filter, Ink, Mark, Mirror, Paint, Pass, Sample, Stencil};
pub use editor::{Arrival, Editor};
pub use history::{Budget, History, Step};
pub use holder::{Dialog, Effect, Holder, Intrusion, Menu, Opening};
pub use journal::{Entry, Journal};
pub use pacing::{Basis, Meter, Pacing};
pub use painter::{MAX_WORK, Obstacle, Report};
pub use patch::{Patch, Redrawn, Tally};
pub use reducer::{Outcome, Request};
pub use selection::{Carried, Selection};
pub use session::{Kit, SaveCheck, Session};
pub use shaping::Lifted;
