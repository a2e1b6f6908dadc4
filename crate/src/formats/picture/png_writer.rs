//! PNG, row by row. The `png` crate writes the chunks.

use std::borrow::Cow;
use std::io::Write;

use super::deflate::Deflater;
use super::{Depth, PictureLayout};
use crate::formats::unwritten;
use crate::model::Result;

/// Rows are compressed in blocks of about this size. Each has its own code, which takes time to fit.
const DEFLATE_BLOCK_BYTES: usize = 1 << 20;
/// Predicts a byte as the mean of those to its left and above. On photographs, this packs about as well as trying
/// every filter on every row.
const AVERAGE_FILTER: u8 = 3;

pub struct PngWriter<W: Write> {
    chunks: png::Writer<W>,
    deflater: Deflater,
    pixel_bytes: usize,
    above: Vec<u8>,
    filtered: Vec<u8>,
}

impl<W: Write> PngWriter<W> {
    pub fn new(out: W, layout: &PictureLayout) -> Result<Self> {
        let chunks =
            png::Encoder::with_info(out, info(layout)?).and_then(png::Encoder::write_header).map_err(unwritten)?;
        let pixel_bytes = layout.bands() * layout.depth.bytes();
        let above = vec![0; layout.width * pixel_bytes];
        Ok(Self { chunks, deflater: Deflater::default(), pixel_bytes, above, filtered: Vec::new() })
    }

    #[inline(never)]
    pub fn write_row(&mut self, row: &[u8]) -> Result<()> {
        if self.filtered.len() >= DEFLATE_BLOCK_BYTES {
            self.compress(false)?;
        }
        let (step, above) = (self.pixel_bytes, &self.above);
        self.filtered.push(AVERAGE_FILTER);
        self.filtered.extend(row[..step].iter().zip(above).map(|(byte, above)| byte.wrapping_sub(above / 2)));
        let neighbours = row.iter().zip(&above[step..]);
        let residual =
            |(byte, (left, above)): (&u8, (&u8, &u8))| byte.wrapping_sub((left & above) + ((left ^ above) >> 1));
        self.filtered.extend(row[step..].iter().zip(neighbours).map(residual));
        self.above.copy_from_slice(row);
        Ok(())
    }

    fn compress(&mut self, last: bool) -> Result<()> {
        self.chunks.write_chunk(png::chunk::IDAT, self.deflater.block(&self.filtered, last)).map_err(unwritten)?;
        self.filtered.clear();
        Ok(())
    }

    pub fn finish(mut self) -> Result<()> {
        self.compress(true)?;
        self.chunks.finish().map_err(unwritten)
    }
}

fn info(layout: &PictureLayout) -> Result<png::Info<'_>> {
    let mut info = png::Info::with_size(layout.width as u32, layout.height as u32);
    info.bit_depth = match layout.depth {
        Depth::U8 => png::BitDepth::Eight,
        Depth::U16 => png::BitDepth::Sixteen,
        Depth::I16 | Depth::F32 => return Err(unwritten("PNG cannot hold signed or float samples")),
    };
    info.color_type = match layout.bands() {
        1 => png::ColorType::Grayscale,
        2 => png::ColorType::GrayscaleAlpha,
        3 => png::ColorType::Rgb,
        _ => png::ColorType::Rgba,
    };
    info.icc_profile = layout.profile().map(Cow::Borrowed);
    info.pixel_dims = layout.meta.pixels_per_metre.and_then(|density| {
        let [xppu, yppu] = density.map(|density| density.round() as u32);
        let storable = [xppu, yppu].iter().all(|density| (1..=i32::MAX as u32).contains(density));
        storable.then_some(png::PixelDimensions { xppu, yppu, unit: png::Unit::Meter })
    });
    Ok(info)
}
