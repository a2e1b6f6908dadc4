//! The picture behind the method: bounded sources fill a box, and mixing shears it into a parallelogram.
//!
//! Each source is a pair of parallel sides, and its range is the distance between them. All the work is done in
//! whitened coordinates `z`, where a source is an angle: `y = cos(angle) z1 + sin(angle) z2`, with unit variance.

use std::f64::consts::PI;

use nalgebra::{DMatrix, Matrix2, Matrix2xX, RowDVector, Vector2};
use serde::Serialize;

use super::histogram::bounds;
use crate::model::{ErrorKind, Result};

/// Points on the curve of range against angle, one for each degree.
const ANGLES: usize = 180;
/// The share of the plot that the cloud fills. The rest is room for the corners of a poor fit.
const FILL: f64 = 0.8;
/// Sides closer to parallel than this sine meet too far away to draw, and their two sources are the same.
const LEAST_SINE: f64 = 0.02;

/// The plane that two sources span, seen from the two inputs that show it best.
pub struct Plane {
    sources: Vec<usize>,
    /// The unmixing matrix that the plane was made from.
    fitted: DMatrix<f64>,
    inputs: [usize; 2],
    /// 2 x K: from centred inputs to whitened coordinates.
    basis: Matrix2xX<f64>,
    /// 2 x K: from a row of weights to its nearest direction in the plane.
    projection: Matrix2xX<f64>,
    /// From whitened coordinates to the plot, which runs from -1 to 1.
    plot: Matrix2<f64>,
    points: Vec<Vector2<f64>>,
    m: usize,
}

/// What stays the same as the sides are dragged.
#[derive(Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Cloud {
    pub inputs: [usize; 2],
    /// Across, up, across, up...
    pub points: Vec<f32>,
    /// The range at unit variance for each degree from 0 to 180: Fig. 1 of Vrins, Lee and Verleysen.
    pub ranges: Vec<f64>,
}

/// The two sides that bound one source.
#[derive(Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Slab {
    pub source: usize,
    pub degrees: f64,
    pub range: f64,
    /// The two ends of each side, on the plot.
    pub sides: [[[f64; 2]; 2]; 2],
}

#[derive(Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Outline {
    pub slabs: Vec<Slab>,
    /// In whitened units. The contrast is minus its logarithm.
    pub area: f64,
}

impl Plane {
    /// `samples` is K x N. `sources` are one or two rows of `unmixing`, and `m` is the count averaged at each end.
    pub fn new(
        samples: &DMatrix<f64>,
        unmixing: &DMatrix<f64>,
        sources: &[usize],
        m: usize,
        white: bool,
    ) -> Result<Self> {
        let flat =
            || ErrorKind::Input.because("These inputs lie along one line, so there is no parallelogram to draw.");
        let mean = samples.column_mean();
        let centred = DMatrix::from_fn(samples.nrows(), samples.ncols(), |row, at| samples[(row, at)] - mean[row]);
        let covariance = &centred * centred.transpose() / samples.ncols() as f64;
        let rows = spanning_rows(unmixing, sources, &covariance);
        let spread = &rows * &covariance * rows.transpose();
        // Column i holds what the two outputs add to input i, in that input's deviations.
        let mut shares = spread.try_inverse().ok_or_else(flat)? * &rows * &covariance;
        for (input, mut column) in shares.column_iter_mut().enumerate() {
            column /= covariance[(input, input)].sqrt().max(f64::MIN_POSITIVE);
        }
        let seen_from = |[i, j]: [usize; 2]| Matrix2::from_columns(&[shares.column(i), shares.column(j)]).transpose();
        let pairs = (0..samples.nrows()).flat_map(|j| (0..j).map(move |i| [i, j]));
        let openness = |pair: &[usize; 2]| seen_from(*pair).determinant().abs();
        let inputs = pairs.max_by(|a, b| openness(a).total_cmp(&openness(b))).ok_or_else(flat)?;

        let mixing = seen_from(inputs);
        let shear = square_root(mixing * spread * mixing.transpose());
        let basis = shear.try_inverse().filter(|inverse| inverse.sum().is_finite()).ok_or_else(flat)? * mixing * rows;
        let mut points: Vec<_> = (&basis * centred).column_iter().map(|point| point.into_owned()).collect();
        let shape = if white { Matrix2::identity() } else { shear };
        // A skewed cloud lies far to one side of its mean, so it is centred on the box around it.
        let seen = || points.iter().map(|point| shape * point);
        let (low, high) =
            (seen().fold(Vector2::zeros(), |a, b| b.inf(&a)), seen().fold(Vector2::zeros(), |a, b| b.sup(&a)));
        let middle = shape.try_inverse().ok_or_else(flat)? * (low + high) / 2.0;
        points.iter_mut().for_each(|point| *point -= middle);
        let reach = points.iter().map(|point| (shape * point).amax()).fold(0.0, f64::max);
        let projection = &basis * covariance;
        let (sources, fitted) = (sources.to_vec(), unmixing.clone());
        Ok(Self { sources, fitted, inputs, basis, projection, plot: shape * (FILL / reach), points, m })
    }

