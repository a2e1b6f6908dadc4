//! Numbers in, unmixing matrix out.
