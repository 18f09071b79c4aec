//! Makes the pixels of a [`Placement`]. Each takes the colour of one source pixel, so no colour is added.
//!
//! A turn by other than a right angle follows the published description of RotSprite: sample the picture as Scale2x
//! enlarges it eight times. A further pass closes any line that the samples stepped over.
//!
//! Turning and squashing both end by mending what a small sprite is read by: its outline, and features such as eyes.

use super::WorkMeter;
use super::slicer::share;
use crate::color::Color;
use crate::document::Image;
use crate::geometry::{Placement, Point, Position, Rect, distance, point};

const DOUBLINGS: u32 = 3;
const SIDES: [Point; 4] = [point(1, 0), point(0, 1), point(-1, 0), point(0, -1)];
/// Neighbours whose sources are further apart than this come from shrinking, which has to drop lines.
const NEAR: i32 = 3;
/// In levels of lightness.
const FEATURE_CONTRAST: u32 = 32;

/// Sampling or mending a pixel costs as much as painting this many.
pub(super) const PIXEL_WORK: u64 = 8;

/// Visits each pixel in reading order. Meanwhile the share of the work that is done goes from `from` to `to`.
async fn sweep(bounds: Rect, meter: &WorkMeter, [from, to]: [f64; 2], mut visit: impl FnMut(Point)) {
    for (done, y) in bounds.rows().enumerate() {
        let share = from + (to - from) * share(done, bounds.height() as usize);
        meter.spend(bounds.width() as u64 * PIXEL_WORK, share).await;
        bounds.columns().for_each(|x| visit(point(x, y)));
    }
}

/// Without `is_fine` every pixel is simply the nearest, which is quicker.
pub async fn resample(source: &Image, placement: &Placement, is_fine: bool, meter: &WorkMeter) -> Image {
    let sources = placement.sources();
    let bounds = placement.bounds_of(source.bounds);
    if !(is_fine && (placement.is_turned() || placement.is_squashed())) {
        let mut pixels = Vec::with_capacity(bounds.area() as usize);
        sweep(bounds, meter, [0.0, 1.0], |at| pixels.push(source.pixel(Point::under(sources(at))))).await;
        return Image { bounds, pixels };
    }
    let is_turned = placement.is_turned();
    let bounds = bounds.grown(is_turned.into());
    let count = bounds.area() as usize;
    let (mut origins, mut pixels) = (Vec::with_capacity(count), Vec::with_capacity(count));
    let sample = |at: Point| {
        let origin = if is_turned { smoothed(source, sources(at)) } else { Point::under(sources(at)) };
        origins.push(origin);
        pixels.push(source.pixel(origin));
    };
    sweep(bounds, meter, [0.0, 0.5], sample).await;
    let mut placed = Resampled { source, image: Image { bounds, pixels }, origins };
    if is_turned {
        sweep(bounds, meter, [0.5, 0.7], |at| placed.close_lines(at, &sources)).await;
    }
    if placement.keeps_details() {
        sweep(bounds, meter, [0.7, 0.85], |at| placed.close_outline(at, &sources)).await;
        sweep(source.bounds, meter, [0.85, 1.0], |origin| placed.restore_feature(origin, placement)).await;
    }
    placed.image
}

/// The source pixel whose colour a position has in the enlarged picture.
fn smoothed(source: &Image, position: Position) -> Point {
    let nearest = Point::under(position);
    let color = source.pixel(nearest);
    let [east, south, west, north] = SIDES.map(|side| source.pixel(nearest + side));
    // At any size, a corner is cut only where two neighbours of another colour meet.
    let meets = |across: Color| across != color && (across == north || across == south);
    if !meets(east) && !meets(west) {
        return nearest;
    }
    let [x, y] = position.map(|along| (along * f64::from(1 << DOUBLINGS)).floor() as i32);
    enlarged(source, DOUBLINGS, point(x, y)).0
}

/// Scale2x, for one pixel: a corner takes the colour of the two neighbours that meet at it, where they form a diagonal.
fn enlarged(source: &Image, doublings: u32, at: Point) -> (Point, Color) {
    if doublings == 0 {
        return (at, source.pixel(at));
    }
    let cell = point(at.x >> 1, at.y >> 1);
    let across = point((at.x & 1) * 2 - 1, 0);
    let down = point(0, (at.y & 1) * 2 - 1);
    let coarser = |at: Point| enlarged(source, doublings - 1, at);
    let beside = coarser(cell + across);
    let is_diagonal = beside.1 == coarser(cell + down).1
        && beside.1 != coarser(cell - across).1
        && beside.1 != coarser(cell - down).1;
    if is_diagonal { beside } else { coarser(cell) }
}

/// Empty is lighter than any colour.
fn lightness(color: Color) -> u32 {
    if color.is_empty() { u32::MAX } else { color.lightness() }
}

fn is_at_edge(image: &Image, at: Point) -> bool {
    !image.pixel(at).is_empty() && SIDES.iter().any(|side| image.pixel(at + *side).is_empty())
}

struct Resampled<'a> {
    source: &'a Image,
    image: Image,
    /// For each pixel of the image, the source pixel that it shows.
    origins: Vec<Point>,
}

