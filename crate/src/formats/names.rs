//! Names that are safe to give to files.

use std::collections::BTreeSet;

/// File systems allow 255 bytes. This leaves room for a suffix and an extension.
const MAX_NAME_BYTES: usize = 160;

/// `name` as one plain file name: no folders, no hidden or reserved names, nothing that Windows forbids.
pub fn safe_name(name: &str) -> String {
    let reverses_text = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let name = name.replace(|c: char| c.is_control() || reverses_text(c) || r#"/\:*?"<>|"#.contains(c), "_");
    let name = name[..name.floor_char_boundary(MAX_NAME_BYTES)].trim_matches([' ', '.']);
    let device = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    match device.as_bytes() {
        b"" => "file".into(),
        b"CON" | b"PRN" | b"AUX" | b"NUL" | [b'C', b'O', b'M', b'0'..=b'9'] | [b'L', b'P', b'T', b'0'..=b'9'] => {
            format!("_{name}")
        }
        _ => name.into(),
    }
}

/// A safe form of a file's name, without its folders or its extension.
pub fn stem(file_name: &str) -> String {
    safe_name(split_extension(base_name(file_name)).0)
}

pub(super) fn base_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

pub(super) fn split_extension(name: &str) -> (&str, &str) {
    name.split_at(name.rfind('.').filter(|&dot| dot > 0).unwrap_or(name.len()))
}

/// Hands out file names that differ even where the file system ignores case.
#[derive(Debug, Default)]
pub struct UniqueNames {
    taken: BTreeSet<String>,
}

impl UniqueNames {
    /// `a.png`, then `a-2.png`, and so on.
    pub fn claim(&mut self, name: &str) -> String {
        let (stem, extension) = split_extension(name);
        self.first_free(name, |number| format!("{stem}-{number}{extension}"))
    }

    /// For columns: `a`, then `a (2)`, and so on.
    pub(super) fn claim_label(&mut self, name: &str) -> String {
        self.first_free(name, |number| format!("{name} ({number})"))
    }

    fn first_free(&mut self, name: &str, numbered: impl Fn(usize) -> String) -> String {
        let (mut name, mut number) = (name.to_string(), 1);
        while !self.taken.insert(name.to_lowercase()) {
            number += 1;
            name = numbered(number);
        }
        name
    }
}
