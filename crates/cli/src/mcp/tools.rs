//! What the program adds to the page's tool definitions.

use pixel_duet_core::agent::Definition;
use pixel_duet_core::agent::definition::{Field, FieldKind, field};
use pixel_duet_core::agent::input::Extension;
use pixel_duet_core::agent::studio::TOOLS;
use serde_json::{Value, json};

/// For clients that load a server's tools only when these words say that they are needed.
pub const INSTRUCTIONS: &str = "Pixel Duet draws, edits, animates and exports pixel art: sprites, tiles, tilemaps, icons and \
    sprite sheets, in .aseprite and PNG files under one folder. Start with document list, then document open or new with a \
    path. Every step is saved to that file and can be undone. Look with view, draw with draw_pixel_art, and write sheets, \
    GIFs and maps with export_pixel_art. read_canvas with help:true has the grammar. document link lets a person join.";

const LOOK: Field = field("look", FieldKind::Flag, "adds a picture of what changed");
const PATH: Field = field("path", FieldKind::Text, "");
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
        &[field("grid", FieldKind::Integer, ""), field("tiled", FieldKind::Flag, "")],
    ),
    addition(
        "export_pixel_art",
        "Writes a file at path (.png .gif .apng .aseprite .tmj), at scale 1. A sheet is a .png with its .json beside it. \
        A png is one frame; other formats default to all.",
        &[PATH, field("overwrite", FieldKind::Flag, "")],
    ),
    addition("import_image", " The file is at path; frame, layer, region choose from a sprite.", &[PATH]),
    addition(
        "document",
        " new, open: path (.aseprite or .png), saved after every step. list finds files too. link with no other field: returns a link at which a person \
        joins; open takes one. wait: until someone else edits or pins a note.",
        &[PATH, field("link", FieldKind::Text, ""), field("seconds", FieldKind::Integer, "")],
    ),
];
static NOTHING: Definition = addition("", " ", &[]);

fn addition_to(tool: &str) -> &'static Definition {
    ADDITIONS.iter().find(|addition| addition.name == tool).unwrap_or(&NOTHING)
}

pub fn definition_of(tool: &str) -> Option<&'static Definition> {
    TOOLS.into_iter().map(|(definition, _)| definition).find(|definition| definition.name == tool)
}

/// `op` is that of `document`, and empty for any other tool.
pub fn extension(tool: &str, op: &str) -> Extension {
    let taken: &[&str] = match (tool, op) {
        ("document", "open") => &["path", "link"],
        ("document", "new") | ("import_image", _) => &["path"],
        ("document", "wait") => &["seconds"],
        ("selection", _) => &["look"],
        _ => &[],
    };
    let ops: &[&str] = if tool == "document" { &["wait"] } else { &[] };
    Extension { fields: addition_to(tool).fields, taken, ops, added_characters: 0 }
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
        // A client assumes the worst of a hint that is left out. Any step can be undone, and only an export can replace a
        // file for good. No tool reaches beyond the root and the relays that the person has allowed.
        tool["annotations"] = json!({
            "readOnlyHint": definition.read_only || definition.name == "view",
            "destructiveHint": definition.name == "export_pixel_art",
            "openWorldHint": false,
        });
        tool
    };
    TOOLS.into_iter().map(tool).collect()
}
