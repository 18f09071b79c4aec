//! In the simulation, each pixel ends up showing what its last standing author saw, unless someone edited that very
//! swatch or tile. The model knows nothing of positions, ids or writes: it paints colours on grids, in the log's order.

use crate::dice::{Dice, filling, for_seeds};
use crate::simulation::Simulation;
use crate::tab::{Tab, adding_layer};
use pixel_duet_core::color::Color;
use pixel_duet_core::document::{ColorMode, Document, Place, PlacedTile};
use pixel_duet_core::edit::change::{Change, ChangeId};
use pixel_duet_core::edit::*;
use pixel_duet_core::geometry::{Mask, Point, Rect, point};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Nobody edits the swatches that have these colours.
const FIXED: [Color; 4] = [Color::EMPTY, Color::rgb(0xff0000), Color::rgb(0x0000ff), Color::rgb(0x00ff00)];
/// A swatch is edited only from one of these to another.
const EDITED: [Color; 3] = [Color::rgb(0xffff00), Color::rgb(0x00ffff), Color::rgb(0xff00ff)];
const PIXEL_LAYERS: usize = 3;
/// The canvas is this many cells a side, each of 2 pixels or of 4.
const CELLS: i32 = 2;

/// A tile is known by a grey in its top-left quarter, which no other has. Later strokes are in its bottom-right quarter.
type TileName = Color;

#[derive(Clone, Debug)]
enum Operation {
    Fill(Place, Rect, Color),
    SetMode(ColorMode),
    EditSwatch,
    RemoveSwatch,
    /// With the step that left the pixels floating.
    Move(Place, Rect, Motion, Option<ChangeId>),
    Scale {
        from: i32,
        to: i32,
    },
    Merge {
        upper: Place,
        lower: Place,
    },
    MakeTile(Point, TileName),
    PaintTile(Point, TileName, Color),
    PlaceTile(Point, TileName),
    RemoveTile(TileName),
}

/// The colours that a pixel may have. With none, nothing can be said of it.
type Allowed = BTreeSet<Color>;

#[derive(Clone, Default)]
struct Grid {
    pixels: BTreeMap<Point, Allowed>,
    is_unknown: bool,
}

impl Grid {
    fn at(&self, at: Point) -> Allowed {
        let unpainted = || if self.is_unknown { Allowed::new() } else { [Color::EMPTY].into() };
        self.pixels.get(&at).cloned().unwrap_or_else(unpainted)
    }

    fn stamp(&mut self, pixels: impl IntoIterator<Item = (Point, Allowed)>) {
        self.pixels.extend(pixels.into_iter().filter(|(_, allowed)| *allowed != [Color::EMPTY].into()));
    }

    fn forget(&mut self) {
        *self = Self { pixels: BTreeMap::new(), is_unknown: true };
    }
}

struct Floating {
    step: ChangeId,
    pixels: Vec<(Point, Allowed)>,
    under: Grid,
}

#[derive(Default)]
struct Model {
    side: i32,
    mode: ColorMode,
    /// Bottom first.
    layers: Vec<Place>,
    grids: BTreeMap<Place, Grid>,
    /// What the latest operation left floating.
    floating: Option<Floating>,
    cells: BTreeMap<Point, TileName>,
    /// The tiles that nobody has removed, with their bottom-right colours.
    tiles: BTreeMap<TileName, Color>,
}

impl Model {
    fn stored(&self, color: Color) -> Color {
        if self.mode == ColorMode::Grey { color.grey() } else { color }
    }

    fn each_pixel(&mut self, change: impl Fn(&mut Allowed)) {
        self.grids.values_mut().flat_map(|grid| grid.pixels.values_mut()).for_each(change);
    }

