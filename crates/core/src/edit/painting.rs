//! Runs a command's passes. The painter works in colours, and what it covered is then stored as the place needs:
//! as it is, as palette entries, or in the tiles that the place shows.

use super::painter::{PaintBudget, Painter};
use super::reducer::GESTURE_WORK;
use super::slicer::share;
use super::terrain::{TerrainStroke, as_ground, follow_templates, lay_ground};
use super::{Ink, Paint, PaintOp, PaintReport, SampleSource, WorkMeter};
use crate::color::Color;
use crate::document::coverage_mask::CoverageMask;
use crate::document::{
    Cel, ColorEncoder, ColorMode, Document, Layer, Place, PlacedTile, TILE_PIXELS, TerrainInk, Tileset,
};
use crate::error::{Result, quoted};
use crate::geometry::{Mask, Point, Rect, Span};
use crate::{ensure, error};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

#[derive(Clone)]
pub struct PaintResult {
    pub document: Document,
    pub report: PaintReport,
    /// All that was covered, by home.
    pub footprints: BTreeMap<Place, Rc<CoverageMask>>,
    pub caveats: Vec<String>,
    /// Set if it painted nothing but ground.
    pub terrain_strokes: Option<Vec<TerrainStroke>>,
}

struct Painting<'a> {
    document: &'a mut Document,
    original: &'a Document,
    paint: &'a Paint,
    budget: PaintBudget,
    meter: &'a WorkMeter,
    /// What was left of the budget when the meter was last told.
    metered: PaintBudget,
    encoder: ColorEncoder,
    report: PaintReport,
    footprints: BTreeMap<Place, Rc<CoverageMask>>,
    /// `None` once a pass has placed a tile by its number.
    terrain_strokes: Option<Vec<TerrainStroke>>,
}

/// Choosing a cell's tile costs about as much as painting this many pixels.
const GROUND_WORK: u64 = 256;

/// What the person's paint makes of a document.
pub fn sketch(document: Document, marks: &Paint) -> Result<Document> {
    WorkMeter::at_once(async |meter| sketch_with(document, marks, meter).await)
}

pub async fn sketch_with(document: Document, marks: &Paint, meter: &WorkMeter) -> Result<Document> {
    Ok(paint(document, marks, GESTURE_WORK, &BTreeMap::new(), meter).await?.document)
}

/// Does ahead what the commit needs to know of each new tile, since that is not cut into slices.
async fn survey_tiles(
    original: &Document,
    document: &Document,
    footprints: &BTreeMap<Place, Rc<CoverageMask>>,
    meter: &WorkMeter,
) {
    let mut seen = HashSet::new();
    for (home, covered) in footprints.iter().filter(|(_, covered)| seen.insert(Rc::as_ptr(covered))) {
        let [old, new] = [original, document].map(|document| document.held(*home));
        for (key, _) in covered.tiles() {
            if new.tile(key).is_some_and(|tile| tile.survey(old.tile(key).map(Rc::as_ref))) {
                meter.spend(TILE_PIXELS as u64, 0.0).await;
            }
        }
    }
}

