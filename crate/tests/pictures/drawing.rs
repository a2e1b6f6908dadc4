use minrange::model::{ErrorKind, Model, Options, Picture, Pictures, Pixels, Tone};
use minrange::pictures::{Depth, Layer, Renderer, Viewport, preview};
use minrange::separation::pictures::{adapt, from_mixing, refresh};
use nalgebra::DMatrix;

use crate::scenes::*;

fn separated() -> (Layers, Pictures, Model) {
    let layers = Layers::new(0);
    let pictures = files(layers.shots(&BLEND));
    let model = fit(&pictures);
    (layers, pictures, model)
}

fn largest_gap(a: &[f64], b: &[f64]) -> f64 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}

#[test]
fn a_source_in_true_units_is_what_it_adds_to_its_input() {
    let (layers, pictures, model) = separated();
    let alone = values(&shot(SIZE, |x, y| layers.at([BLEND[0][0], 0.0], x, y)));
    assert!(largest_gap(&values(&drawn(&pictures, &model, Layer::Source { source: 0 }, Depth::Float)), &alone) < 2.0);
    let rebuilt = drawn(&pictures, &model, Layer::Rebuilt { input: 0, removed: vec![1] }, Depth::Stored);
    assert!(largest_gap(&values(&rebuilt), &alone) <= 2.0);
    for depth in [Depth::Eight, Depth::Sixteen] {
        assert!(correlation(&values(&drawn(&pictures, &model, Layer::Source { source: 0 }, depth)), &alone) > 0.999);
    }
}

#[test]
fn removing_nothing_gives_each_type_of_input_back_exactly() {
    let layers = Layers::new(1);
    let deep = counts(SIZE, |x, y| 60_000.0 * layers.at(BLEND[1], x, y)[1]);
    let signed = Pixels::I16(values(&deep).iter().map(|value| (value - 30_000.0) as i16).collect());
    let float = Pixels::F32(values(&deep).iter().map(|value| *value as f32 / 7.0).collect());
    for pixels in [deep.pixels.clone(), signed, float] {
        let pictures = files(vec![layers.shots(&BLEND).remove(0), Picture { pixels, ..deep.clone() }]);
        let model = fit_with(&pictures, Options { tone: Some(Tone::Linear), ..Options::default() });
        for (input, original) in pictures.frames[0].iter().enumerate() {
            assert!(drawn(&pictures, &model, Layer::Rebuilt { input, removed: vec![] }, Depth::Stored) == **original);
        }
    }
}

#[test]
fn a_moved_input_is_read_between_its_pixels() {
    let layers = Layers::new(2);
    let colour = |weights, shift: f64| shot(SIZE, |x, y| layers.at(weights, (x - shift) / 2.0, (y - shift) / 2.0));
    let grey = |weights, shift| (*planes_of(&colour(weights, shift)).frames[0][1]).clone();
    for take in [&colour as &dyn Fn([f64; 2], f64) -> Picture, &grey] {
        let pictures = files(vec![take(BLEND[0], 0.0), take(BLEND[1], 0.5)]);
        let lined_up = drawn(&pictures, &fit(&pictures), Layer::Input { input: 1 }, Depth::Float);
        let (planes, unmoved) = (lined_up.planes, values(&take(BLEND[1], 0.0)));
        let rows = unmoved
            .chunks(320 * planes)
            .zip(values(&lined_up).chunks(lined_up.width * planes).map(Vec::from).collect::<Vec<_>>());
        assert!(rows.skip(2).take(230).all(|(unmoved, row)| largest_gap(&unmoved[..row.len()], &row) < 5.0));
    }
}

#[test]
fn a_view_shows_the_nearest_pixel_of_the_export() {
    let (_, pictures, model) = separated();
    let (renderer, layer) = (Renderer::new(&pictures, &model, 0).unwrap(), Layer::Source { source: 1 });
    let export = values(&drawn(&pictures, &model, layer.clone(), Depth::Eight));
    for (left, top, step) in [(-20.0, -7.0, 3.7), (310.0, 100.5, 0.125), (900.0, 0.0, 1.0)] {
        let view = renderer.view(&layer, &Viewport { left, top, step, width: 100, height: 80 }).unwrap();
        for (pixel, (x, y)) in view.chunks(4).zip(points((100, 80))) {
            let (x, y) = (left + (x + 0.5) * step, top + (y + 0.5) * step);
            if (0.0..320.0).contains(&x) && (0.0..240.0).contains(&y) {
                let at = 3 * (y as usize * 320 + x as usize);
                assert_eq!(pixel, [export[at] as u8, export[at + 1] as u8, export[at + 2] as u8, 255]);
            } else {
                assert_eq!(pixel[3], 0);
            }
        }
    }
}

