//! Reading a picture between its pixels.

use nalgebra::Matrix3;
use wide::f32x4;

use super::scene::Columns;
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

/// Fills `out` with the picture's planes at the points to which `matrix` takes the columns of row `y`.
pub fn resample(
    picture: &Picture,
    matrix: &Matrix3<f64>,
    y: usize,
    columns: &Columns,
    filter: Filter,
    out: &mut [f32],
) {
    let points = |index: usize| project(matrix, columns.get(index) as f64, y as f64);
    with_values!(picture, values => match filter {
        Filter::Linear => filtered(picture, values, &points, out, |t| [1.0 - t, t]),
        Filter::Cubic => filtered(picture, values, &points, out, |t| {
            let (rest, half) = (1.0 - t, 0.5 * t * (1.0 - t));
            [-half * rest, rest + half * (2.0 - 3.0 * t), t + half * (3.0 * t - 1.0), -half * t]
        }),
    })
}

fn filtered<T: Stored, const TAPS: usize>(
    picture: &Picture,
    values: &[T],
    points: &impl Fn(usize) -> (f64, f64),
    out: &mut [f32],
    weights: impl Fn(f32) -> [f32; TAPS],
) {
    let Picture { width, height, planes, .. } = *picture;
    let before = TAPS / 2 - 1;
    for (index, out) in out.chunks_exact_mut(planes).enumerate() {
        let (x, y) = points(index);
        let (column, row) = (x as usize, y as usize);
        let (across, down) = (weights((x - column as f64) as f32), weights((y - row as f64) as f32));
        let mut sum = f32x4::ZERO;
        if planes == 3 && column >= before && row >= before && column + TAPS < width && row + TAPS < height {
            // A pixel and the red of the next fill one vector.
            for (step, down) in down.into_iter().enumerate() {
                let line = &values[((row + step - before) * width + column - before) * 3..][..3 * TAPS + 1];
                for (tap, across) in across.into_iter().enumerate() {
                    sum +=
                        f32x4::from_array(std::array::from_fn(|lane| line[3 * tap + lane].value())) * (across * down);
                }
            }
        } else {
            for (step, down) in down.into_iter().enumerate() {
                let line = (row + step).saturating_sub(before).min(height - 1) * width;
                for (tap, across) in across.into_iter().enumerate() {
                    let at = (line + (column + tap).saturating_sub(before).min(width - 1)) * planes;
                    let pixel = [0, planes / 3, 2 * (planes / 3), 0].map(|plane| values[at + plane].value());
                    sum += f32x4::from_array(pixel) * (across * down);
                }
            }
        }
        match (out, sum.to_array()) {
            ([red, green, blue], sum) => (*red, *green, *blue) = (sum[0], sum[1], sum[2]),
            (grey, sum) => grey[0] = sum[0],
        }
    }
}
