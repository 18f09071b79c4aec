//! Pixels lifted out of a cel, with the shape that was lifted.

use super::resample::{PIXEL_WORK, resample};
use super::slicer::share;
use super::{Ink, Paint, PaintOp, Pass, Stencil, WorkMeter, painting};
use crate::color::{Color, vector};
use crate::document::{Cel, Document, Image, MAX_SIDE, PlacedTile, tile_keys, tile_rect};
use crate::ensure;
use crate::error::Result;
use crate::geometry::{Mask, Placement, Point, Rect, Span, point};
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Motion {
    Shift(Point),
    FlipLeftRight,
    FlipTopBottom,
    /// A quarter turn clockwise that keeps the top-left.
    Rotate,
}

impl Motion {
    pub fn what(self) -> &'static str {
        match self {
            Self::Shift(_) => "move",
            Self::FlipLeftRight | Self::FlipTopBottom => "flip",
            Self::Rotate => "rotation",
        }
    }

    /// What it makes of a tile in a cell that it takes along.
    pub(super) fn of_tile(self, tile: PlacedTile) -> PlacedTile {
        match self {
            Self::Shift(_) => tile,
            Self::FlipLeftRight => PlacedTile { flip_x: !tile.flip_x, ..tile },
            Self::FlipTopBottom => PlacedTile { flip_y: !tile.flip_y, ..tile },
            Self::Rotate => PlacedTile {
                flip_diagonal: !tile.flip_diagonal,
                flip_x: !tile.flip_y,
                flip_y: tile.flip_x,
                ..tile
            },
        }
    }

    fn carry(self, at: Point, frame: Rect) -> Point {
        match self {
            Self::Shift(offset) => at + offset,
            Self::FlipLeftRight => point(frame.left + frame.right - at.x, at.y),
            Self::FlipTopBottom => point(at.x, frame.top + frame.bottom - at.y),
            Self::Rotate => frame.origin() + point(frame.bottom - at.y, at.x - frame.left),
        }
    }

    fn carry_rect(self, rect: Rect, frame: Rect) -> Rect {
        Rect::between(self.carry(rect.origin(), frame), self.carry(point(rect.right, rect.bottom), frame))
    }

    /// The rectangle that is carried onto this one.
    fn carry_back(self, rect: Rect, frame: Rect) -> Rect {
        let back = |at: Point| match self {
            Self::Shift(offset) => at - offset,
            Self::FlipLeftRight | Self::FlipTopBottom => self.carry(at, frame),
            Self::Rotate => point(frame.left + at.y - frame.top, frame.bottom - (at.x - frame.left)),
        };
        Rect::between(back(rect.origin()), back(point(rect.right, rect.bottom)))
    }

    fn carry_mask(self, mask: &Mask, frame: Rect) -> Mask {
        if self != Self::Rotate {
            let carry = |span: &Span| self.carry_rect(span.rect(), frame);
            return mask
                .spans()
                .iter()
                .map(carry)
                .map(|row| Span { y: row.top, left: row.left, right: row.right })
                .collect();
        }
        // Columns become rows: pair each pixel that starts a column's run with the one that ends it.
        let ends = [1, -1].map(|y| mask.subtract(&mask.shifted(point(0, y))));
        let [tops, bottoms] = ends.map(|end| {
            let mut points: Vec<Point> = end.points().collect();
            points.sort_unstable();
            points
        });
        let row = |(top, bottom): (Point, Point)| {
            let (left, right) = (self.carry(bottom, frame), self.carry(top, frame));
            Span { y: left.y, left: left.x, right: right.x }
        };
        tops.into_iter().zip(bottoms).map(row).collect()
    }
}

#[derive(Clone, Debug)]
pub struct Clip {
    pub mask: Rc<Mask>,
    /// Empty outside the mask.
    pub cel: Cel,
}

impl From<&Image> for Clip {
    fn from(image: &Image) -> Self {
        Self { mask: Rc::new(image.bounds.into()), cel: image.into() }
    }
}

impl Clip {
    pub fn of(source: &Cel, mask: Rc<Mask>) -> Self {
        let mut cel = Cel::default();
        if let Some(painted) = source.bounds() {
            cel.copy_from(source, &mask.clip(painted));
        }
        Self { mask, cel }
    }

    /// With any palette entries as their colours, for use outside the document or by how they look.
    pub fn in_colors(&self, palette: &[Color]) -> Self {
        if !self.cel.is_coded() {
            return self.clone();
        }
        let cel = self.cel.mapped(&mut Default::default(), |value| value.looked_up(palette));
        Self { mask: Rc::clone(&self.mask), cel }
    }

    /// Turning and squashing find the art's lines by their lightness, so they need colours.
    pub(super) fn for_placing(&self, placement: &Placement, palette: &[Color]) -> Self {
        if placement.is_turned() || placement.is_squashed() { self.in_colors(palette) } else { self.clone() }
    }

    pub fn painted(&self) -> Mask {
        self.cel.bounds().map(|bounds| self.cel.painted(bounds)).unwrap_or_default()
    }

    pub fn count_painted(&self) -> u64 {
        self.cel.bounds().map_or(0, |bounds| self.cel.count_painted(bounds) as u64)
    }

    /// Paints the clip where it is. Its empty pixels leave the target alone.
    pub fn stamp(&self) -> PaintOp {
        PaintOp::Draw(self.painted().into(), Ink::Cel(self.cel.clone()))
    }

