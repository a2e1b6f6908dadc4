use minrange::formats::{write_csv, write_sources_csv};
use proptest::prelude::*;

use super::*;

fn sources_csv(table: &str, names: &[&str], sources: &[&[f32]]) -> String {
    let inputs = read(table).unwrap();
    String::from_utf8(written(|out| write_sources_csv(out, &inputs, &strings(names), sources, &mut ()))).unwrap()
}

#[test]
fn sources_follow_the_time_column_as_typed() {
    let source: &[f32] = &[1.5, f32::NAN, -22.25];
    let table = "a,Time,b\n1,-1.0E-06,2\n,+0.000,1\n7,0.50,5\n";
    assert_eq!(sources_csv(table, &["s"], &[source]), "Time,s\n-1.0E-06,1.50000\n+0.000,\n0.50,-22.25000\n");
    let table = "when;a;b\n1 Mar 2024, 12:00;1;2\n1 Mar 2024, 12:01;3;1\n1 Mar 2024, 12:02;2;7\n";
    assert!(sources_csv(table, &["s"], &[source]).starts_with("when,s\n\"1 Mar 2024, 12:00\",1.5"));
    assert!(sources_csv("t;a;b\n0,50;1;2\n1,00;3;1\n1,50;2;7\n", &["s"], &[source]).starts_with("t,s\n0.50,1.5"));
    assert_eq!(sources_csv("a,b\n1,2\n,1\n7,5\n", &["s"], &[source]), "s\n1.50000\n\"\"\n-22.25000\n");
}

#[test]
fn text_never_becomes_a_formula() {
    let table = "time,=1+1,@b,note\n=A1,1,2,-cmd\nlater,3,1,a;=2\nlast,2,7,<img onerror=x>\n";
    assert!(sources_csv(table, &["+x"], &[&[1.0; 3]]).starts_with("time,'+x\n'=A1,"));
    let inputs = read(table).unwrap();
    let rebuilt = written(|out| inputs.write_rebuilt(0, out, &signals(&inputs).slices(), &mut ()));
    let expected = "time,'=1+1,'@b,note\n'=A1,1,2,'-cmd\nlater,3,1,\"a;=2\"\nlast,2,7,<img onerror=x>\n";
    assert_eq!(String::from_utf8_lossy(&rebuilt), expected);
    assert_eq!(signals(&read(rebuilt).unwrap()).names, ["=1+1", "@b"]);
}

#[test]
fn every_form_of_a_table_is_rebuilt_with_the_same_values() {
    for (text, ..) in tables::forms() {
        let inputs = read(&text).unwrap();
        let again = read(written(|out| inputs.write_rebuilt(0, out, &signals(&inputs).slices(), &mut ()))).unwrap();
        assert_eq!(signals(&again).slices(), signals(&inputs).slices(), "{text}");
        assert_eq!(signals(&again).times, signals(&inputs).times, "{text}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_numbers_come_back_exactly(rows in prop::collection::vec([prop::num::f64::NORMAL, prop::num::f64::SUBNORMAL], 1..30)) {
        let [a, b] = [0, 1].map(|c| rows.iter().map(|row| row[c]).collect::<Vec<_>>());
        let text = written(|out| write_csv(out, &strings(&["a", "b"]), &[&a, &b]));
        let inputs = read_with(text, &choosing(&["a", "b"])).unwrap();
        prop_assert_eq!(signals(&inputs).slices(), [&a, &b]);
    }

    #[test]
    fn decimals_are_rounded_correctly(cells in prop::collection::vec("-?[0-9]{1,9}(\\.[0-9]{1,10})?(e-?[0-9]{1,2})?", 40), comma: bool) {
        let text = format!("a;b\n{}", cells.iter().map(|cell| format!("{cell};0.5\n")).collect::<String>());
        let text = if comma { text.replace('.', ",") } else { text };
        let expected: Vec<f64> = cells.iter().map(|cell| cell.parse().unwrap()).collect();
        let inputs = read_with(text, &choosing(&["a", "b"])).unwrap();
        prop_assert_eq!(signals(&inputs).slices()[0], expected);
    }

    #[test]
    fn sources_keep_their_digits_at_any_scale(shape in prop::collection::vec((-1_f32..1.0, -2..3), 50), power in -33..33) {
        let source: Vec<_> = shape.iter().map(|&(value, spread)| value * 10_f32.powi(spread + power)).collect();
        let text = sources_csv("a,b\n1,2\n3,1\n", &["s"], &[&source]);
        let mut sizes: Vec<_> = source.iter().map(|value| f64::from(value.abs())).collect();
        sizes.sort_by(f64::total_cmp);
        prop_assert_eq!(text.lines().count(), 51);
        for (cell, &value) in text.lines().skip(1).zip(&source) {
            let (error, size) = ((cell.parse::<f64>().unwrap() - f64::from(value)).abs(), f64::from(value.abs()));
            prop_assert!(error <= 6e-7 * size.max(sizes[37]) && error <= 6e-5 * size, "{cell} for {value}");
        }
    }
}
