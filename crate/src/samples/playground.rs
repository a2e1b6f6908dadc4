//! Mixtures whose sources are known, so that each method can be scored against the truth.

use std::ops::RangeInclusive;
use std::sync::Arc;

use fastrand::Rng;
use image::ExtendedColorType;
use image::codecs::jpeg::JpegEncoder;
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use super::shapes::{mean_and_deviation, standardised};
use super::{File, Shape, colour_picture, covering, mixed};
use crate::estimators::densities::gaussian;
use crate::estimators::scores;
use crate::formats;
use crate::kernels::sorted;
use crate::model::{AlignChoice, ErrorKind, Method, Model, Options, Picture, Pixels, Result, Tone};

/// Pictures are mixed at this size, which keeps a trial quick enough to follow a slider.
const SIZE: (usize, usize) = (480, 320);
/// The period of each source's wave, in samples. No two are in a simple ratio, so the waves never lock together.
const PERIODS: [f64; 4] = [61.803, 37.417, 89.443, 23.607];

/// Everything that decides a trial.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Setup {
    /// The signals to mix. With none, two pictures are mixed.
    pub shapes: Vec<Shape>,
    /// Row by row: how much of each source goes into each mixture.
    pub mixing: Vec<f64>,
    /// Signals: how many samples.
    pub length: usize,
    /// The deviation of the noise, as a share of each mixture's.
    pub noise: f64,
    /// From 0 to 1: how much the sources have in common.
    pub correlation: f64,
    /// Pictures: the JPEG quality. At 100 they are saved as PNG.
    pub quality: u8,
    pub seed: u32,
}

impl Setup {
    /// The same set-up with a seed from the system's entropy, and a mixing matrix drawn from that seed.
    pub fn shuffled(mut self) -> Result<Self> {
        self.seed = getrandom::u32().map_err(|_| ErrorKind::Option.because("No random numbers are available here."))?;
        let (mut rng, count) = (Rng::with_seed(self.seed.into()), self.count());
        // Light only adds. Each mixture leans towards a source of its own, so that no two are alike.
        let least = if self.shapes.is_empty() { 10 } else { -70 / (count as i32 - 1) };
        let hundredths = |at: usize| if at.is_multiple_of(count + 1) { rng.i32(75..=100) } else { rng.i32(least..=60) };
        self.mixing = (0..count * count).map(hundredths).map(|weight| f64::from(weight) / 100.0).collect();
        Ok(self)
    }

    fn count(&self) -> usize {
        if self.shapes.is_empty() { 2 } else { self.shapes.len() }
    }

    /// A set-up may come from a link that somebody has edited.
    fn check(&self) -> Result<()> {
        let within = |name: &str, value: f64, range: RangeInclusive<f64>| {
            let complaint = || format!("The {name} must be from {} to {}.", range.start(), range.end());
            if range.contains(&value) { Ok(()) } else { Err(ErrorKind::Option.because(complaint())) }
        };
        within("number of sources", self.count() as f64, 2.0..=PERIODS.len() as f64)?;
        within("number of samples", self.length as f64, 100.0..=100_000.0)?;
        within("noise", self.noise, 0.0..=1.0)?;
        within("correlation", self.correlation, 0.0..=0.95)?;
        within("JPEG quality", self.quality.into(), 5.0..=100.0)?;
        if self.mixing.len() != self.count().pow(2) {
            return Err(ErrorKind::Option.because("The mixing needs one weight for each source in each mixture."));
        }
        let least = if self.shapes.is_empty() { 0.0 } else { -1.0 };
        self.mixing.iter().try_for_each(|&weight| within("weights", weight, least..=1.0))
    }
}

/// How near a model came to the truth.
#[derive(Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Score {
    /// The signal-to-interference ratio in decibels. 6 dB more is half the error.
    pub sir: f64,
    /// The performance index of Vrins, Lee and Verleysen. 0 is perfect.
    pub index: f64,
    /// For each true source, the output that holds most of it, and whether that came out upside down.
    pub matches: Vec<(usize, bool)>,
}

