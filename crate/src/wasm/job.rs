//! [`crate::job::Job`], for JavaScript.

use js_sys::{Array, Float64Array, Object, Reflect, Uint8Array};
use tsify::Ts;
use wasm_bindgen::prelude::*;

use super::batch::Recipe;
use super::bridge::{FileContents, Indices, Rows, Sink, Watcher, from_js, parse, plain, samples, to_js};
use crate::formats::{self, Document, Inspection, ReadOptions};
use crate::job::{self, BatchOptions, Export, ExportOptions, Summary};
use crate::model::{ErrorKind, Levels, Model, Options, Result};

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"
/** All that a fit needs. Its buffers can be transferred to another worker. */
export interface Problem {
    task: Uint8Array<ArrayBuffer>;
    channels: Float64Array<ArrayBuffer>[];
}
"#;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "Problem")]
    pub type Problem;
    #[wasm_bindgen(method, getter)]
    fn task(this: &Problem) -> Vec<u8>;
    #[wasm_bindgen(method, getter)]
    fn channels(this: &Problem) -> Vec<JsValue>;
}

/// Files, how to read them, and what has been made of them. A method that throws changes nothing.
#[wasm_bindgen]
#[derive(Default)]
pub struct Job {
    pub(super) inner: job::Job,
}

#[wasm_bindgen]
impl Job {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// A copy that shares the decoded data, on which to try a change.
    pub fn fork(&self) -> Self {
        Self { inner: self.inner.clone() }
    }

    pub fn add(&mut self, name: &str, contents: &FileContents, mut watcher: Option<Watcher>) -> Result<()> {
        self.inner.add(name, contents.read(name)?, &mut watcher)
    }

    /// Adds a picture that the browser decoded.
    #[wasm_bindgen(js_name = addRgba)]
    pub fn add_rgba(&mut self, name: &str, width: usize, height: usize, rgba: &FileContents) -> Result<()> {
        self.inner.add_document(Document::from_rgba(name, width, height, &rgba.read(name)?)?);
        Ok(())
    }

    pub fn remove(&mut self, index: usize) -> Result<()> {
        self.inner.remove(index)
    }

    pub fn reorder(&mut self, order: &Indices) -> Result<()> {
        self.inner.reorder(&parse::<Vec<usize>>(order)?)
    }

    #[wasm_bindgen(js_name = setReadOptions)]
    pub fn set_read_options(&mut self, read: Ts<ReadOptions>) -> Result<()> {
        self.inner.set_read_options(from_js(read)?);
        Ok(())
    }

    #[wasm_bindgen(js_name = readOptions)]
    pub fn read_options(&self) -> Result<Ts<ReadOptions>> {
        to_js(self.inner.read_options())
    }

    pub fn files(&self) -> Vec<String> {
        self.inner.documents().iter().map(|document| document.name().into()).collect()
    }

    pub fn inspect(&self) -> Result<Ts<Inspection>> {
        to_js(&self.inner.inspect()?)
    }

    /// `inspect`, without the summaries of the channels.
    pub fn glance(&self) -> Result<Ts<Inspection>> {
        to_js(&crate::formats::glance(self.inner.documents(), self.inner.read_options())?)
    }

    /// Prepares a fit for `solve`, whose answer goes to `accept`.
    pub fn problem(&self, options: Ts<Options>, mut watcher: Option<Watcher>) -> Result<Problem> {
        let problem = self.inner.problem(&from_js(options)?, &mut watcher)?;
        let channels: Array = problem.channels().into_iter().map(Float64Array::from).collect();
        let parts = Object::new();
        let _ = Reflect::set(&parts, &"task".into(), &Uint8Array::from(problem.task()?.as_slice()));
        let _ = Reflect::set(&parts, &"channels".into(), &channels);
        Ok(parts.unchecked_into())
    }

    pub fn accept(&mut self, model: Ts<Model>) -> Result<()> {
        self.inner.accept(from_js(model)?)
    }

