use super::App;
use super::dialogs::named;
use crate::document::exchange::{Export, FileFormat, nothing_to_export};
use crate::document::{MAX_FRAMES, MAX_SIDE};
use crate::error::{Result, counted};
use crate::geometry::Rect;
use crate::ui::widgets::{Button, choice, choice_for, group, names, number, number_for, picture, text, when};
use leptos::prelude::*;

const FORMATS: [&str; 5] =
    ["PNG", "Animated GIF", "Animated PNG", "Sprite sheet (PNG and JSON)", "Aseprite document"];

pub fn export(app: App) -> Vec<AnyView> {
    let document = app.document();
    let selection = app.marquee.get().and_then(|marquee| marquee.bounds.intersect(document.bounds));
    let art = Rect::around(document.frame_ids().filter_map(|frame| document.stack(frame).bounds()));
    let areas = [selection, Some(document.bounds), art];
    let (labels, areas): (Vec<&str>, Vec<Rect>) = ["Selection", "Whole canvas", "Around the art"]
        .into_iter()
        .zip(areas)
        .filter_map(|(label, area)| Some((label, area?)))
        .unzip();
    let usual = selection.or(document.stage(document.frame_ids()));
    let area = RwSignal::new(areas.iter().position(|area| Some(*area) == usual).unwrap_or(0));
    let areas = StoredValue::new(areas);
    let region = move || areas.with_value(|areas| areas[area.get()]);
    let ranges: Vec<String> = ["All frames".to_owned()]
        .into_iter()
        .chain(document.tags.iter().map(|tag| format!("Tag: {}", tag.name)))
        .collect();

    let (format, name, range) =
        (RwSignal::new(FileFormat::Png), RwSignal::new(document.name.clone()), RwSignal::new(0_usize));
    let (scale, exact_size) =
        (RwSignal::new(FileFormat::Png.default_scale()), RwSignal::new(None::<(usize, i32)>));
    let (columns, padding) = (RwSignal::new(Export::whole(&document).grid()[0]), RwSignal::new(0));
    // One side is given; the other follows from the area's shape.
    let exact = move || {
        let (from, (axis, length)) = ([region().width(), region().height()], exact_size.get()?);
        Some(from.map(|side| ((side * length + from[axis] / 2) / from[axis]).max(1)))
    };
    let request = Memo::new(move |_| -> Result<Export> {
        let document = app.document();
        app.structure.track();
        if format.get() == FileFormat::Aseprite {
            return Ok(Export { name: name.get(), ..Export::whole(&document) });
        }
        let frames = match range.get().checked_sub(1).and_then(|index| document.tags.get(index)) {
            _ if format.get() == FileFormat::Png => vec![app.place.get().frame],
            Some(tag) => document.frame_ids().take(tag.last + 1).skip(tag.first).collect(),
            None => document.frame_ids().collect(),
        };
        let (columns, padding) = (Some(columns.get()), padding.get());
        let mut export = Export {
            format: format.get(),
            name: name.get(),
            region: region(),
            frames,
            columns,
            padding,
            ..Export::whole(&document)
        };
        export.scale(scale.get());
        export.size = exact().unwrap_or(export.size);
        export.validate()?;
        usual.map(|_| export).ok_or_else(nothing_to_export)
    });
    let side = move |label: &'static str, axis: usize| {
        let size = move || exact().or(request.get().ok().map(|export| export.size)).unwrap_or([1, 1]);
        number(
            label,
            "number",
            1..=MAX_SIDE,
            move || size()[axis],
            move |length, _| {
                exact_size.set(Some((axis, length)));
            },
        )
    };
    let rescale = move |value: i32| {
        scale.set(value);
        exact_size.set(None);
    };
    let sizing = move || {
        let scale = number(
            "Scale",
            "number",
            1..=64,
            move || request.get().map_or(scale.get(), |mut export| export.scale(scale.get())),
            move |value, _| rescale(value),
        );
        group(
            "fields",
            vec![choice_for("Area", names(&labels), area), scale, side("Width", 0), side("Height", 1)],
        )
    };
    let choose_format = choice(
        "Format",
        names(&FORMATS),
        move || format.get() as usize,
        move |index| {
            format.set(FileFormat::ALL[index]);
            rescale(FileFormat::ALL[index].default_scale());
        },
    );
    let summary = move || match request.get() {
        Ok(export) if export.format == FileFormat::Aseprite => {
            "Every layer, frame and tag, and the palette. It opens again with nothing lost.".into()
        }
        Ok(export) => format!(
            "{}×{} pixels, {}",
            export.picture_size()[0],
            export.picture_size()[1],
            counted(export.frames.len(), "frame")
        ),
        Err(error) => error.message,
    };
    let download = Button::text("Download")
        .class("primary")
        .disabled(move || request.with(Result::is_err))
        .on(move || {
            request.get_untracked().into_iter().for_each(|export| app.export(export));
            app.dialog.set(None);
        });
    let is_animation = move || !matches!(format.get(), FileFormat::Png | FileFormat::Aseprite);
    let layout = move || {
        group(
            "fields",
            vec![
                number_for("Columns", 1..=MAX_FRAMES as i32, columns),
                number_for("Padding", 0..=256, padding),
            ],
        )
    };
    vec![
        picture("large", move || {
            request
                .get()
                .ok()
                .map(|export| app.document().stack(export.frames[0]).thumbnail(export.region, 256))
        }),
        group("fields", vec![choose_format, named("File name", name)]),
        when(move || format.get() != FileFormat::Aseprite, sizing),
        group(
            "fields",
            vec![
                when(is_animation, move || choice_for("Frames", ranges.clone(), range)),
                when(move || format.get() == FileFormat::Sheet, layout),
            ],
        ),
        group("actions", vec![text("quiet grow", summary), download]),
    ]
}
