//! A small, white subsample on which the estimators are tried before the winner sees everything.

use nalgebra::DMatrix;

use super::data::{Data, pick, scattered, slices};
use super::whitening::Whitening;
use crate::kernels::Samples;
use crate::model::{ErrorKind, Result};

/// Samples for each channel. At this many a rough fit is near enough for the outer samples to be the right ones.
const SAMPLES_PER_CHANNEL: usize = 200;
/// The fewest that let the judge tell a sharp bound from a soft one.
const FEWEST: usize = 4096;
/// Trimming rounds. Each uncovers the spikes that larger ones had masked.
const TRIMS: usize = 4;

#[derive(Clone)]
pub struct Pilot {
    pub columns: Vec<Vec<f64>>,
    pub whitening: Whitening,
    pub white: Samples,
}

/// Short data is taken whole, since a second stage would cost more than it saved.
pub fn usual_size(channels: usize, len: usize) -> usize {
    let size = FEWEST.max(SAMPLES_PER_CHANNEL * channels);
    if len <= 3 * size { len } else { size }
}

impl Pilot {
    pub fn draw(data: &Data, size: usize) -> Result<Self> {
        let channels = data.channels();
        let whole = || Self::of(channels.iter().map(|channel| channel.to_vec()).collect());
        let mut pilot =
            if size < data.len() { Self::of(pick(&channels, &scattered(data.len(), size)))? } else { whole()? };
        // A source that is nearly always silent can be missing from a subsample altogether.
        if size < data.len() && pilot.rank() < channels.len() && pilot.rank() < Whitening::new(&channels)?.rank() {
            pilot = whole()?;
        }
        if pilot.rank() == 0 {
            return Err(ErrorKind::Input.because("Every input is constant, so there is nothing to separate."));
        }
        Ok(pilot)
    }

    fn of(columns: Vec<Vec<f64>>) -> Result<Self> {
        let channels = slices(&columns);
        let whitening = Whitening::new(&channels)?;
        let white = whitening.project(&whitening.matrix, &channels);
        Ok(Self { columns, whitening, white })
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

    /// The same without the samples that lie much further out than Gaussian ones ever do. None if there are none,
    /// or if a source goes with them.
    pub fn trimmed(&self) -> Option<Self> {
        let mut trimmed: Option<Self> = None;
        for _ in 0..TRIMS {
            let pilot = trimmed.as_ref().unwrap_or(self);
            let mut distances = vec![0.0; pilot.len()];
            for row in pilot.white.rows() {
                distances.iter_mut().zip(row).for_each(|(distance, z)| *distance += z * z);
            }
            let limit = ((pilot.rank() as f32).sqrt() + 3.5).powi(2);
            let near: Vec<usize> = (0..pilot.len()).filter(|&t| distances[t] < limit).collect();
            let far = pilot.len() - near.len();
            // The far samples of a merely heavy tail bend the covariance too little to matter.
            let weight = distances.iter().filter(|&&distance| distance >= limit).sum::<f32>() / pilot.len() as f32;
            if far == 0 || (trimmed.is_none() && weight < 0.05 * pilot.rank() as f32 && !pilot.has_giant(&distances)) {
                break;
            }
            trimmed = Some(Self::of(pick(&slices(&pilot.columns), &near)).ok()?);
        }
        trimmed.filter(|trimmed| trimmed.rank() >= self.rank())
    }

    /// Whether one sample alone outweighs all the others in a fourth moment.
    fn has_giant(&self, squared_distances: &[f32]) -> bool {
        squared_distances
            .iter()
            .any(|distance| (distance - self.rank() as f32).max(0.0).powi(2) > 3.0 * self.len() as f32)
    }
}
