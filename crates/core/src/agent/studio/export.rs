//! The `export_pixel_art` tool. It only works out what to export; the workspace encodes and delivers that.

use super::{Answer, Call, FRAME, LAYER, REGION, ToolEffect, target};
use crate::agent::definition::{Capability, FieldKind, extra, field, unlisted};
use crate::agent::input::Input;
use crate::agent::{Definition, Fields};
use crate::document::exchange::{
    Export, ExportedFile, FileFormat, JSON_FORMS, Layout, MAX_EXTRUSION, SheetOptions, TrimUnit,
    nothing_to_export,
};
use crate::document::{MAX_FRAMES, MAX_LAYERS, MAX_NAME, Place, check_name};
use crate::ensure;
use crate::error::Result;
use crate::geometry::Rect;
use base64::Engine;
use serde_json::Value;

const MAX_SCALE: usize = 64;
const MAX_DATA_URL: usize = 256 << 10;
/// What is left of a result for a sheet's atlas.
const MAX_ATLAS: usize = 7000;

pub const DEFINITION: Definition = Definition {
    name: "export_pixel_art",
    description: "",
    fields: &[
        REGION,
        field("scale", FieldKind::Integer, ""),
        field("format", FieldKind::Choice(FileFormat::NAMES), ""),
        LAYER,
        FRAME,
        field("columns", FieldKind::Integer, ""),
        field("padding", FieldKind::Integer, ""),
        field("layout", FieldKind::Choice(&Layout::NAMES), ""),
        field("trim", FieldKind::Flag, ""),
        field("extrude", FieldKind::Integer, ""),
        unlisted("share", FieldKind::Flag),
        unlisted("prefix", FieldKind::Text),
        unlisted("trimBy", FieldKind::Choice(&TrimUnit::NAMES)),
        unlisted("frameName", FieldKind::Text),
        unlisted("splitLayers", FieldKind::Flag),
        unlisted("json", FieldKind::Choice(&JSON_FORMS)),
        unlisted("layers", FieldKind::Texts),
        unlisted("variant", FieldKind::Text),
        field("name", FieldKind::Text, ""),
        field("deliver", FieldKind::Choice(&["data"]), ""),
    ],
    required: &[],
    read_only: false,
    untrusted: true,
    extras: &[
        super::FILE,
        extra(
            Capability::Screen,
            "Offer a file to the person, or return a dataUrl. Default: all frames.",
            &[
                field("scale", FieldKind::Integer, "png, gif default 8"),
                field("deliver", FieldKind::Choice(&["download", "data"]), ""),
            ],
        ),
        extra(
            Capability::Files,
            "Writes a file at path in the format of its ending, at scale 1. A sheet is a .png with its .json beside it. \
            A png is one frame; other formats default to all. With a glob in file, put {name} in path; {variant} writes each variant.",
            &[field("path", FieldKind::Text, ""), field("overwrite", FieldKind::Flag, "")],
        ),
    ],
};