    fn follow(&mut self, id: ChangeId, operation: &Operation) {
        let floating = self.floating.take();
        match *operation {
            Operation::Fill(place, region, color) => {
                let color = self.stored(color);
                self.grids
                    .entry(place)
                    .or_default()
                    .pixels
                    .extend(region.points().map(|at| (at, [color].into())));
            }
            Operation::SetMode(mode) => {
                self.mode = mode;
                if mode == ColorMode::Grey {
                    self.each_pixel(|allowed| *allowed = allowed.iter().map(|color| color.grey()).collect());
                    self.tiles.values_mut().for_each(|color| *color = color.grey());
                }
            }
            Operation::EditSwatch if self.mode.transparent().is_none() => {}
            Operation::EditSwatch => self.each_pixel(|allowed| {
                if EDITED.iter().any(|color| allowed.contains(color)) {
                    allowed.extend(EDITED);
                }
            }),
            Operation::RemoveSwatch => self.each_pixel(|allowed| {
                if EDITED.iter().any(|color| allowed.contains(color) || allowed.contains(&color.grey())) {
                    allowed.clear();
                }
            }),
            Operation::Move(place, region, motion, continued) => {
                let floating = floating.filter(|floating| Some(floating.step) == continued);
                if continued.is_some() == floating.is_some() {
                    self.follow_move(id, place, region, motion, floating);
                } else {
                    self.grids.entry(place).or_default().forget();
                }
            }
            Operation::Scale { from, to } => self.follow_scale(from, to),
            Operation::Merge { upper, lower } => {
                let art = self.grids.entry(upper).or_default().clone();
                let grid = self.grids.entry(lower).or_default();
                if art.is_unknown || !self.layers.windows(2).any(|pair| pair == [lower, upper]) {
                    grid.forget();
                } else {
                    grid.stamp(art.pixels);
                }
                self.layers.retain(|layer| *layer != upper);
            }
            Operation::MakeTile(cell, name) => {
                self.tiles.insert(name, Color::EMPTY);
                self.cells.insert(cell, name);
            }
            Operation::PaintTile(cell, name, color) => {
                let color = self.stored(color);
                self.tiles.entry(name).and_modify(|corner| *corner = color);
                self.cells.insert(cell, name);
            }
            Operation::PlaceTile(cell, name) => _ = self.cells.insert(cell, name),
            Operation::RemoveTile(name) => _ = self.tiles.remove(&name),
        }
    }

    fn follow_move(
        &mut self,
        step: ChangeId,
        place: Place,
        region: Rect,
        motion: Motion,
        floating: Option<Floating>,
    ) {
        let grid = self.grids.entry(place).or_default();
        let (lifted, under) =
            floating.map(|floating| (floating.pixels, floating.under)).unwrap_or_else(|| {
                let mut under = grid.clone();
                under.pixels.extend(region.points().map(|at| (at, [Color::EMPTY].into())));
                (region.points().map(|at| (at, grid.at(at))).collect(), under)
            });
        let moved = |at: Point| match motion {
            Motion::Shift(by) => at + by,
            Motion::FlipLeftRight => point(region.left + region.right - at.x, at.y),
            _ => point(at.x, region.top + region.bottom - at.y),
        };
        let pixels = Vec::from_iter(lifted.into_iter().map(|(at, allowed)| (moved(at), allowed)));
        *grid = under.clone();
        grid.stamp(pixels.clone());
        self.floating = Some(Floating { step, pixels, under });
    }

    fn follow_scale(&mut self, from: i32, to: i32) {
        for place in &self.layers {
            let grid = self.grids.entry(*place).or_default();
            let (old, source) = (grid.clone(), |along: i32| ((2 * along + 1) * from).div_euclid(2 * to));
            let reach = old.pixels.keys().map(|at| at.x.abs().max(at.y.abs())).max().unwrap_or(0) * 2 + 2;
            let sources = Rect::from([-reach, -reach, reach, reach])
                .points()
                .map(|at| (at, point(source(at.x), source(at.y))));
            grid.pixels =
                sources.filter_map(|(at, source)| Some((at, old.pixels.get(&source)?.clone()))).collect();
            if self.side != from {
                grid.forget();
            }
        }
        self.side = to;
    }

