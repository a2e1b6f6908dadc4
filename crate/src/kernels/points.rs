//! A few of the samples, stored one whole sample after another, so that any list of them is quick to visit.

use wide::f32x4;

use super::{Marks, Samples};

pub struct Points {
    /// Vectors in one sample. Spare lanes repeat the last channel, and get no weight.
    width: usize,
    lanes: Vec<f32x4>,
}

impl Points {
    /// The samples that any of the lists names, each once. The lists are rewritten to number these instead.
    #[inline(never)]
    pub fn gather<'a>(samples: &Samples, lists: impl Iterator<Item = &'a mut Vec<u32>>) -> Self {
        let mut lists: Vec<_> = lists.collect();
        let positions = Marks::renumber(samples.len(), &mut lists).positions();
        let width = samples.channels().div_ceil(4);
        let mut lanes = bytemuck::zeroed_vec(width * positions.len());
        // In runs, so that what is being written stays in the cache while the channels go by.
        for (positions, lanes) in positions.chunks(256).zip(lanes.chunks_mut(256 * width)) {
            for (v, rows) in samples.rows().chunks(4).enumerate() {
                scatter(rows, positions, &mut lanes[v..], width);
            }
        }
        Self { width, lanes }
    }

    /// Vectors that a row of weights takes up.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Writes the product of `row` with each of the listed samples, times `gain`.
    #[inline(always)]
    pub fn project(&self, list: &[u32], row: &[f32x4], gain: f32, values: &mut [f32]) {
        for (group, output) in list.chunks(4).zip(values.chunks_mut(4)) {
            let [a, b, c, d] = group.try_into().unwrap_or_else(|_| std::array::from_fn(|i| group[i % group.len()]));
            let (a, b, c, d) = (self.sample(a), self.sample(b), self.sample(c), self.sample(d));
            let mut sums = [f32x4::ZERO; 4];
            for (v, &w) in row[..self.width].iter().enumerate() {
                sums = [sums[0] + w * a[v], sums[1] + w * b[v], sums[2] + w * c[v], sums[3] + w * d[v]];
            }
            let [p, q, r, s] = f32x4::transpose(sums);
            let four = (((p + q) + (r + s)) * gain).to_array();
            match output.first_chunk_mut() {
                Some(whole) => *whole = four,
                None => output.copy_from_slice(&four[..output.len()]),
            }
        }
    }

    /// Adds `weight` times the sum of the listed samples to `total`.
    #[inline(always)]
    pub fn add_sum(&self, list: &[u32], weight: f64, total: &mut [f64]) {
        // Short runs in single precision, so that the rounding does not grow with the list.
        for run in list.chunks(64) {
            for (v, total) in total.chunks_mut(8).enumerate() {
                let (low, high, mut sums) = (2 * v, (2 * v + 1).min(self.width - 1), [f32x4::ZERO; 2]);
                for &point in run {
                    let first = point as usize * self.width;
                    sums = [sums[0] + self.lanes[first + low], sums[1] + self.lanes[first + high]];
                }
                let sums: [f32; 8] = bytemuck::cast(sums);
                total.iter_mut().zip(&sums).for_each(|(total, &sum)| *total += weight * f64::from(sum));
            }
        }
    }

    #[inline(always)]
    fn sample(&self, point: u32) -> &[f32x4] {
        &self.lanes[point as usize * self.width..][..self.width]
    }
}

/// Writes up to four channels of each of these samples as one vector.
#[inline(always)]
fn scatter(rows: &[Vec<f32>], positions: &[u32], output: &mut [f32x4], stride: usize) {
    let row = |c: usize| &rows[c.min(rows.len() - 1)][..rows[0].len()];
    let (a, b, c, d) = (row(0), row(1), row(2), row(3));
    for (output, t) in output.chunks_mut(stride).zip(positions.iter().map(|&t| t as usize)) {
        output[0] = f32x4::from_array([a[t], b[t], c[t], d[t]]);
    }
}
