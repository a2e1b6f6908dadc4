//! Spikes, drift, gaps and redundant channels, and what must not matter.

use fastrand::Rng;
use minrange::estimators::densities::{gaussian, laplace};
use minrange::model::Region;
use minrange::{Model, Options};
use nalgebra::DMatrix;

use crate::known::*;

fn mentions(model: &Model, words: &str) -> bool {
    model.preparation.iter().any(|sentence| sentence.contains(words))
}

#[test]
fn spikes_do_not_steer_the_fit() {
    for n in [5000, 80_000] {
        let mut rng = Rng::with_seed(1);
        let spike = |_, _, value| if rng.f64() < 0.0015 { value + 20.0 * gaussian(&mut rng) } else { value };
        let known = Known::mixed(&draw(4, n, 2, uniform)).spoiled(spike);
        let model = known.auto();
        known.assert_separated(&model, 42.0);
        assert!(mentions(&model, "spike"));
    }
}

#[test]
fn one_overflow_code_spoils_neither_the_matrix_nor_the_mean() {
    for n in [3000, 50_000] {
        let known = Known::mixed(&draw(3, n, 3, uniform)).spoiled(|_, t, value| if t == 1234 { 9.9e37 } else { value });
        let model = known.auto();
        known.assert_separated(&model, 45.0);
        assert!(model.mean.iter().all(|mean| mean.abs() < 0.01));
    }
}

#[test]
fn drift_is_filtered_out_unless_the_user_says_otherwise() {
    let wander =
        |k: usize, t: usize, value: f64| value + 12.0 * (t as f64 / (900.0 + 370.0 * k as f64) + k as f64).sin();
    let sources = draw(3, 10_000, 4, uniform);
    let known = Known::mixed(&sources).spoiled(wander);
    let model = known.auto();
    known.assert_separated(&model, 33.0);
    assert!(model.highpass.is_some() && mentions(&model, "drift"));
    let written = minrange::transform(&model, &known.channels).unwrap();
    assert!(written.iter().flatten().all(|value| value.abs() < 8.0), "the drift is still in the sources");

    let with = |window| {
        known.fit(&Options { highpass: Some(window), ..Options::default() }).highpass.map(|filter| filter.window)
    };
    assert_eq!([with(0), with(100)], [None, Some(101)]);
}

#[test]
fn waveforms_on_a_steep_drift() {
    let wave = |shape: fn(f64) -> f64| (0..5000).map(|t| shape(f64::from(t) / 5000.0)).collect();
    let sources = vec![wave(|t| (143.0 * t).sin()), wave(|t| (251.0 * t).sin().signum()), wave(|t| (61.3 * t).fract())];
    for steepness in [0.003, 0.3] {
        let known = Known::mixed(&sources).spoiled(|k, t, x| x + steepness * t as f64 * [1.0, -0.6, 0.4][k]);
        known.assert_separated(&known.auto(), 35.0);
    }
}

#[test]
fn a_ramp_that_is_one_of_the_sources_stays() {
    for seed in 0..6 {
        let sources = [draw(2, 4000, seed, uniform), vec![(0..4000).map(f64::from).collect()]].concat();
        let known = Known::conditioned(&sources, 3.0, seed);
        let model = known.auto();
        known.assert_separated(&model, 40.0);
        assert_eq!(model.highpass, None);
    }
}

#[test]
fn a_sensor_that_drops_out_leaves_a_gap() {
    for dead in [0..1, 0..3] {
        let stuck =
            |k: usize, t: usize, x: f64| if dead.contains(&k) && (2000..2200).contains(&t) { 0.0 } else { x + 30.0 };
        let known = Known::mixed(&draw(3, 5000, 2, laplace)).spoiled(stuck);
        let model = known.auto();
        known.assert_separated(&model, 30.0);
        assert!(mentions(&model, "Input 1 sticks at 0") && mentions(&model, "200 rows with a gap"));
    }
}

#[test]
fn a_code_for_a_missing_value_is_left_out() {
    for seed in 0..12 {
        let (mut rng, mixing) = (Rng::with_seed(seed), of([[1.0, 0.3, 0.1], [0.2, 1.0, 0.2], [-0.2, 0.3, 1.0]]));
        let known = Known::with(mixing, &draw(3, 5000, seed, laplace));
        let known = known.spoiled(|_, _, value| if rng.f64() < 0.003 { -9999.0 } else { value });
        known.assert_separated(&known.auto(), 28.0);
    }
}

