//! The job layer: steps that fail, fits that travel, edits that reach the exports, and batches.

use minrange::formats::{self, ReadOptions};
use minrange::job::{Batch, BatchOptions, Content, ExportOptions, Format, Job, Problem, Recipe};
use minrange::model::{Levels, Mixtures, Picture, PictureMeta, Pixels};
use minrange::{ErrorKind, Level, Options};

const MIXING: [[f64; 2]; 3] = [[0.7, 0.3], [0.35, 0.65], [0.5, 0.4]];
const SIDE: usize = 160;

fn mixed(sources: &[Vec<f64>; 2], input: usize) -> impl Iterator<Item = f64> {
    sources[0].iter().zip(&sources[1]).map(move |(a, b)| MIXING[input][0] * a + MIXING[input][1] * b)
}

fn table(inputs: usize) -> Vec<u8> {
    let mut rng = fastrand::Rng::with_seed(1);
    let sources = [(); 2].map(|()| (0..3000).map(|_| rng.f64()).collect());
    let columns: Vec<Vec<f64>> = (0..inputs).map(|input| mixed(&sources, input).collect()).collect();
    let names = ["a", "b", "c"].map(String::from);
    let mut bytes = Vec::new();
    formats::write_csv(&mut bytes, &names[..inputs], &columns.iter().map(Vec::as_slice).collect::<Vec<_>>()).unwrap();
    bytes
}

/// Two mixtures of two scenes of overlapping squares.
fn shots() -> [Picture; 2] {
    let mut rng = fastrand::Rng::with_seed(2);
    let scenes = [(); 2].map(|()| {
        let mut scene = vec![128.0; SIDE * SIDE];
        for _ in 0..150 {
            let (size, shade) = (rng.usize(4..30), 10.0 + 235.0 * rng.f64());
            let (left, top) = (rng.usize(..SIDE - size), rng.usize(..SIDE - size));
            (top..top + size).for_each(|row| scene[row * SIDE + left..][..size].fill(shade));
        }
        scene
    });
    [0, 1].map(|input| {
        let pixels = Pixels::U8(mixed(&scenes, input).map(|value| value.round() as u8).collect());
        Picture { width: SIDE, height: SIDE, planes: 1, pixels, alpha: None, meta: PictureMeta::default() }
    })
}

fn fitted(files: Vec<(&str, Vec<u8>)>) -> Job {
    let mut job = Job::default();
    files.into_iter().for_each(|(name, bytes)| job.add(name, bytes, &mut ()).unwrap());
    job.fit(&Options::default(), &mut ()).unwrap();
    job
}

fn signal_job() -> Job {
    fitted(vec![("in.csv", table(2))])
}

fn picture_job() -> Job {
    let [a, b] = shots().map(|picture| {
        let mut bytes = Vec::new();
        formats::write_png(&mut bytes, &picture).unwrap();
        bytes
    });
    fitted(vec![("a.png", a), ("b.png", b)])
}

fn bytes(job: &Job, content: Content) -> Vec<u8> {
    let mut bytes = Vec::new();
    job.write(&content, &mut bytes, &mut ()).unwrap();
    bytes
}

fn first_source(job: &Job) -> Vec<u8> {
    bytes(job, job.exports(&ExportOptions::default()).unwrap()[0].content)
}

fn names(job: &Job, options: &ExportOptions) -> Vec<String> {
    job.exports(options).unwrap().into_iter().map(|export| export.name).collect()
}

fn assert_close(found: &[Vec<f64>], expected: &[Vec<f64>]) {
    let close = found.concat().iter().zip(expected.concat()).all(|(a, b)| (a - b).abs() < 1e-6);
    assert!(close, "{found:?} is not {expected:?}");
}

