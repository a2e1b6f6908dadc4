//! Whether outputs still depend on one another.

use nalgebra::DMatrix;

use super::shape::Shape;
use crate::estimators::pairs;
use crate::kernels::{Marks, Samples, ascending, dot, rescale, square, standardise};

/// A correlation between the values or sizes of two outputs that is too weak to mean a poor separation.
const WEAK_DEPENDENCE: f64 = 0.035;
/// Stretches of the data that must agree on a dependence. Slow signals correlate by chance, but not in every one.
const STRETCHES: usize = 16;
/// How many standard errors, by the scatter between stretches, a dependence must stand out by.
const AGREEMENT: f64 = 4.0;
/// The strongest pairs that are put to that test.
const SUSPECTS: usize = 24;
/// How far into each corner of their box two dependent outputs must reach, where 2 is all the way.
/// A third source cuts two corners off.
const CORNER: f32 = 1.7;
/// The share at each end that is clipped, so that a few far samples cannot fake or hide a dependence.
const CLIPPED: f64 = 0.02;
/// The shares at each end of two outputs whose overlap is a corner.
const CORNER_SHARES: [f64; 3] = [0.025, 0.055, 0.12];
/// Corners with less than this share of their due are empty, rather than a little thin.
const EMPTY: f64 = 0.6;
/// How thinly the samples of an end lie, where a uniform output has 3.5. Under the first figure their order is set by
/// noise and leaks, however slight. Under the second, noise that two outputs share can still empty one diagonal.
const CLUSTERED: f64 = 0.83;
const SOFT: f64 = 3.8;

/// The variance of an output's clipped square, below which its tails are lighter than a Gaussian's.
const LIGHT_TAILS: f64 = 1.45;
/// A shortfall in how often two such outputs are large together that is too slight to matter, and one that is cause
/// for doubt however few the samples. Three sources in two inputs give about 0.1.
const CROWDING: (f64, f64) = (0.025, 0.05);

/// Pairs of outputs, by number. A pair may come more than once.
pub type Pairs = Vec<(usize, usize)>;

/// The pairs of standardised outputs that are surely not independent, and those that look like mixtures of more
/// bounded sources than two.
pub fn suspect_pairs(outputs: &[Vec<f32>], shapes: &[Shape]) -> (Pairs, Pairs) {
    let features = Features::of(outputs, shapes);
    let mut dependent = features.correlated_pairs();
    dependent.extend(pairs_with_empty_corners(outputs, shapes));
    (dependent, features.crowded_pairs(shapes))
}

/// Independent outputs are both far out as often as chance has it. Mixtures of more bounded sources than outputs
/// never are, even where the fit has cancelled every correlation between them.
fn pairs_with_empty_corners(outputs: &[Vec<f32>], shapes: &[Shape]) -> Pairs {
    let (k, n) = (outputs.len(), outputs[0].len());
    let marks = |output: &[f32], low: f32, high: f32| Marks::ends(output, low, high).map(|end| (end.count(), end));
    // Chance passes this in about one fit in two hundred.
    let certain = (30.0 * (CORNER_SHARES.len() * k * k) as f64).ln();
    let mut emptied = Pairs::new();
    for share in CORNER_SHARES {
        let ends: Vec<_> = outputs
            .iter()
            .zip(shapes)
            .map(|(y, shape)| marks(y, shape.quantile(share), shape.quantile(1.0 - share)))
            .collect();
        // The deviations that the samples about the border of an end cover, for each share of them.
        let thinness = |shape: &Shape| {
            let width = |a: f64, b: f64| f64::from(shape.quantile(b) - shape.quantile(a));
            let around = |at: f64| width(at - 0.3 * share, at).min(width(at, at + 0.3 * share));
            if shape.is_heavy_tailed() { 0.0 } else { around(share).min(around(1.0 - share)) / (0.3 * share) }
        };
        let thinness: Vec<f64> = shapes.iter().map(thinness).collect();
        let thinner = |(i, j): (usize, usize), than: f64| thinness[i].min(thinness[j]) > than;
        for (i, j) in pairs(k).filter(|&pair| thinner(pair, CLUSTERED)) {
            let corner = |a: usize, b: usize| {
                let ((count_a, a), (count_b, b)) = (&ends[i][a], &ends[j][b]);
                (a.shared_with(b) as f64, *count_a as f64 * *count_b as f64 / n as f64)
            };
            let is_empty = |(found, due): (f64, f64)| {
                let log_odds = due - found + found * (found.max(1.0) / due).ln();
                found < EMPTY * due && log_odds * shapes[i].timed.max(shapes[j].timed) / n as f64 > certain
            };
            let add = |a: (f64, f64), b: (f64, f64)| (a.0 + b.0, a.1 + b.1);
            let diagonals = [add(corner(0, 0), corner(1, 1)), add(corner(0, 1), corner(1, 0))];
            if is_empty(add(diagonals[0], diagonals[1]))
                || (thinner((i, j), SOFT) && diagonals.into_iter().any(is_empty))
            {
                emptied.push((i, j));
            }
        }
    }
    emptied
}

/// The clipped value and the square of each output, standardised: rows 2i and 2i + 1 for output i.
struct Features {
    rows: Samples,
    correlations: DMatrix<f64>,
    /// The deviation that each square had.
    spreads: Vec<f64>,
}

