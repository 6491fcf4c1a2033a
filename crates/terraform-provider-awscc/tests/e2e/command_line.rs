//! The binary as a command-line tool.

use std::process::Command;

use testbed::Outcome;

use crate::BINARY;

#[test]
fn wrong_usage_explains_itself_and_exits_with_2() {
    Outcome::of(Command::new(BINARY).env_clear()).exits(2).says("Examples:");
    Outcome::of(Command::new(BINARY).env_clear().arg("instal")).exits(2).says("'install'");
}

#[test]
fn completions_know_the_commands() {
    Outcome::of(Command::new(BINARY).env_clear().args(["completions", "bash"])).ok().says("uninstall");
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let outcome = Outcome::of(Command::new(BINARY).env_clear().args(["completions", "zsh"]).stdout(writer)).ok();
    assert_eq!(outcome.stderr, "");
}
