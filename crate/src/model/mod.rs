//! Plain data: mixtures, options, the fitted model and errors.

mod error;
mod fitted;
mod mixtures;
mod observer;
mod options;
mod picture_model;
mod verdict;

pub use error::*;
pub use fitted::*;
pub use mixtures::*;
pub use observer::*;
pub use options::*;
pub use picture_model::*;
pub use verdict::*;
