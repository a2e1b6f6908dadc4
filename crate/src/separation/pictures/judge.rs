//! What the outputs look like, and how far they can be trusted.

use nalgebra::DMatrix;

use super::PictureProblem;
use super::edge_fit::{EdgeFit, patches};
use super::view::View;
use crate::estimators::sparse::sparsity;
use crate::kernels::dot;
use crate::model::{Level, Role, Verdict};

/// Edges less sparse than this might as well be Gaussian, and two such outputs cannot be told apart by them.
const GAUSSIAN: f64 = 0.05;
/// Noise loses three quarters of its edges' power when the blocks double, and a picture loses little.
const NOISE_FALL: f32 = 0.4;
/// Noise that grows with the light looks a little sparse, but specks on black are sparser than this.
const SPECKS: f64 = 0.15;
/// Noise that makes up less than this share of every input's variance was never one of the layers.
const FAINT: f64 = 0.03;
/// Likeness above which traces of one output can be seen in another, and above which they are hardly apart.
const ALIKE: (f64, f64) = (0.3, 0.7);
/// The likeness allowed to an output with less than the first share of any input, which may be a ghost of the others.
const GHOSTLY: (f64, f64) = (0.01, 0.15);
/// A slant that holds this share of the edges is a further layer.
const SLANTED: f64 = 0.018;
/// So is a likeness of one sign in this share of the patches, which shows even a layer with no strong edges.
const SHARED: f64 = 0.014;
/// Blocks of two sizes that differ by this much of one source in another cannot both be right.
const DISSENT: f64 = 0.1;
/// The standard error allowed where lining up found nothing in common, which a true mix nearly always has.
const UNSURE_IF_UNMATCHED: f64 = 0.01;
/// A standard error of this much of one source in another may leave a visible ghost.
const UNSURE: f64 = 0.07;
/// Fewer edges than this for each source are too few to tell whether a fit is right.
const FEWEST_EDGES: usize = 150;
/// A solver whose last sweep moved more than this has not converged.
const RESTLESS: f64 = 0.005;
/// A leak is real if it is this many standard errors.
const SIGNIFICANT: f64 = 5.0;
/// Leaks under the first are never real, and those over the second always are.
const LEAKS: (f64, f64) = (0.004, 0.03);
/// A leak under this is chance too, if lining up saw nothing of it.
const UNSEEN: f64 = 0.015;

/// What one output looks like.
pub(super) struct Look {
    pub sparsity: f64,
    pub role: Role,
    /// Whether it is one of the layers, and not the faint noise of a sensor.
    pub layer: bool,
    share: f64,
}

/// `shares` holds, for each output, the largest share that it has in the variance of an input.
pub(super) fn looks(view: &View, rows: &DMatrix<f64>, side: usize, shares: &[f64]) -> Vec<Look> {
    let edges = |side: usize| view.blocks(side).edges().values.mixed(rows);
    let coarser = view.blocks(2 * side).side;
    let (fine, coarse) = (edges(coarser / 2), edges(coarser));
    let look = |(output, share): (usize, &f64)| {
        let power = |edges: &[f32]| dot(edges, edges) / edges.len() as f32;
        let sparsity = sparsity(fine.row(output));
        let noise = sparsity < SPECKS && power(coarse.row(output)) < NOISE_FALL * power(fine.row(output));
        Look {
            sparsity,
            role: if noise { Role::Noise } else { Role::Source },
            layer: !noise || *share > FAINT,
            share: *share,
        }
    };
    shares.iter().enumerate().map(look).collect()
}

/// The worst of some measure over the pairs of layers that involve a `kept` output.
fn worst(pairs: &DMatrix<f64>, looks: &[Look], kept: &[usize]) -> f64 {
    let layers = || (0..looks.len()).filter(|output| looks[*output].layer);
    let row = |i: usize| layers().map(|j| pairs[(i, j)]).fold(0.0, f64::max);
    layers().filter(|i| kept.contains(i)).map(row).fold(0.0, f64::max)
}

/// Whether a `kept` layer and some other both lack clear edges.
pub(super) fn edges_say_nothing(looks: &[Look], kept: &[usize]) -> bool {
    let edgeless = |output: &usize| looks[*output].layer && looks[*output].sparsity < GAUSSIAN;
    (0..looks.len()).filter(edgeless).count() >= 2 && kept.iter().any(edgeless)
}

