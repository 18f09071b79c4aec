//! Changes and snapshots as bytes.

use crate::dice::{Dice, for_seeds};
use crate::seeded::cases;
use pixel_duet_core::color::Color;
use pixel_duet_core::document::{Document, Tile};
use pixel_duet_core::edit::change::{Author, Change, ChangeId, LogPosition, Snapshot, State};
use pixel_duet_core::edit::{Editor, HistoryBudget, IncomingChange};
use pixel_duet_core::replica::activity;
use pixel_duet_core::replica::encoding::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use std::rc::Rc;

pub fn edited(dice: &Dice, steps: usize) -> Editor {
    let blank = Document::new("Art", [-3, -3, 3, 3].into());
    let mut editor = Editor::alone(blank.clone(), 0, HistoryBudget::default());
    for _ in 0..steps {
        editor.apply(&dice.request(&editor, &blank)).ok();
    }
    editor
}

fn tiles_of(root: &SnapshotRoot) -> Tiles {
    root.tiles.iter().map(|tile| (tile.id(), decode_tile(&encode_tile(tile)).unwrap().into())).collect()
}

#[test]
fn decoded_changes_make_the_same_document_and_a_snapshot_reopens_equal() {
    for_seeds(100, |dice| {
        let editor = edited(&dice, 40);
        let mut follower = editor.history().start().clone();
        for step in editor.history().changes() {
            let bytes = encode_change(&step.change);
            let change = decode_change(&bytes).unwrap();
            assert_eq!(encode_change(&change), bytes);
            follower.follow(&change);
        }
        let root = SnapshotRoot::of(editor.confirmed());
        assert!(
            follower == *editor.confirmed()
                && decode_root(&root.bytes, &tiles_of(&root)).unwrap() == follower
        );
    });
}

/// With its checksum made good, so that the readers behind that are what is tried.
fn mangled(bytes: &[u8], dice: &Dice) -> Vec<u8> {
    let mut body = bytes[..bytes.len() - 4].to_vec();
    for _ in 0..1 + dice.below(3) {
        let index = dice.below(body.len());
        match dice.below(4) {
            0 => body.truncate(index + 1),
            1 => body[index] = *dice.pick(b"\x00\x01\x7f\x80\xff019"),
            2 => body.insert(index, dice.next() as u8),
            _ => body[index] ^= 1 << dice.below(8),
        }
    }
    body.extend((xxhash_rust::xxh3::xxh3_64(&body) as u32).to_le_bytes());
    body
}

/// What a peer sends goes on through the editor, its history, the screen and the agent's view of it.
#[test]
fn a_mangled_change_or_snapshot_from_a_peer_panics_nothing() {
    for_seeds(20, |dice| {
        let editor = edited(&dice, 30);
        let (start, bundles) = (
            editor.history().start().clone(),
            encode_bundles(editor.confirmed()).collect::<Vec<_>>().concat(),
        );
        assert!(decode_bundles(&bundles).unwrap().state == editor.confirmed().state);
        let author = Author { client_id: 1 << 20, run: 7 };
        let mut peer = Editor::replicating(start.clone(), start.state, author, HistoryBudget::default());
        for (step, run) in editor.history().changes().iter().cycle().take(300).zip(100..) {
            let bytes = encode_change(&step.change);
            let Ok(change) = decode_change(&if dice.one_in(3) { bytes } else { mangled(&bytes, &dice) })
            else {
                continue;
            };
            let change = Rc::new(Change {
                id: if peer.confirmed().counts.expects(change.id) { change.id } else { ChangeId(run, 1) },
                ..change
            });
            let at = LogPosition { position: run, room: None };
            peer.receive(vec![IncomingChange { change, confirmed: Some(at) }], at);
            peer.history().changes().back().map(|step| activity::description(step, Default::default()));
            if dice.one_in(4) {
                peer.apply(&dice.request(&peer, editor.document())).ok();
            }
            assert_usable(peer.document());
        }
        for _ in 0..200 {
            if let Ok(snapshot) = decode_bundles(&mangled(&[&bundles[..], &[0; 4]].concat(), &dice)) {
                assert_usable(snapshot.state.document());
            }
        }
    });
}

fn assert_usable(document: &pixel_duet_core::document::Document) {
    document.validate().unwrap();
    document.thumbnail(16);
    pixel_duet_core::agent::studio::describe(document);
}

#[test]
fn mangled_bytes_are_refused_or_give_a_valid_document() {
    for_seeds(40, |dice| {
        let editor = edited(&dice, 30);
        let (root, mut state): (_, State) = (SnapshotRoot::of(editor.confirmed()), editor.state().clone());
        for step in editor.history().changes().iter().cycle().take(300) {
            if let Ok(change) = decode_change(&mangled(&encode_change(&step.change), &dice)) {
                state.apply(&change.ops);
            }
            state.document().validate().unwrap();
        }
        for _ in 0..100 {
            if let Ok(Snapshot { state, .. }) = decode_root(&mangled(&root.bytes, &dice), &tiles_of(&root)) {
                state.document().validate().unwrap();
            }
        }
    });
}

proptest! {
    #![proptest_config(cases(200))]

    #[test]
    fn a_dithered_tile_comes_back_and_takes_few_bits_for_each_pixel(
        (colors, bits) in select(&[(2, 1), (3, 2), (4, 2), (5, 4), (16, 4), (17, 8), (256, 8), (257, 32)][..]),
        seed: u64,
        cut in 0..4096_usize,
    ) {
        let mut tile = Tile::default();
        for (pixel, index) in tile.pixels_mut().iter_mut().zip(0..) {
            *pixel = Color::scattered(seed, index % colors, 0);
        }
        let bytes = encode_tile(&tile);
        prop_assert_eq!(decode_tile(&bytes).unwrap().id(), tile.id());
        prop_assert!(bytes.len() <= 4096 * bits / 8 + 4 * colors as usize + 3, "{}", bytes.len());
        prop_assert!(decode_tile(&bytes[..cut % bytes.len()]).is_err());
    }

    #[test]
    fn any_tile_comes_back_and_is_never_much_larger_than_its_pixels(runs in vec((1..300_usize, any::<[u8; 4]>(), any::<bool>()), 0..60)) {
        let colors = runs.into_iter().flat_map(|(length, [red, green, blue, alpha], is_flat)| {
            (0..length).map(move |index| Color::new([if is_flat { red } else { index as u8 }, green, blue, alpha]))
        });
        let mut tile = Tile::default();
        for (pixel, color) in tile.pixels_mut().iter_mut().zip(colors) {
            *pixel = color;
        }
        let bytes = encode_tile(&tile);
        prop_assert!(decode_tile(&bytes).unwrap().id() == tile.id() && bytes.len() <= tile.bytes().len() + 3);
    }
}
