//! A game's file that is opened and saved is the same sprite, field by field.

use crate::data::shared_files;
use crate::facts::Facts;
use crate::support::*;
use pixel_duet_core::document::exchange::FileFormat;
use pixel_duet_core::document::{Document, Place};
use pixel_duet_core::edit::{Actor, Command, Editor, HistoryBudget, Ink, PaintOp, Request, Stencil};
use pixel_duet_core::geometry::Mask;
use pixel_duet_core::replica::encoding::{pack, unpack};
use std::path::PathBuf;

fn sprites() -> Vec<PathBuf> {
    let found = ["aseprite", "games", "sheets"].map(|folder| shared_files(folder, &[".aseprite", ".ase"]));
    assert!(found.contains(&None) || found.iter().flatten().flatten().count() >= 61);
    found.into_iter().flatten().flatten().collect()
}

#[test]
fn every_public_sprite_is_the_same_after_opening_storing_and_saving() {
    let mut changed = Vec::new();
    for path in sprites() {
        let (facts, opened) = (Facts::of(&std::fs::read(&path).unwrap()), open_file(&path).document);
        let stored = unpack(&pack(&opened)).unwrap();
        assert!(stored == opened, "{path:?}");
        let changes = facts.changes_in(&save(&stored, FileFormat::Aseprite).bytes);
        changed
            .extend((changes != Default::default()).then(|| format!("{:?}: {changes:?}", path.file_name())));
    }
    assert!(changed.is_empty(), "{}", changed.join("\n"));
}

/// Gives one painted pixel another colour that its cel or the palette has.
fn with_a_pixel_edited(document: Document) -> Option<Document> {
    let places = document
        .layers
        .iter()
        .filter(|layer| !layer.is_group())
        .flat_map(|layer| document.frame_ids().map(|frame| Place { frame, layer: layer.id }));
    let (place, colors) =
        places.map(|place| (place, document.colors(place))).find(|(_, colors)| !colors.is_empty())?;
    let painted = colors.painted(document.bounds);
    let at = painted.points().nth(painted.count() / 2)?;
    let other = painted.points().map(|other| colors.pixel(other)).find(|other| *other != colors.pixel(at));
    let other = other.or(document
        .palette
        .iter()
        .copied()
        .enumerate()
        .filter(|(index, _)| document.mode.transparent() != Some(*index))
        .map(|(_, other)| other)
        .rfind(|other| {
            *other != colors.pixel(at)
                && other.alpha() == 255
                && (document.mode.name() != "grey" || other.grey() == *other)
        }))?;
    let command = Command::paint(
        &[place],
        vec![PaintOp::Draw(Mask::of_points([at]).into(), Ink::Solid(other))],
        Stencil::default(),
    );
    let mut editor = Editor::alone(document, 0, HistoryBudget::default());
    Some(editor.apply(&Request::new(command, Actor::Person, "pixel")).unwrap().document)
}

#[test]
fn with_one_pixel_edited_each_is_the_same_but_for_that_pixel() {
    let (paths, mut edited) = (sprites(), 0);
    for path in &paths {
        let Some(document) = with_a_pixel_edited(open_file(path).document) else { continue };
        let changes =
            Facts::of(&std::fs::read(path).unwrap()).changes_in(&save(&document, FileFormat::Aseprite).bytes);
        assert_eq!(changes, (Vec::new(), 1), "{path:?}");
        edited += 1;
    }
    assert!(edited * 4 >= paths.len() * 3, "{edited}");
}
