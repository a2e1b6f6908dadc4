//! Simulated mixtures, as files: the gallery's samples, and the playground's trials with their known truth.

mod cells;
mod gallery;
mod music;
mod playground;
mod shapes;

pub use gallery::Sample;
pub use playground::{Score, Setup, Trial};
pub use shapes::Shape;

use crate::formats;
use crate::model::{Picture, PictureMeta, Pixels, Result};
use crate::slices;

/// A file made in memory, to be opened like any other.
pub struct File {
    pub name: String,
    pub bytes: Vec<u8>,
}

impl File {
    fn written(name: &str, write: impl FnOnce(&mut Vec<u8>) -> Result<()>) -> Result<Self> {
        let mut bytes = Vec::new();
        write(&mut bytes)?;
        Ok(Self { name: name.into(), bytes })
    }

    fn table(name: &str, names: &[String], columns: &[Vec<f64>]) -> Result<Self> {
        // Six decimals, as an instrument might write.
        let rounded = |column: &Vec<f64>| column.iter().map(|value| (value * 1e6).round() / 1e6).collect();
        let columns: Vec<Vec<f64>> = columns.iter().map(rounded).collect();
        Self::written(name, |out| formats::write_csv(out, names, &slices(&columns)))
    }
}

fn picture((width, height): (usize, usize), planes: usize, pixels: Pixels) -> Picture {
    Picture { width, height, planes, pixels, alpha: None, meta: PictureMeta::default() }
}

/// One mixture: the sum of the sources, each times its weight.
fn mixed(weights: &[f64], sources: &[Vec<f64>]) -> Vec<f64> {
    let mut mixture = vec![0.0; sources[0].len()];
    for (weight, source) in weights.iter().zip(sources) {
        mixture.iter_mut().zip(source).for_each(|(sum, value)| *sum += weight * value);
    }
    mixture
}

/// A picture's red, green and blue from 0 to 1, scaled to cover `size` and cropped about its centre.
fn covering(picture: &Picture, (width, height): (usize, usize)) -> Vec<f64> {
    let step = (picture.width as f64 / width as f64).min(picture.height as f64 / height as f64);
    let viewport = crate::pictures::Viewport {
        left: (picture.width as f64 - step * width as f64) / 2.0,
        top: (picture.height as f64 - step * height as f64) / 2.0,
        step,
        width: width as u32,
        height: height as u32,
    };
    let rgba = crate::pictures::preview(picture, &viewport);
    rgba.chunks(4).flat_map(|pixel| &pixel[..3]).map(|&level| f64::from(level) / 255.0).collect()
}

/// The reverse of `covering`.
fn colour_picture(size: (usize, usize), values: impl IntoIterator<Item = f64>) -> Picture {
    picture(size, 3, Pixels::U8(values.into_iter().map(|value| (255.0 * value + 0.5) as u8).collect()))
}
