//! Random sources of zero mean and unit variance.

use fastrand::Rng;

/// The five bounded densities in Table I of Vrins, Lee and Verleysen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Density {
    Uniform,
    Linear,
    Triangular,
    VShape,
    BiUniform,
}

impl Density {
    pub const ALL: [Self; 5] = [Self::Uniform, Self::Linear, Self::Triangular, Self::VShape, Self::BiUniform];

    pub fn draw(self, rng: &mut Rng) -> f64 {
        let u = rng.f64();
        match self {
            Self::Uniform => (2.0 * u - 1.0) * 3f64.sqrt(),
            Self::Linear => (1.5 * u.sqrt() - 1.0) * 8f64.sqrt(),
            Self::Triangular => (u - rng.f64()) * 6f64.sqrt(),
            Self::VShape => sign(rng) * (2.0 * u).sqrt(),
            // The table prints sqrt(12) / 7, which does not give unit variance.
            Self::BiUniform => sign(rng) * (1.0 + u) / 2.0 * (12.0f64 / 7.0).sqrt(),
        }
    }
}

fn sign(rng: &mut Rng) -> f64 {
    if rng.bool() { 1.0 } else { -1.0 }
}

/// By the Box-Muller transform.
pub fn gaussian(rng: &mut Rng) -> f64 {
    (-2.0 * (1.0 - rng.f64()).ln()).sqrt() * (std::f64::consts::TAU * rng.f64()).cos()
}

/// Heavy tails and no bounds: where the plain range fails.
pub fn laplace(rng: &mut Rng) -> f64 {
    sign(rng) * (1.0 - rng.f64()).ln() / 2f64.sqrt()
}
