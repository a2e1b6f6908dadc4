//! Scenes as functions of position, so that they can be photographed from any place.

use std::sync::Arc;

use minrange::model::{Level, Model, Options, Picture, PictureMeta, PictureOrigin, Pictures, Pixels};
use minrange::pictures::{Depth, Layer, Renderer};
use minrange::separation::pictures::fit_pictures;

pub const SIZE: (usize, usize) = (320, 240);
pub const BLEND: [[f64; 2]; 2] = [[0.7, 0.3], [0.35, 0.65]];

pub type Colour = [f64; 3];

/// Overlapping discs of all sizes, whose edges are as sparse as a photograph's.
pub struct Scene {
    side: usize,
    colours: Vec<Colour>,
}

impl Scene {
    pub fn new(seed: u64) -> Self {
        let (side, mut rng) = (512, fastrand::Rng::with_seed(seed));
        let mut colours = vec![[0.5; 3]; side * side];
        for disc in 0..1500 {
            let (x, y, radius) =
                (rng.usize(..side), rng.usize(..side), 2 + rng.usize(..2 + 1500 / (disc + 20)) + rng.usize(..6));
            let grey = rng.f64();
            let colour = [0; 3].map(|_| 0.05 + 0.7 * grey + 0.2 * rng.f64());
            for (i, j) in (0..=2 * radius).flat_map(|i| (0..=2 * radius).map(move |j| (i, j))) {
                if i.abs_diff(radius).pow(2) + j.abs_diff(radius).pow(2) <= radius * radius {
                    colours[(y + i) % side * side + (x + j) % side] = colour;
                }
            }
        }
        Scene { side, colours }
    }

    /// Seen through a lens that blurs over a pixel or so. The scene repeats in every direction.
    pub fn at(&self, x: f64, y: f64) -> Colour {
        let spline = |at: f64| {
            let t = at - at.round();
            (at.round() as isize, [0.5 * (0.5 - t).powi(2), 0.75 - t * t, 0.5 * (0.5 + t).powi(2)])
        };
        let ((column, across), (row, down), mut sum) = (spline(x), spline(y), [0.0; 3]);
        let wrap = |at: isize, tap: usize| (at + tap as isize - 1).rem_euclid(self.side as isize) as usize;
        for tap in 0..9 {
            let colour = self.colours[wrap(row, tap / 3) * self.side + wrap(column, tap % 3)];
            (0..3).for_each(|plane| sum[plane] += down[tap / 3] * across[tap % 3] * colour[plane]);
        }
        sum
    }
}

/// Two scenes, and what a mix of them looks like.
pub struct Layers(pub Scene, pub Scene);

impl Layers {
    pub fn new(seed: u64) -> Self {
        Layers(Scene::new(2 * seed), Scene::new(2 * seed + 1))
    }

    pub fn mixed_by(&self, x: f64, y: f64, mix: impl Fn(usize, f64, f64) -> f64) -> Colour {
        let (a, b) = (self.0.at(x, y), self.1.at(x, y));
        [0, 1, 2].map(|plane| mix(plane, a[plane], b[plane]))
    }

    pub fn at(&self, weights: [f64; 2], x: f64, y: f64) -> Colour {
        self.mixed_by(x, y, |_, a, b| weights[0] * a + weights[1] * b)
    }

    pub fn shots(&self, mixing: &[[f64; 2]]) -> Vec<Picture> {
        mixing.iter().map(|weights| shot(SIZE, |x, y| self.at(*weights, x, y))).collect()
    }
}

fn picture<T>(
    size: (usize, usize),
    planes: usize,
    wrap: fn(Vec<T>) -> Pixels,
    values: impl Iterator<Item = T>,
) -> Picture {
    let pixels = wrap(values.collect());
    Picture { width: size.0, height: size.1, planes, pixels, alpha: None, meta: PictureMeta::default() }
}

pub fn points((width, height): (usize, usize)) -> impl Iterator<Item = (f64, f64)> {
    (0..width * height).map(move |at| ((at % width) as f64, (at / width) as f64))
}

