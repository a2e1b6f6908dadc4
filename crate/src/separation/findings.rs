//! The judge's findings and the preparation, in plain sentences.

use super::draft::Draft;
use super::whitening::{Redundancy, Whitening};
use crate::model::{Estimator, Level, Verdict};

/// The share of an output's power from the others, by chance alone, above which it is not called good (18 dB).
const TOLERABLE_LEAK: f64 = 0.016;
/// Independent samples after which outputs that look Gaussian are taken to be so.
const SURE_OF_NOISE: f64 = 1000.0;

/// What ties outputs together in time.
#[derive(Clone, Copy, PartialEq)]
pub enum Link {
    Echo,
    Rhythm,
}

pub struct Findings<'a> {
    pub draft: &'a Draft,
    /// The draft's outputs that the result has.
    pub kept: &'a [usize],
    /// How many samples the fit saw for each that the judge did.
    pub ratio: f64,
    pub converged: bool,
    pub link: Option<Link>,
    pub unmixed: bool,
}

impl Findings<'_> {
    pub fn verdict(&self) -> Verdict {
        let mut verdict = Verdict::default();
        if self.draft.pilot.rank() == 1 {
            verdict.add(
                Level::Failed,
                "The inputs all carry the same signal, so there is nothing to separate. Use inputs that mix the \
                 sources in different proportions.",
            );
            return verdict;
        }
        if self.unmixed {
            verdict.add(Level::Good, "No mixing found: the inputs come back as they were.");
        }
        self.add_doubts(&mut verdict);
        if verdict.reasons.is_empty() {
            let reason = if self.draft.best.evidence.boxed {
                "Every source has sharp upper and lower bounds, which a mixture would not have."
            } else {
                "The sources are independent of one another, and have enough structure to tell them apart."
            };
            verdict.add(Level::Good, reason);
        }
        verdict
    }

    fn add_doubts(&self, verdict: &mut Verdict) {
        let evidence = &self.draft.best.evidence;
        let kept_shapes = || self.kept.iter().map(|&i| &evidence.shapes[i]);
        if self.link == Some(Link::Echo) {
            verdict.add(
                Level::Doubtful,
                "The outputs still echo one another with a delay, as with microphones in a room or any signal that \
                 travels between the sensors, and no single matrix can undo that. Use sensors that pick up each source at the same instant.",
            );
        }
        if self.link == Some(Link::Rhythm) {
            verdict.add(
                Level::Doubtful,
                "Some outputs share a rhythm, so they are related or still mixed. If the sources fade or swell \
                 together, try fitting on a span where they are steady.",
            );
        }
        let noise = kept_shapes().filter(|shape| shape.noise).count();
        // Outputs that a deflation never reached may be noise too.
        let unseen = self.draft.pilot.rank() - evidence.shapes.len();
        if noise > 0 && evidence.noise_count() + unseen > 1 {
            let sure = kept_shapes().all(|shape| shape.noise && shape.effective > SURE_OF_NOISE);
            let structured = self.kept.len() - noise;
            let reason = match structured {
                0 if sure => "The outputs look like Gaussian noise, and such sources cannot be told from their \
                              mixtures. Separation needs sources with bounds, peaks or bursts."
                    .to_string(),
                0 => "The outputs cannot be told from Gaussian noise, so they may still be mixed. Try a longer \
                      recording, with more ups and downs in it."
                    .to_string(),
                _ => format!(
                    "Some outputs look like Gaussian noise, and may still be mixed with one another. Set the number \
                     of sources to {structured} to keep only the others."
                ),
            };
            verdict.add(if sure { Level::Failed } else { Level::Doubtful }, reason);
        }
        // Noise that was left out is fitted only roughly, and may well hold a little of what was kept.
        let matters = |i: &usize| {
            self.kept.contains(i) || (self.draft.best.estimator == Estimator::Learned && !evidence.shapes[*i].noise)
        };
        let concerns_us =
            |(i, j): &(usize, usize)| (self.kept.contains(i) && matters(j)) || (self.kept.contains(j) && matters(i));
        if (!evidence.boxed && evidence.dependent().iter().any(concerns_us)) || evidence.crowded.iter().any(concerns_us)
        {
            verdict.add(
                Level::Doubtful,
                "Some outputs still rise and fall together. There may be more sources than inputs, or sources that \
                 are related. Try adding inputs, or fitting on a shorter span.",
            );
        }
        let leaks = evidence.expected_leaks(self.ratio);
        let slow = !evidence.is_well_sampled() && kept_shapes().any(|shape| !shape.is_well_sampled());
        if slow || self.kept.iter().any(|&i| leaks[i] > TOLERABLE_LEAK) {
            verdict.add(
                Level::Doubtful,
                "There are too few independent samples to pin the matrix down. Try a longer recording or fewer inputs.",
            );
        }
        let range_alone = self.draft.best.estimator != Estimator::Learned;
        if range_alone && kept_shapes().any(|shape| shape.is_heavy_tailed()) {
            verdict.add(
                Level::Doubtful,
                "Some outputs have long tails or spikes, and the range suits only bounded sources. Try the method \
                 auto, with the estimator left to it.",
            );
        }
        if !self.converged {
            verdict.add(Level::Doubtful, "The fit did not settle. Try another method, or fewer inputs.");
        }
    }
}

pub fn preparation(whitening: &Whitening, names: &[String], gaps: usize, spikes: usize) -> Vec<String> {
    let describe = |redundancy: &Redundancy| match redundancy {
        Redundancy::Constant(i) => format!("{} is constant, so it gives no source.", names[*i]),
        Redundancy::Copy(a, b) => format!("{} duplicates {}, so it gives no source of its own.", names[*b], names[*a]),
        Redundancy::Dependent(inputs) => format!(
            "{} are linearly dependent, to within rounding, so the {} inputs hold only {} sources.",
            inputs.iter().map(|&i| names[i].as_str()).collect::<Vec<_>>().join(", "),
            names.len(),
            whitening.rank()
        ),
    };
    let mut sentences: Vec<String> = whitening.redundancies.iter().map(describe).collect();
    for (count, cause) in [(gaps, "a gap"), (spikes, "a spike")] {
        match count {
            0 => {}
            1 => sentences.push(format!("1 row with {cause} was left out of the fit.")),
            _ => sentences.push(format!("{count} rows with {cause} were left out of the fit.")),
        }
    }
    sentences
}
