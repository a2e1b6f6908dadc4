//! A look at TIFF directories before the `tiff` crate sees them, for the files that it would reject or misread.

const SUBFILE_TYPE: u64 = 254;
const PHOTOMETRIC: u64 = 262;
const MAKE: u64 = 271;
const SAMPLES_PER_PIXEL: u64 = 277;
const X_RESOLUTION: u64 = 282;
const Y_RESOLUTION: u64 = 283;
const RESOLUTION_UNIT: u64 = 296;
const SUB_DIRECTORIES: u64 = 330;
const DNG_VERSION: u64 = 50706;

// Values of the photometric tag.
const BLACK_IS_ZERO: u8 = 1;
const RGB: u64 = 2;
const PALETTE: u64 = 3;

struct Directories<'a> {
    bytes: &'a [u8],
    /// The size of an offset: 4, or 8 in BigTIFF.
    word: usize,
}

impl<'a> Directories<'a> {
    fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, word: if matches!(bytes, [_, _, 43, 0, ..] | [_, _, 0, 43, ..]) { 8 } else { 4 } }
    }

    fn number(&self, at: usize, size: usize) -> Option<u64> {
        let field = self.bytes.get(at..)?.get(..size)?.iter();
        let push = |number: u64, &byte: &u8| number << 8 | u64::from(byte);
        Some(if self.bytes[0] == b'M' { field.fold(0, push) } else { field.rfold(0, push) })
    }

    /// The place of a tag's value in the first directory.
    fn in_first(&self, wanted: u64) -> Option<usize> {
        self.follow(self.word)?.0.find(|&(tag, _)| tag == wanted).map(|(_, at)| at)
    }

    /// Follows the offset at `link`. Gives each entry's tag and the place of its value, and the place of the next link.
    fn follow(&self, link: usize) -> Option<(impl Iterator<Item = (u64, usize)>, usize)> {
        let start = usize::try_from(self.number(link, self.word)?).ok().filter(|&start| start > 0)?;
        let (count_size, entry_size) = (if self.word == 8 { 8 } else { 2 }, 4 + 2 * self.word);
        let count = usize::from(u16::try_from(self.number(start, count_size)?).ok()?);
        let (first, end) = (start + count_size, start + count_size + count * entry_size);
        let entry = |at| Some((self.number(at, 2)?, at + 4 + self.word));
        Some(((first..end).step_by(entry_size).map_while(entry), end))
    }
}

/// Most RAW files are TIFF files whose first picture is a thumbnail, which must not pass for the photograph.
pub fn is_camera_raw(bytes: &[u8]) -> bool {
    let file = Directories::new(bytes);
    let has = |tag| file.in_first(tag).is_some();
    let thumbnail_first = file.in_first(SUBFILE_TYPE).and_then(|at| file.number(at, 4)) == Some(1);
    bytes.get(8..11) == Some(b"CR\x02") || has(DNG_VERSION) || (thumbnail_first && has(MAKE) && has(SUB_DIRECTORIES))
}

/// Pixels per metre according to EXIF data, which are a TIFF directory without a picture.
pub fn exif_density(exif: &[u8]) -> Option<[f64; 2]> {
    let file = Directories::new(exif);
    let in_centimetres = file.in_first(RESOLUTION_UNIT).and_then(|at| file.number(at, 2)) == Some(3);
    let density = |tag| {
        let at = file.number(file.in_first(tag)?, 4)? as usize;
        let ratio = file.number(at, 4)? as f64 / file.number(at + 4, 4)? as f64;
        ratio.is_normal().then_some(ratio / if in_centimetres { 0.01 } else { super::METRES_PER_INCH })
    };
    Some([density(X_RESOLUTION)?, density(Y_RESOLUTION)?])
}

/// What a page was, before [`relabel`] made it grey.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relabelled {
    Palette,
    /// RGB with further bands.
    ExtendedRgb,
}

/// Relabels as grey the pages whose samples the crate would not hand over as they are: it refuses palettes, and
/// garbles RGB when it drops further bands. Returns what each page was.
pub fn relabel(bytes: &mut [u8]) -> Vec<Option<Relabelled>> {
    let file = Directories::new(bytes);
    let (mut link, mut pages, mut places) = (file.word, Vec::new(), Vec::new());
    // Directories do not overlap, so entries past this count mean a loop.
    let mut allowance = bytes.len() / 12;
    while let Some((entries, next)) = file.follow(link).filter(|_| allowance > 0) {
        let entries: Vec<_> = entries.collect();
        allowance = allowance.saturating_sub(1 + entries.len());
        let place = |wanted| entries.iter().find(|&&(tag, _)| tag == wanted).map(|&(_, at)| at);
        let value = |tag| file.number(place(tag)?, 2);
        let was = match (value(PHOTOMETRIC), value(SAMPLES_PER_PIXEL)) {
            (Some(PALETTE), _) => Some(Relabelled::Palette),
            (Some(RGB), Some(4..)) => Some(Relabelled::ExtendedRgb),
            _ => None,
        };
        places.extend(was.and(place(PHOTOMETRIC)));
        pages.push(was);
        link = next;
    }
    let low_byte = usize::from(bytes[0] == b'M');
    places.into_iter().for_each(|at| bytes[at + low_byte] = BLACK_IS_ZERO);
    pages
}
