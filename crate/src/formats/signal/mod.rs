//! Channels of numbers, from tables, arrays and sound, and back.

mod encoding;
mod npy;
mod outputs;
mod recording;
mod roles;
mod sheet;
mod timing;
mod wav;

pub(super) use npy::read_npy;
pub use npy::write_npy;
pub use outputs::{RebuiltFile, write_csv, write_sources_csv};
pub(super) use recording::{Column, Form, Recording, Values};
pub(super) use sheet::Sheet;
pub(super) use wav::read_wav;
pub use wav::{SoundDepth, write_source_wav, write_wav};
