//! Slices: their outlines on the canvas, their list, and the chosen one stretched.

use super::{App, section};
use crate::ui::widgets::{Button, each, group, name_in_place, note, picture, slider, text, when};
use icondata_lu::LuTrash2;
use leptos::prelude::*;
use pixel_duet_core::document::SliceShape;
use pixel_duet_core::edit::{SliceSettings, StructureEdit};
use pixel_duet_core::error::plain;
use pixel_duet_core::geometry::Rect;
use pixel_duet_core::gesture::tools::SLICE;

/// No preview is longer, unless its slice is.
const PREVIEW_SIDE: i32 = 512;

/// Each slice that is in the person's frame.
fn shown(app: App) -> Vec<(u64, SliceShape)> {
    let structure = app.signals.structure.get();
    let index = structure.frame_index(app.signals.place.get().frame).unwrap_or(0);
    structure
        .slices
        .iter()
        .filter_map(|slice| Some((slice.id, slice.shape_at(&structure.frames, index)?)))
        .collect()
}

fn boxed(rect: Rect) -> String {
    format!("M{} {}h{}v{}h{}z", rect.left, rect.top, rect.width(), rect.height(), -rect.width())
}

/// The lines that part a 9-slice, and a cross on the pivot.
fn details(SliceShape { bounds, center, pivot }: SliceShape) -> String {
    let parted = center.map(|center| center.shifted(bounds.origin())).map(|center| {
        boxed(Rect { top: bounds.top, bottom: bounds.bottom, ..center })
            + &boxed(Rect { left: bounds.left, right: bounds.right, ..center })
    });
    let cross =
        pivot.map(|pivot| pivot + bounds.origin()).map(|at| format!("M{} {}l1 1m0-1l-1 1", at.x, at.y));
    parted.into_iter().chain(cross).collect()
}

/// They show with their tool. With any other they would hide pixels.
pub fn outlines(app: App) -> AnyView {
    let choice = Memo::new(move |_| {
        Some(app.signals.settings.get())
            .filter(|settings| settings.tool == SLICE)
            .map(|settings| settings.slice)
    });
    let shapes = Memo::new(move |_| choice.get().map(|_| shown(app)).unwrap_or_default());
    let all = move || {
        shapes.with(|shapes| {
            shapes.iter().map(|(_, shape)| boxed(shape.bounds) + &details(*shape)).collect::<String>()
        })
    };
    let chosen = move || {
        shapes
            .get()
            .into_iter()
            .find(|(id, _)| choice.get() == Some(Some(*id)))
            .map(|(_, shape)| boxed(shape.bounds))
    };
    view! { <path class="light wide" d=all /><path class="slice" d=all /><path class="slice chosen" d=chosen /> }.into_any()
}

pub fn slices(app: App) -> AnyView {
    let chosen = Memo::new(move |_| {
        shown(app)
            .into_iter()
            .find(|(id, _)| app.signals.settings.get().slice == Some(*id))
            .map(|(_, shape)| shape)
    });
    let rows = each(
        move || app.signals.structure.get().slices.iter().map(|slice| slice.id).collect(),
        move |id| row(app, id),
    );
    let is_empty = move || app.signals.structure.get().slices.is_empty();
    let list = vec![
        when(is_empty, || {
            note(
                "Drag on the canvas to make a slice. Games read slices as hit boxes, pivots and panels that stretch.",
            )
        }),
        rows,
    ];
    section(
        app,
        "color slices",
        "Slices",
        Vec::new(),
        vec![
            group("slice-list scrolls", list),
            when(move || chosen.get().is_some(), move || stretched(app, chosen)),
        ],
    )
}

fn row(app: App, id: u64) -> AnyView {
    let name = Memo::new(move |_| {
        app.signals
            .structure
            .get()
            .slices
            .iter()
            .find(|slice| slice.id == id)
            .map(|slice| slice.name.clone())
            .unwrap_or_default()
    });
    let size = move || {
        let shape = shown(app).into_iter().find(|(other, _)| *other == id);
        shape.map_or("not in this frame".into(), |(_, shape)| {
            format!("{}×{}", shape.bounds.width(), shape.bounds.height())
        })
    };
    let rename = move |name| {
        app.arrange(StructureEdit::SetSlice(
            Some(id),
            SliceSettings { name: Some(name), ..Default::default() },
        ))
    };
    let remove = Button::text("")
        .named(move || format!("Remove {}", plain(&name.get())))
        .showing(|| LuTrash2)
        .on(move || app.arrange(StructureEdit::RemoveSlice(id)));
    let choose = move || app.adjust(|settings| settings.slice = Some(id));
    view! {
        <div class="row slice-row" class:chosen=move || app.signals.settings.get().slice == Some(id) on:focusin=move |_| choose() on:pointerdown=move |_| choose()>
            {name_in_place(app.notices, "Slice name", move || name.get(), rename)}{text("quiet", size)}{remove}
        </div>
    }
    .into_any()
}

fn stretched(app: App, chosen: Memo<Option<SliceShape>>) -> AnyView {
    let percents = [300, 150].map(RwSignal::new);
    let preview = picture("stretched", move || {
        app.settled.track();
        let shape = chosen.get()?;
        let document = app.document();
        let art =
            document.stack(app.signals.place.get().frame).image(shape.bounds.intersect(document.bounds)?);
        let sides = [shape.bounds.width(), shape.bounds.height()]
            .map(|side| side.min(pixel_duet_core::document::MAX_SIDE));
        Some(shape.stretched(
            &art,
            [0, 1].map(|axis| (sides[axis] * percents[axis].get() / 100).min(PREVIEW_SIDE.max(sides[axis]))),
        ))
    });
    let stretch = |label, percent: RwSignal<i32>| {
        slider(label, 100..=500, move || percent.get(), move |value, _| percent.set(value))
    };
    vec![preview, group("sliders-named", vec![stretch("Wider", percents[0]), stretch("Taller", percents[1])])]
        .into_any()
}
