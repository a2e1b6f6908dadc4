use std::ops::Range;

use crate::model::Signals;

/// Where each sample stands along a plot.
pub struct TimeAxis {
    times: Option<Vec<f64>>,
    step: f64,
    length: usize,
}

impl TimeAxis {
    /// The file's own times where they run forwards, else seconds at its sample rate, else sample numbers.
    pub fn new(signals: &Signals) -> Self {
        Self {
            times: signals.times.as_deref().and_then(|times| forwards(times)),
            step: signals.rate.map_or(1.0, f64::recip),
            length: signals.channels.first().map_or(0, |channel| channel.len()),
        }
    }

    /// Whether the axis follows the file's time column.
    pub fn is_timed(&self) -> bool {
        self.times.is_some()
    }

    pub fn at(&self, sample: usize) -> f64 {
        self.times.as_ref().map_or(sample as f64 * self.step, |times| times[sample])
    }

    /// The times of the first and the last sample.
    pub fn extent(&self) -> [f64; 2] {
        [self.at(0), self.at(self.length - 1)]
    }

    /// The samples between two times, and one more at each end so that a line reaches the edges of its plot.
    pub fn samples(&self, from: f64, to: f64) -> Range<usize> {
        let before = |time: f64| match &self.times {
            Some(times) => times.partition_point(|&other| other < time),
            None => (time / self.step).ceil() as usize,
        };
        let start = before(from).saturating_sub(1).min(self.length - 1);
        start..before(to).saturating_add(1).clamp(start + 1, self.length)
    }
}

/// The times with each gap held at the time before it, unless they ever step back.
fn forwards(times: &[f64]) -> Option<Vec<f64>> {
    let mut last = times.iter().copied().find(|time| time.is_finite())?;
    let mut held = Vec::with_capacity(times.len());
    for &time in times {
        if time < last {
            return None;
        }
        last = if time.is_finite() { time } else { last };
        held.push(last);
    }
    (last > held[0]).then_some(held)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;

    fn axis(times: [f64; 5]) -> TimeAxis {
        let channels = vec![Arc::new(vec![0.0; 5])];
        TimeAxis::new(&Signals { names: vec![], channels, rate: None, times: Some(Arc::new(times.to_vec())) })
    }

    #[test]
    fn uneven_times_keep_their_places() {
        let axis = axis([10.0, 11.0, f64::NAN, 50.0, 90.0]);
        assert_eq!(axis.extent(), [10.0, 90.0]);
        assert_eq!(axis.samples(20.0, 30.0), 2..4);
        assert_eq!(axis.samples(-1e300, 1e300), 0..5);
    }

    #[test]
    fn times_that_step_back_give_way_to_sample_numbers() {
        assert_eq!(axis([1.0, 2.0, 3.0, 1.0, 2.0]).extent(), [0.0, 4.0]);
    }
}
