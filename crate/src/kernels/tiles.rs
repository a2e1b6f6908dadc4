//! Matrix products on short runs of samples that stay in the first-level cache.

use nalgebra::DMatrix;
use wide::f32x4;

/// Samples in a tile. Longer tiles share out the cost of each sum; shorter ones let more channels fit the cache.
pub const TILE: usize = 256;
const VECTORS: usize = TILE / 4;

/// A run of one channel's samples.
pub type Tile = [f32x4; VECTORS];

pub(super) fn zeroed(count: usize) -> Vec<Tile> {
    bytemuck::zeroed_vec(count)
}

pub(super) fn floats(tile: &Tile) -> &[f32] {
    bytemuck::cast_slice(tile)
}

/// Copies up to `TILE` values in, and pads with zeros.
#[inline]
pub(super) fn load(tile: &mut Tile, values: &[f32]) {
    match values.first_chunk::<TILE>() {
        Some(full) => *tile = bytemuck::cast(*full),
        None => {
            let (used, rest) = bytemuck::cast_slice_mut::<_, f32>(tile).split_at_mut(values.len());
            used.copy_from_slice(values);
            rest.fill(0.0);
        }
    }
}

/// A matrix laid out for `multiply`: four rows at a time, each weight repeated across the lanes.
pub(super) struct Weights {
    columns: usize,
    groups: Vec<[f32x4; 4]>,
}

impl Weights {
    pub fn new(matrix: &DMatrix<f64>) -> Self {
        let weight = |i, j| f32x4::splat(matrix.get((i, j)).map_or(0.0, |&w| w as f32));
        let groups = (0..matrix.nrows())
            .step_by(4)
            .flat_map(|i| (0..matrix.ncols()).map(move |j| std::array::from_fn(|r| weight(i + r, j))))
            .collect();
        Self { columns: matrix.ncols(), groups }
    }

    /// `weights x input`. The input has a tile of each channel, then the next of each; the output has `stride` tiles
    /// for one row, then as many for the next.
    #[inline(never)]
    pub fn multiply(&self, input: &[Tile], output: &mut [Tile], stride: usize) {
        for (weights, rows) in self.groups.chunks_exact(self.columns).zip(output.chunks_mut(4 * stride)) {
            match rows.len() / stride {
                1 => multiply_rows::<1, 4>(weights, input, rows, stride),
                2 => multiply_rows::<2, 4>(weights, input, rows, stride),
                3 => multiply_rows::<3, 2>(weights, input, rows, stride),
                _ => multiply_rows::<4, 2>(weights, input, rows, stride),
            }
        }
    }
}

/// R rows by V vectors of sums stay in registers while the channels go by.
#[inline(always)]
fn multiply_rows<const R: usize, const V: usize>(
    weights: &[[f32x4; 4]],
    input: &[Tile],
    output: &mut [Tile],
    stride: usize,
) {
    for (tile, input) in input.chunks_exact(weights.len()).enumerate() {
        for t in (0..VECTORS / V).map(|t| t * V) {
            let mut sums = [[f32x4::ZERO; V]; R];
            for (w, x) in weights.iter().zip(input) {
                for r in 0..R {
                    for v in 0..V {
                        sums[r][v] += w[r] * x[t + v];
                    }
                }
            }
            for (r, sum) in sums.into_iter().enumerate() {
                output[r * stride + tile][t..t + V].copy_from_slice(&sum);
            }
        }
    }
}

/// Which entries of a product are needed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Part {
    Whole,
    Upper,
}

/// `total += a x b'`. Each tile is summed in f32 and the tiles in f64, so long inputs lose no precision.
#[inline(never)]
pub(super) fn add_products(a: &[Tile], b: &[Tile], part: Part, total: &mut DMatrix<f64>) {
    for (j, b) in b.chunks(2).enumerate() {
        // With four rows at a time the sums would not all stay in registers, which halves the speed.
        for (i, a) in a.chunks(3).enumerate().take_while(|(i, _)| part == Part::Whole || 3 * i < 2 * j + 2) {
            let corner = (3 * i, 2 * j);
            match (a.len(), b.len()) {
                (3, 2) => add_block::<3, 2>(a, b, corner, total),
                (2, 2) => add_block::<2, 2>(a, b, corner, total),
                (1, 2) => add_block::<1, 2>(a, b, corner, total),
                (3, _) => add_block::<3, 1>(a, b, corner, total),
                (2, _) => add_block::<2, 1>(a, b, corner, total),
                _ => add_block::<1, 1>(a, b, corner, total),
            }
        }
    }
}

#[inline(always)]
fn add_block<const R: usize, const C: usize>(a: &[Tile], b: &[Tile], (i, j): (usize, usize), total: &mut DMatrix<f64>) {
    let (a, b) = (&a[..R], &b[..C]);
    let mut sums = [[f32x4::ZERO; R]; C];
    for t in 0..VECTORS {
        for r in 0..R {
            for c in 0..C {
                sums[c][r] += a[r][t] * b[c][t];
            }
        }
    }
    let rows = total.nrows();
    for (c, column) in sums.into_iter().enumerate() {
        let [p, q, r, s] = f32x4::transpose(std::array::from_fn(|r| column.get(r).copied().unwrap_or(f32x4::ZERO)));
        let cells = &mut total.as_mut_slice()[(j + c) * rows + i..][..R];
        let sums = ((p + q) + (r + s)).to_array();
        (0..R).for_each(|r| cells[r] += f64::from(sums[r]));
    }
}
