//! Fitting, in place or somewhere that can be stopped.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Job;
use crate::model::{ErrorKind, Mixtures, Model, Observer, Options, PictureOrigin, Pictures, Reading, Result};
use crate::separation::pictures::{PictureProblem, planes_are_mixtures};
use crate::{formats, separation};

/// All that a fit needs, and no more.
pub struct Problem {
    task: Task,
    channels: Vec<Arc<Vec<f64>>>,
}

#[derive(Serialize, Deserialize)]
enum Task {
    Pictures(Box<PictureProblem>),
    Signals { names: Vec<String>, options: Box<Options> },
}

impl Problem {
    pub fn solve(&self, observer: &mut dyn Observer) -> Result<Model> {
        match &self.task {
            Task::Pictures(problem) => problem.solve(observer),
            Task::Signals { names, options } => separation::fit_signals(&self.channels(), names, options, observer),
        }
    }

    /// Everything but the channels, as bytes for [`Problem::from_parts`] of the same build.
    pub fn task(&self) -> Result<Vec<u8>> {
        postcard::to_stdvec(&self.task).map_err(|_| ErrorKind::Limit.because("The fit is too large to hand over."))
    }

    /// The samples of signals. They travel apart from the task, so that they need no encoding.
    pub fn channels(&self) -> Vec<&[f64]> {
        self.channels.iter().map(|channel| channel.as_slice()).collect()
    }

    pub fn from_parts(task: &[u8], channels: Vec<Vec<f64>>) -> Result<Self> {
        let task = postcard::from_bytes(task).map_err(|_| ErrorKind::Input.because("The fit arrived damaged."))?;
        Ok(Self { task, channels: channels.into_iter().map(Arc::new).collect() })
    }
}

impl Job {
    pub fn fit(&mut self, options: &Options, observer: &mut dyn Observer) -> Result<()> {
        let model = self.problem(options, observer)?.solve(observer)?;
        self.accept(model)
    }

    /// Prepares a fit. Give what it solves to [`Job::accept`].
    pub fn problem(&self, options: &Options, observer: &mut dyn Observer) -> Result<Problem> {
        Ok(match self.mixtures()? {
            Mixtures::Pictures(pictures) => {
                self.refuse_one_shot(pictures)?;
                let problem = PictureProblem::prepare(pictures, options, observer)?;
                Problem { task: Task::Pictures(Box::new(problem)), channels: Vec::new() }
            }
            Mixtures::Signals(signals) => Problem {
                task: Task::Signals { names: signals.names.clone(), options: Box::new(options.clone()) },
                channels: signals.channels.clone(),
            },
        })
    }

    /// Takes the solution of this job's own [`Problem`] as its result.
    pub fn accept(&mut self, mut model: Model) -> Result<()> {
        self.check_own(&model)?;
        model.reading = Some(self.reading());
        self.adopt(model);
        Ok(())
    }

    pub(super) fn check_own(&self, model: &Model) -> Result<()> {
        formats::check_model(model)?;
        if model.channels != self.channel_names()? {
            return Err(ErrorKind::Model.because("That result belongs to other inputs."));
        }
        Ok(())
    }

    pub(super) fn reading(&self) -> Reading {
        Reading {
            files: self.documents.len(),
            columns: self.read.columns.clone(),
            colour_planes: self.read.colour_planes,
        }
    }

    pub(super) fn channel_names(&self) -> Result<&[String]> {
        Ok(match self.mixtures()? {
            Mixtures::Pictures(pictures) => &pictures.names,
            Mixtures::Signals(signals) => &signals.names,
        })
    }

    /// The planes of a photograph can be separated too, but that is rarely what its owner is after.
    fn refuse_one_shot(&self, pictures: &Pictures) -> Result<()> {
        let asked = self.read.colour_planes || self.read.columns.is_some();
        if pictures.origin != PictureOrigin::ColourPlanes || asked || planes_are_mixtures(pictures) {
            return Ok(());
        }
        Err(ErrorKind::OneShot.because(format!(
            "This needs two shots of the same scene, mixed differently, and {} is one ordinary photograph: \
             add another, or separate its colour planes.",
            self.documents[0].name()
        )))
    }
}