#[test]
fn rare_events_in_noise_are_sources_and_not_spikes() {
    let event = |rng: &mut Rng| 0.01 * gaussian(rng) + if rng.f64() < 0.002 { 0.5 + 0.5 * rng.f64() } else { 0.0 };
    for seed in 0..8 {
        let known = Known::mixed(&draw(3, 20_000, seed, event));
        known.assert_separated(&known.auto(), 40.0);
    }
}

#[test]
fn rows_with_gaps_are_left_out_and_keep_their_place() {
    let known = Known::mixed(&draw(3, 4000, 5, uniform))
        .spoiled(|k, t, value| if k == 1 && t % 10 == 0 { f64::NAN } else { value });
    let minrange::Separation { sources, model } = minrange::separate(&known.channels, &Options::default()).unwrap();
    known.assert_separated(&model, 45.0);
    assert!(mentions(&model, "400 rows with a gap"));
    assert!(sources.iter().all(|source| source.iter().enumerate().all(|(t, value)| value.is_nan() == (t % 10 == 0))));
}

#[test]
fn constant_and_duplicated_channels_add_no_source() {
    let mut known = Known::mixed(&draw(2, 3000, 6, uniform));
    known.channels.extend([vec![7.3; 3000], known.channels[0].iter().map(|value| 5.0 - 2.0 * value).collect()]);
    known.mixing = known.mixing.clone().insert_rows(2, 2, 0.0);
    let copy = known.mixing.row(0) * -2.0;
    known.mixing.set_row(3, &copy);
    let model = known.auto();
    assert!(model.unmixing.len() == 2 && known.sir(&model) > 45.0);
    assert!(mentions(&model, "Input 3 is constant") && mentions(&model, "Input 4 duplicates Input 1"), "{model:?}");
}

#[test]
fn rounding_makes_no_ghost_source() {
    let roundings: [fn(f64) -> f64; 5] = [
        |value| value,
        |value| (value * 100.0).round() / 100.0,
        |value| format!("{value:.3e}").parse().unwrap(),
        |value| f64::from(value as f32),
        |value| (value / 0.02235).round() * 0.02235,
    ];
    for round in roundings {
        let mixing = Known::mixed(&draw(4, 10, 0, uniform)).mixing.remove_column(3);
        let known = Known::with(mixing, &draw(3, 5000, 7, uniform)).spoiled(|_, _, value| round(value));
        let model = known.auto();
        assert!(model.unmixing.len() == 3 && known.sir(&model) > 42.0 && mentions(&model, "dependent"));
    }
}

#[test]
fn a_source_just_above_the_rounding_is_kept() {
    let mut mixing = Known::mixed(&draw(3, 10, 0, uniform)).mixing;
    mixing.column_mut(2).scale_mut(0.01);
    let known = Known::with(mixing, &draw(3, 5000, 8, uniform)).spoiled(|_, _, value| (value * 100.0).round() / 100.0);
    let model = known.auto();
    assert!(model.unmixing.len() == 3 && known.sir(&model) > 35.0);
}

#[test]
fn order_unit_and_offset_do_not_change_the_sources() {
    for seed in 0..6 {
        let known = Known::mixed(&[draw(2, 3000, seed, uniform), draw(2, 3000, 50 + seed, laplace)].concat());
        let mut rng = Rng::with_seed(seed);
        let mut order = [0, 1, 2, 3];
        rng.shuffle(&mut order);
        let change =
            DMatrix::from_fn(
                4,
                4,
                |i, j| if order[i] == j { gaussian(&mut rng) * 10f64.powi(rng.i32(-6..6)) } else { 0.0 },
            );
        let convert =
            |i: usize| known.channels[order[i]].iter().map(|value| (value + 300.0) * change[(i, order[i])]).collect();
        let other = minrange::fit(&(0..4).map(convert).collect::<Rows>(), &Options::default()).unwrap();
        let model = known.auto();
        known.assert_separated(&model, 30.0);
        let agreement = minrange::estimators::scores::sir(&(other.unmixing_matrix() * &change * model.mixing_matrix()));
        assert!(agreement > 45.0, "{agreement} dB on seed {seed}");
    }
}

#[test]
fn a_region_alone_is_fitted() {
    let mut rng = Rng::with_seed(9);
    let known = Known::mixed(&draw(3, 8000, 9, uniform))
        .spoiled(|_, t, value| if t < 4000 { 9.0 * uniform(&mut rng) } else { value });
    let region = Some(Region { left: 0.5, top: 0.0, right: 1.0, bottom: 1.0 });
    known.assert_separated(&known.fit(&Options { region, ..Options::default() }), 45.0);
    assert!(known.sir(&known.auto()) < 20.0);
}