pub fn run(call: &mut Call, value: &Value) -> Result<Answer> {
    let input = call.input(value, &DEFINITION)?;
    let document = call.document();
    let chosen = input.choice("format")?;
    let format =
        FileFormat::ALL[FileFormat::NAMES.iter().position(|name| Some(*name) == chosen).unwrap_or(0)];
    let frames = match format {
        _ if format.is_of_one_frame() => vec![
            target::one_frame(call.session, input).map_err(|error| error.within(chosen.unwrap_or("png")))?,
        ],
        _ => target::frames(document, input, "frame")?.unwrap_or_else(|| document.frame_ids().collect()),
    };
    let layer =
        if input.text("layer")? == Some("*") { None } else { target::layer(document, input, "layer")? };
    let named = |name: &Value| {
        target::layer_named(document, name.as_str().unwrap_or_default())
            .map_err(|error| error.within("layers"))
    };
    let several = input.items("layers", "layer names", MAX_LAYERS)?.unwrap_or_default().iter().map(named);
    let layers = layer.map(Ok).into_iter().chain(several).collect::<Result<Vec<_>>>()?;
    let tag = document.tags.iter().find(|tag| value["frame"] == *tag.name).map(|tag| tag.id);
    let name = input.text("name")?.unwrap_or(&document.name);
    check_name(name).map_err(|error| error.within("name"))?;
    let scale = input.count("scale", MAX_SCALE)?.map_or(format.default_scale(), |scale| scale as i32);
    let columns = input.count("columns", MAX_FRAMES)?.map(|columns| columns as i32);
    let padding = input.integer("padding", 0..=256)?.unwrap_or(0) as i32;
    let as_data = input.choice("deliver")? == Some("data");

    let sheet = sheet_options(input)?;
    let name = name.into();
    let variant =
        input.text("variant")?.map(|name| document.variant(name).map(|_| name.into())).transpose()?;
    let mut export = Export {
        format,
        name,
        frames,
        tag,
        layers,
        variant,
        columns,
        padding,
        sheet,
        ..Export::whole(document)
    };
    let painted = |frame: &_| match format {
        FileFormat::Aseprite if export.layers.is_empty() => Rect::around(
            document
                .layers
                .iter()
                .filter_map(|layer| document.picture(Place { frame: *frame, layer: layer.id }).bounds()),
        ),
        _ => export.stack(document, *frame).bounds(),
    };
    let sized = (!document.open).then_some(document.bounds);
    let region =
        input.region("region")?.or(sized).or_else(|| Rect::around(export.frames.iter().filter_map(painted)));
    let region = region.ok_or_else(nothing_to_export)?;
    export.region = region;
    let scale = export.scale(scale);
    export.validate()?;
    let mut fields = Fields::default();
    fields.always("size", export.size_in(call.document())).always("scale", scale);
    fields.set("frames", Some(export.frame_count(call.document())).filter(|count| *count > 1));
    Ok(Answer {
        fields,
        summary: "Exported".into(),
        area: Some(region),
        effect: Some(ToolEffect::Export { export, as_data }),
    })
}

fn sheet_options(input: Input) -> Result<SheetOptions> {
    let layout = input.named("layout", &Layout::NAMES, &Layout::ALL)?.unwrap_or_default();
    let prefix = input.text("prefix")?.unwrap_or_default();
    ensure!(prefix.chars().count() <= MAX_NAME, LimitExceeded, "prefix: at most {MAX_NAME} characters.");
    let stray =
        ["layout", "trim", "extrude", "share", "prefix", "trimBy", "frameName", "splitLayers", "json"]
            .into_iter()
            .find(|name| input.has(name));
    if let Some(name) = stray.filter(|_| input.choice("format") != Ok(Some("sheet"))) {
        return Err(crate::error!(InvalidInput, "{name}: only format \"sheet\" takes it."));
    }
    let trim_by = input.named("trimBy", &TrimUnit::NAMES, &TrimUnit::ALL)?;
    Ok(SheetOptions {
        layout,
        trim: input.optional_flag("trim")?.unwrap_or(trim_by.is_some()),
        trim_by: trim_by.unwrap_or_default(),
        frame_name: input.text("frameName")?.unwrap_or_default().into(),
        split_layers: input.flag("splitLayers")?,
        is_array: input.choice("json")? == Some("array"),
        extrude: input.integer("extrude", 0..=MAX_EXTRUSION.into())?.unwrap_or(0) as i32,
        share: input.optional_flag("share")?.unwrap_or(layout == Layout::Packed),
        prefix: prefix.into(),
    })
}

/// Adds the encoded file to the result.
pub fn deliver(fields: &mut Fields, file: &ExportedFile, as_data: bool) -> Result<()> {
    fields.always("size", file.size).always("file", &file.name);
    if as_data {
        let prefix = format!("data:{};base64,", file.media_type);
        let length = prefix.len() + file.bytes.len().div_ceil(3) * 4;
        let mend = "Lower the scale, export less, or use deliver \"download\".";
        ensure!(
            length <= MAX_DATA_URL,
            LimitExceeded,
            "The dataUrl would be {} KiB; the limit is 256. {mend}",
            length.div_ceil(1024)
        );
        let atlas = file.atlas.as_deref().unwrap_or("null");
        ensure!(
            atlas.len() <= MAX_ATLAS,
            LimitExceeded,
            "The sheet's JSON does not fit in a result. Export fewer frames, or use deliver \"download\"."
        );
        fields.always("dataUrl", prefix + &base64::prelude::BASE64_STANDARD.encode(&file.bytes));
        fields.set("json", serde_json::from_str::<Value>(atlas).ok());
    } else {
        fields.always(
            "download",
            "offered, not saved: the page's Activity panel has a link for the person. Browsers often block the download itself",
        );
    }
    fields.warn(file.warnings.clone());
    Ok(())
}
