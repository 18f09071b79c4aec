//! Buttons and menus, made from the table of actions.

use super::App;
use crate::platform::browser::{find, page};
use crate::ui::widgets::{Button, focus_soon, icon, live, release_focus};
use icondata_core::Icon;
use leptos::prelude::*;
use pixel_duet_core::edit::{InputOwner, Menu};
use pixel_duet_core::gesture::actions::{ACTIONS, Action, Bar};
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, KeyboardEvent};

fn buttons_on(app: App, bar: Bar) -> impl Iterator<Item = (Button, &'static Action)> {
    let rows = ACTIONS
        .iter()
        .zip(app.look(|ui| app.signals.statuses(ui)))
        .filter(move |(action, _)| action.bars.contains(&bar));
    rows.map(|(action, status)| {
        let first = status.get_untracked();
        let mut button = Button::text("")
            .named(move || status.with(|status| status.label.clone()))
            .keyed(move || status.with(|status| status.key.clone()))
            .disabled(move || status.with(|status| !status.applies));
        if let Some(icon) = first.icon {
            button = button.showing(move || status.with(|status| status.icon.unwrap_or(icon)));
        }
        if first.is_on.is_some() {
            button = button.pressed(move || status.with(|status| status.is_on == Some(true)));
        }
        (button, action)
    })
}

pub fn styled_buttons(app: App, bar: Bar, style: impl Fn(Button, &'static Action) -> Button) -> Vec<AnyView> {
    buttons_on(app, bar)
        .map(|(button, action)| style(button, action).on(move || app.update_ui(|ui| action.perform(ui))))
        .collect()
}

pub fn buttons(app: App, bar: Bar) -> Vec<AnyView> {
    styled_buttons(app, bar, |button, _| button)
}

fn describe(menu: Menu) -> (&'static str, Bar) {
    match menu {
        Menu::More => ("More", Bar::MoreMenu),
        Menu::Palette => ("Presets and files", Bar::PaletteMenu),
        Menu::Layers => ("More for layers", Bar::LayersMenu),
        Menu::Effects => ("Effects", Bar::EffectsMenu),
        Menu::Select => ("Select", Bar::SelectMenu),
        Menu::Brush => ("Brush", Bar::BrushMenu),
        Menu::Range => ("More for frames", Bar::RangeMenu),
    }
}

fn opener_of(menu: Menu) -> Option<HtmlElement> {
    find(&format!("[data-menu={menu:?}]"))
}

pub fn menu_button(app: App, menu: Menu, class: &'static str, picture: Icon, captioned: bool) -> AnyView {
    let name = describe(menu).0;
    let open = move || app.update_ui(|ui| ui.hand_to(InputOwner::Menu(menu)));
    view! {
        <button
            type="button"
            class=format!("button {class} {}", if captioned { "captioned" } else { "" })
            title=name
            data-menu=format!("{menu:?}")
            aria-label=name
            aria-haspopup="menu"
            aria-expanded=move || (app.signals.input_owner.get() == InputOwner::Menu(menu)).to_string()
            on:click=move |event| {
                release_focus(&event);
                open();
            }
            on:keydown=move |event| {
                if event.key() == "ArrowDown" {
                    event.prevent_default();
                    open();
                }
            }
        >
            {captioned.then(|| view! { <span>{name}</span> })}
            {icon(picture)}
        </button>
    }
    .into_any()
}

/// The menu that has the input, over a cover that takes any press beside it.
pub fn open_menu(app: App) -> AnyView {
    let open =
        Memo::new(
            move |_| {
                if let InputOwner::Menu(menu) = app.signals.input_owner.get() { Some(menu) } else { None }
            },
        );
    live(move || open.get().map_or_else(|| ().into_any(), |menu| untrack(|| popup(app, menu))))
}

fn popup(app: App, menu: Menu) -> AnyView {
    let (name, bar) = describe(menu);
    let opener = opener_of(menu);
    let by_keys = opener.is_some() && page().active_element() == opener.clone().map(Element::from);
    let close = move || {
        if let Some(opener) = opener_of(menu).filter(|_| by_keys) {
            let _ = opener.focus();
        }
        app.update_ui(|ui| ui.hand_back());
    };
    let items: Vec<AnyView> = buttons_on(app, bar)
        .map(|(button, action)| {
            button.in_menu().on(move || {
                close();
                app.update_ui(|ui| action.perform(ui));
            })
        })
        .collect();
    let key_down = move |event: KeyboardEvent| {
        match event.key().as_str() {
            "Escape" | "Tab" => close(),
            key @ ("ArrowDown" | "ArrowUp" | "Home" | "End") => step_focus(key),
            _ => return,
        }
        event.prevent_default();
    };
    let count = items.len().to_string();
    let under = opener.map(|opener| opener.get_bounding_client_rect());
    let [top, left] = under.map_or([0.0; 2], |under| [under.bottom(), under.left()]);
    focus_soon(if by_keys { ".popup button:enabled" } else { ".popup" }.into());
    view! {
        <nav class="cover" aria-label=name on:click=move |event| if event.target() == event.current_target() { close() }>
            <div
                class="popup"
                role="menu"
                tabindex="-1"
                aria-label=name
                style=("--top", format!("{top}px"))
                style=("--left", format!("{left}px"))
                style=("--items", count)
                on:keydown=key_down
            >
                {items}
            </div>
        </nav>
    }
    .into_any()
}

fn step_focus(key: &str) {
    let Ok(found) = page().query_selector_all(".popup button:enabled") else { return };
    let items: Vec<HtmlElement> =
        (0..found.length()).filter_map(|index| found.get(index)).map(JsCast::unchecked_into).collect();
    let current = items.iter().position(|item| page().active_element().as_ref() == Some(item.as_ref()));
    let next = match (key, current) {
        ("ArrowDown", Some(index)) => items.get(index + 1).or(items.first()),
        ("ArrowUp", Some(index)) if index > 0 => items.get(index - 1),
        ("ArrowDown" | "Home", _) => items.first(),
        _ => items.last(),
    };
    if let Some(item) = next {
        let _ = item.focus();
    }
}
