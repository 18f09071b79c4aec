use crate::data::shared_files;
use crate::support::*;
use pixel_duet_core::color::{Blend, Color};
use pixel_duet_core::document::Image;
use pixel_duet_core::document::exchange::FileFormat;

#[test]
fn every_public_file_opens_and_matches_its_reference_renders() {
    let Some(paths) = shared_files("aseprite", &[".aseprite", ".ase"]) else { return };
    assert_eq!(paths.len(), 53);
    let mut compared = 0;
    for path in paths {
        let stem = path.file_stem().unwrap().to_str().unwrap();
        for (picture, number) in frames(&open_file(&path).document).iter().zip(1..) {
            // These three are pictures of something other than the first frame.
            let has_plain = number == 1 && !["tileset", "util_extrude", "layers_and_tags"].contains(&stem);
            let plain = has_plain.then(|| format!("{stem}.png"));
            for name in plain.into_iter().chain([format!("{stem}_{number:02}.png")]) {
                let Ok(bytes) = std::fs::read(path.with_file_name(&name)) else { continue };
                assert!(distance(picture, &reference_png(&bytes)) <= 1, "{name}");
                compared += 1;
            }
        }
    }
    assert_eq!(compared, 24);
}

#[test]
fn the_artists_files_render_as_in_an_independent_reader() {
    let Some(paths) = shared_files("aseprite/artist", &[".aseprite", ".ase"]) else { return };
    assert_eq!(paths.len(), 5);
    for path in paths {
        let (ours, theirs) =
            (frames(&open_file(&path).document), reference_aseprite(&std::fs::read(&path).unwrap()));
        assert_eq!(ours.len(), theirs.len());
        assert!(ours.iter().zip(&theirs).all(|(ours, theirs)| distance(ours, theirs) <= 1), "{path:?}");
    }
}

#[test]
fn a_name_that_is_not_valid_here_goes_back_as_it_was_unless_it_is_changed() {
    let mut document = animation(&[row(&[RED])]);
    add_layer(&mut document, &row(&[BLUE]));
    document
        .restructure(|structure| {
            (structure.layers[0].name, structure.layers[1].name) = ("<b>1</b>".into(), "<b>2</b>".into())
        })
        .unwrap();
    let mut bytes = save(&document, FileFormat::Aseprite).bytes;
    let name = bytes.windows(4).position(|text| text == b"<b>2").unwrap();
    bytes[name + 3] = b'1';
    let mut opened = open(&bytes).document;
    assert_eq!(Vec::from_iter(opened.layers.iter().map(|layer| &layer.name)), ["<b>1</b>", "<b>1</b> 2"]);
    assert_eq!(save(&opened, FileFormat::Aseprite).bytes, bytes);
    opened.restructure(|structure| structure.layers[1].name = "<b>2</b>".into()).unwrap();
    assert_eq!(save(&opened, FileFormat::Aseprite).bytes, save(&document, FileFormat::Aseprite).bytes);
}

#[test]
fn a_cels_opacity_and_z_index_change_the_picture_and_not_its_pixels() {
    let mut document = animation(&[row(&[RED])]);
    add_layer(&mut document, &row(&[BLUE]));
    let mut bytes = save(&document, FileFormat::Aseprite).bytes;
    let cel = bytes.windows(2).position(|kind| kind == b"\x05\x20").unwrap();
    (bytes[cel + 8], bytes[cel + 11]) = (51, 1);
    let opened = open(&bytes).document;
    assert_eq!(frames(&opened), [row(&[Color::rgb(0x3300cc)])]);
    assert!(opened.cels().eq(document.cels()));
}

#[test]
fn cels_that_only_look_alike_are_not_linked_even_in_a_file_too_large_to_hold_each() {
    for (side, count, warns) in [(2, 3, false), (1024, 70, true)] {
        let document = animation(&vec![Image::from_fn(area(side, side), |_| RED); count]);
        let file = save(&document, FileFormat::Aseprite);
        let opened = open(&file.bytes).document;
        assert!(opened.cel_settings.is_empty() && opened.cels().eq(document.cels()));
        assert_eq!(mentions(&file.warnings, "linked in other editors"), warns);
    }
}

#[test]
fn all_blend_modes_equal_the_oracle() {
    // Half the channels come from a few values, so that ties and extremes are common.
    let channel =
        |bits: u32| if bits & 256 == 0 { bits as u8 } else { [0, 1, 127, 128, 255, 255][bits as usize % 6] };
    let picture = |seed: i32| {
        Image::from_fn(area(96, 96), |at| {
            Color::new([0, 1, 2, 3].map(|index| channel(seeded(&[seed, at.x, at.y, index]))))
        })
    };
    for blend in Blend::ALL {
        for opacity in [255, 230, 128, 1] {
            let mut document = animation(&[picture(opacity.into())]);
            add_layer(&mut document, &picture(-1));
            document
                .restructure(|structure| {
                    (structure.layers[1].blend, structure.layers[1].opacity) = (blend, opacity)
                })
                .unwrap();
            let expected = reference_aseprite(&save(&document, FileFormat::Aseprite).bytes);
            assert_eq!(distance(&frames(&document)[0], &expected[0]), 0, "{blend:?} at {opacity}");
        }
    }
}
