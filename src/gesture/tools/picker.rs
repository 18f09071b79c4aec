use super::{Descriptor, Drag, Role, Tool};
use crate::color::Color;
use crate::edit::Session;
use crate::geometry::Point;
use crate::gesture::Settings;

pub const PICKER: Tool = Tool(&Descriptor {
    name: "Picker",
    keys: &["I", "O"],
    icon: icondata_lu::LuPipette,
    role: Role::Picks,
    options: &[],
    hint: "Or hold Alt with any drawing tool",
    begin: |_, settings, press| {
        let before = if press.secondary { settings.secondary } else { settings.primary };
        Ok(Box::new(Picking { at: press.at, secondary: press.secondary, before }))
    },
});

struct Picking {
    at: Point,
    secondary: bool,
    before: Color,
}

impl Picking {
    fn color<'a>(&self, settings: &'a mut Settings) -> &'a mut Color {
        if self.secondary { &mut settings.secondary } else { &mut settings.primary }
    }
}

impl Drag for Picking {
    fn moved(&mut self, to: Point, _shift: bool) {
        self.at = to;
    }

    fn adjust(&self, session: &Session, settings: &mut Settings) {
        let at = session.lap().map_or(self.at, |lap| lap.wrap(self.at));
        *self.color(settings) = session.document().stack(session.place.frame).pixel(at);
    }

    fn cancel(&self, settings: &mut Settings) {
        *self.color(settings) = self.before;
    }
}
