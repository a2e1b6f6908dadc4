//! [`crate::samples`], for JavaScript. The pictures to mix come in a job of their own.

use std::sync::Arc;

use js_sys::{Array, Uint8Array};
use tsify::Ts;
use wasm_bindgen::prelude::*;

use crate::model::{Method, Mixtures, Options, Picture, Result};
use crate::samples::{self, File, Sample, Score, Setup};
use crate::wasm::bridge::{from_js, to_js};
use crate::wasm::job::Job;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "[name: string, bytes: Uint8Array<ArrayBuffer>][]")]
    pub type Files;
}

fn files(files: Vec<File>) -> Files {
    let pair = |file: File| Array::of2(&file.name.into(), &Uint8Array::from(file.bytes.as_slice()));
    files.into_iter().map(pair).collect::<Array>().unchecked_into()
}

fn pictures(job: &Job) -> &[Arc<Picture>] {
    match job.inner.mixtures() {
        Ok(Mixtures::Pictures(pictures)) => &pictures.frames[0],
        _ => &[],
    }
}

#[wasm_bindgen(js_name = sampleFiles)]
pub fn sample_files(sample: Ts<Sample>, ingredients: &Job) -> Result<Files> {
    from_js(sample)?.files(pictures(ingredients)).map(files)
}

#[wasm_bindgen]
pub fn shuffled(setup: Ts<Setup>) -> Result<Ts<Setup>> {
    to_js(&from_js(setup)?.shuffled()?)
}

#[wasm_bindgen]
pub struct Trial(samples::Trial);

#[wasm_bindgen]
impl Trial {
    #[wasm_bindgen(constructor)]
    pub fn new(setup: Ts<Setup>, ingredients: &Job) -> Result<Self> {
        samples::Trial::new(from_js(setup)?, pictures(ingredients)).map(Self)
    }

    pub fn truth(&self) -> Result<Files> {
        self.0.truth().map(files)
    }

    pub fn mixtures(&self) -> Result<Files> {
        self.0.mixtures().map(files)
    }

    pub fn options(&self, method: Ts<Method>) -> Result<Ts<Options>> {
        to_js(&self.0.options(from_js(method)?))
    }

    pub fn score(&self, fitted: &Job) -> Result<Ts<Score>> {
        to_js(&self.0.score(fitted.inner.model()?)?)
    }
}
