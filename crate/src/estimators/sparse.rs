//! The spread of edges. Where one picture has an edge the others seldom do, so at a separation most strong edges show
//! in one output alone. The spread is the mean size of an output at first, which has one minimum, and then the mean of
//! its logarithm, which ignores the edges that do coincide.
//!
//! Each step subtracts from every output the multiple of one other that lowers a quadratic bound on its spread. That
//! needs no step size and no inverse.

use nalgebra::{DMatrix, DVector, Matrix2, Vector2};

use super::{Watch, pairs};
use crate::kernels::{Samples, ascending, dot, nth_largest, rotate};

/// The share of the edges that is fitted. Weak edges are mostly noise, which pulls the fit towards the inputs.
const STRONGEST: f64 = 0.15;
/// Bounds on their number: fewer are quicker, and more average out more chance.
const EDGES: (usize, usize) = (2500, 12_000);
/// An output counts as having no edge in this share of the edges: its spread is rounded off below their size.
/// Less is more exact on clean pictures, and more withstands noise.
const QUIET: f64 = 0.1;
/// The least that this size may be, beside a mean size of 1: for the mean size, then for the logarithm.
const SOFTNESS: [f32; 2] = [0.1, 0.03];
/// Sweeps allowed to each.
const SWEEPS: [usize; 2] = [12, 40];
/// A sweep that moves less than this of one output into another ends each.
const SETTLED: [f64; 2] = [3e-3, 1e-4];

/// The principal axes of `moments` as rows, and the deviation along each, from the largest down.
pub fn axes(moments: DMatrix<f64>) -> (DMatrix<f64>, Vec<f64>) {
    let count = moments.nrows();
    // Only moments that overflowed fail to converge.
    let Some(eigen) = moments.try_symmetric_eigen(f64::EPSILON, 100 * count) else {
        return (DMatrix::identity(count, count), vec![1.0; count]);
    };
    let order = ascending(eigen.eigenvalues.iter().map(|variance| -variance));
    let sizes = order.iter().map(|axis| eigen.eigenvalues[*axis].max(0.0).sqrt()).collect();
    (eigen.eigenvectors.select_columns(&order).transpose(), sizes)
}

/// The rows that give `covariance` unit variance and no correlation. They are the ones nearest to the inputs
/// themselves, whatever their order and units.
pub fn whitening(covariance: &DMatrix<f64>) -> DMatrix<f64> {
    let scale = DMatrix::from_diagonal(&covariance.diagonal().map(|variance| 1.0 / variance.max(1e-60).sqrt()));
    let (axes, sizes) = axes(&scale * covariance * &scale);
    let shrink = DMatrix::from_diagonal(&DVector::from_vec(sizes).map(|size| 1.0 / size.max(3e-5)));
    axes.transpose() * shrink * axes * scale
}

/// The positions of the strongest of some white edges.
pub fn strongest(edges: &Samples) -> Vec<usize> {
    let mut powers = vec![0.0f32; edges.len()];
    for row in edges.rows() {
        powers.iter_mut().zip(row).for_each(|(power, value)| *power += value * value);
    }
    // Each further source needs edges of its own.
    let more = edges.channels().clamp(2, 4);
    let count = ((STRONGEST * powers.len() as f64) as usize * more / 2).clamp(EDGES.0, EDGES.1).min(powers.len() / 2);
    let probes: Vec<f32> = powers.iter().copied().step_by(1 + powers.len() / 4096).collect();
    let rank = (count * probes.len()).div_ceil(powers.len().max(1));
    let least = if rank > 0 { nth_largest(&probes, rank, &mut Vec::new()) } else { 0.0 };
    (0..powers.len()).filter(|&n| powers[n] >= least && powers[n] > 0.0).collect()
}

/// A separation of edges.
pub struct Sparse {
    /// Weights on the edges that were given, one row for each output.
    pub rows: DMatrix<f64>,
    outputs: Vec<Vec<f32>>,
    /// How much of one output the last sweep moved into another.
    pub last_move: f64,
}

