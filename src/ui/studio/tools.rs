//! The tool rail, and the active tool's options.

use super::{App, performs, shortcut_button};
use crate::edit::Motion;
use crate::gesture::{InkKind, Settings, Shortcut, Tool};
use crate::raster::Brush;
use crate::ui::widgets::{Button, choice, group, names, number, text, when};
use icondata_lu::*;
use leptos::prelude::*;

const INKS: [InkKind; 4] = [InkKind::Solid, InkKind::Dither, InkKind::Random, InkKind::AlphaLock];

pub fn tools(app: App) -> Vec<AnyView> {
    let tools = [
        (Tool::Pencil, LuPencil),
        (Tool::Eraser, LuEraser),
        (Tool::Fill, LuPaintBucket),
        (Tool::Picker, LuPipette),
        (Tool::Line, LuSlash),
        (Tool::Rectangle, LuSquare),
        (Tool::Ellipse, LuCircle),
        (Tool::Marquee, LuSquareDashed),
        (Tool::Lasso, LuLasso),
        (Tool::Wand, LuWandSparkles),
        (Tool::Move, LuMove),
        (Tool::Pan, LuHand),
    ];
    let button = |(tool, icon)| {
        shortcut_button(icon, Shortcut::Tool(tool))
            .pressed(move || app.settings.get().tool == tool)
            .on(move || app.perform(Shortcut::Tool(tool)))
    };
    tools.map(button).into()
}

fn switch(app: App, button: Button, setting: fn(&mut Settings) -> &mut bool) -> AnyView {
    button
        .pressed(move || *setting(&mut app.settings.get()))
        .on(move || app.adjust(|settings| *setting(settings) ^= true))
}

pub fn options(app: App) -> AnyView {
    let option = move |applies: fn(Tool) -> bool, build: fn(App) -> AnyView| {
        when(move || applies(app.settings.get().tool), move || build(app))
    };
    let of_tool = vec![
        text("tool-name", || Shortcut::Tool(app.settings.get().tool).label().0.into()),
        option(Tool::has_brush, |app| {
            number(
                "Size",
                "number",
                1..=Brush::MAX_SIZE,
                || app.settings.get().brush.size,
                |size, _| app.adjust(|settings| settings.brush.size = size),
            )
        }),
        option(
            |tool| tool.paints() && tool != Tool::Eraser,
            |app| {
                let chosen = || INKS.iter().position(|ink| *ink == app.settings.get().ink).unwrap_or(0);
                choice("Ink", names(&["Solid", "Dither", "Random", "Alpha lock"]), chosen, |index| {
                    app.adjust(|settings| settings.ink = INKS[index])
                })
            },
        ),
        option(Tool::has_brush, |app| {
            switch(app, Button::text("Round").class("chip"), |settings| &mut settings.brush.round)
        }),
        option(
            |tool| matches!(tool, Tool::Pencil | Tool::Eraser),
            |app| {
                switch(app, Button::text("Pixel-perfect").class("chip"), |settings| {
                    &mut settings.pixel_perfect
                })
            },
        ),
        option(
            |tool| matches!(tool, Tool::Rectangle | Tool::Ellipse),
            |app| switch(app, Button::text("Filled").class("chip"), |settings| &mut settings.filled),
        ),
        option(
            |tool| matches!(tool, Tool::Fill | Tool::Wand),
            |app| switch(app, Button::text("Contiguous").class("chip"), |settings| &mut settings.contiguous),
        ),
        option(
            |tool| tool.selects() || tool == Tool::Move,
            |app| {
                let paste =
                    shortcut_button(LuClipboardPaste, Shortcut::Paste).disabled(|| !app.has_clipboard.get());
                let all = Button::text("Select all").key("Ctrl+A").class("chip");
                group(
                    "row",
                    vec![
                        all.on(|| app.perform(Shortcut::SelectAll)),
                        paste.on(|| app.perform(Shortcut::Paste)),
                    ],
                )
            },
        ),
        option(Tool::selects, |_| text("quiet desktop", || "Shift adds, Alt subtracts".into())),
        option(
            |tool| tool == Tool::Picker,
            |_| text("quiet desktop", || "Or hold Alt with any drawing tool".into()),
        ),
        option(|tool| tool == Tool::Pan, |_| text("quiet desktop", || "Or hold Space with any tool".into())),
    ];
    let of_canvas = vec![
        switch(app, Button::icon(LuFlipHorizontal, "Mirror left-right"), |settings| {
            &mut settings.mirror_left_right
        }),
        switch(app, Button::icon(LuFlipVertical, "Mirror top-bottom"), |settings| {
            &mut settings.mirror_top_bottom
        }),
        switch(app, Button::icon(LuRepeat, "Tiled mode"), |settings| &mut settings.tiled),
        Button::icon(LuGrid3x3, "Grid")
            .pressed(|| app.preferences.get().grid)
            .on(|| app.toggle(|preferences| &mut preferences.grid)),
    ];
    vec![
        group("row of-tool", of_tool),
        when(|| app.marquee.with(Option::is_some) && !app.gesturing.get(), move || selection_actions(app)),
        group("row of-canvas", of_canvas),
    ]
    .into_any()
}

fn selection_actions(app: App) -> AnyView {
    let actions = vec![
        performs(app, LuFlipHorizontal2, Shortcut::Transform(Motion::FlipLeftRight)),
        performs(app, LuFlipVertical2, Shortcut::Transform(Motion::FlipTopBottom)),
        performs(app, LuRotateCw, Shortcut::Transform(Motion::Rotate)),
        performs(app, LuCopyPlus, Shortcut::Duplicate),
        performs(app, LuCopy, Shortcut::Copy),
        performs(app, LuScissors, Shortcut::Cut),
        Button::icon(LuCrop, "Crop to selection").on(|| app.crop_to_selection()),
        performs(app, LuTrash2, Shortcut::Erase),
        performs(app, LuX, Shortcut::Deselect),
    ];
    view! { <div class="row selection-actions" role="group" aria-label="Selection">{actions}</div> }
        .into_any()
}
