//! Tone responses: from stored values, as fractions of white, to the scale on which sources add up, and back.

use std::sync::OnceLock;

use wide::f32x4;

use crate::model::Tone;

/// Added before the logarithm, so that black has a finite density. One level of an 8-bit file.
const DENSITY_FLOOR: f64 = 1.0 / 255.0;
/// Steps of a table. Interpolating between them errs by about one level of a 16-bit file.
const STEPS: usize = 4096;

fn forward(tone: Tone, stored: f64) -> f64 {
    match tone {
        Tone::Stored => stored,
        Tone::Linear if stored <= 0.04045 => stored / 12.92,
        Tone::Linear => libm::pow((stored + 0.055) / 1.055, 2.4),
        // A NaN is a gap, and must stay one.
        Tone::Density if stored < 0.0 => forward(tone, 0.0),
        Tone::Density => -libm::log10((stored + DENSITY_FLOOR) / (1.0 + DENSITY_FLOOR)),
    }
}

fn backward(tone: Tone, value: f64) -> f64 {
    match tone {
        Tone::Stored => value,
        Tone::Linear if value <= 0.04045 / 12.92 => value * 12.92,
        Tone::Linear => 1.055 * libm::pow(value, 1.0 / 2.4) - 0.055,
        Tone::Density => libm::exp10(-value) * (1.0 + DENSITY_FLOOR) - DENSITY_FLOOR,
    }
}

/// A function, tabulated where its arguments nearly always fall.
struct Curve {
    exact: fn(Tone, f64) -> f64,
    tone: Tone,
    start: f32,
    steps_per_unit: f32,
    table: Vec<f32>,
}

impl Curve {
    fn new(exact: fn(Tone, f64) -> f64, tone: Tone, start: f32, steps_per_unit: f32, steps: usize) -> Self {
        let at = |step: usize| exact(tone, f64::from(start + step as f32 / steps_per_unit)) as f32;
        Curve { exact, tone, start, steps_per_unit, table: (0..=steps).map(at).collect() }
    }

    #[inline]
    fn at(&self, argument: f32) -> f32 {
        let position = (argument - self.start) * self.steps_per_unit;
        let step = position as usize;
        match self.table.get(step..step.saturating_add(2)) {
            Some(&[low, high]) if position >= 0.0 => low + (position - step as f32) * (high - low),
            _ => (self.exact)(self.tone, f64::from(argument)) as f32,
        }
    }

    /// Replaces each value with `after x at(before x value)`.
    #[inline(never)]
    fn apply(&self, values: &mut [f32], before: f32, after: f32) {
        let one_by_one =
            |values: &mut [f32]| values.iter_mut().for_each(|value| *value = after * self.at(before * *value));
        let (fours, rest) = values.as_chunks_mut::<4>();
        let end = f32x4::splat((self.table.len() - 1) as f32);
        for four in fours {
            let position = (f32x4::from_array(*four) * before - self.start) * self.steps_per_unit;
            if !(position.simd_ge(f32x4::ZERO) & position.simd_lt(end)).all() {
                one_by_one(four);
                continue;
            }
            let steps = position.fast_trunc_int();
            let ends = |lane: usize| {
                let ends = &self.table[steps.as_array()[lane] as usize..][..2];
                (ends[0], ends[1])
            };
            let (a, b, c, d) = (ends(0), ends(1), ends(2), ends(3));
            let (low, high) = (f32x4::from_array([a.0, b.0, c.0, d.0]), f32x4::from_array([a.1, b.1, c.1, d.1]));
            *four = ((low + (position - f32x4::from_i32x4(steps)) * (high - low)) * after).to_array();
        }
        one_by_one(rest);
    }
}

/// One tone response, for pictures whose white is stored as `full_scale`.
#[derive(Clone, Copy)]
pub struct Response {
    /// There and back. None for stored values.
    curves: Option<&'static [Curve; 2]>,
    full_scale: f32,
}

impl Response {
    pub fn new(tone: Tone, full_scale: f64) -> Self {
        static CURVES: [OnceLock<[Curve; 2]>; 3] = [const { OnceLock::new() }; 3];
        let curves = (tone != Tone::Stored).then(|| {
            CURVES[tone as usize].get_or_init(|| {
                // Sources overshoot black and white, so the way back covers more.
                let back = Curve::new(backward, tone, -0.5, STEPS as f32, 3 * STEPS);
                [Curve::new(forward, tone, 0.0, STEPS as f32, STEPS + 1), back]
            })
        });
        Response { curves, full_scale: full_scale as f32 }
    }

    pub fn is_stored(&self) -> bool {
        self.curves.is_none()
    }

    #[inline]
    pub fn of(&self, stored: f32) -> f32 {
        self.curves.map_or(stored, |[there, _]| there.at((1.0 / self.full_scale) * stored))
    }

    pub fn apply(&self, values: &mut [f32]) {
        if let Some([there, _]) = self.curves {
            there.apply(values, 1.0 / self.full_scale, 1.0);
        }
    }

    pub fn undo(&self, values: &mut [f32]) {
        if let Some([_, back]) = self.curves {
            back.apply(values, 1.0, self.full_scale);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_level_survives_the_round_trip() {
        for tone in [Tone::Linear, Tone::Density] {
            let response = Response::new(tone, 255.0);
            let mut values: Vec<f32> = (0..=255u8).map(f32::from).collect();
            response.apply(&mut values);
            assert!((f64::from(values[128]) - forward(tone, 128.0 / 255.0)).abs() < 1e-5);
            response.undo(&mut values);
            assert!(values.iter().enumerate().all(|(level, value)| (value - level as f32).abs() < 0.02));
        }
    }
}
