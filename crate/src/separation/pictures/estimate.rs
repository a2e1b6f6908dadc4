//! Choosing the measure of spread: edges where they decide, and a range where they do not.

use nalgebra::DMatrix;

use super::PictureProblem;
use super::edge_fit::EdgeFit;
use super::judge::{Look, edge_verdict, edges_say_nothing, finds_no_mixing, looks};
use super::view::View;
use crate::estimators::cone;
use crate::kernels::{Samples, ascending};
use crate::model::{ErrorKind, Estimator, Level, Method, Observer, Options, Result, Role, Verdict};
use crate::separation::convention::{mixing_for, rescale};

/// Dyes whose edges are more alike than this lie in the same places, which misleads the edge fit.
const OVERLAPPING: f64 = 0.2;
/// So it does if they leave it with a standard error above this.
const UNSURE: f64 = 0.012;
/// A cone that leaves less than this of one output of the edge fit in another is borne out by it.
const BORNE_OUT: f64 = 0.1;
/// The cone is fitted on blocks of this side or more, as noise widens it.
const CONE_SIDE: usize = 2;
/// A fit on pixels that leaves this much of one output of a good edge fit in another has gone wrong.
const STRAYED: f64 = 0.03;
/// Blocks that the cone is fitted on, at most.
const CONE_SAMPLES: usize = 20_000;

/// A matrix for all the outputs, and how it came about.
pub(super) struct Estimate {
    pub rows: DMatrix<f64>,
    pub looks: Vec<Look>,
    /// The outputs that are kept.
    pub kept: Vec<usize>,
    pub estimator: Estimator,
    pub m: Option<usize>,
    /// A fit for each colour plane, with the outputs in the same order.
    pub planes: Option<Vec<EdgeFit>>,
    pub verdict: Verdict,
    pub note: String,
    /// Whether the rows only pick out the inputs.
    pub unmixed: bool,
    /// Whether every output was seen to have two sharp bounds.
    boxed: bool,
    /// The matrices that its solver passed through after the edge fit.
    steps: Vec<DMatrix<f64>>,
}

/// Keeps the steps of a solver that works on combinations of the inputs.
struct Recorder<'a> {
    basis: &'a DMatrix<f64>,
    steps: Vec<DMatrix<f64>>,
}

impl Observer for Recorder<'_> {
    fn step(&mut self, unmixing: &DMatrix<f64>) {
        self.steps.push(unmixing * self.basis);
    }
}

/// What the estimators share.
pub(super) struct Contest<'a> {
    pub problem: &'a PictureProblem,
    pub view: &'a View,
    pub edges: &'a EdgeFit,
    pub covariance: &'a DMatrix<f64>,
}

