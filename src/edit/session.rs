//! The Studio's state that a person and an agent share, and the rules of sharing it.

use super::{
    Actor, Arrangement, Carried, Clip, Command, Editor, History, Motion, Outcome, Paint, Pass, Patch,
    Request, Selection, Stencil, Step,
};
use crate::color::Color;
use crate::document::{Document, Place, Structure};
use crate::error::Result;
use crate::geometry::{Mask, Point};
use crate::{ensure, error};
use std::collections::VecDeque;
use std::rc::Rc;

/// How many moves back undo brings the marquee along.
const REMEMBERED_MOVES: usize = 64;

/// A new revision, for whoever saves and announces it.
pub struct Commit {
    pub request: Request,
    pub revision: u64,
    pub patch: Rc<Patch>,
}

/// What a step changes besides the document, for when the step has to be run again.
pub struct Checkpoint {
    steps: [VecDeque<Step>; 2],
    selection: Option<Selection>,
    clipboard: Option<Clip>,
}

pub struct Session {
    pub editor: Editor,
    /// Where the person is.
    pub place: Place,
    pub selection: Option<Selection>,
    pub clipboard: Option<Clip>,
    pub pen: Color,
    pub paused: bool,
    /// Whether the person is in the middle of a gesture.
    pub gesturing: bool,
    /// How many times another document has been opened.
    pub openings: u32,
    pub commits: Vec<Commit>,
    /// For a step that moved the marquee: its id, and the selection on its far side.
    moves: VecDeque<(u64, Option<Selection>)>,
    /// A whole cel that was moved with nothing selected. It has no marquee, but keeps what left the canvas.
    drifting: Option<Selection>,
}

impl Session {
    pub fn new(document: Document, revision: u64) -> Self {
        Self {
            place: document.first_place(),
            editor: Editor::new(document, revision, History::default()),
            selection: None,
            clipboard: None,
            pen: Color::BLACK,
            paused: false,
            gesturing: false,
            openings: 0,
            commits: Vec::new(),
            moves: VecDeque::new(),
            drifting: None,
        }
    }

    /// Moves to another document. The clipboard, the pen and the pause come along.
    pub fn open(&mut self, document: Document, revision: u64) {
        let (clipboard, openings) = (self.clipboard.take(), self.openings + 1);
        *self =
            Self { clipboard, openings, pen: self.pen, paused: self.paused, ..Self::new(document, revision) };
    }

    pub fn document(&self) -> &Document {
        self.editor.document()
    }

    pub fn revision(&self) -> u64 {
        self.editor.revision()
    }

    pub fn checkpoint(&self) -> Checkpoint {
        let history = self.editor.history();
        let steps = [history.undoable().clone(), history.redoable().clone()];
        Checkpoint { steps, selection: self.selection.clone(), clipboard: self.clipboard.clone() }
    }

    /// The document is not touched: [`Editor::adopt`] must follow.
    pub fn roll_back(&mut self, checkpoint: Checkpoint) {
        self.editor.restore_steps(checkpoint.steps);
        (self.selection, self.clipboard) = (checkpoint.selection, checkpoint.clipboard);
    }

    pub fn selection_mask(&self) -> Option<Rc<Mask>> {
        self.selection.as_ref().map(|selection| Rc::clone(&selection.mask))
    }

    pub fn select(&mut self, mask: &Mask) {
        self.selection = Selection::of(mask.clip(self.document().bounds));
    }

    pub fn ensure_idle(&self) -> Result<()> {
        ensure!(!self.gesturing, Busy, "The person is in the middle of a gesture. Call again in a moment.");
        Ok(())
    }

    pub fn apply(&mut self, request: Request) -> Result<Outcome> {
        let outcome = self.editor.prepare(&request)?;
        if outcome
            .patch
            .structure
            .as_ref()
            .is_some_and(|(before, after)| self.disturbs_gesture(before, after))
        {
            self.ensure_idle()?;
        }
        let before = self.document().clone();
        if self.editor.commit(&request, &outcome)? {
            self.keep_place(&before);
            if matches!(request.command, Command::Undo(_) | Command::Redo(_)) {
                for (step, _) in &outcome.walked {
                    let remembered = self.moves.iter_mut().find(|(id, _)| *id == step.id);
                    remembered
                        .into_iter()
                        .for_each(|(_, selection)| std::mem::swap(selection, &mut self.selection));
                }
            }
            self.commits.push(Commit {
                request,
                revision: self.revision(),
                patch: Rc::clone(&outcome.patch),
            });
        }
        Ok(outcome)
    }

