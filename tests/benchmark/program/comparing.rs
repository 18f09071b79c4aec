//! A diff and a merge, beside opening their files.

use crate::sprite::{edited, open, save};
use crate::{data, medians, row};
use pixel_duet_core::compare::{Diff, merge_files};
use pixel_duet_core::document::{Cel, Document, Image, Place};
use pixel_duet_core::geometry::Point;
use serde_json::json;
use std::hint::black_box;

/// 100 frames of 256² on 4 layers, in which no two cels are equal.
fn large_sprite() -> Vec<u8> {
    let layers = ["A", "B", "C"].map(|name| json!({"op": "add-layer", "name": name}));
    let blank = save(&Document::new("Large", [0, 0, 255, 255].into()));
    let mut document =
        open(&edited(&blank, &json!([{"op": "add-frame", "count": 99}, {"op": "batch", "steps": layers}])));
    let places = Vec::from_iter(
        document
            .frame_ids()
            .flat_map(|frame| document.layers.iter().map(move |layer| Place { frame, layer: layer.id })),
    );
    for (place, number) in places.into_iter().zip(0..) {
        let color = |at: Point| {
            document.palette
                [((at.x + number) / 7 * (at.y + number / 4) / 5) as usize % document.palette.len()]
        };
        document.set_cel(place, Cel::from(&Image::from_fn([32, 32, 223, 223].into(), color)));
    }
    save(&document)
}

/// We paint, insert a frame and rename a layer. They paint in the last frame.
fn versions(base: Vec<u8>) -> [Vec<u8>; 3] {
    let document = open(&base);
    let is_open = |id| document.is_shown_and_unlocked(id);
    let layer = document
        .path(document.layers.iter().rfind(|layer| !layer.is_group() && is_open(layer.id)).unwrap().id);
    let paint =
        |frame: usize, x: i32| json!({"layer": layer, "frame": frame, "ops": format!("c #123456;px {x} 1")});
    let ours = edited(
        &base,
        &json!([paint(1, 0), {"op": "add-frame", "to": 1}, {"op": "set-layer", "layer": layer, "name": "Renamed"}]),
    );
    let theirs = edited(&base, &json!([paint(document.frames.len(), 9)]));
    [base, ours, theirs]
}

pub fn rows() {
    let games = data::shared_files("games", &[".aseprite", ".ase"]).unwrap_or_default();
    let games = Vec::from_iter(games.iter().map(|path| versions(std::fs::read(path).unwrap())));
    for (name, sets, rounds) in [
        (format!("{} game sprites", games.len()), games, 31),
        ("100 frames of 256² on 4 layers".into(), vec![versions(large_sprite())], 5),
    ] {
        let opening = |count: usize| {
            sets.iter().for_each(|files| files[..count].iter().for_each(|file| drop(black_box(open(file)))))
        };
        let [two, diff, three, merge] = medians(
            rounds,
            [
                &mut |_| opening(2),
                &mut |_| {
                    sets.iter().for_each(|[base, ours, _]| {
                        assert!(Diff::of(&open(base), &open(ours)).changes.len() >= 3)
                    })
                },
                &mut |_| opening(3),
                &mut |_| {
                    sets.iter().for_each(|[base, ours, theirs]| {
                        assert!(merge_files([base, ours, theirs]).unwrap().1.conflicts.is_empty())
                    })
                },
            ],
        );
        row(&format!("a diff of {name}, with opening"), two, diff, "3×");
        row("their merge, with opening and encoding", three, merge, "3×");
    }
}
