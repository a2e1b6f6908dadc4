//! One file, recognised by its content and decoded.

use std::sync::Arc;

use super::limits::{Budget, check_file_size};
use super::picture::{self, Stack};
use super::signal::{self, Recording};
use super::{ReadOptions, table};
use crate::model::{Error, ErrorKind, Observer, Result, Stage};

/// A decoded file. Clones share its data.
#[derive(Clone, Debug)]
pub struct Document {
    name: String,
    memory: u64,
    pub(super) content: Content,
}

#[derive(Clone, Debug)]
pub(super) enum Content {
    Pictures(Stack),
    Sound(Arc<Recording>),
    Array(Arc<Recording>),
    /// The text stays, because options may call for another reading of it, or settle why the first one failed.
    Table(Arc<Vec<u8>>, Result<Arc<Recording>>),
}

impl Document {
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The bytes that this file, and the work on it, count towards the limit on memory.
    pub fn memory(&self) -> u64 {
        self.memory
    }

    /// A picture that something else decoded, as upright rows of red, green, blue and alpha bytes.
    pub fn from_rgba(name: &str, width: usize, height: usize, rgba: &[u8]) -> Result<Self> {
        let mut budget = Budget::default();
        let stack = picture::from_rgba(name, width, height, rgba, &mut budget)?;
        Ok(Self { name: name.into(), memory: budget.spent, content: Content::Pictures(stack) })
    }
}

/// Decodes one file. A table that is ambiguous still decodes: [`assemble`](super::assemble) reports it, unless its
/// options settle the matter.
pub fn decode(name: &str, bytes: Vec<u8>, observer: &mut dyn Observer) -> Result<Document> {
    decode_beside(&[], name, bytes, observer)
}

/// As [`decode`], but counts the documents already `held` towards the limit on memory.
pub fn decode_beside(held: &[Document], name: &str, bytes: Vec<u8>, observer: &mut dyn Observer) -> Result<Document> {
    check_file_size(name, bytes.len() as u64)?;
    let before = held.iter().map(Document::memory).sum();
    let budget = &mut Budget { spent: before };
    observer.progress(Stage::Reading, 0.0);
    let content = match bytes[..] {
        [] => return Err(ErrorKind::File.because(format!("{name} is empty."))),
        [0x89, b'P', b'N', b'G', ..] => Content::Pictures(picture::read_png(name, &bytes, budget)?),
        [0xff, 0xd8, 0xff, ..] => Content::Pictures(picture::read_jpeg(name, &bytes, budget)?),
        [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => {
            Content::Pictures(picture::read_tiff(name, bytes, budget, observer)?)
        }
        // A table may begin with "BM" too, but has no zero bytes where a bitmap gives the size of its header.
        [b'B', b'M', ..] if has(&bytes, 15, &[0; 3]) => Content::Pictures(picture::read_bmp(name, &bytes, budget)?),
        _ if has(&bytes, 0, b"RIFF") && has(&bytes, 8, b"WEBP") => {
            Content::Pictures(picture::read_webp(name, &bytes, budget)?)
        }
        _ if (has(&bytes, 0, b"RIFF") || has(&bytes, 0, b"RF64")) && has(&bytes, 8, b"WAVE") => {
            Content::Sound(Arc::new(signal::read_wav(name, &bytes, budget)?))
        }
        _ if has(&bytes, 0, b"\x93NUMPY") => Content::Array(Arc::new(signal::read_npy(name, &bytes, budget)?)),
        _ => {
            refuse_foreign(name, &bytes)?;
            let text = Arc::new(bytes);
            match table::read(name, &text, &ReadOptions::default(), budget, observer) {
                Err(error) if error.kind == ErrorKind::Limit => return Err(error),
                reading => Content::Table(text, reading.map(Arc::new)),
            }
        }
    };
    observer.progress(Stage::Reading, 1.0);
    Ok(Document { name: name.into(), memory: budget.spent - before, content })
}

fn has(bytes: &[u8], at: usize, mark: &[u8]) -> bool {
    bytes.get(at..).is_some_and(|rest| rest.starts_with(mark))
}

pub(super) fn camera_raw(name: &str) -> Error {
    ErrorKind::Format.because(format!(
        "{name} is a camera RAW file: export it as 16-bit TIFF from a RAW developer such as darktable or \
         Lightroom, with the same settings for every shot."
    ))
}

/// How many bytes at the start of a file decide whether it is text.
const PROBE_BYTES: usize = 2048;

/// Says how to convert the kinds of file that people bring and that cannot be read here.
fn refuse_foreign(name: &str, bytes: &[u8]) -> Result<()> {
    let start = &bytes[..bytes.len().min(PROBE_BYTES)];
    let binary = start.iter().filter(|&&byte| byte < 8 || (14..26).contains(&byte)).count() * 100 > start.len();
    let any = |at: usize, marks: &[&[u8]]| marks.iter().any(|mark| has(bytes, at, mark));
    let advice = if any(0, &[b"\xff\xfe", b"\xfe\xff"]) {
        "is UTF-16 text: save it as \"CSV UTF-8\""
    } else if any(0, &[b"%PDF-"]) {
        "is a PDF: export its pages as PNG or TIFF"
    } else if any(0, &[b"GIF87a", b"GIF89a"]) {
        "is a GIF: save it as PNG"
    } else if super::is_model(bytes) || start.trim_ascii_start().starts_with(b"[[") {
        "holds JSON, not mixtures: save the numbers as CSV or, if it is a saved model, apply it to other files"
    } else if any(0, &[b"<?xml", b"<svg", b"<!DOCTYPE", b"<!doctype", b"<html"]) {
        "is a web page, SVG or XML file: save a picture as PNG, or a table as CSV"
    } else if !binary {
        return Ok(());
    } else if any(0, &[b"FUJIFILMCCD", b"IIRO", b"IIRS", b"MMOR", b"IIU\0", b"FOVb"]) || any(4, &[b"ftypcrx"]) {
        return Err(camera_raw(name));
    } else if any(4, &[b"ftypavi"]) {
        "is an AVIF picture: convert it to PNG, or open it on the page in a browser that shows AVIF"
    } else if any(4, &[b"ftyphei", b"ftyphev", b"ftypmif1", b"ftypmsf1"]) {
        "is a HEIC picture: export it as JPEG, PNG or TIFF (in Photos or Preview, File > Export), or open \
         it on the page in Safari"
    } else if any(0, &[b"\xff\x0a", b"8BPS"]) || any(4, &[b"JXL ", b"jP  "]) {
        "is a kind of picture that cannot be read here: save it as PNG or TIFF"
    } else if any(0, &[b"ID3", b"\xff\xfb", b"\xff\xf3", b"fLaC", b"OggS", b"FORM", b"RIFX"]) || any(4, &[b"ftypM4A"]) {
        "is a kind of sound file that cannot be read here: convert it to WAV, for example with Audacity"
    } else if any(4, &[b"ftyp"]) {
        "is a video: export its frames as PNG, or its sound as WAV"
    } else if any(0, &[b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b"]) {
        "is a workbook or an archive: save the sheet as CSV, or unpack the files"
    } else {
        "is not a kind of file that can be read here: use PNG, JPEG, WebP, BMP, TIFF, CSV, .npy or WAV"
    };
    Err(ErrorKind::Format.because(format!("{name} {advice}.")))
}
