//! The session's selection, and moving, turning and putting down its pixels.

use super::range::Followers;
use super::replay::ReplayOutcome;
use super::{
    Actor, CelEdit, Clip, Clipboard, Command, FloatingPixels, Motion, Outcome, Paint, Pass, Request,
    Selection, Session, Stencil, StructureEdit, Transfer, TransferKind,
};
use crate::document::Place;
use crate::error::Result;
use crate::geometry::{Mask, Point, Rect, point};
use crate::{ensure, error};
use std::rc::Rc;

/// How many moves back undo brings the marquee along.
const REMEMBERED_MOVES: usize = 64;

impl Session {
    pub fn selection_mask(&self) -> Option<Rc<Mask>> {
        self.selection.as_ref().map(|selection| Rc::clone(&selection.mask))
    }

    /// The canvas, if what the person sends past one side comes in at the other.
    pub fn lap(&self) -> Option<Rect> {
        self.tiled.then_some(self.document().bounds)
    }

    /// The pixels of the canvas that the person means by a shape.
    pub fn on_canvas(&self, mask: &Mask) -> Mask {
        self.lap().map_or_else(|| mask.clip(self.document().bounds), |lap| mask.wrapped(lap))
    }

    /// Undo brings back the selection that this replaces. One that was moved comes back with its move.
    pub fn select(&mut self, mask: &Mask) {
        let old = self
            .selection
            .clone()
            .filter(|old| !old.rests_at(self.document(), self.place) || !self.has_just_moved());
        self.replace_selection(mask);
        if let Some(old) = old.filter(|old| Some(&old.mask) != self.selection_mask().as_ref()) {
            self.lost.push_back((self.latest_step(), old));
            self.lost.drain(..self.lost.len().saturating_sub(REMEMBERED_MOVES));
        }
    }

    pub fn replace_selection(&mut self, mask: &Mask) {
        self.selection = Selection::of(mask.clip(self.document().bounds));
        self.drifting = None;
    }

    fn latest_step(&self) -> Option<u64> {
        self.editor.history().undoable().back().map(|step| step.id)
    }

    fn has_just_moved(&self) -> bool {
        self.moves.iter().any(|(id, _)| Some(*id) == self.latest_step())
    }

    /// Whether a selection was lost after the step that undo would take back.
    pub fn has_lost_selection(&self) -> bool {
        self.lost.back().is_some_and(|(step, _)| *step == self.latest_step())
    }

    pub fn bring_back_selection(&mut self) {
        self.selection = self.lost.pop_back().map(|(_, selection)| selection);
    }

    pub(super) fn landed(&mut self) -> Option<&mut FloatingPixels> {
        self.selection.as_mut()?.floating.as_mut().map(Rc::make_mut)
    }

    /// Keeps the marquee, but forgets what its pixels cover.
    pub fn settle_selection(&mut self) {
        if let Some(mask) = self.selection_mask() {
            self.replace_selection(&mask);
        }
    }

    /// What floats, and what lies under it, may have come from a step that has since been taken back or brought back.
    pub(super) fn refresh_floating(&mut self) {
        let replay = &self.editor.history().replay;
        for selection in self.selection.iter_mut().chain(&mut self.drifting) {
            let Some(old) = selection.floating.clone() else { continue };
            let Some(index) = old.step.and_then(|step| replay.position(step)) else { continue };
            let Some(new) = replay.refreshed(index, &old) else { continue };
            let is_replayed = replay.steps[index].fate != ReplayOutcome::AsMade;
            let placement = old.shaped.as_ref().map(|(_, placement)| *placement);
            let shaped = new.shaped.clone().map(|(original, _)| original).zip(placement);
            let FloatingPixels { pivot, flipped_in, hides_art, step, .. } = *old;
            *selection = Selection::around(FloatingPixels {
                pivot,
                flipped_in,
                hides_art,
                step,
                shaped,
                is_replayed,
                ..new
            });
        }
    }

    /// The size of the selection, in one piece where it lies across a seam.
    pub fn size_of(&self, marquee: &Rc<Mask>) -> Option<[i32; 2]> {
        let whole = self.in_one_piece(Clip { mask: Rc::clone(marquee), cel: Default::default() }).ok()?;
        whole.mask.bounds().map(|bounds| [bounds.width(), bounds.height()])
    }

