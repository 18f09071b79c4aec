use crate::data::shared_files;
use crate::support::*;
use pixel_duet_core::color::{Color, census};
use pixel_duet_core::document::Image;
use pixel_duet_core::document::exchange::{FileFormat, ImportOptions};

#[test]
fn the_conformance_cases_give_their_frames_and_delays() {
    let Some(paths) = shared_files("gif/conformance", &[".conf"]) else { return };
    assert_eq!(paths.len(), 22);
    for path in paths {
        let text = std::fs::read_to_string(&path).unwrap();
        let setting = |section: &str, key: &str| {
            section.lines().find_map(|line| Some(line.strip_prefix(key)?.strip_prefix(" = ")?.to_owned()))
        };
        let [width, height] = ["width", "height"].map(|key| setting(&text, key).unwrap().parse().unwrap());
        let (mut pictures, mut delays) = (Vec::new(), Vec::new());
        for section in text.split("[frame").skip(1) {
            let bytes = std::fs::read(path.with_file_name(setting(section, "pixels").unwrap())).unwrap();
            pictures.push(Image::from_rgba(width, height, &bytes).unwrap());
            delays.push(setting(section, "delay").map_or(100, |delay| delay.parse::<u16>().unwrap() * 10));
        }
        let literal = ImportOptions { literal_gif: true, ..Default::default() };
        let document = import(&std::fs::read(path.with_extension("gif")).unwrap(), literal).unwrap().document;
        assert!(frames(&document) == pictures, "{path:?}");
        assert_eq!(durations(&document), delays, "{path:?}");
    }
}

#[test]
fn the_artists_gifs_open_with_the_size_and_frames_that_their_list_gives() {
    let Some(paths) = shared_files("gif/artist", &[".gif"]) else { return };
    assert_eq!(paths.len(), 10);
    let list = std::fs::read_to_string(paths[0].parent().unwrap().with_file_name("SOURCES.md")).unwrap();
    for path in paths {
        let document = open_file(&path).document;
        let (bounds, count) = (document.bounds, document.frames.len());
        let facts = format!(" {}x{}, {count} frames", bounds.width(), bounds.height());
        let name = path.file_name().unwrap().to_str().unwrap();
        assert!(list.lines().any(|line| line.contains(name) && line.contains(&facts)), "{name}:{facts}");
    }
}

#[test]
fn a_gif_without_its_end_mark_opens_with_a_notice() {
    let pictures = [row(&[RED, CLEAR]), row(&[CLEAR, BLUE])];
    let bytes = save(&animation(&pictures), FileFormat::Gif).bytes;
    let imported = open(&bytes[..bytes.len() - 1]);
    assert_eq!(frames(&imported.document), pictures);
    assert!(mentions(&imported.report.notices, "no end mark"));
}

#[test]
fn an_image_that_overhangs_the_gif_is_cropped_with_a_notice() {
    let mut bytes = save(&animation(&[row(&[RED, GREEN, BLUE])]), FileFormat::Gif).bytes;
    bytes[6] = 2;
    let imported = open(&bytes);
    assert_eq!(frames(&imported.document), [row(&[RED, GREEN])]);
    assert!(mentions(&imported.report.notices, "cropped"));
}

/// A one-pixel GIF that does not loop, with another grey in each image.
fn timed(delays: &[u16]) -> Vec<u8> {
    let mut encoder = ::gif::Encoder::new(Vec::new(), 1, 1, &[]).unwrap();
    for (delay, grey) in delays.iter().zip(1_usize..) {
        let frame = ::gif::Frame::from_palette_pixels(1, 1, [0], [grey as u8; 3], None);
        encoder.write_frame(&::gif::Frame { delay: *delay, ..frame }).unwrap();
    }
    encoder.into_inner().unwrap()
}

#[test]
fn delays_are_read_as_browsers_play_them_or_on_request_as_specified() {
    for (delays, played, specified) in [
        (&[0, 0, 0, 0][..], &[100; 4][..], &[100][..]),
        (&[1, 1], &[100, 100], &[10, 10]),
        (&[0, 2, 30], &[100, 20, 300], &[20, 300]),
        (&[2, 5], &[20, 50], &[20, 50]),
    ] {
        let imported = open(&timed(delays));
        assert_eq!(durations(&imported.document), played);
        assert_eq!(imported.report.ambiguous_gif, played != specified);
        let literal = ImportOptions { literal_gif: true, ..Default::default() };
        assert_eq!(durations(&import(&timed(delays), literal).unwrap().document), specified);
    }
    assert!(mentions(&open(&timed(&[0; 1025])).report.notices, "combined"));
}

#[test]
fn a_gif_keeps_as_many_greys_as_it_can_hold() {
    let greys = row(&Vec::from_iter((0..256).map(|grey| Color::rgb(grey * 0x010101))));
    let file = save(&animation(std::slice::from_ref(&greys)), FileFormat::Gif);
    assert_eq!((frames(&open(&file.bytes).document), file.warnings), (vec![greys.clone()], vec![]));
    let beside_a_gap = save(&animation(&[greys.cropped(area(257, 1))]), FileFormat::Gif);
    assert_eq!(census(&frames(&open(&beside_a_gap.bytes).document)[0].pixels).len(), 255);
}
