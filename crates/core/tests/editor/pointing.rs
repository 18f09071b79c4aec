//! The view and the pointers, as pure state.

use pixel_duet_core::geometry::{Rect, point};
use pixel_duet_core::gesture::{Contact, Intent, PointerKind, Pointers, Viewport};

const VIEW: Viewport =
    Viewport { stretch: [0.0; 2], centre: [3.3, -7.9], zoom: 12.4, size: [1001.0, 703.0], ratio: 1.0 };

#[test]
fn zooming_keeps_the_pixel_under_the_pointer_and_the_scale_whole() {
    let pointer = VIEW.corner_of(point(20, -20)).map(|along| along + 6.0);
    for zoom in [4.2, 7.5, 33.3, 1000.0] {
        let mut view = VIEW;
        view.zoom_about(pointer, zoom);
        assert_eq!((view.pixel_at(pointer), view.scale().fract()), (point(20, -20), 0.0));
    }
}

#[test]
fn framing_shows_the_region_and_never_zooms_in() {
    for (region, scale) in [([400, 400, 401, 401], 12.0), ([0, 0, 299, 99], 3.0)] {
        let framed = VIEW.framing(Rect::from(region));
        assert_eq!((framed.shows(region.into()), framed.scale()), (true, scale));
    }
}

#[test]
fn a_second_finger_cancels_the_stroke_and_a_pen_outranks_a_palm() {
    let contact = |id, device| Contact { id, device, at: [f64::from(id) * 10.0, 0.0], pressure: 1.0 };
    let mut pointers = Pointers::Idle;
    let fingers = [
        pointers.down(contact(1, PointerKind::Touch), false),
        pointers.down(contact(2, PointerKind::Touch), false),
        pointers.up(1),
        pointers.up(2),
    ];
    assert_eq!(fingers, [Intent::Begin, Intent::Cancel, Intent::None, Intent::None]);
    pointers.down(contact(1, PointerKind::Touch), false);
    let pen = [
        pointers.down(contact(2, PointerKind::Pen), false),
        pointers.down(contact(3, PointerKind::Touch), false),
        pointers.up(1),
        pointers.up(2),
    ];
    assert_eq!(pen, [Intent::Begin, Intent::None, Intent::None, Intent::Finish]);
}
