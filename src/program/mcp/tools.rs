//! What the program adds to the page's tool definitions.

use crate::agent::Definition;
use crate::agent::definition::{Field, Kind, field};
use crate::agent::studio::TOOLS;
use serde_json::{Map, Value, json};

const LOOK: Field = field("look", Kind::Flag, "adds a picture of what changed");
const PATH: Field = field("path", Kind::Text, "");
/// Goes before the page's help on files.
pub const FILES_HELP: &str = "Here, give path and no deliver. Then scale defaults to 1, and a sheet, a map or frames are files side by side, \
    with no ZIP. What follows holds but for that:\n";

/// A description that starts with a space goes after the page's. Any other takes its place.
const fn addition(name: &'static str, description: &'static str, fields: &'static [Field]) -> Definition {
    Definition { name, description, fields, required: &[], read_only: false, untrusted: true }
}

static ADDITIONS: [Definition; 6] = [
    addition("draw_pixel_art", " ", &[LOOK]),
    addition("selection", " ", &[LOOK]),
    addition(
        "view",
        "Returns an enlarged picture of a region (default all art). grid: lines and coordinates every n pixels. tiled: 3×3.",
        &[field("grid", Kind::Integer, ""), field("tiled", Kind::Flag, "")],
    ),
    addition(
        "export_pixel_art",
        "Writes a file at path (.png .gif .apng .aseprite .tmj), at scale 1. A sheet is a .png with its .json beside it. \
        A png is one frame; other formats default to all.",
        &[PATH, field("overwrite", Kind::Flag, "")],
    ),
    addition("import_image", " The file is at path.", &[PATH]),
    addition(
        "document",
        " new, open: path (.aseprite or .png), saved after every step. list finds files too. link with no other field: returns a link at which a person \
        joins; open takes one. wait: until someone else edits or pins a note.",
        &[PATH, field("link", Kind::Text, ""), field("seconds", Kind::Integer, "")],
    ),
];
static NOTHING: Definition = addition("", " ", &[]);

pub fn addition_to(tool: &str) -> &'static Definition {
    ADDITIONS.iter().find(|addition| addition.name == tool).unwrap_or(&NOTHING)
}

/// The page's fields, and the program's own.
pub fn divide(tool: &str, input: &Value) -> (Value, Value) {
    let is_own = |name: &str| addition_to(tool).fields.iter().any(|field| field.name == name);
    let (own, shared): (Map<_, _>, Map<_, _>) =
        input.as_object().cloned().unwrap_or_default().into_iter().partition(|(name, _)| is_own(name));
    (shared.into(), own.into())
}

pub fn listing() -> Value {
    let tool = |(definition, _): (&Definition, _)| {
        let (mut tool, addition) = (definition.listing(), addition_to(definition.name));
        let lead = if addition.description.starts_with(' ') { definition.description } else { "" };
        tool["description"] = format!("{lead}{}", addition.description).trim_end().into();
        let properties = &mut tool["inputSchema"]["properties"];
        for (name, schema) in
            addition.listing()["inputSchema"]["properties"].as_object().into_iter().flatten()
        {
            properties[name] = schema.clone();
        }
        match definition.name {
            "document" => {
                properties["op"]["enum"].as_array_mut().into_iter().for_each(|ops| ops.push("wait".into()))
            }
            "export_pixel_art" => {
                (properties["scale"], properties["deliver"]["enum"]) =
                    (json!({"type": "integer"}), json!(["data"]))
            }
            _ => {}
        }
        tool["annotations"] = json!({"readOnlyHint": definition.read_only || definition.name == "view"});
        tool
    };
    TOOLS.into_iter().map(tool).collect()
}
