use crate::data::shared_files;
use crate::support::*;
use pixel_duet_core::color::Color;
use pixel_duet_core::document::exchange::FileFormat;
use pixel_duet_core::format::{FileKind, palette, recognise};

fn read(bytes: &[u8]) -> Vec<Color> {
    assert_eq!(recognise(bytes), Ok(FileKind::Palette));
    palette::decode(bytes).unwrap()
}

#[test]
fn the_public_palettes_open_with_their_count_and_last_colour() {
    let Some(paths) = shared_files("palettes", &[".gpl", ".pal", ".pyxpal"]) else { return };
    let summary = |path: &std::path::PathBuf| {
        let colors = read(&std::fs::read(path).unwrap());
        format!("{} {} {}", path.file_stem().unwrap().display(), colors.len(), colors.last().unwrap())
    };
    assert_eq!(
        paths.iter().map(summary).collect::<Vec<_>>(),
        [
            "audio_bgm 32 #ffccff",
            "aap-64 64 #423934",
            "db16 16 #deeed6",
            "db32 32 #8a6f30",
            "gameboy 4 #0f380f",
            "nes 56 #ffffff",
            "pico-8 16 #ffccaa",
            "vga-13h 256 #000000",
            "x11 138 #90ee90",
            "kule-16 16 #b09cb8",
            "low-8 8 #692e4b",
            "raspberry 4 #e28b7a",
        ]
    );
}

#[test]
fn each_form_reads_the_same_with_a_bom_other_line_ends_blank_lines_or_another_case() {
    for sample in [
        "GIMP Palette\nName: Two\nColumns: 2\n#\n255 136   0\tOrange 2\n 10  11  12\n",
        "Name: No title\n#\n255 136   0\tOrange\n 10  11  12\n",
        "255 136 0\n10 11 12 Night\n",
        "JASC-PAL\n0100\n2\n255 136 0\n10 11 12\n",
        "ff8800\n0a0b0c\n",
        "# Two colours\n#f80\n0x0a0b0c\n",
        ";paint.net Palette File\n;Colors: 2\nFFff8800\nFF0a0b0c\n",
    ] {
        for text in [
            sample.into(),
            sample.trim_end().into(),
            format!("\u{feff}{sample}"),
            format!("\n\n\n\n{}", sample.replace('\n', " \n\t\n")),
            sample.replace('\n', "\r\n"),
            sample.replace('\n', "\r"),
            sample.to_uppercase(),
            sample.to_lowercase(),
        ] {
            assert_eq!(read(text.as_bytes()), [Color::rgb(0xff8800), Color::rgb(0x0a0b0c)], "{text:?}");
        }
    }
}

#[test]
fn written_palettes_read_back_with_their_alpha() {
    for colors in [vec![RED, BLUE], vec![GREEN.with_alpha(1), CLEAR, RED]] {
        assert_eq!(read(palette::to_gpl("Mine", &colors).as_bytes()), colors);
        assert_eq!(read(palette::to_hex(&colors).as_bytes()), colors);
        assert_eq!(read(palette::to_pal(&colors).as_bytes()), colors);
        let strip = save(&palette::to_strip("Mine", &colors), FileFormat::Png);
        assert_eq!(reference_png(&strip.bytes), row(&colors));
    }
    assert_eq!(palette::to_hex(&[RED, BLUE]), "ff0000\n0000ff\n");
}

#[test]
fn a_faulty_palette_is_refused_with_its_line_or_cause() {
    for (text, words) in [
        ("GIMP Palette\r\n\r\n1 2 256\r\n", "Line 3"),
        ("ff8800\nff88\n", "Line 2"),
        ("JASC-PAL\n0100\n3\n1 2 3\n", "cut short"),
        ("JASC-PAL\n0100\n", "no colours"),
        ("GIMP Palette\n", "no colours"),
        (&"ff8800\n".repeat(1025), "limit is 1024"),
    ] {
        let message = palette::decode(text.as_bytes()).unwrap_err().message;
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_picture_of_swatches_gives_its_colours_in_reading_order() {
    let strip = row(&[BLUE, RED, CLEAR, GREEN, RED]).resized(40, 8);
    assert_eq!(palette::of_import(&open(&png_of(&strip))), Ok(vec![BLUE, RED, GREEN]));
    let photo = palette::of_import(&open(&png_of(&gradient(64, 64))));
    assert!(photo.unwrap_err().message.contains("limit is 1024"));
}

/// A group that holds one swatch, named "A", for each model and its channels.
fn adobe(swatches: &[(&[u8; 4], &[f32])]) -> Vec<u8> {
    let block =
        |kind: u16, body: &[u8]| [&kind.to_be_bytes()[..], &(body.len() as u32).to_be_bytes(), body].concat();
    let name = b"\0\x02\0A\0\0";
    let mut file =
        [&b"ASEF\0\x01\0\0"[..], &(swatches.len() as u32 + 2).to_be_bytes(), &block(0xc001, name)].concat();
    for (model, channels) in swatches {
        let channels: Vec<u8> = channels.iter().flat_map(|share| share.to_be_bytes()).collect();
        file.extend(block(1, &[&name[..], *model, &channels, b"\0\x02"].concat()));
    }
    [file, block(0xc002, &[])].concat()
}

#[test]
fn an_adobe_swatch_file_opens_or_is_refused_with_the_cause() {
    let file = adobe(&[(b"RGB ", &[1.0, 136.0 / 255.0, 0.0]), (b"Gray", &[0.5])]);
    assert_eq!(read(&file), [Color::rgb(0xff8800), Color::rgb(0x808080)]);
    for length in 4..file.len() {
        assert!(palette::decode(&file[..length]).unwrap_err().message.contains("cut short"));
    }
    assert!(palette::decode(&adobe(&[(b"CMYK", &[0.0; 4])])).unwrap_err().message.contains("CMYK"));
}
