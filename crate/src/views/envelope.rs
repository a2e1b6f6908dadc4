//! Traces for any span of a signal, at a cost set by the screen's width and not by the span's length.

use std::ops::Range;

use wide::f32x4;

/// Entries summarised by one entry of the next level. Larger saves memory, and reads more at each end of a span.
const FAN: usize = 32;

/// The least and greatest value of every block of a signal, at block sizes `FAN`, `FAN`², and so on.
pub struct Envelope {
    values: Vec<f32>,
    /// Taken off before rounding to single precision, so that a small signal on a large offset keeps its shape.
    offset: f64,
    levels: Vec<Level>,
}

struct Level {
    lows: Vec<f32>,
    highs: Vec<f32>,
}

impl Envelope {
    pub fn new<T: Copy + Into<f64>>(signal: &[T]) -> Self {
        let offset = signal.iter().map(|&value| value.into()).find(|value| value.is_finite()).unwrap_or(0.0);
        let values: Vec<f32> = signal.iter().map(|&value| (value.into() - offset) as f32).collect();
        let mut levels: Vec<Level> = Vec::new();
        loop {
            let (lows, highs) = levels.last().map_or((&values, &values), |level| (&level.lows, &level.highs));
            if lows.len() <= FAN {
                return Self { values, offset, levels };
            }
            let (lows, highs) = lows.chunks(FAN).zip(highs.chunks(FAN)).map(|(a, b)| extremes(a, b)).unzip();
            levels.push(Level { lows, highs });
        }
    }

    /// Two values for each interval between `stops`: its least and its greatest sample, or NaN where it is all gaps.
    pub fn trace(&self, stops: &[usize]) -> Vec<f64> {
        let mut trace: Vec<f64> = Vec::with_capacity(2 * stops.len());
        for pair in stops.windows(2) {
            let (low, high) = self.within(0, pair[0]..pair[1]);
            let (low, high) = (f64::from(low) + self.offset, f64::from(high) + self.offset);
            // Going first to the nearer extreme keeps a falling line from being drawn as a saw.
            let falling = trace.last().is_some_and(|&last| 2.0 * last > low + high);
            trace.extend(match () {
                () if low > high => [f64::NAN; 2],
                () if falling => [high, low],
                () => [low, high],
            });
        }
        trace
    }

    fn within(&self, depth: usize, span: Range<usize>) -> (f32, f32) {
        let (lows, highs) = match depth.checked_sub(1) {
            Some(level) => (&self.levels[level].lows, &self.levels[level].highs),
            None => (&self.values, &self.values),
        };
        let scan = |part: Range<usize>| extremes(&lows[part.clone()], &highs[part]);
        let blocks = span.start.div_ceil(FAN)..span.end / FAN;
        if depth == self.levels.len() || blocks.is_empty() {
            return scan(span);
        }
        let (head, tail) = (scan(span.start..blocks.start * FAN), scan(blocks.end * FAN..span.end));
        let middle = self.within(depth + 1, blocks);
        (head.0.min(middle.0).min(tail.0), head.1.max(middle.1).max(tail.1))
    }
}

/// Cuts `span` into `columns` intervals, or into single samples where it has fewer than that.
pub fn stops(span: Range<usize>, columns: usize) -> Vec<usize> {
    let count = span.len().min(columns).max(1) as u64;
    (0..=count).map(|stop| span.start + (stop * span.len() as u64 / count) as usize).collect()
}

/// The least of `lows` and the greatest of `highs`. Gaps are passed over, as no comparison with them holds.
fn extremes(lows: &[f32], highs: &[f32]) -> (f32, f32) {
    let (mut low, mut high) = (f32x4::splat(f32::INFINITY), f32x4::splat(f32::NEG_INFINITY));
    let ((low_lanes, low_rest), (high_lanes, high_rest)) = (lows.as_chunks::<4>(), highs.as_chunks::<4>());
    for (&a, &b) in low_lanes.iter().zip(high_lanes) {
        let (a, b) = (f32x4::from_array(a), f32x4::from_array(b));
        low = a.simd_lt(low).select(a, low);
        high = b.simd_gt(high).select(b, high);
    }
    (
        low.as_array().iter().chain(low_rest).copied().fold(f32::INFINITY, f32::min),
        high.as_array().iter().chain(high_rest).copied().fold(f32::NEG_INFINITY, f32::max),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_column_holds_the_extremes_of_its_samples() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut signal: Vec<f64> = (0..100_003).map(|_| 6e8 + f64::from(rng.i32(-9999..9999))).collect();
        signal.iter_mut().step_by(7).for_each(|value| *value = f64::NAN);
        let envelope = Envelope::new(&signal);
        for _ in 0..200 {
            let start = rng.usize(..signal.len() - 100);
            let stops = stops(start..rng.usize(start + 100..=signal.len()), rng.usize(1..40));
            for (pair, drawn) in stops.windows(2).zip(envelope.trace(&stops).chunks(2)) {
                let samples = signal[pair[0]..pair[1]].iter().copied();
                assert_eq!(drawn[0].min(drawn[1]), samples.clone().fold(f64::NAN, f64::min));
                assert_eq!(drawn[0].max(drawn[1]), samples.fold(f64::NAN, f64::max));
            }
        }
    }

    #[test]
    fn a_short_span_is_drawn_sample_by_sample_with_its_gaps() {
        let trace = Envelope::new(&[1.0, f64::NAN, 3.0]).trace(&stops(0..3, 800));
        assert_eq!(format!("{trace:?}"), "[1.0, 1.0, NaN, NaN, 3.0, 3.0]");
    }
}
