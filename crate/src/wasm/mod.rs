//! Bindings only: no logic.

#[cfg(not(target_feature = "simd128"))]
compile_error!("Build with `-C target-feature=+simd128`. Setting RUSTFLAGS overrides .cargo/config.toml.");

mod allocator;
mod arrays;
mod batch;
mod bridge;
mod job;
mod page;
