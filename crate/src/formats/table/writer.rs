//! CSV with commas and decimal points, in which text stays text when a spreadsheet opens it.

use std::io::Write;

use super::digits::{NUMBER_BYTES, Precision};
use super::{cell, number};
use crate::formats::{BLOCK_BYTES, Decimal, unwritten};
use crate::model::Result;

pub struct CsvWriter<'a> {
    out: &'a mut dyn Write,
    /// Filled up to `used`, so that numbers can be written in place. Every cell is followed by a comma.
    block: Vec<u8>,
    used: usize,
    row_start: usize,
}

impl<'a> CsvWriter<'a> {
    pub fn new(out: &'a mut dyn Write) -> Self {
        Self { out, block: Vec::new(), used: 0, row_start: 0 }
    }

    #[inline(always)]
    fn room(&mut self, bytes: usize) -> &mut [u8] {
        if self.block.len() < self.used + bytes {
            self.block.resize(2 * (self.used + bytes), 0);
        }
        &mut self.block[self.used..][..bytes]
    }

    fn raw(&mut self, cell: &[u8]) {
        let room = self.room(cell.len() + 1);
        room[..cell.len()].copy_from_slice(cell);
        room[cell.len()] = b',';
        self.used += cell.len() + 1;
    }

    pub fn header<'n>(&mut self, names: impl Iterator<Item = &'n str>) -> Result<()> {
        names.for_each(|name| self.text(name));
        self.end_row()
    }

    pub fn text(&mut self, text: &str) {
        let runs = cell::is_formula(text) && number::whole_cell(text.as_bytes(), Decimal::Point).is_none();
        let guard = if runs { "'" } else { "" };
        // Spreadsheets in many countries split at semicolons, which would start a new, unguarded cell.
        if text.contains([',', ';', '\t', '"', '\n', '\r']) || text.starts_with(['#', '%', '/']) {
            self.raw(format!("\"{guard}{}\"", text.replace('"', "\"\"")).as_bytes());
        } else {
            self.raw(format!("{guard}{text}").as_bytes());
        }
    }

    /// A cell of another table, as it was typed. Only a decimal comma changes, to agree with the other columns.
    pub fn typed(&mut self, cell: &[u8], decimal: Decimal) {
        let plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"+-.:/ ".contains(byte);
        let digit_first = cell.first().is_some_and(u8::is_ascii_digit);
        if decimal == Decimal::Comma && number::whole_cell(cell, decimal).is_some() {
            let kept = cell.iter().filter(|byte| !b". ".contains(byte));
            let respelled: Vec<_> = kept.map(|&byte| if byte == b',' { b'.' } else { byte }).collect();
            self.text(&cell::text(&respelled));
        } else if cell.iter().all(plain) && (digit_first || number::whole_cell(cell, decimal).is_some()) {
            self.raw(cell);
        } else {
            self.text(&cell::text(cell));
        }
    }

    /// The fewest digits that read back as the same number. NaN is an empty cell.
    pub fn exact(&mut self, value: f64) {
        let mut buffer = zmij::Buffer::new();
        let text = if value.is_finite() { buffer.format_finite(value) } else { "" };
        self.raw(text.strip_suffix(".0").unwrap_or(text).as_bytes());
    }

    /// One row of several columns. Not inlined, since browsers switch to optimised WebAssembly only between calls.
    #[inline(never)]
    pub fn rounded(&mut self, columns: &[(&[f32], Precision)], row: usize) {
        let room = self.room(columns.len() * NUMBER_BYTES);
        let mut at = 0;
        for (values, precision) in columns {
            let Some(out) = room[at..].first_chunk_mut() else { break };
            at += precision.write(values[row], out);
            room[at] = b',';
            at += 1;
        }
        self.used += at;
    }

    #[inline(always)]
    pub fn end_row(&mut self) -> Result<()> {
        // A row of one empty cell would be a blank line, which readers skip.
        if self.used <= self.row_start + 1 {
            self.used = self.row_start;
            self.raw(b"\"\"");
        }
        self.block[self.used - 1] = b'\n';
        if self.used >= BLOCK_BYTES {
            self.out.write_all(&self.block[..self.used]).map_err(unwritten)?;
            self.used = 0;
        }
        self.row_start = self.used;
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        self.out.write_all(&self.block[..self.used]).map_err(unwritten)
    }
}
