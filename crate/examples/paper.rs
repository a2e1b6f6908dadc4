//! Reproduces Table II and Fig. 6 of Vrins, Lee and Verleysen (2007), with `range` and `auto` beside AVOSICA.

#[path = "../tests/signals/known.rs"]
mod known;

use known::{Known, method};
use minrange::Method;
use minrange::estimators::densities::Density;
use minrange::estimators::scores::source_performance_indices;
use nalgebra::DMatrix;

const TRIALS: usize = 100;
const METHODS: [Method; 3] = [Method::Avosica, Method::Range, Method::Auto];
/// The noise, N, and the mean performance index printed for AVOSICA. The paper heads the first a variance, but its
/// figures are those of a deviation.
const PRINTED: [(f64, usize, f64); 6] = [
    (0.0, 500, 0.107),
    (0.0, 2000, 0.049),
    (0.01, 500, 0.11),
    (0.01, 2000, 0.05),
    (0.05, 500, 0.108),
    (0.05, 2000, 0.051),
];
const BINS: usize = 12;

/// One row for each trial, and one column for each source.
fn indices(which: Method, n: usize, noise: f64) -> DMatrix<f64> {
    let trial = |seed: usize| {
        let known = Known::paper_trial(n, noise, seed as u64);
        source_performance_indices(&known.global(&known.fit(&method(which))))
    };
    DMatrix::from_row_iterator(TRIALS, Density::ALL.len(), (0..TRIALS).flat_map(trial))
}

fn main() {
    println!("Table II: mean (variance) of the global performance index over {TRIALS} trials\n");
    println!("| Noise | N | Printed | avosica | range | auto |\n|---|---|---|---|---|---|");
    for (noise, n, printed) in PRINTED {
        let cells = METHODS
            .map(|method| indices(method, n, noise).column_mean())
            .map(|pi| format!("{:.3} ({:.5})", pi.mean(), pi.variance()));
        println!("| {noise} | {n} | {printed:.3} | {} |", cells.join(" | "));
    }

    println!("\nFig. 6: trials in each of {BINS} equal bins of the performance index, at N = 2000 with no noise");
    let results = METHODS.map(|method| indices(method, 2000, 0.0));
    for (source, density) in Density::ALL.iter().enumerate() {
        let top = results.iter().map(|result| result.column(source).max()).fold(0.0, f64::max);
        println!("\n{density:?}, from 0 to {top:.3}");
        for (method, result) in METHODS.iter().zip(&results) {
            let mut counts = [0usize; BINS];
            result.column(source).iter().for_each(|pi| counts[((pi / top * BINS as f64) as usize).min(BINS - 1)] += 1);
            let bars: String =
                counts.iter().filter_map(|count| " ▁▂▃▄▅▆▇█".chars().nth((8 * count).div_ceil(TRIALS))).collect();
            println!("  {:8} |{bars}| {counts:3?}  mean {:.4}", format!("{method:?}"), result.column(source).mean());
        }
    }
}
