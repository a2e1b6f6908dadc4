//! Pixels from all over the inputs, and what they tell: where the borders are, and which values are clipped.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::scene::{Columns, Input, Reading, Scene};
use super::stored::{OPAQUE, quantiles, scattered};
use super::tone::Response;
use crate::model::Tone;

/// A line is blank if it varies by less than this share of the picture's range.
const BLANK: f32 = 0.06;
/// The widest border, as a share of the picture. What is wider is background.
const WIDEST_BORDER: f64 = 0.3;
/// Pixels at the rim that are always left out: even a thin frame is a strong edge that all the sources share.
const RIM: usize = 8;
/// Lines tested across a picture, and points on each.
const BORDER_PROBES: usize = 128;
/// Clipping matters if more than this share of the values reach the ceiling.
const PILED_UP: f64 = 0.0005;

/// A rectangle of the results.
#[derive(Clone, Debug, PartialEq)]
pub struct Area {
    pub columns: Range<usize>,
    pub rows: Range<usize>,
}

impl Area {
    pub fn whole(scene: &Scene) -> Self {
        Area { columns: 0..scene.width, rows: 0..scene.height }
    }

    pub fn pixels(&self) -> usize {
        self.columns.len() * self.rows.len()
    }

    /// About `count` pixels from all over, or all of them: rows, and the columns in each.
    pub fn lattice(&self, count: usize) -> impl Iterator<Item = (usize, Vec<usize>)> {
        let spacing = (self.pixels() as f64 / count.max(1) as f64).sqrt().max(1.0);
        let rows = (self.rows.len() as f64 / spacing).ceil() as usize;
        let columns = count.div_ceil(rows.max(1)).min(self.columns.len());
        // Each row is offset differently, so that stripes in the picture cannot fall in step with the lattice.
        scattered(rows).enumerate().map(move |(row, (across, down))| {
            let place = |index: usize, offset: f64, of: usize, span: &Range<usize>| {
                span.start + ((index as f64 + offset) * span.len() as f64 / of as f64) as usize
            };
            (
                place(row, down, rows, &self.rows),
                (0..columns).map(|i| place(i, across, columns, &self.columns)).collect(),
            )
        })
    }

    /// This area less the lines at its rim that are blank in every input, such as a scanner's lid or a frame.
    pub fn without_borders(&self, scene: &Scene) -> Self {
        let probes = |span: &Range<usize>| -> Vec<usize> {
            let count = BORDER_PROBES.min(span.len());
            (0..count).map(|i| span.start + i * (span.len() - 1) / (count - 1).max(1)).collect()
        };
        let (columns, rows) = (probes(&self.columns), probes(&self.rows));
        let (mut busy_columns, mut busy_rows) = (vec![false; columns.len()], vec![false; rows.len()]);
        let (reading, mut line) = (Reading { planes: 1, ..stored_reading(scene) }, Vec::new());
        for input in &scene.inputs {
            let mut grid = Vec::new();
            for y in &rows {
                input.read(*y, &Columns::Picked(&columns), reading, &mut line);
                grid.extend(&line);
            }
            let range = |values: &mut dyn Iterator<Item = &f32>| {
                let (low, high) = values.fold((f32::MAX, f32::MIN), |(low, high), v| (v.min(low), v.max(high)));
                high - low
            };
            let [low, high] = quantiles(&grid, [0.01, 0.99]);
            let limit = BLANK * (high - low) as f32;
            for (row, busy) in grid.chunks(columns.len()).zip(&mut busy_rows) {
                *busy |= range(&mut row.iter()) > limit;
            }
            for (x, busy) in busy_columns.iter_mut().enumerate() {
                *busy |= range(&mut grid[x..].iter().step_by(columns.len())) > limit;
            }
        }
        let trimmed = |probes: &[usize], busy: &[bool]| {
            // One more line is dropped, as the border's own edge lies just inside the last blank one.
            let border = |first_busy: Option<usize>| match first_busy {
                Some(blank @ 1..) if blank as f64 <= WIDEST_BORDER * busy.len() as f64 => blank + 1,
                _ => 0,
            };
            let (first, last) = (border(busy.iter().position(|b| *b)), border(busy.iter().rev().position(|b| *b)));
            let (start, end) = (probes[0], probes[probes.len() - 1] + 1);
            let rim = ((end - start) / 32).min(RIM);
            probes[first].max(start + rim)..(probes[probes.len() - 1 - last] + 1).min(end - rim)
        };
        if columns.len().min(rows.len()) < BORDER_PROBES / 4 {
            return self.clone();
        }
        Area { columns: trimmed(&columns, &busy_columns), rows: trimmed(&rows, &busy_rows) }
    }
}

