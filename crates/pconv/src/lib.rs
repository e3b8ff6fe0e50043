//! Converts, draws and compares performance profiles.
