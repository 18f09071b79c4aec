//! Flattens layers into one picture.

use super::image::centres;
use super::{Cel, Document, FrameId, Image, Place, Tile, tile_keys};
use crate::color::{Blend, Color};
use crate::geometry::{Point, Rect, Span, point};

use std::rc::Rc;

/// Cels with their blend and opacity, bottom first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stack(pub Vec<(Cel, Blend, u8)>);

impl From<Cel> for Stack {
    fn from(cel: Cel) -> Self {
        Self(vec![(cel, Blend::Normal, 255)])
    }
}

impl Document {
    /// The visible layers of a frame.
    pub fn stack(&self, frame: FrameId) -> Stack {
        let shown = self.layers.iter().filter(|layer| layer.visible && layer.opacity > 0);
        let cels =
            shown.map(|layer| (self.cel(Place { frame, layer: layer.id }), layer.blend, layer.opacity));
        Stack(cels.filter(|(cel, ..)| !cel.is_empty()).collect())
    }
}

impl Stack {
    pub fn bounds(&self) -> Option<Rect> {
        Rect::around(self.0.iter().filter_map(|(cel, ..)| cel.bounds()))
    }

    fn tiles(&self, key: Point) -> impl Iterator<Item = (&Rc<Tile>, Blend, u8)> {
        self.0.iter().filter_map(move |(cel, blend, opacity)| Some((cel.tile(key)?, *blend, *opacity)))
    }

    /// Changes whenever the flattened tile may; `None` where there is nothing.
    pub fn signature(&self, key: Point) -> Option<u64> {
        let mix = |all: u64, (tile, blend, opacity): (&Rc<Tile>, Blend, u8)| {
            let own = tile.id() as u64 ^ (blend as u64) << 8 ^ u64::from(opacity);
            (all.rotate_left(23) ^ own).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        Some(self.tiles(key).fold(0, mix)).filter(|signature| *signature != 0)
    }

    pub fn tile(&self, key: Point) -> Option<Rc<Tile>> {
        let tiles: Vec<_> = self.tiles(key).collect();
        let hides_all = |(tile, blend, opacity): &(&Rc<Tile>, Blend, u8)| {
            *blend == Blend::Normal && *opacity == 255 && tile.coverage().opaque
        };
        let lowest_seen = tiles.get(1..)?.iter().rposition(hides_all).map_or(0, |index| index + 1);
        let (mut flat, rest) = match &tiles[lowest_seen..] {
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
