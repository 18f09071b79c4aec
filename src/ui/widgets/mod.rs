//! The few controls that everything else is made of.

mod button;
mod fields;

pub use button::{Button, release_focus};
pub use fields::{choice, choice_for, name_field, names, number, number_for, value_of};

use crate::document::Image;
use crate::platform::browser::{after, call, page};
use crate::platform::canvas::show;
use crate::store::{Notices, Preferences, Toast};
use icondata_core::Icon;
use icondata_lu::{LuMoon, LuSun, LuX};
use leptos::html::Canvas;
use leptos::prelude::*;
use leptos::tachys::reactive_graph::OwnedView;
use leptos::tachys::view::keyed::keyed;
use std::sync::Arc;

/// A reactive value. Boxed, so that each control is compiled once and not once for each use.
type Read<T> = Arc<dyn Fn() -> T + Send + Sync>;

pub fn icon(icon: Icon) -> AnyView {
    view! { <svg class="icon" viewBox="0 0 24 24" aria-hidden="true" inner_html=icon.data></svg> }.into_any()
}

pub fn group(class: &'static str, children: Vec<AnyView>) -> AnyView {
    view! { <div class=class>{children}</div> }.into_any()
}

pub fn text(class: &'static str, text: impl Fn() -> String + Send + Sync + 'static) -> AnyView {
    fn build(class: &'static str, text: Read<String>) -> AnyView {
        view! { <span class=class>{move || text()}</span> }.into_any()
    }
    build(class, Arc::new(text))
}

pub fn note(text: impl Into<String>) -> AnyView {
    view! { <p class="note">{text.into()}</p> }.into_any()
}

/// Rebuilds its view whenever what it reads changes.
pub fn live(build: impl Fn() -> AnyView + Send + Sync + 'static) -> AnyView {
    let build: Read<AnyView> = Arc::new(build);
    (move || build()).into_any()
}

/// Builds its view when the condition becomes true, and not again while it stays true.
pub fn when(
    condition: impl Fn() -> bool + Send + Sync + 'static,
    build: impl Fn() -> AnyView + Send + Sync + 'static,
) -> AnyView {
    fn make(condition: Read<bool>, build: Read<AnyView>) -> AnyView {
        let holds = Memo::new(move |_| condition());
        live(move || if holds.get() { untrack(|| build()) } else { ().into_any() })
    }
    make(Arc::new(condition), Arc::new(build))
}

/// One view for each key. A view lives, and keeps its focus, for as long as its key is listed.
pub fn each(
    keys: impl Fn() -> Vec<u64> + Send + Sync + 'static,
    build: impl Fn(u64) -> AnyView + Send + Sync + 'static,
) -> AnyView {
    fn make(keys: Read<Vec<u64>>, build: Arc<dyn Fn(u64) -> AnyView + Send + Sync>) -> AnyView {
        // `<For>` would give each view's owner a parent, whose list of children only ever grows.
        let owned = move |_, key| {
            let owner = Owner::default();
            (drop, OwnedView::new_with_owner(owner.with(|| untrack(|| build(key))), owner))
        };
        (move || keyed(keys(), |key| *key, owned.clone())).into_any()
    }
    make(Arc::new(keys), Arc::new(build))
}

/// Focuses the first match once the view has caught up, so that the keyboard keeps its place. Text is selected.
pub fn focus_soon(selector: String) {
    after(0, move || {
        if let Ok(Some(element)) = page().query_selector(&selector) {
            let _ = ["focus", "select"].map(|method| call(&element, method, &[]));
        }
    });
}

/// A small canvas that redraws whenever what `image` reads changes.
pub fn picture(class: &'static str, image: impl Fn() -> Option<Image> + 'static) -> AnyView {
    fn build(class: &'static str, image: Box<dyn Fn() -> Option<Image>>) -> AnyView {
        let canvas = NodeRef::<Canvas>::new();
        Effect::new(move |_| canvas.get().zip(image()).map(|(canvas, image)| show(&canvas, &image)));
        view! { <span class=format!("picture {class}") aria-hidden="true"><canvas node_ref=canvas width="1" height="1"></canvas></span> }.into_any()
    }
    build(class, Box::new(image))
}

pub fn link(class: &'static str, address: String, name: String, download: bool) -> AnyView {
    view! { <a class=class href=address download=download.then(|| name.clone())>{name.clone()}</a> }
        .into_any()
}

pub fn theme_button(preferences: RwSignal<Preferences>, repaint: impl Fn() + 'static) -> AnyView {
    Button::icon(LuSun, "Theme")
        .showing(move || if preferences.get().dark { LuMoon } else { LuSun })
        .class("menu-item")
        .captioned()
        .on(move || {
            Preferences::toggle(preferences, |preferences| &mut preferences.dark);
            repaint();
        })
}

pub fn toast(notices: Notices) -> AnyView {
    let shown = move |Toast { text, is_error, download }: Toast| {
        let download = download.map(|download| link("", download.url.clone(), download.name.clone(), true));
        let dismiss = Button::icon(LuX, "Dismiss").on(move || notices.toast.set(None));
        view! { <div class="toast" class:error=is_error><span>{text}</span>{download}{dismiss}</div> }
    };
    view! { <div class="toasts" role="status">{move || notices.toast.get().map(shown)}</div> }.into_any()
}

pub fn banner(text: String, actions: Vec<AnyView>) -> AnyView {
    view! { <div class="banner" role="alert"><span>{text}</span>{actions}</div> }.into_any()
}
