//! The dialogs for scaling the sprite, a new ramp, onion skin, in-betweens and a reference.

use super::App;
use super::import_dialog::contact_sheet;
use super::sprite_dialogs::and_close;
use super::tools::strip_of;
use crate::platform::browser::after;
use crate::store::put;
use crate::ui::widgets::{
    Button, choice_for, color_among, group, live, names, note, number, number_for, picture, switch, when,
};
use leptos::prelude::*;
use pixel_duet_core::color::ramp as ramp_of;
use pixel_duet_core::document::MAX_SIDE;
use pixel_duet_core::edit::{Command, DocumentEpoch, Easing, InBetweens, StructureEdit};
use pixel_duet_core::geometry::{COORDINATE_LIMIT, Rect, point};
use pixel_duet_core::gesture::{EditorUi, Preferences};

const FACTORS: [(&str, f64); 5] = [("½", 0.5), ("2×", 2.0), ("3×", 3.0), ("4×", 4.0), ("8×", 8.0)];
const PREVIEW_SIDE: i32 = 512;
/// More in-betweens than this would take too long to work out after each change of a field.
const MAX_PREVIEWED_PIXELS: u64 = 1 << 18;

/// A width and a height, of which one follows the other while they are tied.
fn sides(old: Rect, size: RwSignal<[i32; 2]>, most: i32) -> Vec<AnyView> {
    let is_tied = RwSignal::new(true);
    let shape = [old.width(), old.height()].map(f64::from);
    let side = move |label, axis: usize| {
        let set = move |length: i32| {
            size.update(|size| {
                size[axis] = length;
                if is_tied.get_untracked() {
                    size[1 - axis] =
                        ((f64::from(length) * shape[1 - axis] / shape[axis]).round() as i32).max(1);
                }
            })
        };
        number(label, 1..=most, move || size.get()[axis], set)
    };
    vec![side("Width", 0), side("Height", 1), switch("Keep the shape", is_tied)]
}

pub fn scale(app: App, epoch: DocumentEpoch) -> Vec<AnyView> {
    let document = app.document();
    let frame = app.signals.place.get_untracked().frame;
    let old = document.bounds;
    let size = RwSignal::new([old.width(), old.height()]);
    let factor = move |(label, factor): (&'static str, f64)| {
        let wanted =
            [old.width(), old.height()].map(|side| ((f64::from(side) * factor).round() as i32).max(1));
        let is_too_large = wanted[0].max(wanted[1]) > MAX_SIDE;
        Button::text(label)
            .class("chip")
            .pressed(move || size.get() == wanted)
            .disabled(move || is_too_large)
            .on(move || size.set(wanted))
    };
    let source = document.stack(frame).thumbnail(old, PREVIEW_SIDE);
    let result = picture("large", move || {
        let [width, height] = size.get().map(|side| side.clamp(1, MAX_SIDE));
        let longest = width.max(height).max(PREVIEW_SIDE);
        Some(
            source.resized((width * PREVIEW_SIDE / longest).max(1), (height * PREVIEW_SIDE / longest).max(1)),
        )
    });
    let apply = move || {
        let size = size.get_untracked();
        and_close(app, epoch, move |ui| {
            // If the canvas has grown meanwhile, it is scaled by as much as was chosen.
            let now = ui.document().bounds;
            let [width, height] = size;
            let scaled = |typed: i32, now: i32, old: i32| (typed * now + old / 2) / old;
            ui.arrange(StructureEdit::Scale([
                scaled(width, now.width(), old.width()),
                scaled(height, now.height(), old.height()),
            ]))
        });
    };
    vec![
        result,
        group("fields", sides(old, size, MAX_SIDE)),
        group("row wrap", FACTORS.map(factor).into()),
        note("Every layer and frame is scaled, with its tiles, slices and grid. No colour is added."),
        group("actions", vec![Button::text("Scale").class("primary").submits(apply)]),
    ]
}

pub fn ramp(app: App, epoch: DocumentEpoch) -> Vec<AnyView> {
    let base = RwSignal::new(app.signals.settings.get_untracked().primary);
    let length = RwSignal::new(5);
    let shift = RwSignal::new(12);
    let colors = Memo::new(move |_| ramp_of(base.get(), length.get(), shift.get()));
    let mut choices = app.document().palette.clone();
    choices.retain(|color| !color.is_empty() && *color != base.get_untracked());
    choices.insert(0, base.get_untracked());
    let add = move || {
        let colors = colors.get_untracked();
        and_close(app, epoch, move |ui| ui.add_ramp(colors.clone()));
    };
    vec![
        live(move || strip_of(colors.get())),
        color_among("Middle colour", &choices, move || base.get(), move |color| put(base, color)),
        group(
            "fields",
            vec![number_for("Colours", 2..=16, length), number_for("Hue shift, °", 0..=60, shift)],
        ),
        note(
            "Shadows turn towards blue and lights towards yellow. It becomes the ramp for shading and gradients.",
        ),
        group("actions", vec![Button::text("Add to the palette").class("primary").submits(add)]),
    ]
}

