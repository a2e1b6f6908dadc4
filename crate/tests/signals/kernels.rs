//! Each SIMD loop against the plain formula, at sizes that leave every kind of remainder.

use fastrand::Rng;
use minrange::estimators::densities::gaussian;
use minrange::kernels::{Marks, inner, invert_positive, nth_largest, standardise, times, times_transpose};
use minrange::kernels::{Points, Ramp, RampTotals, Samples, TILE, Tile, apply_ramps, combine, extremes, moments};
use minrange::model::{matrix, rows};
use nalgebra::DMatrix;

use crate::known::*;

fn dense(rows: &[Vec<f32>]) -> DMatrix<f64> {
    DMatrix::from_fn(rows.len(), rows[0].len(), |i, t| f64::from(rows[i][t]))
}

#[test]
fn products_and_moments() {
    for seed in 0..60 {
        let mut rng = Rng::with_seed(seed);
        let (p, k, n) = (rng.usize(1..10), rng.usize(1..10), rng.usize(2..[3, 40][seed as usize % 2] * TILE));
        let (x, w) = (matrix(&draw(k, n, seed, gaussian)), matrix(&draw(p, k, 99 + seed, gaussian)));
        let samples =
            Samples::new(rows(&x).iter().map(|row| row.iter().map(|&value| value as f32).collect()).collect());
        let y = &w * &x;
        assert!((dense(samples.mixed(&w).rows()) - &y).amax() < 1e-5);
        assert!((samples.correlate(&w, |_, _| ()) - &y * x.transpose() / n as f64).amax() < 1e-4);
        assert!((samples.covariance() - &x * x.transpose() / n as f64).amax() < 1e-4);

        let shifted = rows(&x.add_scalar(6e4));
        assert!((dense(&combine(&w, &vec![6e4; k], &slices(&shifted))) - &y).amax() < 1e-5);
        let (mean, covariance) = moments(&slices(&shifted));
        let plain = &x * x.transpose() / n as f64 - x.column_mean() * x.column_mean().transpose();
        assert!((mean.add_scalar(-6e4) - x.column_mean()).amax() < 1e-9 && (covariance - plain).amax() < 1e-9);

        let positions: Vec<u32> = (0..rng.usize(1..90)).map(|_| rng.u32(..n as u32)).collect();
        let (mut list, mut values, mut sum) = (positions.clone(), vec![0.0; positions.len()], vec![0.0; k]);
        let points = Points::gather(&samples, [&mut list].into_iter());
        let mut row = vec![bytemuck::Zeroable::zeroed(); points.width()];
        bytemuck::cast_slice_mut(&mut row).iter_mut().zip(&w.row(0)).for_each(|(to, &w): (&mut f32, _)| *to = w as f32);
        points.project(&list, &row, -1.0, &mut values);
        assert!(positions.iter().zip(values).all(|(&t, value)| (y[(0, t as usize)] + f64::from(value)).abs() < 1e-5));
        points.add_sum(&list, 2.0, &mut sum);
        assert!((positions.iter().map(|&t| 2.0 * x[(k - 1, t as usize)]).sum::<f64>() - sum[k - 1]).abs() < 1e-4);
    }
}

#[test]
fn terms_that_cancel_are_summed_in_double_precision() {
    let [loud, faint] = [0, 1].map(|seed| draw(1, 1000, seed, gaussian).remove(0));
    let both: Vec<f64> = loud.iter().zip(&faint).map(|(loud, faint)| loud + 1e-7 * faint).collect();
    let found = combine(&of([[-1e7, 1e7]]), &[0.0; 2], &[&loud, &both]);
    assert!(found[0].iter().zip(faint).all(|(&found, faint)| (f64::from(found) - faint).abs() < 1e-5));
}

#[test]
fn extremes_are_those_of_a_full_sort() {
    for seed in 0..200 {
        let mut rng = Rng::with_seed(seed);
        let n = [rng.usize(1..50), rng.usize(50..20_000)][seed as usize % 2];
        let value = |t: usize| {
            [gaussian(&mut rng), f64::from(rng.u8(..3)), t as f64, (t as f64).sin()][seed as usize / 2 % 4] as f32
        };
        let values: Vec<f32> = (0..n).map(value).collect();
        let count = rng.usize(1..=n).div_ceil(rng.usize(1..100));
        for (end, sign) in extremes(&values, count).into_iter().zip([-1.0, 1.0]) {
            assert!(end.positions.iter().zip(&end.values).all(|(&t, &value)| sign * values[t as usize] == value));
            let [mut found, mut all] = [end.values, values.iter().map(|value| sign * value).collect()];
            found.sort_by(f32::total_cmp);
            all.sort_by(f32::total_cmp);
            assert_eq!(found, all[n - count..]);
        }
    }
}

