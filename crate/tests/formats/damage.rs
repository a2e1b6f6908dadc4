//! Damaged files must be refused, never crash. `MUTATIONS=1000000 cargo test damage` makes this a fuzzer.

use std::panic::catch_unwind;

use fastrand::Rng;
use minrange::formats::{
    Decimal, Separator, SoundDepth, inspect, read_mixing, read_model, write_model, write_sources_csv,
};
use tiff::encoder::Compression;

use super::*;

const PIECES: [&str; 24] = [
    ",",
    ";",
    "\t",
    " ",
    "\n",
    "\r",
    "\"",
    "#",
    "-",
    ".",
    "e",
    "0",
    ":",
    "NaN",
    "1e999",
    "time",
    "\u{feff}",
    "\0",
    "é",
    "\n\n",
    "2024-01-01",
    "99999999999999999999",
    " #",
    "null",
];

fn mutate(bytes: &mut Vec<u8>, rng: &mut Rng, keep_offsets: bool) {
    for _ in 0..rng.usize(1..6) {
        // Headers decide the most, so they are hit the most.
        let reach = if rng.bool() { bytes.len().min(120) } else { bytes.len() };
        let at = rng.usize(..=reach);
        let end = bytes.len().min(at + rng.usize(1..30));
        match rng.usize(..if keep_offsets { 3 } else { 8 }) {
            0 => bytes.iter_mut().skip(at).take(1).for_each(|byte| *byte = rng.u8(..)),
            1 => bytes.iter_mut().skip(at).take(1).for_each(|byte| *byte ^= 1 << rng.u8(..8)),
            2 => bytes.iter_mut().skip(at).take(rng.usize(1..5)).for_each(|byte| *byte = [0, 1, 0xff][rng.usize(..3)]),
            3 => bytes.truncate(at),
            4 => drop(bytes.drain(at..end)),
            5 => drop(bytes.splice(at..at, bytes[at..end].to_vec())),
            _ => drop(bytes.splice(at..at, PIECES[rng.usize(..PIECES.len())].bytes())),
        }
    }
}

fn survives_mutation(originals: &[Vec<u8>], binary: bool, try_out: fn(&[u8], u64)) {
    let count = std::env::var("MUTATIONS").map_or(1500, |count| count.parse().unwrap());
    let crashes = |&seed: &u64| {
        let mut rng = Rng::with_seed(seed);
        let mut bytes = originals[rng.usize(..originals.len())].clone();
        let keep_offsets = binary && rng.u8(..4) > 0;
        mutate(&mut bytes, &mut rng, keep_offsets);
        catch_unwind(|| try_out(&bytes, seed)).is_err()
    };
    assert_eq!((0..count).filter(crashes).take(20).collect::<Vec<_>>(), [0_u64; 0], "these seeds crash");
}

fn read_and_write(bytes: &[u8], options: &ReadOptions) {
    let Ok(file) = document("file", bytes) else { return };
    let documents = [file.clone(), file];
    for documents in [&documents[..1], &documents] {
        let (inspection, inputs) = (inspect(documents, options), assemble(documents, options));
        assert_eq!(inspection.is_ok_and(|found| found.problem.is_none()), inputs.is_ok());
        if let Ok(inputs @ Inputs { mixtures: Mixtures::Signals(found), .. }) = &inputs {
            let rows = found.channels[0].len();
            assert!(found.channels.iter().all(|it| it.len() == rows && !it.iter().any(|value| value.is_infinite())));
            written(|out| inputs.write_rebuilt(0, out, &found.slices(), &mut ()));
            written(|out| write_sources_csv(out, inputs, &[], &[&vec![0.5; rows]], &mut ()));
        }
    }
}

fn try_table(bytes: &[u8], seed: u64) {
    let mut rng = Rng::with_seed(!seed);
    let mut sometimes = || (rng.u8(..6) == 0).then(|| rng.bool());
    let options = ReadOptions {
        header: sometimes(),
        channels_in_rows: sometimes(),
        decimal: sometimes().map(|comma| if comma { Decimal::Comma } else { Decimal::Point }),
        separator: sometimes().map(|space| if space { Separator::Space } else { Separator::Comma }),
        ..ReadOptions::default()
    };
    read_and_write(bytes, &options);
    drop(read_mixing("file", bytes));
}

#[test]
fn mutated_tables_never_crash() {
    let mut originals: Vec<_> = tables::forms().into_iter().map(|(text, ..)| text.into_bytes()).collect();
    originals.extend(["1\n2\n\n3\n4\n7\n", "a,b\n1,2\n", "t 1\n0 5\n"].map(Vec::from));
    survives_mutation(&originals, false, try_table);
}

#[test]
fn mutated_models_never_crash() {
    survives_mutation(&[written(|out| write_model(out, &models::model([1.0, -2.5, 3e-9, 4.0])))], false, |bytes, _| {
        if let Ok(model) = read_model("file", bytes) {
            assert!((model.mixing_matrix() * model.unmixing_matrix()).is_square());
        }
    });
}

fn binary_files() -> Vec<Vec<u8>> {
    let sound = |depth| recordings::wav(&[&[0.5, -0.25, 0.0, 0.1][..]; 3], 8e3, depth);
    let array = recordings::npy("<f4", "False", "(4, 2)", &[63; 32]);
    [&pictures::files()[..], &[sound(SoundDepth::I24), sound(SoundDepth::F32), array]].concat()
}

#[test]
fn mutated_pictures_sounds_and_arrays_never_crash() {
    let mut originals = binary_files();
    originals.extend(stacks::unusual_pages().into_iter().map(|(file, _)| file));
    originals
        .extend([stacks::OME, "ImageJ=1\nchannels=2\nslices=3\n"].map(|text| stacks::stack(6, text, Compression::Lzw)));
    survives_mutation(&originals, true, |bytes, _| read_and_write(bytes, &ReadOptions::default()));
}

#[test]
fn a_file_cut_short_is_named() {
    for file in binary_files() {
        for length in [file.len() / 2, file.len() * 3 / 4, file.len() - 8] {
            assert_refused(document("holiday", &file[..length]), &["holiday", "cut short"]);
        }
    }
}
