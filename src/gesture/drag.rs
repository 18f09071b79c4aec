//! One gesture, from press to release. Until it ends it is a draft: the document does not hold it.

use super::draft::Draft;
use super::{InkKind, Settings, Tool};
use crate::color::Color;
use crate::document::Document;
use crate::edit::{
    Actor, Carried, Command, Filter, Ink, Mark, Mirror, Motion, Request, Session, Stencil, drafted,
};
use crate::ensure;
use crate::error::{Result, quoted};
use crate::geometry::{Mask, Point, Rect, point};
use crate::raster::{Shape, connected};

#[derive(Clone, Copy, Debug, Default)]
pub struct Press {
    pub at: Point,
    pub secondary: bool,
    pub shift: bool,
    pub alt: bool,
    /// Where the last stroke ended, for a Shift-click line.
    pub last: Option<Point>,
    /// For the random ink.
    pub seed: u64,
}

pub struct Gesture {
    settings: Settings,
    press: Press,
    /// Every pixel that the pointer has reported, in order. Never empty.
    trail: Vec<Point>,
    constrained: bool,
    kind: Kind,
    draft: Option<Draft>,
}

enum Kind {
    Paint,
    Pick,
    Select,
    Move(Carried),
}

impl Gesture {
    pub fn begin(session: &Session, settings: Settings, press: Press) -> Result<Self> {
        let inside = session.selection_mask().is_some_and(|mask| mask.contains(press.at));
        let kind = match settings.tool {
            tool if tool == Tool::Picker || (tool.paints() && press.alt) => Kind::Pick,
            tool if tool.selects() && (!inside || press.shift || press.alt) => Kind::Select,
            tool if tool.paints() => Kind::Paint,
            _ => Kind::Move(session.pick_up_or_all()?),
        };
        if matches!(kind, Kind::Paint | Kind::Move(_)) {
            let layer = session.document().layer(session.place.layer)?;
            layer.ensure_unlocked()?;
            ensure!(layer.visible, Locked, "Layer {} is hidden. Show it to draw on it.", quoted(&layer.name));
        }
        let joined =
            press.last.filter(|_| press.shift && matches!(settings.tool, Tool::Pencil | Tool::Eraser));
        Ok(Self {
            settings,
            press,
            trail: joined.into_iter().chain([press.at]).collect(),
            constrained: press.shift,
            kind,
            draft: None,
        })
    }

    pub fn drag(&mut self, to: Point, shift: bool) {
        self.constrained = shift;
        if to != self.end() {
            self.trail.push(to);
        }
    }

    /// Where a Shift-click line would start after this.
    pub fn stroke_end(&self) -> Option<Point> {
        (matches!(self.kind, Kind::Paint) && self.settings.tool.has_brush()).then(|| self.end())
    }

    /// For the picker: the two colours to go back to if it is cancelled.
    pub fn colors_before(&self) -> Option<(Color, Color)> {
        matches!(self.kind, Kind::Pick).then_some((self.settings.primary, self.settings.secondary))
    }

    fn end(&self) -> Point {
        self.trail.last().copied().unwrap_or(self.press.at)
    }

    /// The colour that this gesture paints with, if it is the person's own.
    pub fn color(&self) -> Option<Color> {
        let color = if self.press.secondary { self.settings.secondary } else { self.settings.primary };
        (matches!(self.kind, Kind::Paint) && self.settings.tool != Tool::Eraser).then_some(color)
    }

    /// For the picker: the colour under the pointer, and whether it is for the second colour.
    pub fn picked(&self, session: &Session) -> Option<(Color, bool)> {
        let color =
            || session.document().stack(session.place.frame).pixel(self.on_canvas(session, self.end()));
        matches!(self.kind, Kind::Pick).then(|| (color(), self.press.secondary))
    }

    fn on_canvas(&self, session: &Session, at: Point) -> Point {
        if self.settings.tiled { session.document().bounds.wrap(at) } else { at }
    }

    /// The far end of a shape. Shift makes a square, or a line at 0°, 45°, 90° or a two-to-one slope.
    fn corner(&self) -> Point {
        let reach = self.end() - self.press.at;
        let (long, short) = (reach.x.abs().max(reach.y.abs()), reach.x.abs().min(reach.y.abs()));
        let (long, short) = match self.settings.tool {
            _ if !self.constrained => return self.end(),
            Tool::Line if short * 4 < long => (long, 0),
            Tool::Line if short * 4 < long * 3 => (long | 1, long / 2),
            _ => (long, long),
        };
        let (x, y) = if reach.x.abs() >= reach.y.abs() { (long, short) } else { (short, long) };
        self.press.at + point(if reach.x < 0 { -x } else { x }, if reach.y < 0 { -y } else { y })
    }

    fn offset(&self) -> Point {
        let reach = self.end() - self.press.at;
        match self.constrained {
            true if reach.x.abs() >= reach.y.abs() => point(reach.x, 0),
            true => point(0, reach.y),
            false => reach,
        }
    }

    fn is_pixel_perfect(&self) -> bool {
        self.settings.pixel_perfect && self.settings.brush.size == 1
    }

