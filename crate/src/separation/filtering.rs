//! Whether the slow part of some signals is drift, to be filtered out, or one of their sources.

use nalgebra::DMatrix;

use super::draft::Draft;
use super::evidence::Evidence;
use crate::estimators::scores::amari_index;
use crate::estimators::unit_rows;
use crate::signals::drift;

/// The share of an output's variance that must be slow before a filtered view is worth a second draft.
const SOME_DRIFT: f64 = 0.03;
/// An output with more slow variance than this is itself a slow source, which the filter would remove.
const SLOW_SOURCE: f64 = 0.5;
/// Drift that leaves less than this share of the variance is removed even from data that will not separate cleanly.
const HEAVY_DRIFT: f64 = 0.4;
/// Independent samples that each filtered output must have. The stumps that a filter leaves of slow waveforms have fewer.
const FEWEST_AFTER_FILTER: f64 = 200.0;
/// An output with no more than this many wanders, and is no waveform. Half as many then do after the filter.
const WANDERING: f64 = 24.0;
/// Two matrices are as good as the same below either of these: nats of mutual information an output, and Amari index.
const SAME_MATRIX: (f64, f64) = (0.01, 0.02);

fn slowest_share(draft: &Draft) -> f64 {
    let outputs = draft.pilot.white.mixed(&draft.best.solution.rows);
    outputs.rows().iter().map(|output| drift::slow_share(output)).fold(0.0, f64::max)
}

pub fn may_drift(draft: &Draft) -> bool {
    !draft.best.evidence.boxed && draft.pilot.len() >= drift::SHORTEST && slowest_share(draft) > SOME_DRIFT
}

/// A filter leaves the mixing as it is, so a matrix that is right for the plain signals is right for the filtered
/// ones too. If those want another, the slow part does not follow the mixing: it is drift.
pub fn is_better_filtered(plain: &Draft, filtered: &Draft) -> bool {
    let (before, after) = (&plain.best.evidence, &filtered.best.evidence);
    let (outputs, slow_share) = (after.shapes.len(), slowest_share(plain));
    let worst_leak = |draft: &Draft| draft.best.evidence.expected_leaks(1.0).into_iter().fold(0.0, f64::max);
    let wanders = before.shapes.iter().any(|shape| shape.timed <= WANDERING);
    let lively = after.shapes.iter().all(|shape| shape.timed >= FEWEST_AFTER_FILTER / if wanders { 2.0 } else { 1.0 });
    let worth_it = if before.is_convincing() {
        // Where the filter took a source away, what is left in its place is nothing, or noise, or still slow.
        let whole = outputs >= before.shapes.len()
            && after.noise_count() == 0
            && lively
            && slowest_share(filtered) < SLOW_SOURCE.min(slow_share) / 2.0;
        after.is_convincing() && whole && (slow_share > SLOW_SOURCE || worst_leak(filtered) < worst_leak(plain))
    } else {
        // Data that neither view separates cleanly keeps its slow part, unless that drowns the rest.
        let usable = 2 * after.noise_count() <= outputs && (after.boxed || lively);
        usable && (after.is_convincing() || variance_left(plain, filtered) < HEAVY_DRIFT)
    };
    // Drift does not repeat itself.
    let waveforms = before.shapes.iter().filter(|shape| shape.repeats && 10.0 * shape.timed < before.samples as f64);
    let slow_sources = 2 * waveforms.count() > before.shapes.len();
    worth_it && !slow_sources && (slow_share < SLOW_SOURCE || !agree(plain, filtered))
}

fn agree(plain: &Draft, filtered: &Draft) -> bool {
    let filtered_rows = plain.pilot.on_white(&filtered.unmixing());
    let of_plain_outputs = plain.best.solution.rows.clone().try_inverse().map(|inverse| filtered_rows * inverse);
    of_plain_outputs.is_some_and(|shares| shares.is_square() && amari_index(&shares) < SAME_MATRIX.1)
        || excess_information(filtered, &plain.unmixing()) <= SAME_MATRIX.0 * filtered.pilot.rank() as f64
}

/// The mean share of an input's variance that the filter leaves.
fn variance_left(plain: &Draft, filtered: &Draft) -> f64 {
    let [before, after] = [plain, filtered].map(|draft| draft.pilot.whitening.covariance.diagonal());
    after.zip_map(&before, |after, before| if before > 0.0 { after / before } else { 0.0 }).mean()
}

/// The mutual information that `unmixing` leaves on a draft's pilot, beyond what the draft's own matrix leaves.
fn excess_information(draft: &Draft, unmixing: &DMatrix<f64>) -> f64 {
    let rows = unit_rows(draft.pilot.on_white(unmixing));
    if !(rows.is_square() && draft.best.solution.rows.is_square()) {
        return f64::INFINITY;
    }
    Evidence::gather(&draft.pilot.white, &rows).mutual_information(&rows) - draft.best.mutual_information()
}
