use std::sync::Arc;

use fastrand::Rng;
use serde::{Deserialize, Serialize};

use super::{File, Shape, cells, colour_picture, covering, mixed, music, picture};
use crate::estimators::densities::gaussian;
use crate::formats::{self, SoundDepth};
use crate::model::{ErrorKind, Picture, Pixels, Result};
use crate::slices;

/// The samples of the first screen. All are simulated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
pub enum Sample {
    Reflection,
    Page,
    Microscope,
    Waveforms,
    Sound,
    Paper,
}

impl Sample {
    /// The files that a user would have brought. `Reflection` and `Page` are mixed from two `pictures`.
    pub fn files(self, pictures: &[Arc<Picture>]) -> Result<Vec<File>> {
        let rng = &mut Rng::with_seed(2007);
        match (self, pictures) {
            (Self::Reflection, [scene, reflected]) => reflection(scene, reflected),
            (Self::Page, [front, back]) => leaf(front, back),
            (Self::Reflection | Self::Page, _) => Err(ErrorKind::Input.because("This sample needs two pictures.")),
            (Self::Microscope, _) => microscope(rng),
            (Self::Waveforms, _) => waveforms(rng),
            (Self::Sound, _) => sound(rng),
            (Self::Paper, _) => paper(rng),
        }
    }
}

/// Two shots through a window, with a polariser turned between them.
fn reflection(scene: &Picture, reflected: &Picture) -> Result<Vec<File>> {
    let size = (scene.width, scene.height);
    let layers = [covering(scene, size), covering(reflected, size)];
    let shot = |(name, weights): (&str, [f64; 2])| {
        File::written(name, |out| formats::write_png(out, &colour_picture(size, mixed(&weights, &layers))))
    };
    [("shot-1.png", [0.66, 0.34]), ("shot-2.png", [0.38, 0.62])].into_iter().map(shot).collect()
}

/// Both sides of a thin leaf. Each shows the other mirrored, and the second scan lies a little off the first.
fn leaf(front: &Picture, back: &Picture) -> Result<Vec<File>> {
    const LEAK: f64 = 0.36;
    const PAPER: [f64; 3] = [0.96, 0.93, 0.86];
    const OFFSET: (usize, usize) = (7, 5);
    let size @ (width, height) = (front.width, front.height);
    let sides = [covering(front, size), covering(back, size)];
    let scan = |(side, name): (usize, &str)| {
        let values = (0..3 * width * height).map(|at| {
            let (x, y, plane) = (at / 3 % width, at / 3 / width, at % 3);
            let (x, y) = ((x + side * OFFSET.0).min(width - 1), (y + side * OFFSET.1).min(height - 1));
            let ink = |side: usize, x: usize| 1.0 - sides[side][3 * (y * width + x) + plane];
            PAPER[plane] * (1.0 - 0.68 * (ink(side, x) + LEAK * ink(1 - side, width - 1 - x)))
        });
        File::written(name, |out| formats::write_png(out, &colour_picture(size, values)))
    };
    ["front.png", "back.png"].into_iter().enumerate().map(scan).collect()
}

/// Three 16-bit channels whose filters let some of the other stains through.
fn microscope(rng: &mut Rng) -> Result<Vec<File>> {
    const BRIGHTEST: f64 = 38_000.0;
    const DARK_LEVEL: f64 = 400.0;
    const READ_NOISE: f64 = 40.0;
    let stains = cells::stains(rng);
    let channel = |(name, weights): (&str, [f64; 3])| {
        let count = |light: f64| (DARK_LEVEL + BRIGHTEST * light + READ_NOISE * gaussian(rng)) as u16;
        let counts = Pixels::U16(mixed(&weights, &stains).into_iter().map(count).collect());
        File::written(name, |out| formats::write_tiff(out, &picture(cells::SIZE, 1, counts)))
    };
    [("blue.tif", [1.0, 0.4, 0.15]), ("green.tif", [0.5, 1.0, 0.35]), ("red.tif", [0.3, 0.5, 1.0])]
        .into_iter()
        .map(channel)
        .collect()
}

/// Four sensors that each pick up a heartbeat, a hum, a switching supply and a sweep.
fn waveforms(rng: &mut Rng) -> Result<Vec<File>> {
    const RATE: f64 = 500.0;
    const LENGTH: usize = 3000;
    const MIXING: [[f64; 4]; 4] =
        [[1.0, 0.7, 0.5, 0.4], [0.6, 1.0, -0.6, 0.5], [0.7, -0.5, 1.0, 0.6], [-0.5, 0.6, 0.5, 1.0]];
    let waves = [(Shape::Heartbeat, 1.21), (Shape::Sine, 12.7), (Shape::Square, 1.93), (Shape::Sawtooth, 3.11)];
    let sources = waves.map(|(shape, hertz)| shape.generate(LENGTH, RATE / hertz, rng));
    let mut columns = vec![(0..LENGTH).map(|row| row as f64 / RATE).collect()];
    columns.extend(MIXING.iter().map(|weights| mixed(weights, &sources)));
    let names = ["time (s)", "sensor A", "sensor B", "sensor C", "sensor D"].map(String::from);
    Ok(vec![File::table("waveforms.csv", &names, &columns)?])
}

/// Two microphones so close together that neither hears anything later than the other.
fn sound(rng: &mut Rng) -> Result<Vec<File>> {
    let players = music::players(rng);
    let microphone = |(name, weights): (&str, [f64; 2])| {
        let heard = [mixed(&weights, &players)];
        File::written(name, |out| formats::write_wav(out, &slices(&heard), music::RATE, SoundDepth::I16))
    };
    [("left.wav", [0.5, 0.42]), ("right.wav", [0.27, 0.68])].into_iter().map(microphone).collect()
}

/// The five densities of Table I in Vrins, Lee and Verleysen, under a random matrix.
fn paper(rng: &mut Rng) -> Result<Vec<File>> {
    let shapes = [Shape::Uniform, Shape::Linear, Shape::Triangular, Shape::VShape, Shape::BiUniform];
    let sources = shapes.map(|shape| shape.generate(2000, 1.0, rng));
    let columns = shapes.map(|_| mixed(&shapes.map(|_| gaussian(rng)), &sources));
    Ok(vec![File::table("five-sources.csv", &["x1", "x2", "x3", "x4", "x5"].map(String::from), &columns)?])
}
