use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
pub enum Separator {
    Comma,
    Semicolon,
    Tab,
    /// Any run of spaces and tabs.
    Space,
    Bar,
}

impl Separator {
    pub(super) fn byte(self) -> u8 {
        match self {
            Self::Comma => b',',
            Self::Semicolon => b';',
            Self::Tab => b'\t',
            Self::Space => b' ',
            Self::Bar => b'|',
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
pub enum Decimal {
    Point,
    Comma,
}

impl Decimal {
    pub(super) fn byte(self) -> u8 {
        match self {
            Self::Point => b'.',
            Self::Comma => b',',
        }
    }
}

/// How to take mixtures from files. Whatever is left unset is worked out from their content.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct ReadOptions {
    /// The columns, channels or pages to use, in order: names, numbers from 1, or ranges such as `2-5`.
    pub columns: Option<Vec<String>>,
    /// A saved model's channels, to be found among the columns.
    pub channels: Option<Vec<String>>,
    /// Take the red, green and blue planes of colour pictures as mixtures.
    pub colour_planes: bool,
    pub separator: Option<Separator>,
    pub decimal: Option<Decimal>,
    /// Whether a table has a row of names.
    pub header: Option<bool>,
    pub channels_in_rows: Option<bool>,
}

impl ReadOptions {
    /// Whether a table must be read again, rather than taken as it was first understood.
    pub(super) fn overrides_layout(&self) -> bool {
        self.separator.is_some() || self.decimal.is_some() || self.header.is_some() || self.channels_in_rows.is_some()
    }
}
