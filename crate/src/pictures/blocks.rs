//! The view that the edge fit takes: means of blocks of pixels, and the differences between neighbouring blocks.

use super::patches::{PATCH, Patches};
use crate::kernels::Samples;

/// Square tiles of block means. A block that is a gap in one input is NaN in all.
#[derive(Clone)]
pub struct Blocks {
    /// Pixels along the side of a block.
    pub side: usize,
    /// Blocks along the side of a tile.
    per_tile: usize,
    inputs: Vec<Vec<f32>>,
}

/// Differences between neighbouring blocks.
pub struct Edges {
    pub values: Samples,
    /// The tile of each edge. Edges of one tile share their chance errors.
    pub tiles: Vec<usize>,
}

impl Blocks {
    pub(super) fn new(side: usize, per_tile: usize, mut inputs: Vec<Vec<f32>>) -> Self {
        let mut gaps = vec![0.0; inputs[0].len()];
        // Zero times a value is NaN exactly where the value is not finite.
        inputs.iter().for_each(|values| gaps.iter_mut().zip(values).for_each(|(gap, value)| *gap += 0.0 * value));
        inputs.iter_mut().for_each(|values| values.iter_mut().zip(&gaps).for_each(|(value, gap)| *value += gap));
        Blocks { side, per_tile, inputs }
    }

    /// Blocks of twice the side, while a tile still holds a patch.
    pub fn doubled(&self) -> Option<Self> {
        let halve = |values: &Vec<f32>| {
            let mut out = Vec::with_capacity(values.len() / 4);
            for (upper, lower) in values.chunks_exact(2 * self.per_tile).map(|rows| rows.split_at(self.per_tile)) {
                let squares = upper.as_chunks::<2>().0.iter().zip(lower.as_chunks::<2>().0);
                out.extend(squares.map(|([a, b], [c, d])| 0.25 * (a + b + c + d)));
            }
            out
        };
        (self.per_tile > PATCH).then(|| Blocks {
            side: 2 * self.side,
            per_tile: self.per_tile / 2,
            inputs: self.inputs.iter().map(halve).collect(),
        })
    }

    /// The means themselves.
    pub fn means(&self) -> Samples {
        let known = |values: &Vec<f32>| values.iter().copied().filter(|value| !value.is_nan()).collect();
        Samples::new(self.inputs.iter().map(known).collect())
    }

    fn differences(&self, pairs: &[(u32, u32)]) -> Samples {
        let row = |values: &Vec<f32>| pairs.iter().map(|&(a, b)| values[b as usize] - values[a as usize]).collect();
        Samples::new(self.inputs.iter().map(row).collect())
    }

    /// About how many edges there are.
    pub fn edge_count(&self) -> usize {
        2 * self.inputs[0].iter().filter(|value| !value.is_nan()).count() * (self.per_tile - 1) / self.per_tile
    }

    /// The total power of the edges across, in all the inputs.
    pub fn edge_power(&self) -> f64 {
        let rows = self.inputs.iter().flat_map(|values| values.chunks_exact(self.per_tile));
        // `max` turns the NaN of a gap into zero.
        rows.map(|row| f64::from(row.windows(2).map(|pair| (pair[1] - pair[0]).powi(2).max(0.0)).sum::<f32>())).sum()
    }

    /// Every edge between two known blocks.
    pub fn edges(&self) -> Edges {
        let (known, side) = (&self.inputs[0], self.per_tile);
        let (mut pairs, mut tiles) = (Vec::with_capacity(2 * known.len()), Vec::with_capacity(2 * known.len()));
        for row in 0..known.len() / side {
            let (start, end) = (row * side, (row + 1) * side);
            let across = (start..end - 1).map(|at| (at, at + 1));
            let down = (start..if (row + 1) % side == 0 { start } else { end }).map(|at| (at, at + side));
            for (a, b) in across.chain(down).filter(|(a, b)| !(known[*a] + known[*b]).is_nan()) {
                pairs.push((a as u32, b as u32));
            }
            tiles.resize(pairs.len(), row / side);
        }
        Edges { values: self.differences(&pairs), tiles }
    }

    /// The edges inside up to `most` patches that have no gap, patch after patch.
    pub fn patches(&self, most: usize) -> Patches {
        let (known, side) = (&self.inputs[0], self.per_tile);
        let blocks = |corner: usize| (0..PATCH * PATCH).map(move |i| corner + i / PATCH * side + i % PATCH);
        let corners = (0..known.len()).step_by(PATCH * side).flat_map(|start| (start..start + side).step_by(PATCH));
        let corners: Vec<usize> = corners.filter(|corner| blocks(*corner).all(|at| !known[at].is_nan())).collect();
        let mut pairs = Vec::new();
        for corner in corners.iter().step_by(corners.len().div_ceil(most).max(1)) {
            for (i, at) in blocks(*corner).enumerate() {
                pairs.extend((i % PATCH < PATCH - 1).then_some((at as u32, at as u32 + 1)));
                pairs.extend((i / PATCH < PATCH - 1).then_some((at as u32, (at + side) as u32)));
            }
        }
        Patches(self.differences(&pairs))
    }
}
