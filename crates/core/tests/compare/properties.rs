//! Random edits on two branches, on our own sprites and on those of real games.
//!
//! An edit names its layer and its frame by id, so the edits of both sides can also be run on one document, which is what the
//! merge must give. `SEEDS` sets how many pairs are tried, and `--nocapture` shows the counts.

use crate::data::shared_files;
use crate::support::*;
use pixel_duet_core::color::Color;
use pixel_duet_core::compare::{merge, merge_files};
use pixel_duet_core::document::{Document, FrameId, LayerId, Place};
use pixel_duet_core::edit::{Session, StructureEdit};
use pixel_duet_core::geometry::{Point, Rect, point};
use serde_json::{Value, json};
use std::collections::{BTreeSet, HashSet};

struct Dice(u64);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.0 += 1 << 32;
        xxhash_rust::xxh3::xxh3_64(&self.0.to_le_bytes()) as usize % limit
    }

    fn one<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }
}

fn seeds() -> std::ops::Range<u64> {
    let setting = |name| std::env::var(name).ok().map(|value| value.parse::<u64>().unwrap());
    setting("SEED").map_or(0..setting("SEEDS").unwrap_or(300), |seed| seed..seed + 1)
}

fn bases() -> Vec<Vec<u8>> {
    let games = shared_files("games", &[".aseprite", ".ase"]).unwrap_or_default();
    games
        .iter()
        .map(|path| std::fs::read(path).unwrap())
        .chain([hero(), indexed_hero(), linked_hero(), map()])
        .collect()
}

#[derive(Clone, Debug)]
enum Edit {
    Paint(Place, Rect, Color),
    /// A call of `document`, which gets this layer and this frame.
    Call(Option<LayerId>, Option<FrameId>, Value),
    ReversePalette,
}

impl Edit {
    /// One that the editor refuses, such as paint on a locked layer, changes nothing.
    fn run(&self, session: &mut Session) {
        let document = session.document().clone();
        let (layer, frame, mut call) = match self.clone() {
            Self::Paint(place, Rect { left, top, right, bottom }, color) => (
                Some(place.layer),
                Some(place.frame),
                json!({"ops": format!("c {color};rect {left} {top} {right} {bottom} f")}),
            ),
            Self::Call(layer, frame, call) => (layer, frame, call),
            Self::ReversePalette => {
                let order = (0..document.palette.len())
                    .map(|index| if index == 0 { 0 } else { document.palette.len() - index });
                return arrange(session, StructureEdit::ReorderPalette(order.collect()));
            }
        };
        if let Some(layer) = layer {
            call["layer"] = document.path(layer).into();
        }
        if let Some(frame) = frame {
            call["frame"] = document.frame_index(frame).map_or(0, |index| index + 1).into();
        }
        try_call(session, &call).ok();
    }
}

fn run(base: &Document, scripts: &[&[Edit]]) -> Document {
    let mut session = Session::alone(base.clone());
    scripts.concat().iter().for_each(|edit| edit.run(&mut session));
    session.document().clone()
}

fn places(document: &Document) -> Vec<Place> {
    let layers = document.layers.iter().filter(|layer| !layer.is_group() && layer.tileset().is_none());
    layers.flat_map(|layer| document.frame_ids().map(|frame| Place { frame, layer: layer.id })).collect()
}

fn paint(dice: &mut Dice, base: &Document, place: Place) -> Edit {
    let near = base.cel(place).bounds().and_then(|art| art.intersect(base.bounds)).unwrap_or(base.bounds);
    let corner = near.origin()
        + point(dice.below(near.width() as usize) as i32, dice.below(near.height() as usize) as i32);
    let region = Rect::sized(corner, 1 + dice.below(4) as i32, 1 + dice.below(4) as i32)
        .intersect(base.bounds)
        .unwrap();
    let colors = Vec::from_iter(base.palette.iter().skip(1).copied().filter(|color| color.alpha() == 255));
    Edit::Paint(place, region, dice.one(&colors))
}

