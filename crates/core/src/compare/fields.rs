//! Compares and merges records field by field, as serde sees them, so that a new property needs no code here.

use crate::format::KEPT_LAYOUT;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

/// The field that holds a record's user data and whatever else a file had for it, each part of which is a field too.
const KEPT: &str = "kept";
/// Each variant is a field too, and so is each of its swaps.
const VARIANTS: &str = "variants";
/// They say how a record is stored or listed, so a difference in them is no change to the sprite.
const UNSEEN: [&str; 4] = ["id", "folded", "kind", "link"];

/// The value that a side has changed it to. `None` if both did, differently.
pub fn pick<T: PartialEq>([base, ours, theirs]: [T; 3]) -> Option<T> {
    if theirs == base || ours == theirs { Some(ours) } else { (ours == base).then_some(theirs) }
}

fn names<const COUNT: usize>(records: [&Value; COUNT]) -> Vec<&String> {
    let mut names = Vec::new();
    for name in records.into_iter().filter_map(Value::as_object).flat_map(Map::keys) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names
}

/// The name of each field that differs, with its old value and its new.
pub fn differences<T: Serialize + PartialEq>(old: &T, new: &T) -> Vec<(String, Value, Value)> {
    if old == new {
        return Vec::new();
    }
    let mut records = [json!(old), json!(new)];
    for kept in records.iter_mut().filter_map(|record| record.get_mut(KEPT)?.as_object_mut()) {
        kept.retain(|name, _| !KEPT_LAYOUT.contains(&name.as_str()));
    }
    let [old, new] = &records;
    let changed = names([old, new])
        .into_iter()
        .filter(|name| old[name] != new[name] && !UNSEEN.contains(&name.as_str()));
    changed.map(|name| (name.clone(), old[name].clone(), new[name].clone())).collect()
}

/// Returns the merged fields, which are ours where both changed one, and theirs for those.
fn merge_objects(
    records: [&Value; 3],
    unseen: &[&str],
    is_nested: bool,
) -> (Map<String, Value>, Map<String, Value>) {
    let (mut merged, mut disputed) = (Map::new(), Map::new());
    for name in names(records) {
        let values = records.map(|record| &record[name]);
        let has_fields = if is_nested {
            values[1].is_object() && values[2].is_object()
        } else {
            name == KEPT || name == VARIANTS
        };
        let value = match pick(values) {
            Some(value) => value.clone(),
            None if has_fields => {
                let (merged, theirs) =
                    merge_objects(values, if name == KEPT { &KEPT_LAYOUT } else { &[] }, true);
                disputed.extend((!theirs.is_empty()).then(|| (name.clone(), theirs.into())));
                merged.into()
            }
            None => {
                disputed
                    .extend((!unseen.contains(&name.as_str())).then(|| (name.clone(), values[2].clone())));
                values[1].clone()
            }
        };
        merged.extend((!value.is_null()).then(|| (name.clone(), value)));
    }
    (merged, disputed)
}

/// A record with the changes of both sides. Where both changed a field it has ours, and the map has theirs. One that only one
/// side has is as that side has it.
pub fn merge_fields<T: Clone + PartialEq + Serialize + DeserializeOwned>(
    records: [Option<&T>; 3],
) -> Option<(T, Map<String, Value>)> {
    let [base, Some(ours), Some(_)] = records else {
        return Some((records[1].or(records[2])?.clone(), Map::new()));
    };
    if let Some(record) = pick(records) {
        return Some((record.or(base)?.clone(), Map::new()));
    }
    let values = records.map(|record| json!(record));
    let (merged, disputed) = merge_objects(values.each_ref(), &UNSEEN, false);
    Some((serde_json::from_value(merged.into()).unwrap_or_else(|_| ours.clone()), disputed))
}
