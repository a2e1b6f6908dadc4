//! Lining pictures up with the first, and finding the area that they share.

mod bend;
mod correlate;
mod register;
mod tiles;

use std::sync::Arc;

use nalgebra::Matrix3;

use self::correlate::Correlator;
use self::tiles::{Pair, Pyramid, scaling};
use super::resample::project;
use crate::model::{
    AlignChoice, Alignment, Bend, ErrorKind, Observer, Picture, PictureOrigin, Pictures, Placement, Result, Stage,
};

/// Pictures whose widths or heights differ by more than this factor are not views of one scene at one scale.
const UNEQUAL: f64 = 1.15;
/// Pictures with a shorter side than this hold too little to be lined up.
const SMALLEST: usize = 48;

/// How the pictures were lined up.
pub struct Aligned {
    pub alignment: Alignment,
    /// What was done, in plain sentences.
    pub notes: Vec<String>,
    /// Whether some picture matches the first in two ways at once.
    pub layers_moved: bool,
    /// Whether lining up was tried, and no picture had anything in common with another.
    pub unmatched: bool,
}

/// Lines up the pictures. With no `choice`, separate files are, and the pages or planes of one file are not.
pub fn align(pictures: &Pictures, choice: Option<AlignChoice>, observer: &mut dyn Observer) -> Result<Aligned> {
    check_sizes(pictures)?;
    let (inputs, names) = (&pictures.frames[pictures.frames.len() / 2], &pictures.names);
    let shortest = inputs.iter().map(|picture| picture.width.min(picture.height)).min().unwrap_or(0);
    let wanted = choice.map_or(pictures.origin == PictureOrigin::Files, |choice| choice != AlignChoice::Off);
    let as_it_is = |picture: &Arc<Picture>| match choice {
        Some(AlignChoice::Mirrored) => mirror(picture.width),
        _ => Matrix3::identity(),
    };
    let mut matrices: Vec<_> = std::iter::once(Matrix3::identity()).chain(inputs[1..].iter().map(as_it_is)).collect();
    let (mut bends, mut layers_moved) = (vec![None; inputs.len()], false);

    let mut unmatched = wanted && shortest >= SMALLEST;
    if unmatched {
        let step = Pyramid::step_for(&inputs[0]);
        let correlator = &Correlator::new(if shortest >= 2 * SMALLEST { 64 } else { 32 });
        let (first, mut previous) = (Pyramid::new(&inputs[0], step), None);
        for index in 1..inputs.len() {
            observer.progress(Stage::Aligning, (index - 1) as f32 / (inputs.len() - 1) as f32);
            let moving = Pyramid::new(&inputs[index], step);
            let against = |fixed, choice| Pair { fixed, moving: &moving, correlator }.register(choice);
            // A channel may share something with its neighbour and nothing with the first.
            let found = against(&first, choice)
                .map(|found| (found, Matrix3::identity()))
                .or_else(|| Some((against(previous.as_ref()?, Some(AlignChoice::Direct))?, matrices[index - 1])));
            if let Some((found, to_fixed)) = found {
                matrices[index] = found.matrix * to_fixed;
                (bends[index], unmatched) = (found.bend, false);
                layers_moved |= found.layers_moved;
            }
            previous = Some(moving);
        }
        observer.progress(Stage::Aligning, 1.0);
    }

    let alignment = shared_area(inputs, &matrices, &bends)?;
    let mut notes: Vec<String> =
        (1..inputs.len()).filter_map(|i| describe(&names[i], &inputs[i], &matrices[i])).collect();
    let Alignment { width, height, .. } = alignment;
    if inputs.iter().any(|picture| (picture.width, picture.height) != (width as usize, height as usize)) {
        notes.push(format!("The results cover the {width} x {height} pixels that the pictures share."));
    }
    Ok(Aligned { alignment, notes, layers_moved, unmatched })
}

/// Whether these pictures can be read through `alignment`.
pub fn suits(alignment: &Alignment, inputs: &[Arc<Picture>]) -> bool {
    let fits = |(placement, picture): (&Placement, &Arc<Picture>)| {
        let matrix = Matrix3::from(placement.matrix).transpose();
        let inside = |(x, y)| {
            let (x, y) = project(&matrix, x, y);
            (-0.01..picture.width as f64 - 0.99).contains(&x) && (-0.01..picture.height as f64 - 0.99).contains(&y)
        };
        corners(alignment.width as usize, alignment.height as usize).into_iter().all(inside)
            && placement.bend.as_ref().is_none_or(Bend::is_whole)
            && (placement.resampled || (moves_whole_pixels(&matrix) && placement.mirrored == (matrix[(0, 0)] < 0.0)))
    };
    alignment.width.min(alignment.height) > 0
        && alignment.placements.len() == inputs.len()
        && alignment.placements.iter().zip(inputs).all(fits)
}

