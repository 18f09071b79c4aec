//! Undo, redo, revert and bringing back are one operation: some steps change their standing, and each pixel
//! and field that they wrote gets the value of the latest step that wrote it and still stands.

use super::change::{
    ChangeId, Cover, Fields, Ops, RecordId, RecordOp, SHARING_SEAT, Standing, State, TileWrite, Write,
};
use super::{History, Step};
use crate::color::Color;
use crate::document::footprint::{ALL, Bits, NONE, copy_pixels, is_all, is_none};
use crate::document::{Cel, ContentId, Document, Place, Tile};
use crate::geometry::Point;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

/// A history, as it would be with some steps standing otherwise.
pub struct Supposition<'a> {
    history: &'a History,
    pub marks: BTreeMap<ChangeId, Standing>,
}

impl<'a> Supposition<'a> {
    pub fn of(history: &'a History) -> Self {
        Self { history, marks: BTreeMap::new() }
    }

    fn stands(&self, step: &Step) -> bool {
        self.marks.get(&step.change.id).map_or_else(|| step.stands(), |standing| standing.stands)
    }

    fn holds_for(&self, step: &Step, record: RecordId) -> bool {
        self.marks
            .get(&step.change.id)
            .map_or_else(|| step.holds_for(record), |standing| standing.holds_for(record))
    }

    /// Gives a step another standing, and returns the ops for that. Taking back a revert brings back what it took.
    pub fn flip(&mut self, state: &State, step: &Step, stands: bool) -> Ops {
        let theirs = step.change.marks.iter().map(|(id, standing)| (*id, standing.stands == stands));
        let flips: Vec<(ChangeId, bool)> = [(step.change.id, stands)]
            .into_iter()
            .chain(theirs)
            .filter(|(id, _)| self.history.step(*id).is_some_and(|step| step.change.seat != SHARING_SEAT))
            .collect();
        self.marks.extend(flips.iter().map(|(id, stands)| (*id, Standing::of(*stands))));
        let ids: Vec<ChangeId> = flips.into_iter().map(|(id, _)| id).collect();
        let records = self.record_ops(state, &self.steps(&ids));
        if !records.is_empty() {
            let mut after = state.clone();
            after.apply(&Ops { records, ..Ops::default() });
            for step in self.steps(&ids) {
                let except = self.needed_by_later_work(step, state, &after);
                self.marks.entry(step.change.id).and_modify(|standing| standing.except = except);
            }
        }
        self.ops(state, &ids)
    }

    /// Sharing erases the cels and records that are out of sight. This takes that back for those that `after` has in
    /// sight again, and returns whether there are any.
    pub fn unerase(&mut self, after: &State) -> bool {
        let homes = after.document().homes();
        let is_in_sight = |id: RecordId| match id {
            RecordId::Cel(place) => homes.holds(place) || homes.has_place(place),
            id => after.has(id),
        };
        let count = self.marks.len();
        for step in self.history.plain_steps().filter(|step| step.change.seat == SHARING_SEAT) {
            let Ops { records, writes } = &step.change.ops;
            let erased = || writes.keys().copied().map(RecordId::Cel).chain(records.iter().map(RecordOp::id));
            if erased().any(|id| step.holds_for(id) && is_in_sight(id)) {
                let except = erased().filter(|id| !step.holds_for(*id) || is_in_sight(*id)).collect();
                self.marks.insert(step.change.id, Standing { stands: true, except });
            }
        }
        self.marks.len() > count
    }

    /// The ops that bring `state` into line, wherever these steps wrote.
    pub fn ops(&self, state: &State, ids: &[ChangeId]) -> Ops {
        let steps = self.steps(ids);
        Ops { records: self.record_ops(state, &steps), writes: self.writes(state, &steps) }
    }

