//! What has changed between two sprites, in an artist's terms.

mod art;
mod records;

use super::aligned::{Aligned, Aligner, in_mode_of};
use super::{fields, words};
use crate::document::{Document, Place};
use crate::error::plain;
use crate::geometry::{Mask, Point, Rect};
use serde::Serialize;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};

/// One line of a diff.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub text: String,
    /// The same as data, with a `kind`. Frames count from 1, and are the new sprite's unless they were removed.
    pub data: Value,
}

impl Change {
    /// The position in the new sprite of the first frame that it is about.
    pub fn first_frame(&self) -> Option<usize> {
        let number = match self.data["kind"].as_str()? {
            "frame-removed" => None,
            "frame-moved" => self.data["to"].as_u64(),
            _ => self.data["frames"][0].as_u64(),
        };
        (number? as usize).checked_sub(1)
    }
}

pub struct Diff {
    pub changes: Vec<Change>,
    pub(super) old: Aligned,
    pub(super) new: Aligned,
    /// The pixels that differ in each cel that has changed, in the terms of `old`.
    pub(super) masks: BTreeMap<Place, Mask>,
    /// The two as they were given, for pictures.
    pub(super) originals: [Document; 2],
}

impl Diff {
    pub fn of(old: &Document, new: &Document) -> Self {
        let [converted] = in_mode_of([old], new);
        let (mut aligner, base) = Aligner::new(&converted);
        let (changes, masks) = Default::default();
        let mut diff = Self {
            changes,
            masks,
            new: aligner.align(new),
            old: base,
            originals: [old.clone(), new.clone()],
        };
        diff.compare_sprites();
        diff.compare_frames();
        diff.compare_layers();
        if diff.new.shift.is_some() {
            diff.compare_cels();
            diff.compare_tiles();
        }
        // Converting to indexed makes a palette of its own accord.
        if old.mode.name() == new.mode.name() || new.mode.transparent().is_none() {
            diff.compare_palettes();
        }
        diff.compare_tags();
        diff.compare_slices();
        diff.compare_notes();
        diff
    }

    /// The cels of the new sprite that were added or painted, or whose settings have changed.
    pub fn changed_places(&self) -> Vec<Place> {
        let (aligned, own) = (&self.new.document, &self.originals[1]);
        let frames = BTreeMap::from_iter(aligned.frame_ids().zip(own.frame_ids()));
        let layers = BTreeMap::from_iter(
            aligned.layers.iter().zip(&own.layers).map(|(aligned, own)| (aligned.id, own.id)),
        );
        let own_place = |place: &Place| {
            Some(Place { frame: *frames.get(&place.frame)?, layer: *layers.get(&place.layer)? })
        };
        self.masks.keys().filter_map(own_place).collect()
    }

    pub fn to_json(&self) -> Value {
        let entry = |Change { text, data }: &Change| {
            let mut entry = data.clone();
            entry["text"] = text.as_str().into();
            entry
        };
        json!({"same": self.changes.is_empty(), "changes": Vec::from_iter(self.changes.iter().map(entry))})
    }

    fn say(&mut self, text: String, data: Value) {
        self.changes.push(Change { text: plain(&text), data });
    }

    /// A line for each field that differs, but those in `told`.
    fn compare_fields<T: Serialize + PartialEq>(
        &mut self,
        subject: &str,
        data: Value,
        [old, new]: [&T; 2],
        told: &[&str],
    ) {
        for (field, from, to) in
            fields::differences(old, new).into_iter().filter(|(field, ..)| !told.contains(&field.as_str()))
        {
            let mut data = data.clone();
            data["field"] = words::field_name(&field).into();
            if words::field_value(&field, &to).is_some() {
                (data["from"], data["to"]) = (from.clone(), to.clone());
            }
            self.say(format!("{subject}: {}", words::field_change(&field, &from, &to)), data);
        }
    }

    /// A region in the terms of `old`, as the new sprite's own coordinates have it.
    fn in_new(&self, region: Rect) -> Rect {
        region.shifted(self.new.shift.unwrap_or_default())
    }

    fn compare_sprites(&mut self) {
        let [old, new] = self.originals.clone();
        if old.mode.name() != new.mode.name() {
            let (from, to) = (old.mode.name(), new.mode.name());
            self.say(format!("colour mode {from} -> {to}"), json!({"kind": "mode", "from": from, "to": to}));
        }
        let [before, after] = [&self.old, &self.new].map(|side| side.document.sprite_fields());
        if before.bounds != after.bounds {
            let moved = self.new.shift.map(|_| before.bounds.origin() - after.bounds.origin());
            let how = match moved {
                Some(by) if by == Point::default() => String::new(),
                Some(by) => format!(", with the art moved by {},{}", by.x, by.y),
                None => ", with the art scaled or drawn anew".into(),
            };
            let size = |canvas: Rect| [canvas.width(), canvas.height()];
            let data = json!({"kind": "canvas", "from": size(old.bounds), "to": size(new.bounds), "moved": moved.map(|by| [by.x, by.y])});
            self.say(format!("canvas {} -> {}{how}", words::size(old.bounds), words::size(new.bounds)), data);
        }
        self.compare_fields("sprite", json!({"kind": "sprite"}), [&before, &after], &["bounds", "variants"]);
        for name in BTreeSet::from_iter(old.variants.keys().chain(new.variants.keys())) {
            match (old.variants.get(name), new.variants.get(name)) {
                (Some(old), Some(new)) => {
                    for color in BTreeSet::from_iter(old.keys().chain(new.keys())) {
                        let [from, to] = [old, new].map(|swaps| *swaps.get(color).unwrap_or(color));
                        if from != to {
                            let data = json!({"kind": "variant", "variant": name, "color": color, "from": from, "to": to});
                            self.say(format!("variant {name}, for {color}: {from} -> {to}"), data);
                        }
                    }
                }
                (old, _) => {
                    let verb = if old.is_some() { "removed" } else { "added" };
                    self.say(
                        format!("variant {name} {verb}"),
                        json!({"kind": format!("variant-{verb}"), "variant": name}),
                    );
                }
            }
        }
    }
}
