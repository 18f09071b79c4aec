//! The size of the canvas, and of all that is on it.

use crate::color::Color;
use crate::document::{
    Cel, Cropper, Document, Grid, LayerKind, MAX_DOCUMENT_BYTES, MAX_SIDE, Place, Tileset, check_canvas,
};
use crate::edit::WorkMeter;
use crate::edit::slicer::share;
use crate::error::{Result, quoted};
use crate::geometry::{Mask, Point, Rect, Span, point};
use crate::{ensure, error};
use std::collections::HashMap;

/// Erases what was on the canvas and no longer is. What was beyond it already stays, and so do tiles.
pub fn resize(document: &mut Document, bounds: Rect) -> Result<()> {
    check_canvas(bounds)?;
    let old = document.clone();
    let mut cropper = Cropper::to(bounds);
    for (home, cel) in old.art_cels() {
        let mut kept = cel.clone();
        if cel.bounds().is_some_and(|painted| old.bounds.encloses(painted)) {
            kept = cropper.crop(cel);
        } else {
            kept.fill(&Mask::from(old.bounds).subtract(&bounds.into()), Color::EMPTY);
            kept.tidy();
        }
        document.hold(home, kept);
    }
    let structure = document.structure_mut();
    // More room leaves an open canvas open. Any other size was chosen as the picture's.
    structure.open &= bounds.encloses(structure.bounds);
    structure.bounds = bounds;
    Ok(())
}

/// To the art of every frame, hidden layers too.
pub fn trim(document: &mut Document) -> Result<()> {
    let layers = document.layers.iter().filter(|layer| !layer.is_group() && !layer.reference);
    let places = layers.flat_map(|layer| document.frame_ids().map(|frame| Place { frame, layer: layer.id }));
    let art =
        Rect::around(places.filter_map(|place| document.picture(place).bounds()?.intersect(document.bounds)));
    resize(
        document,
        art.ok_or_else(|| error!(NotFound, "Nothing is painted, so there is nothing to trim to."))?,
    )
}

/// Takes one canvas onto another. Each new pixel shows the old one under its middle.
#[derive(Clone, Copy)]
struct Scaling {
    from: Rect,
    to: Rect,
}

fn times(length: i32, over: i32, under: i32) -> i64 {
    (i64::from(length) * i64::from(over)).div_euclid(under.into())
}

impl Scaling {
    fn source(self, at: Point) -> Point {
        let Self { from, to } = self;
        let offset = at - self.to.origin();
        let along = |offset: i32, old: i32, new: i32| times(2 * offset + 1, old, 2 * new) as i32;
        from.origin()
            + point(along(offset.x, from.width(), to.width()), along(offset.y, from.height(), to.height()))
    }

    /// The first pixel that shows this one, or one after it.
    fn corner(self, at: Point) -> Point {
        let Self { from, to } = self;
        let offset = at - self.from.origin();
        let along =
            |offset: i32, old: i32, new: i32| -((times(-2 * offset, new, old) + 1).div_euclid(2) as i32);
        to.origin()
            + point(along(offset.x, from.width(), to.width()), along(offset.y, from.height(), to.height()))
    }

    /// At least a pixel.
    fn rect(self, rect: Rect) -> Rect {
        let start = self.corner(rect.origin());
        let end = self.corner(point(rect.right + 1, rect.bottom + 1));
        Rect::sized(start, (end.x - start.x).max(1), (end.y - start.y).max(1))
    }

    /// For what counts from a corner of its own.
    fn relative(self) -> Self {
        let [from, to] =
            [self.from, self.to].map(|rect| Rect::sized(point(0, 0), rect.width(), rect.height()));
        Self { from, to }
    }

    fn paint(self, source: &Cel, target: &mut Cel, area: Rect) {
        let columns: Vec<i32> = area.columns().map(|x| self.source(point(x, 0)).x).collect();
        let left = columns[0];
        let right = columns[columns.len() - 1];
        for y in area.rows() {
            let old = source.image(Span { y: self.source(point(0, y)).y, left, right }.rect()).pixels;
            if old.iter().any(|value| !value.is_empty()) {
                let row: Vec<Color> = columns.iter().map(|x| old[(x - left) as usize]).collect();
                target.write(Span { y, left: area.left, right: area.right }, &row);
            }
        }
    }
}