/// It removes no frame and no layer of `spared`.
fn rearrange(dice: &mut Dice, base: &Document, spared: &[Place]) -> Edit {
    let (layer, frame) = (dice.one(&base.layers), dice.one(&base.frames).id);
    let (to, name) = (1 + dice.below(base.frames.len()), format!("New {}", dice.below(1 << 20)));
    let mut margin = || dice.below(4) as i32;
    let Rect { left, top, right, bottom } = base.bounds;
    let grown = [left - margin(), top - margin(), right + margin(), bottom + margin()];
    match dice.below(11) {
        0 => Edit::Call(None, None, json!({"op": "add-frame", "to": to})),
        1 => Edit::Call(
            None,
            Some(frame),
            json!({"op": "add-frame", "copy": true, "to": base.frame_index(frame).unwrap() + 2}),
        ),
        2 => Edit::Call(None, Some(frame), json!({"op": "move-frame", "to": to})),
        3 if spared.iter().all(|place| place.frame != frame) => {
            Edit::Call(None, Some(frame), json!({"op": "remove-frame"}))
        }
        4 => Edit::Call(None, None, json!({"op": "add-layer", "name": name, "to": 1 + dice.below(2)})),
        5 => Edit::Call(Some(layer.id), None, json!({"op": "move-layer", "to": 1 + dice.below(3)})),
        6 if !layer.is_group() && spared.iter().all(|place| place.layer != layer.id) => {
            Edit::Call(Some(layer.id), None, json!({"op": "remove-layer"}))
        }
        7 => Edit::Call(Some(layer.id), None, json!({"op": "set-layer", "name": name})),
        8 => Edit::Call(None, None, json!({"op": "resize", "region": grown})),
        9 => Edit::ReversePalette,
        _ => Edit::Call(None, Some(frame), json!({"op": "set-frame", "duration": 20 + dice.below(300)})),
    }
}

/// Paint on some of these places, and then changes to the structure.
fn script(
    dice: &mut Dice,
    base: &Document,
    among: &[Place],
    rearrangements: usize,
    spared: &[Place],
) -> Vec<Edit> {
    let mut edits = Vec::new();
    for _ in 0..if among.is_empty() { 0 } else { 1 + dice.below(3) } {
        let place = dice.one(among);
        edits.push(paint(dice, base, place));
    }
    edits.extend((0..rearrangements).map(|_| rearrange(dice, base, spared)));
    edits
}

fn painted_places(base: &Document, script: &[Edit]) -> Vec<Place> {
    script
        .iter()
        .filter_map(|edit| if let Edit::Paint(place, ..) = edit { Some(base.linked(*place)) } else { None })
        .flatten()
        .collect()
}

fn any_script(dice: &mut Dice, base: &Document) -> Vec<Edit> {
    let count = dice.below(4);
    script(dice, base, &places(base), count, &[])
}

#[test]
fn merging_with_an_unchanged_side_gives_the_other_side() {
    let bases = bases();
    for seed in seeds() {
        let mut dice = Dice(seed);
        let base = open(&dice.one(&bases));
        let changed = open(&save(&run(&base, &[&any_script(&mut dice, &base)])));
        for sides in [[&base, &base, &changed], [&base, &changed, &base], [&base, &changed, &changed]] {
            let (document, report) = merge(sides).unwrap();
            assert_eq!(report.conflicts, [""; 0], "SEED={seed}");
            assert_eq!(view(&open(&save(&document))), view(&changed), "SEED={seed}");
        }
    }
}

