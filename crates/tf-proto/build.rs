//! Compiles the protocol.

fn main() {}
