use minrange::formats::{Decimal, Separator, inspect};
use minrange::model::ErrorKind;

use super::*;

const ROWS: usize = 40;

/// Irregular, of both signs, and exact in three decimals.
fn value(channel: usize, row: usize) -> f64 {
    (((row * row * 7919 + row * 104_729 + 3571) * (2 * channel + 3) % 19_997) as f64 - 9000.0) / 1000.0
}

fn channel(index: usize) -> Vec<f64> {
    (0..ROWS).map(|row| value(index, row)).collect()
}

/// Fills in a pattern for every row: {a} and {b} are the channels, {t} the time, {i} the row and {s} a second.
pub fn rows(pattern: &str) -> String {
    let fill = |row: usize| {
        (pattern.replace("{a}", &format!("{:.3}", value(0, row))))
            .replace("{b}", &format!("{:.3}", value(1, row)))
            .replace("{t}", &format!("{:.4}", row as f64 / 250.0))
            .replace("{i}", &row.to_string())
            .replace("{s}", &format!("{row:02}"))
    };
    (0..ROWS).map(fill).collect()
}

fn with_line(text: &str, number: usize, line: &str) -> String {
    text.lines().enumerate().map(|(index, old)| format!("{}\n", if index + 1 == number { line } else { old })).collect()
}

fn commas(text: String) -> String {
    text.replace('.', ",")
}

