//! Unmixes pictures and signals by minimum-range separation of bounded sources.
//!
//! # The problem
//!
//! K channels `x` are unknown mixtures of unknown sources: `x = A s + mean`. Wanted is a matrix `B`, of P ≤ K rows
//! `bᵢ`, such that `y = B (x - mean)` gives P of the sources back, each up to its sign and scale.
//!
//! The range of a sum of bounded sources is the sum of their ranges, while its deviation is less than the sum of
//! theirs. So for a given deviation, a mixture has a wider range than the narrowest source in it. With `S` the
//! covariance of `x`, the fit maximises the contrast of Vrins and Pham,
//!
//! ```text
//! C(B) = ½ log det(B S Bᵀ) - Σᵢ log Q(bᵢ x)
//! ```
//!
//! where `Q(y)`, the averaged quasi-range, is the mean of the `m` largest samples of `y` less the mean of the `m`
//! smallest. `B` need not be orthogonal, so the sources may be correlated.
//!
//! | [`Method`] | What it does |
//! |---|---|
//! | `Range` | Maximises `C` over all rows at once. |
//! | `Avosica` | Minimises `Q` for one output after another, by rotations of the whitened channels (Vrins, Lee and Verleysen). |
//! | `Auto` | Also tries other measures of spread in the place of `Q`, keeps the best and says which. |
//!
//! In the fitted [`Model`], `unmixing` is `B` and `mixing` is `S Bᵀ (B S Bᵀ)⁻¹`, the inverse of `B` when P = K. Each
//! source has the sign and scale that it has in the channel where it is strongest.
//!
//! # Example
//!
//! ```
//! let sine: Vec<f64> = (0..5000).map(|i| (f64::from(i) * 0.05).sin()).collect();
//! let saw: Vec<f64> = (0..5000).map(|i| f64::from(i % 37) / 37.0).collect();
//! let mix = |a: f64, b: f64| -> Vec<f64> { sine.iter().zip(&saw).map(|(s, t)| a * s + b * t).collect() };
//!
//! let minrange::Separation { sources, model } = minrange::separate(&[mix(1.0, 0.5), mix(0.3, 1.0)], &Default::default())?;
//!
//! assert_eq!(sources.len(), 2);
//! assert!((model.mixing[1][0] - 0.3).abs() < 0.01 && (model.mixing[0][1] - 0.5).abs() < 0.01);
//! # Ok::<(), minrange::Error>(())
//! ```
//!
//! # Where to look
//!
//! - Arrays of samples: [`separate`], [`fit`], [`transform`], [`inverse_transform`] and [`remove`].
//! - Files of pictures, tables and sound: [`job::Job`].
//! - Progress, channel names, and the estimators one by one: [`separation`] and [`estimators`].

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

pub use model::{Error, ErrorKind, Level, Method, Model, Options, Result, Verdict};

/// P sources, and the model that gave them.
#[derive(Clone, Debug)]
pub struct Separation {
    pub sources: Vec<Vec<f32>>,
    pub model: Model,
}

/// Fits a model to K channels of equal length, and gives their sources. NaN marks a gap.
pub fn separate(channels: &[impl AsRef<[f64]>], options: &Options) -> Result<Separation> {
    let model = fit(channels, options)?;
    Ok(Separation { sources: transform(&model, channels)?, model })
}

/// Fits a model to K channels of equal length. Rows with a NaN are left out.
pub fn fit(channels: &[impl AsRef<[f64]>], options: &Options) -> Result<Model> {
    separation::fit_signals(&slices(channels), &numbered_channels(channels.len()), options, &mut ())
}

/// `unmixing x (channels - mean)`, after the model's high-pass filter if it has one.
pub fn transform(model: &Model, channels: &[impl AsRef<[f64]>]) -> Result<Vec<Vec<f32>>> {
    separation::transform(model, &slices(channels))
}

/// `mean + mixing x sources`.
pub fn inverse_transform(model: &Model, sources: &[impl AsRef<[f32]>]) -> Result<Vec<Vec<f64>>> {
    separation::inverse_transform(model, &slices(sources))
}

/// The channels less what the `removed` sources, counted from 0, add to them. Nothing else changes.
pub fn remove(model: &Model, channels: &[impl AsRef<[f64]>], removed: &[usize]) -> Result<Vec<Vec<f64>>> {
    separation::remove(model, &slices(channels), removed)
}

/// Names like these tell the table reader to match a model's channels by position.
fn numbered_channels(count: usize) -> Vec<String> {
    (1..=count).map(|number| format!("Input {number}")).collect()
}

fn slices<T>(rows: &[impl AsRef<[T]>]) -> Vec<&[T]> {
    rows.iter().map(AsRef::as_ref).collect()
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/library.md")]
struct ExamplesInTheManual;
