use serde::{Deserialize, Serialize};

pub type Result<T> = std::result::Result<T, Error>;

/// A refusal: a kind for programs, and one plain sentence for people.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
pub enum ErrorKind {
    /// An option is out of range, or does not suit the others.
    Option,
    /// A file is damaged or ambiguous.
    File,
    /// A file is of a kind that cannot be read here.
    Format,
    /// The inputs were read, but cannot be separated as they are.
    Input,
    /// One ordinary photograph was given. Its colour planes can serve as the mixtures.
    OneShot,
    /// The input is past a stated limit.
    Limit,
    /// A saved model is damaged, or does not suit the inputs.
    Model,
}

impl ErrorKind {
    pub fn because(self, message: impl Into<String>) -> Error {
        Error { kind: self, message: message.into() }
    }
}
