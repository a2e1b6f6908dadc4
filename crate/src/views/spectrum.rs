use std::f32::consts::TAU;

use rustfft::algorithm::Radix4;
use rustfft::num_complex::Complex32;
use rustfft::{Fft, FftDirection};
use serde::Serialize;

/// Samples in a segment, at most. Longer resolves closer frequencies, and leaves fewer segments to average.
const LONGEST_SEGMENT: usize = 2048;
/// Segments averaged, at most. More gives a smoother curve, and costs time on long signals.
const MOST_SEGMENTS: usize = 128;
/// Decibels shown below the peak. Further down there is only rounding.
const DEPTH: f32 = 90.0;

#[derive(Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Spectrum {
    /// In hertz where the sample rate is known, else in cycles a sample.
    pub frequencies: Vec<f64>,
    /// Power, relative to the strongest frequency.
    pub decibels: Vec<f32>,
    pub peak: f64,
}

/// Welch's estimate, from Hann-windowed segments spread over the whole signal.
pub fn spectrum(signal: &[f32], rate: Option<f64>) -> Spectrum {
    let size = (signal.len() / 4).next_power_of_two().clamp(32, LONGEST_SEGMENT);
    let transform = Radix4::new(size, FftDirection::Forward);
    // A signal shorter than a segment is padded with zeros.
    let taken = size.min(signal.len()).max(1);
    let window: Vec<f32> = (0..taken).map(|i| 0.5 - 0.5 * (TAU * i as f32 / taken as f32).cos()).collect();
    let mut power = vec![0.0_f64; size / 2 + 1];
    for segment in signal.windows(taken).step_by((size / 2).max(signal.len() / MOST_SEGMENTS)) {
        let present = segment.iter().filter(|value| value.is_finite());
        let mean = present.clone().sum::<f32>() / present.count() as f32;
        let mut output = vec![Complex32::ZERO; size];
        for ((slot, value), weight) in output.iter_mut().zip(segment).zip(&window) {
            slot.re = if value.is_finite() { (value - mean) * weight } else { 0.0 };
        }
        transform.process(&mut output);
        for (sum, bin) in power.iter_mut().zip(&output) {
            *sum += f64::from(bin.re).powi(2) + f64::from(bin.im).powi(2);
        }
    }
    let frequency = |bin: usize| bin as f64 * rate.unwrap_or(1.0) / size as f64;
    let peak = (1..power.len()).max_by(|&a, &b| power[a].total_cmp(&power[b])).unwrap_or(0);
    Spectrum {
        frequencies: (1..power.len()).map(frequency).collect(),
        decibels: power[1..].iter().map(|bin| (10.0 * (bin / power[peak]).log10() as f32).max(-DEPTH)).collect(),
        peak: frequency(peak),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mains_hum_peaks_at_its_frequency_despite_an_offset_and_gaps() {
        let mut hum: Vec<f32> = (0..20_000).map(|i| 300.0 + (TAU * 50.0 * i as f32 / 500.0).sin()).collect();
        hum[700..720].fill(f32::NAN);
        let found = spectrum(&hum, Some(500.0));
        assert!((found.peak - 50.0).abs() < 0.25, "{}", found.peak);
        assert!(found.decibels[found.decibels.len() - 1] < -40.0);
    }
}
