//! Which samples a fit looks at.

use std::borrow::Cow;

use fastrand::Rng;

use crate::kernels::{self, pick};
use crate::model::{ErrorKind, Result};
use crate::slices;

/// With fewer samples than this, or than four for each channel, any matrix fits.
const FEWEST_SAMPLES: usize = 16;

/// Channels with no gaps.
pub struct Data<'a> {
    columns: Vec<Cow<'a, [f64]>>,
    pub mean: Vec<f64>,
    /// Samples left out for a gap in some channel.
    pub gaps: usize,
}

impl<'a> Data<'a> {
    pub fn new(channels: &[&'a [f64]]) -> Result<Self> {
        let n = channels.first().map_or(0, |channel| channel.len());
        let mut data = Self::of(channels.iter().map(|&channel| Cow::Borrowed(channel)).collect(), 0);
        if data.mean.iter().any(|mean| !mean.is_finite()) {
            let whole: Vec<usize> = (0..n).filter(|&t| channels.iter().all(|c| c[t].is_finite())).collect();
            data = Self::of(pick(channels, &whole).into_iter().map(Cow::Owned).collect(), n - whole.len());
        }
        let needed = FEWEST_SAMPLES.max(4 * channels.len());
        if data.len() < needed {
            let (found, k, complete) = (data.len(), channels.len(), if data.gaps > 0 { "complete " } else { "" });
            return Err(ErrorKind::Input.because(format!(
                "Too few rows: {k} channels need at least {needed} {complete}rows, and there are {found}."
            )));
        }
        Ok(data)
    }

    fn of(columns: Vec<Cow<'a, [f64]>>, gaps: usize) -> Self {
        Self { mean: columns.iter().map(|column| kernels::mean(column)).collect(), columns, gaps }
    }

    pub fn len(&self) -> usize {
        self.columns[0].len()
    }

    pub fn channels(&self) -> Vec<&[f64]> {
        slices(&self.columns)
    }

    /// The mean without the samples at these positions, which are in order.
    pub fn mean_without(&self, left_out: &[usize]) -> Vec<f64> {
        if left_out.is_empty() {
            return self.mean.clone();
        }
        let starts = std::iter::once(0).chain(left_out.iter().map(|t| t + 1));
        let runs: Vec<_> = starts.zip(left_out.iter().copied().chain([self.len()])).filter(|(a, b)| a < b).collect();
        let share = |a: usize, b: usize| (b - a) as f64 / (self.len() - left_out.len()) as f64;
        self.columns.iter().map(|c| runs.iter().map(|&(a, b)| kernels::mean(&c[a..b]) * share(a, b)).sum()).collect()
    }
}

/// One position from each of `count` equal stretches, jittered so as not to fall in step with a periodic signal.
pub fn scattered(len: usize, count: usize) -> Vec<usize> {
    if count == len {
        return (0..len).collect();
    }
    let mut jitter = vec![0u16; count];
    Rng::with_seed(0).fill(bytemuck::cast_slice_mut(&mut jitter));
    // In fixed point, with 32 bits after it.
    let stretch = ((len as u64) << 32) / count as u64;
    let (mut positions, mut end) = (vec![0; count], 0);
    for (position, &jitter) in positions.iter_mut().zip(&jitter) {
        let start = end >> 32;
        end += stretch;
        *position = (start + ((((end >> 32) - start) * u64::from(jitter)) >> 16)) as usize;
    }
    positions
}