    pub(super) fn floats_over_art(&self) -> bool {
        let drifting =
            self.drifting.as_ref().filter(|drifting| drifting.rests_at(self.document(), self.place));
        self.selection
            .as_ref()
            .or(drifting)
            .and_then(|selection| selection.floating.as_ref())
            .is_some_and(|carried| carried.hides_art)
    }

    /// Whether all of the canvas is selected, which stands for all of a cel, with what lies beyond the canvas.
    pub fn has_selected_all(&self) -> bool {
        let canvas = self.document().bounds;
        self.selection
            .as_ref()
            .is_some_and(|selection| selection.mask.clip(canvas).count() as u64 == canvas.area())
    }

    /// The selection, as it bears on the person's cel.
    fn own_selection(&self) -> Option<Selection> {
        let selection = self.selection.clone()?;
        let beyond = self.document().whole_picture(self.place).bounds();
        match beyond.filter(|_| !self.tiled && !selection.floats_at(self.place) && self.has_selected_all()) {
            Some(painted) => Selection::of(painted.union(self.document().bounds).into()),
            None => Some(selection),
        }
    }

    fn selected(&self) -> Result<Selection> {
        self.own_selection().ok_or_else(|| error!(NotFound, "Nothing is selected."))
    }

    /// The selected pixels where the person is.
    pub fn pick_up(&self) -> Result<FloatingPixels> {
        Ok(self.selected()?.pick_up(self.document(), self.place))
    }

    /// What a move, flip or turn acts on: the selection, or else all of the cel, in each cel of the timeline's range.
    pub fn pick_up_or_all(&self) -> Result<FloatingPixels> {
        Ok(self.pick_up_range(&self.selection_or_all()?))
    }

    pub(super) fn selection_or_all(&self) -> Result<Selection> {
        let places = || [self.place].into_iter().chain(self.other_cels());
        let drifting = || {
            self.drifting
                .clone()
                .filter(|drifting| places().all(|place| drifting.rests_at(self.document(), place)))
        };
        let everything = || {
            let painted =
                Rect::around(places().filter_map(|place| self.document().whole_picture(place).bounds()))?;
            Selection::of(painted.intersect(self.lap().unwrap_or(painted))?.into())
        };
        let is_whole_map = self.selection.is_none() && self.document().tilemap(self.place).is_some();
        ensure!(
            !is_whole_map,
            InvalidInput,
            "That would change every tile. Select the pixels that you mean first."
        );
        let selection = self.own_selection().or_else(drifting).or_else(everything);
        selection.ok_or_else(|| error!(NotFound, "There is nothing on this layer to move."))
    }

    /// With nothing selected, a tilemap moves as a whole, since moving its pixels would change every tile. A
    /// reference always does.
    pub fn map_shift(&self, by: Point) -> Option<StructureEdit> {
        if let Some(reference) = self.document().reference(self.place) {
            return Some(StructureEdit::PlaceReference(self.place.layer, reference.target.shifted(by)));
        }
        self.document().tilemap(self.place).filter(|_| self.selection.is_none())?;
        let range = self.tool_state.range.iter().filter(|place| place.layer == self.place.layer);
        let frames = range.chain([&self.place]).map(|place| place.frame).collect();
        Some(StructureEdit::Cels(vec![self.place.layer], frames, CelEdit::Shift(by)))
    }

    /// The command that takes `carried` away, if any, and puts `clip` down where the person is.
    pub fn relocation(&self, carried: Option<&FloatingPixels>, clip: &Clip) -> Command {
        self.relocation_of(carried, clip, carried.is_some_and(|carried| carried.cells.is_some()))
    }

    fn relocation_of(&self, carried: Option<&FloatingPixels>, clip: &Clip, in_cells: bool) -> Command {
        let mut passes = Vec::from_iter(carried.map(|carried| carried.leave(self.document())));
        passes.push(Pass::new(self.place, vec![clip.stamp()]).overflowing());
        Command::Paint(Paint { passes, stencil: Stencil { in_cells, ..Stencil::default() } })
    }

