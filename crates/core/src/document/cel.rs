//! One layer in one frame: a shared, sparse map of shared copy-on-write tiles.

use super::coverage_mask::{CoverageMask, copy_pixels, differing_bits, is_all};
use super::tile::{content_id, tile_range};
use super::{ContentId, Coverage, Image, TILE_PIXELS, TILE_SIDE, Tile, tile_key, tile_keys, tile_rect};
use crate::color::{Color, vector};
use crate::geometry::{Mask, Point, Rect, Span, point};
use std::cell::{LazyCell, OnceCell};
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

#[derive(Clone, Debug, Default)]
pub struct Cel(Rc<CelContent>);

#[derive(Clone, Debug, Default)]
struct CelContent {
    tiles: BTreeMap<Point, Rc<Tile>>,
    id: OnceCell<ContentId>,
    bounds: OnceCell<Option<Rect>>,
    coded: OnceCell<bool>,
    /// The first crop that cut anything off. It is to the canvas, and is wanted for each frame that is painted.
    cropped: OnceCell<(Rect, Cel)>,
}

impl PartialEq for Cel {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0) || self.id() == other.id()
    }
}

impl FromIterator<(Point, Rc<Tile>)> for Cel {
    fn from_iter<T: IntoIterator<Item = (Point, Rc<Tile>)>>(tiles: T) -> Self {
        let mut cel = Self::default();
        cel.tiles_mut().extend(tiles);
        cel
    }
}

impl From<&Image> for Cel {
    fn from(image: &Image) -> Self {
        let tile_at = |key: Point| {
            let mut tile = Tile::default();
            let part = tile_rect(key).intersect(image.bounds)?;
            let pixels = tile.pixels_mut();
            for span in part.spans() {
                pixels[tile_range(span)].copy_from_slice(image.span(span));
            }
            (!tile.is_blank()).then(|| (key, Rc::new(tile)))
        };
        tile_keys(image.bounds).filter_map(tile_at).collect()
    }
}

/// Cuts a span at tile edges.
fn pieces(span: Span) -> impl Iterator<Item = (Point, Span)> {
    let row = span.y.div_euclid(TILE_SIDE);
    (span.left.div_euclid(TILE_SIDE)..=span.right.div_euclid(TILE_SIDE)).filter_map(move |column| {
        Some((point(column, row), span.cut(column * TILE_SIDE, column * TILE_SIDE + TILE_SIDE - 1)?))
    })
}

impl Cel {
    pub fn tiles(&self) -> &BTreeMap<Point, Rc<Tile>> {
        &self.0.tiles
    }

    pub fn tile(&self, key: Point) -> Option<&Rc<Tile>> {
        self.0.tiles.get(&key)
    }

    pub fn tiles_mut(&mut self) -> &mut BTreeMap<Point, Rc<Tile>> {
        let content = Rc::make_mut(&mut self.0);
        content.id.take();
        content.bounds.take();
        content.coded.take();
        content.cropped.take();
        &mut content.tiles
    }

    pub fn is_empty(&self) -> bool {
        self.0.tiles.is_empty()
    }

    /// Each tile's x, y and id, little-endian, in 24 bytes: what the cel's id is a hash of.
    fn index(&self) -> Vec<u8> {
        let mut index = Vec::with_capacity(self.tiles().len() * 24);
        for (key, tile) in self.tiles() {
            index.extend_from_slice(&key.x.to_le_bytes());
            index.extend_from_slice(&key.y.to_le_bytes());
            index.extend_from_slice(&tile.id().to_le_bytes());
        }
        index
    }

    pub fn id(&self) -> ContentId {
        *self.0.id.get_or_init(|| content_id(&self.index()))
    }

    /// Around the painted pixels.
    pub fn bounds(&self) -> Option<Rect> {
        let of_tile = |(key, tile): (&Point, &Rc<Tile>)| {
            Some(tile.coverage().bounds?.shifted(tile_rect(*key).origin()))
        };
        *self.0.bounds.get_or_init(|| Rect::around(self.tiles().iter().filter_map(of_tile)))
    }

    pub fn pixel(&self, at: Point) -> Color {
        self.tile(tile_key(at)).map_or(Color::EMPTY, |tile| tile.pixels()[tile_range(Span::at(at)).start])
    }

    /// Copies a span into `row`, which has its width.
    pub fn read(&self, span: Span, row: &mut [Color]) {
        for (key, piece) in pieces(span) {
            let target = &mut row[(piece.left - span.left) as usize..][..piece.width()];
            match self.tile(key) {
                Some(tile) => target.copy_from_slice(&tile.pixels()[tile_range(piece)]),
                None => bytemuck::fill_zeroes(target),
            }
        }
    }

