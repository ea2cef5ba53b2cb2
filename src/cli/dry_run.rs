//! Showing a dry run.
