//! Sprites that an independent writer makes, with all that the format has.

use crate::facts::Facts;
use crate::support::*;
use aseprite::*;
use pixel_duet_core::document::exchange::FileFormat;
use std::cell::Cell;

struct Chance(i32, Cell<i32>);

impl Chance {
    fn below(&self, count: usize) -> usize {
        seeded(&[self.0, self.1.replace(self.1.get() + 1)]) as usize % count
    }

    fn flag(&self) -> bool {
        self.below(2) == 0
    }

    fn byte(&self) -> u8 {
        [0, 255, 255, self.below(256) as u8][self.below(4)]
    }

    fn name(&self) -> String {
        [
            "Arm",
            "Arm",
            "",
            "*",
            "猫/🎨",
            "a\tb",
            "A name that is far longer than forty characters, as some are",
        ][self.below(7)]
        .into()
    }

    fn color(&self) -> Color {
        Color { r: self.byte(), g: self.byte(), b: self.byte(), a: 255, name: None }
    }

    fn data(&self) -> UserData {
        let nested = PropertyValue::Properties(vec![(
            "list".into(),
            PropertyValue::Vector(vec![PropertyValue::Bool(true), PropertyValue::Point(1, -2)]),
        )]);
        let entries = vec![
            ("speed".into(), PropertyValue::Double(1.5)),
            (self.name(), nested),
            ("id".into(), PropertyValue::Uuid([7; 16])),
        ];
        let properties =
            Vec::from_iter(self.flag().then(|| PropertiesMap { key: self.below(2) as u32, entries }));
        UserData {
            text: self.flag().then(|| self.name()),
            color: self.flag().then(|| self.color()),
            properties,
        }
    }

    fn options(&self) -> LayerOptions {
        let blend_mode = [BlendMode::Normal, BlendMode::Multiply, BlendMode::Divide][self.below(3)];
        let [visible, editable, lock_movement, collapsed, prefer_linked_cels, reference_layer] =
            [(); 6].map(|()| self.flag());
        LayerOptions {
            opacity: self.byte(),
            blend_mode,
            visible,
            editable,
            lock_movement,
            background: false,
            collapsed,
            prefer_linked_cels,
            reference_layer,
        }
    }

    fn bytes(&self, mode: ColorMode, pixels: usize) -> Vec<u8> {
        let size = if mode == ColorMode::Rgba { 4 } else { 1 + usize::from(mode == ColorMode::Grayscale) };
        (0..pixels * size).map(|_| if size == 1 { self.below(7) as u8 } else { self.byte() }).collect()
    }

    fn offset(&self) -> i16 {
        self.below(30) as i16 - 12
    }
}

fn add_cels(file: &mut AsepriteFile, chance: &Chance, layer: LayerRef, is_map: bool) {
    let mut painted: Vec<(usize, LinkedCelOptions)> = Vec::new();
    for frame in 0..file.frames().len() {
        let ([width, height], [x, y]) =
            ([(); 2].map(|()| 1 + chance.below(9) as u16), [(); 2].map(|()| chance.offset()));
        let (area, opacity, z_index) = (
            usize::from(width * height),
            if is_map { 255 } else { chance.byte() },
            chance.below(3) as i16 - 1,
        );
        match (chance.below(4), painted.last()) {
            (0, _) => continue,
            (1, Some((source, own))) => {
                file.set_linked_cel_with(
                    layer,
                    frame,
                    *source,
                    LinkedCelOptions { z_index, user_data: None, extra: None, ..*own },
                )
                .unwrap();
                continue;
            }
            _ if is_map => {
                let tiles =
                    (0..area).map(|_| chance.below(3) as u32 | (chance.below(8) as u32) << 29).collect();
                file.set_tilemap_cel(layer, frame, tiles, width, height, x, y).unwrap()
            }
            _ => {
                let pixels =
                    Pixels::new(chance.bytes(file.color_mode(), area), width, height, file.color_mode())
                        .unwrap();
                file.set_cel_with(layer, frame, CelOptions { pixels, x, y, opacity, z_index }).unwrap()
            }
        }
        if chance.flag() {
            file.set_cel_extra(
                layer,
                frame,
                CelExtra { precise_x: 1, precise_y: 2, width: 3 << 16, height: 4 << 16 },
            );
            file.set_cel_user_data(layer, frame, chance.data());
        }
        painted.push((frame, LinkedCelOptions { x, y, opacity, z_index, user_data: None, extra: None }));
    }
}

