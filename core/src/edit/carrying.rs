//! The session's selection, and moving, turning and putting down its pixels.

use super::{
    Actor, Arrangement, Carried, CelEdit, Clip, Command, Motion, Outcome, Paint, Pass, Request, Selection,
    Session, Stencil,
};
use crate::document::{Place, TILE_PIXELS};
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

    pub(super) fn landed(&mut self) -> Option<&mut Carried> {
        self.selection.as_mut()?.floating.as_mut().map(Rc::make_mut)
    }

    /// Keeps the marquee, but forgets what its pixels cover.
    pub fn settle_selection(&mut self) {
        if let Some(mask) = self.selection_mask() {
            self.replace_selection(&mask);
        }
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

    /// The selected pixels where the person is.
    pub fn pick_up(&self) -> Result<Carried> {
        let selection = self.selection.as_ref().ok_or_else(|| error!(NotFound, "Nothing is selected."))?;
        Ok(selection.pick_up(self.document(), self.place))
    }

    /// What a move, flip or turn acts on: the selection, or else all of the layer in this frame.
    pub fn pick_up_or_all(&self) -> Result<Carried> {
        Ok(self.selection_or_all()?.pick_up(self.document(), self.place))
    }

    pub(super) fn selection_or_all(&self) -> Result<Selection> {
        let drifting =
            || self.drifting.clone().filter(|drifting| drifting.rests_at(self.document(), self.place));
        let everything = || {
            let painted = self.document().whole_picture(self.place).bounds()?;
            Selection::of(painted.intersect(self.lap().unwrap_or(painted))?.into())
        };
        let is_whole_map = self.selection.is_none() && self.document().tilemap(self.place).is_some();
        ensure!(
            !is_whole_map,
            InvalidInput,
            "That would change every tile. Select the pixels that you mean first."
        );
        let selection = self.selection.clone().or_else(drifting).or_else(everything);
        selection.ok_or_else(|| error!(NotFound, "There is nothing on this layer to move."))
    }

    /// With nothing selected, a tilemap moves as a whole, since moving its pixels would change every tile. A
    /// reference always does.
    pub fn map_shift(&self, by: Point) -> Option<Arrangement> {
        if let Some(reference) = self.document().reference(self.place) {
            return Some(Arrangement::PlaceReference(self.place.layer, reference.target.shifted(by)));
        }
        self.document().tilemap(self.place).filter(|_| self.selection.is_none())?;
        Some(Arrangement::Cels(vec![self.place.layer], vec![self.place.frame], CelEdit::Shift(by)))
    }

    /// The command that takes `carried` away, if any, and puts `clip` down where the person is.
    pub fn relocation(&self, carried: Option<&Carried>, clip: &Clip) -> Command {
        let mut passes = Vec::from_iter(carried.map(|carried| carried.leave(self.document())));
        passes.push(Pass::new(self.place, vec![clip.stamp()]).overflowing());
        Command::Paint(Paint { passes, stencil: Stencil::default() })
    }

    /// Applies a request that puts `clip` down at `place`, and lets the marquee follow it.
    pub fn apply_and_follow(
        &mut self,
        request: Request,
        carried: Option<&Carried>,
        clip: Clip,
        place: Place,
    ) -> Result<Outcome> {
        let request = self.as_meant(request);
        let wraps = matches!(&request.command, Command::Paint(paint) if paint.stencil.wrap);
        let clip = if wraps { clip.wrapped(self.document().bounds)? } else { clip };
        let under = match carried.filter(|carried| carried.place == place) {
            Some(carried) => carried.left_behind(self.document()),
            None => super::selection::all_of(self.document(), place),
        };
        let is_persons = request.actor == Actor::Person || carried.is_some_and(|carried| carried.hides_art);
        let revision = self.revision();
        let outcome = self.apply(request)?;
        let mut landed = Carried::put_down(clip, under, self.document(), place);
        landed.hides_art = is_persons && landed.is_needed(self.document());
        let left = self.selection.replace(Selection::around(landed));
        if self.revision() != revision {
            self.moves.push_back((self.revision(), left));
            self.moves.drain(..self.moves.len().saturating_sub(REMEMBERED_MOVES));
        }
        Ok(outcome)
    }

    /// The person moves, flips or turns carried pixels.
    pub fn transform(&mut self, carried: &Carried, motion: Motion) -> Result<Outcome> {
        let whole = match (self.lap(), motion) {
            (None, _) | (_, Motion::Shift(_)) => carried.clip.clone(),
            (Some(lap), _) => carried.clip.joined(lap)?,
        };
        let (clip, pivot) = match motion {
            Motion::Rotate => self.turned(&whole, carried.pivot)?,
            _ => (self.moved(&whole, motion)?, None),
        };
        let request = Request::new(self.relocation(Some(carried), &clip), Actor::Person, motion.what());
        let unselected = self.selection.is_none();
        let outcome = self.apply_and_follow(request, Some(carried), clip, self.place)?;
        if let Some(landed) = self.landed() {
            landed.pivot = pivot;
            if let Motion::Shift(by) = motion {
                landed.shaped =
                    carried.shaped.clone().map(|(original, placement)| (original, placement.shifted(by)));
            }
        }
        self.drifting = self.selection.take_if(|_| unselected);
        Ok(outcome)
    }

    /// [`Clip::moved`], which a long deed then does only once.
    pub fn moved(&self, clip: &Clip, motion: Motion) -> Result<Clip> {
        let clip = clip.clone();
        self.editor.paced(async move |meter| {
            let moved = clip.moved(motion);
            meter.spend((moved.cel.tiles().len() * TILE_PIXELS) as u64, 0.0).await;
            Ok(moved)
        })
    }

    /// A quarter turn about the centre, and that centre. What was on the canvas is kept on it if it fits.
    fn turned(&self, clip: &Clip, pivot: Option<Point>) -> Result<(Clip, Option<Point>)> {
        let (Some(old), canvas) = (clip.mask.bounds(), self.document().bounds) else {
            return Ok((clip.clone(), None));
        };
        let pivot = pivot.unwrap_or(point(old.left + old.right, old.top + old.bottom));
        let (width, height) = (old.height(), old.width());
        let mut corner = point((pivot.x - width + 1).div_euclid(2), (pivot.y - height + 1).div_euclid(2));
        if !self.tiled && canvas.encloses(old) && width <= canvas.width() && height <= canvas.height() {
            corner.x = corner.x.clamp(canvas.left, canvas.right - width + 1);
            corner.y = corner.y.clamp(canvas.top, canvas.bottom - height + 1);
        }
        let turned = self.moved(clip, Motion::Rotate)?;
        Ok((self.moved(&turned, Motion::Shift(corner - old.origin()))?, Some(pivot)))
    }

    /// The person puts pixels down, selected so that they can be moved on.
    pub fn put_down(&mut self, clip: Clip, what: &str) -> Result<Outcome> {
        let request = Request::new(self.relocation(None, &clip), Actor::Person, what);
        self.apply_and_follow(request, None, clip, self.place)
    }

    /// The colours of the selected pixels in one piece, also where they lie across a seam.
    pub fn selected_clip(&self) -> Result<Clip> {
        self.in_one_piece(self.pick_up()?.clip.in_colors(&self.document().palette))
    }

    pub(super) fn in_one_piece(&self, clip: Clip) -> Result<Clip> {
        self.lap().map_or_else(|| Ok(clip.clone()), |lap| clip.joined(lap))
    }

    pub fn duplicate_selection(&mut self) -> Result<Outcome> {
        let (clip, canvas) = (self.in_one_piece(self.pick_up()?.clip)?, self.document().bounds);
        let room = |bounds: &Rect| {
            if self.tiled { canvas.width() - bounds.width() } else { canvas.right - bounds.right }
        };
        let beside = clip.mask.bounds().filter(|bounds| bounds.width() <= room(bounds));
        let offset = beside.map_or(point(1, 1), |bounds| point(bounds.width(), 0));
        self.put_down(clip.moved(Motion::Shift(offset)), "duplicate")
    }

    pub fn erase_selection(&mut self, what: &str) -> Result<Outcome> {
        let passes = vec![self.pick_up()?.leave(self.document())];
        let outcome = self.apply(Request::new(
            Command::Paint(Paint { passes, ..Paint::default() }),
            Actor::Person,
            what,
        ))?;
        self.settle_selection();
        Ok(outcome)
    }
}
