//! Finding the homography between two pictures: a search on thumbnails, then robust fits at finer and finer scales.

use nalgebra::{DMatrix, DVector, Matrix3};

use super::tiles::{Match, Pair, SURE, pooled, scaling};
use crate::model::AlignChoice;
use crate::pictures::resample::project;
use crate::pictures::stored::quantiles;

/// The pooled match that pictures with nothing in common do not reach, even after the search.
const RELATED: f32 = 7.5;
/// The largest turn, in radians, and change of scale searched for: 5% of the frame at its corners.
const LARGEST_TWIST: f64 = 0.09;
/// How much better a mirrored picture must match, as a symmetric scene matches both ways.
const MIRROR_HANDICAP: f32 = 1.2;
/// A tile that matches by less than this is left out of a fit.
const FAINTEST: f32 = 3.0;
/// How far, in points of a tile, a faint match may lie from where it is expected.
const REACH: usize = 3;
/// Each scale is this much finer than the last. More is quicker but may lose the match.
const REFINEMENT: f64 = 3.0;
/// A misfit, in pixels, that does less harm than resampling would.
const HARMLESS: f64 = 0.12;
/// A second match this strong, beside the first, is a second layer and not an echo of the first.
const SECOND_LAYER: f32 = 0.2;
/// The share of tiles with a second match above which the layers have moved separately.
const STRAY_TILES: f64 = 0.25;

/// How the moving picture lies against the fixed one.
pub struct Registration {
    /// From the fixed picture to the moving one.
    pub matrix: Matrix3<f64>,
    /// Whether parts of the picture match at another shift too.
    pub layers_moved: bool,
}

/// Where a point of the fixed picture was seen, relative to where it was expected.
struct Sighting {
    at: (f64, f64),
    off: (f64, f64),
    weight: f64,
}

