//! Pictures and stacks, to and from bytes.

mod album;
mod axes;
mod codecs;
mod deflate;
mod jpeg;
mod png_writer;
mod raster;
mod tiff_directory;
mod tiff_reader;
mod tiff_samples;
mod tiff_writer;
mod writer;

use std::sync::Arc;

pub(super) use album::Album;
pub(super) use codecs::{from_rgba, read_bmp, read_png, read_webp};
pub(super) use jpeg::read_jpeg;
pub(super) use tiff_reader::read_tiff;
pub use writer::{Depth, PictureLayout, PictureWriter, write_png, write_tiff};

use crate::model::Picture;

const METRES_PER_INCH: f64 = 0.0254;

/// The pictures in one file.
#[derive(Clone, Debug)]
pub(super) struct Stack {
    /// For each channel, its picture in each frame. Neither is ever empty.
    channels: Vec<Vec<Arc<Picture>>>,
    /// One for each channel, unless there is only one.
    names: Vec<String>,
    /// Whether the file says that these are channels. Otherwise they are just pages, and might be frames.
    declared: bool,
    notes: Vec<String>,
}

impl From<Picture> for Stack {
    fn from(picture: Picture) -> Self {
        Self { channels: vec![vec![Arc::new(picture)]], names: Vec::new(), declared: false, notes: Vec::new() }
    }
}
