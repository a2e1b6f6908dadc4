//! Other people's files, which are not part of the repository.

use std::path::Path;

use minrange::formats::{ReadOptions, assemble, decode};
use minrange::model::{Level, Mixtures, Pictures, Role, Tone};
use minrange::separation::pictures::planes_are_mixtures;

use crate::scenes::*;

fn open(folder: &str, names: &[&str]) -> Option<Pictures> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data").join(folder);
    if !folder.exists() {
        eprintln!("skipped: {} is absent", folder.display());
        return None;
    }
    let read = |name: &&str| decode(name, std::fs::read(folder.join(name)).unwrap(), &mut ()).unwrap();
    match assemble(&Vec::from_iter(names.iter().map(read)), &ReadOptions::default()).unwrap().mixtures {
        Mixtures::Pictures(pictures) => Some(pictures),
        Mixtures::Signals(_) => panic!("not pictures"),
    }
}

#[test]
fn a_painting_behind_glass() {
    let Some(pictures) = open("polariser-doubledip", &["input1.jpg", "input2.jpg"]) else { return };
    assert_separated(&fit(&pictures), &[[1.0, 0.53], [0.53, 1.0]], 0.07);
}

#[test]
fn both_sides_of_a_leaf() {
    let Some(pictures) = open("showthrough-kant1784", &["page_0003.tif", "page_0004.tif"]) else { return };
    let model = fit(&pictures);
    assert!(model.alignment.as_ref().unwrap().has_mirror());
    assert_separated(&model, &[[1.0, 0.15], [0.15, 1.0]], 0.05);
}

#[test]
fn leaking_microscope_channels() {
    let Some(pair) = open("fluor-napari-picasso", &["GFAP_sink.tiff", "LMNB1_source.tiff"]) else { return };
    assert_separated(&fit(&pair), &[[1.0, 0.6], [0.0, 1.0]], 0.06);
    let mixing = fit(&open("fluor-napari-picasso", &["mouse_spinalcord_small.tiff"]).unwrap()).mixing;
    assert!(mixing[1][0] > 0.4 && mixing[0][1].abs() < 0.05, "{mixing:?}");
    assert!(mixing[3][2] > 0.8 && mixing[2][3].abs() < 0.05, "{mixing:?}");
}

#[test]
fn a_stained_slide_and_a_stone_wall() {
    let Some(slide) = open("stains", &["he_example1.png"]) else { return };
    assert!(planes_are_mixtures(&slide) && !planes_are_mixtures(&open("photos", &["kodim01.png"]).unwrap()));
    let model = fit(&slide);
    assert_eq!((model.tone, model.sources[2].role), (Some(Tone::Density), Role::Residual));
    // Haematoxylin takes out red, and eosin hardly does.
    assert!(model.mixing[0][0] > 0.6 && model.mixing[0][1] < 0.3, "{:?}", model.mixing);
}

#[test]
fn layers_that_moved_separately() {
    let Some(pictures) = open("mixed-choudhary", &["1.png", "2.png"]) else { return };
    let verdict = fit(&pictures).verdict;
    assert!(verdict.level != Level::Good && says(&verdict.reasons, "moved separately"), "{verdict:?}");
}