impl Pair<'_> {
    /// None if the pictures have nothing in common.
    pub fn register(&self, choice: Option<AlignChoice>) -> Option<Registration> {
        let (mut matrix, mut step) = (self.start(choice)?, self.fixed.step);
        let (mut layers_moved, mut rounds, mut unmoved_rounds) = (false, 0, 0);
        let mut settled = None;
        loop {
            let matches = self.matches(&matrix, step);
            let together = pooled(&matches, self.correlator.side, |_| (0, 0));
            let strength = together.peak(REACH).height;
            if strength < RELATED {
                // A blurred picture has nothing to show at the finest scales.
                break;
            }
            let seen = sightings(&matches, step, settled.is_none());
            let (before, correction) = (matrix, self.correction(&seen, step));
            matrix *= correction;
            let whole = whole_pixel_shift(&before, &matrix, &seen, step);
            let moved = seen.iter().map(|seen| distance(project(&correction, seen.at.0, seen.at.1), seen.at));
            rounds += 1;
            if moved.fold(0.0, f64::max) > if step > 1.0 { 0.7 * step } else { 0.2 } && rounds < 5 {
                continue;
            }
            let stray = matches.iter().filter(|tile| tile.surface.lopsidedness(REACH) > SURE).count();
            layers_moved |= together.lopsidedness(REACH) > RELATED.max(SECOND_LAYER * strength)
                || stray as f64 > STRAY_TILES * matches.len() as f64;
            settled = Some(whole.unwrap_or(matrix));
            unmoved_rounds = if whole == Some(before) { unmoved_rounds + 1 } else { 0 };
            if step == 1.0 || unmoved_rounds == 2 {
                break;
            }
            (matrix, step, rounds) = (whole.unwrap_or(matrix), (step / REFINEMENT).round().max(1.0), 0);
        }
        settled.map(|matrix| Registration { matrix, layers_moved })
    }

    /// The best of the ways in which the pictures might lie, to about a pixel of the thumbnails.
    fn start(&self, choice: Option<AlignChoice>) -> Option<Matrix3<f64>> {
        let (fixed, moving) = (self.fixed.full, self.moving.full);
        let stretch = (moving.width + moving.height) as f64 / (fixed.width + fixed.height) as f64;
        let scales: &[f64] = if (stretch - 1.0).abs() > LARGEST_TWIST / 3.0 { &[1.0, stretch] } else { &[1.0] };
        let mut best = (RELATED, None);
        for (mirrored, barred) in [(false, AlignChoice::Mirrored), (true, AlignChoice::Direct)] {
            for &scale in scales.iter().filter(|_| choice != Some(barred)) {
                let margin = |moving: usize, fixed: usize| ((moving as f64 - scale * fixed as f64) / 2.0).round();
                let centred = scaling(scale, margin(moving.width, fixed.width), margin(moving.height, fixed.height));
                let guess = if mirrored { super::mirror(moving.width) * centred } else { centred };
                let (strength, correction, beyond_doubt) = self.search(&guess);
                if beyond_doubt {
                    return Some(guess * correction);
                }
                if strength > best.0 * if mirrored && best.1.is_some() { MIRROR_HANDICAP } else { 1.0 } {
                    best = (strength, Some(guess * correction));
                }
            }
        }
        best.1
    }

    /// The shift, turn and change of scale on which the tiles agree most, and whether most are sure of it alone.
    /// Pooling the tiles finds a leak too faint for any one of them.
    fn search(&self, guess: &Matrix3<f64>) -> (f32, Matrix3<f64>, bool) {
        let (step, side) = (self.fixed.step, self.correlator.side);
        let (middle_x, middle_y) = (self.fixed.full.width as f64 / 2.0, self.fixed.full.height as f64 / 2.0);
        let matches = self.matches(guess, step);
        let attempt = |turn: f64, growth: f64| {
            let shift = |tile: &Match| {
                let (x, y) = ((tile.x - middle_x) / step, (tile.y - middle_y) / step);
                ((growth * x - turn * y).round() as isize, (turn * x + growth * y).round() as isize)
            };
            (pooled(&matches, side, shift).peak(side), turn, growth)
        };
        let mut best = attempt(0.0, 0.0);
        let agrees = |tile: &&Match| {
            let peak = tile.surface.peak(side);
            peak.height > SURE && distance((peak.x, peak.y), (best.0.x, best.0.y)) < REACH as f64
        };
        let beyond_doubt = 4 * matches.iter().filter(agrees).count() > 3 * matches.len();
        if !beyond_doubt {
            // Neighbouring attempts differ by the width of a peak at a typical tile.
            let count = (LARGEST_TWIST * middle_x.max(middle_y) / step / 2.5).ceil() as i32;
            let twists = || (-count..=count).map(|i| LARGEST_TWIST * f64::from(i) / f64::from(count));
            for (turn, growth) in twists().flat_map(|turn| twists().map(move |growth| (turn, growth))) {
                if turn * turn + growth * growth <= 1.1 * LARGEST_TWIST * LARGEST_TWIST {
                    let next = attempt(turn, growth);
                    best = if next.0.height > best.0.height { next } else { best };
                }
            }
        }
        let (peak, turn, growth) = best;
        if (turn, growth) == (0.0, 0.0) {
            return (peak.height, scaling(1.0, (step * peak.x).round(), (step * peak.y).round()), beyond_doubt);
        }
        let twist = Matrix3::new(1.0 + growth, -turn, 0.0, turn, 1.0 + growth, 0.0, 0.0, 0.0, 1.0);
        let back = scaling(1.0, middle_x + step * peak.x, middle_y + step * peak.y);
        (peak.height, back * twist * scaling(1.0, -middle_x, -middle_y), beyond_doubt)
    }

    /// The homography near the identity that explains most of the sightings.
    fn correction(&self, seen: &[Sighting], step: f64) -> Matrix3<f64> {
        let (width, height) = (self.fixed.full.width as f64, self.fixed.full.height as f64);
        let radius = width.max(height) / 2.0;
        let to_unit = scaling(1.0 / radius, -width / 2.0 / radius, -height / 2.0 / radius);
        let design = DMatrix::from_fn(2 * seen.len(), 8, |row, column| {
            let (x, y) = project(&to_unit, seen[row / 2].at.0, seen[row / 2].at.1);
            [[1.0, 0.0, x, -y, x, y, x * x, x * y], [0.0, 1.0, y, x, -y, x, x * y, y * y]][row % 2][column]
        });
        let offsets = DVector::from_iterator(2 * seen.len(), seen.iter().flat_map(|seen| [seen.off.0, seen.off.1]));
        // Where the tiles do not settle it, shear and perspective stay as they were, and so do turn and scale.
        let reluctance =
            DMatrix::from_diagonal(&DVector::from_vec(vec![1e-6, 1e-6, 1e-3, 1e-3, 0.01, 0.01, 0.01, 0.01]));
        let (mut p, mut tolerance) = (DVector::zeros(8), f64::INFINITY);
        for _ in 0..12 {
            let misfit = &design * &p - &offsets;
            let misses: Vec<f32> =
                misfit.as_slice().chunks(2).map(|m| distance((m[0], m[1]), (0.0, 0.0)) as f32).collect();
            tolerance = (1.5 * quantiles(&misses, [0.5])[0]).min(tolerance).max(0.05 * step);
            let mut weighted = design.clone();
            for (index, mut row) in weighted.row_iter_mut().enumerate() {
                row *= seen[index / 2].weight / (1.0 + (f64::from(misses[index / 2]) / tolerance).powi(2));
            }
            p = (weighted.tr_mul(&design) + &reluctance).lu().solve(&weighted.tr_mul(&offsets)).unwrap_or(p);
        }
        let change = Matrix3::new(p[2] + p[4], p[5] - p[3], p[0], p[3] + p[5], p[2] - p[4], p[1], -p[6], -p[7], 0.0);
        scaling(radius, width / 2.0, height / 2.0) * (Matrix3::identity() + change / radius) * to_unit
    }
}

