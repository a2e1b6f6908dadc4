//! WAV. Samples are held as fractions of full scale, which is exact at every depth.

use std::io::Write;

use super::encoding::{Encoding, Kind, interleave, shortest};
use super::recording::{Column, Form, Recording};
use crate::formats::limits::Budget;
use crate::formats::table::MAX_COLUMNS;
use crate::formats::{damaged, selection, unwritten};
use crate::model::{ErrorKind, Result};

const PCM: u16 = 1;
const FLOAT: u16 = 3;
const EXTENSIBLE: u16 = 0xfffe;
/// What follows the format's number in the identifier of an extensible file's format.
const GUID_TAIL: &[u8] = b"\0\0\0\0\x10\0\x80\0\0\xaa\0\x38\x9b\x71";
/// A source's peak, at -1 dB of full scale: players that resample need the headroom.
const PEAK: f64 = 0.89;
/// A source's greatest RMS, at -14 dB of full scale, so that a hum or a square wave is not deafening.
const LOUDNESS: f64 = 0.2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SoundDepth {
    U8,
    I16,
    I24,
    I32,
    F32,
    F64,
}

impl SoundDepth {
    fn encoding(self) -> Encoding {
        let (kind, bytes) = match self {
            Self::U8 => (Kind::Unsigned, 1),
            Self::I16 => (Kind::Signed, 2),
            Self::I24 => (Kind::Signed, 3),
            Self::I32 => (Kind::Signed, 4),
            Self::F32 => (Kind::Float, 4),
            Self::F64 => (Kind::Float, 8),
        };
        Encoding { kind, bytes, big_endian: false }
    }

    /// The stored value of silence, and how far from it full scale lies.
    fn levels(self) -> (f64, f64) {
        match self.encoding() {
            Encoding { kind: Kind::Float, .. } => (0.0, 1.0),
            Encoding { kind: Kind::Unsigned, .. } => (128.0, 128.0),
            Encoding { bytes, .. } => (0.0, f64::from(1_u32 << (8 * bytes - 1))),
        }
    }
}

/// The format chunk and the samples.
fn chunks(bytes: &[u8]) -> std::result::Result<(&[u8], &[u8]), &'static str> {
    let (mut rest, mut format) = (&bytes[12..], None);
    while let Some((&[a, b, c, d, size @ ..], body)) = rest.split_first_chunk::<8>() {
        let size = u32::from_le_bytes(size);
        match &[a, b, c, d] {
            b"fmt " => format = body.get(..size as usize).filter(|format| format.len() >= 16),
            b"data" => {
                // A program that writes to a pipe cannot know the size, and leaves none or the largest.
                let unknown = size == 0 || size >= 0x7fff_0000;
                let data = if unknown { Some(body) } else { body.get(..size as usize) };
                return Ok((format.ok_or("it has no format")?, data.ok_or("it is shorter than its header says")?));
            }
            _ => {}
        }
        rest = body.get(size.saturating_add(size % 2) as usize..).unwrap_or_default();
    }
    Err("it has no samples")
}

pub fn read_wav(name: &str, bytes: &[u8], budget: &mut Budget) -> Result<Recording> {
    let (format, data) = chunks(bytes).map_err(|cause| damaged(name, cause))?;
    let field = |at: usize| format.get(at..at + 2).map_or(0, |pair| u16::from_le_bytes([pair[0], pair[1]]));
    let tag = if field(0) == EXTENSIBLE { field(24) } else { field(0) };
    let (channels, stride) = (usize::from(field(2)), usize::from(field(12)));
    let rate = u32::from(field(4)) | u32::from(field(6)) << 16;
    if channels == 0 || rate == 0 || stride == 0 || stride % channels != 0 || data.len() < stride {
        return Err(damaged(name, "it has no samples, or an impossible format"));
    }
    let depth = match (tag, stride / channels) {
        (PCM, 1) => SoundDepth::U8,
        (PCM, 2) => SoundDepth::I16,
        (PCM, 3) => SoundDepth::I24,
        (PCM, 4) => SoundDepth::I32,
        (FLOAT, 4) => SoundDepth::F32,
        (FLOAT, 8) => SoundDepth::F64,
        _ => return Err(ErrorKind::Format.because(format!("{name} is a compressed WAV: save it as PCM or float."))),
    };
    if channels > MAX_COLUMNS {
        return Err(selection::too_many(channels));
    }
    let (rows, (silence, full_scale)) = (data.len() / stride, depth.levels());
    budget.samples(name, rows, channels)?;
    let column = |mut values: Vec<f64>| {
        values.iter_mut().for_each(|value| *value = (*value - silence) * full_scale.recip());
        Column::bare(values)
    };
    let columns = depth.encoding().split(data, channels).into_iter().map(column).collect();
    Ok(Recording::new(columns, rows, Some(rate.into()), Form::Sound(depth), Vec::new()))
}

