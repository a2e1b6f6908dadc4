//! Writes a column of single-precision numbers with a fixed count of decimals, which is several times faster than
//! finding the shortest digits of each.

use crate::kernels::sorted;

/// Room for any number, and for the whole words that are stored past its end.
pub const NUMBER_BYTES: usize = 32;
/// A typical value gets this many significant digits, which is about all that an `f32` has.
const SIGNIFICANT_DIGITS: i32 = 7;
/// A value that would keep fewer than five digits is written in full instead.
const SMALLEST_SCALED: f64 = 1e4;
/// How many values are looked at to find the typical size.
const PROBES: usize = 255;
const ZEROS: u64 = 0x3030_3030_3030_3030;

/// How one column's numbers are written.
#[derive(Clone, Copy, Debug)]
pub struct Precision {
    /// From 1 to 7.
    decimals: usize,
    /// Turns a value into the whole number made of its digits.
    scale: f64,
    /// The exponent that the column shares, such as "e-6", and its length.
    suffix: ([u8; 8], usize),
}

impl Precision {
    pub fn for_values(values: &[f32]) -> Self {
        let probes = values.iter().step_by((values.len() / PROBES) | 1).filter(|value| value.is_normal());
        let sizes = sorted(Vec::from_iter(probes.map(|value| value.abs())));
        let magnitude = sizes.get(sizes.len() * 3 / 4).map_or(0, |&typical| libm::log10(typical.into()).floor() as i32);
        let exponent = if (-1..SIGNIFICANT_DIGITS - 1).contains(&magnitude) { 0 } else { magnitude };
        let decimals = SIGNIFICANT_DIGITS - 1 - (magnitude - exponent);
        let text = if exponent == 0 { String::new() } else { format!("e{exponent}") };
        let suffix = (std::array::from_fn(|index| text.as_bytes().get(index).copied().unwrap_or(0)), text.len());
        Self { decimals: decimals as usize, scale: libm::exp10(f64::from(decimals - exponent)), suffix }
    }

    /// Returns the length written. NaN, a gap, has none.
    #[inline(always)]
    pub fn write(&self, value: f32, out: &mut [u8; NUMBER_BYTES]) -> usize {
        let scaled = f64::from(value.abs()) * self.scale;
        if !(SMALLEST_SCALED..99_999_999.0).contains(&scaled) {
            return shortest(value, out);
        }
        // Adding 2^52 rounds to a whole number and leaves it in the low bits.
        let digits = eight_digits((scaled + 4_503_599_627_370_496.0).to_bits() as u32);
        let whole = 8 - self.decimals;
        let leading_zeros = (digits | 1 << (8 * (whole - 1))).trailing_zeros() as usize / 8;
        let text = digits | ZEROS;
        out[0] = b'-';
        let mut at = usize::from(value.is_sign_negative());
        store(out, at, text >> (8 * leading_zeros));
        at += (whole - leading_zeros) & 7;
        store(out, at, text >> (8 * whole) << 8 | u64::from(b'.'));
        at += 1 + (self.decimals & 7);
        store(out, at, u64::from_le_bytes(self.suffix.0));
        at + self.suffix.1
    }
}

#[inline(always)]
fn store(out: &mut [u8], at: usize, word: u64) {
    if let Some(bytes) = out[at..].first_chunk_mut() {
        *bytes = word.to_le_bytes();
    }
}

#[inline(never)]
fn shortest(value: f32, out: &mut [u8; NUMBER_BYTES]) -> usize {
    let mut buffer = zmij::Buffer::new();
    let text = if value.is_finite() { buffer.format_finite(value) } else { "" };
    out[..text.len()].copy_from_slice(text.as_bytes());
    text.len()
}

/// The digits of a number below 10^8, one in each byte with the first in the lowest. Each step halves every group,
/// dividing by multiplication.
#[inline(always)]
fn eight_digits(number: u32) -> u64 {
    let high = ((u64::from(number) * 109_951_163) >> 40) as u32;
    let fours = u64::from(high) | u64::from(number - high * 10_000) << 32;
    let high = ((fours * 10_486) >> 20) & 0x0000_007f_0000_007f;
    let pairs = high | (fours - high * 100) << 16;
    let high = ((pairs * 103) >> 10) & 0x000f_000f_000f_000f;
    high | (pairs - high * 10) << 8
}
