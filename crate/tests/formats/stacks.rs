//! TIFF files as other programs write them.

use std::io::Cursor;

use minrange::formats::{PictureLayout, PictureWriter};
use tiff::encoder::{Compression, DeflateLevel, TiffEncoder, colortype};
use tiff::tags::Tag;

use super::*;

/// Pages of 2 x 1 pixels, each filled with its number.
pub fn stack(pages: u16, description: &str, compression: Compression) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut bytes).unwrap().with_compression(compression);
    for page in 0..pages {
        let mut image = encoder.new_image::<colortype::Gray16>(2, 1).unwrap();
        image.encoder().write_tag(Tag::ImageDescription, description).unwrap();
        image.write_data(&[page; 2]).unwrap();
    }
    bytes.into_inner()
}

/// One page made of `chunks`, with tags whose values are all shorts.
fn page(tags: &[(u16, &[u16])], chunks: &[&[u8]]) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut bytes).unwrap();
    let mut directory = encoder.image_directory().unwrap();
    let offsets: Vec<_> = chunks.iter().map(|&chunk| directory.write_data(chunk).unwrap() as u32).collect();
    let sizes: Vec<_> = chunks.iter().map(|chunk| chunk.len() as u32).collect();
    let tiled = tags.iter().any(|&(tag, _)| tag == 322);
    directory.write_tag(if tiled { Tag::TileOffsets } else { Tag::StripOffsets }, &offsets[..]).unwrap();
    directory.write_tag(if tiled { Tag::TileByteCounts } else { Tag::StripByteCounts }, &sizes[..]).unwrap();
    tags.iter().for_each(|&(tag, values)| directory.write_tag(Tag::from_u16_exhaustive(tag), values).unwrap());
    directory.finish().unwrap();
    bytes.into_inner()
}

/// Unusual pages, each with the samples that it holds.
pub fn unusual_pages() -> Vec<(Vec<u8>, Vec<u8>)> {
    let size: [(u16, &[u16]); 2] = [(256, &[2]), (257, &[1])];
    let small = |tags: &[(u16, &[u16])], chunks: &[&[u8]]| page(&[&size, tags].concat(), chunks);
    let palette = [0x1000, 0x2000, 0, 0, 0x3000, 0x4000, 0, 0, 0x5000, 0x6000, 0, 0];
    let jpeg = pictures::jpeg(1);
    let Pixels::U8(from_jpeg) = picture_in(&jpeg).unwrap().pixels else { panic!() };
    vec![
        (small(&[(258, &[2]), (262, &[3]), (320, &palette)], &[&[0b0100_0000]]), vec![32, 64, 96, 16, 48, 80]),
        (small(&[(258, &[4]), (262, &[1])], &[&[0xf1]]), vec![255, 17]),
        (small(&[(258, &[8]), (262, &[0])], &[&[0, 5]]), vec![255, 250]),
        (
            small(&[(258, &[8; 3]), (262, &[2]), (277, &[3]), (284, &[2])], &[&[1, 4], &[2, 5], &[3, 6]]),
            vec![1, 2, 3, 4, 5, 6],
        ),
        (
            small(
                &[(258, &[8; 3]), (262, &[2]), (277, &[3]), (284, &[2]), (322, &[16]), (323, &[16])],
                &[&[1; 256], &[2; 256], &[3; 256]],
            ),
            vec![1, 2, 3, 1, 2, 3],
        ),
        (
            small(&[(258, &[8; 4]), (262, &[2]), (277, &[4]), (317, &[2]), (338, &[0])], &[&[1, 2, 3, 9, 3, 3, 3, 9]]),
            vec![1, 2, 3, 4, 5, 6],
        ),
        (
            page(&[(256, &[24]), (257, &[16]), (258, &[8; 3]), (259, &[7]), (262, &[6]), (277, &[3])], &[&jpeg]),
            from_jpeg,
        ),
    ]
}

pub const OME: &str = r#"<?xml version="1.0"?><OME><Image><Pixels DimensionOrder="XYZCT" SizeC="2" SizeZ="3" SizeT="1"
    PhysicalSizeX="0.5" PhysicalSizeY="0.25"><Channel Name="DAPI"/><Channel Name="A &amp; B"/></Pixels></Image></OME>"#;

/// The number of the page in each frame and channel.
fn layout(inputs: Result<Inputs>) -> Vec<Vec<u16>> {
    let number = |picture: &Picture| if let Pixels::U16(values) = &picture.pixels { values[0] } else { panic!() };
    pictures(&inputs.unwrap()).frames.iter().map(|frame| frame.iter().map(|it| number(it)).collect()).collect()
}

#[test]
fn unusual_pages_give_their_samples() {
    for (file, samples) in unusual_pages() {
        assert_eq!(picture_in(&file).unwrap().pixels, Pixels::U8(samples));
    }
}

#[test]
fn plain_pages_are_mixtures_in_one_file_and_frames_in_several() {
    let (lzw, deflate) = (stack(3, "", Compression::Lzw), stack(3, "", Compression::Deflate(DeflateLevel::Fast)));
    assert_eq!(layout(read(&lzw)), [[0, 1, 2]]);
    assert_eq!(layout(read_files(&[("a", &lzw), ("b", &deflate)])), [[0, 0], [1, 1], [2, 2]]);
    assert_refused(read_files(&[("a", &lzw), ("b", &stack(2, "", Compression::Lzw))]), &["3 pages", "2"]);
}

#[test]
fn only_the_channel_axis_holds_mixtures() {
    let described = |text| stack(6, text, Compression::Uncompressed);
    assert_eq!(layout(read(described("ImageJ=1.53\nimages=6\nchannels=2\nslices=3\n"))), [[0, 1], [2, 3], [4, 5]]);
    assert_eq!(layout(read(described(OME))), [[0, 3], [1, 4], [2, 5]]);
    assert_eq!(layout(read(described(r#"{"shape": [3, 2, 1, 2], "axes": "CZYX"}"#))), [[0, 2, 4], [1, 3, 5]]);
    let slices = described("ImageJ=1.53\nimages=6\nslices=6\n");
    assert_refused(read(&slices), &["6 slices", "--columns 1-6"]);
    assert_eq!(layout(read_with(&slices, &choosing(&["2-3"]))), [[1, 2]]);
    assert_refused(read(described("ImageJ=1.53\nchannels=2\nslices=4\n")), &["6 pages of 8"]);
}

#[test]
fn ome_gives_names_and_pixel_size() {
    let inputs = read(stack(6, OME, Compression::Uncompressed)).unwrap();
    assert_eq!(pictures(&inputs).names, ["DAPI", "A & B"]);
    assert_eq!(pictures(&inputs).frames[0][0].meta.pixels_per_metre.map(|it| it.map(f64::round)), Some([2e6, 4e6]));
}

#[test]
fn a_written_stack_keeps_its_axes() {
    let page = |number| plain_picture(2, 1, 1, Pixels::U16(vec![number; 2]));
    let file = written(|out| {
        let mut writer = PictureWriter::tiff(out, &PictureLayout::of(&page(0)), 3, 2)?;
        (0..6).try_for_each(|number| writer.write(&page(number)))?;
        writer.finish()
    });
    assert_eq!(layout(read(file)), [[0, 1, 2], [3, 4, 5]]);
}
