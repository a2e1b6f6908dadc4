use std::f64::consts::TAU;

use fastrand::Rng;
use serde::{Deserialize, Serialize};

use crate::estimators::densities::{Density, gaussian};

/// A kind of generated signal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
pub enum Shape {
    Sine,
    Square,
    Sawtooth,
    Heartbeat,
    Uniform,
    Linear,
    Triangular,
    VShape,
    BiUniform,
    /// No bounds and heavy tails: the case in which Vrins, Lee and Verleysen expect their method to fail.
    Laplace,
    Gaussian,
}

/// The P, Q, R, S and T waves of a heartbeat: place in the cycle, width and height.
const HEARTBEAT: [[f64; 3]; 5] =
    [[0.18, 0.03, 0.14], [0.35, 0.01, -0.14], [0.38, 0.012, 1.0], [0.41, 0.012, -0.26], [0.66, 0.05, 0.3]];

impl Shape {
    /// `length` samples of zero mean and unit variance. Only the waves have a `period`, which is in samples.
    pub(super) fn generate(self, length: usize, period: f64, rng: &mut Rng) -> Vec<f64> {
        let start = rng.f64();
        standardised((0..length).map(|at| self.value((start + at as f64 / period).fract(), rng)).collect())
    }

    fn value(self, phase: f64, rng: &mut Rng) -> f64 {
        let wave = |[place, width, height]: &[f64; 3]| height * (-0.5 * ((phase - place) / width).powi(2)).exp();
        match self {
            Self::Sine => (TAU * phase).sin(),
            Self::Square => f64::from(phase < 0.5),
            Self::Sawtooth => phase,
            Self::Heartbeat => HEARTBEAT.iter().map(wave).sum(),
            Self::Uniform => Density::Uniform.draw(rng),
            Self::Linear => Density::Linear.draw(rng),
            Self::Triangular => Density::Triangular.draw(rng),
            Self::VShape => Density::VShape.draw(rng),
            Self::BiUniform => Density::BiUniform.draw(rng),
            Self::Laplace => ((1.0 - rng.f64()) / (1.0 - rng.f64())).ln(),
            Self::Gaussian => gaussian(rng),
        }
    }
}

pub(super) fn standardised(mut values: Vec<f64>) -> Vec<f64> {
    let (mean, deviation) = mean_and_deviation(&values);
    values.iter_mut().for_each(|value| *value = (*value - mean) / deviation);
    values
}

pub(super) fn mean_and_deviation(values: &[f64]) -> (f64, f64) {
    let (mean, covariance) = crate::kernels::moments(&[values]);
    (mean[0], covariance[0].sqrt())
}
