//! The samples of one TIFF page, interleaved, whatever their type, packing and compression.

use std::io::Cursor;

use tiff::decoder::{ChunkType, Decoder, DecodingResult, Limits};
use tiff::tags::Tag;
use tiff::{TiffError, TiffResult};

use super::jpeg::decode_jpeg;
use super::raster::map_pixels;
use crate::formats::damaged;
use crate::formats::limits::Budget;
use crate::model::{Error, ErrorKind, MAX_PIXELS, Pixels, Result};

pub type Tiff<'a> = Decoder<Cursor<&'a [u8]>>;

const JPEG_COMPRESSION: u32 = 7;
const SEPARATE_PLANES: u32 = 2;

pub fn refusal(name: &str, error: TiffError) -> Error {
    match error {
        TiffError::UnsupportedError(cause) => unsupported(name, cause),
        other => damaged(name, other),
    }
}

pub fn unsupported(name: &str, cause: impl std::fmt::Display) -> Error {
    ErrorKind::Format.because(format!(
        "{name} is a kind of TIFF that cannot be read here ({cause}): save it as grey or RGB, with LZW, ZIP \
         or no compression."
    ))
}

pub fn number(tiff: &mut Tiff, tag: Tag) -> Option<u32> {
    tiff.find_tag_unsigned(tag).ok().flatten()
}

/// How a page is stored.
#[derive(Clone, Copy)]
pub struct Storage {
    pub width: usize,
    pub height: usize,
    pub bands: usize,
    pub bits: u8,
    /// Whether the bands follow one another, rather than being interleaved.
    pub separate: bool,
    pub jpeg: bool,
}

impl Storage {
    pub fn of(tiff: &mut Tiff) -> TiffResult<Self> {
        let ((width, height), colour) = (tiff.dimensions()?, tiff.colortype()?);
        let bands = usize::from(colour.num_samples());
        Ok(Self {
            width: width as usize,
            height: height as usize,
            bands,
            bits: colour.bit_depth(),
            separate: bands > 1 && number(tiff, Tag::PlanarConfiguration) == Some(SEPARATE_PLANES),
            jpeg: number(tiff, Tag::Compression) == Some(JPEG_COMPRESSION),
        })
    }
}

/// Samples of fewer than eight bits are stretched to the range of a byte, unless they are `indices`.
pub fn read(name: &str, tiff: &mut Tiff, storage: Storage, indices: bool) -> Result<Pixels> {
    let Storage { width, height, bands, bits, separate, jpeg } = storage;
    if !matches!((bits, bands), (8 | 16 | 32 | 64, _) | (1 | 2 | 4, 1)) {
        return Err(unsupported(name, format!("{bits} bits a sample")));
    }
    if number(tiff, Tag::SamplesPerPixel).unwrap_or(1) as usize != bands {
        return Err(unsupported(name, "extra channels"));
    }
    let (across, down) = tiff.chunk_dimensions();
    let tiled = tiff.get_chunk_type() == ChunkType::Tile;
    if tiled && u64::from(across) * u64::from(down) * bands as u64 > MAX_PIXELS as u64 {
        return Err(damaged(name, "its tiles are impossibly large"));
    }
    let fail = |error| refusal(name, error);
    let mut samples = DecodingResult::U8(Vec::new());
    // The size of the page has been checked already. The crate's own limit stays in force for tags.
    samples.resize_to(&tiff.image_buffer_layout().map_err(fail)?, &Limits::unlimited()).map_err(fail)?;
    match samples.as_buffer(0).as_bytes_mut() {
        // The crate overruns its buffer on tiles in separate planes, and would bring a second JPEG decoder.
        bytes if bits >= 8 && (jpeg || (separate && tiled)) => read_chunks(name, tiff, storage, bytes)?,
        bytes => tiff.read_image_bytes(bytes).map_err(fail)?,
    }
    let mut pixels = to_pixels(samples);
    if let (Pixels::U8(packed), ..8) = (&pixels, bits) {
        pixels = Pixels::U8(unpack(packed, width, bits, if indices { 1 } else { u8::MAX / ((1 << bits) - 1) }));
    }
    Ok(map_pixels!(pixels, values => match values.len() == width * height * bands {
        true if separate => interleave(&values, width * height, bands),
        true => values,
        false => return Err(damaged(name, "a page is incomplete")),
    }))
}

