//! Times the crate natively, for `npm run bench`. It prints `feature<TAB>input<TAB>milliseconds<TAB>SIR`.
//!
//! Each argument is `NAME=FILE,FILE...` for files that a user would bring, or `NAME=CHANNELS@FILE` for raw doubles.

#[path = "../tests/signals/known.rs"]
mod known;

use std::error::Error;
use std::time::Instant;

use known::{Known, draw, method, slices, uniform};
use minrange::estimators::deflation::Deflation;
use minrange::estimators::quasi_range::default_m;
use minrange::estimators::scores::sir;
use minrange::job::{ExportOptions, Job};
use minrange::model::Mixtures;
use minrange::pictures::{Layer, Viewport};
use minrange::separation::pictures::PictureProblem;
use minrange::separation::whitening::Whitening;
use minrange::{Method, Options};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// Prints the median of three runs.
fn time<T>(feature: &str, input: &str, mut job: impl FnMut() -> minrange::Result<T>) -> Outcome<T> {
    let mut run = || {
        let start = Instant::now();
        job().map(|result| (start.elapsed(), result))
    };
    let mut runs = [run()?, run()?, run()?];
    runs.sort_by_key(|run| run.0);
    let [_, (elapsed, result), _] = runs;
    println!("{feature}\t{input}\t{}", elapsed.as_secs_f64() * 1e3);
    Ok(result)
}

fn arrays(input: &str, count: usize, path: &str) -> Outcome {
    let values: Vec<f64> =
        std::fs::read(path)?.as_chunks::<8>().0.iter().map(|&bytes| f64::from_le_bytes(bytes)).collect();
    let channels: Vec<&[f64]> = values.chunks(values.len() / count).collect();
    let model = time("auto", input, || minrange::separate(&channels, &Options::default()))?.model;
    if !input.starts_with("laplace") {
        time("range", input, || minrange::separate(&channels, &method(Method::Range)))?;
    }
    time("apply", input, || minrange::transform(&model, &channels)).map(drop)
}

fn files(input: &str, paths: &str) -> Outcome {
    let files: Vec<(&str, Vec<u8>)> =
        paths.split(',').map(|path| Ok((path, std::fs::read(path)?))).collect::<Outcome<_>>()?;
    let mut job = time("read", input, || {
        let mut job = Job::default();
        files.iter().try_for_each(|(name, bytes)| job.add(name, bytes.clone(), &mut ())).map(|()| job)
    })?;
    time("fit", input, || job.fit(&Options::default(), &mut ()))?;
    if let Mixtures::Pictures(pictures) = job.mixtures()? {
        time("align and sample", input, || PictureProblem::prepare(pictures, &Options::default(), &mut ()))?;
        let viewport =
            Viewport { left: 0.0, top: 0.0, step: job.renderer(0)?.size().0 as f64 / 1200.0, width: 1200, height: 900 };
        time("draw 1200 x 900", input, || job.renderer(0)?.view(&Layer::Source { source: 0 }, &viewport))?;
    }
    let exports = job.exports(&ExportOptions::default())?;
    time("export", input, || exports.iter().try_for_each(|export| job.write(&export.content, &mut Vec::new(), &mut ())))
}

/// Fig. 5 with the crate's contrast, and with one that sorts every output.
fn deflations() -> Outcome {
    let known = Known::mixed(&draw(8, 100_000, 0, uniform));
    let whitening = Whitening::new(&slices(&known.channels))?;
    let (white, m) = (whitening.project(&whitening.matrix, &slices(&known.channels)), default_m(100_000));
    let by_sorting = |output: &[f32]| {
        let mut sorted = output.to_vec();
        sorted.sort_unstable_by(f32::total_cmp);
        sorted.iter().zip(sorted.iter().rev()).take(m).map(|(low, high)| f64::from(low - high)).sum::<f64>()
    };
    for sorts in [false, true] {
        let (start, deflation) = (Instant::now(), Deflation::default());
        let rows = match sorts {
            true => deflation.maximise(white.clone(), 8, by_sorting, |_, _| {}),
            false => deflation.avosica(white.clone(), 8, m, |_, _| {}),
        };
        let feature = if sorts { "Fig. 5, sorting at each step" } else { "avosica" };
        let accuracy = sir(&(rows * &whitening.matrix * &known.mixing));
        println!("{feature}\tuniform 8 x 100,000\t{}\t{accuracy}", start.elapsed().as_secs_f64() * 1e3);
    }
    Ok(())
}

fn main() -> Outcome {
    for argument in std::env::args().skip(1) {
        let (input, what) = argument.split_once('=').ok_or("an argument must be NAME=FILES")?;
        match what.split_once('@').and_then(|(count, path)| Some((count.parse().ok()?, path))) {
            Some((count, path)) => arrays(input, count, path)?,
            None => files(input, what)?,
        }
    }
    deflations()
}
