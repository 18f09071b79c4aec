//! The lines of a diff about pixels, cells, tiles and swatches.

use super::Diff;
use crate::compare::fields::differences;
use crate::compare::words::{field_change, field_name, numbered, numbers, region};
use crate::document::matching::in_order;
use crate::document::{Cel, Layer, Place, Tileset};
use crate::error::counted;
use crate::geometry::{Mask, Rect};
use serde_json::json;
use std::collections::{BTreeMap, HashMap, HashSet};

/// What differs in one cel.
#[derive(Clone)]
struct CelDifference {
    /// Of pixels, or on a tilemap of cells.
    count: usize,
    pixels: Mask,
}

impl Diff {
    pub(super) fn compare_cels(&mut self) {
        let new = self.new.document.clone();
        for layer in new.layers.iter().filter(|layer| !layer.is_group()) {
            let (mut painted, mut settings) = (Vec::new(), BTreeMap::<_, Vec<usize>>::new());
            let mut known = HashMap::new();
            for (place, number) in new.frame_ids().map(|frame| Place { frame, layer: layer.id }).zip(1..) {
                if !self.old.has_place(place) {
                    self.masks.extend((!new.cel(place).is_empty()).then(|| (place, Mask::default())));
                    continue;
                }
                let homes = [&self.old, &self.new].map(|side| side.document.home(place));
                if let Some(difference) =
                    known.entry(homes).or_insert_with(|| self.difference_at(place, layer)).clone()
                {
                    self.masks.insert(place, difference.pixels.clone());
                    painted.push((number, homes, difference));
                }
                for (field, words) in self.changed_settings(place) {
                    self.masks.entry(place).or_default();
                    settings.entry((field, words)).or_default().push(number);
                }
            }
            let (path, unit) = (new.path(layer.id), if layer.tileset().is_some() { "cell" } else { "pixel" });
            for run in painted.chunk_by(|left, right| left.0 + 1 == right.0) {
                let frames = Vec::from_iter(run.iter().map(|(number, ..)| *number));
                let mut seen = HashSet::new();
                let count = run
                    .iter()
                    .filter(|(_, homes, _)| seen.insert(*homes))
                    .map(|(.., difference)| difference.count)
                    .sum();
                let Some(area) =
                    Rect::around(run.iter().filter_map(|(.., difference)| difference.pixels.bounds()))
                else {
                    continue;
                };
                let area = self.in_new(area);
                let data = json!({"kind": format!("{unit}s"), "layer": path, "frames": frames, "count": count, "region": area});
                self.say(
                    format!(
                        "{path}, {}: {} in {}",
                        numbered("frame", &frames),
                        counted(count, unit),
                        region(area)
                    ),
                    data,
                );
            }
            for ((field, words), frames) in settings {
                let data = json!({"kind": "cel", "layer": path, "frames": frames, "field": field});
                self.say(format!("{path}, {}: {words}", numbered("frame", &frames)), data);
            }
        }
    }

    fn difference_at(&self, place: Place, layer: &Layer) -> Option<CelDifference> {
        let (old, new) = (&self.old.document, &self.new.document);
        let (before, after) = (old.cel(place), new.cel(place));
        if let Some((from, to)) = old.tilemap(place).zip(new.tilemap(place)) {
            let is_in_line = from.grid == to.grid || before.is_empty() || after.is_empty();
            let whole = |cel: &Cel| cel.bounds().map(|bounds| cel.painted(bounds)).unwrap_or_default();
            let cells =
                if is_in_line { before.difference(&after) } else { whole(&before).union(&whole(&after)) };
            let grid = if after.is_empty() { from.grid } else { to.grid };
            return (!cells.is_empty())
                .then(|| CelDifference { count: cells.count(), pixels: grid.pixels_under(&cells) });
        }
        let mut pixels = Some(before.difference(&after)).filter(|pixels| !pixels.is_empty())?;
        // What a smaller canvas has cut off, and the plain colour that a background has grown by, go with the canvas's line.
        let outside = |inner: Rect, outer: Rect| Mask::from(outer).subtract(&inner.into());
        pixels = pixels.subtract(&outside(new.bounds, old.bounds).subtract(&after.painted(old.bounds)));
        let grown = outside(old.bounds, new.bounds);
        if let Some(first) = grown.points().next().filter(|_| layer.background) {
            pixels = pixels.subtract(&after.matching(new.bounds, &[after.pixel(first)]).intersect(&grown));
        }
        (!pixels.is_empty()).then(|| CelDifference { count: pixels.count(), pixels })
    }

    /// Each as the name of its field, and in words.
    fn changed_settings(&self, place: Place) -> Vec<(String, String)> {
        let [old, new] = [&self.old, &self.new].map(|side| side.document.settings(place));
        if old == new || [&self.old, &self.new].iter().any(|side| side.document.cel(place).is_empty()) {
            return Vec::new();
        }
        let fields = differences(&old, &new).into_iter().filter(|(field, ..)| field != "offset");
        let mut changes = Vec::from_iter(
            fields.map(|(field, from, to)| (field_name(&field), field_change(&field, &from, &to))),
        );
        // A link to a frame that only one of them has is told with that frame.
        let [before, after] = [&self.old, &self.new].map(|side| {
            let linked = side.document.linked(place).into_iter();
            linked.filter(|other| self.old.has_place(*other) && self.new.has_place(*other)).count()
        });
        if (before > 1) != (after > 1) || (before > 1 && old.link != new.link) {
            changes.push(("link".into(), if after > 1 { "linked" } else { "unlinked" }.into()));
        }
        changes
    }

