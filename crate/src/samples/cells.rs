//! A field of cultured cells, as three stains would show it.

use std::f64::consts::TAU;

use fastrand::Rng;

pub const SIZE: (usize, usize) = (720, 720);

/// The centre and the radius of each cell, in pixels.
const CELLS: [[f64; 3]; 7] = [
    [365.0, 350.0, 150.0],
    [130.0, 150.0, 125.0],
    [400.0, 85.0, 105.0],
    [615.0, 215.0, 120.0],
    [590.0, 540.0, 140.0],
    [325.0, 625.0, 110.0],
    [105.0, 470.0, 120.0],
];

/// The light from nuclei, microtubules and mitochondria, each from 0 to 1.
pub fn stains(rng: &mut Rng) -> Vec<Vec<f64>> {
    let [mut nuclei, mut tubules, mut mitochondria] = [(); 3].map(|()| Field(vec![0.0; SIZE.0 * SIZE.1]));
    for [x, y, radius] in CELLS {
        let (tilt, lobes) = (TAU * rng.f64(), TAU * rng.f64());
        // The point `out` of the way from the centre to the cell's lobed edge.
        let place = |angle: f64, out: f64| {
            let edge = 1.0 + 0.2 * (2.0 * (angle - tilt)).cos() + 0.15 * out * (3.0 * angle + lobes).cos();
            [x + radius * out * edge * angle.cos(), y + radius * out * edge * angle.sin()]
        };
        // Many faint grains fill an oval nucleus, and a few bright ones stand for its chromatin.
        for _ in 0..(radius * radius / 4.0) as usize {
            let ((sin, cos), out) = ((TAU * rng.f64()).sin_cos(), radius * rng.f64().sqrt());
            let (along, across) = (0.35 * out * cos, 0.25 * out * sin);
            let spot = [x + along * tilt.cos() - across * tilt.sin(), y + along * tilt.sin() + across * tilt.cos()];
            nuclei.spot(spot, 1.3, 0.05 + 0.2 * rng.f64().powi(12));
        }
        for _ in 0..radius as usize {
            let (mut angle, mut bend, end) = (TAU * rng.f64(), 0.03 * (rng.f64() - 0.5), 0.75 + 0.3 * rng.f64());
            let (mut out, light) = (0.3 + 0.15 * rng.f64(), 0.05 + 0.1 * rng.f64());
            while out < end {
                tubules.spot(place(angle, out), 0.8, light);
                bend = 0.97 * bend + 0.002 * (rng.f64() - 0.5);
                (angle, out) = (angle + 0.5 * bend, out + 0.5 / radius);
            }
        }
        for _ in 0..radius as usize / 2 {
            let (mut spot, mut heading) = (place(TAU * rng.f64(), 0.4 + 0.45 * rng.f64().powi(2)), TAU * rng.f64());
            let light = 0.1 + 0.16 * rng.f64();
            for _ in 0..rng.usize(3..20) {
                mitochondria.spot(spot, 1.4, light);
                heading += 0.6 * (rng.f64() - 0.5);
                spot = [spot[0] + heading.cos(), spot[1] + heading.sin()];
            }
        }
    }
    [nuclei, tubules, mitochondria].map(|field| field.0.into_iter().map(f64::tanh).collect()).into()
}

struct Field(Vec<f64>);

impl Field {
    /// Adds a point of light, blurred as by a lens.
    fn spot(&mut self, [x, y]: [f64; 2], blur: f64, light: f64) {
        let near =
            |centre: f64, limit: usize| (centre - 3.0 * blur) as usize..limit.min((centre + 3.0 * blur + 1.0) as usize);
        for row in near(y, SIZE.1) {
            for column in near(x, SIZE.0) {
                let distance = (column as f64 - x).powi(2) + (row as f64 - y).powi(2);
                self.0[row * SIZE.0 + column] += light * (-0.5 * distance / (blur * blur)).exp();
            }
        }
    }
}
