//! Interleaved binary samples, as `.npy` and WAV store them.

use std::io::Write;

use crate::formats::{BLOCK_BYTES, unwritten};
use crate::model::Result;

/// Rows taken at a time, so that their bytes stay in the cache while each channel picks out its own.
const ROWS_AT_A_TIME: usize = 2048;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Signed,
    Unsigned,
    Float,
}

#[derive(Clone, Copy, Debug)]
pub struct Encoding {
    pub kind: Kind,
    /// From 1 to 8. Floats have 2, 4 or 8.
    pub bytes: usize,
    pub big_endian: bool,
}

impl Encoding {
    /// Splits whole rows of `channels` samples.
    pub fn split(self, data: &[u8], channels: usize) -> Vec<Vec<f64>> {
        let stride = channels * self.bytes;
        let rows = data.len() / stride;
        let mut columns: Vec<_> = (0..channels).map(|_| Vec::with_capacity(rows)).collect();
        let mut words = Vec::new();
        for first in (0..rows).step_by(ROWS_AT_A_TIME) {
            for (channel, column) in columns.iter_mut().enumerate() {
                let starts = (first..rows.min(first + ROWS_AT_A_TIME)).map(|row| row * stride + channel * self.bytes);
                words.clear();
                words.extend(starts.map(|at| self.word(&data[at..])));
                self.convert(&words, column);
            }
        }
        columns
    }

    /// The sample that `data` begins with, in the top bits of a word.
    #[inline(always)]
    fn word(self, data: &[u8]) -> u64 {
        let padded = || std::array::from_fn(|index| data.get(index).copied().unwrap_or(0));
        let bytes = data.first_chunk().copied().unwrap_or_else(padded);
        if self.big_endian { u64::from_be_bytes(bytes) } else { u64::from_le_bytes(bytes) << (64 - 8 * self.bytes) }
    }

    fn convert(self, words: &[u64], column: &mut Vec<f64>) {
        let (words, spare) = (words.iter(), 64 - 8 * self.bytes);
        match (self.kind, self.bytes) {
            (Kind::Signed, _) => column.extend(words.map(|&word| (word as i64 >> spare) as f64)),
            (Kind::Unsigned, _) => column.extend(words.map(|&word| (word >> spare) as f64)),
            (Kind::Float, 2) => column.extend(words.map(|&word| half::f16::from_bits((word >> 48) as u16).to_f64())),
            (Kind::Float, 4) => column.extend(words.map(|&word| f64::from(f32::from_bits((word >> 32) as u32)))),
            (Kind::Float, _) => column.extend(words.map(|&word| f64::from_bits(word))),
        }
    }
}

/// Writes the columns row by row, each sample as the low `bytes` of its word, little-endian.
pub fn interleave<T: Copy>(out: &mut dyn Write, columns: &[&[T]], bytes: usize, word: impl Fn(T) -> u64) -> Result<()> {
    let (rows, stride) = (shortest(columns), (columns.len() * bytes).max(1));
    let block_rows = BLOCK_BYTES.div_ceil(stride);
    // Whole words are stored, each overwriting the spare bytes of the one before.
    let mut block = vec![0; block_rows.min(rows) * stride + 8];
    for first in (0..rows).step_by(block_rows) {
        let mut at = 0;
        for row in first..rows.min(first + block_rows) {
            for column in columns {
                block[at..at + 8].copy_from_slice(&word(column[row]).to_le_bytes());
                at += bytes;
            }
        }
        out.write_all(&block[..at]).map_err(unwritten)?;
    }
    Ok(())
}

pub fn shortest<T>(columns: &[&[T]]) -> usize {
    columns.iter().map(|column| column.len()).min().unwrap_or(0)
}
