//! Uncorrelated coordinates of unit variance, as many as the inputs really have.

use nalgebra::{DMatrix, DVector};

use super::rounding::rounding_variance;
use crate::kernels::{self, Samples};
use crate::model::{ErrorKind, Result};

/// Eigenvalues of the correlation matrix below this share of the largest are lost in double precision.
const ARITHMETIC_FLOOR: f64 = 1e-14;
/// A direction with less than this many times the variance of the rounding holds nothing else.
const ROUNDING_MARGIN: f64 = 1.8;
/// Rounding that is more of a channel's variance than this is not rounding: the channel is a few exact levels.
const COARSEST_ROUNDING: f64 = 0.01;

/// Why there are fewer coordinates than inputs. Inputs are numbered from 0.
#[derive(Clone, Debug, PartialEq)]
pub enum Redundancy {
    Constant(usize),
    /// The second is the first again, apart from unit and offset.
    Copy(usize, usize),
    /// One of these follows from the others.
    Dependent(Vec<usize>),
}

#[derive(Clone, Debug)]
pub struct Whitening {
    pub mean: Vec<f64>,
    pub covariance: DMatrix<f64>,
    /// R x K, where R is the rank. The coordinates do not depend on the order, units or offsets of the inputs.
    pub matrix: DMatrix<f64>,
    pub redundancies: Vec<Redundancy>,
}

impl Whitening {
    /// From channels with no gaps. A weak direction is kept unless it is no more than rounding.
    pub fn new(channels: &[&[f64]]) -> Result<Self> {
        let k = channels.len();
        let (mean, covariance) = kernels::moments(channels);
        let too_large = || ErrorKind::Input.because("The values are too large to compute with: rescale them.");
        if !covariance.sum().is_finite() {
            return Err(too_large());
        }
        let varies = |i: usize| covariance[(i, i)] > (f64::EPSILON * mean[i]).powi(2).max(f64::MIN_POSITIVE);
        let live: Vec<usize> = (0..k).filter(|&i| varies(i)).collect();
        let mut redundancies: Vec<_> = (0..k).filter(|&i| !varies(i)).map(Redundancy::Constant).collect();
        if live.is_empty() {
            let matrix = DMatrix::zeros(0, k);
            return Ok(Self { mean: mean.as_slice().to_vec(), covariance, matrix, redundancies });
        }
        let deviation = |a: usize| covariance[(live[a], live[a])].sqrt();
        let correlation = DMatrix::from_fn(live.len(), live.len(), |a, b| {
            covariance[(live[a], live[b])] / deviation(a) / deviation(b)
        });
        let eigen = correlation.clone().try_symmetric_eigen(f64::EPSILON, 100 * k).ok_or_else(too_large)?;

        let suspect = eigen.eigenvalues.min() < ROUNDING_MARGIN * COARSEST_ROUNDING;
        let rounding = DVector::from_fn(live.len(), |a, _| {
            let share = if suspect { rounding_variance(channels[live[a]]) / deviation(a).powi(2) } else { 0.0 };
            let offset = (f64::EPSILON * mean[live[a]] / deviation(a)).powi(2) / 12.0;
            if share < COARSEST_ROUNDING { share.max(offset) } else { 0.0 }
        });
        let floor = |rounding: f64| ROUNDING_MARGIN * rounding + ARITHMETIC_FLOOR * eigen.eigenvalues.max();
        let (kept, dropped): (Vec<usize>, Vec<usize>) =
            kernels::ascending(eigen.eigenvalues.iter().map(|value| -value)).into_iter().partition(|&e| {
                eigen.eigenvalues[e] > floor(eigen.eigenvectors.column(e).map(|v| v * v).dot(&rounding))
            });

        let copied = |a: usize, b: usize| {
            !dropped.is_empty() && 1.0 - correlation[(a, b)].abs() <= 2.0 * floor((rounding[a] + rounding[b]) / 2.0)
        };
        let copies: Vec<_> = (0..live.len()).filter_map(|b| Some(((0..b).find(|&a| copied(a, b))?, b))).collect();
        redundancies.extend(copies.iter().map(|&(a, b)| Redundancy::Copy(live[a], live[b])));
        if dropped.len() > copies.len() {
            let involved = |&a: &usize| dropped.iter().any(|&e| eigen.eigenvectors[(a, e)].abs() > 0.02);
            redundancies.push(Redundancy::Dependent((0..live.len()).filter(involved).map(|a| live[a]).collect()));
        }

        let mut matrix = DMatrix::zeros(kept.len(), k);
        for (r, &e) in kept.iter().enumerate() {
            for (a, &i) in live.iter().enumerate() {
                matrix[(r, i)] = eigen.eigenvectors[(a, e)] / (eigen.eigenvalues[e].sqrt() * deviation(a));
            }
        }
        let mut whitening = Self { mean: mean.as_slice().to_vec(), covariance, matrix, redundancies };
        whitening.settle_signs(channels);
        Ok(whitening)
    }

    pub fn rank(&self) -> usize {
        self.matrix.nrows()
    }

    /// `weights x (channels - mean)`, for weights that give outputs of about unit variance.
    pub fn project(&self, weights: &DMatrix<f64>, channels: &[&[f64]]) -> Samples {
        let deviations = self.covariance.diagonal().map(f64::sqrt);
        kernels::project(weights, &self.mean, deviations.as_slice(), channels)
    }

    /// An eigenvector's sign is an accident of the input order. The first samples settle it instead.
    fn settle_signs(&mut self, channels: &[&[f64]]) {
        let first = DVector::from_fn(channels.len(), |i, _| {
            kernels::mean(&channels[i][..channels[i].len().min(3)]) - self.mean[i]
        });
        let coordinates = &self.matrix * first;
        for (mut row, coordinate) in self.matrix.row_iter_mut().zip(&coordinates) {
            row *= coordinate.signum();
        }
    }
}
