//! Effects, and what a dialog shows on the canvas before it is applied.

use super::Desk;
use crate::color::{Adjustment, Color, Tone};
use crate::document::{Document, Place};
use crate::edit::{Actor, Basis, Command, Effect, Holder, Ink, Mark, Paint, Pass, Request, Stencil};
use crate::error::Result;
use crate::geometry::{Point, Rect};

use crate::raster::Edge;

/// While a slider is dragged, only a square of this side in the middle of the view follows it.
const QUICK_SIDE: i32 = 320;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    Cel,
    Range,
    Everything,
}

/// The settings of all effects. Each reads those that it has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tuning {
    pub scope: Scope,
    pub colors: [Color; 2],
    pub inside: bool,
    pub corners: bool,
    pub offset: Point,
    pub tone: Tone,
}

pub struct Preview {
    /// It lasts for as long as this has the input.
    pub holder: Holder,
    command: Command,
    shown: Option<(Basis, Option<Document>)>,
}

impl Effect {
    pub fn name(self) -> &'static str {
        match self {
            Self::Outline => "Outline",
            Self::Shadow => "Drop shadow",
            Self::Bevel => "Bevel",
            Self::Replace => "Replace colour",
            Self::Tone => "Hue, brightness and contrast",
            Self::Reduce => "Reduce to the palette",
        }
    }
}

impl Desk {
    /// What an effect's dialog starts with.
    pub fn tuning(&self, effect: Effect) -> Tuning {
        let scope = if self.anchor.is_some() { Scope::Range } else { Scope::Cel };
        let colors = match [self.settings.primary, self.settings.secondary] {
            // With no second colour, a bevel would erase half of the edge.
            [only, Color::EMPTY] if effect == Effect::Bevel => [only, Color::BLACK],
            both => both,
        };
        Tuning {
            scope,
            colors,
            inside: false,
            corners: false,
            offset: Point { x: 1, y: 1 },
            tone: Tone::default(),
        }
    }

    fn effect_command(&self, effect: Effect, tuning: Tuning, region: Option<Rect>) -> Command {
        let (document, Tuning { colors, corners, .. }) = (self.document(), tuning);
        let trace = |edge| vec![Mark::Trace { edge, region, ink: Ink::Solid(colors[0]) }];
        let adjust = |adjustment: Adjustment| vec![Mark::Adjust { adjustment: adjustment.into(), region }];
        let marks = match effect {
            Effect::Outline => {
                trace(if tuning.inside { Edge::Inside { corners } } else { Edge::Outside { corners } })
            }
            Effect::Shadow => trace(Edge::Shadow(tuning.offset)),
            Effect::Bevel => Mark::bevel(colors, region).into(),
            Effect::Replace => adjust(Adjustment::Swap(vec![colors.into()])),
            Effect::Tone => adjust(Adjustment::Tone(tuning.tone)),
            Effect::Reduce => adjust(Adjustment::Nearest(
                document.palette.iter().copied().filter(|color| !color.is_empty()).collect(),
            )),
        };
        let layers = document.layers.iter().map(|layer| layer.id);
        let places: Vec<Place> = match tuning.scope {
            Scope::Cel => vec![self.session.place],
            Scope::Range => self.places_in_range(),
            Scope::Everything => {
                self.drawable(&Vec::from_iter(layers), &Vec::from_iter(document.frame_ids()))
            }
        };
        let selection = self.session.selection_mask().filter(|_| !self.session.has_selected_all());
        let marks = marks.into();
        let pass = |place: &Place| Pass { overflows: selection.is_none(), ..Pass::sharing(*place, &marks) };
        let passes = places.iter().map(pass).collect();
        Command::Paint(Paint { passes, stencil: Stencil { selection, ..Stencil::default() } })
    }

    pub fn preview_effect(&mut self, effect: Effect, tuning: Tuning, is_dragged: bool) {
        let middle = self.viewport.pixel_at(self.viewport.middle());
        let canvas = self.document().bounds;
        let is_large = canvas.area() > (QUICK_SIDE * QUICK_SIDE) as u64;
        let region = (is_dragged && is_large).then(|| Rect::between(middle, middle).grown(QUICK_SIDE / 2));
        self.preview(self.effect_command(effect, tuning, region));
    }

    pub fn apply_effect(&mut self, effect: Effect, tuning: Tuning) -> Result<()> {
        let request = Request::new(
            self.effect_command(effect, tuning, None),
            Actor::Person,
            &effect.name().to_lowercase(),
        );
        if self.edit(|session| session.apply(request))?.patch.is_empty() {
            self.say("That changed nothing.");
        }
        Ok(())
    }

    /// Shows what a command would do, until the dialog closes.
    pub fn preview(&mut self, command: Command) {
        self.preview = Some(Preview { holder: self.holder(), command, shown: None });
    }

    pub(super) fn previewed(&mut self) -> Option<Document> {
        let (preview, session) = (self.preview.as_mut()?, &self.session);
        let basis = session.basis();
        preview.shown.take_if(|(drafted_on, _)| *drafted_on != basis);
        preview
            .shown
            .get_or_insert_with(|| (basis, session.drafted(session.document(), preview.command.clone())))
            .1
            .clone()
    }
}
