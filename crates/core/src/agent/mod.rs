//! The tools that an agent calls, as functions from JSON to JSON.
//!
//! [`studio`] has the editor's eight tools, and [`generator`] the six of the Generator. Each tool is one file with
//! a [`Definition`], from which both its schema and the check of its input are made.

pub mod definition;
pub mod generator;
pub mod input;
pub mod pages;
pub mod studio;

pub use definition::{Capability, Definition};

use serde_json::{Map, Value};

/// The fields of a result, in the order in which they were set.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fields(pub Map<String, Value>);

impl Fields {
    pub fn always(&mut self, name: &str, value: impl serde::Serialize) -> &mut Self {
        self.0.insert(name.into(), serde_json::to_value(value).unwrap_or_default());
        self
    }

    /// Leaves out what is absent, zero, false or empty, since every field costs the agent tokens.
    pub fn set(&mut self, name: &str, value: impl serde::Serialize) -> &mut Self {
        self.set_value(name, serde_json::to_value(value).unwrap_or_default())
    }

    fn set_value(&mut self, name: &str, value: Value) -> &mut Self {
        let empty = match &value {
            Value::Null => true,
            Value::Bool(flag) => !flag,
            Value::Number(number) => number.as_f64() == Some(0.0),
            Value::String(text) => text.is_empty(),
            Value::Array(items) => items.is_empty(),
            Value::Object(fields) => fields.is_empty(),
        };
        if !empty {
            self.0.insert(name.into(), value);
        }
        self
    }

    /// Sets as much of a list as fits in `room` characters. A list that is cut says its total.
    pub fn list(&mut self, name: &str, items: impl IntoIterator<Item = Value>, room: usize) -> &mut Self {
        let mut items = Vec::from_iter(items);
        let total = items.len();
        let mut used = 0;
        let fitting = items.iter().take_while(|item| {
            used += item.to_string().len() + 1;
            used <= room
        });
        items.truncate(fitting.count());
        let cut = items.len() < total;
        self.set_value(name, items.into()).set(&format!("{name}Total"), cut.then_some(total))
    }

    /// Adds to `warnings`, as far as there is room.
    pub fn warn(&mut self, warnings: impl IntoIterator<Item = String>) -> &mut Self {
        let earlier = self.0.get("warnings").and_then(Value::as_array).cloned().unwrap_or_default();
        self.list("warnings", earlier.into_iter().chain(warnings.into_iter().map(Value::from)), 1500)
    }

    /// The length as compact JSON.
    pub fn size(&self) -> usize {
        serde_json::to_string(&self.0).map_or(0, |json| json.len())
    }
}

impl From<Fields> for Value {
    fn from(fields: Fields) -> Self {
        Value::Object(fields.0)
    }
}
