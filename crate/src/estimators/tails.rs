//! The outer samples of one output: all that its range depends on.

use std::rc::Rc;

use nalgebra::DMatrix;
use wide::f32x4;

use crate::kernels::{Outer, Points, Samples, extremes, nth_largest, sums_about};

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
    reference: Vec<f32x4>,
    /// The row that the values are for.
    current: Vec<f32x4>,
    /// The share of the reference row in the current one, and the length of what is left over.
    scale: f32,
    moved: f32,
}

/// Buffers that outlive one measurement.
#[derive(Default)]
pub struct Scratch {
    points: Vec<u32>,
    keys: Vec<i32>,
}

impl Scratch {
    /// The points with a value from `low` to `high`. Writing every one and counting those needs no branch.
    #[inline(always)]
    fn list(&mut self, outer: &Outer, low: f32, high: f32) -> &[u32] {
        if self.points.len() < outer.values.len() {
            self.points.resize(outer.values.len(), 0);
        }
        let (points, mut count) = (self.points.as_mut_slice(), 0);
        for (&point, &value) in outer.positions.iter().zip(&outer.values) {
            points[count] = point;
            count += usize::from((value >= low) & (value <= high));
        }
        &self.points[..count]
    }
}

impl Tails {
    /// For each row, keeps as many samples as its count says at each end of its output, which is `row x samples`.
    pub fn gather(samples: &Samples, rows: &DMatrix<f64>, counts: &[usize]) -> Vec<Self> {
        let n = samples.len();
        let mixed = (!(rows.is_square() && rows.is_identity(0.0))).then(|| samples.mixed(rows));
        let outputs = mixed.as_ref().unwrap_or(samples).rows().iter().zip(counts);
        let mut outers: Vec<[Outer; 2]> = outputs.map(|(output, &count)| extremes(output, n.min(count))).collect();
        let points = Rc::new(Points::gather(samples, outers.iter_mut().flatten().map(|outer| &mut outer.positions)));
        let end = |outer: Outer| End { edge: if outer.values.len() < n { outer.innermost } else { f32::MIN }, outer };
        let tails = |(i, outers): (usize, [Outer; 2])| {
            let mut row = vec![f32x4::ZERO; points.width()];
            copy_row(rows, i, &mut row);
            Self::along(row, points.clone(), outers.map(end))
        };
        outers.into_iter().enumerate().map(tails).collect()
    }

    fn along(row: Vec<f32x4>, points: Rc<Points>, ends: [End; 2]) -> Self {
        Self { points, ends, reference: row.clone(), current: row, scale: 1.0, moved: 0.0 }
    }

    /// Samples kept at each end.
    pub fn count(&self) -> usize {
        self.ends[0].outer.values.len()
    }

    /// Makes row i the one that everything else here is measured along.
    #[inline(never)]
    pub fn turn_to(&mut self, rows: &DMatrix<f64>, i: usize) {
        if !copy_row(rows, i, &mut self.current) {
            return;
        }
        for (end, sign) in self.ends.iter_mut().zip(SIGNS) {
            self.points.project(&end.outer.positions, &self.current, sign, &mut end.outer.values);
        }
        let both = || self.current.iter().zip(&self.reference);
        let (shared, own) = both().fold((f32x4::ZERO, f32x4::ZERO), |(a, b), (&w, &r)| (a + w * r, b + r * r));
        self.scale = shared.reduce_add() / own.reduce_add();
        let left = both().map(|(&w, &r)| w - r * self.scale).fold(f32x4::ZERO, |sum, left| sum + left * left);
        self.moved = left.reduce_add().sqrt();
    }

    /// The outer `count` of these samples.
    pub fn narrowed(&self, count: usize) -> Self {
        let ends = self.ends.each_ref().map(|end| {
            let mut outer = end.outer.clone();
            outer.keep(count.min(self.count()));
            End { edge: outer.innermost.max(self.reach(end)), outer }
        });
        Self::along(self.current.clone(), self.points.clone(), ends)
    }

    /// Writes the mean of the top m samples less that of the bottom m: the gradient of the averaged quasi-range,
    /// which is its product with the row. False if the row has moved so far that samples left out may count.
    pub fn span(&self, m: usize, span: &mut [f64], scratch: &mut Scratch) -> bool {
        span.fill(0.0);
        let mut covered = true;
        for (end, sign) in self.ends.iter().zip(SIGNS) {
            let cut = nth_largest(&end.outer.values, m, &mut scratch.keys);
            covered &= cut >= self.reach(end);
            self.add_mean(&end.outer, cut, m, f64::from(sign), span, scratch);
        }
        covered
    }

    /// Adds `sign` times the mean of the outer m samples, the last of which is at `cut`.
    #[inline(never)]
    fn add_mean(&self, outer: &Outer, cut: f32, m: usize, sign: f64, total: &mut [f64], scratch: &mut Scratch) {
        let mut left = m as f64;
        // Nearly always just m reach the cut. If more do, those beyond it count in full and those at it share the rest.
        let bands = [[cut, f32::INFINITY], [cut.next_up(), f32::INFINITY], [cut, cut]];
        for (pass, [low, high]) in bands.into_iter().enumerate() {
            let listed = scratch.list(outer, low, high);
            if pass == 0 && listed.len() != m {
                continue;
            }
            let weight = if pass == 2 { left / listed.len() as f64 } else { 1.0 };
            self.points.add_sum(listed, sign * weight / m as f64, total);
            left -= listed.len() as f64;
            if left <= 0.0 {
                break;
            }
        }
    }

    /// Samples for each unit of the output about `rank`, summed over both ends.
    pub fn density(&self, rank: usize, scratch: &mut Scratch) -> f64 {
        let rank = rank.min(self.count());
        let at_end = |end: &End| {
            let cut = nth_largest(&end.outer.values, rank, &mut scratch.keys);
            let excess = sums_about(&end.outer.values, cut, 0.0).0 / rank as f32;
            // The factor is 1/2 at a sharp bound, and 2/3 where the density falls to zero along a line.
            0.6 * rank as f64 / f64::from(excess.max(NEGLIGIBLE))
        };
        self.ends.iter().map(at_end).sum()
    }

    /// How far out the samples left out may now be.
    fn reach(&self, end: &End) -> f32 {
        self.scale * end.edge + MARGIN * self.moved - NEGLIGIBLE
    }
}

/// In single precision. False if it was there already.
#[inline(always)]
fn copy_row(rows: &DMatrix<f64>, i: usize, row: &mut [f32x4]) -> bool {
    let mut changed = false;
    for (single, column) in bytemuck::cast_slice_mut::<_, f32>(row).iter_mut().zip(rows.as_slice().chunks(rows.nrows()))
    {
        changed |= std::mem::replace(single, column[i] as f32) != column[i] as f32;
    }
    changed
}
