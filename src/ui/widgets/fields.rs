//! Fields for numbers, choices and names. None changes a value without saying so.

use super::{Button, Getter, leave};
use crate::platform::browser::get;
use crate::store::{Notices, put};
use leptos::html::Input;
use leptos::prelude::*;
use pixel_duet_core::color::Color;
use pixel_duet_core::error;
use pixel_duet_core::error::plain;
use std::ops::RangeInclusive;
use std::rc::Rc;
use std::sync::Arc;
use web_sys::{Event, HtmlInputElement, HtmlSelectElement, KeyboardEvent};

pub fn value_of(event: &Event) -> String {
    get(&get(event, "target"), "value").as_string().unwrap_or_default()
}

fn input_of(event: &Event) -> HtmlInputElement {
    event_target(event)
}

/// What a number field or a slider holds, if that is a whole number within its range.
fn valid_number(input: &HtmlInputElement) -> Option<i32> {
    input.check_validity().then(|| input.value_as_number() as i32)
}

/// `set` is told whether the value is final or still being dragged.
pub fn slider(
    label: &'static str,
    range: RangeInclusive<i32>,
    get: impl Fn() -> i32 + Send + Sync + 'static,
    set: impl Fn(i32, bool) + 'static,
) -> AnyView {
    fn build(
        label: &'static str,
        range: RangeInclusive<i32>,
        get: Getter<i32>,
        set: Rc<dyn Fn(i32, bool)>,
    ) -> AnyView {
        let value = Memo::new(move |_| get());
        let finish = Rc::clone(&set);
        view! {
            <label class="field range">
                <span>{label}</span>
                <input
                    type="range"
                    min=*range.start()
                    max=*range.end()
                    prop:value=move || value.get().to_string()
                    on:input=move |event| set(input_of(&event).value_as_number() as i32, false)
                    on:change=move |event| finish(input_of(&event).value_as_number() as i32, true)
                />
            </label>
        }
        .into_any()
    }
    build(label, range, Arc::new(get), Rc::new(set))
}

/// A number in a dialog, which applies as it is typed. One that is out of range stays, marked, and holds the dialog up.
pub fn number(
    label: &'static str,
    range: RangeInclusive<i32>,
    get: impl Fn() -> i32 + Send + Sync + 'static,
    set: impl Fn(i32) + 'static,
) -> AnyView {
    fn build(
        label: &'static str,
        range: RangeInclusive<i32>,
        get: Getter<i32>,
        set: Rc<dyn Fn(i32)>,
    ) -> AnyView {
        let value = Memo::new(move |_| get());
        let (least, most) = range.into_inner();
        view! {
            <label class="field">
                <span>{label}</span>
                <input
                    type="number"
                    required
                    aria-label=label
                    aria-description=format!("{least} to {most}")
                    min=least
                    max=most
                    prop:value=move || value.get().to_string()
                    on:input=move |event| {
                        if let Some(number) = valid_number(&input_of(&event)) {
                            set(number);
                        }
                    }
                />
                <small class="fault">{format!("{least} to {most}")}</small>
            </label>
        }
        .into_any()
    }
    build(label, range, Arc::new(get), Rc::new(set))
}

pub fn number_for(label: &'static str, range: RangeInclusive<i32>, signal: RwSignal<i32>) -> AnyView {
    number(label, range, move || signal.get(), move |value| put(signal, value))
}

/// What a dialog's field holds once the person has typed in it. Until then it follows the document, which others may
/// change, and the dialog leaves that value alone.
#[derive(Clone, Copy)]
pub struct LiveNumber {
    typed: RwSignal<Option<i32>>,
    current: Memo<i32>,
}

impl LiveNumber {
    pub fn new(current: impl Fn() -> i32 + Send + Sync + 'static) -> Self {
        Self { typed: RwSignal::new(None), current: Memo::new(move |_| current()) }
    }

    pub fn typed(self) -> Option<i32> {
        self.typed.get_untracked()
    }

    pub fn value(self) -> i32 {
        self.typed().unwrap_or_else(|| self.current.get_untracked())
    }

    pub fn set(self, value: i32) {
        put(self.typed, Some(value));
    }

    pub fn field(self, label: &'static str, range: RangeInclusive<i32>) -> AnyView {
        number(
            label,
            range,
            move || self.typed.get().unwrap_or_else(|| self.current.get()),
            move |value| self.set(value),
        )
    }
}

