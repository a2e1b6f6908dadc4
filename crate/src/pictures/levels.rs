//! Choosing the values that show as black and white, and applying them.

use super::stored::{glance, quantiles};
use crate::model::{Levels, Picture, Pixels};

/// The share of values allowed to burn out at each end. More gives more contrast, and less keeps more highlights.
const BURNT: f64 = 0.0005;
/// A picture whose darkest values are above this share of its brightest sits on a pedestal, which is taken off.
const PEDESTAL: f64 = 0.5;
/// A deep picture that stays under this share of white holds counts, and would look black as it is.
const DIM: f64 = 0.25;

/// Levels that span `values`, and keep zero black unless that hides much.
pub fn spanning(values: &[f32]) -> Levels {
    let [mut low, mut high] = quantiles(values, [BURNT, 1.0 - BURNT]);
    if low >= high {
        [low, high] = quantiles(values, [0.0, 1.0]);
    }
    let black = if low < 0.0 || (low > PEDESTAL * high && low < high) { low } else { 0.0 };
    Levels { black, white: if high > black { high } else { black + 1.0 } }
}

/// The levels at which an input is shown, once multiplied by `gain`: as it is, if it was made to be looked at.
pub fn input_levels(picture: &Picture, gain: f32, full_scale: f64) -> Levels {
    let as_it_is = Levels { black: 0.0, white: full_scale };
    if matches!(picture.pixels, Pixels::U8(_)) {
        return as_it_is;
    }
    let values: Vec<f32> = glance(picture).iter().map(|value| value * gain).collect();
    let own = spanning(&values);
    if own.black == 0.0 && (DIM * full_scale..=full_scale).contains(&own.white) { as_it_is } else { own }
}

/// A map from stored values to whole numbers from 0 to `top`.
#[derive(Clone, Copy)]
pub struct Quantiser {
    black: f32,
    gain: f32,
    top: f32,
}

impl Quantiser {
    pub fn new(levels: Levels, top: f32) -> Self {
        Quantiser { black: levels.black as f32, gain: top / (levels.white - levels.black) as f32, top }
    }

    /// Fills `out` with the levels of `values`, for a `top` of 255.
    #[inline(never)]
    pub fn bytes(&self, values: &[f32], out: &mut [u8]) {
        out.iter_mut().zip(values).for_each(|(out, value)| *out = self.level(*value) as u8);
    }

    /// The nearest whole number, in the low 16 bits. NaN gives 0. Written so that loops over it become SIMD.
    #[inline(always)]
    pub fn level(&self, value: f32) -> u32 {
        /// Adding this leaves no room for a fraction, and the whole part in the low bits.
        const ROUNDER: f32 = (1 << 23) as f32;
        let value = (value - self.black) * self.gain;
        let value = if value > 0.0 { value } else { 0.0 };
        (ROUNDER + if value < self.top { value } else { self.top }).to_bits()
    }
}
