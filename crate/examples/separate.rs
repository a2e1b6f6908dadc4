//! Separates files natively: `cargo run --release --example separate -- OUT_DIR FILE...`
//!
//! With no arguments, it mixes a sine and a sawtooth and recovers the mixing matrix.

use std::error::Error;
use std::fs::{self, File};
use std::path::Path;

use minrange::job::{ExportOptions, Job};
use minrange::{Model, Options};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let model = match arguments.split_first() {
        Some((out, files)) => separate_files(files, Path::new(out))?,
        None => separate_waves()?,
    };
    println!("Mixing matrix: {:.3?}", model.mixing);
    println!("Verdict: {:?}. {}", model.verdict.level, model.verdict.reasons.join(" "));
    Ok(())
}

fn separate_waves() -> minrange::Result<Model> {
    let mix = |sine: f64, saw: f64| -> Vec<f64> {
        (0..5000).map(|i| sine * (f64::from(i) * 0.05).sin() + saw * f64::from(i % 37) / 37.0).collect()
    };
    minrange::fit(&[mix(1.0, 0.5), mix(0.3, 1.0)], &Options::default())
}

fn separate_files(files: &[String], out: &Path) -> Result<Model, Box<dyn Error>> {
    let mut job = Job::default();
    for file in files {
        job.add(file, fs::read(file)?, &mut ())?;
    }
    job.fit(&Options::default(), &mut ())?;
    fs::create_dir_all(out)?;
    for export in job.exports(&ExportOptions::default())? {
        job.write(&export.content, &mut File::create_new(out.join(&export.name))?, &mut ())?;
    }
    Ok(job.model()?.clone())
}
