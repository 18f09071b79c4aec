//! The Import dialog, which previews a file and offers to resize, reduce or cut it.

use super::App;
use super::status::progress;
use crate::ui::widgets::{
    Button, choice_for, group, live, names, note, number, number_for, picture, text, when,
};
use leptos::prelude::*;
use pixel_duet_core::document::exchange::{Cutting, ImportOptions, ImportReport, Reduction};
use pixel_duet_core::document::{Document, Image, MAX_SIDE};
use pixel_duet_core::error::counted;
use pixel_duet_core::geometry::{Rect, point};
use pixel_duet_core::workspace::Acceptance;

const PREVIEW_SIDE: i32 = 256;
const PREVIEW_FRAMES: usize = 8;

/// The first few frames, side by side.
fn contact_sheet(document: &Document) -> Image {
    let side = if document.frames.len() == 1 { PREVIEW_SIDE } else { PREVIEW_SIDE / 2 };
    let shown = || document.frame_ids().take(PREVIEW_FRAMES);
    let stage = document.stage(shown()).unwrap_or(document.bounds);
    let frames: Vec<Image> = shown().map(|frame| document.stack(frame).thumbnail(stage, side)).collect();
    let gap = frames[0].bounds.width() / 8 + 1;
    let pitch = point(frames[0].bounds.width() + gap, frames[0].bounds.height() + gap);
    let placed: Vec<Image> = frames
        .into_iter()
        .zip(0..)
        .map(|(image, index)| image.placed(point(index % 4 * pitch.x, index / 4 * pitch.y)))
        .collect();
    let mut sheet =
        Image::blank(Rect::around(placed.iter().map(|image| image.bounds)).unwrap_or(document.bounds));
    // The gaps are grey, so that the frames show as frames.
    sheet.pixels.fill(pixel_duet_core::color::Color::rgb(0x808490));
    for image in &placed {
        sheet.paste(image);
    }
    sheet
}

fn switch(label: &'static str, is_on: RwSignal<bool>) -> AnyView {
    Button::text(label)
        .class("chip")
        .pressed(move || is_on.get())
        .on(move || is_on.update(|is_on| *is_on ^= true))
}

