//! Which files a result can give, and what they are called.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Job;
use crate::formats::{self, InputKind, Inputs, UniqueNames};
use crate::model::{ErrorKind, Mixtures, PictureOrigin, Pictures, Pixels, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    /// 8 bits, as shown.
    Png,
    /// 16 bits, as shown.
    Png16,
    /// 32-bit float, in true units.
    Tiff,
    Csv,
    Npy,
    Wav,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default, deny_unknown_fields)]
pub struct ExportOptions {
    /// For the sources. Unset, it follows the inputs.
    pub format: Option<Format>,
    /// Also the two matrices as CSV.
    pub matrices: bool,
    /// The rebuilt inputs, even if no source is removed.
    pub rebuilt: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Content {
    /// One picture or sound. A TIFF holds every frame, and a PNG the one named.
    Source {
        source: usize,
        format: Format,
        #[serde(default)]
        frame: Option<usize>,
    },
    /// Every source of signals, as one table.
    Sources {
        format: Format,
    },
    /// One of the input files, less the removed sources.
    Rebuilt {
        input: usize,
    },
    Unmixing,
    Mixing,
    Model,
}

/// A file that [`Job::write`] can make.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Export {
    /// Safe on any file system, with no folder.
    pub name: String,
    pub media_type: String,
    pub content: Content,
}

impl Format {
    /// The formats that suit these inputs. The first loses least of what they hold.
    pub(super) fn offered(inputs: &Inputs) -> Vec<Self> {
        match &inputs.mixtures {
            Mixtures::Pictures(held) if held.frames.len() > 1 => vec![Self::Tiff, Self::Png, Self::Png16],
            Mixtures::Pictures(held) if held.frames[0].iter().all(|each| matches!(each.pixels, Pixels::U8(_))) => {
                vec![Self::Png, Self::Png16, Self::Tiff]
            }
            Mixtures::Pictures(_) => vec![Self::Png16, Self::Png, Self::Tiff],
            Mixtures::Signals(_) if inputs.kind == InputKind::Sound => vec![Self::Wav, Self::Csv, Self::Npy],
            Mixtures::Signals(held) if held.rate.is_some_and(|rate| rate >= 1.0) => {
                vec![Self::Csv, Self::Npy, Self::Wav]
            }
            Mixtures::Signals(_) => vec![Self::Csv, Self::Npy],
        }
    }

    /// `wanted`, or the default, provided that it suits the inputs.
    pub(super) fn chosen(wanted: Option<Self>, inputs: &Inputs) -> Result<Self> {
        let offered = Self::offered(inputs);
        let format = wanted.unwrap_or(offered[0]);
        if offered.contains(&format) {
            return Ok(format);
        }
        let names: Vec<_> = offered.iter().map(|format| format.name()).collect();
        let (name, others) = (format.name(), names.join(" or "));
        Err(ErrorKind::Option.because(format!("These sources cannot be written as {name}: choose {others}.")))
    }

    fn name(self) -> &'static str {
        match self {
            Self::Png => "png",
            Self::Png16 => "png16",
            Self::Tiff => "tiff",
            Self::Csv => "csv",
            Self::Npy => "npy",
            Self::Wav => "wav",
        }
    }

    fn extension(self) -> &'static str {
        match self {
            Self::Png16 => "png",
            Self::Tiff => "tif",
            _ => self.name(),
        }
    }
}

const PLANES: [&str; 3] = ["Red", "Green", "Blue"];

/// A file of rebuilt pictures, put together as the inputs came.
pub(super) struct RebuiltPictures {
    stem: String,
    pub inputs: Range<usize>,
    /// Whether the inputs are the planes of one picture, and not pages.
    pub as_colour: bool,
    pub as_tiff: bool,
}

