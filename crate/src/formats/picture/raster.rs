//! Rearranging decoded samples into an upright [`Picture`].

use crate::model::{Picture, PictureMeta, Pixels};

/// Applies one generic expression to the samples, whatever their type, and keeps the type.
macro_rules! map_pixels {
    ($pixels:expr, $values:ident => $body:expr) => {
        match $pixels {
            Pixels::U8($values) => Pixels::U8($body),
            Pixels::U16($values) => Pixels::U16($body),
            Pixels::I16($values) => Pixels::I16($body),
            Pixels::F32($values) => Pixels::F32($body),
        }
    };
}
pub(super) use map_pixels;

/// Rows turned at a time. Their ends must stay in the cache while columns are read across them.
const TURN_TILE: usize = 32;

/// A picture from interleaved grey, grey and alpha, RGB or RGBA samples, as `bands` is 1, 2, 3 or 4.
pub(super) fn picture(width: usize, height: usize, bands: usize, mut pixels: Pixels, meta: PictureMeta) -> Picture {
    let planes = if bands < 3 { 1 } else { 3 };
    let mut alpha = (bands > planes).then(|| match &mut pixels {
        Pixels::U8(values) => take_alpha(values, planes, |alpha| alpha),
        Pixels::U16(values) => take_alpha(values, planes, |alpha| (alpha >> 8) as u8),
        Pixels::I16(values) => take_alpha(values, planes, |alpha| (alpha.max(0) >> 7) as u8),
        Pixels::F32(values) => take_alpha(values, planes, |alpha| (alpha * 255.0 + 0.5) as u8),
    });
    // Float pictures mark missing pixels as NaN, which would spread through every sum.
    if let Pixels::F32(values) = &mut pixels {
        for (index, value) in values.iter_mut().enumerate().filter(|(_, value)| !value.is_finite()) {
            *value = 0.0;
            alpha.get_or_insert_with(|| vec![u8::MAX; width * height])[index / planes] = 0;
        }
    }
    let alpha = alpha.filter(|alpha| alpha.iter().any(|&alpha| alpha != u8::MAX));
    Picture { width, height, planes, pixels, alpha, meta }
}

fn take_alpha<T: Copy>(values: &mut Vec<T>, planes: usize, to_byte: impl Fn(T) -> u8) -> Vec<u8> {
    let alpha = values.chunks_exact(planes + 1).map(|pixel| to_byte(pixel[planes])).collect();
    *values = first_bands(std::mem::take(values), planes, planes + 1);
    alpha
}

/// Closes up the first `kept` of `bands` in place, so that the picture is never held twice.
#[inline(never)]
pub(super) fn first_bands<T: Copy>(mut values: Vec<T>, kept: usize, bands: usize) -> Vec<T> {
    let count = values.len() / bands;
    for pixel in 0..count {
        for band in 0..kept {
            values[pixel * kept + band] = values[pixel * bands + band];
        }
    }
    values.truncate(count * kept);
    values.shrink_to_fit();
    values
}

/// From CMYK, with no regard to the press.
pub(super) fn inks_to_rgb(inks: &[u8]) -> Vec<u8> {
    let mut rgb = vec![0; inks.len() / 4 * 3];
    for (pixel, &[cyan, magenta, yellow, black]) in rgb.as_chunks_mut().0.iter_mut().zip(inks.as_chunks().0) {
        *pixel = [cyan, magenta, yellow].map(|ink| ((u16::from(!ink) * u16::from(!black) + 127) / 255) as u8);
    }
    rgb
}

/// One of `bands` interleaved bands.
pub(super) fn band(pixels: &Pixels, index: usize, bands: usize) -> Pixels {
    map_pixels!(pixels, values => values.chunks_exact(bands).map(|pixel| pixel[index]).collect())
}

/// Undoes an EXIF orientation, from 1 to 8.
pub(super) fn upright(mut picture: Picture, orientation: u8) -> Picture {
    if !(2..=8).contains(&orientation) {
        return picture;
    }
    let Picture { width, height, planes, .. } = picture;
    picture.pixels = map_pixels!(picture.pixels, values => match planes {
        1 => turn::<_, 1>(values, width, height, orientation),
        _ => turn::<_, 3>(values, width, height, orientation),
    });
    picture.alpha = picture.alpha.map(|alpha| turn::<_, 1>(alpha, width, height, orientation));
    if orientation >= 5 {
        (picture.width, picture.height) = (height, width);
        picture.meta.pixels_per_metre = picture.meta.pixels_per_metre.map(|[across, down]| [down, across]);
    }
    picture
}

fn turn<T: Copy + Default, const PLANES: usize>(mut values: Vec<T>, width: usize, height: usize, how: u8) -> Vec<T> {
    let pixels = values.as_chunks_mut::<PLANES>().0;
    // Every orientation is a half turn or none, then a mirror or none, then a transposition or none.
    if matches!(how, 3 | 4 | 6 | 7) {
        pixels.reverse();
    }
    if matches!(how, 2 | 4 | 6 | 8) {
        pixels.chunks_exact_mut(width).for_each(<[_]>::reverse);
    }
    if how < 5 {
        return values;
    }
    let mut turned = vec![T::default(); pixels.len() * PLANES];
    let target = turned.as_chunks_mut::<PLANES>().0;
    for (tile, rows) in pixels.chunks(TURN_TILE * width).enumerate() {
        for (x, column) in target.chunks_exact_mut(height).enumerate() {
            column[tile * TURN_TILE..].iter_mut().zip(rows.chunks_exact(width)).for_each(|(to, row)| *to = row[x]);
        }
    }
    turned
}