/// Writes fractions of full scale. At whole-number depths, values beyond it are clipped and gaps are silent.
pub fn write_wav(mut out: impl Write, channels: &[&[f64]], rate: f64, depth: SoundDepth) -> Result<()> {
    write_scaled(&mut out, channels, rate, depth, 1.0)
}

/// Writes one source in 16 bits, as loud as is comfortable and never clipped.
pub fn write_source_wav(mut out: impl Write, source: &[f32], rate: f64) -> Result<()> {
    let sizes = source.iter().filter(|value| value.is_finite()).map(|value| f64::from(value.abs()));
    let (peak, energy) =
        sizes.fold((0.0, 0.0), |(peak, energy), size| (if size > peak { size } else { peak }, energy + size * size));
    let gain = if peak > 0.0 { (PEAK / peak).min(LOUDNESS / (energy / source.len() as f64).sqrt()) } else { 1.0 };
    write_scaled(&mut out, &[source], rate, SoundDepth::I16, gain)
}

fn write_scaled<T: Copy + Into<f64>>(
    out: &mut dyn Write,
    channels: &[&[T]],
    rate: f64,
    depth: SoundDepth,
    gain: f64,
) -> Result<()> {
    let (bytes, (silence, full_scale)) = (depth.encoding().bytes, depth.levels());
    let size = shortest(channels) as u64 * (channels.len() * bytes) as u64;
    out.write_all(&header(channels.len(), rate, depth, size)?).map_err(unwritten)?;
    interleave(out, channels, bytes, |value| match (depth, value.into() * gain) {
        (SoundDepth::F32, value) => (value as f32).to_bits().into(),
        (SoundDepth::F64, value) => value.to_bits(),
        (_, value) => {
            ((value * full_scale).round_ties_even().clamp(-full_scale, full_scale - 1.0) as i64 + silence as i64) as u64
        }
    })?;
    // Chunks are padded to an even length.
    out.write_all(&[0][..(size % 2) as usize]).map_err(unwritten)
}

fn header(channels: usize, rate: f64, depth: SoundDepth, size: u64) -> Result<Vec<u8>> {
    let Encoding { kind, bytes, .. } = depth.encoding();
    let (tag, extensible) = (if kind == Kind::Float { FLOAT } else { PCM }, channels > 2);
    let (rate, stride, bits) = ((rate.round() as u32).max(1), (channels * bytes) as u16, 8 * bytes as u16);
    let mut format = [if extensible { EXTENSIBLE } else { tag }, channels as u16].map(u16::to_le_bytes).concat();
    format.extend([rate, rate.saturating_mul(stride.into())].map(u32::to_le_bytes).concat());
    format.extend([stride, bits].map(u16::to_le_bytes).concat());
    if extensible {
        // The size of the extension, the bits in use, and a mask that assigns no loudspeakers.
        format.extend([22, bits, 0, 0, tag].map(u16::to_le_bytes).concat());
        format.extend(GUID_TAIL);
    } else if tag == FLOAT {
        format.extend([0, 0]);
    }
    let total = u32::try_from(20 + format.len() as u64 + size + size % 2)
        .map_err(|_| ErrorKind::Limit.because("The WAV would be larger than its limit of 4 GB."))?;
    let [total, format_size, size] = [total, format.len() as u32, size as u32].map(u32::to_le_bytes);
    Ok([&b"RIFF"[..], &total, b"WAVEfmt ", &format_size, &format, b"data", &size].concat())
}
