//! A set of pixels, as sorted runs. Every shape, fill and selection is one.

use super::{Point, Rect, point};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Span {
    pub y: i32,
    pub left: i32,
    pub right: i32,
}

impl Span {
    pub fn at(at: Point) -> Self {
        Self { y: at.y, left: at.x, right: at.x }
    }

    pub fn width(self) -> usize {
        (self.right - self.left + 1) as usize
    }

    pub fn rect(self) -> Rect {
        Rect { left: self.left, top: self.y, right: self.right, bottom: self.y }
    }

    pub fn cut(self, left: i32, right: i32) -> Option<Span> {
        let (left, right) = (self.left.max(left), self.right.min(right));
        (left <= right).then_some(Span { y: self.y, left, right })
    }

    pub fn clip(self, rect: Rect) -> Option<Span> {
        self.cut(rect.left, rect.right).filter(|_| rect.rows().contains(&self.y))
    }

    /// Appends the runs of set bits, of which the lowest is at `start`. One that touches the last span lengthens it.
    pub fn push_bits(spans: &mut Vec<Span>, start: Point, word: u64) {
        for run in runs_of(word) {
            let left = start.x + run.start as i32;
            let right = start.x + run.end as i32 - 1;
            match spans.last_mut() {
                Some(last) if last.y == start.y && last.right + 1 == left => last.right = right,
                _ => spans.push(Span { y: start.y, left, right }),
            }
        }
    }

    /// Appends the runs of `items` that pass `keep`; the first item is at `start`.
    pub fn push_runs<T>(spans: &mut Vec<Span>, start: Point, items: &[T], keep: impl Fn(&T) -> bool) {
        let mut next = 0;
        while let Some(skipped) = items[next..].iter().position(&keep) {
            let first = next + skipped;
            next = items[first..].iter().position(|item| !keep(item)).map_or(items.len(), |run| first + run);
            spans.push(Span { y: start.y, left: start.x + first as i32, right: start.x + next as i32 - 1 });
        }
    }
}

/// The runs of set bits in a row.
pub fn runs_of(mut word: u64) -> impl Iterator<Item = std::ops::Range<usize>> {
    std::iter::from_fn(move || {
        let start = (word != 0).then(|| word.trailing_zeros())?;
        let end = start + (word >> start).trailing_ones();
        word &= u64::MAX.checked_shl(end).unwrap_or(0);
        Some(start as usize..end as usize)
    })
}

/// Spans are sorted, and no two in a row touch.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Vec<Span>")]
pub struct Mask(Vec<Span>);

impl FromIterator<Span> for Mask {
    fn from_iter<T: IntoIterator<Item = Span>>(spans: T) -> Self {
        Vec::from_iter(spans).into()
    }
}

impl From<Vec<Span>> for Mask {
    fn from(mut spans: Vec<Span>) -> Self {
        spans.sort_unstable();
        spans.dedup_by(|next, kept| {
            let joins = next.y == kept.y && next.left <= kept.right + 1;
            if joins {
                kept.right = kept.right.max(next.right);
            }
            joins
        });
        Self(spans)
    }
}

impl From<Rect> for Mask {
    fn from(rect: Rect) -> Self {
        Self(rect.spans().collect())
    }
}

impl Mask {
    pub fn of_points(points: impl IntoIterator<Item = Point>) -> Self {
        points.into_iter().map(Span::at).collect()
    }

    pub fn spans(&self) -> &[Span] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(|span| span.width()).sum()
    }

    pub fn bounds(&self) -> Option<Rect> {
        Rect::around(self.0.iter().map(|span| span.rect()))
    }

    pub fn points(&self) -> impl Iterator<Item = Point> + '_ {
        self.0.iter().flat_map(|span| span.rect().points())
    }

    /// The parts of `span` that are in the mask.
    pub fn overlaps(&self, span: Span) -> impl Iterator<Item = Span> + '_ {
        let first = self.0.partition_point(|own| (own.y, own.right) < (span.y, span.left));
        self.0[first..].iter().map_while(move |own| own.clip(span.rect()))
    }

    pub fn contains(&self, at: Point) -> bool {
        self.overlaps(Span::at(at)).next().is_some()
    }

    pub fn shifted(&self, by: Point) -> Mask {
        let shift = |span: &Span| Span { y: span.y + by.y, left: span.left + by.x, right: span.right + by.x };
        Self(self.0.iter().map(shift).collect())
    }

    pub fn clip(&self, rect: Rect) -> Mask {
        Self(self.0.iter().filter_map(|span| span.clip(rect)).collect())
    }

    /// Where the mask lands when `rect` repeats in every direction.
    pub fn wrapped(&self, rect: Rect) -> Mask {
        let laps = |span: &Span| {
            let start = rect.wrap(point(span.left, span.y));
            let lap = |left: i32| Span { y: start.y, left, right: left + span.right - span.left }.clip(rect);
            [lap(start.x), lap(start.x - rect.width())]
        };
        self.0.iter().flat_map(laps).flatten().collect()
    }

    pub fn union(&self, other: &Mask) -> Mask {
        [self.spans(), other.spans()].concat().into()
    }

    pub fn intersect(&self, other: &Mask) -> Mask {
        Self(self.0.iter().flat_map(|span| other.overlaps(*span)).collect())
    }

    pub fn subtract(&self, other: &Mask) -> Mask {
        let mut kept = Vec::new();
        for span in &self.0 {
            let mut left = span.left;
            for hole in other.overlaps(*span) {
                kept.extend(span.cut(left, hole.left - 1));
                left = hole.right + 1;
            }
            kept.extend(span.cut(left, span.right));
        }
        Self(kept)
    }

    /// The pixels outside the mask that share a side with it.
    pub fn fringe(&self) -> Mask {
        let grow = |&Span { y, left, right }: &Span| {
            [
                Span { y: y - 1, left, right },
                Span { y, left: left - 1, right: right + 1 },
                Span { y: y + 1, left, right },
            ]
        };
        self.0.iter().flat_map(grow).collect::<Mask>().subtract(self)
    }

    /// Likewise, and with `corners` also those that share only a corner.
    pub fn halo(&self, corners: bool) -> Mask {
        if !corners {
            return self.fringe();
        }
        let grow = |span: &Span| {
            [-1, 0, 1].map(|y| Span { y: span.y + y, left: span.left - 1, right: span.right + 1 })
        };
        self.0.iter().flat_map(grow).collect::<Mask>().subtract(self)
    }

    /// The pixels of the mask that share a side with the outside.
    pub fn rim(&self) -> Mask {
        self.intersect(&self.fringe().fringe())
    }

    /// The boundary, as lines between pixel corners.
    pub fn edges(&self) -> Vec<(Point, Point)> {
        let sides = self
            .0
            .iter()
            .flat_map(|span| [span.left, span.right + 1].map(|x| (point(x, span.y), point(x, span.y + 1))));
        let mut edges: Vec<_> = sides.collect();
        for (neighbour, below) in [(1, 0), (-1, 1)] {
            let open = self.subtract(&self.shifted(point(0, neighbour)));
            let line =
                |span: &Span| (point(span.left, span.y + below), point(span.right + 1, span.y + below));
            edges.extend(open.0.iter().map(line));
        }
        edges
    }
}
