//! Centred samples in single precision, which is what the estimators work on.

use nalgebra::DMatrix;
use wide::f32x4;

use super::tiles::{self, Part, TILE, Tile, Weights};

/// K channels of N samples, stored channel by channel.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Samples {
    rows: Vec<Vec<f32>>,
}

impl Samples {
    /// The rows must be of one length.
    pub fn new(rows: Vec<Vec<f32>>) -> Self {
        debug_assert!(rows.iter().all(|row| row.len() == rows[0].len()));
        Self { rows }
    }

    pub fn from_rows(rows: &[impl AsRef<[f32]>]) -> Self {
        Self::new(rows.iter().map(|row| row.as_ref().to_vec()).collect())
    }

    pub fn channels(&self) -> usize {
        self.rows.len()
    }

    pub fn len(&self) -> usize {
        self.rows.first().map_or(0, Vec::len)
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn row(&self, i: usize) -> &[f32] {
        &self.rows[i]
    }

    pub fn rows(&self) -> &[Vec<f32>] {
        &self.rows
    }

    pub fn into_rows(self) -> Vec<Vec<f32>> {
        self.rows
    }

    /// The samples at these positions.
    pub fn select(&self, positions: &[usize]) -> Self {
        Self::new(self.rows.iter().map(|row| positions.iter().map(|&t| row[t]).collect()).collect())
    }

    /// `weights x self`.
    pub fn mixed(&self, weights: &DMatrix<f64>) -> Self {
        let mut rows: Vec<_> = (0..weights.nrows()).map(|_| Vec::with_capacity(self.len())).collect();
        self.each_tile(weights, |_, output, used| {
            for (row, tile) in rows.iter_mut().zip(output) {
                row.extend_from_slice(&tiles::floats(tile)[..used]);
            }
        });
        Self::new(rows)
    }

    /// `self x self' / N`.
    pub fn covariance(&self) -> DMatrix<f64> {
        let mut input = tiles::zeroed(self.channels());
        let mut total = DMatrix::zeros(input.len(), input.len());
        for start in (0..self.len()).step_by(TILE) {
            self.load(start, &mut input);
            tiles::add_products(&input, &input, Part::Upper, &mut total);
        }
        total.fill_lower_triangle_with_upper_triangle();
        total / self.len() as f64
    }

    /// `f(weights x self) x self' / N` in one pass, which is the gradient of any sum over the outputs.
    /// `f` gets a row's number and rewrites a tile of it. The last tile is padded with zeros.
    pub fn correlate(&self, weights: &DMatrix<f64>, mut f: impl FnMut(usize, &mut Tile)) -> DMatrix<f64> {
        let mut total = DMatrix::zeros(weights.nrows(), self.channels());
        self.each_tile(weights, |input, output, _| {
            output.iter_mut().enumerate().for_each(|(i, tile)| f(i, tile));
            tiles::add_products(output, input, Part::Whole, &mut total);
        });
        total / self.len() as f64
    }

    #[inline(always)]
    fn load(&self, start: usize, input: &mut [Tile]) {
        input.iter_mut().zip(&self.rows).for_each(|(tile, row)| tiles::load(tile, &row[start..]));
    }

    fn each_tile(&self, weights: &DMatrix<f64>, mut visit: impl FnMut(&[Tile], &mut [Tile], usize)) {
        let (mut input, mut output) = (tiles::zeroed(self.channels()), tiles::zeroed(weights.nrows()));
        let weights = Weights::new(weights);
        for start in (0..self.len()).step_by(TILE) {
            self.load(start, &mut input);
            weights.multiply(&input, &mut output, 1);
            visit(&input, &mut output, TILE.min(self.len() - start));
        }
    }
}

/// The sum of products, in single precision.
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [f32x4::ZERO; 2];
    for (&a, &b) in a.iter().zip(b) {
        let (a, b): ([f32x4; 2], [f32x4; 2]) = (bytemuck::cast(a), bytemuck::cast(b));
        sums = [sums[0] + a[0] * b[0], sums[1] + a[1] * b[1]];
    }
    (sums[0] + sums[1]).reduce_add() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

/// The sum of `max(value - centre, floor)`, and that of its square, in single precision.
#[inline(never)]
pub fn sums_about(values: &[f32], centre: f32, floor: f32) -> (f32, f32) {
    let (chunks, rest) = values.as_chunks::<8>();
    let (mut sums, mut squares) = ([f32x4::ZERO; 2], [f32x4::ZERO; 2]);
    for &chunk in chunks {
        let [a, b] = bytemuck::cast::<_, [f32x4; 2]>(chunk).map(|four| (four - centre).fast_max(f32x4::splat(floor)));
        (sums, squares) = ([sums[0] + a, sums[1] + b], [squares[0] + a * a, squares[1] + b * b]);
    }
    let totals = ((sums[0] + sums[1]).reduce_add(), (squares[0] + squares[1]).reduce_add());
    let terms = rest.iter().map(|value| if value - centre < floor { floor } else { value - centre });
    terms.fold(totals, |(sum, square), term| (sum + term, square + term * term))
}

/// Replaces each value by `gain x (value - centre)`, kept from `low` to `high`.
#[inline(never)]
pub fn rescale(values: &mut [f32], centre: f32, gain: f32, [low, high]: [f32; 2]) {
    for value in values {
        let scaled = gain * (*value - centre);
        let raised = if scaled < low { low } else { scaled };
        *value = if high < raised { high } else { raised };
    }
}

#[inline(never)]
pub fn square(values: &mut [f32]) {
    let (chunks, rest) = values.as_chunks_mut::<16>();
    chunks.iter_mut().for_each(|chunk| *chunk = bytemuck::cast(bytemuck::cast::<_, [f32x4; 4]>(*chunk).map(|y| y * y)));
    rest.iter_mut().for_each(|value| *value *= *value);
}

/// Brings the values to zero mean and unit variance, and returns the deviation that they had.
/// Values that overflow become zeros, with an infinite deviation.
pub fn standardise(values: &mut [f32]) -> f64 {
    let n = values.len() as f32;
    let mean = sums_about(values, 0.0, f32::NEG_INFINITY).0 / n;
    let deviation = (sums_about(values, mean, f32::NEG_INFINITY).1 / n).sqrt();
    if !(mean.is_finite() && deviation.is_finite()) {
        values.fill(0.0);
        return f64::INFINITY;
    }
    let deviation = deviation.max(f32::MIN_POSITIVE);
    rescale(values, mean, 1.0 / deviation, [f32::MIN, f32::MAX]);
    f64::from(deviation)
}

/// `output = cos x a + sin x b`.
pub fn rotate(a: &[f32], b: &[f32], (sin, cos): (f32, f32), output: &mut [f32]) {
    output.iter_mut().zip(a.iter().zip(b)).for_each(|(y, (a, b))| *y = cos * a + sin * b);
}
