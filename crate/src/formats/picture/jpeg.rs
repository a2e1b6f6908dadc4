//! JPEG. `jpeg-decoder` is chosen for its WebAssembly SIMD, and for being a third the size of its rival.

use jpeg_decoder::{Decoder, PixelFormat};

use super::codecs::{density, oriented};
use super::raster::{inks_to_rgb, picture};
use super::{METRES_PER_INCH, Stack};
use crate::formats::damaged;
use crate::formats::limits::Budget;
use crate::model::{Error, ErrorKind, Picture, PictureMeta, Pixels, Result};

const END_OF_IMAGE: u8 = 0xd9;
/// A run of one bits, as it is stored. No Huffman code is all ones.
const TRIPWIRE: [[u8; 2]; 8] = [[0xff, 0]; 8];

pub fn read_jpeg(name: &str, bytes: &[u8], budget: &mut Budget) -> Result<Stack> {
    let (picture, exif) = decode_jpeg(name, bytes, budget)?;
    Ok(oriented(picture, exif.as_deref()))
}

/// The picture as it is stored, and its EXIF data.
pub(super) fn decode_jpeg(name: &str, bytes: &[u8], budget: &mut Budget) -> Result<(Picture, Option<Vec<u8>>)> {
    let fail = |error| match error {
        jpeg_decoder::Error::Unsupported(_) => unsupported(name),
        other => damaged(name, other),
    };
    // Where pixel data are missing, decoders make up the rest in grey. This way they stop with an error instead.
    let (scans, end) = bytes.split_at(end_of_image(bytes).unwrap_or(bytes.len()));
    let guarded = [scans, TRIPWIRE.as_flattened(), &end[..end.len().min(2)]].concat();
    let mut decoder = Decoder::new(&guarded[..]);
    decoder.read_info().map_err(fail)?;
    let info = decoder.info().ok_or_else(|| damaged(name, "it has no frame header"))?;
    if info.coding_process == jpeg_decoder::CodingProcess::Lossless || info.pixel_format == PixelFormat::L16 {
        return Err(unsupported(name));
    }
    budget.picture(name, info.width.into(), info.height.into(), info.pixel_format.pixel_bytes())?;
    let values = decoder.decode().map_err(fail)?;
    let (bands, values) = match info.pixel_format {
        PixelFormat::CMYK32 => (3, inks_to_rgb(&values)),
        format => (format.pixel_bytes(), values),
    };
    let (width, height) = (usize::from(info.width), usize::from(info.height));
    if values.len() != width * height * bands {
        return Err(damaged(name, "its pixels do not fill it"));
    }
    let meta =
        PictureMeta { colour_profile: decoder.icc_profile(), pixels_per_metre: jfif_density(bytes), lossy: true };
    Ok((picture(width, height, bands, Pixels::U8(values), meta), decoder.exif_data().map(<[u8]>::to_vec)))
}

fn unsupported(name: &str) -> Error {
    ErrorKind::Format
        .because(format!("{name} is a rare kind of JPEG that cannot be read here: save it as PNG or TIFF."))
}

/// The place of the marker that ends the main picture. Thumbnails before it and trailers after it have their own.
fn end_of_image(bytes: &[u8]) -> Option<usize> {
    let mut at = 0;
    loop {
        at += memchr::memchr(0xff, bytes.get(at..)?)?;
        at += match *bytes.get(at + 1..)? {
            [END_OF_IMAGE, ..] => return Some(at),
            [0xc0..=0xcf | 0xda..=0xfe, high, low, ..] => 2 + usize::from(u16::from_be_bytes([high, low])),
            _ => 1,
        };
    }
}

/// The JFIF segment, where there is one, comes first in the file.
fn jfif_density(bytes: &[u8]) -> Option<[f64; 2]> {
    let [b'J', b'F', b'I', b'F', 0, _, _, unit @ (1 | 2), x0, x1, y0, y1, ..] = *bytes.get(6..)? else {
        return None;
    };
    let metres = if unit == 1 { METRES_PER_INCH } else { 0.01 };
    density(u16::from_be_bytes([x0, x1]).into(), u16::from_be_bytes([y0, y1]).into(), metres)
}
