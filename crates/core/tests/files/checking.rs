//! `check` on artists' sprites, as they are and with a fault put in.

use crate::data::shared_files;
use crate::support::*;
use pixel_duet_core::check::{CheckRules, Finding, Level, Preset, Rule, check};
use pixel_duet_core::color::{Color, census};
use pixel_duet_core::document::{Document, Image};
use pixel_duet_core::geometry::{Point, Rect, point};
use std::path::PathBuf;

const SIDES: [Point; 4] = [point(1, 0), point(0, 1), point(-1, 0), point(0, -1)];

fn artists_sprites() -> Option<Vec<(PathBuf, Document)>> {
    let paths =
        [shared_files("art", &[".png"])?, shared_files("games", &[".png", ".ase", ".aseprite"])?].concat();
    Some(paths.into_iter().map(|path| (path.clone(), open_file(&path).document)).collect())
}

#[test]
fn the_defaults_are_quiet_on_artists_sprites() {
    let Some(sprites) = artists_sprites() else { return };
    let mut hints = 0;
    for (path, document) in &sprites {
        for finding in check(document, &CheckRules::default()) {
            println!("{:?}: {}", path.file_name().unwrap(), finding.text);
            assert_eq!(finding.level, Level::Hint);
            hints += 1;
        }
    }
    println!("{hints} hints on {} files", sprites.len());
    assert!(2 * hints < sprites.len());
}

/// Puts a fault in the frames of a sprite. Returns where it is, or `None` if the sprite has no place for it.
type Fault = fn(&mut Vec<Image>) -> Option<(usize, Option<Point>)>;

fn repaint(
    frames: &mut [Image],
    suits: impl Fn(&Image, Point) -> bool,
    change: impl Fn(&Image, Point) -> Color,
) -> Option<(usize, Option<Point>)> {
    let image = &mut frames[0];
    let at = image.bounds.points().filter(|at| suits(image, *at)).min_by_key(|at| seeded(&[at.x, at.y]))?;
    image.set(at, change(image, at));
    Some((0, Some(at)))
}

fn is_in_a_plain_area(image: &Image, at: Point) -> bool {
    image.pixel(at).alpha() == 255 && SIDES.iter().all(|side| image.pixel(at + *side) == image.pixel(at))
}

fn is_at_edge(image: &Image, at: Point) -> bool {
    !image.pixel(at).is_empty()
        && SIDES.iter().any(|side| image.bounds.contains(at + *side) && image.pixel(at + *side).is_empty())
}

const FAULTS: [(&str, Rule, Fault); 7] = [
    ("near-duplicate", Rule::Palette, |frames| {
        repaint(frames, is_in_a_plain_area, |image, at| {
            let [red, green, blue, alpha] = image.pixel(at).channels();
            Color::new([red ^ 2, green ^ 1, blue, alpha])
        })
    }),
    ("half-transparent", Rule::Alpha, |frames| {
        repaint(frames, is_in_a_plain_area, |image, at| image.pixel(at).with_alpha(128))
    }),
    ("stray", Rule::Strays, |frames| {
        let is_far = |image: &Image, at| {
            Rect::between(at, at).grown(3).points().all(|near| image.pixel(near).is_empty())
        };
        frames[0].painted().bounds()?;
        repaint(frames, is_far, |_, _| RED)
    }),
    ("gap", Rule::Outline, |frames| {
        let image = frames[0].clone();
        let edge = Vec::from_iter(
            image.bounds.points().filter(|at| is_at_edge(&image, *at)).map(|at| image.pixel(at)),
        );
        let [(outline, 16..)] = census(&edge)[..] else { return None };
        let fill = move |image: &Image, at: Point| {
            SIDES
                .iter()
                .map(|side| image.pixel(at + *side))
                .find(|color| *color != outline && !color.is_empty())
        };
        repaint(
            frames,
            |image, at| is_at_edge(image, at) && fill(image, at).is_some(),
            |image, at| fill(image, at).unwrap(),
        )
    }),
    ("empty frame", Rule::Frames, |frames| {
        frames.get(2)?;
        frames.insert(1, Image::blank(frames[0].bounds));
        Some((1, None))
    }),
    ("equal neighbours", Rule::Frames, |frames| {
        frames.get(2).and(frames[0].painted().bounds())?;
        frames.insert(1, frames[0].clone());
        Some((1, None))
    }),
    ("jump at the seam", Rule::Frames, |frames| {
        // A walk that leaves its place, one pixel each frame.
        let first = frames[0].cropped(frames[0].painted().bounds()?);
        let bounds = first.bounds.grown(12);
        (first.bounds.width() <= 64 && first.pixels.contains(&CLEAR)).then_some(())?;
        *frames = (0..12)
            .map(|step| first.clone().placed(first.bounds.origin() + point(step, 0)).cropped(bounds))
            .collect();
        Some((11, None))
    }),
];

#[test]
fn each_kind_of_fault_is_found_where_it_was_put() {
    let Some(sprites) = artists_sprites() else { return };
    let sprites = Vec::from_iter(
        sprites
            .iter()
            .filter(|(_, document)| document.bounds.area() * document.frames.len() as u64 <= 1 << 19),
    );
    let mut rates = Vec::new();
    for (name, rule, plant) in FAULTS {
        let (mut planted, mut missed) = (0, Vec::new());
        for (path, document) in &sprites {
            let mut frames = frames(document);
            let Some((frame, at)) = plant(&mut frames) else { continue };
            let is_it = |finding: &Finding| {
                let is_there = at.is_none_or(|at| finding.region.is_some_and(|region| region.contains(at)));
                finding.rule == rule && finding.frame == Some(frame) && is_there
            };
            planted += 1;
            missed.extend(
                path.file_name()
                    .filter(|_| !check(&animation(&frames), &CheckRules::default()).iter().any(is_it)),
            );
        }
        println!("{name}: {} of {planted}. Missed in {missed:?}", planted - missed.len());
        rates.push((name, planted, missed.len()));
    }
    assert!(rates.iter().all(|(_, planted, missed)| *planted >= 5 && 5 * missed <= *planted), "{rates:?}");
}

#[test]
fn a_colour_outside_the_projects_palette_is_an_error_with_its_nearest() {
    let off = Color::rgb(0xe01010);
    let rules = CheckRules { palette: vec![RED, BLUE], ..CheckRules::default() };
    let findings = check(&animation(&[row(&[RED, off, BLUE])]), &rules);
    let found = Vec::from_iter(findings.iter().map(|finding| (finding.level, finding.swap, finding.region)));
    assert_eq!(found, [(Level::Error, Some((off, RED)), Some([1, 0, 1, 0].into()))]);
}

#[test]
fn a_preset_limits_the_colours_of_each_tile() {
    let colors = [RED, GREEN, BLUE, Color::BLACK, Color::rgb(0xffffff)];
    let image = Image::from_fn(area(16, 8), |at| colors[at.x as usize % if at.x < 8 { 4 } else { 5 }]);
    let mut rules = CheckRules::default();
    rules.take_preset(Preset::Nes);
    let findings = check(&animation(&[image]), &rules);
    assert_eq!(
        Vec::from_iter(findings.iter().map(|finding| (finding.rule, finding.region))),
        [(Rule::Limits, Some([8, 0, 15, 7].into()))]
    );
}