    /// Applies a request that puts `clip` down at `place`, and lets the marquee follow it.
    pub fn apply_and_follow(
        &mut self,
        request: Request,
        carried: Option<&FloatingPixels>,
        clip: Clip,
        place: Place,
    ) -> Result<Outcome> {
        let mut request = self.as_meant(request);
        request.floats = carried.is_none_or(|carried| carried.step.is_some());
        let Command::Paint(Paint { stencil: Stencil { wrap: wraps, in_cells, .. }, .. }) = request.command
        else {
            return self.apply(request);
        };
        let cells = self.document().tilemap(place).filter(|_| in_cells).map(|map| map.grid);
        let canvas = cells.map_or(self.document().bounds, |grid| grid.cells_of(self.document().bounds));
        let clip = if wraps { clip.wrapped(canvas)? } else { clip };
        request.transfer.iter_mut().for_each(|transfer| transfer.wraps = wraps);
        let under = carried.map_or_else(
            || super::selection::all_of(self.document(), place, cells),
            |carried| carried.under_landing(self.document(), place),
        );
        let is_persons = request.actor == Actor::Person || carried.is_some_and(|carried| carried.hides_art);
        let revision = self.revision();
        let outcome = self.apply(request)?;
        let mut landed = FloatingPixels::put_down(clip, under, self.document(), place, cells);
        landed.hides_art = is_persons && landed.is_needed(self.document());
        landed.step = (self.revision() != revision).then(|| self.editor.latest());
        let left = [self.selection.replace(Selection::around(landed)), self.drifting.take()];
        if self.revision() != revision {
            self.moves.push_back((self.revision(), left));
            self.moves.drain(..self.moves.len().saturating_sub(REMEMBERED_MOVES));
        }
        Ok(outcome)
    }

    /// Whether what was picked up at a revision must be picked up again: it may hold a step that has been taken back
    /// since, or values that now mean something else.
    pub fn is_stale(&self, revision: u64) -> bool {
        self.renumbered_at > revision
            || self.editor.history().changes().iter().any(|step| step.id > revision && !step.is_plain())
    }

    /// The person moves, flips or turns what is carried. A shift is in the units of its clip.
    pub fn transform(&mut self, carried: &FloatingPixels, motion: Motion) -> Result<Outcome> {
        let canvas = carried.canvas(self.document());
        let lap = (self.tiled && !matches!(motion, Motion::Shift(_))).then_some(canvas);
        let joined = |carried: &FloatingPixels| {
            lap.map_or_else(|| Ok(carried.clip.clone()), |lap| carried.clip.joined(lap))
        };
        let whole = joined(carried)?;
        let mut frame = whole.mask.bounds().ok_or_else(|| error!(NotFound, "Nothing is selected."))?;
        let is_flip = matches!(motion, Motion::FlipLeftRight | Motion::FlipTopBottom);
        // With no marquee to show what lies beyond the canvas, the art that is on it stays on it.
        if is_flip && !self.tiled {
            let is_shown_whole = carried.floats() && self.selection.is_some();
            let clips = carried.others.iter().map(|other| &other.clip).chain([&whole]);
            let seen = Rect::around(clips.filter_map(|clip| clip.painted().clip(canvas).bounds()));
            let seen = seen.filter(|_| self.selection.is_none());
            let own = seen.or(frame.intersect(canvas)).filter(|_| !is_shown_whole);
            frame = carried.flipped_in.or(own).unwrap_or(frame);
        }
        let (then, pivot) = match motion {
            Motion::Rotate => self.turning(frame, canvas, carried.pivot),
            _ => (Point::default(), None),
        };
        let way = TransferKind::moved(carried, motion, frame, then);
        let clip = self.sent(&whole, way)?;
        let mut request = self.relocating(carried, way, &clip, motion.what());
        request.transfer.iter_mut().for_each(|transfer| transfer.joins = lap.is_some());
        let shaped = |carried: &FloatingPixels| match (motion, carried.shaped.clone()?) {
            (Motion::Shift(by), (original, placement)) => Some((original, placement.shifted(by))),
            _ => None,
        };
        let followers = Followers::of(self, &carried.others, |other| {
            Ok((self.sent(&joined(other)?, way)?, shaped(other)))
        })?;
        followers.join(self, &mut request);
        let unselected = self.selection.is_none();
        let outcome = self.apply_and_follow(request, Some(carried), clip, self.place)?;
        if let Some(landed) = self.landed() {
            (landed.pivot, landed.flipped_in, landed.shaped) =
                (pivot, is_flip.then_some(frame), shaped(carried));
        }
        followers.land(self);
        self.drifting = self.selection.take_if(|_| unselected);
        Ok(outcome)
    }

