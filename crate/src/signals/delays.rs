//! Whether outputs echo one another, which no single matrix can undo.

use nalgebra::DMatrix;
use rustfft::algorithm::Radix4;
use rustfft::num_complex::Complex32;
use rustfft::{Fft, FftDirection};

use crate::estimators::pairs;
use crate::kernels::{ascending, combine, dot};

/// Delays show between any outputs, so a few of them will do.
const OUTPUTS: usize = 4;
/// Stretches whose spectra are averaged. More find weaker echoes.
const STRETCHES: usize = 24;
/// The longest stretch. It resolves delays of up to a few hundred samples: metres of air at audio rates.
const LONGEST: usize = 1024;
/// Frequencies weaker than this share of the strongest are not raised to its level, since they may be only noise.
const QUIET: f32 = 1e-3;
/// Times the mean size of a stretch at which its peaks are clipped.
const CLIPPED: f32 = 3.0;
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
    let fft = Radix4::<f32>::new(length, FftDirection::Forward);
    let mut scratch = vec![Complex32::ZERO; fft.get_inplace_scratch_len()];
    let taper: Vec<f32> =
        (0..length).map(|t| (t as f32 + 0.5) / length as f32).map(|u| (u * (1.0 - u)).powi(2)).collect();

    // For each output, the spectra of its stretches one after another.
    let bins = length / 2;
    let mut spectra = vec![Vec::new(); unmixing.nrows()];
    let mut loudness = vec![Vec::new(); spectra.len()];
    for s in 0..STRETCHES {
        let stretch: Vec<&[f64]> = channels.iter().map(|channel| &channel[s * (n / STRETCHES)..][..length]).collect();
        for (i, mut output) in combine(&unmixing, mean, &stretch).into_iter().enumerate() {
            let level = dot(&output, &taper) / taper.iter().sum::<f32>();
            // Two unrelated clicks would look like an echo, so peaks are clipped.
            let peak = (CLIPPED * output.iter().map(|y| (y - level).abs()).sum::<f32>() / length as f32).max(0.0);
            output.iter_mut().zip(&taper).for_each(|(y, taper)| *y = (*y - level).clamp(-peak, peak) * taper);
            // Every stretch counts alike, or one loud moment would be all the evidence.
            let gain = 1.0 / dot(&output, &output).sqrt().max(1e-30);
            loudness[i].push(1.0 / gain);
            let mut spectrum: Vec<Complex32> = output.iter().map(|y| Complex32::from(y * gain)).collect();
            fft.process_with_scratch(&mut spectrum, &mut scratch);
            spectra[i].extend_from_slice(&spectrum[..bins]);
        }
    }
    spectra.iter_mut().for_each(|spectra| flatten(spectra, bins));

    let mut echoes = |a: &[Complex32], b: &[Complex32], stretches: &[usize]| {
        let (mut cross, mut full, mut variance) = (vec![Complex32::ZERO; length], 0.0, 0.0);
        for (a, b) in stretches.iter().map(|s| (&a[s * bins..][..bins], &b[s * bins..][..bins])) {
            for ((cross, a), b) in cross.iter_mut().zip(a).zip(b).skip(1) {
                *cross += a * b.conj();
                variance += a.norm_sqr() * b.norm_sqr();
            }
            full += (a.iter().map(Complex32::norm_sqr).sum::<f32>() * b.iter().map(Complex32::norm_sqr).sum::<f32>())
                .sqrt();
        }
        // With only the positive frequencies, the real part is half the cross-correlation, reversed in time.
        fft.process_with_scratch(&mut cross, &mut scratch);
        // The taper makes neighbouring frequencies alike, which doubles the variance.
        let threshold = (full * WEAK_ECHO).max(CERTAIN * variance.sqrt()).max(cross[0].re.abs());
        cross[1..].iter().any(|value| value.re.abs() > threshold)
    };
    pairs(spectra.len()).any(|(i, j)| {
        // The echoes of two sources can cancel on average, so the stretches are split by which is the louder.
        let order = ascending(loudness[i].iter().zip(&loudness[j]).map(|(a, b)| f64::from(a / b)));
        order.chunks(STRETCHES / 2).any(|stretches| echoes(&spectra[i], &spectra[j], stretches))
    })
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
