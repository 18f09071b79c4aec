//! Where along one axis a picture's lines of pixels say that its grid lies.

use crate::color::Color;
use crate::document::Image;
use crate::geometry::point;

/// Positions are counted in halves of a pixel.
pub const BINS_PER_PIXEL: f32 = 2.0;
const MOST_LINES: i32 = 384;
/// In levels. A smaller step is noise, and a larger one counts no more.
const LEAST_STEP: f32 = 5.0;
const FULL_STEP: f32 = 60.0;

/// What marks the grid.
#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    /// The steepest change, which is between two cells.
    Edge,
    /// The sharpest bend. Linear smoothing leaves no edge, but bends in the middle of each cell.
    Bend,
}

/// Lightness, two differences of colour, and alpha. Colour counts less, since JPEG keeps it more coarsely.
type Signal = [f32; 4];

fn signal(color: Color) -> Signal {
    let [red, green, blue, alpha] = color.channels().map(f32::from);
    let light = 0.299 * red + 0.587 * green + 0.114 * blue;
    let share = alpha / 255.0;
    [light * share, (blue - light) * share * 0.3, (red - light) * share * 0.3, alpha * 0.5]
}

fn length(signal: Signal) -> f32 {
    signal.iter().map(|part| part * part).sum::<f32>().sqrt()
}

/// For each mark, the votes in each bin along an axis.
pub fn votes(image: &Image, axis: usize) -> [Vec<f32>; 2] {
    let sides = [image.bounds.width(), image.bounds.height()];
    let (along, across) = (sides[axis], sides[1 - axis]);
    let mut votes = [(); 2].map(|()| vec![0.0; (along as f32 * BINS_PER_PIXEL) as usize + 2]);
    for line in (0..across).step_by(((across + MOST_LINES - 1) / MOST_LINES) as usize) {
        let at =
            |step: i32| image.bounds.origin() + if axis == 0 { point(step, line) } else { point(line, step) };
        let row = Vec::from_iter((0..along).map(|step| signal(image.pixel(at(step)))));
        let steps =
            row.windows(2).map(|pair| length(std::array::from_fn(|part| pair[1][part] - pair[0][part])));
        add_peaks(&mut votes[Mark::Edge as usize], &Vec::from_iter(steps), 1.0, 1.0);
        let bends = row.windows(3).map(|three| {
            length(std::array::from_fn(|part| three[0][part] - 2.0 * three[1][part] + three[2][part]))
        });
        add_peaks(&mut votes[Mark::Bend as usize], &Vec::from_iter(bends), 1.5, 2.5);
    }
    votes
}

/// The first of the strengths is at `start`.
fn add_peaks(votes: &mut [f32], strengths: &[f32], start: f32, gain: f32) {
    for (index, three) in strengths.windows(3).enumerate() {
        let [before, peak, after] = [three[0], three[1], three[2]];
        if peak * gain >= LEAST_STEP && peak > before && peak >= after {
            let floor = before.min(after);
            let shift = (after - before) / ((peak - floor) + (after - before).abs());
            let bin = (start + index as f32 + 1.0 + shift) * BINS_PER_PIXEL;
            let weight = ((peak - floor) * gain).min(FULL_STEP);
            votes[bin as usize] += weight * (1.0 - bin.fract());
            votes[bin as usize + 1] += weight * bin.fract();
        }
    }
}