impl Job {
    /// The sources, then any rebuilt inputs and matrices, then `model.json`.
    pub fn exports(&self, options: &ExportOptions) -> Result<Vec<Export>> {
        let mut files = self.source_files(Format::chosen(options.format, self.inputs()?)?)?;
        if options.rebuilt || !self.removed().is_empty() {
            let rebuilt = self.rebuilt_names()?.into_iter().enumerate();
            files.extend(rebuilt.map(|(input, name)| (name, Content::Rebuilt { input })));
        }
        if options.matrices {
            files.extend([("unmixing.csv".into(), Content::Unmixing), ("mixing.csv".into(), Content::Mixing)]);
        }
        files.push(("model.json".into(), Content::Model));
        let mut names = UniqueNames::default();
        let export = |(name, content): (String, Content)| Export {
            media_type: media_type(&name).into(),
            name: names.claim(&name),
            content,
        };
        Ok(files.into_iter().map(export).collect())
    }

    fn source_files(&self, format: Format) -> Result<Vec<(String, Content)>> {
        let (sources, extension) = (&self.model()?.sources, format.extension());
        if matches!(format, Format::Csv | Format::Npy) {
            return Ok(vec![(format!("sources.{extension}"), Content::Sources { format })]);
        }
        let frames = if format == Format::Tiff { 1 } else { self.frames() };
        let digits = frames.to_string().len();
        let mut files = Vec::new();
        for (source, info) in sources.iter().enumerate() {
            let number = source + 1;
            let renamed = info.name != format!("Source {number}");
            let stem = if renamed { formats::safe_name(&info.name) } else { format!("source-{number}") };
            for frame in (0..frames).map(|frame| (frames > 1).then_some(frame)) {
                let suffix = frame.map_or(String::new(), |frame| format!("-frame-{:0digits$}", frame + 1));
                files.push((format!("{stem}{suffix}.{extension}"), Content::Source { source, format, frame }));
            }
        }
        Ok(files)
    }

    fn rebuilt_names(&self) -> Result<Vec<String>> {
        let name = |stem: String, extension: &str| format!("{stem}-rebuilt.{extension}");
        Ok(match self.mixtures()? {
            Mixtures::Pictures(held) => {
                let files = self.rebuilt_pictures(held).into_iter();
                files.map(|file| name(file.stem, if file.as_tiff { "tif" } else { "png" })).collect()
            }
            Mixtures::Signals(_) => {
                self.inputs()?.rebuilt_files().into_iter().map(|file| name(file.stem, file.extension)).collect()
            }
        })
    }

    pub(super) fn rebuilt_pictures(&self, held: &Pictures) -> Vec<RebuiltPictures> {
        let count = held.names.len();
        let split = held.origin == PictureOrigin::ColourPlanes || self.read.colour_planes;
        let thirds =
            held.names.chunks(3).all(|names| names.iter().zip(PLANES).all(|(name, plane)| name.ends_with(plane)));
        let as_colour = split && thirds && count == 3 * self.documents.len();
        let one_stack = held.origin == PictureOrigin::Stack && self.documents.len() == 1;
        let each = match () {
            () if as_colour => 3,
            () if one_stack => count,
            () => 1,
        };
        let file = |index: usize| {
            let whole = as_colour || one_stack;
            let fits_png = matches!(held.frames[0][index * each].pixels, Pixels::U8(_) | Pixels::U16(_));
            RebuiltPictures {
                stem: if whole { formats::stem(self.documents[index].name()) } else { self.input_stem(held, index) },
                inputs: index * each..(index + 1) * each,
                as_colour,
                as_tiff: one_stack || held.frames.len() > 1 || !fits_png,
            }
        };
        (0..count / each).map(file).collect()
    }

    /// An input that is a whole file goes by that file's name, and any other by its own.
    pub(super) fn input_stem(&self, held: &Pictures, input: usize) -> String {
        let name = &held.names[input];
        let is_file = self.documents.iter().any(|document| document.name().ends_with(name));
        if is_file { formats::stem(name) } else { formats::safe_name(name) }
    }
}

fn media_type(name: &str) -> &'static str {
    match name.rsplit('.').next() {
        Some("png") => "image/png",
        Some("tif") => "image/tiff",
        Some("csv") => "text/csv",
        Some("wav") => "audio/wav",
        Some("json") => "application/json",
        _ => "application/octet-stream",
    }
}