    /// A freehand tool follows `trail`.
    fn painting(&self, session: &Session, trail: &[Point], pixel_perfect: bool) -> Request {
        let Settings { tool, brush, filled, contiguous, .. } = self.settings;
        let color = self.color().unwrap_or(Color::EMPTY);
        let kind = if tool == Tool::Eraser { InkKind::Solid } else { self.settings.ink };
        let ink = match kind {
            InkKind::Dither => Ink::Screen(color),
            InkKind::Random if !color.is_empty() => Ink::Scattered(self.press.seed),
            _ => Ink::Solid(color),
        };
        let mirror = self.settings.mirror(session.document().bounds);
        let mut stencil = Stencil {
            mirror,
            selection: session.selection_mask(),
            wrap: self.settings.tiled,
            ..Stencil::default()
        };
        let rect = Rect::between(self.press.at, self.corner());
        let thickened =
            |shape: Shape| if filled || brush.size == 1 { shape } else { brush.sweep(&shape.mask()).into() };
        let stroke = || Shape::Path { points: trail.to_vec(), brush, pixel_perfect };
        let draw = |shape: Shape| vec![Mark::Draw(shape, ink.clone())];
        let (what, mut marks) = match tool {
            Tool::Line => (
                "line",
                draw(Shape::Path { points: vec![self.press.at, self.corner()], brush, pixel_perfect: false }),
            ),
            Tool::Rectangle => ("rectangle", draw(thickened(Shape::Rectangle { rect, filled }))),
            Tool::Ellipse => ("ellipse", draw(thickened(Shape::Ellipse { rect, filled }))),
            Tool::Fill => {
                // Each side floods by its own outlines; a reflected flood would paint over them.
                stencil.mirror = Mirror::default();
                let fill = |flip| Mark::Fill {
                    seed: mirror.reflect(self.press.at, flip),
                    contiguous,
                    ink: ink.clone(),
                };
                ("fill", mirror.flips().map(fill).collect())
            }
            Tool::Eraser => ("eraser stroke", draw(stroke())),
            _ => ("pencil stroke", draw(stroke())),
        };
        if kind == InkKind::AlphaLock {
            marks.insert(0, Mark::Only(Filter::Painted));
        }
        Request::new(Command::paint(&[session.place], marks, stencil), Actor::Person, what)
    }

    /// The document that releasing now would leave, if this gesture changes it.
    pub fn draft(&mut self, session: &Session) -> Option<Document> {
        let Settings { tool, ink, tiled, mirror_left_right, mirror_top_bottom, .. } = self.settings;
        // Where random ink meets a copy of itself, the order of the writes decides the colour.
        let in_any_order = ink != InkKind::Random || !(tiled || mirror_left_right || mirror_top_bottom);
        let freehand = matches!(tool, Tool::Pencil | Tool::Eraser) && in_any_order;
        let command = match &self.kind {
            Kind::Paint if freehand || tool == Tool::Fill => return self.extend_draft(session),
            Kind::Paint => self.painting(session, &self.trail, self.is_pixel_perfect()).command,
            Kind::Move(carried) if self.offset() != Point::default() => {
                session.relocation(Some(carried), &carried.clip.moved(Motion::Shift(self.offset())))
            }
            _ => return None,
        };
        drafted(session.document(), &command)
    }

    fn extend_draft(&mut self, session: &Session) -> Option<Document> {
        let mut draft = Draft::resume(self.draft.take(), session);
        let (fills, is_new) = (self.settings.tool == Tool::Fill, draft.reached == 0);
        let [settled, tip] = draft.advance(&self.trail, self.is_pixel_perfect());
        let along = |document: &Document, pixels: &[Point]| {
            drafted(document, &self.painting(session, pixels, false).command)
        };
        // A fill does not depend on where the pointer goes.
        if is_new || !fills {
            draft.document = along(&draft.document, &settled)?;
        }
        let shown = if fills { Some(draft.document.clone()) } else { along(&draft.document, &tip) };
        self.draft = Some(draft);
        shown
    }

    /// The marquee that releasing now would leave, if this gesture changes it.
    pub fn marquee(&self, session: &Session) -> Option<Mask> {
        let canvas = session.document().bounds;
        let drawn = match (&self.kind, self.settings.tool) {
            (Kind::Move(carried), _) => return Some(carried.clip.mask.shifted(self.offset())),
            (Kind::Paint | Kind::Pick, _) => return None,
            (Kind::Select, Tool::Wand) => {
                let (cel, seed) =
                    (session.document().cel(session.place), self.on_canvas(session, self.press.at));
                let wanted = cel.pixel(seed);
                let alike = cel.select(canvas, |color| color == wanted && canvas.contains(seed));
                if self.settings.contiguous { connected(&alike, seed) } else { alike }
            }
            // A plain click dismisses.
            _ if self.trail.len() == 1 && !self.press.shift && !self.press.alt => Mask::default(),
            (Kind::Select, Tool::Lasso) => {
                Shape::Polygon { points: self.trail.clone(), filled: true }.mask().clip(canvas)
            }
            (Kind::Select, _) => {
                let corner = if self.press.shift { self.end() } else { self.corner() };
                Rect::between(self.press.at, corner).intersect(canvas).map(Mask::from).unwrap_or_default()
            }
        };
        let old = session.selection_mask().unwrap_or_default();
        Some(match (self.press.alt, self.press.shift) {
            (true, _) => old.subtract(&drawn),
            (_, true) => old.union(&drawn),
            _ => drawn,
        })
    }

    /// Makes the gesture one step, or none if it changed no pixel.
    pub fn finish(self, session: &mut Session) -> Result<()> {
        match &self.kind {
            Kind::Paint => {
                session.apply(self.painting(session, &self.trail, self.is_pixel_perfect())).map(drop)?
            }
            Kind::Move(carried) if self.offset() != Point::default() => {
                session.transform(carried, Motion::Shift(self.offset())).map(drop)?
            }
            Kind::Select => session.select(&self.marquee(session).unwrap_or_default()),
            Kind::Move(_) | Kind::Pick => {}
        }
        Ok(())
    }
}
