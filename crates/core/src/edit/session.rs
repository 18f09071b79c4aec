//! The Studio's state that a person and an agent share. [`Session::apply`] is the one way to write to it.

use super::{
    Actor, Clip, Clipboard, Command, DocumentEpoch, Editor, HistoryBudget, IdAllocator, InputOwner,
    Interruption, Outcome, Request, Selection, Stencil, StructureEdit, WorkMeter, painting, rules,
};
use crate::color::Color;
use crate::document::{Document, Grid, Place};
use crate::error::{Result, quoted};
use crate::geometry::{Point, Rect, point};
use crate::{ensure, error};
use std::collections::VecDeque;
use std::rc::Rc;

/// Fails if the file that a document is kept in cannot hold this state of it.
pub type SaveCheck = Rc<dyn Fn(&Document) -> Result<()>>;

/// What the person's tools draw with, besides their settings.
#[derive(Clone, Default)]
pub struct ToolState {
    /// For the Text tool.
    pub words: String,
    /// A brush that was made from a selection, about (0,0).
    pub brush: Option<Clip>,
    /// The cels that a gesture is made on besides the person's own.
    pub others: Vec<Place>,
    /// The cels of the timeline's range, which are moved, flipped and transformed together.
    pub range: Vec<Place>,
}
pub struct Session {
    pub editor: Editor,
    /// Where the person is.
    pub place: Place,
    pub selection: Option<Selection>,
    pub clipboard: Option<Clipboard>,
    /// The ids of the swatches that the shading ink and gradients go through.
    pub ramp: Vec<u64>,
    pub pen: Color,
    pub tool_state: ToolState,
    /// Whether a shape of several presses waits to be confirmed.
    pub is_composing: bool,
    /// Whether they are dragging a slider, a layer or another control.
    pub is_dragging: bool,
    /// Whether the person is in tiled mode, where all that they paint, select and move wraps around.
    pub tiled: bool,
    /// Whether their shapes, selections and moves keep to the grid.
    pub snaps: bool,
    pub paused: bool,
    /// Someone in the same room who has paused all agents.
    pub paused_by: Option<String>,
    /// Why nobody here may change the document, if so.
    pub read_only: Option<&'static str>,
    pub save_check: Option<SaveCheck>,
    /// Set while the person's action is run again, after they have agreed to what it will do.
    pub consented: bool,
    pub epoch: DocumentEpoch,
    /// For the sender of the latest steps, who takes them away.
    pub warnings: Vec<String>,
    /// Never [`InputOwner::Floating`] or [`InputOwner::Composing`], which go on under a field or a dialog.
    input_owner: InputOwner,
    /// For a step that moved the marquee: its id, and the selection and what drifted on its far side.
    pub(super) moves: VecDeque<(u64, [Option<Selection>; 2])>,
    /// Selections that were replaced, each with the step that was the latest then.
    pub(super) lost: VecDeque<(Option<u64>, Selection)>,
    /// A whole cel that was moved with nothing selected. It has no marquee, but keeps what left the canvas.
    pub(super) drifting: Option<Selection>,
    /// The latest revision at which the cels' values came to stand for other colours or tiles.
    pub(super) renumbered_at: u64,
}

impl Session {
    /// On a document that has no other replica.
    pub fn alone(document: Document) -> Self {
        Self::new(Editor::alone(document, 0, HistoryBudget::default()))
    }

    pub fn new(editor: Editor) -> Self {
        Self {
            place: editor.document().first_place(),
            editor,
            selection: None,
            clipboard: None,
            ramp: Vec::new(),
            is_dragging: false,
            pen: Color::BLACK,
            tool_state: ToolState::default(),
            is_composing: false,
            lost: VecDeque::new(),
            tiled: false,
            snaps: false,
            paused: false,
            paused_by: None,
            read_only: None,
            save_check: None,
            consented: false,
            epoch: 0,
            warnings: Vec::new(),
            input_owner: InputOwner::Canvas,
            moves: VecDeque::new(),
            drifting: None,
            renumbered_at: 0,
        }
    }

    /// The person comes here from another document, and brings what is their own.
    pub fn take_over(&mut self, left: &mut Self) {
        self.clipboard = left.clipboard.take();
        self.tool_state = std::mem::take(&mut left.tool_state);
        self.pen = left.pen;
        self.tiled = left.tiled;
        self.snaps = left.snaps;
        self.paused = left.paused;
        self.epoch = left.epoch + 1;
        let owner = std::mem::take(&mut left.input_owner);
        self.input_owner = if owner.belongs_to_document() { InputOwner::Canvas } else { owner };
        left.is_dragging = false;
    }

