//! What a cel looks like, whatever it holds: colours, palette entries or tiles. It is worked out a tile at a time.

use super::tile::content_id;
use super::{Cel, ContentId, Stack, Structure, TILE_SIDE, Tile, Tilemap, tile_keys, tile_rect};
use crate::color::Color;
use crate::geometry::{Point, Rect, Span};
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub enum Picture {
    Colors(Cel),
    Tiles(Rc<Tilemap>),
    /// A picture that holds entries of this structure's palette.
    Indexed(Rc<Picture>, Arc<Structure>),
    Group(Stack),
    /// A picture, as far as a stack has pixels.
    Clipped(Rc<(Picture, Stack)>),
}

fn clip(colors: &mut [Color], base: &[Color]) {
    for (color, base) in colors.iter_mut().zip(base) {
        *color = color.with_alpha(((u32::from(color.alpha()) * u32::from(base.alpha()) + 127) / 255) as u8);
    }
}

fn joined(ids: [ContentId; 2]) -> ContentId {
    content_id(bytemuck::bytes_of(&ids))
}

impl Default for Picture {
    fn default() -> Self {
        Self::Colors(Cel::default())
    }
}

impl PartialEq for Picture {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

fn with_palette(id: ContentId, structure: &Structure) -> ContentId {
    content_id(&[&id.to_le_bytes()[..], bytemuck::cast_slice(&structure.palette)].concat())
}

impl Picture {
    /// Pictures with one id look the same.
    pub fn id(&self) -> ContentId {
        match self {
            Self::Colors(cel) => cel.id(),
            Self::Tiles(map) => map.id(),
            Self::Indexed(values, structure) => with_palette(values.id(), structure),
            Self::Group(stack) => stack.id(),
            Self::Clipped(parts) => joined([parts.0.id(), parts.1.id()]),
        }
    }

    /// Likewise for a tile. `None` where there is nothing.
    pub fn signature(&self, key: Point) -> Option<ContentId> {
        match self {
            Self::Colors(cel) => cel.tile(key).map(|tile| tile.id()),
            Self::Tiles(map) => map.signature(tile_rect(key)),
            Self::Indexed(values, structure) => Some(with_palette(values.signature(key)?, structure)),
            Self::Group(stack) => stack.signature(key).map(ContentId::from),
            Self::Clipped(parts) => Some(joined([parts.0.signature(key)?, parts.1.signature(key)?.into()])),
        }
    }

    /// Around all that is painted. A tilemap's go by whole cells.
    pub fn bounds(&self) -> Option<Rect> {
        match self {
            Self::Colors(cel) => cel.bounds(),
            Self::Tiles(map) => map.bounds(),
            Self::Indexed(values, _) => values.bounds(),
            Self::Group(stack) => stack.bounds(),
            Self::Clipped(parts) => parts.0.bounds()?.intersect(parts.1.bounds()?),
        }
    }

    pub fn is_empty(&self) -> bool {
        if let Self::Colors(cel) = self { cel.is_empty() } else { self.bounds().is_none() }
    }

    /// Every key at which there may be a tile.
    pub fn keys(&self) -> Vec<Point> {
        match self {
            Self::Colors(cel) => cel.tiles().keys().copied().collect(),
            Self::Indexed(values, _) => values.keys(),
            _ => self.bounds().into_iter().flat_map(tile_keys).collect(),
        }
    }

    /// The keys at which two pictures may differ.
    pub fn differing_keys(&self, other: &Picture) -> Vec<Point> {
        let keys: BTreeSet<Point> = self.keys().into_iter().chain(other.keys()).collect();
        keys.into_iter().filter(|key| self.signature(*key) != other.signature(*key)).collect()
    }

    pub fn tile(&self, key: Point) -> Option<Rc<Tile>> {
        match self {
            Self::Colors(cel) => cel.tile(key).cloned(),
            Self::Tiles(map) => map.signature(tile_rect(key)).map(|_| {
                let mut tile = Tile::default();
                let area = tile_rect(key);
                for (row, y) in tile.pixels_mut().chunks_mut(TILE_SIDE as usize).zip(area.rows()) {
                    map.read(Span { y, left: area.left, right: area.right }, row);
                }
                Rc::new(tile)
            }),
            Self::Indexed(values, structure) => {
                Some(Rc::new(values.tile(key)?.mapped(|value| value.looked_up(&structure.palette))))
            }
            Self::Group(stack) => stack.tile(key),
            Self::Clipped(parts) => {
                let (mut tile, base) = (parts.0.tile(key)?, parts.1.tile(key)?);
                clip(Rc::make_mut(&mut tile).pixels_mut(), base.pixels());
                Some(tile)
            }
        }
    }

    /// Copies a span into `row`, which has its width.
    pub fn read(&self, span: Span, row: &mut [Color]) {
        match self {
            Self::Colors(cel) => cel.read(span, row),
            Self::Tiles(map) => map.read(span, row),
            Self::Indexed(values, structure) => {
                values.read(span, row);
                for value in row {
                    *value = value.looked_up(&structure.palette);
                }
            }
            Self::Group(stack) => stack.read(span, row),
            Self::Clipped(parts) => {
                let mut base = vec![Color::EMPTY; row.len()];
                parts.0.read(span, row);
                parts.1.read(span, &mut base);
                clip(row, &base);
            }
        }
    }

    pub fn pixel(&self, at: Point) -> Color {
        let mut pixel = [Color::EMPTY];
        self.read(Span::at(at), &mut pixel);
        pixel[0]
    }

    /// All of it as colours.
    pub fn rendered(&self) -> Cel {
        if let Self::Colors(cel) = self {
            return cel.clone();
        }
        // A map repeats itself, and what repeats is held once.
        let mut made = std::collections::HashMap::new();
        let tile = |key: Point| {
            Some((key, made.entry(self.signature(key)?).or_insert_with(|| self.tile(key)).clone()?))
        };
        let mut cel: Cel = self.keys().into_iter().filter_map(tile).collect();
        cel.tidy();
        cel
    }
}