    pub fn image(&self, region: Rect) -> Image {
        let mut image = Image::blank(region);
        let part_at = |key: Point| Some((self.tile(key)?, tile_rect(key).intersect(region)?));
        for (tile, part) in tile_keys(region).filter_map(part_at) {
            for span in part.spans() {
                image.span_mut(span).copy_from_slice(&tile.pixels()[tile_range(span)]);
            }
        }
        image
    }

    /// Replaces a span by `row`. Call [`Cel::tidy`] after the last write.
    pub fn write(&mut self, span: Span, row: &[Color]) {
        let tiles = self.tiles_mut();
        for (key, piece) in pieces(span) {
            let source = &row[(piece.left - span.left) as usize..][..piece.width()];
            if source.iter().any(|color| !color.is_empty()) || tiles.contains_key(&key) {
                Rc::make_mut(tiles.entry(key).or_default()).pixels_mut()[tile_range(piece)]
                    .copy_from_slice(source);
            }
        }
    }

    /// Replaces the pixels where an image lies. Call [`Cel::tidy`] after the last write.
    pub fn write_image(&mut self, image: &Image) {
        for span in image.bounds.spans() {
            self.write(span, image.span(span));
        }
    }

    /// Sets a mask to one colour.
    pub fn fill(&mut self, mask: &Mask, color: Color) {
        self.fill_coverage_mask(&mask.into(), color);
    }

    /// The tiles that it covers whole become one shared tile.
    pub fn fill_coverage_mask(&mut self, coverage_mask: &CoverageMask, color: Color) {
        let solid = LazyCell::new(|| Rc::new(Tile::solid(color)));
        self.cover(coverage_mask, &|_| (!color.is_empty()).then(|| &*solid));
    }

    /// Takes the pixels of a mask from another cel.
    pub fn copy_from(&mut self, source: &Cel, mask: &Mask) {
        self.copy_coverage_mask(source, &mask.into());
    }

    /// The tiles that it covers whole are shared.
    pub fn copy_coverage_mask(&mut self, source: &Cel, coverage_mask: &CoverageMask) {
        self.cover(coverage_mask, &|key| source.tile(key));
    }

