//! The three-way merge of one picture.

use crate::compare::fields::pick;
use crate::document::{Cel, Image};
use crate::geometry::{Mask, point};

/// Art of fewer pixels than this is not said to have moved: erasing a dot and drawing another is no move.
const LEAST_MOVED: usize = 8;

#[derive(Clone)]
pub struct MergedPixels {
    /// With ours where both painted.
    pub shown: Cel,
    /// With theirs there.
    pub theirs: Cel,
    pub disputed: Mask,
}

impl MergedPixels {
    pub fn agreed(cel: &Cel) -> Self {
        Self { shown: cel.clone(), theirs: cel.clone(), disputed: Mask::default() }
    }

    /// For two versions whose pixels do not correspond.
    pub fn either(ours: &Cel, theirs: &Cel) -> Self {
        let whole = |cel: &Cel| cel.bounds().map(Mask::from).unwrap_or_default();
        Self { shown: ours.clone(), theirs: theirs.clone(), disputed: whole(ours).union(&whole(theirs)) }
    }

    pub fn of(cels @ [base, ours, theirs]: [&Cel; 3]) -> Self {
        if let Some(cel) = pick(cels) {
            return Self::agreed(cel);
        }
        // What the other side painted belongs where the art was, and would be left behind.
        if is_displaced(base, ours) || is_displaced(base, theirs) {
            return Self::either(ours, theirs);
        }
        let (by_us, by_them) = (base.difference(ours), base.difference(theirs));
        let with_theirs = |mask: &Mask| {
            let mut cel = ours.clone();
            cel.copy_from(theirs, mask);
            cel.tidy();
            cel
        };
        let disputed = by_us.intersect(&by_them).intersect(&ours.difference(theirs));
        Self { shown: with_theirs(&by_them.subtract(&by_us)), theirs: with_theirs(&by_them), disputed }
    }
}

/// Whether a cel is another one moved, flipped or turned by quarters.
fn is_displaced(old: &Cel, new: &Cel) -> bool {
    let Some((from, to)) = old.bounds().zip(new.bounds()) else { return false };
    let count = old.count_painted(from);
    if count < LEAST_MOVED || count != new.count_painted(to) {
        return false;
    }
    let (old, new): (Image, Image) = (old.image(from), new.image(to));
    (0..8).any(|symmetry: u8| {
        let [flip_x, flip_y, transposed] = [1, 2, 4].map(|bit| symmetry & bit != 0);
        let size = if transposed { [to.height(), to.width()] } else { [to.width(), to.height()] };
        size == [from.width(), from.height()]
            && from.points().all(|at| {
                let x = if flip_x { from.right - at.x } else { at.x - from.left };
                let y = if flip_y { from.bottom - at.y } else { at.y - from.top };
                old.pixel(at) == new.pixel(to.origin() + if transposed { point(y, x) } else { point(x, y) })
            })
    })
}