    /// Returns how many painted pixels and cells it could vouch for.
    fn check(&self, document: &Document, map: Place) -> usize {
        let mut checked = 0;
        assert_eq!((document.bounds.width(), document.mode.name()), (self.side, self.mode.name()));
        for place in self.layers.iter().filter(|place| document.layer(place.layer).is_ok()) {
            let (shown, grid) = (document.colors(*place), self.grids.get(place).cloned().unwrap_or_default());
            for (at, allowed) in document.bounds.points().map(|at| (at, grid.at(at))) {
                let color = shown.pixel(at);
                assert!(
                    allowed.is_empty() || allowed.contains(&color),
                    "{place:?} {at:?} is {color}, not {allowed:?}"
                );
                checked += usize::from(!allowed.is_empty() && !color.is_empty());
            }
        }
        for cell in Rect::sized(point(0, 0), CELLS, CELLS).points() {
            let (shown, name) =
                (corners(document, map, cell), self.cells.get(&cell).copied().unwrap_or_default());
            match self.tiles.get(&name) {
                Some(corner) => assert_eq!(shown, [name, *corner], "cell {cell:?}"),
                None => assert!([name, Color::EMPTY].contains(&shown[0]), "cell {cell:?} has another's tile"),
            }
            checked += usize::from(self.tiles.contains_key(&name));
        }
        checked
    }
}

fn quarters(document: &Document, cell: Point) -> [Rect; 2] {
    let half = document.bounds.width() / CELLS / 2;
    [0, half]
        .map(|offset| Rect::sized(point(cell.x * 2 * half + offset, cell.y * 2 * half + offset), half, half))
}

fn corners(document: &Document, map: Place, cell: Point) -> [Color; 2] {
    quarters(document, cell).map(|quarter| document.colors(map).pixel(quarter.origin()))
}

fn blank() -> Document {
    let mut session = Session::alone(Document::new("Art", Rect::sized(point(0, 0), 2 * CELLS, 2 * CELLS)));
    session.arrange(StructureEdit::SetPalette(vec![FIXED[1], EDITED[0]])).unwrap();
    for number in 1..PIXEL_LAYERS {
        session.arrange(adding_layer(&number.to_string())).unwrap();
    }
    let content = NewLayer::Tilemap { size: [2, 2], art: None };
    session
        .arrange(StructureEdit::AddLayer {
            settings: Default::default(),
            content,
            parent: None,
            to: usize::MAX,
        })
        .unwrap();
    session.document().clone()
}

struct Authors {
    map: Place,
    operations: BTreeMap<ChangeId, Operation>,
    tiles_made: u8,
}

