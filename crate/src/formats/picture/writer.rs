//! PNG and TIFF, written strip by strip so that no whole output picture is held.

use std::borrow::Cow;
use std::cell::RefCell;
use std::io::Write;
use std::rc::Rc;

use super::png_writer::PngWriter;
use super::tiff_writer;
use crate::formats::{BLOCK_BYTES, unwritten};
use crate::model::{Picture, PictureMeta, Pixels, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    U8,
    U16,
    I16,
    F32,
}

impl Depth {
    pub fn of(pixels: &Pixels) -> Self {
        match pixels {
            Pixels::U8(_) => Self::U8,
            Pixels::U16(_) => Self::U16,
            Pixels::I16(_) => Self::I16,
            Pixels::F32(_) => Self::F32,
        }
    }

    pub(super) fn bytes(self) -> usize {
        match self {
            Self::U8 => 1,
            Self::U16 | Self::I16 => 2,
            Self::F32 => 4,
        }
    }
}

/// Everything about a picture but its pixels.
#[derive(Clone, Debug, PartialEq)]
pub struct PictureLayout {
    pub width: usize,
    pub height: usize,
    /// 1 for grey, 3 for colour.
    pub planes: usize,
    pub alpha: bool,
    pub depth: Depth,
    pub meta: PictureMeta,
}

impl PictureLayout {
    pub fn of(picture: &Picture) -> Self {
        let Picture { width, height, planes, .. } = *picture;
        let (alpha, depth) = (picture.alpha.is_some(), Depth::of(&picture.pixels));
        Self { width, height, planes, alpha, depth, meta: picture.meta.clone() }
    }

    /// Float pictures have no alpha band: they mark transparent pixels as NaN, as scientific programs expect.
    pub(super) fn bands(&self) -> usize {
        self.planes + usize::from(self.alpha && self.depth != Depth::F32)
    }

    /// A profile for colour is invalid in a grey file, and the other way round.
    pub(super) fn profile(&self) -> Option<&[u8]> {
        let space = if self.planes == 1 { b"GRAY" } else { b"RGB " };
        self.meta.colour_profile.as_deref().filter(|profile| profile.get(16..20) == Some(space))
    }
}

/// Holds what an encoder has produced until it is passed on. The PNG encoder owns its output and never gives it back.
#[derive(Clone, Default)]
struct Pending(Rc<RefCell<Vec<u8>>>);

impl Write for Pending {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

pub struct PictureWriter<W: Write> {
    out: W,
    encoder: Encoder,
}

/// The part of the writer that does not depend on where the bytes go, so that it is compiled once.
struct Encoder {
    layout: PictureLayout,
    rows_left: usize,
    /// None for TIFF, whose rows are stored as they are.
    png: Option<PngWriter<Pending>>,
    pending: Pending,
}

impl<W: Write> PictureWriter<W> {
    /// Starts a PNG of 8 or 16 bits.
    pub fn png(out: W, layout: &PictureLayout) -> Result<Self> {
        let pending = Pending::default();
        let png = Some(PngWriter::new(pending.clone(), layout)?);
        Ok(Self { out, encoder: Encoder { layout: layout.clone(), rows_left: layout.height, png, pending } })
    }

    /// Starts a TIFF of `channels` x `frames` pages, which follow one another with the channel changing fastest.
    pub fn tiff(out: W, layout: &PictureLayout, channels: usize, frames: usize) -> Result<Self> {
        let pending = Pending(Rc::new(RefCell::new(tiff_writer::header(layout, channels, frames)?)));
        let rows_left = layout.height * channels * frames;
        Ok(Self { out, encoder: Encoder { layout: layout.clone(), rows_left, png: None, pending } })
    }

    /// Adds the next rows.
    pub fn write(&mut self, strip: &Picture) -> Result<()> {
        self.encoder.write(strip, &mut self.out)
    }

