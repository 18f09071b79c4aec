//! The Export dialog. Its formats, and the options that each takes, come from the core's table of formats.

use super::{App, file_dialogs, variants};
use crate::ui::widgets::{
    Button, choice, choice_for, group, name_for, names, number, number_for, picture, text, value_of, when,
};
use leptos::prelude::*;
use pixel_duet_core::document::exchange::{
    Export, ExportChoices, FileFormat, FormatContent, Layout, MAX_EXTRUSION, MAX_FRAME_NAME, SheetOptions,
    Sizing, TrimUnit,
};
use pixel_duet_core::document::{Cel, MAX_FRAMES, MAX_NAME, MAX_SIDE, Stack};
use pixel_duet_core::edit::DocumentEpoch;
use pixel_duet_core::error::{Result, counted, plain};
use pixel_duet_core::gesture::{EditorUi, SELECTION_AREA};

const LAYOUTS: [&str; 3] = ["Grid", "A row for each tag", "Packed"];
const TRIM_UNITS: [&str; 3] = ["Each frame", "Each tag", "The sprite"];
const PREVIEW_SIDE: i32 = 256;

fn sheet_fields(sheet: RwSignal<SheetOptions>, columns: RwSignal<i32>, padding: RwSignal<i32>) -> AnyView {
    let switch = move |label, field: fn(&mut SheetOptions) -> &mut bool| {
        Button::text(label)
            .class("chip")
            .pressed(move || *field(&mut sheet.get()))
            .on(move || sheet.update(|sheet| *field(sheet) ^= true))
    };
    let words = move |label, hint: &'static str, most: usize, field: fn(&mut SheetOptions) -> &mut String| {
        let input = view! {
            <label class="field"><span>{label}</span>
                <input type="text" maxlength=most size="14" spellcheck="false" placeholder=hint
                    on:input=move |event| sheet.update(|sheet| *field(sheet) = value_of(&event))
                    prop:value=move || field(&mut sheet.get()).clone() />
            </label>
        };
        input.into_any()
    };
    let trim_by = move || {
        choice(
            "Trim to",
            names(&TRIM_UNITS),
            move || sheet.get().trim_by as usize,
            move |index| sheet.update(|sheet| sheet.trim_by = TrimUnit::ALL[index]),
        )
    };
    let fields = vec![
        choice(
            "Layout",
            names(&LAYOUTS),
            move || sheet.get().layout as usize,
            move |index| sheet.update(|sheet| sheet.layout = Layout::ALL[index]),
        ),
        when(
            move || sheet.get().layout == Layout::Grid,
            move || number_for("Columns", 1..=MAX_FRAMES as i32, columns),
        ),
        number_for("Padding", 0..=256, padding),
        number(
            "Extrude",
            0..=MAX_EXTRUSION,
            move || sheet.get().extrude,
            move |extrude| sheet.update(|sheet| sheet.extrude = extrude),
        ),
    ];
    let switches = vec![
        switch("Share equal frames", |sheet| &mut sheet.share),
        switch("Layers apart", |sheet| &mut sheet.split_layers),
        switch("Trim", |sheet| &mut sheet.trim),
        when(move || sheet.get().trim, trim_by),
    ];
    let data = vec![
        choice(
            "JSON",
            names(&["Hash", "Array"]),
            move || sheet.get().is_array.into(),
            move |index| sheet.update(|sheet| sheet.is_array = index == 1),
        ),
        words("Name prefix", "", MAX_NAME, |sheet| &mut sheet.prefix),
        words("Frame name", "{frame}", MAX_FRAME_NAME, |sheet| &mut sheet.frame_name),
    ];
    [fields, switches, data].map(|row| group("fields", row)).into_any()
}

