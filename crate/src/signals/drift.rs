//! Slow drift: how much there is, where it ends and the signal begins, and the filter that removes it.

use crate::kernels::{dot, mean};

/// Shorter signals have no room for both a filter and something slower than it.
pub const SHORTEST: usize = 200;
/// What stays put over one of this many stretches of the signal is slow.
const STRETCHES: usize = 32;
/// The filter's window over the time scale at which the signal is quietest. A longer one lets drift through, and a
/// shorter one blurs the bounds of the sources.
const WINDOW_PER_SCALE: usize = 4;
/// The shortest time scale considered, in samples.
const FINEST_SCALE: usize = 8;

/// The share of a centred signal's variance that is slow, beyond what white noise would show.
pub fn slow_share(signal: &[f32]) -> f64 {
    let length = signal.len() / STRETCHES;
    let slow: f32 = signal.chunks_exact(length).map(|part| part.iter().sum::<f32>().powi(2) / length as f32).sum();
    f64::from(slow / dot(signal, signal)) - 2.0 / length as f64
}

/// A window for `highpass`. Going from long time scales to short ones, drift dies away before the signal takes
/// over, and the window is set by the first lull. With no lull, only the slowest part is taken for drift. The channels have no gaps.
pub fn window(channels: &[&[f64]]) -> usize {
    let n = channels[0].len();
    // For each scale, the geometric mean over the channels of the Allan variance, which no unit or offset affects.
    let mut unrest: Vec<f64> = Vec::new();
    for channel in channels {
        let mut means: Vec<f64> = channel.chunks_exact(FINEST_SCALE).map(mean).collect();
        for scale in 0.. {
            if means.len() < STRETCHES {
                break;
            }
            let variance = means.windows(2).map(|pair| (pair[1] - pair[0]).powi(2)).sum::<f64>() / means.len() as f64;
            unrest.resize(unrest.len().max(scale + 1), 0.0);
            unrest[scale] += if variance > 0.0 { variance.ln() } else { 0.0 };
            means = means.chunks_exact(2).map(mean).collect();
        }
    }
    let lull = (1..unrest.len()).rev().find(|&scale| {
        unrest[scale - 1] > unrest[scale] && unrest.get(scale + 1).is_some_and(|&slower| slower > unrest[scale])
    });
    lull.map_or(n / 25, |scale| WINDOW_PER_SCALE * (FINEST_SCALE << scale)).clamp(WINDOW_PER_SCALE * FINEST_SCALE, n)
        | 1
}

/// The signal less its moving average over `window` samples, taken twice, with the ends mirrored and their slopes kept.
/// Gaps count for nothing in the averages, and stay gaps.
pub fn highpass(signal: &[f64], window: usize) -> Vec<f64> {
    let Some(&origin) = signal.iter().find(|value| value.is_finite()) else { return signal.to_vec() };
    let half = (window / 2).min(signal.len());
    let smooth = |values: Vec<f64>| moving_sum(&moving_sum(&values, half), half);
    let mut sums = smooth(signal.iter().map(|value| if value.is_finite() { value - origin } else { 0.0 }).collect());
    if signal.iter().all(|value| value.is_finite()) {
        let share = ((2 * half + 1) as f64).powi(-2);
        sums.iter_mut().zip(signal).for_each(|(sum, value)| *sum = value - origin - *sum * share);
    } else {
        let counts = smooth(signal.iter().map(|value| f64::from(value.is_finite())).collect());
        sums.iter_mut().zip(signal).zip(counts).for_each(|((sum, value), count)| *sum = value - origin - *sum / count);
    }
    if window <= signal.len() {
        unfold(signal.iter(), sums.iter_mut(), window);
        unfold(signal.iter().rev(), sums.iter_mut().rev(), window);
    }
    sums
}

/// A mirror folds a slope into a corner, which the filter lets through. This takes it out again at one end.
fn unfold<'a>(signal: impl Iterator<Item = &'a f64>, filtered: impl Iterator<Item = &'a mut f64>, window: usize) {
    let points = signal.take(window).enumerate().map(|(t, &value)| (t as f64, value));
    let points: Vec<_> = points.filter(|(_, value)| value.is_finite()).collect();
    let (slope, width) = (if 2 * points.len() > window { slope(&points) } else { 0.0 }, window as f64);
    for (t, value) in filtered.take(window).enumerate() {
        *value += slope * (width - t as f64 - 0.5).powi(3) / (3.0 * width * width);
    }
}

/// Of the least-squares line.
fn slope(points: &[(f64, f64)]) -> f64 {
    let [(_, origin), _, ..] = *points else { return 0.0 };
    let centre = points.iter().map(|(t, _)| t).sum::<f64>() / points.len() as f64;
    let rise: f64 = points.iter().map(|(t, value)| (t - centre) * (value - origin)).sum();
    rise / points.iter().map(|(t, _)| (t - centre).powi(2)).sum::<f64>()
}

/// Sums over `half` samples on either side, for `half` up to their number. The end samples repeat in the mirror.
fn moving_sum(values: &[f64], half: usize) -> Vec<f64> {
    let before = values[..half].iter().rev();
    let padded: Vec<f64> = before.chain(values).chain(values[values.len() - half..].iter().rev()).copied().collect();
    let mut sum: f64 = padded[..2 * half].iter().sum();
    let slide = |(entering, leaving): (&f64, &f64)| {
        let total = sum + entering;
        sum += entering - leaving;
        total
    };
    padded[2 * half..].iter().zip(&padded).map(slide).collect()
}
