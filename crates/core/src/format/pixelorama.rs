//! Pixelorama's `.pxo`. Since its version 1.0 that is a ZIP of `data.json` and a raw RGBA file for each cel. Before, it was
//! a line of the same JSON and then the cels, in Godot's compressed blocks.

use super::archive::ArchiveReader;
use super::budget::{DecodeBudget, check_frames};
use super::layered::{check_layers, opacity_of};
use super::{Decoded, MAX_FILE_BYTES, Progress, damaged};
use crate::color::{Blend, Color};
use crate::document::{CelSettings, Image, Layer, LayerId, LayerKind, MAX_TAGS, Place, Tag, unused_name};
use crate::ensure;
use crate::error::{Error, Result};
use serde::Deserialize;
use std::io::Read;

pub const INDEX: &str = "data.json";
pub const OLD_SIGNATURE: &[u8] = b"GCPF";
const ZSTANDARD: u32 = 2;

/// The types of layer. A tilemap has its picture in the file, as a plain layer has.
const GROUP: u8 = 1;
const THREE_D: u8 = 2;
const AUDIO: u8 = 4;

const PASS_THROUGH: i32 = -2;
/// By their numbers since version 4 of the format, which put Erase in second place. The other gap is Linear Burn.
#[rustfmt::skip]
const BLENDS: [Option<Blend>; 21] = [
    Some(Blend::Normal), None, Some(Blend::Darken), Some(Blend::Multiply), Some(Blend::ColorBurn), None,
    Some(Blend::Lighten), Some(Blend::Screen), Some(Blend::ColorDodge), Some(Blend::Addition), Some(Blend::Overlay),
    Some(Blend::SoftLight), Some(Blend::HardLight), Some(Blend::Difference), Some(Blend::Exclusion),
    Some(Blend::Subtract), Some(Blend::Divide), Some(Blend::Hue), Some(Blend::Saturation), Some(Blend::Color),
    Some(Blend::Luminosity),
];

/// Godot writes any number with a fraction at times, so they are all read as such.
#[derive(Deserialize)]
struct Project {
    #[serde(default)]
    pxo_version: f64,
    size_x: f64,
    size_y: f64,
    fps: Option<f64>,
    /// Bottom first, with each group after its layers.
    layers: Vec<SavedLayer>,
    frames: Vec<SavedFrame>,
    #[serde(default)]
    tags: Vec<SavedTag>,
}

#[derive(Deserialize)]
struct SavedLayer {
    #[serde(default)]
    name: String,
    #[serde(default, rename = "type")]
    kind: f64,
    visible: Option<bool>,
    #[serde(default)]
    locked: bool,
    opacity: Option<f64>,
    #[serde(default)]
    blend_mode: f64,
    #[serde(default)]
    clipping_mask: bool,
    parent: Option<f64>,
    #[serde(default)]
    effects: Vec<serde::de::IgnoredAny>,
}

#[derive(Deserialize)]
struct SavedFrame {
    cels: Vec<SavedCel>,
    /// In frames of the project's rate.
    duration: Option<f64>,
}

#[derive(Deserialize)]
struct SavedCel {
    opacity: Option<f64>,
    #[serde(default)]
    z_index: f64,
}

#[derive(Deserialize)]
struct SavedTag {
    name: String,
    color: Option<String>,
    /// From 1.
    from: f64,
    to: f64,
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    damaged("Pixelorama", cause)
}

pub fn decode(bytes: &[u8], progress: Progress) -> Result<Decoded> {
    if let Some(blocks) = bytes.strip_prefix(OLD_SIGNATURE) {
        return decode_old(&decompress(blocks)?, progress);
    }
    let mut archive = ArchiveReader::open(bytes)?;
    let project: Project = serde_json::from_slice(&archive.file(INDEX)?).map_err(unreadable)?;
    let pixels = |frame: usize, layer: usize| match project.layers[layer].kind as u8 {
        THREE_D => Ok(None),
        _ => archive.file(&format!("image_data/frames/{}/layer_{}", frame + 1, layer + 1)).map(Some),
    };
    assemble(&project, pixels, progress)
}

fn decode_old(content: &[u8], progress: Progress) -> Result<Decoded> {
    let end = content.iter().position(|byte| *byte == b'\n').ok_or_else(|| unreadable("it has no pixels"))?;
    let project: Project = serde_json::from_slice(&content[..end]).map_err(unreadable)?;
    let mut rest = &content[end + 1..];
    let length = (4.0 * project.size_x * project.size_y) as usize;
    let pixels =
        |_, _| Ok(Some(rest.split_off(..length).ok_or_else(|| unreadable("it ends within a cel"))?.to_vec()));
    assemble(&project, pixels, progress)
}

