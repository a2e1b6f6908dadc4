//! The SIMD loops that touch every sample.

mod channels;
mod marks;
mod order;
mod points;
mod ramps;
mod samples;
mod tiles;

pub use channels::{combine, mean, moments, pick, project};
pub use marks::{Marks, outside};
pub use order::{Outer, ascending, extremes, nth_largest, sorted};
pub use points::Points;
pub use ramps::{Ramp, RampTotals, apply_ramps};
pub use samples::{Samples, dot, mapped, rotate, standardise, total};
pub use tiles::{TILE, Tile};
