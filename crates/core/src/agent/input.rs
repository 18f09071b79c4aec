//! Reads a call's fields. The browser checks nothing against the schema, so everything is checked here.

use super::definition::{Capability, Definition, Field, FieldKind, Op};
use crate::color::Color;
use crate::error::{Error, Result, quoted};
use crate::geometry::{COORDINATE_LIMIT, Point, Rect, point};
use crate::{ensure, error};
use serde_json::Value;
use std::ops::RangeInclusive;

#[derive(Clone, Copy)]
pub struct Input<'a> {
    value: &'a Value,
    definition: &'a Definition,
    capabilities: &'a [Capability],
}

/// `3` and `3.0` alike. What is too large for an `i64` saturates, and so fails its range check.
pub fn whole(value: &Value) -> Option<i64> {
    value
        .as_i64()
        .or_else(|| value.as_f64().filter(|number| number.fract() == 0.0).map(|number| number as i64))
}

pub fn coordinate(number: i64) -> Result<i32> {
    let limit = i64::from(COORDINATE_LIMIT);
    ensure!(
        (-limit..=limit).contains(&number),
        LimitExceeded,
        "{number} is out of range: coordinates lie within ±{limit}."
    );
    Ok(number as i32)
}

pub fn color(value: &Value) -> Result<Color> {
    value
        .as_str()
        .and_then(Color::parse)
        .ok_or_else(|| expected("a colour as #rgb, #rrggbb or #rrggbbaa", value))
}

pub fn expected(what: &str, got: &Value) -> Error {
    let got = match got {
        Value::String(text) => quoted(text),
        Value::Array(items) if items.len() > 8 => format!("a list of {}", items.len()),
        other => other.to_string().chars().take(60).collect(),
    };
    error!(InvalidInput, "expected {what}, but got {got}.")
}

/// Exactly `COUNT` whole numbers.
pub fn wholes<const COUNT: usize>(value: &Value, form: &str) -> Result<[i64; COUNT]> {
    let numbers = value
        .as_array()
        .filter(|items| items.len() == COUNT)
        .and_then(|items| items.iter().map(whole).collect());
    numbers
        .and_then(|numbers: Vec<i64>| numbers.try_into().ok())
        .ok_or_else(|| expected(&format!("{form} in whole numbers"), value))
}

impl<'a> Input<'a> {
    /// Refuses unknown fields, other than those in `ignored`.
    pub fn new(value: &'a Value, definition: &'a Definition, ignored: &[&str]) -> Result<Self> {
        Self::extended(value, definition, &[], ignored)
    }

    pub fn extended(
        value: &'a Value,
        definition: &'a Definition,
        capabilities: &'a [Capability],
        ignored: &[&str],
    ) -> Result<Self> {
        if !value.is_object() && !value.is_null() {
            return Err(expected("a JSON object", value).within("input"));
        }
        let input = Self { value, definition, capabilities };
        let known = input.field_names();
        for name in value.as_object().into_iter().flat_map(|fields| fields.keys()) {
            let accepted = known.contains(&name.as_str()) || ignored.contains(&name.as_str());
            ensure!(
                accepted,
                InvalidInput,
                "Unknown field {}. The fields are: {}.",
                quoted(name),
                known.join(", ")
            );
        }
        Ok(input)
    }

    /// For reading some fields of a call that the tool itself is yet to check.
    pub fn unchecked(value: &'a Value, definition: &'a Definition, capabilities: &'a [Capability]) -> Self {
        Self { value, definition, capabilities }
    }

    /// Refuses unknown fields after all.
    pub fn checked(self) -> Result<Self> {
        Self::extended(self.value, self.definition, self.capabilities, &[])
    }