#[test]
fn a_step_that_fails_leaves_the_work_as_it_was() {
    for mut job in [signal_job(), picture_job()] {
        job.set_removed(&[1]).unwrap();
        let (model, source) = (job.model().unwrap().clone(), first_source(&job));
        let three = Recipe::read("known.csv", b"1,0,0\n0,1,0\n0,0,1\n").unwrap();

        assert!(job.add("cut.png", b"\x89PNG\r\n\x1a\n\0\0".to_vec(), &mut ()).is_err());
        assert!(job.remove(5).is_err());
        assert!(job.reorder(&[0, 0]).is_err());
        assert!(job.fit(&Options { sources: Some(9), ..Options::default() }, &mut ()).is_err());
        assert!(job.apply(&three, &Options::default(), &mut ()).is_err());
        assert!(job.set_unmixing(&[vec![1.0, 2.0], vec![2.0, 4.0]]).is_err());
        assert!(job.set_mixing(&[vec![1.0, f64::NAN], vec![0.0, 1.0]]).is_err());
        assert!(job.set_levels(0, Levels { black: 1.0, white: 1.0 }).is_err());
        assert!(job.set_removed(&[0, 2]).is_err());
        assert!(job.rename(0, "Source 2").is_err());

        assert_eq!((job.model().unwrap(), job.removed(), first_source(&job)), (&model, &[1][..], source));
    }
}

#[test]
fn changing_the_files_drops_the_result_but_not_that_of_a_clone() {
    let job = picture_job();
    let mut draft = job.clone();
    draft.reorder(&[1, 0]).unwrap();
    assert!(draft.summary().is_none() && job.summary().is_some());
    draft.fit(&Options::default(), &mut ()).unwrap();
    assert!((draft.model().unwrap().mixing[1][0] - 0.3 / 0.65).abs() < 0.02);
    assert_eq!(draft.accept(job.model().unwrap().clone()).unwrap_err().kind, ErrorKind::Model);
    draft.remove(0).unwrap();
    assert_eq!(draft.documents()[0].name(), "a.png");
    assert_eq!(draft.fit(&Options::default(), &mut ()).unwrap_err().kind, ErrorKind::Input);
}

#[test]
fn a_problem_solved_elsewhere_gives_the_same_model() {
    for mut job in [signal_job(), picture_job()] {
        let in_place = job.model().unwrap().clone();
        let problem = job.problem(&Options::default(), &mut ()).unwrap();
        let channels = problem.channels().into_iter().map(Vec::from).collect();
        let travelled = Problem::from_parts(&problem.task().unwrap(), channels).unwrap();
        job.accept(travelled.solve(&mut ()).unwrap()).unwrap();
        assert_eq!(job.model().unwrap(), &in_place);
        assert!((in_place.mixing.concat().iter().sum::<f64>() - (2.5 + 0.3 / 0.65)).abs() < 0.02);
    }
}

#[test]
fn an_edit_reaches_every_export_and_a_reset_undoes_it() {
    for mut job in [signal_job(), picture_job()] {
        let (fit, before) = (job.model().unwrap().clone(), first_source(&job));
        job.set_mixing(&[vec![1.0, 0.0], vec![0.5, 1.0]]).unwrap();
        assert_close(&job.model().unwrap().unmixing, &[vec![1.0, 0.0], vec![-0.5, 1.0]]);
        job.set_unmixing(&[vec![2.0, 0.0], vec![-0.25, 1.0]]).unwrap();
        assert_close(&job.model().unwrap().mixing, &[vec![0.5, 0.0], vec![0.125, 1.0]]);
        job.set_directions(&[vec![-8.0, 0.0], vec![-0.5, 2.0]]).unwrap();
        assert_close(&job.model().unwrap().mixing, &[vec![1.0, 0.0], vec![0.25, 1.0]]);
        let summary = job.summary().unwrap();
        assert!(summary.edited && summary.model.verdict.level != Level::Good);

        let edited = first_source(&job);
        assert_ne!(edited, before);
        let mut reopened = job.clone();
        let saved = Recipe::read("model.json", &bytes(&job, Content::Model)).unwrap();
        reopened.apply(&saved, &Options::default(), &mut ()).unwrap();
        assert_eq!(first_source(&reopened), edited);

        job.reset().unwrap();
        assert_eq!((job.model().unwrap(), first_source(&job)), (&fit, before));
        job.restore(summary.model).unwrap();
        assert_eq!(first_source(&job), edited);
    }
}

