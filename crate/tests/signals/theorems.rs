//! The theorems of Vrins and Pham (2007), checked numerically.

use fastrand::Rng;
use minrange::estimators::densities::gaussian;
use minrange::estimators::quasi_range::range;
use minrange::estimators::scores::sir;
use minrange::kernels::Samples;
use minrange::{Method, Options};
use nalgebra::{DMatrix, DVector};

use crate::known::*;

/// Every combination of some levels: sources that are exactly independent, and whose sample range is the true one.
/// Each has unit variance, and a larger range than the one before.
fn exact_sources() -> Samples {
    let mut period = 1;
    let source = |levels: usize| {
        let step = std::mem::replace(&mut period, 0);
        period = step * levels;
        let deviation = ((levels * levels - 1) as f32 / 12.0).sqrt();
        (0..120).map(|t| ((t / step % levels) as f32 - (levels - 1) as f32 / 2.0) / deviation).collect()
    };
    Samples::new([2, 3, 4, 5].map(source).to_vec())
}

/// Eq. 5, as a function of the transfer matrix.
fn contrast(w: &DMatrix<f64>, sources: &Samples) -> f64 {
    (w * w.transpose()).determinant().ln() / 2.0 - sources.mixed(w).rows().iter().map(|y| range(y).ln()).sum::<f64>()
}

fn random(p: usize, rng: &mut Rng) -> DMatrix<f64> {
    DMatrix::from_fn(p, 4, |_, _| gaussian(rng))
}

#[test]
fn the_contrast_does_not_depend_on_the_scale_of_the_rows() {
    let (sources, mut rng) = (exact_sources(), Rng::with_seed(1));
    for p in 1..=4 {
        let w = random(p, &mut rng);
        let scales = DMatrix::from_diagonal(&DVector::from_fn(p, |_, _| 100.0 * gaussian(&mut rng)));
        assert!((contrast(&(scales * &w), &sources) - contrast(&w, &sources)).abs() < 1e-5);
    }
}

#[test]
fn the_global_maximum_is_at_the_sources_of_smallest_range() {
    let (sources, mut rng) = (exact_sources(), Rng::with_seed(2));
    for p in 1..=4 {
        let best = DMatrix::identity(p, 4);
        let top = contrast(&best, &sources);
        for trial in 0..500 {
            let other = &best + random(p, &mut rng) * [0.01, 0.3, 10.0][trial % 3];
            assert!(contrast(&other, &sources) < top);
        }
        for skipped in (0..p).filter(|_| p < 4) {
            let others: Vec<usize> = (0..=p).filter(|&source| source != skipped).collect();
            assert!(contrast(&DMatrix::identity(4, 4).select_rows(&others), &sources) < top - 0.01);
        }
    }
}

/// Plain hill climbing, which would stop at a mixing maximum if there were one.
#[test]
fn every_local_maximum_separates() {
    let (sources, mut rng) = (exact_sources(), Rng::with_seed(3));
    for p in [1, 2, 3, 4].into_iter().cycle().take(24) {
        let mut w = random(p, &mut rng);
        let mut value = contrast(&w, &sources);
        for attempt in 0..4000 {
            let mut next = minrange::estimators::unit_rows(w.clone());
            // Steps this short cannot jump from one hill to another.
            next[(rng.usize(..p), rng.usize(..4))] += (rng.f64() - 0.5) * if attempt < 3000 { 0.1 } else { 0.005 };
            if contrast(&next, &sources) > value {
                (value, w) = (contrast(&next, &sources), next);
            }
        }
        assert!(sir(&w) > 40.0, "a mixing maximum at {w}");
    }
}

#[test]
fn range_finds_the_p_narrowest_sources_however_weak() {
    let mut mixing = Known::mixed(&draw(5, 10, 0, uniform)).mixing;
    // The bi-uniform and the V shape have the smallest ranges for their deviations.
    mixing.columns_mut(3, 2).scale_mut(0.001);
    for n in [4000, 60_000] {
        let known = Known::with(mixing.clone(), &five_densities(n, &mut Rng::with_seed(4)));
        let model = known.fit(&Options { sources: Some(2), ..method(Method::Range) });
        let global = known.global(&model);
        let mut found: Vec<usize> = global.row_iter().map(|row| row.transpose().iamax()).collect();
        found.sort_unstable();
        assert_eq!(found, [3, 4]);
        assert!(sir(&global) > 45.0);
        assert!((model.unmixing_matrix() * model.mixing_matrix()).is_identity(1e-6));
    }
}
