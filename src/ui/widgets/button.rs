//! Buttons.

use crate::platform::browser::{call, find};
use icondata_core::Icon;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;

pub struct Button {
    name: Signal<String>,
    icon: Option<Signal<Icon>>,
    key: Signal<String>,
    class: &'static str,
    /// What is written on it. Without that, its name is only announced and in its tooltip.
    caption: Option<Signal<String>>,
    pressed: Option<Signal<bool>>,
    disabled: Signal<bool>,
    role: ButtonRole,
    is_single: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum ButtonRole {
    Button,
    InMenu,
    /// One of a few, of which one is on.
    Option,
}

impl Button {
    pub fn text(name: impl Into<String>) -> Self {
        let name = Signal::stored(name.into());
        Self {
            name,
            icon: None,
            key: Signal::stored(String::new()),
            class: "",
            caption: Some(name),
            pressed: None,
            disabled: Signal::stored(false),
            role: ButtonRole::Button,
            is_single: false,
        }
    }

    pub fn icon(icon: Icon, name: &'static str) -> Self {
        Self::text(name).showing(move || icon)
    }

    pub fn captioned(self) -> Self {
        Self { caption: Some(self.name), ..self }
    }

    /// Writes something shorter than its name on it.
    pub fn worded(self, word: &'static str) -> Self {
        Self { caption: Some(Signal::stored(word.into())), ..self }
    }

    pub fn named(self, name: impl Fn() -> String + Send + Sync + 'static) -> Self {
        let name = Signal::derive(name);
        Self { name, caption: self.caption.map(|_| name), ..self }
    }

    /// An icon in place of its caption.
    pub fn showing(self, icon: impl Fn() -> Icon + Send + Sync + 'static) -> Self {
        Self { icon: Some(Signal::derive(icon)), caption: None, ..self }
    }

    pub fn key(self, key: &'static str) -> Self {
        Self { key: Signal::stored(key.into()), ..self }
    }

    pub fn keyed(self, key: impl Fn() -> String + Send + Sync + 'static) -> Self {
        Self { key: Signal::derive(key), ..self }
    }

    pub fn class(self, class: &'static str) -> Self {
        Self { class, ..self }
    }

    pub fn pressed(self, pressed: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self { pressed: Some(Signal::derive(pressed)), ..self }
    }

    pub fn disabled(self, disabled: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self { disabled: Signal::derive(disabled), ..self }
    }

    /// A double click does it once.
    pub fn single(self) -> Self {
        Self { is_single: true, ..self }
    }

    pub fn in_menu(self) -> Self {
        Self { role: ButtonRole::InMenu, ..self.captioned() }
    }

    pub fn among_others(self) -> Self {
        Self { role: ButtonRole::Option, ..self }
    }

    /// For a button that acts on its dialog's fields: it goes to the first that is wrong, if one is.
    pub fn submits(self, action: impl Fn() + 'static) -> AnyView {
        self.on(move || match find("dialog input:invalid") {
            Some(field) => {
                let _ = field.focus().and(call(&field, "select", &[]));
            }
            None => action(),
        })
    }

    pub fn on(self, action: impl Fn() + 'static) -> AnyView {
        self.build(Box::new(action))
    }

    fn build(self, action: Box<dyn Fn()>) -> AnyView {
        let Self { name, icon, key, class, caption, pressed, disabled, role, is_single } = self;
        let state = move |wanted: bool| {
            move || {
                pressed
                    .filter(|_| (role != ButtonRole::Button) == wanted)
                    .map(|pressed| pressed.get().to_string())
            }
        };
        let announced = match role {
            ButtonRole::Button => None,
            ButtonRole::InMenu => Some(if pressed.is_some() { "menuitemcheckbox" } else { "menuitem" }),
            ButtonRole::Option => Some("radio"),
        };
        let icon = icon.map(|icon| view! { <svg class="icon" viewBox="0 0 24 24" aria-hidden="true" inner_html=move || icon.get().data></svg> });
        view! {
            <button
                type="button"
                class=format!("button {class} {}", if caption.is_some() { "captioned" } else { "" })
                role=announced
                aria-label=move || name.get()
                title=move || if key.get().is_empty() { name.get() } else { format!("{} ({})", name.get(), key.get()) }
                aria-pressed=state(false)
                aria-checked=state(true)
                disabled=move || disabled.get()
                on:click=move |event| {
                    release_focus(&event);
                    if !(is_single && event.detail() > 1) {
                        action();
                    }
                }
            >
                {icon}
                {caption.map(|caption| view! { <span>{move || caption.get()}</span> })}
            </button>
        }
        .into_any()
    }
}

/// After a mouse click a button gives up the focus, or Space would press it again instead of panning.
pub fn release_focus(event: &web_sys::MouseEvent) {
    if let Some(button) = event.current_target().filter(|_| event.detail() > 0) {
        super::leave(&button.unchecked_into::<HtmlElement>());
    }
}