pub struct Trial {
    setup: Setup,
    sources: Vec<Vec<f64>>,
    mixing: DMatrix<f64>,
}

impl Trial {
    pub fn new(setup: Setup, pictures: &[Arc<Picture>]) -> Result<Self> {
        setup.check()?;
        let mut mixing = DMatrix::from_row_slice(setup.count(), setup.count(), &setup.mixing);
        let sources = match (setup.shapes.as_slice(), pictures) {
            ([], [first, second]) => {
                // Weights that add up to no more than 1 cannot burn out a highlight.
                mixing /= mixing.column_sum().max().max(1.0);
                shaded(vec![covering(first, SIZE), covering(second, SIZE)], setup.correlation)
            }
            ([], _) => return Err(ErrorKind::Input.because("Choose exactly two pictures to mix.")),
            _ => signals(&setup),
        };
        Ok(Self { setup, sources, mixing })
    }

    /// The true sources, as files.
    pub fn truth(&self) -> Result<Vec<File>> {
        self.files("source", &self.sources, 100)
    }

    /// The mixtures, with their noise and compression, as files.
    pub fn mixtures(&self) -> Result<Vec<File>> {
        let mut rng = Rng::with_seed(!u64::from(self.setup.seed));
        let noisy = |weights: &Vec<f64>| {
            let mut mixture = mixed(weights, &self.sources);
            if self.setup.noise > 0.0 {
                let deviation = self.setup.noise * mean_and_deviation(&mixture).1;
                mixture.iter_mut().for_each(|value| *value += deviation * gaussian(&mut rng));
            }
            mixture
        };
        let mixtures: Vec<_> = crate::model::rows(&self.mixing).iter().map(noisy).collect();
        self.files("mixture", &mixtures, self.setup.quality)
    }

    /// Options under which a model's matrix applies to the mixtures as they were made, and so can be scored.
    pub fn options(&self, method: Method) -> Options {
        let plain = Options { method, ..Options::default() };
        if self.setup.shapes.is_empty() {
            Options { tone: Some(Tone::Stored), align: Some(AlignChoice::Off), tinted: Some(false), ..plain }
        } else {
            plain
        }
    }

    pub fn score(&self, model: &Model) -> Result<Score> {
        if model.unmixing_matrix().shape() != self.mixing.shape() {
            return Err(ErrorKind::Input.because("The mixtures are too much alike to hold all the sources."));
        }
        let mut global = model.unmixing_matrix() * &self.mixing;
        for (mut column, source) in global.column_iter_mut().zip(&self.sources) {
            column *= mean_and_deviation(source).1;
        }
        let mut free: Vec<usize> = (0..global.nrows()).collect();
        let best_output = |source: usize| {
            let share = |output: usize| global[(output, source)].abs() / global.row(output).norm();
            let best = (0..free.len()).max_by(|&a, &b| share(free[a]).total_cmp(&share(free[b])));
            let output = free.remove(best.unwrap_or(0));
            (output, global[(output, source)] < 0.0)
        };
        let matches = (0..global.ncols()).map(best_output).collect();
        Ok(Score { sir: scores::sir(&global), index: scores::performance_index(&global), matches })
    }

    fn files(&self, stem: &str, channels: &[Vec<f64>], quality: u8) -> Result<Vec<File>> {
        let names: Vec<String> = (1..=channels.len()).map(|number| format!("{stem}-{number}")).collect();
        if !self.setup.shapes.is_empty() {
            return Ok(vec![File::table(&format!("{stem}s.csv"), &names, channels)?]);
        }
        let file = |(name, values): (&String, &Vec<f64>)| {
            let picture = colour_picture(SIZE, values.iter().copied());
            match &picture.pixels {
                Pixels::U8(levels) if quality < 100 => {
                    File::written(&format!("{name}.jpg"), |out| jpeg(out, levels, quality))
                }
                _ => File::written(&format!("{name}.png"), |out| formats::write_png(out, &picture)),
            }
        };
        names.iter().zip(channels).map(file).collect()
    }
}