/// The same two channels in many forms, each with the names that it gives them and whether it has a time column.
pub fn forms() -> Vec<(String, [&'static str; 2], bool)> {
    let (named, bare, timed) = (["a", "b"], ["Column 1", "Column 2"], ["Column 2", "Column 3"]);
    let (two, three) = (rows("{a},{b}\n"), rows("{t},{a},{b}\n"));
    let across = |index| channel(index).iter().map(f64::to_string).collect::<Vec<_>>().join(",");
    vec![
        (two.clone(), bare, false),
        (three.clone(), timed, true),
        (format!("a,b\n{}", two.trim_end()), named, false),
        (format!("\u{feff}a,b\r\n{}\r\n\r\n", rows("{a},{b}\r\n")), named, false),
        (format!("a,b\r{}", rows("{a},{b}\r")), named, false),
        (format!("a,b\r\r\n{}", rows("{a},{b}\r\r\n")), named, false),
        (format!("sep=;\nt;a;b;\n{};;;\n;;;\n", commas(rows("{t};{a};{b};\n"))), named, true),
        (format!("a\tb\n{}", commas(rows("{a}\t{b}\n"))), named, false),
        (commas(rows("  {a}   {b}\n")), bare, false),
        (format!("a,b\n{}", commas(rows("\"{a}\"|\"{b}\"\n")).replace('|', ",")), named, false),
        (format!("a | b\n--|--\n{}", rows("{a} | {b}\n")), named, false),
        (format!("\"a\", \"b\"\n{}", rows("{a}, {b} \n")), named, false),
        (format!("a,\tb\n{}", rows("{a},\t{b}\n")), named, false),
        (format!("Time (s)   left ear   b\n{}", rows("{t}  {a}\t{b}\n")), ["left ear", "b"], true),
        (format!("Time (s) a (V) b (V)\n{}", rows("{t} {a} {b}\n")), ["a (V)", "b (V)"], true),
        (format!("time a b\n{}", rows("2024-03-01 12:00:{s} {a} {b}\n")), named, true),
        (format!("My report,,\n,,\nGain,2\nChannels,2,8\n\nt,a,b\ns,mV,mV\n{three}"), named, true),
        (format!("My lab report\n\n{two}"), bare, false),
        (format!("40 2\n{}", rows("{t} {a} {b}\n")), timed, true),
        (format!("Details,Values,\nt,a,b\n,-,-\n{three}Total,1.5,2.5\nEnd of data\n"), named, true),
        (format!("# made today\n# a b\n{}# done\n", rows("{a} {b} # fine\n\n")), named, false),
        (format!("# Source: lab, bench 2\n{two}"), bare, false),
        (format!("x-axis,1,2\nsecond,Volt,Volt\n{three}"), ["1", "2"], true),
        (format!("time,450,550\n{three}"), ["450", "550"], true),
        (format!("450nm,550nm\n{two}"), ["450nm", "550nm"], false),
        (format!("0,1\n{two}"), ["0", "1"], false),
        (format!(",0,1\n{}", rows("{i},{a},{b}\n")), ["0", "1"], false),
        (format!("\"a\",\"b\"\n{}", rows("\"{i}\",{a},{b}\n")), named, false),
        (format!("Rate,Gain\n250,2\n\nleft,right\n{two}"), ["left", "right"], false),
        (format!("a\tb\n{}\t\n\t\n", rows("{a}\t{b}\n")), named, false),
        (format!("note,a,b\n{}", rows("\"first line\nthen, more, words\",{a},{b}\n")), named, false),
        (format!("t,left,right\ns,furlong,psi\n{three}"), ["left", "right"], true),
        (format!("Logger,X1\nleft,right\nnT,nT\nSmp,Smp\n{two}"), ["left", "right"], false),
        (format!("A,V\n{two}"), ["A", "V"], false),
        (format!("a,a\n{two}"), ["a", "a (2)"], false),
        (format!("a,b\n{}", rows("{a}e0,{b}D+00\n").replace('-', "\u{2212}")), named, false),
        (format!("a,b\n{}", rows("{a} mV,{b}%\n")), named, false),
        (format!("b,note,a,gain,t\n{}", rows("{a},\"ok, \"\"fine\"\"\nnext\",{b},2,{t}\n")), ["b", "a"], true),
        (format!("who\ta\tb\n{}", rows("trial {i}\t{a}\t{b}\n")), named, false),
        (format!("when,a,b\n{}", rows("2024-03-01T12:00:{s}.5+01:00,{a},{b}\n")), named, true),
        (format!("Date;Clock;a;b\n{}", rows("01/02/2024;1:00:{s} PM;{a};{b}\n")), named, true),
        (
            format!(
                "a,b,marker\n{}",
                with_line(&rows("{a},{b},0\n"), 1, &format!("{},{},7", value(0, 0), value(1, 0)))
            ),
            named,
            false,
        ),
        (format!("a,b\n{}", two.replacen('\n', "\na,b\n", 1)), named, false),
        (format!("{}\n{}\n", across(0), across(1)), bare, false),
        (format!("time{}\na,{}\nb,{}\n", rows(",{t}"), across(0), across(1)), named, true),
    ]
}

#[test]
fn every_form_of_a_table_gives_the_same_channels() {
    let reads_well = |(text, names, timed): &(String, [&str; 2], bool)| {
        let inputs = read(text).map_err(|error| error.message)?;
        let found = signals(&inputs);
        let right = found.names == *names && found.slices() == [channel(0), channel(1)];
        let right = right && inputs.time_name().is_some() == *timed && found.times.is_some() == *timed;
        right.then_some(()).ok_or(format!("{:?}, {} rows, {:?}", found.names, found.channels[0].len(), inputs.notes))
    };
    let failure =
        |form| reads_well(&form).err().map(|why| format!("{:?}: {why}", form.0.lines().take(3).collect::<Vec<_>>()));
    let failures: Vec<_> = forms().into_iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_stray_word_is_reported_wherever_it_stands() {
    let text = format!("t,a,b\n{}", rows("{t},{a},{b}\n"));
    for line in [2, 3, 20, ROWS + 1] {
        for word in ["oops", "about 1.5", "#DIV/0!", "1.5.2", "(1.5)", "2.5 V"] {
            let text = with_line(&text, line, &format!("0.1,{word},2.5"));
            assert_refused(read(&text), &["data.csv", word, &format!("line {line}, column 2")]);
            assert!(read_with(&text, &choosing(&["t", "b"])).is_ok());
        }
    }
    assert_refused(read(with_line(&rows("{a},{b}\n"), 1, "1.5x2,2.5")), &["line 1, column 1"]);
    assert_refused(read(with_line(&rows("{a},{b}\n"), 2, "paused")), &["line 2", "paused"]);
    assert_refused(read("value\n1.5\noops\n2.5\n7\n1\n"), &["line 3", "oops"]);
    let in_time = read(with_line(&text, 9, "paused")).unwrap();
    assert!(in_time.notes.iter().any(|note| note.contains("\"paused\" at line 9, column 1")));
    assert_refused(read("1,2,5,3,8,1\n4,1,oops,9,2,2\n"), &["line 2, column 3"]);
}

#[test]
fn a_cell_too_many_is_reported() {
    let text = format!("a,b\n{}", rows("{a},{b}\n"));
    assert_refused(read(with_line(&text, 7, "1,234.5,2.5")), &["line 7", "more numbers"]);
    assert_refused(read(format!("a,b\n{}", commas(rows("{a},{b}\n")))), &["2 columns", "4 cells"]);
}

#[test]
fn gaps_keep_their_place() {
    let text = format!("a,b\n{}", rows("{a},{b}\n"));
    for line in [2, 9, ROWS + 1] {
        for gap in ["1.5,", "1.5,NaN", "1.5,n/a", "#N/A,#N/A", "1.5,-inf", "1.5,1e999", "1.5,-", "1.5"] {
            let inputs = read(with_line(&text, line, gap)).unwrap();
            let missing: Vec<_> = signals(&inputs).channels[1].iter().map(|value| value.is_nan()).collect();
            assert_eq!(missing, (2..ROWS + 2).map(|at| at == line).collect::<Vec<_>>(), "{gap} on line {line}");
            assert!(inputs.notes.iter().any(|note| note.contains("1 row")));
        }
    }
}

#[test]
fn grouped_digits_are_read_where_the_file_shows_its_decimal_mark() {
    for text in
        ["a;b\n1.234,5;2\n12,25;1.000\n", "a;b\n1\u{a0}234,5;2\n12,25;1 000\n", "a,b\n\"1,234.5\",2\n12.25,\"1,000\"\n"]
    {
        assert_eq!(signals(&read(text).unwrap()).slices(), [[1234.5, 12.25], [2.0, 1000.0]], "{text}");
    }
}

#[test]
fn an_ambiguous_comma_is_refused_until_an_option_settles_it() {
    let text = "a\tb\n1,234\t5,678\n9,012\t3,456\n";
    assert_refused(read(text), &["\"1,234\"", "line 2", "--decimal"]);
    for (decimal, first) in [(Decimal::Comma, 1.234), (Decimal::Point, 1234.0)] {
        let inputs = read_with(text, &ReadOptions { decimal: Some(decimal), ..ReadOptions::default() }).unwrap();
        assert_eq!(signals(&inputs).channels[0][0], first);
    }
    assert_refused(read("a;b\n1.234;2\n987;5\n"), &["\"1.234\"", "--decimal"]);
    let whole: String = (0..80).map(|row| format!("{},{}\n", 100 + row * row % 97, 300 + row * row % 89)).collect();
    assert_eq!(signals(&read(format!("My data\n{whole}")).unwrap()).channels[1][2], 304.0);
    let tenths = "12,5\n3,1\n7,7\n15,2\n9,9\n4,4\n11,8\n6,3\n";
    assert_refused(read(tenths), &["--separator"]);
    let inputs = read_with(tenths, &ReadOptions { separator: Some(Separator::Comma), ..ReadOptions::default() });
    assert_eq!(signals(&inputs.unwrap()).channels[1][0], 5.0);
}

#[test]
fn each_channel_may_have_its_own_file() {
    let pair = |a: String, b: String| read_files(&[("x/a.txt", a.as_bytes()), ("b.txt", b.as_bytes())]);
    for (a, b) in [
        (rows("{a}\n"), rows("{b}\n")),
        (commas(rows("{a}\n")), commas(rows("{b}\n"))),
        (format!("t,value\n{}", rows("{t},{a}\n")), format!("t,value\n{}", rows("{t},{b}\n"))),
        (rows("{a}\n").replacen('\n', "\n\n", 1), rows("{b} ")),
    ] {
        let inputs = pair(a, b).unwrap();
        assert_eq!(signals(&inputs).names, ["a.txt", "b.txt"]);
        assert_eq!(signals(&inputs).slices(), [channel(0), channel(1)]);
    }
    let gapped = pair(with_line(&rows("{a}\n"), 3, ""), with_line(&rows("{b}\n"), 9, "")).unwrap();
    assert!(signals(&gapped).channels[0][2].is_nan() && signals(&gapped).channels[0][3] == value(0, 3));
    assert_refused(pair(rows("{a}\n"), rows("{b}\n") + "1.5\n"), &["40 rows", "41"]);
    assert_refused(pair(rows("{t},{a}\n"), rows("1{t},{b}\n")), &["times", "differ"]);
}

#[test]
fn times_give_the_sample_rate() {
    for (heading, time, rate) in [
        ("t", "{t}", Some(250.0)),
        ("time_ms", "{i}", Some(1000.0)),
        ("clock", "23:59:{s}", Some(1.0)),
        ("stamp", "17000000{s}000", Some(1.0)),
        ("wavelength", "{t}", None),
    ] {
        let inputs = read(format!("{heading},a,b\n{}", rows(&format!("{time},{{a}},{{b}}\n")))).unwrap();
        assert_eq!((inputs.time_name(), signals(&inputs).rate), (Some(heading), rate));
    }
    let stated = read(format!("%Sample Rate = 1.5 kHz\na,b\n{}", rows("{a},{b}\n"))).unwrap();
    assert_eq!(signals(&stated).rate, Some(1500.0));
}

#[test]
fn columns_are_chosen_by_name_number_or_model() {
    let text = format!("t,a,note,B\n{}", rows("{t},{a},x,{b}\n"));
    let names = |options| read_with(&text, &options).map(|inputs| signals(&inputs).names.clone());
    assert_eq!(names(choosing(&["4", "a"])).unwrap(), ["B", "a"]);
    assert_eq!(names(choosing(&["1-2"])).unwrap(), ["t", "a"]);
    assert_refused(names(choosing(&["a", "note"])), &["note", "text"]);
    assert_refused(names(choosing(&["a", "5"])), &["no column \"5\""]);
    assert_refused(names(choosing(&["a", "2"])), &["twice"]);
    let model = |channels| ReadOptions { channels: Some(strings(channels)), ..ReadOptions::default() };
    assert_eq!(names(model(&["b", "a"])).unwrap(), ["B", "a"]);
    assert_eq!(names(model(&["Column 1", "Column 2"])).unwrap(), ["a", "B"]);
    assert_eq!(names(model(&["a", "c"])).unwrap_err().kind, ErrorKind::Model);
}

#[test]
fn a_selection_that_cannot_be_separated_can_still_be_inspected() {
    let table = document("data.csv", "time,a,gain\n0,1.50,2\n1,-4,2\n2,,2\n").unwrap();
    let found = inspect(&[table], &ReadOptions::default()).unwrap();
    assert!(found.problem.unwrap().contains("two channels"));
    assert_eq!(found.preview[0], ["0", "1.50", "2"]);
    assert_eq!(found.channels.iter().map(|it| (it.min, it.mean, it.max)).collect::<Vec<_>>(), [(-4.0, -1.25, 1.5)]);
    assert_eq!(found.left_out.iter().map(|it| &it.name).collect::<Vec<_>>(), ["time", "gain"]);
}

#[test]
fn too_many_channels_are_refused_but_can_be_chosen_from() {
    let line = |row| (0..257).map(|c| value(c, row).to_string()).collect::<Vec<_>>().join(",") + "\n";
    let text: String = (0..400).map(line).collect();
    assert_eq!(read(&text).unwrap_err().kind, ErrorKind::Limit);
    assert_eq!(signals(&read_with(&text, &choosing(&["2-257"])).unwrap()).channels.len(), 256);
}