impl Sparse {
    /// Fits white edges, or refines `start`.
    pub fn fit(edges: &Samples, start: Option<&DMatrix<f64>>, watch: Watch) -> Self {
        let rows = start.cloned().unwrap_or_else(|| DMatrix::identity(edges.channels(), edges.channels()));
        let mut fit = Sparse { outputs: edges.mixed(&rows).into_rows(), rows, last_move: 0.0 };
        watch(&fit.rows);
        if start.is_none() {
            (0..edges.channels().min(4)).for_each(|_| fit.turn_to_axes());
        }
        for stage in 0..2 {
            for _ in 0..SWEEPS[stage] {
                fit.normalise();
                fit.last_move = match stage {
                    0 => fit.sweep(SOFTNESS[0], |power| 1.0 / power.sqrt()),
                    _ => fit.sweep(SOFTNESS[1], |power| 1.0 / power),
                };
                watch(&fit.rows);
                if fit.last_move < SETTLED[stage] {
                    break;
                }
            }
        }
        fit.normalise();
        fit
    }

    /// Turns each pair of outputs so that their edges lie along the axes. The best angle has a closed form, so this
    /// cannot stop at the saddle halfway between two solutions.
    fn turn_to_axes(&mut self) {
        for (i, j) in pairs(self.outputs.len()) {
            let (a, b) = (self.outputs[i].clone(), self.outputs[j].clone());
            let doubled = |part: fn(f32, f32) -> f32| -> Vec<f32> {
                a.iter().zip(&b).map(|(a, b)| part(*a, *b) / (a * a + b * b + 1.0)).collect()
            };
            let (cos, sin) = (doubled(|a, b| a * a - b * b), doubled(|a, b| 2.0 * a * b));
            let angle = libm::atan2f(2.0 * dot(&cos, &sin), dot(&cos, &cos) - dot(&sin, &sin)) / 4.0;
            let (sin, cos) = libm::sincosf(angle);
            rotate(&a, &b, (sin, cos), &mut self.outputs[i]);
            rotate(&b, &a, (-sin, cos), &mut self.outputs[j]);
            let (first, second) = (self.rows.row(i).into_owned(), self.rows.row(j).into_owned());
            self.rows.set_row(i, &(&first * f64::from(cos) + &second * f64::from(sin)));
            self.rows.set_row(j, &(second * f64::from(cos) - first * f64::from(sin)));
        }
    }

    /// Gives each output a mean size of 1.
    fn normalise(&mut self) {
        for (output, mut row) in self.outputs.iter_mut().zip(self.rows.row_iter_mut()) {
            let signs: Vec<f32> = output.iter().map(|y| 1f32.copysign(*y)).collect();
            let scale = output.len() as f32 / dot(output, &signs);
            if scale.is_finite() {
                output.iter_mut().for_each(|y| *y *= scale);
                row *= f64::from(scale);
            }
        }
    }

    /// Returns the largest multiple that was moved.
    fn sweep(&mut self, least: f32, weight: impl Fn(f32) -> f32) -> f64 {
        let weigh = |output: &Vec<f32>| {
            let soft = quiet_size(output).max(least).powi(2);
            output.iter().map(|y| weight(y * y + soft)).collect()
        };
        let weights: Vec<Vec<f32>> = self.outputs.iter().map(weigh).collect();
        let (mut largest, mut weighted) = (0.0f64, vec![0.0; self.outputs[0].len()]);
        for j in 0..self.outputs.len() {
            let (other, other_row) = (self.outputs[j].clone(), self.rows.row(j).into_owned());
            for (i, output) in self.outputs.iter_mut().enumerate().filter(|(i, _)| *i != j) {
                weighted.iter_mut().zip(&weights[i]).zip(&other).for_each(|((out, weight), y)| *out = weight * y);
                let multiple = dot(&weighted, output) / dot(&weighted, &other);
                if multiple.is_finite() {
                    output.iter_mut().zip(&other).for_each(|(y, other)| *y -= multiple * other);
                    self.rows.set_row(i, &(self.rows.row(i) - &other_row * f64::from(multiple)));
                    largest = largest.max(f64::from(multiple.abs()));
                }
            }
        }
        largest
    }

