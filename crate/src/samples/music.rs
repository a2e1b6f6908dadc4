//! Two synthesised players who are not listening to each other.

use std::f64::consts::TAU;

use fastrand::Rng;

pub const RATE: f64 = 22_050.0;
const LENGTH: usize = 6 * RATE as usize;

/// The opening of Beethoven's "Ode to Joy", in semitones above A.
const TUNE: [f64; 15] = [7., 7., 8., 10., 10., 8., 7., 5., 3., 3., 5., 7., 7., 5., 5.];
/// Seconds for each note of the tune, and for each stroke of the drums.
const NOTE: f64 = 0.4;
const STROKE: f64 = 0.23;

/// A flute and a drum kit, each within -1 to 1.
pub fn players(rng: &mut Rng) -> Vec<Vec<f64>> {
    let times = || (0..LENGTH).map(|at| at as f64 / RATE);
    vec![times().map(flute).collect(), times().map(|time| drums(time, 2.0 * rng.f64() - 1.0)).collect()]
}

fn flute(time: f64) -> f64 {
    let (note, age) = (TUNE[(time / NOTE) as usize % TUNE.len()], time % NOTE);
    let phase = TAU * 440.0 * (note / 12.0).exp2() * age + 0.4 * (TAU * 5.0 * age).sin();
    let breath = (age / 0.04).min((NOTE - age) / 0.09).min(1.0) * (1.0 - age);
    breath * (0.7 * phase.sin() + 0.2 * (2.0 * phase).sin() + 0.08 * (3.0 * phase).sin())
}

fn drums(time: f64, hiss: f64) -> f64 {
    let age = time % STROKE;
    let fade = |seconds: f64| (-age / seconds).exp() * (1.0 - age / STROKE);
    match (time / STROKE) as usize % 4 {
        0 => fade(0.15) * (TAU * (60.0 * age + 3.0 * (1.0 - (-age / 0.03).exp()))).sin(),
        2 => fade(0.08) * (0.6 * hiss + 0.35 * (TAU * 190.0 * age).sin()),
        _ => fade(0.03) * 0.35 * hiss,
    }
}
