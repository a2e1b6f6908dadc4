//! The sign, scale and order of the sources, which the data leave open.

use nalgebra::DMatrix;

use crate::kernels::ascending;

/// `S B' (B S B')^-1`: what each source adds to each input. None if the rows of `unmixing` are dependent.
pub fn mixing_for(unmixing: &DMatrix<f64>, covariance: &DMatrix<f64>) -> Option<DMatrix<f64>> {
    let mixing = if unmixing.is_square() {
        unmixing.clone().lu().try_inverse()?
    } else {
        // Dividing by B x (S B') as computed keeps B x mixing the identity, however ill-conditioned S is.
        let spread = covariance * unmixing.transpose();
        &spread * (unmixing * &spread).lu().try_inverse()?
    };
    let residual = unmixing * &mixing - DMatrix::identity(unmixing.nrows(), unmixing.nrows());
    (mixing.iter().all(|value| value.is_finite()) && residual.diagonal().amax() < 1e-3).then_some(mixing)
}

/// Gives each source the sign and scale that it has in the input where it is strongest.
pub fn rescale(unmixing: &mut DMatrix<f64>, mixing: &mut DMatrix<f64>) {
    for i in 0..unmixing.nrows() {
        let largest = mixing[(mixing.column(i).iamax(), i)];
        mixing.column_mut(i).apply(|value| *value /= largest);
        unmixing.row_mut(i).apply(|value| *value *= largest);
    }
}

/// The sources from strongest to weakest, by the variance that each adds to the inputs.
pub fn strongest_first(unmixing: &DMatrix<f64>, mixing: &DMatrix<f64>, covariance: &DMatrix<f64>) -> Vec<usize> {
    let spread = unmixing * covariance;
    let strength = |i: usize| spread.row(i).dot(&unmixing.row(i)) * mixing.column(i).norm_squared();
    ascending((0..unmixing.nrows()).map(|i| -strength(i)))
}
