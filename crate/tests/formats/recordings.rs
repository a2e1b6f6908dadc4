use minrange::formats::{SoundDepth, write_npy, write_source_wav, write_wav};
use minrange::model::ErrorKind;
use proptest::prelude::*;

use super::*;

pub fn npy(descr: &str, fortran: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{descr}', 'fortran_order': {fortran}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\0", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}

pub fn wav(channels: &[&[f64]], rate: f64, depth: SoundDepth) -> Vec<u8> {
    written(|out| write_wav(out, channels, rate, depth))
}

#[test]
fn arrays_are_read_in_any_order_and_orientation() {
    let big_endian = |values: [i16; 6]| values.map(i16::to_be_bytes).concat();
    let (by_row, by_channel) = (big_endian([1, -4, 7, 300, 2, 5]), big_endian([1, 7, 2, -4, 300, 5]));
    for (fortran, shape, data) in [
        ("False", "(3, 2)", &by_row),
        ("True", "(3, 2)", &by_channel),
        ("False", "(2, 3)", &by_channel),
        ("True", "(2, 3)", &by_row),
    ] {
        let inputs = read(npy(">i2", fortran, shape, data)).unwrap();
        assert_eq!(signals(&inputs).slices(), [[1.0, 7.0, 2.0], [-4.0, 300.0, 5.0]]);
        let rebuilt = written(|out| inputs.write_rebuilt(0, out, &signals(&inputs).slices(), &mut ()));
        assert!(String::from_utf8_lossy(&rebuilt).contains(shape));
        assert_eq!(signals(&read(rebuilt).unwrap()).slices(), signals(&inputs).slices());
    }
    let in_rows = ReadOptions { channels_in_rows: Some(true), ..ReadOptions::default() };
    assert_eq!(signals(&read_with(npy(">i2", "False", "(3, 2)", &by_row), &in_rows).unwrap()).channels.len(), 3);
}

#[test]
fn unsuitable_arrays_are_refused() {
    assert_refused(read(npy("<c16", "False", "(2, 2)", &[0; 64])), &["real numbers"]);
    assert_refused(read(npy("|O", "False", "(2, 2)", &[0; 64])), &["real numbers"]);
    assert_refused(read(npy("|u1", "False", "(2, 2, 2)", &[0; 8])), &["3 dimensions"]);
    assert_refused(read(npy("<f8", "False", "(9, 2)", &[0; 64])), &["data.csv", "cut short"]);
    assert_eq!(read(npy("<f8", "False", "(99999999999, 8)", &[])).unwrap_err().kind, ErrorKind::Limit);
}

#[test]
fn a_wav_made_by_hand_is_read_past_its_other_chunks() {
    let format = b"fmt \x10\0\0\0\x01\0\x02\0\x40\x1f\0\0\x80\xbb\0\0\x06\0\x18\0";
    let samples = b"\0\0\x40\0\0\x80\xff\xff\xff\0\0\0";
    for size in [12, u32::MAX] {
        let file =
            [&b"RIFF\0\0\0\0WAVELIST\x03\0\0\0abc\0"[..], format, b"data", &size.to_le_bytes(), samples].concat();
        let inputs = read(file).unwrap();
        assert_eq!(signals(&inputs).slices(), [[0.5, -1.0 / 8_388_608.0], [-1.0, 0.0]]);
        assert_eq!(signals(&inputs).rate, Some(8000.0));
    }
}

#[test]
fn several_sounds_need_one_rate_but_not_one_length() {
    let (long, short) = (wav(&[&[0.5, 0.25, -0.5]], 8e3, SoundDepth::I16), wav(&[&[0.5, 0.0]], 8e3, SoundDepth::U8));
    let inputs = read_files(&[("a.wav", &long), ("b.wav", &short)]).unwrap();
    assert_eq!(signals(&inputs).slices(), [[0.5, 0.25], [0.5, 0.0]]);
    assert_eq!(written(|out| inputs.write_rebuilt(0, out, &signals(&inputs).slices(), &mut ())), long);
    let faster = wav(&[&[0.5, 0.0]], 16e3, SoundDepth::U8);
    assert_refused(read_files(&[("a.wav", &long), ("b.wav", &faster)]), &["8000 Hz", "16000 Hz"]);
    assert_refused(read_files(&[("a.wav", &long), ("b.csv", b"1\n2\n")]), &["sound", "a table"]);
}

#[test]
fn a_source_is_written_loud_and_unclipped() {
    for scale in [1e-6, 1e4] {
        let mut source = vec![0.0; 100];
        (source[3], source[4], source[5]) = (-scale, scale / 2.0, f32::NAN);
        let file = written(|out| write_source_wav(out, &source, 44_100.0));
        let inputs = read_files(&[("a", &file), ("b", &file)]).unwrap();
        let heard = &signals(&inputs).channels[0];
        assert!((-0.95..-0.8).contains(&heard[3]) && (heard[3] / heard[4] + 2.0).abs() < 1e-3 && heard[5] == 0.0);
    }
}

fn channels() -> impl Strategy<Value = Vec<Vec<f64>>> {
    (2..6_usize, 6..40_usize).prop_flat_map(|(k, n)| prop::collection::vec(prop::collection::vec(-1.0..1.0, n), k))
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn arrays_come_back_exactly(channels in channels()) {
        let slices: Vec<_> = channels.iter().map(Vec::as_slice).collect();
        let inputs = read(written(|out| write_npy(out, &slices))).unwrap();
        prop_assert_eq!(signals(&inputs).slices(), slices);
        let singles: Vec<_> = channels[0].iter().map(|&value| value as f32).collect();
        let inputs = read(written(|out| write_npy(out, &[&singles[..]; 2]))).unwrap();
        prop_assert!(signals(&inputs).channels[1].iter().zip(singles).all(|(&read, value)| read == f64::from(value)));
    }

    #[test]
    fn sound_comes_back_at_every_depth(channels in channels(), choice in 0..6_usize) {
        use SoundDepth::*;
        let (depth, bits) = [(U8, 7), (I16, 15), (I24, 23), (I32, 31), (F32, 24), (F64, 99)][choice];
        let file = wav(&channels.iter().map(Vec::as_slice).collect::<Vec<_>>(), 48e3, depth);
        let inputs = read(&file).unwrap();
        let found = signals(&inputs).slices();
        prop_assert_eq!(found.concat().len(), channels.concat().len());
        prop_assert!(found.concat().iter().zip(channels.concat()).all(|(a, b)| (a - b).abs() <= 0.5_f64.powi(bits)));
        prop_assert_eq!(written(|out| inputs.write_rebuilt(0, out, &found, &mut ())), file);
    }
}
