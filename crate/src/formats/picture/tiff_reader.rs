//! TIFF: every sample type, palettes, separate planes, and stacks.

use std::io::Cursor;
use std::sync::Arc;

use tiff::decoder::ifd::Value;
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::Tag;
use tiff::{ColorType, TiffError, TiffResult};

use super::axes::{Description, describe};
use super::codecs::grey_if_neutral;
use super::raster::{band, map_pixels, picture, upright};
use super::tiff_directory::{expose_palettes, is_camera_raw};
use super::{METRES_PER_INCH, Stack};
use crate::formats::document::camera_raw;
use crate::formats::limits::Budget;
use crate::formats::{counted, damaged, selection};
use crate::model::{Error, ErrorKind, MAX_CHANNELS, Observer, Picture, PictureMeta, Pixels, Result, Stage};

type Tiff<'a> = Decoder<Cursor<&'a [u8]>>;

const JPEG_COMPRESSION: u32 = 7;
const SEPARATE_PLANES: u32 = 2;

pub fn read_tiff(name: &str, mut bytes: Vec<u8>, budget: &mut Budget, observer: &mut dyn Observer) -> Result<Stack> {
    if is_camera_raw(&bytes) {
        return Err(camera_raw(name));
    }
    let fail = |error| refusal(name, error);
    let palettes = expose_palettes(&mut bytes);
    let mut limits = Limits::default();
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (1 << 28, bytes.len().max(1 << 20));
    limits.ifd_value_size = bytes.len();
    let mut tiff = Decoder::new(Cursor::new(&bytes[..])).map_err(fail)?.with_limits(limits.clone());
    let text = match tiff.find_tag(Tag::ImageDescription) {
        Ok(Some(Value::Ascii(text))) => text,
        _ => String::new(),
    };
    let bands = number(&mut tiff, Tag::SamplesPerPixel).unwrap_or(1).max(1) as usize;
    let mut pages = survey(name, &mut tiff, budget, |page| palettes.contains(&page))?;
    let description = describe(&text, pages.len(), bands).map_err(|cause| damaged(name, cause))?;
    let mut notes = Vec::new();
    if let Some(axes) = description.axes.as_ref().filter(|axes| axes.pages() < pages.len()) {
        notes.push(format!("Only the first series of {name} was read: {}.", counted(axes.pages(), "page")));
        pages.truncate(axes.pages());
    }
    let mut decoded = Vec::new();
    for (done, &page) in pages.iter().enumerate() {
        tiff.seek_to_image(page).map_err(fail)?;
        // To ImageJ a palette is only a way to show the measured values.
        let palette = palettes.contains(&page) && !text.starts_with("ImageJ=");
        decoded.push(read_page(name, &mut tiff, palette, &text, &description)?);
        observer.progress(Stage::Reading, (done + 1) as f32 / pages.len() as f32);
    }
    let stack = arrange(decoded, description).ok_or_else(|| damaged(name, "its pages do not form a stack"))?;
    Ok(Stack { notes, ..stack })
}

fn refusal(name: &str, error: TiffError) -> Error {
    match error {
        TiffError::UnsupportedError(cause) => unsupported(name, cause),
        other => damaged(name, other),
    }
}

fn unsupported(name: &str, cause: impl std::fmt::Display) -> Error {
    ErrorKind::Format.because(format!(
        "{name} is a kind of TIFF that cannot be read here ({cause}): save it as grey or RGB, with LZW, ZIP or no compression."
    ))
}

fn number(tiff: &mut Tiff, tag: Tag) -> Option<u32> {
    tiff.find_tag_unsigned(tag).ok().flatten()
}