    pub fn fit(&mut self, options: Ts<Options>, mut watcher: Option<Watcher>) -> Result<()> {
        self.inner.fit(&from_js(options)?, &mut watcher)
    }

    pub fn apply(&mut self, recipe: &Recipe, options: Ts<Options>, mut watcher: Option<Watcher>) -> Result<()> {
        self.inner.apply(&recipe.inner, &from_js(options)?, &mut watcher)
    }

    pub fn summary(&self) -> Result<Option<Ts<Summary>>> {
        self.inner.summary().as_ref().map(to_js).transpose()
    }

    #[wasm_bindgen(js_name = setUnmixing)]
    pub fn set_unmixing(&mut self, rows: &Rows) -> Result<()> {
        self.inner.set_unmixing(&parse::<Vec<Vec<f64>>>(rows)?)
    }

    #[wasm_bindgen(js_name = setMixing)]
    pub fn set_mixing(&mut self, rows: &Rows) -> Result<()> {
        self.inner.set_mixing(&parse::<Vec<Vec<f64>>>(rows)?)
    }

    /// Takes unmixing rows at any scale.
    #[wasm_bindgen(js_name = setDirections)]
    pub fn set_directions(&mut self, rows: &Rows) -> Result<()> {
        self.inner.set_directions(&parse::<Vec<Vec<f64>>>(rows)?)
    }

    pub fn reset(&mut self) -> Result<()> {
        self.inner.reset()
    }

    /// Puts back an earlier state of this result. A reset still returns to the model that was accepted.
    pub fn restore(&mut self, model: Ts<Model>) -> Result<()> {
        self.inner.restore(from_js(model)?)
    }

    pub fn rename(&mut self, source: usize, name: &str) -> Result<()> {
        self.inner.rename(source, name)
    }

    #[wasm_bindgen(js_name = setLevels)]
    pub fn set_levels(&mut self, source: usize, levels: Ts<Levels>) -> Result<()> {
        self.inner.set_levels(source, from_js(levels)?)
    }

    pub fn invert(&mut self, source: usize) -> Result<()> {
        self.inner.invert(source)
    }

    #[wasm_bindgen(js_name = setRemoved)]
    pub fn set_removed(&mut self, removed: &Indices) -> Result<()> {
        self.inner.set_removed(&parse::<Vec<usize>>(removed)?)
    }

    /// The sources meant by names, numbers from 1 or ranges.
    #[wasm_bindgen(js_name = findSources, unchecked_return_type = "number[]")]
    pub fn find_sources(&self, list: Vec<String>) -> Result<JsValue> {
        Ok(plain(&self.inner.find_sources(&list)?))
    }

    pub fn exports(&self, options: Ts<ExportOptions>) -> Result<Vec<Ts<Export>>> {
        self.inner.exports(&from_js(options)?)?.iter().map(to_js).collect()
    }

    pub fn write(&self, file: Ts<Export>, mut sink: Sink, mut watcher: Option<Watcher>) -> Result<()> {
        self.inner.write(&from_js(file)?.content, &mut sink, &mut watcher)
    }
}

#[wasm_bindgen]
pub fn solve(problem: &Problem, mut watcher: Option<Watcher>) -> Result<Ts<Model>> {
    let channels = problem.channels().iter().map(samples).collect::<Result<_>>()?;
    to_js(&job::Problem::from_parts(&problem.task(), channels)?.solve(&mut watcher)?)
}

/// Refuses options that would suit no input at all.
#[wasm_bindgen(js_name = checkOptions)]
pub fn check_options(options: Ts<BatchOptions>) -> Result<()> {
    let options = from_js(options)?.fit;
    if options.sources == Some(0) {
        return Err(ErrorKind::Option.because("The number of sources must be at least 1."));
    }
    options.check(usize::MAX)
}

/// Refuses a file that is too large, before anything reads it.
#[wasm_bindgen(js_name = checkFileSize)]
pub fn check_file_size(name: &str, size: f64) -> Result<()> {
    formats::check_file_size(name, size as u64)
}