    fn steps(&self, ids: &[ChangeId]) -> Vec<&'a Step> {
        ids.iter()
            .filter_map(|id| self.history.step(*id))
            .filter(|step| step.is_plain())
            .map(Rc::as_ref)
            .collect()
    }

    /// The step's records without which later painting would go out of sight.
    fn needed_by_later_work(&self, step: &Step, before: &State, after: &State) -> Vec<RecordId> {
        let own: BTreeSet<RecordId> = step.change.ops.records.iter().map(RecordOp::id).collect();
        let (old, new) = (before.document(), after.document());
        let (old_homes, new_homes) = (old.homes(), new.homes());
        let later = self.history.plain_steps().rev().take_while(|other| other.change.id != step.change.id);
        let lost_swatches: Vec<Color> = (0..old.palette.len())
            .map(Color::entry)
            .filter(|entry| {
                entry.looked_up(&new.palette).is_empty() && !entry.looked_up(&old.palette).is_empty()
            })
            .collect();
        let mut needed = BTreeSet::new();
        for (home, write) in
            later.filter(|other| self.stands(other)).flat_map(|other| &other.change.ops.writes)
        {
            if old.held(*home).is_empty() {
                continue;
            }
            let (tileset, is_sheet) =
                (old.layer(home.layer).ok().and_then(|layer| layer.tileset()), home.as_sheet().is_some());
            if (is_sheet || tileset.is_none()) && write.paints_any(&lost_swatches) {
                needed.insert(RecordId::Palette);
            }
            let loses_tiles = tileset.is_some_and(|tileset| new.tileset(tileset).is_err());
            if new_homes.holds(*home) && new.bounds.encloses(old.bounds) && !loses_tiles {
                continue;
            }
            let Some(painted) = write.painted_bounds() else { continue };
            if !is_sheet && tileset.is_none() {
                let Some(seen) = painted.intersect(old.bounds) else { continue };
                needed.extend((!new.bounds.encloses(seen)).then_some(RecordId::Document));
            }
            let places = if new_homes.holds(*home) { Vec::new() } else { old_homes.places(*home) };
            let tileset = home.as_sheet().or(tileset).map(RecordId::Tileset);
            let supports =
                places.iter().flat_map(|place| [RecordId::Layer(place.layer), RecordId::Frame(place.frame)]);
            needed.extend(
                supports.chain(tileset).chain([RecordId::Link(home.frame)]).filter(|id| !after.has(*id)),
            );
            needed
                .extend(places.into_iter().filter(|place| is_relinked(old, new, *place)).map(RecordId::Cel));
        }
        needed.intersection(&own).copied().collect()
    }

    fn record_ops(&self, state: &State, steps: &[&Step]) -> Vec<RecordOp> {
        let mut wanted: BTreeMap<RecordId, Fields> = BTreeMap::new();
        for op in steps.iter().flat_map(|step| &step.change.ops.records) {
            let names = match op {
                RecordOp::Create(_) => vec!["removed"],
                RecordOp::Set(_, fields) => fields.keys().map(String::as_str).collect(),
                RecordOp::Forget(_) => continue,
            };
            wanted.entry(op.id()).or_default().extend(names.into_iter().map(|name| (name.into(), ().into())));
        }
        if wanted.is_empty() {
            return Vec::new();
        }
        let take = |wanted: &mut Fields, from: &Fields| {
            for (name, value) in wanted {
                *value = from.get(name).unwrap_or(value).clone();
            }
        };
        for (id, fields) in &mut wanted {
            take(fields, &self.history.floor().fields(*id).unwrap_or_default());
        }
        for step in self.history.plain_steps() {
            for op in &step.change.ops.records {
                let Some(fields) = wanted.get_mut(&op.id()) else { continue };
                match (op, self.holds_for(step, op.id())) {
                    (RecordOp::Create(record), holds) => {
                        let mut record = record.clone();
                        record.removed |= !holds;
                        take(fields, &record.fields());
                    }
                    (RecordOp::Set(_, set), true) => take(fields, set),
                    _ => {}
                }
            }
        }
        let differing = |(id, mut fields): (RecordId, Fields)| {
            let now = state.fields(id)?;
            fields.retain(|name, value| now.get(name).unwrap_or(&Value::Null) != value);
            (!fields.is_empty()).then_some(RecordOp::Set(id, fields))
        };
        wanted.into_iter().filter_map(differing).collect()
    }

    fn writes(&self, state: &State, steps: &[&Step]) -> BTreeMap<Place, Rc<Write>> {
        let mut places: BTreeMap<Place, Sources<Write>> = BTreeMap::new();
        for (place, write) in steps.iter().flat_map(|step| &step.change.ops.writes) {
            places.entry(*place).or_default().flipped.push(write);
        }
        for step in self.history.plain_steps().rev() {
            let marked = self.marks.get(&step.change.id);
            let holds_at =
                |home| marked.map_or_else(|| step.holds_at(home), |standing| standing.holds_at(home));
            for (place, write) in &step.change.ops.writes {
                if let Some(sources) = places.get_mut(place).filter(|_| holds_at(*place)) {
                    sources.standing.push(write);
                }
            }
        }
        let (mut of_cels, mut of_tiles, mut writes) = (HashMap::new(), HashMap::new(), BTreeMap::new());
        for (place, sources) in places {
            let (now, floor) = (state.cel(place), self.history.floor().cel(place));
            let write = of_cels
                .entry(sources.key([now.id(), floor.id()]))
                .or_insert_with(|| Rc::new(restore_cel(&now, &floor, &sources, &mut of_tiles)));
            if !write.0.is_empty() {
                writes.insert(place, Rc::clone(write));
            }
        }
        writes
    }
}

