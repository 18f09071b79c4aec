//! Runs paint ops on a cel. Each op's pixels are mirrored, wrapped, clipped and filtered, and then written.
//!
//! The work is counted, so that a request past the limit is refused before it takes long.

use super::slicer::share;
use super::{Filter, Ink, Mirror, PaintOp, SampleSource, Stencil, WorkMeter};
use crate::color::{Adjustment, Color};
use crate::document::coverage_mask::{ALL, CoverageMask, is_all};
use crate::document::{Cel, Document, Picture, Place, TILE_PIXELS, tile_keys};
use crate::error::Result;
use crate::geometry::{Mask, Point, Rect, Span, point};
use crate::raster::{Edge, Pattern, connected};
use crate::{ensure, error};
use futures::future::OptionFuture;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// Pixels that one call may look at and write.
pub const MAX_WORK: u64 = 1 << 26;
/// Handling a span costs about as much as this many pixels.
const SPAN_WORK: u64 = 16;
/// Likewise for starting a mark, and for an entry in a cel's map of tiles.
const MARK_WORK: u64 = 64;
const ENTRY_WORK: u64 = 16;
/// A pixel that is worked out by itself takes this much of a slice.
const PIXEL_PACE: u64 = 6;
/// The meter is told of so many pieces at once, and of so many rows of tiles.
const PIECES_IN_A_BATCH: usize = 64;
const BANDS_IN_A_BATCH: usize = 8;

/// What a command may still spend. Memory has its own count: one pixel can cost a copy of its tile.
#[derive(Clone, Copy)]
pub(super) struct PaintBudget {
    work: u64,
    tiles: u64,
}

impl PaintBudget {
    pub fn of(work: u64) -> Self {
        Self { work, tiles: work / TILE_PIXELS as u64 }
    }

    pub fn spent_since(self, earlier: Self) -> u64 {
        earlier.work - self.work
    }

    pub fn spend_on_pixels(&mut self, count: u64) -> Result<()> {
        spend(&mut self.work, count)
    }
}

fn spend(left: &mut u64, amount: u64) -> Result<()> {
    ensure!(
        amount <= *left,
        LimitExceeded,
        "That is more than 2^26 pixels of work. Split it up, or use smaller regions or fewer frames."
    );
    *left -= amount;
    Ok(())
}

#[derive(Clone, Debug, Default)]
pub struct PaintReport {
    /// Writes that fell off the canvas.
    pub clipped: usize,
    /// For each mark, whether it wrote anything in any pass.
    pub wrote: Vec<bool>,
    /// What last stopped the whole of a write.
    pub obstacle: Option<Obstacle>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Obstacle {
    Edge,
    Selection,
    Filter,
    Screen,
    /// The ink changes none of the colours there.
    Unchanged,
}

pub fn conflict(area: Rect) -> error::Error {
    error!(
        Conflict,
        "The person changed {area} after expectedRevision. Read it with `since`, then call again."
    )
    .telling_person("You had drawn there since it last looked.")
}

pub(super) struct Painter<'a> {
    document: &'a Document,
    stencil: &'a Stencil,
    /// With the shares of the command at which this mark starts and ends.
    pub meter: (WorkMeter, [f64; 2]),
    place: Place,
    pub cel: Cel,
    /// What marks look at and wrap around, and how far writes may land.
    canvas: Rect,
    reach: Rect,
    protected: Mask,
    filter: Filter,
    /// What the present mark's writes keep to.
    selection: Option<&'a Mask>,
    pub budget: PaintBudget,
    /// The keys of the tiles that have been written to.
    touched: BTreeSet<Point>,
    pub coverage_mask: CoverageMask,
    pub clipped: usize,
    pub obstacle: Option<Obstacle>,
}

/// A run of pixels to write, and where in the mark their colours come from.
#[derive(Clone, Copy)]
struct Piece {
    target: Span,
    /// The source of the target's leftmost pixel.
    source: Point,
    reversed: bool,
}

impl Piece {
    fn plain(target: Span) -> Piece {
        Piece { target, source: point(target.left, target.y), reversed: false }
    }
    fn narrowed(self, target: Span) -> Piece {
        let skipped = target.left - self.target.left;
        Piece {
            target,
            source: self.source + point(if self.reversed { -skipped } else { skipped }, 0),
            ..self
        }
    }

