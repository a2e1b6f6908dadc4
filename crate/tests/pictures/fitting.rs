use std::sync::Arc;

use minrange::model::{ErrorKind, Estimator, Method, Options, PictureOrigin, Pictures, Region, Role, Tone};
use minrange::separation::pictures::{PictureProblem, fit_pictures};

use crate::scenes::*;

#[test]
fn two_shots_separate_with_the_conventional_sign_scale_and_order() {
    for seed in 0..3 {
        let model = fit(&files(Layers::new(seed).shots(&BLEND)));
        assert_separated(&model, &BLEND, 0.005);
        assert_eq!((model.tone, model.estimator, &model.planes), (Some(Tone::Stored), Some(Estimator::Edges), &None));
        assert_eq!((model.mixing[0][0], model.mixing[1][1]), (1.0, 1.0));
        assert!((model.mixing[1][0] - 0.5).abs() < 0.005);
    }
}

#[test]
fn a_problem_sent_to_another_worker_gives_the_same_model() {
    let pictures = files(Layers::new(0).shots(&BLEND));
    let sent = postcard::to_stdvec(&PictureProblem::prepare(&pictures, &Options::default(), &mut ()).unwrap()).unwrap();
    assert_eq!(postcard::from_bytes::<PictureProblem>(&sent).unwrap().solve(&mut ()).unwrap(), fit(&pictures));
}

#[test]
fn thumbnails_separate_and_specks_are_refused() {
    let layers = Layers::new(1);
    let shots = |size| files(BLEND.map(|weights| shot(size, |x, y| layers.at(weights, 3.0 * x, 3.0 * y))).into());
    assert_separated(&fit(&shots((40, 30))), &BLEND, 0.02);
    for size in [(1, 1), (3, 50), (5, 5)] {
        assert_eq!(fit_pictures(&shots(size), &Options::default(), &mut ()).unwrap_err().kind, ErrorKind::Input);
    }
    for size in [(6, 6), (4, 70), (200, 5)] {
        assert!(fit(&shots(size)).unmixing.iter().flatten().all(|weight| weight.is_finite()));
    }
}

#[test]
fn noise_on_blurred_pictures_calls_for_larger_blocks() {
    let (layers, mut noise) = (Layers::new(2), noise(0));
    let grainy =
        |weights| shot((900, 700), |x, y| layers.at(weights, x / 5.0, y / 5.0).map(|value| value + 0.03 * noise()));
    let pictures = files(BLEND.map(grainy).into());
    let (chosen, finest) = (fit(&pictures), fit_with(&pictures, Options { block: Some(1), ..Options::default() }));
    assert_separated(&chosen, &BLEND, 0.02);
    assert!(leak(&finest.unmixing, &BLEND) > 2.0 * leak(&chosen.unmixing, &BLEND));
}

#[test]
fn the_papers_methods_work_on_pixels() {
    let pictures = files(Layers::new(0).shots(&BLEND));
    for (method, estimator, most) in
        [(Method::Range, Estimator::Range, 0.03), (Method::Avosica, Estimator::Deflation, 0.15)]
    {
        let model = fit_with(&pictures, Options { method, ..Options::default() });
        assert_eq!((model.method, model.estimator), (method, Some(estimator)));
        assert!(leak(&model.unmixing, &BLEND) < most, "{method:?} {:?}", model.mixing);
    }
}

#[test]
fn the_range_takes_over_where_there_are_no_edges() {
    let snow = |weights: [f64; 2]| {
        let mut rng = fastrand::Rng::with_seed(0);
        counts((200, 150), |_, _| 60_000.0 * (weights[0] * rng.f64() + weights[1] * rng.f64()))
    };
    let model = fit(&files(BLEND.map(snow).into()));
    assert_separated(&model, &BLEND, 0.005);
    assert_eq!(model.estimator, Some(Estimator::Range));
}

#[test]
fn the_tone_response_is_found() {
    let layers = Layers::new(3);
    let light = |value: f64| ((value + 0.055) / 1.055).powf(2.4);
    for tone in [Tone::Linear, Tone::Density] {
        let mix = |[u, v]: [f64; 2], a: f64, b: f64| match tone {
            Tone::Linear => 1.055 * (u * light(a) + v * light(b)).powf(1.0 / 2.4) - 0.055,
            _ => a.powf(u) * b.powf(v),
        };
        let pictures = files(BLEND.map(|w| shot(SIZE, |x, y| layers.mixed_by(x, y, |_, a, b| mix(w, a, b)))).into());
        let model = fit(&pictures);
        assert_eq!(model.tone, Some(tone));
        assert_separated(&model, &BLEND, 0.01);
        assert_eq!(
            fit_with(&pictures, Options { tone: Some(Tone::Stored), ..Options::default() }).tone,
            Some(Tone::Stored)
        );
    }
}

#[test]
fn tinted_glass_gets_a_matrix_for_each_plane() {
    let (layers, tint) = (Layers::new(4), [0.4, 0.7, 1.0]);
    let mixing = |plane: usize| [[0.6, 0.4 * tint[plane]], [0.3, 0.65]];
    let through =
        |i: usize| shot(SIZE, |x, y| layers.mixed_by(x, y, |p, a, b| mixing(p)[i][0] * a + mixing(p)[i][1] * b));
    let pictures = files(vec![through(0), through(1)]);
    for (plane, model) in fit(&pictures).planes.unwrap().iter().enumerate() {
        assert!(leak(&model.unmixing, &mixing(plane)) < 0.01);
    }
    assert_eq!(fit_with(&pictures, Options { tinted: Some(false), ..Options::default() }).planes, None);
}