    fn cover<'a>(&mut self, coverage_mask: &CoverageMask, source_at: &dyn Fn(Point) -> Option<&'a Rc<Tile>>) {
        let blank = LazyCell::new(Tile::default);
        for (key, bits) in coverage_mask.tiles() {
            match (source_at(key), is_all(bits)) {
                (None, _) if self.tile(key).is_none() => {}
                (None, true) => _ = self.tiles_mut().remove(&key),
                (Some(source), true) => _ = self.tiles_mut().insert(key, Rc::clone(source)),
                (source, false) => {
                    let mut target = self.tiles_mut().remove(&key).unwrap_or_default();
                    copy_pixels(Rc::make_mut(&mut target), source.map_or_else(|| &*blank, Rc::as_ref), bits);
                    if !target.is_blank() {
                        self.tiles_mut().insert(key, target);
                    }
                }
            }
        }
    }

    /// Drops blank tiles, so that equal pictures are equal cels.
    pub fn tidy(&mut self) {
        // A shared tile has its coverage cached, or will need it; a fresh one is quicker to scan.
        let blank = |tile: &Rc<Tile>| match Rc::strong_count(tile) {
            1 => tile.is_blank(),
            _ => tile.coverage().bounds.is_none(),
        };
        if self.tiles().values().any(blank) {
            self.tiles_mut().retain(|_, tile| !blank(tile));
        }
    }

    pub fn cropped(&self, region: Rect) -> Cel {
        if self.bounds().is_none_or(|painted| region.encloses(painted)) {
            return self.clone();
        }
        let crop = || Cropper::to(region).crop(self);
        let (known, cropped) = self.0.cropped.get_or_init(|| (region, crop()));
        if *known == region { cropped.clone() } else { crop() }
    }

    pub fn is_coded(&self) -> bool {
        *self.0.coded.get_or_init(|| self.tiles().values().any(|tile| tile.coverage().coded))
    }

    /// With each value but the empty one replaced. `done` keeps equal tiles shared, from one cel to the next.
    pub fn mapped(
        &self,
        done: &mut HashMap<ContentId, Rc<Tile>>,
        mut change: impl FnMut(Color) -> Color,
    ) -> Cel {
        let mapped = |(key, tile): (&Point, &Rc<Tile>)| {
            let new = || Rc::new(tile.mapped(|value| if value.is_empty() { value } else { change(value) }));
            (*key, Rc::clone(done.entry(tile.id()).or_insert_with(new)))
        };
        let mut cel: Cel = self.tiles().iter().map(mapped).collect();
        cel.tidy();
        cel
    }

    /// The pixels of a region that have one of these colours, which are in order.
    pub fn matching(&self, region: Rect, colors: &[Color]) -> Mask {
        let verdict = |coverage: Coverage| coverage.uniform.map(|color| colors.binary_search(&color).is_ok());
        self.select_rows(region, &verdict, &|row| vector::among(row, colors))
    }

    pub fn painted(&self, region: Rect) -> Mask {
        let verdict = |Coverage { painted, .. }| matches!(painted, 0 | TILE_PIXELS).then_some(painted > 0);
        self.select_rows(region, &verdict, &vector::painted)
    }

    pub fn count_painted(&self, region: Rect) -> usize {
        let Some(region) = self.bounds().and_then(|painted| painted.intersect(region)) else { return 0 };
        let of_tile = |key: Point| {
            let tile = self.tile(key)?;
            let part = tile_rect(key).intersect(region)?;
            Some(if part == tile_rect(key) { tile.coverage().painted } else { self.painted(part).count() })
        };
        tile_keys(region).filter_map(of_tile).sum()
    }

    /// `verdict` says whether a whole tile passes, if it can. Otherwise `bits_of` says which pixels do, in a row.
    fn select_rows(
        &self,
        region: Rect,
        verdict: &dyn Fn(Coverage) -> Option<bool>,
        bits_of: &dyn Fn(&[Color]) -> u64,
    ) -> Mask {
        let mut spans: Vec<Span> = Vec::new();
        let keys: Vec<Point> = tile_keys(region).collect();
        for band in keys.chunk_by(|left, right| left.y == right.y) {
            // Neighbours that pass whole are joined.
            let mut parts: Vec<(Rect, Option<&Tile>)> = Vec::new();
            for (part, tile) in
                band.iter().filter_map(|key| Some((tile_rect(*key).intersect(region)?, self.tile(*key))))
            {
                match (verdict(tile.map_or(Coverage::BLANK, |tile| tile.coverage())), parts.last_mut()) {
                    (None, _) => parts.push((part, tile.map(Rc::as_ref))),
                    (Some(false), _) => {}
                    (Some(true), Some((last, None))) if last.right + 1 == part.left => {
                        last.right = part.right
                    }
                    (Some(true), _) => parts.push((part, None)),
                }
            }
            for y in parts.first().into_iter().flat_map(|(part, _)| part.rows()) {
                for (part, tile) in &parts {
                    let span = Span { y, left: part.left, right: part.right };
                    match tile {
                        Some(tile) => Span::push_bits(
                            &mut spans,
                            point(span.left, y),
                            bits_of(&tile.pixels()[tile_range(span)]),
                        ),
                        None => spans.push(span),
                    }
                }
            }
        }
        spans.into()
    }

    /// The keys at which two cels hold different tiles.
    pub fn differing_keys<'a>(&'a self, other: &'a Cel) -> impl Iterator<Item = Point> + 'a {
        let changed = self
            .tiles()
            .iter()
            .filter(|(key, tile)| other.tile(**key).is_none_or(|other| other.id() != tile.id()));
        let added = other.tiles().iter().filter(|(key, _)| self.tile(**key).is_none());
        changed.chain(added).map(|(key, _)| *key)
    }

    /// The pixels at which two cels differ.
    pub fn difference(&self, other: &Cel) -> Mask {
        let blank = Rc::default();
        let mut spans = Vec::new();
        for key in self.differing_keys(other) {
            let [own, other] = [self, other].map(|cel| cel.tile(key).unwrap_or(&blank));
            for (word, y) in differing_bits(own, other).into_iter().zip(0..) {
                Span::push_bits(&mut spans, tile_rect(key).origin() + point(0, y), word);
            }
        }
        spans.into()
    }
}

/// Crops cels to one region. Many share their edge tiles, or are equal, so each is cut once and stays shared.
pub struct Cropper {
    region: Rect,
    cels: HashMap<ContentId, Cel>,
    tiles: HashMap<(Point, ContentId), Cel>,
}

impl Cropper {
    pub fn to(region: Rect) -> Self {
        Self { region, cels: HashMap::new(), tiles: HashMap::new() }
    }

    pub fn crop(&mut self, cel: &Cel) -> Cel {
        // Where a tile reaches past the region its pixels have to be looked at, which is slower.
        let is_inside = |(key, tile): (&Point, &Rc<Tile>)| {
            let whole = tile_rect(*key);
            self.region.encloses(whole)
                || tile
                    .coverage()
                    .bounds
                    .is_none_or(|painted| self.region.encloses(painted.shifted(whole.origin())))
        };
        if cel.tiles().iter().all(is_inside) {
            return cel.clone();
        }
        let crop = |(&key, tile): (&Point, &Rc<Tile>)| {
            let whole = tile_rect(key);
            let kept = tile_rect(key).intersect(self.region)?;
            if kept == whole {
                return Some((key, Rc::clone(tile)));
            }
            let part = self.tiles.entry((key, tile.id())).or_insert_with(|| Cel::from(&cel.image(kept)));
            Some((key, Rc::clone(part.tile(key)?)))
        };
        self.cels.entry(cel.id()).or_insert_with(|| cel.tiles().iter().filter_map(crop).collect()).clone()
    }
}