/// `protected` has the pixels of each place that must not be written.
pub async fn paint(
    mut document: Document,
    paint: &Paint,
    work: u64,
    protected: &BTreeMap<Place, Mask>,
    meter: &WorkMeter,
) -> Result<PaintResult> {
    let encoder = ColorEncoder::new(&document, true);
    let budget = PaintBudget::of(work);
    let original = document.clone();
    let mut painting = Painting {
        document: &mut document,
        meter,
        metered: budget,
        original: &original,
        paint,
        budget,
        encoder,
        report: PaintReport::default(),
        footprints: BTreeMap::new(),
        terrain_strokes: Some(Vec::new()),
    };
    // Copied frames share cels, so the same marks are run once for all of them and they stay shared.
    let mut done: BTreeMap<_, (Cel, usize, Rc<CoverageMask>)> = BTreeMap::new();
    let (mut superseded, mut latest) = (Vec::new(), BTreeMap::new());
    for (index, pass) in paint.passes.iter().enumerate() {
        painting.document.frame_index(pass.place.frame)?;
        let layer = painting.document.layer(pass.place.layer)?.clone();
        let home = painting.document.home(pass.place);
        // Linked cels are one, and marks such as an outline must not be made on it twice.
        if latest
            .insert(home, (pass.marks.as_ptr(), pass.place))
            .is_some_and(|(marks, place)| marks == pass.marks.as_ptr() && place != pass.place)
        {
            continue;
        }
        let protected =
            protected.get(&pass.place).filter(|_| !paint.stencil.in_cells).cloned().unwrap_or_default();
        let repeatable = paint.passes.len() > 1
            && paint.stencil.sample == SampleSource::Own
            && protected.is_empty()
            && layer.tileset().is_none();
        let earlier = painting.footprints.get(&home).cloned();
        let key = repeatable.then(|| {
            (
                pass.marks.as_ptr(),
                painting.document.held(home).id(),
                earlier.as_ref().map(Rc::as_ptr),
                layer.background,
            )
        });
        // Its address is in a key, and must not be used again.
        superseded.push(earlier);
        let clipped = match key.and_then(|key| done.get(&key)) {
            Some((cel, clipped, coverage_mask)) => {
                painting.document.hold(home, cel.clone());
                painting.footprints.insert(home, Rc::clone(coverage_mask));
                *clipped
            }
            None => painting.pass(index, &layer, protected).await?,
        };
        if let Some((key, coverage_mask)) = key.zip(painting.footprints.get(&home)) {
            done.insert(key, (painting.document.held(home), clipped, Rc::clone(coverage_mask)));
        }
        painting.report.clipped = painting.report.clipped.saturating_add(clipped);
    }
    let Painting { encoder, report, mut footprints, terrain_strokes, .. } = painting;
    let mut caveats = encoder.finish(&mut document);
    let (sheets, of_templates) = follow_templates(&mut document, |home| {
        footprints.get(&home).map(|covered| covered.spans().collect()).unwrap_or_default()
    });
    caveats.extend(of_templates);
    for (home, written) in sheets {
        let covered = Rc::make_mut(footprints.entry(home).or_default());
        written.spans().iter().for_each(|span| covered.add(*span));
    }
    if meter.is_sliced() {
        survey_tiles(&original, &document, &footprints, meter).await;
    }
    let terrain_strokes = terrain_strokes.filter(|strokes| !strokes.is_empty());
    Ok(PaintResult { caveats, document, report, footprints, terrain_strokes })
}

