//! Where a sheet's rectangles go, and the names of its frames.

use pixel_duet_core::document::names::NameParts;
use pixel_duet_core::format::sheet::{Arrangement, Flow, Margins, place};
use pixel_duet_core::geometry::{Rect, point};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

const PACKED: Arrangement =
    Arrangement { flow: Flow::Packed, per_line: None, is_grid: false, size: [None; 2] };

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(26), failure_persistence: None, ..Config::default() })]

    #[test]
    fn rectangles_keep_their_distance_from_each_other_and_the_border(
        rects in prop::collection::vec(([1..40, 1..40], 0..2usize), 1..40),
        flow in prop::sample::select(&[Flow::Rows, Flow::Columns, Flow::Packed][..]),
        per_line in prop::option::of(1..6usize),
        size in [prop::option::of(30..300), prop::option::of(30..300)],
        (border, spacing) in (0..4, 0..4),
    ) {
        let arrangement = Arrangement { flow, per_line, is_grid: false, size };
        let Ok(placement) = place(&rects, &arrangement, Margins { border, spacing, ..Margins::default() }, 8192) else {
            prop_assert!(size != [None; 2]);
            return Ok(());
        };
        let placed = Vec::from_iter(rects.iter().zip(&placement.corners).map(|(([width, height], _), corner)| Rect::sized(*corner, *width, *height)));
        let sheet = Rect::sized(point(0, 0), placement.size[0], placement.size[1]);
        for (index, rect) in placed.iter().enumerate() {
            prop_assert!(sheet.encloses(rect.grown(border)));
            prop_assert!(placed[..index].iter().all(|other| other.intersect(rect.grown(spacing)).is_none()));
        }
        prop_assert!((0..2).all(|axis| size[axis].is_none_or(|side| side == placement.size[axis])));
    }

    #[test]
    fn any_format_fills_without_a_panic_and_what_is_put_in_stays_text(format in "[{}a-z0-9/é]{0,24}") {
        let parts = NameParts { layer: "{tag}".into(), tag: "walk".into(), ..NameParts::default() };
        let filled = parts.fill(&format!("{format}{{layer}}"));
        prop_assert!(filled.ends_with("{tag}"), "{filled}");
    }
}

#[test]
fn packed_frames_of_one_size_are_a_grid_in_their_order() {
    for (count, columns, rows) in
        [(1, 1, 1), (2, 2, 1), (3, 2, 2), (5, 3, 2), (7, 3, 3), (10, 4, 3), (600, 25, 24)]
    {
        let placement = place(&vec![([16, 24], 0); count], &PACKED, Margins::default(), 8192).unwrap();
        assert_eq!(placement.size, [16 * columns, 24 * rows], "{count}");
        let corners = (0..count as i32).map(|index| point(index % columns * 16, index / columns * 24));
        assert_eq!(placement.corners, Vec::from_iter(corners));
    }
}

#[test]
fn small_frames_fill_the_room_beside_a_large_one() {
    let rects = [vec![([8, 8], 0); 8], vec![([32, 32], 0)]].concat();
    assert_eq!(place(&rects, &PACKED, Margins::default(), 8192).unwrap().size, [48, 32]);
}

#[test]
fn each_placeholder_gives_what_aseprites_manual_says() {
    let parts = NameParts {
        file: r"C:\game-assets\file.ase".into(),
        frame: 7,
        tag_frame: 2,
        duration: 80,
        ..NameParts::default()
    };
    assert_eq!(
        parts.fill("{fullname}|{path}|{name}|{title}|{extension}"),
        r"C:\game-assets\file.ase|C:\game-assets|file.ase|file|ase"
    );
    assert_eq!(
        parts.fill("{frame} {frame1} {frame000} {frame001} {tagframe} {tagframe00} {duration} {other}"),
        "7 8 007 008 2 02 80 {other}"
    );
}
