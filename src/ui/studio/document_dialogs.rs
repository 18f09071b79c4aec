//! The dialogs for a new document, the canvas size and the tags.

use super::App;
use crate::document::{Document, MAX_SIDE, Tag, unused_name};
use crate::edit::{Arrangement, Opening};
use crate::error::plain;
use crate::geometry::{Rect, point};
use crate::ui::widgets::{Button, choice_for, group, live, name_for, names, note, number_for, text};
use icondata_lu::LuTrash2;
use leptos::prelude::*;

const PRESET_SIZES: [(i32, i32); 6] = [(16, 16), (32, 32), (64, 64), (128, 128), (256, 256), (320, 180)];
const ANCHORS: [&str; 9] =
    ["Top left", "Top", "Top right", "Left", "Centre", "Right", "Bottom left", "Bottom", "Bottom right"];

pub fn new_document(app: App) -> Vec<AnyView> {
    let (name, width, height) = (RwSignal::new("Untitled".to_owned()), RwSignal::new(32), RwSignal::new(32));
    let preset = move |(wide, high): (i32, i32)| {
        Button::text(format!("{wide}×{high}"))
            .class("chip")
            .pressed(move || (width.get(), height.get()) == (wide, high))
            .on(move || {
                width.set(wide);
                height.set(high);
            })
    };
    let sized = move || {
        let bounds = Rect::sized(point(0, 0), width.get_untracked(), height.get_untracked());
        app.library.add_document(Document::new(name.get_untracked().trim(), bounds));
    };
    let open = move || app.library.add_document(Document::open_canvas(name.get_untracked().trim()));
    vec![
        group(
            "fields",
            vec![
                name_for("Name", name),
                number_for("Width", 1..=MAX_SIDE, width),
                number_for("Height", 1..=MAX_SIDE, height),
            ],
        ),
        group("row wrap", PRESET_SIZES.map(preset).into()),
        group(
            "actions",
            vec![
                Button::text("Open canvas, 1024×1024").class("outlined").on(open),
                Button::text("Create").class("primary").submits(sized),
            ],
        ),
    ]
}

pub fn resize(app: App, opening: Opening) -> Vec<AnyView> {
    let old = app.document().bounds;
    let (width, height, anchor) =
        (RwSignal::new(old.width()), RwSignal::new(old.height()), RwSignal::new(ANCHORS.len() / 2));
    let apply = move || {
        let (width, height, anchor) =
            (width.get_untracked(), height.get_untracked(), anchor.get_untracked() as i32);
        app.perform_in(opening, move |desk| {
            let old = desk.document().bounds;
            let shift =
                point((old.width() - width) * (anchor % 3) / 2, (old.height() - height) * (anchor / 3) / 2);
            desk.arrange(Arrangement::Resize(Rect::sized(old.origin() + shift, width, height)))?;
            desk.hand_back();
            Ok(())
        });
    };
    let fields = vec![
        number_for("Width", 1..=MAX_SIDE, width),
        number_for("Height", 1..=MAX_SIDE, height),
        choice_for("Anchor", names(&ANCHORS), anchor),
    ];
    vec![
        group("fields", fields),
        note("The art is not scaled. Undo brings back whatever is cropped."),
        group("actions", vec![Button::text("Resize").class("primary").submits(apply)]),
    ]
}

pub fn tags(app: App, opening: Opening) -> Vec<AnyView> {
    let is_taken = move |name: &str| app.structure.get().tags.iter().any(|tag| tag.name == name);
    let count = app.document().frames.len() as i32;
    let name = RwSignal::new(unused_name("Loop", is_taken));
    let (first, last) = (RwSignal::new(app.look(|desk| desk.frame_index()) as i32 + 1), RwSignal::new(count));
    let set_tag = move |name: String, range| {
        app.perform_in(opening, move |desk| desk.arrange(Arrangement::Tag(name.clone(), range)))
    };
    let row = move |tag: &Tag| {
        let Tag { name, first, last } = tag.clone();
        let (label, removal) = (name.clone(), format!("Remove {}", plain(&name)));
        let remove = Button::text(removal).showing(|| LuTrash2).on(move || set_tag(name.clone(), None));
        group(
            "row",
            vec![
                text("grow", move || label.clone()),
                text("quiet", move || format!("frames {}–{}", first + 1, last + 1)),
                remove,
            ],
        )
    };
    let typed = move || name.get().trim().to_owned();
    let set = move || {
        let [first, last] = [first, last].map(|end| end.get_untracked() as usize - 1);
        let typed = untrack(typed);
        set_tag(typed.clone(), Some((first.min(last), first.max(last))));
        // So that the next tag does not replace this one.
        let stem = typed
            .rsplit_once(' ')
            .filter(|(_, number)| number.parse::<u32>().is_ok())
            .map_or(&*typed, |(stem, _)| stem);
        if untrack(|| is_taken(&typed)) {
            name.set(untrack(|| unused_name(stem, is_taken)));
        }
    };
    let verb = move || if is_taken(&typed()) { "Move tag" } else { "Set tag" }.into();
    // The list is last, so that the fields and the button stay where they are as it grows.
    vec![
        note(
            "A tag names a run of frames. The preview can loop the tag that you are in, and an export can take one tag.",
        ),
        group(
            "fields",
            vec![
                name_for("Tag name", name),
                number_for("From", 1..=count, first),
                number_for("To", 1..=count, last),
                Button::text("").named(verb).class("primary").submits(set),
            ],
        ),
        live(move || group("tag-list", app.structure.get().tags.iter().map(row).collect())),
    ]
}
