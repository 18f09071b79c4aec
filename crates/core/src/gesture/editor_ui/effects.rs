//! Effects, and what a dialog shows on the canvas before it is applied.

use super::EditorUi;
use crate::color::{Adjustment, Color, Tone};
use crate::document::Place;
use crate::edit::{
    Actor, Command, ImageEffect, Ink, InputOwner, Paint, PaintOp, Pass, Request, Sketcher, Stencil,
};
use crate::error::Result;
use crate::geometry::{Point, Rect};

use crate::raster::Edge;

/// While a slider is dragged, only a square of this side in the middle of the view follows it.
const QUICK_SIDE: i32 = 320;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EffectScope {
    Cel,
    Range,
    Everything,
}

/// The settings of all effects. Each reads those that it has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EffectSettings {
    pub scope: EffectScope,
    pub colors: [Color; 2],
    pub inside: bool,
    pub corners: bool,
    /// Whether it keeps within each cell of the grid.
    pub by_tile: bool,
    pub offset: Point,
    pub tone: Tone,
}

pub struct Preview {
    /// It lasts for as long as this has the input.
    pub input_owner: InputOwner,
    pub sketcher: Sketcher,
}

impl ImageEffect {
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

impl EditorUi {
    /// What an effect's dialog starts with.
    pub fn tuning(&self, effect: ImageEffect) -> EffectSettings {
        let scope = if self.anchor.is_some() { EffectScope::Range } else { EffectScope::Cel };
        let colors = match [self.settings.primary, self.settings.secondary] {
            // With no second colour, a bevel would erase half of the edge.
            [only, Color::EMPTY] if effect == ImageEffect::Bevel => [only, Color::BLACK],
            both => both,
        };
        EffectSettings {
            scope,
            colors,
            inside: false,
            corners: false,
            by_tile: false,
            offset: Point { x: 1, y: 1 },
            tone: Tone::default(),
        }
    }

    fn effect_command(&self, effect: ImageEffect, tuning: EffectSettings, region: Option<Rect>) -> Command {
        let document = self.document();
        let EffectSettings { colors, corners, .. } = tuning;
        let trace = |edge| vec![PaintOp::Trace { edge, region, ink: Ink::Solid(colors[0]) }];
        let adjust = |adjustment: Adjustment| vec![PaintOp::Adjust { adjustment: adjustment.into(), region }];
        let marks = match effect {
            ImageEffect::Outline => {
                trace(if tuning.inside { Edge::Inside { corners } } else { Edge::Outside { corners } })
            }
            ImageEffect::Shadow => trace(Edge::Shadow(tuning.offset)),
            ImageEffect::Bevel => PaintOp::bevel(colors, region).into(),
            ImageEffect::Replace => adjust(Adjustment::Swap(vec![colors.into()])),
            ImageEffect::Tone => adjust(Adjustment::Tone(tuning.tone)),
            ImageEffect::Reduce => adjust(Adjustment::Nearest(
                document.palette.iter().copied().filter(|color| !color.is_empty()).collect(),
            )),
        };
        let layers = document.layers.iter().map(|layer| layer.id);
        let places: Vec<Place> = match tuning.scope {
            EffectScope::Cel => vec![self.session.place],
            EffectScope::Range => self.places_in_range(),
            EffectScope::Everything => {
                self.drawable(&Vec::from_iter(layers), &Vec::from_iter(document.frame_ids()))
            }
        };
        let selection = self.session.selection_mask().filter(|_| !self.session.has_selected_all());
        let marks = marks.into();
        let pass = |place: &Place| Pass { overflows: selection.is_none(), ..Pass::sharing(*place, &marks) };
        let passes = places.iter().map(pass).collect();
        let tiles_apart = self.session.grid().filter(|_| tuning.by_tile);
        Command::Paint(Paint { passes, stencil: Stencil { selection, tiles_apart, ..Stencil::default() } })
    }

    pub fn preview_effect(&mut self, effect: ImageEffect, tuning: EffectSettings, is_dragged: bool) {
        let middle = self.viewport.pixel_at(self.viewport.middle());
        let canvas = self.document().bounds;
        let is_large = canvas.area() > (QUICK_SIDE * QUICK_SIDE) as u64;
        let region = (is_dragged && is_large).then(|| Rect::between(middle, middle).grown(QUICK_SIDE / 2));
        self.preview(self.effect_command(effect, tuning, region));
    }

    /// In every cel that can be drawn on, whatever is selected.
    pub fn replace_everywhere(&mut self, from: Color, to: Color) -> Result<()> {
        self.session.replace_selection(&Default::default());
        let tuning = self.tuning(ImageEffect::Replace);
        self.apply_effect(
            ImageEffect::Replace,
            EffectSettings { scope: EffectScope::Everything, colors: [from, to], ..tuning },
        )
    }

    pub fn apply_effect(&mut self, effect: ImageEffect, tuning: EffectSettings) -> Result<()> {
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
        let input_owner = self.input_owner();
        let earlier = self.preview.take().filter(|preview| preview.input_owner == input_owner);
        let mut sketcher = earlier.map(|preview| preview.sketcher).unwrap_or_default();
        sketcher.ask_instead(command);
        self.preview = Some(Preview { input_owner, sketcher });
    }
}
