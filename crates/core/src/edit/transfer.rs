//! A move, flip, turn or scaling of selected pixels, as data that a change can carry.

use super::change::{ChangeId, Write};
use super::selection::all_of;
use super::{Clip, FloatingPixels, Motion, Paint, PaintOp, Pass, Selection, Stencil, WorkMeter, painting};
use crate::color::Color;
use crate::document::{ContentId, Cropper, Document, Grid, Place, PlacedTile};
use crate::error::Result;
use crate::geometry::{COORDINATE_LIMIT, Mask, Placement, Point, Rect};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::rc::Rc;

/// More than the runs of any selection that is worth running again.
const MAX_SPANS: usize = 1 << 22;

/// What becomes of the pixels on their way.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum TransferKind {
    /// Flips and turns are of `frame`, and are followed by a shift.
    Moved {
        motion: Motion,
        frame: Rect,
        then: Point,
    },
    /// Likewise for the cells of a tilemap, whose tiles flip and turn with them.
    Cells {
        motion: Motion,
        frame: Rect,
        then: Point,
    },
    Placed(Placement),
}

impl TransferKind {
    /// In the units of what is carried.
    pub fn moved(carried: &FloatingPixels, motion: Motion, frame: Rect, then: Point) -> Self {
        if carried.cells.is_some() {
            Self::Cells { motion, frame, then }
        } else {
            Self::Moved { motion, frame, then }
        }
    }

    pub async fn of(self, clip: &Clip, palette: &[Color], meter: &WorkMeter) -> Result<Clip> {
        match self {
            Self::Moved { motion, frame, then } | Self::Cells { motion, frame, then } => {
                let mut moved = clip.moved_in(frame, motion);
                if matches!(self, Self::Cells { .. }) {
                    moved.cel = moved
                        .cel
                        .mapped(&mut HashMap::new(), |value| motion.of_tile(PlacedTile::of(value)).value());
                }
                if then != Point::default() {
                    moved = moved.moved(Motion::Shift(then));
                }
                meter.spend((moved.cel.tiles().len() * crate::document::TILE_PIXELS) as u64, 0.0).await;
                Ok(moved)
            }
            Self::Placed(placement) => clip.for_placing(&placement, palette).placed(&placement, meter).await,
        }
    }

