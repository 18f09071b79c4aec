//! The person's side of the Studio, with no browser in it: tools, commands, keys, pointers and the view.

pub mod actions;
pub mod company;
mod desk;
mod echo;
mod keys;
mod pointers;
mod preferences;
mod scatter;
mod scene;
mod settings;
pub mod tools;
mod viewport;

pub use crate::geometry::Position;
pub use company::{Company, Identity, Presence};
pub use desk::{Bookmark, Desk, Errand, Focus, Offer, Overlay, Scope, Sheet, Tuning};
pub use echo::Echoes;
pub use keys::{KeyPress, arrow};
pub use pointers::{Contact, Device, Intent, Pointers};
pub use preferences::Preferences;
pub use scatter::Scatter;
pub use scene::Scene;
pub use settings::{InkKind, Laying, Settings, SlicePart, Spread};
pub use tools::{Press, Tool};
pub use viewport::Viewport;
