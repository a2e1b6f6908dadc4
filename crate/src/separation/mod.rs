//! From mixtures to a model.
