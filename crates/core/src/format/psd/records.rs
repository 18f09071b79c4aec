//! What a file says of each layer before any pixels.

use super::{ALPHA, Fields, MASK, channels, unreadable};
use crate::color::Blend;
use crate::document::Image;
use crate::error::Result;
use crate::geometry::Rect;

/// In the order of [`Blend::ALL`].
#[rustfmt::skip]
const BLEND_KEYS: [&[u8; 4]; 19] = [
    b"norm", b"mul ", b"scrn", b"over", b"dark", b"lite", b"div ", b"idiv", b"hLit", b"sLit", b"diff", b"smud",
    b"hue ", b"sat ", b"colr", b"lum ", b"lddg", b"fsub", b"fdiv",
];

/// Effects, vector masks, fills and adjustments, which Photoshop works out as it draws.
#[rustfmt::skip]
const COMPUTED_KEYS: [&[u8; 4]; 24] = [
    b"lfx2", b"lmfx", b"vmsk", b"vsms", b"SoCo", b"GdFl", b"PtFl", b"brit", b"levl", b"curv", b"expA", b"vibA",
    b"hue ", b"hue2", b"blnc", b"blwh", b"phfl", b"mixr", b"clrL", b"nvrt", b"post", b"thrs", b"grdm", b"selc",
];

/// The bits of a layer's flags, and of a mask's.
const HIDDEN: u8 = 2;
const DISABLED: u8 = 2;

#[derive(Clone, Copy, PartialEq)]
pub enum Section {
    Layer,
    OpenGroup,
    ClosedGroup,
    /// It lies under a group's layers.
    EndOfGroup,
}

#[derive(Clone, Copy)]
pub struct LayerMask {
    pub bounds: Option<Rect>,
    /// Its value beyond its bounds.
    outside: u8,
}

impl LayerMask {
    pub fn apply(self, image: &mut Image, plane: &[u8]) {
        for (at, color) in image.bounds.points().zip(&mut image.pixels) {
            let inside = self.bounds.filter(|bounds| bounds.contains(at));
            let index = inside.map(|bounds| (at.y - bounds.top) * bounds.width() + at.x - bounds.left);
            let shown = index.and_then(|index| plane.get(index as usize)).unwrap_or(&self.outside);
            *color = color.with_alpha(times(color.alpha(), *shown));
        }
    }
}

fn times(first: u8, second: u8) -> u8 {
    ((u32::from(first) * u32::from(second) + 127) / 255) as u8
}

pub struct LayerRecord {
    pub name: String,
    pub bounds: Option<Rect>,
    /// The number of each, and its length in the file.
    channels: Vec<(i16, u32)>,
    pub blend_key: [u8; 4],
    pub opacity: u8,
    pub is_clipped: bool,
    pub is_visible: bool,
    /// Unless it is turned off.
    pub mask: Option<LayerMask>,
    pub section: Section,
    pub is_computed: bool,
}

/// `None` if it is empty.
fn rectangle(fields: &mut Fields) -> Result<Option<Rect>> {
    let sides = [fields.long()?, fields.long()?, fields.long()?, fields.long()?].map(u32::cast_signed);
    if sides.iter().any(|side| side.unsigned_abs() > 1 << 20) {
        return Err(unreadable("a layer lies very far from the canvas"));
    }
    let [top, left, bottom, right] = sides;
    Ok((left < right && top < bottom).then(|| [left, top, right - 1, bottom - 1].into()))
}

impl LayerRecord {
    pub fn read(fields: &mut Fields) -> Result<Self> {
        let bounds = rectangle(fields)?;
        let channels = (0..fields.short()?).map(|_| Ok((fields.short()?.cast_signed(), fields.long()?)));
        let channels = channels.collect::<Result<_>>()?;
        if fields.take(4)? != b"8BIM" {
            return Err(unreadable("a layer has no signature"));
        }
        let (blend_key, [opacity, clipping, flags, _]) = (fields.array()?, fields.array()?);
        let mut extra = fields.section()?;
        let [mut mask, _blending_ranges] = [extra.section()?, extra.section()?];
        let mask = if mask.0.is_empty() { None } else { Some((rectangle(&mut mask)?, mask.array::<2>()?)) };
        let mask = mask.filter(|(_, [_, flags])| flags & DISABLED == 0);
        // With its length, the name fills a multiple of four bytes.
        let length = usize::from(extra.array::<1>()?[0]);
        let name = String::from_utf8_lossy(&extra.take(length | 3)?[..length]).into_owned();
        let mut record = Self {
            name,
            bounds,
            channels,
            blend_key,
            opacity,
            is_clipped: clipping != 0,
            is_visible: flags & HIDDEN == 0,
            mask: mask.map(|(bounds, [outside, _])| LayerMask { bounds, outside }),
            section: Section::Layer,
            is_computed: false,
        };
        // Writers disagree on padding, so each block is found by its signature.
        while let Some(start) = extra.0.windows(4).position(|word| word == b"8BIM") {
            extra.take(start + 4)?;
            record.read_block(&extra.array()?, extra.section()?)?;
        }
        Ok(record)
    }

    fn read_block(&mut self, key: &[u8; 4], mut block: Fields) -> Result<()> {
        match key {
            b"luni" => {
                let units: Vec<u16> = (0..block.long()?).map(|_| block.short()).collect::<Result<_>>()?;
                self.name = String::from_utf16_lossy(&units).trim_end_matches('\0').into();
            }
            b"lsct" | b"lsdk" => {
                let kinds = [Section::Layer, Section::OpenGroup, Section::ClosedGroup, Section::EndOfGroup];
                self.section = kinds.get(block.long()? as usize).copied().unwrap_or(Section::Layer);
                self.blend_key = block.take(4).and_then(|_| block.array()).unwrap_or(self.blend_key);
            }
            // Fill, which without effects is a second opacity.
            b"iOpa" => self.opacity = times(self.opacity, block.array::<1>()?[0]),
            _ => self.is_computed |= COMPUTED_KEYS.contains(&key),
        }
        Ok(())
    }

    pub fn blend(&self) -> Option<Blend> {
        let known = BLEND_KEYS.iter().position(|key| **key == self.blend_key).map(|index| Blend::ALL[index]);
        known.or((&self.blend_key == b"pass").then_some(Blend::Normal))
    }

    /// Takes the layer's channels from `data`, and decodes those of its colours, its alpha and its mask.
    pub fn planes(&self, data: &mut Fields, colors: usize) -> Result<Vec<(i16, Vec<u8>)>> {
        let mut planes: Vec<(i16, Vec<u8>)> = Vec::new();
        for &(id, length) in &self.channels {
            let stored = Fields(data.take(length as usize)?);
            let area = match id {
                _ if planes.iter().any(|(known, _)| *known == id) => None,
                MASK => self.mask.and_then(|mask| mask.bounds),
                _ if (ALPHA..colors as i16).contains(&id) => self.bounds,
                _ => None,
            };
            if let Some(area) = area {
                planes.push((id, channels::read(stored, area, 1, 1)?));
            }
        }
        Ok(planes)
    }
}
