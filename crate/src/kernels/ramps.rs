//! A piecewise-linear function and its integral, as a sum of ramps.

use wide::f32x4;

use super::Tile;

/// `slope x (clamp(y, low, high) - anchor)`. All ramps of a function vanish at one point, so that a steep one at
/// either end adds no rounding to the samples in between.
#[derive(Clone, Copy, Debug)]
pub struct Ramp {
    pub low: f32,
    pub high: f32,
    pub anchor: f32,
    pub slope: f32,
}

/// Sums over samples.
#[derive(Clone, Copy, Debug, Default)]
pub struct RampTotals {
    pub value: f64,
    pub integral: f64,
}

/// Replaces each `y` in the tile by the function's value at `y + offset`, and adds to the totals.
#[inline(never)]
pub fn apply_ramps(ramps: &[Ramp], offset: f32, tile: &mut Tile, totals: &mut RampTotals) {
    // The tile keeps y until the end, and `values` gathers the ramps.
    let mut values: Tile = bytemuck::Zeroable::zeroed();
    let (mut least, mut most) = (f32x4::splat(f32::INFINITY), f32x4::splat(f32::NEG_INFINITY));
    for y in tile.iter_mut() {
        *y += f32x4::splat(offset);
        (least, most) = (least.fast_min(*y), most.fast_max(*y));
    }
    let least = least.to_array().into_iter().fold(f32::INFINITY, |a, b| if b < a { b } else { a });
    let most = most.to_array().into_iter().fold(f32::NEG_INFINITY, |a, b| if b > a { b } else { a });
    // The integral of a ramp from its anchor is value x (y - (clamped + anchor) / 2).
    let mut correction = f32x4::ZERO;
    for ramp in ramps {
        // Most tiles hold no sample that reaches a ramp in the far tails.
        if (ramp.anchor == ramp.low && most <= ramp.low) || (ramp.anchor == ramp.high && least >= ramp.high) {
            continue;
        }
        let [low, high, anchor, slope] = [ramp.low, ramp.high, ramp.anchor, ramp.slope].map(f32x4::splat);
        let mut sums = [f32x4::ZERO; 2];
        for (values, y) in values.as_chunks_mut::<4>().0.iter_mut().zip(tile.as_chunks::<4>().0) {
            for v in 0..4 {
                let clamped = y[v].fast_max(low).fast_min(high);
                let value = slope * (clamped - anchor);
                values[v] += value;
                sums[v % 2] += value * (clamped + anchor);
            }
        }
        correction += sums[0] + sums[1];
    }
    let (mut value, mut product) = (f32x4::ZERO, f32x4::ZERO);
    for (y, &v) in tile.iter_mut().zip(&values) {
        (value, product) = (value + v, product + v * *y);
        *y = v;
    }
    totals.value += f64::from(value.reduce_add());
    totals.integral += f64::from((product - correction * f32x4::HALF).reduce_add());
}