/// Lists the pages that are not thumbnails or masks, and checks their sizes before any is decoded.
fn survey(name: &str, tiff: &mut Tiff, budget: &mut Budget, palette: impl Fn(usize) -> bool) -> Result<Vec<usize>> {
    let fail = |error| refusal(name, error);
    let mut pages = Vec::new();
    for page in 0.. {
        let auxiliary = number(tiff, Tag::NewSubfileType).is_some_and(|kind| kind & 0b101 != 0);
        if !auxiliary {
            let ((width, height), colour) = (tiff.dimensions().map_err(fail)?, tiff.colortype().map_err(fail)?);
            let bands = if palette(page) { 3 } else { number(tiff, Tag::SamplesPerPixel).unwrap_or(1) as usize };
            if bands > MAX_CHANNELS {
                return Err(selection::too_many(bands));
            }
            budget.picture(name, width, height, bands * usize::from(colour.bit_depth().div_ceil(8)))?;
            pages.push(page);
        }
        if !tiff.more_images() {
            break;
        }
        tiff.next_image().map_err(fail)?;
    }
    if pages.is_empty() { Err(damaged(name, "it holds only a thumbnail")) } else { Ok(pages) }
}

/// One picture, or one for each band where the bands are not colours.
fn read_page(name: &str, tiff: &mut Tiff, palette: bool, text: &str, about: &Description) -> Result<Vec<Picture>> {
    let fail = |error| refusal(name, error);
    let ((width, height), colour) = (tiff.dimensions().map_err(fail)?, tiff.colortype().map_err(fail)?);
    let (width, height, bits) = (width as usize, height as usize, colour.bit_depth());
    let mut bands = usize::from(colour.num_samples());
    if !matches!((bits, bands), (8 | 16 | 32 | 64, _) | (1 | 2 | 4, 1)) {
        return Err(unsupported(name, format!("{bits} bits a sample")));
    }
    let mut pixels = read_samples(tiff).map_err(fail)?;
    if let (Pixels::U8(packed), ..8) = (&pixels, bits) {
        pixels = Pixels::U8(unpack(packed, width, bits, if palette { 1 } else { u8::MAX / ((1 << bits) - 1) }));
    }
    let count = width * height;
    let separate = number(tiff, Tag::PlanarConfiguration) == Some(SEPARATE_PLANES);
    pixels = map_pixels!(pixels, values => {
        if values.len() < count * bands {
            return Err(damaged(name, "a page is incomplete"));
        }
        let mut values = if separate && bands > 1 { interleave(&values, count, bands) } else { values };
        values.truncate(count * bands);
        values
    });
    let has_alpha = matches!(tiff.get_tag_u16_vec(Tag::ExtraSamples).as_deref(), Ok([1 | 2]));
    let mut meta = read_meta(tiff, about);
    let mut split = false;
    match (colour, &mut pixels) {
        (ColorType::Gray(_), _) if palette => {
            let map = tiff.get_tag_u16_vec(Tag::ColorMap).map_err(fail)?;
            (pixels, bands) = (look_up(&pixels, &map).ok_or_else(|| damaged(name, "its palette is too short"))?, 3);
        }
        (ColorType::Multiband { .. }, _) => split = !(bands == 2 && has_alpha),
        // tifffile labels any array of four planes as RGBA.
        (ColorType::RGBA(_), _) => split = separate && text.starts_with("{\"shape\""),
        (ColorType::Gray(_) | ColorType::RGB(_), _) => {}
        (ColorType::YCbCr(8), Pixels::U8(values)) => values.as_chunks_mut().0.iter_mut().for_each(luma_chroma_to_rgb),
        (ColorType::CMYK(8), Pixels::U8(values)) => {
            *values = values.as_chunks().0.iter().flat_map(inks_to_rgb).collect();
            (bands, meta.colour_profile) = (3, None);
        }
        _ => return Err(unsupported(name, "its colours are not grey, RGB or a palette")),
    }
    let orientation = number(tiff, Tag::Orientation).unwrap_or(1) as u8;
    let finish = |bands, pixels| upright(picture(width, height, bands, pixels, meta.clone()), orientation);
    Ok(match (split, palette) {
        (true, _) => (0..bands).map(|index| finish(1, band(&pixels, index, bands))).collect(),
        (_, true) => vec![grey_if_neutral(finish(bands, pixels))],
        _ => vec![finish(bands, pixels)],
    })
}

