//! Seeded mixtures whose mixing is known. The examples use them too.
#![allow(dead_code)]

use fastrand::Rng;
use minrange::estimators::densities::{Density, gaussian};
use minrange::estimators::scores::sir;
use minrange::estimators::start::random_rotation;
use minrange::model::{matrix, rows};
use minrange::separation::whitening::Whitening;
use minrange::{Method, Model, Options};
use nalgebra::{DMatrix, DVector};

pub type Rows = Vec<Vec<f64>>;

pub struct Known {
    pub channels: Rows,
    /// For sources of unit variance.
    pub mixing: DMatrix<f64>,
}

pub fn uniform(rng: &mut Rng) -> f64 {
    Density::Uniform.draw(rng)
}

pub fn exponential(rng: &mut Rng) -> f64 {
    -(1.0 - rng.f64()).ln()
}

pub fn draw(k: usize, n: usize, seed: u64, mut one: impl FnMut(&mut Rng) -> f64) -> Rows {
    // Neighbouring seeds give related streams, until they are forked.
    let mut rng = Rng::with_seed(seed).fork();
    (0..k).map(|_| (0..n).map(|_| one(&mut rng)).collect()).collect()
}

pub fn five_densities(n: usize, rng: &mut Rng) -> Rows {
    Density::ALL.iter().map(|density| (0..n).map(|_| density.draw(rng)).collect()).collect()
}

pub fn method(method: Method) -> Options {
    Options { method, ..Options::default() }
}

pub fn of<const R: usize, const C: usize>(rows: [[f64; C]; R]) -> DMatrix<f64> {
    DMatrix::from_row_slice(R, C, rows.as_flattened())
}

pub fn slices(rows: &Rows) -> Vec<&[f64]> {
    rows.iter().map(Vec::as_slice).collect()
}

impl Known {
    pub fn with(mixing: DMatrix<f64>, sources: &Rows) -> Self {
        let mut sources = matrix(sources);
        for mut source in sources.row_iter_mut() {
            let (mean, deviation) = (source.mean(), source.variance().sqrt());
            source.apply(|value| *value = (*value - mean) / deviation);
        }
        Self { channels: rows(&(&mixing * sources)), mixing }
    }

    /// Mixed by a random matrix of this condition number.
    pub fn conditioned(sources: &Rows, condition: f64, seed: u64) -> Self {
        let k = sources.len();
        let gains = DVector::from_fn(k, |i, _| condition.powf(i as f64 / (k - 1) as f64));
        Self::with(
            random_rotation(k, 100 + seed) * DMatrix::from_diagonal(&gains) * random_rotation(k, 200 + seed),
            sources,
        )
    }

    pub fn mixed(sources: &Rows) -> Self {
        Self::conditioned(sources, 3.0, 1)
    }

    /// One trial of the paper's Table II: five densities, weights uniform on (0, 1), and noise of this deviation
    /// on the whitened mixtures.
    pub fn paper_trial(n: usize, noise: f64, seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let (sources, mixing) = (matrix(&five_densities(n, &mut rng)), DMatrix::from_fn(5, 5, |_, _| rng.f64()));
        let mixing = Whitening::new(&slices(&rows(&(&mixing * &sources)))).unwrap().matrix * mixing;
        Self { channels: rows(&(&mixing * sources).map(|value| value + noise * gaussian(&mut rng))), mixing }
    }

    /// Changes each value, given its channel and position.
    pub fn spoiled(mut self, mut change: impl FnMut(usize, usize, f64) -> f64) -> Self {
        for (k, channel) in self.channels.iter_mut().enumerate() {
            channel.iter_mut().enumerate().for_each(|(t, value)| *value = change(k, t, *value));
        }
        self
    }

    pub fn fit(&self, options: &Options) -> Model {
        minrange::fit(&self.channels, options).unwrap()
    }

    pub fn auto(&self) -> Model {
        self.fit(&Options::default())
    }

    pub fn global(&self, model: &Model) -> DMatrix<f64> {
        model.unmixing_matrix() * &self.mixing
    }

    /// The mixtures themselves score under 10 dB.
    pub fn sir(&self, model: &Model) -> f64 {
        sir(&self.global(model))
    }

    #[track_caller]
    pub fn assert_separated(&self, model: &Model, decibels: f64) {
        assert!(sir(&self.mixing) < decibels - 10.0, "the mixtures would pass as they are");
        assert!(self.sir(model) > decibels, "{:.1} dB, by {model:?}", self.sir(model));
        assert_eq!(model.verdict.level, minrange::Level::Good, "{:?}", model.verdict.reasons);
    }
}
