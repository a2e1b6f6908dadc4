use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use super::{Alignment, Levels, Method, PlaneModel, Tone, Verdict};

pub const MODEL_FORMAT: &str = "minrange-model";
pub const MODEL_VERSION: u32 = 1;

/// The measure of spread that produced a matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
pub enum Estimator {
    /// The averaged quasi-range, minimised for all outputs at once.
    Range,
    /// The averaged quasi-range, minimised for one output after another.
    Deflation,
    /// Learned weights on the order statistics of each output.
    Learned,
    /// Sparsity of the edges of pictures.
    Edges,
}

/// What an output looks like.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    #[default]
    Source,
    /// No structure could be told from Gaussian noise.
    Noise,
    /// What little the other outputs leave over.
    Residual,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct SourceInfo {
    pub name: String,
    pub role: Role,
}

impl SourceInfo {
    /// "Source 1", "Source 2" and so on.
    pub fn numbered(count: usize) -> Vec<Self> {
        (1..=count).map(|number| Self { name: format!("Source {number}"), role: Role::Source }).collect()
    }
}

/// A filter that removes drift: each sample less a centred, triangular moving average.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Highpass {
    /// The average is that of this many samples (an odd number), taken twice. A straight line leaves nothing, even
    /// at the ends.
    pub window: usize,
}

/// What `apply` needs to read other files as the fitted ones were read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Reading {
    /// How many files held the mixtures.
    pub files: usize,
    /// The columns or pages that were chosen, if any were.
    pub columns: Option<Vec<String>>,
    /// Whether the mixtures were the colour planes of one picture.
    pub colour_planes: bool,
}

/// The contents of `model.json`: `sources = unmixing x (inputs - mean)`, for K inputs and P sources.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[cfg_attr(target_arch = "wasm32", tsify(missing_as_null))]
pub struct Model {
    pub format: String,
    pub version: u32,
    /// Names of the K inputs, in input order.
    pub channels: Vec<String>,
    /// K numbers.
    pub mean: Vec<f64>,
    /// P rows of K, whitening included.
    pub unmixing: Vec<Vec<f64>>,
    /// K rows of P: what each source adds to each input.
    pub mixing: Vec<Vec<f64>>,
    /// P numbers, added to picture sources so that black stays black. Zeros for signals.
    pub baseline: Vec<f64>,
    /// The filter applied to drifting signals before the formula.
    pub highpass: Option<Highpass>,
    /// Pictures: the tone response in which the formula holds.
    pub tone: Option<Tone>,
    /// Pictures: the levels that show each source.
    pub display: Option<Vec<Levels>>,
    /// Pictures: the stored value of white in the files that were fitted, such as 255.
    pub full_scale: Option<f64>,
    /// Pictures: what was done to line up those that were fitted.
    pub alignment: Option<Alignment>,
    /// Pictures: a matrix for each colour plane, where that is clearly better.
    pub planes: Option<Vec<PlaneModel>>,
    pub verdict: Verdict,
    /// The name and role of each of the P sources.
    pub sources: Vec<SourceInfo>,
    pub method: Method,
    /// The estimator that was kept. None where the matrix was not fitted.
    pub estimator: Option<Estimator>,
    /// The `m` that the estimator ended on, if it has one.
    pub m: Option<usize>,
    /// What was done to the inputs before the fit, in plain sentences.
    pub preparation: Vec<String>,
    /// How the files that were fitted were read. None where there were no files.
    pub reading: Option<Reading>,
}

/// A matrix as `model.json` holds it.
pub fn rows(matrix: &DMatrix<f64>) -> Vec<Vec<f64>> {
    matrix.row_iter().map(|row| row.iter().copied().collect()).collect()
}

/// The reverse of [`rows`]. The rows must be of one length.
pub fn matrix(rows: &[Vec<f64>]) -> DMatrix<f64> {
    DMatrix::from_fn(rows.len(), rows.first().map_or(0, Vec::len), |i, j| rows[i][j])
}

impl Model {
    /// A model that is the bare formula, with sources named "Source 1" and so on.
    pub fn new(channels: Vec<String>, mean: Vec<f64>, unmixing: &DMatrix<f64>, mixing: &DMatrix<f64>) -> Self {
        Self {
            format: MODEL_FORMAT.into(),
            version: MODEL_VERSION,
            channels,
            mean,
            unmixing: rows(unmixing),
            mixing: rows(mixing),
            baseline: vec![0.0; unmixing.nrows()],
            highpass: None,
            tone: None,
            display: None,
            full_scale: None,
            alignment: None,
            planes: None,
            verdict: Verdict::default(),
            sources: SourceInfo::numbered(unmixing.nrows()),
            method: Method::Auto,
            estimator: None,
            m: None,
            preparation: Vec::new(),
            reading: None,
        }
    }

    pub fn unmixing_matrix(&self) -> DMatrix<f64> {
        matrix(&self.unmixing)
    }

    pub fn mixing_matrix(&self) -> DMatrix<f64> {
        matrix(&self.mixing)
    }
}
