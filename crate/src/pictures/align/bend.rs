//! What a homography leaves over: the curl of a page, or the distortion of a lens.

use super::register::Sighting;
use crate::model::Bend;

/// How far a sighting counts, in spacings of the grid, and how much. The wide part bridges blank areas.
const REACHES: [(f64, f64); 2] = [(0.9, 1.0), (3.0, 0.01)];
/// The weight of no bend at all, which takes over far from any sighting.
const FLATNESS: f64 = 0.002;
/// A sighting this many pixels, for each pixel of spacing, from its neighbours' mean counts half.
const OUTLYING: f64 = 0.015;

impl Bend {
    /// The smooth field that follows most of the sightings, over a picture of this size.
    pub(super) fn through(seen: &[Sighting], (width, height): (usize, usize), spacing: f64) -> Self {
        let nodes = |length: usize| (length as f64 / spacing).ceil() as usize + 1;
        let (columns, rows) = (nodes(width), nodes(height));
        let mut bend = Bend { left: 0.0, top: 0.0, spacing, offsets: vec![vec![[0.0; 2]; columns]; rows] };
        let mut weights: Vec<f64> = seen.iter().map(|seen| seen.weight).collect();
        for _ in 0..3 {
            let mut totals = vec![vec![[0.0, 0.0, FLATNESS]; columns]; rows];
            for (seen, weight) in seen.iter().zip(&weights) {
                for (reach, share) in REACHES {
                    let falloff = |at: f64, count: usize| -> Vec<f64> {
                        (0..count)
                            .map(|node| libm::exp(-0.5 * ((node as f64 - at / spacing) / reach).powi(2)))
                            .collect()
                    };
                    let across = falloff(seen.at.0, columns);
                    for (row, down) in totals.iter_mut().zip(falloff(seen.at.1, rows)).filter(|(_, down)| *down > 1e-4)
                    {
                        for (total, across) in row.iter_mut().zip(&across) {
                            let weight = share * weight * across * down;
                            *total =
                                [total[0] + weight * seen.off.0, total[1] + weight * seen.off.1, total[2] + weight];
                        }
                    }
                }
            }
            for (offset, [x, y, weight]) in bend.offsets.iter_mut().flatten().zip(totals.into_iter().flatten()) {
                *offset = [x, y].map(|total| (100.0 * total / weight).round() / 100.0);
            }
            for (seen, weight) in seen.iter().zip(&mut weights) {
                let (x, y) = bend.along(seen.at.1)(seen.at.0);
                let miss = libm::hypot(x - seen.off.0, y - seen.off.1) / (OUTLYING * spacing);
                *weight = seen.weight / (1.0 + miss * miss);
            }
        }
        bend
    }

    /// The offset at each point of row `y`.
    pub(crate) fn along(&self, y: f64) -> impl Fn(f64) -> (f64, f64) + use<> {
        /// The two nodes around a position, and the weight of the second.
        fn around(position: f64, count: usize) -> (usize, usize, f64) {
            let first = (position as usize).min(count - 1);
            (first, (first + 1).min(count - 1), position - first as f64)
        }
        let blend = |a: [f64; 2], b: [f64; 2], t: f64| [a[0] + t * (b[0] - a[0]), a[1] + t * (b[1] - a[1])];
        let (above, below, t) = around((y - self.top) / self.spacing, self.offsets.len());
        let row: Vec<_> = self.offsets[above].iter().zip(&self.offsets[below]).map(|(a, b)| blend(*a, *b, t)).collect();
        let (left, per_pixel) = (self.left, 1.0 / self.spacing);
        move |x| {
            let (before, after, t) = around((x - left) * per_pixel, row.len());
            blend(row[before], row[after], t).into()
        }
    }

    pub(super) fn is_whole(&self) -> bool {
        !self.offsets.is_empty() && self.offsets.iter().all(|row| !row.is_empty())
    }
}