impl Contest<'_> {
    pub fn decide(&self, observer: &mut dyn Observer) -> Result<Estimate> {
        let options = &self.problem.options;
        self.edges.steps.iter().for_each(|rows| observer.step(rows));
        let by_edges = self.by_edges()?;
        let estimate = match (options.method, options.estimator) {
            (Method::Auto, None) => self.best(by_edges)?,
            (Method::Auto, Some(Estimator::Edges)) => by_edges,
            _ => self.by_pixels(options, &by_edges)?,
        };
        estimate.steps.iter().for_each(|rows| observer.step(rows));
        Ok(estimate)
    }

    fn best(&self, by_edges: Estimate) -> Result<Estimate> {
        let overlap = |i: usize, j: usize| {
            let unsure = self.edges.errors[(i, j)].max(self.edges.errors[(j, i)]) > UNSURE;
            by_edges.looks[i].layer && by_edges.looks[j].layer && (unsure || self.edges.likeness[(i, j)] > OVERLAPPING)
        };
        let count = by_edges.rows.nrows();
        let overlapping = (0..count).any(|i| (0..count).any(|j| overlap(i, j)));
        if self.problem.dyes.is_some() && overlapping && self.edges.edges > 0 && !by_edges.unmixed {
            return self.by_cone(&overlap);
        }
        // Compression and noise blunt the bounds of a picture, so the range wins only where they are seen to be sharp.
        if by_edges.verdict.level != Level::Good && !by_edges.unmixed && !self.problem.lossy {
            let by_range =
                self.by_pixels(&Options { method: Method::Range, ..self.problem.options.clone() }, &by_edges);
            if let Some(won) = by_range.ok().filter(|estimate| estimate.boxed && estimate.verdict.level == Level::Good)
            {
                return Ok(won);
            }
        }
        Ok(by_edges)
    }

    /// The sign and scale of the convention, and each output's largest share in the variance of an input.
    fn conventional(&self, mut rows: DMatrix<f64>) -> Result<(DMatrix<f64>, Vec<f64>)> {
        let mut mixing = mixing_for(&rows, self.covariance).ok_or_else(inseparable)?;
        rescale(&mut rows, &mut mixing);
        let variances = (&rows * self.covariance * rows.transpose()).diagonal();
        let share = |input: &usize, output: usize| {
            mixing[(*input, output)].powi(2) * variances[output] / self.covariance[(*input, *input)]
        };
        let largest = |output| self.view.rank.varying.iter().map(|input| share(input, output)).fold(0.0, f64::max);
        let shares = (0..rows.nrows()).map(largest).collect();
        Ok((rows, shares))
    }

    fn estimate(&self, rows: DMatrix<f64>, estimator: Estimator, note: String) -> Result<Estimate> {
        let (rows, shares) = self.conventional(rows)?;
        let looks = looks(self.view, &rows, self.edges.side, &shares);
        let mut kept: Vec<usize> = (0..rows.nrows()).collect();
        if let Some(wanted) = self.problem.options.sources {
            let structure = |output: &usize| looks[*output].sparsity + f64::from(looks[*output].role == Role::Source);
            kept = ascending(kept.iter().map(|output| -structure(output)));
            kept.truncate(wanted);
        }
        let asked = self.problem.options.tinted == Some(true);
        let planes = if asked || estimator == Estimator::Edges {
            self.view.tinted(self.problem, &rows, self.edges.side)
        } else {
            None
        };
        Ok(Estimate {
            rows,
            looks,
            kept,
            estimator,
            m: None,
            planes,
            verdict: Verdict::default(),
            note,
            unmixed: false,
            boxed: false,
            steps: Vec::new(),
        })
    }

    fn by_edges(&self) -> Result<Estimate> {
        let (view, fit) = (self.view, self.edges);
        let note = match fit.side {
            1 => "The mix was found from the edges between pixels.".into(),
            side => format!("The mix was found from the edges between blocks of {side} x {side} pixels."),
        };
        if finds_no_mixing(self.problem, view, fit) {
            let mut estimate = self.estimate(view.rank.basis.clone(), Estimator::Edges, note)?;
            (estimate.unmixed, estimate.planes) = (true, None);
            // Channels of a microscope are in register, but photographs may just be too far apart to line up.
            let level = if self.problem.dyes.is_some() { Level::Good } else { Level::Doubtful };
            estimate.verdict.add(
                level,
                "No mixing found: the pictures come back as they were. If they do show the same layers, check that \
                 they were taken from the same place.",
            );
            return Ok(estimate);
        }
        let mut estimate = self.estimate(fit.rows.clone(), Estimator::Edges, note)?;
        estimate.verdict =
            edge_verdict(self.problem, view, fit, estimate.planes.as_deref(), &estimate.looks, &estimate.kept);
        Ok(estimate)
    }

    fn by_cone(&self, open: &dyn Fn(usize, usize) -> bool) -> Result<Estimate> {
        let means = self.view.blocks(CONE_SIDE.max(self.edges.side / 2)).means();
        let means =
            means.select(&(0..means.len()).step_by(means.len().div_ceil(CONE_SAMPLES).max(1)).collect::<Vec<_>>());
        let zero = cone::zero(&means);
        let from_zero = |(row, zero): (&Vec<f32>, &f64)| row.iter().map(|value| value - *zero as f32).collect();
        let amounts = Samples::new(means.rows().iter().zip(zero.iter()).map(from_zero).collect());
        let (start, mut steps) = (self.conventional(self.edges.rows.clone())?.0, Vec::new());
        let mut rows = cone::fit(&amounts, start, open, &mut |rows| steps.push(rows.clone()));
        // No dye takes light away from a channel. Dyes that avoid one another only make it look so.
        let mixing = mixing_for(&self.conventional(rows.clone())?.0, self.covariance).filter(DMatrix::is_square);
        if let Some(physical) = mixing.and_then(|mixing| mixing.map(|share| share.max(0.0)).try_inverse()) {
            steps.push(physical.clone());
            rows = physical;
        }
        let note = "The sources lie in the same places, so the mix was found from their shared zero.".into();
        let mut estimate = self.estimate(rows, Estimator::Range, note)?;
        let borne_out = self.edges.likeness.max() < OVERLAPPING && self.edges.gap(&estimate.rows) < BORNE_OUT.powi(2);
        if !(self.problem.colour_planes || borne_out) {
            estimate.verdict.add(
                Level::Doubtful,
                "Some sources overlap, so as much was taken from each as leaves it non-negative. That is right if each \
                 appears alone somewhere: check it against a sample with one dye.",
            );
        }
        Ok(Estimate { steps, ..estimate })
    }

    /// An estimator for samples in no order, on the pixels. It has false minima there, so it starts from the edge fit.
    fn by_pixels(&self, options: &Options, by_edges: &Estimate) -> Result<Estimate> {
        let (inputs, basis) = (self.problem.pixels.toned(self.view.response, None), &self.view.rank.basis);
        let combined = |weights: nalgebra::RowDVector<f64>| {
            let mut sums = vec![0.0; inputs[0].len()];
            for (weight, values) in weights.iter().zip(&inputs).filter(|(weight, _)| **weight != 0.0) {
                sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
            }
            sums
        };
        let channels: Vec<Vec<f64>> = basis.row_iter().map(|weights| combined(weights.into())).collect();
        let start =
            &self.edges.rows * basis.transpose() * (basis * basis.transpose()).try_inverse().ok_or_else(inseparable)?;
        let options = Options { sources: None, region: None, ..options.clone() };
        let mut recorder = Recorder { basis, steps: Vec::new() };
        let slices: Vec<&[f64]> = channels.iter().map(Vec::as_slice).collect();
        let fit = crate::separation::fit_samples(
            &slices,
            Some(&start).filter(|_| !edges_say_nothing(&by_edges.looks, &by_edges.kept)),
            &options,
            &mut recorder,
        )?;

        let note = format!("The mix was found from {} pixel values.", inputs[0].len());
        let mut estimate = self.estimate(&fit.unmixing * basis, fit.estimator, note)?;
        (estimate.m, estimate.verdict) = (Some(fit.m), fit.verdict);
        // Pixels of unrelated pictures are dependent too, so where the edges can judge, they do.
        if by_edges.verdict.level == Level::Good || by_edges.unmixed {
            estimate.verdict = Verdict::default();
            if self.edges.gap(&estimate.rows) > STRAYED * STRAYED {
                estimate.verdict.add(
                    Level::Doubtful,
                    "The edges of the pictures point to a different mix, as happens with noise or compression. Try the \
                     method auto.",
                );
            }
        }
        Ok(Estimate { boxed: fit.boxed, steps: recorder.steps, ..estimate })
    }
}

pub(super) fn inseparable() -> crate::model::Error {
    ErrorKind::Input.because("The pictures differ too little for their sources to be told apart.")
}
