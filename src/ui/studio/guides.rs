//! Lines over the canvas: the grid, slices, the brush outline, the marquee, mirror axes and the agent's flash.
//! They are elements, so moving the pointer repaints no pixel.

use super::{App, handles, notes, peers, slices};
use crate::platform::browser::window;
use pixel_duet_core::document::Grid;
use pixel_duet_core::geometry::{Mask, Rect, point};
use pixel_duet_core::gesture::arrow;
use pixel_duet_core::gesture::tools::ToolRole;

use crate::store::studio::MaskOutline;
use crate::ui::widgets::{each, when};
use leptos::prelude::*;
use web_sys::{Element, PointerEvent};

/// A grid's cells are at least this many CSS pixels before it shows.
const LEAST_CELL: f64 = 4.0;

/// The lines of the grid that are in sight, as an SVG path.
fn grid_lines(app: App) -> Option<String> {
    let grid = app.signals.grid.get().filter(|_| app.signals.preferences.get().grid)?;
    let view = app.signals.viewport.get();
    let [width, height] = grid.size();
    let area = view
        .visible()
        .intersect(app.signals.structure.get().bounds)
        .filter(|_| view.css_scale() * f64::from(width.min(height)) >= LEAST_CELL)?;
    let cells = grid.snapped(area);
    if app.look(|ui| ui.session.is_isometric()) {
        return Some(diamonds(area, cells, grid));
    }
    let upright = (cells.left..=area.right)
        .step_by(width as usize)
        .filter(|x| *x >= area.left)
        .map(|x| format!("M{x} {}v{}", area.top, area.height()));
    let level = (cells.top..=area.bottom)
        .step_by(height as usize)
        .filter(|y| *y >= area.top)
        .map(|y| format!("M{} {y}h{}", area.left, area.width()));
    Some(upright.chain(level).collect())
}

/// The lines that join the middles of the cells' sides, cut to an area.
fn diamonds(area: Rect, cells: Rect, grid: Grid) -> String {
    let [width, height] = grid.size().map(f64::from);
    let [top, bottom] = [area.top, area.bottom + 1].map(f64::from);
    let [left, right] = [area.left, area.right + 1].map(f64::from);
    let rows = cells.height() / grid.size()[1];
    let starts = (-rows - 1..=cells.width() / grid.size()[0] + rows)
        .map(|column| f64::from(cells.left) + (f64::from(column) + 0.5) * width);
    let line = |start: f64, slope: f64| {
        let x_at = |y| start + (y - f64::from(cells.top)) * slope;
        let y_at = |x| f64::from(cells.top) + (x - start) / slope;
        let [from, to] = [top, bottom].map(|y| x_at(y).clamp(left, right));
        (from != to).then(|| format!("M{from} {}L{to} {}", y_at(from), y_at(to)))
    };
    starts.flat_map(|start| [line(start, width / height), line(start, -width / height)]).flatten().collect()
}

/// An SVG transform from document to CSS pixels.
fn placed(app: App) -> String {
    let view = app.signals.viewport.get();
    let ratio = window().device_pixel_ratio();
    let [left, top] = view.origin();
    format!("translate({} {}) {}", left / ratio, top / ratio, scaled(app))
}

fn scaled(app: App) -> String {
    let [across, down] =
        app.signals.viewport.get().scales().map(|scale| scale / window().device_pixel_ratio());
    format!("scale({across} {down})")
}

