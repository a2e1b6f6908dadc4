//! Bindings only: no logic.
