//! NumPy's `.npy`: a Python dictionary that describes an array, then its bytes.

use std::io::Write;
use std::sync::Arc;

use super::encoding::{Encoding, Kind, interleave, shortest};
use super::recording::{Column, Form, Recording};
use crate::formats::limits::Budget;
use crate::formats::table::MAX_COLUMNS;
use crate::formats::{damaged, selection, unwritten};
use crate::model::{ErrorKind, Result};

/// NumPy pads its header so that the data begin at a multiple of this.
const ALIGNMENT: usize = 64;

/// The longer axis is taken as time.
pub fn read_npy(name: &str, bytes: &[u8], budget: &mut Budget) -> Result<Recording> {
    let (header, data) = split_header(bytes).ok_or_else(|| damaged(name, "its header is incomplete"))?;
    let field = |key: &str| Some(header.split_once(key)?.1.split_once(':')?.1.trim_start());
    let unreadable = || damaged(name, "its header cannot be read");
    let unsuited = |what: &str| {
        ErrorKind::Format
            .because(format!("{name} holds {what}: save a 2-D array of real numbers, or pictures as TIFF."))
    };
    let encoding = encoding(field("descr").ok_or_else(unreadable)?).ok_or_else(|| unsuited("no plain real numbers"))?;
    let fortran_order = field("fortran_order").ok_or_else(unreadable)?.starts_with("True");
    let shape = field("shape").and_then(|text| text.strip_prefix('(')?.split_once(')')).ok_or_else(unreadable)?.0;
    let sizes = shape.split(',').map(|size| size.trim().trim_end_matches('L')).filter(|size| !size.is_empty());
    let mut sizes: Vec<u64> = sizes.map(|size| size.parse().ok()).collect::<Option<_>>().ok_or_else(unreadable)?;
    sizes.retain(|&size| size != 1);
    let [height, width] = match sizes[..] {
        _ if sizes.contains(&0) => return Err(ErrorKind::File.because(format!("{name} holds an empty array."))),
        [length] => [length, 1],
        [height, width] => [height, width],
        _ => return Err(unsuited(&format!("an array of {} dimensions", sizes.len()))),
    }
    .map(|size| usize::try_from(size).unwrap_or(usize::MAX));
    let (channels, rows, channels_in_rows) = (height.min(width), height.max(width), height < width);
    if channels > MAX_COLUMNS {
        return Err(selection::too_many(channels));
    }
    budget.samples(name, rows, channels)?;
    let data = data.get(..rows * channels * encoding.bytes).ok_or_else(|| damaged(name, "it has too few values"))?;
    let columns = match channels_in_rows == fortran_order {
        true => encoding.split(data, channels),
        false => data.chunks_exact(rows * encoding.bytes).flat_map(|channel| encoding.split(channel, 1)).collect(),
    };
    Ok(recording(columns, rows, channels_in_rows))
}

fn recording(columns: Vec<Vec<f64>>, rows: usize, channels_in_rows: bool) -> Recording {
    let columns = columns.into_iter().map(Column::bare).collect();
    Recording::new(columns, rows, None, Form::Array { channels_in_rows }, Vec::new())
}

fn split_header(bytes: &[u8]) -> Option<(&str, &[u8])> {
    let (length, rest) = match bytes.get(6..)? {
        [1, _, a, b, rest @ ..] => ([*a, *b, 0, 0], rest),
        [2 | 3, _, a, b, c, d, rest @ ..] => ([*a, *b, *c, *d], rest),
        _ => return None,
    };
    let (header, data) = rest.split_at_checked(u32::from_le_bytes(length) as usize)?;
    Some((str::from_utf8(header).ok()?, data))
}

/// Reads a type such as `'<f8'`.
fn encoding(descr: &str) -> Option<Encoding> {
    let [b'\'' | b'"', order, kind, size, b'\'' | b'"', ..] = *descr.as_bytes() else { return None };
    let kind = match (kind, size) {
        (b'f', b'2' | b'4' | b'8') => Kind::Float,
        (b'i', b'1' | b'2' | b'4' | b'8') => Kind::Signed,
        (b'u' | b'b', b'1' | b'2' | b'4' | b'8') => Kind::Unsigned,
        _ => return None,
    };
    Some(Encoding { kind, bytes: usize::from(size - b'0'), big_endian: order == b'>' })
}

/// The array with its channels along the axis that the user asked for.
pub(super) fn oriented(array: &Arc<Recording>, wanted: Option<bool>) -> Result<Arc<Recording>> {
    match (&array.form, wanted) {
        (&Form::Array { channels_in_rows }, Some(wanted)) if wanted != channels_in_rows && array.columns.len() > 1 => {
            if array.rows > MAX_COLUMNS {
                return Err(selection::too_many(array.rows));
            }
            let across = |row| array.columns.iter().filter_map(Column::numbers).map(|values| values[row]).collect();
            Ok(Arc::new(recording((0..array.rows).map(across).collect(), array.columns.len(), wanted)))
        }
        _ => Ok(array.clone()),
    }
}

/// Writes `f32` or `f64` columns as an array of shape (samples, channels).
pub fn write_npy<T: Copy + Into<f64>>(mut out: impl Write, columns: &[&[T]]) -> Result<()> {
    write_array(&mut out, columns, false)
}

pub(super) fn write_array<T: Copy + Into<f64>>(out: &mut dyn Write, columns: &[&[T]], in_rows: bool) -> Result<()> {
    let (rows, channels, bytes) = (shortest(columns), columns.len(), size_of::<T>().max(4));
    let shape = if in_rows { format!("({channels}, {rows})") } else { format!("({rows}, {channels})") };
    let mut header = b"\x93NUMPY\x01\x00\x00\x00".to_vec();
    header.extend(format!("{{'descr': '<f{bytes}', 'fortran_order': False, 'shape': {shape}, }}").bytes());
    header.resize((header.len() + 1).next_multiple_of(ALIGNMENT) - 1, b' ');
    header.push(b'\n');
    let length = header.len() as u16 - 10;
    header[8..10].copy_from_slice(&length.to_le_bytes());
    out.write_all(&header).map_err(unwritten)?;
    let word = |value: T| if bytes == 4 { (value.into() as f32).to_bits().into() } else { value.into().to_bits() };
    let mut groups = columns.chunks(if in_rows { 1 } else { channels.max(1) });
    groups.try_for_each(|group| interleave(out, group, bytes, word))
}
