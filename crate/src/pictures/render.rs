//! Pixels out: any layer for a screen, at the cost of the screen, or in strips at full resolution.

use std::ops::Range;

use super::levels::Quantiser;
use super::recipe::{Layer, Recipe};
use super::scene::{Columns, Scene, full_scale};
use super::screen::{Screen, Viewport};
use super::stored::{OPAQUE, quantiles};
use super::survey::{Area, Survey};
use super::tone::Response;
use crate::model::{ErrorKind, Levels, Model, Picture, Pictures, Pixels, Result, Tone};

/// The most points, across and down, that a smooth view averages for one screen pixel.
const MOST_TAPS: f64 = 3.0;
/// Pixels behind a histogram.
const SURVEYED: usize = 30_000;

/// The type and units of a strip.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// As shown, in 8 bits.
    Eight,
    /// As shown, in 16 bits.
    Sixteen,
    /// In true units: a source, with its baseline, in the model's tone; an input in the units of its file.
    Float,
    /// In the type and units of the input's file.
    Stored,
}

/// Draws the layers of one frame. It holds no pixels of its own, so making one is cheap.
pub struct Renderer<'a> {
    scene: Scene<'a>,
    model: &'a Model,
    full_scale: f64,
}

impl<'a> Renderer<'a> {
    /// `model` must have been fitted on these pictures, or adapted to them.
    pub fn new(pictures: &'a Pictures, model: &'a Model, frame: usize) -> Result<Self> {
        let Some(inputs) = pictures.frames.get(frame) else {
            return Err(ErrorKind::Option.because(format!("There is no frame {}.", frame + 1)));
        };
        let alignment = model.alignment.as_ref().filter(|alignment| super::align::suits(alignment, inputs));
        let alignment = alignment.filter(|_| model.mean.len() == inputs.len());
        let alignment =
            alignment.ok_or_else(|| ErrorKind::Model.because("The model was not made for these pictures."))?;
        let full_scale = model.full_scale.unwrap_or_else(|| full_scale(pictures));
        Ok(Renderer { scene: Scene::new(pictures, frame, alignment, full_scale), model, full_scale })
    }

    /// The width and height of every layer.
    pub fn size(&self) -> (usize, usize) {
        (self.scene.width, self.scene.height)
    }

    fn recipe(&self, layer: &Layer) -> Result<Recipe> {
        Recipe::new(&self.scene, self.model, self.full_scale, layer)
    }

    /// RGBA bytes, from the nearest pixel to each of the screen's. What lies outside the picture is transparent.
    pub fn view(&self, layer: &Layer, viewport: &Viewport) -> Result<Vec<u8>> {
        self.averaged_view(layer, viewport, 1)
    }

    /// Like [`Self::view`], but without jagged lines when zoomed out, at up to nine times the cost.
    pub fn smooth_view(&self, layer: &Layer, viewport: &Viewport) -> Result<Vec<u8>> {
        self.averaged_view(layer, viewport, viewport.step.ceil().clamp(1.0, MOST_TAPS) as usize)
    }

    fn averaged_view(&self, layer: &Layer, viewport: &Viewport, taps: usize) -> Result<Vec<u8>> {
        let (recipe, scene) = (self.recipe(layer)?, &self.scene);
        let (mut scratch, mirrored) = (Vec::new(), scene.inputs[recipe.home].mirrored);
        let screen = Screen { size: self.size(), planes: recipe.planes, mirrored, levels: recipe.levels, taps };
        Ok(screen.draw(viewport, |y, columns, values, opacity| {
            let columns = Columns::Picked(columns);
            recipe.row(scene, y, &columns, &mut scratch, values);
            recipe.response.undo(values);
            recipe.opacity(scene, y, &columns, opacity);
        }))
    }

