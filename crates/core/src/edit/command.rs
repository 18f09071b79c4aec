//! What the pointer and the tools ask of the reducer.

use super::StructureEdit;
use super::change::ChangeId;
use crate::color::{Adjustment, Color};
use crate::document::{Cel, Document, Grid, LayerId, Place};
use crate::geometry::{Mask, Point, Rect, point};
use crate::raster::{Edge, Gradient, Pattern, Shape};
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Actor {
    Person,
    Agent,
}

impl Actor {
    pub fn name(self) -> &'static str {
        match self {
            Self::Person => "person",
            Self::Agent => "agent",
        }
    }
}

#[derive(Clone, Debug)]
pub enum Command {
    Paint(Paint),
    Arrange(StructureEdit),
    /// The document becomes this one.
    Restore(Document),
    Undo(usize),
    Redo(usize),
    /// Takes a step back, as a new step.
    Revert(ChangeId),
    /// Likewise for a step that was undone or reverted.
    BringBack(ChangeId),
}

#[derive(Clone, Debug, Default)]
pub struct Paint {
    pub passes: Vec<Pass>,
    pub stencil: Stencil,
}

/// Marks made in order on one cel.
#[derive(Clone, Debug)]
pub struct Pass {
    pub place: Place,
    pub marks: Rc<[PaintOp]>,
    /// Whether what falls past the edge of the canvas is kept.
    pub overflows: bool,
    /// How far its mirror's axes are from the stencil's.
    pub axis_shift: Point,
}

impl Pass {
    pub fn new(place: Place, marks: Vec<PaintOp>) -> Self {
        Self::sharing(place, &marks.into())
    }

    pub fn sharing(place: Place, marks: &Rc<[PaintOp]>) -> Self {
        Self { place, marks: Rc::clone(marks), overflows: false, axis_shift: Point::default() }
    }

    pub fn overflowing(self) -> Self {
        Self { overflows: true, ..self }
    }
}

impl Command {
    /// The same marks on each place.
    pub fn paint(places: &[Place], marks: Vec<PaintOp>, stencil: Stencil) -> Self {
        let marks: Rc<[PaintOp]> = marks.into();
        let passes = places.iter().map(|&place| Pass::sharing(place, &marks)).collect();
        Self::Paint(Paint { passes, stencil })
    }

    /// Whether whoever sends it expects the picture to look the same afterwards.
    pub(super) fn claims_to_keep_picture(&self) -> bool {
        matches!(
            self,
            Self::Arrange(
                StructureEdit::MergeLayer(_)
                    | StructureEdit::Ungroup(_)
                    | StructureEdit::AddLayer { content: super::NewLayer::Group(_), .. }
            )
        )
    }
}

/// Where writes may land, and what marks look at.
#[derive(Clone, Debug, Default)]
pub struct Stencil {
    pub mirror: Mirror,
    pub within: Option<Rect>,
    pub selection: Option<Rc<Mask>>,
    pub wrap: bool,
    pub sample: SampleSource,
    /// On a tilemap layer, coordinates count cells and colours are [`crate::document::Placed`] tiles.
    pub in_cells: bool,
    /// Outlines, shadows and bevels treat each of its cells as a picture of its own.
    pub tiles_apart: Option<Grid>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Mirror {
    pub left_right: bool,
    pub top_bottom: bool,
    /// Twice the column and row to reflect about, so that an axis can lie between pixels.
    pub doubled_axis: Point,
}

impl Mirror {
    pub fn centre_of(canvas: Rect) -> Point {
        point(canvas.left + canvas.right, canvas.top + canvas.bottom)
    }

    /// For each copy of a write, whether x and y are reflected.
    pub fn flips(self) -> impl Iterator<Item = (bool, bool)> {
        let all = [(false, false), (true, false), (false, true), (true, true)];
        all.into_iter().filter(move |&(x, y)| (!x || self.left_right) && (!y || self.top_bottom))
    }

    /// The one of a pixel's copies that stands for them all, so that a pattern is the same on each side.
    pub fn fold(self, at: Point) -> Point {
        let across = self.reflect(at, (self.left_right, self.top_bottom));
        point(at.x.min(across.x), at.y.min(across.y))
    }

    pub fn reflect(self, at: Point, (flip_x, flip_y): (bool, bool)) -> Point {
        let across = self.doubled_axis - at;
        point(if flip_x { across.x } else { at.x }, if flip_y { across.y } else { at.y })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum SampleSource {
    #[default]
    Own,
    Layer(LayerId),
    Visible,
}

#[derive(Clone, Debug)]
pub enum PaintOp {
    Draw(Shape, Ink),
    /// The pixels of the seed's colour: those connected to it, or all of them.
    Fill {
        seed: Point,
        contiguous: bool,
        /// With a mirror, each side is flooded within its own outlines, and not painted with a reflection.
        each_side: bool,
        ink: Ink,
    },
    Recolor {
        pairs: Vec<(Color, Color)>,
        region: Option<Rect>,
    },
    /// Along the art in a region, or all of it.
    Trace {
        edge: Edge,
        region: Option<Rect>,
        ink: Ink,
    },
    /// Changes the colours in a region, or everywhere.
    Adjust {
        adjustment: Rc<Adjustment>,
        region: Option<Rect>,
    },
    /// Empties the whole cel, at no cost however large it is.
    Clear,
    /// Limits the marks after it.
    Only(Filter),
}

impl PaintOp {
    /// Whether what it writes depends on what is there.
    pub(super) fn looks(&self) -> bool {
        !matches!(self, Self::Draw(_, ink) if !matches!(ink, Ink::Adjusted(_)))
    }

    /// The dark side goes first, so that a corner that has both is light.
    pub fn bevel([light, dark]: [Color; 2], region: Option<Rect>) -> [Self; 2] {
        [(Edge::Unlit, dark), (Edge::Lit, light)].map(|(edge, color)| Self::Trace {
            edge,
            region,
            ink: Ink::Solid(color),
        })
    }
    pub fn erase(mask: Mask) -> Self {
        Self::Draw(mask.into(), Ink::Solid(Color::EMPTY))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Filter {
    All,
    Painted,
    Color(Color),
}

#[derive(Clone, Debug)]
pub enum Ink {
    Solid(Color),
    Pattern(Pattern, Color, Color),
    Gradient(Gradient),
    /// This many of every 16 pixels; the rest stay as they are.
    Screen(Color, i32),
    /// Made from the colour that is there. Only pixels that change are written.
    Adjusted(Rc<Adjustment>),
    /// A colour of its own for each pixel, from a seed.
    Scattered(u64),
    /// What this cel holds at the same place.
    Cel(Cel),
}
