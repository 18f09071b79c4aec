//! `import_image`. Decoding takes a while, so the call is in two halves with the codec between them.

use super::{Answer, Call, EXPECTED_REVISION, Effect, FRAME, LAYER, add_clipping, document, request, target};
use crate::agent::Definition;
use crate::agent::definition::{Kind, field};
use crate::agent::input::{Input, needed};
use crate::document::MAX_SIDE;
use crate::document::exchange::{Cutting, ImportOptions, Imported, Reduction};
use crate::edit::{Clip, Command, Intrusion, Opening, Stencil};
use crate::error::{Result, quoted};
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
    description: "Stamp an image, .aseprite or .piskel at origin, or open it as a document. size resamples, colors \
        reduces, cell [w,h] cuts frames.",
    fields: &[
        field("dataUrl", Kind::Text, ""),
        field("origin", Kind::Integers, ""),
        field("size", Kind::Integers, ""),
        field("colors", Kind::Integer, ""),
        field("cell", Kind::Integers, ""),
        LAYER,
        FRAME,
        field("as", Kind::Choice(&["stamp", "document"]), ""),
        field("name", Kind::Text, ""),
        EXPECTED_REVISION,
    ],
    required: &["dataUrl"],
    read_only: false,
    untrusted: true,
};

/// The call's input, less the file.
pub struct Stamp {
    input: Value,
    /// The document that was open when the call came.
    opening: Opening,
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
    let input = Input::new(value, &DEFINITION, &[])?;
    match input.choice("as")? {
        Some("document") => {
            input.allow_only("as \"document\"", &["dataUrl", "as", "size", "colors", "cell", "name"])?
        }
        _ => input.allow_only(
            "a stamp (without as:\"document\")",
            &["dataUrl", "as", "origin", "size", "colors", "layer", "frame", "name"],
        )?,
    }
    input.point("origin")?;
    let options = ImportOptions {
        size: input.size("size", 1..=MAX_SIDE)?,
        reduction: input
            .count("colors", 256)?
            .map_or(Reduction::None, |count| Reduction::Count(count as u16)),
        cutting: input.size("cell", 1..=MAX_SIDE)?.map(|cell| Cutting { cell, ..Cutting::default() }),
        ..ImportOptions::default()
    };
    let bytes = decode_url(needed(input.text("dataUrl")?, "dataUrl", "the file as a data: URL")?)?;
    call.ensure_may_change()?;
    let rest = value.as_object().into_iter().flatten().filter(|(name, _)| *name != "dataUrl");
    let input = Value::Object(rest.map(|(name, value)| (name.clone(), value.clone())).collect());
    let stamp = Stamp { input, opening: call.session.opening };
    Ok(Answer { effect: Some(Effect::Import { bytes, options, stamp }), ..Answer::default() })
}

pub fn finish(
    call: &mut Call,
    stamp: &Stamp,
    Imported { mut document, mut report }: Imported,
) -> Result<Answer> {
    let input = Input::new(&stamp.input, &DEFINITION, &[])?;
    call.ensure_may_change()?;
    call.session.ensure_still_open(stamp.opening)?;
    call.note_shadowed_tags(&stamp.input);
    let mut answer = Answer::default();
    let size = [document.bounds.width(), document.bounds.height()];
    if report.upscale > 1 && !input.has("size") {
        let [width, height] = report.native_size;
        report.notices.push(format!(
            "This looks scaled up {}×; size [{width},{height}] gives its native pixels.",
            report.upscale
        ));
    }
    if input.choice("as")? == Some("document") {
        call.session.allow(Intrusion::Leaving)?;
        document.rename(&document::new_name(call, input.text("name")?)?);
        answer.fields.always("bounds", document.bounds);
        answer.summary = format!("Imported the document {}", quoted(&document.name));
        answer.effect = Some(Effect::Create(document));
    } else {
        if document.frames.len() > 1 {
            report.notices.push(format!(
                "Only frame 1 of {} was stamped; as:\"document\" keeps them all.",
                document.frames.len()
            ));
        }
        let image = document
            .stack(document.frames[0].id)
            .image(document.bounds)
            .placed(input.point("origin")?.unwrap_or_default());
        let places = target::places(call.session, input)?;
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
