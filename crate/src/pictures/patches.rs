//! How alike the outputs of a separation are, patch by patch.

use nalgebra::DMatrix;

use crate::estimators::pairs;
use crate::kernels::{Samples, dot};

/// Blocks along the side of a patch: enough edges for a correlation, few enough that one layer often rules it.
pub(super) const PATCH: usize = 4;
/// Edges inside a patch.
const PATCH_EDGES: usize = 2 * PATCH * (PATCH - 1);

/// The edges of small patches, patch after patch.
pub struct Patches(pub(super) Samples);

/// Two outputs in one patch: the power of each and their product, where the mean power over the patches is 1.
struct Overlap(f32, f32, f32);

/// From the numbers of two outputs, and their patches.
type Measure<'a> = &'a dyn Fn((usize, usize), &[Overlap]) -> f32;

impl Overlap {
    /// The squared correlation. An output with less than the share `faint` of the other's power counts for little.
    fn squared(&self, faint: f32) -> f32 {
        let Self(a, b, both) = self;
        both * both / ((a + faint * b) * (b + faint * a))
    }

    /// Quiet patches hold mostly noise, which all the outputs share. Those from the power `busy` count in full.
    fn weight(&self, busy: f32) -> f32 {
        (0.5 * (self.0 + self.1) / busy).min(1.0)
    }
}

impl Patches {
    /// For each pair of outputs, how much their edges have in common: the mean of `-ln(1 - r^2)` over the busy
    /// patches, where `r` is the correlation within a patch. Unrelated photographs give about 0.1.
    /// The local gain of an input cancels out, so tone responses can be compared by it.
    pub fn likeness(&self, unmixing: &DMatrix<f64>) -> DMatrix<f64> {
        /// The most that one patch can count for, as a squared correlation.
        const CEILING: f32 = 0.96;
        self.for_pairs(unmixing, &|_, patches| {
            let (mut shared, mut total) = (0.0, f32::MIN_POSITIVE);
            for patch in patches {
                let (squared, weight) = (patch.squared(3e-4), patch.weight(1.0));
                if squared.is_finite() {
                    shared -= weight * libm::logf(1.0 - CEILING * squared.min(1.0));
                    total += weight;
                }
            }
            shared / total
        })
    }

    /// For each pair of outputs, the share of the patches that shows a layer common to both, beyond chance.
    /// Chance makes them alike as often as opposite, and noise has a sign that is known, so only the other one counts.
    pub fn shared_layers(&self, unmixing: &DMatrix<f64>) -> DMatrix<f64> {
        let of_noise = unmixing * unmixing.transpose();
        self.for_pairs(unmixing, &|pair, patches| {
            let (mut excess, mut variance, mut total) = (0.0, 0.0, f32::MIN_POSITIVE);
            for patch in patches {
                let weight = patch.weight(0.1);
                total += weight;
                if patch.squared(0.01) > 0.5 {
                    excess -= weight * (patch.2 * of_noise[pair] as f32).signum();
                    variance += weight * weight;
                }
            }
            (excess - 2.0 * f32::sqrt(variance)) / total
        })
    }

    fn for_pairs(&self, unmixing: &DMatrix<f64>, measure: Measure) -> DMatrix<f64> {
        let outputs = self.0.mixed(unmixing);
        let products = |i: usize, j: usize| -> Vec<f32> {
            let patches = |i: usize| outputs.row(i).chunks_exact(PATCH_EDGES);
            patches(i).zip(patches(j)).map(|(a, b)| dot(a, b)).collect()
        };
        let powers: Vec<Vec<f32>> = (0..outputs.channels()).map(|i| products(i, i)).collect();
        let means: Vec<f32> = powers.iter().map(|power| power.iter().sum::<f32>() / power.len() as f32).collect();
        let mut found = DMatrix::zeros(powers.len(), powers.len());
        for (i, j) in pairs(powers.len()) {
            let overlap = |((a, b), both): ((&f32, &f32), f32)| {
                Overlap(a / means[i], b / means[j], both / means[i].sqrt() / means[j].sqrt())
            };
            let patches: Vec<_> = powers[i].iter().zip(&powers[j]).zip(products(i, j)).map(overlap).collect();
            found[(i, j)] = f64::from(measure((i, j), &patches));
            found[(j, i)] = found[(i, j)];
        }
        found
    }
}
