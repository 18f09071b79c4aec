//! The dialog for tags.

use super::App;
use crate::ui::widgets::{
    Button, LiveNumber, choice, each, group, name_for, name_in_place, names, note, number_in_place, text,
    value_of,
};
use icondata_lu::LuTrash2;
use leptos::prelude::*;
use pixel_duet_core::color::Color;
use pixel_duet_core::document::{Direction, MAX_FRAMES, Tag, unused_name};
use pixel_duet_core::edit::{DocumentEpoch, StructureEdit, TagSettings};
use pixel_duet_core::error::plain;

const DIRECTIONS: [&str; 4] = ["Forward", "Reverse", "Ping-pong", "Ping-pong reverse"];
/// What the colour field shows for a tag that has none.
const UNCOLORED: Color = Color::rgb(0xb7bbc6);

pub fn tags(app: App, epoch: DocumentEpoch) -> Vec<AnyView> {
    let id_of = move |name: &str| {
        app.signals.structure.get().tags.iter().find(|tag| tag.name == name).map(|tag| tag.id)
    };
    let is_taken = move |name: &str| id_of(name).is_some();
    let name = RwSignal::new(unused_name("Loop", is_taken));
    let typed = move || name.get().trim().to_owned();
    // A tag that is moved keeps the end that is not typed. A new one has the range, or goes on to the last frame.
    let ends = move || {
        let (structure, (_, (from, to))) = (app.signals.structure.get(), app.signals.range.get());
        let known = structure
            .tags
            .iter()
            .find(|tag| from == to && tag.name == typed())
            .map(|tag| [tag.first, tag.last]);
        known.unwrap_or([from, if from == to { structure.frames.len() - 1 } else { to }])
    };
    let [first, last] = [0, 1].map(|end| LiveNumber::new(move || ends()[end] as i32 + 1));
    let set = move || {
        let [first, last] = [first, last].map(|end| end.value() as usize - 1);
        let typed = untrack(typed);
        let settings = TagSettings {
            name: Some(typed.clone()),
            frames: Some((first.min(last), first.max(last))),
            ..TagSettings::default()
        };
        arrange(app, epoch, StructureEdit::SetTag(untrack(|| id_of(&typed)), settings));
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
    let rows = each(
        move || app.signals.structure.get().tags.iter().map(|tag| tag.id).collect(),
        move |id| row(app, epoch, id),
    );
    // The list is last, so that the fields and the button stay where they are as it grows.
    vec![
        note(
            "A tag names a run of frames, and says how it plays in the preview and in exports. With 0 repeats it loops.",
        ),
        group(
            "fields",
            vec![
                name_for("Tag name", name),
                first.field("From", 1..=MAX_FRAMES as i32),
                last.field("To", 1..=MAX_FRAMES as i32),
                Button::text("").named(verb).class("primary").single().submits(set),
            ],
        ),
        group("tag-list", vec![rows]),
    ]
}

fn arrange(app: App, epoch: DocumentEpoch, structure_edit: StructureEdit) {
    app.perform_in(epoch, move |ui| ui.arrange(structure_edit.clone()));
}

fn row(app: App, epoch: DocumentEpoch, id: u64) -> AnyView {
    let tag: Memo<Tag> = Memo::new(move |_| {
        app.signals.structure.get().tags.iter().find(|tag| tag.id == id).cloned().unwrap_or_default()
    });
    let set = move |settings| arrange(app, epoch, StructureEdit::SetTag(Some(id), settings));
    let color = view! {
        <input
            type="color"
            aria-label="Colour"
            prop:value=move || tag.get().color.unwrap_or(UNCOLORED).with_alpha(255).to_string()
            on:change=move |event| set(TagSettings { color: Color::parse(&value_of(&event)), ..Default::default() })
        />
    };
    group(
        "row",
        vec![
            color.into_any(),
            name_in_place(
                app.notices,
                "Rename",
                move || tag.get().name,
                move |name| set(TagSettings { name: Some(name), ..Default::default() }),
            ),
            text("quiet", move || tag.with(|tag| format!("frames {}–{}", tag.first + 1, tag.last + 1))),
            choice(
                "Direction",
                names(&DIRECTIONS),
                move || tag.get().direction as usize,
                move |index| {
                    set(TagSettings { direction: Some(Direction::ALL[index]), ..Default::default() })
                },
            ),
            number_in_place(
                app.notices,
                "Repeats",
                0..=u16::MAX.into(),
                true,
                move || tag.get().repeat.into(),
                move |repeat| set(TagSettings { repeat: Some(repeat as u16), ..Default::default() }),
            ),
            Button::text("")
                .named(move || format!("Remove {}", plain(&tag.get().name)))
                .showing(|| LuTrash2)
                .on(move || arrange(app, epoch, StructureEdit::RemoveTag(id))),
        ],
    )
}
