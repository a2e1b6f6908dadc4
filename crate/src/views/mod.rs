//! The numbers behind the page's plots: few enough to draw, however long the data is.

mod envelope;
mod geometry;
mod histogram;
mod overview;
mod spectrum;
mod time_axis;
mod traces;

pub use geometry::{Cloud, Outline, Plane, Slab};
pub use histogram::{Histogram, histogram};
pub use overview::{Character, Overview, character, fitted_region, overview, plane, previews, tab_separated};
pub use spectrum::{Spectrum, spectrum};
pub use traces::{Trace, Traces, sound};

use nalgebra::DMatrix;

use crate::job::Job;
use crate::model::{ErrorKind, Mixtures, Model, Result, Signals};
use crate::separation;

fn signals(job: &Job) -> Result<&Signals> {
    match job.mixtures()? {
        Mixtures::Signals(signals) => Ok(signals),
        Mixtures::Pictures(_) => Err(ErrorKind::Option.because("Pictures have no traces.")),
    }
}

/// What other rows of weights make of the job's signals, filtered as its model filters them.
fn outputs(job: &Job, weights: &DMatrix<f64>) -> Result<Vec<Vec<f32>>> {
    let model = job.model()?;
    let other = Model::new(model.channels.clone(), model.mean.clone(), weights, &weights.transpose());
    separation::transform(&Model { highpass: model.highpass, ..other }, &signals(job)?.slices())
}

/// A view may ask for a channel that a newer result no longer has.
fn nth<T>(channels: &[T], index: usize) -> Result<&T> {
    channels.get(index).ok_or_else(|| ErrorKind::Option.because("There is no such channel."))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Options;
    use crate::pictures::Layer;
    use crate::samples::Sample;

    fn waveforms(sources: usize) -> Job {
        let (file, mut job) = (Sample::Waveforms.files(&[]).unwrap().remove(0), Job::default());
        job.add(&file.name, file.bytes, &mut ()).unwrap();
        job.fit(&Options { sources: Some(sources), ..Options::default() }, &mut ()).unwrap();
        job
    }

    #[test]
    fn traces_follow_an_edit_of_one_row() {
        let mut job = waveforms(4);
        let lines = |traces: &mut Traces, job: &Job| {
            let layers = [0, 1].map(|source| Layer::Source { source });
            traces.trace(job, &layers, [0.0, 6.0], 100).unwrap().lines
        };
        let mut kept = Traces::new(&job).unwrap();
        let (before, mut unmixing) = (lines(&mut kept, &job), job.model().unwrap().unmixing.clone());
        unmixing[1][0] += 0.5;
        job.set_unmixing(&unmixing).unwrap();
        kept.forget(&job).unwrap();
        let (after, afresh) = (lines(&mut kept, &job), lines(&mut Traces::new(&job).unwrap(), &job));
        assert!(after[0] == before[0] && after[1] != before[1]);
        assert!(after[1].iter().zip(&afresh[1]).all(|(a, b)| (a.unwrap() - b.unwrap()).abs() < 1e-4));
    }

    #[test]
    fn a_lone_source_has_one_pair_of_sides_at_a_dip_of_the_range() {
        let job = waveforms(1);
        let plane = plane(&job, &[0], false).unwrap();
        let (outline, ranges) = (plane.outline(&job.model().unwrap().unmixing_matrix()), plane.cloud().ranges);
        assert_eq!(outline.slabs.len(), 1);
        let (range, at) = (outline.slabs[0].range, outline.slabs[0].degrees as usize);
        assert!(range < ranges[(at + 5) % 180] && range < ranges[(at + 175) % 180]);
    }
}
