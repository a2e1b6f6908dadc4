//! A look at TIFF directories before the `tiff` crate sees them, for the files that it would only reject.

const PHOTOMETRIC: u64 = 262;
const BLACK_IS_ZERO: u8 = 1;
const RGB: u64 = 2;
const PALETTE: u64 = 3;
const SAMPLES_PER_PIXEL: u64 = 277;
const MAKE: u64 = 271;
const SUB_DIRECTORIES: u64 = 330;
const DNG_VERSION: u64 = 50706;

struct Directories<'a> {
    bytes: &'a [u8],
    /// The size of an offset: 4, or 8 in BigTIFF.
    word: usize,
}

impl<'a> Directories<'a> {
    fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, word: if bytes[2..4].contains(&43) { 8 } else { 4 } }
    }

    fn number(&self, at: usize, size: usize) -> Option<u64> {
        let field = self.bytes.get(at..)?.get(..size)?.iter();
        let push = |number: u64, &byte: &u8| number << 8 | u64::from(byte);
        Some(if self.bytes[0] == b'M' { field.fold(0, push) } else { field.rfold(0, push) })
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
    let tags: Vec<_> =
        file.follow(file.word).into_iter().flat_map(|(entries, _)| entries).map(|(tag, _)| tag).collect();
    bytes.get(8..11) == Some(b"CR\x02")
        || tags.contains(&DNG_VERSION)
        || (tags.contains(&MAKE) && tags.contains(&SUB_DIRECTORIES))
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