    pub(super) fn compare_tiles(&mut self) {
        let (old, new) = (self.old.document.clone(), self.new.document.clone());
        for (tileset, verb) in
            [(&old, &new, "removed"), (&new, &old, "added")].into_iter().flat_map(|(own, other, verb)| {
                own.tilesets
                    .iter()
                    .filter(|tileset| other.tileset(tileset.id).is_err())
                    .map(move |tileset| (tileset, verb))
            })
        {
            self.say(
                format!("tileset {} {verb}", tileset.name),
                json!({"kind": format!("tileset-{verb}"), "tileset": tileset.name}),
            );
        }
        for (earlier, tileset) in
            new.tilesets.iter().filter_map(|tileset| Some((old.tileset(tileset.id).ok()?, tileset)))
        {
            let (name, ids) = (&tileset.name, self.new.tiles[&tileset.id].clone());
            let of = if new.tilesets.len() > 1 { format!(" of {name}") } else { String::new() };
            let ListChange { removed, added, is_reordered } = ListChange::of(earlier.count as usize, &ids);
            for (tiles, verb) in
                [(removed, "removed"), (added, "added")].into_iter().filter(|(tiles, _)| !tiles.is_empty())
            {
                let data = json!({"kind": format!("tile-{verb}"), "tileset": name, "tiles": tiles});
                self.say(format!("{}{of} {verb}", numbered("tile", &tiles)), data);
            }
            if is_reordered {
                self.say(format!("tiles{of} reordered"), json!({"kind": "tiles-reordered", "tileset": name}));
            }
            let painted =
                old.held(Place::of_sheet(tileset.id)).difference(&new.held(Place::of_sheet(tileset.id)));
            for (number, id) in ids.into_iter().enumerate().filter(|(_, id)| *id < earlier.count as usize) {
                let count = painted.clip(Tileset::slot(tileset.size, id as u32)).count();
                if count > 0 {
                    let data = json!({"kind": "tile", "tileset": name, "tiles": [number], "count": count});
                    self.say(format!("tile {number}{of}: {}", counted(count, "pixel")), data);
                }
                let [before, after] = [earlier, tileset].map(|tileset| tileset.data(id as u32));
                for (field, differs) in
                    [("user data", before.kept != after.kept), ("terrain", before.terrain != after.terrain)]
                {
                    if differs {
                        let data =
                            json!({"kind": "tile", "tileset": name, "tiles": [number], "field": field});
                        self.say(format!("tile {number}{of}: {field} changed"), data);
                    }
                }
            }
            let data = json!({"kind": "tileset", "tileset": name});
            self.compare_fields(
                &format!("tileset {name}"),
                data,
                [earlier, tileset],
                &["count", "kept_for_tiles"],
            );
        }
    }

    pub(super) fn compare_palettes(&mut self) {
        let (old, ids) = (self.old.document.palette.clone(), self.new.swatches.clone());
        let new = self.originals[1].palette.clone();
        let ListChange { removed, added, is_reordered } = ListChange::of(old.len(), &ids);
        for (palette, positions, verb) in [(&old, removed, "removed"), (&new, added, "added")] {
            let colors = Vec::from_iter(positions.iter().map(|position| palette[*position].to_string()));
            let shown = if colors.len() <= 8 { format!(": {}", colors.join(" ")) } else { String::new() };
            if !positions.is_empty() {
                let data =
                    json!({"kind": format!("palette-{verb}"), "swatches": positions, "colors": colors});
                self.say(format!("palette {} {verb}{shown}", numbers(&positions)), data);
            }
        }
        if is_reordered {
            self.say("palette reordered".into(), json!({"kind": "palette-reordered"}));
        }
        for (position, (id, to)) in ids.iter().zip(new).enumerate() {
            if let Some(from) = old.get(*id).filter(|from| **from != to) {
                self.say(
                    format!("palette {position}: {from} -> {to}"),
                    json!({"kind": "palette", "swatch": position, "from": from, "to": to}),
                );
            }
        }
        if self.old.transparent() != self.new.transparent() {
            let [from, to] = [&self.old.document, &self.new.document]
                .map(|document| document.mode.transparent().unwrap_or_default());
            self.say(
                format!("transparent swatch {from} -> {to}"),
                json!({"kind": "transparent", "from": from, "to": to}),
            );
        }
    }
}

/// What has become of a palette's or a tileset's members.
struct ListChange {
    /// Old positions.
    removed: Vec<usize>,
    /// New positions.
    added: Vec<usize>,
    is_reordered: bool,
}

impl ListChange {
    fn of(old_length: usize, ids: &[usize]) -> Self {
        let present = HashSet::<&usize>::from_iter(ids);
        let kept = Vec::from_iter(ids.iter().filter(|id| **id < old_length).map(|id| Some(*id)));
        Self {
            removed: (0..old_length).filter(|id| !present.contains(id)).collect(),
            added: (0..ids.len()).filter(|position| ids[*position] >= old_length).collect(),
            is_reordered: in_order(&kept).contains(&false),
        }
    }
}
