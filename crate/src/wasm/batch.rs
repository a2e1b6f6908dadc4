//! Saved models, batches and ZIP files, for JavaScript.

use tsify::Ts;
use wasm_bindgen::prelude::*;

use super::bridge::{FileContents, Sink, Watcher, from_js, to_js};
use super::job::Job;
use crate::formats::{self, Archive};
use crate::job::{self, BatchOptions, Export};
use crate::model::Result;

/// A saved model or a known mixing matrix.
#[wasm_bindgen]
pub struct Recipe {
    pub(super) inner: job::Recipe,
}

#[wasm_bindgen]
impl Recipe {
    /// Reads `model.json`, or a mixing matrix as CSV.
    #[wasm_bindgen(constructor)]
    pub fn new(name: &str, contents: &FileContents) -> Result<Self> {
        Ok(Self { inner: job::Recipe::read(name, &contents.read(name)?)? })
    }

    /// A job's model, with every edit.
    pub fn of(job: &Job) -> Result<Self> {
        Ok(Self { inner: job::Recipe::Model(Box::new(job.inner.model()?.clone())) })
    }

    /// Whether a file that starts with these bytes is meant as a saved model.
    #[wasm_bindgen(js_name = isModel)]
    pub fn is_model(start: &[u8]) -> bool {
        formats::is_model(start)
    }
}

/// One recipe applied to many files, a group at a time.
#[wasm_bindgen]
pub struct Batch(job::Batch);

#[wasm_bindgen]
impl Batch {
    #[wasm_bindgen(constructor)]
    pub fn new(recipe: &Recipe, files: usize, options: Ts<BatchOptions>) -> Result<Self> {
        job::Batch::new(recipe.inner.clone(), files, from_js(options)?).map(Self)
    }

    /// Adds the next file. If it completes a group, gives that group's finished job.
    pub fn add(&mut self, name: &str, contents: &FileContents, mut watcher: Option<Watcher>) -> Result<Option<Job>> {
        Ok(self.0.add(name, contents.read(name)?, &mut watcher)?.map(|inner| Job { inner }))
    }

    /// The files of a finished group, named after its inputs.
    pub fn exports(&mut self, job: &Job) -> Result<Vec<Ts<Export>>> {
        self.0.exports(&job.inner)?.iter().map(to_js).collect()
    }
}

/// Streams exports into one ZIP file.
#[wasm_bindgen]
pub struct Zip(Archive<Sink>);

#[wasm_bindgen]
impl Zip {
    #[wasm_bindgen(constructor)]
    pub fn new(sink: Sink) -> Self {
        Self(Archive::new(sink))
    }

    pub fn add(&mut self, job: &Job, file: Ts<Export>, mut watcher: Option<Watcher>) -> Result<()> {
        let file = from_js(file)?;
        job.inner.write(&file.content, self.0.file(&file.name)?, &mut watcher)
    }

    pub fn finish(self) -> Result<()> {
        self.0.finish()
    }
}
