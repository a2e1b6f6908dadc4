//! Whether outputs echo one another, which no single matrix can undo.

use std::sync::Arc;

use nalgebra::DMatrix;
use rustfft::algorithm::Radix4;
use rustfft::algorithm::butterflies::{Butterfly2, Butterfly4};
use rustfft::num_complex::Complex32;
use rustfft::{Fft, FftDirection};

use crate::estimators::pairs;
use crate::kernels::{ascending, combine, dot, rescale, sums_about};
use crate::slices;

/// Delays show between any outputs, so a few of them will do.
const OUTPUTS: usize = 4;
/// Stretches whose spectra are averaged, an even number. More find weaker echoes.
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
    let fft = transform(length);
    let mut scratch = vec![Complex32::ZERO; fft.get_inplace_scratch_len()];
    let taper: Vec<f32> =
        (0..length).map(|t| (t as f32 + 0.5) / length as f32).map(|u| (u * (1.0 - u)).powi(2)).collect();

    // For each output, the spectra of its stretches one after another.
    let bins = length / 2;
    let stretches = |channel: &&[f64]| {
        (0..STRETCHES).map(|s| &channel[s * (n / STRETCHES)..][..length]).collect::<Vec<_>>().concat()
    };
    let mut outputs = combine(&unmixing, mean, &slices(&channels.iter().map(stretches).collect::<Vec<_>>()));
    let loudness: Vec<Vec<f32>> = outputs
        .iter_mut()
        .map(|output| output.chunks_mut(length).map(|stretch| level(stretch, &taper)).collect())
        .collect();
    let mut spectra: Vec<_> = outputs.iter().map(|output| half_spectra(output, &fft, &mut scratch)).collect();
    spectra.iter_mut().for_each(|spectra| flatten(spectra, bins));

    let mut echoes = |a: &[Complex32], b: &[Complex32], stretches: &[usize]| {
        let (mut cross, mut full, mut variance) = (vec![Complex32::ZERO; length], 0.0, 0.0);
        for (a, b) in stretches.iter().map(|s| (&a[s * bins..][..bins], &b[s * bins..][..bins])) {
            variance += add_cross_spectrum(&mut cross[1..], &a[1..], &b[1..]);
            full += (power(a) * power(b)).sqrt();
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

/// On the smallest base, one loop does nearly all the work, so an engine has only that to optimise.
fn transform(length: usize) -> Radix4<f32> {
    let base: Arc<dyn Fft<f32>> = match length.ilog2() % 2 {
        0 => Arc::new(Butterfly4::new(FftDirection::Forward)),
        _ => Arc::new(Butterfly2::new(FftDirection::Forward)),
    };
    Radix4::new_with_base((length.ilog2() - 1) / 2, base)
}

/// Centres, clips and tapers a stretch, brings it to unit length, and gives the length that it had.
#[inline(never)]
fn level(stretch: &mut [f32], taper: &[f32]) -> f32 {
    let centre = dot(stretch, taper) / sums_about(taper, 0.0, 0.0).0;
    let size = 2.0 * sums_about(stretch, centre, 0.0).0 - sums_about(stretch, centre, f32::NEG_INFINITY).0;
    // Two unrelated clicks would look like an echo, so peaks are clipped.
    let peak = (CLIPPED * size / stretch.len() as f32).max(0.0);
    rescale(stretch, centre, 1.0, [-peak, peak]);
    stretch.iter_mut().zip(taper).for_each(|(y, taper)| *y *= taper);
    // Every stretch counts alike, or one loud moment would be all the evidence.
    let length = dot(stretch, stretch).sqrt().max(1e-30);
    rescale(stretch, 0.0, 1.0 / length, [-1.0, 1.0]);
    length
}

/// The positive frequencies of each stretch. Two real stretches share a transform, as its real and imaginary input.
#[inline(never)]
fn half_spectra(stretches: &[f32], fft: &dyn Fft<f32>, scratch: &mut [Complex32]) -> Vec<Complex32> {
    let length = fft.len();
    let (mut spectra, mut both) = (vec![Complex32::ZERO; stretches.len() / 2], vec![Complex32::ZERO; length]);
    for (pair, spectra) in stretches.chunks_exact(2 * length).zip(spectra.chunks_exact_mut(length)) {
        both.iter_mut().zip(pair.iter().zip(&pair[length..])).for_each(|(z, (&a, &b))| *z = Complex32::new(a, b));
        fft.process_with_scratch(&mut both, scratch);
        let (first, second) = spectra.split_at_mut(length / 2);
        for (bin, (a, b)) in first.iter_mut().zip(second).enumerate() {
            let (z, mirrored) = (both[bin], both[(length - bin) & (length - 1)]);
            *a = Complex32::new(z.re + mirrored.re, z.im - mirrored.im) * 0.5;
            *b = Complex32::new(z.im + mirrored.im, mirrored.re - z.re) * 0.5;
        }
    }
    spectra
}

#[inline(never)]
fn power(spectrum: &[Complex32]) -> f32 {
    spectrum.iter().map(Complex32::norm_sqr).sum()
}

/// Gives the power of what was added.
#[inline(never)]
fn add_cross_spectrum(cross: &mut [Complex32], a: &[Complex32], b: &[Complex32]) -> f32 {
    let mut power = 0.0;
    for ((cross, a), b) in cross.iter_mut().zip(a).zip(b) {
        let term = a * b.conj();
        (*cross, power) = (*cross + term, power + term.norm_sqr());
    }
    power
}

/// Brings the mean power of every frequency to one level.
#[inline(never)]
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
