//! Comparing two pictures tile by tile, at any scale.

use nalgebra::{Matrix3, Vector3};

use super::correlate::{Correlator, Surface};
use crate::model::{Picture, PictureMeta, Pixels};
use crate::pictures::resample::project;
use crate::pictures::stored::{Stored, with_values};

/// The longer side of a thumbnail. A tile of it must span more than the pictures may be off by.
const THUMBNAIL: usize = 384;

/// A tile that matches by this much does not do so by chance.
pub const SURE: f32 = 6.0;

/// A picture, and a small grey copy of it. Green stands for grey: it carries most of the detail at a third of the cost.
pub struct Pyramid<'a> {
    pub full: &'a Picture,
    thumbnail: Option<Picture>,
    /// Pixels of the picture to one of the thumbnail.
    pub step: f64,
}

impl<'a> Pyramid<'a> {
    /// The step that suits a picture.
    pub fn step_for(picture: &Picture) -> f64 {
        let step = (picture.width.max(picture.height) / THUMBNAIL).min(picture.width.min(picture.height) / 96);
        step.max(1) as f64
    }

    pub fn new(full: &'a Picture, step: f64) -> Self {
        let side = step as usize;
        let thumbnail = (side > 1).then(|| {
            let (width, height, planes) = (full.width / side, full.height / side, full.planes);
            let count = side.min(3);
            let taps: Vec<usize> = (0..count).map(|tap| (2 * tap + 1) * side / (2 * count)).collect();
            let mut grey = vec![0.0; width * height];
            with_values!(full, values => for (y, out) in grey.chunks_exact_mut(width).enumerate() {
                for (down, across) in taps.iter().flat_map(|down| taps.iter().map(move |across| (down, across))) {
                    let row = &values[((y * side + down) * full.width + across) * planes + planes / 2..];
                    add_every(side * planes, row, out);
                }
            });
            Picture { width, height, planes: 1, pixels: Pixels::F32(grey), alpha: None, meta: PictureMeta::default() }
        });
        Pyramid { full, thumbnail, step }
    }

    /// The grey values at the points to which `matrix` takes a square of `side` points, `step` pixels apart.
    fn tile(&self, matrix: Matrix3<f64>, side: usize, step: f64) -> Vec<f32> {
        let (picture, matrix) = match self.thumbnail.as_ref().filter(|_| step >= self.step) {
            Some(small) => (small, scaling(1.0 / self.step, 0.5 / self.step - 0.5, 0.5 / self.step - 0.5) * matrix),
            None => (self.full, matrix),
        };
        let Picture { width, height, planes, .. } = *picture;
        let (last_x, last_y) = ((width as f32 - 1.0).next_down(), (height as f32 - 1.0).next_down());
        let stride = (matrix * Vector3::x()).cast::<f32>();
        let mut tile = Vec::with_capacity(side * side);
        with_values!(picture, values => for row in 0..side {
            let start = (matrix * Vector3::new(0.0, row as f64, 1.0)).cast::<f32>();
            tile.extend((0..side).map(|column| {
                let column = column as f32;
                let scale = 1.0 / (start.z + stride.z * column);
                let x = ((start.x + stride.x * column) * scale).clamp(0.0, last_x);
                let y = ((start.y + stride.y * column) * scale).clamp(0.0, last_y);
                let at = (y as i32 as usize * width + x as i32 as usize) * planes + planes / 2;
                let (across, down) = (x - x as i32 as f32, y - y as i32 as f32);
                let line = |at: usize| values[at].value() + across * (values[at + planes].value() - values[at].value());
                line(at) + down * (line(at + width * planes) - line(at))
            }));
        });
        tile
    }
}

#[inline(never)]
fn add_every<T: Stored>(stride: usize, values: &[T], sums: &mut [f32]) {
    sums.iter_mut().enumerate().for_each(|(index, sum)| *sum += values[index * stride].value());
}

/// Scales about the origin, then shifts.
pub fn scaling(scale: f64, x: f64, y: f64) -> Matrix3<f64> {
    Matrix3::new(scale, 0.0, x, 0.0, scale, y, 0.0, 0.0, 1.0)
}

/// How one tile of the moving picture matches the fixed one.
pub struct Match {
    /// The tile's centre in the fixed picture.
    pub x: f64,
    pub y: f64,
    pub surface: Surface,
}

/// Two pictures to be lined up.
pub struct Pair<'a> {
    pub fixed: &'a Pyramid<'a>,
    pub moving: &'a Pyramid<'a>,
    pub correlator: &'a Correlator,
}

impl Pair<'_> {
    /// Compares tiles from all over, with points `step` pixels apart. `matrix` takes the fixed picture to the moving.
    /// There are up to `most` tiles along the longer side.
    pub fn matches(&self, matrix: &Matrix3<f64>, step: f64, most: usize) -> Vec<Match> {
        let (side, fixed, moving) = (self.correlator.side, self.fixed.full, self.moving.full);
        let (span, longer) = (side as f64 * step, fixed.width.max(fixed.height) as f64);
        let starts = |length: usize| -> Vec<f64> {
            let room = (length as f64 - span).max(0.0);
            let count = ((most as f64 * length as f64 / longer).ceil()).min((2.0 * room / span).ceil() + 1.0).max(2.0);
            // Small tiles keep off the rim, which the other picture may not cover.
            let inset = ((length as f64 / count - span) / 2.0).max(0.0);
            (0..count as usize).map(|i| (inset + i as f64 * (room - 2.0 * inset) / (count - 1.0)).floor()).collect()
        };
        let mut found = Vec::new();
        for top in starts(fixed.height) {
            for left in starts(fixed.width) {
                let (x, y) = (left + (span - 1.0) / 2.0, top + (span - 1.0) / 2.0);
                let (there_x, there_y) = project(matrix, x, y);
                let inside = |at: f64, length: usize| (span / 4.0..length as f64 - span / 4.0).contains(&at);
                if !(inside(there_x, moving.width) && inside(there_y, moving.height)) {
                    continue;
                }
                let place = scaling(step, left + (step - 1.0) / 2.0, top + (step - 1.0) / 2.0);
                let tiles = (self.fixed.tile(place, side, step), self.moving.tile(matrix * place, side, step));
                let Some(mut surface) = self.correlator.correlate(&tiles.0, &tiles.1) else { continue };
                // A layer may be a negative in one of the pictures.
                let (low, high) = surface.values.iter().fold((0.0, 0.0), |(low, high), v| (v.min(low), v.max(high)));
                if -low > high.max(SURE) {
                    surface.values.iter_mut().for_each(|value| *value = -*value);
                }
                found.push(Match { x, y, surface });
            }
        }
        found
    }
}

/// The evidence of all the tiles together, after moving each by its `shift`.
pub fn pooled(matches: &[Match], side: usize, shift: impl Fn(&Match) -> (isize, isize)) -> Surface {
    let mut total = Surface::flat(side);
    matches.iter().for_each(|tile| total.add(&tile.surface, shift(tile)));
    total.standardise();
    total
}
