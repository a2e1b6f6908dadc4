//! Phase correlation of two square tiles: how well they match at every shift.

use std::f32::consts::PI;

use rustfft::algorithm::Radix4;
use rustfft::num_complex::Complex32;
use rustfft::{Fft, FftDirection};

/// Squared frequency, in cycles a pixel, at which the weight falls by e. Higher sees fainter leaks but less rotation.
const BANDWIDTH: f32 = 0.07;
/// Frequencies weaker than this share of the mean are mostly noise, and are not raised to full weight.
const FAINT: f32 = 0.002;

/// The match at each shift, in units of its deviation by chance. Zero shift is in the middle.
#[derive(Clone)]
pub struct Surface {
    pub side: usize,
    pub values: Vec<f32>,
}

/// A summit of a surface.
#[derive(Clone, Copy, Debug, Default)]
pub struct Peak {
    pub x: f64,
    pub y: f64,
    pub height: f32,
}

impl Surface {
    pub fn flat(side: usize) -> Self {
        Surface { side, values: vec![0.0; side * side] }
    }

    /// Adds `other`, with its shift (x, y) brought to zero.
    pub fn add(&mut self, other: &Surface, (x, y): (isize, isize)) {
        let side = self.side as isize;
        let (first, count) = ((-x).max(0), side - x.abs());
        for row in ((-y).max(0)..side.min(side - y)).filter(|_| count > 0) {
            let from = &other.values[((row + y) * side + first + x) as usize..][..count as usize];
            self.values[(row * side + first) as usize..].iter_mut().zip(from).for_each(|(sum, value)| *sum += value);
        }
    }

    /// Scales the values to a deviation of 1, leaving out the peaks, which are not chance.
    pub fn standardise(&mut self) {
        let mean_size = self.values.iter().map(|value| value.abs()).sum::<f32>() / self.values.len() as f32;
        let scale = (2.0 / PI).sqrt() / mean_size.max(f32::MIN_POSITIVE);
        self.values.iter_mut().for_each(|value| *value *= scale);
    }

    /// The highest point within `reach` of zero shift, to a fraction of a pixel.
    pub fn peak(&self, reach: usize) -> Peak {
        let (side, middle) = (self.side, self.side / 2);
        let span = middle - reach.min(middle - 2)..=middle + reach.min(middle - 2);
        let mut best = middle * side + middle;
        for row in span.clone() {
            for at in row * side + span.start()..=row * side + span.end() {
                if self.values[at] > self.values[best] {
                    best = at;
                }
            }
        }
        let height = self.values[best];
        // The weights make a peak a Gaussian, whose logarithm is a parabola.
        let nudge = |stride: usize| {
            let fall = |at: usize| libm::log(f64::from((height / self.values[at].max(0.05 * height)).max(1.0)));
            let (before, after) = (fall(best - stride), fall(best + stride));
            0.5 * (before - after) / (before + after + 1e-9)
        };
        let (x, y) = ((best % side) as f64 - middle as f64, (best / side) as f64 - middle as f64);
        Peak { x: x + nudge(1), y: y + nudge(side), height }
    }

    /// The most by which a shift of `least` or more matches better than its opposite.
    /// Mixtures of layers that stay put give a symmetric surface, whatever the layers are.
    pub fn lopsidedness(&self, least: usize) -> f32 {
        let (side, middle) = (self.side, self.side / 2);
        let shifts = (1..side).flat_map(|y| (1..side).map(move |x| (x, y)));
        let far = shifts.filter(|(x, y)| x.abs_diff(middle).max(y.abs_diff(middle)) >= least);
        far.map(|(x, y)| self.values[y * side + x] - self.values[(side - y) * side + side - x].abs())
            .fold(0.0, f32::max)
    }
}

pub struct Correlator {
    pub side: usize,
    fft: Radix4<f32>,
    window: Vec<f32>,
    weights: Vec<f32>,
}

impl Correlator {
    /// `side` is a power of two.
    pub fn new(side: usize) -> Self {
        let table = |along: &dyn Fn(f32) -> f32| {
            let line: Vec<f32> = (0..side).map(|i| along(i as f32)).collect();
            line.iter().flat_map(|down| line.iter().map(move |across| down * across)).collect()
        };
        let length = side as f32;
        let window = table(&|i| libm::sinf(PI * (i + 0.5) / length));
        // The alternating sign moves zero shift to the middle.
        let weights =
            table(&|i| (1.0 - 2.0 * (i % 2.0)) * libm::expf(-(i.min(length - i) / length).powi(2) / BANDWIDTH));
        Correlator { side, fft: Radix4::new(side, FftDirection::Forward), window, weights }
    }

    /// Peaks at the shift by which `moving` is ahead of `fixed`. None if either is blank.
    pub fn correlate(&self, fixed: &[f32], moving: &[f32]) -> Option<Surface> {
        let side = self.side;
        let (fixed, moving) = (self.windowed(fixed)?, self.windowed(moving)?);
        // Both tiles are real, so one complex transform holds the two spectra.
        let both = self.transform(fixed.iter().zip(&moving).map(|(re, im)| Complex32::new(*re, *im)).collect());
        let mut cross = Vec::with_capacity(side * side);
        for (y, row) in both.chunks_exact(side).enumerate() {
            let opposite_row = &both[((side - y) & (side - 1)) * side..][..side];
            cross.extend(row.iter().enumerate().map(|(x, here)| {
                let opposite = opposite_row[(side - x) & (side - 1)].conj();
                (here + opposite) * (here - opposite).conj() * Complex32::I
            }));
        }
        let sizes: Vec<f32> = cross.iter().map(|value| value.norm_sqr().sqrt()).collect();
        let floor = FAINT * (sizes.iter().map(|size| size.sqrt()).sum::<f32>() / sizes.len() as f32).powi(2);
        for ((value, size), weight) in cross.iter_mut().zip(sizes).zip(&self.weights) {
            *value *= weight / (size + floor + f32::MIN_POSITIVE);
        }
        let mut surface = Surface { side, values: self.transform(cross).iter().map(|value| value.re).collect() };
        surface.standardise();
        Some(surface)
    }

    fn windowed(&self, tile: &[f32]) -> Option<Vec<f32>> {
        let level = crate::kernels::dot(tile, &self.window) / self.window.iter().sum::<f32>();
        let mut tile: Vec<f32> =
            tile.iter().zip(&self.window).map(|(value, weight)| (value - level) * weight).collect();
        let size = crate::kernels::dot(&tile, &tile).sqrt();
        tile.iter_mut().for_each(|value| *value /= size);
        (size > 1e-4 * level.abs() * self.side as f32 / 16.0 && size.is_finite()).then_some(tile)
    }

    /// The two-dimensional transform, transposed. Taking it twice puts the axes back.
    fn transform(&self, mut values: Vec<Complex32>) -> Vec<Complex32> {
        self.fft.process(&mut values);
        let mut turned = vec![Complex32::ZERO; values.len()];
        for (x, row) in turned.chunks_exact_mut(self.side).enumerate() {
            row.iter_mut().zip(values.chunks_exact(self.side)).for_each(|(out, from)| *out = from[x]);
        }
        self.fft.process(&mut turned);
        turned
    }
}
