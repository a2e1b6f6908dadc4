//! What the fit needs of the pictures, at a size that does not grow with them: the means of small squares of pixels.

use serde::{Deserialize, Serialize};
use wide::f32x4;

use super::blocks::Blocks;
use super::scene::{Columns, Scene};
use super::stored::{LUMA, OPAQUE};
use super::survey::{Area, stored_reading};
use super::tone::Response;

/// Cells along the side of a tile. It allows blocks of up to 8 cells to be compared in patches of 4 x 4.
const TILE: usize = 32;
/// Tiles kept of a colour pair. More are slower, and average out more of the chance likeness between sources.
const TILES: usize = 100;
/// Pixels read of each input, at most.
const MOST_PIXELS: usize = 7_000_000;

/// Steps to one unit of skewness, which needs little precision.
const SKEW_STEPS: f32 = 16.0;

/// Which values of a colour picture to fit.
#[derive(Clone, Copy, PartialEq)]
pub enum Plane {
    Grey,
    Only(usize),
}

/// Square tiles of cells, from all over the inputs. Each list holds tile after tile, row by row.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cells {
    /// Pixels along the side of a cell.
    pub side: usize,
    pub planes: usize,
    /// For each plane of each input, the mean of the stored values. NaN where there is no opaque cell.
    #[serde(with = "super::packed")]
    means: Vec<Vec<f32>>,
    /// Their deviation and skewness within the cell, from which the mean in another tone response follows closely.
    #[serde(with = "super::packed")]
    deviations: Vec<Vec<f32>>,
    #[serde(with = "super::packed")]
    skews: Vec<Vec<i8>>,
    /// Whether the cell touches a ceiling in any input.
    clipped: Vec<bool>,
}

impl Cells {
    /// The side that suits an area. Larger pictures are blurred over more pixels, so need no small cells.
    pub fn side_for(area: &Area) -> usize {
        [100_000, 1_000_000, 20_000_000]
            .iter()
            .fold(1, |side, step| if area.pixels() > *step { 2 * side } else { side })
    }

    pub fn gather(frames: &[Scene], area: &Area, side: usize, ceilings: &[f32]) -> Self {
        let reading = stored_reading(&frames[0]);
        let (planes, span) = (reading.planes, side * TILE);
        let lists = frames[0].inputs.len() * planes;
        // Cells that keep to JPEG's grid are the least disturbed by it.
        let starts = |range: &std::ops::Range<usize>| {
            let grid = if range.len() > 4 * span { 8 } else { 1 };
            (range.start.next_multiple_of(grid)..(range.end + 1).saturating_sub(2 * side)).step_by(span)
        };
        let mut tiles = Vec::new();
        for scene in frames {
            tiles.extend(starts(&area.rows).flat_map(|top| starts(&area.columns).map(move |left| (scene, left, top))));
        }
        fastrand::Rng::with_seed(0).shuffle(&mut tiles);
        tiles.truncate((12 * TILES / lists).clamp(8, TILES).min(MOST_PIXELS.div_ceil(span * span)));

        let count = tiles.len() * TILE * TILE;
        let (means, deviations) = (vec![vec![f32::NAN; count]; lists], vec![vec![0.0; count]; lists]);
        let mut cells =
            Cells { side, planes, means, deviations, skews: vec![vec![0; count]; lists], clipped: vec![false; count] };
        let mut sums = ColumnSums::default();
        for (tile, (scene, left, top)) in tiles.into_iter().enumerate() {
            let fitting = |start: usize, end: usize| ((end - start) / side).min(TILE);
            let columns = Columns::Run(left..left + side * fitting(left, area.columns.end));
            for row in 0..fitting(top, area.rows.end) {
                for (index, input) in scene.inputs.iter().enumerate() {
                    sums.start(columns.count(), planes);
                    for y in top + row * side..top + (row + 1) * side {
                        input.read(y, &columns, reading, &mut sums.line);
                        input.limit_opacity(y, &columns, &mut sums.opacity);
                        sums.add_line();
                    }
                    cells.store(index, (tile * TILE + row) * TILE, &sums, ceilings[index]);
                }
            }
        }
        cells
    }

