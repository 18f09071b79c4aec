//! Ellipses and curves, one pixel thick.

use super::{polyline, without_corners};
use crate::geometry::{Mask, Point, Rect, Span, point};

/// A filled ellipse that is symmetric and touches all four sides.
pub fn ellipse(rect: Rect) -> Mask {
    let (width, height) = (f64::from(rect.width()), f64::from(rect.height()));
    // Radii a little under half the size keep small circles round: 3×3 is a plus, not a square.
    let (radius_x, radius_y) = (width / 2.0 - 0.1, height / 2.0 - 0.1);
    let row = |y: i32| {
        let rise = (f64::from(y - rect.top) + 0.5 - height / 2.0).abs();
        let reach = radius_x * (1.0 - (rise / radius_y).powi(2)).max(0.0).sqrt();
        let inset = if rise <= 0.5 { 0 } else { (width / 2.0 - 0.5 - reach).ceil() as i32 };
        let inset = inset.clamp(0, (rect.width() - 1) / 2);
        Span { y, left: rect.left + inset, right: rect.right - inset }
    };
    rect.rows().map(row).collect()
}

pub fn quadratic([start, control, end]: [Point; 3]) -> Vec<Point> {
    let reach = |offset: Point| offset.x.abs().max(offset.y.abs());
    let steps = 4 * reach(control - start).max(reach(end - control)).max(1);
    let sample = |step: i32| {
        let along = f64::from(step) / f64::from(steps);
        // Offsets from the start, so that a curve has one shape wherever it is drawn.
        let mix = |control: i32, end: i32| {
            2.0 * (1.0 - along) * along * f64::from(control) + along * along * f64::from(end)
        };
        let x = mix(control.x - start.x, end.x - start.x);
        let y = mix(control.y - start.y, end.y - start.y);
        // A pixel that the curve only grazes would survive corner removal in place of a nearer one.
        let central = (x - x.round()).abs() + (y - y.round()).abs() <= 0.5;
        central.then(|| start + point(x.round() as i32, y.round() as i32))
    };
    without_corners(polyline(&(0..=steps).filter_map(sample).collect::<Vec<_>>()))
}
