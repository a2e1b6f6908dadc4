//! The outer samples of one output: all that its range depends on.

use crate::kernels::{Outer, Samples, dot, extremes, nth_largest};

/// How many deviations of a row's movement must separate the samples left out from those that count.
/// At this margin about one in thirty of the m samples is missed, which is far below the estimate's own error.
const MARGIN: f32 = 1.6;
/// A movement that single precision cannot resolve, and that tied values would otherwise make look fatal.
const NEGLIGIBLE: f32 = 2e-6;
/// The low end, then the high end.
const SIGNS: [f32; 2] = [-1.0, 1.0];

#[derive(Clone)]
struct End {
    samples: Samples,
    /// The furthest out that any sample left out was, along the reference row.
    edge: f32,
}

#[derive(Clone)]
pub struct Tails {
    ends: [End; 2],
    /// The row along which these samples were the outer ones.
    reference: Vec<f32>,
}

/// Buffers that outlive one measurement.
#[derive(Default)]
pub struct Scratch {
    values: Vec<f32>,
    keys: Vec<i32>,
}

impl Tails {
    /// Keeps `count` samples at each end of `output`, which is `row x samples`.
    pub fn gather(samples: &Samples, row: Vec<f32>, output: &[f32], count: usize) -> Self {
        let ends = extremes(output, count.min(output.len())).map(|outer| End {
            samples: samples.select(&outer.positions),
            edge: if count < output.len() { outer.values.into_iter().fold(f32::INFINITY, f32::min) } else { f32::MIN },
        });
        Self { ends, reference: row }
    }

    /// Samples kept at each end.
    pub fn count(&self) -> usize {
        self.ends[0].samples.len()
    }

    /// The outer `count` of these along a new row.
    pub fn narrowed(&self, row: Vec<f32>, count: usize) -> Self {
        let ends = std::array::from_fn(|side| {
            let end = &self.ends[side];
            let mut outer = Outer { positions: (0..self.count()).collect(), values: Vec::new() };
            self.output(side, &row, &mut outer.values);
            let edge = outer.keep(count.min(self.count())).max(self.reach(end, &row));
            End { samples: end.samples.select(&outer.positions), edge }
        });
        Self { ends, reference: row }
    }

    /// Writes the mean of the top m samples less that of the bottom m: the gradient of the averaged quasi-range,
    /// which is the product of the two. False if the row has moved so far that samples left out may count.
    pub fn span(&self, row: &[f32], m: usize, span: &mut [f64], scratch: &mut Scratch) -> bool {
        span.fill(0.0);
        let mut covered = true;
        for (side, end) in self.ends.iter().enumerate() {
            self.output(side, row, &mut scratch.values);
            let cut = nth_largest(&scratch.values, m, &mut scratch.keys);
            covered &= cut >= self.reach(end, row);
            let beyond = scratch.values.iter().filter(|&&value| value > cut).count();
            let tied = (m - beyond) as f32 / scratch.values.iter().filter(|&&value| value == cut).count() as f32;
            for value in &mut scratch.values {
                *value = f32::from(*value > cut) + tied * f32::from(*value == cut);
            }
            for (total, channel) in span.iter_mut().zip(end.samples.rows()) {
                *total += f64::from(SIGNS[side] * dot(&scratch.values, channel)) / m as f64;
            }
        }
        covered
    }

    /// Samples for each unit of the output about `rank`, summed over both ends.
    pub fn density(&self, row: &[f32], rank: usize, scratch: &mut Scratch) -> f64 {
        let rank = rank.min(self.count());
        let at_end = |side| {
            self.output(side, row, &mut scratch.values);
            let cut = nth_largest(&scratch.values, rank, &mut scratch.keys);
            let excess = scratch.values.iter().map(|value| (value - cut).max(0.0)).sum::<f32>() / rank as f32;
            // The factor is 1/2 at a sharp bound, and 2/3 where the density falls to zero along a line.
            0.6 * rank as f64 / f64::from(excess.max(NEGLIGIBLE))
        };
        [0, 1].map(at_end).iter().sum()
    }

    fn output(&self, side: usize, row: &[f32], values: &mut Vec<f32>) {
        self.ends[side].samples.mix_into(row, values);
        values.iter_mut().for_each(|value| *value *= SIGNS[side]);
    }

    /// How far out, along `row`, the samples left out may now be.
    fn reach(&self, end: &End, row: &[f32]) -> f32 {
        let scale = dot(row, &self.reference) / dot(&self.reference, &self.reference);
        let moved = row.iter().zip(&self.reference).map(|(w, r)| (w - scale * r).powi(2)).sum::<f32>().sqrt();
        scale * end.edge + MARGIN * moved - NEGLIGIBLE
    }
}
