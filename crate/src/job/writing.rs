//! Streams one export. Pictures go out in strips, so no output is ever whole in memory.

use std::io::Write;
use std::ops::Range;

use super::{Content, Format, Job, check_index};
use crate::formats::{self, PictureLayout, PictureWriter};
use crate::model::{ErrorKind, Mixtures, Observer, Picture, Pictures, Pixels, Result, Stage};
use crate::pictures::{Depth, Layer, Renderer};
use crate::slices;

/// Pixels in a strip. Fewer stay in the cache between rendering and encoding; more cost less set-up.
const STRIP_PIXELS: usize = 1 << 17;

/// The pages of one picture file: each layer, or all of them as one colour picture, for each frame.
struct Pages {
    layers: Vec<Layer>,
    as_colour: bool,
    frames: Range<usize>,
    depth: Depth,
    as_tiff: bool,
}

impl Job {
    /// Writes one of the files that [`Job::exports`] lists.
    pub fn write(&self, content: &Content, out: &mut dyn Write, observer: &mut dyn Observer) -> Result<()> {
        let (inputs, model) = (self.inputs()?, self.model()?);
        let names: Vec<String> = model.sources.iter().map(|source| source.name.clone()).collect();
        if let Content::Source { source, format, .. } = *content {
            check_index("source", source, names.len())?;
            Format::chosen(Some(format), inputs)?;
        }
        observer.progress(Stage::Writing, 0.0);
        match (*content, &inputs.mixtures) {
            (Content::Model, _) => formats::write_model(out, model),
            (Content::Unmixing, _) => formats::write_matrix_csv(out, &names, &model.channels, &model.unmixing),
            (Content::Mixing, _) => formats::write_matrix_csv(out, &model.channels, &names, &model.mixing),
            (Content::Source { source, format, frame }, Mixtures::Pictures(_)) => {
                self.write_pages(&self.source_pages(source, format, frame)?, out, observer)
            }
            (Content::Rebuilt { input }, Mixtures::Pictures(held)) => {
                self.write_pages(&self.rebuilt_pages(held, input)?, out, observer)
            }
            (Content::Source { source, format: Format::Wav, .. }, Mixtures::Signals(held)) => {
                formats::write_source_wav(out, &self.sources()?[source], held.rate.unwrap_or_default())
            }
            (Content::Sources { format: Format::Csv }, _) => {
                formats::write_sources_csv(out, inputs, &names, &slices(self.sources()?), observer)
            }
            (Content::Sources { format: Format::Npy }, _) => formats::write_npy(out, &slices(self.sources()?)),
            (Content::Rebuilt { input }, Mixtures::Signals(_)) => {
                check_index("input", input, inputs.rebuilt_files().len())?;
                inputs.write_rebuilt(input, out, &slices(&self.rebuilt()?), observer)
            }
            _ => Err(ErrorKind::Option.because("This result has no such file.")),
        }?;
        observer.progress(Stage::Writing, 1.0);
        Ok(())
    }

    fn source_pages(&self, source: usize, format: Format, frame: Option<usize>) -> Result<Pages> {
        let first = frame.unwrap_or(0);
        check_index("frame", first, self.frames())?;
        let (depth, frames) = match format {
            Format::Tiff => (Depth::Float, 0..self.frames()),
            Format::Png16 => (Depth::Sixteen, first..first + 1),
            _ => (Depth::Eight, first..first + 1),
        };
        Ok(Pages {
            layers: vec![Layer::Source { source }],
            as_colour: false,
            frames,
            depth,
            as_tiff: format == Format::Tiff,
        })
    }

    fn rebuilt_pages(&self, held: &Pictures, index: usize) -> Result<Pages> {
        let files = self.rebuilt_pictures(held);
        check_index("input", index, files.len())?;
        let file = &files[index];
        Ok(Pages {
            layers: file
                .inputs
                .clone()
                .map(|input| Layer::Rebuilt { input, removed: self.removed().to_vec() })
                .collect(),
            as_colour: file.as_colour,
            frames: 0..self.frames(),
            depth: Depth::Stored,
            as_tiff: file.as_tiff,
        })
    }

    fn write_pages(&self, pages: &Pages, out: &mut dyn Write, observer: &mut dyn Observer) -> Result<()> {
        let channels: Vec<&[Layer]> = pages.layers.chunks(if pages.as_colour { 3 } else { 1 }).collect();
        let first = self.renderer(pages.frames.start)?;
        let (width, height) = first.size();
        let layout = PictureLayout { height, ..PictureLayout::of(&strip(&first, channels[0], 0..0, pages.depth)?) };
        let mut writer = if pages.as_tiff {
            PictureWriter::tiff(out, &layout, channels.len(), pages.frames.len())?
        } else {
            PictureWriter::png(out, &layout)?
        };
        let step = STRIP_PIXELS.div_ceil(width);
        let (mut done, total) = (0, height * channels.len() * pages.frames.len());
        for frame in pages.frames.clone() {
            let renderer = self.renderer(frame)?;
            for layers in &channels {
                for rows in (0..height).step_by(step).map(|top| top..height.min(top + step)) {
                    done += rows.len();
                    writer.write(&strip(&renderer, layers, rows, pages.depth)?)?;
                    observer.progress(Stage::Writing, done as f32 / total as f32);
                }
            }
        }
        writer.finish()
    }
}

/// Some rows of one layer, or of three grey layers as a colour picture.
fn strip(renderer: &Renderer, layers: &[Layer], rows: Range<usize>, depth: Depth) -> Result<Picture> {
    let draw = |layer: &Layer| renderer.strip(layer, rows.clone(), depth);
    let [red, green, blue] = layers else { return draw(&layers[0]) };
    let (red, green, blue) = (draw(red)?, draw(green)?, draw(blue)?);
    let pixels = match (&red.pixels, &green.pixels, &blue.pixels) {
        (Pixels::U8(r), Pixels::U8(g), Pixels::U8(b)) => Pixels::U8(interleaved(r, g, b)),
        (Pixels::U16(r), Pixels::U16(g), Pixels::U16(b)) => Pixels::U16(interleaved(r, g, b)),
        (Pixels::I16(r), Pixels::I16(g), Pixels::I16(b)) => Pixels::I16(interleaved(r, g, b)),
        (Pixels::F32(r), Pixels::F32(g), Pixels::F32(b)) => Pixels::F32(interleaved(r, g, b)),
        _ => return Err(ErrorKind::Input.because("The colour planes differ in type.")),
    };
    Ok(Picture { planes: 3, pixels, ..red })
}

fn interleaved<T: Copy>(red: &[T], green: &[T], blue: &[T]) -> Vec<T> {
    red.iter().zip(green).zip(blue).map(|((&r, &g), &b)| [r, g, b]).collect::<Vec<_>>().into_flattened()
}
