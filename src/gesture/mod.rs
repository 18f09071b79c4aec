//! Pure state machines for the pointer. They yield the same commands as the agent's tools.

mod draft;
mod drag;
mod pointers;
mod scatter;
mod scene;
mod settings;
mod shortcuts;
mod viewport;

pub use drag::{Gesture, Press};
pub use pointers::{Contact, Device, Intent, Pointers};
pub use scatter::Scatter;
pub use scene::Scene;
pub use settings::{InkKind, Settings, Tool};
pub use shortcuts::{KeyPress, SHORTCUTS, Shortcut, shortcut};
pub use viewport::{Position, Viewport};