fn distance(a: (f64, f64), b: (f64, f64)) -> f64 {
    ((a.0 - b.0).powi(2) + (a.1 - b.1).powi(2)).sqrt()
}

/// The peak of each tile near where it is expected or, while `searching`, wherever it is if it is a sure one.
fn sightings(matches: &[Match], step: f64, searching: bool) -> Vec<Sighting> {
    let sighting = |tile: &Match| {
        let near = tile.surface.peak(REACH);
        let far = (searching && near.height < SURE).then(|| tile.surface.peak(tile.surface.side));
        let peak = far.filter(|far| far.height > SURE).unwrap_or(near);
        let weight = f64::from((peak.height / (2.0 * SURE)).min(1.0)).powi(2);
        (peak.height > FAINTEST).then_some(Sighting {
            at: (tile.x, tile.y),
            off: (step * peak.x, step * peak.y),
            weight,
        })
    };
    matches.iter().filter_map(sighting).collect()
}

/// A shift by whole pixels, if one explains what was seen from `before` about as well as `fitted` does.
fn whole_pixel_shift(
    before: &Matrix3<f64>,
    fitted: &Matrix3<f64>,
    seen: &[Sighting],
    step: f64,
) -> Option<Matrix3<f64>> {
    let found = |seen: &Sighting| project(before, seen.at.0 + seen.off.0, seen.at.1 + seen.off.1);
    let typical = |share: f64, measure: &dyn Fn(&Sighting) -> f64| {
        quantiles(&seen.iter().map(|seen| measure(seen) as f32).collect::<Vec<_>>(), [share])[0]
    };
    let misfit =
        |matrix: &Matrix3<f64>| typical(0.7, &|seen| distance(found(seen), project(matrix, seen.at.0, seen.at.1)));
    let direction = fitted[(0, 0)].signum();
    let across = typical(0.5, &|seen| found(seen).0 - direction * seen.at.0).round();
    let down = typical(0.5, &|seen| found(seen).1 - seen.at.1).round();
    // Adding zero turns a rounded -0 into 0.
    let shift = Matrix3::new(direction, 0.0, across + 0.0, 0.0, 1.0, down + 0.0, 0.0, 0.0, 1.0);
    // The fit follows the noise too, the more so the fewer tiles it has.
    let allowance = 1.3 + 6.0 / seen.len().max(1) as f64;
    (misfit(&shift) <= (allowance * misfit(fitted)).max(HARMLESS * step.sqrt())).then_some(shift)
}