    fn colors(self, ink: &Ink, mirror: Mirror, row: &mut Vec<Color>) {
        let width = self.target.width() as i32;
        let left = if self.reversed { self.source.x - width + 1 } else { self.source.x };
        let span = Span { y: self.source.y, left, right: left + width - 1 };
        row.clear();
        match ink {
            Ink::Solid(color) | Ink::Screen(color, _) => row.resize(span.width(), *color),
            Ink::Gradient(gradient) => row.extend(span.rect().points().map(|at| gradient.color(at))),
            // The painter works these out from the cel.
            Ink::Adjusted(_) => row.resize(span.width(), Color::EMPTY),
            Ink::Pattern(pattern, first, second) => {
                row.extend(
                    span.rect().points().map(|at| if pattern.takes_second(at) { *second } else { *first }),
                );
            }
            // By where they land, so that the order of writes never decides a colour.
            Ink::Scattered(seed) => {
                let landings = self.target.rect().points().map(|at| mirror.fold(at));
                return row.extend(landings.map(|at| Color::scattered(*seed, at.x, at.y)));
            }
            Ink::Cel(cel) => {
                row.resize(span.width(), Color::EMPTY);
                cel.read(span, row);
            }
        }
        if self.reversed {
            row.reverse();
        }
    }
}

impl<'a> Painter<'a> {
    pub fn new(
        document: &'a Document,
        stencil: &'a Stencil,
        place: Place,
        cel: Cel,
        [canvas, reach]: [Rect; 2],
        protected: Mask,
        mut budget: PaintBudget,
    ) -> Result<Self> {
        budget.spend_on_pixels(
            cel.tiles().len() as u64 * ENTRY_WORK + protected.spans().len() as u64 * SPAN_WORK,
        )?;
        let touched = BTreeSet::new();
        let coverage_mask = CoverageMask::default();
        let filter = Filter::All;
        Ok(Self {
            document,
            stencil,
            meter: Default::default(),
            place,
            cel,
            canvas,
            reach,
            protected,
            filter,
            selection: None,
            budget,
            touched,
            coverage_mask,
            clipped: 0,
            obstacle: None,
        })
    }

    /// Before each of some pieces whose pixels are worked out one by one, which is too slow for one slice.
    fn pace(&self, pieces: &[Piece], index: usize) -> OptionFuture<impl Future<Output = ()>> {
        let (meter, [start, end]) = &self.meter;
        let spend = || {
            let batch = pieces[index..].iter().take(PIECES_IN_A_BATCH);
            let work: u64 = batch.map(|piece| piece.target.width() as u64 * PIXEL_PACE + SPAN_WORK).sum();
            meter.spend(work, start + (end - start) * share(index, pieces.len()))
        };
        index.is_multiple_of(PIECES_IN_A_BATCH).then(spend).into()
    }

    /// For other work, in pixels that are copied or compared.
    async fn spend_on_slice(&self, work: u64) {
        self.meter.0.spend(work, self.meter.1[0]).await;
    }

    fn charge(&mut self, work: u64) -> Result<()> {
        spend(&mut self.budget.work, work)
    }

    fn charge_tiles(&mut self, covered: &CoverageMask) -> Result<()> {
        let before = self.touched.len();
        self.touched.extend(covered.tiles().map(|(key, _)| key));
        spend(&mut self.budget.tiles, (self.touched.len() - before) as u64)
    }

    /// Where writes can land; `None` if `within` misses the canvas.
    fn area(&self) -> Option<Rect> {
        self.canvas.intersect(self.stencil.within.unwrap_or(self.canvas))
    }

    /// The part of a mark's region that it reads. With wrap, art outside `within` would be carried in.
    fn looked_at(&self, region: Option<Rect>) -> Option<Rect> {
        let limit = if self.stencil.wrap { self.area()? } else { self.canvas };
        region.unwrap_or(limit).intersect(limit)
    }

    /// What marks look at, good within `region`.
    fn sampled(&mut self, region: Rect) -> Result<Cel> {
        let (document, place) = (self.document, self.place);
        let stack = match self.stencil.sample {
            SampleSource::Layer(layer) if layer != place.layer => {
                match document.picture(Place { layer, ..place }) {
                    Picture::Colors(cel) => return Ok(cel),
                    picture => picture.into(),
                }
            }
            SampleSource::Own | SampleSource::Layer(_) => return Ok(self.cel.clone()),
            SampleSource::Visible => document.stack_of(place.frame, None, &|other| {
                if other == place { Picture::Colors(self.cel.clone()) } else { document.picture(other) }
            }),
        };
        let lookups = tile_keys(region).count() * stack.0.len() + self.cel.tiles().len();
        self.charge((lookups + document.layers.len()) as u64 * ENTRY_WORK)?;
        let of_picture = |picture: &Picture| {
            tile_keys(region).filter(|key| picture.signature(*key).is_some()).count() as u64
        };
        self.charge(
            stack.0.iter().map(|(picture, ..)| of_picture(picture)).sum::<u64>() * TILE_PIXELS as u64 / 4,
        )?;
        Ok(stack.flatten(region))
    }

