//! AVOSICA: the deflation algorithm in Fig. 5 of Vrins, Lee and Verleysen (2007).

use nalgebra::DMatrix;

use super::quasi_range::averaged_quasi_range;
use crate::kernels::{Samples, rotate};

#[derive(Clone, Copy, Debug)]
pub struct Deflation {
    /// The angle tried in sweep t is `pi x beta^t`.
    pub beta: f64,
    /// Sweeps for each source.
    pub tau: usize,
}

impl Default for Deflation {
    fn default() -> Self {
        Self { beta: 0.75, tau: 50 }
    }
}

impl Deflation {
    /// The first `sources` rows of the rotation that maximises `contrast` for one output after another.
    /// The samples must be white. `watch` sees the whole rotation, and the share of the work done, after each sweep.
    pub fn maximise(
        self,
        white: Samples,
        sources: usize,
        mut contrast: impl FnMut(&[f32]) -> f64,
        mut watch: impl FnMut(&DMatrix<f64>, f32),
    ) -> DMatrix<f64> {
        let k = white.channels();
        let mut b = DMatrix::identity(k, k);
        let mut trials = [vec![0.0; white.len()], vec![0.0; white.len()]];
        let mut outputs = white.into_rows();
        for i in 0..sources {
            let mut current = contrast(&outputs[i]);
            for t in 1..=self.tau {
                let (sin, cos) = (std::f64::consts::PI * self.beta.powi(t as i32)).sin_cos();
                for j in i + 1..k {
                    let [plus, minus] = [(0, sin), (1, -sin)].map(|(side, sin)| {
                        rotate(&outputs[i], &outputs[j], (sin as f32, cos as f32), &mut trials[side]);
                        contrast(&trials[side])
                    });
                    let (side, sin, value) = if plus > minus { (0, sin, plus) } else { (1, -sin, minus) };
                    if value > current && plus != minus {
                        current = value;
                        rotate(&outputs[j], &outputs[i], (-sin as f32, cos as f32), &mut trials[1 - side]);
                        std::mem::swap(&mut outputs[i], &mut trials[side]);
                        std::mem::swap(&mut outputs[j], &mut trials[1 - side]);
                        let (row_i, row_j) = (b.row(i).into_owned(), b.row(j).into_owned());
                        b.set_row(i, &(&row_i * cos + &row_j * sin));
                        b.set_row(j, &(&row_j * cos - &row_i * sin));
                    }
                }
                watch(&b, (i * self.tau + t) as f32 / (sources * self.tau) as f32);
            }
        }
        b.rows(0, sources).into_owned()
    }

    /// Fig. 5 with the contrast of eq. 15: minus the averaged quasi-range.
    pub fn avosica(
        self,
        white: Samples,
        sources: usize,
        m: usize,
        watch: impl FnMut(&DMatrix<f64>, f32),
    ) -> DMatrix<f64> {
        self.maximise(white, sources, |output| -averaged_quasi_range(output, m), watch)
    }
}
