//! One order statistic, found by counting.
//!
//! The solvers ask for thousands of them, each among a few hundred values. Partitioning so few spends its time on
//! branches that cannot be predicted, whereas a count has none.

use wide::i32x4;

/// Guesses by interpolation, after which the values are taken to be too uneven for it and the search halves instead.
const GUESSES: usize = 12;

/// Integers that sort as the floats do. The map is its own inverse.
#[inline]
fn flip(bits: i32) -> i32 {
    bits ^ ((bits >> 31) as u32 >> 1) as i32
}

#[inline]
pub(super) fn key(value: f32) -> i32 {
    flip(value.to_bits() as i32)
}

#[inline]
pub(super) fn value(key: i32) -> f32 {
    f32::from_bits(flip(key) as u32)
}

/// The value of the given rank, from 1 for the largest to their number. `scratch` saves an allocation.
#[inline(never)]
pub fn nth_largest(values: &[f32], rank: usize, scratch: &mut Vec<i32>) -> f32 {
    let padded = values.len().next_multiple_of(4);
    if scratch.len() < padded {
        scratch.resize(padded, 0);
    }
    let keys = &mut scratch[..padded];
    keys[padded - 4..].copy_from_slice(&[i32::MIN; 4]);
    let (mut low, mut high) = (i32::MAX, i32::MIN);
    for (slot, &value) in keys.iter_mut().zip(values) {
        *slot = key(value);
        (low, high) = (low.min(*slot), high.max(*slot));
    }
    // How many ranks lie between the wanted one and each bound, and how long one bound has held its place.
    let (mut from_low, mut from_high) = ((values.len() - rank) as f32 + 0.5, rank as f32 - 0.5);
    let (mut passes, mut was_above) = (0, None);
    while low < high {
        let guess = value(low) + (value(high) - value(low)) * (from_low / (from_low + from_high));
        let pivot = if passes < GUESSES { key(guess) } else { low.midpoint(high) };
        let (above, [next_down, next_up]) = split(keys.as_chunks().0, pivot.max(low).min(high - 1));
        let is_above = above >= rank;
        // The Illinois rule: a bound that keeps its place draws the next guess towards itself.
        let pull = if was_above.replace(is_above) == Some(is_above) { 0.4 } else { 1.0 };
        if is_above {
            (low, from_low, from_high) = (next_up, (above - rank) as f32 + 0.5, from_high * pull);
            high = if above == rank { low } else { high };
        } else {
            (high, from_high, from_low) = (next_down, (rank - above) as f32 - 0.5, from_low * pull);
            low = if above + 1 == rank { high } else { low };
        }
        passes += 1;
    }
    value(low)
}

/// How many keys exceed the pivot, and the nearest on each side of that divide.
#[inline]
fn split(keys: &[[i32; 4]], pivot: i32) -> (usize, [i32; 2]) {
    // Counted from here, the keys just above the pivot are the least, and those just below wrap round to be greatest.
    let origin = (pivot + 1).wrapping_add(i32::MIN);
    let (mut above, mut least, mut most) = (i32x4::ZERO, i32x4::MAX, i32x4::MIN);
    for &keys in keys {
        let keys = i32x4::from(keys);
        let counted = keys - i32x4::splat(origin);
        (above, least, most) = (above - keys.simd_gt(i32x4::splat(pivot)), least.min(counted), most.max(counted));
    }
    let nearest = [most.reduce_max(), least.reduce_min()].map(|counted| origin.wrapping_add(counted));
    (above.reduce_add() as usize, nearest)
}
