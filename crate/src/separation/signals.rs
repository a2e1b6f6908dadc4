//! Fits signals: samples in time order, which may drift or echo.

use nalgebra::DMatrix;

use super::convention::{mixing_for, rescale, strongest_first};
use super::data::Data;
use super::draft::Draft;
use super::filtering::{is_better_filtered, may_drift};
use super::findings::Link;
use super::samples::{Fit, check, finish};
use super::trail::Trail;
use crate::model::{ErrorKind, Highpass, Method, Model, Observer, Options, Region, Result};
use crate::signals::dropouts::Dropouts;
use crate::signals::{delays, drift, lags};
use crate::slices;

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
        let fit = finish(draft, data, names, options, trail, |unmixing| link_in_time(unmixing, data))?;
        model(fit, names, options, window)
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

fn link_in_time(unmixing: &DMatrix<f64>, data: &Data) -> Option<Link> {
    let (mean, channels) = (&data.mean, &data.channels());
    if delays::echo(unmixing, mean, channels) {
        return Some(Link::Echo);
    }
    lags::share_a_rhythm(unmixing, mean, channels).then_some(Link::Rhythm)
}

fn span(region: Option<Region>, n: usize) -> std::ops::Range<usize> {
    region.map_or(0..n, |region| (region.left * n as f64).round() as usize..(region.right * n as f64).round() as usize)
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