/// Two frames that are equal in the base cannot be told apart in a file, and a merge that had to choose says so.
#[test]
fn edits_on_separate_cels_merge_to_what_running_both_gives() {
    let (bases, mut false_conflicts, mut told) = (bases(), Vec::new(), Vec::new());
    for seed in seeds() {
        let mut dice = Dice(seed);
        let file = dice.one(&bases);
        let base = open(&file);
        let theirs = script(&mut dice, &base, &places(&base), 0, &[]);
        let (taken, count) = (painted_places(&base, &theirs), dice.below(4));
        let free = Vec::from_iter(places(&base).into_iter().filter(|place| !taken.contains(place)));
        let ours = script(&mut dice, &base, &free, count, &taken);
        let [own, other] = [&ours, &theirs].map(|script| save(&run(&base, &[script])));
        let (bytes, report) = merged(&file, &own, &other);
        let [actual, expected] =
            [bytes, save(&run(&base, &[&ours, &theirs]))].map(|bytes| view(&open(&bytes)));
        if !report.conflicts.is_empty() {
            false_conflicts.push(format!("SEED={seed}: {:?} after {ours:?}", report.conflicts));
        } else if actual != expected {
            let first = actual.iter().zip(&expected).find(|(actual, expected)| actual != expected);
            assert!(!report.notices.is_empty(), "SEED={seed}: {first:?} after {ours:?} and {theirs:?}");
            told.push(seed);
        }
    }
    println!(
        "of {} pairs on separate cels: false conflicts {false_conflicts:?}, other choices between equal frames {told:?}",
        seeds().count()
    );
    assert!(false_conflicts.len() * 100 <= seeds().count(), "{false_conflicts:?}");
}

/// Each pixel that a side has painted and still has, from the base's corner.
fn written(base: &Document, side: &Document) -> BTreeSet<(Point, Color)> {
    let of_place = |place: Place| {
        let (before, after) = (base.colors(place), side.colors(place));
        Vec::from_iter(
            before.difference(&after).points().map(|at| (at - base.bounds.origin(), after.pixel(at))),
        )
    };
    let is_old = |place: &Place| {
        base.frame_index(place.frame).is_ok() && base.layer(place.layer).is_ok_and(|layer| !layer.background)
    };
    places(side)
        .into_iter()
        .filter(is_old)
        .flat_map(of_place)
        .filter(|(_, color)| !color.is_empty())
        .collect()
}

#[test]
fn no_pixel_is_lost_and_the_order_of_the_sides_does_not_matter_without_a_conflict() {
    let (bases, mut clean, mut refused) = (bases(), 0, 0);
    for seed in seeds() {
        let mut dice = Dice(seed);
        let file = dice.one(&bases);
        let base = open(&file);
        let sides = [(); 2].map(|()| run(&base, &[&any_script(&mut dice, &base)]));
        let [ours, theirs] = sides.each_ref().map(save);
        let (bytes, report) = match merge_files([&file, &ours, &theirs]) {
            Ok((bytes, report)) => (bytes.unwrap(), report),
            Err(error) => {
                assert!(error.message.contains("removed every"), "SEED={seed}: {}", error.message);
                refused += 1;
                continue;
            }
        };
        if report.conflicts.is_empty() {
            clean += 1;
            assert_eq!(view(&open(&merged(&file, &theirs, &ours).0)), view(&open(&bytes)), "SEED={seed}");
        }
        // An edge that both moved is where ours has it.
        let edge = |of: fn(&Rect) -> i32| {
            sides
                .iter()
                .map(|side| of(&side.bounds))
                .find(|own| *own != of(&base.bounds))
                .map_or(0, |own| own - of(&base.bounds))
        };
        let document = open(&bytes);
        let corner = document.bounds.origin() - point(edge(|bounds| bounds.left), edge(|bounds| bounds.top));
        let mut lost = HashSet::<_>::from_iter(sides.iter().flat_map(|side| written(&base, side)));
        for colors in places(&document).into_iter().map(|place| document.colors(place)) {
            lost.retain(|(at, color)| colors.pixel(corner + *at) != *color);
        }
        assert!(lost.is_empty(), "SEED={seed}: {lost:?}");
    }
    println!("of {} pairs of any edits: {clean} merged cleanly, and {refused} were refused", seeds().count());
    assert!(clean * 2 > seeds().count());
}
