//! The messages of plugin protocol 6.
