//! OpenRaster (`.ora`), the layered format of Krita, GIMP and MyPaint: a ZIP of PNGs, and `stack.xml`, which lists them.

use super::archive::{self, ArchiveReader};
use super::budget::DecodeBudget;
use super::export::picture_of;
use super::indexing::Indexer;
use super::layered::{check_layers, opacity_of};
use super::{Decoded, Progress, damaged, png};
use crate::color::Blend;
use crate::document::exchange::Export;
use crate::document::{Document, Image, Layer, LayerId, LayerKind, Place, Stack};
use crate::error::{Error, Result};
use crate::geometry::{COORDINATE_LIMIT, Point, point};
use quick_xml::escape::escape;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

pub const INDEX: &str = "stack.xml";
const THUMBNAIL_SIDE: i32 = 256;

/// In the order of [`Blend::ALL`]. The format has no names for three of them, so those are Krita's.
#[rustfmt::skip]
const OPERATORS: [&str; 19] = [
    "svg:src-over", "svg:multiply", "svg:screen", "svg:overlay", "svg:darken", "svg:lighten", "svg:color-dodge",
    "svg:color-burn", "svg:hard-light", "svg:soft-light", "svg:difference", "krita:exclusion", "svg:hue",
    "svg:saturation", "svg:color", "svg:luminosity", "svg:plus", "krita:subtract", "krita:divide",
];

fn unreadable(cause: impl std::fmt::Display) -> Error {
    damaged("OpenRaster", cause)
}

fn attribute(element: &BytesStart, name: &str) -> Result<Option<String>> {
    let Some(found) = element.try_get_attribute(name).map_err(unreadable)? else { return Ok(None) };
    Ok(Some(found.normalized_value(XmlVersion::Implicit1_0).map_err(unreadable)?.into_owned()))
}

fn number(element: &BytesStart, name: &str) -> Result<Option<f64>> {
    let parse = |text: String| text.trim().parse().map_err(|_| unreadable(format!("{name} is no number")));
    attribute(element, name)?.map(parse).transpose()
}

/// What `stack.xml` says, top first.
#[derive(Default)]
struct Listing {
    size: [u64; 2],
    layers: Vec<Layer>,
    /// The `composite-op` of each layer.
    operators: Vec<String>,
    isolated: Vec<LayerId>,
    pictures: Vec<(LayerId, String, Point)>,
    has_other_kinds: bool,
}

impl Listing {
    fn read(xml: &[u8]) -> Result<Self> {
        let mut reader = Reader::from_str(std::str::from_utf8(xml).map_err(unreadable)?);
        reader.config_mut().expand_empty_elements = true;
        let mut listing = Self::default();
        // The outermost stack is the picture itself, and no group.
        let mut stacks: Vec<Option<LayerId>> = Vec::new();
        loop {
            match reader.read_event().map_err(unreadable)? {
                Event::Start(element) => match (element.name().0, stacks.last().copied()) {
                    ("image", _) => {
                        let side = |name| number(&element, name).map(|side| side.unwrap_or(0.0) as u64);
                        listing.size = [side("w")?, side("h")?];
                    }
                    ("stack", None) => stacks.push(None),
                    ("stack", Some(parent)) => {
                        stacks.push(Some(listing.add(&element, parent, LayerKind::Group)?))
                    }
                    ("layer", Some(parent)) => drop(listing.add(&element, parent, LayerKind::Pixels)?),
                    ("text" | "filter", Some(_)) => listing.has_other_kinds = true,
                    _ => {}
                },
                Event::End(element) if element.name().0 == "stack" => drop(stacks.pop()),
                Event::Eof if stacks.is_empty() => return Ok(listing),
                Event::Eof => return Err(unreadable("a stack has no end")),
                _ => {}
            }
        }
    }

    fn add(&mut self, element: &BytesStart, parent: Option<LayerId>, kind: LayerKind) -> Result<LayerId> {
        check_layers(self.layers.len() + 1)?;
        let id = LayerId(self.layers.len() as u64 + 1);
        let is = |name, value| attribute(element, name).map(|found| found.as_deref() == Some(value));
        self.layers.push(Layer {
            visible: !is("visibility", "hidden")?,
            locked: is("edit-locked", "true")?,
            opacity: opacity_of(number(element, "opacity")?.unwrap_or(1.0)),
            kind,
            parent,
            ..Layer::new(id, attribute(element, "name")?.unwrap_or_default())
        });
        self.operators.push(attribute(element, "composite-op")?.unwrap_or(OPERATORS[0].into()));
        if kind == LayerKind::Group {
            self.isolated.extend((!is("isolation", "auto")?).then_some(id));
            return Ok(id);
        }
        let limit = f64::from(4 * COORDINATE_LIMIT);
        let offset =
            |name| number(element, name).map(|offset| offset.unwrap_or(0.0).clamp(-limit, limit) as i32);
        let source = attribute(element, "src")?.ok_or_else(|| unreadable("a layer has no picture"))?;
        self.pictures.push((id, source, point(offset("x")?, offset("y")?)));
        Ok(id)
    }
}

