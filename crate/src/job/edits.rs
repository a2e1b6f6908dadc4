//! Changes that a user makes to a result. They all go into the model, so exports match what is shown.

use nalgebra::DMatrix;

use super::{Job, check_index};
use crate::model::{Error, ErrorKind, Level, Levels, Mixtures, Model, Result, Verdict, matrix, rows};
use crate::separation::{self, convention};

/// How far `unmixing x mixing` may be from the identity before the rows count as dependent.
const INVERSE_TOLERANCE: f64 = 1e-4;

impl Job {
    /// Takes P rows of K as they are. The mixing matrix follows.
    pub fn set_unmixing(&mut self, unmixing: &[Vec<f64>]) -> Result<()> {
        let (unmixing, mixing) = self.with_mixing(unmixing)?;
        self.set_matrices(&unmixing, &mixing)
    }

    /// Takes P rows of K at any scale, and gives each source the sign and scale of the input where it is strongest.
    pub fn set_directions(&mut self, unmixing: &[Vec<f64>]) -> Result<()> {
        let (mut unmixing, mut mixing) = self.with_mixing(unmixing)?;
        convention::rescale(&mut unmixing, &mut mixing);
        self.set_matrices(&unmixing, &mixing)
    }

    /// Takes K rows of P as they are. The unmixing matrix follows.
    pub fn set_mixing(&mut self, mixing: &[Vec<f64>]) -> Result<()> {
        let before = self.outcome()?.original.unmixing_matrix();
        let mixing = sized(mixing, before.ncols(), before.nrows())?;
        // With P < K there are many left inverses. This one ignores the same directions as the fit did.
        let unmixing = (&before * &mixing).try_inverse().ok_or_else(dependent)? * before;
        self.set_matrices(&unmixing, &mixing)
    }

    /// Undoes every edit of the matrices and levels. Names and removed sources stay.
    pub fn reset(&mut self) -> Result<()> {
        let outcome = self.outcome()?;
        self.replace_model(Model { sources: outcome.model.sources.clone(), ..outcome.original.clone() })
    }

    /// Puts back an earlier state of this result, as [`Job::model`] gave it. A reset still returns to the fit.
    pub fn restore(&mut self, model: Model) -> Result<()> {
        self.check_own(&model)?;
        if model.sources.len() != self.model()?.sources.len() {
            return Err(ErrorKind::Model.because("That result belongs to another fit."));
        }
        self.replace_model(model)
    }

    pub fn rename(&mut self, source: usize, name: &str) -> Result<()> {
        let sources = &mut self.outcome_mut()?.model.sources;
        check_index("source", source, sources.len())?;
        let name = name.trim();
        if name.is_empty() {
            return Err(ErrorKind::Option.because("A source needs a name."));
        }
        if sources.iter().enumerate().any(|(index, other)| index != source && other.name == name) {
            return Err(ErrorKind::Option.because(format!("Another source is already called \"{name}\".")));
        }
        sources[source].name = name.into();
        Ok(())
    }

    pub fn set_levels(&mut self, source: usize, levels: Levels) -> Result<()> {
        let Some(display) = &mut self.outcome_mut()?.model.display else {
            return Err(ErrorKind::Option.because("Only pictures have levels."));
        };
        check_index("source", source, display.len())?;
        if !(levels.white - levels.black).is_normal() {
            return Err(ErrorKind::Option.because("Black and white must be two different numbers."));
        }
        display[source] = levels;
        Ok(())
    }

    /// Shows a picture as its negative, or turns a signal upside down. What the source adds to the inputs is the same.
    pub fn invert(&mut self, source: usize) -> Result<()> {
        let mut model = self.model()?.clone();
        check_index("source", source, model.sources.len())?;
        if let Some(display) = &model.display {
            let Levels { black, white } = display[source];
            return self.set_levels(source, Levels { black: white, white: black });
        }
        let column = model.mixing.iter_mut().map(|row| &mut row[source]);
        model.unmixing[source].iter_mut().chain(column).for_each(|entry| *entry = -*entry);
        self.replace_model(model)
    }

    /// Chooses the sources that the rebuilt inputs leave out.
    pub fn set_removed(&mut self, removed: &[usize]) -> Result<()> {
        let outcome = self.outcome_mut()?;
        let count = outcome.model.sources.len();
        removed.iter().try_for_each(|&source| check_index("source", source, count))?;
        outcome.removed = (0..count).filter(|source| removed.contains(source)).collect();
        Ok(())
    }

    /// The sources that a person means by names, numbers from 1, ranges such as `2-4`, or `none`.
    pub fn find_sources(&self, list: &[String]) -> Result<Vec<usize>> {
        let sources = &self.model()?.sources;
        let mut found = Vec::new();
        for item in list {
            if let Some(source) = sources.iter().position(|source| source.name == *item) {
                found.push(source);
            } else if item != "none" {
                let (first, last) = item.split_once('-').unwrap_or((item, item));
                match (first.trim().parse::<usize>(), last.trim().parse::<usize>()) {
                    (Ok(first), Ok(last)) if 1 <= first && first <= last && last <= sources.len() => {
                        found.extend(first - 1..last);
                    }
                    _ => {
                        let message = format!("There is no source \"{item}\": they run from 1 to {}.", sources.len());
                        return Err(ErrorKind::Option.because(message));
                    }
                }
            }
        }
        Ok(found)
    }

    fn with_mixing(&self, unmixing: &[Vec<f64>]) -> Result<(DMatrix<f64>, DMatrix<f64>)> {
        let model = self.model()?;
        let unmixing = sized(unmixing, model.sources.len(), model.channels.len())?;
        let mixing = convention::mixing_for(&unmixing, self.covariance()?).ok_or_else(dependent)?;
        Ok((unmixing, mixing))
    }

    fn set_matrices(&mut self, unmixing: &DMatrix<f64>, mixing: &DMatrix<f64>) -> Result<()> {
        if !are_inverses(unmixing, mixing) {
            return Err(dependent());
        }
        let reason = "The matrix was edited after the fit, so judge the result by eye.";
        let verdict = Verdict { level: Level::Doubtful, reasons: vec![reason.into()] };
        let mut model = Model { unmixing: rows(unmixing), mixing: rows(mixing), verdict, ..self.model()?.clone() };
        if let Mixtures::Pictures(pictures) = self.mixtures()? {
            separation::pictures::refresh(&mut model, pictures)?;
        }
        self.replace_model(model)
    }

    fn replace_model(&mut self, model: Model) -> Result<()> {
        let outcome = self.outcome_mut()?;
        outcome.model = model;
        outcome.sources.take();
        Ok(())
    }
}

pub(super) fn are_inverses(unmixing: &DMatrix<f64>, mixing: &DMatrix<f64>) -> bool {
    (unmixing * mixing).is_identity(INVERSE_TOLERANCE)
}

fn sized(rows: &[Vec<f64>], height: usize, width: usize) -> Result<DMatrix<f64>> {
    if rows.len() != height || rows.iter().any(|row| row.len() != width || row.iter().any(|x| !x.is_finite())) {
        return Err(ErrorKind::Option.because(format!("The matrix must have {height} rows of {width} numbers.")));
    }
    Ok(matrix(rows))
}

fn dependent() -> Error {
    ErrorKind::Option.because("That matrix cannot be inverted, because it makes one source a copy of the others.")
}