fn check_sizes(pictures: &Pictures) -> Result<()> {
    let Some(inputs) = pictures.frames.first().filter(|inputs| inputs.len() >= 2) else {
        return Err(ErrorKind::Input.because("Separating needs at least two pictures of the same scene."));
    };
    let size = |picture: &Picture| (picture.width, picture.height);
    let unequal = |a: usize, b: usize| a.min(b) == 0 || a.max(b) as f64 > UNEQUAL * a.min(b) as f64;
    let (width, height) = size(&inputs[0]);
    for (name, picture) in pictures.names.iter().zip(inputs) {
        if unequal(picture.width, width) || unequal(picture.height, height) {
            return Err(ErrorKind::Input.because(format!(
                "The pictures must be about the same size, but {} is {width} x {height} pixels and {name} is {} x {}.",
                pictures.names[0], picture.width, picture.height
            )));
        }
    }
    let layout =
        |frame: &[Arc<Picture>]| frame.iter().map(|picture| (size(picture), picture.planes)).collect::<Vec<_>>();
    match pictures.frames.iter().position(|frame| layout(frame) != layout(inputs)) {
        Some(frame) => {
            Err(ErrorKind::Input.because(format!("Frame {} differs in size or colour from the first.", frame + 1)))
        }
        None => Ok(()),
    }
}

fn mirror(width: usize) -> Matrix3<f64> {
    Matrix3::new(-1.0, 0.0, width as f64 - 1.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0)
}

fn corners(width: usize, height: usize) -> [(f64, f64); 4] {
    let (right, bottom) = (width as f64 - 1.0, height as f64 - 1.0);
    [(0.0, 0.0), (right, 0.0), (0.0, bottom), (right, bottom)]
}

fn moves_whole_pixels(matrix: &Matrix3<f64>) -> bool {
    let (across, down) = (matrix[(0, 2)].round(), matrix[(1, 2)].round());
    *matrix == Matrix3::new(matrix[(0, 0)].signum(), 0.0, across, 0.0, 1.0, down, 0.0, 0.0, 1.0)
}

/// The upright rectangle of the first picture that lies inside all the others.
fn shared_area(inputs: &[Arc<Picture>], matrices: &[Matrix3<f64>], bends: &[Option<Bend>]) -> Result<Alignment> {
    let (mut left, mut top, mut right, mut bottom) = (0.0f64, 0.0f64, f64::INFINITY, f64::INFINITY);
    for (picture, matrix) in inputs.iter().zip(matrices) {
        let back = matrix.try_inverse().unwrap_or_else(Matrix3::zeros);
        let outline = corners(picture.width, picture.height).map(|(x, y)| project(&back, x, y));
        let [upper_left, upper_right, lower_left, lower_right] =
            if matrix[(0, 0)] < 0.0 { [outline[1], outline[0], outline[3], outline[2]] } else { outline };
        left = left.max(upper_left.0.max(lower_left.0).ceil());
        right = right.min(upper_right.0.min(lower_right.0).floor());
        top = top.max(upper_left.1.max(upper_right.1).ceil());
        bottom = bottom.min(lower_left.1.min(lower_right.1).floor());
    }
    let placement = |(matrix, bend): (&Matrix3<f64>, &Option<Bend>)| Placement {
        matrix: (matrix * scaling(1.0, left, top)).transpose().into(),
        mirrored: matrix[(0, 0)] < 0.0,
        resampled: !moves_whole_pixels(matrix),
        bend: bend.clone().map(|bend| Bend { left: -left, top: -top, ..bend }),
    };
    let (width, height) = ((right - left + 1.0) as u32, (bottom - top + 1.0) as u32);
    let alignment = Alignment { width, height, placements: matrices.iter().zip(bends).map(placement).collect() };
    if suits(&alignment, inputs) { Ok(alignment) } else { Err(ErrorKind::Input.because("The pictures share no area.")) }
}

fn describe(name: &str, picture: &Picture, matrix: &Matrix3<f64>) -> Option<String> {
    let mirrored = matrix[(0, 0)] < 0.0;
    let rest = if mirrored { mirror(picture.width) * matrix } else { *matrix };
    let travel = |(x, y)| {
        let (to_x, to_y) = project(&rest, x, y);
        libm::hypot(to_x - x, to_y - y)
    };
    let farthest = corners(picture.width, picture.height).map(travel).into_iter().fold(0.0, f64::max);
    let done = match (mirrored, farthest > 0.0) {
        (false, false) => return None,
        (true, false) => "mirrored".to_owned(),
        (false, true) => format!("moved by up to {farthest:.1} pixels"),
        (true, true) => format!("mirrored and moved by up to {farthest:.1} pixels"),
    };
    Some(format!("{name} was {done} to line up with the first picture."))
}
