//! The Import dialog, which previews a file and offers to recover its pixels, resize, reduce or cut it.

use super::App;
use super::status::progress;
use crate::ui::widgets::{
    Button, choice_for, group, live, names, note, number, number_for, picture, switch, text, when,
};
use leptos::prelude::*;
use pixel_duet_core::document::exchange::{
    Cutting, FoundGrid, GridRecovery, ImportOptions, ImportReport, Reduction,
};
use pixel_duet_core::document::{Document, FrameId, Image, MAX_SIDE};
use pixel_duet_core::error::counted;
use pixel_duet_core::geometry::{Rect, point};
use pixel_duet_core::workspace::Acceptance;

const PREVIEW_SIDE: i32 = 256;
const PREVIEW_FRAMES: usize = 8;

/// The first few frames, side by side.
pub fn contact_sheet(document: &Document, frames: &[FrameId]) -> Image {
    let side = if frames.len() == 1 { PREVIEW_SIDE } else { PREVIEW_SIDE / 2 };
    let shown = || frames.iter().copied().take(PREVIEW_FRAMES);
    let stage = document.stage(shown()).unwrap_or(document.bounds);
    let frames: Vec<Image> = shown().map(|frame| document.stack(frame).thumbnail(stage, side)).collect();
    let gap = frames[0].bounds.width() / 8 + 1;
    let pitch = point(frames[0].bounds.width() + gap, frames[0].bounds.height() + gap);
    let columns = if frames.len() <= 4 { 4 } else { frames.len().div_ceil(2) as i32 };
    let placed: Vec<Image> = frames
        .into_iter()
        .zip(0..)
        .map(|(image, index)| image.placed(point(index % columns * pitch.x, index / columns * pitch.y)))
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

/// The file as it is, under the grid that was found.
fn grid_overlay(app: App, [width, height]: [i32; 2]) -> AnyView {
    let original = picture("", move || {
        let document = app.read(|state| state.import.original.clone())?;
        Some(document.stack(document.frames[0].id).thumbnail(document.bounds, 2 * PREVIEW_SIDE))
    });
    let lines = move || {
        let [across, down] = app.signals.import.get().report.grid?.lines;
        let upright = across.iter().map(|x| format!("M{x} 0V{height}"));
        Some(String::from_iter(upright.chain(down.iter().map(|y| format!("M0 {y}H{width}")))))
    };
    view! { <div class="found-grid">{original}<svg viewBox=format!("0 0 {width} {height}") aria-hidden="true"><path d=lines /></svg></div> }.into_any()
}

pub fn import(app: App) -> Vec<AnyView> {
    let first = app.signals.import.get();
    let ImportReport { source_size: source, upscale, native_size: native, ambiguous_gif, grid, .. } =
        first.report;
    let (start, frames, _) = first.result.and_then(Result::ok).unwrap_or((source, 1, 1));
    let size = RwSignal::new(start);
    let reduction = RwSignal::new(0_usize);
    let count = RwSignal::new(16);
    let dither = RwSignal::new(false);
    let cutting = RwSignal::new(None::<Cutting>);
    let resampling = RwSignal::new(0_usize);
    let literal_gif = RwSignal::new(false);
    // Art that was scaled up exactly may be wanted as it is, and has an offer of its own.
    let found = grid.filter(|_| upscale == 1);
    let found_size = found.as_ref().map(FoundGrid::size);
    let (recovers, clears_background) = (RwSignal::new(found.is_some()), RwSignal::new(false));
    let cells = found_size.unwrap_or(source).map(RwSignal::new);
    let options = Memo::new(move |_| ImportOptions {
        recovery: match recovers.get() {
            true => GridRecovery::Apply { clears_background: clears_background.get() },
            false => GridRecovery::Off,
        },
        size: match recovers.get() {
            true => Some(cells.map(|count| count.get())).filter(|typed| Some(*typed) != found_size),
            false => Some(size.get()),
        },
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
        if previous.is_some() || found_size.is_some() {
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
    let recovery = found.map(|grid| {
        let [columns, rows] = grid.size();
        let words =
            text("grow", move || format!("This is enlarged pixel art, {columns}×{rows} by its grid."));
        let mut switches = vec![switch("Recover its pixels", recovers)];
        let background =
            move || when(move || recovers.get(), move || switch("Remove the background", clears_background));
        switches.extend(grid.has_background.then(background));
        group("row wrap offer", vec![words, group("row wrap", switches)])
    });
    let count_of = move |label, axis: usize| number_for(label, 1..=source[axis].min(MAX_SIDE), cells[axis]);
    let colors = vec![
        when(move || !recovers.get(), move || vec![side("Width", 0), side("Height", 1)].into_any()),
        when(move || recovers.get(), move || vec![count_of("Columns", 0), count_of("Rows", 1)].into_any()),
        when(
            move || !recovers.get() && size.get()[0] < source[0] && size.get() != native,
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
            let [width, height] = if recovers.get_untracked() {
                cells.map(|count| count.get_untracked())
            } else {
                size.get_untracked()
            };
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
        let shrunk = (start != source && size.get() == start && !recovers.get()).then(|| {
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
    let result = picture("large", move || {
        let document = ready().and(app.read(|state| state.import.document.clone()))?;
        Some(contact_sheet(&document, &Vec::from_iter(document.frame_ids())))
    });
    let mut body = vec![
        group("side-by-side", vec![when(move || recovers.get(), move || grid_overlay(app, source)), result]),
        text("summary", summary),
        live(notices),
    ];
    body.extend(offer.or(recovery));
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