    /// Returns how many pixels the tiles in the region have.
    fn charge_search(&mut self, cel: &Cel, region: Rect) -> Result<u64> {
        // A tile is scanned for being of one colour, however little of it is in the region.
        let pixels =
            tile_keys(region).filter(|key| cel.tile(*key).is_some()).count() as u64 * TILE_PIXELS as u64;
        self.charge(region.area().clamp(pixels / 8, pixels) + region.area() / 32)?;
        Ok(pixels)
    }

    /// Whether the mark wrote anything.
    pub async fn mark(&mut self, mark: &PaintOp) -> Result<bool> {
        self.charge(MARK_WORK)?;
        self.selection = self.stencil.selection.as_deref();
        match mark {
            PaintOp::Draw(shape, ink) => {
                self.charge(shape.cost() * SPAN_WORK)?;
                self.write(&shape.mask(), ink).await
            }
            PaintOp::Fill { seed, contiguous, each_side, ink } => {
                let mirror = self.stencil.mirror;
                let none = Mirror::default();
                let (of_seeds, of_writes) = if *each_side { (mirror, none) } else { (none, mirror) };
                let mut found = self.flood(*seed, *contiguous)?;
                for flip in of_seeds.flips().skip(1) {
                    found = found.union(&self.flood(of_seeds.reflect(*seed, flip), *contiguous)?);
                }
                self.write_mirrored(&found, ink, of_writes).await
            }
            PaintOp::Recolor { pairs, region } => {
                let Some(region) = self.looked_at(*region) else { return Ok(false) };
                let fills_empty = pairs.iter().any(|(from, _)| from.is_empty());
                self.charge(pairs.len() as u64 * SPAN_WORK + if fills_empty { region.area() } else { 0 })?;
                let (swaps, cel) = (pairs.iter().copied().collect::<BTreeMap<_, _>>(), self.cel.clone());
                let searched = self.charge_search(&cel, region)?;
                let mask = cel.matching(region, &Vec::from_iter(swaps.keys().copied()));
                self.spend_on_slice(searched).await;
                if let [(_, only)] = pairs[..] {
                    return self.write(&mask, &Ink::Solid(only)).await;
                }
                let mut swapped = Cel::default();
                let mut row = Vec::new();
                for span in mask.spans() {
                    self.spend_on_slice(span.width() as u64 * PIXEL_PACE + SPAN_WORK).await;
                    row.resize(span.width(), Color::EMPTY);
                    cel.read(*span, &mut row);
                    for run in row.chunk_by_mut(|left, right| left == right) {
                        run.fill(swaps.get(&run[0]).copied().unwrap_or(run[0]));
                    }
                    swapped.write(*span, &row);
                }
                self.write(&mask, &Ink::Cel(swapped)).await
            }
            PaintOp::Adjust { adjustment, region } => {
                let Some(region) = self.looked_at(*region) else { return Ok(false) };
                let cel = self.cel.clone();
                let fills_empty = !adjustment.apply(Color::EMPTY).is_empty();
                self.charge_search(&cel, region)?;
                let mask = if fills_empty { region.into() } else { cel.painted(region) };
                self.write(&mask, &Ink::Adjusted(Rc::clone(adjustment))).await
            }
            PaintOp::Trace { edge, region, ink } => {
                let Some(region) = self.looked_at(*region) else { return Ok(false) };
                // An outline that wraps must not land on what is painted at the other side.
                let lap = self.area().filter(|_| self.stencil.wrap);
                let reach =
                    lap.or(region.grown(edge.reach()).intersect(self.canvas.grown(1))).unwrap_or(region);
                let sampled = self.sampled(reach)?;
                self.charge_search(&sampled, reach)?;
                let painted = sampled.painted(reach).clip(self.canvas);
                self.charge(painted.spans().len() as u64 * 3 * SPAN_WORK)?;
                let mut traced = painted.clip(region);
                // An outline or a shadow is of the selected art, and lies beside it.
                if let Some(selection) =
                    self.selection.take_if(|_| matches!(edge, Edge::Outside { .. } | Edge::Shadow(_)))
                {
                    traced = traced.intersect(selection);
                }
                let Some(grid) = self.stencil.tiles_apart else {
                    return self.write(&edge.of(&traced, &painted, lap), ink).await;
                };
                let mut spans = Vec::new();
                for cell in grid.cells_under(&traced).points() {
                    let tile = grid.pixels_of(Rect::between(cell, cell));
                    self.charge(tile.height() as u64 * 8 * SPAN_WORK)?;
                    let [traced, painted] = [&traced, &painted]
                        .map(|mask| Mask::from_iter(tile.spans().flat_map(|span| mask.overlaps(span))));
                    spans.extend(edge.of(&traced, &painted, None).clip(tile).spans());
                }
                self.write(&spans.into(), ink).await
            }
            PaintOp::Clear => {
                for key in std::mem::take(&mut self.cel).tiles().keys() {
                    self.coverage_mask.add_tile(*key, &ALL);
                }
                self.protected.bounds().map_or(Ok(true), |area| Err(conflict(area)))
            }
            PaintOp::Only(filter) => {
                self.filter = *filter;
                Ok(true)
            }
        }
    }

