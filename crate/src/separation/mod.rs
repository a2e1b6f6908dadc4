//! From mixtures to a model.

pub mod convention;
