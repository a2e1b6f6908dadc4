//! How coarsely a channel's values were rounded when they were measured or saved.

use crate::kernels::ascending;

/// Values looked at. Enough that two of them are neighbours on a 12-bit converter's grid.
const PROBES: usize = 400;
/// More digits than this are as good as exact.
const MOST_DIGITS: i32 = 12;

/// The variance that rounding added: a twelfth of the squared step.
pub fn rounding_variance(channel: &[f64]) -> f64 {
    let stride = channel.len().div_ceil(PROBES);
    let order = ascending(channel.iter().copied().step_by(stride));
    let mut values: Vec<f64> = order.into_iter().map(|i| channel[i * stride]).collect();
    values.dedup();
    let grid = grid_step(&values).unwrap_or(0.0).max(power_step(&values, 10.0)).max(power_step(&values, 2.0));
    values.retain(|&value| value != 0.0);
    let decade = |value: f64| 10f64.powf(value.abs().log10().floor());
    let digits = (0..MOST_DIGITS).map(|d| 10f64.powi(-d)).find(|s| values.iter().all(|&v| divides(s * decade(v), v)));
    let single = values.iter().all(|&value| f64::from(value as f32) == value);
    let step = |&value: &f64| {
        let last_bit = if single { 0.75 * f64::from(f32::EPSILON) * value.abs() } else { 0.0 };
        grid.max(digits.unwrap_or(0.0) * decade(value)).max(last_bit)
    };
    values.iter().map(|value| step(value).powi(2)).sum::<f64>() / (12 * values.len().max(1)) as f64
}

fn divides(step: f64, value: f64) -> bool {
    let steps = value / step;
    (steps - steps.round()).abs() < 1e-3
}

/// The largest power of `base` that divides every value: fixed decimals, or integers scaled to full range.
fn power_step(values: &[f64], base: f64) -> f64 {
    let largest = values.iter().fold(f64::MIN_POSITIVE, |largest, value| value.abs().max(largest));
    std::iter::successors(Some(base.powf(largest.log(base).floor())), |step| Some(step / base))
        .take_while(|&step| step > largest * 10f64.powi(-MOST_DIGITS))
        .find(|&step| values.iter().all(|&value| divides(step, value)))
        .unwrap_or(0.0)
}

/// A converter's step in any unit: the smallest gap between sorted values, if the other gaps are multiples of it.
fn grid_step(sorted: &[f64]) -> Option<f64> {
    let gaps = || sorted.windows(2).map(|pair| pair[1] - pair[0]);
    let step = gaps().reduce(f64::min)?;
    let near: Vec<f64> = gaps().map(|gap| gap / step).filter(|&steps| steps < 20.5).collect();
    (near.len() >= 8 && near.iter().all(|steps| (steps - steps.round()).abs() < 0.1)).then_some(step)
}