    pub fn cloud(&self) -> Cloud {
        let range = |degrees: usize| self.bounds(degrees as f64 * PI / ANGLES as f64);
        Cloud {
            inputs: self.inputs,
            points: self.points.iter().flat_map(|point| self.plotted(point).map(|value| value as f32)).collect(),
            ranges: (0..=ANGLES).map(range).map(|[low, high]| high - low).collect(),
        }
    }

    /// The tightest parallelogram whose sides follow the rows of `unmixing`.
    pub fn outline(&self, unmixing: &DMatrix<f64>) -> Outline {
        let angles = self.angles(unmixing);
        let ends = angles.map(|angle| self.bounds(angle));
        let normals = Matrix2::from_rows(&angles.map(|angle| direction(angle).transpose()));
        let meeting = normals.try_inverse().unwrap_or_else(Matrix2::zeros);
        let corner = |a: usize, b: usize| self.plotted(&(meeting * Vector2::new(ends[0][a], ends[1][b])));
        let slab = |(slab, &source): (usize, &usize)| Slab {
            source,
            degrees: angles[slab].to_degrees(),
            range: ends[slab][1] - ends[slab][0],
            sides: [0, 1].map(|side| [0, 1].map(|end| if slab == 0 { corner(side, end) } else { corner(end, side) })),
        };
        let area = (ends[0][1] - ends[0][0]) * (ends[1][1] - ends[1][0]) * meeting.determinant().abs();
        Outline { slabs: self.sources.iter().enumerate().map(slab).collect(), area }
    }

    /// The angle, in degrees, of a source whose sides run along this direction on the plot.
    pub fn degrees_along(&self, across: f64, up: f64) -> f64 {
        angle_of(self.plot.transpose() * Vector2::new(-up, across)).to_degrees()
    }

    /// `unmixing` with the plane's sources turned to these angles. None if that would make them one source.
    pub fn turned(&self, unmixing: &DMatrix<f64>, degrees: &[f64]) -> Option<DMatrix<f64>> {
        let mut turned = unmixing.clone();
        for (&source, angle) in self.sources.iter().zip(degrees) {
            turned.set_row(source, &(direction(angle.to_radians()).transpose() * &self.basis));
        }
        let [first, second] = self.angles(&turned);
        ((first - second).sin().abs() > LEAST_SINE).then_some(turned)
    }

    /// The angles, in degrees, that one of the solver's steps gave to the plane's sources.
    /// The solver orders its rows as it likes, so each source takes the free row that is most like it.
    pub fn degrees_at(&self, step: &DMatrix<f64>, covariance: &DMatrix<f64>) -> Option<Vec<f64>> {
        let deviations = (step * covariance).component_mul(step).column_sum().map(f64::sqrt);
        let mut free: Vec<usize> = (0..step.nrows()).collect();
        let mut angles = Vec::new();
        for &source in &self.sources {
            let likeness = (step * (covariance * self.fitted.row(source).transpose())).component_div(&deviations).abs();
            let best = (0..free.len()).max_by(|&a, &b| likeness[free[a]].total_cmp(&likeness[free[b]]))?;
            angles.push(angle_of(&self.projection * step.row(free.swap_remove(best)).transpose()).to_degrees());
        }
        Some(angles)
    }

