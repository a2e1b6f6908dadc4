//! Files in and out, through the public API.

mod damage;
mod models;
mod pictures;
mod real_files;
mod recordings;
mod stacks;
mod table_output;
mod tables;

use minrange::formats::{Document, Inputs, ReadOptions, assemble, decode};
use minrange::model::{Mixtures, Picture, PictureMeta, Pictures, Pixels, Result, Signals};
use proptest::test_runner::{Config, RngSeed};

fn seeded() -> Config {
    Config { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn document(name: &str, bytes: impl AsRef<[u8]>) -> Result<Document> {
    decode(name, bytes.as_ref().to_vec(), &mut ())
}

fn read_with(bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Inputs> {
    assemble(&[document("data.csv", bytes)?], options)
}

fn read(bytes: impl AsRef<[u8]>) -> Result<Inputs> {
    read_with(bytes, &ReadOptions::default())
}

fn read_files(files: &[(&str, &[u8])]) -> Result<Inputs> {
    let documents: Result<Vec<_>> = files.iter().map(|(name, bytes)| document(name, bytes)).collect();
    assemble(&documents?, &ReadOptions::default())
}

fn strings(items: &[&str]) -> Vec<String> {
    items.iter().map(|item| item.to_string()).collect()
}

fn choosing(columns: &[&str]) -> ReadOptions {
    ReadOptions { columns: Some(strings(columns)), ..ReadOptions::default() }
}

fn signals(inputs: &Inputs) -> &Signals {
    let Mixtures::Signals(signals) = &inputs.mixtures else { panic!("not signals") };
    signals
}

fn pictures(inputs: &Inputs) -> &Pictures {
    let Mixtures::Pictures(pictures) = &inputs.mixtures else { panic!("not pictures") };
    pictures
}

/// One picture alone is no set of mixtures, so it is read as both of a pair.
fn picture_in(bytes: &[u8]) -> Result<Picture> {
    Ok(Picture::clone(&pictures(&read_files(&[("a", bytes), ("b", bytes)])?).frames[0][0]))
}

fn plain_picture(width: usize, height: usize, planes: usize, pixels: Pixels) -> Picture {
    Picture { width, height, planes, pixels, alpha: None, meta: PictureMeta::default() }
}

fn written(write: impl FnOnce(&mut Vec<u8>) -> Result<()>) -> Vec<u8> {
    let mut bytes = Vec::new();
    write(&mut bytes).unwrap();
    bytes
}

#[track_caller]
fn assert_refused<T>(result: Result<T>, parts: &[&str]) {
    let Err(error) = result else { panic!("accepted, where {parts:?} was expected") };
    assert!(parts.iter().all(|part| error.message.contains(part)), "{parts:?} not in: {error}");
}
