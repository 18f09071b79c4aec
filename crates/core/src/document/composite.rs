//! Flattens layers into one picture.

use super::image::centres;
use super::{
    Cel, ContentId, Document, FrameId, Image, Layer, LayerId, Picture, Place, Structure, Tile, tile_keys,
};
use crate::color::{Blend, Color};
use crate::geometry::{Point, Rect, Span, point};
use std::rc::Rc;

/// Pictures with their blend and opacity, bottom first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stack(pub Vec<(Picture, Blend, u8)>);

impl From<Picture> for Stack {
    fn from(picture: Picture) -> Self {
        Self(vec![(picture, Blend::Normal, 255)])
    }
}

impl From<Cel> for Stack {
    fn from(cel: Cel) -> Self {
        Picture::Colors(cel).into()
    }
}

impl Structure {
    /// Whether each group is flattened by itself first. In a file that is one switch for all of them.
    pub fn flattens_groups(&self) -> bool {
        self.isolates_groups
            || self
                .layers
                .iter()
                .any(|layer| layer.is_group() && (layer.opacity, layer.blend) != (255, Blend::Normal))
    }

    /// A layer's opacity, with its cel's in one frame.
    pub fn opacity_at(&self, place: Place, of_layer: u8) -> u8 {
        let of_cel = self.cel_settings.get(&place).map_or(255, |settings| settings.opacity);
        ((u32::from(of_layer) * u32::from(of_cel) + 127) / 255) as u8
    }
}

impl Document {
    /// The visible layers of a frame.
    pub fn stack(&self, frame: FrameId) -> Stack {
        self.stack_of(frame, None, &|place| self.picture(place))
    }

    /// The visible layers in a group, or in the whole document.
    pub fn stack_of(
        &self,
        frame: FrameId,
        group: Option<LayerId>,
        picture_of: &dyn Fn(Place) -> Picture,
    ) -> Stack {
        let flattens = self.flattens_groups();
        let mut entered = vec![group];
        let mut entries = Vec::new();
        for (layer, index) in self.layers.iter().zip(0..) {
            let place = Place { frame, layer: layer.id };
            let opacity = self.opacity_at(place, layer.opacity);
            if !layer.visible || layer.reference || opacity == 0 || !entered.contains(&layer.parent) {
                continue;
            }
            let picture = match layer.is_group() {
                false => picture_of(place),
                true if flattens || layer.clip => {
                    Picture::Group(self.stack_of(frame, Some(layer.id), picture_of))
                }
                true => {
                    entered.push(Some(layer.id));
                    continue;
                }
            };
            let picture = if layer.clip { self.clipped(picture, place, picture_of) } else { picture };
            let lift = self.cel_settings.get(&place).map_or(0, |settings| i32::from(settings.z_index));
            entries.extend(
                (!picture.is_empty()).then_some(((index + lift, lift), (picture, layer.blend, opacity))),
            );
        }
        entries.sort_by_key(|(order, _)| *order);
        Stack(entries.into_iter().map(|(_, entry)| entry).collect())
    }

    /// A place's picture, cut to the layer that it is clipped to, if it is.
    pub fn clipped(&self, picture: Picture, place: Place, picture_of: &dyn Fn(Place) -> Picture) -> Picture {
        let Some(base) = self.layer(place.layer).ok().and_then(|layer| self.base_of(layer)) else {
            return picture;
        };
        // What is clipped within a group adds nothing to its shape.
        let gives_shape = |layer: &&Layer| {
            let mut inner = self.lineage(layer.id).take_while(|above| Some(above.id) != base.parent);
            !layer.is_group() && inner.all(|above| above.visible && !above.reference && !above.clip)
        };
        let layers = self.layers[self.subtree(base.id).unwrap_or_default()].iter().filter(gives_shape);
        let shape = layers.map(|layer| (picture_of(Place { layer: layer.id, ..place }), Blend::Normal, 255));
        Picture::Clipped(Rc::new((picture, Stack(shape.collect()))))
    }
}

