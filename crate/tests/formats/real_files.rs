//! Files that other people made. They cannot be redistributed, so these tests are skipped where they are absent.

use std::path::{Path, PathBuf};

use minrange::formats::{Inspection, inspect};

use super::*;

fn data() -> Option<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data");
    if !folder.is_dir() {
        eprintln!("skipped: the folder of real files is absent");
    }
    folder.is_dir().then_some(folder)
}

fn inspected(path: &Path) -> Inspection {
    inspect(&[document("file", std::fs::read(path).unwrap()).unwrap()], &ReadOptions::default()).unwrap()
}

#[test]
fn instrument_exports_are_read() {
    let Some(data) = data() else { return };
    for (file, first, channels, rows, rate) in [
        ("instrument-csv/keysight_scope_0.csv", "1", 2, 2000, 1e9),
        ("instrument-csv/rigol_a.csv", "CH1", 2, 1200, 5e4),
        ("instrument-csv/labview_short.lvm", "Excitation (Trigger)", 2, 10, 25_600.0),
        ("instrument-csv/labview_with_comments.lvm", "Press", 3, 9, 1.0),
        ("instrument-csv/phyphox_accel.csv", "Linear Acceleration x", 4, 3017, 100.0),
        ("ecg-daisy/foetal_ecg.dat", "Column 2", 8, 2500, 250.0),
        ("eeg-openbci/v6-blinks-jawClench-alpha.txt", "EXG Channel 0", 8, 22_490, 250.0),
        ("audio-room-ilmenau/stereovoices.wav", "Channel 1", 2, 160_000, 32e3),
    ] {
        let found = inspected(&data.join(file));
        assert!(found.channels[0].name.starts_with(first), "{file}");
        assert_eq!(
            (found.channels.len(), found.rows, found.rate.map(f64::round)),
            (channels, Some(rows), Some(rate)),
            "{file}"
        );
    }
}

#[test]
fn interlaced_and_plain_png_agree_at_every_type_and_depth() {
    let Some(data) = data() else { return };
    for kind in "0g01 0g02 0g04 0g08 0g16 2c08 2c16 3p01 3p02 3p04 3p08 4a08 4a16 6a08 6a16".split(' ') {
        let read =
            |form| picture_in(&std::fs::read(data.join(format!("pngsuite/bas{form}{kind}.png"))).unwrap()).unwrap();
        assert_eq!(read('i'), read('n'), "{kind}");
        assert_eq!(matches!(read('n').pixels, Pixels::U16(_)), kind.ends_with("16"));
        assert_eq!(read('n').alpha.is_some(), kind.contains('a'));
    }
}

#[test]
fn all_eight_orientations_show_one_landscape() {
    let Some(data) = data() else { return };
    let read = |number| {
        let file = std::fs::read(data.join(format!("exif-orientation/Landscape_{number}.jpg"))).unwrap();
        let Pixels::U8(values) = picture_in(&file).unwrap().pixels else { panic!() };
        values
    };
    let upright = read(1);
    for number in 2..=8 {
        let difference: usize = read(number).iter().zip(&upright).map(|(a, b)| usize::from(a.abs_diff(*b))).sum();
        assert!(difference < 4 * upright.len(), "orientation {number}");
    }
}