#[test]
fn a_smooth_view_averages_and_a_preview_needs_no_model() {
    let (_, pictures, model) = separated();
    let (renderer, layer) = (Renderer::new(&pictures, &model, 0).unwrap(), Layer::Input { input: 0 });
    let (viewport, input) =
        (Viewport { left: 0.0, top: 0.0, step: 2.0, width: 160, height: 120 }, &pictures.frames[0][0]);
    assert_eq!(preview(input, &viewport), renderer.view(&layer, &viewport).unwrap());
    let (smooth, input) = (renderer.smooth_view(&layer, &viewport).unwrap(), values(input));
    for x in 0..160 {
        let mean = [0, 1, 320, 321].iter().map(|offset| input[3 * (2 * x + offset)]).sum::<f64>() / 4.0;
        assert!((f64::from(smooth[4 * x]) - mean).abs() <= 0.5);
    }
}

#[test]
fn swapped_levels_invert_and_survive_an_edit() {
    let (_, pictures, mut model) = separated();
    let before = values(&drawn(&pictures, &model, Layer::Source { source: 0 }, Depth::Eight));
    let levels = &mut model.display.as_mut().unwrap()[0];
    std::mem::swap(&mut levels.black, &mut levels.white);
    model.unmixing[0].iter_mut().for_each(|weight| *weight *= 3.0);
    refresh(&mut model, &pictures).unwrap();
    let after = values(&drawn(&pictures, &model, Layer::Source { source: 0 }, Depth::Eight));
    assert!(largest_gap(&after, &Vec::from_iter(before.iter().map(|value| 255.0 - value))) <= 1.0);
}

#[test]
fn a_saved_model_suits_new_pictures_of_another_depth_and_place() {
    let (_, own, model) = separated();
    let source = |pictures, model: &Model| values(&drawn(pictures, model, Layer::Source { source: 0 }, Depth::Eight));
    assert_eq!(source(&own, &adapt(&model, &own, &Options::default(), &mut ()).unwrap()), source(&own, &model));

    let layers = Layers::new(5);
    let deep = |weights, shift: f64| counts(SIZE, |x, y| 65_535.0 * layers.at(weights, x + shift, y)[1]);
    let new = files(vec![deep(BLEND[0], 0.0), deep(BLEND[1], -8.0)]);
    let adapted = adapt(&model, &new, &Options::default(), &mut ()).unwrap();
    assert!(
        correlation(&source(&new, &adapted), &values(&counts((312, 240), |x, y| 1e4 * layers.0.at(x, y)[1]))) > 0.995
    );
    assert_eq!(Renderer::new(&new, &adapted, 1).err().unwrap().kind, ErrorKind::Option);

    let three = files(layers.shots(&[BLEND[0]; 3]));
    assert_eq!(adapt(&model, &three, &Options::default(), &mut ()).unwrap_err().kind, ErrorKind::Model);
    let smaller = files(vec![counts((50, 50), |x, _| x); 2]);
    assert_eq!(Renderer::new(&smaller, &model, 0).err().unwrap().kind, ErrorKind::Model);
}

#[test]
fn a_known_mixing_matrix_stands_in_for_a_fit() {
    let (layers, pictures, _) = separated();
    let known = |mixing| from_mixing(&mixing, &pictures, &Options::default(), &mut ());
    let model = known(DMatrix::from_row_slice(2, 2, BLEND.as_flattened())).unwrap();
    let source = values(&drawn(&pictures, &model, Layer::Source { source: 1 }, Depth::Float));
    assert!(largest_gap(&source, &values(&shot(SIZE, |x, y| layers.1.at(x, y)))) < 2.5);
    assert_eq!(known(DMatrix::repeat(2, 2, 1.0)).unwrap_err().kind, ErrorKind::Model);
}
