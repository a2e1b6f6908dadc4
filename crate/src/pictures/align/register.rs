//! Finding the homography between two pictures: a search on thumbnails, then robust fits at finer and finer scales.

use nalgebra::{DMatrix, DVector, Matrix3};

use super::correlate::Surface;
use super::moves_whole_pixels;
use super::tiles::{Match, Pair, SURE, pooled, scaling};
use crate::model::{AlignChoice, Bend};
use crate::pictures::resample::project;
use crate::pictures::stored::quantiles;

/// The pooled match that pictures with nothing in common do not reach, even after the search.
const RELATED: f32 = 7.5;
/// The largest turn, in radians, and change of scale searched for: 5% of the frame at its corners.
const LARGEST_TWIST: f64 = 0.09;
/// What the best of so many turns and scales gains by chance.
const LUCK: f32 = 2.5;
/// How much better a mirrored picture must match, as a symmetric scene matches both ways.
const MIRROR_HANDICAP: f32 = 1.2;
/// A tile that matches by less than this is left out of a fit.
const FAINTEST: f32 = 3.0;
/// The weight of a tile that is just sure. It grows with the square of the match, up to 1.
const SURE_WEIGHT: f64 = 0.25;
/// Tiles that are enough to judge a fit by.
const ENOUGH_TILES: usize = 8;
/// How far, in points of a tile, a faint match may lie from where it is expected.
const REACH: usize = 3;
/// Each scale is this much finer than the last. More is quicker but may lose the match.
const REFINEMENT: f64 = 3.0;
/// Tiles along the longer side, for a homography and for a bend. More are slower and give a surer fit.
const TILES: (usize, usize) = (7, 24);
/// The same, to confirm that a picture has not moved.
const TILES_TO_CONFIRM: usize = 5;
/// A misfit of the homography, in points of a tile, that is more than the noise of the matches.
const BENT: f64 = 0.45;
/// At full size, a round that moves no tile by this many pixels is the last.
const SETTLED: f64 = 0.08;
/// A misfit, in pixels, that does less harm than resampling would.
const HARMLESS: f64 = 0.12;
/// A picture is left in place if that misfits by less than this many times the scatter of the matches.
const IN_PLACE: f64 = 4.0;
/// A second match this strong, beside the first, is a second layer and not an echo of the first.
const SECOND_LAYER: f32 = 0.2;
/// The share of tiles with a second match above which the layers have moved separately.
const STRAY_TILES: f64 = 0.25;

/// How the moving picture lies against the fixed one.
pub struct Registration {
    /// From the fixed picture to the moving one.
    pub matrix: Matrix3<f64>,
    pub bend: Option<Bend>,
    /// Whether parts of the picture match at another shift too.
    pub layers_moved: bool,
}

/// Where a search on the thumbnails ended.
struct Start {
    matrix: Matrix3<f64>,
    strength: f32,
    /// Whether most tiles are sure of it alone.
    beyond_doubt: bool,
    /// The tiles' matches, if the search ended where it began.
    matches: Option<Vec<Match>>,
}

/// Where a point of the fixed picture was seen, relative to where it was expected.
pub struct Sighting {
    pub at: (f64, f64),
    pub off: (f64, f64),
    pub weight: f64,
}

