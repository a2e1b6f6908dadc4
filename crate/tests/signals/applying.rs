//! The contract of a model, and its use.

use minrange::signals::drift::highpass;
use minrange::{ErrorKind, Options, inverse_transform, remove, separate, transform};

use crate::known::*;

fn largest_difference(a: &Rows, b: &Rows) -> f64 {
    a.iter().flatten().zip(b.iter().flatten()).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}

fn example() -> Known {
    Known::with(of([[1.0, -4.0], [0.5, 2.5]]), &draw(2, 20_000, 1, uniform)).spoiled(|_, _, value| value + 100.0)
}

#[test]
fn each_source_has_the_sign_and_scale_of_its_strongest_input_and_the_strongest_comes_first() {
    let model = example().auto();
    assert!((model.mixing_matrix() - of([[1.0, 1.0], [-0.625, 0.5]])).amax() < 0.002);
    assert!((model.unmixing_matrix() * model.mixing_matrix()).is_identity(1e-9));
    assert_eq!(model, example().auto());
}

#[test]
fn sources_mix_back_into_the_inputs() {
    let known = example();
    let separation = separate(&known.channels, &Options::default()).unwrap();
    assert!(
        largest_difference(&inverse_transform(&separation.model, &separation.sources).unwrap(), &known.channels) < 1e-5
    );
}

#[test]
fn removing_a_source_changes_nothing_else() {
    let known = example();
    let model = known.auto();
    assert_eq!(remove(&model, &known.channels, &[]).unwrap(), known.channels);
    let (before, after) =
        (transform(&model, &known.channels), transform(&model, &remove(&model, &known.channels, &[0, 0]).unwrap()));
    let (before, after) = (before.unwrap(), after.unwrap());
    assert!(after[0].iter().all(|value| value.abs() < 1e-4));
    assert!(after[1].iter().zip(&before[1]).all(|(a, b)| (a - b).abs() < 1e-4));
    assert_eq!(remove(&model, &known.channels, &[2]).unwrap_err().kind, ErrorKind::Option);
    assert_eq!(transform(&model, &known.channels[..1]).unwrap_err().kind, ErrorKind::Model);
}

#[test]
fn the_filter_removes_a_slope_and_keeps_gaps() {
    let mut signal: Vec<f64> = (0..500).map(|t| 6e4 + 3.0 * f64::from(t) + f64::from(t % 2)).collect();
    let filtered = highpass(&signal, 41);
    let error = |t: usize| (filtered[t] - (t % 2) as f64 + 0.5).abs();
    assert!((40..460).all(|t| error(t) < 1e-3) && (0..500).all(|t| error(t) < 0.05));
    signal[250] = f64::NAN;
    assert!(highpass(&signal, 41).iter().enumerate().all(|(t, value)| value.is_nan() == (t == 250)));
}
