//! The SIMD loops that touch every sample.
//!
//! An engine optimises WebAssembly one function at a time, once each has run for a while, and on two cores that slows
//! the calls that are running. So the `inline` attributes join loops that always run together, and keep them apart
//! from code that runs once.

mod algebra;
mod channels;
mod combination;
mod marks;
mod order;
mod points;
mod ramps;
mod samples;
mod select;
mod tiles;

pub use algebra::{add_scaled, inner, invert_positive, log_product, times, times_transpose};
pub use channels::{mean, moments, pick};
pub use combination::{Sink, combine, combine_into, project};
pub use marks::{Marks, outside};
pub use order::{Outer, ascending, extremes, sorted, thinned};
pub use points::Points;
pub use ramps::{Ramp, RampTotals, apply_ramps};
pub use samples::{Samples, dot, rescale, rotate, square, standardise, sums_about};
pub use select::nth_largest;
pub use tiles::{TILE, Tile};
