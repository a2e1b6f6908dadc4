//! Tells the channels from the times, counters and other columns that come with them.

use super::recording::{Column, Values};
use crate::kernels::ascending;

/// With fewer rows, a channel may rise evenly by chance.
const RAMP_ROWS: usize = 8;
/// With fewer rows, a channel may rise roughly evenly by chance.
const JITTER_ROWS: usize = 20;
/// A test of steps is tried on this many first, so that ordinary channels cost next to nothing.
const PROBED_STEPS: usize = 2000;
/// How far, as a share of its span, rounding may take a clock off a straight line.
const RAMP_TOLERANCE: f64 = 0.002;
/// Unix time in seconds passed this in 1973. No rising channel is this large.
pub const EPOCH_SIZE: f64 = 1e8;

const TIME_WORDS: &str = "date datetime zeit temps tiempo tempo tijd tid czas время 时间 時間 時刻 seconds epoch \
    elapsed clock millis micros utc";
/// Names that mean time only on a column that never falls.
const WEAK_TIME_WORDS: &str = "t ts s sec secs second ms msec us min minutes hours";
const INDEX_WORDS: &str =
    "index idx sample samples n no nr id row frame count counter seq sequence packet scan unnamed";
const FLAG_WORDS: &str =
    "marker markers trigger trig event events status stim stimulus label class flag trial annotation";
const SENSOR_WORDS: &str =
    "accel acc accelerometer gyro gyroscope mag magnetometer aux analog digital battery other rssi";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Channel,
    Time,
    Counter,
    Text,
    Constant,
    Empty,
    MostlyEmpty,
    /// A marker, or another sensor beside a family of channels.
    Auxiliary,
}

fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|listed| listed == word)
}

pub fn assign(columns: &[Column], rows: usize) -> Vec<Role> {
    let judge = |by_shape| columns.iter().enumerate().map(|(c, column)| role(column, rows, c == 0, by_shape)).collect();
    let mut roles: Vec<_> = judge(true);
    // If every column is a ramp, ramps are what was measured.
    if !roles.contains(&Role::Channel) {
        roles = judge(false);
    }
    let channels = |roles: &[Role]| (0..columns.len()).filter(|&c| roles[c] == Role::Channel).collect::<Vec<_>>();
    let fullest = channels(&roles).iter().map(|&c| rows - columns[c].gaps).max().unwrap_or(0);
    for c in channels(&roles) {
        if 2 * (rows - columns[c].gaps) < fullest {
            roles[c] = Role::MostlyEmpty;
        }
    }
    for c in auxiliary(columns, &channels(&roles)) {
        roles[c] = Role::Auxiliary;
    }
    roles
}

/// Whether a column is named as a time, and whether its name leaves no doubt.
fn time_name(column: &Column) -> (bool, bool) {
    let words = column.words();
    let certain = words.iter().any(|word| word.starts_with("time") || is_among(word, TIME_WORDS))
        || matches!(&words[..], [x, axis] if x == "x" && is_among(axis, "axis value"));
    let unit = column.unit.trim_matches(['(', ')', '[', ']']).to_lowercase();
    let hinted =
        words.first().is_some_and(|word| is_among(word, WEAK_TIME_WORDS)) || is_among(&unit, "s second seconds ms");
    (certain || hinted, certain)
}

