//! `import_image`. Decoding takes a while, so the call is in two halves with the codec between them.

use super::{
    Answer, Call, EXPECTED_REVISION, FRAME, LAYER, REGION, ToolEffect, add_clipping, document, request,
    target,
};
use crate::agent::Definition;
use crate::agent::definition::{Capability, FieldKind, common, extra, field, unlisted};
use crate::agent::input::{Input, needed};
use crate::color::Color;
use crate::document::exchange::{Cutting, GridRecovery, ImportOptions, ImportReport, Imported, Reduction};
use crate::document::{Document, Image, MAX_SIDE, Place, Stack};
use crate::edit::{Clip, Command, DocumentEpoch, Interruption, Stencil, StructureEdit, art_colors};
use crate::error::{Error, Result, quoted};
use crate::geometry::Rect;
use crate::{ensure, error};
use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use serde_json::Value;

const MAX_DATA_URL: usize = 64 << 20;
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub const DEFINITION: Definition = Definition {
    name: "import_image",
    description: "Stamp a file at origin, or open it. size resamples, colors reduces, cell cuts frames. Or stamp a named document's \
        frame, layer, region.",
    fields: &[
        field("dataUrl", FieldKind::Text, ""),
        field("origin", FieldKind::Integers, ""),
        field("size", FieldKind::Integers, ""),
        field("colors", FieldKind::Integer, ""),
        field("cell", FieldKind::Integers, ""),
        LAYER,
        FRAME,
        field("document", FieldKind::Text, ""),
        REGION,
        field("toLayer", FieldKind::Text, ""),
        field("toFrame", FieldKind::Text, ""),
        field("as", FieldKind::Choice(&["stamp", "document", "palette"]), ""),
        field("name", FieldKind::Text, ""),
        unlisted("recover", FieldKind::Flag),
        unlisted("removeBackground", FieldKind::Flag),
        EXPECTED_REVISION,
    ],
    required: &[],
    read_only: false,
    untrusted: true,
    extras: &[
        super::FILE,
        extra(
            Capability::Files,
            "The source is at path; frame, layer, region choose from a sprite.",
            &[common("path", FieldKind::Text, "")],
        ),
    ],
};

/// The call's input, less the file.
pub struct PendingImport {
    input: Value,
    /// The document that was open when the call came.
    epoch: DocumentEpoch,
}

fn decode_url(url: &str) -> Result<Vec<u8>> {
    ensure!(url.len() <= MAX_DATA_URL, LimitExceeded, "dataUrl: at most 64 MiB.");
    let parts = url.trim().split_once(',').map(|(header, data)| (header.to_ascii_lowercase(), data));
    let Some((_, data)) =
        parts.filter(|(header, _)| header.starts_with("data:") && header.ends_with(";base64"))
    else {
        return Err(error!(InvalidInput, "dataUrl: give data:TYPE;base64,… The page fetches no other URL."));
    };
    let data: Vec<u8> = data.bytes().filter(|byte| !byte.is_ascii_whitespace()).collect();
    BASE64
        .decode(data)
        .map_err(|cause| error!(InvalidInput, "dataUrl: the base64 is damaged ({cause}). Send it whole."))
}

