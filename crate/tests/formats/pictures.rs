use image::codecs::{bmp::BmpEncoder, jpeg::JpegEncoder};
use image::{ExtendedColorType, ImageEncoder};
use minrange::formats::{PictureLayout, PictureWriter, write_png, write_tiff};
use minrange::model::{ErrorKind, PictureOrigin};
use proptest::prelude::*;

use super::*;

const WIDTH: u32 = 24;
const HEIGHT: u32 = 16;

fn gradient() -> Vec<u8> {
    (0..HEIGHT)
        .flat_map(|y| (0..WIDTH).flat_map(move |x| [8 * x, 12 * y, 200 - 4 * x].map(|value| value as u8)))
        .collect()
}

fn exif(orientation: u8) -> Vec<u8> {
    [&b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0"[..], &[orientation, 0, 0, 0, 0, 0, 0, 0]].concat()
}

fn webp(pixels: &[u8], width: u32, height: u32, orientation: u8) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = image_webp::WebPEncoder::new(&mut bytes);
    encoder.set_exif_metadata(exif(orientation));
    encoder.encode(pixels, width, height, image_webp::ColorType::Rgb8).unwrap();
    bytes
}

pub fn jpeg(orientation: u8) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = JpegEncoder::new_with_quality(&mut bytes, 98);
    encoder.set_exif_metadata(exif(orientation)).unwrap();
    encoder.encode(&gradient(), WIDTH, HEIGHT, ExtendedColorType::Rgb8).unwrap();
    bytes
}

/// One picture as PNG, TIFF, WebP, BMP and JPEG.
pub fn files() -> [Vec<u8>; 5] {
    let picture = plain_picture(WIDTH as usize, HEIGHT as usize, 3, Pixels::U8(gradient()));
    let mut bmp = Vec::new();
    BmpEncoder::new(&mut bmp).encode(&gradient(), WIDTH, HEIGHT, ExtendedColorType::Rgb8).unwrap();
    let (png, tiff) = (written(|out| write_png(out, &picture)), written(|out| write_tiff(out, &picture)));
    [png, tiff, webp(&gradient(), WIDTH, HEIGHT, 1), bmp, jpeg(1)]
}

#[test]
fn every_format_is_recognised_by_its_content() {
    for (file, tolerance) in files().iter().zip([0, 0, 0, 0, 4]) {
        let Picture { width: 24, height: 16, pixels: Pixels::U8(values), meta, .. } = picture_in(file).unwrap() else {
            panic!()
        };
        assert!(values.iter().zip(gradient()).all(|(a, b)| a.abs_diff(b) <= tolerance));
        assert_eq!(meta.lossy, tolerance > 0);
    }
}

#[test]
fn pictures_are_turned_upright() {
    let grey = |values: [u8; 6]| values.map(|value| [value; 3]).concat();
    let upright = [
        [1, 2, 3, 4, 5, 6],
        [3, 2, 1, 6, 5, 4],
        [6, 5, 4, 3, 2, 1],
        [4, 5, 6, 1, 2, 3],
        [1, 4, 2, 5, 3, 6],
        [4, 1, 5, 2, 6, 3],
        [6, 3, 5, 2, 4, 1],
        [3, 6, 2, 5, 1, 4],
    ];
    for (orientation, expected) in (1..).zip(upright) {
        let found = picture_in(&webp(&grey(upright[0]), 3, 2, orientation)).unwrap();
        assert_eq!((found.width, found.pixels), (if orientation < 5 { 3 } else { 2 }, Pixels::U8(grey(expected))));
    }
    assert_eq!(picture_in(&jpeg(6)).unwrap().width, HEIGHT as usize);
}

#[test]
fn pixel_size_comes_from_exif_where_the_format_has_none() {
    let entries = b"\x02\0\x1a\x01\x05\0\x01\0\0\0\x26\0\0\0\x1b\x01\x05\0\x01\0\0\0\x26\0\0\0\0\0\0\0";
    let mut bytes = Vec::new();
    let mut encoder = JpegEncoder::new(&mut bytes);
    encoder.set_exif_metadata([&b"II*\0\x08\0\0\0"[..], entries, &[254, 0, 0, 0, 1, 0, 0, 0]].concat()).unwrap();
    encoder.encode(&gradient(), WIDTH, HEIGHT, ExtendedColorType::Rgb8).unwrap();
    assert_eq!(picture_in(&bytes).unwrap().meta.pixels_per_metre.map(|it| it.map(f64::round)), Some([1e4; 2]));
}

#[test]
fn padding_after_the_pixels_of_a_jpeg_is_not_damage() {
    let clean = jpeg(1);
    let (pixels, end) = clean.split_at(clean.len() - 2);
    for padded in [[pixels, &[0; 40], end].concat(), [pixels, end, b"a phone's own data"].concat()] {
        assert_eq!(picture_in(&padded), picture_in(&clean));
    }
}

#[test]
fn a_jpeg_that_ends_properly_but_lacks_pixels_is_refused() {
    let whole = jpeg(1);
    let holed = [&whole[..whole.len() - 60], &whole[whole.len() - 2..]].concat();
    assert_refused(document("holiday.jpg", holed), &["holiday.jpg", "damaged"]);
}

