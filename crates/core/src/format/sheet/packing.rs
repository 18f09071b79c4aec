//! Packs rectangles into a small one. Each goes as high as it can and then as far left, among the maximal free rectangles
//! (Jylänki, "A Thousand Ways to Pack the Bin"), so rectangles of one size come to lie on a grid.

use crate::geometry::{Rect, point};
use std::cmp::Reverse;

type Size = [i32; 2];
type Corners = Vec<[i32; 2]>;

/// Past this many, the first packing that fits is taken.
const MOST_TO_TIGHTEN: usize = 512;

pub fn largest(sizes: &[Size]) -> Size {
    [0, 1].map(|axis| sizes.iter().map(|size| size[axis]).max().unwrap_or(1))
}

/// How far right and down they reach.
pub fn extent(sizes: &[Size], corners: &[[i32; 2]]) -> Size {
    let ends = sizes.iter().zip(corners).map(|(size, corner)| [corner[0] + size[0], corner[1] + size[1]]);
    largest(&Vec::from_iter(ends))
}

fn area([width, height]: Size) -> i64 {
    i64::from(width) * i64::from(height)
}

/// The bin starts as the largest rectangle, and gains a column and a row of that size in turn until all fit. That is as
/// Aseprite's packed sheets grow, so tightening it gives a sheet that is no wider and no taller than theirs.
pub fn pack(sizes: &[Size], fixed: [Option<i32>; 2], most: Size) -> Option<Corners> {
    let step = largest(sizes);
    let mut bin = [0, 1].map(|axis| fixed[axis].unwrap_or(step[axis].min(most[axis])));
    let mut axis = 0;
    let mut corners = loop {
        match pack_into(sizes, bin) {
            Some(corners) => break corners,
            None if bin == most => return None,
            None => bin[axis] = most[axis].min(bin[axis] + step[axis]),
        }
        axis = 1 - axis;
    };
    for axis in [1, 0].into_iter().filter(|axis| fixed[*axis].is_none() && sizes.len() <= MOST_TO_TIGHTEN) {
        let used = extent(sizes, &corners);
        bin = [0, 1].map(|axis| fixed[axis].unwrap_or(used[axis]));
        let (mut too_small, mut enough) = (step[axis] - 1, used[axis]);
        while enough - too_small > 1 {
            bin[axis] = too_small.midpoint(enough);
            match pack_into(sizes, bin) {
                Some(tighter) => (enough, corners) = (bin[axis], tighter),
                None => too_small = bin[axis],
            }
        }
    }
    Some(corners)
}

/// Tries the largest first, and then the tallest first.
fn pack_into(sizes: &[Size], bin: Size) -> Option<Corners> {
    if bin[0].min(bin[1]) < 1 || sizes.iter().map(|size| area(*size)).sum::<i64>() > area(bin) {
        return None;
    }
    let orders: [fn(Size) -> i64; 2] = [area, |[_, height]| height.into()];
    orders.into_iter().find_map(|key| {
        let mut order = Vec::from_iter(0..sizes.len());
        order.sort_by_key(|index| Reverse(key(sizes[*index])));
        let mut free = vec![Rect::sized(point(0, 0), bin[0], bin[1])];
        let mut corners = vec![[0; 2]; sizes.len()];
        for index in order {
            let [width, height] = sizes[index];
            let fitting = free.iter().filter(|room| room.width() >= width && room.height() >= height);
            let corner = fitting.min_by_key(|room| (room.top, room.left))?.origin();
            take(&mut free, Rect::sized(corner, width, height));
            corners[index] = [corner.x, corner.y];
        }
        Some(corners)
    })
}

/// Replaces each free rectangle that `used` touches by what is left on each of its sides.
fn take(free: &mut Vec<Rect>, used: Rect) {
    let touched = Vec::from_iter(free.extract_if(.., |room| room.intersect(used).is_some()));
    let sides = |room: Rect| {
        [
            Rect { right: used.left - 1, ..room },
            Rect { left: used.right + 1, ..room },
            Rect { bottom: used.top - 1, ..room },
            Rect { top: used.bottom + 1, ..room },
        ]
    };
    let is_there = |rest: &Rect| rest.left <= rest.right && rest.top <= rest.bottom;
    let mut rests = Vec::from_iter(touched.into_iter().flat_map(sides).filter(is_there));
    rests.sort_by_key(|rest| Reverse(rest.area()));
    for rest in rests {
        if !free.iter().any(|room| room.encloses(rest)) {
            free.push(rest);
        }
    }
}
