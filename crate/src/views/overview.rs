//! What the page asks about a job's result.

use std::sync::Arc;

use nalgebra::{DMatrix, Matrix3, Vector3};
use serde::Serialize;

use super::time_axis::TimeAxis;
use super::{Histogram, Plane, Spectrum, histogram, nth, outputs, signals, spectrum};
use crate::job::{Content, Job};
use crate::model::{Mixtures, Picture, Region, Result};
use crate::pictures::Viewport;

/// Points in a scatter plot. More fills in the corners, and slows the curve of range against angle.
const CLOUD_POINTS: usize = 8000;
const HISTOGRAM_BINS: usize = 64;

/// What it takes to lay a result out.
#[derive(Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Overview {
    /// For each source, the input in which it is strongest.
    pub strongest: Vec<usize>,
    /// Signals: the times of the first and the last sample.
    pub extent: [f64; 2],
    /// Signals: what those times are.
    pub axis: String,
    /// Signals: how many samples.
    pub length: usize,
    pub rate: Option<f64>,
}

/// What tells one signal from another.
#[derive(Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Character {
    pub spectrum: Spectrum,
    pub histogram: Histogram,
}

pub fn overview(job: &Job) -> Result<Overview> {
    let strongest = job.model()?.mixing_matrix().column_iter().map(|column| column.iamax()).collect();
    let Mixtures::Signals(signals) = job.mixtures()? else {
        return Ok(Overview { strongest, extent: [0.0; 2], axis: String::new(), length: 0, rate: None });
    };
    let times = TimeAxis::new(signals);
    let axis = match job.inputs()?.time_name() {
        Some(name) if times.is_timed() => name,
        _ if signals.rate.is_some() => "seconds",
        _ => "sample",
    };
    let length = signals.channels[0].len();
    Ok(Overview { strongest, extent: times.extent(), axis: axis.into(), length, rate: signals.rate })
}

pub fn character(job: &Job, source: usize) -> Result<Character> {
    let (signal, m) = (nth(job.sources()?, source)?, job.model()?.m.unwrap_or(1));
    Ok(Character { spectrum: spectrum(signal, signals(job)?.rate), histogram: histogram(signal, HISTOGRAM_BINS, m) })
}

/// Turns a part of what is shown, which is the pictures' shared area or the time axis, into the part to fit on.
pub fn fitted_region(job: &Job, shown: Region) -> Result<Region> {
    match (job.mixtures()?, &job.model()?.alignment) {
        (Mixtures::Signals(signals), _) => {
            let axis = TimeAxis::new(signals);
            let ([first, last], length) = (axis.extent(), signals.channels[0].len() as f64);
            let span = axis.samples(first + shown.left * (last - first), first + shown.right * (last - first));
            Ok(Region { left: span.start as f64 / length, right: span.end as f64 / length, ..shown })
        }
        (Mixtures::Pictures(pictures), Some(area)) => {
            let (first, placement) = (&pictures.frames[0][0], Matrix3::from(area.placements[0].matrix).transpose());
            let corner = |x: f64, y: f64| {
                let point = placement * Vector3::new(x * f64::from(area.width), y * f64::from(area.height), 1.0);
                [point.x / first.width as f64, point.y / first.height as f64].map(|at| (at / point.z).clamp(0.0, 1.0))
            };
            let ([left, top], [right, bottom]) = (corner(shown.left, shown.top), corner(shown.right, shown.bottom));
            Ok(Region { left, top, right, bottom })
        }
        _ => Ok(shown),
    }
}

/// The plane of one or two of the job's sources.
pub fn plane(job: &Job, sources: &[usize], white: bool) -> Result<Plane> {
    let model = job.model()?;
    nth(sources, 0)?;
    sources.iter().try_for_each(|&source| nth(&model.sources, source).map(|_| ()))?;
    let count = model.channels.len();
    let (samples, m) = match job.mixtures()? {
        Mixtures::Pictures(_) => {
            let pixels = job.renderer(0)?.samples(CLOUD_POINTS);
            // A few stray pixels, from noise or compression, should not hold the sides away from the cloud.
            (DMatrix::from_fn(count, pixels[0].len(), |input, at| pixels[input][at]), CLOUD_POINTS / 1000)
        }
        Mixtures::Signals(_) => {
            // The identity gives the inputs as the fit saw them, which is without any drift.
            let seen = outputs(job, &DMatrix::identity(count, count))?;
            let (length, mut rng) = (seen[0].len(), fastrand::Rng::with_seed(0));
            // A regular stride could keep step with a wave.
            let complete = |at: &usize| seen.iter().all(|channel| channel[*at].is_finite());
            let picks: Vec<usize> =
                (0..length).filter(|_| rng.usize(..length) < CLOUD_POINTS).filter(complete).collect();
            let m = model.m.unwrap_or(1) * picks.len() / length;
            (DMatrix::from_fn(count, picks.len(), |input, at| seen[input][picks[at]].into()), m)
        }
    };
    Plane::new(&samples, &model.unmixing_matrix(), sources, m, white)
}

/// A matrix as it is exported, but with tabs, which is what a spreadsheet takes from the clipboard.
pub fn tab_separated(job: &Job, matrix: &Content) -> Result<String> {
    let (mut csv, mut quoted) = (Vec::new(), false);
    job.write(matrix, &mut csv, &mut ())?;
    let tabbed = |letter: char| {
        quoted ^= letter == '"';
        match letter {
            ',' if !quoted => '\t',
            '\t' => ' ',
            _ => letter,
        }
    };
    Ok(String::from_utf8_lossy(&csv).trim_start_matches('\u{feff}').chars().map(tabbed).collect())
}

/// RGBA pixels of the first few input pictures, each no larger than `side`, to show while they are being fitted.
pub fn previews(job: &Job, side: usize, most: usize) -> Vec<(Vec<u8>, Viewport)> {
    let Ok(Mixtures::Pictures(pictures)) = job.mixtures() else { return Vec::new() };
    let preview = |picture: &Arc<Picture>| {
        let step = (picture.width.max(picture.height) as f64 / side as f64).max(1.0);
        let [width, height] = [picture.width, picture.height].map(|pixels| ((pixels as f64 / step) as u32).max(1));
        let viewport = Viewport { left: 0.0, top: 0.0, step, width, height };
        (crate::pictures::preview(picture, &viewport), viewport)
    };
    pictures.frames[0].iter().take(most).map(preview).collect()
}
