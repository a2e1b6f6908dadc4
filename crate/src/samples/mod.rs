//! Generated mixtures.
