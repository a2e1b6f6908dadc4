//! The outer samples of one output: all that its range depends on.

use std::rc::Rc;

use wide::f32x4;

use crate::kernels::{Outer, Points, Samples, dot, extremes, nth_largest, total};

/// How many deviations of a row's movement must separate the samples left out from those that count.
/// At this margin about one in thirty of the m samples is missed, which is far below the estimate's own error.
const MARGIN: f32 = 1.6;
/// A movement that single precision cannot resolve, and that tied values would otherwise make look fatal.
const NEGLIGIBLE: f32 = 2e-6;
/// The low end, then the high end.
const SIGNS: [f32; 2] = [-1.0, 1.0];

struct End {
    /// Which of the points are at this end, and the output on them along the current row.
    outer: Outer,
    /// The furthest out that any sample left out was, along the reference row.
    edge: f32,
}

pub struct Tails {
    /// Shared with the other outputs, since with many channels most samples are at some end of several.
    points: Rc<Points>,
    ends: [End; 2],
    /// The row along which these samples were the outer ones.
    reference: Vec<f32>,
    /// The row that the values are for.
    current: Vec<f32>,
}

/// Buffers that outlive one measurement.
#[derive(Default)]
pub struct Scratch {
    points: Vec<u32>,
    keys: Vec<i32>,
}

impl Scratch {
    /// The points whose value passes the test. Writing every one and counting those that pass needs no branch.
    fn list(&mut self, outer: &Outer, test: impl Fn(f32) -> bool) -> &[u32] {
        self.points.resize(self.points.len().max(outer.values.len()), 0);
        let mut count = 0;
        for (&point, &value) in outer.positions.iter().zip(&outer.values) {
            self.points[count] = point;
            count += usize::from(test(value));
        }
        &self.points[..count]
    }
}

impl Tails {
    /// For each row, keeps as many samples as its count says at each end of its output, which is `row x samples`.
    pub fn gather(samples: &Samples, outputs: &Samples, wanted: Vec<(Vec<f32>, usize)>) -> Vec<Self> {
        let n = samples.len();
        let mut outers: Vec<[Outer; 2]> =
            wanted.iter().zip(outputs.rows()).map(|((_, count), output)| extremes(output, n.min(*count))).collect();
        let points = Rc::new(Points::gather(samples, outers.iter_mut().flatten().map(|outer| &mut outer.positions)));
        let end = |outer: Outer| End { edge: if outer.values.len() < n { outer.innermost() } else { f32::MIN }, outer };
        let tails = |((row, _), outers): ((Vec<f32>, usize), [Outer; 2])| Self {
            points: points.clone(),
            ends: outers.map(end),
            current: row.clone(),
            reference: row,
        };
        wanted.into_iter().zip(outers).map(tails).collect()
    }

    /// Samples kept at each end.
    pub fn count(&self) -> usize {
        self.ends[0].outer.values.len()
    }

    /// Makes `row` the one that everything else here is measured along.
    pub fn turn_to(&mut self, row: Vec<f32>) {
        if row != self.current {
            for (end, sign) in self.ends.iter_mut().zip(SIGNS) {
                self.points.project(&end.outer.positions, &row, sign, &mut end.outer.values);
            }
            self.current = row;
        }
    }

    /// The outer `count` of these samples.
    pub fn narrowed(&self, count: usize) -> Self {
        let ends = self.ends.each_ref().map(|end| {
            let mut outer = end.outer.clone();
            outer.keep(count.min(self.count()));
            End { edge: outer.innermost().max(self.reach(end)), outer }
        });
        Self { points: self.points.clone(), ends, reference: self.current.clone(), current: self.current.clone() }
    }

    /// Writes the mean of the top m samples less that of the bottom m: the gradient of the averaged quasi-range,
    /// which is its product with the row. False if the row has moved so far that samples left out may count.
    pub fn span(&self, m: usize, span: &mut [f64], scratch: &mut Scratch) -> bool {
        span.fill(0.0);
        let mut covered = true;
        for (end, sign) in self.ends.iter().zip(SIGNS) {
            let cut = nth_largest(&end.outer.values, m, &mut scratch.keys);
            covered &= cut >= self.reach(end);
            let beyond = scratch.list(&end.outer, |value| value > cut);
            self.points.add_sum(beyond, f64::from(sign) / m as f64, span);
            // Samples tied at the cut share what is left of the weight.
            let left = 1.0 - beyond.len() as f64 / m as f64;
            let tied = scratch.list(&end.outer, |value| value == cut);
            self.points.add_sum(tied, f64::from(sign) * left / tied.len() as f64, span);
        }
        covered
    }

    /// Samples for each unit of the output about `rank`, summed over both ends.
    pub fn density(&self, rank: usize, scratch: &mut Scratch) -> f64 {
        let rank = rank.min(self.count());
        let at_end = |end: &End| {
            let cut = nth_largest(&end.outer.values, rank, &mut scratch.keys);
            let excess = total(&end.outer.values, |values| (values - cut).fast_max(f32x4::ZERO)) / rank as f32;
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
