use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
pub enum Stage {
    Reading,
    Aligning,
    Fitting,
    Writing,
}

/// Watches a long piece of work. Pass `&mut ()` to watch nothing.
pub trait Observer {
    /// `done` runs from 0 to 1 within each stage.
    fn progress(&mut self, _stage: Stage, _done: f32) {}

    /// One of the matrices that the solver passed through, in order: rows of weights on the K inputs, at any scale.
    fn step(&mut self, _unmixing: &DMatrix<f64>) {}

    /// False spares the work of reporting steps.
    fn wants_steps(&self) -> bool {
        true
    }
}

impl Observer for () {
    fn wants_steps(&self) -> bool {
        false
    }
}