    /// The person's request to take `carried` some way, which makes `clip` of it.
    pub(super) fn relocating(
        &self,
        carried: &FloatingPixels,
        way: TransferKind,
        clip: &Clip,
        what: &str,
    ) -> Request {
        let mut transfer = Transfer::of(carried, vec![[carried.place, self.place]], Some((way, clip)));
        transfer.overflows = true;
        Request {
            transfer: Some(if self.selection.is_none() { transfer.of_whole_cel() } else { transfer }),
            ..Request::new(self.relocation(Some(carried), clip), Actor::Person, what)
        }
    }

    /// [`TransferKind::of`], which a long operation then does only once.
    pub fn sent(&self, clip: &Clip, way: TransferKind) -> Result<Clip> {
        let clip = clip.clone();
        let palette = self.document().palette.clone();
        self.editor.paced(async move |meter| way.of(&clip, &palette, meter).await)
    }

    /// The shift that makes a quarter turn one about the centre, and that centre. What was on the canvas is kept on it
    /// if it fits.
    fn turning(&self, old: Rect, canvas: Rect, pivot: Option<Point>) -> (Point, Option<Point>) {
        let pivot = pivot.unwrap_or(point(old.left + old.right, old.top + old.bottom));
        let (width, height) = (old.height(), old.width());
        let mut corner = point((pivot.x - width + 1).div_euclid(2), (pivot.y - height + 1).div_euclid(2));
        if !self.tiled && canvas.encloses(old) && width <= canvas.width() && height <= canvas.height() {
            corner.x = corner.x.clamp(canvas.left, canvas.right - width + 1);
            corner.y = corner.y.clamp(canvas.top, canvas.bottom - height + 1);
        }
        (corner - old.origin(), Some(pivot))
    }

    /// The person puts pixels or cells down, selected so that they can be moved on.
    pub fn put_down(&mut self, clip: Clip, in_cells: bool, what: &str) -> Result<Outcome> {
        let request = Request::new(self.relocation_of(None, &clip, in_cells), Actor::Person, what);
        self.apply_and_follow(request, None, clip, self.place)
    }

    /// The colours of the selected pixels in one piece, also where they lie across a seam.
    pub fn selected_clip(&self) -> Result<Clip> {
        let carried = self.selected()?.pick_up_pixels(self.document(), self.place);
        self.in_one_piece(carried.clip.in_colors(&self.document().palette))
    }

    pub fn copy_of_selection(&self) -> Result<Clipboard> {
        Ok(Clipboard::from(self.selected_clip()?).with_cells(self, &self.selected()?, self.place))
    }

    pub(super) fn in_one_piece(&self, clip: Clip) -> Result<Clip> {
        self.lap().map_or_else(|| Ok(clip.clone()), |lap| clip.joined(lap))
    }

    pub fn duplicate_selection(&mut self) -> Result<Outcome> {
        let carried = self.pick_up()?;
        let canvas = carried.canvas(self.document());
        let clip = if self.tiled { carried.clip.joined(canvas)? } else { carried.clip };
        let room = |bounds: &Rect| {
            if self.tiled { canvas.width() - bounds.width() } else { canvas.right - bounds.right }
        };
        let beside = clip.mask.bounds().filter(|bounds| bounds.width() <= room(bounds));
        let offset = beside.map_or(point(1, 1), |bounds| point(bounds.width(), 0));
        self.put_down(clip.moved(Motion::Shift(offset)), carried.cells.is_some(), "duplicate")
    }

    pub fn erase_selection(&mut self, what: &str) -> Result<Outcome> {
        let carried = self.pick_up()?;
        let stencil = Stencil { in_cells: carried.cells.is_some(), ..Stencil::default() };
        let paint = Paint { passes: vec![carried.leave(self.document())], stencil };
        let transfer = carried.floats().then(|| Transfer::of(&carried, vec![[self.place; 2]], None));
        let outcome =
            self.apply(Request { transfer, ..Request::new(Command::Paint(paint), Actor::Person, what) })?;
        self.settle_selection();
        Ok(outcome)
    }
}
