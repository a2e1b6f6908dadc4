//! `model.json`.

use std::io::Write;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::table::without_bom;
use super::unwritten;
use crate::model::{ErrorKind, MAX_CHANNELS, MODEL_FORMAT, MODEL_VERSION, Model, Result, SourceInfo};

/// Several times the size of a model of 256 channels with a matrix for each colour plane.
const MAX_MODEL_BYTES: usize = 64_000_000;

pub fn write_model(mut out: impl Write, model: &Model) -> Result<()> {
    let mut text = serde_json::to_vec_pretty(model).map_err(unwritten)?;
    text.push(b'\n');
    out.write_all(&text).map_err(unwritten)
}

/// Whether a file is meant as a model, rather than as a matrix in CSV.
pub fn is_model(bytes: &[u8]) -> bool {
    without_bom(bytes).trim_ascii_start().starts_with(b"{")
}

/// Read first, so that another program's JSON or a later version is not reported as damage.
#[derive(Deserialize)]
struct Label {
    format: Option<String>,
    version: Option<f64>,
    baseline: Option<IgnoredAny>,
    verdict: Option<IgnoredAny>,
    sources: Option<IgnoredAny>,
    method: Option<IgnoredAny>,
    preparation: Option<IgnoredAny>,
}

impl Label {
    /// The JSON with the fields that a model written by hand may leave out. Defaults in `Model` itself would make
    /// them optional in its TypeScript type too.
    fn completed(&self, json: &[u8]) -> Vec<u8> {
        let fields = [
            (self.baseline, r#""baseline":[],"#),
            (self.verdict, r#""verdict":{"level":"good","reasons":["The model was given, and not checked."]},"#),
            (self.sources, r#""sources":[],"#),
            (self.method, r#""method":"auto","#),
            (self.preparation, r#""preparation":[],"#),
        ];
        let missing: String = fields.iter().filter(|(given, _)| given.is_none()).map(|(_, field)| *field).collect();
        [b"{", missing.as_bytes(), &json.trim_ascii_start()[1..]].concat()
    }
}

pub fn read_model(name: &str, bytes: &[u8]) -> Result<Model> {
    let unusable = |cause: String| ErrorKind::Model.because(format!("{name} is not a usable model: {cause}."));
    if bytes.len() > MAX_MODEL_BYTES || !is_model(bytes) {
        return Err(unusable("it is not a model.json saved by Minrange".into()));
    }
    let bytes = without_bom(bytes);
    let label: Label = serde_json::from_slice(bytes).map_err(|error| unusable(error.to_string()))?;
    check_label(label.format.as_deref(), label.version).map_err(unusable)?;
    let mut model: Model =
        serde_json::from_slice(&label.completed(bytes)).map_err(|error| unusable(error.to_string()))?;
    if label.baseline.is_none() {
        model.baseline = vec![0.0; model.unmixing.len()];
    }
    if label.sources.is_none() {
        model.sources = SourceInfo::numbered(model.unmixing.len());
    }
    check_contents(&model).map_err(unusable)?;
    Ok(model)
}

/// Checks the version, the shapes and the numbers of a model from outside.
pub fn check_model(model: &Model) -> Result<()> {
    check_label(Some(&model.format), Some(model.version.into()))
        .and_then(|()| check_contents(model))
        .map_err(|cause| ErrorKind::Model.because(format!("The model is not usable: {cause}.")))
}

type Check = std::result::Result<(), String>;

fn require(holds: bool, cause: impl FnOnce() -> String) -> Check {
    if holds { Ok(()) } else { Err(cause()) }
}

fn check_label(format: Option<&str>, version: Option<f64>) -> Check {
    require(format == Some(MODEL_FORMAT), || format!("its \"format\" is not \"{MODEL_FORMAT}\""))?;
    let version = version.ok_or("it has no \"version\"")?;
    require(version == f64::from(MODEL_VERSION), || {
        format!("it has version {}, and this Minrange reads version {MODEL_VERSION}", version as i64)
    })
}

fn check_contents(model: &Model) -> Check {
    let (k, p) = (model.channels.len(), model.unmixing.len());
    require((1..=MAX_CHANNELS).contains(&k), || format!("\"channels\" must hold 1 to {MAX_CHANNELS} names"))?;
    require((1..=k).contains(&p), || format!("\"unmixing\" must have 1 to {k} rows"))?;
    let formula = |mean: &[f64], unmixing: &[Vec<f64>], mixing: &[Vec<f64>], baseline: &[f64]| {
        require(is_vector(mean, k), || format!("\"mean\" must hold {k} finite numbers"))?;
        require(is_matrix(unmixing, p, k), || format!("\"unmixing\" must have {p} rows of {k} finite numbers"))?;
        require(is_matrix(mixing, k, p), || format!("\"mixing\" must have {k} rows of {p} finite numbers"))?;
        require(is_vector(baseline, p), || format!("\"baseline\" must hold {p} finite numbers"))?;
        let weighs_something = |row: &Vec<f64>| row.iter().any(|&weight| weight != 0.0);
        require(unmixing.iter().all(weighs_something), || "a row of \"unmixing\" is all zeros".into())
    };
    formula(&model.mean, &model.unmixing, &model.mixing, &model.baseline)?;
    require(model.sources.len() == p, || format!("\"sources\" must describe {p} sources"))?;
    if let Some(planes) = &model.planes {
        require(planes.len() == 3, || "\"planes\" must describe red, green and blue".into())?;
        for plane in planes {
            formula(&plane.mean, &plane.unmixing, &plane.mixing, &plane.baseline)
                .map_err(|cause| format!("in \"planes\", {cause}"))?;
        }
    }
    if let Some(display) = &model.display {
        let finite = display.iter().all(|levels| levels.black.is_finite() && levels.white.is_finite());
        require(display.len() == p && finite, || format!("\"display\" must hold {p} pairs of finite levels"))?;
    }
    require(model.full_scale.is_none_or(|white| white.is_finite() && white > 0.0), || {
        "its full scale must be a positive number".into()
    })?;
    if let Some(alignment) = &model.alignment {
        let finite = alignment.placements.iter().all(|placement| is_vector(placement.matrix.as_flattened(), 9));
        require(alignment.placements.len() == k && finite, || format!("\"alignment\" must place {k} pictures"))?;
    }
    require(model.reading.as_ref().is_none_or(|reading| reading.files > 0), || {
        "\"reading\" must count at least one file".into()
    })?;
    require(model.highpass.is_none_or(|filter| filter.window >= 3 && filter.window % 2 == 1), || {
        "the \"window\" of \"highpass\" must be an odd number of at least 3".into()
    })
}

fn is_vector(values: &[f64], length: usize) -> bool {
    values.len() == length && values.iter().all(|value| value.is_finite())
}

fn is_matrix(rows: &[Vec<f64>], height: usize, width: usize) -> bool {
    rows.len() == height && rows.iter().all(|row| is_vector(row, width))
}