fn add_marks(file: &mut AsepriteFile, chance: &Chance) {
    let count = file.frames().len();
    for _ in 0..chance.below(4) {
        let (first, directions) = (
            chance.below(count),
            [
                LoopDirection::Forward,
                LoopDirection::Reverse,
                LoopDirection::PingPong,
                LoopDirection::PingPongReverse,
            ],
        );
        let tag = file.add_tag_with(
            &chance.name(),
            first..=first + chance.below(count - first),
            directions[chance.below(4)],
            chance.below(3) as u16,
        );
        file.set_tag_user_data(tag.unwrap(), chance.data());
    }
    for _ in 0..chance.below(3) {
        let (has_nine_patch, has_pivot) = (chance.flag(), chance.flag());
        let key = |frame: usize| SliceKey {
            frame: frame as u32,
            x: chance.offset().into(),
            y: chance.offset().into(),
            width: 1 + chance.below(2) as u32,
            height: 5,
            nine_patch: has_nine_patch.then_some(NinePatch {
                center_x: 1,
                center_y: 2,
                center_width: 3,
                center_height: 1,
            }),
            pivot: has_pivot.then(|| (chance.offset().into(), 4)),
        };
        let keys = (0..count).filter(|frame| *frame + 1 == count || chance.flag()).map(key).collect();
        file.add_slice(Slice {
            name: chance.name(),
            keys,
            has_nine_patch,
            has_pivot,
            user_data: Some(chance.data()),
        });
    }
}

fn sprite(chance: &Chance) -> Vec<u8> {
    let mode = [ColorMode::Rgba, ColorMode::Grayscale, ColorMode::Indexed][chance.below(3)];
    let mut file = AsepriteFile::new(1 + chance.below(20) as u16, 1 + chance.below(20) as u16, mode);
    let swatch =
        |_| Color { a: chance.byte(), name: (chance.below(4) == 0).then(|| chance.name()), ..chance.color() };
    file.set_palette(&Vec::from_iter((0..6).map(swatch))).unwrap();
    file.set_transparent_index(chance.below(7) as u8);
    file.set_sprite_user_data(chance.data());
    if chance.flag() {
        file.set_color_profile(ColorProfile::Icc { flags: 0, gamma: 0, data: vec![9; 40] });
        file.add_external_file(ExternalFile {
            id: 1,
            file_type: ExternalFileType::ExtensionProps,
            name: "studio/tool".into(),
        });
    }
    for _ in 0..1 + chance.below(5) {
        file.add_frame(1 + chance.below(500) as u16);
    }
    let first =
        file.add_layer_with(&chance.name(), LayerOptions { background: chance.flag(), ..chance.options() });
    let (mut layers, mut group) = (vec![first], None);
    for _ in 0..chance.below(7) {
        let (name, options) = (chance.name(), chance.options());
        match (chance.below(4), group) {
            (0, None) => group = Some(file.add_group_with(&name, options)),
            (0, Some(parent)) => group = Some(file.add_group_in_with(&name, parent, options)),
            (1 | 2, Some(parent)) => layers.push(file.add_layer_in_with(&name, parent, options)),
            _ => {
                layers.push(file.add_layer_with(&name, options));
                group = None;
            }
        }
        group.inspect(|group| file.set_group_user_data(*group, chance.data()));
    }
    for layer in layers {
        file.set_layer_user_data(layer, chance.data());
        if !file.layers()[layer.index()].background {
            add_cels(&mut file, chance, layer, false);
        }
    }
    if chance.flag() {
        let data = TilesetData::Embedded { pixels: chance.bytes(mode, 3 * 2 * 3), original_compressed: None };
        let (flags, base_index) = (TilesetFlags(6 | (chance.below(8) as u32) << 3), chance.below(2) as i16);
        let (user_data, tile_user_data) =
            (Some(chance.data()), Vec::from_iter((0..3).map(|_| Some(chance.data()))));
        file.add_tileset(Tileset {
            id: 0,
            flags,
            name: chance.name(),
            tile_count: 3,
            tile_width: 3,
            tile_height: 2,
            base_index,
            data,
            user_data,
            tile_user_data,
        });
        let layer = file.add_tilemap_layer(&chance.name(), 0);
        add_cels(&mut file, chance, layer, true);
    }
    add_marks(&mut file, chance);
    let mut bytes = Vec::new();
    file.write_to(&mut bytes).unwrap();
    bytes
}

#[test]
fn any_generated_sprite_is_the_same_after_opening_and_saving() {
    for seed in 0..400 {
        let bytes = sprite(&Chance(seed, Cell::new(0)));
        let saved = save(&open(&bytes).document, FileFormat::Aseprite).bytes;
        assert_eq!(Facts::of(&bytes).changes_in(&saved), (Vec::new(), 0), "seed {seed}");
        assert_eq!(save(&open(&saved).document, FileFormat::Aseprite).bytes, saved, "seed {seed}");
    }
}