/// Fills `out` with the page's strips or tiles, one at a time.
fn read_chunks(name: &str, tiff: &mut Tiff, storage: Storage, out: &mut [u8]) -> Result<()> {
    let Storage { width, height, bands, bits, separate, jpeg } = storage;
    let fail = |error| refusal(name, error);
    let (planes, pixel_bytes) = if separate { (bands, 1) } else { (1, bands) };
    let pixel_bytes = pixel_bytes * usize::from(bits / 8);
    let (chunk_width, chunk_height) = tiff.chunk_dimensions();
    let (chunk_width, chunk_height) = (chunk_width.max(1) as usize, chunk_height.max(1) as usize);
    let (across, down) = (width.div_ceil(chunk_width), height.div_ceil(chunk_height));
    let misfit = || damaged(name, "its strips or tiles do not fit together");
    let streams = if jpeg { Some(JpegStreams::of(tiff).map_err(fail)?) } else { None };
    let listed = tiff.tile_count().or_else(|_| tiff.strip_count()).map_err(fail)?;
    for index in 0..planes * across * down {
        let (plane, left, top) =
            (index / (across * down), index % across * chunk_width, index / across % down * chunk_height);
        let (used_width, used_height) = (chunk_width.min(width - left), chunk_height.min(height - top));
        let (mut chunk, stride) = match &streams {
            Some(streams) => {
                let stream = streams.stream(tiff.inner().get_ref(), index).ok_or_else(misfit)?;
                let (picture, _) = decode_jpeg(name, &stream, &mut Budget::default())?;
                match picture.pixels {
                    Pixels::U8(values) if picture.planes == pixel_bytes => (DecodingResult::U8(values), picture.width),
                    _ => return Err(unsupported(name, "JPEG compression of these bands")),
                }
            }
            None if index < listed as usize => (tiff.read_chunk(index as u32).map_err(fail)?, used_width),
            None => return Err(misfit()),
        };
        let chunk = chunk.as_buffer(0);
        for y in 0..used_height {
            let (from, to) = (y * stride * pixel_bytes, ((plane * height + top + y) * width + left) * pixel_bytes);
            let row = chunk.as_bytes().get(from..from + used_width * pixel_bytes).ok_or_else(misfit)?;
            out.get_mut(to..to + row.len()).ok_or_else(misfit)?.copy_from_slice(row);
        }
    }
    Ok(())
}

/// Each strip or tile is a JPEG file, but for the tables that they share.
struct JpegStreams {
    tables: Vec<u8>,
    offsets: Vec<u32>,
    sizes: Vec<u32>,
}

impl JpegStreams {
    fn of(tiff: &mut Tiff) -> TiffResult<Self> {
        let (offsets, sizes) = match tiff.get_chunk_type() {
            ChunkType::Strip => (Tag::StripOffsets, Tag::StripByteCounts),
            ChunkType::Tile => (Tag::TileOffsets, Tag::TileByteCounts),
        };
        let tables = tiff.get_tag_u8_vec(Tag::JPEGTables).unwrap_or_default();
        Ok(Self { tables, offsets: tiff.get_tag_u32_vec(offsets)?, sizes: tiff.get_tag_u32_vec(sizes)? })
    }

    fn stream(&self, file: &[u8], index: usize) -> Option<Vec<u8>> {
        let own = file.get(*self.offsets.get(index)? as usize..)?.get(..*self.sizes.get(index)? as usize)?;
        // The tables lose their end marker, and the chunk its start marker.
        match self.tables.split_last_chunk::<2>() {
            Some((tables, _)) => Some([tables, own.get(2..)?].concat()),
            None => Some(own.to_vec()),
        }
    }
}

fn to_pixels(samples: DecodingResult) -> Pixels {
    fn floats<T>(values: Vec<T>, convert: impl Fn(T) -> f32) -> Pixels {
        Pixels::F32(values.into_iter().map(convert).collect())
    }
    match samples {
        DecodingResult::U8(values) => Pixels::U8(values),
        DecodingResult::U16(values) => Pixels::U16(values),
        DecodingResult::I8(values) => Pixels::I16(values.into_iter().map(i16::from).collect()),
        DecodingResult::I16(values) => Pixels::I16(values),
        DecodingResult::F32(values) => Pixels::F32(values),
        DecodingResult::F16(values) => floats(values, f32::from),
        DecodingResult::F64(values) => floats(values, |value| value as f32),
        DecodingResult::U32(values) => floats(values, |value| value as f32),
        DecodingResult::I32(values) => floats(values, |value| value as f32),
        DecodingResult::U64(values) => floats(values, |value| value as f32),
        DecodingResult::I64(values) => floats(values, |value| value as f32),
    }
}

fn unpack(packed: &[u8], width: usize, bits: u8, gain: u8) -> Vec<u8> {
    let step = usize::from(bits);
    let sample = move |row: &[u8], x: usize| (row[x * step / 8] << (x * step % 8) >> (8 - bits)) * gain;
    packed.chunks_exact((width * step).div_ceil(8)).flat_map(|row| (0..width).map(move |x| sample(row, x))).collect()
}

fn interleave<T: Copy + Default>(planes: &[T], count: usize, bands: usize) -> Vec<T> {
    let mut values = vec![T::default(); count * bands];
    for (index, plane) in planes.chunks_exact(count).take(bands).enumerate() {
        values.chunks_exact_mut(bands).zip(plane).for_each(|(pixel, &value)| pixel[index] = value);
    }
    values
}