impl Painting<'_> {
    fn covered(&mut self, home: Place) -> &mut CoverageMask {
        Rc::make_mut(self.footprints.entry(home).or_default())
    }

    /// Returns how many writes fell off the canvas.
    async fn pass(&mut self, index: usize, layer: &Layer, protected: Mask) -> Result<usize> {
        let pass = &self.paint.passes[index];
        let document = &*self.document;
        let place = pass.place;
        let stencil = &mut self.paint.stencil.clone();
        stencil.mirror.doubled_axis = stencil.mirror.doubled_axis + pass.axis_shift + pass.axis_shift;
        let (home, map, values) = (document.home(place), document.tilemap(place), document.cel(place));
        ensure_paintable(document, layer, stencil.in_cells)?;
        let cells = map.as_ref().filter(|_| stencil.in_cells).map(|map| map.grid.cells_of(document.bounds));
        let clears = matches!(*pass.marks, [PaintOp::Clear]);
        let is_direct = cells.is_some()
            || clears
            || (map.is_none() && document.mode == ColorMode::Rgb && !values.is_coded());
        let looks = pass.marks.iter().any(PaintOp::looks);
        // Cels share tiles, and an adjustment must not be made to one again for each.
        let adjusts = matches!(*pass.marks, [PaintOp::Adjust { .. } | PaintOp::Draw(_, Ink::Adjusted(_))]);
        let seen = if adjusts && map.is_some() { self.original } else { document };
        let tileset =
            layer.tileset().filter(|_| stencil.in_cells).map(|id| document.tileset(id)).transpose()?;
        let fills_ground = |mark: &PaintOp| matches!(mark, PaintOp::Fill { ink: Ink::Solid(value), .. } if TerrainInk::of(*value).is_some());
        let cel = match (is_direct, looks) {
            (true, _) if let Some(tileset) = tileset.filter(|_| pass.marks.iter().any(fills_ground)) => {
                as_ground(&values, tileset)
            }
            (true, _) => values,
            (false, true) => {
                self.budget.spend_on_pixels(document.picture(place).bounds().map_or(0, Rect::area) / 4)?;
                if pass.overflows { seen.whole_picture(place).rendered() } else { seen.colors(place) }
            }
            (false, false) => Cel::default(),
        };
        // Marks that look at the art see what is beyond the canvas too, if that is kept.
        let beyond = cel.bounds().filter(|_| pass.overflows && looks && map.is_none() && !stencil.wrap);
        let canvas = cells.or(beyond.map(|art| art.union(document.bounds))).unwrap_or(document.bounds);
        let reach =
            if pass.overflows && map.is_none() && beyond.is_none() { document.reach() } else { canvas };
        let mut painter =
            Painter::new(document, stencil, place, cel, [canvas, reach], protected, self.budget)?;
        if is_direct && tileset.is_none() {
            painter.coverage_mask =
                self.footprints.get(&home).map(|earlier| CoverageMask::clone(earlier)).unwrap_or_default();
        }
        self.report.wrote.resize(self.report.wrote.len().max(pass.marks.len()), false);
        for (done, (mark, wrote)) in pass.marks.iter().zip(&mut self.report.wrote).enumerate() {
            let work = painter.budget.spent_since(std::mem::replace(&mut self.metered, painter.budget));
            let count = pass.marks.len();
            let shares =
                [done, done + 1].map(|done| share(index * count + done, self.paint.passes.len() * count));
            self.meter.spend(work, shares[0]).await;
            painter.meter = (self.meter.clone(), shares);
            *wrote |= painter.mark(mark).await?;
        }
        let Painter { mut cel, budget, coverage_mask, clipped, obstacle, .. } = painter;
        (self.budget, self.report.obstacle) = (budget, obstacle);
        if let Some(tileset) = tileset.cloned() {
            self.store_cells(place, &tileset, &cel, &coverage_mask, (canvas, stencil.wrap))?;
        } else if is_direct {
            cel.tidy();
            self.document.hold(home, cel);
            self.footprints.insert(home, Rc::new(coverage_mask));
        } else if map.is_some() {
            let fills = pass.marks.iter().any(|mark| matches!(mark, PaintOp::Fill { .. }));
            self.store_in_tiles(place, layer, &cel, &coverage_mask, fills)?;
        } else {
            self.store(home, layer, &cel, &coverage_mask);
        }
        Ok(clipped)
    }

    /// Cells that got a tile keep it. Those that got ground get the tiles for that, as their neighbours do.
    fn store_cells(
        &mut self,
        place: Place,
        tileset: &Tileset,
        painted: &Cel,
        covered: &CoverageMask,
        (bounds, wraps): (Rect, bool),
    ) -> Result<()> {
        let mut grounds: BTreeMap<TerrainInk, Vec<Span>> = BTreeMap::new();
        let mut placed = Vec::new();
        for span in covered.spans() {
            let mut left = span.left;
            for run in painted.image(span.rect()).pixels.chunk_by(|one, other| one == other) {
                let part = Span { left, right: left + run.len() as i32 - 1, ..span };
                left = part.right + 1;
                match TerrainInk::of(run[0]) {
                    Some(ink) => grounds.entry(ink).or_default().push(part),
                    None => placed.push(ensure_tile(run[0], tileset).map(|()| part)?),
                }
            }
        }
        let (home, placed) = (self.document.home(place), Mask::from(placed));
        let grounds = BTreeMap::from_iter(grounds.into_iter().map(|(ink, spans)| (ink, Mask::from(spans))));
        self.budget
            .spend_on_pixels(grounds.values().map(|cells| cells.count() as u64 * GROUND_WORK).sum())?;
        let mut cells = self.document.held(home);
        cells.copy_from(painted, &placed);
        let laid = lay_ground(self.document, tileset, &mut cells, (bounds, wraps), &grounds)?;
        cells.tidy();
        self.document.hold(home, cells);
        placed.spans().iter().chain(laid.spans()).for_each(|span| self.covered(home).add(*span));
        self.terrain_strokes.take_if(|_| !placed.is_empty());
        if let Some(strokes) = self.terrain_strokes.as_mut().filter(|_| !grounds.is_empty()) {
            strokes.push(TerrainStroke::new(place, &grounds, wraps));
        }
        Ok(())
    }

    /// A pixel that has the colour already keeps its entry, which may be one of several equal ones. One that was moved
    /// here as an entry stays that entry.
    fn value_over(&mut self, old: Color, painted: Color, layer: &Layer) -> Color {
        let color = painted.looked_up(&self.encoder.palette);
        let is_usable = |entry: usize| layer.background || self.document.mode.transparent() != Some(entry);
        if painted.as_entry().is_some_and(is_usable) {
            painted
        } else if old.looked_up(&self.encoder.palette) == color {
            old
        } else {
            self.encoder.value(color, layer.background)
        }
    }

    fn store(&mut self, home: Place, layer: &Layer, colors: &Cel, coverage_mask: &CoverageMask) {
        let mut values = self.document.held(home);
        let mut last = None;
        for span in coverage_mask.spans() {
            let [mut row, painted] = [&values, colors].map(|cel| cel.image(span.rect()).pixels);
            for (value, color) in row.iter_mut().zip(painted) {
                *value = match last {
                    Some((pair, new)) if pair == (*value, color) => new,
                    _ => last.insert(((*value, color), self.value_over(*value, color, layer))).1,
                };
            }
            values.write(span, &row);
            self.covered(home).add(span);
        }
        values.tidy();
        self.document.hold(home, values);
    }

    /// Paint on a tile changes it wherever it is placed. Paint on an empty cell makes a new tile there. Empty
    /// cells that get all one colour, or the same picture from a fill, share theirs.
    fn store_in_tiles(
        &mut self,
        place: Place,
        layer: &Layer,
        colors: &Cel,
        coverage_mask: &CoverageMask,
        fills: bool,
    ) -> Result<()> {
        let Some((mut map, id)) = self.document.tilemap(place).zip(layer.tileset()) else { return Ok(()) };
        let home = self.document.home(place);
        let of_sheet = Place::of_sheet(id);
        let before = map.sheet.clone();
        let tileset = self.document.tileset(id)?.clone();
        let known = tileset.count;
        let mut count = known;
        let covered: Mask = coverage_mask.spans().collect();
        self.budget.spend_on_pixels(covered.count() as u64 * 8)?;
        let mut made = HashMap::new();
        let grid = map.grid;
        let canvas = map.canvas;
        let shared_look = |cell: Point| {
            let area = grid.pixels_of(Rect::between(cell, cell));
            let seen = area.intersect(canvas)?;
            seen.spans().all(|span| covered.overlaps(span).eq([span])).then_some(())?;
            let pixels = colors.image(seen).pixels;
            let is_shared = fills || pixels.iter().all(|color| *color == pixels[0]);
            is_shared.then(|| (seen.shifted(Point::default() - area.origin()), pixels))
        };
        for at in covered.points() {
            let cell = map.grid.cell_at(at);
            let color = colors.pixel(at);
            let mut placed = PlacedTile::of(map.cells.pixel(cell));
            if placed.number == 0 && !color.is_empty() {
                let number = shared_look(cell).map_or(count, |look| *made.entry(look).or_insert(count));
                (placed, count) = (PlacedTile::plain(number), count.max(number + 1));
                ensure!(
                    count <= Tileset::capacity(tileset.size),
                    LimitExceeded,
                    "The tileset is full: it holds {} tiles.",
                    count - 2
                );
                map.cells.write(Span::at(cell), &[placed.value()]);
            }
            let offset = at - map.grid.pixels_of(Rect::between(cell, cell)).origin();
            let Some(source) =
                placed.source(tileset.size, offset).filter(|_| (1..count).contains(&placed.number))
            else {
                continue;
            };
            // Where one tile is covered in several cells, what changes it counts.
            let old = before.pixel(source);
            let value = self.value_over(old, color, layer);
            if value != old {
                map.sheet.write(Span::at(source), &[value]);
            }
            self.covered(of_sheet).add(Span::at(source));
            // The stroke must stay in sight if the step that placed its tile is taken back.
            if !color.is_empty() {
                self.covered(home).add(Span::at(cell));
            }
        }
        map.sheet.tidy();
        self.document.hold(home, map.cells);
        self.document.hold(of_sheet, map.sheet);
        if count > known {
            for tileset in
                self.document.structure_mut().tilesets.iter_mut().filter(|tileset| tileset.id == id)
            {
                tileset.count = count;
            }
        }
        Ok(())
    }
}

