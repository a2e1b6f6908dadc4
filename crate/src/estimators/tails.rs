//! The outer samples of one output: all that its range depends on.

use crate::kernels::{Outer, Samples, dot, extremes, nth_largest};

/// How many deviations of a row's movement must separate the samples left out from those that count.
/// At this margin about one in thirty of the m samples is missed, which is far below the estimate's own error.
const MARGIN: f32 = 1.6;
/// A movement that single precision cannot resolve, and that tied values would otherwise make look fatal.
const NEGLIGIBLE: f32 = 2e-6;
/// The low end, then the high end.
const SIGNS: [f32; 2] = [-1.0, 1.0];

struct End {
    samples: Samples,
    /// The output on these samples along the current row, negated at the low end.
    values: Vec<f32>,
    /// The furthest out that any sample left out was, along the reference row.
    edge: f32,
}

pub struct Tails {
    ends: [End; 2],
    /// The row along which these samples were the outer ones.
    reference: Vec<f32>,
    /// The row that the values are for.
    current: Vec<f32>,
}

/// Buffers that outlive one measurement.
#[derive(Default)]
pub struct Scratch {
    weights: Vec<f32>,
    keys: Vec<i32>,
}

impl Tails {
    /// For each row, keeps as many samples as its count says at each end of its output, which is `row x samples`.
    pub fn gather(samples: &Samples, outputs: &Samples, wanted: Vec<(Vec<f32>, usize)>) -> Vec<Self> {
        let n = samples.len();
        let outers: Vec<Outer> = wanted
            .iter()
            .zip(outputs.rows())
            .flat_map(|((_, count), output)| extremes(output, n.min(*count)))
            .collect();
        let selections = samples.select_each(&outers.iter().map(|outer| &outer.positions[..]).collect::<Vec<_>>());
        let mut ends = outers.into_iter().zip(selections).map(|(outer, samples)| {
            let edge = if samples.len() < n { outer.innermost() } else { f32::MIN };
            End { samples, values: outer.values, edge }
        });
        let tails = |(row, _): (Vec<f32>, usize)| {
            Some(Self { ends: [ends.next()?, ends.next()?], current: row.clone(), reference: row })
        };
        wanted.into_iter().map_while(tails).collect()
    }

    /// Samples kept at each end.
    pub fn count(&self) -> usize {
        self.ends[0].samples.len()
    }

    /// Makes `row` the one that everything else here is measured along.
    pub fn turn_to(&mut self, row: Vec<f32>) {
        if row != self.current {
            for (end, sign) in self.ends.iter_mut().zip(SIGNS) {
                end.samples.mix_into(&row, sign, &mut end.values);
            }
            self.current = row;
        }
    }

    /// The outer `count` of these samples.
    pub fn narrowed(&self, count: usize) -> Self {
        let ends = self.ends.each_ref().map(|end| {
            let mut outer = Outer { positions: (0..self.count()).collect(), values: end.values.clone() };
            outer.keep(count.min(self.count()));
            let edge = outer.innermost().max(self.reach(end));
            End { samples: end.samples.select(&outer.positions), values: outer.values, edge }
        });
        Self { ends, reference: self.current.clone(), current: self.current.clone() }
    }

    /// Writes the mean of the top m samples less that of the bottom m: the gradient of the averaged quasi-range,
    /// which is its product with the row. False if the row has moved so far that samples left out may count.
    pub fn span(&self, m: usize, span: &mut [f64], scratch: &mut Scratch) -> bool {
        span.fill(0.0);
        let mut covered = true;
        for (end, sign) in self.ends.iter().zip(SIGNS) {
            let cut = nth_largest(&end.values, m, &mut scratch.keys);
            covered &= cut >= self.reach(end);
            let count = |test: fn(&f32, &f32) -> bool| {
                end.values.iter().map(|value| u32::from(test(value, &cut))).sum::<u32>() as f32
            };
            let (whole, tied) = (sign / m as f32, sign * (1.0 - count(f32::gt) / m as f32) / count(f32::eq));
            scratch.weights.clear();
            scratch.weights.extend(end.values.iter().map(|&value| {
                if value > cut {
                    whole
                } else if value == cut {
                    tied
                } else {
                    0.0
                }
            }));
            for (total, channel) in span.iter_mut().zip(end.samples.rows()) {
                *total += f64::from(dot(&scratch.weights, channel));
            }
        }
        covered
    }

    /// Samples for each unit of the output about `rank`, summed over both ends.
    pub fn density(&self, rank: usize, scratch: &mut Scratch) -> f64 {
        let rank = rank.min(self.count());
        let at_end = |end: &End| {
            let cut = nth_largest(&end.values, rank, &mut scratch.keys);
            let excess =
                end.values.iter().map(|&value| if value > cut { value - cut } else { 0.0 }).sum::<f32>() / rank as f32;
            // The factor is 1/2 at a sharp bound, and 2/3 where the density falls to zero along a line.
            0.6 * rank as f64 / f64::from(excess.max(NEGLIGIBLE))
        };
        self.ends.iter().map(at_end).sum()
    }

    /// How far out the samples left out may now be.
    fn reach(&self, end: &End) -> f32 {
        let scale = dot(&self.current, &self.reference) / dot(&self.reference, &self.reference);
        let moved = self.current.iter().zip(&self.reference).map(|(w, r)| (w - scale * r).powi(2)).sum::<f32>().sqrt();
        scale * end.edge + MARGIN * moved - NEGLIGIBLE
    }
}
