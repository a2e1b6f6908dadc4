//! A matrix times the inputs as they came: double precision, any offset, any conditioning.

use std::ops::Range;

use nalgebra::{DMatrix, DVector};
use wide::{f32x4, f64x2};

use super::channels::load_centred;
use super::tiles::{self, TILE, Tile, Weights};
use super::{Samples, times};

/// How many times larger than an output its terms may be before single precision is too coarse.
/// At this ratio the rounding is still 110 dB below the output.
const CANCELLATION_LIMIT: f64 = 50.0;
/// Tiles read from one channel before going on to the next, and from all together. Memory gives long runs much faster
/// than short ones, but what has been read must stay in the second-level cache.
const LONGEST_RUN: usize = 16;
const TILES_HELD: usize = 256;

/// Takes the outputs a run at a time, in order: an output's number, where the run starts, and its values.
pub type Sink<'a> = &'a mut dyn FnMut(usize, usize, &[f32]);

/// `weights x (channels - centre)`, for outputs of about unit deviation from inputs of the given deviations.
/// The product is formed in double precision where single precision would cancel.
pub fn project(weights: &DMatrix<f64>, centre: &[f64], deviations: &[f64], channels: &[&[f64]]) -> Samples {
    let largest_terms = (weights.abs() * DVector::from_column_slice(deviations)).max();
    let representable = deviations.iter().all(|&d| d == 0.0 || (1e-20..1e20).contains(&d));
    let single = largest_terms < CANCELLATION_LIMIT && representable;
    Samples::new(collected(weights, channels, |sink| product(weights, centre, channels, single, sink)))
}

/// `weights x (channels - centre)`. A gap in any channel gives NaN in every output.
pub fn combine(weights: &DMatrix<f64>, centre: &[f64], channels: &[&[f64]]) -> Vec<Vec<f32>> {
    collected(weights, channels, |sink| combine_into(weights, centre, channels, sink))
}

/// `combine`, for outputs that are kept elsewhere.
pub fn combine_into(weights: &DMatrix<f64>, centre: &[f64], channels: &[&[f64]], sink: Sink) {
    product(weights, centre, channels, suits_single_precision(weights, centre, channels), sink);
}

/// A few samples from all over the data show whether the terms cancel.
fn suits_single_precision(weights: &DMatrix<f64>, centre: &[f64], channels: &[&[f64]]) -> bool {
    let n = channels.first().map_or(0, |channel| channel.len());
    let (probes, k) = (n.min(32), channels.len());
    let mut probe = vec![0.0; k * probes];
    for (t, sample) in probe.chunks_exact_mut(k.max(1)).enumerate() {
        for ((value, channel), centre) in sample.iter_mut().zip(channels).zip(centre) {
            *value = Some(channel[t * (n / probes)] - centre).filter(|value| value.is_finite()).unwrap_or(0.0);
        }
    }
    let probe = DMatrix::from_vec(k, probes, probe);
    let (outputs, input_sizes) = (sizes(&times(weights, &probe)), sizes(&probe));
    let terms = weights.abs() * &input_sizes;
    let representable = input_sizes.sum() < 1e20 && sizes(weights).sum() < 1e20;
    representable && terms.iter().zip(&outputs).all(|(terms, output)| *terms < CANCELLATION_LIMIT * output)
}

/// The sum of the absolute values in each row.
#[inline(never)]
fn sizes(matrix: &DMatrix<f64>) -> DVector<f64> {
    let mut sizes = vec![0.0; matrix.nrows()];
    for column in matrix.as_slice().chunks_exact(sizes.len().max(1)) {
        sizes.iter_mut().zip(column).for_each(|(size, value)| *size += value.abs());
    }
    sizes.into()
}

fn collected(weights: &DMatrix<f64>, channels: &[&[f64]], produce: impl FnOnce(Sink)) -> Vec<Vec<f32>> {
    let n = channels.first().map_or(0, |channel| channel.len());
    let mut rows: Vec<_> = (0..weights.nrows()).map(|_| Vec::with_capacity(n)).collect();
    produce(&mut |row, _, values| rows[row].extend_from_slice(values));
    rows
}

