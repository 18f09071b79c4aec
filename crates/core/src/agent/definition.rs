//! A tool's name, description and fields. The schema and the checks on input both come from this.

use serde_json::{Map, Value, json};

pub struct Definition {
    pub name: &'static str,
    pub description: &'static str,
    pub fields: &'static [Field],
    pub required: &'static [&'static str],
    pub read_only: bool,
    /// Whether results can hold names that came from a file, as any that has `meanwhile` or an error can.
    pub untrusted: bool,
}

#[derive(Clone, Copy)]
pub struct Field {
    pub name: &'static str,
    pub kind: FieldKind,
    pub about: &'static str,
    /// A rare field is only in the help, since the schema is paid for in every conversation.
    pub is_listed: bool,
}

#[derive(Clone, Copy)]
pub enum FieldKind {
    Text,
    Flag,
    Integer,
    Choice(&'static [&'static str]),
    Integers,
    Numbers,
    Texts,
    Object,
    Objects,
    /// Any other schema, as JSON.
    Schema(&'static str),
}

pub const fn field(name: &'static str, kind: FieldKind, about: &'static str) -> Field {
    Field { name, kind, about, is_listed: true }
}

pub const fn unlisted(name: &'static str, kind: FieldKind) -> Field {
    Field { name, kind, about: "", is_listed: false }
}

impl Field {
    fn schema(&self) -> Value {
        let list = |item: &str| json!({"type": "array", "items": {"type": item}});
        // Some clients take an object that has no `properties` for one that must be empty.
        let object = || json!({"type": "object", "additionalProperties": true});
        let mut schema = match self.kind {
            FieldKind::Text => json!({"type": "string"}),
            FieldKind::Flag => json!({"type": "boolean"}),
            FieldKind::Integer => json!({"type": "integer"}),
            FieldKind::Choice(choices) => json!({"type": "string", "enum": choices}),
            FieldKind::Integers => list("integer"),
            FieldKind::Numbers => list("number"),
            FieldKind::Texts => list("string"),
            FieldKind::Object => object(),
            FieldKind::Objects => json!({"type": "array", "items": object()}),
            FieldKind::Schema(schema) => serde_json::from_str(schema).unwrap_or_default(),
        };
        if !self.about.is_empty() {
            schema["description"] = self.about.into();
        }
        schema
    }
}

impl Definition {
    /// The tool as a client lists it.
    pub fn listing(&self) -> Value {
        let properties: Map<_, _> = self
            .fields
            .iter()
            .filter(|field| field.is_listed)
            .map(|field| (field.name.into(), field.schema()))
            .collect();
        let mut schema = json!({"type": "object", "properties": properties});
        if !self.required.is_empty() {
            schema["required"] = self.required.into();
        }
        json!({"name": self.name, "description": self.description, "inputSchema": schema})
    }

    pub fn annotations(&self) -> Value {
        json!({"readOnlyHint": self.read_only, "untrustedContentHint": self.untrusted})
    }
}

/// A tool's ops. [`ops!`] declares them, and the schema and the check for stray fields follow from that.
pub trait Op: Copy + 'static {
    const ALL: &[Self];
    fn name(self) -> &'static str;
    /// Besides `op` and `expectedRevision`.
    fn fields(self) -> &'static [&'static str];

    /// The one that an input names, whatever else is wrong with it.
    fn named_in(input: &Value) -> Option<Self> {
        Self::ALL.iter().copied().find(|op| input["op"] == op.name())
    }
}

/// Declares an enum of ops, each with its name and the fields that it takes, and their `op` field.
macro_rules! ops {
    ($kind:ident { $($variant:ident $name:literal $fields:expr,)+ }) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub(super) enum $kind {
            $($variant,)+
        }

        impl $kind {
            const FIELD: $crate::agent::definition::Field =
                $crate::agent::definition::field("op", $crate::agent::definition::FieldKind::Choice(&[$($name),+]), "");
        }

        impl $crate::agent::definition::Op for $kind {
            const ALL: &[Self] = &[$(Self::$variant),+];

            fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }

            fn fields(self) -> &'static [&'static str] {
                match self {
                    $(Self::$variant => &$fields,)+
                }
            }
        }
    };
}
pub(super) use ops;
