//! The Picker tool, which takes a colour from the canvas.

use super::{Descriptor, Drag, PointerSample, Tool, ToolRole};
use crate::color::Color;
use crate::edit::Session;
use crate::geometry::{Point, Position};
use crate::gesture::Settings;

pub const PICKER: Tool = Tool(&Descriptor {
    name: "Picker",
    keys: &["I", "O"],
    icon: icondata_lu::LuPipette,
    role: ToolRole::Picks,
    options: &[],
    hint: "Or hold Alt with any drawing tool",
    begin: |_, settings, press| {
        let before = if press.secondary { settings.secondary } else { settings.primary };
        Ok(Box::new(ColorPick { at: press.sample.exact, secondary: press.secondary, before }))
    },
});

struct ColorPick {
    at: Position,
    secondary: bool,
    before: Color,
}

impl ColorPick {
    fn color<'a>(&self, settings: &'a mut Settings) -> &'a mut Color {
        if self.secondary { &mut settings.secondary } else { &mut settings.primary }
    }
}

impl Drag for ColorPick {
    fn sensed(&mut self, sample: PointerSample) {
        self.at = sample.exact;
    }

    fn adjust(&self, session: &Session, settings: &mut Settings) {
        let pixel = Point::under(self.at);
        let back = session.lap().map_or(pixel, |lap| lap.wrap(pixel)) - pixel;
        let at = [self.at[0] + f64::from(back.x), self.at[1] + f64::from(back.y)];
        *self.color(settings) = session.document().picked(session.place, at);
    }

    fn cancel(&self, settings: &mut Settings) {
        *self.color(settings) = self.before;
    }
}
