//! Pictures, tables, sound and models, to and from bytes.