fn ensure_tile(value: Color, tileset: &Tileset) -> Result<()> {
    let (count, [width, height]) = (tileset.count, tileset.size);
    ensure!(
        value.is_empty() || value.as_code().is_some(),
        InvalidInput,
        "Cells take tiles, not colours. In ops, set the pen to a key of tiles first, as in \"c g\"."
    );
    let PlacedTile { number, flip_diagonal, .. } = PlacedTile::of(value);
    ensure!(
        width == height || !flip_diagonal,
        InvalidInput,
        "A {width}×{height} tile would not fit its cell if it were turned or flipped about its diagonal."
    );
    if number >= count {
        return Err(error!(
            NotFound,
            "There is no tile {number}: this tileset has {}. Pixels drawn on an empty cell make one.",
            count - 1
        )
        .telling_person("There is no such tile yet. Draw on an empty cell to make one."));
    }
    Ok(())
}

pub(super) fn ensure_paintable(document: &Document, layer: &Layer, in_cells: bool) -> Result<()> {
    let name = || quoted(&layer.name);
    ensure!(!layer.is_group(), InvalidInput, "Layer {} is a group. Choose a layer in it.", name());
    ensure!(
        !layer.reference,
        Locked,
        "Layer {} is a reference, which can be picked from but not drawn on.",
        name()
    );
    match layer.tileset() {
        Some(tileset) => document.tileset(tileset).map(|_| ()),
        None if in_cells => Err(error!(
            InvalidInput,
            "Layer {} is no tilemap. Name one, or make one with document add-layer, kind \"tilemap\".",
            name()
        )
        .telling_person(format!("Layer {} is no tilemap. Choose one in Layers, or add one.", name()))),
        None => Ok(()),
    }
}