    /// Some rows of a layer at full resolution. Every strip of a layer has the same planes, type and description.
    pub fn strip(&self, layer: &Layer, rows: Range<usize>, depth: Depth) -> Result<Picture> {
        let (recipe, scene) = (self.recipe(layer)?, &self.scene);
        let (home, planes, width) = (&scene.inputs[recipe.home], recipe.planes, scene.width);
        let rows = rows.start..rows.end.min(scene.height);
        let count = rows.len() * width * planes;
        let mut pixels = match (depth, &home.picture.pixels) {
            (Depth::Eight, _) | (Depth::Stored, Pixels::U8(_)) => Pixels::U8(Vec::with_capacity(count)),
            (Depth::Sixteen, _) | (Depth::Stored, Pixels::U16(_)) => Pixels::U16(Vec::with_capacity(count)),
            (Depth::Stored, Pixels::I16(_)) => Pixels::I16(Vec::with_capacity(count)),
            _ => Pixels::F32(Vec::with_capacity(count)),
        };
        let top = if matches!(pixels, Pixels::U8(_)) { 255.0 } else { 65535.0 };
        let own_units = Levels { black: 0.0, white: f64::from(top * home.gain) };
        let quantiser = Quantiser::new(if depth == Depth::Stored { own_units } else { recipe.levels }, top);
        let in_tone = depth == Depth::Float && matches!(layer, Layer::Source { .. });
        let gain = if in_tone { 1.0 } else { home.gain };
        let see_through = recipe.terms.iter().any(|(input, _)| scene.inputs[*input].picture.alpha.is_some());
        let mut alpha = see_through.then(|| vec![0; rows.len() * width]);

        let (columns, mut scratch, mut values) = (Columns::Run(0..width), Vec::new(), vec![0.0; width * planes]);
        for (index, y) in rows.clone().enumerate() {
            recipe.row(scene, y, &columns, &mut scratch, &mut values);
            if !in_tone {
                recipe.response.undo(&mut values);
            }
            if home.mirrored {
                values.reverse();
                values.chunks_exact_mut(planes).for_each(<[f32]>::reverse);
            }
            match &mut pixels {
                Pixels::U8(out) => {
                    out.resize(out.len() + values.len(), 0);
                    quantiser.bytes(&values, &mut out[index * values.len()..]);
                }
                Pixels::U16(out) => out.extend(values.iter().map(|value| quantiser.level(*value) as u16)),
                Pixels::I16(out) => out.extend(values.iter().map(|value| (value / gain).round() as i16)),
                Pixels::F32(out) => out.extend(values.iter().map(|value| value / gain)),
            }
            if let Some(alpha) = &mut alpha {
                let alpha = &mut alpha[index * width..][..width];
                recipe.opacity(scene, y, &columns, alpha);
                if home.mirrored {
                    alpha.reverse();
                }
            }
        }
        let mut meta = home.picture.meta.clone();
        // A profile describes either grey or colour.
        meta.colour_profile = meta.colour_profile.filter(|_| planes == home.picture.planes);
        Ok(Picture { width, height: rows.len(), planes, pixels, alpha, meta })
    }

    /// For each input, about `count` values from all over the picture, in the model's tone and units.
    pub fn samples(&self, count: usize) -> Vec<Vec<f64>> {
        let response = Response::new(self.model.tone.unwrap_or(Tone::Stored), self.full_scale);
        Survey::of(std::slice::from_ref(&self.scene), &Area::whole(&self.scene), count).toned(response, None)
    }

    /// Values of a source from all over the picture, in the units of its [`Levels`].
    fn spread_of(&self, source: usize) -> Result<Vec<f32>> {
        let recipe = self.recipe(&Layer::Source { source })?;
        let (mut found, mut scratch) = (Vec::new(), Vec::new());
        for (y, columns) in Area::whole(&self.scene).lattice(SURVEYED) {
            let (mut values, mut opacity) = (vec![0.0; columns.len() * recipe.planes], vec![0; columns.len()]);
            recipe.row(&self.scene, y, &Columns::Picked(&columns), &mut scratch, &mut values);
            recipe.opacity(&self.scene, y, &Columns::Picked(&columns), &mut opacity);
            found.extend(opaque(&values, &opacity).filter(|value| value.is_finite()));
        }
        recipe.response.undo(&mut found);
        Ok(found)
    }

    /// The lowest and highest value of a source, in the units of its [`Levels`], and counts of the values between.
    pub fn histogram(&self, source: usize, bins: usize) -> Result<(f64, f64, Vec<u32>)> {
        let values = self.spread_of(source)?;
        let ([low, high], mut counts) = (quantiles(&values, [0.0, 1.0]), vec![0; bins.max(1)]);
        for value in values {
            let bin = ((f64::from(value) - low) / (high - low) * bins as f64) as usize;
            counts[bin.min(bins.saturating_sub(1))] += 1;
        }
        Ok((low, high, counts))
    }
}

/// The values of the opaque pixels.
fn opaque<'v>(values: &'v [f32], opacity: &'v [u8]) -> impl Iterator<Item = f32> + 'v {
    let pixels = values.chunks_exact((values.len() / opacity.len().max(1)).max(1)).zip(opacity);
    pixels.filter(|(_, opacity)| **opacity >= OPAQUE).flat_map(|(pixel, _)| pixel.iter().copied())
}
