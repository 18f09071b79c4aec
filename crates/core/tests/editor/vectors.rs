//! Each loop that works on several pixels at once, against the plain way to do it.

use crate::seeded::cases;
use pixel_duet_core::color::{Blend, Color, RunStats, vector};
use pixel_duet_core::document::{Cel, Image};
use pixel_duet_core::edit::{Clip, Motion};
use pixel_duet_core::geometry::{Mask, Point, Rect, point};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

fn color() -> impl Strategy<Value = Color> {
    let alpha = prop_oneof![select(vec![0, 1, 254, 255]), any::<u8>()];
    (any::<[u8; 3]>(), alpha).prop_map(|([red, green, blue], alpha)| Color::new([red, green, blue, alpha]))
}

fn noise(bounds: Rect, seed: u64) -> Image {
    Image::from_fn(bounds, |at| {
        if (at.x + at.y) % 5 == 0 || at.x > 70 { Color::EMPTY } else { Color::scattered(seed, at.x, at.y) }
    })
}

#[test]
fn the_normal_blend_is_exact_for_every_pair_of_alphas_and_every_difference() {
    for (old_alpha, alpha) in (0..=255).flat_map(|old| (0..=255).map(move |alpha| (old, alpha))) {
        let levels = || (0..=255_u8).step_by(2);
        let mut below = Vec::from_iter(levels().map(|level| Color::new([0, 255, level + 1, old_alpha])));
        let above = Vec::from_iter(levels().map(|level| Color::new([level, level, 0, alpha])));
        let wanted = Vec::from_iter(
            below.iter().zip(&above).map(|(under, over)| Blend::Normal.apply(*under, *over, 255)),
        );
        Blend::Normal.apply_all(&mut below, &above, 255);
        assert_eq!(below, wanted, "{alpha} over {old_alpha}");
    }
}

proptest! {
    #![proptest_config(cases(300))]

    #[test]
    fn blending_a_row_is_blending_each_pixel(pairs in vec((color(), color()), 0..40), opacity in any::<u8>()) {
        let (mut below, above): (Vec<_>, Vec<_>) = pairs.iter().copied().unzip();
        Blend::Normal.apply_all(&mut below, &above, opacity);
        prop_assert_eq!(below, Vec::from_iter(pairs.into_iter().map(|(under, over)| Blend::Normal.apply(under, over, opacity))));
    }

    #[test]
    fn the_bits_of_a_row_say_what_looking_at_each_pixel_does(pairs in vec((0..3_u32, 0..3_u32), 0..70)) {
        let (first, second): (Vec<_>, Vec<_>) = pairs.iter().map(|(one, other)| (Color::code(*one), Color::code(*other))).unzip();
        let bits = |is_set: &dyn Fn(usize) -> bool| (0..pairs.len().min(64)).map(|x| u64::from(is_set(x)) << x).sum::<u64>();
        prop_assert_eq!(vector::differing(&first, &second), bits(&|x| first[x] != second[x]));
        prop_assert_eq!(vector::painted(&first), bits(&|x| !first[x].is_empty()));
        for last in [1, 20] {
            let colors = Vec::from_iter((1..=last).filter(|code| *code != 2).map(Color::code));
            prop_assert_eq!(vector::among(&first, &colors), bits(&|x| pairs[x].0 == 1));
        }
    }

    #[test]
    fn the_runs_of_a_row_are_those_of_equal_neighbours(runs in vec((0..3_u32, select(vec![1, 1, 2, 63, 64, 65, 130])), 0..12)) {
        let row = Vec::from_iter(runs.into_iter().flat_map(|(code, length)| vec![Color::code(code); length]));
        let found = Vec::from_iter(vector::runs(&row).map(|run| &row[run]));
        prop_assert_eq!(found, Vec::from_iter(row.chunk_by(|left, right| left == right)));
    }

    #[test]
    fn a_tile_is_copied_and_differs_where_the_bits_say(words in vec(prop_oneof![select(vec![0, u64::MAX]), any::<u64>()], 64)) {
        let [old, source] = [0, 4096].map(|first| Vec::from_iter((first..first + 4096).map(Color::code)));
        let (mut tile, bits) = (old.clone(), words.try_into().unwrap());
        vector::copy_where(&mut tile, &source, &bits);
        let wanted = (0..4096).map(|index| if bits[index / 64] >> (index % 64) & 1 == 1 { source[index] } else { old[index] });
        prop_assert!(tile.iter().copied().eq(wanted));
        prop_assert_eq!(vector::differing_rows(&tile, &old), bits);
    }

    #[test]
    fn a_reduced_tile_has_the_mean_of_each_block(
        colors in vec(color(), 1..9), step in select(vec![2, 4, 8, 16]), sides in prop_oneof![Just([0, 0, 64, 64]), [0..32_usize, 0..32, 32..65, 32..65]],
        alpha in proptest::option::of(any::<u8>()),
    ) {
        let colors = Vec::from_iter(colors.iter().map(|color| color.with_alpha(alpha.unwrap_or(color.alpha()))));
        let tile = Vec::from_iter((0..4096_usize).map(|index| colors[index * index / 97 % colors.len()]));
        let (columns, rows) = (sides[0]..sides[2], sides[1]..sides[3]);
        for (index, got) in vector::reduced(&tile, [columns.clone(), rows.clone()], step).into_iter().enumerate() {
            let places = (0..step * step).map(|at| (index % (64 / step) * step + at % step, index / (64 / step) * step + at / step));
            let block = Vec::from_iter(places.filter(|(x, y)| columns.contains(x) && rows.contains(y)).map(|(x, y)| tile[y * 64 + x].channels().map(f64::from)));
            let weight: f64 = block.iter().map(|pixel| pixel[3]).sum();
            let mean = |channel: usize| match channel {
                3 => weight / block.len().max(1) as f64,
                _ => block.iter().map(|pixel| pixel[channel] * pixel[3]).sum::<f64>() / weight,
            };
            let channels = if got.is_empty() { 3..4 } else { 0..4 };
            prop_assert!(channels.into_iter().all(|channel| (f64::from(got.channels()[channel]) - mean(channel)).abs() < 0.501), "block {}", index);
        }
    }

    #[test]
    fn a_survey_says_what_looking_at_each_pixel_does(
        ground in color(), odd in vec((0..18_usize, prop_oneof![color(), (1..9_u32).prop_map(Color::code)]), 0..3),
    ) {
        let mut pixels = [ground; 18];
        for (index, color) in odd {
            pixels[index] = color;
        }
        let wanted = RunStats {
            opaque: pixels.iter().all(|color| color.alpha() == 255),
            uniform: pixels.iter().all(|color| *color == pixels[0]).then_some(pixels[0]),
            coded: pixels.iter().any(|color| color.as_code().is_some()),
        };
        prop_assert_eq!(RunStats::of(&pixels), wanted);
    }
}

