//! Flood fill: the pixels that are connected to one and match it.

use crate::geometry::{Mask, Point, Rect, Span, point};

/// The part of a mask that is 4-connected to `seed`. The opposite sides of `lap` are neighbours.
pub fn connected(mask: &Mask, seed: Point, lap: Option<Rect>) -> Mask {
    let spans = mask.spans();
    let mut reached = vec![false; spans.len()];
    let mut probes = vec![Span::at(seed)];
    let wrapped = |x: i32, y: i32| lap.map_or(point(x, y), |lap| lap.wrap(point(x, y)));
    while let Some(probe) = probes.pop() {
        let first = spans.partition_point(|span| (span.y, span.right) < (probe.y, probe.left));
        let touching = spans[first..].iter().take_while(|span| span.y == probe.y && span.left <= probe.right);
        for (span, reached) in touching.zip(&mut reached[first..]) {
            if std::mem::replace(reached, true) {
                continue;
            }
            probes.extend([-1, 1].map(|step| Span { y: wrapped(span.left, span.y + step).y, ..*span }));
            if lap.is_some() {
                probes.extend([span.left - 1, span.right + 1].map(|x| Span::at(wrapped(x, span.y))));
            }
        }
    }
    spans.iter().zip(reached).filter(|(_, reached)| *reached).map(|(span, _)| *span).collect()
}
