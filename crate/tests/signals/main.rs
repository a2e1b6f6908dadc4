//! Signals with a known answer.

mod applying;
mod families;
mod kernels;
mod known;
mod paper;
mod preparation;
mod theorems;
mod verdicts;