pub async fn scale(document: &mut Document, [width, height]: [i32; 2], meter: &WorkMeter) -> Result<()> {
    ensure!(width.min(height) >= 1, InvalidInput, "A size of 0 would leave nothing. The least is 1.");
    ensure!(
        width.max(height) <= MAX_SIDE,
        LimitExceeded,
        "{width}×{height} is too large: a canvas is at most {MAX_SIDE} a side."
    );
    let old = document.clone();
    let from = document.bounds;
    let origin =
        point(times(from.left, width, from.width()) as i32, times(from.top, height, from.height()) as i32);
    let scaling = Scaling { from, to: Rect::sized(origin, width, height) };
    check_canvas(scaling.to)?;
    document.structure_mut().bounds = scaling.to;
    let reach = document.reach();
    let area = |cel: &Cel| scaling.rect(cel.bounds()?).intersect(reach);
    let areas: HashMap<_, u64> =
        old.art_cels().map(|(_, cel)| (cel.id(), area(cel).map_or(0, Rect::area))).collect();
    ensure!(
        areas.values().sum::<u64>() * 4 <= MAX_DOCUMENT_BYTES as u64,
        LimitExceeded,
        "At {width}×{height} the art would pass 256 MiB of pixels. Choose a smaller size, or remove frames."
    );
    for index in 0..old.tilesets.len() {
        scale_tiles(document, index, scaling)?;
    }
    let mut scaled = HashMap::new();
    for (home, cel) in old.art_cels() {
        if !scaled.contains_key(&cel.id()) {
            meter.spend(areas[&cel.id()], share(scaled.len(), areas.len())).await;
        }
        let new = scaled.entry(cel.id()).or_insert_with(|| {
            let mut new = Cel::default();
            area(cel).inspect(|area| scaling.paint(cel, &mut new, *area));
            new.tidy();
            new
        });
        document.hold(home, new.clone());
    }
    scale_records(document, scaling);
    Ok(())
}

fn scale_tiles(document: &mut Document, index: usize, Scaling { from, to }: Scaling) -> Result<()> {
    let tileset = document.tilesets[index].clone();
    let count = tileset.count;
    let [width, height] = tileset.size;
    let home = Place::of_sheet(tileset.id);
    let is_whole = (width * to.width()) % from.width() == 0 && (height * to.height()) % from.height() == 0;
    let name = quoted(&tileset.name);
    ensure!(
        is_whole,
        InvalidInput,
        "The {width}×{height} tiles of {name} would not be whole pixels at that size."
    );
    let size = [width * to.width() / from.width(), height * to.height() / from.height()];
    Tileset { size, ..tileset.clone() }.validate()?;
    let bytes = u64::from(count) * Tileset::slot(size, 0).area() * 4;
    let fits = count <= Tileset::capacity(size) && bytes <= MAX_DOCUMENT_BYTES as u64;
    ensure!(fits, LimitExceeded, "The tiles of {name} would be more than a tileset holds.");
    let old = document.held(home);
    let mut sheet = Cel::default();
    for number in 1..count {
        let [from, to] = [tileset.size, size].map(|size| Tileset::slot(size, number));
        Scaling { from, to }.paint(&old, &mut sheet, to);
    }
    sheet.tidy();
    document.hold(home, sheet);
    document.structure_mut().tilesets[index].size = size;
    Ok(())
}

fn scale_records(document: &mut Document, scaling: Scaling) {
    let (structure, relative) = (document.structure_mut(), scaling.relative());
    structure.grid = structure.grid.map(|Grid(cell)| Grid(scaling.rect(cell)));
    for layer in &mut structure.layers {
        layer.templates.iter_mut().for_each(|template| template.origin = scaling.corner(template.origin));
        if let LayerKind::Tilemap { origin, .. } = &mut layer.kind {
            *origin = scaling.corner(*origin);
        }
    }
    for settings in structure.cel_settings.values_mut() {
        settings.offset = relative.corner(settings.offset);
        settings.stretch = settings.stretch.map(|[source, target]| [source, scaling.rect(target)]);
    }
    for note in &mut structure.notes {
        note.region = scaling.rect(note.region);
    }
    for shape in
        structure.slices.iter_mut().flat_map(|slice| &mut slice.keys).filter_map(|(_, shape)| shape.as_mut())
    {
        shape.bounds = scaling.rect(shape.bounds);
        shape.center = shape.center.map(|center| relative.rect(center));
        shape.pivot = shape.pivot.map(|pivot| relative.corner(pivot));
    }
}
