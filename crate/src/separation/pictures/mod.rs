//! From pictures to a model.
//!
//! [`PictureProblem::prepare`] lines the pictures up and keeps the little that the fit needs. Solving then takes a view
//! (block means in some tone response), minimises a spread on it (that of the edges or, failing that, a range), and
//! lets one judge, the likeness of the outputs' edges, choose among views and give the verdict.

mod edge_fit;
mod estimate;
mod judge;
mod planes;
mod present;
mod problem;
mod rank;
mod reuse;
mod solve;
mod view;

pub use planes::planes_are_mixtures;
pub use problem::PictureProblem;
pub use reuse::{adapt, covariance, from_mixing, refresh};

use crate::model::{Model, Observer, Options, Pictures, Result};

/// Fits a model to pictures. [`crate::pictures::Renderer`] then draws the sources.
pub fn fit_pictures(pictures: &Pictures, options: &Options, observer: &mut dyn Observer) -> Result<Model> {
    PictureProblem::prepare(pictures, options, observer)?.solve(observer)
}
