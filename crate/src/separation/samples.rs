//! From samples to a matrix: a draft on a pilot, its refinement on everything, and the findings.

use nalgebra::DMatrix;

use super::data::Data;
use super::draft::Draft;
use super::findings::{self, Findings, Link};
use super::refine::refine;
use super::trail::Trail;
use super::unmixed::inputs_as_they_are;
use crate::kernels::{ascending, moments};
use crate::model::{ErrorKind, Estimator, MAX_CHANNELS, Method, Observer, Options, Result, Role, Verdict};

/// A matrix and what is known about it, before the sources get their sign, scale and order.
#[derive(Clone, Debug)]
pub struct Fit {
    pub mean: Vec<f64>,
    /// Of all samples where there are fewer outputs than inputs. Otherwise it may be that of a subsample.
    pub covariance: DMatrix<f64>,
    pub unmixing: DMatrix<f64>,
    pub estimator: Estimator,
    pub m: usize,
    pub roles: Vec<Role>,
    pub verdict: Verdict,
    pub preparation: Vec<String>,
    /// Whether no mixing was found. Then each output is one input, in the inputs' order.
    pub unmixed: bool,
    /// Whether every output has two sharp bounds.
    pub boxed: bool,
}

/// Fits samples in any order, such as pixels. `start` has rows of weights on the inputs to refine.
pub fn fit_samples(
    channels: &[&[f64]],
    start: Option<&DMatrix<f64>>,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<Fit> {
    check(channels, options)?;
    let names: Vec<String> = (1..=channels.len()).map(|i| format!("input {i}")).collect();
    let (data, mut trail) = (Data::new(channels)?, Trail::new(observer));
    let draft = Draft::new(&data, start, options, &mut trail)?;
    finish(&draft, &data, &names, options, &mut trail, |_| None)
}

pub(super) fn check(channels: &[&[f64]], options: &Options) -> Result<()> {
    let k = channels.len();
    if k < 2 {
        return Err(ErrorKind::Input.because(format!("Separation needs at least two channels, and got {k}.")));
    }
    if k > MAX_CHANNELS {
        return Err(ErrorKind::Limit.because(format!("There are {k} channels, and the limit is {MAX_CHANNELS}.")));
    }
    check_lengths(channels)?;
    options.check(k)
}

pub(super) fn check_lengths<T>(channels: &[&[T]]) -> Result<()> {
    match channels.iter().position(|channel| channel.len() != channels[0].len()) {
        None => Ok(()),
        Some(i) => Err(ErrorKind::Input.because(format!(
            "The channels must be of one length, but the first has {} samples and number {} has {}.",
            channels[0].len(),
            i + 1,
            channels[i].len()
        ))),
    }
}

/// `link_in_time` says what still ties the outputs of a matrix together from one moment to another.
pub(super) fn finish(
    draft: &Draft,
    data: &Data,
    names: &[String],
    options: &Options,
    trail: &mut Trail,
    link_in_time: impl FnOnce(&DMatrix<f64>) -> Option<Link>,
) -> Result<Fit> {
    let (k, evidence) = (names.len(), &draft.best.evidence);
    let mut kept = most_structured(draft, options);
    let refined = refine(draft, &kept, data, options, trail)?;
    let mut unmixing = refined.solution.rows;
    if !unmixing.sum().is_finite() {
        return Err(ErrorKind::Input.because("The values span too wide a range to compute with: rescale them."));
    }

    // Any trace of another source would have blurred an output's bounds.
    let unbounded: Vec<usize> = (0..kept.len()).filter(|&r| !evidence.shapes[kept[r]].bounded).collect();
    let link = (unbounded.len() > 1).then(|| link_in_time(&unmixing.select_rows(&unbounded))).flatten();
    let may_be_unmixed = options.method == Method::Auto && kept.len() == k && link.is_none();
    let as_they_are = may_be_unmixed.then(|| inputs_as_they_are(draft, &unmixing, data)).flatten();
    if let Some(inputs) = &as_they_are {
        unmixing = DMatrix::identity(k, k);
        kept = ascending(inputs.iter().map(|&input| input as f64));
    }
    let findings = Findings {
        draft,
        kept: &kept,
        ratio: data.len() as f64 / draft.pilot.len() as f64,
        converged: refined.solution.converged,
        link,
        unmixed: as_they_are.is_some(),
    };
    let whole = kept.len() < k && refined.spikes.is_empty() && draft.pilot.len() < data.len();
    let mut m = refined.solution.m;
    m.sort_unstable();
    trail.finish();
    Ok(Fit {
        mean: data.mean_without(&refined.spikes),
        covariance: if whole { moments(&data.channels()).1 } else { draft.pilot.whitening.covariance.clone() },
        unmixing,
        estimator: draft.best.estimator,
        m: m[m.len() / 2],
        roles: kept.iter().map(|&i| if evidence.shapes[i].noise { Role::Noise } else { Role::Source }).collect(),
        verdict: findings.verdict(),
        preparation: findings::preparation(&draft.pilot.whitening, names, data.gaps, refined.spikes.len()),
        unmixed: findings.unmixed,
        boxed: evidence.boxed,
    })
}

/// The draft's outputs that are wanted, in the draft's order.
fn most_structured(draft: &Draft, options: &Options) -> Vec<usize> {
    let shapes = &draft.best.evidence.shapes;
    let mut outputs: Vec<usize> = (0..shapes.len()).collect();
    if let Some(wanted) = options.sources.filter(|&wanted| wanted < shapes.len()) {
        let by_range = options.method == Method::Range;
        let order =
            ascending(shapes.iter().map(|s| if by_range { f64::from(s.relative_range()) } else { s.entropy() }));
        outputs.retain(|output| order[..wanted].contains(output));
    }
    outputs
}
