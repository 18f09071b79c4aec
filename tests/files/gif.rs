use crate::data::shared_files;
use crate::support::*;
use pixel_duet::document::Image;
use pixel_duet::document::exchange::FileFormat;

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
        let document = open_file(&path.with_extension("gif")).document;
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
