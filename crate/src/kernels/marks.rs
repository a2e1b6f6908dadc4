//! Sets of samples, as one bit for each.

use wide::f32x4;

/// Bit `t % 64` of word `t / 64` stands for sample `t`.
pub struct Marks(Vec<u64>);

impl Marks {
    /// The samples that are not strictly between `low` and `high`.
    pub fn outside(values: &[f32], low: f32, high: f32) -> Self {
        let mut words = vec![0; values.len().div_ceil(64)];
        let (chunks, rest) = values.as_chunks::<16>();
        mark_outside(chunks, low, high, bytemuck::cast_slice_mut(&mut words));
        for (t, &value) in (16 * chunks.len()..).zip(rest) {
            words[t / 64] |= u64::from(!(value > low && value < high)) << (t % 64);
        }
        Self(words)
    }

    /// The samples up to `low`, and those from `high`.
    pub fn ends(values: &[f32], low: f32, high: f32) -> [Self; 2] {
        [Self::outside(values, low, f32::INFINITY), Self::outside(values, f32::NEG_INFINITY, high)]
    }

    pub fn count(&self) -> usize {
        self.shared_with(self)
    }

    #[inline(never)]
    pub fn shared_with(&self, other: &Self) -> usize {
        self.0.iter().zip(&other.0).map(|(a, b)| (a & b).count_ones() as usize).sum()
    }

    pub fn meets(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).any(|(a, b)| a & b != 0)
    }

    /// How often a mark of one set is followed by a mark of the other. No sample may be in both.
    pub fn alternations(&self, other: &Self) -> usize {
        let followed = |first: &Self, second: &Self| {
            let (mut carry, mut count) = (false, 0);
            for (&first, &second) in first.0.iter().zip(&second.0) {
                // In this sum a carry starts at each first mark, and runs on until it meets a second one.
                let sum;
                (sum, carry) = first.carrying_add(!second, carry);
                count += (sum & second).count_ones() as usize;
            }
            count
        };
        followed(self, other) + followed(other, self)
    }

    /// In order.
    #[inline(never)]
    pub fn positions(&self) -> Vec<u32> {
        const AT_ONCE: usize = 4;
        let mut positions = vec![0; self.count() + AT_ONCE];
        let mut found = 0;
        for (word, &(mut bits)) in self.0.iter().enumerate() {
            let end = found + bits.count_ones() as usize;
            // Writing too many, and writing over them later, spares a branch that could not be predicted.
            loop {
                for position in &mut positions[found..found + AT_ONCE] {
                    *position = 64 * word as u32 + bits.trailing_zeros();
                    bits &= bits.wrapping_sub(1);
                }
                found += AT_ONCE;
                if bits == 0 {
                    break;
                }
            }
            found = end;
        }
        positions.truncate(found);
        positions
    }

    /// Marks the positions that any of the lists names, among `len` samples, and replaces each with the number of
    /// marks before it.
    #[inline(always)]
    pub(super) fn renumber(len: usize, lists: &mut [&mut Vec<u32>]) -> Self {
        let (mut words, mut before) = (vec![0u64; len.div_ceil(64)], vec![0; len.div_ceil(64)]);
        for list in lists.iter() {
            list.iter().for_each(|&t| words[t as usize / 64] |= 1 << (t % 64));
        }
        for word in 1..before.len() {
            before[word] = before[word - 1] + words[word - 1].count_ones();
        }
        for list in lists {
            for t in list.iter_mut() {
                let word = *t as usize / 64;
                *t = before[word] + (words[word] & ((1 << (*t % 64)) - 1)).count_ones();
            }
        }
        Self(words)
    }
}

#[inline(never)]
fn mark_outside(chunks: &[[f32; 16]], low: f32, high: f32, marks: &mut [u16]) {
    const { assert!(cfg!(target_endian = "little"), "four of these marks must make one word") };
    for (marks, &chunk) in marks.iter_mut().zip(chunks) {
        let inside = |four: f32x4| (four.simd_gt(f32x4::splat(low)) & four.simd_lt(f32x4::splat(high))).to_bitmask();
        let [a, b, c, d] = bytemuck::cast::<_, [f32x4; 4]>(chunk).map(inside);
        *marks = !(a | b << 4 | c << 8 | d << 12) as u16;
    }
}

/// The position and value of each sample that is not strictly between `low` and `high`, in order.
pub fn outside(values: &[f32], low: f32, high: f32) -> impl ExactSizeIterator<Item = (usize, f32)> {
    Marks::outside(values, low, high).positions().into_iter().map(|t| (t as usize, values[t as usize]))
}
