//! [`crate::views::Plane`], for JavaScript.

use nalgebra::DMatrix;
use tsify::Ts;
use wasm_bindgen::prelude::*;

use crate::model::{Result, rows};
use crate::views::{self, Cloud, Outline};
use crate::wasm::bridge::{Rows, parse, to_js};
use crate::wasm::job::Job;

#[wasm_bindgen]
pub struct Plane(views::Plane);

#[wasm_bindgen]
impl Plane {
    #[wasm_bindgen(constructor)]
    pub fn new(job: &Job, sources: &[usize], white: bool) -> Result<Self> {
        views::plane(&job.inner, sources, white).map(Self)
    }

    pub fn cloud(&self) -> Result<Ts<Cloud>> {
        to_js(&self.0.cloud())
    }

    pub fn outline(&self, job: &Job) -> Result<Ts<Outline>> {
        to_js(&self.0.outline(&job.inner.model()?.unmixing_matrix()))
    }

    #[wasm_bindgen(js_name = degreesAlong)]
    pub fn degrees_along(&self, across: f64, up: f64) -> f64 {
        self.0.degrees_along(across, up)
    }

    /// The angles of the plane's sources at one of the solver's steps.
    #[wasm_bindgen(js_name = degreesAt)]
    pub fn degrees_at(&self, job: &Job, step: &Rows) -> Result<Option<Vec<f64>>> {
        let (step, covariance) = (parse::<Vec<Vec<f64>>>(step)?, job.inner.covariance()?);
        let step = DMatrix::from_row_iterator(step.len(), covariance.nrows(), step.into_iter().flatten());
        Ok(self.0.degrees_at(&step, covariance))
    }

    /// Turns the plane's sources to these angles, unless that would make them one source.
    pub fn turn(&self, job: &mut Job, degrees: &[f64]) -> Result<()> {
        let turned = self.0.turned(&job.inner.model()?.unmixing_matrix(), degrees);
        turned.map_or(Ok(()), |unmixing| job.inner.set_directions(&rows(&unmixing)))
    }
}
