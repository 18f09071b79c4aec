//! Recovering enlarged pixel art. `scripts/bench recovery` has the full measure, with JPEG and other programs.

use crate::data::shared_files;
use crate::support::*;
use pixel_duet_core::color::Color;
use pixel_duet_core::document::Image;
use pixel_duet_core::document::exchange::{GridRecovery, ImportOptions, Imported};
use pixel_duet_core::geometry::point;

const PAPER: Color = Color::rgb(0xf0e8d8);

fn recovered(image: &Image, clears_background: bool, size: Option<[i32; 2]>) -> Imported {
    let recovery = GridRecovery::Apply { clears_background };
    import(&png_of(image), ImportOptions { recovery, size, ..ImportOptions::default() }).unwrap()
}

fn on_paper(art: &Image) -> Image {
    Image::from_fn(art.bounds, |at| Some(art.pixel(at)).filter(|color| color.alpha() == 255).unwrap_or(PAPER))
}

fn small_sprites() -> Option<Vec<Image>> {
    let sprites =
        shared_files("art", &[".png"])?.into_iter().map(|path| frames(&open_file(&path).document).remove(0));
    Some(sprites.filter(|sprite| sprite.bounds.area() <= 50 * 50).collect())
}

fn enlarged(art: &Image, factor: f64) -> Image {
    let [width, height] =
        [art.bounds.width(), art.bounds.height()].map(|side| (f64::from(side) * factor) as i32);
    art.resized(width, height)
}

fn blurred(image: &Image) -> Image {
    Image::from_fn(image.bounds, |at| {
        let near = pixel_duet_core::geometry::Rect::between(at, at).grown(1).intersect(image.bounds).unwrap();
        let mean = |part: usize| {
            near.points().map(|at| u64::from(image.pixel(at).channels()[part])).sum::<u64>() / near.area()
        };
        Color::new([0, 1, 2, 3].map(|part| mean(part) as u8))
    })
}

fn noisy(image: &Image) -> Image {
    Image::from_fn(image.bounds, |at| {
        let level = |part: usize| {
            image.pixel(at).channels()[part]
                .saturating_add_signed((seeded(&[at.x, at.y, part as i32]) % 9) as i8 - 4)
        };
        Color::new([level(0), level(1), level(2), 255])
    })
}

fn drifting(art: &Image) -> Image {
    let sources = |count: i32| {
        Vec::from_iter((0..count).flat_map(|cell| vec![cell; 7 + seeded(&[cell, count]) as usize % 3]))
    };
    let [columns, rows] = [art.bounds.width(), art.bounds.height()].map(sources);
    Image::from_fn(area(columns.len() as i32, rows.len() as i32), |at| {
        art.pixel(point(columns[at.x as usize], rows[at.y as usize]))
    })
}

#[test]
fn art_that_was_enlarged_blurred_made_noisy_or_drawn_on_a_drifting_grid_comes_back() {
    let Some(sprites) = small_sprites() else { return };
    let mut results = Vec::new();
    for art in sprites.iter().map(on_paper) {
        for degraded in
            [enlarged(&art, 5.3), blurred(&enlarged(&art, 6.6)), noisy(&enlarged(&art, 4.5)), drifting(&art)]
        {
            let result = frames(&recovered(&degraded, false, None).document).remove(0);
            results.push(result.bounds == art.bounds && distance(&result, &art) <= 24);
        }
    }
    assert!(
        results.len() > 40
            && 100 * results.iter().filter(|is_right| **is_right).count() >= 85 * results.len(),
        "{results:?}"
    );
}

#[test]
fn art_at_its_own_size_and_a_smooth_picture_are_left_as_they_are() {
    let Some(paths) = shared_files("art", &[".png"]) else { return };
    let pictures = paths.iter().map(|path| frames(&open_file(path).document).remove(0));
    for picture in pictures.chain([noisy(&blurred(&enlarged(&gradient(64, 64), 4.0)))]) {
        let Imported { document, report } = recovered(&picture, true, None);
        assert!(report.grid.is_none() && frames(&document) == [picture]);
    }
}

#[test]
fn a_flat_background_is_removed_on_request_but_not_where_the_art_encloses_it() {
    let ring = Image::from_fn(area(12, 12), |at| {
        let is_art = (2..10).contains(&at.x) && (2..10).contains(&at.y) && at != point(5, 5);
        if is_art { [RED, BLUE, GREEN][seeded(&[at.x, at.y]) as usize % 3] } else { PAPER }
    });
    let [kept, cleared] = [false, true]
        .map(|clears| frames(&recovered(&enlarged(&ring, 6.4), clears, None).document).remove(0));
    assert_eq!(kept, ring);
    assert_eq!([cleared.pixel(point(0, 0)), cleared.pixel(point(5, 5))], [CLEAR, PAPER]);
}

#[test]
fn a_given_size_corrects_the_grid_and_no_small_or_flat_picture_panics() {
    for (width, height) in [(1, 1), (2, 40), (40, 3), (13, 13), (64, 64)] {
        for picture in [Image::blank(area(width, height)), noisy(&gradient(width, height))] {
            assert_eq!(recovered(&picture, true, None).document.bounds, picture.bounds);
            let size = [(width + 1) / 2, (height + 2) / 3];
            assert_eq!(recovered(&picture, true, Some(size)).document.bounds, area(size[0], size[1]));
        }
    }
}
