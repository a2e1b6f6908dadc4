//! Pictures between decoding and encoding: lining them up, the views that are fitted, and drawing the results.

pub mod align;
mod blocks;
mod cells;
mod levels;
mod packed;
mod patches;
mod recipe;
mod render;
mod resample;
mod scene;
mod screen;
mod stored;
mod survey;
mod tone;

pub use recipe::Layer;
pub use render::{Depth, Renderer};
pub use screen::{Viewport, preview};

pub(crate) use blocks::{Blocks, Edges};
pub(crate) use cells::{Cells, Plane};
pub(crate) use levels::{input_levels, spanning};
pub(crate) use patches::Patches;
pub(crate) use scene::{Scene, full_scale};
pub(crate) use stored::{glance, quantiles, scattered};
pub(crate) use survey::{Area, Survey};
pub(crate) use tone::Response;
