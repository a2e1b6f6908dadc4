//! What is particular to samples that follow one another in time.

pub mod delays;
pub mod drift;
pub mod dropouts;
pub mod lags;
