//! The tool rail, the active tool's options, and the bar for the canvas and the selection.

use super::bars::{buttons, styled_buttons};
use super::{App, show_sheet, status};
use crate::gesture::Sheet;
use crate::gesture::actions::Bar;
use crate::gesture::tools::options::{Control, ToolOption};
use crate::gesture::tools::{GROUPS, Role};
use crate::ui::widgets::{Button, choice, group, live, names, number_in_place, offered_file, text, when};
use icondata_lu::{LuActivity, LuFilm, LuLayers, LuPalette};
use leptos::prelude::*;

pub fn rail(app: App) -> AnyView {
    let sheets = [
        (Sheet::Color, LuPalette, "Colour", "pen"),
        (Sheet::Layers, LuLayers, "Layers", ""),
        (Sheet::Frames, LuFilm, "Frames", "frames"),
        (Sheet::Activity, LuActivity, "Activity", ""),
    ];
    let sheets = sheets.map(|(sheet, icon, name, class)| {
        let is_open = move || app.sheet.get() == Some(sheet);
        Button::icon(icon, name)
            .class(class)
            .pressed(is_open)
            .on(move || show_sheet(app, (!untrack(is_open)).then_some(sheet)))
    });
    let class = |index: usize| if index + 1 == GROUPS.len() { "tools desktop" } else { "tools" };
    let groups = (0..GROUPS.len()).map(|index| group(class(index), buttons(app, Bar::Tools(index))));
    groups.chain([group("sheets phone", sheets.into())]).collect::<Vec<_>>().into_any()
}

pub fn options(app: App) -> AnyView {
    let tool = Memo::new(move |_| app.settings.get().tool);
    live(move || {
        let tool = tool.get();
        untrack(|| {
            let mut items = vec![text("tool-name", move || tool.name.into())];
            items.extend(tool.options.iter().map(|option| control(app, *option)));
            if matches!(tool.role, Role::Selects | Role::Moves) {
                items.extend(styled_buttons(app, Bar::Clipboard, |button, _| button.class("chip")));
            }
            items.push(text("quiet desktop tip", move || tool.hint.into()));
            items.into_any()
        })
    })
}

fn control(app: App, ToolOption { label, control }: ToolOption) -> AnyView {
    match control {
        Control::Number { least, most, field } => number_in_place(
            app.notices,
            label,
            least..=most,
            false,
            move || *field(&mut app.settings.get()),
            move |number| app.adjust(|settings| *field(settings) = number),
        ),
        Control::Switch(field) => Button::text(label)
            .class("chip")
            .pressed(move || *field(&mut app.settings.get()))
            .on(move || app.adjust(|settings| *field(settings) ^= true)),
        Control::Choice { names: choices, get, set } => choice(
            label,
            names(choices),
            move || get(&app.settings.get()),
            move |index| app.adjust(|settings| set(settings, index)),
        ),
    }
}

/// Everything that comes and goes, and can be pressed, is here and not over the canvas, where it would take a stroke.
pub fn canvas_bar(app: App) -> AnyView {
    let carries = move || {
        app.has_selection.get() || (app.settings.get().tool.role == Role::Moves && !app.is_blank.get())
    };
    let selection = move || {
        view! { <div class="row selection-actions" role="group" aria-label="Selection">{buttons(app, Bar::Selection)}</div> }.into_any()
    };
    let start = move || group("row start", styled_buttons(app, Bar::Start, |button, _| button.class("chip")));
    vec![
        offered_file(app.notices),
        status::progress(app),
        when(carries, selection),
        when(move || app.is_blank.get() && !carries(), start),
        group("row modes", buttons(app, Bar::Canvas)),
    ]
    .into_any()
}