pub fn guides(app: App) -> AnyView {
    let brush = Memo::new(move |_| {
        let (settings, _) = (app.signals.settings.get(), app.signals.brush.get());
        app.look(|ui| settings.tool.tip(&ui.session, &settings))
    });
    let cells =
        Memo::new(move |_| app.signals.grid.get().filter(|_| app.signals.role.get() == ToolRole::Tiles));
    let tip = move || {
        let cell = |grid: Grid| Mask::from(Rect::sized(point(0, 0), grid.0.width(), grid.0.height()));
        MaskOutline::of(&cells.get().map_or_else(|| brush.get(), cell)).map(|outline| outline.path)
    };
    let corner_of = move |at| cells.get().map_or(at, |grid| grid.snapped(Rect::between(at, at)).origin());
    let aimed = move || {
        app.signals.cursor.get().filter(|_| {
            app.signals.role.get() != ToolRole::Pans
                && app.signals.settings.get().tool.role != ToolRole::Moves
        })
    };
    let position = move || {
        let [left, top] = aimed()
            .map_or([-1e5; 2], |at| app.signals.viewport.get().corner_of(corner_of(at)))
            .map(|along| along / window().device_pixel_ratio());
        format!("translate({left}px, {top}px)")
    };
    let marquee =
        move || app.view.marquee.with(|marquee| marquee.as_ref().map(|marquee| marquee.path.clone()));
    view! {
        <svg class="guides" aria-hidden="true">
            <g transform=move || placed(app)>
                <path class="grid" class:slanted=move || app.signals.structure.get().isometric d=move || grid_lines(app) />
                {slices::outlines(app)}
                {peers::selections(app)}
                <path class="light" d=marquee /><path class="dark dashed" d=marquee />
            </g>
        </svg>
        <svg class="guides cursor" aria-hidden="true" style:transform=position>
            <g transform=move || scaled(app)>
                <path class="light wide" d=tip /><path class="dark" d=tip />
            </g>
        </svg>
        {handles::handles(app)}
        {notes::pins(app)}
        {peers::cursors(app)}
        {flash(app)}
        {when(|| app.signals.settings.get().mirror_left_right, move || axis(app, 0))}
        {when(|| app.signals.settings.get().mirror_top_bottom, move || axis(app, 1))}
    }
    .into_any()
}

/// Each flash is a new element, so that its animation starts over. The box that places it stays,
/// because a signal remembers every view that has read it.
fn flash(app: App) -> AnyView {
    let side = move |index: usize| {
        move || {
            app.view.flash.get().map(|(_, area)| {
                format!(
                    "{}px",
                    app.signals.viewport.get().box_of(area)[index] / window().device_pixel_ratio()
                )
            })
        }
    };
    let shown = each(
        || Vec::from_iter(app.view.flash.get().map(|(number, _)| number)),
        |_| view! { <div class="flash" on:animationend=|_| app.view.flash.set(None)></div> }.into_any(),
    );
    view! { <div class="guides" style:left=side(0) style:top=side(1) style:width=side(2) style:height=side(3)>{shown}</div> }.into_any()
}

/// The mirror axis across x (0) or y (1), with a handle to move it by.
fn axis(app: App, along: usize) -> AnyView {
    let doubled = move || app.signals.settings.get().mirror(app.signals.structure.get().bounds).doubled_axis;
    let value = move || [doubled().x, doubled().y][along];
    let set = move |value: i32| {
        let canvas = app.signals.structure.get_untracked().bounds;
        let old = untrack(doubled);
        let moved = if along == 0 {
            point(value.clamp(canvas.left * 2, canvas.right * 2), old.y)
        } else {
            point(old.x, value.clamp(canvas.top * 2, canvas.bottom * 2))
        };
        app.adjust(|settings| settings.doubled_axis = Some(moved));
    };
    let offset = move || {
        let view = app.signals.viewport.get();
        format!(
            "{}px",
            (view.origin()[along] + f64::from(value() + 1) / 2.0 * view.scales()[along])
                / window().device_pixel_ratio()
        )
    };
    let drag = move |event: PointerEvent| {
        if event_target::<Element>(&event).has_pointer_capture(event.pointer_id()) {
            set(
                (app.signals.viewport.get_untracked().to_document(app.view.position_of(&event))[along] * 2.0)
                    .round() as i32
                    - 1,
            );
        }
    };
    view! {
        <div class=["axis upright", "axis level"][along] style=("--at", offset)>
            <div
                class="handle"
                role="slider"
                tabindex="0"
                aria-label=["Left-right mirror axis", "Top-bottom mirror axis"][along]
                title="Drag to move the mirror axis"
                aria-valuenow=move || f64::from(value()) / 2.0
                on:pointerdown=move |event| {
                    let _ = event_target::<Element>(&event).set_pointer_capture(event.pointer_id());
                }
                on:pointermove=drag
                on:keydown=move |event| {
                    if let Some(step) = arrow(&event.key()) {
                        set(untrack(value) + step.x + step.y);
                    }
                }
            ></div>
        </div>
    }
    .into_any()
}
