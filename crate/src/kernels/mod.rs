//! The SIMD loops that touch every sample.

mod algebra;
mod channels;
mod marks;
mod order;
mod points;
mod ramps;
mod samples;
mod select;
mod tiles;

pub use algebra::{add_scaled, inner, invert_positive, log_product, times, times_transpose};
pub use channels::{Sink, combine, combine_into, mean, moments, pick, project};
pub use marks::{Marks, outside};
pub use order::{Outer, ascending, extremes, sorted, thinned};
pub use points::Points;
pub use ramps::{Ramp, RampTotals, apply_ramps};
pub use samples::{Samples, dot, rescale, rotate, square, standardise, sums_about};
pub use select::nth_largest;
pub use tiles::{TILE, Tile};
