//! The columns of one or more recordings, side by side.

use std::sync::Arc;

use super::recording::{Column, Form, Recording, Values};
use super::roles::{Role, median_step};
use crate::formats::document::{Content, Document};
use crate::formats::limits::Budget;
use crate::formats::names::{UniqueNames, base_name};
use crate::formats::selection::{Candidate, list};
use crate::formats::{ReadOptions, counted, table};
use crate::model::{ErrorKind, Result, Signals};

#[derive(Clone, Debug)]
pub struct Sheet {
    pub(super) files: Vec<(String, Arc<Recording>)>,
    /// For each candidate: its file, and its column there.
    pub(super) places: Vec<(usize, usize)>,
    pub candidates: Vec<Candidate>,
    /// The length of the shortest file.
    pub rows: usize,
    pub rate: Option<f64>,
}

impl Sheet {
    pub fn gather(documents: &[Document], options: &ReadOptions, held: Budget) -> Result<Self> {
        let mut files = Vec::new();
        for document in documents {
            let recording = match &document.content {
                Content::Table(text, _) if options.overrides_layout() => {
                    let budget = &mut Budget { spent: held.spent - document.memory() };
                    Arc::new(table::read(document.name(), text, options, budget, &mut ())?)
                }
                Content::Table(_, reading) => reading.clone()?,
                Content::Array(array) => super::npy::oriented(array, options.channels_in_rows)?,
                Content::Sound(sound) => sound.clone(),
                Content::Pictures(_) => continue,
            };
            files.push((document.name().to_string(), recording));
        }
        if files.len() > 1 {
            let gapped =
                |recording: &Arc<Recording>| recording.with_blank_lines_as_gaps().map_or(recording.clone(), Arc::new);
            let gapped: Vec<_> = files.iter().map(|(name, recording)| (name.clone(), gapped(recording))).collect();
            if gapped.iter().all(|(_, recording)| recording.rows == gapped[0].1.rows) {
                files = gapped;
            }
        }
        let places = files.iter().enumerate().flat_map(|(f, (_, file))| (0..file.columns.len()).map(move |c| (f, c)));
        let mut sheet = Self {
            places: places.collect(),
            candidates: Vec::new(),
            rows: files.iter().map(|(_, recording)| recording.rows).min().unwrap_or(0),
            rate: files.iter().find_map(|(_, recording)| recording.timing.rate),
            files,
        };
        let mut names = UniqueNames::default();
        sheet.candidates = sheet.places.iter().map(|&(file, c)| sheet.candidate(file, c, &mut names)).collect();
        Ok(sheet)
    }

    fn candidate(&self, file: usize, c: usize, names: &mut UniqueNames) -> Candidate {
        let (path, recording) = &self.files[file];
        let (column, role) = (&recording.columns[c], recording.roles[c]);
        let mut others = self.files.iter().enumerate().filter(|&(other, _)| other != file);
        let shared = others.any(|(_, (_, other))| other.columns.iter().any(|other| other.name == column.name));
        let headed = column.name.is_some() && !shared;
        let noun = if matches!(recording.form, Form::Sound(_)) { "Channel" } else { "Column" };
        let own = column.name.clone().unwrap_or_else(|| format!("{noun} {}", c + 1));
        let only_channel = role == Role::Channel && recording.roles.iter().filter(|&&other| other == role).count() == 1;
        let name = match (headed || self.files.len() == 1, only_channel) {
            (true, _) => own,
            (false, true) => base_name(path).into(),
            (false, false) => format!("{}: {own}", base_name(path)),
        };
        let left_out = match (role, &column.values) {
            (Role::Channel, _) => None,
            (Role::Time, _) => Some("it holds times, or another axis".into()),
            (Role::Counter, _) => Some("it is an index or counter".into()),
            (Role::Text, Values::Text(example)) => Some(format!("it holds text, such as {example}")),
            (Role::Text | Role::Empty, _) => Some("it is empty".into()),
            (Role::Constant, _) => Some("it is constant".into()),
            (Role::MostlyEmpty, _) => Some("it is mostly empty".into()),
            (Role::Auxiliary, _) => Some("it is a marker or an auxiliary sensor".into()),
        };
        let selectable = column.numbers().is_some() && role != Role::Empty;
        Candidate { name: names.claim_label(&name), headed, left_out, selectable }
    }

    pub fn column(&self, index: usize) -> &Column {
        let (file, column) = self.places[index];
        &self.files[file].1.columns[column]
    }

    /// One row of every file, for people to read.
    pub fn cells(&self, row: usize) -> Vec<String> {
        self.files.iter().flat_map(|(_, recording)| recording.cells(row)).collect()
    }

    /// The first recording with a time column, unless that was chosen as a channel.
    pub(super) fn timed(&self, chosen: &[usize]) -> Option<&Recording> {
        let (file, (_, recording)) =
            self.files.iter().enumerate().find(|(_, (_, it))| !it.timing.columns.is_empty())?;
        let used = chosen.iter().any(|&index| self.places[index] == (file, recording.timing.columns[0]));
        (!used).then_some(recording)
    }

    pub fn time_name(&self, chosen: &[usize]) -> Option<&str> {
        let recording = self.timed(chosen)?;
        Some(recording.columns[*recording.timing.columns.last()?].name.as_deref().unwrap_or("time"))
    }

