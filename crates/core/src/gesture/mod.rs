//! The person's side of the Studio, with no browser in it.
//!
//! [`EditorUi`] takes pointer and key events. [`tools`] has what a drag on the canvas does, and [`actions`] the
//! table of commands behind the buttons, menus and keys.

pub mod actions;
mod echo;
mod editor_ui;
mod keymap;
mod keys;
pub mod peers;
mod pointers;
mod preferences;
mod scatter;
mod scene;
mod settings;
pub mod tools;
mod viewport;

pub use crate::geometry::Position;
pub use echo::DoublePressFilter;
pub use editor_ui::{
    Bookmark, EditorUi, EffectScope, EffectSettings, Focus, Offer, Overlay, PhoneSheet, SELECTION_AREA,
    UiRequest,
};
pub use keymap::Keymap;
pub use keys::{KeyPress, arrow};
pub use peers::{Identity, Peers, Presence};
pub use pointers::{Contact, Intent, PointerKind, Pointers};
pub use preferences::Preferences;
pub use scatter::SprayPattern;
pub use scene::{PlacedPicture, Scene};
pub use settings::{GradientArea, InkKind, Settings, SlicePart, TileMode};
pub use tools::{Press, Tool};
pub use viewport::Viewport;
