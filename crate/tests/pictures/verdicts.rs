use minrange::model::{ErrorKind, Level, Options};
use minrange::pictures::{Depth, Layer};
use minrange::separation::pictures::fit_pictures;

use crate::scenes::*;

#[test]
fn identical_pictures_fail() {
    let (scene, mut noise) = (Scene::new(0), noise(0));
    for (gain, grain) in [(1.0, 0.0), (0.6, 0.0), (1.0, 0.01)] {
        let copy = |gain: f64| shot(SIZE, |x, y| scene.at(x, y).map(|value| gain * value + grain * noise()));
        let verdict = fit(&files([1.0, gain].map(copy).into())).verdict;
        assert!(verdict.level == Level::Failed && says(&verdict.reasons, "the same thing"), "{verdict:?}");
    }
}

#[test]
fn blank_pictures_are_refused() {
    let pictures = files(vec![shot(SIZE, |_, _| [0.2, 0.4, 0.6]), shot(SIZE, |_, _| [1.0; 3])]);
    assert_eq!(fit_pictures(&pictures, &Options::default(), &mut ()).unwrap_err().kind, ErrorKind::Input);
}

#[test]
fn layers_that_moved_separately_are_never_good() {
    let layers = Layers::new(1);
    for shift in [3.0, 9.0, 25.0] {
        let second = shot(SIZE, |x, y| {
            let (still, moved) = (layers.0.at(x, y), layers.1.at(x + shift, y + 1.0));
            [0, 1, 2].map(|plane| BLEND[1][0] * still[plane] + BLEND[1][1] * moved[plane])
        });
        let verdict = fit(&files(vec![layers.shots(&BLEND).remove(0), second])).verdict;
        assert!(verdict.level != Level::Good && says(&verdict.reasons, "moved separately"), "{shift}: {verdict:?}");
    }
}

#[test]
fn three_layers_in_two_pictures_are_not_good() {
    let (layers, third) = (Layers::new(2), Scene::new(50));
    for share in [0.35, 0.12] {
        let crowded = |weights: [f64; 2]| {
            shot(SIZE, |x, y| {
                [0, 1, 2].map(|p| (1.0 - share) * layers.at(weights, x, y)[p] + share * third.at(x, y)[p])
            })
        };
        assert_ne!(fit(&files([[0.85, 0.15], [0.2, 0.8]].map(crowded).into())).verdict.level, Level::Good, "{share}");
    }
}

#[test]
fn two_layers_of_gaussian_noise_fail() {
    let snow = |[a, b]: [f64; 2]| {
        let mut noise = noise(3);
        counts(SIZE, |_, _| 30_000.0 + 4000.0 * (a * noise() + b * noise()))
    };
    assert_eq!(fit(&files(BLEND.map(snow).into())).verdict.level, Level::Failed);
}

#[test]
fn unrelated_pictures_come_back_as_they_were() {
    for seed in 3..6 {
        let pictures = files(Layers::new(seed).shots(&[[1.0, 0.0], [0.0, 0.8]]));
        let model = fit(&pictures);
        assert!(says(&model.verdict.reasons, "No mixing found"), "{:?}", model.mixing);
        for (source, input) in pictures.frames[0].iter().enumerate() {
            assert!(drawn(&pictures, &model, Layer::Source { source }, Depth::Eight) == **input);
        }
    }
}

#[test]
fn a_leak_of_two_percent_is_removed() {
    let mixing = [[1.0, 0.0], [0.02, 0.98]];
    assert_separated(&fit(&files(Layers::new(6).shots(&mixing))), &mixing, 0.004);
}
