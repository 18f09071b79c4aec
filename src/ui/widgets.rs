//! The few controls that everything else is made of.

use crate::document::Image;
use crate::platform::browser::{after, call, get, page};
use crate::platform::surface;
use crate::store::{Notices, Preferences, Toast};
use icondata_core::Icon;
use icondata_lu::{LuMoon, LuSun, LuX};
use leptos::html::Canvas;
use leptos::prelude::*;
use std::ops::RangeInclusive;
use std::sync::Arc;
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, HtmlInputElement};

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
        view! { <For each=move || keys() key=|key| *key children=move |key| untrack(|| build(key)) /> }
            .into_any()
    }
    make(Arc::new(keys), Arc::new(build))
}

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

/// Focuses the first match once the view has caught up, so that the keyboard keeps its place. Text is selected.
pub fn focus_soon(selector: String) {
    after(0, move || {
        if let Ok(Some(element)) = page().query_selector(&selector) {
            let _ = ["focus", "select"].map(|method| call(&element, method, &[]));
        }
    });
}

/// Outside a dialog a control hands the keys back to the editor once it has been used.
fn leave(event: &web_sys::Event) {
    let control = event_target::<HtmlElement>(event);
    if control.closest("dialog").ok().flatten().is_none() {
        let _ = control.blur();
    }
}

pub fn value_of(event: &web_sys::Event) -> String {
    get(&get(event, "target"), "value").as_string().unwrap_or_default()
}

/// A labelled number field or slider. `set` is told whether the value is final or still being changed.
pub fn number(
    label: &'static str,
    kind: &'static str,
    range: RangeInclusive<i32>,
    get: impl Fn() -> i32 + Send + Sync + 'static,
    set: impl Fn(i32, bool) + 'static,
) -> AnyView {
    fn build(
        label: &'static str,
        kind: &'static str,
        range: RangeInclusive<i32>,
        get: Read<i32>,
        set: std::rc::Rc<dyn Fn(i32, bool)>,
    ) -> AnyView {
        let (least, most, value, commit) =
            (*range.start(), *range.end(), Memo::new(move |_| get()), set.clone());
        let typed = |event: &web_sys::Event| {
            Some(event_target::<HtmlInputElement>(event).value_as_number())
                .filter(|number| number.is_finite())
                .map(|number| number.round() as i32)
        };
        view! {
            <label class=format!("field {kind}")>
                <span>{label}</span>
                <input
                    type=kind
                    min=least
                    max=most
                    prop:value=move || value.get().to_string()
                    on:input=move |event| typed(&event).filter(|number| range.contains(number)).into_iter().for_each(|number| set(number, false))
                    on:keydown=move |event| {
                        if event.key() == "Enter" {
                            leave(&event);
                        }
                    }
                    on:change=move |event| {
                        typed(&event).into_iter().for_each(|number| commit(number.clamp(least, most), true));
                        event_target::<HtmlInputElement>(&event).set_value(&value.get_untracked().to_string());
                    }
                />
            </label>
        }
        .into_any()
    }
    build(label, kind, range, Arc::new(get), std::rc::Rc::new(set))
}

/// A number in a dialog, which applies as it is typed.
pub fn number_for(label: &'static str, range: RangeInclusive<i32>, signal: RwSignal<i32>) -> AnyView {
    number(label, "number", range, move || signal.get(), move |value, _| crate::store::put(signal, value))
}

pub fn choice(
    label: &'static str,
    options: Vec<String>,
    get: impl Fn() -> usize + Send + Sync + 'static,
    set: impl Fn(usize) + 'static,
) -> AnyView {
    fn build(
        label: &'static str,
        options: Vec<String>,
        get: Read<usize>,
        set: Box<dyn Fn(usize)>,
    ) -> AnyView {
        let (chosen, by_pointer) = (Memo::new(move |_| get()), StoredValue::new(false));
        let option = |(index, name): (usize, String)| view! { <option value=index prop:selected=move || chosen.get() == index>{name}</option> };
        view! {
            <label class="field">
                <span>{label}</span>
                <select
                    aria-label=label
                    on:pointerdown=move |_| by_pointer.set_value(true)
                    on:blur=move |_| by_pointer.set_value(false)
                    on:change=move |event| {
                        if by_pointer.get_value() {
                            leave(&event);
                        }
                        value_of(&event).parse().into_iter().for_each(&set);
                        event_target::<web_sys::HtmlSelectElement>(&event).set_selected_index(chosen.get_untracked() as i32);
                    }
                >
                    {options.into_iter().enumerate().map(option).collect_view()}
                </select>
            </label>
        }
        .into_any()
    }
    build(label, options, Arc::new(get), Box::new(set))
}

pub fn choice_for(label: &'static str, options: Vec<String>, signal: RwSignal<usize>) -> AnyView {
    choice(label, options, move || signal.get(), move |index| signal.set(index))
}

pub fn names(names: &[&str]) -> Vec<String> {
    names.iter().copied().map(String::from).collect()
}

/// A name that is edited in place. Enter keeps it and Escape puts it back.
pub fn name_field(
    label: &'static str,
    get: impl Fn() -> String + Send + Sync + 'static,
    set: impl Fn(String) + 'static,
) -> AnyView {
    fn build(label: &'static str, get: Read<String>, set: Box<dyn Fn(String)>) -> AnyView {
        let name = Memo::new(move |_| get());
        view! {
            <input
                class="name"
                type="text"
                maxlength="40"
                spellcheck="false"
                aria-label=label
                title=label
                prop:value=move || name.get()
                on:change=move |event| {
                    let typed = value_of(&event);
                    if !typed.trim().is_empty() {
                        set(typed.trim().into());
                    }
                    event_target::<HtmlInputElement>(&event).set_value(&name.get_untracked());
                }
                on:keydown=move |event| {
                    let field = event_target::<HtmlInputElement>(&event);
                    if event.key() == "Escape" && field.value() != name.get_untracked() {
                        // Or it would close the dialog too.
                        event.prevent_default();
                        field.set_value(&name.get_untracked());
                    }
                    if !event.is_composing() && ["Enter", "Escape"].contains(&event.key().as_str()) {
                        leave(&event);
                    }
                }
            />
        }
        .into_any()
    }
    build(label, Arc::new(get), Box::new(set))
}

/// A small canvas that redraws whenever what `image` reads changes.
pub fn picture(class: &'static str, image: impl Fn() -> Option<Image> + 'static) -> AnyView {
    fn build(class: &'static str, image: Box<dyn Fn() -> Option<Image>>) -> AnyView {
        let canvas = NodeRef::<Canvas>::new();
        Effect::new(move |_| canvas.get().zip(image()).map(|(canvas, image)| surface::show(&canvas, &image)));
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
