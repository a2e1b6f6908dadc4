//! Which of the columns, channels or pages on offer become the mixtures.

use super::{ReadOptions, counted};
use crate::model::{Error, ErrorKind, MAX_CHANNELS, Result};

/// How many names a message lists before it trails off.
const LISTED_NAMES: usize = 12;

#[derive(Clone, Debug)]
pub(super) struct Candidate {
    /// Unique among the candidates.
    pub name: String,
    /// Whether the name is a heading from the file, rather than made from a position or a file's name.
    pub headed: bool,
    /// Why it is not used unless asked for.
    pub left_out: Option<String>,
    pub selectable: bool,
}

impl Candidate {
    pub fn plain(name: String) -> Self {
        Self { name, headed: false, left_out: None, selectable: true }
    }
}

/// The positions of the candidates to use, in order. `by_name` says whether a model's channels are sought by name.
pub(super) fn choose(candidates: &[Candidate], options: &ReadOptions, by_name: bool) -> Result<Vec<usize>> {
    let usual = || (0..candidates.len()).filter(|&i| candidates[i].left_out.is_none()).collect::<Vec<_>>();
    let chosen = match (&options.columns, &options.channels) {
        (Some(columns), _) => listed(candidates, columns)?,
        (None, Some(channels)) if by_name => matched(candidates, channels, usual())?,
        (None, Some(channels)) => all_found(candidates, channels).unwrap_or_else(usual),
        (None, None) => usual(),
    };
    for (position, &index) in chosen.iter().enumerate() {
        let Candidate { name, left_out, selectable, .. } = &candidates[index];
        if !selectable {
            let reason = left_out.as_deref().unwrap_or_default();
            return Err(ErrorKind::Input.because(format!("\"{name}\" cannot be a mixture: {reason}.")));
        }
        if chosen[..position].contains(&index) {
            return Err(ErrorKind::Option.because(format!("\"{name}\" is chosen twice.")));
        }
    }
    Ok(chosen)
}

pub(super) fn check_count(count: usize, options: &ReadOptions) -> Result<()> {
    if let Some(channels) = options.channels.as_ref().filter(|channels| channels.len() != count) {
        let (expected, given) = (counted(channels.len(), "input"), counted(count, "input"));
        return Err(ErrorKind::Model.because(format!("The model is for {expected}, but was given {given}.")));
    }
    if count > MAX_CHANNELS {
        return Err(too_many(count));
    }
    Ok(())
}

pub(super) fn too_many(count: usize) -> Error {
    ErrorKind::Limit.because(format!("There are {count} channels, and the limit is {MAX_CHANNELS}."))
}

/// Finds a name as it is or, failing that, whatever its case and spacing.
fn find(candidates: &[Candidate], name: &str) -> Option<usize> {
    let folded = |name: &str| name.to_lowercase().replace([' ', '_'], "");
    let exact = candidates.iter().position(|candidate| candidate.name == name);
    exact.or_else(|| {
        let name = folded(name);
        candidates.iter().position(|candidate| folded(&candidate.name) == name)
    })
}

fn all_found(candidates: &[Candidate], names: &[String]) -> Option<Vec<usize>> {
    names.iter().map(|name| find(candidates, name)).collect()
}

fn listed(candidates: &[Candidate], items: &[String]) -> Result<Vec<usize>> {
    // Columns may be named "1" and "2". Numbers are positions unless the whole list makes sense as names.
    if let Some(chosen) = all_found(candidates, items) {
        return Ok(chosen);
    }
    let position = |text: &str| text.trim().parse().ok().filter(|number| (1..=candidates.len()).contains(number));
    let mut chosen = Vec::new();
    for item in items {
        let (first, last) = item.split_once('-').unwrap_or((item, item));
        match (position(first), position(last), find(candidates, item)) {
            (Some(first), Some(last), _) if first <= last => chosen.extend(first - 1..last),
            (.., Some(index)) => chosen.push(index),
            _ => {
                let (count, names) = (candidates.len(), names_of(candidates));
                return Err(ErrorKind::Input
                    .because(format!("There is no column \"{item}\": choose from 1 to {count}, or from {names}.")));
            }
        }
    }
    Ok(chosen)
}

fn matched(candidates: &[Candidate], channels: &[String], usual: Vec<usize>) -> Result<Vec<usize>> {
    let made_up = |name: &String| {
        let number = name.strip_prefix("Column ").or(name.strip_prefix("Input "));
        number.is_some_and(|number| number.parse::<usize>().is_ok())
    };
    let found = all_found(candidates, channels);
    // Where either side has no headings, only the order is left to go by.
    let nameless = channels.iter().all(made_up) || usual.iter().all(|&index| !candidates[index].headed);
    match found {
        Some(chosen) => Ok(chosen),
        None if nameless => Ok(usual),
        None => {
            let missing = channels.iter().find(|name| find(candidates, name).is_none()).map_or("", String::as_str);
            let names = names_of(candidates);
            Err(ErrorKind::Model
                .because(format!("The model needs a column \"{missing}\", but the columns are {names}.")))
        }
    }
}

fn names_of(candidates: &[Candidate]) -> String {
    list(candidates.iter().map(|candidate| candidate.name.as_str()))
}

/// Names in quotes, for a message.
pub(super) fn list<'a>(mut names: impl Iterator<Item = &'a str>) -> String {
    let shown: Vec<_> = names.by_ref().take(LISTED_NAMES).map(|name| format!("\"{name}\"")).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
