//! The pictures of one or more files, laid out as mixtures.

use std::sync::Arc;

use super::raster::band;
use crate::formats::document::{Content, Document};
use crate::formats::names::{UniqueNames, base_name};
use crate::formats::selection::Candidate;
use crate::formats::{Depth, ReadOptions, counted};
use crate::model::{ErrorKind, Picture, PictureOrigin, Pictures, Result};

const PLANE_NAMES: [&str; 3] = ["Red", "Green", "Blue"];

type Frames = Vec<Arc<Picture>>;

pub struct Album {
    pub candidates: Vec<Candidate>,
    /// For each candidate, its picture in each frame.
    pub channels: Vec<Frames>,
    pub notes: Vec<String>,
    origin: PictureOrigin,
}

impl Album {
    pub fn gather(documents: &[Document], options: &ReadOptions) -> Result<Self> {
        let alone = documents.len() == 1;
        let (mut channels, mut notes) = (Vec::<(String, Frames)>::new(), Vec::new());
        for document in documents {
            let Content::Pictures(stack) = &document.content else { continue };
            let file = base_name(document.name());
            notes.extend_from_slice(&stack.notes);
            if stack.channels.len() == 1 || !(alone || stack.declared) {
                // Among several files each is one mixture, so its pages are frames.
                channels.push((file.into(), stack.channels.concat()));
            } else {
                let name = |name: &String| if alone { name.clone() } else { format!("{file}: {name}") };
                channels.extend(stack.names.iter().map(name).zip(stack.channels.iter().cloned()));
            }
        }
        let mut origin = if alone { PictureOrigin::Stack } else { PictureOrigin::Files };
        let is_colour = |frames: &Frames| frames.iter().all(|picture| picture.planes == 3);
        if (options.colour_planes || channels.len() == 1) && channels.iter().any(|(_, frames)| is_colour(frames)) {
            let single = channels.len() == 1;
            let split = |(name, frames): (String, Frames)| match is_colour(&frames) {
                true => planes(&frames, |plane| if single { plane.into() } else { format!("{name}: {plane}") }),
                false => vec![(name, frames)],
            };
            channels = channels.into_iter().flat_map(split).collect();
            origin = if single { PictureOrigin::ColourPlanes } else { origin };
        } else if let [(_, slices)] = &channels[..]
            && slices.len() > 1
            && (options.columns.is_some() || options.channels.iter().flatten().any(|name| name.starts_with("Page ")))
        {
            // Choosing among the slices of a one-channel stack says that they are the mixtures after all.
            let page = |(index, slice): (usize, &Arc<Picture>)| (format!("Page {}", index + 1), vec![slice.clone()]);
            channels = slices.iter().enumerate().map(page).collect();
        }
        let mut names = UniqueNames::default();
        let candidates = channels.iter().map(|(name, _)| Candidate::plain(names.claim_label(name))).collect();
        Ok(Self { candidates, channels: channels.into_iter().map(|(_, frames)| frames).collect(), notes, origin })
    }

    pub fn pictures(&self, chosen: &[usize]) -> Result<Pictures> {
        let names: Vec<_> = chosen.iter().map(|&index| self.candidates[index].name.clone()).collect();
        let channels: Vec<_> = chosen.iter().map(|&index| &self.channels[index]).collect();
        if chosen.len() < 2 {
            return Err(ErrorKind::Input.because(self.too_few()));
        }
        let count = channels[0].len();
        for (name, frames) in names.iter().zip(&channels) {
            if frames.len() != count {
                let (first, expected, found) = (&names[0], counted(count, "page"), frames.len());
                return Err(ErrorKind::Input
                    .because(format!("{first} has {expected} and {name} has {found}, but they must have as many.")));
            }
            let form = |picture: &Picture| (picture.width, picture.height, picture.planes, Depth::of(&picture.pixels));
            if frames.iter().any(|frame| form(frame) != form(&frames[0])) {
                return Err(ErrorKind::Input.because(format!("The pages of {name} differ in size or type.")));
            }
        }
        let frames = (0..count).map(|frame| channels.iter().map(|frames| frames[frame].clone()).collect()).collect();
        Ok(Pictures { names, frames, origin: self.origin })
    }

    fn too_few(&self) -> String {
        match (&self.candidates[..], self.channels[0].len()) {
            ([only], 1) => format!(
                "{} is one grey picture, and this needs two shots of the same scene, mixed differently: add another.",
                only.name
            ),
            ([only], slices) => format!(
                "{} has {slices} slices of one channel: add the other channels' files or, if the slices are the \
                 mixtures, choose them (--columns 1-{slices}).",
                only.name
            ),
            _ => "Choose at least two pictures or channels to separate.".into(),
        }
    }
}

fn planes(frames: &Frames, name: impl Fn(&str) -> String) -> Vec<(String, Frames)> {
    let plane = |picture: &Picture, index| {
        let (pixels, alpha, meta) = (band(&picture.pixels, index, 3), picture.alpha.clone(), picture.meta.clone());
        Arc::new(Picture { planes: 1, pixels, alpha, meta, ..*picture })
    };
    (0..3).map(|index| (name(PLANE_NAMES[index]), frames.iter().map(|frame| plane(frame, index)).collect())).collect()
}
