//! What can be drawn. Every layer is a weighted sum of the inputs, taken in the model's tone.

use serde::{Deserialize, Serialize};

use wide::f32x4;

use super::levels::input_levels;
use super::scene::{Columns, Reading, Scene};
use super::tone::Response;
use crate::model::{ErrorKind, Levels, Model, Result, Tone};

/// One picture that follows from the inputs and a model. Inputs and sources are counted from 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Layer {
    /// An input, lined up with the others.
    Input {
        input: usize,
    },
    Source {
        source: usize,
    },
    /// An input less what the `removed` sources add to it.
    Rebuilt {
        input: usize,
        removed: Vec<usize>,
    },
}

/// The values that repeat along a row of interleaved planes: a whole number of pixels and of SIMD vectors.
const PERIOD: usize = 12;

/// How to compute a layer.
pub struct Recipe {
    /// Each input that takes part, and its weight in each plane.
    pub terms: Vec<(usize, [f32; 3])>,
    offset: [f32; 3],
    pub planes: usize,
    pub response: Response,
    pub levels: Levels,
    /// The input whose type, orientation and description the layer takes.
    pub home: usize,
}

/// The weights and offset that give `source + baseline` in one plane, and the source's column of the mixing matrix.
fn source_formula(model: &Model, source: usize, plane: Option<usize>) -> (&[f64], f64, Vec<f64>) {
    let (mean, unmixing, mixing, baseline) = match model.planes.as_ref().zip(plane) {
        Some((planes, plane)) => {
            let plane = &planes[plane];
            (&plane.mean, &plane.unmixing, &plane.mixing, &plane.baseline)
        }
        None => (&model.mean, &model.unmixing, &model.mixing, &model.baseline),
    };
    let weights = &unmixing[source];
    let offset = baseline[source] - weights.iter().zip(mean).map(|(weight, mean)| weight * mean).sum::<f64>();
    (weights, offset, mixing.iter().map(|row| row[source]).collect())
}

impl Recipe {
    pub fn new(scene: &Scene, model: &Model, full_scale: f64, layer: &Layer) -> Result<Self> {
        let (input, sources) = match layer {
            Layer::Input { input } => (Some(*input), &[][..]),
            Layer::Source { source } => (None, std::slice::from_ref(source)),
            Layer::Rebuilt { input, removed } => (Some(*input), &removed[..]),
        };
        let (inputs, available) = (scene.inputs.len(), model.unmixing.len());
        if let Some(source) = sources.iter().find(|source| **source >= available) {
            return Err(ErrorKind::Option.because(format!("There is no source {}: there are {available}.", source + 1)));
        }
        if let Some(input) = input.filter(|input| *input >= inputs) {
            return Err(ErrorKind::Option.because(format!("There is no input {}: there are {inputs}.", input + 1)));
        }

        let (mut weights, mut offset) = (vec![[0.0; 3]; inputs], [0.0; 3]);
        if let Some(input) = input {
            weights[input] = [1.0; 3];
        }
        for source in (0..available).filter(|source| sources.contains(source)) {
            for plane in 0..3 {
                let (row, constant, column) = source_formula(model, source, (scene.planes() == 3).then_some(plane));
                let share = input.map_or(1.0, |input| -column[input]);
                weights.iter_mut().zip(row).for_each(|(sum, weight)| sum[plane] += (share * weight) as f32);
                offset[plane] += (share * constant) as f32;
            }
        }
        let terms: Vec<_> = weights.into_iter().enumerate().filter(|(_, weights)| *weights != [0.0; 3]).collect();

        let (home, levels) = match input {
            Some(input) => {
                (input, Some(input_levels(scene.inputs[input].picture, scene.inputs[input].gain, full_scale)))
            }
            None => {
                let column = source_formula(model, sources[0], None).2;
                let strongest = (0..inputs).max_by(|a, b| column[*a].abs().total_cmp(&column[*b].abs()));
                (strongest.unwrap_or(0), model.display.as_ref().and_then(|display| display.get(sources[0]).copied()))
            }
        };
        // With no source involved the tone would only be undone again, and leaving it out keeps every value exact.
        let tone = model.tone.filter(|_| !sources.is_empty()).unwrap_or(Tone::Stored);
        Ok(Recipe {
            planes: scene.planes_of(terms.iter().map(|(input, _)| *input)),
            terms,
            offset,
            response: Response::new(tone, full_scale),
            levels: levels.unwrap_or(Levels { black: 0.0, white: full_scale }),
            home,
        })
    }

    /// Fills `out` with part of row `y`, in the model's tone.
    #[inline(never)]
    pub fn row(&self, scene: &Scene, y: usize, columns: &Columns, scratch: &mut Vec<f32>, out: &mut [f32]) {
        let repeated = |planes: [f32; 3]| -> [f32; PERIOD] { std::array::from_fn(|i| planes[i % self.planes]) };
        let offset = repeated(self.offset);
        let (whole, rest) = out.as_chunks_mut::<PERIOD>();
        whole.fill(offset);
        rest.copy_from_slice(&offset[..rest.len()]);
        for (input, weights) in &self.terms {
            let reading = Reading { planes: self.planes, response: self.response };
            scene.inputs[*input].read(y, columns, reading, scratch);
            let (weights, (values, last_values)) = (repeated(*weights), scratch.as_chunks::<PERIOD>());
            for (sums, values) in whole.iter_mut().zip(values) {
                let [sum, value, weight]: [[f32x4; 3]; 3] = bytemuck::cast([*sums, *values, weights]);
                *sums = bytemuck::cast([
                    sum[0] + weight[0] * value[0],
                    sum[1] + weight[1] * value[1],
                    sum[2] + weight[2] * value[2],
                ]);
            }
            rest.iter_mut().zip(last_values).zip(weights).for_each(|((sum, value), weight)| *sum += weight * value);
        }
    }

    /// Fills `out` with the opacity of part of row `y`: that of the least opaque input.
    pub fn opacity(&self, scene: &Scene, y: usize, columns: &Columns, out: &mut [u8]) {
        out.fill(u8::MAX);
        self.terms.iter().for_each(|(input, _)| scene.inputs[*input].limit_opacity(y, columns, out));
    }
}
