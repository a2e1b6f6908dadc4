//! TIFF: every sample type, palettes, separate planes, and stacks.

use std::io::Cursor;
use std::sync::Arc;

use tiff::ColorType;
use tiff::decoder::ifd::Value;
use tiff::decoder::{Decoder, Limits};
use tiff::tags::Tag;

use super::axes::{Description, describe};
use super::codecs::grey_if_neutral;
use super::raster::{band, first_bands, inks_to_rgb, map_pixels, picture, upright};
use super::tiff_directory::{Relabelled, is_camera_raw, relabel};
use super::tiff_samples::{self, Storage, Tiff, number, refusal, unsupported};
use super::{METRES_PER_INCH, Stack};
use crate::formats::document::camera_raw;
use crate::formats::limits::Budget;
use crate::formats::{counted, damaged, selection};
use crate::model::{MAX_CHANNELS, Observer, Picture, PictureMeta, Pixels, Result, Stage};

pub fn read_tiff(name: &str, mut bytes: Vec<u8>, budget: &mut Budget, observer: &mut dyn Observer) -> Result<Stack> {
    if is_camera_raw(&bytes) {
        return Err(camera_raw(name));
    }
    let fail = |error| refusal(name, error);
    let was = relabel(&mut bytes);
    let mut limits = Limits::default();
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (1 << 28, bytes.len().max(1 << 20));
    limits.ifd_value_size = bytes.len();
    let mut tiff = Decoder::new(Cursor::new(&bytes[..])).map_err(fail)?.with_limits(limits);
    let text = match tiff.find_tag(Tag::ImageDescription) {
        Ok(Some(Value::Ascii(text))) => text,
        _ => String::new(),
    };
    let bands = number(&mut tiff, Tag::SamplesPerPixel).unwrap_or(1).max(1) as usize;
    let mut pages = survey(name, &mut tiff, budget, &was)?;
    let description = describe(&text, pages.len(), bands).map_err(|cause| damaged(name, cause))?;
    let mut notes = Vec::new();
    if let Some(axes) = description.axes.as_ref().filter(|axes| axes.pages() < pages.len()) {
        notes.push(format!("Only the first series of {name} was read: {}.", counted(axes.pages(), "page")));
        pages.truncate(axes.pages());
    }
    let mut decoded = Vec::new();
    for (done, &page) in pages.iter().enumerate() {
        tiff.seek_to_image(page).map_err(fail)?;
        decoded.push(read_page(name, &mut tiff, was.get(page).copied().flatten(), &text, &description)?);
        observer.progress(Stage::Reading, (done + 1) as f32 / pages.len() as f32);
    }
    let stack = arrange(decoded, description).ok_or_else(|| damaged(name, "its pages do not form a stack"))?;
    Ok(Stack { notes, ..stack })
}

/// Lists the pages that are not thumbnails or masks, and checks their sizes before any is decoded.
fn survey(name: &str, tiff: &mut Tiff, budget: &mut Budget, was: &[Option<Relabelled>]) -> Result<Vec<usize>> {
    let fail = |error| refusal(name, error);
    let mut pages = Vec::new();
    for page in 0.. {
        let auxiliary = number(tiff, Tag::NewSubfileType).is_some_and(|kind| kind & 0b101 != 0);
        if !auxiliary {
            let Storage { width, height, bands, bits, .. } = Storage::of(tiff).map_err(fail)?;
            if bands > MAX_CHANNELS {
                return Err(selection::too_many(bands));
            }
            let bands = if was.get(page) == Some(&Some(Relabelled::Palette)) { 3 * bands } else { bands };
            budget.picture(name, width as u32, height as u32, bands * usize::from(bits.div_ceil(8)))?;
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
fn read_page(
    name: &str,
    tiff: &mut Tiff,
    was: Option<Relabelled>,
    text: &str,
    about: &Description,
) -> Result<Vec<Picture>> {
    let fail = |error| refusal(name, error);
    let (storage, colour) = (Storage::of(tiff).map_err(fail)?, tiff.colortype().map_err(fail)?);
    let Storage { width, height, mut bands, separate, jpeg, .. } = storage;
    // To ImageJ a palette is only a way to show the measured values.
    let palette = was == Some(Relabelled::Palette) && !text.starts_with("ImageJ=");
    if matches!(colour, ColorType::YCbCr(_)) && (separate || !jpeg) {
        return Err(unsupported(name, "YCbCr colours"));
    }
    let mut pixels = tiff_samples::read(name, tiff, storage, palette)?;
    let extras = tiff.find_tag_unsigned_vec::<u16>(Tag::ExtraSamples).ok().flatten();
    let has_alpha = matches!(extras.as_deref(), Some([1 | 2, ..]));
    let mut meta = PictureMeta { lossy: jpeg, ..read_meta(tiff, about) };
    let mut split = false;
    match (colour, &mut pixels) {
        (ColorType::Gray(_), _) if palette => {
            let map = tiff.get_tag_u16_vec(Tag::ColorMap).map_err(fail)?;
            (pixels, bands) = (look_up(&pixels, &map).ok_or_else(|| damaged(name, "its palette is too short"))?, 3);
        }
        // tifffile labels any array of four planes as RGBA, so those stay four channels.
        _ if was == Some(Relabelled::ExtendedRgb) && bands > 3 && !(separate && text.starts_with("{\"shape\"")) => {
            let kept = if has_alpha || extras.is_none() { 4 } else { 3 };
            if kept < bands {
                pixels = map_pixels!(pixels, values => first_bands(values, kept, bands));
                bands = kept;
            }
        }
        (ColorType::Multiband { .. }, _) => split = !(bands == 2 && has_alpha),
        (ColorType::Gray(_) | ColorType::RGB(_) | ColorType::YCbCr(_), _) => {}
        (ColorType::CMYK(8), Pixels::U8(values)) => {
            *values = inks_to_rgb(values);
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
        lossy: false,
    }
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
