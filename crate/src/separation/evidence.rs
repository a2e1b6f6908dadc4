//! The judge: what a set of outputs says about the matrix that made them, without knowing the truth.

use std::cell::OnceCell;

use nalgebra::DMatrix;

use super::dependence::{Pairs, fill_corners, fill_every_corner, suspect_pairs};
use super::shape::Shape;
use crate::kernels::{Samples, standardise};

pub struct Evidence {
    /// How many samples the judge saw.
    pub samples: usize,
    pub shapes: Vec<Shape>,
    /// Pairs that seem to share a further bounded source, and fill no box.
    pub crowded: Pairs,
    /// Whether the outputs fill a box with sharp sides. Then the matrix is right, even for dependent sources.
    pub boxed: bool,
    /// The deviation of each output.
    pub deviations: Vec<f64>,
    /// Standardised, and in time order.
    outputs: Vec<Vec<f32>>,
    /// Left until it is asked for where the box is full, since dependence then casts no doubt.
    dependent: OnceCell<Pairs>,
}

impl Evidence {
    /// `rows` are weights on the white samples, which are in time order.
    pub fn gather(white: &Samples, rows: &DMatrix<f64>) -> Self {
        let mut outputs = white.mixed(rows).into_rows();
        let deviations = outputs.iter_mut().map(|output| standardise(output)).collect();
        let shapes: Vec<Shape> = outputs.iter().map(|output| Shape::of(output, white.channels())).collect();
        let bounded = shapes.iter().all(|shape| shape.bounded);
        let full = bounded && fill_every_corner(&outputs, &shapes);
        let (samples, dependent) = (white.len(), OnceCell::new());
        let mut evidence = Self { samples, shapes, crowded: Pairs::new(), boxed: full, deviations, outputs, dependent };
        if !full {
            let Self { outputs, shapes, .. } = &evidence;
            let (dependent, mut crowded) = suspect_pairs(outputs, shapes);
            let fills_box = |&(i, j): &(usize, usize)| {
                shapes[i].bounded
                    && shapes[j].bounded
                    && fill_corners([&outputs[i], &outputs[j]], [&shapes[i], &shapes[j]])
            };
            crowded.retain(|pair| !fills_box(pair));
            evidence.boxed = bounded && dependent.iter().all(fills_box);
            (evidence.dependent, evidence.crowded) = (dependent.into(), crowded);
        }
        evidence
    }

    /// Pairs of outputs that still depend on one another.
    pub fn dependent(&self) -> &Pairs {
        self.dependent.get_or_init(|| suspect_pairs(&self.outputs, &self.shapes).0)
    }

    /// The mutual information of the outputs, up to a constant of the samples. `unmixing` is square.
    pub fn mutual_information(&self, rows: &DMatrix<f64>) -> f64 {
        let entropies =
            self.shapes.iter().zip(&self.deviations).map(|(shape, deviation)| shape.entropy() + deviation.ln());
        entropies.sum::<f64>() - rows.clone().lu().u().diagonal().map(|pivot| pivot.abs().ln()).sum()
    }

    pub fn noise_count(&self) -> usize {
        self.shapes.iter().filter(|shape| shape.noise).count()
    }

    /// Whether there is nothing to suggest that another fit would do better.
    pub fn is_convincing(&self) -> bool {
        self.boxed || (self.dependent().is_empty() && self.noise_count() < 2 && self.is_well_sampled())
    }

    /// Slow outputs can look independent by accident. One is harmless, as long as all the others are fast.
    pub fn is_well_sampled(&self) -> bool {
        let slow = self.shapes.iter().filter(|shape| !shape.is_well_sampled()).count();
        slow == 0
            || (slow == 1 && self.shapes.iter().filter(|shape| 4.0 * shape.timed < self.samples as f64).count() <= 1)
    }

    /// For each output that is not noise, the share of its power that chance leaves in it from the others
    /// (the Cramér-Rao bound), when the fit saw `ratio` times as many samples as the judge.
    pub fn expected_leaks(&self, ratio: f64) -> Vec<f64> {
        let information: Vec<f64> = self.shapes.iter().map(|shape| shape.information(20)).collect();
        let leak = |i: usize, j: usize| {
            // More of the same slow swings are no more evidence.
            let samples = |shape: &Shape| shape.effective * if shape.is_white() { ratio } else { 1.0 };
            let samples = samples(&self.shapes[i]).max(samples(&self.shapes[j]));
            information[j] / (samples * (information[i] * information[j] - 1.0).max(1e-6))
        };
        let outputs = 0..self.shapes.len();
        let total = |i: usize| {
            if self.shapes[i].noise { 0.0 } else { outputs.clone().filter(|&j| j != i).map(|j| leak(i, j)).sum() }
        };
        outputs.clone().map(total).collect()
    }
}