pub(super) fn stored_reading(scene: &Scene) -> Reading {
    Reading { planes: scene.planes(), response: Response::new(Tone::Stored, 1.0) }
}

/// Opaque pixels from all over, as stored values on the common scale.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Survey {
    pub planes: usize,
    /// For each input, the same pixels with their planes interleaved.
    #[serde(with = "super::packed")]
    pub values: Vec<Vec<f32>>,
}

impl Survey {
    /// About `count` values of each input, shared among the frames.
    pub fn of(frames: &[Scene], area: &Area, count: usize) -> Self {
        let reading = stored_reading(&frames[0]);
        let (planes, mut line) = (reading.planes, Vec::new());
        let mut values = vec![Vec::new(); frames[0].inputs.len()];
        let mut usable = Vec::new();
        for scene in frames {
            for (y, columns) in area.lattice(count.div_ceil(planes * frames.len())) {
                let (mut opacity, columns) = (vec![u8::MAX; columns.len()], Columns::Picked(&columns));
                for (input, values) in scene.inputs.iter().zip(&mut values) {
                    input.limit_opacity(y, &columns, &mut opacity);
                    input.read(y, &columns, reading, &mut line);
                    values.extend(&line);
                }
                usable.extend(opacity.iter().map(|opacity| *opacity >= OPAQUE));
            }
        }
        Survey { planes, values }.filtered(usable, |_, value| value.is_finite())
    }

    /// The pixels that are `usable` and whose every value passes `test`, which is also told the input.
    fn filtered(mut self, mut usable: Vec<bool>, test: impl Fn(usize, f32) -> bool) -> Self {
        for (input, values) in self.values.iter().enumerate() {
            let pixels = usable.iter_mut().zip(values.chunks_exact(self.planes));
            pixels.for_each(|(usable, pixel)| *usable &= pixel.iter().all(|value| test(input, *value)));
        }
        if usable.contains(&false) {
            for values in &mut self.values {
                let pixels = values.chunks_exact(self.planes).zip(&usable).filter(|(_, usable)| **usable);
                *values = pixels.flat_map(|(pixel, _)| pixel).copied().collect();
            }
        }
        self
    }

    pub fn pixels(&self) -> usize {
        self.values[0].len() / self.planes
    }

    /// For each input, the value from which it is clipped. Infinite if it is not.
    pub fn ceilings(&self, scene: &Scene, full_scale: f64) -> Vec<f32> {
        let ceiling = |(values, input): (&Vec<f32>, &Input)| {
            // Resampling overshoots, so the pile need not be at the very top.
            let top = quantiles(values, [1.0 - PILED_UP])[0] as f32;
            // A sensor with fewer bits than its file stops just short of a power of two.
            let count = (top / input.gain).round() as u32;
            let white = full_scale as f32;
            if (0.998 * white..1.1 * white).contains(&top) {
                0.998 * white
            } else if count > 255 && count.wrapping_add(1).is_power_of_two() {
                0.9999 * top
            } else {
                f32::INFINITY
            }
        };
        self.values.iter().zip(&scene.inputs).map(ceiling).collect()
    }

    /// The pixels that are under the ceilings.
    pub fn unclipped(&self, ceilings: &[f32]) -> Self {
        self.clone().filtered(vec![true; self.pixels()], |input, value| value < ceilings[input])
    }

    /// The values in a tone response: of one plane, or of all.
    pub fn toned(&self, response: Response, plane: Option<usize>) -> Vec<Vec<f64>> {
        let (first, stride) = plane.map_or((0, 1), |plane| (plane, self.planes));
        let toned = |values: &Vec<f32>| {
            values.iter().skip(first).step_by(stride).map(|value| f64::from(response.of(*value))).collect()
        };
        self.values.iter().map(toned).collect()
    }
}
