//! The front of an uncompressed TIFF. With every directory ahead of the pixels the file can be streamed, which the
//! `tiff` crate's encoder, needing to seek, cannot do. Numbers are in this machine's byte order, like the pixels.

use tiff::tags::{Tag, Type};

use super::{Depth, PictureLayout};
use crate::formats::unwritten;
use crate::model::{ErrorKind, Result};

struct Entry {
    tag: Tag,
    kind: Type,
    count: usize,
    /// The value if it fits in four bytes, and otherwise its offset.
    field: [u8; 4],
}

/// The values that are too long for their entries, shared by all pages, and those entries.
struct Front {
    bytes: Vec<u8>,
    entries: Vec<Entry>,
}

impl Front {
    fn add(&mut self, tag: Tag, kind: Type, count: usize, value: &[u8]) {
        let mut field = (self.bytes.len() as u32).to_ne_bytes();
        if value.len() <= 4 {
            field = std::array::from_fn(|index| value.get(index).copied().unwrap_or(0));
        } else {
            self.bytes.extend(value);
            self.bytes.resize(self.bytes.len().next_multiple_of(2), 0);
        }
        self.entries.push(Entry { tag, kind, count, field });
    }

    fn shorts(&mut self, tag: Tag, value: usize, count: usize) {
        self.add(tag, Type::SHORT, count, &(value as u16).to_ne_bytes().repeat(count));
    }

    fn long(&mut self, tag: Tag, value: u64) {
        self.add(tag, Type::LONG, 1, &(value as u32).to_ne_bytes());
    }

    fn per_centimetre(&mut self, tag: Tag, per_metre: f64) {
        // The largest power of ten that keeps the numerator in range.
        let denominator = (0..10).rev().map(|power| 10_u32.pow(power)).find(|&d| per_metre * f64::from(d) < 4e11);
        let denominator = denominator.unwrap_or(1);
        let numerator = (per_metre / 100.0 * f64::from(denominator)).round() as u32;
        self.add(tag, Type::RATIONAL, 1, bytemuck::bytes_of(&[numerator, denominator]));
    }
}

pub fn header(layout: &PictureLayout, channels: usize, frames: usize) -> Result<Vec<u8>> {
    let (pages, bands) = (channels * frames, layout.bands());
    let page_bytes = layout.width as u64 * layout.height as u64 * (bands * layout.depth.bytes()) as u64;
    if pages == 0 || page_bytes == 0 {
        return Err(unwritten("the picture is empty"));
    }
    let order = if cfg!(target_endian = "little") { b"II" } else { b"MM" };
    let mut front = Front { bytes: [&order[..], &42_u16.to_ne_bytes(), &[0; 4]].concat(), entries: Vec::new() };
    // Entries must be in the order of their tags' numbers.
    front.long(Tag::ImageWidth, layout.width as u64);
    front.long(Tag::ImageLength, layout.height as u64);
    front.shorts(Tag::BitsPerSample, 8 * layout.depth.bytes(), bands);
    front.shorts(Tag::Compression, 1, 1);
    front.shorts(Tag::PhotometricInterpretation, if layout.planes == 1 { 1 } else { 2 }, 1);
    if pages > 1 {
        let text = format!("ImageJ=1.11a\nimages={pages}\nchannels={channels}\nslices={frames}\nhyperstack=true\n\0");
        front.add(Tag::ImageDescription, Type::ASCII, text.len(), text.as_bytes());
    }
    front.long(Tag::StripOffsets, 0);
    front.shorts(Tag::SamplesPerPixel, bands, 1);
    front.long(Tag::RowsPerStrip, layout.height as u64);
    front.long(Tag::StripByteCounts, page_bytes);
    let [across, down] = layout.meta.pixels_per_metre.unwrap_or([100.0; 2]);
    front.per_centimetre(Tag::XResolution, across);
    front.per_centimetre(Tag::YResolution, down);
    front.shorts(Tag::ResolutionUnit, if layout.meta.pixels_per_metre.is_some() { 3 } else { 1 }, 1);
    if bands > layout.planes {
        front.shorts(Tag::ExtraSamples, 2, 1);
    }
    let format = match layout.depth {
        Depth::U8 | Depth::U16 => 1,
        Depth::I16 => 2,
        Depth::F32 => 3,
    };
    front.shorts(Tag::SampleFormat, format, bands);
    if let Some(profile) = layout.profile() {
        front.add(Tag::IccProfile, Type::UNDEFINED, profile.len(), profile);
    }

    let Front { mut bytes, entries } = front;
    let (first, directory_bytes) = (bytes.len(), 6 + 12 * entries.len());
    let pixels_start = (first + pages * directory_bytes).next_multiple_of(8);
    if pixels_start as u64 + pages as u64 * page_bytes > u64::from(u32::MAX) {
        return Err(ErrorKind::Limit.because("The TIFF would be larger than its limit of 4 GB: save PNG instead."));
    }
    bytes[4..8].copy_from_slice(&(first as u32).to_ne_bytes());
    for page in 0..pages {
        let pixels = (pixels_start as u64 + page as u64 * page_bytes) as u32;
        bytes.extend((entries.len() as u16).to_ne_bytes());
        for Entry { tag, kind, count, field } in &entries {
            bytes.extend(tag.to_u16().to_ne_bytes());
            bytes.extend(kind.to_u16().to_ne_bytes());
            bytes.extend((*count as u32).to_ne_bytes());
            bytes.extend(if *tag == Tag::StripOffsets { pixels.to_ne_bytes() } else { *field });
        }
        let next = if page + 1 < pages { bytes.len() as u32 + 4 } else { 0 };
        bytes.extend(next.to_ne_bytes());
    }
    bytes.resize(pixels_start, 0);
    Ok(bytes)
}