impl Authors {
    fn act(&mut self, tab: &mut Tab, dice: &Dice) {
        let document = tab.document().clone();
        let places =
            Vec::from_iter(document.layers.iter().map(|layer| Place { layer: layer.id, ..self.map }));
        let index = dice.below(places.len() - 1).min(dice.below(places.len() - 1));
        let (place, side) = (places[index], document.bounds.width());
        let region = Rect::from([(); 4].map(|()| dice.below(side as usize) as i32));
        let changes = tab.editor.history().changes();
        let step = changes
            .iter()
            .rev()
            .filter(|step| !step.is_history_move())
            .nth(dice.below(6))
            .map(|step| step.change.id);
        let edited = document.palette.iter().position(|color| EDITED.contains(color));
        let arranging = |structure_edit, operation| (Command::Arrange(structure_edit), operation);
        let mut order = Vec::from_iter(0..document.palette.len());
        let (command, operation) = match (dice.below(32), step, edited) {
            (0..2, ..) => (Command::Undo(1 + dice.below(2)), None),
            (2, ..) => (Command::Redo(1), None),
            (3..6, Some(step), _) => (Command::Revert(step), None),
            (6, Some(step), _) => (Command::BringBack(step), None),
            (7..10, ..) => {
                let mode = ColorMode::ALL[*dice.pick(&[0, 0, 1, 2, 2, 2, 2])];
                arranging(StructureEdit::SetMode(mode), Some(Operation::SetMode(mode)))
            }
            (10, ..) => arranging(StructureEdit::ReorderPalette(order.into_iter().rev().collect()), None),
            (11, _, Some(index)) => {
                let mut palette = document.palette.clone();
                palette[index] = *dice.pick(&EDITED);
                arranging(StructureEdit::SetPalette(palette), Some(Operation::EditSwatch))
            }
            (12, _, Some(index)) if dice.one_in(2) => {
                order.remove(index);
                arranging(StructureEdit::ReorderPalette(order), Some(Operation::RemoveSwatch))
            }
            (13, ..) => {
                let to = 6 * CELLS - side;
                arranging(StructureEdit::Scale([to; 2]), Some(Operation::Scale { from: side, to }))
            }
            (14, ..) if index + 2 < places.len() => {
                let upper = places[index + 1];
                arranging(
                    StructureEdit::MergeLayer(upper.layer),
                    Some(Operation::Merge { upper, lower: place }),
                )
            }
            // All of the canvas would stand for all of the cel.
            (15..18, ..) if region != document.bounds => return self.move_pixels(tab, dice, place, region),
            (18..24, ..) => match self.on_tiles(&document, dice) {
                Some((command, operation)) => (command, Some(operation)),
                None => return,
            },
            _ => {
                let color = if dice.one_in(3) { *dice.pick(&EDITED) } else { *dice.pick(&FIXED) };
                let seen = if document.mode == ColorMode::Grey { color.grey() } else { color };
                (filling(place, region, color), Some(Operation::Fill(place, region, seen)))
            }
        };
        let id = ChangeId(tab.editor.latest().0, tab.editor.latest().1 + 1);
        if tab.request(&Request::new(command, Actor::Person, "step")).is_ok_and(|outcome| outcome.is_change) {
            self.operations.extend(operation.map(|operation| (id, operation)));
        }
    }

    fn move_pixels(&mut self, tab: &mut Tab, dice: &Dice, place: Place, region: Rect) {
        tab.in_session(|session| {
            session.place = place;
            session.select(&Mask::from(region));
            let mut continued = None;
            for _ in 0..1 + dice.below(2) {
                let shift = Motion::Shift(point(dice.below(3) as i32 - 1, 1));
                let motion = *dice.pick(&[shift, shift, Motion::FlipLeftRight, Motion::FlipTopBottom]);
                let region = session.selection_mask().unwrap().bounds().unwrap();
                if session.transform(&session.pick_up().unwrap(), motion).unwrap().is_change {
                    self.operations
                        .insert(session.editor.latest(), Operation::Move(place, region, motion, continued));
                    continued = Some(session.editor.latest());
                }
            }
        });
    }

