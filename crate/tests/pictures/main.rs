//! Separating and drawing pictures, on generated scenes whose mix is known and on real files.

mod alignment;
mod drawing;
mod dyes;
mod fitting;
mod real_files;
mod scenes;
mod verdicts;