impl Pair<'_> {
    /// None if the pictures have nothing in common.
    pub fn register(&self, choice: Option<AlignChoice>) -> Option<Registration> {
        let Start { mut matrix, matches: mut known, .. } = self.start(choice)?;
        let mut step = self.fixed.step;
        let (mut layers_moved, mut rounds, mut unmoved_rounds) = (false, 0, 0);
        let (mut settled, mut bent) = (None, false);
        loop {
            let tiles = if unmoved_rounds > 0 { TILES_TO_CONFIRM } else { TILES.0 };
            let matches = known.take().unwrap_or_else(|| self.matches(&matrix, step, tiles));
            let together = pooled(&matches, self.correlator.side, |_| (0, 0));
            let strength = together.peak(REACH).height;
            if strength < RELATED {
                // A blurred picture has nothing to show at the finest scales.
                break;
            }
            let mut seen = sightings(&matches, step, settled.is_none());
            // Faint tiles scatter, and would turn a picture that only their sum can place.
            let faint = count_sure(&seen) < ENOUGH_TILES.min(matches.len() / 2) && moves_whole_pixels(&matrix);
            if faint {
                let peak = together.peak(REACH);
                let pixels = |points: f64| if points.abs() < 0.7 { 0.0 } else { (points * step).round() };
                seen.iter_mut().for_each(|seen| seen.off = (pixels(peak.x), pixels(peak.y)));
            }
            let (before, correction) = (matrix, self.correction(&seen, step));
            matrix *= correction;
            let seen = trusted(seen, &correction, step);
            let scatter = misfit(&before, &matrix, &seen);
            let whole = whole_pixel_shift(&before, &matrix, &seen, step, scatter);
            let moved = seen.iter().map(|seen| distance(project(&correction, seen.at.0, seen.at.1), seen.at));
            rounds += 1;
            if moved.fold(0.0, f64::max) > (if step > 1.0 { 0.7 * step } else { SETTLED }).max(scatter) && rounds < 5 {
                continue;
            }
            // A page has one layer on each side, but its lines of text match at many shifts.
            layers_moved |= matrix[(0, 0)] > 0.0 && has_second_layer(&matches, &together, strength);
            (settled, bent) = (
                Some(whole.unwrap_or(matrix)),
                whole.is_none() && scatter > BENT * step && count_sure(&seen) >= ENOUGH_TILES,
            );
            unmoved_rounds = if whole == Some(before) { unmoved_rounds + 1 } else { 0 };
            if step == 1.0 || unmoved_rounds == 2 {
                break;
            }
            (matrix, step, rounds) = (whole.unwrap_or(matrix), (step / REFINEMENT).round().max(1.0), 0);
        }
        settled.map(|matrix| Registration {
            matrix,
            bend: (bent && !layers_moved).then(|| self.bend(&matrix)),
            layers_moved,
        })
    }

    fn bend(&self, matrix: &Matrix3<f64>) -> Bend {
        let size = (self.fixed.full.width, self.fixed.full.height);
        let spacing = (size.0.max(size.1) / TILES.1).max(self.correlator.side / 2) as f64;
        let step = (1.5 * spacing / self.correlator.side as f64).round().max(1.0);
        Bend::through(&sightings(&self.matches(matrix, step, TILES.1), step, false), size, spacing)
    }

    /// The best of the ways in which the pictures might lie, to about a pixel of the thumbnails.
    fn start(&self, choice: Option<AlignChoice>) -> Option<Start> {
        let (fixed, moving) = (self.fixed.full, self.moving.full);
        let stretch = (moving.width + moving.height) as f64 / (fixed.width + fixed.height) as f64;
        let scales: &[f64] = if (stretch - 1.0).abs() > LARGEST_TWIST / 3.0 { &[1.0, stretch] } else { &[1.0] };
        let mut best: Option<Start> = None;
        for (mirrored, barred) in [(false, AlignChoice::Mirrored), (true, AlignChoice::Direct)] {
            for &scale in scales.iter().filter(|_| choice != Some(barred)) {
                let margin = |moving: usize, fixed: usize| ((moving as f64 - scale * fixed as f64) / 2.0).round();
                let centred = scaling(scale, margin(moving.width, fixed.width), margin(moving.height, fixed.height));
                let guess = if mirrored { super::mirror(moving.width) * centred } else { centred };
                let (found, handicap) = (self.search(&guess), if mirrored { MIRROR_HANDICAP } else { 1.0 });
                if found.beyond_doubt {
                    return Some(found);
                }
                if found.strength > best.as_ref().map_or(RELATED, |best| handicap * best.strength) {
                    best = Some(found);
                }
            }
        }
        best
    }

    /// The shift, turn and change of scale on which the tiles agree most.
    /// Pooling the tiles finds a leak too faint for any one of them.
    fn search(&self, guess: &Matrix3<f64>) -> Start {
        let (step, side) = (self.fixed.step, self.correlator.side);
        let (middle_x, middle_y) = (self.fixed.full.width as f64 / 2.0, self.fixed.full.height as f64 / 2.0);
        let matches = self.matches(guess, step, TILES.0);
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
        let plain = best.0.height;
        let beyond_doubt = 4 * matches.iter().filter(agrees).count() > 3 * matches.len();
        if !beyond_doubt {
            // Neighbouring attempts differ by the width of a peak at a typical tile.
            let count = (LARGEST_TWIST * middle_x.max(middle_y) / step / 2.5).ceil() as i32;
            let twists = || (-count..=count).map(|i| LARGEST_TWIST * f64::from(i) / f64::from(count));
            for (turn, growth) in twists().flat_map(|turn| twists().map(move |growth| (turn, growth))) {
                if turn * turn + growth * growth <= 1.1 * LARGEST_TWIST * LARGEST_TWIST {
                    let next = attempt(turn, growth);
                    best = if next.0.height > best.0.height.max(plain + LUCK) { next } else { best };
                }
            }
        }
        let (peak, turn, growth) = best;
        let start = |matrix, matches| Start { matrix, strength: peak.height, beyond_doubt, matches };
        if (turn, growth) == (0.0, 0.0) {
            let shift = scaling(1.0, step * peak.x.round(), step * peak.y.round());
            return start(guess * shift, (shift == Matrix3::identity()).then_some(matches));
        }
        let twist = Matrix3::new(1.0 + growth, -turn, 0.0, turn, 1.0 + growth, 0.0, 0.0, 0.0, 1.0);
        let back = scaling(1.0, middle_x + step * peak.x, middle_y + step * peak.y);
        start(guess * back * twist * scaling(1.0, -middle_x, -middle_y), None)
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

/// Whether the tiles match at another shift too: all at the same one, or many at their own.
fn has_second_layer(matches: &[Match], together: &Surface, strength: f32) -> bool {
    let stray = matches.iter().filter(|tile| tile.surface.lopsidedness(REACH) > SURE).count();
    together.lopsidedness(REACH) > RELATED.max(SECOND_LAYER * strength)
        || stray as f64 > STRAY_TILES * matches.len() as f64
}

/// The peak of each tile near where it is expected or, while `searching`, wherever it is if it is a sure one.
fn sightings(matches: &[Match], step: f64, searching: bool) -> Vec<Sighting> {
    let sighting = |tile: &Match| {
        let near = tile.surface.peak(REACH);
        let far = (searching && near.height < SURE).then(|| tile.surface.peak(tile.surface.side));
        let peak = far.filter(|far| far.height > SURE).unwrap_or(near);
        let weight = (SURE_WEIGHT * f64::from(peak.height / SURE).powi(2)).min(1.0);
        (peak.height > FAINTEST).then_some(Sighting {
            at: (tile.x, tile.y),
            off: (step * peak.x, step * peak.y),
            weight,
        })
    };
    matches.iter().filter_map(sighting).collect()
}

fn count_sure(seen: &[Sighting]) -> usize {
    seen.iter().filter(|seen| seen.weight > SURE_WEIGHT).count()
}

/// The sightings that `correction` comes near, and of those only the sure ones if there are enough.
fn trusted(mut seen: Vec<Sighting>, correction: &Matrix3<f64>, step: f64) -> Vec<Sighting> {
    let miss = |seen: &Sighting| distance(seen.found(&Matrix3::identity()), project(correction, seen.at.0, seen.at.1));
    seen.retain(|seen| miss(seen) < (REACH + 1) as f64 * step);
    if count_sure(&seen) >= ENOUGH_TILES {
        seen.retain(|seen| seen.weight > SURE_WEIGHT);
    }
    seen
}

impl Sighting {
    /// The point of the moving picture, if it was seen from `matrix`.
    fn found(&self, matrix: &Matrix3<f64>) -> (f64, f64) {
        project(matrix, self.at.0 + self.off.0, self.at.1 + self.off.1)
    }
}

fn quantile(seen: &[Sighting], share: f64, measure: impl Fn(&Sighting) -> f64) -> f64 {
    quantiles(&seen.iter().map(|seen| measure(seen) as f32).collect::<Vec<_>>(), [share])[0]
}

/// The distance within which `matrix` explains most of what was seen from `before`.
fn misfit(before: &Matrix3<f64>, matrix: &Matrix3<f64>, seen: &[Sighting]) -> f64 {
    quantile(seen, 0.6, |seen| distance(seen.found(before), project(matrix, seen.at.0, seen.at.1)))
}

/// A shift by whole pixels, if one explains what was seen about as well as `fitted`, whose misfit is `scatter`.
fn whole_pixel_shift(
    before: &Matrix3<f64>,
    fitted: &Matrix3<f64>,
    seen: &[Sighting],
    step: f64,
    scatter: f64,
) -> Option<Matrix3<f64>> {
    let direction = fitted[(0, 0)].signum();
    let across = quantile(seen, 0.5, |seen| seen.found(before).0 - direction * seen.at.0).round();
    let down = quantile(seen, 0.5, |seen| seen.found(before).1 - seen.at.1).round();
    // Adding zero turns a rounded -0 into 0.
    let shift = Matrix3::new(direction, 0.0, across + 0.0, 0.0, 1.0, down + 0.0, 0.0, 0.0, 1.0);
    // Pictures that may already be lined up get the benefit of the doubt.
    if misfit(before, &Matrix3::identity(), seen) < (IN_PLACE * scatter).min(step) {
        return Some(Matrix3::identity());
    }
    // The fit follows the noise too, the more so the fewer tiles it has.
    let noise = ((1.4 + 8.0 / seen.len().max(1) as f64) * scatter).min(step);
    (misfit(before, &shift, seen) <= noise.max(HARMLESS * step.sqrt())).then_some(shift)
}
