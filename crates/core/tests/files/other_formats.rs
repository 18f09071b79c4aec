//! BMP, TGA, PCX, animated WebP, PSD, OpenRaster and Pixelorama, against other programs' files and readers.

use crate::support::*;
use embedded_graphics::image::GetPixel;
use embedded_graphics::pixelcolor::{Rgb888, RgbColor};
use pixel_duet_core::color::{Blend, Color};
use pixel_duet_core::document::exchange::FileFormat;
use pixel_duet_core::document::{ColorMode, Document, Image};
use pixel_duet_core::format::archive;
use pixel_duet_core::geometry::{Point, point};
use serde_json::{Value, json};
use std::path::Path;

pub fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/formats").join(name))
        .unwrap()
}

/// One of each kind, for the tests that damage them.
pub fn samples() -> Vec<Vec<u8>> {
    let names = [
        "rgb.bmp",
        "palette.bmp",
        "palette.tga",
        "rgba-rle.tga",
        "walk.webp",
        "flat.psd",
        "layers.psd",
        "layers-zip.psd",
        "layers.ora",
    ];
    let (project, cels) = project();
    names
        .map(fixture)
        .into_iter()
        .chain([pixelorama(&project, &cels), old_pixelorama(&project, &cels)])
        .collect()
}

fn picture(color_at: impl FnMut(Point) -> Color) -> Image {
    Image::from_fn(area(6, 4), color_at)
}

fn ramp(at: Point) -> Color {
    Color::new([40 * at.x as u8, 60 * at.y as u8, 99, 255])
}

fn faded(at: Point) -> Color {
    ramp(at).with_alpha([0, 128, 255][at.x.min(2) as usize])
}

fn stripes(at: Point) -> Color {
    [BLUE, RED, GREEN][(at.x + at.y) as usize % 3]
}

fn paths(document: &Document) -> Vec<String> {
    document.layers.iter().map(|layer| document.path(layer.id)).collect()
}

#[test]
fn plain_pictures_open_with_their_pixels() {
    for (name, color_at) in [
        ("rgb.bmp", ramp as fn(Point) -> Color),
        ("palette.bmp", stripes),
        ("rgb-top-first.tga", ramp),
        ("rgba-rle.tga", faded),
        ("palette.tga", stripes),
        ("flat.psd", ramp),
    ] {
        assert_eq!(frames(&open(&fixture(name)).document), [picture(color_at)], "{name}");
    }
    let indexed = open(&fixture("palette.bmp")).document;
    assert_eq!((indexed.mode.name(), &indexed.palette[..]), ("indexed", &[BLUE, RED, GREEN][..]));
}

fn indexed_stripes() -> Document {
    let mut document = animation(&[picture(|at| Color::entry(1 + (at.x + at.y) as usize % 3))]);
    let palette = vec![Color::BLACK, BLUE, RED, GREEN];
    document
        .restructure(|structure| {
            (structure.mode, structure.palette) = (ColorMode::Indexed { transparent: 0 }, palette)
        })
        .unwrap();
    document
}

#[test]
fn other_readers_see_what_is_written_as_bmp_tga_and_pcx() {
    let of = |color: Rgb888| Color::new([color.r(), color.g(), color.b(), 255]);
    for (document, color_at) in
        [(animation(&[picture(ramp)]), ramp as fn(Point) -> Color), (indexed_stripes(), stripes)]
    {
        let [bmp, tga, pcx] =
            [FileFormat::Bmp, FileFormat::Tga, FileFormat::Pcx].map(|format| save(&document, format));
        assert_eq!([bmp.warnings, tga.warnings, pcx.warnings].concat(), [""; 0]);
        let bmp = tinybmp::Bmp::<Rgb888>::from_slice(&bmp.bytes).unwrap();
        let tga = tinytga::RawTga::from_slice(&tga.bytes).unwrap();
        // The colours that tinybmp 0.7 gives in `pixels` are upside down.
        let from_bmp = Vec::from_iter(bmp.pixels().map(|pixel| (pixel.0, of(bmp.pixel(pixel.0).unwrap()))));
        let from_tga =
            Vec::from_iter(tga.pixels().map(|pixel| (pixel.position, Color::rgb(pixel.color & 0xff_ffff))));
        for pixels in [from_bmp, from_tga] {
            assert_eq!(pixels.len(), 24);
            for (at, color) in pixels {
                assert_eq!(color, color_at(point(at.x, at.y)), "{at:?}");
            }
        }
        assert_eq!(bmp.as_raw().color_table().is_some(), document.mode.name() == "indexed");
        assert_eq!(read_pcx(&pcx.bytes), picture(color_at));
    }
}

