//! The package's functions on arrays of samples. Each channel is copied once on the way in, and each result once out.

use js_sys::{Array, Float32Array, Float64Array};
use tsify::Ts;
use wasm_bindgen::prelude::*;

use super::bridge::{Indices, Watcher, from_js, json, parse, samples, to_js};
use crate::model::{ErrorKind, MAX_CHANNELS, Model, Options, Result};
use crate::{formats, numbered_channels, separation, slices};

/// With the working copies of a fit and its result, this many fill the 4 GB that WebAssembly can address.
const MAX_SAMPLES: u64 = 150_000_000;

#[wasm_bindgen]
extern "C" {
    /// A `Float32Array` that is filled in parts.
    type Target;
    #[wasm_bindgen(method)]
    fn set(this: &Target, values: &[f32], start: usize);
}

/// Channels of equal length, held in WebAssembly memory.
#[wasm_bindgen]
pub struct Channels(Vec<Vec<f64>>);

#[wasm_bindgen]
impl Channels {
    #[wasm_bindgen(constructor)]
    pub fn new(#[wasm_bindgen(unchecked_param_type = "readonly ArrayLike<number>[]")] arrays: &Array) -> Result<Self> {
        if arrays.length() as usize > MAX_CHANNELS {
            return Err(ErrorKind::Limit.because(format!(
                "There are {} channels, and the limit is {MAX_CHANNELS}: give one array for each channel, not each sample.",
                arrays.length()
            )));
        }
        let total: u64 = arrays.iter().map(|array| u64::from(array.unchecked_ref::<Float64Array>().length())).sum();
        if total > MAX_SAMPLES {
            return Err(ErrorKind::Limit.because(format!("There are {total} samples, and the limit is {MAX_SAMPLES}.")));
        }
        arrays.iter().map(|array| samples(&array)).collect::<Result<_>>().map(Self)
    }

    pub fn fit(&self, names: Option<Vec<String>>, options: Ts<Options>, watcher: Option<Watcher>) -> Result<Ts<Model>> {
        to_js(&self.fitted(names, options, watcher)?)
    }

    #[wasm_bindgen(unchecked_return_type = "[Float32Array<ArrayBuffer>[], Model]")]
    pub fn separate(
        &self,
        names: Option<Vec<String>>,
        options: Ts<Options>,
        watcher: Option<Watcher>,
    ) -> Result<Array> {
        let model = self.fitted(names, options, watcher)?;
        Ok(Array::of2(&self.sources(&model)?.into(), &to_js(&model)?.into()))
    }

    #[wasm_bindgen(unchecked_return_type = "Float32Array<ArrayBuffer>[]")]
    pub fn transform(&self, model: Ts<Model>) -> Result<Array> {
        self.sources(&checked(model)?)
    }

    /// Takes the channels as sources, and mixes them again.
    #[wasm_bindgen(js_name = inverseTransform, unchecked_return_type = "Float64Array<ArrayBuffer>[]")]
    pub fn inverse_transform(&self, model: Ts<Model>) -> Result<Array> {
        let sources: Vec<Vec<f32>> = self.0.iter().map(|source| source.iter().map(|&x| x as f32).collect()).collect();
        Ok(copied_out(&crate::inverse_transform(&checked(model)?, &sources)?))
    }

    #[wasm_bindgen(unchecked_return_type = "Float64Array<ArrayBuffer>[]")]
    pub fn remove(&self, model: Ts<Model>, removed: &Indices) -> Result<Array> {
        Ok(copied_out(&crate::remove(&checked(model)?, &self.0, &parse::<Vec<usize>>(removed)?)?))
    }
}

impl Channels {
    fn fitted(&self, names: Option<Vec<String>>, options: Ts<Options>, mut watcher: Option<Watcher>) -> Result<Model> {
        let names = names.unwrap_or_else(|| numbered_channels(self.0.len()));
        separation::fit_signals(&slices(&self.0), &names, &from_js(options)?, &mut watcher)
    }

    fn sources(&self, model: &Model) -> Result<Array> {
        let length = self.0.first().map_or(0, Vec::len) as u32;
        let sources: Vec<_> = model.unmixing.iter().map(|_| Float32Array::new_with_length(length)).collect();
        let sink =
            &mut |source: usize, start, values: &[f32]| sources[source].unchecked_ref::<Target>().set(values, start);
        separation::transform_into(model, &slices(&self.0), sink)?;
        Ok(sources.into_iter().collect())
    }
}

fn checked(model: Ts<Model>) -> Result<Model> {
    formats::read_model("The model", json(&model.into()).as_bytes())
}

fn copied_out(channels: &[Vec<f64>]) -> Array {
    channels.iter().map(|channel| Float64Array::from(channel.as_slice())).collect()
}
