//! The tool rail, the active tool's options, and the bar for the canvas and the selection.

use super::bars::{buttons, menu_button, styled_buttons};
use super::{App, show_sheet, status};
use crate::ui::widgets::{
    Button, choice, group, live, names, number_in_place, offered_file, text, value_of, when,
};
use icondata_lu::{LuActivity, LuChevronDown, LuFilm, LuLayers, LuPalette, LuX};
use leptos::prelude::*;
use pixel_duet_core::edit::Menu;
use pixel_duet_core::gesture::actions::Bar;
use pixel_duet_core::gesture::tools::options::{BRUSH, Control, ROUND, SIZE, ToolOption};
use pixel_duet_core::gesture::tools::{FAMILIES, TRANSFORM, ToolRole};
use pixel_duet_core::gesture::{EditorUi, PhoneSheet, Tool};
use pixel_duet_core::raster::Lettering;
use web_sys::KeyboardEvent;

/// The families after which the rail has a gap.
const GROUP_ENDS: [usize; 3] = [3, 6, 9];

pub fn rail(app: App) -> AnyView {
    let sheets = [
        (PhoneSheet::Color, LuPalette, "Colour", "pen"),
        (PhoneSheet::Layers, LuLayers, "Layers", ""),
        (PhoneSheet::Frames, LuFilm, "Frames", "frames"),
        (PhoneSheet::Activity, LuActivity, "Activity", ""),
    ];
    let sheets = sheets.map(|(sheet, icon, name, class)| {
        let is_open = move || app.signals.sheet.get() == Some(sheet);
        Button::icon(icon, name)
            .class(class)
            .pressed(is_open)
            .on(move || show_sheet(app, (!untrack(is_open)).then_some(sheet)))
    });
    let indices = Vec::from_iter(0..FAMILIES.len());
    let groups = indices.split_inclusive(|index| GROUP_ENDS.contains(index));
    let mut parts: Vec<_> = groups
        .map(|indices| group("tools", indices.iter().map(|index| family(app, *index)).collect()))
        .collect();
    parts.push(group("sheets phone", sheets.into()));
    parts.into_any()
}

/// It stands for the tool of its family that was last used.
fn family(app: App, index: usize) -> AnyView {
    let shown = Memo::new(move |last: Option<&Tool>| {
        Some(app.signals.settings.get().tool)
            .filter(|tool| tool.family() == index)
            .or(last.copied())
            .unwrap_or(FAMILIES[index][0])
    });
    Button::text("")
        .named(move || shown.get().name.into())
        .showing(move || shown.get().icon)
        .keyed(move || app.signals.keymap.with(|keymap| keymap.key_for(shown.get().name)))
        .class(if FAMILIES[index].len() > 1 { "family" } else { "" })
        .pressed(move || app.signals.settings.get().tool.family() == index)
        .on(move || app.adjust(|settings| settings.tool = shown.get_untracked()))
}

pub fn options(app: App) -> AnyView {
    let tool = Memo::new(move |_| app.signals.settings.get().tool);
    let family = Memo::new(move |_| tool.get().family());
    let relatives = move || {
        let index = family.get();
        let members = untrack(|| styled_buttons(app, Bar::Tools(index), |button, _| button.among_others()));
        (members.len() > 1).then(|| view! { <div class="row relatives" role="radiogroup" aria-label="Kind of tool">{members}</div> }).into_any()
    };
    let own = move || {
        let tool = tool.get();
        untrack(|| {
            let mut items = vec![text("tool-name", move || tool.name.into())];
            let has_own_brush = move || tool.has(BRUSH) && app.signals.brush.get().is_some();
            let shown = |option: ToolOption| {
                let shapes_tip = [SIZE.label, ROUND.label].contains(&option.label);
                let applies =
                    move || (option.applies)(&app.signals.settings.get()) && !(shapes_tip && has_own_brush());
                when(applies, move || control(app, option))
            };
            let plain_brush = move || {
                let drop = Button::icon(LuX, "Custom brush").captioned().class("chip").pressed(|| true);
                drop.on(move || app.update_ui(|ui| ui.session.tool_state.brush = None))
            };
            items.push(when(has_own_brush, plain_brush));
            items.extend(tool.options.iter().copied().map(shown));
            if matches!(tool.role, ToolRole::Selects | ToolRole::Moves) && tool != TRANSFORM {
                items.push(menu_button(app, Menu::Select, "chip", LuChevronDown, true));
                items.extend(styled_buttons(app, Bar::Clipboard, |button, _| button.class("chip")));
            }
            items.push(text("quiet desktop tip", move || tool.hint.into()));
            items.into_any()
        })
    };
    vec![live(relatives), live(own)].into_any()
}