/// By ZSoft's specification: a 128-byte header, run-length rows of one plane or three, and then any palette.
fn read_pcx(bytes: &[u8]) -> Image {
    let (planes, stride) = (usize::from(bytes[65]), usize::from(bytes[66]));
    let (mut samples, mut rest) = (Vec::new(), bytes[128..].iter());
    while samples.len() < 4 * planes * stride {
        match *rest.next().unwrap() {
            run @ 0xc0.. => {
                samples.extend(std::iter::repeat_n(*rest.next().unwrap(), usize::from(run - 0xc0)))
            }
            sample => samples.push(sample),
        }
    }
    picture(|at| {
        let sample = |plane| samples[(at.y as usize * planes + plane) * stride + at.x as usize];
        let channel = |channel| {
            if planes == 3 {
                sample(channel)
            } else {
                bytes[bytes.len() - 768 + 3 * usize::from(sample(0)) + channel]
            }
        };
        Color::new([channel(0), channel(1), channel(2), 255])
    })
}

#[test]
fn alpha_is_kept_by_bmp_and_tga_and_its_loss_in_pcx_is_told() {
    let document = animation(&[picture(faded)]);
    for format in [FileFormat::Bmp, FileFormat::Tga] {
        assert_eq!(frames(&open(&save(&document, format).bytes).document), [picture(faded)]);
    }
    assert!(mentions(&save(&document, FileFormat::Pcx).warnings, "no transparency"));
}

#[test]
fn every_frame_of_an_animated_webp_opens_exactly() {
    let dot = |number: i32| Color::new([255, 10 * number as u8, 7, 255]);
    let walk = |number: i32| {
        picture(|at| match (at.x, at.y) {
            (x, _) if x == number => dot(number),
            (_, 3) => ramp(at),
            (5, 0) => Color::new([9, 8, 7, 128]),
            _ => CLEAR,
        })
    };
    let document = open(&fixture("walk.webp")).document;
    assert_eq!(
        (frames(&document), durations(&document)),
        ([0, 1, 2, 3].map(walk).into(), vec![50, 120, 300, 80])
    );
    let opaque = |number: i32| picture(|at| if at == point(number, number) { dot(number) } else { ramp(at) });
    assert_eq!(frames(&open(&fixture("walk-opaque.webp")).document), [0, 1, 2, 3].map(opaque));
}

#[test]
fn a_layered_psd_opens_with_its_layers_and_looks_as_another_reader_renders_it() {
    for name in ["layers.psd", "layers-zip.psd"] {
        let imported = open(&fixture(name));
        let document = &imported.document;
        assert_eq!(
            paths(document),
            ["Back", "Gruppe é", "Gruppe é/Red", "Gruppe é/Hidden", "Edge", "Clip", "Masked"]
        );
        let [_, group, red, hidden, _, clip, _] = &document.layers[..] else { unreachable!() };
        assert_eq!(
            (group.folded, red.blend, red.opacity, hidden.visible, clip.clip),
            (true, Blend::Multiply, 128, false, true)
        );
        assert!(distance(&frames(document)[0], &reference_png(&fixture("layers-psd.png"))) <= 1, "{name}");
        assert_eq!(imported.report.notices, ["Layer masks were applied to their layers."]);
    }
}

#[test]
fn a_psd_of_another_depth_or_mode_is_refused_by_name() {
    for (offset, value, words) in [(23, 16, "8 bits"), (25, 4, "RGB and grey"), (5, 2, "PSB")] {
        let mut bytes = fixture("layers.psd");
        bytes[offset] = value;
        assert!(refusal(&bytes).message.contains(words), "{words}");
    }
}

/// A PSD whose first layer says that it is 30,000 pixels a side.
pub fn with_huge_layer() -> Vec<u8> {
    let mut bytes = fixture("layers.psd");
    let far_corner = [0, 0, 0, 4, 0, 0, 0, 6];
    let offset = 26 + bytes[26..].windows(8).position(|found| found == far_corner).unwrap();
    bytes[offset..][..8].copy_from_slice(&30_000_u32.to_be_bytes().repeat(2));
    bytes
}

pub fn openraster(stack: &str) -> Vec<u8> {
    archive::write(&[("stack.xml".into(), stack.into())]).unwrap()
}

#[test]
fn openraster_opens_as_its_writer_renders_it_and_is_written_with_the_same_layers() {
    let theirs = open(&fixture("layers.ora")).document;
    assert_eq!(paths(&theirs), ["Back", "Gruppe é", "Gruppe é/Red", "Gruppe é/Hidden", "Edge"]);
    assert!(distance(&frames(&theirs)[0], &reference_png(&fixture("layers-ora.png"))) <= 1);

    let mut document = theirs.clone();
    document.restructure(|structure| structure.layers[0].name = "<\"Back\" & co>".into()).unwrap();
    let file = save(&document, FileFormat::OpenRaster).bytes;
    assert_eq!(&file[30..54], b"mimetypeimage/openraster", "readers find it at this offset");
    let again = open(&file).document;
    assert_eq!((&again.layers, frames(&again)), (&document.layers, frames(&document)));
    let merged = archive::read(&file, |name| name == "mergedimage.png").unwrap();
    assert_eq!(reference_png(&merged[0].1), frames(&document)[0]);
}

