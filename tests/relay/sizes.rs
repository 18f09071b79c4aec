//! What travels is in proportion to what is new.

use crate::data::shared_files;
use crate::faults::noise;
use crate::support::person::{Person, agree};
use crate::support::server::Server;
use crate::support::sizes;
use pixel_duet_core::document::ColorMode;
use pixel_duet_core::replica::LinkRole;

#[test]
fn a_stroke_and_a_fill_are_a_few_hundred_bytes() {
    let [stroke, fill] = sizes::of_steps(&Server::with(&[]), ColorMode::Rgb);
    assert!(stroke <= 400 && fill <= 300, "{stroke} and {fill}");
}

#[test]
fn so_is_a_stroke_in_an_indexed_sprite() {
    let [stroke, _] = sizes::of_steps(&Server::with(&[]), ColorMode::Indexed { transparent: 0 });
    assert!(stroke < 400, "{stroke}");
}

#[test]
fn every_public_game_sprite_arrives_whole_in_little_more_than_its_file() {
    let (server, paths) =
        (Server::with(&[]), shared_files("games", &[".aseprite", ".ase"]).unwrap_or_default());
    let sizes = paths.iter().map(|path| (path.file_name().unwrap(), sizes::of_joining(&server, path)));
    let over: Vec<_> = sizes.filter(|(_, (file, received))| *received > file * 3 / 2 + 2048).collect();
    assert_eq!(over, []);
}

#[test]
fn a_later_snapshot_sends_only_the_tiles_that_are_new() {
    let server = Server::with(&[]);
    let mut owner = Person::sharing(&server, noise(512, 1));
    let first = owner.sockets.sent.replace(0);
    for step in 0..300 {
        owner.fills([0, 0], ['r', 'b'][step % 2]);
        agree(&mut [&mut owner]);
    }
    let guest = Person::guest(&server, owner.link(LinkRole::Viewer));
    assert!(guest.editor.history().changes().len() < 300 && guest.document() == owner.document());
    assert!(owner.sockets.sent.get() < first / 6, "{} after {first}", owner.sockets.sent.get());
}