pub fn run(call: &mut Call, value: &Value) -> Result<Answer> {
    let input = call.input(value, &DEFINITION)?;
    let rest = value.as_object().into_iter().flatten().filter(|(name, _)| *name != "dataUrl");
    let stamp = PendingImport {
        input: Value::Object(rest.map(|(name, value)| (name.clone(), value.clone())).collect()),
        epoch: call.session.epoch,
    };
    let attachment = call.agent.attachment.take();
    if let Some(name) = input.text("document")? {
        return borrow(call, input, name, stamp);
    }
    match input.choice("as")? {
        Some("palette") => input.allow_only("as \"palette\"", &["dataUrl", "as", "colors", "recover"])?,
        Some("document") => input.allow_only(
            "as \"document\"",
            &["dataUrl", "as", "size", "colors", "cell", "name", "recover", "removeBackground"],
        )?,
        _ => input.allow_only(
            "a stamp (without as:\"document\")",
            &[
                "dataUrl",
                "as",
                "origin",
                "size",
                "colors",
                "layer",
                "frame",
                "region",
                "toLayer",
                "toFrame",
                "name",
                "recover",
                "removeBackground",
            ],
        )?,
    }
    input.point("origin")?;
    ensure!(
        !(input.has("region") && input.has("size")),
        InvalidInput,
        "size: it resamples the whole file, so it does not go with region. Stamp the region, then use selection scale."
    );
    // A size, a cell or a region is in the pixels of the file as it is, unless the call says otherwise.
    let is_as_it_is = ["size", "cell", "region"].iter().any(|name| input.has(name));
    let clears_background = input.flag("removeBackground")?;
    let recovers = input.optional_flag("recover")?.unwrap_or(clears_background || !is_as_it_is);
    ensure!(recovers || !clears_background, InvalidInput, "removeBackground: it is a part of recover.");
    let options = ImportOptions {
        recovery: if recovers { GridRecovery::Apply { clears_background } } else { GridRecovery::Off },
        size: input.size("size", 1..=MAX_SIDE)?,
        reduction: input
            .count("colors", 256)?
            .map_or(Reduction::None, |count| Reduction::Count(count as u16)),
        cutting: input.size("cell", 1..=MAX_SIDE)?.map(|cell| Cutting { cell, ..Cutting::default() }),
        ..ImportOptions::default()
    };
    let bytes = match attachment {
        Some(bytes) => bytes,
        None => {
            decode_url(needed(input.text("dataUrl")?, "dataUrl", "the file as a data: URL, or document")?)?
        }
    };
    call.ensure_may_change()?;
    Ok(Answer { effect: Some(ToolEffect::Import { bytes, options, stamp }), ..Answer::default() })
}

fn borrow(call: &mut Call, input: Input, name: &str, stamp: PendingImport) -> Result<Answer> {
    match input.choice("as")? {
        Some("document") => {
            return Err(error!(
                InvalidInput,
                "as: to copy a whole document, open it and use document duplicate."
            ));
        }
        Some("palette") => input.allow_only("a document's palette", &["document", "as"])?,
        _ => input.allow_only(
            "a stamp from a document",
            &["document", "as", "origin", "layer", "frame", "region", "size", "toLayer", "toFrame"],
        )?,
    }
    call.ensure_may_change()?;
    if call.document().name == name {
        return finish(call, &stamp, Imported::of(call.document().clone()));
    }
    let id = document::saved_named(call, name).map_err(|error| error.within("document"))?;
    Ok(Answer { effect: Some(ToolEffect::Borrow(id, stamp)), ..Answer::default() })
}

impl PendingImport {
    pub fn wants_palette(&self) -> bool {
        self.input["as"] == "palette"
    }
}

/// Which of `layer` and `frame` choose from the source. The others name the target.
#[derive(Clone, Copy)]
struct SourceFields {
    layer: bool,
    frame: bool,
}

impl SourceFields {
    /// A library document is chosen from, and so is a file at a path as far as it has layers and frames.
    fn of(input: Input, source: &Document, report: &ImportReport) -> Self {
        let is_named = input.has("document") || input.has("path");
        Self {
            layer: is_named && report.layered,
            frame: is_named && (report.layered || source.frames.len() > 1),
        }
    }
}

/// One frame of the source, or of a layer of it.
fn excerpt(source: &Document, input: Input, chooses: SourceFields) -> Result<Image> {
    let in_source = |error: Error| {
        Error::new(
            error.code,
            format!("{} That is in the source; toLayer and toFrame name the target.", error.message),
        )
    };
    let frames =
        if chooses.frame { target::frames(source, input, "frame").map_err(in_source)? } else { None };
    let frames = frames.unwrap_or_else(|| vec![source.frames[0].id]);
    let [frame] = frames[..] else {
        return Err(error!(
            InvalidInput,
            "frame: it is the source's, and takes one number. toFrame is the target."
        ));
    };
    let is_one_layer = chooses.layer && input.text("layer")? != Some("*");
    let layer = if is_one_layer { target::layer(source, input, "layer").map_err(in_source)? } else { None };
    let stack = layer
        .map_or_else(|| source.stack(frame), |layer| Stack::from(source.picture(Place { frame, layer })));
    let region = input
        .region("region")?
        .or_else(|| if input.has("document") { source.stage([frame]) } else { Some(source.bounds) })
        .and_then(|region| region.intersect(source.bounds));
    let image = stack.image(region.ok_or_else(|| {
        error!(NotFound, "Nothing of {} is there. Its canvas is {}.", quoted(&source.name), source.bounds)
    })?);
    Ok(match input.size("size", 1..=MAX_SIDE)? {
        Some([width, height]) => image.resized(width, height),
        None => image,
    })
}