    fn fields(self) -> impl Iterator<Item = &'static Field> {
        self.definition.fields_for(self.capabilities)
    }

    fn field_names(self) -> Vec<&'static str> {
        let mut names = Vec::new();
        for field in self.fields() {
            if !names.contains(&field.name) {
                names.push(field.name);
            }
        }
        names
    }

    /// Whether the tool has such a field in this shell.
    pub fn knows(self, name: &str) -> bool {
        self.fields().any(|field| field.name == name)
    }

    pub fn get(self, name: &str) -> Option<&'a Value> {
        self.value.get(name).filter(|value| !value.is_null())
    }

    pub fn has(self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// Reads a field if it is there, and names it in any error.
    pub fn read<T>(self, name: &str, read: impl FnOnce(&'a Value) -> Result<T>) -> Result<Option<T>> {
        self.get(name).map(read).transpose().map_err(|error| error.within(name))
    }

    /// The chosen op. Fields that it would silently ignore are refused.
    pub fn op<T: Op>(self) -> Result<T> {
        self.choice("op")?;
        let op = needed(T::named_in(self.value), "op", "one of the tool's ops")?;
        self.allow_only(op.name(), op.fields()).map(|()| op)
    }

    /// Refuses fields that a mode would silently ignore.
    pub fn allow_only(self, op: &str, allowed: &[&str]) -> Result<()> {
        let allowed = Vec::from_iter(allowed.iter().copied().filter(|name| self.knows(name)));
        let is_idle =
            |field: &&Field| self.has(field.name) && !field.is_common && !allowed.contains(&field.name);
        match self.fields().find(is_idle).map(|field| field.name) {
            None => Ok(()),
            Some(name) if allowed.is_empty() => {
                Err(error!(InvalidInput, "{name}: {op} takes no other field."))
            }
            Some(name) => {
                Err(error!(InvalidInput, "{name}: {op} does not take it. It takes: {}.", allowed.join(", ")))
            }
        }
    }

    pub fn text(self, name: &str) -> Result<Option<&'a str>> {
        self.read(name, |value| value.as_str().ok_or_else(|| expected("a string", value)))
    }

    pub fn optional_flag(self, name: &str) -> Result<Option<bool>> {
        self.read(name, |value| value.as_bool().ok_or_else(|| expected("true or false", value)))
    }

    pub fn flag(self, name: &str) -> Result<bool> {
        Ok(self.optional_flag(name)?.unwrap_or(false))
    }

    /// A whole number; anything outside the range is `invalid_input`.
    pub fn integer(self, name: &str, range: RangeInclusive<i64>) -> Result<Option<i64>> {
        let what = match range.end() {
            &i64::MAX => format!("a whole number from {}", range.start()),
            end => format!("a whole number from {} to {end}", range.start()),
        };
        self.read(name, |value| {
            whole(value).filter(|number| range.contains(number)).ok_or_else(|| expected(&what, value))
        })
    }

    /// A count from 1; anything past the limit is `limit_exceeded`.
    pub fn count(self, name: &str, limit: usize) -> Result<Option<usize>> {
        let count = self.integer(name, 1..=i64::MAX)?;
        ensure!(count.is_none_or(|count| count <= limit as i64), LimitExceeded, "{name}: at most {limit}.");
        Ok(count.map(|count| count as usize))
    }

    pub fn revision(self, name: &str) -> Result<Option<u64>> {
        Ok(self.integer(name, 0..=i64::MAX)?.map(|revision| revision as u64))
    }

    /// One of the field's choices. A required one that is missing is refused.
    pub fn choice(self, name: &str) -> Result<Option<&'static str>> {
        let mut choices =
            match self.fields().filter(|field| field.name == name).last().map(|field| field.kind) {
                Some(FieldKind::Choice(choices)) => choices.to_vec(),
                _ => Vec::new(),
            };
        if name == "op" {
            choices.extend(self.definition.extras_for(self.capabilities).flat_map(|extra| extra.ops));
        }
        let required = self.definition.required.contains(&name);
        ensure!(
            self.has(name) || !required,
            InvalidInput,
            "{name} is required. Give one of: {}.",
            choices.join(", ")
        );
        self.read(name, |value| {
            let found = choices.iter().copied().find(|choice| value.as_str() == Some(choice));
            found.ok_or_else(|| expected(&format!("one of {}", choices.join(", ")), value))
        })
    }

    /// The item that goes with a name. Case, spaces, `-` and `_` make no difference.
    pub fn named<T: Copy>(self, name: &str, names: &[&str], items: &[T]) -> Result<Option<T>> {
        let bare =
            |text: &str| text.to_ascii_lowercase().replace([' ', '_', '-'], "").replace("gray", "grey");
        self.read(name, |value| {
            let index =
                names.iter().position(|known| value.as_str().is_some_and(|text| bare(text) == bare(known)));
            index
                .map(|index| items[index])
                .ok_or_else(|| expected(&format!("one of {}", names.join(", ")), value))
        })
    }

    pub fn items(self, name: &str, what: &str, limit: usize) -> Result<Option<&'a [Value]>> {
        self.read(name, |value| {
            let items = value
                .as_array()
                .filter(|items| !items.is_empty())
                .ok_or_else(|| expected(&format!("a list of {what}"), value))?;
            ensure!(items.len() <= limit, LimitExceeded, "at most {limit}.");
            Ok(&items[..])
        })
    }

    pub fn point(self, name: &str) -> Result<Option<Point>> {
        self.read(name, |value| {
            let [x, y] = wholes(value, "[x,y]")?;
            Ok(point(coordinate(x)?, coordinate(y)?))
        })
    }

    pub fn region(self, name: &str) -> Result<Option<Rect>> {
        self.read(name, |value| {
            let [x0, y0, x1, y1] = wholes(value, "[x0,y0,x1,y1]")?;
            Ok([coordinate(x0)?, coordinate(y0)?, coordinate(x1)?, coordinate(y1)?].into())
        })
    }

    pub fn size(self, name: &str, range: RangeInclusive<i32>) -> Result<Option<[i32; 2]>> {
        self.read(name, |value| {
            let size = wholes::<2>(value, "[width,height]")?;
            let least = *range.start();
            let most = *range.end();
            ensure!(
                size.iter().all(|side| *side >= least.into()),
                InvalidInput,
                "each side is at least {least}."
            );
            ensure!(
                size.iter().all(|side| *side <= most.into()),
                LimitExceeded,
                "each side is at most {most}."
            );
            Ok(size.map(|side| side as i32))
        })
    }

    /// Lines, from a list of strings or from one string.
    pub fn lines(self, name: &str) -> Result<Option<Vec<&'a str>>> {
        self.read(name, |value| match value {
            Value::String(text) => {
                Ok(text.trim_start_matches('\u{feff}').trim_matches(['\r', '\n']).lines().collect())
            }
            Value::Array(items) => {
                items.iter().map(|item| item.as_str().ok_or_else(|| expected("strings", item))).collect()
            }
            _ => Err(expected("a string or a list of strings", value)),
        })
    }
}

/// For a field that this call cannot do without.
pub fn needed<T>(value: Option<T>, name: &str, form: &str) -> Result<T> {
    value.ok_or_else(|| error!(InvalidInput, "{name} is required: give {form}."))
}