    fn flood(&mut self, seed: Point, contiguous: bool) -> Result<Mask> {
        let Some(area) = self.area() else { return Ok(Mask::default()) };
        let lap = self.stencil.wrap.then_some(area);
        let seed = lap.map_or(seed, |lap| lap.wrap(seed));
        // Most fills are small, so look near the seed before looking at the whole canvas.
        let near = Rect::between(seed, seed).grown(48).intersect(area).filter(|_| contiguous);
        let mut found = Mask::default();
        for window in near.into_iter().chain([area]).filter(|window| window.contains(seed)) {
            let sampled = self.sampled(window)?;
            self.charge_search(&sampled, window)?;
            found = sampled.matching(window, &[sampled.pixel(seed)]);
            if let Some(selection) = &self.stencil.selection {
                found = found.intersect(selection);
            }
            if contiguous {
                found = connected(&found, seed, lap);
            }
            let reach = found.bounds().map(|bounds| bounds.grown(1));
            let crosses_seam = lap.is_some() && reach.is_some_and(|reach| !area.encloses(reach));
            if window == area
                || (!crosses_seam
                    && reach
                        .and_then(|reach| reach.intersect(area))
                        .is_none_or(|reach| window.encloses(reach)))
            {
                break;
            }
        }
        if found.is_empty() {
            self.obstacle = Some(if area.contains(seed) { Obstacle::Selection } else { Obstacle::Edge });
        }
        Ok(found)
    }

    async fn write(&mut self, mask: &Mask, ink: &Ink) -> Result<bool> {
        self.write_mirrored(mask, ink, self.stencil.mirror).await
    }

