//! The import options: size, colours and cutting.

use crate::data::shared_files;
use crate::support::*;
use pixel_duet_core::color::{Color, census};
use pixel_duet_core::document::Image;
use pixel_duet_core::document::exchange::{Cutting, ImportOptions, Reduction};
use pixel_duet_core::error::Code;
use pixel_duet_core::format::import_photo;
use pixel_duet_core::geometry::point;

fn converted(image: &Image, options: ImportOptions) -> Image {
    frames(&import(&png_of(image), options).unwrap().document).remove(0)
}

fn sized(width: i32, height: i32) -> ImportOptions {
    ImportOptions { size: Some([width, height]), ..Default::default() }
}

fn assert_comes_back(art: &Image, factor: i32) {
    let (width, height) = (art.bounds.width(), art.bounds.height());
    let large = Image::from_fn(area(width * factor, height * factor), |at| {
        art.pixel(point(at.x / factor, at.y / factor))
    });
    let imported = import(&png_of(&large), sized(width, height)).unwrap();
    assert_eq!(imported.report.upscale, factor);
    assert!(frames(&imported.document)[0] == *art, "at {factor}");
}

#[test]
fn artists_work_scaled_up_is_detected_and_comes_back_exactly() {
    let Some(paths) = shared_files("art", &[".png"]) else { return };
    assert_eq!(paths.len(), 30);
    let mut pictures: Vec<Image> =
        paths.iter().map(|path| reference_png(&std::fs::read(path).unwrap())).collect();
    // The smallest art gets the largest factors.
    pictures.sort_by_key(|art| std::cmp::Reverse(art.bounds.area()));
    for (art, index) in pictures.iter().zip(0..) {
        assert_comes_back(art, 1);
        assert_comes_back(art, 2 + index / 2);
    }
}

#[test]
fn translucent_art_of_many_colours_comes_back_from_every_factor() {
    let art = Image::from_fn(area(19, 17), |at| Color::new(seeded(&[at.x, at.y]).to_le_bytes()));
    (2..=16).for_each(|factor| assert_comes_back(&art, factor));
}

#[test]
fn a_plain_picture_or_one_stray_pixel_is_no_upscale() {
    let mut picture = Image::from_fn(area(16, 16), |_| RED);
    assert_eq!(open(&png_of(&picture)).report.upscale, 1);
    picture.set(point(15, 15), BLUE);
    assert_eq!(open(&png_of(&picture)).report.upscale, 1);
}

#[test]
fn pixel_art_is_resampled_in_its_own_colours_and_a_photo_by_averaging() {
    assert_eq!(converted(&row(&[RED, GREEN, BLUE]), sized(2, 1)), row(&[RED, BLUE]));
    assert_eq!(converted(&row(&[RED, BLUE]), sized(4, 1)), row(&[RED, RED, BLUE, BLUE]));
    let mut photo = gradient(32, 32);
    photo.set(point(2, 0), CLEAR);
    let small = frames(&import_photo(&photo, &sized(16, 16), &|_| ()).unwrap().document).remove(0);
    assert_eq!(small.pixels[..2], [Color::new([2, 2, 99, 255]), Color::new([11, 3, 99, 191])]);
}

#[test]
fn a_picture_larger_than_a_canvas_is_refused_or_shrunk_to_fit() {
    let wide = Image::from_fn(area(8192, 4), |_| RED);
    assert_eq!(refusal(&png_of(&wide)).code, Code::LimitExceeded);
    assert_eq!(
        converted(&wide, ImportOptions { shrink_to_fit: true, ..Default::default() }).bounds,
        area(4096, 2)
    );
    for (size, code) in
        [(0, Code::InvalidInput), (4097, Code::LimitExceeded), (i32::MAX, Code::LimitExceeded)]
    {
        assert_eq!(import(&png_of(&wide), sized(size, size)).err().unwrap().code, code);
    }
}

#[test]
fn a_colour_count_is_kept_to_and_empty_pixels_stay_empty() {
    let mut photo = gradient(64, 64);
    photo.set(point(0, 0), CLEAR);
    for (count, dither) in [(1, false), (16, false), (16, true), (256, false)] {
        let reduced = converted(
            &photo,
            ImportOptions { reduction: Reduction::Count(count), dither, ..Default::default() },
        );
        assert_eq!(census(&reduced.pixels).len(), usize::from(count));
        assert_eq!(reduced.painted(), photo.painted());
    }
    let reduction = Reduction::Count(16);
    let options = ImportOptions { reduction, ..Default::default() };
    assert!(distance(&converted(&gradient(64, 64), options.clone()), &gradient(64, 64)) <= 40);
    let few = row(&[RED, BLUE.with_alpha(9)]);
    assert_eq!(converted(&few, options), few);
}

