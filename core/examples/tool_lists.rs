//! Prints both workspaces' tool lists as JSON. The discovery documents and the evals are made from it.

use pixel_duet_core::agent::{generator, studio};

fn main() {
    let studio = studio::TOOLS.map(|(definition, _)| definition.listing());
    let generator = generator::TOOLS.map(|(definition, _)| definition.listing());
    println!("{}", serde_json::json!({"studio": studio, "generator": generator}));
}
