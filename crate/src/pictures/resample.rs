//! Reading a picture between its pixels.

use nalgebra::{Matrix3, Vector3};
use wide::f32x4;

use super::stored::{Stored, with_values};
use crate::model::Picture;

/// How values between pixels are found.
#[derive(Clone, Copy, PartialEq)]
pub enum Filter {
    /// Quick, and good enough where pixels are too small to see.
    Linear,
    /// Keys's cubic. It blurs little, and what one input loses to blur is left in the sources as an outline.
    Cubic,
}

/// The slope of the cubic at its first zero. Catmull-Rom's -0.5 weakens edges, which shifts the fit; -0.75 overshoots.
const SHARPNESS: f32 = -0.6;

/// Applies a homography to a point.
pub fn project(matrix: &Matrix3<f64>, x: f64, y: f64) -> (f64, f64) {
    let point = matrix * Vector3::new(x, y, 1.0);
    (point.x / point.z, point.y / point.z)
}

/// Applies a homography to many points.
#[inline(never)]
pub fn project_all(matrix: &Matrix3<f64>, points: &mut [(f64, f64)]) {
    let [[a, d, g], [b, e, h], [c, f, i]]: [[f64; 3]; 3] = (*matrix).into();
    for (x, y) in points {
        let scale = 1.0 / (g * *x + h * *y + i);
        (*x, *y) = ((a * *x + b * *y + c) * scale, (d * *x + e * *y + f) * scale);
    }
}

/// Fills `out` with the picture's planes at each of the `points`.
pub fn resample(picture: &Picture, points: &[(f64, f64)], filter: Filter, out: &mut [f32]) {
    with_values!(picture, values => match filter {
        Filter::Linear => filtered::<_, 2>(picture, values, points, out),
        Filter::Cubic => filtered::<_, 4>(picture, values, points, out),
    })
}

/// The weights of the pixels around a point that lies `t` past one of them.
#[inline(always)]
fn weights<const TAPS: usize>(t: f32) -> [f32; 4] {
    let rest = 1.0 - t;
    if TAPS == 2 {
        return [rest, t, 0.0, 0.0];
    }
    let (first, last, step) = (SHARPNESS * t * rest * rest, SHARPNESS * t * t * rest, t * t * (3.0 - 2.0 * t));
    [first, 1.0 - step - last, step - first, last]
}

/// The weighted sum along a row that starts at `line[0]`: in the first lanes for colour, and over all four for grey.
#[inline(always)]
fn along_row<T: Stored, const TAPS: usize>(line: &[T], planes: usize, across: &[f32; 4]) -> f32x4 {
    if planes == 1 {
        return T::vector(line) * f32x4::from_array(*across);
    }
    // A pixel and the red of the next fill one vector.
    let line = &line[..3 * TAPS + 1];
    let sum = T::vector(line) * across[0] + T::vector(&line[3..]) * across[1];
    if TAPS == 2 { sum } else { sum + (T::vector(&line[6..]) * across[2] + T::vector(&line[9..]) * across[3]) }
}

#[inline(never)]
fn filtered<T: Stored, const TAPS: usize>(picture: &Picture, values: &[T], points: &[(f64, f64)], out: &mut [f32]) {
    let Picture { width, height, planes, .. } = *picture;
    let before = TAPS / 2 - 1;
    for (index, &(x, y)) in points.iter().enumerate() {
        let (x, y) = (if x > 0.0 { x } else { 0.0 }, if y > 0.0 { y } else { 0.0 });
        let (column, row) = (x as i32, y as i32);
        let across = weights::<TAPS>((x - f64::from(column)) as f32);
        let down = weights::<TAPS>((y - f64::from(row)) as f32);
        let (column, row) = (column as usize, row as usize);
        let mut sum = f32x4::ZERO;
        if column < before || row < before || column + 4 >= width || row + 4 >= height {
            // At the rim, the outermost pixels stand in for those beyond.
            for tap in 0..TAPS * TAPS {
                let line = (row + tap / TAPS).saturating_sub(before).min(height - 1) * width;
                let at = (line + (column + tap % TAPS).saturating_sub(before).min(width - 1)) * planes;
                let plane = |plane: usize| if plane < planes { values[at + plane].value() } else { 0.0 };
                sum += f32x4::from_array([plane(0), plane(1), plane(2), 0.0]) * (across[tap % TAPS] * down[tap / TAPS]);
            }
        } else {
            let mut at = ((row - before) * width + column - before) * planes;
            for down in &down[..TAPS] {
                sum += along_row::<T, TAPS>(&values[at..], planes, &across) * *down;
                at += width * planes;
            }
        }
        let [red, green, blue, fourth] = sum.to_array();
        if planes == 1 {
            out[index] = (red + green) + (blue + fourth);
        } else {
            (out[3 * index], out[3 * index + 1], out[3 * index + 2]) = (red, green, blue);
        }
    }
}
