//! Reports progress as the solvers run, and keeps their steps until it is known which of them won.

use nalgebra::DMatrix;

use crate::model::{Observer, Stage};

/// With more channels than this the steps are too large to keep, and too many to look at.
const MOST_CHANNELS: usize = 16;
/// The number of steps at which progress shows a half. How many a fit needs is not known beforehand.
const HALFWAY: f32 = 40.0;

pub struct Trail<'a> {
    observer: &'a mut dyn Observer,
    keeps_steps: bool,
    steps: f32,
    done: f32,
}

impl<'a> Trail<'a> {
    pub fn new(observer: &'a mut dyn Observer) -> Self {
        observer.progress(Stage::Fitting, 0.0);
        Self { keeps_steps: observer.wants_steps(), observer, steps: 0.0, done: 0.0 }
    }

    pub fn record(&mut self, path: &mut Vec<DMatrix<f64>>, rows: &DMatrix<f64>) {
        self.steps += 1.0;
        self.record_at(path, rows, self.steps / (self.steps + HALFWAY));
    }

    /// For a solver that knows what share of its work is done.
    pub fn record_at(&mut self, path: &mut Vec<DMatrix<f64>>, rows: &DMatrix<f64>, done: f32) {
        self.done = self.done.max(done);
        self.observer.progress(Stage::Fitting, self.done);
        if self.keeps_steps && rows.ncols() <= MOST_CHANNELS {
            path.push(rows.clone());
        }
    }

    /// Shows the observer a path, whose rows are weights on the coordinates that `frame` gives.
    pub fn replay(&mut self, path: &[DMatrix<f64>], frame: &DMatrix<f64>) {
        path.iter().for_each(|rows| self.observer.step(&(rows * frame)));
    }

    pub fn finish(&mut self) {
        self.observer.progress(Stage::Fitting, 1.0);
    }
}
