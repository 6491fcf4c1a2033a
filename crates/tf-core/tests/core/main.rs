//! Tests of values, their codecs and the CLI's rules.
#![allow(clippy::unwrap_used)]

mod json;
mod msgpack;
mod rules;
mod values;

use proptest::test_runner::{Config, RngSeed};

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(6), cases: 1000, failure_persistence: None, ..Config::default() }
}
