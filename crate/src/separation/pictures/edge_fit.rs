//! The edge fit on one size of block, and the choice among sizes.

use nalgebra::DMatrix;

use crate::estimators::sparse::{Sparse, strongest, whitening};
use crate::pictures::{Blocks, Edges, Patches};

/// Patches that are compared. More give a steadier judge.
const PATCHES: usize = 1500;
/// Blocks that give fewer edges than this are tried only if there are no finer ones.
const ENOUGH_EDGES: usize = 1200;
/// Lossy compression distorts blocks smaller than this.
const LOSSY_SIDE: usize = 4;
/// Two sizes disagree if the squared gap between them is this many times the variance of the coarser.
/// The second is for lossy files, which start coarse already, when the coarser outputs are no cleaner.
const BEYOND_CHANCE: (f64, f64) = (4.0, 10.0);
/// A coarser size is no better if its outputs are this many times more alike.
const LIKENESS_MARGIN: f64 = 1.35;
/// Nor is it if this much more of its edges lies on a slant, as when lines of text on both sides coincide.
const SLANT_MARGIN: f64 = 0.015;

/// An edge fit.
#[derive(Clone)]
pub(super) struct EdgeFit {
    /// Pixels along the side of a block.
    pub side: usize,
    /// Weights on the inputs, which give each output's strong edges a mean size of 1.
    pub rows: DMatrix<f64>,
    /// The standard error of how much of output j is left in output i.
    pub errors: DMatrix<f64>,
    /// How much each pair of outputs has in common.
    pub likeness: DMatrix<f64>,
    /// The share of each pair's edges that points to a third source.
    pub slants: DMatrix<f64>,
    /// How much of one output a sound fit on the next coarser blocks puts in another, beyond chance.
    pub dissent: f64,
    pub edges: usize,
    pub last_move: f64,
    /// The matrices that the solver passed through.
    pub steps: Vec<DMatrix<f64>>,
}

/// The mean over the pairs of outputs.
pub(super) fn mean_of_pairs(pairs: &DMatrix<f64>) -> f64 {
    pairs.sum() / (pairs.len() - pairs.nrows()).max(1) as f64
}

pub(super) fn patches(blocks: &Blocks) -> Patches {
    blocks.patches(PATCHES)
}

impl EdgeFit {
    /// Fits the combinations of the inputs that `basis` gives. With `refine`, its rows are also the start.
    pub fn new(blocks: &Blocks, basis: &DMatrix<f64>, refine: bool) -> Self {
        let Edges { values, tiles } = blocks.edges();
        // Combining first keeps the precision that nearly equal inputs would lose in their covariance.
        let reduced = values.mixed(basis);
        let covariance = if values.is_empty() { basis * basis.transpose() } else { reduced.covariance() };
        let to_white = whitening(&covariance);
        let white = reduced.mixed(&to_white);
        let chosen = strongest(&white);
        let start = to_white.clone().try_inverse().filter(|_| refine);
        let (to_white, mut steps) = (to_white * basis, Vec::new());
        let fit = Sparse::fit(&white.select(&chosen), start.as_ref(), &mut |rows| steps.push(rows * &to_white));
        let rows = &fit.rows * to_white;
        EdgeFit {
            side: blocks.side,
            errors: fit.errors(&chosen.iter().map(|edge| tiles[*edge]).collect::<Vec<_>>()),
            likeness: patches(blocks).likeness(&rows),
            rows,
            slants: fit.slants(),
            dissent: 0.0,
            edges: values.len(),
            last_move: fit.last_move,
            steps,
        }
    }

    /// The fit on the finest blocks that the coarser ones bear out. Noise biases small blocks, chance sways large ones.
    pub fn best(levels: &[Blocks], basis: &DMatrix<f64>, lossy: bool) -> Self {
        let usable = levels.iter().rposition(|blocks| blocks.edge_count() >= ENOUGH_EDGES).unwrap_or(0);
        let first = levels[..usable].iter().filter(|blocks| lossy && blocks.side < LOSSY_SIDE).count();
        let mut coarser = levels[first + 1..=usable].iter().map(|blocks| EdgeFit::new(blocks, basis, false)).peekable();
        let variance = |fit: &EdgeFit| mean_of_pairs(&fit.errors.map(|error| error * error));
        let surprise = |fit: &EdgeFit, next: &EdgeFit| fit.gap(&next.rows) / variance(next);
        let mut best = EdgeFit::new(&levels[first], basis, false);
        while let Some(next) = coarser.next() {
            // A bias from noise fades as the blocks grow. A real likeness of the sources does the opposite.
            let change = mean_of_pairs(&next.likeness) / mean_of_pairs(&best.likeness);
            let disputed = surprise(&best, &next)
                > if lossy && change > 1.0 { BEYOND_CHANCE.1 } else { BEYOND_CHANCE.0 }
                && change < LIKENESS_MARGIN
                && next.slants.max() < best.slants.max() + SLANT_MARGIN;
            let biased =
                disputed && coarser.peek().is_some_and(|after| surprise(&next, after) < surprise(&best, &next));
            if !biased && variance(&best) <= variance(&next) {
                best.dissent = if disputed { best.gap(&next.rows).sqrt() } else { 0.0 };
                break;
            }
            best = next;
        }
        best
    }

    /// The mean squared share of one of these outputs in another of `rows`, whatever their order.
    pub fn gap(&self, rows: &DMatrix<f64>) -> f64 {
        let inverse = (&self.rows * self.rows.transpose()).try_inverse();
        let Some(shares) = inverse.map(|inverse| rows * self.rows.transpose() * inverse) else { return 1.0 };
        let stray = shares.row_iter().map(|row| row.norm_squared() / row.amax().powi(2) - 1.0);
        stray.sum::<f64>() / (shares.len() - shares.nrows()).max(1) as f64
    }
}