/// Keeps a field that is edited in place in step with the document, but never while the person is typing in it. They
/// are while the returned value is set.
fn follow_unless_typing(field: NodeRef<Input>, value: impl Fn() -> String + 'static) -> StoredValue<bool> {
    let is_typing = StoredValue::new(false);
    Effect::new(move |_| {
        let value = value();
        field.get().filter(|_| !is_typing.get_value()).inspect(|field| field.set_value(&value));
    });
    is_typing
}

/// A number beside the canvas, which applies when the person leaves it. One that is out of range is refused.
pub fn number_in_place(
    notices: Notices,
    label: &'static str,
    range: RangeInclusive<i32>,
    of_document: bool,
    get: impl Fn() -> i32 + Send + Sync + 'static,
    set: impl Fn(i32) + 'static,
) -> AnyView {
    fn build(
        notices: Notices,
        label: &'static str,
        range: RangeInclusive<i32>,
        of_document: bool,
        get: Getter<i32>,
        set: Rc<dyn Fn(i32)>,
    ) -> AnyView {
        let value = Memo::new(move |_| get());
        let (least, most) = range.into_inner();
        let by_pointer = StoredValue::new(false);
        let field = NodeRef::new();
        let is_typing = follow_unless_typing(field, move || value.get().to_string());
        let key_down = move |event: KeyboardEvent| {
            by_pointer.set_value(false);
            let input = input_of(&event);
            let key = event.key();
            // After a finished number, a letter can only be a tool's key.
            let is_tool_key = key.chars().count() == 1
                && key.chars().all(char::is_alphabetic)
                && !event.ctrl_key()
                && !event.meta_key();
            if key == "Escape" {
                is_typing.set_value(false);
                input.set_value(&value.get_untracked().to_string());
            }
            if key == "Enter" || key == "Escape" {
                event.prevent_default();
                leave(&input);
            } else if is_tool_key && valid_number(&input).is_some() {
                leave(&input);
            }
        };
        // A number that is typed over its equal sends no change, and may still be news to the rest of a range.
        let change = move |event: Event| {
            let input = input_of(&event);
            if is_typing.try_update_value(std::mem::take) != Some(true) {
                return;
            }
            match valid_number(&input) {
                Some(number) => set(number),
                None => notices.refuse(error!(
                    InvalidInput,
                    "{label} is a whole number from {least} to {most}. It stays {}.",
                    value.get_untracked()
                )),
            }
            input.set_value(&value.get_untracked().to_string());
            if by_pointer.get_value() {
                leave(&input);
            }
        };
        view! {
            <label class="field">
                <span>{label}</span>
                <input
                    type="number"
                    required
                    min=least
                    max=most
                    data-of-document=of_document
                    node_ref=field
                    prop:value=value.get_untracked().to_string()
                    on:pointerdown=move |_| by_pointer.set_value(true)
                    on:keydown=key_down
                    on:input=move |_| is_typing.set_value(true)
                    on:change=change.clone()
                    on:blur=move |event| change(event.into())
                />
            </label>
        }
        .into_any()
    }
    build(notices, label, range, of_document, Arc::new(get), Rc::new(set))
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
        get: Getter<usize>,
        set: Rc<dyn Fn(usize)>,
    ) -> AnyView {
        let chosen = Memo::new(move |_| get());
        let by_pointer = StoredValue::new(false);
        let option = |(index, name): (usize, String)| view! { <option value=index prop:selected=move || chosen.get() == index>{name}</option> };
        let change = move |event: Event| {
            let select = event_target::<HtmlSelectElement>(&event);
            if by_pointer.get_value() {
                leave(&select);
            }
            set(select.selected_index().max(0) as usize);
            select.set_selected_index(chosen.get_untracked() as i32);
        };
        // A letter is for the editor. The list would take it to jump to another choice.
        let key_down = |event: KeyboardEvent| {
            if event.key().chars().count() == 1
                && event.key() != " "
                && !event.ctrl_key()
                && !event.meta_key()
            {
                leave(&event_target::<HtmlSelectElement>(&event));
            }
        };
        view! {
            <label class="field">
                <span>{label}</span>
                <select
                    aria-label=label
                    on:pointerdown=move |_| by_pointer.set_value(true)
                    on:blur=move |_| by_pointer.set_value(false)
                    on:keydown=key_down
                    on:change=change
                >
                    {options.into_iter().enumerate().map(option).collect_view()}
                </select>
            </label>
        }
        .into_any()
    }
    build(label, options, Arc::new(get), Rc::new(set))
}

