//! The time axis and the sample rate of a recording.

use std::sync::Arc;

use super::recording::{Column, Recording, Values};
use super::roles::{EPOCH_SIZE, Role};
use crate::formats::table::SECONDS_PER_DAY;

#[derive(Clone, Debug, Default)]
pub struct Timing {
    /// The columns that go to the output: the time, or a date and a time.
    pub columns: Vec<usize>,
    /// Finite and never falling. Dates, clocks and Unix times are given as seconds from the first row.
    pub times: Option<Arc<Vec<f64>>>,
    pub rate: Option<f64>,
}

impl Timing {
    pub fn of(recording: &Recording, stated_rate: Option<f64>) -> Self {
        let is_time = |c: &usize| recording.roles.get(*c) == Some(&Role::Time);
        let Some(first) = (0..recording.columns.len()).find(is_time).filter(|_| recording.rows > 0) else {
            return Self { rate: stated_rate.and_then(tidy), ..Self::default() };
        };
        let is_stamps = |c: usize| matches!(recording.columns[c].values, Values::Stamps(_));
        let date_then_clock = is_time(&(first + 1)) && is_stamps(first) && is_stamps(first + 1) && {
            let cells = recording.cells(0);
            cells[first].contains(':') != cells[first + 1].contains(':')
        };
        let columns = if date_then_clock { vec![first, first + 1] } else { vec![first] };
        let mut axes = columns.iter().rev().filter_map(|&c| axis(&recording.columns[c]));
        let (times, seconds_per_unit) = axes.next().unzip();
        let rate = times.as_ref().zip(seconds_per_unit.flatten()).map(|(times, seconds_per_unit)| {
            (times.len() - 1) as f64 / ((times[times.len() - 1] - times[0]) * seconds_per_unit)
        });
        Self { columns, times, rate: stated_rate.or(rate).and_then(tidy) }
    }
}

/// Undoes the rounding of a division, so that 250 is not reported as 249.99999999999997.
fn tidy(rate: f64) -> Option<f64> {
    let whole = (rate - rate.round()).abs() < 1e-7 * rate;
    (rate.is_finite() && rate > 0.0).then(|| if whole { rate.round() } else { rate })
}

/// A column's times, and the seconds in their unit if that is known.
fn axis(column: &Column) -> Option<(Arc<Vec<f64>>, Option<f64>)> {
    let (times, seconds_per_unit) = match &column.values {
        Values::Text(_) => return None,
        Values::Stamps(seconds) => (Arc::new(since_start(&bridged(seconds))), Some(1.0)),
        Values::Numbers(values) => numeric_axis(column, bridged(values)),
    };
    let usable = times.is_sorted() && times[0] < times[times.len() - 1];
    usable.then_some((times, seconds_per_unit))
}

fn numeric_axis(column: &Column, values: Arc<Vec<f64>>) -> (Arc<Vec<f64>>, Option<f64>) {
    if values[0] >= EPOCH_SIZE {
        let scale = [1.0, 1e-3, 1e-6].into_iter().find(|scale| values[0] * scale < 100.0 * EPOCH_SIZE);
        let scale = named_unit(column).or(scale).unwrap_or(1e-9);
        return (Arc::new(values.iter().map(|value| (value - values[0]) * scale).collect()), Some(1.0));
    }
    // Whole numbers might be in any unit, and a named axis might not be time at all.
    let fractional = values.iter().take(100).any(|value| value.fract() != 0.0);
    let plain = column.words().iter().all(|word| ["t", "x", "value"].contains(&&word[..]) || word.starts_with("time"));
    (values, named_unit(column).or((fractional && plain).then_some(1.0)))
}

/// Gives each gap the time of the row before it, so that one empty cell does not cost the whole axis.
fn bridged(times: &Arc<Vec<f64>>) -> Arc<Vec<f64>> {
    if !times.iter().any(|time| time.is_nan()) {
        return times.clone();
    }
    let mut last = times.iter().copied().find(|time| !time.is_nan()).unwrap_or(0.0);
    let bridge = |&time: &f64| {
        last = if time.is_nan() { last } else { time };
        last
    };
    Arc::new(times.iter().map(bridge).collect())
}

/// Seconds from the first row, carrying on past midnight where only the time of day is known.
fn since_start(seconds: &[f64]) -> Vec<f64> {
    let (mut previous, mut origin) = (seconds[0], seconds[0]);
    let elapsed = |&now: &f64| {
        if (0.5..1.0).contains(&((previous - now) / SECONDS_PER_DAY)) {
            origin -= SECONDS_PER_DAY;
        }
        previous = now;
        now - origin
    };
    seconds.iter().map(elapsed).collect()
}

fn named_unit(column: &Column) -> Option<f64> {
    let unit = column.unit.trim_matches(['(', ')', '[', ']']).to_lowercase();
    column.words().iter().chain([&unit]).rev().find_map(|word| match word.as_str() {
        "s" | "sec" | "secs" | "second" | "seconds" => Some(1.0),
        "ms" | "msec" | "millis" | "milliseconds" => Some(1e-3),
        "us" | "µs" | "μs" | "micros" | "microseconds" => Some(1e-6),
        "ns" | "nanoseconds" => Some(1e-9),
        "min" | "minutes" => Some(60.0),
        "h" | "hours" => Some(3600.0),
        _ => None,
    })
}
