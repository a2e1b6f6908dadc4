//! One piece of work, from files to files. The page and the command line both drive a [`Job`].
//!
//! ```
//! use minrange::job::{ExportOptions, Job};
//!
//! let mut table = String::from("left,right\n");
//! for i in 0..2000 {
//!     let (sine, saw) = ((f64::from(i) * 0.05).sin(), f64::from(i % 37) / 37.0);
//!     table += &format!("{},{}\n", sine + 0.5 * saw, 0.3 * sine + saw);
//! }
//! let mut job = Job::default();
//! job.add("mixed.csv", table.into_bytes(), &mut ())?;
//! job.fit(&Default::default(), &mut ())?;
//!
//! let exports = job.exports(&ExportOptions::default())?;
//! assert_eq!(exports[0].name, "sources.csv");
//! let mut sources = Vec::new();
//! job.write(&exports[0].content, &mut sources, &mut ())?;
//! # Ok::<(), minrange::Error>(())
//! ```

mod batch;
mod edits;
mod exports;
mod outcome;
mod problem;
mod recipe;
mod writing;

pub use batch::{Batch, BatchOptions};
pub use exports::{Content, Export, ExportOptions, Format};
pub use outcome::Summary;
pub use problem::Problem;
pub use recipe::Recipe;

use std::cell::OnceCell;

use crate::formats::{self, Document, Inputs, Inspection, ReadOptions};
use crate::model::{ErrorKind, Mixtures, Observer, Result};
use outcome::Outcome;

/// Decoded files, how to read them, and what has been made of them.
///
/// A method that fails changes nothing. A clone shares the decoded data, so a change of several steps can be tried on
/// a clone and kept only if all of them succeed. Changing the files, or how they are read, drops the result.
#[derive(Clone, Default)]
pub struct Job {
    documents: Vec<Document>,
    read: ReadOptions,
    inputs: OnceCell<Result<Inputs>>,
    outcome: Option<Outcome>,
}

impl Job {
    /// Decodes a file, recognised by its content, and puts it last.
    pub fn add(&mut self, name: &str, bytes: Vec<u8>, observer: &mut dyn Observer) -> Result<()> {
        let document = formats::decode_beside(&self.documents, name, bytes, observer)?;
        self.add_document(document);
        Ok(())
    }

    pub fn add_document(&mut self, document: Document) {
        self.documents.push(document);
        self.start_over();
    }

    pub fn remove(&mut self, index: usize) -> Result<()> {
        check_index("file", index, self.documents.len())?;
        self.documents.remove(index);
        self.start_over();
        Ok(())
    }

    /// `order` lists the present position of each file, in the order wanted.
    pub fn reorder(&mut self, order: &[usize]) -> Result<()> {
        let count = self.documents.len();
        if order.len() != count || !(0..count).all(|index| order.contains(&index)) {
            return Err(ErrorKind::Option.because("A new order must name each file once."));
        }
        self.documents = order.iter().map(|&index| self.documents[index].clone()).collect();
        self.start_over();
        Ok(())
    }

    pub fn set_read_options(&mut self, read: ReadOptions) {
        self.read = read;
        self.start_over();
    }

    pub fn documents(&self) -> &[Document] {
        &self.documents
    }

    pub fn read_options(&self) -> &ReadOptions {
        &self.read
    }

    /// How the files were read, even where they cannot be separated as they are.
    pub fn inspect(&self) -> Result<Inspection> {
        formats::inspect(&self.documents, &self.read)
    }

    pub fn inputs(&self) -> Result<&Inputs> {
        self.inputs.get_or_init(|| formats::assemble(&self.documents, &self.read)).as_ref().map_err(Clone::clone)
    }

    pub fn mixtures(&self) -> Result<&Mixtures> {
        Ok(&self.inputs()?.mixtures)
    }

    fn start_over(&mut self) {
        self.inputs.take();
        self.outcome = None;
    }
}

fn check_index(what: &str, index: usize, count: usize) -> Result<()> {
    if index < count {
        return Ok(());
    }
    Err(ErrorKind::Option.because(format!("There is no {what} {}: they run from 1 to {count}.", index as u64 + 1)))
}
