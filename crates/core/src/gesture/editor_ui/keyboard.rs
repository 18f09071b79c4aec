//! Keys. Whoever has the input gets them; on the canvas, Enter is the button and the arrows are the mouse.

use super::{EditorUi, UiRequest};
use crate::edit::{InputOwner, Motion};
use crate::geometry::{Point, point};
use crate::gesture::actions::KeyUse;
use crate::gesture::tools::{PointerSample, TEXT, ToolRole};
use crate::gesture::{KeyPress, Pointers, Press, arrow};

/// Pixels that an arrow goes with Shift.
const STRIDE: i32 = 8;
/// CSS pixels that an arrow pans.
const PAN_STEP: f64 = 32.0;

/// Where in the page a key was pressed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Focus {
    Canvas,
    /// On nothing in particular, as after a click on a button.
    Page,
    /// On a control that uses Enter, Space and the arrows itself.
    Button,
    /// On one that leaves Space free.
    Slider,
}

impl EditorUi {
    /// Whether the key was used. `seed` is for the random ink.
    pub fn key_down(&mut self, press: KeyPress, focus: Focus, seed: u64) -> bool {
        let action = self.keymap.action_for(&press);
        let input_owner = self.input_owner();
        // A click on a swatch takes the focus from the text that is being typed.
        let is_typed = !press.command && (press.key.chars().count() == 1 || press.key == "Backspace");
        let has_text = input_owner == InputOwner::Composing && self.settings.tool == TEXT;
        if has_text && is_typed && (press.key != " " || focus != Focus::Button) {
            self.ui_requests.push(UiRequest::FocusWords { selects: false });
            return false;
        }
        if let Some(action) = action {
            let is_heard = input_owner.is_canvas()
                || input_owner == InputOwner::Switching
                || (action.key_use == KeyUse::Anywhere && press.command);
            let is_browsers = action.key_use == KeyUse::Browser
                || (action.key_use == KeyUse::IfItApplies && !action.applies(self));
            if !is_heard || is_browsers {
                return false;
            }
            if !press.repeat || action.key_use == KeyUse::Repeating {
                action.perform(self);
            }
            return true;
        }
        if !input_owner.is_canvas() || press.command {
            return false;
        }
        let is_free = matches!(focus, Focus::Canvas | Focus::Page);
        match (press.key, arrow(press.key)) {
            (" ", _) if focus != Focus::Button => self.space_held = true,
            ("Shift", _) => self.shift_changed(true),
            ("Enter", _) if is_free && self.resting.is_some() && !self.keyed => {
                self.perform(EditorUi::confirm)
            }
            ("Enter", _) if focus == Focus::Canvas => self.enter(press, seed),
            (_, Some(step)) if is_free && (!press.alt || focus == Focus::Canvas) => {
                self.arrow(step, press.shift)
            }
            _ => return false,
        }
        true
    }

    pub fn key_up(&mut self, key: &str) {
        match key {
            " " => self.space_held = false,
            "Enter" if self.pointers == Pointers::Idle => self.release(),
            "Shift" => self.shift_changed(false),
            _ => {}
        }
    }

    fn shift_changed(&mut self, shift: bool) {
        if self.drag.is_some() {
            self.aim_exactly(self.sample, shift);
        }
    }

    /// Brings the cursor on screen. `false` if it was not there, so that the person has not yet seen where it is.
    pub fn show_cursor(&mut self) -> bool {
        let was_peeking = self.end_peek();
        let was_shown = self.cursor.is_some_and(|at| self.viewport.visible().contains(at));
        if !was_shown {
            self.cursor = Some(self.viewport.pixel_at(self.viewport.middle()));
        }
        !was_peeking && was_shown
    }

    fn enter(&mut self, key: KeyPress, seed: u64) {
        // A held Enter may have begun on a button that has since gone.
        if key.repeat || self.drag.is_some() || !self.show_cursor() {
            return;
        }
        self.keyed = true;
        let at = self.cursor.unwrap_or_default();
        let press = Press {
            at,
            sample: PointerSample { exact: at.centre(), pressure: None },
            // From the middle of a pixel to just past its corner.
            reach: 0.75,
            shift: key.shift,
            alt: key.alt,
            seed,
            ..Press::default()
        };
        self.begin(self.settings.tool, press);
    }

    fn arrow(&mut self, step: Point, shift: bool) {
        let step = if shift && self.drag.is_none() { point(step.x * STRIDE, step.y * STRIDE) } else { step };
        // Whoever selects by keyboard needs the arrows to aim, and moves the pixels with the Move tool.
        let nudges = match self.settings.tool.role {
            ToolRole::Moves => true,
            ToolRole::Selects => !self.keyed && self.session.selection.is_some(),
            _ => false,
        };
        if self.pans() {
            self.steer(|view| {
                view.pan([step.x, step.y].map(|along| f64::from(-along) * PAN_STEP * view.ratio))
            });
        } else if nudges && self.drag.is_none() {
            self.perform(move |ui| ui.transform(Motion::Shift(step)));
        } else {
            if self.drag.is_none() {
                self.show_cursor();
            }
            self.walk_cursor(self.cursor.unwrap_or_default() + step, shift);
            self.ui_requests.push(UiRequest::FocusCanvas);
        }
    }

    /// The view goes along when the cursor reaches its edge.
    fn walk_cursor(&mut self, to: Point, shift: bool) {
        let beyond = to - self.viewport.nearest_in_sight(to);
        self.steer(|view| {
            view.pan([f64::from(-beyond.x) * view.scales()[0], f64::from(-beyond.y) * view.scales()[1]])
        });
        let visible = self.viewport.visible();
        self.aim(if visible.contains(to) { to } else { self.viewport.nearest_in_sight(to) }, shift);
    }
}