fn product(weights: &DMatrix<f64>, centre: &[f64], channels: &[&[f64]], single: bool, sink: Sink) {
    let (p, k, n) = (weights.nrows(), channels.len(), channels.first().map_or(0, |channel| channel.len()));
    if p == 0 || n == 0 {
        return;
    }
    let run = (TILES_HELD / k).clamp(1, n.div_ceil(TILE).min(LONGEST_RUN));
    let (mut input, mut output) = (tiles::zeroed(if single { run * k } else { 0 }), tiles::zeroed(run * p));
    let spread = Weights::new(weights);
    for first in (0..n).step_by(run * TILE) {
        let span = first..n.min(first + run * TILE);
        if single {
            for (c, (channel, centre)) in channels.iter().zip(centre).enumerate() {
                load_run(&channel[span.clone()], *centre, &mut input[c..], k);
            }
            spread.multiply(&input[..span.len().div_ceil(TILE) * k], &mut output, run);
        } else {
            multiply_run_exactly(weights, centre, channels, span.clone(), &mut output);
        }
        for (row, tiles) in output.chunks_exact(run).enumerate() {
            sink(row, first, &bytemuck::cast_slice(tiles)[..span.len()]);
        }
    }
}

#[inline(never)]
fn multiply_run_exactly(
    weights: &DMatrix<f64>,
    centre: &[f64],
    channels: &[&[f64]],
    span: Range<usize>,
    output: &mut [Tile],
) {
    let (by_row, run) = (weights.transpose(), output.len() / weights.nrows());
    let mut block = vec![[0.0; TILE]; channels.len()];
    for (t, start) in span.step_by(TILE).enumerate() {
        load_centred(channels, centre, start, &mut block);
        for (tiles, weights) in output.chunks_exact_mut(run).zip(by_row.as_slice().chunks_exact(channels.len())) {
            multiply_exactly(weights, &block, &mut tiles[t]);
        }
    }
}

/// Fills every `stride`-th tile.
#[inline(never)]
fn load_run(values: &[f64], centre: f64, tiles: &mut [Tile], stride: usize) {
    // WebAssembly has no prefetch. One read from each cache line has many lines on their way at once.
    std::hint::black_box(values.as_chunks::<8>().0.iter().fold(0, |bits, line| bits ^ line[0].to_bits()));
    for (t, values) in values.chunks(TILE).enumerate() {
        let (tile, (fours, rest)) = (&mut tiles[t * stride], values.as_chunks::<4>());
        for (y, &x) in tile.iter_mut().zip(fours) {
            let [low, high]: [f64x2; 2] = bytemuck::cast(x);
            *y = narrow(low - f64x2::splat(centre), high - f64x2::splat(centre));
        }
        if !rest.is_empty() {
            tile[fours.len()] = f32x4::from_array(std::array::from_fn(|i| (rest[i % rest.len()] - centre) as f32));
        }
    }
}

/// The compiler converts the lanes one at a time for WebAssembly, and `wide` has no such conversion.
#[inline]
fn narrow(low: f64x2, high: f64x2) -> f32x4 {
    #[cfg(target_feature = "simd128")]
    {
        use std::arch::wasm32::{f32x4_demote_f64x2_zero as demote, i64x2_shuffle, v128_or};
        // Every lane of both conversions must be used, the zeros too, or the compiler splits them up again.
        let high = demote(high.into());
        v128_or(demote(low.into()), i64x2_shuffle::<1, 0>(high, high)).into()
    }
    #[cfg(not(target_feature = "simd128"))]
    f32x4::from_array(bytemuck::cast::<_, [f64; 4]>([low, high]).map(|x| x as f32))
}

#[inline(never)]
fn multiply_exactly(weights: &[f64], block: &[[f64; TILE]], output: &mut Tile) {
    for (t, output) in bytemuck::cast_slice_mut::<_, [f32; 16]>(output).iter_mut().enumerate() {
        let mut sums = [f64x2::ZERO; 8];
        for (&weight, tile) in weights.iter().zip(block) {
            let x: [f64x2; 8] = bytemuck::cast(tile.as_chunks::<16>().0[t]);
            sums = std::array::from_fn(|v| sums[v] + f64x2::splat(weight) * x[v]);
        }
        *output = bytemuck::cast::<_, [f64; 16]>(sums).map(|sum| sum as f32);
    }
}