    /// Where the clip lands when the canvas repeats in every direction.
    pub fn wrapped(&self, canvas: Rect) -> Result<Clip> {
        if self.mask.bounds().is_none_or(|bounds| canvas.encloses(bounds)) {
            return Ok(self.clone());
        }
        let scratch = Document::new("", canvas);
        let place = scratch.first_place();
        let passes = vec![Pass::new(place, vec![self.stamp()])];
        let paint = Paint { passes, stencil: Stencil { wrap: true, ..Stencil::default() } };
        let scratch = painting::sketch(scratch, &paint)?;
        Ok(Clip { mask: Rc::new(self.mask.wrapped(canvas)), cel: scratch.cel(place) })
    }

    /// The reverse: a clip that lies across the canvas's seams, in one piece.
    pub fn joined(&self, canvas: Rect) -> Result<Clip> {
        let spans = self.mask.spans().iter();
        let columns: Mask = spans.clone().map(|span| Span { y: 0, ..*span }).collect();
        let rows: Mask = spans.map(|span| Span::at(point(span.y, 0))).collect();
        // If it touches both sides, it starts after its widest gap.
        let start = |runs: Mask, first: i32, last: i32| {
            let touches = runs.contains(point(first, 0)) && runs.contains(point(last, 0));
            let widest = runs.spans().windows(2).max_by_key(|pair| pair[1].left - pair[0].right);
            widest.filter(|_| touches).map_or(first, |pair| pair[1].left)
        };
        let corner = point(start(columns, canvas.left, canvas.right), start(rows, canvas.top, canvas.bottom));
        self.wrapped(canvas.shifted(corner - canvas.origin()))
    }

    /// Refuses a placement that has nothing in it, or more than a canvas holds.
    pub fn check(placement: &Placement) -> Result<Rect> {
        ensure!(
            !placement.size.contains(&0),
            InvalidInput,
            "A size of 0 would leave nothing. The least is 1."
        );
        let bounds = placement.bounds_of(placement.frame);
        for (width, height) in [placement.frame, bounds].map(|rect| (rect.width(), rect.height())) {
            ensure!(
                width.max(height) <= MAX_SIDE,
                LimitExceeded,
                "{width}×{height} is too large to transform: the most is {MAX_SIDE} a side."
            );
        }
        ensure!(bounds.within_limit(), LimitExceeded, "That would land too far from the canvas.");
        Ok(bounds)
    }

    /// Only the painted pixels, for a preview. `is_fine` is as in [`resample`].
    pub async fn sketched(&self, placement: &Placement, is_fine: bool, meter: &WorkMeter) -> Result<Clip> {
        Self::check(placement)?;
        let Some(painted) = self.cel.bounds() else {
            return Ok(Clip { mask: Rc::default(), cel: Cel::default() });
        };
        let image = resample(&self.cel.image(painted), placement, is_fine, meter).await;
        Ok(Clip { mask: Rc::new(image.painted()), cel: Cel::from(&image) })
    }

    pub async fn placed(&self, placement: &Placement, meter: &WorkMeter) -> Result<Clip> {
        let bounds = Self::check(placement)?;
        let sources = placement.sources();
        let mut spans = Vec::new();
        for (done, y) in bounds.rows().enumerate() {
            // Resampling is the other nine tenths.
            meter
                .spend(bounds.width() as u64 * PIXEL_WORK, share(done, bounds.height() as usize) / 10.0)
                .await;
            let inside: Vec<bool> =
                bounds.columns().map(|x| self.mask.contains(Point::under(sources(point(x, y))))).collect();
            Span::push_runs(&mut spans, point(bounds.left, y), &inside, |inside| *inside);
        }
        let art = self.sketched(placement, true, meter).await?;
        spans.extend(art.mask.spans());
        // Shrinking may miss every pixel, and a selection is never empty.
        let middle = spans.is_empty().then(|| Span::at(Point::under(bounds.centre())));
        spans.extend(middle);
        Ok(Clip { mask: Rc::new(spans.into()), cel: art.cel })
    }

    pub fn moved(&self, motion: Motion) -> Clip {
        self.mask.bounds().map_or_else(|| self.clone(), |frame| self.moved_in(frame, motion))
    }

    /// Flips and turns are of this rectangle.
    pub fn moved_in(&self, frame: Rect, motion: Motion) -> Clip {
        let moved = |source: Image| match motion {
            Motion::Shift(offset) => {
                let origin = source.bounds.origin() + offset;
                source.placed(origin)
            }
            Motion::FlipLeftRight | Motion::FlipTopBottom => {
                let origin = motion.carry_rect(source.bounds, frame).origin();
                let width = source.bounds.width() as usize;
                let mut target = source.placed(origin);
                if motion == Motion::FlipTopBottom {
                    vector::reverse(&mut target.pixels);
                }
                target.pixels.chunks_mut(width).for_each(vector::reverse);
                target
            }
            Motion::Rotate => {
                let width = source.bounds.width();
                let mut target = Image::blank(motion.carry_rect(source.bounds, frame));
                vector::turn(&source.pixels, width as usize, &mut target.pixels);
                target
            }
        };
        // A part at a time stays in the processor's cache. Each fills one of the target's tiles.
        let painted = self.cel.bounds().map(|painted| motion.carry_rect(painted, frame));
        let tile_at = |key: Point| {
            let source = motion.carry_back(tile_rect(key).intersect(painted?)?, frame);
            tile_keys(source).any(|key| self.cel.tile(key).is_some()).then_some(())?;
            Some((key, Rc::clone(Cel::from(&moved(self.cel.image(source))).tile(key)?)))
        };
        let cel = painted.into_iter().flat_map(tile_keys).filter_map(tile_at).collect();
        Clip { mask: Rc::new(motion.carry_mask(&self.mask, frame)), cel }
    }
}