    /// A lone source has no neighbour to end its sides, so they end where the cloud does.
    fn angles(&self, unmixing: &DMatrix<f64>) -> [f64; 2] {
        let angle = |&source: &usize| angle_of(&self.projection * unmixing.row(source).transpose());
        let first = angle(&self.sources[0]);
        [first, self.sources.get(1).map_or(first + PI / 2.0, angle)]
    }

    fn bounds(&self, angle: f64) -> [f64; 2] {
        let direction = direction(angle);
        bounds(&self.points.iter().map(|point| direction.dot(point) as f32).collect::<Vec<_>>(), self.m)
    }

    fn plotted(&self, point: &Vector2<f64>) -> [f64; 2] {
        (self.plot * point).into()
    }
}

/// The rows of the sources. A lone source is joined by the input that has least in common with it.
fn spanning_rows(unmixing: &DMatrix<f64>, sources: &[usize], covariance: &DMatrix<f64>) -> Matrix2xX<f64> {
    let first = unmixing.row(sources[0]).into_owned();
    let second = sources.get(1).map(|&source| unmixing.row(source).into_owned()).unwrap_or_else(|| {
        let shared = &first * covariance;
        let overlap = |input: &usize| shared[*input].powi(2) / covariance[(*input, *input)];
        let varying = (0..first.len()).filter(|&input| covariance[(input, input)] > 0.0);
        let other = varying.min_by(|a, b| overlap(a).total_cmp(&overlap(b)));
        RowDVector::from_fn(first.len(), |_, input| f64::from(Some(input) == other))
    });
    Matrix2xX::from_rows(&[first, second])
}

/// The symmetric square root of a 2 x 2 covariance, by Cayley and Hamilton.
fn square_root(covariance: Matrix2<f64>) -> Matrix2<f64> {
    let root = covariance.determinant().sqrt();
    (covariance + Matrix2::identity() * root) / (covariance.trace() + 2.0 * root).sqrt()
}

fn direction(angle: f64) -> Vector2<f64> {
    Vector2::new(angle.cos(), angle.sin())
}

/// A source and its negative have the same sides, so angles run over half a turn.
fn angle_of(direction: Vector2<f64>) -> f64 {
    direction.y.atan2(direction.x).rem_euclid(PI)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Three mixed uniform sources, their unmixing matrix, and the plane of the first and the last.
    fn plane() -> (Plane, DMatrix<f64>) {
        let mut rng = fastrand::Rng::with_seed(2);
        let mixing = DMatrix::from_row_slice(3, 3, &[1.0, 0.3, 0.6, 20.0, 90.0, -10.0, 0.4, -0.2, 1.0]);
        let samples = &mixing * DMatrix::from_fn(3, 4000, |_, _| 5.0 + rng.f64());
        let unmixing = mixing.try_inverse().unwrap();
        (Plane::new(&samples, &unmixing, &[0, 2], 1, false).unwrap(), unmixing)
    }

    #[test]
    fn the_true_sources_are_the_minima_of_range_and_of_area() {
        let (plane, unmixing) = plane();
        let best = plane.outline(&unmixing);
        let least = plane.cloud().ranges.into_iter().fold(f64::INFINITY, f64::min);
        for slab in &best.slabs {
            assert!((slab.range - 12.0_f64.sqrt()).abs() < 0.1 && slab.range < least + 0.1, "{slab:?}");
        }
        let turned = plane.turned(&unmixing, &[best.slabs[0].degrees + 15.0, best.slabs[1].degrees]).unwrap();
        assert!(plane.outline(&turned).area > 1.15 * best.area);
        assert_eq!(turned.row(1), unmixing.row(1));
    }

    #[test]
    fn a_side_on_the_plot_gives_back_its_own_angle() {
        let (plane, unmixing) = plane();
        for slab in plane.outline(&unmixing).slabs {
            let [from, to] = slab.sides[1];
            assert!((plane.degrees_along(to[0] - from[0], to[1] - from[1]) - slab.degrees).abs() < 1e-6);
        }
    }

    #[test]
    fn the_sides_of_two_sources_cannot_be_made_parallel() {
        let (plane, unmixing) = plane();
        assert!(plane.turned(&unmixing, &[40.0, 220.1]).is_none());
    }
}
