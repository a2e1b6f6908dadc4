//! One piece of work, from files to files.
