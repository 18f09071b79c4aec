//! Sprites in a folder, and the program run on them.

use crate::folder::Folder;
use pixel_duet_core::agent::studio::Agent;
use pixel_duet_core::document::Document;
use pixel_duet_core::edit::Session;
use serde_json::json;
use std::process::Command;

/// Four frames of two layers, with a pixel that walks along the top.
pub fn sprite(side: i32, color: &str) -> Vec<u8> {
    let (mut session, mut agent) =
        (Session::alone(Document::new("Art", [0, 0, side - 1, side - 1].into())), Agent::default());
    let steps = json!([
        {"op": "add-frame", "count": 3}, {"op": "add-layer", "name": "A/B"}, {"op": "tag", "name": "walk", "frame": "2-4"},
        {"op": "slice", "name": "feet", "region": [0, 1, 1, 1]},
    ]);
    agent.call(&mut session, &[], "document", &json!({"op": "batch", "steps": steps})).unwrap();
    for frame in 1..=4 {
        agent
            .call(
                &mut session,
                &[],
                "draw_pixel_art",
                &json!({"ops": format!("c {color};px {} 0", frame - 1), "frame": frame}),
            )
            .unwrap();
    }
    crate::sprite::save(session.document())
}

pub fn with_sprites() -> Folder {
    let folder = Folder::new();
    std::fs::write(folder.0.join("hero.aseprite"), sprite(4, "#f00"))
        .and(std::fs::write(folder.0.join("bat.ASE"), sprite(6, "#00f")))
        .unwrap();
    folder
}

pub fn program(folder: &Folder) -> Command {
    let mut command =
        Command::new(std::env::var("PROGRAM").unwrap_or(env!("CARGO_BIN_EXE_pixel-duet").into()));
    command.current_dir(&folder.0);
    command
}

pub fn command(folder: &Folder, line: &str) -> Command {
    let mut command = program(folder);
    command.args(line.split(' '));
    command
}

#[track_caller]
pub fn run(folder: &Folder, line: &str) -> String {
    let output = command(folder, line).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Its width, and where it is painted.
pub fn painted(folder: &Folder, name: &str) -> (usize, Vec<[usize; 2]>) {
    let image = lodepng::decode32_file(folder.0.join(name)).unwrap();
    let painted = image.buffer.iter().enumerate().filter(|(_, pixel)| pixel.a > 0);
    (image.width, painted.map(|(index, _)| [index % image.width, index / image.width]).collect())
}
