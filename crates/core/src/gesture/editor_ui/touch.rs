//! What fingers mean besides drawing and moving the view: taps that undo and redo, and a long press that picks a colour.

use super::EditorUi;
use crate::geometry::{Point, Position, distance};
use crate::gesture::tools::{PICKER, ToolRole};
use crate::gesture::{Contact, PointerKind, Pointers, Press};

const TAP_MS: u64 = 350;
/// CSS pixels that a finger may slip and still be at rest.
const SLIP: f64 = 12.0;
const MOST_FINGERS: usize = 3;

#[derive(Clone, Copy, Default)]
pub struct Touches {
    /// Once a pen has been used, a finger on the canvas is more likely the hand that holds it.
    pub has_pen: bool,
    /// Those that are down, each with where it landed.
    fingers: [Option<(i32, Position)>; MOST_FINGERS],
    /// Since the first of them landed: when that was, how many have, and whether all are at rest.
    began: u64,
    count: usize,
    are_still: bool,
}

impl EditorUi {
    pub fn uses_pen(&self) -> bool {
        self.touches.has_pen
    }

    pub fn put_pen_away(&mut self) {
        self.touches.has_pen = false;
    }

    pub(super) fn forget_fingers(&mut self) {
        self.touches = Touches { has_pen: self.touches.has_pen, ..Touches::default() };
    }

    pub(super) fn note_landing(&mut self, contact: Contact) {
        let touches = &mut self.touches;
        if contact.device != PointerKind::Touch {
            touches.has_pen |= contact.device == PointerKind::Pen;
            touches.are_still = false;
            return;
        }
        if touches.fingers.iter().all(Option::is_none) {
            let is_idle = self.pointers == Pointers::Idle;
            (touches.began, touches.count, touches.are_still) = (self.session.editor.now, 0, is_idle);
        }
        touches.count += 1;
        if let Some(free) = touches.fingers.iter_mut().find(|finger| finger.is_none()) {
            *free = Some((contact.id, contact.at));
        }
    }

    pub(super) fn note_travel(&mut self, contact: Contact) {
        let has_slipped = |(id, from): &(i32, Position)| {
            *id == contact.id && distance(*from, contact.at) > SLIP * self.viewport.ratio
        };
        self.touches.are_still &= !self.touches.fingers.iter().flatten().any(has_slipped);
    }

    /// A finger that the system takes away has not tapped.
    pub(super) fn note_lifting(&mut self, id: i32, is_cancelled: bool) {
        let touches = &mut self.touches;
        if !touches.fingers.iter_mut().any(|finger| finger.take_if(|(own, _)| *own == id).is_some()) {
            return;
        }
        touches.are_still &= !is_cancelled && self.session.editor.now.saturating_sub(touches.began) <= TAP_MS;
        match touches.count {
            _ if !touches.are_still || touches.fingers.iter().any(Option::is_some) => {}
            2 => self.perform(EditorUi::undo),
            3 => self.perform(EditorUi::redo),
            _ => {}
        }
    }

    /// The page calls this once a finger has been down for a while. If it has rested, its stroke gives way to the picker.
    pub fn press_long(&mut self, id: i32) {
        let Pointers::Drawing(contact) = self.pointers else { return };
        let has_rested = contact.id == id && contact.device == PointerKind::Touch && self.touches.are_still;
        if has_rested && self.drag.is_some() && self.settings.tool.role == ToolRole::Paints {
            self.withdraw_press();
            self.begin(
                PICKER,
                Press { at: Point::under(self.sample.exact), sample: self.sample, ..Press::default() },
            );
        }
    }
}
