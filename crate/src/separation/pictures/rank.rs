//! How many different pictures the inputs hold.

use nalgebra::{DMatrix, DVector};

use super::PictureProblem;
use super::planes::Dyes;
use crate::estimators::sparse::axes;
use crate::kernels::moments;
use crate::pictures::{Blocks, Response};

/// A combination of pixels that deviates by less than this many steps is rounding, which alone gives 0.29.
const ROUNDING: f64 = 0.45;
/// The same for means of 8 x 8 pixels after lossy compression or resampling, whose errors they mostly cancel.
const BLOCK_ERROR: f64 = 1.0;
/// Beside a strongest combination that is itself this few times larger, nothing is taken for rounding.
const CLEARLY_WEAKER: f64 = 8.0;
/// The size of the third colour, as a share of the first, under which a picture has two dyes and a residual.
const THIRD_DYE: f64 = 0.12;

/// The combinations of the inputs that hold something.
#[derive(Clone)]
pub(super) struct Rank {
    /// One row of weights on the inputs for each.
    pub basis: DMatrix<f64>,
    /// The inputs that vary.
    pub varying: Vec<usize>,
    /// The weights that give what two dyes leave over of three colour planes.
    pub residual: Option<DVector<f64>>,
}

fn moments_of(rows: &[Vec<f64>]) -> (DVector<f64>, DMatrix<f64>) {
    moments(&rows.iter().map(Vec::as_slice).collect::<Vec<_>>())
}

impl Rank {
    /// `levels` are the blocks in this response, from fine to coarse.
    pub fn of(problem: &PictureProblem, response: Response, levels: &[Blocks]) -> Self {
        let (pixels, count) = (&problem.pixels, problem.inputs.len());
        let varies = |input: &usize| {
            let values = &pixels.values[*input];
            let slack = problem.inputs[*input].step as f32 * if problem.lossy { 2.5 } else { 0.5 };
            values
                .iter()
                .zip(values[..pixels.planes].iter().cycle())
                .any(|(value, first)| (value - first).abs() > slack)
        };
        let varying: Vec<usize> = (0..count).filter(varies).collect();
        if varying.is_empty() {
            return Rank { basis: DMatrix::zeros(0, count), varying, residual: None };
        }

        let inexact = problem.lossy || problem.alignment.placements.iter().any(|placement| placement.resampled);
        let means = levels.iter().rev().find(|blocks| blocks.side <= 8).unwrap_or(&levels[0]).means();
        let (rows, least) = if inexact && means.len() > 16 * count {
            (means.rows().iter().map(|row| row.iter().map(|value| f64::from(*value)).collect()).collect(), BLOCK_ERROR)
        } else {
            (pixels.toned(response, None), ROUNDING)
        };
        let (mean, covariance) = moments_of(&rows);
        let step = |input: usize| {
            let (step, values) = (problem.inputs[input].step as f32, pixels.values[input].iter().step_by(16));
            let squared = |value: &f32| f64::from(response.of(value + step) - response.of(*value)).powi(2);
            (values.clone().map(squared).sum::<f64>() / values.len() as f64).sqrt().max(1e-30)
        };
        let select = DMatrix::<f64>::identity(count, count).select_rows(&varying);
        let steps = DVector::from_iterator(varying.len(), varying.iter().map(|input| 1.0 / step(*input)));
        let in_steps = DMatrix::from_diagonal(&steps) * &select;
        let (directions, sizes) = axes(&in_steps * &covariance * in_steps.transpose());
        let rank = sizes.iter().filter(|size| **size > least.min(sizes[0] / CLEARLY_WEAKER)).count().max(1);

        if problem.colour_planes && problem.dyes.is_some() && varying.len() == 3 && rank > 1 {
            // Dyes count from their zero, and a third that is this faint is flare and compression.
            let from_zero = problem.dyes == Some(Dyes::Glowing) || !response.is_stored();
            let (colours, sizes) = axes(if from_zero { covariance + &mean * mean.transpose() } else { covariance });
            if rank == 2 || (problem.options.sources != Some(3) && sizes[2] < THIRD_DYE * sizes[0]) {
                return Rank { basis: colours.rows(0, 2).into(), varying, residual: Some(colours.row(2).transpose()) };
            }
        }
        let basis = if rank == varying.len() { select } else { directions.rows(0, rank) * in_steps };
        Rank { basis, varying, residual: None }
    }

    /// What was left out, in plain sentences.
    pub fn notes(&self, problem: &PictureProblem) -> Vec<String> {
        let blank = problem.inputs.iter().enumerate().filter(|(input, _)| !self.varying.contains(input));
        let mut notes: Vec<_> =
            blank.map(|(_, input)| format!("{} is blank, and was left out of the fit.", input.name)).collect();
        let (rank, varying) = (self.basis.nrows(), self.varying.len());
        if self.residual.is_some() {
            notes.push("Two colours explain the picture. The residual is what they leave over.".into());
        } else if (2..varying).contains(&rank) {
            notes.push(format!("The {varying} pictures hold only {rank} sources: some repeat or combine the others."));
        }
        notes
    }
}