/// The method, the size of a block and that of the content; then the compressed size of each block, and the blocks.
fn decompress(mut bytes: &[u8]) -> Result<Vec<u8>> {
    let cut_short = || unreadable("it ends within a block");
    let mut number = || Some(u32::from_le_bytes(*bytes.split_off(..4)?.first_chunk()?));
    let (Some(ZSTANDARD), Some(block @ 1..), Some(total)) = (number(), number(), number()) else {
        return Err(unreadable("it is not compressed as Pixelorama does"));
    };
    ensure!(total as usize <= MAX_FILE_BYTES, LimitExceeded, "The file unpacks to over 320 MiB.");
    let sizes: Vec<u32> =
        (0..=total / block).map(|_| number().ok_or_else(cut_short)).collect::<Result<_>>()?;
    let mut content = Vec::new();
    for size in sizes {
        let packed = bytes.split_off(..size as usize).ok_or_else(cut_short)?;
        let wanted = u64::from(block).min(u64::from(total) - content.len() as u64);
        if wanted > 0 {
            let decoder = ruzstd::decoding::StreamingDecoder::new(packed).map_err(unreadable)?;
            decoder.take(wanted).read_to_end(&mut content).map_err(unreadable)?;
        }
    }
    Ok(content)
}

fn layer_id(index: usize) -> LayerId {
    LayerId(index as u64 + 1)
}

/// `pixels` is asked for each cel that may have some, in the order of the file.
fn assemble(
    project: &Project,
    mut pixels: impl FnMut(usize, usize) -> Result<Option<Vec<u8>>>,
    progress: Progress,
) -> Result<Decoded> {
    check_frames(project.frames.len())?;
    check_layers(project.layers.len())?;
    let has_pixels = |layer: &SavedLayer| ![GROUP, AUDIO].contains(&(layer.kind as u8));
    let cels = project.frames.len() * project.layers.iter().filter(|layer| has_pixels(layer)).count();
    let bounds = DecodeBudget::default().spend(project.size_x as u64, project.size_y as u64, cels as u64)?;
    let mut decoded = Decoded::new(bounds);
    add_layers(&mut decoded, project)?;
    let fps = project.fps.filter(|fps| *fps > 0.0).unwrap_or(6.0);
    for (number, saved) in project.frames.iter().enumerate() {
        if saved.cels.len() != project.layers.len() {
            return Err(unreadable("a frame does not have a cel for each layer"));
        }
        let frame = decoded.add_frame((1000.0 * saved.duration.unwrap_or(1.0) / fps).round() as u32);
        for (index, cel) in
            saved.cels.iter().enumerate().filter(|(index, _)| has_pixels(&project.layers[*index]))
        {
            let Some(bytes) = pixels(number, index)? else {
                decoded.notice("3D layers are empty: the file has no picture of them.");
                continue;
            };
            let image = Image::from_rgba(bounds.width() as u32, bounds.height() as u32, &bytes)
                .ok_or_else(|| unreadable("a cel is not of the project's size"))?;
            let place = Place { frame, layer: layer_id(index) };
            let opacity = opacity_of(cel.opacity.unwrap_or(1.0));
            let settings = CelSettings { opacity, z_index: cel.z_index as i16, ..CelSettings::default() };
            decoded.document.structure_mut().set_settings(place, settings);
            decoded.set_picture(place, &image)?;
        }
        progress((number + 1) as f64 / project.frames.len() as f64);
    }
    let last_frame = project.frames.len() - 1;
    let tag = |(saved, id): (&SavedTag, u64)| {
        let [first, last] = [saved.from, saved.to].map(|end| ((end - 1.0) as usize).min(last_frame));
        let color = saved.color.as_ref().and_then(|color| Color::parse(&format!("#{color}")));
        Tag { color, ..Tag::new(id, &unused_name(&saved.name, |_| false), first.min(last), last) }
    };
    ensure!(project.tags.len() <= MAX_TAGS, LimitExceeded, "The file has over {MAX_TAGS} tags.");
    decoded.document.structure_mut().tags = project.tags.iter().zip(1..).map(tag).collect();
    Ok(decoded)
}

fn add_layers(decoded: &mut Decoded, project: &Project) -> Result<()> {
    let (mut layers, mut isolated) = (Vec::new(), Vec::new());
    for (index, saved) in project.layers.iter().enumerate() {
        let is_group = saved.kind as u8 == GROUP;
        let mode = saved.blend_mode as i32;
        let number = if project.pxo_version < 4.0 && mode > 0 { mode.saturating_add(1) } else { mode.max(0) };
        let known = BLENDS.get(number as usize).copied().flatten();
        let name = match number {
            1 => "erase",
            5 => "linear burn",
            _ => "unknown",
        };
        isolated.extend(
            (is_group && mode != PASS_THROUGH && project.pxo_version >= 4.0).then_some(layer_id(index)),
        );
        if !saved.effects.is_empty() {
            decoded.notice("Layer effects were left out.");
        }
        layers.push(Layer {
            visible: saved.visible.unwrap_or(true),
            locked: saved.locked,
            opacity: opacity_of(saved.opacity.unwrap_or(1.0)),
            blend: decoded.blend_or_normal(known, name),
            kind: if is_group { LayerKind::Group } else { LayerKind::Pixels },
            parent: saved
                .parent
                .filter(|parent| *parent >= 0.0)
                .map(|parent| layer_id(usize::from(parent as u16))),
            clip: saved.clipping_mask,
            ..Layer::new(layer_id(index), saved.name.clone())
        });
    }
    decoded.set_layers(layers, &isolated)
}
