use minrange::model::{Role, Tone};
use minrange::separation::pictures::planes_are_mixtures;

use crate::scenes::*;

/// Two amounts that are zero over much of the picture. `overlap` puts the second wherever the first is, too.
fn amounts(layers: &Layers, overlap: f64, x: f64, y: f64) -> [f64; 2] {
    let [first, second] = [&layers.0, &layers.1].map(|scene| (2.0 * scene.at(x, y)[1] - 1.0).max(0.0));
    let shared = overlap * (2.0 * layers.0.at(y + 200.0, x)[1] - 0.9).max(0.0);
    [first + shared, second + shared]
}

#[test]
fn one_stained_slide_gives_two_stains_and_a_residual() {
    let (layers, stains) = (Layers::new(0), [[0.65, 0.1], [0.7, 0.9], [0.3, 0.35]]);
    for overlap in [0.0, 0.7] {
        let pictures = planes_of(&shot(SIZE, |x, y| {
            let [first, second] = amounts(&layers, overlap, x, y);
            stains.map(|[a, b]| 0.96 * 10f64.powf(-0.6 * (a * first + b * second)))
        }));
        assert!(planes_are_mixtures(&pictures));
        let model = fit(&pictures);
        assert_separated(&model, &stains, 0.05);
        assert_eq!(model.tone, Some(Tone::Density));
        assert_eq!(
            Vec::from_iter(model.sources.iter().map(|source| source.role)),
            [Role::Source, Role::Source, Role::Residual]
        );
    }
}

#[test]
fn two_colour_fluorescence_is_separated_from_its_planes() {
    let (layers, mixing) = (Layers::new(1), [[0.8, 0.25], [0.1, 0.7], [0.0, 0.0]]);
    let pictures = planes_of(&shot(SIZE, |x, y| {
        let [first, second] = amounts(&layers, 0.0, x, y);
        mixing.map(|[a, b]| a * first + b * second)
    }));
    assert!(planes_are_mixtures(&pictures));
    assert_separated(&fit(&pictures), &mixing, 0.01);
}

#[test]
fn an_ordinary_photograph_is_not_taken_for_a_slide() {
    let scene = Scene::new(0);
    assert!(!planes_are_mixtures(&planes_of(&shot(SIZE, |x, y| scene.at(x, y)))));
}

#[test]
fn channels_whose_dyes_overlap_are_separated_by_their_zero() {
    let (layers, mixing, mut noise) = (Layers::new(2), [[1.0, 0.0], [0.6, 1.0]], noise(0));
    let channel = |[a, b]: [f64; 2]| {
        counts(SIZE, |x, y| {
            let [first, second] = amounts(&layers, 1.0, x, y);
            100.0 + 1200.0 * (a * first + b * second) + 4.0 * noise()
        })
    };
    let model = fit(&files(mixing.map(channel).into()));
    assert!(leak(&model.unmixing, &mixing) < 0.03 && says(&model.preparation, "shared zero"), "{model:?}");
}
