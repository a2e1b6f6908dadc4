//! Choosing how to look at the inputs: the tone response, and whether each colour plane needs its own matrix.

use nalgebra::DMatrix;

use super::PictureProblem;
use super::edge_fit::{EdgeFit, mean_of_pairs, patches};
use super::judge::finds_no_mixing;
use super::planes::Dyes;
use super::rank::Rank;
use crate::model::Tone;
use crate::pictures::{Blocks, Plane, Response};

/// The likeness that unrelated pictures reach by chance. No other view can do clearly better.
const CHANCE: f64 = 0.1;
/// Likeness under this is that of a clean separation.
pub(super) const CLEAN: f64 = 0.125;
/// Another view is taken if it brings the likeness under this share: at all events, and if the result is clean.
/// Real files are never quite linear in any tone, and for a small gain the stored values are the safer.
const CLEAR_GAIN: (f64, f64) = (0.6, 0.85);

/// The share of the likeness that is allowed to the view that is expected.
const EXPECTED: f64 = 1.1;
/// Clipped cells are fitted after all if the others give less than this share of the edges' power.
const LEFT_BY_CLIPPING: f64 = 0.02;
/// JPEG stores colour at half the resolution, so planes are compared in blocks no smaller than this.
const LOSSY_COLOUR_SIDE: usize = 8;

/// The inputs in one tone response, and their edge fit.
pub(super) struct View {
    pub tone: Tone,
    pub response: Response,
    /// Blocks from fine to coarse.
    pub levels: Vec<Blocks>,
    pub rank: Rank,
    /// None if the inputs hold fewer than two pictures.
    pub fit: Option<EdgeFit>,
    pub left_out_clipped: bool,
}

fn levels(finest: Blocks) -> Vec<Blocks> {
    std::iter::successors(Some(finest), Blocks::doubled).collect()
}

fn clearly_better(likeness: f64, before: f64) -> bool {
    likeness < before * if likeness < CLEAN { CLEAR_GAIN.1 } else { CLEAR_GAIN.0 }
}

impl View {
    /// The view in which the sources come apart best.
    pub fn choose(problem: &PictureProblem, progress: &mut dyn FnMut(f32)) -> View {
        let known = problem.options.tone.or(problem.dyes.map(|dyes| match dyes {
            Dyes::Absorbing => Tone::Density,
            Dyes::Glowing => Tone::Stored,
        }));
        let stored = Response::new(Tone::Stored, problem.full_scale);
        let power = |with_clipped| problem.cells.blocks(stored, Plane::Grey, with_clipped).edge_power();
        let with_clipped = !problem.cells.any_clipped() || power(false) < LEFT_BY_CLIPPING * power(true);
        let first = View::new(problem, known.unwrap_or(Tone::Stored), with_clipped, problem.options.block);
        progress(0.5);
        let page = problem.alignment.has_mirror();
        // Dark photographs pass for fluorescence, so those that are not counts may still be in linear light.
        let settled = problem.options.tone.is_some()
            || (known.is_some() && (problem.colour_planes || problem.full_scale != 255.0));

        let Some(fit) = first.fit.as_ref().filter(|_| !settled && (page || first.likeness() > CHANCE)) else {
            return first;
        };

        let others = [Tone::Linear, Tone::Density].map(|tone| View::new(problem, tone, with_clipped, Some(fit.side)));
        progress(0.7);
        // Compression errors can pass for a lower rank in a steep tone response.
        let others = others.into_iter().filter(|view| !problem.lossy || view.rank.basis.nrows() == fit.rows.nrows());
        // A curve can hide a faint leak, which is no gain.
        let others = others.filter(|view| !view.fit.as_ref().is_some_and(|fit| finds_no_mixing(problem, view, fit)));
        let rival = others.min_by(|a, b| a.likeness().total_cmp(&b.likeness()));
        // The two sides of a page are known to add up in density, so there it need only be about as good.
        let expected = |rival: &View| page && rival.tone == Tone::Density;
        let wins = |rival: &View| {
            clearly_better(rival.likeness(), first.likeness())
                || (expected(rival) && rival.likeness() < EXPECTED * first.likeness())
        };
        match rival.filter(wins) {
            Some(rival) => View::new(problem, rival.tone, with_clipped, problem.options.block),
            None => first,
        }
    }

    fn new(problem: &PictureProblem, tone: Tone, with_clipped: bool, side: Option<usize>) -> View {
        let response = Response::new(tone, problem.full_scale);
        let levels = levels(problem.cells.blocks(response, Plane::Grey, with_clipped));
        let rank = Rank::of(problem, response, &levels);
        let fit = (rank.basis.nrows() > 1).then(|| match levels.iter().find(|blocks| Some(blocks.side) == side) {
            Some(blocks) => EdgeFit::new(blocks, &rank.basis, false),
            None => EdgeFit::best(&levels, &rank.basis, problem.lossy),
        });
        View { tone, response, levels, rank, fit, left_out_clipped: !with_clipped }
    }

    fn likeness(&self) -> f64 {
        self.fit.as_ref().map_or(0.0, |fit| mean_of_pairs(&fit.likeness))
    }

    /// The blocks of this side, or the nearest to it.
    pub fn blocks(&self, side: usize) -> &Blocks {
        self.levels.iter().rev().find(|blocks| blocks.side <= side).unwrap_or(&self.levels[0])
    }

    /// A fit for each colour plane, starting from `rows`, if that was asked for or is clearly better.
    pub fn tinted(&self, problem: &PictureProblem, rows: &DMatrix<f64>, side: usize) -> Option<Vec<EdgeFit>> {
        let asked = problem.options.tinted;
        if problem.cells.planes == 1 || asked == Some(false) {
            return None;
        }
        let side = if problem.lossy && problem.options.block.is_none() { side.max(LOSSY_COLOUR_SIDE) } else { side };
        let plane = |plane: usize| {
            let levels = levels(problem.cells.blocks(self.response, Plane::Only(plane), !self.left_out_clipped));
            levels.into_iter().take_while(|blocks| blocks.side <= side).last()
        };
        let planes = (0..3).map(plane).collect::<Option<Vec<Blocks>>>()?;
        let shared: Vec<f64> = planes.iter().map(|blocks| mean_of_pairs(&patches(blocks).likeness(rows))).collect();
        if asked.is_none() && shared.iter().all(|likeness| *likeness < CLEAN) {
            return None;
        }
        let fits: Vec<_> = planes.iter().map(|blocks| EdgeFit::new(blocks, rows, true)).collect();
        let own = fits.iter().map(|fit| mean_of_pairs(&fit.likeness)).sum::<f64>();
        (asked.is_some() || clearly_better(own / 3.0, shared.iter().sum::<f64>() / 3.0)).then_some(fits)
    }
}
