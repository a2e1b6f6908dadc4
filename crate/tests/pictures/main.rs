//! Separating and drawing pictures, on generated scenes whose mix is known.

mod alignment;
mod drawing;
mod dyes;
mod fitting;
mod scenes;
mod verdicts;
