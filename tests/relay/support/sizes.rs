//! Bytes on the wire, without WebSocket's own few. The tests hold them to their targets, and the benchmark prints them.

use super::dice::filling;
use super::person::{Person, agree};
use super::server::Server;
use pixel_duet_core::color::Color;
use pixel_duet_core::document::{ColorMode, Document};
use pixel_duet_core::edit::{Actor, Command, Ink, PaintOp, Request, Session, Stencil, StructureEdit};
use pixel_duet_core::geometry::{Mask, point};
use pixel_duet_core::replica::LinkRole;
use std::path::Path;

/// What its author sends for a wavy stroke of 200 pixels, and for a fill of 256². The stroke's colour is in the palette.
pub fn of_steps(server: &Server, mode: ColorMode) -> [usize; 2] {
    let mut session = Session::alone(Document::new("Art", [0, 0, 255, 255].into()));
    session.arrange(StructureEdit::SetMode(mode)).unwrap();
    let mut owner = Person::sharing(server, session.document().clone());
    owner.editor.signature = "Indigo Otter".into();
    let (place, wave) = (
        owner.place(0, 0),
        (0..200).map(|x| point(20 + x, 128 + (f64::from(x) / 20.0).sin().mul_add(18.0, 0.5) as i32)),
    );
    let stroke = Command::paint(
        &[place],
        vec![PaintOp::Draw(Mask::of_points(wave).into(), Ink::Solid(Color::rgb(0xd95763)))],
        Stencil::default(),
    );
    [(stroke, "pencil stroke"), (filling(place, [0, 0, 255, 255].into(), Color::rgb(0x3e8948)), "fill")].map(
        |(command, what)| {
            owner.sockets.sent.set(0);
            owner.request(&Request::new(command, Actor::Person, what)).unwrap();
            agree(&mut [&mut owner]);
            owner.sockets.sent.get()
        },
    )
}

/// A file's size, and what a guest receives to join it.
pub fn of_joining(server: &Server, path: &Path) -> (usize, usize) {
    let file = std::fs::read(path).unwrap();
    let document = pixel_duet_core::format::import(&file, &Default::default(), &|_| ()).unwrap().document;
    let owner = Person::sharing(server, document.clone());
    let guest = Person::guest(server, owner.link(LinkRole::Viewer));
    assert!(*guest.document() == document, "{path:?} arrives otherwise");
    (file.len(), guest.sockets.received.get())
}
