//! What cannot be separated is never called good, and bad input gets a sentence.

use fastrand::Rng;
use minrange::estimators::densities::{gaussian, laplace};
use minrange::model::{Estimator, Region, Role};
use minrange::{ErrorKind, Level, Method, Model, Options};
use nalgebra::DMatrix;

use crate::known::*;

#[track_caller]
fn assert_doubted(model: &Model, words: &str) {
    let verdict = &model.verdict;
    assert!(verdict.level != Level::Good && verdict.reasons.iter().any(|reason| reason.contains(words)), "{verdict:?}");
}

/// Slow ones, whose periods are in no simple ratio.
fn sines(k: usize, n: usize, seed: u64) -> Rows {
    let mut rng = Rng::with_seed(seed).fork();
    let sine = |cycles: &f64| {
        let phase = rng.f64();
        (0..n).map(|t| (std::f64::consts::TAU * (phase + cycles * t as f64 / n as f64)).sin()).collect()
    };
    [17.3, 28.1, 61.7][..k].iter().map(sine).collect()
}

fn found_no_mixing(model: &Model) -> bool {
    model.verdict.reasons.iter().any(|reason| reason.contains("No mixing found"))
}

#[test]
fn two_gaussian_sources() {
    for (n, seed) in [(300, 1), (5000, 2), (5000, 3), (100_000, 4)] {
        let model = Known::mixed(&draw(2, n, seed, gaussian)).auto();
        assert_doubted(&model, "Gaussian");
        assert!(model.sources.len() == 2 && model.sources.iter().all(|source| source.role == Role::Noise));
    }
}

#[test]
fn three_bounded_sources_in_two_inputs() {
    for (seed, mixing) in (0..).zip([of([[1.0, 0.6, 0.2], [0.3, 0.8, 1.0]]), of([[1.0, 0.5, -0.5], [0.0, 0.87, 0.87]])])
    {
        assert_doubted(&Known::with(mixing, &draw(3, 6000, seed, uniform)).auto(), "more sources than inputs");
    }
}

#[test]
fn three_waveforms_or_a_short_record_in_two_inputs() {
    let mixing = || of([[1.0, 0.5, -0.5], [0.0, 0.87, 0.87]]);
    for seed in 0..8 {
        let binary = draw(3, 600, seed, |rng| f64::from(rng.bool()));
        for sources in [sines(3, 4000, seed), binary, draw(3, 2500, seed, uniform)] {
            assert_ne!(Known::with(mixing(), &sources).auto().verdict.level, Level::Good, "seed {seed}");
        }
    }
}

#[test]
fn noise_at_the_sensors_is_not_taken_for_a_further_source() {
    let mut rng = Rng::with_seed(0);
    let binary = draw(2, 20_000, 1, |rng| f64::from(rng.bool()));
    let known = Known::with(of([[1.0, 0.5], [0.4, 1.0]]), &binary).spoiled(|_, _, x| x + 0.1 * gaussian(&mut rng));
    known.assert_separated(&known.auto(), 35.0);
}

#[test]
fn delays_between_microphones() {
    let sources = draw(2, 30_000, 5, laplace);
    for (delays, n) in [([7, 7], 30_000), ([3, 40], 30_000), ([3, 5], 2000), ([3, 5], 4000)] {
        let heard = |i: usize| (100..n).map(|t| sources[i][t] + 0.6 * sources[1 - i][t - delays[i]]).collect();
        let model = minrange::fit(&[0, 1].map(heard).to_vec() as &Rows, &Options::default()).unwrap();
        assert_doubted(&model, "delay");
        assert!(!found_no_mixing(&model));
    }
}

#[test]
fn tones_that_fade_together_are_separated_or_doubted() {
    let fading = |tone: &Vec<f64>| tone.iter().zip(0..).map(|(y, t)| y * (-f64::from(t) / 1300.0).exp()).collect();
    for seed in 0..4 {
        let known = Known::conditioned(&sines(3, 4000, seed).iter().map(fading).collect(), 3.0, seed);
        let model = known.auto();
        if known.sir(&model) < 20.0 {
            assert_doubted(&model, "rhythm");
        }
    }
}

#[test]
fn random_walks() {
    for seed in 0..4 {
        let mut level = 0.0;
        let walks = draw(2, 3000, seed, |rng| {
            level += gaussian(rng);
            level
        });
        assert_ne!(Known::mixed(&walks).auto().verdict.level, Level::Good);
    }
}

#[test]
fn identical_inputs() {
    let model = Known::with(of([[1.0], [1.0]]), &draw(1, 1000, 6, uniform)).auto();
    assert_doubted(&model, "same signal");
    assert_eq!((model.verdict.level, model.unmixing.len()), (Level::Failed, 1));
}

#[test]
fn the_range_on_heavy_tails() {
    assert_ne!(Known::mixed(&draw(3, 5000, 7, laplace)).fit(&method(Method::Range)).verdict.level, Level::Good);
}

