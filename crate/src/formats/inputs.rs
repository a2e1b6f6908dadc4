//! From documents to the mixtures of one separation.

use serde::{Deserialize, Serialize};

use super::ReadOptions;
use super::document::{Content, Document};
use super::limits::Budget;
use super::picture::Album;
use super::selection::{self, Candidate};
use super::signal::Sheet;
use crate::model::{ErrorKind, Mixtures, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
pub enum InputKind {
    Pictures,
    Table,
    Sound,
}

impl InputKind {
    fn of(document: &Document) -> Self {
        match document.content {
            Content::Pictures(_) => Self::Pictures,
            Content::Sound(_) => Self::Sound,
            Content::Array(_) | Content::Table(..) => Self::Table,
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Pictures => "a picture",
            Self::Table => "a table",
            Self::Sound => "sound",
        }
    }
}

/// The mixtures, and what it takes to write results in the form that they came in. Clones share their data.
#[derive(Clone, Debug)]
pub struct Inputs {
    pub mixtures: Mixtures,
    pub kind: InputKind,
    /// What was left out or assumed in reading, in plain sentences.
    pub notes: Vec<String>,
    /// For signals: every column, and the positions of those used.
    pub(super) sheet: Option<(Sheet, Vec<usize>)>,
}

impl Inputs {
    /// The heading of the time column, if there is one.
    pub fn time_name(&self) -> Option<&str> {
        self.sheet.as_ref().and_then(|(sheet, chosen)| sheet.time_name(chosen))
    }
}

/// Takes the mixtures from `documents`, in their order.
pub fn assemble(documents: &[Document], options: &ReadOptions) -> Result<Inputs> {
    let offer = Offer::gather(documents, options)?;
    offer.inputs(&offer.choose(options)?, options)
}

/// Everything in the documents that could be a mixture.
pub(super) struct Offer {
    pub kind: InputKind,
    pub body: Body,
}

pub(super) enum Body {
    Pictures(Album),
    Signals(Sheet),
}

impl Offer {
    pub fn gather(documents: &[Document], options: &ReadOptions) -> Result<Self> {
        let first = documents.first().ok_or_else(|| ErrorKind::Input.because("There are no files to read."))?;
        let kind = InputKind::of(first);
        let mut budget = Budget::default();
        for document in documents {
            budget.spend(document.name(), document.memory())?;
            let other = InputKind::of(document);
            if other != kind {
                let (a, b, kind, other) = (first.name(), document.name(), kind.noun(), other.noun());
                return Err(ErrorKind::Input
                    .because(format!("{a} is {kind} and {b} is {other}, but the inputs must all be of one kind.")));
            }
        }
        let body = match kind {
            InputKind::Pictures => Body::Pictures(Album::gather(documents, options)?),
            InputKind::Table | InputKind::Sound => Body::Signals(Sheet::gather(documents, options, budget)?),
        };
        Ok(Self { kind, body })
    }

    pub fn candidates(&self) -> &[Candidate] {
        match &self.body {
            Body::Pictures(album) => &album.candidates,
            Body::Signals(sheet) => &sheet.candidates,
        }
    }

    pub fn choose(&self, options: &ReadOptions) -> Result<Vec<usize>> {
        selection::choose(self.candidates(), options, self.kind == InputKind::Table)
    }

    pub fn notes(&self, chosen: &[usize]) -> Vec<String> {
        match &self.body {
            Body::Pictures(album) => album.notes.clone(),
            Body::Signals(sheet) => sheet.notes(chosen),
        }
    }

    pub fn inputs(&self, chosen: &[usize], options: &ReadOptions) -> Result<Inputs> {
        selection::check_count(chosen.len(), options)?;
        let (mixtures, sheet) = match &self.body {
            Body::Pictures(album) => (Mixtures::Pictures(album.pictures(chosen)?), None),
            Body::Signals(sheet) => (Mixtures::Signals(sheet.signals(chosen)?), Some((sheet.clone(), chosen.to_vec()))),
        };
        Ok(Inputs { mixtures, kind: self.kind, notes: self.notes(chosen), sheet })
    }
}