    pub fn document(&self) -> &Document {
        self.editor.document()
    }

    pub fn revision(&self) -> u64 {
        self.editor.revision()
    }

    /// The colours that the ramp's swatches have now.
    pub fn ramp_colors(&self) -> Vec<Color> {
        let document = self.document();
        let position =
            |id: &u64| (0..document.palette.len()).find(|at| document.swatch_ids.get(*at) == Some(*id));
        self.ramp.iter().filter_map(position).map(|position| document.palette[position]).collect()
    }

    /// The cells of the person's tilemap, or the document's grid, or for snapping the usual one.
    pub fn grid(&self) -> Option<Grid> {
        let document = self.document();
        let usual = Grid(Grid::USUAL.0.shifted(document.bounds.origin()));
        document.tilemap(self.place).map(|map| map.grid).or(document.grid).or(self.snaps.then_some(usual))
    }

    /// Whether [`Session::grid`] is one of diamonds.
    pub fn is_isometric(&self) -> bool {
        self.document().isometric && self.document().tilemap(self.place).is_none()
    }

    /// The nearest crossing of the grid, if the person snaps to it.
    pub fn snapped_point(&self, at: Point) -> Point {
        self.grid().filter(|_| self.snaps).map_or(at, |grid| grid.crossing_near(at, self.is_isometric()))
    }

    /// Two corners, moved outwards to the grid if the person snaps to it.
    pub fn snapped(&self, from: Point, to: Point) -> (Point, Point) {
        if self.is_isometric() {
            return (self.snapped_point(from), self.snapped_point(to));
        }
        let Some(area) = self.grid().filter(|_| self.snaps).map(|grid| grid.snapped(Rect::between(from, to)))
        else {
            return (from, to);
        };
        let (left, right) = if from.x <= to.x { (area.left, area.right) } else { (area.right, area.left) };
        let (top, bottom) = if from.y <= to.y { (area.top, area.bottom) } else { (area.bottom, area.top) };
        (point(left, top), point(right, bottom))
    }

    /// An offset that takes a corner to the nearest one of the grid, if the person snaps to it.
    pub fn snapped_offset(&self, corner: Point, offset: Point) -> Point {
        if offset == Point::default() { offset } else { self.snapped_point(corner + offset) - corner }
    }

    pub fn input_owner(&self) -> InputOwner {
        if self.input_owner == InputOwner::Canvas { self.unfinished() } else { self.input_owner }
    }

    /// What the person has left on the canvas, whoever has the input.
    fn unfinished(&self) -> InputOwner {
        match () {
            () if self.is_composing => InputOwner::Composing,
            () if self.floats_over_art() => InputOwner::Floating,
            () => InputOwner::Canvas,
        }
    }

    pub fn hand_to(&mut self, input_owner: InputOwner) {
        self.input_owner = input_owner;
    }

    /// Whether an agent may do this now.
    pub fn allow(&self, interruption: Interruption) -> Result<()> {
        if self.is_dragging {
            InputOwner::Gesture.allow(interruption)?;
        }
        self.input_owner.allow(interruption)?;
        self.unfinished().allow(interruption)
    }

    pub fn ensure_writable(&self) -> Result<()> {
        self.read_only.map_or(Ok(()), |reason| Err(error!(Locked, "{reason}").telling_person(reason)))
    }

    pub fn ensure_unpaused(&self) -> Result<()> {
        if let Some(name) = self.paused_by.as_deref().filter(|_| !self.paused) {
            let error = error!(
                Locked,
                "{}, who shares this document, has paused all agents. Reads still work.",
                quoted(name)
            );
            return Err(error.telling_person(format!("{name} has paused all agents.")));
        }
        if !self.paused {
            return Ok(());
        }
        let error = error!(Locked, "The person has paused the agent. Reads still work; ask them to resume.");
        Err(error.telling_person("You have paused it."))
    }

    /// For whatever was begun in one document and finishes later.
    pub fn ensure_still_open(&self, epoch: DocumentEpoch) -> Result<()> {
        ensure!(epoch == self.epoch, Conflict, "That was meant for a document that is no longer open.");
        Ok(())
    }

    /// A request with the person's modes in it.
    pub(super) fn as_meant(&self, mut request: Request) -> Request {
        if request.actor == Actor::Person {
            request.approved |= self.consented;
            if let Command::Paint(paint) = &mut request.command {
                paint.stencil.wrap |= self.tiled;
            }
        }
        request
    }

