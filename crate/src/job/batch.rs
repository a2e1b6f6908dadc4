//! One recipe applied to many files, a group at a time, so that only one group is ever in memory.

use serde::Deserialize;

use super::{Content, Export, ExportOptions, Job, Recipe};
use crate::formats::{self, ReadOptions, UniqueNames};
use crate::model::{ErrorKind, Mixtures, Observer, Options, PictureOrigin, Result};
use crate::separation::pictures::planes_are_mixtures;

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default, deny_unknown_fields)]
pub struct BatchOptions {
    pub read: ReadOptions,
    pub fit: Options,
    pub export: ExportOptions,
    /// The sources that the rebuilt inputs leave out.
    pub removed: Vec<usize>,
}

pub struct Batch {
    recipe: Recipe,
    options: BatchOptions,
    files: usize,
    /// Files in a group. Where the recipe does not say, the first file tells.
    group: Option<usize>,
    job: Job,
    names: UniqueNames,
}

impl Batch {
    /// `files` is how many will be added, so that a count that makes no whole groups is refused early.
    pub fn new(recipe: Recipe, files: usize, options: BatchOptions) -> Result<Self> {
        let group = recipe.reading().map(|reading| whole_groups(files, reading.files)).transpose()?;
        Ok(Self { recipe, options, files, group, job: Job::default(), names: UniqueNames::default() })
    }

    /// Adds the next file. If it completes a group, gives that group's finished job.
    pub fn add(&mut self, name: &str, bytes: Vec<u8>, observer: &mut dyn Observer) -> Result<Option<Job>> {
        self.job.add(name, bytes, observer)?;
        let group = match self.group {
            Some(group) => group,
            None => *self.group.insert(whole_groups(self.files, self.group_of_first_file())?),
        };
        if self.job.documents.len() < group {
            return Ok(None);
        }
        let mut job = std::mem::take(&mut self.job);
        job.set_read_options(self.options.read.clone());
        job.apply(&self.recipe, &self.options.fit, observer).map_err(|error| {
            let first = job.documents[0].name();
            if error.message.contains(first) { error } else { error.kind.because(format!("{first}: {error}")) }
        })?;
        job.set_removed(&self.options.removed)?;
        Ok(Some(job))
    }

    /// The files of one finished group, each named after its input and unlike any other in the batch.
    pub fn exports(&mut self, job: &Job) -> Result<Vec<Export>> {
        let mut exports = job.exports(&self.options.export)?;
        exports.retain(|export| export.content != Content::Model);
        for export in &mut exports {
            let prefix = match (export.content, job.mixtures()?) {
                (Content::Rebuilt { .. }, _) => String::new(),
                // Source i is the one that dominates picture i: the front of a leaf, then its back.
                (Content::Source { source, .. }, Mixtures::Pictures(held)) if held.origin == PictureOrigin::Files => {
                    job.input_stem(held, source) + "-"
                }
                _ => formats::stem(job.documents[0].name()) + "-",
            };
            export.name = self.names.claim(&(prefix + &export.name));
        }
        Ok(exports)
    }

    /// A file is a group by itself unless it holds one channel, or is a colour picture whose planes do not suit.
    fn group_of_first_file(&self) -> usize {
        let inputs = self.recipe.inputs();
        let planes_suit = inputs == 3 && (!self.files.is_multiple_of(3) || self.options.read.colour_planes);
        let mut alone = self.job.clone();
        alone.set_read_options(self.options.read.clone());
        match alone.mixtures() {
            Ok(Mixtures::Pictures(held)) if held.origin == PictureOrigin::ColourPlanes => {
                let stained = inputs == 3 && planes_are_mixtures(held);
                if planes_suit || stained { 1 } else { inputs }
            }
            Err(error) if error.kind == ErrorKind::Input && self.files >= inputs => inputs,
            _ => 1,
        }
    }
}

fn whole_groups(files: usize, group: usize) -> Result<usize> {
    if files > 0 && files.is_multiple_of(group) {
        return Ok(group);
    }
    let given = if files == 1 { "1 was".into() } else { format!("{files} were") };
    Err(ErrorKind::Model.because(format!("The model takes files in groups of {group}, and {given} given.")))
}
