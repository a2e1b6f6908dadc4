//! What is particular to samples that follow one another in time.
