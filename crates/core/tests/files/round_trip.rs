//! Whatever is saved opens again with nothing lost.

use crate::support::*;
use pixel_duet_core::color::{Blend, Color};
use pixel_duet_core::document::exchange::FileFormat;
use pixel_duet_core::document::{
    Cel, Document, Frame, FrameId, Image, Layer, LayerId, Place, Structure, Tag,
};
use pixel_duet_core::geometry::{Rect, point};
use pixel_duet_core::replica::encoding::{pack, unpack};
use proptest::collection::{btree_set, vec};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn name() -> impl Strategy<Value = String> {
    prop_oneof![4 => "[a-z<>\"\\\\ é猫🎨]{0,39}[A-Z]", 1 => Just("*".to_owned())]
}

fn document() -> impl Strategy<Value = Document> {
    let bounds = (-200..200, -200..200, 1..90, 1..90)
        .prop_map(|(x, y, width, height)| Rect::sized(point(x, y), width, height));
    let layers = vec((name(), any::<[bool; 2]>(), prop_oneof![Just(255), any::<u8>()], 0..19_usize), 1..5);
    let tags = (btree_set(name(), 0..4), any::<[u8; 8]>());
    let palette = vec(any::<[u8; 4]>().prop_map(Color::new), 0..4);
    (name(), bounds, layers, vec(1..=u16::MAX, 1..5), tags, palette, any::<i32>()).prop_map(
        |(name, bounds, layers, durations, (tags, ends), palette, seed)| {
            let count = durations.len();
            let frames =
                durations.into_iter().zip(1..).map(|(duration, id)| Frame { id: FrameId(99 - id), duration });
            let tags = tags.into_iter().zip(ends.chunks(2)).zip(1..).map(|((name, ends), id)| {
                let [first, last] = [ends[0], ends[1]].map(|end| usize::from(end) % count);
                Tag::new(id, &name, first.min(last), first.max(last))
            });
            let (frames, tags) = (frames.collect(), tags.collect());
            let mut structure =
                Structure { open: seed % 2 == 0, frames, tags, palette, ..Structure::bare(name, bounds) };
            for ((name, [visible, locked], opacity, blend), id) in layers.into_iter().zip(1..) {
                let (id, name) = (LayerId(50 - id), structure.unused_layer_name(Some(&name)));
                structure.layers.push(Layer {
                    visible,
                    locked,
                    opacity,
                    blend: Blend::ALL[blend],
                    ..Layer::new(id, name)
                });
            }
            let mut document = Document::from(structure);
            for place in places(&document) {
                // Few choices, so that cels are often empty or repeated.
                let choice = (seeded(&[seed, place.frame.0 as i32, place.layer.0 as i32]) % 4) as i32;
                let corners = [0, 1].map(|corner| {
                    let [x, y] = [0, 1].map(|axis| seeded(&[seed, choice, corner, axis]) as i32 >> 8);
                    bounds.wrap(point(x, y))
                });
                let color = |at: pixel_duet_core::geometry::Point| match seeded(&[seed, choice, at.x, at.y]) {
                    bits if choice == 0 || bits % 3 == 0 => CLEAR,
                    bits => Color::new(bits.to_le_bytes()),
                };
                document
                    .set_cel(place, Cel::from(&Image::from_fn(Rect::between(corners[0], corners[1]), color)));
            }
            document
        },
    )
}

fn places(document: &Document) -> Vec<Place> {
    let in_frame = |frame| document.layers.iter().map(move |layer| Place { frame, layer: layer.id });
    document.frame_ids().flat_map(in_frame).collect()
}

/// Everything but the ids.
fn content(document: &Document) -> (Structure, Vec<u128>) {
    let mut structure = Structure::clone(document);
    for layer in &mut structure.layers {
        layer.id = LayerId(0);
    }
    for frame in &mut structure.frames {
        frame.id = FrameId(0);
    }
    (structure, places(document).into_iter().map(|place| document.cel(place).id()).collect())
}

proptest! {
    #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_document_saved_as_aseprite_reopens_equal_and_renders_the_same_elsewhere(document in document()) {
        let bytes = save(&document, FileFormat::Aseprite).bytes;
        let reopened = open(&bytes);
        prop_assert_eq!(content(&reopened.document), content(&document));
        prop_assert_eq!(reopened.report.notices, Vec::<String>::new());
        let ours: Vec<Image> = frames(&document).into_iter().map(|image| image.placed(point(0, 0))).collect();
        prop_assert!(ours == reference_aseprite(&bytes));
    }

    #[test]
    fn any_document_passes_to_the_worker_whole(document in document()) {
        prop_assert!(unpack(&pack(&document)).unwrap() == document);
    }
}

#[test]
fn a_document_of_many_thin_cels_reopens_though_it_declares_more_than_an_import_may() {
    let blank = Image::blank(area(4096, 1));
    let mut document = animation(&vec![blank.clone(); 550]);
    add_layer(&mut document, &blank);
    for (place, number) in places(&document).into_iter().zip(0..) {
        let mut line = blank.clone();
        (line.pixels[0], line.pixels[4095]) = (RED, Color::rgb(number));
        document.set_cel(place, Cel::from(&line));
    }
    assert!(content(&open(&save(&document, FileFormat::Aseprite).bytes).document) == content(&document));
}
