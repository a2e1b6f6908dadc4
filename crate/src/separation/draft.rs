//! Tries the estimators that suit the data on a pilot, and keeps the one that the judge prefers.

use nalgebra::DMatrix;

use super::data::Data;
use super::evidence::Evidence;
use super::pilot::{Pilot, usual_size};
use super::shape::Shape;
use super::spikes;
use super::trail::Trail;
use crate::estimators::deflation::Deflation;
use crate::estimators::ladder::Ladder;
use crate::estimators::quasi_range::{default_m, m_for_coverage};
use crate::estimators::start::rough_rotation;
use crate::estimators::{Solution, completed, learned, range, unit_rows};
use crate::kernels::{dot, square};
use crate::model::{ErrorKind, Estimator, Method, Options, Result};

/// Multiplications in one pass over the pilot, up to which second starts and larger pilots are worth their time.
const CHEAP_PASS: usize = 12_000_000;
/// Below this many channels, sorting the outputs costs more than the multiplications.
const FEW_CHANNELS: usize = 16;
/// Outputs for each dependent pair, from which the pairs are lone ones.
const LONE_PAIRS: usize = 8;
/// How much larger the pilot gets when it showed too little structure, or too few of some rare event.
const GROWTH: usize = 8;
/// A fourth moment above a Gaussian's by this much sends the learned score in first, since the range would wander.
const HEAVY_TAIL: f32 = 4.5;
/// With fewer samples a soft end can pass for a sharp one, so the learned score is tried even on a box.
const SURE_OF_BOUNDS: usize = 4000;
/// The judge's own noise, in units of the estimate's error. Within it the learned score is preferred, since
/// `sharpen` will give it the range's accuracy on bounded outputs too.
const RANGE_HANDICAP: f64 = 2.0;
/// The usual coverage and confidence, where only the other is given.
const USUAL_PROBABILITY: f64 = 0.95;

pub struct Draft {
    pub pilot: Pilot,
    pub best: Attempt,
}

pub struct Attempt {
    pub estimator: Estimator,
    /// Its rows are weights on the pilot's white coordinates.
    pub solution: Solution,
    pub evidence: Evidence,
    /// The matrices that led here.
    pub path: Vec<DMatrix<f64>>,
}

/// The one estimator that the options allow, or None for a free choice.
pub fn required_estimator(options: &Options) -> Result<Option<Estimator>> {
    match (options.method, options.estimator) {
        (Method::Range, _) => Ok(Some(Estimator::Range)),
        (Method::Avosica, _) => Ok(Some(Estimator::Deflation)),
        (_, Some(Estimator::Edges)) => Err(ErrorKind::Option.because("The edge fit is for pictures only.")),
        (_, estimator) => Ok(estimator),
    }
}

/// The m that the options ask for, on n samples.
pub fn required_m(options: &Options, n: usize) -> Result<Option<usize>> {
    if options.coverage.is_some() || options.confidence.is_some() {
        let [coverage, confidence] = [options.coverage, options.confidence].map(|p| p.unwrap_or(USUAL_PROBABILITY));
        let refusal = || format!("{n} samples are too few for a coverage of {coverage} with confidence {confidence}.");
        return m_for_coverage(n, coverage, confidence).map(Some).ok_or_else(|| ErrorKind::Option.because(refusal()));
    }
    match options.m {
        Some(m) if m > n / 2 => {
            Err(ErrorKind::Option.because(format!("m must be at most {}, half the samples.", n / 2)))
        }
        m => Ok(m),
    }
}

