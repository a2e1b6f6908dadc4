use std::io::{BufWriter, Write};

use zip::write::{SimpleFileOptions, StreamWriter};
use zip::{CompressionMethod, ZipWriter};

use super::{BLOCK_BYTES, unwritten};
use crate::model::Result;

/// A ZIP file, written as it goes. Nothing is compressed: most of the bytes are PNG, which is compressed already.
pub struct Archive<W: Write> {
    zip: ZipWriter<StreamWriter<BufWriter<W>>>,
}

impl<W: Write> Archive<W> {
    pub fn new(out: W) -> Self {
        Self { zip: ZipWriter::new_stream(BufWriter::with_capacity(BLOCK_BYTES, out)) }
    }

    /// Starts the next file, and returns where to write it.
    pub fn file(&mut self, name: &str) -> Result<&mut dyn Write> {
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        self.zip.start_file(name, options).map_err(unwritten)?;
        Ok(&mut self.zip)
    }

    pub fn finish(self) -> Result<()> {
        self.zip.finish().map_err(unwritten)?.flush().map_err(unwritten)
    }
}
