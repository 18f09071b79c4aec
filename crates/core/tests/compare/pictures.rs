//! PNG files, and the picture of a diff.

use crate::support::*;
use pixel_duet_core::compare::{Diff, merge_files};
use pixel_duet_core::document::Document;
use pixel_duet_core::edit::Session;
use pixel_duet_core::format::FileKind;
use pixel_duet_core::format::in_place::{Original, new_file};
use pixel_duet_core::geometry::point;
use serde_json::json;

fn png() -> Vec<u8> {
    new_file(&open(&hero()), FileKind::Png).unwrap()
}

fn painted(file: &[u8], ops: &str) -> Vec<u8> {
    let original = Original::read(file.to_vec(), FileKind::Png).unwrap().0;
    let mut session = Session::alone(original.document().clone());
    try_call(&mut session, &json!({"ops": ops})).unwrap();
    original.save(session.document()).unwrap().bytes
}

fn pixels(file: &[u8]) -> Vec<lodepng::RGBA> {
    lodepng::decode32(file).unwrap().buffer
}

#[test]
fn pngs_merge_where_they_differ_in_other_pixels() {
    let indexed = crate::data::shared_files("pngsuite", &["/basn3p04.png"]).unwrap_or_default();
    for base in indexed.iter().map(|path| std::fs::read(path).unwrap()).chain([png()]) {
        let color = |file: &[u8], at| {
            let document: Document = open(file);
            document.colors(document.first_place()).pixel(at)
        };
        let ops = [
            format!("c {};px 0 0", color(&base, point(9, 9))),
            format!("c {};px 15 1", color(&base, point(6, 3))),
        ];
        let (bytes, report) = merged(&base, &painted(&base, &ops[0]), &painted(&base, &ops[1]));
        assert_eq!(report.conflicts, [""; 0]);
        assert_eq!(pixels(&bytes), pixels(&painted(&base, &ops.join(";"))));
        assert_eq!(bytes[..33], base[..33]);
    }
}

#[test]
fn a_conflict_in_a_png_names_its_region_and_gives_no_file() {
    let [ours, theirs] = ["#fff", "#000"].map(|color| painted(&png(), &format!("c {color};line 1 2 3 2")));
    let (bytes, report) = merge_files([&png(), &ours, &theirs]).unwrap();
    assert_eq!((bytes, report.conflicts), (None, vec!["frame 1: both changed 3 pixels in 1,2..3,2".into()]));
}

#[test]
fn the_difference_marks_what_was_painted_recoloured_and_erased() {
    let new =
        edited(&hero(), &json!([{"layer": "Body", "frame": 2, "ops": "c #fff;px 0 0;px 5 7;c -;px 9 9"}]));
    let diff = Diff::of(&open(&hero()), &open(&new));
    let difference = diff.views_at(1).unwrap().difference;
    let marked = difference.bounds.points().filter(|at| difference.pixel(*at).alpha() == 255);
    let marks = Vec::from_iter(marked.map(|at| (at.x, at.y, difference.pixel(at).to_string())));
    assert_eq!(marks, [(0, 0, "#00e676".into()), (5, 7, "#ffea00".into()), (9, 9, "#ff1744".into())]);
    // One row of three pictures, in which a pixel is 16×16, and a swatch of 12×12 in the legend.
    let green = pixels(&diff.picture().unwrap())
        .into_iter()
        .filter(|pixel| (pixel.r, pixel.g, pixel.b) == (0, 0xe6, 0x76));
    assert_eq!(green.count(), 16 * 16 + 12 * 12);
}
