//! Whether the inputs were never mixed: the fit is the identity, to within its own error.

use nalgebra::DMatrix;

use super::data::{Data, scattered};
use super::draft::Draft;
use crate::estimators::ladder::is_fine;
use crate::estimators::{pairs, unit_rows};

/// A leak that is too large to be put down to chance, however few the samples.
const PLAIN_LEAK: f64 = 0.2;
/// A leak that is too small to matter, however certain.
const TRIFLE: f64 = 5e-4;
/// One in this many unmixed inputs is taken for mixed, and gets a matrix that is the identity but for its error.
/// A larger number would leave more real, small leaks in place.
const ODDS: f64 = 200.0;
/// A leak that does little harm if it stays, and so needs twice the evidence. No fit is quite as good as the test assumes.
const SLIGHT: f64 = 0.012;
/// At a sharp bound the error shrinks as 1 / N, with long tails. A slight leak of up to this many times 1 / N is no evidence.
const AT_A_BOUND: f64 = 24.0;

/// For each of the draft's outputs, the input that it is; or None if the inputs are mixed.
/// `unmixing` is square, with its rows in the draft's order.
pub fn inputs_as_they_are(draft: &Draft, unmixing: &DMatrix<f64>, data: &Data) -> Option<Vec<usize>> {
    let (k, shapes) = (unmixing.nrows(), &draft.best.evidence.shapes);
    let covariance = &draft.pilot.whitening.covariance;
    let deviation = |j: usize| covariance[(j, j)].sqrt();
    let weights = unit_rows(DMatrix::from_fn(k, k, |i, j| unmixing[(i, j)] * deviation(j)));

    // Noise outputs are any rotation of the noise inputs, so they take the inputs that the others leave.
    let mut inputs: Vec<Option<usize>> =
        (0..k).map(|i| (!shapes[i].noise).then(|| weights.row(i).transpose().iamax())).collect();
    let mut spare = (0..k).filter(|j| !inputs.contains(&Some(*j))).collect::<Vec<_>>();
    if spare.len() != draft.best.evidence.noise_count() {
        return None;
    }
    let inputs: Vec<usize> = inputs.iter_mut().map(|input| input.or_else(|| spare.pop())).collect::<Option<_>>()?;
    let several = draft.best.evidence.noise_count() > 1;
    let leak = |i: usize, j: usize| weights[(i, inputs[j])] / weights[(i, inputs[i])];
    let correlation =
        |i: usize, j: usize| covariance[(inputs[i], inputs[j])] / deviation(inputs[i]) / deviation(inputs[j]);
    if (0..k).any(|i| !shapes[i].noise && (0..k).any(|j| j != i && leak(i, j).abs() > PLAIN_LEAK)) {
        return None;
    }

    let clean = |i: usize| shapes[i].bounded && is_fine(draft.best.solution.m[i], k);
    let information: Vec<f64> =
        (0..k).map(|i| shapes[i].information((2 * k).max(if clean(i) { 6 } else { 12 }))).collect();
    let memory = autocorrelations(data, &draft.pilot.whitening.mean);
    // Waveforms are not random, so their error follows no such law, and it is a little larger.
    let trifle = if shapes.iter().any(|shape| shape.repeats) { 4.0 * TRIFLE } else { TRIFLE };
    let unresolved = (AT_A_BOUND / data.len() as f64).min(SLIGHT);
    let limit = 2.0 * (ODDS * (k * (k - 1) / 2) as f64).ln();
    let by_chance = |(i, j): (usize, usize)| {
        let shared = (memory[inputs[i]] * memory[inputs[j]]).clamp(0.0, 0.999);
        let independent = (1.0 - shared) / (1.0 + shared);
        if several && (shapes[i].noise || shapes[j].noise) {
            let correlation = correlation(i, j).abs();
            return correlation < PLAIN_LEAK / 2.0
                && correlation.powi(2) * independent * (draft.pilot.len() as f64) < limit;
        }
        // Wald's statistic, with the 2 x 2 block of the Fisher information that couples the two leaks.
        let [a, b] = [leak(i, j), leak(j, i)].map(|leak| if leak.abs() < unresolved { 0.0 } else { leak });
        let distance = information[i] * a * a + information[j] * b * b + 2.0 * a * b;
        let size = a.abs().max(b.abs());
        // A waveform that keeps returning to its bounds pins the fit down, however slowly it moves.
        let pinned =
            [(i, j), (j, i)].iter().any(|&(i, j)| shapes[i].repeats && (shapes[j].repeats || shapes[j].bounded));
        let weight = match size {
            ..SLIGHT => independent / 2.0,
            _ if pinned => 1.0,
            _ => independent,
        };
        size < trifle || distance * weight * (data.len() as f64) < limit
    };
    pairs(k).all(by_chance).then_some(inputs)
}

/// Each input's correlation with its own next sample.
fn autocorrelations(data: &Data, mean: &[f64]) -> Vec<f64> {
    let positions = scattered(data.len() - 1, 4000.min(data.len() - 1));
    let of = |(channel, mean): (&&[f64], &f64)| {
        let product =
            |lag: usize| positions.iter().map(|&t| (channel[t] - mean) * (channel[t + lag] - mean)).sum::<f64>();
        product(1) / product(0).max(f64::MIN_POSITIVE)
    };
    data.channels().iter().zip(mean).map(of).collect()
}
