//! Minimum-range separation of bounded sources.

pub mod estimators;
pub mod formats;
pub mod job;
pub mod kernels;
pub mod model;
pub mod pictures;
pub mod samples;
pub mod separation;
pub mod signals;
pub mod views;
#[cfg(target_arch = "wasm32")]
mod wasm;

pub use model::{Error, Method, Model, Options, Result};
