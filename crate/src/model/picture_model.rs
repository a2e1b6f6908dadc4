//! The parts of a model that only pictures have.

use serde::{Deserialize, Serialize};

/// The scale on which the sources add up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
pub enum Tone {
    /// The numbers in the files.
    Stored,
    /// Light, from 0 to 1, by the sRGB curve. Reflections add up in it.
    Linear,
    /// Optical density, 0 at white. Inks and stains add up in it.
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

/// How a source is shown: its values at black and at white, with its baseline added and back on the scale of the
/// stored values. A `black` above `white` inverts it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Levels {
    pub black: f64,
    pub white: f64,
}

/// The area that all the pictures share, which is the size of the results, and where it lies in each.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Alignment {
    pub width: u32,
    pub height: u32,
    /// One for each input.
    pub placements: Vec<Placement>,
}

impl Alignment {
    /// Whether some input is mirrored, which means that the inputs are the two sides of a page.
    pub fn has_mirror(&self) -> bool {
        self.placements.iter().any(|placement| placement.mirrored)
    }
}

/// Where the results lie in one input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Placement {
    /// Rows of the homography from (column, row, 1) of a result to the same of the input.
    pub matrix: [[f64; 3]; 3],
    /// Whether it swaps left and right. The source that is strongest in this input is then swapped back.
    pub mirrored: bool,
    /// False if it moves whole pixels, so that the values are exactly those of the file.
    pub resampled: bool,
    /// Added to a point before the homography, where that alone does not fit.
    pub bend: Option<Bend>,
}

/// A smooth field of small shifts, given on a square grid and linear in between.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Bend {
    /// The column and row of a result at which the first node lies.
    pub left: f64,
    pub top: f64,
    /// Pixels between nodes.
    pub spacing: f64,
    /// Rows of nodes, each with its shift across and down.
    pub offsets: Vec<Vec<[f64; 2]>>,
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
