//! The few controls that everything else is made of.
//!
//! One that takes closures boxes them for a function that is not generic. Otherwise each use would be compiled anew.

mod button;
mod echoes;
mod fields;
mod links;
mod reorder;
mod steady;

pub use button::{Button, release_focus};
pub use echoes::swallow_echoes;
pub use fields::*;
pub use links::{link_field, qr_code};
pub use reorder::reorderable;
pub use steady::{Axis, hold_still, scroll_together};

use crate::platform::browser::{after, after_next_frame, call, find, object, spawn};
use crate::platform::canvas::show;
use crate::store::{Notices, Toast};
use icondata_core::Icon;
use icondata_lu::LuDownload;
use leptos::html::Canvas;
use leptos::prelude::*;
use leptos::reactive::graph::{Subscriber, ToAnySubscriber};
use leptos::tachys::reactive_graph::OwnedView;
use leptos::tachys::view::keyed::keyed;
use pixel_duet_core::document::Image;
use pixel_duet_core::error::plain;
use std::sync::Arc;
use web_sys::{Element, HtmlElement};

type Getter<T> = Arc<dyn Fn() -> T + Send + Sync>;

pub fn icon(icon: Icon) -> AnyView {
    view! { <svg class="icon" viewBox="0 0 24 24" aria-hidden="true" inner_html=icon.data></svg> }.into_any()
}

pub fn group(class: &'static str, children: Vec<AnyView>) -> AnyView {
    view! { <div class=class>{children}</div> }.into_any()
}

pub fn text(class: &'static str, text: impl Fn() -> String + Send + Sync + 'static) -> AnyView {
    fn build(class: &'static str, text: Getter<String>) -> AnyView {
        view! { <span class=class>{move || plain(&text())}</span> }.into_any()
    }
    build(class, Arc::new(text))
}

pub fn note(text: impl Into<String>) -> AnyView {
    view! { <p class="note">{text.into()}</p> }.into_any()
}

/// Rebuilds its view whenever what it reads changes.
pub fn live(build: impl Fn() -> AnyView + Send + Sync + 'static) -> AnyView {
    (Box::new(build) as Box<dyn Fn() -> AnyView + Send + Sync>).into_any()
}

/// Builds its view when the condition becomes true, and not again while it stays true.
pub fn when(
    condition: impl Fn() -> bool + Send + Sync + 'static,
    build: impl Fn() -> AnyView + Send + Sync + 'static,
) -> AnyView {
    fn watch(condition: Getter<bool>, build: Getter<AnyView>) -> AnyView {
        let holds = Memo::new(move |_| condition());
        live(move || if holds.get() { untrack(&*build) } else { ().into_any() })
    }
    watch(Arc::new(condition), Arc::new(build))
}

/// One view for each key. A view lives, and keeps its focus, for as long as its key is listed.
pub fn each(
    keys: impl Fn() -> Vec<u64> + Send + Sync + 'static,
    build: impl Fn(u64) -> AnyView + Send + Sync + 'static,
) -> AnyView {
    fn watch(keys: Getter<Vec<u64>>, build: Arc<dyn Fn(u64) -> AnyView + Send + Sync>) -> AnyView {
        // `<For>` would give each view's owner a parent, whose list of children only ever grows.
        let owned = move |_, key| {
            let owner = Owner::default();
            (drop, OwnedView::new_with_owner(owner.with(|| untrack(|| build(key))), owner))
        };
        (move || keyed(keys(), |key| *key, owned.clone())).into_any()
    }
    watch(Arc::new(keys), Arc::new(build))
}

/// A memo for a row of a list that keeps getting new rows. A signal remembers each reader for ever, unless that unsubscribes.
pub fn row_memo<T: PartialEq + Send + Sync + 'static>(
    value: impl Fn() -> T + Send + Sync + 'static,
) -> Memo<T> {
    let memo = ArcMemo::new(move |_| value());
    let reader = memo.to_any_subscriber();
    let kept = memo.clone();
    on_cleanup(move || kept.clear_sources(&reader));
    memo.into()
}