pub fn choice_for(label: &'static str, options: Vec<String>, signal: RwSignal<usize>) -> AnyView {
    choice(label, options, move || signal.get(), move |index| signal.set(index))
}

/// A chip that is on or off.
pub fn switch(label: &'static str, is_on: RwSignal<bool>) -> AnyView {
    let chip = Button::text(label).class("chip").pressed(move || is_on.get());
    chip.on(move || is_on.update(|is_on| *is_on ^= true))
}

pub fn names(names: &[&str]) -> Vec<String> {
    names.iter().copied().map(String::from).collect()
}

pub fn search_field(label: &'static str, query: RwSignal<String>) -> AnyView {
    view! { <input type="text" class="search" spellcheck="false" autocomplete="off" aria-label=label placeholder=label bind:value=query /> }
        .into_any()
}

/// One of some colours. As radio buttons they are one Tab stop, and the arrows move among them.
pub fn color_among(
    label: &'static str,
    colors: &[Color],
    get: impl Fn() -> Color + Copy + Send + Sync + 'static,
    set: impl Fn(Color) + Copy + 'static,
) -> AnyView {
    let option = |color: Color| {
        let name = if color.is_empty() { "Transparent".into() } else { color.to_string() };
        view! {
            <input type="radio" class="swatch" name=label aria-label=name.clone() title=name style=("--color", color.to_string())
                prop:checked=move || get() == color on:change=move |_| set(color) />
        }
    };
    view! {
        <div class="field among" role="radiogroup" aria-label=label>
            <span>{label}</span>
            <div class="scrolls">{colors.iter().copied().map(option).collect_view()}</div>
        </div>
    }
    .into_any()
}

/// A name in a dialog, which applies as it is typed.
pub fn name_for(label: &'static str, name: RwSignal<String>) -> AnyView {
    view! {
        <label class="field wide">
            <span>{label}</span>
            <input type="text" required pattern=r".*\S.*" maxlength="40" spellcheck="false" aria-label=label bind:value=name />
            <small class="fault">"Type a name"</small>
        </label>
    }
    .into_any()
}

/// A path in a dialog, from the folder's root on.
pub fn path_for(label: &'static str, path: RwSignal<String>) -> AnyView {
    view! {
        <label class="field wide path">
            <span>{label}</span>
            <input type="text" required pattern=r".*\S.*" maxlength="250" spellcheck="false" autocomplete="off" aria-label=label bind:value=path />
            <small class="fault">"Type a path"</small>
        </label>
    }
    .into_any()
}

/// A name that is edited in place. Enter keeps it and Escape puts it back.
pub fn name_in_place(
    notices: Notices,
    label: &'static str,
    get: impl Fn() -> String + Send + Sync + 'static,
    set: impl Fn(String) + 'static,
) -> AnyView {
    fn build(notices: Notices, label: &'static str, get: Getter<String>, set: Rc<dyn Fn(String)>) -> AnyView {
        let name = Memo::new(move |_| plain(&get()));
        let field = NodeRef::new();
        let is_typing = follow_unless_typing(field, move || name.get());
        let rest = move |event: &Event| {
            is_typing.try_set_value(false);
            name.try_get_untracked().inspect(|name| input_of(event).set_value(name));
        };
        let change = move |event: Event| {
            is_typing.set_value(false);
            match value_of(&event).trim() {
                "" => notices.refuse(error!(InvalidInput, "A name cannot be blank.")),
                typed => set(typed.into()),
            }
            rest(&event);
        };
        let key_down = move |event: KeyboardEvent| {
            let input = input_of(&event);
            let key = event.key();
            if event.is_composing() || (key != "Enter" && key != "Escape") {
                return;
            }
            let is_edited = input.value() != name.get_untracked();
            if key == "Escape" {
                rest(&event);
            }
            // In a dialog, an Escape with nothing to put back closes it.
            if leave(&input) || (key == "Escape" && is_edited) {
                event.prevent_default();
            }
        };
        view! {
            <input
                class="name"
                type="text"
                maxlength="40"
                spellcheck="false"
                data-of-document
                aria-label=label
                title=label
                node_ref=field
                prop:value=name.get_untracked()
                on:input=move |_| is_typing.set_value(true)
                on:change=change
                on:blur=move |event| rest(&event)
                on:keydown=key_down
            />
        }
        .into_any()
    }
    build(notices, label, Arc::new(get), Rc::new(set))
}
