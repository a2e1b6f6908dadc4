use std::sync::Arc;

use super::SoundDepth;
use super::roles::{self, Role};
use super::timing::Timing;
use crate::formats::table::Typed;
use crate::model::Error;

/// The columns of one file.
#[derive(Clone, Debug)]
pub struct Recording {
    pub columns: Vec<Column>,
    pub(super) roles: Vec<Role>,
    pub rows: usize,
    pub(super) timing: Timing,
    pub(super) form: Form,
    pub(super) notes: Vec<String>,
}

#[derive(Clone, Debug)]
pub enum Form {
    Text(Typed),
    Array { channels_in_rows: bool },
    Sound(SoundDepth),
}

#[derive(Clone, Debug)]
pub struct Column {
    pub name: Option<String>,
    /// Empty where the file gives none.
    pub unit: String,
    pub values: Values,
    /// How many of the numbers are missing. They are NaN, as is any stray word.
    pub gaps: usize,
    /// A stray word among the numbers: a refusal if the column is used, and otherwise a note.
    pub fault: Option<Error>,
}

#[derive(Clone, Debug)]
pub enum Values {
    Numbers(Arc<Vec<f64>>),
    /// Dates or times of day, in seconds.
    Stamps(Arc<Vec<f64>>),
    /// Words, of which this is the first, in quotes.
    Text(String),
}

impl Column {
    /// A column without a heading. Infinities become gaps.
    pub(super) fn bare(mut values: Vec<f64>) -> Self {
        let gaps = values.iter_mut().filter(|value| !value.is_finite()).map(|value| *value = f64::NAN).count();
        Self { name: None, unit: String::new(), values: Values::Numbers(Arc::new(values)), gaps, fault: None }
    }

    pub fn numbers(&self) -> Option<&Arc<Vec<f64>>> {
        match &self.values {
            Values::Numbers(values) => Some(values),
            Values::Stamps(_) | Values::Text(_) => None,
        }
    }

    pub fn is_empty(&self, rows: usize) -> bool {
        self.numbers().is_some() && self.gaps == rows && self.fault.is_none()
    }

    /// The words of its name, in lower case.
    pub(super) fn words(&self) -> Vec<String> {
        let name = self.name.as_deref().unwrap_or_default().to_lowercase();
        name.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).map(String::from).collect()
    }
}

impl Recording {
    /// `rate` is the one that the file states.
    pub fn new(columns: Vec<Column>, rows: usize, rate: Option<f64>, form: Form, notes: Vec<String>) -> Self {
        let roles = match form {
            Form::Sound(_) => vec![Role::Channel; columns.len()],
            Form::Text(_) | Form::Array { .. } => roles::assign(&columns, rows),
        };
        let mut recording = Self { columns, roles, rows, timing: Timing::default(), form, notes };
        recording.timing = Timing::of(&recording, rate);
        recording
    }

    /// One row, for people to read.
    pub fn cells(&self, row: usize) -> Vec<String> {
        let spell = |column: &Column| match column.numbers().map(|values| values[row]) {
            Some(value) if value.is_finite() => zmij::Buffer::new().format_finite(value).to_string(),
            _ => String::new(),
        };
        match &self.form {
            Form::Text(typed) => typed.strings(row, self.columns.len()),
            Form::Array { .. } | Form::Sound(_) => self.columns.iter().map(spell).collect(),
        }
    }

    /// A lone column again, with its blank lines as gaps: that is how a spreadsheet saves its empty cells.
    pub(super) fn with_blank_lines_as_gaps(&self) -> Option<Self> {
        let (Form::Text(typed), [column]) = (&self.form, &self.columns[..]) else { return None };
        let blanks: Vec<_> = typed.blank_lines().collect();
        // A blank after most lines is double spacing.
        let count = Some(blanks.iter().sum::<usize>()).filter(|&count| count > 0 && 2 * count < self.rows)?;
        let rows = column.numbers()?.iter().zip(&blanks);
        let values = rows.flat_map(|(&value, &count)| std::iter::repeat_n(f64::NAN, count).chain([value])).collect();
        let column = Column { values: Values::Numbers(Arc::new(values)), gaps: column.gaps + count, ..column.clone() };
        let form = Form::Text(typed.with_empty_rows(&blanks));
        Some(Self::new(vec![column], self.rows + count, self.timing.rate, form, self.notes.clone()))
    }
}
