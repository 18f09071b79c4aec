//! Fields for numbers, choices and names.

use super::Read;
use crate::platform::browser::get;
use leptos::prelude::*;
use std::ops::RangeInclusive;
use std::sync::Arc;
use web_sys::{HtmlElement, HtmlInputElement};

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
