//! Buttons.

use super::Read;
use icondata_core::Icon;
use leptos::prelude::*;
use std::sync::Arc;
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;

pub struct Button {
    name: Read<String>,
    icon: Option<Read<Icon>>,
    key: &'static str,
    class: &'static str,
    /// Whether the name is written on it, or only announced and in its tooltip.
    captioned: bool,
    word: Option<&'static str>,
    pressed: Option<Read<bool>>,
    disabled: Option<Read<bool>>,
}

impl Button {
    pub fn text(name: impl Into<String>) -> Self {
        let name = name.into();
        Self {
            name: Arc::new(move || name.clone()),
            icon: None,
            key: "",
            class: "",
            captioned: true,
            word: None,
            pressed: None,
            disabled: None,
        }
    }

    pub fn icon(icon: Icon, name: &'static str) -> Self {
        Self { icon: Some(Arc::new(move || icon)), captioned: false, ..Self::text(name) }
    }

    pub fn captioned(self) -> Self {
        Self { captioned: true, ..self }
    }

    /// Writes a short word on it in place of its icon.
    pub fn worded(self, word: &'static str) -> Self {
        Self { word: Some(word), captioned: true, icon: None, ..self }
    }

    pub fn named(self, name: impl Fn() -> String + Send + Sync + 'static) -> Self {
        Self { name: Arc::new(name), ..self }
    }

    pub fn showing(self, icon: impl Fn() -> Icon + Send + Sync + 'static) -> Self {
        Self { icon: Some(Arc::new(icon)), ..self }
    }

    pub fn key(self, key: &'static str) -> Self {
        Self { key, ..self }
    }

    pub fn class(self, class: &'static str) -> Self {
        Self { class, ..self }
    }

    pub fn pressed(self, pressed: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self { pressed: Some(Arc::new(pressed)), ..self }
    }

    pub fn disabled(self, disabled: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self { disabled: Some(Arc::new(disabled)), ..self }
    }

    pub fn on(self, action: impl Fn() + 'static) -> AnyView {
        self.build(Box::new(action))
    }

    fn build(self, action: Box<dyn Fn()>) -> AnyView {
        let Self { name, icon: picture, key, class, captioned, word, pressed, disabled } = self;
        let (label, tip) = (Arc::clone(&name), Arc::clone(&name));
        let picture = picture.map(|picture| view! { <svg class="icon" viewBox="0 0 24 24" aria-hidden="true" inner_html=move || picture().data></svg> });
        view! {
            <button
                type="button"
                class=format!("button {class} {}", if captioned { "captioned" } else { "" })
                aria-label=move || label()
                title=move || if key.is_empty() { tip() } else { format!("{} ({key})", tip()) }
                aria-pressed=move || pressed.as_ref().map(|pressed| pressed().to_string())
                disabled=move || disabled.as_ref().is_some_and(|disabled| disabled())
                on:click=move |event| {
                    release_focus(&event);
                    action();
                }
            >
                {picture}
                {captioned.then(|| view! { <span>{move || word.map_or_else(|| name(), String::from)}</span> })}
            </button>
        }
        .into_any()
    }
}

/// After a mouse click a button gives up the focus, or Space would press it again instead of panning.
pub fn release_focus(event: &web_sys::MouseEvent) {
    let button = event.current_target().map(JsCast::unchecked_into::<HtmlElement>);
    if let Some(button) =
        button.filter(|button| event.detail() > 0 && button.closest("dialog").ok().flatten().is_none())
    {
        let _ = button.blur();
    }
}