    /// Finishes a row of cells of one input, the first of which is number `first`.
    #[inline(never)]
    fn store(&mut self, input: usize, first: usize, sums: &ColumnSums, ceiling: f32) {
        let (side, planes) = (self.side, self.planes);
        let share = 1.0 / (side * side) as f32;
        for (index, opacity) in sums.opacity.chunks_exact(side).enumerate() {
            // One vector holds the planes of a pixel. Its other lanes are not used.
            let (mut mean, mut square, mut cube, mut highest) = (f32x4::ZERO, f32x4::ZERO, f32x4::ZERO, f32x4::ZERO);
            for column in index * side..(index + 1) * side {
                let pixel = |totals: &[f32]| {
                    totals[column * planes..].first_chunk().map_or(f32x4::ZERO, |lanes| (*lanes).into())
                };
                (mean, square, cube) =
                    (mean + pixel(&sums.values), square + pixel(&sums.squares), cube + pixel(&sums.cubes));
                highest = highest.fast_max(pixel(&sums.highest));
            }
            let mean = mean * share;
            let variance = (square * share - mean * mean).fast_max(f32x4::ZERO);
            let deviation = variance.sqrt();
            let skew = (cube * share - mean * (variance * 3.0 + mean * mean)) * SKEW_STEPS / (variance * deviation);
            let (cell, opaque) = (first + index, opacity.iter().all(|opacity| *opacity >= OPAQUE));
            for plane in 0..planes {
                let list = input * planes + plane;
                self.means[list][cell] = if opaque { mean.as_array()[plane] } else { f32::NAN };
                self.deviations[list][cell] = deviation.as_array()[plane];
                self.skews[list][cell] = skew.as_array()[plane] as i8;
                self.clipped[cell] |= highest.as_array()[plane] >= ceiling;
            }
        }
    }

    pub fn any_clipped(&self) -> bool {
        self.clipped.contains(&true)
    }

    /// The cells as blocks in a tone response. The clipped ones are gaps unless `with_clipped`.
    pub fn blocks(&self, response: Response, plane: Plane, with_clipped: bool) -> Blocks {
        let weights = match plane {
            _ if self.planes == 1 => vec![(0, 1.0)],
            Plane::Grey => LUMA.into_iter().enumerate().collect(),
            Plane::Only(plane) => vec![(plane, 1.0)],
        };
        let input = |first: usize| {
            let gap = |clipped: &bool| if *clipped && !with_clipped { f32::NAN } else { 0.0 };
            let mut sums: Vec<f32> = self.clipped.iter().map(gap).collect();
            for &(plane, weight) in &weights {
                let cells = sums.iter_mut().zip(&self.means[first + plane]);
                if response.is_stored() {
                    cells.for_each(|(sum, mean)| *sum += weight * mean);
                } else {
                    // Two values with the cell's three moments stand for its pixels, which is exact for ink on paper.
                    let shapes = self.deviations[first + plane].iter().zip(&self.skews[first + plane]);
                    for ((sum, mean), (deviation, skew)) in cells.zip(shapes) {
                        let lean = f32::from(*skew) * (0.5 / SKEW_STEPS);
                        let reach = (1.0 + lean * lean).sqrt();
                        let low = response.of(mean + deviation * (lean - reach));
                        let high = response.of(mean + deviation * (lean + reach));
                        *sum += weight * (low + (high - low) * (0.5 - 0.5 * lean / reach));
                    }
                }
            }
            sums
        };
        Blocks::new(self.side, TILE, (0..self.means.len()).step_by(self.planes).map(input).collect())
    }
}

/// Totals down the columns of a row of cells. Adding whole lines at once is what SIMD does well.
#[derive(Default)]
struct ColumnSums {
    line: Vec<f32>,
    values: Vec<f32>,
    squares: Vec<f32>,
    cubes: Vec<f32>,
    highest: Vec<f32>,
    opacity: Vec<u8>,
}

impl ColumnSums {
    fn start(&mut self, columns: usize, planes: usize) {
        for totals in [&mut self.values, &mut self.squares, &mut self.cubes, &mut self.highest] {
            totals.clear(); // The padding lets a whole vector be read at the last pixel.
            totals.resize(columns * planes + 3, 0.0);
        }
        self.opacity.clear();
        self.opacity.resize(columns, u8::MAX);
    }

    #[inline(never)]
    fn add_line(&mut self) {
        let totals = self.values.iter_mut().zip(&mut self.squares).zip(&mut self.cubes).zip(&mut self.highest);
        for ((((sum, squares), cubes), highest), value) in totals.zip(&self.line) {
            *cubes += value * value * value;
            *sum += value;
            *squares += value * value;
            *highest = if *value > *highest { *value } else { *highest };
        }
    }
}
