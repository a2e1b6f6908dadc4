//! The values of m that a fit of the range goes through.

use crate::kernels::Samples;

/// The ratio of m on one rung to m on the next. A larger one saves rungs, but starts each further from its minimum.
pub(super) const RUNG: usize = 3;

/// Where on the ladder to begin, and where to end.
#[derive(Clone, Debug)]
pub struct Ladder {
    /// The first m of each output.
    pub first: Vec<usize>,
    /// How many ranks the error of the starting rows moves a sample by, at each output's ends.
    pub blur: Vec<f64>,
    /// The m to end on. If None, each output's is chosen from the data.
    pub last: Option<usize>,
    /// Whether a fit on more samples will go on from this one, which then needs no polish.
    pub provisional: bool,
}

impl Ladder {
    /// From a start that is only as good as any fit on `samples` that ignores the bounds.
    pub fn from_rough(samples: &Samples, outputs: usize, last: Option<usize>) -> Self {
        let blur = ((samples.channels() * samples.len()) as f64 / 12.0).sqrt();
        let first = (32 + 2 * blur as usize).min(samples.len() / 10).max(1);
        Self { first: vec![first; outputs], blur: vec![blur; outputs], last, provisional: false }
    }

    /// From a start that is already near, where a large m could only lead away. The first is `least` or more.
    pub fn from_near(samples: &Samples, outputs: usize, least: usize, last: Option<usize>) -> Self {
        let channels = samples.channels();
        let first = last.unwrap_or((RUNG.pow(3) * finest_m(channels).max(2)).max(least).min(samples.len() / 10));
        Self { first: vec![first; outputs], blur: vec![2.0 * blur(channels, first); outputs], last, provisional: false }
    }

    /// From a fit of all outputs that ended on these m.
    pub fn from_fit(fitted: &[usize], last: Option<usize>) -> Self {
        let k = fitted.len();
        // An output that went to the foot of the ladder will go further with more samples.
        let first = fitted.iter().map(|&m| if is_fine(m, k) { provisional_m(k) } else { m }).collect();
        Self { first, blur: fitted.iter().map(|&m| blur(k, m)).collect(), last, provisional: false }
    }

    /// The same start, on `ratio` times as many samples.
    pub fn scaled(mut self, ratio: f64) -> Self {
        self.first.iter_mut().for_each(|m| *m = (*m as f64 * ratio) as usize);
        self.blur.iter_mut().for_each(|blur| *blur *= ratio);
        self
    }
}

/// A row has K - 1 weights with which to bend its bounds round the samples. Below this m it only does more of that.
pub(super) fn finest_m(channels: usize) -> usize {
    (channels / 4).max(1)
}

/// The finest m that is worth handing on to a fit on more samples.
pub(super) fn provisional_m(channels: usize) -> usize {
    2 * finest_m(channels).max(2)
}

/// Whether an output that ended on this m has clean bounds.
pub fn is_fine(m: usize, channels: usize) -> bool {
    m <= RUNG * provisional_m(channels)
}

/// How many ranks the error of a fit at this m moves a sample by.
pub(super) fn blur(channels: usize, m: usize) -> f64 {
    ((channels * m.max(channels)) as f64 / 2.0).sqrt()
}