/// The start of a long list, which grows from frame to frame until it is whole, so that no task builds all of it.
pub fn gradually(keys: Memo<Vec<u64>>) -> impl Fn() -> Vec<u64> + Send + Sync {
    const AT_A_TIME: usize = 24;
    let frames = RwSignal::new(());
    let shown = Memo::new(move |shown: Option<&Vec<u64>>| {
        frames.track();
        let mut keys = keys.get();
        let most = shown.map_or(0, Vec::len) + AT_A_TIME;
        if keys.len() > most {
            keys.truncate(most);
            after_next_frame(move || _ = frames.try_set(()));
        }
        keys
    });
    move || shown.get()
}

/// Outside a dialog a control hands the keys back to the editor once it has been used. Says whether it did.
pub fn leave(control: &HtmlElement) -> bool {
    let is_outside = closest(control, "dialog").is_none();
    if is_outside {
        let _ = control.blur();
    }
    is_outside
}

pub fn closest(element: &Element, selector: &str) -> Option<Element> {
    element.closest(selector).ok().flatten()
}

/// Focuses the first match. Text is selected.
pub fn focus(selector: &str) {
    if let Some(element) = find(selector) {
        let _ = element.focus();
        let _ = call(&element, "select", &[]);
    }
}

/// Likewise once the view has caught up. That is still in this task: the next key may come before any timer does.
pub fn focus_soon(selector: String) {
    spawn(async move {
        leptos::task::tick().await;
        focus(&selector);
    });
}

/// Scrolls as little as will show an element.
pub fn reveal(element: &Element) {
    let nearest = "nearest".into();
    let _ = call(element, "scrollIntoView", &[&object(&[("block", &nearest), ("inline", &nearest)])]);
}

pub fn reveal_soon(selector: &'static str) {
    after(0, || {
        if let Some(element) = find(selector) {
            reveal(&element);
        }
    });
}

/// A small canvas that redraws whenever what `image` reads changes.
pub fn picture(class: &'static str, image: impl Fn() -> Option<Image> + 'static) -> AnyView {
    fn build(class: &'static str, image: Box<dyn Fn() -> Option<Image>>) -> AnyView {
        let canvas = NodeRef::<Canvas>::new();
        Effect::new(move |_| {
            if let Some((canvas, image)) = canvas.get().zip(image()) {
                show(&canvas, &image);
            }
        });
        view! { <span class=format!("picture {class}") aria-hidden="true"><canvas node_ref=canvas width="1" height="1"></canvas></span> }.into_any()
    }
    build(class, Box::new(image))
}

pub fn link(class: &'static str, address: &str, name: &str) -> AnyView {
    view! { <a class=class href=address.to_owned()>{name.to_owned()}</a> }.into_any()
}

pub fn file_link(class: &'static str, url: &str, name: &str) -> AnyView {
    view! {
        <a class=format!("file {class}") href=url.to_owned() download=name.to_owned() title=name.to_owned() aria-label=name.to_owned()>
            {icon(LuDownload)}
            <span>{name.to_owned()}</span>
        </a>
    }
    .into_any()
}

/// The latest notice. It lets every press through.
pub fn toast(notices: Notices) -> AnyView {
    let shown =
        |Toast { text, is_error, .. }: Toast| view! { <p class="toast" class:error=is_error>{text}</p> };
    view! { <div class="toasts" role="status">{move || notices.toast.get().map(shown)}</div> }.into_any()
}

/// The link to the latest notice's file, which belongs where it can take no stroke.
pub fn offered_file(notices: Notices) -> AnyView {
    live(move || match notices.toast.get().and_then(|toast| toast.download) {
        Some(download) => file_link("offered", &download.url, &download.name),
        None => ().into_any(),
    })
}

/// For what only a reload can mend.
pub fn reload_banner(text: &str) -> AnyView {
    let reload = Button::text("Reload").class("outlined").on(|| window().location().reload().unwrap_or(()));
    banner(text.into(), vec![reload])
}

pub fn banner(text: String, actions: Vec<AnyView>) -> AnyView {
    view! { <div class="banner" role="alert"><span>{text}</span>{actions}</div> }.into_any()
}