    async fn write_mirrored(&mut self, mask: &Mask, ink: &Ink, mirror: Mirror) -> Result<bool> {
        let mut pieces = Vec::with_capacity(mask.spans().len());
        let is_plain = !(mirror.left_right || mirror.top_bottom || self.stencil.wrap);
        if is_plain && self.area().zip(mask.bounds()).is_some_and(|(area, bounds)| area.encloses(bounds)) {
            self.charge(mask.spans().iter().map(|span| (span.width() as u64).max(SPAN_WORK)).sum())?;
            pieces.extend(mask.spans().iter().copied().map(Piece::plain));
        } else {
            for span in mask.spans() {
                self.place_span(*span, mirror, &mut pieces)?;
            }
        }
        let landed = !pieces.is_empty();
        if let Some(selection) = self.selection {
            let inside =
                |piece: Piece| selection.overlaps(piece.target).map(move |part| piece.narrowed(part));
            pieces = pieces.into_iter().flat_map(inside).collect();
        }
        let selected = !pieces.is_empty();
        let pieces =
            self.filtered(pieces, if let Ink::Screen(_, level) = ink { Some(*level) } else { None }).await?;
        // Some inks leave pixels alone, so their colours must be worked out to know what they cover.
        let worked_out = match ink {
            Ink::Adjusted(adjustment) => Some(self.adjusted(&pieces, adjustment).await?),
            Ink::Gradient(gradient) if gradient.spares() => Some(self.painted_parts(&pieces, ink).await),
            _ => None,
        };
        let (covered, colors) = match worked_out {
            Some((covered, colors)) => (covered, Some(colors)),
            None => (self.coverage_of(&pieces).await, None),
        };
        let has_written = !covered.is_empty();
        if !has_written && !mask.is_empty() {
            self.obstacle = Some(match self.filter {
                _ if !landed => Obstacle::Edge,
                _ if !selected => Obstacle::Selection,
                _ if matches!(ink, Ink::Adjusted(_)) && !pieces.is_empty() => Obstacle::Unchanged,
                Filter::All => Obstacle::Screen,
                _ => Obstacle::Filter,
            });
        }
        if !self.protected.is_empty() {
            let overlaps = covered.spans().flat_map(|span| self.protected.overlaps(span));
            if let Some(area) = Rect::around(overlaps.map(Span::rect)) {
                return Err(conflict(area));
            }
        }
        self.charge_tiles(&covered)?;
        for (key, bits) in covered.tiles() {
            self.coverage_mask.add_tile(key, bits);
        }
        let source = match ink {
            Ink::Cel(source) if is_plain => Some(source),
            _ => colors.as_ref(),
        };
        match (ink, source) {
            (Ink::Solid(color), _) => {
                self.write_tiles(covered, |cel, part| cel.fill_coverage_mask(part, *color)).await
            }
            (_, Some(source)) => {
                self.write_tiles(covered, |cel, part| cel.copy_coverage_mask(source, part)).await
            }
            _ => {
                let mut row = Vec::new();
                for (index, piece) in pieces.iter().enumerate() {
                    self.pace(&pieces, index).await;
                    piece.colors(ink, self.stencil.mirror, &mut row);
                    self.cel.write(piece.target, &row);
                }
            }
        }
        Ok(has_written)
    }

    async fn write_tiles(&mut self, covered: CoverageMask, write: impl Fn(&mut Cel, &CoverageMask)) {
        for part in covered.into_parts(BANDS_IN_A_BATCH) {
            // A tile that is covered whole is shared, and any other is copied.
            let copied = part.tiles().filter(|(_, bits)| !is_all(bits)).count();
            self.spend_on_slice(2 * (copied * TILE_PIXELS) as u64).await;
            write(&mut self.cel, &part);
        }
    }

    /// Mirrors a span and brings each copy onto the canvas.
    fn place_span(&mut self, span: Span, mirror: Mirror, pieces: &mut Vec<Piece>) -> Result<()> {
        // Each half is written with its reflection, so a span that crosses the axis comes out symmetric.
        let middle = if mirror.left_right { mirror.doubled_axis.x.div_euclid(2) } else { span.right };
        for half in [span.cut(span.left, middle), span.cut(middle + 1, span.right)].into_iter().flatten() {
            for flip in mirror.flips() {
                let source = point(if flip.0 { half.right } else { half.left }, half.y);
                let start = mirror.reflect(source, flip);
                let target = Span { y: start.y, left: start.x, right: start.x + half.right - half.left };
                let first = pieces.len();
                self.land(Piece { target, source, reversed: flip.0 }, pieces);
                let landed: usize = pieces[first..].iter().map(|piece| piece.target.width()).sum();
                self.charge((landed as u64).max(SPAN_WORK))?;
            }
        }
        Ok(())
    }

    fn land(&mut self, piece: Piece, pieces: &mut Vec<Piece>) {
        let span = piece.target;
        if let Some(area) = self.area().filter(|_| self.stencil.wrap) {
            // Later writes win, so only the last lap around the area counts.
            let mut left = span.left.max(span.right - area.width() + 1);
            while left <= span.right {
                let start = area.wrap(point(left, span.y));
                let right = span.right.min(left + area.right - start.x);
                let target = Span { y: start.y, left: start.x, right: start.x + right - left };
                pieces.push(Piece { target, ..piece.narrowed(Span { left, right, ..span }) });
                left = right + 1;
            }
        } else if let Some(wanted) = self.stencil.within.map_or(Some(span), |within| span.clip(within)) {
            let landed = wanted.clip(self.reach);
            self.clipped = self.clipped.saturating_add(wanted.width() - landed.map_or(0, Span::width));
            pieces.extend(landed.map(|target| piece.narrowed(target)));
        }
    }

