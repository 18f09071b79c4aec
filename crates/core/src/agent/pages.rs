//! The rest of lists that were too long for one result.
//!
//! A first result shows what fits of each list, and a `cursor` if any was cut. The same call with that cursor gives the
//! items that follow.

use super::Fields;
use crate::error;
use crate::error::Result;
use serde_json::Value;

/// The characters that the lists of a later page may take in all.
const ROOM: usize = 5500;

/// Whole lists, each under the name of its field.
pub struct Pages(pub Vec<(&'static str, Vec<Value>)>);

impl Pages {
    pub fn items(&self, name: &str) -> impl Iterator<Item = Value> {
        self.0.iter().filter(move |(own, _)| *own == name).flat_map(|(_, items)| items.iter().cloned())
    }

    /// Changes when an item comes, goes or moves, and not when only its details change.
    fn fingerprint(&self) -> String {
        let items = self.0.iter().flat_map(|(_, items)| items);
        let labels = Value::from_iter(items.map(|item| item.get("name").unwrap_or(item).clone()));
        format!("{:06x}", xxhash_rust::xxh3::xxh3_64(labels.to_string().as_bytes()) >> 40)
    }

    /// `starts` has the position of the first item that the result shows of each list.
    fn add_cursor_after(&self, fields: &mut Fields, starts: &[usize]) {
        let shown = |name: &str| fields.0.get(name).and_then(Value::as_array).map_or(0, Vec::len);
        let ends: Vec<usize> =
            self.0.iter().zip(starts).map(|((name, _), start)| start + shown(name)).collect();
        if self.0.iter().zip(&ends).any(|((_, items), end)| *end < items.len()) {
            let ends = Vec::from_iter(ends.iter().map(usize::to_string)).join(".");
            fields.always("cursor", format!("{}:{ends}", self.fingerprint()));
        }
    }

    /// For a first result, which has the start of each list.
    pub fn add_cursor(&self, fields: &mut Fields) {
        self.add_cursor_after(fields, &vec![0; self.0.len()]);
    }

    /// With no cursor, the start of the lists.
    pub fn page(&self, cursor: Option<&str>) -> Result<Fields> {
        let starts = match cursor {
            Some(cursor) => self
                .starts(cursor)
                .ok_or_else(|| error!(StaleCursor, "cursor: the list has changed. Call again without it."))?,
            None => vec![0; self.0.len()],
        };
        let mut fields = Fields::default();
        for ((name, items), start) in self.0.iter().zip(&starts) {
            let rest = items.iter().skip(*start).cloned();
            fields.list(name, rest, ROOM.saturating_sub(fields.size()));
            if fields.0.contains_key(&format!("{name}Total")) {
                fields.always(&format!("{name}Total"), items.len());
            }
            if *start > 0 && fields.0.contains_key(*name) {
                fields.always(&format!("{name}From"), start + 1);
            }
        }
        self.add_cursor_after(&mut fields, &starts);
        Ok(fields)
    }

    fn starts(&self, cursor: &str) -> Option<Vec<usize>> {
        let numbers = cursor.strip_prefix(&self.fingerprint())?.strip_prefix(':')?.split('.');
        let starts: Vec<usize> = numbers
            .map(|number| number.parse::<u32>().ok().map(|start| start as usize))
            .collect::<Option<_>>()?;
        let is_within = |(start, (_, items)): (&usize, &(_, Vec<Value>))| *start <= items.len();
        (starts.len() == self.0.len() && starts.iter().zip(&self.0).all(is_within)).then_some(starts)
    }
}
