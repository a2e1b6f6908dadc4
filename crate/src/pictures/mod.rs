//! Alignment, tone response, the edge view and rendering.