#[test]
fn dithering_mixes_palette_colours_where_plain_reduction_takes_the_nearest() {
    let white = Color::rgb(0xffffff);
    let whites = |grey: u32, dither: bool| {
        let reduction = Reduction::Palette(vec![Color::BLACK, white]);
        let picture = Image::from_fn(area(4, 4), |_| Color::rgb(grey * 0x010101));
        let reduced = converted(&picture, ImportOptions { reduction, dither, ..Default::default() });
        reduced.pixels.iter().filter(|color| **color == white).count()
    };
    assert_eq!([0, 100, 128, 255].map(|grey| whites(grey, false)), [0, 0, 16, 16]);
    assert_eq!([0, 128, 255].map(|grey| whites(grey, true)), [0, 8, 16]);
}

#[test]
fn a_sheet_with_an_offset_and_one_pixel_gaps_is_cut_correctly() {
    let cells: Vec<Image> = (0..6)
        .map(|index| Image::from_fn(area(5, 4), |at| Color::rgb(seeded(&[index, at.x, at.y]) >> 8)))
        .collect();
    let mut sheet = Image::blank(area(2 + 17, 3 + 9));
    for (cell, index) in cells.iter().zip(0..) {
        sheet.paste(&cell.clone().placed(point(2 + index % 3 * 6, 3 + index / 3 * 5)));
    }
    let cut = |sheet: &Image, cell| {
        let cutting = Some(Cutting { cell, offset: [2, 3], spacing: [1, 1] });
        import(&png_of(sheet), ImportOptions { cutting, ..Default::default() })
    };
    let imported = cut(&sheet, [5, 4]).unwrap();
    assert!(frames(&imported.document) == cells && imported.report.notices.is_empty());
    sheet.set(point(7, 3), RED);
    assert!(mentions(&cut(&sheet, [5, 4]).unwrap().report.notices, "outside the cells"));
    for cell in [[0, 4], [18, 4], [i32::MAX, 4]] {
        assert_eq!(cut(&sheet, cell).err().unwrap().code, Code::InvalidInput);
    }
    assert_eq!(cut(&gradient(99, 99), [1, 1]).err().unwrap().code, Code::LimitExceeded);
}

#[test]
fn a_dull_photo_is_reduced_to_as_many_colours_as_were_asked_for() {
    let dull =
        Image::from_fn(area(64, 64), |at| Color::new([100 + at.x as u8 / 4, 104 + at.y as u8 / 5, 110, 255]));
    for count in [2, 16, 64, 200] {
        let reduced =
            converted(&dull, ImportOptions { reduction: Reduction::Count(count), ..Default::default() });
        assert_eq!(census(&reduced.pixels).len(), usize::from(count));
    }
}

#[test]
fn a_photo_of_few_colours_is_averaged_unless_the_person_says_otherwise() {
    let shade = |x: i32, y: i32| 100 + (seeded(&[x, y]) % 60) as u8;
    let grey = Image::from_fn(area(64, 64), |at| Color::rgb(u32::from(shade(at.x, at.y)) * 0x010101));
    let sepia =
        Image::from_fn(area(64, 64), |at| Color::new([at.x as u8 + shade(at.x, at.y) / 8, 90, 40, 255]));
    for photo in [grey, sepia] {
        let [guessed, averaged, sharp] = [None, Some(true), Some(false)]
            .map(|averaged| converted(&photo, ImportOptions { averaged, ..sized(8, 8) }));
        assert!(guessed == averaged && sharp == photo.resized(8, 8) && sharp != averaged);
    }
    let averaged = converted(&row(&[RED, BLUE]), ImportOptions { averaged: Some(true), ..sized(1, 1) });
    assert_eq!(averaged, row(&[Color::rgb(0x800080)]));
}

#[test]
fn a_sprite_that_was_scaled_up_comes_back_from_inside_a_border_or_a_careless_crop() {
    let art = Image::from_fn(area(16, 12), |at| Color::rgb(seeded(&[at.x, at.y]) >> 8));
    for margin in [5, 4, 1, -3] {
        let mut shot = Image::from_fn(area(128 + 2 * margin, 96 + 2 * margin), |_| GREEN);
        shot.paste(&art.resized(128, 96).placed(point(margin, margin)));
        let report = open(&png_of(&shot)).report;
        assert_eq!((report.upscale, report.native_size), (8, [16, 12]), "{margin}");
        assert!(converted(&shot, sized(16, 12)) == art, "{margin}");
    }
}

#[test]
fn blank_cells_at_the_end_of_a_sheet_make_no_frames() {
    let cut = |pixels: &[Color]| {
        let cutting = Some(Cutting { cell: [1, 1], ..Default::default() });
        frames(
            &import(&png_of(&row(pixels)), ImportOptions { cutting, ..Default::default() }).unwrap().document,
        )
    };
    assert_eq!(cut(&[RED, CLEAR, BLUE, CLEAR, CLEAR]), [RED, CLEAR, BLUE].map(|color| row(&[color])));
    assert_eq!(cut(&[CLEAR, CLEAR]), [row(&[CLEAR])]);
}
