use serde::{Deserialize, Serialize};

use super::{AlignChoice, ErrorKind, Estimator, Result, Tone};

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

/// Far more sweeps than can still turn anything, and few enough to finish.
const MAX_TAU: usize = 10_000;

impl Options {
    /// Refuses options that are out of range, or that contradict one another, for this many inputs.
    pub fn check(&self, inputs: usize) -> Result<()> {
        let require = |holds: bool, message: &str| if holds { Ok(()) } else { Err(ErrorKind::Option.because(message)) };
        let between = |value: Option<f64>, low: f64| value.is_none_or(|value| value > low && value < 1.0);
        let span = |from: f64, to: f64| 0.0 <= from && from < to && to <= 1.0;
        let by_coverage = self.coverage.is_some() || self.confidence.is_some();
        require(
            self.sources.is_none_or(|sources| (1..=inputs).contains(&sources)),
            &format!("The number of sources must be from 1 to {inputs}, the number of inputs."),
        )?;
        require(self.m != Some(0), "m must be at least 1.")?;
        require(between(self.coverage, 0.5), "The coverage must be between 0.5 and 1.")?;
        require(between(self.confidence, 0.0), "The confidence must be between 0 and 1.")?;
        require(self.m.is_none() || !by_coverage, "Give either m, or a coverage and a confidence, but not both.")?;
        require(between(self.beta, 0.0), "beta must be between 0 and 1.")?;
        require(self.tau.is_none_or(|tau| (1..=MAX_TAU).contains(&tau)), &format!("tau must be from 1 to {MAX_TAU}."))?;
        require(
            self.method == Method::Avosica || (self.beta.is_none() && self.tau.is_none()),
            "beta and tau belong to the method avosica.",
        )?;
        require(
            self.method == Method::Auto || self.estimator.is_none(),
            "An estimator can be chosen only with the method auto.",
        )?;
        require(
            self.region.is_none_or(|region| span(region.left, region.right) && span(region.top, region.bottom)),
            "A region's sides must be fractions from 0 to 1, with left before right and top before bottom.",
        )?;
        require(
            self.highpass.is_none_or(|window| window == 0 || window >= 3),
            "The high-pass window must be at least 3 samples, or 0 for no filter.",
        )?;
        require(self.block != Some(0), "The block size must be at least 1 pixel.")
    }
}
