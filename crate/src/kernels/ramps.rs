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
pub fn apply_ramps(ramps: &[Ramp], offset: f32, tile: &mut Tile, totals: &mut RampTotals) {
    let y = tile.map(|y| y + f32x4::splat(offset));
    let (least, most) = y.iter().fold((y[0], y[0]), |(least, most), &y| (least.fast_min(y), most.fast_max(y)));
    let least = least.to_array().into_iter().fold(f32::INFINITY, f32::min);
    let most = most.to_array().into_iter().fold(f32::NEG_INFINITY, f32::max);
    tile.fill(f32x4::ZERO);
    // The integral of a ramp from its anchor is value x (y - (clamped + anchor) / 2).
    let mut correction = f32x4::ZERO;
    for ramp in ramps {
        // Most tiles hold no sample that reaches a ramp in the far tails.
        if (ramp.anchor == ramp.low && most <= ramp.low) || (ramp.anchor == ramp.high && least >= ramp.high) {
            continue;
        }
        let [low, high, anchor, slope] = [ramp.low, ramp.high, ramp.anchor, ramp.slope].map(f32x4::splat);
        let mut sums = [f32x4::ZERO; 2];
        for (values, y) in tile.as_chunks_mut::<2>().0.iter_mut().zip(y.as_chunks::<2>().0) {
            for v in 0..2 {
                let clamped = y[v].fast_max(low).fast_min(high);
                let value = slope * (clamped - anchor);
                values[v] += value;
                sums[v] += value * (clamped + anchor);
            }
        }
        correction += sums[0] + sums[1];
    }
    let (value, product) =
        tile.iter().zip(&y).fold((f32x4::ZERO, f32x4::ZERO), |(sum, product), (&v, &y)| (sum + v, product + v * y));
    totals.value += f64::from(value.reduce_add());
    totals.integral += f64::from((product - correction * f32x4::HALF).reduce_add());
}
