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

use crate::job::Job;
use crate::model::{ErrorKind, Mixtures, Result, Signals};

fn signals(job: &Job) -> Result<&Signals> {
    match job.mixtures()? {
        Mixtures::Signals(signals) => Ok(signals),
        Mixtures::Pictures(_) => Err(ErrorKind::Option.because("Pictures have no traces.")),
    }
}

/// A view may ask for a channel that a newer result no longer has.
fn nth<T>(channels: &[T], index: usize) -> Result<&T> {
    channels.get(index).ok_or_else(|| ErrorKind::Option.because("There is no such channel."))
}