    pub fn finish(mut self) -> Result<()> {
        self.encoder.finish(&mut self.out)
    }
}

impl Encoder {
    fn write(&mut self, strip: &Picture, out: &mut dyn Write) -> Result<()> {
        let PictureLayout { width, planes, depth, .. } = self.layout;
        let bytes: &[u8] = match &strip.pixels {
            Pixels::U8(values) => values,
            Pixels::U16(values) => bytemuck::cast_slice(values),
            Pixels::I16(values) => bytemuck::cast_slice(values),
            Pixels::F32(values) => bytemuck::cast_slice(values),
        };
        let row_bytes = width * planes * depth.bytes();
        let fits = (strip.width, strip.planes, Depth::of(&strip.pixels)) == (width, planes, depth)
            && bytes.len() == row_bytes * strip.height
            && strip.alpha.as_ref().is_none_or(|alpha| alpha.len() == width * strip.height);
        if !fits || strip.height > self.rows_left {
            return Err(unwritten("a strip does not fit its picture"));
        }
        self.rows_left -= strip.height;
        for (y, row) in bytes.chunks_exact(row_bytes).enumerate() {
            let row = self.stored_row(row, strip.alpha.as_ref().map(|alpha| &alpha[y * width..][..width]));
            match &mut self.png {
                Some(png) => png.write_row(&row)?,
                None => self.pending.0.borrow_mut().extend_from_slice(&row),
            }
            self.pass_on(out, BLOCK_BYTES)?;
        }
        Ok(())
    }

    /// A row with its alpha woven in, in the byte order of the file.
    fn stored_row<'a>(&self, row: &'a [u8], alpha: Option<&[u8]>) -> Cow<'a, [u8]> {
        let PictureLayout { planes, depth, .. } = self.layout;
        let mut stored = Cow::Borrowed(row);
        if self.layout.alpha {
            let mut woven = Vec::with_capacity(2 * row.len());
            for (x, pixel) in row.chunks_exact(planes * depth.bytes()).enumerate() {
                let alpha = alpha.map_or(u8::MAX, |alpha| alpha[x]);
                match (depth, alpha) {
                    (Depth::F32, 0) => (0..planes).for_each(|_| woven.extend(f32::NAN.to_ne_bytes())),
                    _ => woven.extend(pixel.iter().copied()),
                }
                match depth {
                    Depth::U8 => woven.push(alpha),
                    Depth::U16 => woven.extend([alpha; 2]),
                    Depth::I16 => woven.extend((i16::from(alpha) << 7 | i16::from(alpha >> 1)).to_ne_bytes()),
                    Depth::F32 => {}
                }
            }
            stored = Cow::Owned(woven);
        }
        if self.png.is_some() && depth == Depth::U16 {
            stored
                .to_mut()
                .as_chunks_mut()
                .0
                .iter_mut()
                .for_each(|pair| *pair = u16::from_ne_bytes(*pair).to_be_bytes());
        }
        stored
    }

    fn pass_on(&self, out: &mut dyn Write, at_least: usize) -> Result<()> {
        let mut pending = self.pending.0.borrow_mut();
        if pending.len() >= at_least {
            out.write_all(&pending).map_err(unwritten)?;
            pending.clear();
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut dyn Write) -> Result<()> {
        if self.rows_left > 0 {
            return Err(unwritten("rows of the picture are missing"));
        }
        if let Some(png) = self.png.take() {
            png.finish()?;
        }
        self.pass_on(out, 1)
    }
}

pub fn write_png(out: impl Write, picture: &Picture) -> Result<()> {
    let mut writer = PictureWriter::png(out, &PictureLayout::of(picture))?;
    writer.write(picture)?;
    writer.finish()
}

pub fn write_tiff(out: impl Write, picture: &Picture) -> Result<()> {
    let mut writer = PictureWriter::tiff(out, &PictureLayout::of(picture), 1, 1)?;
    writer.write(picture)?;
    writer.finish()
}