    fn on_tiles(&mut self, document: &Document, dice: &Dice) -> Option<(Command, Operation)> {
        let [cell, other] = [(); 2].map(|()| point(dice.below(2) as i32, dice.below(2) as i32));
        let ([top_left, bottom_right], cells) = (quarters(document, cell), document.cel(self.map));
        let name = |cell| Some(corners(document, self.map, cell)[0]).filter(|name| !name.is_empty());
        if cells.pixel(cell).is_empty() && !dice.one_in(3) {
            // No colour that is painted with becomes so dark a grey.
            self.tiles_made = (self.tiles_made < 28).then_some(self.tiles_made + 1)?;
            let name = Color::new([self.tiles_made, self.tiles_made, self.tiles_made, 255]);
            return Some((filling(self.map, top_left, name), Operation::MakeTile(cell, name)));
        }
        Some(match dice.below(5) {
            0 => {
                let removal = StructureEdit::RemoveTile(
                    document.tilesets[0].id,
                    PlacedTile::of(cells.pixel(cell)).number,
                );
                (Command::Arrange(removal), Operation::RemoveTile(name(cell)?))
            }
            1 | 2 => {
                let marks = vec![PaintOp::Draw(
                    Mask::from(Rect::between(cell, cell)).into(),
                    Ink::Solid(cells.pixel(other)),
                )];
                let placing =
                    Command::paint(&[self.map], marks, Stencil { in_cells: true, ..Stencil::default() });
                (placing, Operation::PlaceTile(cell, name(other)?))
            }
            _ => {
                let color = *dice.pick(&FIXED[1..]);
                let seen = if document.mode == ColorMode::Grey { color.grey() } else { color };
                (filling(self.map, bottom_right, color), Operation::PaintTile(cell, name(cell)?, seen))
            }
        })
    }

    fn model(&self, blank: &Document, log: &[Change]) -> Model {
        let standings: BTreeMap<_, _> = log.iter().flat_map(|change| change.marks.clone()).collect();
        let layers = blank.layers[..PIXEL_LAYERS].iter().map(|layer| Place { layer: layer.id, ..self.map });
        let mut model = Model { side: blank.bounds.width(), layers: layers.collect(), ..Model::default() };
        for change in log.iter().filter(|change| standings.get(&change.id).is_none_or(|status| status.stands))
        {
            match self.operations.get(&change.id) {
                Some(operation) => model.follow(change.id, operation),
                None => model.floating = None,
            }
        }
        model
    }
}

/// Returns how many pixels the model could vouch for.
fn check_a_run(dice: Dice) -> usize {
    let blank = blank();
    let mut authors = Authors { map: blank.first_place(), operations: BTreeMap::new(), tiles_made: 0 };
    let simulation = Simulation::new(dice, blank.clone(), HistoryBudget::default());
    let (log, document) = simulation.run(|tab, dice, _| authors.act(tab, dice));
    if std::env::var("SEED").is_ok() {
        for change in &log {
            let marks = Vec::from_iter(change.marks.iter().map(|(id, status)| (id.0 % 1000, id.1, status)));
            let id = (change.client_id, change.id.0 % 1000, change.id.1);
            println!("{id:?} {} {:?} {marks:?}", change.what, authors.operations.get(&change.id));
        }
    }
    authors.model(&blank, &log).check(&document, authors.map)
}

#[test]
fn the_simulation_ends_with_what_each_author_saw() {
    let (checked, runs) = (AtomicUsize::new(0), AtomicUsize::new(0));
    for_seeds(300, |dice| {
        checked.fetch_add(check_a_run(dice), Relaxed);
        runs.fetch_add(1, Relaxed);
    });
    assert!(
        checked.load(Relaxed) >= 10 * (runs.load(Relaxed) - 1),
        "the model vouches for too little: {checked:?}"
    );
}

/// In these runs two people merge one layer at once, and one of them takes that back.
#[test]
fn a_repair_leaves_alone_a_layer_that_only_a_concurrent_change_has_brought_back() {
    for seed in [51_471, 52_237, 52_403] {
        check_a_run(Dice::new(seed));
    }
}

#[test]
fn opening_makes_no_repair_once_such_a_layer_has_been_removed() {
    check_a_run(Dice::new(33_304));
}

/// In these a merge is taken back and brought back, by a tab that is then opened anew with a repair still to make.
#[test]
fn a_layer_that_was_only_brought_back_for_a_while_holds_back_no_repair() {
    for seed in [70_214, 89_721] {
        check_a_run(Dice::new(seed));
    }
}

#[test]
fn opening_makes_no_repair_of_the_palette_alone() {
    for seed in [68_567, 98_228] {
        check_a_run(Dice::new(seed));
    }
}
