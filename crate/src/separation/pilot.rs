//! A small, white subsample on which the estimators are tried before the winner sees everything.

use nalgebra::DMatrix;

use super::data::{Data, scattered};
use super::whitening::Whitening;
use crate::kernels::{Samples, pick};
use crate::model::{ErrorKind, Result};
use crate::slices;

/// Samples for each channel. At this many a rough fit is near enough for the outer samples to be the right ones.
/// Past 80 channels the rough fit needs more for each, or it never finds the sources.
const SAMPLES_PER_CHANNEL: usize = 200;
/// The fewest that let the judge tell a sharp bound from a soft one.
const FEWEST: usize = 4096;

pub struct Pilot {
    /// Where in the data each sample is from, in order.
    pub positions: Vec<usize>,
    columns: Vec<Vec<f64>>,
    pub whitening: Whitening,
    pub white: Samples,
}

/// Short data is taken whole, since a second stage would cost more than it saved.
pub fn usual_size(channels: usize, len: usize) -> usize {
    let size = FEWEST.max(channels * SAMPLES_PER_CHANNEL.max(5 * channels / 2));
    if len <= (3 * FEWEST).max(3 * size / 2) { len } else { size }
}

impl Pilot {
    pub fn draw(data: &Data, size: usize) -> Result<Self> {
        let channels = data.channels();

        let mut pilot = Self::of(&channels, &scattered(data.len(), size))?;
        // A source that is nearly always silent can be missing from a subsample altogether.
        if size < data.len() && pilot.rank() < channels.len() && pilot.rank() < Whitening::new(&channels)?.rank() {
            pilot = Self::of(&channels, &scattered(data.len(), data.len()))?;
        }
        if pilot.rank() == 0 {
            return Err(ErrorKind::Input.because("Every input is constant, so there is nothing to separate."));
        }
        Ok(pilot)
    }

    fn of(channels: &[&[f64]], positions: &[usize]) -> Result<Self> {
        let columns = pick(channels, positions);
        let channels = slices(&columns);
        let whitening = Whitening::new(&channels)?;
        let white = whitening.project(&whitening.matrix, &channels);
        Ok(Self { positions: positions.to_vec(), columns, whitening, white })
    }

    pub fn len(&self) -> usize {
        self.columns[0].len()
    }

    pub fn rank(&self) -> usize {
        self.whitening.rank()
    }

    /// Rows of weights on the white coordinates, as weights on the inputs.
    pub fn on_inputs(&self, rows: &DMatrix<f64>) -> DMatrix<f64> {
        rows * &self.whitening.matrix
    }

    /// The reverse of `on_inputs`.
    pub fn on_white(&self, unmixing: &DMatrix<f64>) -> DMatrix<f64> {
        unmixing * &self.whitening.covariance * self.whitening.matrix.transpose()
    }

    /// The pilot of these of its samples.
    pub fn only(&self, kept: &[usize]) -> Result<Self> {
        Self::of(&slices(&self.columns), kept)
            .map(|pilot| Self { positions: kept.iter().map(|&t| self.positions[t]).collect(), ..pilot })
    }
}