fn read_samples(tiff: &mut Tiff) -> TiffResult<Pixels> {
    let layout = tiff.image_buffer_layout()?;
    let mut samples = DecodingResult::U8(Vec::new());
    // The size of the page has been checked already. The crate's own limit stays in force for tags.
    samples.resize_to(&layout, &Limits::unlimited())?;
    tiff.read_image_bytes(samples.as_buffer(0).as_bytes_mut())?;
    fn floats<T>(values: Vec<T>, convert: impl Fn(T) -> f32) -> Pixels {
        Pixels::F32(values.into_iter().map(convert).collect())
    }
    Ok(match samples {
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
    })
}

fn read_meta(tiff: &mut Tiff, about: &Description) -> PictureMeta {
    let metres_per_unit = about.metres_per_unit.or(match number(tiff, Tag::ResolutionUnit) {
        None | Some(2) => Some(METRES_PER_INCH),
        Some(3) => Some(0.01),
        _ => None,
    });
    let mut density = |tag| match tiff.get_tag(tag) {
        Ok(Value::Rational(pixels @ 1.., units @ 1..)) => Some(f64::from(pixels) / f64::from(units) / metres_per_unit?),
        _ => None,
    };
    let tagged = density(Tag::XResolution).zip(density(Tag::YResolution)).map(<[f64; 2]>::from);
    PictureMeta {
        colour_profile: tiff.get_tag_u8_vec(Tag::IccProfile).ok(),
        pixels_per_metre: about.pixels_per_metre.or(tagged),
        lossy: number(tiff, Tag::Compression) == Some(JPEG_COMPRESSION),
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

/// The map holds all the reds, then the greens, then the blues, in 16 bits.
fn look_up(indices: &Pixels, map: &[u16]) -> Option<Pixels> {
    let Pixels::U8(indices) = indices else { return None };
    let size = map.len() / 3;
    // Some writers put 8-bit values in the map.
    let shift = if map.iter().all(|&value| value < 256) { 0 } else { 8 };
    let colour = |&index: &u8| [0, 1, 2].map(|plane| (map[plane * size + usize::from(index)] >> shift) as u8);
    (usize::from(*indices.iter().max()?) < size).then(|| Pixels::U8(indices.iter().flat_map(colour).collect()))
}

/// ITU-R BT.601 at full range, as in JPEG.
fn luma_chroma_to_rgb(pixel: &mut [u8; 3]) {
    let (luma, blue, red) = (f32::from(pixel[0]) + 0.5, f32::from(pixel[1]) - 128.0, f32::from(pixel[2]) - 128.0);
    *pixel = [luma + 1.402 * red, luma - 0.344_136 * blue - 0.714_136 * red, luma + 1.772 * blue].map(|v| v as u8);
}

fn inks_to_rgb(&[cyan, magenta, yellow, black]: &[u8; 4]) -> [u8; 3] {
    [cyan, magenta, yellow].map(|ink| ((u16::from(!ink) * u16::from(!black) + 127) / 255) as u8)
}

/// Sorts the pages, each of one or more bands, into channels and frames.
fn arrange(pages: Vec<Vec<Picture>>, description: Description) -> Option<Stack> {
    let bands = pages[0].len();
    let axes = description.axes;
    let (channels, frames) = match &axes {
        Some(axes) => (axes.channels, axes.frames),
        None if bands > 1 => (1, pages.len()),
        None => (pages.len(), 1),
    };
    let mut slots = vec![vec![None; frames]; channels * bands];
    for (page, pictures) in pages.into_iter().enumerate() {
        let (channel, frame) = axes.as_ref().map_or((page % channels, page / channels), |axes| axes.place(page));
        for (band, picture) in pictures.into_iter().enumerate() {
            *slots.get_mut(channel.checked_mul(bands)?.checked_add(band)?)?.get_mut(frame)? = Some(Arc::new(picture));
        }
    }
    let declared = axes.is_some() || bands > 1;
    let numbered = |number| format!("{} {number}", if declared { "Channel" } else { "Page" });
    let names = axes.map(|axes| axes.names).filter(|names| names.len() == slots.len());
    let names = names.unwrap_or_else(|| (1..=slots.len()).map(numbered).collect());
    let channels = slots.into_iter().map(|frames| frames.into_iter().collect()).collect::<Option<_>>()?;
    Some(Stack { channels, names, declared, notes: Vec::new() })
}
