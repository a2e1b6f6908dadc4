//! Telling amounts of stain or of fluorescence from ordinary photographs.

use nalgebra::{DMatrix, Matrix3, Vector3};
use serde::{Deserialize, Serialize};

use crate::estimators::sparse::axes;
use crate::model::{PictureOrigin, Pictures, Pixels};
use crate::pictures::{Survey, glance, quantiles, scattered};

/// Inputs that are amounts of something, counted from a background that they share.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Dyes {
    /// Stains or inks on white.
    Absorbing,
    /// Fluorescence on black.
    Glowing,
}

/// Squares along each side of a picture. Tissue has both its stains in most, and a scene has areas of one colour.
const ZONES: usize = 8;
/// The most that densities may leave the plane of two stains, as a share of their size.
const FLAT: f64 = 0.08;
/// The least that they must spread within that plane, or there is only one colour.
const TWO_COLOURS: f64 = 0.02;
/// The density from which a pixel is stained and not background.
const STAINED: f64 = 0.1;
/// The share of the variation in hue that lies within the zones, from which a picture is taken for tissue.
const MINGLED: f64 = 0.4;
/// A stain lets some colour through, so the least of a pixel's densities stays under this. Shadows do not.
const DEEPEST_STAIN: f64 = 0.48;

/// Whether the red, green and blue planes of one picture are mixtures: those of a stained slide, of inks on paper, or
/// of fluorescence. If not, it is an ordinary photograph, and separating it takes a second shot.
pub fn planes_are_mixtures(pictures: &Pictures) -> bool {
    kind_of_planes(pictures).is_some()
}

/// What the inputs are amounts of, if anything.
pub(super) fn dyes(pictures: &Pictures, survey: &Survey) -> Option<Dyes> {
    if pictures.origin == PictureOrigin::ColourPlanes {
        return kind_of_planes(pictures);
    }
    // Grey pictures that are mostly dark come from microscopes. Eight-bit files must be darker, as photographs are too.
    let counts = pictures.origin == PictureOrigin::Stack || !matches!(pictures.frames[0][0].pixels, Pixels::U8(_));
    let dark = |values: &Vec<f32>| {
        let [low, middle, high] = quantiles(values, [0.001, 0.5, 0.999]);
        middle - low <= (high - low) * if counts { 0.4 } else { 0.2 }
    };
    (survey.planes == 1 && survey.values.iter().all(dark)).then_some(Dyes::Glowing)
}

fn kind_of_planes(pictures: &Pictures) -> Option<Dyes> {
    let [red, green, blue] = &pictures.frames.get(pictures.frames.len() / 2)?[..] else { return None };
    let planes = [red, green, blue].map(|plane| glance(plane));
    let count = planes.iter().map(Vec::len).min().filter(|count| *count > 0)?;
    let top = if matches!(red.pixels, Pixels::U8(_)) { 255.0 } else { quantiles(&planes.concat(), [1.0])[0] };
    let colours: Vec<Vector3<f64>> =
        (0..count).map(|n| Vector3::from_fn(|i, _| f64::from(planes[i][n]) / top)).collect();
    if glows(&colours) {
        return Some(Dyes::Glowing);
    }
    absorbs(&colours).then_some(Dyes::Absorbing)
}

fn quantile(colours: &[Vector3<f64>], share: f64, measure: impl Fn(&Vector3<f64>) -> f64) -> f64 {
    quantiles(&colours.iter().map(|colour| measure(colour) as f32).collect::<Vec<_>>(), [share])[0]
}

/// How far vectors spread along their second and third axes, as shares of the first.
fn minor_axes(vectors: &[Vector3<f64>]) -> (f64, f64) {
    let moments: Matrix3<f64> = vectors.iter().map(|vector| vector * vector.transpose()).sum();
    let sizes = axes(DMatrix::from_column_slice(3, 3, moments.as_slice())).1;
    (sizes[1] / sizes[0], sizes[2] / sizes[0])
}

/// Mostly dark, with strong colours of more than one hue where it is lit; or with no light at all in one plane.
fn glows(colours: &[Vector3<f64>]) -> bool {
    let peak = quantile(colours, 0.998, |colour| colour.max());
    let lit: Vec<_> = colours.iter().copied().filter(|colour| colour.max() > 0.3 * peak).collect();
    let dark = quantile(colours, 0.3, |colour| colour.max()) < 0.12 * peak;
    let strong = quantile(&lit, 0.5, |colour| colour.min() / colour.max()) < 0.4;
    let empty_plane = (0..3).any(|plane| quantile(colours, 0.998, |colour| colour[plane]) < 0.05 * peak);
    let second_hue = minor_axes(&lit).0;
    (empty_plane && second_hue > TWO_COLOURS) || (dark && strong && second_hue > 0.15)
}

/// Lit from behind, with densities that two colours explain, which look like tissue or like writing.
fn absorbs(colours: &[Vector3<f64>]) -> bool {
    let white = Vector3::from_fn(|plane, _| quantile(colours, 0.99, |colour| colour[plane]));
    let density = |colour: &Vector3<f64>| colour.zip_map(&white, |value, white| libm::log10(white / (value + 0.01)));
    let densities: Vec<_> = colours.iter().map(density).collect();
    let zone = |(across, down): (f64, f64)| (down * ZONES as f64) as usize * ZONES + (across * ZONES as f64) as usize;
    let (stained, zones): (Vec<Vector3<f64>>, Vec<usize>) =
        densities.iter().zip(scattered(colours.len()).map(zone)).filter(|(d, _)| d.max() > STAINED).unzip();
    let (second, third) = minor_axes(&stained);
    if !(white.min() > 0.65 && second > TWO_COLOURS && stained.len() > colours.len() / 100) {
        return false;
    }

    // Haematoxylin and eosin, and most other stains, take out more green than red or blue. Few scenes are so pink.
    let pink =
        stained.iter().filter(|density| density.y > density.x.min(density.z).max(0.0) * 1.2 && density.y > density.z);
    let on_paper = 2 * stained.len() < colours.len();
    // Each zone's count, and its total of hues weighted by strength.
    let hue = |density: &Vector3<f64>| density.add_scalar(-density.mean()) / density.norm();
    let mut totals = [(0.0, Vector3::zeros()); ZONES * ZONES];
    for (density, zone) in stained.iter().zip(zones) {
        totals[zone] = (totals[zone].0 + 1.0, totals[zone].1 + hue(density));
    }
    let power = stained.iter().map(|density| hue(density).norm_squared()).sum::<f64>();
    let by_zone = totals.iter().map(|(count, sum)| sum.norm_squared() / f64::max(*count, 1.0)).sum::<f64>();
    let overall = totals.iter().map(|(_, sum)| sum).sum::<Vector3<f64>>().norm_squared() / stained.len() as f64;
    let mingled = (power - by_zone) / (power - overall);
    let mostly_pink = pink.count() as f64 > 0.85 * stained.len() as f64;
    let shadows = quantile(&densities, 0.99, |density| density.min()) > DEEPEST_STAIN;
    mostly_pink || (third < FLAT && (on_paper || (mingled > MINGLED && !shadows)))
}