#[test]
fn an_openraster_file_that_lacks_a_layers_picture_names_it() {
    let file = openraster(r#"<image w="1" h="1"><stack><layer src="data/gone.png"/></stack></image>"#);
    assert!(refusal(&file).message.contains("data/gone.png"));
}

/// Two frames of a layer, and of a group with a half-clear layer in it. The cels are by frame and then by layer.
fn project() -> (Value, Vec<(usize, usize, Image)>) {
    let layer = |name, kind, parent| json!({"name": name, "type": kind, "visible": true, "opacity": 1.0, "parent": parent});
    let frame =
        |duration| json!({"duration": duration, "cels": [{"opacity": 1}, {"opacity": 0.5}, {"opacity": 1}]});
    let project = json!({
        "pxo_version": 4, "size_x": 6, "size_y": 4, "fps": 10,
        "layers": [layer("Back", 0, -1), layer("Dot", 0, 2), layer("Group", 1, -1)],
        "frames": [frame(1.0), frame(2.5)],
        "tags": [{"name": "walk", "color": "ff0000ff", "from": 2, "to": 2}],
    });
    let dot = |x| picture(|at| if at == point(x, 0) { RED } else { CLEAR });
    (project, vec![(1, 1, picture(stripes)), (1, 2, dot(0)), (2, 1, picture(ramp)), (2, 2, dot(1))])
}

pub fn pixelorama(project: &Value, cels: &[(usize, usize, Image)]) -> Vec<u8> {
    let cels = cels.iter().map(|(frame, layer, image)| {
        (format!("image_data/frames/{frame}/layer_{layer}"), image.bytes().to_vec())
    });
    archive::write(&Vec::from_iter(
        [("data.json".into(), project.to_string().into_bytes())].into_iter().chain(cels),
    ))
    .unwrap()
}

/// As before Pixelorama 1.0, in blocks of 256 bytes.
fn old_pixelorama(project: &Value, cels: &[(usize, usize, Image)]) -> Vec<u8> {
    use ruzstd::encoding::{CompressionLevel, compress_to_vec};
    let pixels = cels.iter().flat_map(|(.., image)| image.bytes().to_vec());
    let content = Vec::from_iter(format!("{project}\n").into_bytes().into_iter().chain(pixels));
    let blocks =
        Vec::from_iter(content.chunks(256).map(|block| compress_to_vec(block, CompressionLevel::Fastest)));
    let numbers = [2, 256, content.len()].into_iter().chain(blocks.iter().map(Vec::len));
    [
        b"GCPF".to_vec(),
        numbers.flat_map(|number| (number as u32).to_le_bytes()).collect(),
        blocks.concat(),
        b"GCPF".to_vec(),
    ]
    .concat()
}

#[test]
fn a_pixelorama_project_of_either_age_opens_with_its_layers_frames_and_tags() {
    let (project, cels) = project();
    for file in [pixelorama(&project, &cels), old_pixelorama(&project, &cels)] {
        let document = open(&file).document;
        assert_eq!(
            (paths(&document), durations(&document)),
            (["Back", "Group", "Group/Dot"].map(String::from).into(), vec![100, 250])
        );
        let tag = &document.tags[0];
        assert_eq!((&*tag.name, tag.frames(), tag.color), ("walk", 1..=1, Some(RED)));
        let shown = |under: fn(Point) -> Color, x| {
            picture(|at| if at == point(x, 0) { Blend::Normal.apply(under(at), RED, 128) } else { under(at) })
        };
        assert_eq!(frames(&document), [shown(stripes, 0), shown(ramp, 1)]);
    }
}

#[test]
fn pixeloramas_blend_numbers_are_read_by_the_files_version() {
    for (version, number, blend) in
        [(4, 3, Blend::Multiply), (3, 2, Blend::Multiply), (4, 20, Blend::Luminosity)]
    {
        let (mut project, cels) = project();
        (project["pxo_version"], project["layers"][1]["blend_mode"]) = (json!(version), json!(number));
        assert_eq!(open(&pixelorama(&project, &cels)).document.layers[2].blend, blend);
    }
    let (mut project, cels) = project();
    project["layers"][1]["blend_mode"] = json!(1);
    assert!(mentions(&open(&pixelorama(&project, &cels)).report.notices, "\"erase\" became normal"));
}
