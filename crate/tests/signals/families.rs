//! Each kind of source separates with no setting touched, short and long.

use fastrand::Rng;
use minrange::estimators::densities::{gaussian, laplace};
use minrange::estimators::start::rough_rotation;
use minrange::model::{Estimator, Role};
use minrange::separation::whitening::Whitening;
use minrange::{Method, Options};

use crate::known::*;

#[test]
fn bounded_sources() {
    for (k, n, decibels) in [(2, 300, 32.0), (8, 5000, 46.0), (3, 100_000, 75.0), (24, 30_000, 52.0)] {
        let known = Known::mixed(&draw(k, n, 1, uniform));
        known.assert_separated(&known.auto(), decibels);
        known.assert_separated(&known.fit(&method(Method::Range)), decibels);
    }
}

#[test]
fn the_five_densities() {
    for (n, decibels) in [(2000, 40.0), (80_000, 66.0)] {
        let known = Known::paper_trial(n, 0.0, 2);
        known.assert_separated(&known.auto(), decibels);
    }
}

#[test]
fn heavy_tails_go_to_the_learned_score() {
    for (n, decibels) in [(5000, 30.0), (100_000, 42.0)] {
        let known = Known::mixed(&draw(4, n, 3, laplace));
        let model = known.auto();
        known.assert_separated(&model, decibels);
        assert_eq!(model.estimator, Some(Estimator::Learned));
    }
}

#[test]
fn two_bounds_one_and_none_together() {
    let kinds: [fn(&mut Rng) -> f64; 4] = [uniform, exponential, laplace, gaussian];
    for (n, decibels) in [(8000, 42.0), (60_000, 55.0)] {
        let known = Known::mixed(&kinds.iter().zip(0..).flat_map(|(kind, seed)| draw(1, n, seed, kind)).collect());
        let model = known.auto();
        known.assert_separated(&model, decibels);
        let global = known.global(&model);
        for (source, row) in model.sources.iter().zip(global.row_iter()) {
            assert_eq!(source.role == Role::Noise, row.transpose().iamax() == 3);
        }
    }
}

#[test]
fn sparse_sources_with_and_without_noise() {
    let mut rng = Rng::with_seed(4);
    for noise in [0.01, 0.0] {
        let known = Known::mixed(&draw(4, 5000, 4, |rng| if rng.f64() < 0.2 { exponential(rng) } else { 0.0 }));
        let known = known.spoiled(|_, _, value| value + noise * gaussian(&mut rng));
        known.assert_separated(&known.auto(), 55.0);
    }
}

#[test]
fn correlated_bounded_sources() {
    // Uniform sources that often lie close to a common one.
    let (common, mut rng) = (draw(1, 10_000, 5, uniform), Rng::with_seed(6));
    let follow = |rng: &mut Rng, &common: &f64| if rng.bool() { common } else { uniform(rng) };
    let known =
        Known::mixed(&(0..3).map(|_| common[0].iter().map(|common| follow(&mut rng, common)).collect()).collect());
    known.assert_separated(&known.auto(), 48.0);
    known.assert_separated(&known.fit(&method(Method::Range)), 48.0);
}

#[test]
fn slow_waveforms_are_sources_and_not_drift() {
    let wave = |shape: fn(f64) -> f64| (0..3000).map(|t| shape(f64::from(t) / 300.0)).collect();
    let known = Known::mixed(&vec![
        wave(|t| (2.3 * t).sin()),
        wave(|t| (3.1 * t + 1.0).sin().signum()),
        wave(|t| (0.9 * t).fract()),
    ]);
    let model = known.auto();
    known.assert_separated(&model, 48.0);
    assert_eq!(model.highpass, None);
}

#[test]
fn noise_on_the_bounds_raises_m() {
    let (clean, mut rng) = (Known::mixed(&draw(4, 10_000, 7, uniform)), Rng::with_seed(8));
    let sharp = clean.fit(&method(Method::Range)).m.unwrap();
    let noisy = clean.spoiled(|_, _, value| value + 0.15 * gaussian(&mut rng));
    let model = noisy.fit(&method(Method::Range));
    assert!(model.m.unwrap() > 5 * sharp && noisy.sir(&model) > 30.0);
}

#[test]
fn a_condition_number_of_a_million_and_large_offsets() {
    let known = Known::conditioned(&draw(6, 5000, 9, uniform), 1e6, 0).spoiled(|k, _, value| value + 6e4 * k as f64);
    known.assert_separated(&known.auto(), 46.0);
}

#[test]
fn the_most_structured_sources_are_kept() {
    let mut mixing = Known::mixed(&draw(6, 10, 0, uniform)).mixing;
    mixing.columns_mut(0, 2).scale_mut(0.05);
    let known = Known::with(mixing, &[draw(2, 8000, 10, uniform), draw(4, 8000, 11, gaussian)].concat());
    let model = known.fit(&Options { sources: Some(2), ..Options::default() });
    assert!(known.global(&model).row_iter().all(|row| row.transpose().iamax() < 2));
    assert!(known.sir(&model) > 45.0 && model.verdict.level == minrange::Level::Good);
}

#[test]
fn the_estimator_can_be_chosen() {
    let known = Known::mixed(&draw(3, 6000, 12, uniform));
    assert_eq!(known.auto().estimator, Some(Estimator::Range));
    for estimator in [Estimator::Learned, Estimator::Deflation] {
        let model = known.fit(&Options { estimator: Some(estimator), ..Options::default() });
        assert_eq!(model.estimator, Some(estimator));
        assert!(known.sir(&model) > 35.0);
    }
}

#[test]
fn the_rough_start_leaves_no_pair_at_a_saddle() {
    let sources = draw(4, 2000, 3, |rng| rng.f64());
    let whitening = Whitening::new(&slices(&sources)).unwrap();
    let white = whitening.project(&whitening.matrix, &slices(&sources));
    for seed in 0..300 {
        let found = rough_rotation(&white, seed, &mut |_| ()) * &whitening.matrix;
        assert!(found.row_iter().all(|row| row.amax() > 0.95 * row.norm()), "seed {seed}");
    }
}
