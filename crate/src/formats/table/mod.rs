//! Tables as text.
//!
//! A sample of the first rows settles the separator, where the data begin, the headings and the decimal mark. One
//! pass then reads every row.

mod cell;
mod cursor;
mod digits;
mod extent;
mod headings;
mod layout;
mod number;
mod reader;
mod sample;
mod separator;
mod spelling;
mod stamp;
mod transpose;
mod writer;

pub(super) use cell::{unguarded, without_bom};
pub(super) use digits::Precision;
pub(super) use reader::{Typed, read};
pub(super) use sample::MAX_COLUMNS;
pub(super) use stamp::SECONDS_PER_DAY;
pub(super) use writer::CsvWriter;
