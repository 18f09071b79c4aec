//! Straight lines and polygons.

use crate::geometry::{Mask, Point, Span, point};

/// The pixels from `from` to `to`, in order. Both directions give the same pixels.
pub fn line(from: Point, to: Point) -> impl Iterator<Item = Point> {
    let start = from.min(to);
    let delta = from.max(to) - from.min(to);
    let steps = i64::from(delta.x.abs().max(delta.y.abs()));
    (0..=steps).map(move |step| {
        let step = if from == start { step } else { steps - step };
        let along = |distance: i32| {
            ((2 * step * i64::from(distance.abs()) + steps) / (2 * steps).max(1)) as i32 * distance.signum()
        };
        start + point(along(delta.x), along(delta.y))
    })
}

pub fn polyline(points: &[Point]) -> Vec<Point> {
    let rest = points.windows(2).flat_map(|pair| line(pair[0], pair[1]).skip(1));
    points.first().copied().into_iter().chain(rest).collect()
}

/// Removes the middle pixel of each L, which leaves a trail one pixel thick.
pub fn without_corners(trail: Vec<Point>) -> Vec<Point> {
    let mut kept: Vec<Point> = Vec::with_capacity(trail.len());
    for next in trail {
        if let [.., before, corner] = kept[..] {
            let diagonal = (next.x - before.x).abs() == 1 && (next.y - before.y).abs() == 1;
            if diagonal && (corner == point(before.x, next.y) || corner == point(next.x, before.y)) {
                kept.pop();
            }
        }
        kept.push(next);
    }
    kept
}

/// A closed outline; `filled` adds what is inside it by the even-odd rule.
pub fn polygon(points: &[Point], filled: bool) -> Mask {
    let closed: Vec<Point> = points.iter().chain(points.first()).copied().collect();
    let mut spans: Vec<Span> = polyline(&closed).into_iter().map(Span::at).collect();
    if filled {
        // Each crossing is the outline's own pixel in that row, so the inside meets the outline.
        let mut crossings = Vec::new();
        for pair in closed.windows(2) {
            let (top, bottom) = if pair[0].y < pair[1].y { (pair[0], pair[1]) } else { (pair[1], pair[0]) };
            let mut row = top.y;
            for at in line(top, bottom) {
                if at.y == row && row < bottom.y {
                    crossings.push(Span::at(at));
                    row += 1;
                }
            }
        }
        crossings.sort_unstable();
        spans.extend(
            crossings.as_chunks::<2>().0.iter().map(|[enter, leave]| Span { right: leave.right, ..*enter }),
        );
    }
    spans.into()
}
