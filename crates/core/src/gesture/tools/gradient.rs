//! The Gradient tool, which dithers through a ramp along a drag.

use super::figure::constrained;
use super::line::clean_slope;
use super::options::{Control, RAMP, option, switch};
use super::paint_settings::PaintSettings;
use super::{Descriptor, Drag, GestureResult, Tool, ToolRole};
use crate::document::Document;
use crate::edit::{Ink, PaintOp, Session, Sketcher};
use crate::error::Result;
use crate::geometry::{Mask, Point, point};
use crate::gesture::{GradientArea, InkKind};
use crate::raster::Gradient;

pub const GRADIENT: Tool = Tool(&Descriptor {
    name: "Gradient",
    keys: &["Shift+G"],
    icon: icondata_lu::LuBlend,
    role: ToolRole::Paints,
    options: &[
        option(
            "Over",
            Control::Choice {
                names: &["This area", "This colour", "The art", "Everything"],
                get: |settings| settings.spread as usize,
                set: |settings, index| {
                    settings.spread =
                        [GradientArea::Area, GradientArea::Color, GradientArea::Art, GradientArea::Everything]
                            [index]
                },
            },
        ),
        switch("Radial", |settings| &mut settings.radial),
        RAMP,
    ],
    hint: "",
    begin: |_, settings, press| {
        let mut paint_settings = PaintSettings::solid("gradient", settings, press);
        if settings.spread == GradientArea::Art {
            paint_settings.settings.ink = InkKind::AlphaLock;
        }
        Ok(Box::new(GradientDrag {
            paint_settings,
            to: press.at,
            sketched: None,
            sketcher: Sketcher::default(),
        }))
    },
});

struct GradientDrag {
    paint_settings: PaintSettings,
    to: Point,
    /// The end that the sketcher was last asked for.
    sketched: Option<Point>,
    sketcher: Sketcher,
}

impl GradientDrag {
    /// Through the ramp, or with none from the first colour to the second.
    fn mark(&self, session: &Session) -> PaintOp {
        let settings = self.paint_settings.settings;
        let from = self.paint_settings.press.at;
        let canvas = session.document().bounds;
        let stops = Some(session.ramp_colors()).filter(|ramp| ramp.len() > 1);
        let stops = self.paint_settings.ramp(stops.unwrap_or(vec![settings.primary, settings.secondary]));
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
        if is_unselected || matches!(settings.spread, GradientArea::Art | GradientArea::Everything) {
            return PaintOp::Draw(Mask::from(canvas).into(), ink);
        }
        PaintOp::Fill { seed, contiguous: settings.spread == GradientArea::Area, each_side: false, ink }
    }
}

impl Drag for GradientDrag {
    fn moved(&mut self, to: Point, shift: bool) {
        self.to = if shift { constrained(self.paint_settings.press.at, to, clean_slope) } else { to };
    }

    fn pins(&self, _session: &Session) -> Vec<Point> {
        vec![self.paint_settings.press.at, self.to]
    }

    fn draft(&mut self, session: &Session) -> Option<Document> {
        if self.to == self.paint_settings.press.at {
            (self.sketched, self.sketcher) = Default::default();
            return Some(session.document().clone());
        }
        if self.sketched != Some(self.to) || !self.sketcher.holds_in(session) {
            self.sketched = Some(self.to);
            self.sketcher.ask(self.paint_settings.command(session, self.mark(session)));
        }
        self.sketcher.advance(session)
    }

    fn is_draft_behind(&self) -> bool {
        self.sketcher.is_behind()
    }

    fn finish(&self, session: &mut Session) -> Result<GestureResult> {
        if self.to == self.paint_settings.press.at {
            session.warnings.push("Drag from where the gradient starts to where it ends.".into());
            return Ok(GestureResult::default());
        }
        self.paint_settings.commit(session, self.mark(session), None)
    }
}