impl Resampled<'_> {
    fn index(&self, at: Point) -> usize {
        let offset = at - self.image.bounds.origin();
        offset.y as usize * self.image.bounds.width() as usize + offset.x as usize
    }

    fn show(&mut self, at: Point, origin: Point) {
        let index = self.index(at);
        (self.image.pixels[index], self.origins[index]) = (self.source.pixel(origin), origin);
    }

    fn is_lone(&self, at: Point) -> bool {
        let color = self.source.pixel(at);
        SIDES.iter().all(|side| self.source.pixel(at + *side) != color)
    }

    /// A pixel at the edge of the art must show one that was at its edge.
    fn close_outline(&mut self, at: Point, sources: &impl Fn(Point) -> Position) {
        let origin = self.origins[self.index(at)];
        if !is_at_edge(&self.image, at) || is_at_edge(self.source, origin) {
            return;
        }
        let near =
            Rect::between(origin, origin).grown(2).points().filter(|near| is_at_edge(self.source, *near));
        let gap = |near: &Point| distance(sources(at), near.centre());
        if let Some(edge) = near.min_by(|one, other| gap(one).total_cmp(&gap(other))) {
            self.show(at, edge);
        }
    }

    /// Whether a pixel within the art is one or two of a colour that stands out from those around, as an eye does.
    fn is_feature(&self, origin: Point) -> bool {
        let source = self.source;
        let color = source.pixel(origin);
        let around = SIDES.map(|side| source.pixel(origin + side));
        let stands_out = |other: &&Color| lightness(**other).abs_diff(lightness(color)) >= FEATURE_CONTRAST;
        let is_speck = || {
            Rect::between(origin, origin)
                .grown(1)
                .points()
                .filter(|near| source.pixel(*near) == color)
                .count()
                <= 2
        };
        !color.is_empty()
            && around.iter().all(|other| !other.is_empty())
            && around.iter().filter(stands_out).count() >= 3
            && is_speck()
    }

    /// Puts back one that the samples missed, on the nearest pixel that is neither outline nor another feature.
    fn restore_feature(&mut self, origin: Point, placement: &Placement) {
        if !self.is_feature(origin) {
            return;
        }
        let position = placement.carry(origin.centre());
        let middle = Point::under(position);
        let near =
            || Rect::between(middle, middle).grown(1).points().filter(|at| !self.image.pixel(*at).is_empty());
        let is_shown = |at: Point| {
            self.image.pixel(at) == self.source.pixel(origin)
                && !is_at_edge(self.source, self.origins[self.index(at)])
        };
        let is_free =
            |at: &Point| !is_at_edge(&self.image, *at) && !self.is_feature(self.origins[self.index(*at)]);
        let gap = |at: &Point| distance(position, at.centre());
        let nearest = near().filter(is_free).min_by(|one, other| gap(one).total_cmp(&gap(other)));
        if let Some(at) = nearest.filter(|_| !near().any(is_shown)) {
            self.show(at, origin);
        }
    }

    /// Those that lie between a pixel and the next across or down.
    fn close_lines(&mut self, at: Point, sources: &impl Fn(Point) -> Position) {
        let bounds = self.image.bounds;
        for next in [at + SIDES[0], at + SIDES[1]].into_iter().filter(|next| bounds.contains(*next)) {
            if let Some(line) =
                self.line_between(self.origins[self.index(at)], self.origins[self.index(next)])
            {
                let gap = |at: Point| distance(sources(at), line.centre());
                let nearer = if gap(at) <= gap(next) { at } else { next };
                // A line within the art must not break its outline.
                let is_within = !self.image.pixel(at).is_empty() && !self.image.pixel(next).is_empty();
                if !is_within || SIDES.iter().all(|side| !self.image.pixel(nearer + *side).is_empty()) {
                    self.show(nearer, line);
                }
            }
        }
    }

    /// A pixel of a line that parts two source pixels: any line around the art, or a darker one within it.
    fn line_between(&self, one: Point, other: Point) -> Option<Point> {
        let source = self.source;
        let apart = other - one;
        if apart.x.abs() + apart.y.abs() <= 1 || apart.x.abs().max(apart.y.abs()) > NEAR {
            return None;
        }
        let is_lighter = source.pixel(one) == source.pixel(other)
            || lightness(source.pixel(one)) >= lightness(source.pixel(other));
        let [light, dark] = if is_lighter { [one, other] } else { [other, one] };
        let colors = [source.pixel(light), source.pixel(dark)];
        // What is first met on the way from the light one, if that is a third colour.
        let first_met = |is_across_first: bool| {
            let mut at = light;
            while at != dark && source.pixel(at) == colors[0] {
                let goes_across = at.y == dark.y || (is_across_first && at.x != dark.x);
                at = at
                    + if goes_across {
                        point((dark.x - at.x).signum(), 0)
                    } else {
                        point(0, (dark.y - at.y).signum())
                    };
            }
            Some(at).filter(|at| !source.pixel(*at).is_empty() && !colors.contains(&source.pixel(*at)))
        };
        let line = first_met(false).and_then(|_| first_met(true))?;
        let is_line = colors[0].is_empty() || lightness(source.pixel(line)) < lightness(colors[1]);
        let is_dither = colors[0] == colors[1] && self.is_lone(one) && self.is_lone(other);
        (is_line && !is_dither).then_some(line)
    }
}