impl Features {
    fn of(outputs: &[Vec<f32>], shapes: &[Shape]) -> Self {
        let (mut rows, mut spreads) = (Vec::new(), Vec::new());
        for (output, shape) in outputs.iter().zip(shapes) {
            let mut value = output.clone();
            rescale(&mut value, 0.0, 1.0, [shape.quantile(CLIPPED), shape.quantile(1.0 - CLIPPED)]);
            standardise(&mut value);
            let mut size = value.clone();
            square(&mut size);
            let spread = standardise(&mut size);
            // The size of a two-level signal never varies, and what standardising would blow up is only its error.
            if spread < 0.1 {
                size.fill(0.0);
            }
            rows.extend([value, size]);
            spreads.push(spread);
        }
        let rows = Samples::new(rows);
        Self { correlations: rows.covariance(), rows, spreads }
    }

    /// A bounded source that two outputs share makes their fourth cross-cumulant negative, however the fit turns them.
    /// The test is one-sided and lenient, since the fit has done its best to hide that source.
    fn crowded_pairs(&self, shapes: &[Shape]) -> Pairs {
        let light = |i: usize| self.spreads[i].powi(2) < LIGHT_TAILS;
        let mut pairs: Pairs = pairs(shapes.len()).filter(|&(i, j)| light(i) && light(j)).collect();
        let count = pairs.len() as f64;
        // Chance passes this in about one fit in a hundred.
        let errors = (2.0 * (15.0 * count).ln()).sqrt();
        // Waveforms whose periods are in a simple ratio keep out of each other's way too.
        pairs.retain(|&(i, j)| !(shapes[i].repeats && shapes[j].repeats));
        pairs.retain(|&(i, j)| {
            let scale = (self.spreads[i] * self.spreads[j]).max(1.0);
            let cumulant = self.correlations[(2 * i + 1, 2 * j + 1)] * self.spreads[i] * self.spreads[j]
                - 2.0 * self.correlations[(2 * i, 2 * j)].powi(2);
            let chance = errors / shapes[i].timed.max(shapes[j].timed).sqrt();
            -cumulant / scale > chance.clamp(CROWDING.0, CROWDING.1 * count.sqrt())
        });
        pairs
    }

    fn correlated_pairs(&self) -> Pairs {
        let Self { rows: features, correlations, .. } = self;
        let (count, n) = (features.channels(), features.len());
        // Chance passes this about once in a thousand fits. Products of sizes are skewed, which tells with many pairs.
        let threshold = (2.0 * (50.0 * (count * count * count) as f64).ln() / n as f64).sqrt().max(WEAK_DEPENDENCE);
        let mut suspects = Pairs::new();
        for b in 0..count {
            suspects.extend((0..b / 2 * 2).map(|a| (a, b)).filter(|&pair| correlations[pair].abs() > threshold));
        }
        let strongest = ascending(suspects.iter().map(|&pair| -correlations[pair].abs()));
        suspects = strongest.into_iter().take(SUSPECTS).map(|s| suspects[s]).collect();
        suspects.retain(|&(a, b)| {
            let stretches =
                features.row(a).chunks_exact(n / STRETCHES).zip(features.row(b).chunks_exact(n / STRETCHES));
            let scatter = stretches
                .map(|(a_part, b_part)| f64::from(dot(a_part, b_part)) / a_part.len() as f64 - correlations[(a, b)]);
            let error = (scatter.map(|d| d * d).sum::<f64>() / (STRETCHES * (STRETCHES - 1)) as f64).sqrt();
            correlations[(a, b)].abs() > AGREEMENT * error
        });
        suspects.into_iter().map(|(a, b)| (a / 2, b / 2)).collect()
    }
}

fn sides(shape: &Shape) -> (f32, f32) {
    (shape.quantile(0.001), shape.quantile(0.999))
}

/// A quick proof of `fill_corners` for every pair: each end of one output shares a sample with each end of the other.
pub fn fill_every_corner(outputs: &[Vec<f32>], shapes: &[Shape]) -> bool {
    let ends = |(output, (low, high)): (&Vec<f32>, (f32, f32))| {
        let depth = (high - low) * (2.0 - CORNER) / 4.0;
        Marks::ends(output, low + depth, high - depth)
    };
    let ends: Vec<[Marks; 2]> = outputs.iter().zip(shapes.iter().map(sides)).map(ends).collect();
    pairs(ends.len()).all(|(i, j)| ends[i].iter().all(|a| ends[j].iter().all(|b| a.meets(b))))
}

/// Whether two bounded outputs reach all four corners of their box.
pub fn fill_corners(outputs: [&[f32]; 2], shapes: [&Shape; 2]) -> bool {
    let [(low_a, high_a), (low_b, high_b)] = shapes.map(sides);
    let mut reached = [false; 4];
    for (a, b) in outputs[0].iter().zip(outputs[1]) {
        let (a, b) = (2.0 * (a - low_a) / (high_a - low_a) - 1.0, 2.0 * (b - low_b) / (high_b - low_b) - 1.0);
        reached[2 * usize::from(a > 0.0) + usize::from(b > 0.0)] |= a.abs() + b.abs() > CORNER;
    }
    reached == [true; 4]
}