pub fn import(app: App) -> Vec<AnyView> {
    let first = app.signals.import.get();
    let ImportReport { source_size: source, upscale, native_size: native, ambiguous_gif, .. } = first.report;
    let (start, frames, _) = first.result.and_then(Result::ok).unwrap_or((source, 1, 1));
    let size = RwSignal::new(start);
    let reduction = RwSignal::new(0_usize);
    let count = RwSignal::new(16);
    let dither = RwSignal::new(false);
    let cutting = RwSignal::new(None::<Cutting>);
    let resampling = RwSignal::new(0_usize);
    let literal_gif = RwSignal::new(false);
    let options = Memo::new(move |_| ImportOptions {
        size: Some(size.get()),
        averaged: [None, Some(false), Some(true)][resampling.get()],
        literal_gif: literal_gif.get(),
        reduction: match reduction.get() {
            0 => Reduction::None,
            1 => Reduction::Count(count.get() as u16),
            _ => Reduction::Palette(app.document().palette.clone()),
        },
        dither: dither.get(),
        cutting: cutting.get(),
        shrink_to_fit: false,
    });
    Effect::new(move |previous: Option<()>| {
        let options = options.get();
        if previous.is_some() {
            app.reimport(options);
        }
    });

    let side = move |label: &'static str, axis: usize| {
        number(
            label,
            // A sheet that is cut into frames may be larger than a canvas.
            1..=MAX_SIDE.max(source[axis]),
            move || size.get()[axis],
            move |length| {
                if length != size.get_untracked()[axis] {
                    size.set(source.map(|side| {
                        (f64::from(side) * f64::from(length) / f64::from(source[axis])).round().max(1.0)
                            as i32
                    }));
                }
            },
        )
    };
    let offer = (upscale > 1).then(|| {
        let button = Button::text(format!("Use its native size, {}×{}", native[0], native[1]))
            .class("chip")
            .pressed(move || size.get() == native);
        group(
            "row wrap offer",
            vec![
                text("grow", move || format!("This is pixel art scaled up {upscale}×.")),
                button.on(move || size.set(if size.get_untracked() == native { start } else { native })),
            ],
        )
    });
    let colors = vec![
        side("Width", 0),
        side("Height", 1),
        when(
            move || size.get()[0] < source[0] && size.get() != native,
            move || {
                choice_for("Shrinking", names(&["As suits it", "Keep pixels sharp", "Average"]), resampling)
            },
        ),
        choice_for(
            "Colours",
            names(&["As they are", "Reduce to a count", "This document's palette"]),
            reduction,
        ),
        when(move || reduction.get() == 1, move || number_for("Count", 1..=256, count)),
        when(move || reduction.get() != 0, move || switch("Dither", dither)),
    ];
    let cut = Button::text("Cut a sprite sheet into frames")
        .class("chip")
        .pressed(move || cutting.with(Option::is_some))
        .on(move || {
            // A sheet may be larger than a canvas, as long as its cells are not.
            let (from, to) =
                if cutting.with_untracked(Option::is_none) { (start, source) } else { (source, start) };
            if size.get_untracked() == from {
                size.set(to);
            }
            let [width, height] = size.get_untracked();
            cutting.update(|cutting| {
                *cutting = cutting
                    .xor(Some(Cutting { cell: [width.min(height).min(MAX_SIDE); 2], ..Cutting::default() }))
            });
        });
    let measure = move |label: &'static str, least: i32, field: fn(&mut Cutting) -> &mut i32| {
        let set = move |value| {
            cutting.update(|cutting| {
                if let Some(cutting) = cutting {
                    *field(cutting) = value;
                }
            })
        };
        number(label, least..=MAX_SIDE, move || *field(&mut cutting.get().unwrap_or_default()), set)
    };
    let measures = move || {
        group(
            "fields pairs",
            vec![
                measure("Cell width", 1, |cutting| &mut cutting.cell[0]),
                measure("Cell height", 1, |cutting| &mut cutting.cell[1]),
                measure("Offset x", 0, |cutting| &mut cutting.offset[0]),
                measure("Offset y", 0, |cutting| &mut cutting.offset[1]),
                measure("Spacing x", 0, |cutting| &mut cutting.spacing[0]),
                measure("Spacing y", 0, |cutting| &mut cutting.spacing[1]),
            ],
        )
    };
    let ready = move || app.signals.import.with(|import| import.result.clone()?.ok());
    let summary = move || {
        let import = app.signals.import.get();
        match import.result {
            Some(Ok(([width, height], frames, layers))) => {
                format!(
                    "{} · {width}×{height} · {} · {} · {}",
                    import.file_name,
                    counted(frames, "frame"),
                    counted(layers, "layer"),
                    counted(import.report.colors, "colour")
                )
            }
            Some(Err(error)) => error.message,
            None => import.file_name,
        }
    };
    let notices = move || {
        let shrunk = (start != source && size.get() == start).then(|| {
            format!("At {}×{} it is larger than a canvas can be, so it is shrunk.", source[0], source[1])
        });
        group(
            "notices",
            app.signals.import.get().report.notices.into_iter().chain(shrunk).map(note).collect(),
        )
    };
    let stamp = move || {
        if ready().is_some_and(|(_, frames, _)| frames > 1) { "Stamp frame 1" } else { "Stamp on this layer" }
            .into()
    };
    // While the file is being converted they can be pressed, and act once it is.
    let accept = move |button: Button, acceptance| {
        let has_failed = move || app.signals.import.with(|import| matches!(import.result, Some(Err(_))));
        button.disabled(has_failed).submits(move || app.accept_import(acceptance))
    };
    let actions = vec![
        accept(Button::text("Use as palette").class("outlined"), Acceptance::Palette),
        accept(Button::text("Use as reference").class("outlined"), Acceptance::Reference),
        accept(Button::text("").named(stamp).class("outlined"), Acceptance::Stamp),
        accept(Button::text("Open as a new document").class("primary"), Acceptance::Document),
    ];
    let mut body = vec![
        picture("large", move || {
            ready()
                .and(app.read(|state| state.import.document.clone()))
                .map(|document| contact_sheet(&document))
        }),
        text("summary", summary),
        live(notices),
    ];
    body.extend(offer);
    body.push(group("fields", colors));
    body.extend((frames == 1).then(|| group("row", vec![cut])));
    body.extend(
        ambiguous_gif
            .then(|| group("row", vec![switch("Take delays literally, unlike browsers", literal_gif)])),
    );
    body.extend([
        when(move || cutting.with(Option::is_some), measures),
        progress(app),
        group("actions", actions),
    ]);
    body
}
