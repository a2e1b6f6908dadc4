//! From mixtures to a model.
//!
//! Every fit takes one road: a view of the data, a measure of spread, a solver and a judge. For signals, the
//! estimators are tried on a small pilot (`draft`), the judge compares them (`evidence`), and the winner goes on to
//! all the samples (`refine`).

mod apply;
pub mod convention;
mod data;
mod dependence;
mod draft;
mod evidence;
mod filtering;
mod findings;

pub mod pictures;
mod pilot;
mod refine;
mod rounding;
mod samples;
mod shape;
mod signals;
mod spikes;
mod trail;
mod unmixed;
pub mod whitening;

pub use apply::{covariance, inverse_transform, remove, transform, transform_into};
pub use samples::{Fit, fit_samples};
pub use signals::fit_signals;
