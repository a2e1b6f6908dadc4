//! Whether outputs echo one another, which no single matrix can undo.

use nalgebra::DMatrix;
use realfft::RealFftPlanner;
use realfft::num_complex::Complex32;

use crate::kernels::{combine, dot};

/// Delays show between any outputs, so a few of them will do.
const OUTPUTS: usize = 6;
/// Stretches whose spectra are averaged. More find weaker echoes.
const STRETCHES: usize = 24;
/// The longest stretch. It resolves delays of up to a few hundred samples: metres of air at audio rates.
const LONGEST: usize = 2048;
/// Frequencies weaker than this share of the strongest are not raised to its level, since they may be only noise.
const QUIET: f32 = 1e-3;
/// An echo weaker than this leaves the sources more than 20 dB apart.
const WEAK_ECHO: f32 = 0.08;
/// Standard errors by which an echo must stand out, among some thousands of delays and pairs.
const CERTAIN: f32 = 6.0;

/// Whether the cross-correlation of two outputs, with their spectra flattened, has a peak away from zero delay.
pub fn echo(unmixing: &DMatrix<f64>, mean: &[f64], channels: &[&[f64]]) -> bool {
    let n = channels[0].len();
    if n < 32 * STRETCHES {
        return false;
    }
    let length = LONGEST.min(1 << (n / STRETCHES).ilog2());
    let unmixing = unmixing.rows(0, unmixing.nrows().min(OUTPUTS)).into_owned();
    let mut planner = RealFftPlanner::<f32>::new();
    let (forward, inverse) = (planner.plan_fft_forward(length), planner.plan_fft_inverse(length));
    let taper: Vec<f32> =
        (0..length).map(|t| (t as f32 + 0.5) / length as f32).map(|u| (u * (1.0 - u)).powi(2)).collect();

    // For each output, the spectra of its stretches one after another.
    let bins = length / 2 + 1;
    let mut spectra = vec![vec![Complex32::ZERO; STRETCHES * bins]; unmixing.nrows()];
    for s in 0..STRETCHES {
        let stretch: Vec<&[f64]> = channels.iter().map(|channel| &channel[s * (n / STRETCHES)..][..length]).collect();
        for (mut output, spectra) in combine(&unmixing, mean, &stretch).into_iter().zip(&mut spectra) {
            let level = dot(&output, &taper) / taper.iter().sum::<f32>();
            output.iter_mut().zip(&taper).for_each(|(y, taper)| *y = (*y - level) * taper);
            // Every stretch counts alike, or one loud moment would be all the evidence.
            let gain = 1.0 / dot(&output, &output).sqrt().max(1e-30);
            output.iter_mut().for_each(|y| *y *= gain);
            if forward.process(&mut output, &mut spectra[s * bins..][..bins]).is_err() {
                return false;
            }
        }
    }
    spectra.iter_mut().for_each(|spectra| flatten(spectra, bins));

    let echoes = |a: &[Complex32], b: &[Complex32]| {
        let (mut cross, mut full, mut variance) = (vec![Complex32::ZERO; bins], 0.0, 0.0);
        for (a, b) in a.chunks(bins).zip(b.chunks(bins)) {
            for ((cross, a), b) in cross.iter_mut().zip(a).zip(b).take(bins - 1).skip(1) {
                *cross += a * b.conj();
                variance += a.norm_sqr() * b.norm_sqr();
            }
            full += (a.iter().map(Complex32::norm_sqr).sum::<f32>() * b.iter().map(Complex32::norm_sqr).sum::<f32>())
                .sqrt();
        }
        let mut correlation = vec![0.0; length];
        // The taper makes neighbouring frequencies alike, which doubles the variance.
        let threshold = (2.0 * full * WEAK_ECHO).max(CERTAIN * (4.0 * variance).sqrt());
        inverse.process(&mut cross, &mut correlation).is_ok()
            && correlation[1..].iter().any(|value| value.abs() > threshold.max(correlation[0].abs()))
    };
    (0..spectra.len()).any(|i| (0..i).any(|j| echoes(&spectra[i], &spectra[j])))
}

/// Brings the mean power of every frequency to one level.
fn flatten(spectra: &mut [Complex32], bins: usize) {
    let mut power = vec![0.0; bins];
    for spectrum in spectra.chunks(bins) {
        power.iter_mut().zip(spectrum).for_each(|(power, value)| *power += value.norm_sqr());
    }
    let floor = QUIET * power.iter().copied().fold(1e-30, f32::max);
    power.iter_mut().for_each(|power| *power = 1.0 / (*power + floor).sqrt());
    for spectrum in spectra.chunks_mut(bins) {
        spectrum.iter_mut().zip(&power).for_each(|(value, gain)| *value *= gain);
    }
}