    /// The pixels that an adjustment changes, and their new colours.
    async fn adjusted(&mut self, pieces: &[Piece], adjustment: &Adjustment) -> Result<(CoverageMask, Cel)> {
        let (mut covered, mut colors) = (CoverageMask::default(), Cel::default());
        let mut runs = Vec::new();
        let mut lookups = 0;
        // Pixel art has few colours, and this holds the latest for each of their hashes.
        let mut known = [(Color::EMPTY, adjustment.apply(Color::EMPTY)); 256];
        let (mut row, mut changes) = (Vec::new(), Vec::new());
        for (index, &Piece { target, .. }) in pieces.iter().enumerate() {
            self.pace(pieces, index).await;
            row.resize(target.width(), Color::EMPTY);
            self.cel.read(target, &mut row);
            changes.clear();
            for color in &mut row {
                let slot = &mut known[color
                    .channels()
                    .into_iter()
                    .fold(0_u8, |all, channel| all.rotate_left(3) ^ channel)
                    as usize];
                if slot.0 != *color {
                    (*slot, lookups) = ((*color, adjustment.apply(*color)), lookups + 1);
                }
                changes.push(std::mem::replace(color, slot.1) != slot.1);
            }
            self.charge(std::mem::take(&mut lookups) * adjustment.cost() / 16)?;
            colors.write(target, &row);
            Span::push_runs(&mut runs, target.rect().origin(), &changes, |changes| *changes);
            self.cover(&mut covered, &mut runs).await;
        }
        Ok((covered, colors))
    }

    /// The pixels that an ink has a colour for, and those colours.
    async fn painted_parts(&self, pieces: &[Piece], ink: &Ink) -> (CoverageMask, Cel) {
        let (mut covered, mut colors) = (CoverageMask::default(), Cel::default());
        let (mut row, mut earlier, mut runs) = (Vec::new(), Vec::new(), Vec::new());
        for (index, piece) in pieces.iter().enumerate() {
            self.pace(pieces, index).await;
            piece.colors(ink, self.stencil.mirror, &mut row);
            Span::push_runs(&mut runs, piece.target.rect().origin(), &row, |color| !color.is_empty());
            self.cover(&mut covered, &mut runs).await;
            // A mirrored piece can land on an earlier one, which stays where this one has no colour.
            earlier.resize(row.len(), Color::EMPTY);
            colors.read(piece.target, &mut earlier);
            for (color, earlier) in row.iter_mut().zip(&earlier).filter(|(color, _)| color.is_empty()) {
                *color = *earlier;
            }
            colors.write(piece.target, &row);
        }
        (covered, colors)
    }

    /// Moves a row's runs into a mask. A dithered row has thousands.
    async fn cover(&self, covered: &mut CoverageMask, runs: &mut Vec<Span>) {
        self.spend_on_slice(runs.len() as u64 * SPAN_WORK).await;
        runs.drain(..).for_each(|run| covered.add(run));
    }

    async fn coverage_of(&self, pieces: &[Piece]) -> CoverageMask {
        let mut covered = CoverageMask::default();
        for batch in pieces.chunks(PIECES_IN_A_BATCH) {
            self.spend_on_slice(batch.len() as u64 * SPAN_WORK).await;
            batch.iter().for_each(|piece| covered.add(piece.target));
        }
        covered
    }

    async fn filtered(&mut self, pieces: Vec<Piece>, screen: Option<i32>) -> Result<Vec<Piece>> {
        let region = Rect::around(pieces.iter().map(|piece| piece.target.rect()));
        let Some(region) = region.filter(|_| screen.is_some() || self.filter != Filter::All) else {
            return Ok(pieces);
        };
        let sampled = self.sampled(region)?;
        let (mut kept, mut row, mut runs) = (Vec::new(), Vec::new(), Vec::new());
        for (index, piece) in pieces.iter().enumerate() {
            self.pace(&pieces, index).await;
            row.resize(piece.target.width(), Color::EMPTY);
            sampled.read(piece.target, &mut row);
            let passes = |(at, color): (Point, &Color)| {
                let allowed = match self.filter {
                    Filter::All => true,
                    Filter::Painted => !color.is_empty(),
                    Filter::Color(wanted) => *color == wanted,
                };
                allowed && screen.is_none_or(|level| Pattern::rank(self.stencil.mirror.fold(at)) < level)
            };
            let passing: Vec<bool> = piece.target.rect().points().zip(&row).map(passes).collect();
            Span::push_runs(&mut runs, piece.target.rect().origin(), &passing, |passes| *passes);
            self.charge(runs.len().saturating_sub(1) as u64 * SPAN_WORK / 2)?;
            kept.extend(runs.drain(..).map(|run| piece.narrowed(run)));
        }
        Ok(kept)
    }
}
