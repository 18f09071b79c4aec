//! The person's commands that are not gestures: keys, buttons and panels.

use super::{Dialog, Studio, owned_name};
use crate::document::{FrameId, LayerId, Place};
use crate::edit::{Actor, Arrangement, Command, LayerSettings, Motion, Request};
use crate::error;
use crate::geometry::{Mask, Point};
use crate::gesture::{Shortcut, Tool};
use crate::raster::Brush;
use leptos::prelude::*;

impl Studio {
    pub fn perform(&'static self, shortcut: Shortcut) {
        self.end_peek();
        match shortcut {
            Shortcut::Tool(tool) => self.adjust(|settings| settings.tool = tool),
            // In mid-gesture, undo means the gesture.
            Shortcut::Undo | Shortcut::Cancel if self.cancel_gesture() => {}
            Shortcut::Undo => self.walk(Command::Undo(1), "undo", "Undid"),
            Shortcut::Redo => self.walk(Command::Redo(1), "redo", "Redid"),
            Shortcut::Cancel if self.sheet.get_untracked().is_some() => self.sheet.set(None),
            Shortcut::SelectAll => self.select(&self.document().bounds.into()),
            Shortcut::Deselect | Shortcut::Cancel => self.select(&Mask::default()),
            Shortcut::Copy => drop(self.copy()),
            Shortcut::Cut => {
                drop(self.copy().and_then(|()| self.act(|session| session.erase_selection("cut"))))
            }
            Shortcut::Paste => self.paste(),
            Shortcut::Duplicate => drop(self.act(|session| session.duplicate_selection())),
            Shortcut::Erase => drop(self.act(|session| session.erase_selection("erase"))),
            Shortcut::Transform(motion) => {
                drop(self.act(|session| session.transform(&session.pick_up_or_all()?, motion)))
            }
            Shortcut::Save => self.save_file(),
            Shortcut::Open => self.choose_file(),
            Shortcut::Export => self.dialog.set(Some(Dialog::Export)),
            Shortcut::Help => self.dialog.set(Some(Dialog::Help)),
            Shortcut::Swap => {
                self.adjust(|settings| std::mem::swap(&mut settings.primary, &mut settings.secondary))
            }
            Shortcut::Brush(by) => self.adjust(|settings| {
                settings.brush.size = (settings.brush.size + by).clamp(1, Brush::MAX_SIZE)
            }),
            Shortcut::Zoom(inward) => self.zoom_step(None, inward),
            Shortcut::Fit => self.fit(),
            Shortcut::Frame(by) => {
                let (document, frame) = (self.document(), self.place.get_untracked().frame);
                let index = (document.frame_index(frame).unwrap_or(0) as i32 + by)
                    .rem_euclid(document.frames.len() as i32);
                self.go_to(Some(document.frames[index as usize].id), None);
            }
        }
    }

    fn walk(&'static self, command: Command, what: &str, verb: &str) {
        let outcome = self.act(|session| session.apply(Request::new(command, Actor::Person, what)));
        // The person knows their own last stroke. Anything else, or anything out of sight, is named.
        let frame = self.place.get_untracked().frame;
        for (step, patch) in outcome.iter().flat_map(|outcome| &outcome.walked) {
            if step.actor == Actor::Agent
                || what == "revert"
                || patch.cels.iter().all(|change| change.place.frame != frame)
            {
                self.notices.say(format!("{verb} {}", owned_name(step)));
            }
        }
    }

    pub fn revert(&'static self, step: u64) {
        let revision = self.state().session.revision();
        self.walk(Command::Revert(step), "revert", "Reverted");
        if self.state().session.revision() == revision
            && self.notices.toast.with_untracked(|toast| toast.as_ref().is_none_or(|toast| !toast.is_error))
        {
            self.notices.say("Nothing of that step is left to take back.");
        }
    }

    fn select(&'static self, mask: &Mask) {
        self.act(|session| {
            session.select(mask);
            Ok(())
        });
    }

    /// An arrow key moves the selected pixels. `false` if it is free to move the cursor instead.
    pub fn nudge(&'static self, by: Point) -> bool {
        let tool = self.settings.get_untracked().tool;
        let moves = !self.gesturing.get_untracked()
            && (tool == Tool::Move || self.state().session.selection.is_some());
        if moves {
            self.perform(Shortcut::Transform(Motion::Shift(by)));
        }
        moves
    }

    pub(super) fn paste(&'static self) {
        let visible = self.viewport.get_untracked().visible();
        let pasted = self.act(|session| {
            let clip = session.clipboard.clone().ok_or_else(|| {
                error!(NotFound, "There is nothing to paste. Copy a selection or an image first.")
            })?;
            let (canvas, from) = (session.document().bounds, clip.mask.bounds().unwrap_or(visible));
            let room = canvas.intersect(visible).unwrap_or(canvas);
            // Where it came from, unless that is out of sight.
            let offset = if from.intersect(room).is_some() {
                Point::default()
            } else {
                super::files::centring(from, room, canvas)
            };
            session.put_down(clip.moved(Motion::Shift(offset)), "paste")
        });
        if pasted.is_some() && !self.settings.get_untracked().tool.selects() {
            self.adjust(|settings| settings.tool = Tool::Move);
        }
    }

    pub fn go_to(&'static self, frame: Option<FrameId>, layer: Option<LayerId>) {
        self.finish_gesture();
        self.end_peek();
        self.act(|session| {
            let place = Place {
                frame: frame.unwrap_or(session.place.frame),
                layer: layer.unwrap_or(session.place.layer),
            };
            session.document().frame_index(place.frame)?;
            session.document().layer(place.layer)?;
            session.place = place;
            Ok(())
        });
    }

    /// The person is taken to any layer or frame that they add.
    pub fn arrange(&'static self, arrangement: Arrangement) {
        self.act(|session| {
            let document = session.arrange(arrangement.clone())?.document;
            match arrangement {
                Arrangement::AddLayer { to, .. } => session.place.layer = document.layers[to].id,
                Arrangement::AddFrames { to, .. } => session.place.frame = document.frames[to].id,
                _ => {}
            }
            Ok(())
        });
    }

    /// Shows a change without making it, until the pointer is released or anything changes.
    pub fn try_out(&'static self, arrangement: Option<Arrangement>) {
        self.state().trial =
            arrangement.map(|arrangement| Request::new(Command::Arrange(arrangement), Actor::Person, ""));
        self.request_paint();
    }

    pub fn add_layer(&'static self, copy: bool) {
        let (document, id) = (self.document(), self.place.get_untracked().layer);
        let Ok(index) = document.layer_index(id) else { return };
        let name = Some(document.unused_layer_name(copy.then_some(&document.layers[index].name)));
        self.arrange(Arrangement::AddLayer {
            settings: LayerSettings { name, ..Default::default() },
            copy_of: copy.then_some(id),
            to: index + 1,
        });
    }

    pub fn add_frame(&'static self, copy: bool) {
        let frame = self.place.get_untracked().frame;
        let to = self.document().frame_index(frame).map_or(0, |index| index + 1);
        self.arrange(Arrangement::AddFrames { like: vec![frame], copy, count: 1, to, duration: None });
    }

    pub fn crop_to_selection(&'static self) {
        if let Some(bounds) =
            self.marquee.get_untracked().and_then(|outline| outline.bounds.intersect(self.document().bounds))
        {
            self.arrange(Arrangement::Resize(bounds));
            self.select(&Mask::default());
        }
    }
}