fn is_relinked(old: &Document, new: &Document, place: Place) -> bool {
    old.home(place) != new.home(place)
}

/// The writes to one cel or tile.
struct Sources<'a, T> {
    /// They say which pixels are in question.
    flipped: Vec<&'a T>,
    /// Latest first.
    standing: Vec<&'a T>,
}

impl<T> Default for Sources<'_, T> {
    fn default() -> Self {
        Self { flipped: Vec::new(), standing: Vec::new() }
    }
}

/// All that a result depends on, so that shared cels and tiles are worked out once and stay shared.
type Key = ([ContentId; 2], [Vec<usize>; 2]);

impl<T> Sources<'_, T> {
    fn key(&self, contents: [ContentId; 2]) -> Key {
        let addresses =
            |writes: &Vec<&T>| writes.iter().map(|write| std::ptr::from_ref(*write).addr()).collect();
        (contents, [&self.flipped, &self.standing].map(addresses))
    }
}

fn restore_cel(
    now: &Cel,
    floor: &Cel,
    sources: &Sources<Write>,
    done: &mut HashMap<Key, Option<Rc<TileWrite>>>,
) -> Write {
    let mut tiles: BTreeMap<Point, Sources<TileWrite>> = BTreeMap::new();
    for (key, write) in sources.flipped.iter().flat_map(|write| &write.0) {
        tiles.entry(*key).or_default().flipped.push(write);
    }
    for (key, write) in sources.standing.iter().flat_map(|write| &write.0) {
        if let Some(sources) = tiles.get_mut(key) {
            sources.standing.push(write);
        }
    }
    let blank = Rc::default();
    let write = |(key, sources): (Point, Sources<TileWrite>)| {
        let [now, floor] = [now, floor].map(|cel| cel.tile(key).unwrap_or(&blank));
        let write = done.entry(sources.key([now.id(), floor.id()])).or_insert_with(|| {
            let colors = restore_tile(now, floor, &sources);
            (colors.id() != now.id())
                .then(|| Rc::new(TileWrite { cover: Cover::Holding(Rc::clone(now)), colors }))
        });
        Some((key, write.clone()?))
    };
    Write(tiles.into_iter().filter_map(write).collect())
}

fn restore_tile(now: &Rc<Tile>, floor: &Rc<Tile>, sources: &Sources<TileWrite>) -> Rc<Tile> {
    let mut open = NONE;
    for write in &sources.flipped {
        open = combine(open, write.bits(), |open, covered| open | covered);
    }
    let mut tile = Rc::clone(now);
    let layers = sources.standing.iter().map(|write| (write.bits(), &write.colors));
    for (covered, colors) in layers.chain([(ALL, floor)]) {
        match combine(open, covered, |open, covered| open & covered) {
            settled if is_all(&settled) => return Rc::clone(colors),
            settled if is_none(&settled) => continue,
            settled => copy_pixels(Rc::make_mut(&mut tile), colors, &settled),
        }
        open = combine(open, covered, |open, covered| open & !covered);
        if is_none(&open) {
            break;
        }
    }
    tile
}

fn combine(left: Bits, right: Bits, with: impl Fn(u64, u64) -> u64) -> Bits {
    std::array::from_fn(|row| with(left[row], right[row]))
}
