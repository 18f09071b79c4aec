//! The one way to change a document: a [`Command`] goes into the [`Editor`] and a [`Patch`] comes out.

mod arrange;
mod carrying;
mod clip;
mod command;
mod editor;
mod history;
mod holder;
mod painter;
mod patch;
mod rules;
mod selection;
mod session;
mod tilewise;

pub use arrange::{Arrangement, LayerSettings};
pub use clip::{Clip, Motion};
pub use command::{Actor, Command, Filter, Ink, Mark, Mirror, Paint, Pass, Sample, Stencil};
pub use editor::{Editor, Outcome, Request};
pub use history::{Entry, History, Step};
pub use holder::{Dialog, Holder, Intrusion, Menu, Opening};
pub use painter::{MAX_WORK, Obstacle, Report};
pub use patch::{Patch, Tally};
pub use selection::{Carried, Selection};
pub use session::{Checkpoint, Commit, Session};
