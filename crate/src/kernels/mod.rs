//! The SIMD loops that touch every sample.
