//! The judge: what a set of outputs says about the matrix that made them, without knowing the truth.

use nalgebra::DMatrix;

use super::shape::{Shape, standardise};
use crate::kernels::{Samples, dot};

/// A correlation between the values or sizes of two outputs that is too weak to mean a poor separation.
const WEAK_DEPENDENCE: f64 = 0.035;
/// Stretches of the data that must agree on a dependence. Slow signals correlate by chance, but not in every one.
const STRETCHES: usize = 16;
/// How many standard errors, by the scatter between stretches, a dependence must stand out by.
const AGREEMENT: f64 = 4.0;
/// The strongest pairs that are put to that test.
const SUSPECTS: usize = 24;
/// How far into each corner of their box two dependent outputs must reach, where 2 is all the way.
/// A third source cuts two corners off.
const CORNER: f32 = 1.7;
/// The share at each end that is clipped, so that a few far samples cannot fake or hide a dependence.
const CLIPPED: f64 = 0.02;

pub struct Evidence {
    pub shapes: Vec<Shape>,
    /// Pairs of outputs that still depend on one another.
    pub dependent: Vec<(usize, usize)>,
    /// Whether the outputs fill a box with sharp sides. Then the matrix is right, even for dependent sources.
    pub boxed: bool,
    /// The deviation of each output.
    pub deviations: Vec<f64>,
}

impl Evidence {
    /// `rows` are weights on the white samples, which are in time order.
    pub fn gather(white: &Samples, rows: &DMatrix<f64>) -> Self {
        let mut outputs = white.mixed(rows).into_rows();
        let deviations = outputs.iter_mut().map(|output| standardise(output)).collect();
        let shapes: Vec<Shape> = outputs.iter().map(|output| Shape::of(output, white.channels())).collect();
        let dependent = dependent_pairs(&outputs, &shapes);
        let boxed = shapes.iter().all(|shape| shape.bounded)
            && dependent.iter().all(|&(i, j)| fill_corners([&outputs[i], &outputs[j]], [&shapes[i], &shapes[j]]));
        Self { shapes, dependent, boxed, deviations }
    }

    /// The mutual information of the outputs, up to a constant of the samples. `unmixing` is square.
    pub fn mutual_information(&self, rows: &DMatrix<f64>) -> f64 {
        let entropies =
            self.shapes.iter().zip(&self.deviations).map(|(shape, deviation)| shape.entropy() + deviation.ln());
        entropies.sum::<f64>() - rows.clone().lu().u().diagonal().map(|pivot| pivot.abs().ln()).sum()
    }

    pub fn noise_count(&self) -> usize {
        self.shapes.iter().filter(|shape| shape.noise).count()
    }

    /// Whether there is nothing to suggest that another fit would do better.
    pub fn is_convincing(&self) -> bool {
        self.boxed || (self.dependent.is_empty() && self.noise_count() < 2)
    }

    /// For each output that is not noise, the share of its power that chance leaves in it from the others
    /// (the Cramér-Rao bound), when the fit saw `ratio` times as many samples as the judge.
    pub fn expected_leaks(&self, ratio: f64) -> Vec<f64> {
        let information: Vec<f64> = self.shapes.iter().map(|shape| shape.information(20)).collect();
        let leak = |i: usize, j: usize| {
            // More of the same slow swings are no more evidence.
            let samples = |shape: &Shape| shape.effective * if shape.is_white() { ratio } else { 1.0 };
            let samples = samples(&self.shapes[i]).max(samples(&self.shapes[j]));
            information[j] / (samples * (information[i] * information[j] - 1.0).max(1e-6))
        };
        let outputs = 0..self.shapes.len();
        let total = |i: usize| {
            if self.shapes[i].noise { 0.0 } else { outputs.clone().filter(|&j| j != i).map(|j| leak(i, j)).sum() }
        };
        outputs.clone().map(total).collect()
    }
}

/// Correlates the clipped value and the square of each output with those of every other.
fn dependent_pairs(outputs: &[Vec<f32>], shapes: &[Shape]) -> Vec<(usize, usize)> {
    let mut features = Vec::new();
    for (output, shape) in outputs.iter().zip(shapes) {
        let (low, high) = (shape.quantile(CLIPPED), shape.quantile(1.0 - CLIPPED));
        let mut value: Vec<f32> = output.iter().map(|y| y.clamp(low, high)).collect();
        standardise(&mut value);
        let mut size: Vec<f32> = value.iter().map(|y| y * y).collect();
        // The size of a two-level signal never varies, and what standardising would blow up is only its error.
        if standardise(&mut size) < 0.1 {
            size.fill(0.0);
        }
        features.extend([value, size]);
    }
    let features = Samples::new(features);
    let (count, n) = (features.channels(), features.len());
    let correlations = features.cross(&features);
    // Chance passes this about once in a thousand fits, however many pairs there are.
    let threshold = (2.0 * (200.0 * (count * count) as f64).ln() / n as f64).sqrt().max(WEAK_DEPENDENCE);
    let mut suspects: Vec<(usize, usize)> = (0..count).flat_map(|b| (0..b / 2 * 2).map(move |a| (a, b))).collect();
    suspects.retain(|&pair| correlations[pair].abs() > threshold);
    suspects.sort_by(|&a, &b| correlations[b].abs().total_cmp(&correlations[a].abs()));
    suspects.truncate(SUSPECTS);
    suspects.retain(|&(a, b)| {
        let stretches = features.row(a).chunks_exact(n / STRETCHES).zip(features.row(b).chunks_exact(n / STRETCHES));
        let scatter = stretches
            .map(|(a_part, b_part)| f64::from(dot(a_part, b_part)) / a_part.len() as f64 - correlations[(a, b)]);
        let error = (scatter.map(|d| d * d).sum::<f64>() / (STRETCHES * (STRETCHES - 1)) as f64).sqrt();
        correlations[(a, b)].abs() > AGREEMENT * error
    });
    let mut pairs: Vec<_> = suspects.into_iter().map(|(a, b)| (a / 2, b / 2)).collect();
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}

fn fill_corners(outputs: [&[f32]; 2], shapes: [&Shape; 2]) -> bool {
    let [(low_a, high_a), (low_b, high_b)] = shapes.map(|shape| (shape.quantile(0.001), shape.quantile(0.999)));
    let mut reached = [false; 4];
    for (a, b) in outputs[0].iter().zip(outputs[1]) {
        let (a, b) = (2.0 * (a - low_a) / (high_a - low_a) - 1.0, 2.0 * (b - low_b) / (high_b - low_b) - 1.0);
        reached[2 * usize::from(a > 0.0) + usize::from(b > 0.0)] |= a.abs() + b.abs() > CORNER;
    }
    reached == [true; 4]
}
