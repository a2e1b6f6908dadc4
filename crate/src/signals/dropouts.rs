//! Dropouts: stretches where a sensor that has stopped reads zero, or some other code, far from its signal.

/// Samples in a stretch. A run of equal values that is twice as long is sure to fill one. Shorter ones count as spikes.
const STRETCH: usize = 8;
/// How far a code lies outside the rest of its channel, as a share of their range.
const APART: f64 = 0.25;

/// Channels with NaN in place of their dropouts.
pub struct Dropouts {
    pub channels: Vec<Vec<f64>>,
    /// For each channel, the value that was replaced.
    pub codes: Vec<Option<f64>>,
}

impl Dropouts {
    pub fn find(channels: &[&[f64]]) -> Option<Self> {
        let codes: Vec<Option<f64>> = channels.iter().map(|channel| code(channel)).collect();
        let patched = |(channel, code): (&&[f64], &Option<f64>)| {
            channel.iter().map(|&value| if Some(value) == *code { f64::NAN } else { value }).collect()
        };
        codes
            .iter()
            .any(Option::is_some)
            .then(|| Self { channels: channels.iter().zip(&codes).map(patched).collect(), codes })
    }

    pub fn notes<'a>(&'a self, names: &'a [String]) -> impl Iterator<Item = String> + 'a {
        let stuck = names.iter().zip(&self.codes).filter_map(|(name, code)| Some((name, (*code)?)));
        stuck.map(|(name, code)| {
            format!("{name} sticks at {code} for a while, far from its signal: that counts as a gap.")
        })
    }
}

/// The value at which a channel sticks. A signal that mostly holds its levels, as a square wave does, has none.
#[inline(never)]
fn code(channel: &[f64]) -> Option<f64> {
    let stretches = channel.as_chunks::<STRETCH>().0;
    let is_level = |stretch: &&[f64; STRETCH]| stretch.iter().all(|&value| value == stretch[0]);
    let levels: Vec<f64> = stretches.iter().filter(is_level).map(|stretch| stretch[0]).collect();
    if levels.is_empty() || 3 * levels.len() > stretches.len() {
        return None;
    }
    let ends = [levels.iter().copied().fold(f64::INFINITY, f64::min), levels.iter().copied().fold(f64::MIN, f64::max)];
    ends.into_iter().find(|&code| {
        let rest = channel.iter().copied().filter(|&value| value != code);
        let (low, high) = rest.fold((f64::INFINITY, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
        // One level of a pulse train comes in long runs only now and then.
        let in_stretches = STRETCH * levels.iter().filter(|&&level| level == code).count();
        let in_runs = 3 * in_stretches >= channel.iter().filter(|&&value| value == code).count();
        in_runs && high > low && (low - code).max(code - high) > APART * (high - low)
    })
}