    pub fn notes(&self, chosen: &[usize]) -> Vec<String> {
        let mut notes: Vec<_> = self.files.iter().flat_map(|(_, recording)| recording.notes.clone()).collect();
        let unused =
            || self.candidates.iter().enumerate().filter(|(index, _)| !chosen.contains(index)).map(|(_, it)| it);
        let mut reasons = Vec::new();
        for reason in unused().filter_map(|candidate| candidate.left_out.as_deref()) {
            if !reasons.contains(&reason) {
                reasons.push(reason);
                let names = || unused().filter(|it| it.left_out.as_deref() == Some(reason)).map(|it| it.name.as_str());
                let reason = if names().count() > 1 { reason.replacen("it", "each", 1) } else { reason.into() };
                notes.push(format!("Left out {}: {reason}.", list(names())));
            }
        }
        for (index, &(file, c)) in self.places.iter().enumerate() {
            if !chosen.contains(&index) && self.files[file].1.roles[c] != Role::MostlyEmpty {
                notes.extend(self.column(index).fault.iter().map(|fault| fault.message.clone()));
            }
        }
        let gapped: Vec<_> =
            chosen.iter().map(|&i| self.column(i)).filter(|it| it.gaps > 0 && it.fault.is_none()).collect();
        if !gapped.is_empty() {
            let has_gap = |&row: &usize| gapped.iter().filter_map(|it| it.numbers()).any(|values| values[row].is_nan());
            let rows = counted((0..self.rows).filter(has_gap).count(), "row");
            notes.push(format!("Gaps leave {rows} out of the fit, and empty in the output."));
        }
        if self.is_sound() && self.files.iter().any(|(_, recording)| recording.rows > self.rows) {
            notes.push(format!("The recordings differ in length, so their first {} samples were used.", self.rows));
        }
        notes
    }

    fn is_sound(&self) -> bool {
        matches!(self.files[0].1.form, Form::Sound(_))
    }

    pub fn signals(&self, chosen: &[usize]) -> Result<Signals> {
        if let Some(fault) = chosen.iter().find_map(|&index| self.column(index).fault.clone()) {
            return Err(fault);
        }
        if chosen.len() < 2 {
            return Err(ErrorKind::Input.because(self.too_few(chosen)));
        }
        self.files[1..].iter().try_for_each(|other| self.check_in_step(other))?;
        let shared = |values: &Arc<Vec<f64>>| match values.len() == self.rows {
            true => values.clone(),
            false => Arc::new(values[..self.rows].to_vec()),
        };
        Ok(Signals {
            names: chosen.iter().map(|&index| self.candidates[index].name.clone()).collect(),
            channels: chosen.iter().filter_map(|&index| self.column(index).numbers()).map(shared).collect(),
            rate: self.rate,
            times: self.timed(chosen).and_then(|recording| recording.timing.times.clone()),
        })
    }

    fn too_few(&self, chosen: &[usize]) -> String {
        let files = list(self.files.iter().map(|(name, _)| name.as_str()));
        let spare = |index: &usize| !chosen.contains(index) && self.candidates[*index].selectable;
        let spare = (0..self.candidates.len()).find(spare).map(|index| &self.candidates[index]);
        let found = counted(chosen.len(), "channel");
        match spare.map(|candidate| (&candidate.name, &candidate.left_out)) {
            None => format!(
                "Separating needs at least two channels, and {files} gives {found}: add a file for each other channel."
            ),
            Some((_, None)) => "Choose at least two channels to separate.".into(),
            Some((name, Some(reason))) => format!(
                "Separating needs at least two channels, and {files} gives {found} (\"{name}\" was left \
                 out, as {reason}): add a file, or choose the columns."
            ),
        }
    }

    /// Rows are paired by position, so the files must have been sampled together.
    fn check_in_step(&self, (name, other): &(String, Arc<Recording>)) -> Result<()> {
        let (first_name, first) = &self.files[0];
        let refuse = |difference: String| Err(ErrorKind::Input.because(difference));
        match (&first.timing, &other.timing) {
            (a, b) if self.is_sound() && a.rate != b.rate => {
                let [a, b] = [a, b].map(|timing| timing.rate.unwrap_or(0.0) as u32);
                refuse(format!(
                    "{first_name} is sampled at {a} Hz and {name} at {b} Hz: resample one to match the other."
                ))
            }
            _ if !self.is_sound() && first.rows != other.rows => {
                let (a, b) = (counted(first.rows, "row"), other.rows);
                refuse(format!("{first_name} has {a} and {name} has {b}, but the channels must be equally long."))
            }
            (a, b) => {
                let (Some(a), Some(b)) = (&a.times, &b.times) else { return Ok(()) };
                let step = median_step(a).max((a[a.len() - 1] - a[0]) / a.len() as f64);
                match a.iter().zip(b.iter()).position(|(a, b)| (a - b).abs() > 0.75 * step) {
                    None => Ok(()),
                    Some(row) => refuse(format!(
                        "The times in {first_name} and {name} differ from row {}: the channels must be sampled \
                         together, or have no time column.",
                        row + 1
                    )),
                }
            }
        }
    }
}
