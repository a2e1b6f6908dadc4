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

pub use algebra::{times, times_transpose};
pub use channels::{Sink, combine, combine_into, mean, moments, pick, project};
pub use marks::{Marks, outside};
pub use order::{Outer, ascending, extremes, sorted};
pub use points::Points;
pub use ramps::{Ramp, RampTotals, apply_ramps};
pub use samples::{Samples, dot, mapped, rotate, standardise, total};
pub use select::nth_largest;
pub use tiles::{TILE, Tile};
