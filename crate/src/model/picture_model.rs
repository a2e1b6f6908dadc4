//! The parts of a model that only pictures have.

use serde::{Deserialize, Serialize};

/// The scale on which the sources add up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
pub enum Tone {
    Stored,
    Linear,
    Density,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
pub enum AlignChoice {
    /// Take the pictures as they are.
    Off,
    /// Line them up, but never mirror one.
    Direct,
    /// Mirror the later pictures, as for the back of a page, and line them up.
    Mirrored,
}

/// How a source is shown: its values at black and at white.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Levels {
    pub black: f64,
    pub white: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Alignment {
    pub width: u32,
    pub height: u32,
}

/// The formula for one colour plane.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct PlaneModel {
    pub mean: Vec<f64>,
    pub unmixing: Vec<Vec<f64>>,
    pub mixing: Vec<Vec<f64>>,
    pub baseline: Vec<f64>,
}