#[test]
fn an_order_statistic_is_that_of_a_full_sort() {
    let odd = [0.0, -0.0, f32::INFINITY, f32::NEG_INFINITY, f32::NAN, -f32::NAN, f32::MAX, f32::MIN_POSITIVE];
    let mut scratch = Vec::new();
    for seed in 0..600 {
        let mut rng = Rng::with_seed(seed);
        let n = rng.usize(1..[10, 300][seed as usize % 2]);
        let value = |_| match seed / 2 % 5 {
            0 => gaussian(&mut rng) as f32,
            1 => f32::from(rng.u8(..3)),
            2 => (30.0 * gaussian(&mut rng)).exp() as f32,
            3 => f32::from_bits(rng.u32(..)),
            _ => odd[rng.usize(..odd.len())],
        };
        let values: Vec<f32> = (0..n).map(value).collect();
        let mut all = values.clone();
        all.sort_by(f32::total_cmp);
        for rank in [1, n, rng.usize(1..=n)] {
            assert_eq!(nth_largest(&values, rank, &mut scratch).to_bits(), all[n - rank].to_bits(), "seed {seed}");
        }
    }
}

#[test]
fn the_algebra_agrees_with_nalgebra() {
    for seed in 0..60 {
        let mut rng = Rng::with_seed(seed);
        let [p, q, depth] = [(); 3].map(|()| rng.usize(1..40));
        let [a, b] = [p, q].map(|rows| matrix(&draw(rows, depth, rng.u64(..), gaussian)));
        let product = &a * b.transpose();
        assert!((times_transpose(&a, &b) - &product).amax() < 1e-12);
        assert!((times(&a, &b.transpose()) - &product).amax() < 1e-12);
        assert!((inner(a.as_slice(), a.as_slice()) - a.norm_squared()).abs() < 1e-9);

        let positive = &a * a.transpose() + DMatrix::identity(p, p);
        let (inverse, log_determinant) = invert_positive(positive.clone()).unwrap();
        assert!((inverse * &positive - DMatrix::identity(p, p)).amax() < 1e-10);
        assert!((log_determinant - positive.determinant().ln()).abs() < 1e-9);
        assert!(invert_positive(-positive).is_none());
    }
    assert!(invert_positive(of([[1.0, 2.0], [2.0, 4.0]])).is_none());
}

#[test]
fn marks_count_the_swings_between_two_levels() {
    for seed in 0..100 {
        let mut rng = Rng::with_seed(seed);
        let (n, level) = (rng.usize(1..1000), 3.0 * rng.f32() + 0.01);
        let values: Vec<f32> = (0..n).map(|_| gaussian(&mut rng) as f32).collect();
        let sides: Vec<bool> = values.iter().filter(|value| value.abs() >= level).map(|&value| value > 0.0).collect();
        let [below, above] = Marks::ends(&values, -level, level);
        assert_eq!(below.count() + above.count(), sides.len());
        assert_eq!(below.alternations(&above), sides.windows(2).filter(|pair| pair[0] != pair[1]).count());
    }
}

#[test]
fn standardising_gives_unit_variance_or_zeros() {
    for n in 2..40 {
        let mut values: Vec<f32> = (0..n).map(|t| 100.0 + 3.0 * t as f32).collect();
        let deviation = 3.0 * (f64::from(n * n - 1) / 12.0).sqrt();
        assert!((standardise(&mut values) / deviation - 1.0).abs() < 1e-5);
        assert!((f64::from(values[0]) * deviation + 1.5 * f64::from(n - 1)).abs() < 1e-3);
        values[n as usize / 2] = [f32::NAN, f32::MAX][n as usize % 2];
        assert!(standardise(&mut values).is_infinite() && values.iter().all(|&value| value == 0.0));
    }
}

#[test]
fn ramps_give_a_function_and_its_integral() {
    // The slope is 2 from -1 to 1, where the integral is y squared, and level beyond.
    let ramps = [
        Ramp { low: -1.0, high: 1.0, anchor: 0.0, slope: 2.0 },
        Ramp { low: 50.0, high: 60.0, anchor: 50.0, slope: 9.0 },
    ];
    let y: Vec<f32> = (0..TILE).map(|t| t as f32 / 40.0 - 3.0).collect();
    let (mut tile, mut totals): (Tile, _) =
        (bytemuck::pod_read_unaligned(bytemuck::cast_slice(&y)), RampTotals::default());
    apply_ramps(&ramps, 0.5, &mut tile, &mut totals);
    let shifted = || y.iter().map(|y| y + 0.5);
    assert!(shifted().map(|y| 2.0 * y.clamp(-1.0, 1.0)).eq(bytemuck::cast_slice::<_, f32>(&tile).iter().copied()));
    let integral: f32 = shifted().map(|y| if y.abs() < 1.0 { y * y } else { 2.0 * y.abs() - 1.0 }).sum();
    assert!((totals.integral - f64::from(integral)).abs() < 1e-2);
}