fn jpeg(out: &mut Vec<u8>, levels: &[u8], quality: u8) -> Result<()> {
    JpegEncoder::new_with_quality(out, quality)
        .encode(levels, SIZE.0 as u32, SIZE.1 as u32, ExtendedColorType::Rgb8)
        .map_err(|error| ErrorKind::File.because(format!("The mixture could not be saved as JPEG: {error}.")))
}

/// Correlation here leaves each source's own values alone: at that share of the moments, every source takes the
/// value that has the same rank as the first one's. Adding a common part would only be more mixing.
fn signals(setup: &Setup) -> Vec<Vec<f64>> {
    let mut rng = Rng::with_seed(setup.seed.into());
    let generate = |(shape, period): (&Shape, f64)| shape.generate(setup.length, period, &mut rng);
    let mut sources: Vec<Vec<f64>> = setup.shapes.iter().zip(PERIODS).map(generate).collect();
    let shared: Vec<usize> = (0..setup.length).filter(|_| rng.f64() < setup.correlation).collect();
    let ranked = |source: &[f64]| sorted(Vec::from_iter(shared.iter().map(|&at| source[at] as f32)));
    let (first, others) = sources.split_at_mut(1);
    let leader = ranked(&first[0]);
    for source in others {
        let values = ranked(source);
        for &at in &shared {
            let value = first[0][at] as f32;
            // Equal values, as a square wave has, share their ranks out at random.
            let ranks = leader.partition_point(|&other| other < value)..leader.partition_point(|&other| other <= value);
            source[at] = values[rng.usize(ranks)].into();
        }
    }
    sources.into_iter().map(standardised).collect()
}

/// Pictures are correlated by one light that falls off across both of them.
fn shaded(mut pictures: Vec<Vec<f64>>, correlation: f64) -> Vec<Vec<f64>> {
    for (at, value) in pictures.iter_mut().flat_map(|picture| picture.iter_mut().enumerate()) {
        *value *= 1.0 - correlation * (at / 3 % SIZE.0) as f64 / SIZE.0 as f64;
    }
    pictures
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::job::Job;

    fn setup(correlation: f64) -> Setup {
        let (shapes, mixing) = (vec![Shape::Uniform, Shape::Sine], vec![1.0, 0.6, -0.4, 1.0]);
        Setup { shapes, mixing, length: 4000, noise: 0.0, correlation, quality: 100, seed: 3 }
    }

    #[test]
    fn a_fit_scores_well_and_doing_nothing_does_not() {
        let (trial, mut job) = (Trial::new(setup(0.0), &[]).unwrap(), Job::default());
        let file = trial.mixtures().unwrap().remove(0);
        job.add(&file.name, file.bytes, &mut ()).unwrap();
        job.fit(&trial.options(Method::Range), &mut ()).unwrap();
        assert!(trial.score(job.model().unwrap()).unwrap().sir > 35.0);
        job.set_unmixing(&[vec![0.0, -1.0], vec![1.0, 0.0]]).unwrap();
        let unmixed = trial.score(job.model().unwrap()).unwrap();
        assert!(unmixed.sir < 10.0);
        assert_eq!(unmixed.matches, [(1, false), (0, true)]);
    }

    #[test]
    fn correlation_is_about_what_was_asked_for() {
        let sources = signals(&setup(0.6));
        let (_, covariance) = crate::kernels::moments(&[&sources[0], &sources[1]]);
        assert!((covariance[(0, 1)] - 0.6).abs() < 0.05, "{covariance}");
    }

    #[test]
    fn every_shuffle_is_new_and_valid() {
        for shapes in [vec![], vec![Shape::Sine; 2], vec![Shape::Sine; 4]] {
            let shuffles = [(); 8].map(|()| Setup { shapes: shapes.clone(), ..setup(0.0) }.shuffled().unwrap());
            assert!(shuffles.iter().all(|shuffle| shuffle.check().is_ok()));
            assert!(shuffles.iter().any(|shuffle| shuffle.mixing != shuffles[0].mixing));
        }
    }
}
