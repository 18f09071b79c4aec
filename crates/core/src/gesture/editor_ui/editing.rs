//! The person's edits that are not gestures.

use super::{EditorUi, Offer, UiRequest};
use crate::document::{Document, Image, Layer};
use crate::edit::change::ChangeId;
use crate::edit::{
    Actor, Clip, Clipboard, Command, InputOwner, LayerSettings, Motion, NewLayer, Request, Session,
    StructureEdit,
};
use crate::error;
use crate::error::{Code, Error, Result, counted};
use crate::geometry::{Mask, Placement, Point, Rect, point};
use crate::gesture::tools::{MOVE, ToolRole};

impl EditorUi {
    /// Works on the session, once any stroke under way is kept. The view follows a change of canvas.
    pub fn edit<T>(&mut self, change: impl FnOnce(&mut Session) -> Result<T>) -> Result<T> {
        self.finish_gesture();
        self.note_range();
        let canvas = self.document().bounds;
        let result = change(&mut self.session);
        if self.document().bounds != canvas {
            self.show_whole();
        }
        result
    }

    /// In mid-gesture, undo means the gesture, and just after a selection was lost it means that.
    pub fn undo(&mut self) -> Result<()> {
        match () {
            () if self.withdraw_press() => {}
            () if self.session.has_lost_selection() => self.session.bring_back_selection(),
            () => self.walk(Command::Undo(1), "undo", "Undid")?,
        }
        Ok(())
    }

    pub fn redo(&mut self) -> Result<()> {
        self.walk(Command::Redo(1), "redo", "Redid")
    }

    pub fn revert(&mut self, step: ChangeId) -> Result<()> {
        self.walk(Command::Revert(step), "revert", "Reverted")
    }

    /// Undoes a step, or reverts it if others have followed.
    pub fn take_back(&mut self, step: ChangeId) -> Result<()> {
        match self.session.editor.history().undoable().back().is_some_and(|latest| latest.change.id == step) {
            true => self.walk(Command::Undo(1), "undo", "Undid"),
            false => self.revert(step),
        }
    }

    pub fn bring_back(&mut self, step: ChangeId) -> Result<()> {
        self.walk(Command::BringBack(step), "bringing back", "Brought back")
    }

    /// Makes the document what it was in a version, as one step.
    pub fn restore(&mut self, mut version: Document) -> Result<()> {
        version.rename(&self.document().name);
        self.edit(|session| {
            session.apply(Request::new(Command::Restore(version), Actor::Person, "restored version"))
        })?;
        self.session.replace_selection(&Mask::default());
        Ok(())
    }

    fn walk(&mut self, command: Command, what: &str, verb: &str) -> Result<()> {
        let history = self.session.editor.history();
        let (is_revert, stands, id) = match command {
            Command::Revert(id) => (true, false, Some(id)),
            Command::BringBack(id) => (true, true, Some(id)),
            Command::Redo(_) => (false, true, history.redoable().back().map(|step| step.change.id)),
            _ => (false, false, history.undoable().back().map(|step| step.change.id)),
        };
        // A key that is pressed as the document opens is meant for a step that has yet to load.
        if id.is_none() && self.awaits_history && self.input_owner() != InputOwner::Switching {
            return Err(Error::needs_time());
        }
        let outcome = match self.edit(|session| session.apply(Request::new(command, Actor::Person, what))) {
            Err(error) if error.code == Code::Blocked => {
                let copy = id.and_then(|id| self.session.editor.history().document_beside(id, stands));
                let Some(copy) = copy else { return Err(error) };
                let when = if stands { "with" } else { "from before" };
                let cause = error.in_persons_words();
                self.ui_requests.push(UiRequest::Offer(
                    format!("{cause} A copy can have the picture {when} it."),
                    Offer::Copy(copy),
                ));
                return Ok(());
            }
            result => result?,
        };
        // The person knows their own last stroke. Anything else, or anything out of sight, is named.
        for (step, patch) in &outcome.walked {
            let is_seen = patch.cels.iter().any(|change| {
                let is_visible = self
                    .document()
                    .layer(change.place.layer)
                    .is_ok_and(|layer| self.document().hider(layer.id).is_none());
                is_visible && change.place.frame == self.session.place.frame
            });
            if patch.is_empty() {
                // Undo passes without a word over a step that only moved the marquee.
                if outcome.caveats.is_empty() && (is_revert || !step.change.ops.is_empty()) {
                    self.say(format!("Nothing changed: no part of {} would show.", step.owned_name()));
                }
            } else if step.change.actor == Actor::Agent || is_revert || !is_seen {
                self.say(format!("{verb} {}", step.owned_name()));
            }
        }
        Ok(())
    }

    pub fn select(&mut self, mask: &Mask) -> Result<()> {
        self.finish_gesture();
        self.session.select(mask);
        Ok(())
    }

    /// Ends the first of these that there is: a gesture, the choosing of a ramp, a sheet, Compare, a range, a selection.
    pub fn escape(&mut self) -> Result<()> {
        if (self.drag.is_some() && self.withdraw_press())
            || self.cancel_gesture()
            || std::mem::take(&mut self.picks_ramp)
            || self.sheet.take().is_some()
            || std::mem::take(&mut self.is_comparing)
            || self.anchor.take().is_some()
        {
            Ok(())
        } else {
            self.select(&Mask::default())
        }
    }

