//! What only the page needs: pixels and plots, the geometry, the samples and the playground.

mod drawing;
mod geometry;
mod samples;
