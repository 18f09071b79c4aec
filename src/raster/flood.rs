use crate::geometry::{Mask, Point, Span};

/// The part of a mask that is 4-connected to `seed`.
pub fn connected(mask: &Mask, seed: Point) -> Mask {
    let spans = mask.spans();
    let mut reached = vec![false; spans.len()];
    let mut probes = vec![Span::at(seed)];
    while let Some(probe) = probes.pop() {
        let first = spans.partition_point(|span| (span.y, span.right) < (probe.y, probe.left));
        let touching = spans[first..].iter().take_while(|span| span.y == probe.y && span.left <= probe.right);
        for (span, reached) in touching.zip(&mut reached[first..]) {
            if !std::mem::replace(reached, true) {
                probes.extend([Span { y: span.y - 1, ..*span }, Span { y: span.y + 1, ..*span }]);
            }
        }
    }
    spans.iter().zip(reached).filter(|(_, reached)| *reached).map(|(span, _)| *span).collect()
}
