//! A long sprite, read a few frames at a time.

use crate::memory::within_mebibytes;
use crate::support::*;
use pixel_duet_core::color::Color;
use pixel_duet_core::document::exchange::FileFormat;
use pixel_duet_core::document::{CelSettings, FrameId, Image, LayerId, Place};
use pixel_duet_core::format::FrameReader;

#[test]
fn each_frame_is_as_in_the_whole_sprite_with_links_to_far_frames_and_in_little_memory() {
    let picture = |frame: u32| {
        Image::from_fn(area(256, 256), |at| Color::rgb(frame << 8 | (at.x / 64 + at.y / 64 * 4) as u32))
    };
    let mut document = animation(&Vec::from_iter((0..120).map(picture)));
    let link = CelSettings { link: Some(FrameId(999)), ..CelSettings::default() };
    let [first, last] = [3, 118].map(|frame| Place { frame: FrameId(frame), layer: LayerId(1) });
    let cel = document.cel(first);
    document
        .restructure(|structure| {
            [first, last].into_iter().for_each(|place| structure.set_settings(place, link.clone()))
        })
        .unwrap();
    document.set_cel(first, cel);
    let file = save(&document, FileFormat::Aseprite).bytes;
    // All 120 frames take 30 MiB.
    within_mebibytes(8, || {
        let mut reader = FrameReader::open(file, |_| unreachable!("it is long")).unwrap();
        for frame in document.frame_ids() {
            let part = reader.with_frames(&[frame]).unwrap();
            assert!(
                part.stack(frame).image(part.bounds) == document.stack(frame).image(document.bounds),
                "{frame:?}"
            );
        }
    });
}