impl Draft {
    /// `start` has rows of weights on the inputs to refine, where the caller knows better than a rough rotation.
    pub fn new(data: &Data, start: Option<&DMatrix<f64>>, options: &Options, trail: &mut Trail) -> Result<Self> {
        let (estimator, m) = (required_estimator(options)?, required_m(options, data.len())?);
        let k = data.mean.len();
        let whole = start.is_some() || estimator == Some(Estimator::Deflation);
        let mut size = if whole { data.len() } else { usual_size(k, data.len()) };
        loop {
            let pilot = Pilot::draw(data, size)?;
            let provisional = pilot.len() < data.len();
            let trials = Trials { m: m.filter(|_| !provisional), provisional, estimator, options, trail: &mut *trail };
            let draft = trials.run(data, pilot, start);
            size = data.len().min(GROWTH * size);
            let wanted = options.sources.unwrap_or(k).min(draft.pilot.rank() - 1);
            let structured = draft.pilot.rank() - draft.best.evidence.noise_count();
            let thin = draft.best.evidence.shapes.iter().any(Shape::rests_on_a_few);
            if (structured >= wanted && !thin) || size < 2 * draft.pilot.len() || size > CHEAP_PASS / (k * k) || whole {
                return Ok(draft);
            }
        }
    }

    pub fn unmixing(&self) -> DMatrix<f64> {
        self.pilot.on_inputs(&self.best.solution.rows)
    }
}

/// Where an attempt begins.
#[derive(Clone)]
struct Start {
    rows: DMatrix<f64>,
    path: Vec<DMatrix<f64>>,
    /// Whether it is near enough to skip the coarse stages.
    near: bool,
}

struct Trials<'a, 'b> {
    estimator: Option<Estimator>,
    m: Option<usize>,
    /// Whether the pilot is only a part of the samples.
    provisional: bool,
    options: &'a Options,
    trail: &'a mut Trail<'b>,
}

impl Trials<'_, '_> {
    fn run(mut self, data: &Data, mut pilot: Pilot, given: Option<&DMatrix<f64>>) -> Draft {
        if self.estimator == Some(Estimator::Deflation) {
            let start = Start { rows: DMatrix::identity(pilot.rank(), pilot.rank()), path: Vec::new(), near: false };
            let best = self.attempt(&pilot, Estimator::Deflation, &start);
            return Draft { pilot, best };
        }
        let given = given.filter(|given| given.nrows() <= pilot.rank());
        let mut start = match given {
            Some(given) => Start { rows: completed(&unit_rows(pilot.on_white(given))), path: Vec::new(), near: true },
            None => self.rough_start(&pilot, 0),
        };
        if let Some(trimmed) =
            (self.options.method == Method::Auto && given.is_none()).then(|| spikes::trim(&pilot, data)).flatten()
        {
            let trimmed_start = self.rough_start(&trimmed, 0);
            if spikes::is_better_trimmed((&pilot, &start.rows), (&trimmed, &trimmed_start.rows)) {
                (pilot, start) = (trimmed, trimmed_start);
            }
        }
        let best = self.search(&pilot, start, given.is_none());
        Draft { pilot, best }
    }

    fn search(&mut self, pilot: &Pilot, start: Start, may_restart: bool) -> Attempt {
        use Estimator::{Learned, Range};
        let free = self.estimator.is_none();
        let first = self.estimator.unwrap_or_else(|| if has_heavy_tail(pilot, &start.rows) { Learned } else { Range });
        let mut best = self.attempt(pilot, first, &start);
        if free && first == Range && !(best.evidence.boxed && pilot.len() >= SURE_OF_BOUNDS) {
            // Light tails hold their information at the very ends, which coarse knots would miss.
            let near = Start { rows: best.solution.rows.clone(), path: best.path.clone(), near: true };
            best = better(best, self.attempt(pilot, Learned, &near));
        }
        // One start can end at a saddle or a false minimum, above all with dependent sources.
        let cheap = pilot.len() <= CHEAP_PASS / pilot.rank().max(FEW_CHANNELS).pow(2);
        for seed in (0..3).take_while(|_| cheap && may_restart) {
            if best.is_settled() {
                break;
            }
            let start = if seed == 0 { start.clone() } else { self.rough_start(pilot, seed) };
            // Dependent bounded sources entangle many pairs. One or two among many are no case for the range, which
            // is slow where it does not suit.
            let hopeless = free
                && first == Learned
                && LONE_PAIRS * best.evidence.dependent().len() < pilot.rank()
                && pilot.rank() > LONE_PAIRS;
            for estimator in [Range, Learned].into_iter().skip(usize::from(hopeless)) {
                if self.estimator.is_none_or(|only| only == estimator) && (seed, estimator) != (0, first) {
                    best = better(best, self.attempt(pilot, estimator, &start));
                }
            }
        }
        best
    }

