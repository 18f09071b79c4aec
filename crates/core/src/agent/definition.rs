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
    pub extras: &'static [Extra],
}

/// Something that a shell can do. A tool's description and schema are derived from those that its shell has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Capability {
    /// A person looks on, has a view that can be moved, and can be offered a download.
    Screen,
    /// A result can have a picture.
    Pictures,
    /// A call can name a file of a folder to act on, if a folder is open.
    Folder,
    /// There is always such a folder, and the agent can read and write any path in it.
    Files,
    /// The agent can make and open links, and wait for whoever joins.
    Links,
}

/// The part of a tool that exists only in a shell with some capability.
pub struct Extra {
    pub needs: Capability,
    /// It goes after the tool's own.
    pub description: &'static str,
    /// One that has the name of one of the tool's own takes its place.
    pub fields: &'static [Field],
    pub ops: &'static [&'static str],
}

pub const fn extra(needs: Capability, description: &'static str, fields: &'static [Field]) -> Extra {
    Extra { needs, description, fields, ops: &[] }
}

#[derive(Clone, Copy)]
pub struct Field {
    pub name: &'static str,
    pub kind: FieldKind,
    pub about: &'static str,
    /// A rare field is only in the help, since the schema is paid for in every conversation.
    pub is_listed: bool,
    /// Whether it goes with each of the tool's ops, so that they need not list it.
    pub is_common: bool,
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
    Field { name, kind, about, is_listed: true, is_common: false }
}

pub const fn unlisted(name: &'static str, kind: FieldKind) -> Field {
    Field { name, kind, about: "", is_listed: false, is_common: false }
}

pub const fn common(name: &'static str, kind: FieldKind, about: &'static str) -> Field {
    Field { is_common: true, ..field(name, kind, about) }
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
    pub fn extras_for(&self, capabilities: &[Capability]) -> impl Iterator<Item = &'static Extra> {
        self.extras.iter().filter(|extra| capabilities.contains(&extra.needs))
    }

    /// Where a name comes twice, the later field counts.
    pub fn fields_for(&self, capabilities: &[Capability]) -> impl Iterator<Item = &'static Field> {
        self.fields.iter().chain(self.extras_for(capabilities).flat_map(|extra| extra.fields))
    }

    /// The tool as a client of such a shell lists it.
    pub fn listing(&self, capabilities: &[Capability]) -> Value {
        let listed = self.fields_for(capabilities).filter(|field| field.is_listed);
        let mut properties: Map<_, _> = listed.map(|field| (field.name.into(), field.schema())).collect();
        let mut description = self.description.to_owned();
        for extra in self.extras_for(capabilities) {
            description = format!("{description} {}", extra.description).trim().into();
            if let Some(Value::Array(ops)) = properties.get_mut("op").map(|op| &mut op["enum"]) {
                ops.extend(extra.ops.iter().copied().map(Value::from));
            }
        }
        let mut schema = json!({"type": "object", "properties": properties});
        if !self.required.is_empty() {
            schema["required"] = self.required.into();
        }
        json!({"name": self.name, "description": description, "inputSchema": schema})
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
                $crate::agent::definition::common("op", $crate::agent::definition::FieldKind::Choice(&[$($name),+]), "");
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
