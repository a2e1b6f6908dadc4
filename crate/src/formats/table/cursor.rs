//! Walks the rows and cells of a text. General CSV readers do not split aligned columns, and copy each cell before it
//! can be parsed, which would halve the speed.

use memchr::{memchr, memchr_iter, memchr2};

use super::number;
use crate::formats::Separator;

/// A quote that is not closed within this many bytes is an ordinary character, so it cannot swallow the table.
const MAX_QUOTED_BYTES: usize = 4096;

#[derive(Clone)]
pub struct Cursor<'a> {
    text: &'a [u8],
    pub at: usize,
    separator: u8,
    /// Whether the current row has another cell.
    pub in_row: bool,
}

impl<'a> Cursor<'a> {
    /// Stands at the first cell of the row that begins at `at`.
    pub fn new(text: &'a [u8], at: usize, separator: Separator) -> Self {
        Self { text, at, separator: separator.byte(), in_row: true }
    }

    /// The end of the text reads as the end of a line.
    #[inline(always)]
    fn peek(&self, at: usize) -> u8 {
        self.text.get(at).copied().unwrap_or(b'\n')
    }

    #[inline(always)]
    fn past_padding(&self, mut at: usize) -> usize {
        while self.peek(at) == b' ' || (self.peek(at) == b'\t' && self.separator != b'\t') {
            at += 1;
        }
        at
    }

    /// From the start or the end of a line, moves to the next one that is neither blank nor a comment.
    #[inline(always)]
    pub fn next_row(&mut self) -> bool {
        while self.at < self.text.len() {
            let first = self.past_padding(self.at);
            match self.peek(first) {
                b'\n' | b'\r' => self.at = first + 1,
                b'#' | b'%' | b'/' if comment(&self.text[first..]).is_some() => self.at = line_end(self.text, first),
                _ => {
                    self.in_row = true;
                    return true;
                }
            }
        }
        false
    }

    /// Steps over what ends a cell at `end`. Stays put if the cell does not end there.
    #[inline(always)]
    fn close(&mut self, end: usize) -> bool {
        if self.peek(end) == self.separator && self.separator != b' ' {
            self.at = end + 1;
            return true;
        }
        let next = self.past_padding(end);
        match self.peek(next) {
            b'\n' | b'\r' => (self.at, self.in_row) = (next, false),
            b'#' if next > end && (self.separator != b' ' || self.peek(next + 1) == b' ') => {
                (self.at, self.in_row) = (line_end(self.text, next), false);
            }
            byte if byte == self.separator => self.at = next + 1,
            _ if self.separator == b' ' && next > end => self.at = next,
            _ => return false,
        }
        true
    }

    /// Takes the next cell if it is a short number with no padding. Nearly every byte of a large table passes here.
    #[inline(always)]
    pub fn bare_number(&mut self, decimal_mark: u8) -> Option<f64> {
        let window = self.text.get(self.at..)?.first_chunk()?;
        let (value, length) = number::short(window, decimal_mark)?;
        match window[length] {
            b'\n' | b'\r' => (self.at, self.in_row) = (self.at + length, false),
            byte if byte == self.separator && byte != b' ' => self.at += length + 1,
            _ => return None,
        }
        Some(value)
    }

    /// Takes the next cell if it is a plain number.
    #[inline(always)]
    pub fn number(&mut self, decimal_mark: u8) -> Option<f64> {
        let start = self.past_padding(self.at);
        let (value, length) = number::plain(self.text.get(start..)?, decimal_mark)?;
        self.close(start + length).then_some(value)
    }

    /// Takes the next cell, without its padding or its outer quotes.
    pub fn cell(&mut self) -> Option<&'a [u8]> {
        if !self.in_row {
            return None;
        }
        let start = self.past_padding(self.at).min(self.text.len());
        if let Some(end) = self.closing_quote(start)
            && self.close(end + 1)
        {
            return Some(self.text[start + 1..end].trim_ascii());
        }
        let numeric = matches!(self.peek(start), b'0'..=b'9' | b'-' | b'+');
        let mut end = start;
        loop {
            let byte = self.peek(end);
            let padded =
                matches!(byte, b' ' | b'\t') && (self.separator == b' ' || (numeric && self.peek(end + 1) == b'#'));
            if (padded || byte == self.separator || byte == b'\n' || byte == b'\r') && self.close(end) {
                return Some(self.text[start..end].trim_ascii());
            }
            end += 1;
        }
    }

    fn closing_quote(&self, start: usize) -> Option<usize> {
        if self.peek(start) != b'"' {
            return None;
        }
        let text = &self.text[..self.text.len().min(start + MAX_QUOTED_BYTES)];
        let mut at = start + 1;
        loop {
            at += memchr(b'"', text.get(at..)?)?;
            if self.peek(at + 1) != b'"' {
                return Some(at);
            }
            at += 2;
        }
    }

    /// Takes the rest of the row.
    pub fn cells(&mut self) -> impl Iterator<Item = &'a [u8]> {
        std::iter::from_fn(|| self.cell())
    }
}

/// What follows the marker, if this line is a comment. A spreadsheet's `#N/A` is a cell.
pub fn comment(line: &[u8]) -> Option<&[u8]> {
    let errors: [&[u8]; 7] = [b"N/A", b"DIV/0", b"VALUE!", b"REF!", b"NAME?", b"NUM!", b"NULL!"];
    match line {
        [b'#', rest @ ..] if errors.iter().any(|error| rest.starts_with(error)) => None,
        [b'#' | b'%', rest @ ..] | [b'/', b'/', rest @ ..] => Some(rest),
        _ => None,
    }
}

pub fn line_end(text: &[u8], at: usize) -> usize {
    memchr2(b'\n', b'\r', &text[at..]).map_or(text.len(), |length| at + length)
}

/// Where the last line that is not blank begins.
pub fn last_line_start(text: &[u8]) -> usize {
    memchr::memrchr2(b'\n', b'\r', text.trim_ascii_end()).map_or(0, |end| end + 1)
}

/// How many lines `text` touches, whichever way they end.
pub fn count_lines(text: &[u8]) -> usize {
    let (feeds, returns) = (memchr_iter(b'\n', text), memchr_iter(b'\r', text));
    1 + feeds.count() + returns.filter(|&at| text.get(at + 1) != Some(&b'\n')).count()
}
