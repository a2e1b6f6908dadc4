//! PNG, WebP, BMP and bare pixels. Each has its size checked before its pixels are decoded.

use std::io::Cursor;

use image::ImageDecoder;
use image::metadata::Orientation;

use super::Stack;
use super::raster::{picture, upright};
use super::tiff_directory::exif_density;
use crate::formats::damaged;
use crate::formats::limits::Budget;
use crate::model::{ErrorKind, Picture, PictureMeta, Pixels, Result};

pub(super) fn oriented(mut picture: Picture, exif: Option<&[u8]>) -> Stack {
    let exif = exif.map(|exif| exif.strip_prefix(b"Exif\0\0").unwrap_or(exif));
    picture.meta.pixels_per_metre = picture.meta.pixels_per_metre.or_else(|| exif_density(exif?));
    upright(picture, exif.and_then(Orientation::from_exif_chunk).map_or(1, Orientation::to_exif)).into()
}

pub(super) fn density(across: f64, down: f64, metres_per_unit: f64) -> Option<[f64; 2]> {
    (across > 0.0 && down > 0.0).then_some([across / metres_per_unit, down / metres_per_unit])
}

pub fn read_png(name: &str, bytes: &[u8], budget: &mut Budget) -> Result<Stack> {
    let fail = |error| damaged(name, error);
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    let (width, height) = decoder.read_header_info().map_err(fail)?.size();
    // The decoder has limits of its own, and would report a picture that is too large as damaged.
    budget.picture(name, width, height, 0)?;
    let mut reader = decoder.read_info().map_err(fail)?;
    let (colour, depth) = reader.output_color_type();
    let (bands, wide) = (colour.samples(), depth == png::BitDepth::Sixteen);
    budget.picture(name, width, height, bands << u8::from(wide))?;
    let count = width as usize * height as usize * bands;
    let pixels = if wide {
        let mut values = vec![0_u16; count];
        reader.next_frame(bytemuck::cast_slice_mut(&mut values)).map_err(fail)?;
        values.iter_mut().for_each(|value| *value = u16::from_be(*value));
        Pixels::U16(values)
    } else {
        let mut values = vec![0; count];
        reader.next_frame(&mut values).map_err(fail)?;
        Pixels::U8(values)
    };
    reader.finish().map_err(fail)?;
    let info = reader.info();
    let size = info.pixel_dims.filter(|size| size.unit == png::Unit::Meter);
    let meta = PictureMeta {
        colour_profile: info.icc_profile.as_deref().map(<[u8]>::to_vec),
        pixels_per_metre: size.and_then(|size| density(size.xppu.into(), size.yppu.into(), 1.0)),
        lossy: false,
    };
    Ok(oriented(picture(width as usize, height as usize, bands, pixels, meta), info.exif_metadata.as_deref()))
}

pub fn read_webp(name: &str, bytes: &[u8], budget: &mut Budget) -> Result<Stack> {
    let fail = |error| damaged(name, error);
    let mut decoder = image_webp::WebPDecoder::new(Cursor::new(bytes)).map_err(fail)?;
    decoder.set_memory_limit(bytes.len());
    let ((width, height), bands) = (decoder.dimensions(), if decoder.has_alpha() { 4 } else { 3 });
    budget.picture(name, width, height, bands)?;
    let declared = u32::from_le_bytes([bytes[4], bytes[5], bytes[6], bytes[7]]);
    if declared as usize > bytes.len() - 8 {
        return Err(damaged(name, "it is shorter than its header says"));
    }
    let mut values = vec![0; width as usize * height as usize * bands];
    decoder.read_image(&mut values).map_err(fail)?;
    let colour_profile = decoder.icc_profile().map_err(fail)?;
    let meta = PictureMeta { colour_profile, pixels_per_metre: None, lossy: decoder.is_lossy() };
    let exif = decoder.exif_metadata().map_err(fail)?;
    Ok(oriented(picture(width as usize, height as usize, bands, Pixels::U8(values), meta), exif.as_deref()))
}

pub fn read_bmp(name: &str, bytes: &[u8], budget: &mut Budget) -> Result<Stack> {
    let fail = |error| damaged(name, error);
    let decoder = image::codecs::bmp::BmpDecoder::new(Cursor::new(bytes)).map_err(fail)?;
    let ((width, height), bands) = (decoder.dimensions(), usize::from(decoder.color_type().channel_count()));
    budget.picture(name, width, height, bands)?;
    let mut values = vec![0; width as usize * height as usize * bands];
    decoder.read_image(&mut values).map_err(fail)?;
    let field = |at: usize| bytes.get(at..).and_then(<[u8]>::first_chunk).map_or(0, |&field| i32::from_le_bytes(field));
    // The oldest header, of 12 bytes, ends before these fields.
    let pixels_per_metre = density(field(38).into(), field(42).into(), 1.0).filter(|_| field(14) >= 40);
    let meta = PictureMeta { pixels_per_metre, ..PictureMeta::default() };
    Ok(grey_if_neutral(picture(width as usize, height as usize, bands, Pixels::U8(values), meta)).into())
}

/// A palette of greys is how some formats store a grey picture.
pub(super) fn grey_if_neutral(mut picture: Picture) -> Picture {
    if let Pixels::U8(values) = &picture.pixels
        && picture.planes == 3
        && values.as_chunks().0.iter().all(|[red, green, blue]| red == green && green == blue)
    {
        (picture.pixels, picture.planes) = (super::raster::band(&picture.pixels, 0, 3), 1);
    }
    picture
}

pub fn from_rgba(name: &str, width: usize, height: usize, rgba: &[u8], budget: &mut Budget) -> Result<Stack> {
    let side = |side: usize| u32::try_from(side).unwrap_or(u32::MAX);
    budget.picture(name, side(width), side(height), 4)?;
    if rgba.len() != width * height * 4 {
        return Err(ErrorKind::Input.because(format!("The pixels of {name} do not fill {width} x {height}.")));
    }
    // The formats that only a browser can decode are nearly always lossy.
    let meta = PictureMeta { lossy: true, ..PictureMeta::default() };
    Ok(picture(width, height, 4, Pixels::U8(rgba.to_vec()), meta).into())
}