fn control(app: App, ToolOption { label, control, .. }: ToolOption) -> AnyView {
    match control {
        Control::Number { least, most, field } => number_in_place(
            app.notices,
            label,
            least..=most,
            false,
            move || *field(&mut app.signals.settings.get()),
            move |number| app.adjust(|settings| *field(settings) = number),
        ),
        Control::Switch(field) => Button::text(label)
            .class("chip")
            .pressed(move || *field(&mut app.signals.settings.get()))
            .on(move || app.adjust(|settings| *field(settings) ^= true)),
        Control::Choice { names: choices, get, set } => choice(
            label,
            names(choices),
            move || get(&app.signals.settings.get()),
            move |index| app.adjust(|settings| set(settings, index)),
        ),
        Control::Measure { least, most, get, set } => number_in_place(
            app.notices,
            label,
            least..=most,
            true,
            move || {
                app.view.overlay.with(|overlay| overlay.placement.as_ref().map_or(0.0, get).round() as i32)
            },
            move |number| app.perform(move |ui| ui.place_anew(|old| set(old, number))),
        ),
        Control::Words => words(app, label),
        Control::Ramp => ramp(app),
        Control::BrushMenu => menu_button(app, Menu::Brush, "chip", LuChevronDown, true),
    }
}

fn words(app: App, label: &'static str) -> AnyView {
    let key_down = move |event: KeyboardEvent| {
        match event.key().as_str() {
            _ if event.is_composing() => return,
            "Enter" if !event.shift_key() => app.perform(EditorUi::confirm),
            "Escape" => app.update_ui(EditorUi::discard),
            _ => return,
        }
        event.prevent_default();
    };
    view! {
        <textarea
            class="words"
            rows="1"
            wrap="off"
            spellcheck="false"
            maxlength=Lettering::MAX_LENGTH
            aria-label=label
            title="Shift+Enter starts a new line"
            placeholder="Click, then type"
            prop:value=move || {
                app.signals.input_owner.track();
                app.look(|ui| ui.session.tool_state.words.clone())
            }
            on:input=move |event| app.update_ui(|ui| ui.session.tool_state.words = value_of(&event))
            on:keydown=key_down
        ></textarea>
    }
    .into_any()
}

pub fn strip_of(colors: Vec<pixel_duet_core::color::Color>) -> AnyView {
    let name = format!("Ramp of {}", pixel_duet_core::error::counted(colors.len(), "colour"));
    let stops = colors
        .into_iter()
        .map(|color| view! { <span class="swatch" style=("--color", color.to_string())></span> });
    view! { <span class="ramp" role="img" aria-label=name>{stops.collect_view()}</span> }.into_any()
}

/// With no ramp, only the way to choose one.
fn ramp(app: App) -> AnyView {
    let is_empty = Memo::new(move |_| app.signals.ramp.with(Vec::is_empty));
    live(move || {
        let is_empty = is_empty.get();
        untrack(|| {
            let mut items = styled_buttons(app, Bar::Ramp, |button, _| {
                if is_empty { button.captioned().class("chip") } else { button }
            });
            if is_empty {
                items.truncate(1);
            } else {
                items.insert(1, live(move || strip_of(app.signals.ramp.get())));
            }
            group("row ramp-options", items)
        })
    })
}

/// Everything that comes and goes, and can be pressed, is here and not over the canvas, where it would take a stroke.
pub fn canvas_bar(app: App) -> AnyView {
    let carries = move || {
        let is_wanted = app.signals.has_selection.get()
            || (app.signals.settings.get().tool.role == ToolRole::Moves && !app.signals.is_blank.get());
        is_wanted && !app.signals.is_composing.get()
    };
    let selection = move || {
        view! { <div class="row selection-actions" role="group" aria-label="Selection">{buttons(app, Bar::Selection)}</div> }.into_any()
    };
    let confirming = move || {
        let style = |button: Button, action: &pixel_duet_core::gesture::actions::Action| match action.keys {
            [] => button,
            _ => button.captioned().class("primary"),
        };
        group("row confirming", styled_buttons(app, Bar::Composing, style))
    };
    let has_range =
        move || app.signals.range.with(|(layers, (first, last))| layers.len() > 1 || first != last);
    let range = move || {
        group("row", styled_buttons(app, Bar::Range, |button, _| button.worded("All cels").class("chip")))
    };
    let action = Memo::new(move |_| app.notices.toast.with(|toast| toast.as_ref()?.action));
    let offer = move || {
        action
            .get()
            .map(|name| Button::text(name).class("primary offered").on(|| app.accept_offer()))
            .into_any()
    };
    let start = move || group("row start", styled_buttons(app, Bar::Start, |button, _| button.class("chip")));

    vec![
        offered_file(app.notices),
        live(offer),
        status::progress(app),
        when(move || has_range() && app.signals.settings.get().tool.role == ToolRole::Paints, range),
        when(move || app.signals.is_composing.get(), confirming),
        when(carries, selection),
        when(move || app.signals.is_blank.get() && !carries() && !app.signals.is_composing.get(), start),
        super::variants::canvas_chooser(app, "Variant"),
        group("row modes", buttons(app, Bar::Canvas)),
    ]
    .into_any()
}