fn mix(all: u64, (id, blend, opacity): (ContentId, Blend, u8)) -> u64 {
    let own = id as u64 ^ (blend as u64) << 8 ^ u64::from(opacity);
    (all.rotate_left(23) ^ own).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl Stack {
    pub fn bounds(&self) -> Option<Rect> {
        Rect::around(self.0.iter().filter_map(|(picture, ..)| picture.bounds()))
    }

    /// Changes whenever the flattened picture may.
    pub fn id(&self) -> ContentId {
        self.0.iter().map(|(picture, blend, opacity)| (picture.id(), *blend, *opacity)).fold(0, mix).into()
    }

    /// Likewise for a tile; `None` where there is nothing.
    pub fn signature(&self, key: Point) -> Option<u64> {
        let tiles = self
            .0
            .iter()
            .filter_map(|(picture, blend, opacity)| Some((picture.signature(key)?, *blend, *opacity)));
        Some(tiles.fold(0, mix)).filter(|signature| *signature != 0)
    }

    pub fn tile(&self, key: Point) -> Option<Rc<Tile>> {
        let mut tiles = Vec::new();
        for (picture, blend, opacity) in self.0.iter().rev() {
            let Some(tile) = picture.tile(key) else { continue };
            let hides_all = *blend == Blend::Normal && *opacity == 255 && tile.coverage().opaque;
            tiles.push((tile, *blend, *opacity));
            if hides_all {
                break;
            }
        }
        tiles.reverse();
        let (mut flat, rest) = match &tiles[..] {
            [] => return None,
            [(bottom, _, 255), rest @ ..] => (Rc::clone(bottom), rest),
            all => (Rc::default(), all),
        };
        for (tile, blend, opacity) in rest {
            blend.apply_all(Rc::make_mut(&mut flat).pixels_mut(), tile.pixels(), *opacity);
        }
        Some(flat)
    }

    /// The flattened tiles that touch a region.
    pub fn flatten(&self, region: Rect) -> Cel {
        let keys =
            self.bounds().and_then(|painted| painted.intersect(region)).into_iter().flat_map(tile_keys);
        let mut cel: Cel = keys.filter_map(|key| Some((key, self.tile(key)?))).collect();
        cel.tidy();
        cel
    }

    pub fn image(&self, region: Rect) -> Image {
        self.flatten(region).image(region)
    }

    /// Copies a span into `row`, which has its width.
    pub fn read(&self, span: Span, row: &mut [Color]) {
        let mut above = vec![Color::EMPTY; row.len()];
        row.fill(Color::EMPTY);
        for (picture, blend, opacity) in &self.0 {
            picture.read(span, &mut above);
            blend.apply_all(row, &above, *opacity);
        }
    }

    pub fn pixel(&self, at: Point) -> Color {
        self.0
            .iter()
            .fold(Color::EMPTY, |below, (cel, blend, opacity)| blend.apply(below, cel.pixel(at), *opacity))
    }

    /// A region, sampled down to at most `side` pixels each way.
    pub fn thumbnail(&self, region: Rect, side: i32) -> Image {
        let longest = region.width().max(region.height()).max(side);
        let [width, height] =
            [region.width(), region.height()].map(|length| (length * side / longest).max(1));
        let mut image = Image::blank(Rect::sized(point(0, 0), width, height));
        let columns = centres(region.width(), width);
        let mut row = vec![Color::EMPTY; region.width() as usize];
        for (target, y) in image.pixels.chunks_mut(width as usize).zip(centres(region.height(), height)) {
            for (cel, blend, opacity) in &self.0 {
                cel.read(Span { y: region.top + y, left: region.left, right: region.right }, &mut row);
                let sampled: Vec<Color> = columns.iter().map(|x| row[*x as usize]).collect();
                blend.apply_all(target, &sampled, *opacity);
            }
        }
        image
    }
}
