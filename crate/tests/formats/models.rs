use std::io::{Cursor, Read};

use minrange::formats::{
    Archive, UniqueNames, check_model, read_mixing, read_model, safe_name, stem, write_matrix_csv, write_model,
};
use minrange::model::{ErrorKind, Model};
use nalgebra::DMatrix;
use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;

pub fn model(weights: [f64; 4]) -> Model {
    let matrix = DMatrix::from_row_slice(2, 2, &weights);
    Model::new(strings(&["a", "b"]), weights[..2].to_vec(), &matrix, &matrix)
}

#[test]
fn a_damaged_model_is_refused_with_the_field_at_fault() {
    for (field, value, cause) in [
        ("format", json!("other"), "format"),
        ("version", json!(2), "version 2"),
        ("channels", json!([]), "channels"),
        ("mean", json!([1]), "mean"),
        ("unmixing", json!([[1, 2], [3]]), "unmixing"),
        ("unmixing", json!([[1, 2], [0, 0]]), "zeros"),
        ("unmixing", json!([[1, null], [3, 4]]), "null"),
        ("mixing", json!([[1, 2]]), "mixing"),
        ("baseline", json!([]), "baseline"),
        ("sources", json!([]), "sources"),
        ("highpass", json!({ "window": 4 }), "window"),
        ("display", json!([{ "black": 0, "white": 1 }]), "display"),
        ("planes", json!([]), "planes"),
    ] {
        let mut edited: Value = serde_json::to_value(model([1.0, 2.0, 3.0, 4.0])).unwrap();
        edited[field] = value;
        assert_refused(read_model("m.json", edited.to_string().as_bytes()), &["m.json", cause]);
    }
    assert_eq!(read_model("m.json", b"{\"format\": \"minr").unwrap_err().kind, ErrorKind::Model);
    assert_refused(check_model(&model([1.0, 2.0, f64::NAN, 4.0])), &["finite"]);
}

#[test]
fn a_model_written_by_hand_needs_only_its_formula() {
    let matrix = [[1, 2], [3, 4]];
    let bare = json!({
        "format": "minrange-model", "version": 1, "channels": ["a", "b"], "mean": [1, 2],
        "unmixing": matrix, "mixing": matrix,
    });
    let read = read_model("m.json", format!("\n {bare:#}").as_bytes()).unwrap();
    assert!(read.verdict.reasons[0].contains("not checked"));
    assert_eq!(Model { verdict: Default::default(), ..read }, model([1.0, 2.0, 3.0, 4.0]));
}

#[test]
fn a_mixing_matrix_is_read_with_or_without_names() {
    for text in
        ["1,0.5\n0.25,1\n", "1 0.5\n0.25 1", "x;y\n1;0,5\n0,25;1\n", ",x,y\n1,1,0.5\n2,0.25,1\n", "a,1,0.5\nb,0.25,1\n"]
    {
        assert_eq!(read_mixing("m.csv", text.as_bytes()).unwrap().rows, [[1.0, 0.5], [0.25, 1.0]], "{text}");
    }
    assert_eq!(read_mixing("m.csv", b"1,0\n0,1\n").unwrap().rows, [[1.0, 0.0], [0.0, 1.0]]);
    assert_refused(read_mixing("m.csv", b"1,0.5,2\n0.25,1,3\n"), &["2 rows and 3 columns"]);
    assert_refused(read_mixing("m.csv", b"1,0.5\n0.25,\n1,3\n"), &["every cell"]);
}

#[test]
fn file_names_are_made_safe_and_distinct() {
    assert_eq!(safe_name("../<img onerror=x>\n.png"), "__img onerror=x__.png");
    assert_eq!([safe_name("nul.txt"), safe_name(".."), stem("C:\\shots\\a.b.png")], ["_nul.txt", "file", "a.b"]);
    assert!(safe_name(&"é".repeat(300)).len() < 200);
    let mut names = UniqueNames::default();
    assert_eq!(["a.png", "A.png", "a-2.png"].map(|name| names.claim(name)), ["a.png", "A-2.png", "a-2-2.png"]);
}

#[test]
fn an_archive_gives_its_files_back() {
    let bytes = written(|out| {
        let mut archive = Archive::new(out);
        for name in ["a.csv", "é.png"] {
            archive.file(name)?.write_all(name.as_bytes()).unwrap();
        }
        archive.finish()
    });
    let mut text = String::new();
    zip::ZipArchive::new(Cursor::new(bytes)).unwrap().by_name("é.png").unwrap().read_to_string(&mut text).unwrap();
    assert_eq!(text, "é.png");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_model_comes_back_exactly(weights in [prop::num::f64::NORMAL; 4]) {
        prop_assert_eq!(read_model("m", &written(|out| write_model(out, &model(weights)))).unwrap(), model(weights));
    }

    #[test]
    fn a_matrix_comes_back_exactly(weights in [-9.0..9.0, -9.0..9.0, -1e-9..1e-9, -9.0..9.0], choice in 0..4_usize) {
        let channels = strings(&[["a.png", "=b, c"], ["1", "2"], ["Column 2", "Column 3"], ["max", "#2"]][choice]);
        let (sources, rows) = (strings(&["Source 1", "Source 2"]), model(weights).mixing);
        let known = read_mixing("m", &written(|out| write_matrix_csv(out, &channels, &sources, &rows))).unwrap();
        prop_assert_eq!((known.rows, known.channels, known.sources), (rows, Some(channels), Some(sources)));
    }
}