#[test]
fn unmixed_inputs_come_back_as_they_were() {
    for kind in [uniform, laplace] {
        let model =
            Known::with(of([[1.0, 0.0, 0.0], [0.0, 50.0, 0.0], [0.0, 0.0, 3.0]]), &draw(3, 6000, 8, kind)).auto();
        assert!(found_no_mixing(&model) && model.verdict.level == Level::Good);
        assert_eq!(model.unmixing_matrix(), DMatrix::identity(3, 3));
    }
}

#[test]
fn a_leak_of_two_percent_is_removed() {
    for (kind, n) in [(uniform as fn(&mut Rng) -> f64, 3000), (laplace, 100_000)] {
        let known = Known::with(of([[1.0, 0.02], [0.02, 1.0]]), &draw(2, n, 9, kind));
        let model = known.auto();
        known.assert_separated(&model, 45.0);
        assert!(!found_no_mixing(&model));
    }
}

#[test]
fn a_leak_of_two_percent_between_noisy_waveforms_is_removed() {
    for seed in 0..4 {
        let mut rng = Rng::with_seed(seed);
        let known = Known::with(of([[1.0, 0.02], [0.02, 1.0]]), &sines(2, 8000, seed));
        let known = known.spoiled(|_, _, value| value + 0.02 * gaussian(&mut rng));
        known.assert_separated(&known.auto(), 45.0);
    }
}

#[test]
fn refusals() {
    let good = draw(2, 100, 0, uniform);
    let kind = |channels: &Rows, options: Options| minrange::fit(channels, &options).unwrap_err().kind;
    for channels in [
        vec![],
        draw(1, 100, 0, uniform),
        draw(2, 5, 0, uniform),
        vec![vec![1.0; 100]; 2],
        vec![vec![f64::NAN; 100]; 2],
    ] {
        assert_eq!(kind(&channels, Options::default()), ErrorKind::Input);
    }
    assert_eq!(kind(&vec![good[0].clone(), good[1][1..].to_vec()], Options::default()), ErrorKind::Input);
    assert_eq!(kind(&draw(257, 10, 0, uniform), Options::default()), ErrorKind::Limit);
    for options in [
        Options { sources: Some(3), ..Options::default() },
        Options { m: Some(51), ..Options::default() },
        Options { coverage: Some(0.999), ..Options::default() },
        Options { beta: Some(0.5), ..Options::default() },
        Options { highpass: Some(500), ..Options::default() },
        Options { estimator: Some(Estimator::Edges), ..Options::default() },
    ] {
        assert_eq!(kind(&good, options), ErrorKind::Option);
    }
}

/// Short, tied, huge, tiny and gappy channels, with any options: a model that holds together, or a refusal.
#[test]
fn awkward_numbers_never_panic() {
    let kinds: [fn(&mut Rng) -> f64; 8] = [
        uniform,
        |rng| f64::from(rng.bool()),
        |rng| f64::from(rng.f64() < 0.01),
        |rng| 1.0 / gaussian(rng).powi(3),
        |rng| gaussian(rng) * 10f64.powi(rng.i32(-200..200)),
        |rng| gaussian(rng) * 1e-160,
        |rng| if rng.f64() < 0.1 { f64::INFINITY } else { laplace(rng) },
        |_| 4.2,
    ];
    let mut fitted = 0;
    for seed in 0..std::env::var("MINRANGE_TRIALS").map_or(300, |trials| trials.parse().unwrap()) {
        let rng = &mut Rng::with_seed(seed);
        let (k, n) = (rng.usize(2..6), [rng.usize(16..40), rng.usize(40..900), 13_000][rng.usize(..21) / 10]);
        let mut channels: Rows = (0..k).flat_map(|_| draw(1, n, rng.u64(..), kinds[rng.usize(..8)])).collect();
        if rng.bool() {
            channels[0] = channels[0].iter().zip(&channels[1]).map(|(a, b)| a + 0.5 * b).collect();
        }
        let mut sometimes = |most: usize| (rng.usize(..4) == 0).then(|| rng.usize(1..=most));
        let options = Options {
            sources: sometimes(k),
            m: sometimes(n / 2),
            highpass: sometimes(n),
            region: sometimes(9).map(|tenths| Region { left: tenths as f64 / 10.0, top: 0.0, right: 1.0, bottom: 1.0 }),
            ..method([Method::Auto, Method::Auto, Method::Range, Method::Avosica][seed as usize % 4])
        };
        if let Ok(model) = minrange::fit(&channels, &options) {
            let product = model.unmixing_matrix() * model.mixing_matrix();
            assert!(product.diagonal().iter().all(|value| (value - 1.0).abs() < 0.01), "seed {seed}");
            assert_eq!(minrange::transform(&model, &channels).map(|sources| sources[0].len()), Ok(n), "seed {seed}");
            fitted += 1;
        }
    }
    assert!(fitted > 100);
}