    /// For each pair of outputs, the largest share of the edges that lies along one slant and not along its mirror
    /// image, beyond chance. Two sources have no slant. A third, for which there is no output, makes one.
    pub fn slants(&self) -> DMatrix<f64> {
        const BINS: usize = 16;
        let mut slants = DMatrix::zeros(self.outputs.len(), self.outputs.len());
        for (i, j) in pairs(self.outputs.len()) {
            let mut counts = [[0u32; BINS + 1]; 2];
            for (a, b) in self.outputs[i].iter().zip(&self.outputs[j]).filter(|(a, b)| a.abs() + b.abs() > 1.0) {
                counts[usize::from(a * b > 0.0)][((BINS as f32 * a.abs() / (a.abs() + b.abs())) as usize).min(BINS)] +=
                    1;
            }
            let total = f64::from(counts.as_flattened().iter().sum::<u32>().max(1));
            let excess = |bin: usize| {
                let [falling, rising] = counts.map(|counts| f64::from(counts[bin] + counts[bin + 1]));
                ((rising - falling).abs() - 3.0 * (rising + falling).sqrt()) / total
            };
            slants[(i, j)] = (2..BINS - 3).map(excess).fold(0.0, f64::max);
            slants[(j, i)] = slants[(i, j)];
        }
        slants
    }

    /// The standard error of how much of output j is left in output i, from how far `groups` of edges disagree.
    /// The edges of a group are next to one another.
    pub fn errors(&self, groups: &[usize]) -> DMatrix<f64> {
        // A softer score than the fit's own makes for a steadier estimate of the curvature.
        let each = |f: &dyn Fn(f32, f32) -> f32| -> Vec<Vec<f32>> {
            let of = |output: &Vec<f32>| {
                let soft = (1.5 * quiet_size(output)).max(SOFTNESS[0]).powi(2);
                output.iter().map(|y| f(*y, soft)).collect()
            };
            self.outputs.iter().map(of).collect()
        };
        let (scores, squares) = (each(&|y, soft| y / (y * y + soft)), each(&|y, _| y * y));
        let slopes = each(&|y, soft| (soft - y * y) / (y * y + soft).powi(2));
        let mut errors = DMatrix::zeros(scores.len(), scores.len());
        for (i, j) in pairs(scores.len()) {
            let sum = |a: &[f32], b: &[f32]| f64::from(dot(a, b));
            let (own_i, own_j) = (sum(&scores[i], &self.outputs[i]), sum(&scores[j], &self.outputs[j]));
            let curvature = Matrix2::new(sum(&slopes[i], &squares[j]), own_i, own_j, sum(&slopes[j], &squares[i]));
            let inverse = curvature.try_inverse().filter(|_| curvature.determinant() > 0.0 && curvature[0] > 0.0);
            let mut variance = Vector2::repeat(if inverse.is_some() { 0.0 } else { 1.0 });
            let mut start = 0;
            for group in groups.chunk_by(|a, b| a == b) {
                let span = start..start + group.len();
                let pull = |i: usize, j: usize| sum(&scores[i][span.clone()], &self.outputs[j][span.clone()]);
                variance +=
                    (inverse.unwrap_or_else(Matrix2::zeros) * Vector2::new(pull(i, j), pull(j, i))).map(|e| e * e);
                start = span.end;
            }
            (errors[(i, j)], errors[(j, i)]) = (variance.x.sqrt().min(1.0), variance.y.sqrt().min(1.0));
        }
        errors
    }
}

/// The size under which the quietest edges of an output lie.
fn quiet_size(output: &[f32]) -> f32 {
    let sizes: Vec<f32> = output.iter().step_by(1 + output.len() / 1024).map(|y| y.abs()).collect();
    let rank = (QUIET * sizes.len() as f64) as usize;
    if sizes.is_empty() { 0.0 } else { nth_largest(&sizes, sizes.len() - rank, &mut Vec::new()) }
}

/// How far some edges are from Gaussian: 0 if they are, 0.21 for Laplace's law, and near 1 if nearly all are zero.
pub fn sparsity(edges: &[f32]) -> f64 {
    let size = edges.iter().map(|edge| f64::from(edge.abs())).sum::<f64>();
    let power = f64::from(dot(edges, edges)) * edges.len() as f64;
    if power > 0.0 { 1.0 - std::f64::consts::FRAC_PI_2 * size * size / power } else { 0.0 }
}