proptest! {
    #![proptest_config(cases(30))]

    #[test]
    fn what_is_painted_is_what_looking_at_each_pixel_finds(sides in [-140..0_i32, -140..0, 0..200, 0..140], color in color()) {
        // Tiles that are full of many colours, full of one, partly painted and empty.
        let (region, noise) = (Rect::from(sides), noise(Rect::from([-150, -150, 210, 150]), 1));
        let image = Image::from_fn(noise.bounds, |at| match at.y {
            -64..0 => Color::new([at.x as u8, 0, 0, 128]),
            0..64 if at.x < 30 => color,
            _ => noise.pixel(at),
        });
        let (cel, wanted) = (Cel::from(&image), Mask::of_points(region.points().filter(|at| !image.pixel(*at).is_empty())));
        prop_assert_eq!(cel.count_painted(region), wanted.count());
        prop_assert!(cel.painted(region) == wanted);
    }

    #[test]
    fn copying_flipping_and_turning_move_each_pixel(sides in [-140..-50_i32, -140..-50, 50..200, 50..140], hole in [-140..140_i32, -140..140]) {
        let (region, whole) = (Rect::from(sides), Rect::from([-150, -150, 210, 150]));
        let (source, old) = (noise(whole, 1), noise(whole, 2));
        let mask = Mask::from(region).subtract(&Rect::sized(point(hole[0], hole[1]), 3, 3).into());
        let mut cel = Cel::from(&old);
        cel.copy_from(&Cel::from(&source), &mask);
        prop_assert!(cel.image(whole) == Image::from_fn(whole, |at| if mask.contains(at) { source.pixel(at) } else { old.pixel(at) }), "copied");

        let clip = Clip::from(&source.cropped(region));
        let mirrored = |at: Point| point(region.left + region.right, region.top + region.bottom) - at;
        prop_assert!(clip.moved(Motion::FlipLeftRight).cel.image(region) == Image::from_fn(region, |at| source.pixel(point(mirrored(at).x, at.y))));
        prop_assert!(clip.moved(Motion::FlipTopBottom).cel.image(region) == Image::from_fn(region, |at| source.pixel(point(at.x, mirrored(at).y))));
        let (turned, offset) = (Rect::sized(region.origin(), region.height(), region.width()), point(hole[0], hole[1]));
        let unturned = |at: Point| point(region.left + at.y - region.top, region.bottom + region.left - at.x);
        prop_assert!(clip.moved(Motion::Rotate).cel == Cel::from(&Image::from_fn(turned, |at| source.pixel(unturned(at)))), "turned");
        prop_assert!(clip.moved(Motion::Shift(offset)).cel == Cel::from(&source.cropped(region).placed(region.origin() + offset)), "moved");
    }
}