pub fn export(app: App, epoch: DocumentEpoch) -> Vec<AnyView> {
    let document = app.document();
    let labels = Vec::from_iter(app.look(EditorUi::export_areas).into_iter().map(|(label, ..)| label));
    let tags = document.tags.iter().map(|tag| format!("Tag: {}", plain(&tag.name)));
    let ranges: Vec<String> = ["All frames".to_owned()].into_iter().chain(tags).collect();

    let last = app.look(|ui| ui.export_choices.clone());
    let whole = Export::whole(&document);
    let own_name = plain(&document.name);
    let usual_columns = whole.grid()[0];
    let format = RwSignal::new(last.format);
    let name = RwSignal::new(last.name.unwrap_or(own_name.clone()));
    // A selection comes first, and says more about what is wanted now than the last export does.
    let last_area = if app.signals.has_selection.get_untracked() { None } else { last.area.as_deref() };
    let area = RwSignal::new(labels.iter().position(|label| Some(*label) == last_area).unwrap_or(0));
    let tag_ids = Vec::from_iter(document.tags.iter().map(|tag| tag.id));
    let range =
        RwSignal::new(tag_ids.iter().position(|id| Some(*id) == last.tag).map_or(0, |index| index + 1));
    let columns = RwSignal::new(last.columns.unwrap_or(usual_columns));
    let padding = RwSignal::new(last.padding);
    let (sizing, sheet) = (RwSignal::new(last.sizing), RwSignal::new(last.sheet));
    let (layer_ids, paths): (Vec<_>, Vec<_>) =
        document.listed(None).iter().map(|layer| (layer.id, plain(&document.path(layer.id)))).unzip();
    let layer =
        RwSignal::new(layer_ids.iter().position(|id| Some(*id) == last.layer).map_or(0, |index| index + 1));
    let variant = RwSignal::new(app.signals.variant.get_untracked());
    let has_layers = paths.len() > 1;
    let layer_names = [vec!["All visible".to_owned()], paths].concat();
    let content = move || format.get().spec().content;
    let area_labels = labels.clone();
    let usual_area = labels.iter().position(|label| *label != SELECTION_AREA);
    let choices = Memo::new(move |_| ExportChoices {
        is_made: true,
        format: format.get(),
        name: Some(name.get()).filter(|name| *name != own_name),
        area: (Some(area.get()) != usual_area).then(|| area_labels[area.get()].into()),
        tag: range.get().checked_sub(1).map(|index| tag_ids[index]),
        layer: layer.get().checked_sub(1).map(|index| layer_ids[index]),
        variant: variant.get(),
        sizing: sizing.get(),
        columns: Some(columns.get()).filter(|columns| *columns != usual_columns),
        padding: padding.get(),
        sheet: sheet.get(),
    });
    let chosen = Memo::new(move |_| {
        app.signals.structure.track();
        app.signals.place.track();
        choices.with(|choices| app.look(|ui| ui.export_for(choices)))
    });
    // The fields and the preview go on showing something while the choices cannot be exported.
    let request = Memo::new(move |_| chosen.get().unwrap_or_else(|_| Export::whole(&app.document())));
    let verdict = Memo::new(move |_| -> Result<Export> {
        chosen.get().and_then(|export| export.validate().map(|()| export))
    });
    let size_fields = move || {
        let scale = move || request.with(|export| (export.size[0] / export.region.width()).clamp(1, 64));
        let side = move |label, axis: usize| {
            number(
                label,
                1..=MAX_SIDE,
                move || request.with(|export| export.size[axis]),
                move |length| sizing.set(Sizing::Side { axis, length }),
            )
        };
        let scale = number("Scale", 1..=64, scale, move |scale| sizing.set(Sizing::Scale(scale)));
        group(
            "fields",
            vec![choice_for("Area", names(&labels), area), scale, side("Width", 0), side("Height", 1)],
        )
    };
    let summary = move || match (verdict.get(), request.get()) {
        (Err(error), _) => error.in_persons_words(),
        _ if content() == FormatContent::Document => {
            "The whole document. It opens again with nothing lost.".into()
        }
        (_, export) => {
            let document = app.document();
            let frames = counted(export.frame_count(&document), "frame");
            export
                .size_in(&document)
                .map_or(frames.clone(), |[width, height]| format!("{width}×{height} pixels, {frames}"))
        }
    };
    let download = Button::text("Download")
        .class("primary")
        .disabled(move || verdict.with(Result::is_err))
        .submits(move || {
            if app.notices.check(app.look(|ui| ui.session.ensure_still_open(epoch))).is_some() {
                let export = request.get_untracked();
                app.update_ui(|ui| ui.export_choices = choices.get_untracked());
                app.export(app.document(), export);
            }
            app.update_ui(EditorUi::hand_back);
        });
    let shown = Memo::new(move |_| {
        request.with(|export| {
            (
                export.frames[0],
                export.region,
                export.shape.clone(),
                export.layers.clone(),
                export.variant.clone(),
            )
        })
    });
    let preview = picture("large", move || {
        let (frame, region, shape, _, variant) = shown.get();
        let document = app.document().in_variant(variant.as_deref()).ok()?;
        let stack = request.with_untracked(|export| export.stack(&document, frame));
        let shaped = shape.map(|shape| {
            let mut cel = Cel::default();
            cel.copy_from(&stack.flatten(region), &shape);
            Stack::from(cel)
        });
        Some(shaped.unwrap_or(stack).thumbnail(region, PREVIEW_SIDE))
    });
    let choose_format = choice(
        "Format",
        FileFormat::ALL.iter().map(|format| format.spec().label.into()).collect(),
        move || format.get() as usize,
        move |index| format.set(FileFormat::ALL[index]),
    );
    let is_picture = move || !matches!(content(), FormatContent::Document | FormatContent::Map);
    let is_animation = move || is_picture() && content() != FormatContent::Still;
    vec![
        preview,
        group("fields", vec![choose_format, name_for("File name", name)]),
        when(is_picture, size_fields),
        group(
            "fields",
            vec![
                when(is_animation, move || choice_for("Frames", ranges.clone(), range)),
                when(
                    move || is_picture() && has_layers,
                    move || choice_for("Layers", layer_names.clone(), layer),
                ),
                when(
                    move || content() != FormatContent::Document,
                    move || {
                        variants::chooser(
                            app,
                            "Variant",
                            move || variant.get(),
                            move |name| variant.set(name),
                        )
                    },
                ),
            ],
        ),
        when(move || format.get() == FileFormat::Sheet, move || sheet_fields(sheet, columns, padding)),
        file_dialogs::export_on_save(app, verdict),
        group("actions", vec![text("quiet grow", summary), download]),
    ]
}
