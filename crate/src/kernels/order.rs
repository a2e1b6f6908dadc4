//! Order statistics, sorting as little as possible.

use super::select::{key, value};
use super::{nth_largest, outside};

/// Samples looked at to guess where the tails begin. More make the guess tighter, and cost a larger selection.
const PROBES: usize = 512;

pub fn sorted(values: impl Into<Vec<f32>>) -> Vec<f32> {
    let mut values = values.into();
    radsort::sort(&mut values);
    values
}

/// Every `stride`-th value, from the first.
#[inline(never)]
pub fn thinned(values: &[f32], stride: usize) -> Vec<f32> {
    let mut some = vec![0.0; values.len().div_ceil(stride)];
    some.iter_mut().enumerate().for_each(|(i, value)| *value = values[i * stride]);
    some
}

/// The positions of the values from least to greatest. Equal ones keep their order.
pub fn ascending(values: impl IntoIterator<Item = f64>) -> Vec<usize> {
    // One sort serves every caller, since each copy of a sort adds kilobytes to the download.
    fn order(values: &[f64]) -> Vec<usize> {
        let mut order: Vec<usize> = (0..values.len()).collect();
        order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
        order
    }
    order(&values.into_iter().collect::<Vec<_>>())
}

/// The samples at one end, in no order.
#[derive(Clone, Debug, Default)]
pub struct Outer {
    pub positions: Vec<u32>,
    /// Negated at the low end, so that larger is further out at both.
    pub values: Vec<f32>,
    /// The least of the values when they were chosen.
    pub innermost: f32,
}

impl Outer {
    /// Keeps the outermost `count`, in their order.
    #[inline(never)]
    pub fn keep(&mut self, count: usize) {
        let cut = key(nth_largest(&self.values, count, &mut Vec::new()));
        let mut ties = count - self.values.iter().filter(|&&value| key(value) > cut).count();
        let (positions, values, mut kept) = (self.positions.as_mut_slice(), self.values.as_mut_slice(), 0);
        for n in 0..values.len().min(positions.len()) {
            let (position, value) = (positions[n], values[n]);
            let tie = (key(value) == cut) & (ties > 0);
            ties -= usize::from(tie);
            (positions[kept], values[kept]) = (position, value);
            kept += usize::from((key(value) > cut) | tie);
        }
        self.truncate(count);
        self.innermost = value(cut);
    }

    fn truncate(&mut self, count: usize) {
        self.positions.truncate(count);
        self.values.truncate(count);
    }
}

/// The `count` lowest and the `count` highest samples, for `count` from 1 to their number.
#[inline(never)]
pub fn extremes(values: &[f32], count: usize) -> [Outer; 2] {
    let n = values.len();
    let probes = PROBES.max(n / 64).min(16 * count.max(PROBES)).min(n / 4);
    // An odd stride is less likely to fall in step with a periodic signal.
    let probe = thinned(values, (n / probes.max(1)) | 1);
    let expected = count as f64 * probe.len() as f64 / n as f64;
    let mut rank = (expected + 2.5 * expected.sqrt() + 3.0) as usize;
    let mut scratch = Vec::new();
    let mut ends = loop {
        if 2 * rank >= probe.len() {
            let end = |sign: f32| Outer {
                positions: (0..n as u32).collect(),
                values: values.iter().map(|v| sign * v).collect(),
                ..Outer::default()
            };
            break [end(-1.0), end(1.0)];
        }
        let low = nth_largest(&probe, probe.len() + 1 - rank, &mut scratch);
        let high = nth_largest(&probe, rank, &mut scratch);
        let ends = sorted_out(values, low, high);
        if ends.iter().all(|end| end.values.len() >= count) {
            break ends;
        }
        rank *= 3;
    };
    for end in &mut ends {
        end.keep(count);
    }
    ends
}

/// The samples up to `low`, and those from `high`.
#[inline(always)]
fn sorted_out(values: &[f32], low: f32, high: f32) -> [Outer; 2] {
    let far = outside(values, low, high);
    let [mut bottom, mut top] =
        [(); 2].map(|()| Outer { positions: vec![0; far.len()], values: vec![0.0; far.len()], innermost: 0.0 });
    let (mut below, mut above) = (0, 0);
    // Writing each to both ends, and counting it at one, needs no branch.
    for (position, value) in far {
        (bottom.positions[below], bottom.values[below]) = (position as u32, -value);
        (top.positions[above], top.values[above]) = (position as u32, value);
        let is_high = usize::from(value >= high);
        (below, above) = (below + 1 - is_high, above + is_high);
    }
    bottom.truncate(below);
    top.truncate(above);
    [bottom, top]
}