/// What is wrong with an edge fit, if anything. `planes` are the fits that will be drawn in its place.
pub(super) fn edge_verdict(
    problem: &PictureProblem,
    view: &View,
    fit: &EdgeFit,
    planes: Option<&[EdgeFit]>,
    looks: &[Look],
    kept: &[usize],
) -> Verdict {
    let mut verdict = Verdict::default();
    let of_planes = |planes: &[EdgeFit]| planes.iter().map(|plane| &plane.likeness).sum::<DMatrix<f64>>() / 3.0;
    let likeness = &planes.map_or_else(|| fit.likeness.clone(), of_planes);
    let all_layers = looks.iter().all(|look| look.layer);
    let ghost = |i: &usize| looks[*i].layer && looks[*i].share < GHOSTLY.0 && worst(likeness, looks, &[*i]) > GHOSTLY.1;
    let shared = || worst(&patches(view.blocks(fit.side)).shared_layers(&fit.rows), looks, kept);
    // The rim of a book lies along a slant on both of its sides.
    let further_layer = !problem.alignment.has_mirror()
        && (worst(&fit.slants, looks, kept) > SLANTED
            || (problem.dyes.is_none() && planes.is_none() && shared() > SHARED));
    let (likeness, error) = (worst(likeness, looks, kept), worst(&fit.errors, looks, kept));
    if edges_say_nothing(looks, kept) {
        verdict.add(Level::Failed, "Two of the layers have no clear edges, so nothing tells them apart.");
    } else if likeness > ALIKE.0 || further_layer || kept.iter().any(ghost) {
        verdict.add(
            if likeness > ALIKE.1 { Level::Failed } else { Level::Doubtful },
            "The sources still show traces of one another. There may be more layers than pictures, or a mix that \
             changes across the frame: add a picture, or fit on a smaller region.",
        );
    } else if (problem.unmatched && error > UNSURE_IF_UNMATCHED) || (fit.dissent > DISSENT && all_layers) {
        verdict.add(
            Level::Doubtful,
            "The details of the pictures do not match, so they may not be lined up. Take the shots from one place, \
             or crop them to the same view.",
        );
    } else if fit.edges < FEWEST_EDGES * looks.iter().filter(|look| look.layer).count() || error > UNSURE {
        verdict.add(
            Level::Doubtful,
            "There is too little detail to be sure of the mix. Try larger or sharper pictures, or a larger region.",
        );
    } else if fit.last_move > RESTLESS && all_layers {
        verdict.add(Level::Doubtful, "The fit did not settle. Try another block size, or fit on a region.");
    }
    verdict
}

/// Whether every output of the fit is one of the inputs, as nearly as can be told.
pub(super) fn finds_no_mixing(problem: &PictureProblem, view: &View, fit: &EdgeFit) -> bool {
    let rows =
        Some(fit.rows.select_columns(&view.rank.varying)).filter(|rows| rows.is_square() && fit.edges >= FEWEST_EDGES);
    let Some(mixing) = rows.and_then(DMatrix::try_inverse) else { return false };
    let mut homes = Vec::new();
    mixing.row_iter().all(|input| {
        let home = input.transpose().iamax();
        let unique = !homes.contains(&home);
        homes.push(home);
        let slight = |other: usize| {
            let chance = (SIGNIFICANT * fit.errors[(home, other)]).clamp(LEAKS.0, LEAKS.1);
            let unseen = problem.unmatched && input[other].abs() < UNSEEN * mixing.column(other).amax();
            unseen || (input[other] / input[home]).abs() < chance
        };
        unique && (0..input.len()).all(|other| other == home || slight(other))
    })
}

/// Adds what holds whichever estimator was used.
pub(super) fn add_findings(verdict: &mut Verdict, problem: &PictureProblem, layers: usize, varying: usize) {
    if varying < 2 {
        verdict
            .add(Level::Failed, "Only one picture shows anything. Separating needs two different shots of the scene.");
    } else if layers < 2 {
        *verdict = Verdict::default();
        verdict.add(
            Level::Failed,
            "The pictures show one and the same thing, so there is nothing to separate. Change the mix between \
             shots: turn the polariser, or light one layer more.",
        );
    }
    // Specks in two microscope channels match by chance at many shifts, and there is no second camera position.
    if problem.layers_moved && problem.dyes.is_none() {
        verdict.add(
            Level::Doubtful,
            "The layers moved separately between the shots, so no one matrix separates them. Keep the camera still, \
             and change only the polariser or the light.",
        );
    }
}
