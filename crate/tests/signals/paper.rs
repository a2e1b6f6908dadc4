//! The definitions and figures of Vrins, Lee and Verleysen (2007).

use fastrand::Rng;
use minrange::estimators::deflation::Deflation;
use minrange::estimators::densities::Density;
use minrange::estimators::quasi_range::{averaged_quasi_range, default_m, m_for_coverage, quasi_range, range};
use minrange::estimators::scores::{amari_index, performance_index, sir};
use minrange::separation::whitening::Whitening;
use minrange::{Method, Options};

use crate::known::*;

#[test]
fn avosica_reproduces_table_ii() {
    for (n, printed) in [(500, 0.107), (2000, 0.049)] {
        let index = |seed| {
            let known = Known::paper_trial(n, 0.0, seed);
            performance_index(&known.global(&known.fit(&method(Method::Avosica))))
        };
        let mean = (0..100).map(index).sum::<f64>() / 100.0;
        assert!((mean / printed - 1.0).abs() < 0.15, "{mean} at N = {n}");
    }
}

#[test]
fn the_three_ranges() {
    let values = [4.0, -7.0, 0.0, 9.0, 1.0, -2.0, 3.0];
    assert_eq!([range(&values), quasi_range(&values, 2), quasi_range(&values, 3)], [16.0, 6.0, 3.0]);
    assert_eq!(averaged_quasi_range(&values, 2), 11.0);
}

#[test]
fn the_default_m_rounds_to_nearest() {
    assert_eq!([0, 18, 500, 2000].map(default_m), [1, 1, 12, 37]);
}

#[test]
fn m_from_a_coverage_is_the_largest_that_equation_38_allows() {
    let bound = |q: f64, m: usize, n: usize| {
        let choose = |i: usize| (0..i).map(|j| (n - j) as f64 / (j + 1) as f64).product::<f64>();
        let term = |i: usize, p: f64| choose(i) * p.powi(i as i32) * (1.0 - p).powi((n - i) as i32);
        (m..=n).map(|i| term(i, 1.0 - q)).sum::<f64>() - (n - m + 1..=n).map(|i| term(i, q)).sum::<f64>()
    };
    for (n, coverage, confidence) in [(200, 0.95, 0.95), (500, 0.95, 0.5), (900, 0.9, 0.99)] {
        let m = m_for_coverage(n, coverage, confidence).unwrap();
        assert!(bound(coverage, m, n) >= confidence && bound(coverage, m + 1, n) < confidence);
    }
    assert_eq!(m_for_coverage(30, 0.95, 0.95), None);
    // The normal approximation: 50,000 less 1.96 deviations of 218.
    assert!(m_for_coverage(1_000_000, 0.95, 0.95).unwrap().abs_diff(49_573) < 3);
}

#[test]
fn the_densities_have_the_moments_and_ranges_of_table_i() {
    let ranges = [12f64.sqrt(), 1.5 * 8f64.sqrt(), 24f64.sqrt(), 8f64.sqrt(), 2.0 * (12f64 / 7.0).sqrt()];
    for (density, expected) in Density::ALL.into_iter().zip(ranges) {
        let mut rng = Rng::with_seed(1);
        let values: Vec<f32> = (0..200_000).map(|_| density.draw(&mut rng) as f32).collect();
        let moment = |power| values.iter().map(|&value| f64::from(value).powi(power)).sum::<f64>() / 200_000.0;
        assert!(moment(1).abs() < 0.01 && (moment(2) - 1.0).abs() < 0.01, "{density:?}");
        assert!((0.99..1.000_001).contains(&(range(&values) / expected)), "{density:?}");
    }
}

#[test]
fn the_scores_ignore_order_sign_and_scale() {
    let global = of([[0.5, -5.0], [2.0, 0.02]]);
    assert!((performance_index(&global) - 0.055).abs() < 1e-12);
    assert!((sir(&global) - 30.0).abs() < 1e-9);
    assert!((amari_index(&global) - 0.055).abs() < 1e-3);
    assert_eq!([of([[0.0, 3.0], [-1.0, 0.0]]), of([[1.0, 1.0], [1.0, -1.0]])].map(|c| amari_index(&c)), [0.0, 1.0]);
}

#[test]
fn the_deflation_takes_any_contrast_and_stops_after_p_sources() {
    let known = Known::mixed(&draw(4, 5000, 1, minrange::estimators::densities::laplace));
    let whitening = Whitening::new(&slices(&known.channels)).unwrap();
    let white = whitening.project(&whitening.matrix, &slices(&known.channels));
    let sparsity = |output: &[f32]| -output.iter().map(|y| f64::from(y.abs())).sum::<f64>();
    let rows = Deflation::default().maximise(white, 2, sparsity, |_, _| {});
    assert_eq!(rows.nrows(), 2);
    assert!((&rows * rows.transpose()).is_identity(1e-9));
    assert!(sir(&(rows * whitening.matrix * &known.mixing)) > 25.0);
}

#[test]
fn avosica_obeys_its_options() {
    let known = Known::paper_trial(2000, 0.0, 3);
    let avosica = method(Method::Avosica);
    assert_eq!(known.fit(&avosica).m, Some(37));
    assert_eq!(known.fit(&Options { m: Some(5), ..avosica.clone() }).m, Some(5));
    assert_eq!(known.fit(&Options { coverage: Some(0.98), ..avosica.clone() }).m, m_for_coverage(2000, 0.98, 0.95));
    let hasty = known.fit(&Options { tau: Some(3), beta: Some(0.9), ..avosica.clone() });
    assert!(known.sir(&hasty) < known.sir(&known.fit(&avosica)) - 10.0);
    assert!(hasty.verdict.reasons.iter().any(|reason| reason.contains("did not settle")));
}
