//! The campaign folder.