/// `toLayer` and `toFrame` always name the target. So do `layer` and `frame`, unless they choose from the source.
fn targets(call: &Call, value: &Value, chooses: SourceFields) -> Result<Vec<Place>> {
    let session = &*call.session;
    let document = call.document();
    let mut value = value.clone();
    for (name, is_sources) in [("layer", chooses.layer), ("frame", chooses.frame)] {
        if is_sources {
            value[name] = Value::Null;
        }
    }
    let input = call.input(&value, &DEFINITION)?;
    let usual = target::places(session, input)?;
    let (mut frames, mut layers): (Vec<_>, Vec<_>) =
        usual.into_iter().map(|place| (place.frame, place.layer)).unzip();
    layers.truncate(frames.iter().take_while(|frame| **frame == frames[0]).count());
    frames.dedup();
    let layers = target::layer(document, input, "toLayer")?.map_or(layers, |layer| vec![layer]);
    Ok(target::crossed(&target::frames(document, input, "toFrame")?.unwrap_or(frames), &layers))
}

fn take_palette(call: &mut Call, input: Input, colors: Vec<Color>) -> Result<Answer> {
    let mut answer = Answer { summary: "Set the palette".into(), ..Answer::default() };
    answer.fields.always("colors", colors.len());
    call.session.apply(request(
        input,
        Command::Arrange(StructureEdit::SetPalette(colors)),
        "palette change",
    )?)?;
    Ok(answer)
}

pub fn finish(
    call: &mut Call,
    stamp: &PendingImport,
    Imported { mut document, mut report }: Imported,
) -> Result<Answer> {
    let input = call.input(&stamp.input, &DEFINITION)?;
    call.ensure_may_change()?;
    call.session.ensure_still_open(stamp.epoch)?;
    call.note_shadowed_tags(&stamp.input);
    let mut answer = Answer::default();
    if stamp.wants_palette() {
        let colors = if report.layered && !input.has("colors") {
            document.palette.clone()
        } else {
            art_colors(&document)?
        };
        return take_palette(call, input, colors);
    }
    let mut size = [document.bounds.width(), document.bounds.height()];
    if let Some(grid) = &report.grid {
        let ([from_width, from_height], [width, height]) = (report.source_size, grid.size());
        let offer = if grid.has_background && !input.has("removeBackground") {
            " removeBackground:true clears its flat background."
        } else {
            ""
        };
        report.notices.push(format!(
            "This {from_width}×{from_height} picture is enlarged pixel art, and was brought back to {width}×{height}. recover:false keeps it as it is.{offer}"
        ));
    } else if input.flag("removeBackground")? {
        report
            .notices
            .push("No grid of enlarged pixels was found, so the background stays. Give its size.".into());
    } else if report.upscale > 1 && !input.has("size") {
        let [width, height] = report.native_size;
        report.notices.push(format!(
            "This looks scaled up {}×; size [{width},{height}] gives its native pixels.",
            report.upscale
        ));
    }
    if input.choice("as")? == Some("document") {
        call.session.allow(Interruption::Leaving)?;
        document.rename(&document::new_name(call, input.text("name")?)?);
        answer.fields.always("bounds", document.bounds);
        answer.summary = format!("Imported the document {}", quoted(&document.name));
        answer.effect = Some(ToolEffect::Create(document));
    } else {
        let chooses = SourceFields::of(input, &document, &report);
        let has_chosen = input.has("document") || (chooses.frame && input.has("frame"));
        if document.frames.len() > 1 && !has_chosen {
            report.notices.push(format!(
                "Only frame 1 of {} was stamped; as:\"document\" keeps them all.",
                document.frames.len()
            ));
        }
        let image = excerpt(&document, input, chooses)?;
        size = [image.bounds.width(), image.bounds.height()];
        let image = image.placed(input.point("origin")?.unwrap_or_default());
        let places = targets(call, &stamp.input, chooses)?;
        let command = Command::paint(&places, vec![Clip::from(&image).stamp()], Stencil::default());
        let outcome = call.session.apply(request(input, command, "image")?)?;
        answer.area = Rect::intersect(image.bounds, call.document().bounds);
        answer.fields.set("bounds", answer.area);
        add_clipping(&mut answer.fields, outcome.report.clipped, call.document().bounds);
        target::name_places(&mut answer.fields, call.document(), places);
        answer.summary = format!("Stamped a {}×{} image", size[0], size[1]);
    }
    answer.fields.always("size", size).set("colors", report.colors);
    call.warnings.extend(report.notices);
    Ok(answer)
}
