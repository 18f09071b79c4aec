//! Photoshop's `.psd`, from Adobe's published specification: the layers of an RGB or grey file with 8 bits a channel.
//!
//! It is read here because the small crates for it trust the sizes that a file declares, and panic on one that is cut short.

mod channels;
mod records;

use super::budget::DecodeBudget;
use super::layered::check_layers;
use super::{Decoded, Progress, damaged};
use crate::color::Color;
use crate::document::{Image, Layer, LayerId, LayerKind, Place};
use crate::ensure;
use crate::error::{Error, Result};
use crate::geometry::Rect;
use records::{LayerRecord, Section};

const GREY: u16 = 1;
const RGB: u16 = 3;
/// The numbers of a layer's channels, besides those of its colours from 0.
const ALPHA: i16 = -1;
const MASK: i16 = -2;

fn unreadable(cause: &str) -> Error {
    damaged("Photoshop", cause)
}

/// Big-endian fields, each checked against the bytes that are really there.
#[derive(Clone, Copy)]
struct Fields<'a>(&'a [u8]);

impl<'a> Fields<'a> {
    fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.0.split_off(..count).ok_or_else(|| unreadable("it ends in the middle of a section"))
    }

    fn array<const COUNT: usize>(&mut self) -> Result<[u8; COUNT]> {
        self.take(COUNT).map(|bytes| std::array::from_fn(|index| bytes[index]))
    }

    fn short(&mut self) -> Result<u16> {
        self.array().map(u16::from_be_bytes)
    }

    fn long(&mut self) -> Result<u32> {
        self.array().map(u32::from_be_bytes)
    }

    /// What follows a length.
    fn section(&mut self) -> Result<Self> {
        let length = self.long()?;
        self.take(length as usize).map(Self)
    }
}

pub fn decode(bytes: &[u8], progress: Progress) -> Result<Decoded> {
    let mut file = Fields(bytes);
    let [.., version, _, _, _, _, _, _] = file.array::<12>()?;
    ensure!(version == 1, UnsupportedFile, "The file is a large Photoshop document (PSB). Save it as PSD.");
    let (channel_count, height, width) = (file.short()?, file.long()?, file.long()?);
    let (depth, mode) = (file.short()?, file.short()?);
    ensure!(
        depth == 8 && [GREY, RGB].contains(&mode),
        UnsupportedFile,
        "Only RGB and grey Photoshop files with 8 bits a channel open. Convert it in Image > Mode."
    );
    let colors = if mode == RGB { 3 } else { 1 };
    let bounds = DecodeBudget::default().spend(width.into(), height.into(), 1)?;
    let [_palette, _resources, mut layers] = [file.section()?, file.section()?, file.section()?];
    let mut layers = if layers.0.is_empty() { layers } else { layers.section()? };
    // A negative count says that the flat picture has alpha.
    let count = if layers.0.is_empty() { 0 } else { (layers.short()? as i16).unsigned_abs() };
    let mut decoded = Decoded::new(bounds);
    if count == 0 {
        let planes = channels::read(file, bounds, channel_count.into(), colors)?;
        let planes = Vec::from_iter(
            planes.chunks(bounds.area() as usize).zip(0..).map(|(plane, id)| (id, plane.into())),
        );
        return decoded.add_picture(&picture(bounds, &planes, colors), 0).map(|()| decoded);
    }
    // Each group takes two records.
    check_layers(usize::from(count) / 2)?;
    let records: Vec<LayerRecord> =
        (0..count).map(|_| LayerRecord::read(&mut layers)).collect::<Result<_>>()?;
    let mut budget = DecodeBudget::default();
    for area in
        records.iter().flat_map(|record| [record.bounds, record.mask.and_then(|mask| mask.bounds)]).flatten()
    {
        budget.spend(area.width() as u64, area.height() as u64, 1)?;
    }
    add_layers(&mut decoded, &records)?;
    let frame = decoded.add_frame(0);
    for (index, record) in records.iter().enumerate() {
        let planes = record.planes(&mut layers, colors)?;
        if let Some(area) = record.bounds.filter(|_| record.section == Section::Layer) {
            let mut image = picture(area, &planes, colors);
            if let Some(mask) = record.mask {
                mask.apply(&mut image, plane(&planes, MASK).unwrap_or_default());
            }
            decoded.set_picture(Place { frame, layer: layer_id(index) }, &image)?;
        }
        progress((index + 1) as f64 / records.len() as f64);
    }
    Ok(decoded)
}

fn layer_id(index: usize) -> LayerId {
    LayerId(index as u64 + 1)
}

/// The records are bottom first, and a group's own comes after its layers.
fn add_layers(decoded: &mut Decoded, records: &[LayerRecord]) -> Result<()> {
    let (mut layers, mut groups, mut isolated) = (Vec::new(), Vec::new(), Vec::new());
    for (index, record) in records.iter().enumerate().rev() {
        if record.section == Section::EndOfGroup {
            groups.pop();
            continue;
        }
        let is_group = record.section != Section::Layer;
        let id = layer_id(index);
        layers.push(Layer {
            visible: record.is_visible,
            opacity: record.opacity,
            blend: decoded.blend_or_normal(record.blend(), String::from_utf8_lossy(&record.blend_key).trim()),
            kind: if is_group { LayerKind::Group } else { LayerKind::Pixels },
            parent: groups.last().copied(),
            folded: record.section == Section::ClosedGroup,
            clip: record.is_clipped,
            ..Layer::new(id, record.name.clone())
        });
        if is_group {
            groups.push(id);
            isolated.extend((&record.blend_key != b"pass").then_some(id));
        }
        match (record.mask, is_group) {
            (Some(_), true) => decoded.notice("The masks of groups were left out."),
            (Some(_), false) => decoded.notice("Layer masks were applied to their layers."),
            (None, _) => {}
        }
        if record.is_computed {
            decoded.notice("Layer effects, vector masks, and adjustment and fill layers were left out.");
        }
    }
    check_layers(layers.len())?;
    decoded.set_layers(layers.into_iter().rev().collect(), &isolated)
}

fn plane(planes: &[(i16, Vec<u8>)], id: i16) -> Option<&[u8]> {
    planes.iter().find(|(own, _)| *own == id).map(|(_, plane)| &plane[..])
}

/// Each plane has a byte for each pixel. Without one for alpha the picture is opaque.
fn picture(bounds: Rect, planes: &[(i16, Vec<u8>)], colors: usize) -> Image {
    let ids = if colors == 1 { [0, 0, 0, ALPHA] } else { [0, 1, 2, ALPHA] };
    let planes = ids.map(|id| plane(planes, id));
    let color = |index: usize| Color::new(planes.map(|plane| plane.map_or(255, |plane| plane[index])));
    Image { bounds, pixels: (0..bounds.area() as usize).map(color).collect() }
}