#[test]
fn the_mixing_of_fewer_sources_than_inputs_can_be_edited() {
    let mut job = fitted(vec![("in.csv", table(3))]);
    let fit = job.model().unwrap().clone();
    assert_eq!(fit.sources.len(), 2);
    job.set_mixing(&fit.mixing).unwrap();
    assert_close(&job.model().unwrap().unmixing, &fit.unmixing);
    job.set_unmixing(&fit.unmixing).unwrap();
    assert_close(&job.model().unwrap().mixing, &fit.mixing);
}

#[test]
fn inverting_changes_the_source_and_not_what_it_adds() {
    for mut job in [signal_job(), picture_job()] {
        job.set_removed(&[0]).unwrap();
        let (source, rebuilt) = (first_source(&job), bytes(&job, Content::Rebuilt { input: 0 }));
        job.invert(0).unwrap();
        assert_ne!(first_source(&job), source);
        assert_eq!(bytes(&job, Content::Rebuilt { input: 0 }), rebuilt);
        job.invert(0).unwrap();
        assert_eq!(first_source(&job), source);
    }
}

#[test]
fn names_stay_text_in_file_names_and_spreadsheets() {
    let mut job = picture_job();
    job.rename(0, "../up").unwrap();
    job.rename(1, "=1+1").unwrap();
    let listed = names(&job, &ExportOptions { matrices: true, rebuilt: true, format: Some(Format::Tiff) });
    assert!(listed[0].ends_with("up.tif") && !listed[0].contains('/'), "{listed:?}");
    assert_eq!(listed[2..], ["a-rebuilt.png", "b-rebuilt.png", "unmixing.csv", "mixing.csv", "model.json"]);
    let matrix = String::from_utf8(bytes(&job, Content::Unmixing)).unwrap();
    assert!(matrix.contains("=1+1") && !matrix.lines().any(|line| line.trim_start_matches('"').starts_with('=')));
    assert_eq!(job.find_sources(&["=1+1".into(), "1-2".into(), "none".into()]).unwrap(), [1, 0, 1]);
}

#[test]
fn a_stack_of_frames_comes_back_as_a_stack() {
    let shots = shots();
    let mut stack = Vec::new();
    let mut writer = formats::PictureWriter::tiff(&mut stack, &formats::PictureLayout::of(&shots[0]), 2, 3).unwrap();
    (0..6).for_each(|page| writer.write(&shots[page % 2]).unwrap());
    writer.finish().unwrap();
    let job = fitted(vec![("cells.tif", stack)]);

    let rebuilt = ExportOptions { rebuilt: true, ..ExportOptions::default() };
    assert_eq!(names(&job, &rebuilt), ["source-1.tif", "source-2.tif", "cells-rebuilt.tif", "model.json"]);
    assert_eq!(names(&job, &ExportOptions { format: Some(Format::Png), ..rebuilt })[5], "source-2-frame-3.png");
    let mut again = Job::default();
    again.add("again.tif", bytes(&job, Content::Rebuilt { input: 0 }), &mut ()).unwrap();
    let Mixtures::Pictures(held) = again.mixtures().unwrap() else { panic!("not pictures") };
    assert_eq!((held.frames.len(), &held.frames[2][1].pixels), (3, &shots[1].pixels));
}

#[test]
fn a_batch_picks_the_columns_that_were_fitted() {
    let mut job = fitted(vec![("in.csv", table(3))]);
    job.set_read_options(ReadOptions { columns: Some(vec!["3".into(), "1".into()]), ..ReadOptions::default() });
    job.fit(&Options::default(), &mut ()).unwrap();
    let recipe = Recipe::Model(Box::new(job.model().unwrap().clone()));
    let mut batch = Batch::new(recipe, 2, BatchOptions::default()).unwrap();
    for expected in ["in-sources.csv", "in-sources-2.csv"] {
        let done = batch.add("in.csv", table(3), &mut ()).unwrap().unwrap();
        assert_eq!(batch.exports(&done).unwrap()[0].name, expected);
        assert_eq!(first_source(&done), first_source(&job));
    }
}