pub fn decode(bytes: &[u8], progress: Progress) -> Result<Decoded> {
    let mut archive = ArchiveReader::open(bytes)?;
    let mut listing = Listing::read(&archive.file(INDEX)?)?;
    let mut decoded = Decoded::new(DecodeBudget::default().spend(listing.size[0], listing.size[1], 1)?);
    let frame = decoded.add_frame(0);
    for (layer, operator) in listing.layers.iter_mut().zip(&listing.operators) {
        let known = OPERATORS.iter().position(|known| known == operator).map(|index| Blend::ALL[index]);
        layer.blend = decoded.blend_or_normal(known, operator);
    }
    decoded.set_layers(listing.layers.into_iter().rev().collect(), &listing.isolated)?;
    if listing.has_other_kinds {
        decoded.notice("Text and filter layers were left out.");
    }
    let mut budget = DecodeBudget::default();
    for (index, (layer, source, corner)) in listing.pictures.iter().enumerate() {
        let Decoded { document: picture, notices, .. } =
            png::decode(&archive.file(source)?, &mut budget, &|_| ())?;
        notices.into_iter().for_each(|notice| decoded.notice(notice));
        let image = picture.stack(picture.frames[0].id).image(picture.bounds);
        decoded.set_picture(Place { frame, layer: *layer }, &image.placed(*corner))?;
        progress((index + 1) as f64 / listing.pictures.len() as f64);
    }
    Ok(decoded)
}

struct StackWriter<'a> {
    document: &'a Document,
    export: &'a Export,
    xml: String,
    pictures: Vec<archive::ArchiveEntry>,
}

impl StackWriter<'_> {
    fn write(&mut self, group: Option<LayerId>) -> Result<()> {
        let Self { document, export, .. } = *self;
        for layer in document.children(group).rev().filter(|layer| !layer.reference) {
            let place = Place { frame: export.frames[0], layer: layer.id };
            let looks = format!(
                r#"name="{}" opacity="{:.4}" visibility="{}" edit-locked="{}" composite-op="{}""#,
                escape(&layer.name),
                f64::from(document.opacity_at(place, layer.opacity)) / 255.0,
                if layer.visible { "visible" } else { "hidden" },
                layer.locked,
                OPERATORS[layer.blend as usize],
            );
            if layer.is_group() && !layer.clip {
                let isolation = if document.flattens_groups() { "isolate" } else { "auto" };
                self.xml += &format!("<stack {looks} isolation=\"{isolation}\">\n");
                self.write(Some(layer.id))?;
                self.xml += "</stack>\n";
                continue;
            }
            let picture = document.clipped(document.picture(place), place, &|place| document.picture(place));
            let image = export.picture(&Stack::from(picture)).resized(export.size[0], export.size[1]);
            let source = format!("data/layer{}.png", self.pictures.len() + 1);
            self.xml += &format!("<layer {looks} src=\"{source}\" x=\"0\" y=\"0\"/>\n");
            self.pictures.push((source, rgba_png(image)?));
        }
        Ok(())
    }
}

fn rgba_png(image: Image) -> Result<Vec<u8>> {
    png::encode_still(image, &Indexer::truecolor())
}

/// Of the export's one frame.
pub fn encode(document: &Document, export: &Export) -> Result<(Vec<u8>, Vec<String>)> {
    export.check_pixels(document.layers.len())?;
    let mut writer = StackWriter { document, export, xml: String::new(), pictures: Vec::new() };
    writer.write(None)?;
    let [width, height] = export.size;
    let xml = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<image version=\"0.0.6\" w=\"{width}\" h=\"{height}\">\n<stack>\n{}</stack>\n</image>\n",
        writer.xml
    );
    let merged = Indexer::of(document).colors_of(picture_of(document, export, export.frames[0]));
    let longest = width.max(height).max(THUMBNAIL_SIDE);
    let [small_width, small_height] = export.size.map(|side| (side * THUMBNAIL_SIDE / longest).max(1));
    let entries = vec![
        ("mimetype".to_owned(), b"image/openraster".to_vec()),
        (INDEX.into(), xml.into_bytes()),
        ("Thumbnails/thumbnail.png".into(), rgba_png(merged.resized(small_width, small_height))?),
        ("mergedimage.png".into(), rgba_png(merged)?),
    ];
    let losses = [
        (document.layers.iter().any(|layer| layer.clip), "Clipped layers are written as they show."),
        (
            document.cel_settings.values().any(|settings| settings.z_index != 0),
            "OpenRaster has no z-index, so each cel is at its layer's height.",
        ),
        (
            document.layers.iter().any(|layer| OPERATORS[layer.blend as usize].starts_with("krita")),
            "OpenRaster has no exclusion, subtract or divide. They are written as Krita names them.",
        ),
    ];
    let warnings = losses.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| text.into()).collect();
    Ok((archive::write(&[entries, writer.pictures].concat())?, warnings))
}
