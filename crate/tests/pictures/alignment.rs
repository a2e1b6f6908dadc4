use minrange::model::{AlignChoice, ErrorKind, Options};
use minrange::pictures::{Depth, Layer};
use minrange::separation::pictures::fit_pictures;

use crate::scenes::*;

#[test]
fn pictures_that_are_lined_up_are_not_resampled() {
    let alignment = fit(&files(Layers::new(0).shots(&BLEND))).alignment.unwrap();
    assert_eq!((alignment.width, alignment.height), (320, 240));
    assert!(alignment.placements.iter().all(|placement| !placement.resampled && !placement.mirrored));
}

#[test]
fn hand_held_shots_are_lined_up_to_a_fraction_of_a_pixel() {
    let layers = Layers::new(1);
    type Camera = fn(f64, f64) -> (f64, f64);
    let cameras: [Camera; 4] = [
        |x, y| (x + 0.4, y - 0.5),
        |x, y| (x - 15.3, y + 11.6),
        |x, y| (1.03 * x - 0.05 * y + 4.0, 0.05 * x + 1.03 * y - 12.0),
        |x, y| ((x + 5.0) / (1.0 + 1.5e-4 * x - 1e-4 * y), (y + 3.0) / (1.0 + 1.5e-4 * x - 1e-4 * y)),
    ];
    for camera in cameras {
        let moved = shot(SIZE, |x, y| layers.at(BLEND[1], camera(x, y).0, camera(x, y).1));
        let model = fit(&files(vec![layers.shots(&BLEND).remove(0), moved]));
        assert_separated(&model, &BLEND, 0.02);
        let [first, second] = &model.alignment.unwrap().placements[..] else { panic!() };
        for (x, y) in [(30.0, 30.0), (260.0, 40.0), (140.0, 190.0)] {
            let [across, down, scale] = second.matrix.map(|row| row[0] * x + row[1] * y + row[2]);
            let (seen_x, seen_y) = camera(across / scale, down / scale);
            let miss = (seen_x - x - first.matrix[0][2]).hypot(seen_y - y - first.matrix[1][2]);
            assert!(miss < 0.15, "{miss}");
        }
    }
}

#[test]
fn the_back_of_a_page_comes_back_readable() {
    let (layers, mixing) = (Layers::new(2), [[0.85, 0.15], [0.15, 0.85]]);
    let back = shot((322, 237), |x, y| layers.at(mixing[1], 325.0 - x, y + 6.0));
    let pictures = files(vec![layers.shots(&mixing).remove(0), back]);
    let model = fit(&pictures);
    assert_separated(&model, &mixing, 0.01);
    assert!(says(&model.preparation, "mirrored") && !model.alignment.as_ref().unwrap().placements[1].resampled);
    let source = drawn(&pictures, &model, Layer::Source { source: 1 }, Depth::Float);
    assert_eq!((source.width, source.height), (316, 234));
    assert!(correlation(&values(&source), &values(&shot((316, 234), |x, y| layers.1.at(319.0 - x, y + 6.0)))) > 0.999);

    for align in [AlignChoice::Off, AlignChoice::Direct] {
        assert!(
            !fit_with(&pictures, Options { align: Some(align), ..Options::default() }).alignment.unwrap().has_mirror()
        );
    }
}

#[test]
fn the_curl_of_a_page_is_followed() {
    let (layers, mixing, size) = (Layers::new(3), [[0.8, 0.2], [0.2, 0.8]], (500, 500));
    let front = shot(size, |x, y| layers.at(mixing[0], x, y));
    let back = shot(size, |x, y| layers.at(mixing[1], 499.0 - x + 2.0 * (y / 50.0).sin(), y + 2.0 * (x / 60.0).cos()));
    let model = fit(&files(vec![front, back]));
    assert!(model.alignment.as_ref().unwrap().placements[1].bend.is_some());
    assert!(leak(&model.unmixing, &mixing) < 0.02, "{:?}", model.mixing);
}

#[test]
fn very_unequal_sizes_get_one_sentence() {
    let scene = Scene::new(0);
    let pictures = files([SIZE, (160, 120)].map(|size| shot(size, |x, y| scene.at(x, y))).into());
    let error = fit_pictures(&pictures, &Options::default(), &mut ()).unwrap_err();
    assert!(error.kind == ErrorKind::Input && error.message.contains("shot-2.png is 160 x 120"));
}
