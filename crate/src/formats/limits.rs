//! What fits in WebAssembly's 4 GB, checked before allocating.

use crate::model::{ErrorKind, MAX_PIXELS, Result};

const MAX_FILE_BYTES: u64 = 1_500_000_000;
/// What all the inputs and the work on them may take. The rest is left to fragmentation and to the outputs.
const MAX_MEMORY: u64 = 3_600_000_000;
/// A signal's sample is held as f64, again when filtered or rebuilt, and as f32 in the fit and in the sources.
const BYTES_PER_SAMPLE: u64 = 24;
/// A picture may be held twice while it is turned upright or split into planes.
const PICTURE_COPIES: u64 = 2;

/// Refuses a file that is too large to be copied into memory at all.
pub fn check_file_size(name: &str, bytes: u64) -> Result<()> {
    if bytes > MAX_FILE_BYTES {
        let (size, limit) = (bytes.div_ceil(1_000_000), MAX_FILE_BYTES / 1_000_000);
        return Err(ErrorKind::Limit.because(format!("{name} is {size} MB, and the limit for one file is {limit} MB.")));
    }
    Ok(())
}

/// The memory that is spoken for.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Budget {
    pub spent: u64,
}

impl Budget {
    pub fn spend(&mut self, name: &str, bytes: u64) -> Result<()> {
        self.spent = self.spent.saturating_add(bytes);
        if self.spent > MAX_MEMORY {
            let (need, limit) = (self.spent.div_ceil(1_000_000), MAX_MEMORY / 1_000_000);
            return Err(ErrorKind::Limit.because(format!(
                "With {name} the inputs need about {need} MB of memory, and the limit is {limit} MB: use \
                 fewer or smaller files."
            )));
        }
        Ok(())
    }

    pub fn samples(&mut self, name: &str, rows: usize, columns: usize) -> Result<()> {
        self.spend(name, (rows as u64).saturating_mul(columns as u64).saturating_mul(BYTES_PER_SAMPLE))
    }

    pub fn picture(&mut self, name: &str, width: u32, height: u32, bytes_per_pixel: usize) -> Result<()> {
        let pixels = u64::from(width) * u64::from(height);
        if pixels == 0 {
            return Err(super::damaged(name, "it has no pixels"));
        }
        if pixels > MAX_PIXELS as u64 {
            let limit = MAX_PIXELS / 1_000_000;
            return Err(ErrorKind::Limit
                .because(format!("{name} is {width} x {height} pixels, and the limit is {limit} megapixels.")));
        }
        self.spend(name, pixels * bytes_per_pixel as u64 * PICTURE_COPIES)
    }
}
