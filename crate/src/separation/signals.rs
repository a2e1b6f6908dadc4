//! Fits signals: samples in time order, which may drift or echo.

use nalgebra::DMatrix;

use super::convention::{mixing_for, rescale, strongest_first};
use super::data::{Data, slices};
use super::draft::{Draft, excess_information};
use super::samples::{Fit, check, finish};
use super::trail::Trail;
use crate::model::{ErrorKind, Highpass, Method, Model, Observer, Options, Region, Result};
use crate::signals::dropouts::Dropouts;
use crate::signals::{delays, drift};

/// The share of an output's variance that must be slow before a filtered view is worth a second draft.
const SOME_DRIFT: f64 = 0.03;
/// An output with more slow variance than this is itself a slow source, which the filter would remove.
const SLOW_SOURCE: f64 = 0.5;
/// Drift that leaves less than this share of the variance is removed even from data that will not separate cleanly.
const HEAVY_DRIFT: f64 = 0.4;
/// Independent samples that each filtered output must have. The stumps that a filter leaves of slow waveforms have fewer.
const FEWEST_AFTER_FILTER: f64 = 100.0;
/// The mutual information for each output, in nats, below which two matrices are as good as the same.
const SAME_MATRIX: f64 = 0.01;

/// Fits a model to channels of equal length, with one name each. A value that is not finite is a gap.
pub fn fit_signals(
    channels: &[&[f64]],
    names: &[String],
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<Model> {
    check(channels, options)?;
    if names.len() != channels.len() {
        return Err(ErrorKind::Option.because("There must be one name for each channel."));
    }
    let Some(dropouts) = (options.method == Method::Auto).then(|| Dropouts::find(channels)).flatten() else {
        return fit_in_best_view(channels, names, options, observer);
    };
    let model = fit_in_best_view(&slices(&dropouts.channels), names, options, observer)?;
    Ok(Model { preparation: dropouts.notes(names).chain(model.preparation).collect(), ..model })
}

/// As they are, or without their drift.
fn fit_in_best_view(
    channels: &[&[f64]],
    names: &[String],
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<Model> {
    let n = channels[0].len();
    let span = span(options.region, n);
    let mut trail = Trail::new(observer);
    let filtered = |window: usize| -> Vec<Vec<f64>> {
        channels.iter().map(|channel| drift::highpass(channel, window)[span.clone()].to_vec()).collect()
    };
    let plain = Data::new(&channels.iter().map(|channel| &channel[span.clone()]).collect::<Vec<_>>())?;
    let finished = |draft: &Draft, data: &Data, window: Option<usize>, trail: &mut Trail| {
        let has_delays = |unmixing: &DMatrix<f64>| delays::echo(unmixing, &data.mean, &data.channels());
        model(finish(draft, data, names, options, trail, has_delays)?, names, options, window)
    };

    if let Some(window) = options.highpass.filter(|&window| window > 0) {
        if window > n {
            return Err(ErrorKind::Option.because(format!("The high-pass window must be at most {n} samples.")));
        }
        let columns = filtered(window | 1);
        let data = Data::new(&slices(&columns))?;
        return finished(&Draft::new(&data, None, options, &mut trail)?, &data, Some(window | 1), &mut trail);
    }
    let draft = Draft::new(&plain, None, options, &mut trail)?;
    if options.method == Method::Auto && options.highpass.is_none() && may_drift(&draft) {
        let window = drift::window(&plain.channels());
        let columns = filtered(window);
        let data = Data::new(&slices(&columns))?;
        if let Ok(other) = Draft::new(&data, None, options, &mut trail)
            && is_better_filtered(&draft, &other)
        {
            return finished(&other, &data, Some(window), &mut trail);
        }
    }
    finished(&draft, &plain, None, &mut trail)
}

fn span(region: Option<Region>, n: usize) -> std::ops::Range<usize> {
    region.map_or(0..n, |region| (region.left * n as f64).round() as usize..(region.right * n as f64).round() as usize)
}

fn slowest_share(draft: &Draft) -> f64 {
    let outputs = draft.pilot.white.mixed(&draft.best.solution.rows);
    outputs.rows().iter().map(|output| drift::slow_share(output)).fold(0.0, f64::max)
}

fn may_drift(draft: &Draft) -> bool {
    !draft.best.evidence.boxed && draft.pilot.len() >= drift::SHORTEST && slowest_share(draft) > SOME_DRIFT
}

/// A filter leaves the mixing as it is, so a matrix that is right for the plain signals is right for the filtered
/// ones too. If those want another, the slow part does not follow the mixing: it is drift.
fn is_better_filtered(plain: &Draft, filtered: &Draft) -> bool {
    let (before, after) = (&plain.best.evidence, &filtered.best.evidence);
    let outputs = after.shapes.len();
    let worst_leak = |draft: &Draft| draft.best.evidence.expected_leaks(1.0).into_iter().fold(0.0, f64::max);
    let lively = after.shapes.iter().all(|shape| shape.timed >= FEWEST_AFTER_FILTER);
    let worth_it = if before.is_convincing() {
        // Where the filter took a source away, what is left in its place is noise, or still slow.
        let whole =
            after.noise_count() == 0 && lively && slowest_share(filtered) < SLOW_SOURCE.min(slowest_share(plain)) / 2.0;
        after.is_convincing()
            && whole
            && (slowest_share(plain) > SLOW_SOURCE || worst_leak(filtered) < worst_leak(plain))
    } else {
        // Data that neither view separates cleanly keeps its slow part, unless that drowns the rest.
        let usable = 2 * after.noise_count() <= outputs && (after.boxed || lively);
        usable && (after.is_convincing() || variance_left(plain, filtered) < HEAVY_DRIFT)
    };
    // Drift does not repeat itself.
    let waveforms = before.shapes.iter().filter(|shape| shape.repeats && 10.0 * shape.timed < before.samples as f64);
    let slow_sources = 2 * waveforms.count() > before.shapes.len();
    worth_it
        && !slow_sources
        && (slowest_share(plain) < SLOW_SOURCE
            || excess_information(filtered, &plain.unmixing()) > SAME_MATRIX * outputs as f64)
}

/// The mean share of an input's variance that the filter leaves.
fn variance_left(plain: &Draft, filtered: &Draft) -> f64 {
    let [before, after] = [plain, filtered].map(|draft| draft.pilot.whitening.covariance.diagonal());
    after.zip_map(&before, |after, before| if before > 0.0 { after / before } else { 0.0 }).mean()
}

fn model(fit: Fit, names: &[String], options: &Options, window: Option<usize>) -> Result<Model> {
    let mut unmixing = fit.unmixing;
    let mut mixing = mixing_for(&unmixing, &fit.covariance)
        .ok_or_else(|| ErrorKind::Input.because("The inputs are too nearly alike to separate."))?;
    rescale(&mut unmixing, &mut mixing);
    let order =
        if fit.unmixed { (0..names.len()).collect() } else { strongest_first(&unmixing, &mixing, &fit.covariance) };
    let mut model = Model::new(names.to_vec(), fit.mean, &unmixing.select_rows(&order), &mixing.select_columns(&order));
    model.sources.iter_mut().zip(order).for_each(|(source, i)| source.role = fit.roles[i]);
    model.highpass = window.map(|window| Highpass { window });
    (model.method, model.estimator, model.m) = (options.method, Some(fit.estimator), Some(fit.m));
    (model.verdict, model.preparation) = (fit.verdict, fit.preparation);
    if let Some(window) = window {
        model.preparation.push(format!(
            "Slow drift was removed by a high-pass filter of {window} samples, and the sources are written without it."
        ));
    }
    if let Some(Region { left, right, .. }) = options.region {
        let [from, to] = [left, right].map(|side| 100.0 * side);
        model
            .preparation
            .push(format!("The matrix was fitted on the span from {from:.0}% to {to:.0}%, and applied to the whole."));
    }
    Ok(model)
}
