//! The part of a fit that reads the pictures.

use serde::{Deserialize, Serialize};

use super::planes::{Dyes, dyes};
use crate::kernels::sorted;
use crate::model::{
    Alignment, ErrorKind, Levels, Method, Observer, Options, Picture, PictureOrigin, Pictures, Pixels, Region, Result,
    Stage,
};
use crate::pictures::align::align;
use crate::pictures::{Area, Cells, Scene, Survey, full_scale, glance, input_levels, quantiles};

/// Values of each input from which means, covariances and levels are taken.
const SURVEYED: usize = 45_000;
/// Values of each input for a range, whose accuracy grows with their number, and the most of all inputs together.
const FOR_RANGE: (usize, usize) = (240_000, 2_000_000);
/// Frames of a stack that are looked at.
const MOST_FRAMES: usize = 32;
/// Fewer pixels than this for each input cannot settle a matrix.
const FEWEST_PIXELS: usize = 16;

/// What the files say about one input.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct InputFacts {
    pub name: String,
    /// The step to which its values were rounded, on the common scale.
    pub step: f64,
    /// The levels that show it as it came.
    pub levels: Levels,
}

/// All that a fit needs of some pictures: a few megabytes, however large they are, which can be sent to another worker.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PictureProblem {
    pub(super) options: Options,
    pub(super) inputs: Vec<InputFacts>,
    pub(super) alignment: Alignment,
    pub(super) layers_moved: bool,
    pub(super) unmatched: bool,
    pub(super) full_scale: f64,
    /// Whether some input was compressed with loss.
    pub(super) lossy: bool,
    /// Set if the inputs are amounts of something, counted from a shared zero.
    pub(super) dyes: Option<Dyes>,
    pub(super) colour_planes: bool,
    /// Pixels from the whole of the shared area.
    pub(super) whole: Survey,
    /// Pixels from the part that is fitted.
    pub(super) pixels: Survey,
    pub(super) cells: Cells,
    pub(super) notes: Vec<String>,
}

/// Some frames from all through a stack.
pub(super) fn scenes<'a>(pictures: &'a Pictures, alignment: &'a Alignment, full_scale: f64) -> Vec<Scene<'a>> {
    let (count, used) = (pictures.frames.len(), pictures.frames.len().min(MOST_FRAMES));
    (0..used).map(|i| Scene::new(pictures, (2 * i + 1) * count / (2 * used), alignment, full_scale)).collect()
}

/// Pixels from the whole of the shared area.
pub(super) fn survey(frames: &[Scene]) -> Result<Survey> {
    let survey = Survey::of(frames, &Area::whole(&frames[0]), SURVEYED);
    if survey.pixels() == 0 {
        return Err(ErrorKind::Input.because("No pixel has a value in every picture: they are transparent or empty."));
    }
    Ok(survey)
}

impl PictureProblem {
    /// Checks the pictures, lines them up and samples them.
    pub fn prepare(pictures: &Pictures, options: &Options, observer: &mut dyn Observer) -> Result<Self> {
        let aligned = align(pictures, options.align, observer)?;
        options.check(pictures.names.len())?;
        observer.progress(Stage::Fitting, 0.0);
        let (full_scale, inputs, mut notes) = (full_scale(pictures), &pictures.frames[0], aligned.notes);
        let frames = scenes(pictures, &aligned.alignment, full_scale);
        let whole = survey(&frames)?;

        let area = match options.region {
            Some(region) => area_of(region, &inputs[0], &aligned.alignment),
            None => Area::whole(&frames[0]).without_borders(&frames[frames.len() / 2]),
        };
        let side = options.block.unwrap_or_else(|| Cells::side_for(&area));
        if area.columns.len().min(area.rows.len()) < 4 || area.pixels() < FEWEST_PIXELS * inputs.len() {
            let what = if options.region.is_some() { "The region is" } else { "The pictures are" };
            let (width, height) = (area.columns.len(), area.rows.len());
            return Err(ErrorKind::Input.because(format!("{what} too small to fit: {width} x {height} pixels.")));
        }
        let largest_block = area.columns.len().min(area.rows.len()) / 4;
        if side > largest_block && options.block.is_some() {
            return Err(
                ErrorKind::Option.because(format!("For these pictures the block size is at most {largest_block}."))
            );
        }

        let for_range = options.method != Method::Auto || options.estimator.is_some();
        let count = if for_range { FOR_RANGE.0.min(FOR_RANGE.1 / inputs.len()).max(SURVEYED) } else { SURVEYED };
        let pixels = Survey::of(&frames, &area, count);
        if pixels.pixels() < FEWEST_PIXELS {
            return Err(ErrorKind::Input.because("Too few pixels are opaque in every picture to fit on."));
        }
        let ceilings = pixels.ceilings(&frames[0], full_scale);
        let cells = Cells::gather(&frames, &area, side.min(largest_block), &ceilings);
        // Where most pixels are at the ceiling, it is the background and not a highlight.
        let pixels =
            Some(pixels.unclipped(&ceilings)).filter(|kept| 2 * kept.pixels() > pixels.pixels()).unwrap_or(pixels);

        if options.region.is_some() {
            notes.push("The fit used only the chosen region, and applies to the whole.".into());
        }
        if pictures.frames.len() > 1 {
            notes.push(format!("All {} frames share one matrix.", pictures.frames.len()));
        }
        if whole.planes == 1 && inputs.iter().any(|picture| picture.planes == 3) {
            notes.push("Some of the pictures have no colour, so all were compared in grey.".into());
        }
        if frames[0].inputs.iter().any(|input| input.gain != 1.0) {
            notes.push(format!("The pictures differ in depth, so all were put on a scale of 0 to {full_scale}."));
        }
        let facts = pictures.names.iter().zip(&frames[frames.len() / 2].inputs).map(|(name, input)| InputFacts {
            name: name.clone(),
            step: rounding_step(input.picture) * f64::from(input.gain),
            levels: input_levels(input.picture, input.gain, full_scale),
        });
        Ok(PictureProblem {
            options: options.clone(),
            inputs: facts.collect(),
            layers_moved: aligned.layers_moved,
            unmatched: aligned.unmatched,
            alignment: aligned.alignment,
            full_scale,
            lossy: inputs.iter().any(|picture| picture.meta.lossy),
            dyes: dyes(pictures, &whole),
            colour_planes: pictures.origin == PictureOrigin::ColourPlanes,
            whole,
            pixels,
            cells,
            notes,
        })
    }
}

/// The part of the shared area that a region of the first picture covers.
fn area_of(region: Region, first: &Picture, alignment: &Alignment) -> Area {
    let [[.., left], [.., top], _] = alignment.placements[0].matrix;
    let across = |share: f64| ((share * first.width as f64 - left).round() as usize).min(alignment.width as usize);
    let down = |share: f64| ((share * first.height as f64 - top).round() as usize).min(alignment.height as usize);
    Area { columns: across(region.left)..across(region.right), rows: down(region.top)..down(region.bottom) }
}

/// The step between a picture's values, which in a deep file may be that of an 8-bit original.
fn rounding_step(picture: &Picture) -> f64 {
    if matches!(picture.pixels, Pixels::U8(_)) {
        return 1.0;
    }
    let values = sorted(glance(picture));
    let gaps = values.windows(2).map(|pair| f64::from(pair[1] - pair[0])).filter(|gap| *gap > 0.0);
    let [low, high] = quantiles(&values, [0.0, 1.0]);
    // A drawing with a few flat tones has wide gaps that are not rounding.
    gaps.fold((high - low) / 64.0, f64::min).max(1e-6 * high.abs().max(low.abs())).max(1e-30)
}
