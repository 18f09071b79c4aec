//! Finds how one cel's art was turned to give another's.

use crate::color::Color;
use crate::document::Image;
use crate::geometry::{Point, Position, point};

const MOST_SAMPLES: usize = 1500;
const COARSE_STEP: i32 = 3;
/// A turn must match this much more of the art than no turn does. A pose that was redrawn a little has not turned.
const GAIN: f64 = 0.12;
/// Turns that match within this much of each other are as good, and the smallest is taken.
const TIE: f64 = 0.02;

pub struct Pose {
    pub image: Image,
    /// The mean of its painted pixels.
    pub centroid: Position,
    /// Some of those, from the centroid.
    samples: Vec<(Position, Color)>,
}

pub fn turned([x, y]: Position, degrees: f64) -> Position {
    let (sine, cosine) = degrees.to_radians().sin_cos();
    [x * cosine - y * sine, x * sine + y * cosine]
}

impl Pose {
    /// The image must have a painted pixel.
    pub fn of(image: Image) -> Self {
        let painted = image.painted();
        let sum =
            painted.points().map(Point::centre).fold([0.0; 2], |sum, at| [sum[0] + at[0], sum[1] + at[1]]);
        let centroid = sum.map(|sum| sum / painted.count() as f64);
        let sample =
            |at: Point| ([at.centre()[0] - centroid[0], at.centre()[1] - centroid[1]], image.pixel(at));
        let samples =
            painted.points().step_by(painted.count().div_ceil(MOST_SAMPLES).max(1)).map(sample).collect();
        Self { image, centroid, samples }
    }

    /// The share of its pixels that land on their own colour in the other. One that lands beside it counts half.
    fn likeness(&self, other: &Pose, degrees: i32) -> f64 {
        let score = |(offset, color): &(Position, Color)| {
            let [x, y] = turned(*offset, degrees.into());
            let at = Point::under([other.centroid[0] + x, other.centroid[1] + y]);
            let has = |step: Point| other.image.pixel(at + step) == *color;
            match () {
                () if has(point(0, 0)) => 1.0,
                () if [point(1, 0), point(-1, 0), point(0, 1), point(0, -1)].into_iter().any(has) => 0.5,
                () => 0.0,
            }
        };
        self.samples.iter().map(score).sum::<f64>() / self.samples.len() as f64
    }

    /// Degrees clockwise, from -180 to 180.
    pub fn turn_to(&self, other: &Pose) -> f64 {
        let scored = |degrees: i32| (degrees, self.likeness(other, degrees) + other.likeness(self, -degrees));
        let coarse = Vec::from_iter((-180..=180).step_by(COARSE_STEP as usize).map(scored));
        let most = coarse.iter().map(|(_, score)| *score).fold(0.0, f64::max);
        if most < scored(0).1 + 2.0 * GAIN {
            return 0.0;
        }
        let good = coarse.iter().filter(|(_, score)| *score >= most - 2.0 * TIE);
        let near =
            good.map(|(degrees, _)| *degrees).min_by_key(|degrees| (degrees.abs(), -degrees)).unwrap_or(0);
        let fine = (near - 2 * COARSE_STEP..=near + 2 * COARSE_STEP).map(scored);
        fine.max_by(|one, other| one.1.total_cmp(&other.1)).map_or(near, |(degrees, _)| degrees).into()
    }
}