fn role(column: &Column, rows: usize, leftmost: bool, by_shape: bool) -> Role {
    let (named_time, surely_time) = time_name(column);
    let values = match &column.values {
        Values::Stamps(_) => return Role::Time,
        Values::Text(_) => return if surely_time && leftmost { Role::Time } else { Role::Text },
        Values::Numbers(values) => values,
    };
    let present = || values.iter().copied().filter(|value| !value.is_nan());
    let (Some(first), Some(last)) = (present().next(), present().next_back()) else {
        return if column.fault.is_some() { Role::Channel } else { Role::Empty };
    };
    if present().all(|value| value == first) {
        return if column.fault.is_some() || rows == 1 { Role::Channel } else { Role::Constant };
    }
    let never_falls = steps_mostly(values, 1.0, &|step| step >= 0.0);
    // Clocks may start again with each trial.
    if (named_time && never_falls) || (surely_time && steps_mostly(values, 0.9, &|step| step >= 0.0)) {
        return Role::Time;
    }
    let whole = || present().all(|value| value.fract() == 0.0);
    let words = column.words();
    if never_falls && words.iter().any(|word| is_among(word, INDEX_WORDS)) && whole() {
        return Role::Counter;
    }
    let count = rows - column.gaps;
    if !by_shape || count < RAMP_ROWS {
        return Role::Channel;
    }
    if steps_mostly(values, 0.9, &|step| step == 1.0) && whole() && first < EPOCH_SIZE {
        return Role::Counter;
    }
    let tolerance = RAMP_TOLERANCE * (last - first).abs();
    let even = || {
        let filled = || values.iter().enumerate().filter(|(_, value)| !value.is_nan());
        let [top, bottom] = [filled().next(), filled().next_back()].map(|end| end.map_or(0, |(row, _)| row));
        let step = (last - first) / (bottom - top) as f64;
        filled().all(|(row, value)| (value - first - step * (row - top) as f64).abs() <= tolerance)
    };
    let roughly_even = || {
        let usual = median_step(values);
        count >= JITTER_ROWS && usual > 0.0 && steps_mostly(values, 0.8, &|step| (step - usual).abs() <= 0.5 * usual)
    };
    let rising = never_falls && (even() || first >= EPOCH_SIZE || (leftmost && roughly_even()));
    // Spectra are often listed from the top of their axis down.
    let falling = leftmost && steps_mostly(values, 1.0, &|step| step < 0.0) && even();
    if rising || falling { Role::Time } else { Role::Channel }
}

/// Whether at least `share` of the steps from row to row pass a test. Steps to or from a gap do not count.
fn steps_mostly(values: &[f64], share: f64, test: &dyn Fn(f64) -> bool) -> bool {
    let passes = |values: &[f64], share: f64| {
        let steps = values.windows(2).map(|pair| pair[1] - pair[0]).filter(|step| !step.is_nan());
        let (passed, all) = steps.fold((0_u32, 0_u32), |(passed, all), step| (passed + u32::from(test(step)), all + 1));
        f64::from(passed) >= share * f64::from(all)
    };
    let any_step = || values.windows(2).any(|pair| !(pair[1] - pair[0]).is_nan());
    passes(&values[..values.len().min(PROBED_STEPS)], share) && passes(values, share) && any_step()
}

/// The usual step near the start.
pub fn median_step(values: &[f64]) -> f64 {
    let steps = values.windows(2).map(|pair| pair[1] - pair[0]).filter(|step| !step.is_nan());
    let steps: Vec<_> = steps.take(PROBED_STEPS).collect();
    ascending(steps.iter().copied()).get(steps.len() / 2).map_or(0.0, |&middle| steps[middle])
}

/// Markers are never mixtures. Motion sensors and the like are not, when they come beside a larger family of channels.
fn auxiliary(columns: &[Column], channels: &[usize]) -> Vec<usize> {
    let words: Vec<_> = columns.iter().map(Column::words).collect();
    let named = |c: usize, list| words[c].iter().any(|word| is_among(word, list));
    let whole = |c: usize| columns[c].numbers().is_some_and(|all| all.iter().all(|v| v.is_nan() || v.fract() == 0.0));
    let (flags, rest): (Vec<usize>, Vec<usize>) = channels.iter().partition(|&&c| named(c, FLAG_WORDS) && whole(c));
    let (sensors, main): (Vec<usize>, Vec<usize>) = rest.iter().partition(|&&c| named(c, SENSOR_WORDS));
    let family =
        |of: &[usize]| of.iter().map(|&a| of.iter().filter(|&&b| words[a] == words[b]).count()).max().unwrap_or(0);
    if family(&main) >= 3.max(family(&sensors)) || (main.len() >= 4 && main.len() > sensors.len()) {
        [flags, sensors].concat()
    } else if rest.len() >= 2 {
        flags
    } else {
        Vec::new()
    }
}
