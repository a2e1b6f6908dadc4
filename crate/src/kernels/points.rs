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
    pub fn gather<'a>(samples: &Samples, lists: impl Iterator<Item = &'a mut Vec<u32>>) -> Self {
        let mut lists: Vec<_> = lists.collect();
        let wanted = Marks::listed(samples.len(), &lists);
        let positions = wanted.positions();
        wanted.renumber(&mut lists);

        let width = samples.channels().div_ceil(4);
        let mut lanes = vec![f32x4::ZERO; width * positions.len()];
        // In runs, so that what is being written stays in the cache while the channels go by.
        for (positions, lanes) in positions.chunks(256).zip(lanes.chunks_mut(256 * width)) {
            for (v, rows) in samples.rows().chunks(4).enumerate() {
                scatter(rows, positions, &mut lanes[v..], width);
            }
        }
        Self { width, lanes }
    }

    /// Writes the product of `row` with each of the listed samples, times `gain`.
    #[inline(never)]
    pub fn project(&self, list: &[u32], row: &[f32], gain: f32, values: &mut [f32]) {
        let mut weights = vec![f32x4::ZERO; self.width];
        bytemuck::cast_slice_mut(&mut weights)
            .iter_mut()
            .zip(row)
            .for_each(|(weight, w): (&mut f32, _)| *weight = gain * w);
        let ((groups, rest), (outputs, last)) = (list.as_chunks::<4>(), values.as_chunks_mut::<4>());
        for (&group, output) in groups.iter().zip(outputs) {
            *output = self.project_four(group, &weights);
        }
        rest.iter().zip(last).for_each(|(&point, output)| *output = self.project_four([point; 4], &weights)[0]);
    }

    /// Adds `weight` times the sum of the listed samples to `total`.
    #[inline(never)]
    pub fn add_sum(&self, list: &[u32], weight: f64, total: &mut [f64]) {
        let mut sums = vec![f32x4::ZERO; self.width];
        // Short runs in single precision, so that the rounding does not grow with the list.
        for run in list.chunks(64) {
            for &point in run {
                sums.iter_mut().zip(self.sample(point)).for_each(|(sum, &x)| *sum += x);
            }
            for (total, sum) in total.iter_mut().zip(bytemuck::cast_slice_mut::<_, f32>(&mut sums)) {
                *total += weight * f64::from(std::mem::take(sum));
            }
        }
    }

    #[inline(always)]
    fn project_four(&self, [a, b, c, d]: [u32; 4], weights: &[f32x4]) -> [f32; 4] {
        let (a, b, c, d) = (self.sample(a), self.sample(b), self.sample(c), self.sample(d));
        let mut sums = [f32x4::ZERO; 4];
        for (v, &w) in weights[..self.width].iter().enumerate() {
            sums = [sums[0] + w * a[v], sums[1] + w * b[v], sums[2] + w * c[v], sums[3] + w * d[v]];
        }
        let [p, q, r, s] = f32x4::transpose(sums);
        ((p + q) + (r + s)).to_array()
    }

    #[inline(always)]
    fn sample(&self, point: u32) -> &[f32x4] {
        &self.lanes[point as usize * self.width..][..self.width]
    }
}

/// Writes up to four channels of each of these samples as one vector.
#[inline(never)]
fn scatter(rows: &[Vec<f32>], positions: &[u32], output: &mut [f32x4], stride: usize) {
    let row = |c: usize| &rows[c.min(rows.len() - 1)][..rows[0].len()];
    let (a, b, c, d) = (row(0), row(1), row(2), row(3));
    for (output, t) in output.chunks_mut(stride).zip(positions.iter().map(|&t| t as usize)) {
        output[0] = f32x4::from_array([a[t], b[t], c[t], d[t]]);
    }
}
