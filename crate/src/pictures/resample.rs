//! Reading a picture between its pixels.

use nalgebra::{Matrix3, Vector3};
use wide::f32x4;

use super::stored::{Stored, with_values};
use crate::model::Picture;

/// The slope of the cubic at its first zero. Catmull-Rom's -0.5 weakens edges, which shifts the fit; -0.75 overshoots.
const SHARPNESS: f32 = -0.6;
/// Keys's cubic: the weights of four pixels, for a point that lies `t` past the second, as coefficients of 1, t, t² and
/// t³. It blurs little, and what one input loses to blur is left in the sources as an outline.
const CUBIC: [[f32; 4]; 4] = [
    [0.0, 1.0, 0.0, 0.0],
    [SHARPNESS, 0.0, -SHARPNESS, 0.0],
    [-2.0 * SHARPNESS, -3.0 - SHARPNESS, 3.0 + 2.0 * SHARPNESS, SHARPNESS],
    [SHARPNESS, 2.0 + SHARPNESS, -2.0 - SHARPNESS, -SHARPNESS],
];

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
pub fn resample(picture: &Picture, points: &[(f64, f64)], out: &mut [f32]) {
    // An engine builds a constant vector anew at each use, and keeps one that it cannot see.
    let cubic = std::hint::black_box(CUBIC.map(f32x4::from_array));
    with_values!(picture, values => filtered(picture, values, points, cubic, out))
}

/// The pixel at or before a position, and the weights of the four around it.
#[inline(always)]
fn taps(position: f64, [c0, c1, c2, c3]: [f32x4; 4]) -> (usize, f32x4) {
    // Adding this leaves the position in fixed point in the low bits, which is far quicker than converting it.
    const FIXED_POINT: f64 = (1u64 << 36) as f64;
    let bits = (if position > 0.0 { position + FIXED_POINT } else { FIXED_POINT }).to_bits();
    let t = f32x4::splat(f32::from(bits as u16) / 65536.0);
    ((bits >> 16) as usize & 0x3fff_ffff, ((c3 * t + c2) * t + c1) * t + c0)
}

#[inline(never)]
fn filtered<T: Stored>(picture: &Picture, values: &[T], points: &[(f64, f64)], cubic: [f32x4; 4], out: &mut [f32]) {
    let Picture { width, height, planes, .. } = *picture;
    let mut rim = Vec::new();
    for (&(x, y), out) in points.iter().zip(out.chunks_exact_mut(planes)) {
        let ((column, across), (row, down)) = (taps(x, cubic), taps(y, cubic));
        let (block, stride) = if column > 0 && row > 0 && column + 3 <= width && row + 3 <= height {
            (&values[((row - 1) * width + column - 1) * planes..], width * planes)
        } else {
            gather_at_the_rim(picture, values, (column, row), &mut rim);
            (&rim[..], 4 * planes)
        };
        if let [red, green, blue] = out {
            let ([a, b, c], across) = (blended::<T, 3>(block, stride, down), across.to_array());
            // The twelve values are four pixels, each of which is brought to the first lanes.
            let pixels = [a, [a[3], b[0], b[1], b[2]], [b[2], b[3], c[0], c[1]], [c[1], c[2], c[3], c[3]]];
            let term = |pixel: usize| f32x4::from_array(pixels[pixel]) * across[pixel];
            [*red, *green, *blue, _] = ((term(0) + term(1)) + (term(2) + term(3))).to_array();
        } else {
            out[0] = (f32x4::from_array(blended::<T, 1>(block, stride, down)[0]) * across).reduce_add();
        }
    }
}

/// The weighted sum of four rows, `stride` apart, in their first N runs of four values.
#[inline(always)]
fn blended<T: Stored, const N: usize>(block: &[T], stride: usize, weights: f32x4) -> [[f32; 4]; N] {
    let mut sums = [f32x4::ZERO; N];
    for (row, weight) in weights.to_array().into_iter().enumerate() {
        for (sum, &[a, b, c, d]) in sums.iter_mut().zip(block[row * stride..][..4 * N].as_chunks().0) {
            let term = f32x4::from_array([a.value(), b.value(), c.value(), d.value()]) * weight;
            *sum = if row == 0 { term } else { *sum + term };
        }
    }
    sums.map(f32x4::to_array)
}

/// The four rows of four pixels around one, where the outermost pixels stand in for those beyond.
#[inline(never)]
fn gather_at_the_rim<T: Copy>(picture: &Picture, values: &[T], (column, row): (usize, usize), block: &mut Vec<T>) {
    let Picture { width, height, planes, .. } = *picture;
    block.clear();
    for tap in 0..16 {
        let line = (row + tap / 4).saturating_sub(1).min(height - 1) * width;
        let at = (line + (column + tap % 4).saturating_sub(1).min(width - 1)) * planes;
        block.extend_from_slice(&values[at..at + planes]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{PictureMeta, Pixels};

    /// Keys's formula, at a distance from a pixel.
    fn weight(distance: f64) -> f64 {
        let (a, d) = (f64::from(SHARPNESS), distance.abs());
        if d < 1.0 { ((a + 2.0) * d - (a + 3.0)) * d * d + 1.0 } else { a * (((d - 5.0) * d + 8.0) * d - 4.0) }
    }

    #[test]
    fn every_point_follows_the_formula_up_to_the_rim() {
        let mut rng = fastrand::Rng::with_seed(0);
        for planes in [1, 3].repeat(40) {
            let (width, height) = (rng.usize(1..9), rng.usize(1..9));
            let values: Vec<u8> = (0..width * height * planes).map(|_| rng.u8(..)).collect();
            let pixels = Pixels::U8(values.clone());
            let picture = Picture { width, height, planes, pixels, alpha: None, meta: PictureMeta::default() };
            let points: Vec<_> = (0..30).map(|_| (rng.f64() * width as f64, rng.f64() * height as f64)).collect();
            let mut found = vec![0.0; points.len() * planes];
            resample(&picture, &points, &mut found);
            for (index, found) in found.into_iter().enumerate() {
                let (x, y) = points[index / planes];
                let term = |tap: usize| {
                    let (column, row) = (x.floor() - 1.0 + (tap % 4) as f64, y.floor() - 1.0 + (tap / 4) as f64);
                    let pixel = (row as usize).min(height - 1) * width + (column as usize).min(width - 1);
                    f64::from(values[pixel * planes + index % planes]) * weight(column - x) * weight(row - y)
                };
                assert!((f64::from(found) - (0..16).map(term).sum::<f64>()).abs() < 0.01);
            }
        }
    }
}