/// An 8-bit colour picture.
pub fn shot(size: (usize, usize), mut colour: impl FnMut(f64, f64) -> Colour) -> Picture {
    picture(
        size,
        3,
        Pixels::U8,
        points(size).flat_map(|(x, y)| colour(x, y)).map(|value| (255.0 * value).round() as u8),
    )
}

/// A 16-bit grey picture, from counts.
pub fn counts(size: (usize, usize), mut count: impl FnMut(f64, f64) -> f64) -> Picture {
    picture(size, 1, Pixels::U16, points(size).map(|(x, y)| count(x, y).round() as u16))
}

pub fn values(picture: &Picture) -> Vec<f64> {
    match &picture.pixels {
        Pixels::U8(values) => values.iter().map(|value| f64::from(*value)).collect(),
        Pixels::U16(values) => values.iter().map(|value| f64::from(*value)).collect(),
        Pixels::I16(values) => values.iter().map(|value| f64::from(*value)).collect(),
        Pixels::F32(values) => values.iter().map(|value| f64::from(*value)).collect(),
    }
}

pub fn files(inputs: Vec<Picture>) -> Pictures {
    let names = (1..=inputs.len()).map(|number| format!("shot-{number}.png")).collect();
    Pictures { names, frames: vec![inputs.into_iter().map(Arc::new).collect()], origin: PictureOrigin::Files }
}

pub fn planes_of(colour: &Picture) -> Pictures {
    let all = values(colour);
    let plane = |plane| {
        picture((colour.width, colour.height), 1, Pixels::U8, all.iter().skip(plane).step_by(3).map(|v| *v as u8))
    };
    Pictures { origin: PictureOrigin::ColourPlanes, ..files((0..3).map(plane).collect()) }
}

pub fn fit_with(pictures: &Pictures, options: Options) -> Model {
    fit_pictures(pictures, &options, &mut ()).unwrap()
}

pub fn fit(pictures: &Pictures) -> Model {
    fit_with(pictures, Options::default())
}

pub fn drawn(pictures: &Pictures, model: &Model, layer: Layer, depth: Depth) -> Picture {
    Renderer::new(pictures, model, 0).unwrap().strip(&layer, 0..usize::MAX, depth).unwrap()
}

/// The most that any of the first rows lets through of a second source, as a share of its main one.
pub fn leak<const P: usize>(unmixing: &[Vec<f64>], mixing: &[[f64; P]]) -> f64 {
    let mut mains = Vec::new();
    let row = |weights: &Vec<f64>| {
        let gain =
            |source: usize| weights.iter().zip(mixing).map(|(weight, row)| weight * row[source]).sum::<f64>().abs();
        let mut sources: Vec<usize> = (0..P).collect();
        sources.sort_by(|a, b| gain(*b).total_cmp(&gain(*a)));
        let repeated = mains.contains(&sources[0]);
        mains.push(sources[0]);
        if repeated { 1.0 } else { gain(sources[1]) / gain(sources[0]) }
    };
    unmixing.iter().take(P).map(row).fold(0.0, f64::max)
}

#[track_caller]
pub fn assert_separated<const P: usize>(model: &Model, mixing: &[[f64; P]], most: f64) {
    let leak = leak(&model.unmixing, mixing);
    assert!(leak < most && model.unmixing.len() >= P, "leak {leak}: {:?} {:?}", model.mixing, model.preparation);
    assert_eq!(model.verdict.level, Level::Good, "{:?}", model.verdict);
}

pub fn correlation(a: &[f64], b: &[f64]) -> f64 {
    let (_, covariance) = minrange::kernels::moments(&[a, b]);
    covariance[(0, 1)] / (covariance[(0, 0)] * covariance[(1, 1)]).sqrt()
}

pub fn says(sentences: &[String], words: &str) -> bool {
    sentences.iter().any(|sentence| sentence.contains(words))
}

/// Noise of unit deviation.
pub fn noise(seed: u64) -> impl FnMut() -> f64 {
    let mut rng = fastrand::Rng::with_seed(seed);
    move || minrange::estimators::densities::gaussian(&mut rng)
}
