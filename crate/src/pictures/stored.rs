//! Reading pixels of any stored type as `f32`.

use crate::kernels::nth_largest;
use crate::model::{Picture, Pixels};

/// Weights of red, green and blue in grey. They are JPEG's, whose grey is compressed least.
pub const LUMA: [f32; 3] = [0.299, 0.587, 0.114];
/// A pixel at least this opaque is seen, so its colour can be trusted.
pub const OPAQUE: u8 = 128;
/// Pixels looked at to learn what kind of values a picture holds.
const GLANCE: usize = 2048;

/// A type in which pixels are stored.
pub trait Stored: Copy {
    fn value(self) -> f32;
}

impl Stored for u8 {
    #[inline(always)]
    fn value(self) -> f32 {
        f32::from(self)
    }
}

impl Stored for u16 {
    #[inline(always)]
    fn value(self) -> f32 {
        f32::from(self)
    }
}

impl Stored for i16 {
    #[inline(always)]
    fn value(self) -> f32 {
        f32::from(self)
    }
}

impl Stored for f32 {
    #[inline(always)]
    fn value(self) -> f32 {
        self
    }
}

/// Evaluates `$body` with `$values` bound to the pixels as a slice of their own type.
macro_rules! with_values {
    ($picture:expr, $values:ident => $body:expr) => {
        match &$picture.pixels {
            $crate::model::Pixels::U8($values) => $body,
            $crate::model::Pixels::U16($values) => $body,
            $crate::model::Pixels::I16($values) => $body,
            $crate::model::Pixels::F32($values) => $body,
        }
    };
}
pub(super) use with_values;

#[inline(always)]
pub fn luma<T: Stored>(pixel: &[T]) -> f32 {
    match *pixel {
        [red, green, blue] => LUMA[0] * red.value() + LUMA[1] * green.value() + LUMA[2] * blue.value(),
        _ => pixel[0].value(),
    }
}

/// `count` well-spread points of the unit square, which fall in step with no pattern (Roberts's R2 sequence).
pub fn scattered(count: usize) -> impl Iterator<Item = (f64, f64)> {
    const STRIDES: (f64, f64) = (0.754_877_666_246_692_7, 0.569_840_290_998_053_2);
    (0..count).map(|i| ((0.5 + STRIDES.0 * i as f64).fract(), (0.5 + STRIDES.1 * i as f64).fract()))
}

/// The values of up to `count` opaque pixels from all over a picture, with the planes interleaved.
pub fn scattered_values(picture: &Picture, count: usize) -> Vec<f32> {
    let mut found = Vec::with_capacity(count * picture.planes);
    for (across, down) in scattered(count.min(picture.width * picture.height)) {
        let at = (down * picture.height as f64) as usize * picture.width + (across * picture.width as f64) as usize;
        if picture.alpha.as_ref().is_none_or(|alpha| alpha[at] >= OPAQUE) {
            let span = at * picture.planes..(at + 1) * picture.planes;
            with_values!(picture, values => found.extend(values[span].iter().map(|value| value.value())));
        }
    }
    found
}

/// A few values from all over a picture.
pub fn glance(picture: &Picture) -> Vec<f32> {
    scattered_values(picture, GLANCE)
}

/// Whether a picture is grey, even if it is stored in colour.
pub fn is_grey(picture: &Picture) -> bool {
    picture.planes == 1 || glance(picture).chunks_exact(3).all(|pixel| pixel[0] == pixel[1] && pixel[1] == pixel[2])
}

/// The stored value of white, for each of a set of pictures.
pub fn whites(pictures: &[&Picture]) -> Vec<f64> {
    // Floats are fractions of white or, if they go well past 1, counts like those of a 16-bit file.
    let is_float = |picture: &&&Picture| matches!(picture.pixels, Pixels::F32(_));
    let counts = pictures.iter().filter(is_float).any(|picture| glance(picture).iter().any(|value| *value > 2.0));
    let white = |picture: &&Picture| match picture.pixels {
        Pixels::U8(_) => 255.0,
        Pixels::F32(_) if !counts => 1.0,
        _ => 65535.0,
    };
    pictures.iter().map(white).collect()
}

/// The values below which the given shares of the finite `values` lie. Zeros if there are none.
pub fn quantiles<const N: usize>(values: &[f32], shares: [f64; N]) -> [f64; N] {
    let (values, mut scratch) = (Vec::from_iter(values.iter().copied().filter(|value| value.is_finite())), Vec::new());
    let rank = |share: f64| values.len() - (share * (values.len() - 1) as f64).round() as usize;
    shares.map(|share| if values.is_empty() { 0.0 } else { f64::from(nth_largest(&values, rank(share), &mut scratch)) })
}
