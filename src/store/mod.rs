//! The state of the page as Leptos signals.
//!
//! [`studio`] shows the core's workspace, and [`generator`] the Generator's canvas. Signals hold revisions and
//! metadata, never pixels. Each store lives as long as the page.

pub mod generator;
mod notices;
mod preferences;
pub mod studio;

pub use notices::{Notices, Toast};

use leptos::prelude::*;
use std::cell::{RefCell, RefMut};

/// Sets a signal only if that changes it, so that nothing re-renders for nothing.
pub fn put<T: PartialEq + Send + Sync + 'static>(signal: RwSignal<T>, value: T) {
    if signal.with_untracked(|old| *old != value) {
        signal.set(value);
    }
}

/// A store lives as long as the page.
fn keep<T>(store: T) -> &'static T {
    Box::leak(Box::new(store))
}

/// State that is no signal. Borrow it briefly, and never across an `await`.
struct Private<T: 'static>(StoredValue<&'static RefCell<T>, LocalStorage>);

impl<T> Private<T> {
    fn new(value: T) -> Self {
        Self(StoredValue::new_local(Box::leak(Box::new(RefCell::new(value)))))
    }

    fn borrow(&self) -> RefMut<'static, T> {
        self.0.get_value().borrow_mut()
    }
}
