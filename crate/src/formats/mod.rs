//! Pictures, tables, sound and models, to and from bytes.
//!
//! Reading has two stages. [`decode`] turns one file into a [`Document`], and does the slow work. [`assemble`] turns
//! documents into [`Inputs`], and shares their data, so files can be reordered and columns chosen again at little cost.

mod archive;
mod document;
mod inputs;
mod inspection;
mod limits;
mod matrix;
mod model_file;
mod names;
mod options;
mod picture;
mod selection;
mod signal;
mod table;

pub use archive::Archive;
pub use document::{Document, decode, decode_beside};
pub use inputs::{InputKind, Inputs, assemble};
pub use inspection::{ChannelSummary, ColumnSummary, Inspection, LeftOut, glance, inspect};
pub use limits::check_file_size;
pub use matrix::{KnownMixing, read_mixing, write_matrix_csv};
pub use model_file::{check_model, is_model, read_model, write_model};
pub use names::{UniqueNames, safe_name, stem};
pub use options::{Decimal, ReadOptions, Separator};
pub use picture::{Depth, PictureLayout, PictureWriter, write_png, write_tiff};
pub use signal::{RebuiltFile, SoundDepth, write_csv, write_npy, write_source_wav, write_sources_csv, write_wav};

use crate::model::{Error, ErrorKind};

/// Writers gather about this many bytes before they hand them over, since each call may cross into JavaScript.
const BLOCK_BYTES: usize = 1 << 18;

fn damaged(name: &str, cause: impl std::fmt::Display) -> Error {
    let cause = cause.to_string();
    let cause = cause.lines().next().unwrap_or_default().trim().trim_end_matches('.');
    ErrorKind::File.because(format!("{name} is damaged or cut short ({cause})."))
}

fn unwritten(cause: impl std::fmt::Display) -> Error {
    ErrorKind::File.because(format!("The output could not be written ({cause})."))
}

/// "1 row", "2 rows".
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