    pub fn arrange(&mut self, arrangement: Arrangement) -> Result<Outcome> {
        let what = arrangement.what();
        self.apply(Request::new(Command::Arrange(arrangement), Actor::Person, what))
    }

    fn disturbs_gesture(&self, before: &Structure, after: &Structure) -> bool {
        let drawable = |structure: &Structure| {
            structure.layer(self.place.layer).is_ok_and(|layer| layer.visible && !layer.locked)
        };
        !after.bounds.encloses(before.bounds)
            || before.layers.iter().any(|layer| after.layer(layer.id).is_err())
            || after.frames.len() < before.frames.len()
            || after.frame_index(self.place.frame).is_err()
            || (drawable(before) && !drawable(after))
    }

    /// After a change of structure, puts the person on a neighbour of whatever was removed under them.
    pub fn keep_place(&mut self, before: &Structure) {
        let after = self.editor.document();
        if after.layer(self.place.layer).is_err() {
            let below = before.layer_index(self.place.layer).unwrap_or(0).saturating_sub(1);
            self.place.layer = after.layers[below.min(after.layers.len() - 1)].id;
        }
        if after.frame_index(self.place.frame).is_err() {
            self.place.frame = after.frames
                [before.frame_index(self.place.frame).unwrap_or(0).min(after.frames.len() - 1)]
            .id;
        }
        if let Some(mask) = self.selection_mask().filter(|_| before.bounds != after.bounds) {
            self.select(&mask);
        }
    }

    /// The selected pixels where the person is.
    pub fn pick_up(&self) -> Result<Carried> {
        let selection = self.selection.as_ref().ok_or_else(|| error!(NotFound, "Nothing is selected."))?;
        Ok(selection.pick_up(self.document(), self.place))
    }

    /// What a move, flip or turn acts on: the selection, or else all of the layer in this frame.
    pub fn pick_up_or_all(&self) -> Result<Carried> {
        let drifting =
            || self.drifting.clone().filter(|drifting| drifting.rests_at(self.document(), self.place));
        let everything = || Selection::of(self.document().cel(self.place).bounds()?.into());
        let selection = self.selection.clone().or_else(drifting).or_else(everything);
        let selection =
            selection.ok_or_else(|| error!(NotFound, "There is nothing on this layer to move."))?;
        Ok(selection.pick_up(self.document(), self.place))
    }

    /// The command that takes `carried` away, if any, and puts `clip` down where the person is.
    pub fn relocation(&self, carried: Option<&Carried>, clip: &Clip) -> Command {
        let mut passes = Vec::from_iter(carried.map(|carried| carried.leave(self.document())));
        passes.push(Pass::new(self.place, vec![clip.stamp()]));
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
        let under = match carried.filter(|carried| carried.place == place) {
            Some(carried) => carried.left_behind(self.document()),
            None => self.document().cel(place),
        };
        let revision = self.revision();
        let outcome = self.apply(request)?;
        let left = self.selection.replace(Selection::floating(clip, under, self.editor.document(), place));
        if self.revision() != revision {
            self.moves.push_back((self.revision(), left));
            self.moves.drain(..self.moves.len().saturating_sub(REMEMBERED_MOVES));
        }
        Ok(outcome)
    }

    /// The person moves, flips or turns carried pixels.
    pub fn transform(&mut self, carried: &Carried, motion: Motion) -> Result<Outcome> {
        let clip = carried.clip.moved(motion);
        let request = Request::new(self.relocation(Some(carried), &clip), Actor::Person, motion.what());
        let unselected = self.selection.is_none();
        let outcome = self.apply_and_follow(request, Some(carried), clip, self.place)?;
        self.drifting = self.selection.take_if(|_| unselected);
        Ok(outcome)
    }

    /// The person puts pixels down, selected so that they can be moved on.
    pub fn put_down(&mut self, clip: Clip, what: &str) -> Result<Outcome> {
        let request = Request::new(self.relocation(None, &clip), Actor::Person, what);
        self.apply_and_follow(request, None, clip, self.place)
    }

    pub fn duplicate_selection(&mut self) -> Result<Outcome> {
        let clip = self.pick_up()?.clip;
        let canvas = self.document().bounds;
        let beside = clip.mask.bounds().filter(|bounds| bounds.right + bounds.width() <= canvas.right);
        let offset = beside.map_or(Point { x: 1, y: 1 }, |bounds| Point { x: bounds.width(), y: 0 });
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

    /// Keeps the marquee, but forgets what its pixels cover.
    pub fn settle_selection(&mut self) {
        if let Some(mask) = self.selection_mask() {
            self.select(&mask);
        }
    }
}