pub fn onion(app: App) -> Vec<AnyView> {
    let change = move |change: &dyn Fn(&mut Preferences)| {
        app.update_ui(|ui| {
            ui.preferences.onion_skin = true;
            change(&mut ui.preferences);
        })
    };
    after(0, move || change(&|_| ()));
    let count = move |label, side: usize| {
        let set = move |count| change(&|preferences| preferences.onion_frames[side] = count as u8);
        number(
            label,
            0..=Preferences::MAX_ONION_FRAMES.into(),
            move || app.signals.preferences.get().onion_frames[side].into(),
            set,
        )
    };
    let loops = Button::text("Loop within the tag")
        .class("chip")
        .pressed(move || app.signals.preferences.get().onion_loops);
    let body = vec![
        group("fields", vec![count("Frames before", 0), count("Frames after", 1)]),
        group("row", vec![loops.on(move || change(&|preferences| preferences.onion_loops ^= true))]),
    ];
    vec![
        group("previewing", body),
        group(
            "actions",
            vec![Button::text("Done").class("primary").submits(move || app.update_ui(EditorUi::hand_back))],
        ),
    ]
}

pub fn in_betweens(app: App, epoch: DocumentEpoch) -> Vec<AnyView> {
    let range = StoredValue::new(app.look(EditorUi::in_betweens));
    let (easing, is_angle_given, angle) = (RwSignal::new(0_usize), RwSignal::new(false), RwSignal::new(90));
    let wanted = move || {
        let angle = is_angle_given.get().then(|| f64::from(angle.get()));
        StructureEdit::InBetweens(InBetweens {
            easing: Easing::ALL[easing.get()],
            angle,
            ..range.get_value()
        })
    };
    let (frames, document) = (range.get_value().frames, app.document());
    let area = document.stage(frames.iter().copied()).map_or(0, Rect::area) * frames.len() as u64;
    let preview = (area <= MAX_PREVIEWED_PIXELS).then(|| {
        let strip = Memo::new(move |_| {
            let edit = wanted();
            app.look(|ui| ui.session.tried(&edit)).map(|filled| contact_sheet(&filled, &frames))
        });
        live(move || match strip.get() {
            Ok(strip) => picture("large", move || Some(strip.clone())),
            Err(error) => note(error.in_persons_words()),
        })
    });
    let fields = vec![
        choice_for("Easing", names(&["Even", "Slow start", "Slow end", "Slow start and end"]), easing),
        switch("Turn by an angle", is_angle_given),
        when(move || is_angle_given.get(), move || number_for("Angle, °", -3600..=3600, angle)),
    ];
    let fill = move || {
        let edit = untrack(wanted);
        and_close(app, epoch, move |ui| ui.arrange(edit.clone()));
    };
    vec![
        preview.into_any(),
        group("fields", fields),
        note(
            "The first frame's art moves and turns towards the last frame's. It replaces what is in the frames between.",
        ),
        group("actions", vec![Button::text("Fill the frames").class("primary").submits(fill)]),
    ]
}

pub fn reference(app: App, epoch: DocumentEpoch) -> Vec<AnyView> {
    let Some(shown) = app.look(|ui| ui.document().reference(ui.session.place)) else {
        return Vec::new();
    };
    let layer = shown.place.layer;
    let old = shown.target;
    let was_over = shown.is_over;
    let left = RwSignal::new(old.left);
    let top = RwSignal::new(old.top);
    let size = RwSignal::new([old.width(), old.height()]);
    let is_over = RwSignal::new(was_over);
    let structure_edit = move || {
        let [width, height] = size.get();
        let to = if is_over.get() { usize::MAX } else { 0 };
        let mut steps = vec![StructureEdit::PlaceReference(
            layer,
            Rect::sized(point(left.get(), top.get()), width, height),
        )];
        steps.extend((is_over.get() != was_over).then_some(StructureEdit::MoveLayer {
            layer,
            parent: None,
            to,
        }));
        StructureEdit::all(steps)
    };
    Effect::new(move |_| {
        let command = Command::Arrange(structure_edit());
        untrack(|| app.update_ui(|ui| ui.preview(command)));
    });
    let anywhere = -COORDINATE_LIMIT..=COORDINATE_LIMIT;
    let level = move |label: &'static str, over: bool| {
        Button::text(label).class("chip").pressed(move || is_over.get() == over).on(move || is_over.set(over))
    };
    let body = vec![
        group("fields", vec![number_for("Left", anywhere.clone(), left), number_for("Top", anywhere, top)]),
        group("fields", sides(old, size, COORDINATE_LIMIT)),
        group("row wrap", vec![level("Over the art", true), level("Under the art", false)]),
    ];
    let apply = move || {
        let structure_edit = untrack(structure_edit);
        and_close(app, epoch, move |ui| ui.arrange(structure_edit.clone()));
    };
    vec![
        group("previewing", body),
        group("actions", vec![Button::text("Apply").class("primary").submits(apply)]),
    ]
}