    fn prepare(&mut self, request: &Request) -> Result<Outcome> {
        let mut warnings = rules::before(self, request)?;
        let outcome = self.editor.prepare(request)?;
        rules::after(self, request, &outcome, &mut warnings)?;
        self.warnings.extend(warnings);
        Ok(outcome)
    }

    /// A dry run: what [`Session::apply`] would answer, with nothing kept.
    pub fn rehearse(&mut self, request: Request) -> Result<Outcome> {
        let outcome = self.prepare(&self.as_meant(request))?;
        self.editor.ensure_room_for(&outcome)?;
        Ok(outcome)
    }

    pub fn apply(&mut self, request: Request) -> Result<Outcome> {
        let request = self.as_meant(request);
        let outcome = self.prepare(&request)?;
        let before = self.document().clone();
        if self.editor.commit(&request, &outcome)? {
            if matches!(request.command, Command::Undo(_) | Command::Redo(_)) {
                for (step, _) in &outcome.walked {
                    if let Some((_, [selection, drifting])) =
                        self.moves.iter_mut().find(|(id, _)| *id == step.id)
                    {
                        std::mem::swap(selection, &mut self.selection);
                        std::mem::swap(drifting, &mut self.drifting);
                    }
                }
            }
            self.keep_place(&before);
        }
        Ok(outcome)
    }

    pub fn arrange(&mut self, structure_edit: StructureEdit) -> Result<Outcome> {
        let what = structure_edit.what();
        self.apply(Request::new(Command::Arrange(structure_edit), Actor::Person, what))
    }

    /// Refuses now what the person's painting would be refused for when it ends.
    pub fn ensure_drawable(&self, in_cells: bool) -> Result<()> {
        self.ensure_drawable_at(&[self.place], in_cells)
    }

    pub fn ensure_drawable_at(&self, places: &[Place], in_cells: bool) -> Result<()> {
        let nothing = Command::paint(places, Vec::new(), Stencil { in_cells, ..Stencil::default() });
        rules::before(self, &Request::new(nothing, Actor::Person, "")).map(|_| ())
    }

    /// What the person's command makes of their frame of a document, which may hold the earlier part of a gesture.
    pub fn drafted(&self, document: &Document, command: Command) -> Option<Document> {
        WorkMeter::at_once(self.drafting(document, command))
    }

    /// The same, as work that can be cut into slices.
    pub(super) fn drafting(
        &self,
        document: &Document,
        command: Command,
    ) -> impl AsyncFnOnce(&WorkMeter) -> Option<Document> + use<> {
        let (document, paint) = match self.as_meant(Request::new(command, Actor::Person, "")).command {
            Command::Paint(mut paint) => {
                paint.passes.retain(|pass| pass.place.frame == self.place.frame);
                (Some(document.clone()), Some(paint))
            }
            Command::Arrange(structure_edit) => (self.tried_on(document, &structure_edit).ok(), None),
            _ => (None, None),
        };
        async move |meter: &WorkMeter| match paint {
            Some(paint) => painting::sketch_with(document?, &paint, meter).await.ok(),
            None => document,
        }
    }

    /// The document as an edit would leave it, for a dialog's preview.
    pub fn tried(&self, structure_edit: &StructureEdit) -> Result<Document> {
        self.tried_on(self.document(), structure_edit)
    }

    fn tried_on(&self, document: &Document, structure_edit: &StructureEdit) -> Result<Document> {
        Ok(self.editor.arranged(document, IdAllocator(self.editor.fresh_id()), structure_edit)?.0)
    }

    /// After a change of structure, puts the person on a neighbour of whatever was removed under them.
    pub fn keep_place(&mut self, before: &Document) {
        let after = self.editor.document();
        if after.layer(self.place.layer).is_err() {
            let below = before.layer_index(self.place.layer).unwrap_or(0).saturating_sub(1);
            self.place.layer = after.layers[below.min(after.layers.len() - 1)].id;
        }
        if after.frame_index(self.place.frame).is_err() {
            let index = before.frame_index(self.place.frame).unwrap_or(0);
            self.place.frame = after.frames[index.min(after.frames.len() - 1)].id;
        }
        let renumbers = after.renumbers(before);
        if renumbers || after.mode != before.mode {
            self.renumbered_at = self.editor.revision();
        }
        if rules::shifts_ground(before, after) || renumbers {
            self.settle_selection();
        }
        self.refresh_floating();
    }
}
