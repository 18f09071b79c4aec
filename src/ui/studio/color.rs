//! The colour picker.

use super::bars::buttons;
use super::{App, palette, section};
use crate::platform::browser::client_position;
use crate::ui::widgets::{Button, group, leave, slider, text, value_of};
use leptos::prelude::*;
use pixel_duet_core::color::{Color, Hsv};
use pixel_duet_core::document::ColorMode;
use pixel_duet_core::error;
use pixel_duet_core::error::quoted;
use pixel_duet_core::gesture::actions::Bar;
use pixel_duet_core::gesture::{Settings, arrow};
use web_sys::{Element, Event, HtmlInputElement, KeyboardEvent, PointerEvent};

pub fn color(app: App) -> AnyView {
    let primary = Memo::new(move |_| app.signals.settings.get().primary);
    // Black has no hue, so the picker keeps its own for as long as that gives the pen's colour.
    let chosen = RwSignal::new(Hsv::default());
    let hsv = Memo::new(move |_| {
        Some(chosen.get())
            .filter(|hsv| hsv.color(primary.get().alpha()) == primary.get())
            .unwrap_or(primary.get().into())
    });
    let choose = move |new: Hsv, alpha: Option<u8>, is_final: bool| {
        chosen.set(new);
        let alpha =
            alpha.unwrap_or(Some(primary.get_untracked().alpha()).filter(|alpha| *alpha > 0).unwrap_or(255));
        app.update_ui(|ui| ui.mix(new.color(alpha), is_final));
    };
    let shade = move |saturation: f64, value: f64, is_final: bool| {
        choose(
            Hsv {
                saturation: saturation.clamp(0.0, 1.0),
                value: value.clamp(0.0, 1.0),
                ..hsv.get_untracked()
            },
            None,
            is_final,
        )
    };
    let drag = move |event: PointerEvent| {
        let square = event_target::<Element>(&event);
        if square.has_pointer_capture(event.pointer_id()) {
            let room = square.get_bounding_client_rect();
            let [x, y] = client_position(&event);
            shade(
                (x - room.left()) / room.width(),
                (room.bottom() - y) / room.height(),
                event.type_() == "pointerup",
            );
        }
    };
    let percent = |share: f64| (share * 100.0).round() as i32;
    let square = view! {
        <div
            class="shades"
            role="slider"
            tabindex="0"
            aria-label="Saturation and brightness"
            aria-valuenow=move || percent(hsv.get().saturation)
            aria-valuetext=move || format!("saturation {}%, brightness {}%", percent(hsv.get().saturation), percent(hsv.get().value))
            style=("--hue", move || (hsv.get().hue as i32).to_string())
            on:pointerdown=move |event| {
                let _ = event_target::<Element>(&event).set_pointer_capture(event.pointer_id());
                drag(event);
            }
            on:pointermove=drag
            on:pointerup=drag
            on:keydown=move |event| {
                if let Some(step) = arrow(&event.key()) {
                    event.prevent_default();
                    shade(hsv.get_untracked().saturation + f64::from(step.x) * 0.02, hsv.get_untracked().value - f64::from(step.y) * 0.02, true);
                }
            }
        >
            <span style:left=move || format!("{}%", percent(hsv.get().saturation)) style:bottom=move || format!("{}%", percent(hsv.get().value))></span>
        </div>
    };
    let hue = slider(
        "Hue",
        0..=359,
        move || hsv.get().hue as i32,
        move |hue, is_final| choose(Hsv { hue: hue.into(), ..hsv.get_untracked() }, None, is_final),
    );
    let alpha = slider(
        "Alpha",
        0..=255,
        move || primary.get().alpha().into(),
        move |alpha, is_final| choose(hsv.get_untracked(), Some(alpha as u8), is_final),
    );
    let sliders = view! { <div class="sliders" style=("--pen", move || hsv.get().color(255).to_string())>{group("hue", vec![hue])}{group("alpha", vec![alpha])}</div> };
    let pens = view! {
        <div class="row pens" style=("--primary", move || primary.get().to_string()) style=("--secondary", move || app.signals.settings.get().secondary.to_string())>
            <span class="swatch primary" title="Left button"></span>
            {Button::text("Second colour, for the right button").worded("").class("swatch secondary").on(|| app.adjust(Settings::swap_colors))}
            {buttons(app, Bar::Colors)}
            {hex_field(app, primary)}
        </div>
    };
    let mode = text("mode", move || match app.signals.structure.get().mode {
        ColorMode::Rgb => String::new(),
        mode => mode.name().into(),
    });
    section(
        app,
        "color",
        "Colour",
        vec![mode],
        vec![square.into_any(), sliders.into_any(), pens.into_any(), palette::palette(app)],
    )
}

fn hex_field(app: App, primary: Memo<Color>) -> AnyView {
    let show = move |event: &Event| {
        event_target::<HtmlInputElement>(event).set_value(&primary.get_untracked().to_string())
    };
    let change = move |event: Event| {
        let typed = value_of(&event);
        match Color::parse(&format!("#{}", typed.trim().trim_start_matches('#'))) {
            Some(color) => app.update_ui(|ui| ui.mix(color, true)),
            None => app.notices.refuse(error!(
                InvalidInput,
                "{} is not a colour. Type #rgb, #rrggbb or #rrggbbaa.",
                quoted(&typed)
            )),
        }
        show(&event);
    };
    let key_down = move |event: KeyboardEvent| {
        match event.key().as_str() {
            "Escape" => show(&event),
            "Enter" => {}
            _ => return,
        }
        event.prevent_default();
        leave(&event_target::<HtmlInputElement>(&event));
    };
    view! {
        <input
            class="hex"
            type="text"
            aria-label="Hex colour"
            spellcheck="false"
            autocomplete="off"
            prop:value=move || primary.get().to_string()
            on:focus=move |event| { event_target::<HtmlInputElement>(&event).select() }
            on:change=change
            on:keydown=key_down
        />
    }
    .into_any()
}
