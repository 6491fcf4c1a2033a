//! A local Cloud Control.
