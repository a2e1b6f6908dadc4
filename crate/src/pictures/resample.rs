//! Reading a picture between its pixels.

use nalgebra::Matrix3;
use wide::f32x4;

use super::stored::{Stored, with_values};
use crate::model::Picture;

/// How values between pixels are found.
#[derive(Clone, Copy, PartialEq)]
pub enum Filter {
    /// Quick, and good enough where pixels are too small to see.
    Linear,
    /// Catmull-Rom. It blurs little, and what one input loses to blur is left in the sources as an outline.
    Cubic,
}

/// Applies a homography to a point.
#[inline(always)]
pub fn project(matrix: &Matrix3<f64>, x: f64, y: f64) -> (f64, f64) {
    let row = |i: usize| matrix[(i, 0)] * x + matrix[(i, 1)] * y + matrix[(i, 2)];
    let scale = 1.0 / row(2);
    (row(0) * scale, row(1) * scale)
}

/// Fills `out` with the picture's planes at each of the `points`, which are asked for by number.
pub fn resample(picture: &Picture, points: impl Fn(usize) -> (f64, f64), filter: Filter, out: &mut [f32]) {
    with_values!(picture, values => match filter {
        Filter::Linear => filtered::<_, 2>(picture, values, &points, out, |t| [1.0 - t, t, 0.0, 0.0]),
        Filter::Cubic => filtered::<_, 4>(picture, values, &points, out, |t| {
            let (rest, half) = (1.0 - t, 0.5 * t * (1.0 - t));
            [-half * rest, rest + half * (2.0 - 3.0 * t), t + half * (3.0 * t - 1.0), -half * t]
        }),
    })
}

#[inline(never)]
fn filtered<T: Stored, const TAPS: usize>(
    picture: &Picture,
    values: &[T],
    points: &impl Fn(usize) -> (f64, f64),
    out: &mut [f32],
    weights: impl Fn(f32) -> [f32; 4],
) {
    let Picture { width, height, planes, .. } = *picture;
    let before = TAPS / 2 - 1;
    for (index, out) in out.chunks_exact_mut(planes).enumerate() {
        let (x, y) = points(index);
        let (x, y) = (if x > 0.0 { x } else { 0.0 }, if y > 0.0 { y } else { 0.0 });
        let (column, row) = (x as i32, y as i32);
        let (across, down) = (weights((x - f64::from(column)) as f32), weights((y - f64::from(row)) as f32));
        let (column, row) = (column as usize, row as usize);
        let mut sum = f32x4::ZERO;
        if column < before || row < before || column + 4 >= width || row + 4 >= height {
            // At the rim, the outermost pixels stand in for those beyond.
            for tap in 0..TAPS * TAPS {
                let line = (row + tap / TAPS).saturating_sub(before).min(height - 1) * width;
                let at = (line + (column + tap % TAPS).saturating_sub(before).min(width - 1)) * planes;
                let plane = |plane: usize| values[at + plane * (planes / 3)].value();
                sum += f32x4::from_array([plane(0), plane(1), plane(2), 0.0]) * (across[tap % TAPS] * down[tap / TAPS]);
            }
        } else if planes == 3 {
            // A pixel and the red of the next fill one vector.
            for (step, down) in down[..TAPS].iter().enumerate() {
                let line = &values[((row + step - before) * width + column - before) * 3..][..3 * TAPS + 1];
                let tap = |tap: usize| T::vector(&line[3 * tap..]) * across[tap];
                sum += if TAPS == 4 { (tap(0) + tap(1)) + (tap(2) + tap(3)) } else { tap(0) + tap(1) } * *down;
            }
        } else {
            for (step, down) in down[..TAPS].iter().enumerate() {
                sum += T::vector(&values[(row + step - before) * width + column - before..]) * *down;
            }
            sum = f32x4::splat((sum * f32x4::from_array(across)).reduce_add());
        }
        match (out, sum.to_array()) {
            ([red, green, blue], sum) => (*red, *green, *blue) = (sum[0], sum[1], sum[2]),
            (grey, sum) => grey[0] = sum[0],
        }
    }
}
