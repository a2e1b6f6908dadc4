//! What the files held, ready to be separated.

use std::sync::Arc;

pub const MAX_CHANNELS: usize = 256;
pub const MAX_PIXELS: usize = 120_000_000;

#[derive(Clone, Debug)]
pub enum Mixtures {
    Pictures(Pictures),
    Signals(Signals),
}

/// K channels of equal length. A gap is a NaN.
#[derive(Clone, Debug)]
pub struct Signals {
    pub names: Vec<String>,
    pub channels: Vec<Arc<Vec<f64>>>,
    /// Samples a second, where the file says.
    pub rate: Option<f64>,
    /// The time of each row as a number, where the file has a time column.
    pub times: Option<Arc<Vec<f64>>>,
}

impl Signals {
    pub fn slices(&self) -> Vec<&[f64]> {
        self.channels.iter().map(|channel| channel.as_slice()).collect()
    }
}

/// K mixtures in each of one or more frames. Slices and time points of a stack are frames, and share one matrix.
#[derive(Clone, Debug)]
pub struct Pictures {
    pub names: Vec<String>,
    pub frames: Vec<Vec<Arc<Picture>>>,
    pub origin: PictureOrigin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PictureOrigin {
    /// One file for each mixture. They may need aligning, and may differ in size and type.
    Files,
    /// The pages, or the channel axis, of a stack.
    Stack,
    /// The red, green and blue planes of one picture, each as a grey picture.
    ColourPlanes,
}

/// An upright picture in its stored type, row by row, with the planes interleaved.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    pub width: usize,
    pub height: usize,
    /// 1 for grey, 3 for colour.
    pub planes: usize,
    pub pixels: Pixels,
    /// One byte a pixel, 255 for opaque. None if the whole picture is opaque.
    pub alpha: Option<Vec<u8>>,
    pub meta: PictureMeta,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Pixels {
    U8(Vec<u8>),
    U16(Vec<u16>),
    I16(Vec<i16>),
    F32(Vec<f32>),
}

/// What a file says about its picture.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PictureMeta {
    pub colour_profile: Option<Vec<u8>>,
    /// Across and down.
    pub pixels_per_metre: Option<[f64; 2]>,
    /// Whether it went through lossy compression.
    pub lossy: bool,
}
