//! All that an `.aseprite` file says, as an independent reader sees it.

use aseprite::{AsepriteFile, Cel, CelKind, ColorMode, LayerKind, TilesetData, UserData};
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Facts {
    fields: BTreeMap<String, String>,
    /// Each pixel or cell is a number.
    pictures: BTreeMap<String, Vec<u32>>,
}

/// Without the one property that is ours. Empty user data is the same as none.
fn theirs(data: &Option<UserData>) -> UserData {
    let mut data = data.clone().unwrap_or_default();
    for map in &mut data.properties {
        map.entries.retain(|(name, _)| name != "pixelDuet");
    }
    data.properties.retain(|map| !map.entries.is_empty());
    data
}

/// What is under an alpha of 0 is no part of the art.
fn pixels(mode: ColorMode, bytes: &[u8]) -> Vec<u32> {
    let size = [(ColorMode::Rgba, 4), (ColorMode::Grayscale, 2)]
        .into_iter()
        .find(|(own, _)| *own == mode)
        .map_or(1, |(_, size)| size);
    let number = |pixel: &[u8]| {
        if size > 1 && pixel[size - 1] == 0 {
            0
        } else {
            pixel.iter().fold(0, |all, byte| all << 8 | u32::from(*byte))
        }
    };
    bytes.chunks(size).map(number).collect()
}

/// The format says to ignore an old palette chunk where there is a new one, and this reader does not. It is emptied.
fn without_old_palette(file: &[u8]) -> Vec<u8> {
    let number = |at: usize| u32::from_le_bytes(file[at..at + 4].try_into().unwrap()) as usize;
    let end = 128 + number(128);
    let chunks = Vec::from_iter(std::iter::successors(Some(144), |at| {
        Some(at + number(*at)).filter(|next| *next < end)
    }));
    let of_kind = |kind: [u8; 2]| chunks.iter().find(|at| file[**at + 4..][..2] == kind);
    let mut file = file.to_vec();
    if let Some((old, _)) = of_kind([4, 0]).zip(of_kind([0x19, 0x20])) {
        file[old + 6..][..2].fill(0);
    }
    file
}

impl Facts {
    fn put(&mut self, name: String, value: impl std::fmt::Debug) {
        self.fields.insert(name, format!("{value:?}"));
    }

    fn cel(&mut self, name: String, mode: ColorMode, cel: &Cel) {
        self.put(format!("{name} settings"), (cel.opacity, cel.z_index, theirs(&cel.user_data), &cel.extra));
        match &cel.kind {
            CelKind::Raw { pixels: image, x, y } | CelKind::Compressed { pixels: image, x, y, .. } => {
                self.put(format!("{name} bounds"), (x, y, image.width, image.height));
                self.pictures.insert(name, pixels(mode, &image.data));
            }
            CelKind::Linked { source_frame, x, y } => self.put(format!("{name} link"), (source_frame, x, y)),
            CelKind::Tilemap {
                width,
                height,
                tile_id_bitmask,
                x_flip_bitmask,
                y_flip_bitmask,
                d_flip_bitmask,
                tiles,
                x,
                y,
                ..
            } => {
                self.put(format!("{name} cells"), (x, y, width, height));
                let flips = |tile: u32| {
                    [x_flip_bitmask, y_flip_bitmask, d_flip_bitmask]
                        .iter()
                        .fold(0, |all, mask| all << 1 | u32::from(tile & **mask != 0))
                };
                self.pictures.insert(
                    name,
                    tiles
                        .iter()
                        .map(|tile| {
                            if tile & tile_id_bitmask == 0 {
                                0
                            } else {
                                (tile & tile_id_bitmask) << 3 | flips(*tile)
                            }
                        })
                        .collect(),
                );
            }
            other => panic!("{other:?}"),
        }
    }

    pub fn of(bytes: &[u8]) -> Self {
        let (file, mut facts) =
            (AsepriteFile::from_reader(&without_old_palette(bytes)[..]).unwrap(), Self::default());
        let (mode, composes_groups) = (file.color_mode(), file.flags() & 2 != 0);
        facts.put(
            "canvas".into(),
            (file.width(), file.height(), mode, file.pixel_ratio(), file.grid(), composes_groups),
        );
        facts.put("transparent index".into(), (mode == ColorMode::Indexed).then(|| file.transparent_index()));
        facts.put("profile".into(), (file.color_profile(), file.external_files(), file.legacy_masks()));
        facts.put("palette".into(), file.palette());
        facts.put("sprite's data".into(), theirs(file.sprite_user_data()));
        facts.put("frames".into(), file.frames());
        for (index, tag) in file.tags().iter().enumerate() {
            // A file from before user data has a tag's colour in the tag, where this reader does not look.
            let data = UserData { color: None, ..theirs(&tag.user_data) };
            facts.put(
                format!("tag {index}"),
                (&tag.name, tag.from_frame, tag.to_frame, tag.direction, tag.repeat, data),
            );
            theirs(&tag.user_data).color.inspect(|color| facts.put(format!("colour of tag {index}"), color));
        }
        for (index, slice) in file.slices().iter().enumerate() {
            facts.put(
                format!("slice {index}"),
                aseprite::Slice { user_data: Some(theirs(&slice.user_data)), ..slice.clone() },
            );
        }
        for (index, set) in file.tilesets().iter().enumerate() {
            let of_tiles = Vec::from_iter(
                set.tile_user_data
                    .iter()
                    .map(theirs)
                    .enumerate()
                    .filter(|(_, data)| *data != UserData::default()),
            );
            facts.put(
                format!("tileset {index}"),
                (
                    set.id,
                    set.flags,
                    &set.name,
                    set.tile_count,
                    set.tile_width,
                    set.tile_height,
                    set.base_index,
                    theirs(&set.user_data),
                    of_tiles,
                ),
            );
            if let TilesetData::Embedded { pixels: bytes, .. } = &set.data {
                facts.pictures.insert(format!("tileset {index}"), pixels(mode, bytes));
            }
        }
        for (index, layer) in file.layers().iter().enumerate() {
            let mut layer = aseprite::Layer { user_data: Some(theirs(&layer.user_data)), ..layer.clone() };
            // The format says that these mean nothing then.
            if layer.kind == LayerKind::Group && !composes_groups {
                (layer.opacity, layer.blend_mode) = (0, aseprite::BlendMode::Normal);
            }
            facts.put(format!("layer {index}"), layer);
            for frame in 0..file.frames().len() {
                if let Some(cel) = file.layer_ref(index).and_then(|layer| file.cel(layer, frame)) {
                    facts.cel(format!("cel {index} {frame}"), mode, cel);
                }
            }
        }
        facts
    }

    /// The fields that a saved file does not have as this one does, and how many of its pixels differ.
    pub fn changes_in(&self, saved: &[u8]) -> (Vec<String>, usize) {
        let saved = Self::of(saved);
        let gained = saved
            .fields
            .keys()
            .filter(|name| !self.fields.contains_key(*name) && !name.starts_with("colour of tag"));
        let differing =
            self.fields.keys().chain(gained).filter(|name| self.fields.get(*name) != saved.fields.get(*name));
        let fields = differing
            .map(|name| {
                format!("{name}: {:.400?} became {:.400?}", self.fields.get(name), saved.fields.get(name))
            })
            .collect();
        let of_picture = |(name, own): (&String, &Vec<u32>)| {
            (0..own.len())
                .filter(|index| {
                    saved.pictures.get(name).and_then(|other| other.get(*index)) != Some(&own[*index])
                })
                .count()
        };
        (fields, self.pictures.iter().map(of_picture).sum())
    }
}
