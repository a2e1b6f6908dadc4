//! The inputs as one picture of K values a pixel: lined up, on one scale, read a row at a time.

use std::ops::Range;

use nalgebra::Matrix3;

use super::resample::{project, project_all, resample};
use super::stored::{Stored, is_grey, luma, whites, with_values};
use super::tone::Response;
use crate::model::{Alignment, Bend, Picture, Pictures, Pixels};

/// Pixels over which neither perspective nor a bend curves a row by a hundredth of a pixel.
const STRAIGHT: usize = 8;

/// Which pixels of a row to read.
#[derive(Clone)]
pub enum Columns<'a> {
    Run(Range<usize>),
    Picked(&'a [usize]),
}

impl Columns<'_> {
    pub fn count(&self) -> usize {
        match self {
            Columns::Run(run) => run.len(),
            Columns::Picked(picked) => picked.len(),
        }
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> usize {
        match self {
            Columns::Run(run) => run.start + index,
            Columns::Picked(picked) => picked[index],
        }
    }
}

/// How to read a row.
#[derive(Clone, Copy)]
pub struct Reading {
    /// 1 or 3. Colour is reduced to grey if need be.
    pub planes: usize,
    pub response: Response,
}

/// One input of one frame.
pub struct Input<'a> {
    pub picture: &'a Picture,
    /// Brings its values to the common scale.
    pub gain: f32,
    pub mirrored: bool,
    matrix: Matrix3<f64>,
    resampled: bool,
    bend: Option<&'a Bend>,
}

/// One frame of the inputs, on the grid of the results.
pub struct Scene<'a> {
    pub width: usize,
    pub height: usize,
    pub inputs: Vec<Input<'a>>,
    /// Whether each input has colour.
    coloured: Vec<bool>,
}

/// The stored value of white on the scale that the pictures share: that of the deepest.
pub fn full_scale(pictures: &Pictures) -> f64 {
    whites(&first_frame(pictures)).into_iter().fold(0.0, f64::max)
}

fn first_frame(pictures: &Pictures) -> Vec<&Picture> {
    pictures.frames[0].iter().map(|picture| &**picture).collect()
}

impl<'a> Scene<'a> {
    /// `alignment` must have been found for these pictures.
    pub fn new(pictures: &'a Pictures, frame: usize, alignment: &'a Alignment, full_scale: f64) -> Self {
        // The first frame speaks for all, so that they are treated alike.
        let first = first_frame(pictures);
        let inputs = pictures.frames[frame].iter().zip(&alignment.placements).zip(whites(&first));
        let inputs = inputs.map(|((picture, placement), white)| Input {
            picture,
            gain: (full_scale / white) as f32,
            mirrored: placement.mirrored,
            matrix: Matrix3::from(placement.matrix).transpose(),
            resampled: placement.resampled,
            bend: placement.bend.as_ref(),
        });
        let mut coloured: Vec<bool> = first.iter().map(|picture| !is_grey(picture)).collect();
        if !coloured.contains(&true) {
            coloured = first.iter().map(|picture| picture.planes == 3).collect();
        }
        Scene { width: alignment.width as usize, height: alignment.height as usize, inputs: inputs.collect(), coloured }
    }

    /// The planes of a picture made from these inputs. A grey input says nothing about colour, so one makes it grey.
    pub fn planes_of(&self, mut inputs: impl Iterator<Item = usize>) -> usize {
        if inputs.all(|input| self.coloured[input]) { 3 } else { 1 }
    }

    pub fn planes(&self) -> usize {
        self.planes_of(0..self.inputs.len())
    }
}