    fn rough_start(&mut self, pilot: &Pilot, seed: u64) -> Start {
        let mut path = Vec::new();
        let rows = rough_rotation(&pilot.white, seed, &mut |rows| self.trail.record(&mut path, rows));
        Start { rows, path, near: false }
    }

    fn attempt(&mut self, pilot: &Pilot, estimator: Estimator, start: &Start) -> Attempt {
        let (white, k, n) = (&pilot.white, pilot.rank(), pilot.len());
        let mut path = start.path.clone();
        let watch = &mut |rows: &DMatrix<f64>| self.trail.record(&mut path, rows);
        watch(&start.rows);
        let solution = match estimator {
            Estimator::Learned => {
                let last = self.m.unwrap_or(learned::finest_m(k));
                learned::maximise(white, &start.rows, (if start.near { 4 * last } else { n / 20 }, last), &[], watch)
            }
            Estimator::Deflation => {
                let usual = Deflation::default();
                let deflation = Deflation {
                    beta: self.options.beta.unwrap_or(usual.beta),
                    tau: self.options.tau.unwrap_or(usual.tau),
                };
                let (p, m) = (self.options.sources.unwrap_or(k).min(k), self.m.unwrap_or(default_m(n)));
                let rows =
                    deflation.avosica(white.clone(), p, m, |rows, done| self.trail.record_at(&mut path, rows, done));
                // The angle left at the last sweep bounds how well the rotation can have settled.
                Solution { rows, m: vec![m; p], converged: deflation.beta.powi(deflation.tau as i32) < 0.02 }
            }
            _ => {
                let ladder = if start.near {
                    Ladder::from_near(white, k, 0, self.m)
                } else {
                    Ladder::from_rough(white, k, self.m)
                };
                range::minimise(white, &start.rows, &Ladder { provisional: self.provisional, ..ladder }, watch)
            }
        };
        let evidence = Evidence::gather(white, &solution.rows);
        Attempt { estimator, evidence, solution, path }
    }
}

impl Attempt {
    fn is_settled(&self) -> bool {
        self.solution.converged && self.evidence.is_convincing()
    }

    pub fn mutual_information(&self) -> f64 {
        self.evidence.mutual_information(&self.solution.rows)
    }
}

/// The attempt with the more independent outputs. But dependent sources have mixtures that are more independent
/// than they are, so a box with sharp sides wins wherever independence is in doubt.
fn better(a: Attempt, b: Attempt) -> Attempt {
    let standing = |attempt: &Attempt| {
        let evidence = &attempt.evidence;
        let doubt = !evidence.dependent().is_empty() || evidence.shapes.iter().any(|shape| shape.repeats);
        let by_range = attempt.estimator == Estimator::Range;
        let suited = !(by_range && evidence.shapes.iter().any(|shape| shape.is_heavy_tailed()));
        (evidence.boxed && doubt, evidence.boxed && doubt && by_range, suited)
    };
    let handicapped = |attempt: &Attempt| {
        let own_error = attempt.solution.rows.len() as f64 / attempt.evidence.samples as f64;
        attempt.mutual_information()
            + if attempt.estimator == Estimator::Range { RANGE_HANDICAP * own_error } else { 0.0 }
    };
    let b_wins = match standing(&b).cmp(&standing(&a)) {
        std::cmp::Ordering::Equal => handicapped(&b) < handicapped(&a),
        order => order.is_gt(),
    };
    if b_wins { b } else { a }
}

fn has_heavy_tail(pilot: &Pilot, rows: &DMatrix<f64>) -> bool {
    pilot.white.mixed(rows).into_rows().into_iter().any(|mut output| {
        square(&mut output);
        dot(&output, &output) > HEAVY_TAIL * output.len() as f32
    })
}