#[test]
fn one_colour_picture_gives_its_planes_and_one_grey_picture_is_refused() {
    let shot = Document::from_rgba("shot.avif", 2, 1, &[1, 2, 3, 255, 4, 5, 6, 0]).unwrap();
    let inputs = assemble(&[shot], &choosing(&["blue", "1"])).unwrap();
    let Pictures { names, frames, origin } = pictures(&inputs);
    assert_eq!((names, *origin), (&strings(&["Blue", "Red"]), PictureOrigin::ColourPlanes));
    assert_eq!((&frames[0][0].pixels, &frames[0][0].alpha), (&Pixels::U8(vec![3, 6]), &Some(vec![255, 0])));
    let grey = plain_picture(2, 1, 1, Pixels::U8(vec![1, 2]));
    assert_refused(read(written(|out| write_png(out, &grey))), &["two shots"]);
}

#[test]
fn a_huge_picture_is_refused_from_its_header() {
    let mut png = Vec::new();
    drop(png::Encoder::new(&mut png, 12_000, 10_001).write_header());
    let mut jpeg = jpeg(1);
    let frame = jpeg.windows(2).position(|pair| pair == [0xff, 0xc0]).unwrap();
    jpeg[frame + 5..frame + 9].fill(0x40);
    for file in [png, jpeg] {
        assert_refused(document("big", file), &["big", "120 megapixels"]);
    }
}

#[test]
fn other_formats_come_with_advice() {
    for (start, advice) in [
        (&b"\0\0\0\x18ftypheic"[..], "HEIC"),
        (b"\0\0\0\x18ftypavif", "AVIF"),
        (b"II*\0\x10\0\0\0CR\x02\0", "RAW"),
        (b"II*\0\x08\0\0\0\x01\0\x12\xc6\x01\0\x04\0\0\0\x01\x04\0\0", "RAW"),
        (b"PK\x03\x04", "CSV"),
        (b"\xff\xfea\0", "UTF-8"),
    ] {
        let error = document("file", [start, &[0; 32]].concat()).unwrap_err();
        assert!(error.kind == ErrorKind::Format && error.message.contains(advice), "{error}");
    }
    assert!(read("BMI,age\n21.5,30\n25.1,22\n").is_ok());
}

#[test]
fn float_pictures_mark_missing_pixels_as_nan() {
    let picture = Picture { alpha: Some(vec![255, 0]), ..plain_picture(2, 1, 1, Pixels::F32(vec![-1.5, 0.0])) };
    let file = written(|out| write_tiff(out, &picture));
    assert!(f32::from_ne_bytes(*file.last_chunk().unwrap()).is_nan());
    assert_eq!(picture_in(&file).unwrap(), picture);
}

#[test]
fn a_large_png_with_flat_and_noisy_parts_comes_back_and_is_compressed() {
    let mut rng = fastrand::Rng::with_seed(1);
    let shade = |at: usize| match at / 300_000 {
        0 | 5 => 0,
        1 => rng.u8(..),
        2 => rng.u8(100..104),
        _ => u8::from(rng.u16(..400) == 0),
    };
    let picture = plain_picture(1201, 600, 3, Pixels::U8((0..1201 * 600 * 3).map(shade).collect()));
    let file = written(|out| write_png(out, &picture));
    assert!(picture_in(&file).unwrap() == picture);
    assert!(file.len() < 900_000, "{}", file.len());
    let blank = plain_picture(2000, 600, 1, Pixels::U8(vec![200; 2000 * 600]));
    let file = written(|out| write_png(out, &blank));
    assert!(picture_in(&file).unwrap() == blank);
    assert!(file.len() < 40_000, "{}", file.len());
}

fn random_picture(seed: u64, depth: usize) -> Picture {
    let mut rng = fastrand::Rng::with_seed(seed);
    let (width, height, planes) = (rng.usize(1..40), rng.usize(1..40), if rng.bool() { 1 } else { 3 });
    let samples = 0..width * height * planes;
    let pixels = match depth {
        0 => Pixels::U8(samples.map(|_| rng.u8(..)).collect()),
        1 => Pixels::U16(samples.map(|_| rng.u16(..)).collect()),
        2 => Pixels::I16(samples.map(|_| rng.i16(..)).collect()),
        _ => Pixels::F32(samples.map(|_| rng.f32() * 1e6 - 5e5).collect()),
    };
    let alpha = (depth < 3 && rng.bool()).then(|| (0..width * height).map(|_| rng.u8(..255)).collect());
    let profile = [&[7; 16][..], if planes == 1 { b"GRAY" } else { b"RGB " }, &[9; 111]].concat();
    let meta = PictureMeta { colour_profile: Some(profile), pixels_per_metre: Some([11_800.0, 2e6]), lossy: false };
    Picture { width, height, planes, pixels, alpha, meta }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn png_comes_back_exactly(seed: u64, depth in 0..2_usize) {
        let picture = random_picture(seed, depth);
        prop_assert_eq!(picture_in(&written(|out| write_png(out, &picture))).unwrap(), picture);
    }

    #[test]
    fn tiff_comes_back_exactly(seed: u64, depth in 0..4_usize) {
        let picture = random_picture(seed, depth);
        prop_assert_eq!(picture_in(&written(|out| write_tiff(out, &picture))).unwrap(), picture);
    }

    #[test]
    fn strips_make_the_same_file_as_the_whole(rows in 1..20_usize) {
        let (mut bytes, values, width) = (Vec::new(), gradient(), WIDTH as usize);
        let layout = PictureLayout::of(&picture_in(&files()[0]).unwrap());
        prop_assert!(PictureWriter::png(Vec::new(), &layout).unwrap().finish().is_err());
        let mut writer = PictureWriter::png(&mut bytes, &layout).unwrap();
        for strip in values.chunks(rows * width * 3) {
            writer.write(&plain_picture(width, strip.len() / (width * 3), 3, Pixels::U8(strip.to_vec()))).unwrap();
        }
        writer.finish().unwrap();
        prop_assert_eq!(&bytes, &files()[0]);
    }
}