    pub fn transform(&mut self, motion: Motion) -> Result<()> {
        if let Motion::Shift(by) = motion {
            self.note_range();
            if let Some(shift) = self.session.map_shift(by) {
                return self.arrange(shift);
            }
        }
        self.edit(|session| {
            let carried = session.pick_up_or_all()?;
            let motion = match motion {
                Motion::Shift(by) if carried.cells.is_some() => {
                    Motion::Shift(point(by.x.signum(), by.y.signum()))
                }
                _ => motion,
            };
            session.transform(&carried, motion).map(drop)
        })
    }

    /// For a typed size, angle or skew.
    pub fn place_anew(&mut self, change: impl FnOnce(Placement) -> Placement) -> Result<()> {
        self.edit(|session| {
            session.ensure_drawable(false)?;
            let lifted = session.lift()?;
            session.place_anew(&lifted, change(lifted.placement))
        })
    }

    /// Over the art, half seen through, in the part of the canvas that is on screen.
    pub fn add_reference(&mut self, image: Image, name: &str) -> Result<()> {
        let name = Some(self.document().unused_layer_name(Some(name)));
        let settings =
            LayerSettings { name, opacity: Some(Layer::opacity_of(50)), ..LayerSettings::default() };
        let content = NewLayer::Reference(image.into(), self.room());
        self.edit(|session| {
            session.arrange(StructureEdit::AddLayer { settings, content, parent: None, to: usize::MAX })
        })?;
        self.say(
            "The reference is over the art. On its layer, Move drags it and the Picker takes its colours.",
        );
        Ok(())
    }

    pub fn crop_to_selection(&mut self) -> Result<()> {
        let selected =
            self.session.selection_mask().and_then(|mask| mask.clip(self.document().bounds).bounds());
        let bounds = selected.ok_or_else(|| error!(NotFound, "Nothing on the canvas is selected."))?;
        self.arrange(StructureEdit::Resize(bounds))?;
        self.session.replace_selection(&Mask::default());
        Ok(())
    }

    pub fn copy(&mut self) -> Result<()> {
        let clip = self.edit(|session| session.copy_of_selection())?;
        self.keep_copy(clip);
        Ok(())
    }

    /// A cut that is refused leaves the clipboard alone.
    pub fn cut(&mut self) -> Result<()> {
        let clip = self.edit(|session| session.copy_of_selection())?;
        self.session.erase_selection("cut")?;
        self.keep_copy(clip);
        Ok(())
    }

    fn keep_copy(&mut self, copy: Clipboard) {
        self.ui_requests.push(UiRequest::Copy(copy.clip.clone()));
        self.session.clipboard = Some(copy);
    }

    /// The part of the canvas that is on screen.
    fn room(&self) -> Rect {
        let canvas = self.document().bounds;
        canvas.intersect(self.viewport.visible()).unwrap_or(canvas)
    }

    /// The offset that brings a rectangle to the middle of the view, with its top-left on the canvas.
    fn centring(&self, what: Rect) -> Point {
        let room = self.room();
        let canvas = self.document().bounds;
        let corner =
            room.origin() + point((room.width() - what.width()) / 2, (room.height() - what.height()) / 2);
        let x = corner.x.min(canvas.right - what.width() + 1).max(canvas.left);
        let y = corner.y.min(canvas.bottom - what.height() + 1).max(canvas.top);
        point(x, y) - what.origin()
    }

    /// Where it came from, unless that is out of sight, or off a canvas that it would fit on.
    pub fn paste(&mut self) -> Result<()> {
        let copy = self.session.clipboard.clone().ok_or_else(|| {
            error!(NotFound, "There is nothing to paste. Copy a selection or an image first.")
        })?;
        let canvas = self.document().bounds;
        let place = self.session.place;
        let offset = match copy.clip.mask.bounds() {
            Some(from) if from.intersect(self.room()).is_none() => self.centring(from),
            Some(from) if !self.settings.tiled => {
                let onto = |start: i32, length: i32, first: i32, last: i32| {
                    if length <= last - first + 1 { start.clamp(first, last - length + 1) - start } else { 0 }
                };
                point(
                    onto(from.left, from.width(), canvas.left, canvas.right),
                    onto(from.top, from.height(), canvas.top, canvas.bottom),
                )
            }
            _ => Point::default(),
        };
        match copy.cells_for(&self.session, place).zip(self.document().tilemap(place)) {
            Some((cells, map)) => {
                self.put_down(cells.moved(Motion::Shift(map.grid.cells_in(offset))), true, "paste")
            }
            None => self.put_down(copy.clip.moved(Motion::Shift(offset)), false, "paste"),
        }
    }

    pub fn stamp(&mut self, image: Image) -> Result<()> {
        let origin = image.bounds.origin() + self.centring(image.bounds);
        let image = image.placed(origin);
        self.put_down(Clip::from(&image), false, "image")?;
        let canvas = self.document().bounds;
        let painted = image.painted();
        self.viewport = self.viewport.framing(image.bounds.intersect(canvas).unwrap_or(canvas));
        let outside = painted.count() - painted.clip(canvas).count();
        if outside > 0 && !self.settings.tiled {
            self.say(format!("{} did not fit on the canvas.", counted(outside, "pixel")));
        }
        Ok(())
    }

    /// Leaves the person with a tool that can move it on.
    fn put_down(&mut self, clip: Clip, in_cells: bool, what: &str) -> Result<()> {
        self.edit(|session| session.put_down(clip, in_cells, what))?;
        if !matches!(self.settings.tool.role, ToolRole::Selects | ToolRole::Moves) {
            self.adjust(|settings| settings.tool = MOVE);
        }
        self.keyed = false;
        Ok(())
    }
}
