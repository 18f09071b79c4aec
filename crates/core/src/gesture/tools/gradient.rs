use super::figure::constrained;
use super::inking::Inking;
use super::line::clean_slope;
use super::options::{Control, RAMP, option, switch};
use super::{Descriptor, Drag, Role, Tool, Trace};
use crate::document::Document;
use crate::edit::{Ink, Mark, Session};
use crate::error::Result;
use crate::geometry::{Mask, Point, point};
use crate::gesture::{InkKind, Spread};
use crate::raster::Gradient;

pub const GRADIENT: Tool = Tool(&Descriptor {
    name: "Gradient",
    keys: &["Shift+G"],
    icon: icondata_lu::LuBlend,
    role: Role::Paints,
    options: &[
        option(
            "Over",
            Control::Choice {
                names: &["This area", "This colour", "The art", "Everything"],
                get: |settings| settings.spread as usize,
                set: |settings, index| {
                    settings.spread = [Spread::Area, Spread::Color, Spread::Art, Spread::Everything][index]
                },
            },
        ),
        switch("Radial", |settings| &mut settings.radial),
        RAMP,
    ],
    hint: "",
    begin: |_, settings, press| {
        let mut inking = Inking::solid("gradient", settings, press);
        if settings.spread == Spread::Art {
            inking.settings.ink = InkKind::AlphaLock;
        }
        Ok(Box::new(Spreading { inking, to: press.at }))
    },
});

struct Spreading {
    inking: Inking,
    to: Point,
}

impl Spreading {
    /// Through the ramp, or with none from the first colour to the second.
    fn mark(&self, session: &Session) -> Mark {
        let (settings, from, canvas) =
            (self.inking.settings, self.inking.press.at, session.document().bounds);
        let stops = Some(session.ramp_colors()).filter(|ramp| ramp.len() > 1);
        let stops = self.inking.ramp(stops.unwrap_or(vec![settings.primary, settings.secondary]));
        let middle = if settings.radial {
            from
        } else {
            point((from.x + self.to.x).div_euclid(2), (from.y + self.to.y).div_euclid(2))
        };
        let lap = session
            .lap()
            .map(|lap| lap.shifted(middle - point(lap.width() / 2, lap.height() / 2) - lap.origin()));
        let ink = Ink::Gradient(Gradient {
            lap,
            erases: false,
            ..Gradient::between(from, self.to, stops, settings.radial)
        });
        // A gradient often starts just outside what it fills.
        let seed = lap.map_or(
            point(from.x.clamp(canvas.left, canvas.right), from.y.clamp(canvas.top, canvas.bottom)),
            |_| from,
        );
        let is_unselected = session.selection_mask().is_some_and(|mask| !mask.contains(canvas.wrap(seed)));
        if is_unselected || matches!(settings.spread, Spread::Art | Spread::Everything) {
            return Mark::Draw(Mask::from(canvas).into(), ink);
        }
        Mark::Fill { seed, contiguous: settings.spread == Spread::Area, each_side: false, ink }
    }
}

impl Drag for Spreading {
    fn moved(&mut self, to: Point, shift: bool) {
        self.to = if shift { constrained(self.inking.press.at, to, clean_slope) } else { to };
    }

    fn pins(&self, _session: &Session) -> Vec<Point> {
        vec![self.inking.press.at, self.to]
    }

    fn draft(&mut self, session: &Session) -> Option<Document> {
        if self.to == self.inking.press.at {
            return Some(session.document().clone());
        }
        session.drafted(session.document(), self.inking.command(session, self.mark(session)))
    }

    fn finish(&self, session: &mut Session) -> Result<Trace> {
        if self.to == self.inking.press.at {
            session.warnings.push("Drag from where the gradient starts to where it ends.".into());
            return Ok(Trace::default());
        }
        self.inking.commit(session, self.mark(session), None)
    }
}