#[test]
fn highlights_borders_and_transparent_pixels_do_not_steer_the_fit() {
    let (layers, junk) = (Layers::new(5), Scene::new(99));
    let spoilt =
        |spoil: &dyn Fn(f64, f64, Colour) -> Colour| BLEND.map(|w| shot(SIZE, |x, y| spoil(x, y, layers.at(w, x, y))));
    let blown = spoilt(&|_, _, colour| colour.map(|value| 1.5 * value));
    let framed = spoilt(&|x, y, colour| if x < 40.0 || y > 210.0 { [0.0; 3] } else { colour });
    let mut holed = spoilt(&|x, y, colour| if x % 160.0 >= 40.0 { junk.at(x, y) } else { colour });
    holed[1].alpha = Some(points(SIZE).map(|(x, _)| if x % 160.0 >= 40.0 { 0 } else { 255 }).collect());
    for pictures in [blown, framed, holed].map(|shots| files(shots.into())) {
        assert_separated(&fit(&pictures), &BLEND, 0.01);
        assert!(
            leak(&fit_with(&pictures, Options { method: Method::Range, ..Options::default() }).unmixing, &BLEND) < 0.3
        );
    }
}

#[test]
fn a_region_alone_is_fitted() {
    let (layers, other) = (Layers::new(6), [[0.9, 0.1], [0.6, 0.4]]);
    let split = |i: usize| shot(SIZE, |x, y| layers.at(if x < 200.0 { other[i] } else { BLEND[i] }, x, y));
    let region = Some(Region { left: 0.65, top: 0.0, right: 1.0, bottom: 1.0 });
    let model = fit_with(&files(vec![split(0), split(1)]), Options { region, ..Options::default() });
    assert_separated(&model, &BLEND, 0.01);
    assert_eq!(model.alignment.unwrap().width, 320);
}

#[test]
fn order_gain_and_offset_of_the_inputs_change_nothing() {
    let layers = Layers::new(7);
    let input = |weights, gain: f64, offset: f64| counts(SIZE, |x, y| offset + gain * layers.at(weights, x, y)[1]);
    let plain = fit(&files(vec![input(BLEND[0], 5e4, 0.0), input(BLEND[1], 5e4, 0.0)]));
    let changed = fit(&files(vec![input(BLEND[1], 2e3, 6e4), input(BLEND[0], 3e4, 500.0)]));
    assert_separated(&plain, &BLEND, 0.005);
    assert_separated(&changed, &[BLEND[1].map(|weight| 2.0 * weight), BLEND[0].map(|weight| 30.0 * weight)], 0.005);
}

#[test]
fn grey_goes_with_colour_and_one_depth_with_another() {
    let layers = Layers::new(8);
    let grey = |[red, green, blue]: Colour| 0.299 * red + 0.587 * green + 0.114 * blue;
    let deep = counts(SIZE, |x, y| 65_535.0 * grey(layers.at(BLEND[1], x, y)));
    let model = fit(&files(vec![layers.shots(&BLEND).remove(0), deep]));
    assert_separated(&model, &BLEND, 0.005);
    assert!(says(&model.preparation, "in grey") && says(&model.preparation, "depth"));
}

#[test]
fn frames_share_one_matrix() {
    // Each frame shows one layer only, so no frame could be separated alone.
    let layers = Layers::new(9);
    let frame = |layer: usize| {
        let alone = BLEND.map(|weights| std::array::from_fn(|i| if i == layer { weights[i] } else { 0.0 }));
        layers.shots(&alone).into_iter().map(Arc::new).collect()
    };
    let names = vec!["a".into(), "b".into()];
    let model = fit(&Pictures { names, frames: vec![frame(0), frame(1)], origin: PictureOrigin::Stack });
    assert!(leak(&model.unmixing, &BLEND) < 0.005);
}

#[test]
fn blank_repeated_and_dependent_pictures_make_no_ghost() {
    for (extra, words) in [([0.0, 0.0], "blank"), (BLEND[0], "only 2 sources"), ([0.5, 0.45], "only 2 sources")] {
        let mixing = [BLEND[0], extra, BLEND[1]];
        let model = fit(&files(Layers::new(10).shots(&mixing)));
        assert_separated(&model, &mixing, 0.005);
        assert!(model.unmixing.len() == 2 && says(&model.preparation, words), "{:?}", model.preparation);
    }
}

#[test]
fn noise_is_marked_and_is_the_first_to_be_left_out() {
    let (layers, mut noise, mixing) = (Layers::new(11), noise(1), [BLEND[0], BLEND[1], [0.5, 0.45]]);
    let pictures =
        files(mixing.map(|w| shot(SIZE, |x, y| layers.at(w, x, y).map(|value| value + 0.006 * noise()))).into());
    let roles: Vec<Role> = fit(&pictures).sources.iter().map(|source| source.role).collect();
    assert_eq!(roles, [Role::Source, Role::Source, Role::Noise]);
    let two = fit_with(&pictures, Options { sources: Some(2), ..Options::default() });
    assert_separated(&two, &mixing, 0.02);
    assert!((two.unmixing_matrix() * two.mixing_matrix()).is_identity(1e-9));
}