    fn is_valid(self) -> bool {
        let is_near = |offset: Point| {
            offset.x.unsigned_abs().max(offset.y.unsigned_abs()) <= 4 * COORDINATE_LIMIT as u32
        };
        match self {
            Self::Moved { motion, frame, then } | Self::Cells { motion, frame, then } => {
                let shift = if let Motion::Shift(offset) = motion { offset } else { then };
                frame.within_limit() && is_near(shift) && is_near(then)
            }
            Self::Placed(placement) => placement.is_valid(),
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Transfer {
    /// The marquee, which has few rectangles where it has many rows.
    area: Vec<Rect>,
    /// Around where the pixels were and where they landed. `None` if they are all of the cel, with no marquee.
    reach: Option<Rect>,
    /// Whether those count the cells of a tilemap.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    in_cells: bool,
    /// From which place to which.
    routes: Vec<[Place; 2]>,
    /// `None` if they are only taken away.
    way: Option<TransferKind>,
    /// The step that put them down, if they have floated since.
    pub(super) continues: Option<ChangeId>,
    /// Whether they start from what they were before they were first transformed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reshapes: bool,
    /// Whether they are first put together across the seams of tiled mode.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub joins: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub wraps: bool,
    /// Whether what lands past the edge of the canvas is kept.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub overflows: bool,
    /// Whether they go on floating on every route, and not only on the first.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    all_float: bool,
}

/// Pixels on their way, as in [`FloatingPixels`].
struct MovedPixels {
    clip: Clip,
    shaped: Option<(Clip, Placement)>,
}

pub(super) fn rectangles(mask: &Mask) -> Vec<Rect> {
    let mut rectangles: Vec<Rect> = Vec::new();
    for span in mask.spans() {
        match rectangles.last_mut() {
            Some(last) if (last.left, last.right, last.bottom + 1) == (span.left, span.right, span.y) => {
                last.bottom += 1
            }
            _ => rectangles.push(span.rect()),
        }
    }
    rectangles
}

impl Transfer {
    /// `landing` is how the pixels go, and what they are then.
    pub fn of(
        carried: &FloatingPixels,
        routes: Vec<[Place; 2]>,
        landing: Option<(TransferKind, &Clip)>,
    ) -> Self {
        let masks = [&carried.clip].into_iter().chain(landing.map(|(_, clip)| clip));
        Self {
            area: rectangles(&carried.clip.mask),
            reach: Rect::around(masks.filter_map(|clip| clip.mask.bounds())),
            in_cells: carried.cells.is_some(),
            routes,
            way: landing.map(|(way, _)| way),
            continues: carried.step,
            ..Self::default()
        }
    }

    /// Adds cels whose pixels go the same way, each within its own.
    pub(super) fn take_along(&mut self, places: impl Iterator<Item = Place>) {
        self.routes.extend(places.map(|place| [place; 2]));
        self.all_float = self.routes.len() > 1;
    }

    /// For all of a cel, also what its author did not see in it.
    pub(super) fn of_whole_cel(self) -> Self {
        Self { reach: None, ..self }
    }

    pub(super) fn inputs(&self, document: &Document) -> Vec<ContentId> {
        let reach = self.reach.filter(|reach| !self.wraps && reach.within_limit());
        let mut cropper = Cropper::to(reach.unwrap_or(document.reach()));
        let id = |place: &Place| match document.tilemap(*place).filter(|_| !self.in_cells) {
            Some(map) => map.signature(reach.unwrap_or(document.bounds)).unwrap_or_default(),
            None => cropper.crop(&document.cel(*place)).id(),
        };
        self.routes.iter().flatten().map(id).collect()
    }

    /// `None` if it came from a peer and is no selection.
    fn marquee(&self) -> Option<Mask> {
        self.area.iter().all(|rect| rect.within_limit()).then_some(())?;
        (self.area.iter().map(|rect| rect.height() as usize).sum::<usize>() <= MAX_SPANS).then_some(())?;
        Some(self.area.iter().flat_map(|rect| rect.spans()).collect())
    }

    /// What floated after a step that put pixels down from elsewhere, such as a paste, which this transfer continues.
    /// `write` is `None` if that step has been taken back.
    pub(super) fn pasted(&self, [before, after]: [&Document; 2], write: Option<&Write>) -> Option<Selection> {
        let [place, _] = *self.routes.first()?;
        let mut clip = Clip { mask: Rc::new(self.marquee()?), cel: Default::default() };
        let cells = self.grid(after, place);
        clip.cel.copy_coverage_mask(
            &all_of(after, place, cells),
            &write.map(Write::coverage_mask).unwrap_or_default(),
        );
        Some(Selection::around(FloatingPixels::put_down(
            clip,
            all_of(before, place, cells),
            after,
            place,
            cells,
        )))
    }

    fn grid(&self, document: &Document, place: Place) -> Option<Grid> {
        document.tilemap(place).filter(|_| self.in_cells).map(|map| map.grid)
    }

    pub(super) fn is_on_tiles(&self, document: &Document) -> bool {
        self.first_source().is_some_and(|place| document.tilemap(place).is_some())
    }

    pub(super) fn first_source(&self) -> Option<Place> {
        self.routes.first().map(|[from, _]| *from)
    }

    fn selection_at(
        &self,
        document: &Document,
        place: Place,
        floating: Option<&Selection>,
    ) -> Option<Selection> {
        let marquee = self.marquee()?;
        let painted = document.whole_picture(place).bounds().filter(|_| self.reach.is_none() && !self.wraps);
        let mask = painted.map_or_else(|| marquee.clone(), |painted| marquee.union(&painted.into()));
        match floating
            .filter(|selection| selection.floats_at(place))
            .and_then(|selection| selection.floating.as_ref())
        {
            Some(carried) => {
                floating.filter(|_| self.reach.is_none() || *carried.clip.mask == marquee).cloned()
            }
            None => Selection::of(match self.grid(document, place) {
                Some(grid) => grid.pixels_under(&mask.clip(grid.cells_of(document.bounds))),
                None => mask,
            }),
        }
    }

    /// What it picks up at a place, and what becomes of that unless it is only taken away.
    fn sent(
        &self,
        document: &Document,
        from: Place,
        floating: Option<&Selection>,
    ) -> Option<(FloatingPixels, Option<MovedPixels>)> {
        let selection = self.selection_at(document, from, floating)?;
        let carried = Some(selection.pick_up(document, from))
            .filter(|carried| carried.cells.is_some() == self.in_cells)?;
        let Some(way) = self.way else { return Some((carried, None)) };
        let shaped = selection.floating_at(from).and_then(|floating| floating.shaped.clone());
        let source = match &shaped {
            Some((original, _)) if self.reshapes => original.clone(),
            _ if self.joins => carried.clip.joined(carried.canvas(document)).ok()?,
            _ => carried.clip.clone(),
        };
        let clip = WorkMeter::at_once(async |meter| way.of(&source, &document.palette, meter).await).ok()?;
        let shaped =
            if let TransferKind::Placed(placement) = way { Some((source, placement)) } else { shaped };
        Some((carried, Some(MovedPixels { clip, shaped })))
    }

    /// The document after it, and what floats on its first route. The pixels of a tilemap are shared by all the cells
    /// with the same tile, so moving others than its author saw has no one right answer.
    pub(super) fn run(
        &self,
        document: &Document,
        floating: Option<&Selection>,
    ) -> Option<(Document, Option<Selection>)> {
        let is_plain = |place: &Place| {
            document.layer(place.layer).is_ok_and(|layer| layer.tileset().is_some() == self.in_cells)
        };
        let is_resumed =
            floating.is_some_and(|floating| self.first_source().is_some_and(|at| floating.floats_at(at)));
        let is_sound =
            self.routes.iter().flatten().all(is_plain) && self.way.is_none_or(TransferKind::is_valid);
        (is_sound && is_resumed == self.continues.is_some()).then_some(())?;
        let mut leaving = Vec::new();
        let mut landing = Vec::new();
        let mut moved = Vec::new();
        // Copied frames share their cels, and stay shared if they get the same marks.
        let mut done: HashMap<_, [Rc<[PaintOp]>; 2]> = HashMap::new();
        for &[from, to] in &self.routes {
            let floats = self.all_float || floating.is_some_and(|floating| floating.floats_at(from));
            let likeness = (document.cel(from).id(), floats.then_some(from));
            if let Entry::Vacant(vacant) = done.entry(likeness) {
                let (carried, sent) = self.sent(document, from, floating)?;
                vacant.insert([
                    carried.leave(document).marks,
                    sent.iter().map(|sent| sent.clip.stamp()).collect(),
                ]);
                let sent = sent.filter(|_| moved.is_empty() || self.all_float);
                moved.extend(sent.map(|sent| (sent, carried.under_landing(document, to), to)));
            }
            let [taking, putting] = &done[&likeness];
            leaving.push(Pass::sharing(from, taking).overflowing());
            landing.push(Pass { overflows: self.overflows, ..Pass::sharing(to, putting) });
        }
        let stencil = Stencil { wrap: self.wraps, in_cells: self.in_cells, ..Stencil::default() };
        let after =
            painting::sketch(document.clone(), &Paint { passes: [leaving, landing].concat(), stencil })
                .ok()?;
        let land = |(MovedPixels { clip, shaped }, under, place)| {
            let cells = self.grid(document, place);
            let canvas = cells.map_or(document.bounds, |grid| grid.cells_of(document.bounds));
            let clip = if self.wraps { clip.wrapped(canvas).ok()? } else { clip };
            Some(FloatingPixels { shaped, ..FloatingPixels::put_down(clip, under, &after, place, cells) })
        };
        let mut landed = moved.into_iter().map(land).collect::<Option<Vec<_>>>()?.into_iter();
        let first = landed.next().map(|first| FloatingPixels { others: landed.collect(), ..first });
        Some((after, first.map(Selection::around)))
    }
}
