use serde::{Deserialize, Serialize};

use super::{AlignChoice, Estimator, Tone};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// Tries the estimators that suit the data and keeps the best.
    #[default]
    Auto,
    /// The simultaneous contrast of Vrins and Pham.
    Range,
    /// The deflation algorithm of Vrins, Lee and Verleysen.
    Avosica,
}

/// A part of the inputs, as fractions from 0 to 1 of the first picture's width and height.
/// For signals, `left` and `right` are fractions of the length, and the other two are not used.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Region {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

/// What to fit. Whatever is left unset is chosen from the data.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Options {
    pub method: Method,
    /// How many sources to keep: the most structured ones.
    pub sources: Option<usize>,
    /// How many of the outermost samples at each end the range averages.
    pub m: Option<usize>,
    /// Sets `m` by eq. 38: the quantile that the range must reach. 0.95 if only `confidence` is given.
    pub coverage: Option<f64>,
    /// Sets `m` by eq. 38: the probability that it does. 0.95 if only `coverage` is given.
    pub confidence: Option<f64>,
    /// `avosica`: the factor by which the angle shrinks at each sweep, 0.75 by default.
    pub beta: Option<f64>,
    /// `avosica`: sweeps for each source, 50 by default.
    pub tau: Option<usize>,
    /// `auto`: use this estimator instead of choosing one.
    pub estimator: Option<Estimator>,
    /// Fit on this part alone. The result still applies to the whole.
    pub region: Option<Region>,
    /// Signals: the window, in samples, of the filter that removes drift. 0 turns it off.
    pub highpass: Option<usize>,
    /// Pictures: the tone response in which the sources add up.
    pub tone: Option<Tone>,
    /// Pictures: how to line them up.
    pub align: Option<AlignChoice>,
    /// Pictures: the side, in pixels, of the blocks whose edges are fitted.
    pub block: Option<usize>,
    /// Pictures: whether each colour plane gets its own matrix.
    pub tinted: Option<bool>,
}