impl Input<'_> {
    /// Where each of the columns of row `y` lies in the picture.
    fn points(&self, y: usize, columns: &Columns) -> Vec<(f64, f64)> {
        let run = match columns {
            Columns::Picked(picked) => return self.exact_points(y, picked),
            Columns::Run(run) => run,
        };
        let knots = self.exact_points(y, &Vec::from_iter((run.start..run.end + STRAIGHT).step_by(STRAIGHT)));
        let mut points = vec![(0.0, 0.0); run.len()];
        for (points, ends) in points.chunks_mut(STRAIGHT).zip(knots.windows(2)) {
            let (mut x, mut y) = ends[0];
            let (across, down) = ((ends[1].0 - x) / STRAIGHT as f64, (ends[1].1 - y) / STRAIGHT as f64);
            for point in points {
                (*point, x, y) = ((x, y), x + across, y + down);
            }
        }
        points
    }

    fn exact_points(&self, y: usize, columns: &[usize]) -> Vec<(f64, f64)> {
        let mut points: Vec<_> = columns.iter().map(|&x| (x as f64, y as f64)).collect();
        if let Some(bend) = self.bend.map(|bend| bend.along(y as f64)) {
            for (x, y) in &mut points {
                let (across, down) = bend(*x);
                (*x, *y) = (*x + across, *y + down);
            }
        }
        project_all(&self.matrix, &mut points);
        points
    }

    /// Fills `out` with `reading.planes` values for each of the columns of row `y`.
    #[inline(never)]
    pub fn read(&self, y: usize, columns: &Columns, reading: Reading, out: &mut Vec<f32>) {
        let Picture { width, planes, .. } = *self.picture;
        out.resize(columns.count() * planes, 0.0);
        let (gain, response) = (self.gain, reading.response);
        if self.resampled {
            resample(self.picture, &self.points(y, columns), out);
            out.iter_mut().for_each(|value| *value *= gain);
            response.apply(out);
        } else {
            let (start, row) = project(&self.matrix, 0.0, y as f64);
            let row = row as usize * width * planes..(row as usize + 1) * width * planes;
            let place = (start as usize, self.mirrored, planes);
            match &self.picture.pixels {
                Pixels::U8(values) if !response.is_stored() && out.len() > 1024 => {
                    let table: [f32; 256] = std::array::from_fn(|level| response.of(level as f32 * gain));
                    copy(&values[row], place, columns, out, |level| table[usize::from(level)]);
                }
                _ => {
                    with_values!(self.picture, values => copy(&values[row], place, columns, out, |v| v.value() * gain));
                    response.apply(out);
                }
            }
        }
        if reading.planes < planes {
            for pixel in 0..columns.count() {
                out[pixel] = luma(&out[3 * pixel..3 * pixel + 3]);
            }
            out.truncate(columns.count());
        }
    }

    /// Lowers each of `opacity` to that of the pixel here.
    pub fn limit_opacity(&self, y: usize, columns: &Columns, opacity: &mut [u8]) {
        let Picture { width, height, alpha: Some(alpha), .. } = self.picture else { return };
        for (opacity, (x, y)) in opacity.iter_mut().zip(self.points(y, columns)) {
            let (x, y) = (((x + 0.5) as usize).min(width - 1), ((y + 0.5) as usize).min(height - 1));
            *opacity = alpha[y * width + x].min(*opacity);
        }
    }
}

/// Converts whole pixels of one row, in which the results start at column `start`.
fn copy<T: Copy>(
    row: &[T],
    (start, mirrored, planes): (usize, bool, usize),
    columns: &Columns,
    out: &mut [f32],
    convert: impl Fn(T) -> f32,
) {
    let column = |index: usize| if mirrored { start - columns.get(index) } else { start + columns.get(index) };
    match columns {
        Columns::Run(run) if !mirrored => {
            let row = &row[(start + run.start) * planes..];
            out.iter_mut().zip(row).for_each(|(out, value)| *out = convert(*value));
        }
        _ if planes == 1 => out.iter_mut().enumerate().for_each(|(index, out)| *out = convert(row[column(index)])),
        _ => {
            let row = row.as_chunks::<3>().0;
            for (index, out) in out.as_chunks_mut::<3>().0.iter_mut().enumerate() {
                let [red, green, blue] = row[column(index)];
                *out = [convert(red), convert(green), convert(blue)];
            }
        }
    }
}
