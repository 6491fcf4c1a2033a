//! Runs a command to its end, whatever signals come meanwhile.

use std::io;
use std::process::{Command, ExitCode, ExitStatus};

use anyhow::Context;
use tokio::process::Child;

/// Gives the command's exit code, or as a shell does 128 plus the signal that ended it.
pub fn run(command: Command) -> anyhow::Result<ExitCode> {
    let program = command.get_program().to_owned();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let status = runtime.block_on(outlive(|| tokio::process::Command::from(command).spawn()));
    let status = status.with_context(|| format!("cannot run `{}`", program.display()))?;
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return Ok(ExitCode::from(128 | signal as u8));
    }
    Ok(status.code().and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from))
}

/// Ctrl-C reaches the child from the terminal, and it needs the service while it winds down.
#[cfg(unix)]
async fn outlive(spawn: impl FnOnce() -> io::Result<Child>) -> io::Result<ExitStatus> {
    use tokio::signal::unix::{SignalKind, signal};
    let _interrupts = signal(SignalKind::interrupt())?;
    let mut terminations = signal(SignalKind::terminate())?;
    let mut child = spawn()?;
    loop {
        tokio::select! {
            status = child.wait() => return status,
            // A supervisor signals only the process that it started. The standard library can send only SIGKILL.
            _ = terminations.recv() => if let Some(id) = child.id() {
                Command::new("/bin/sh").args(["-c", "kill -TERM \"$0\"", &id.to_string()]).status()?;
            },
        }
    }
}

#[cfg(windows)]
async fn outlive(spawn: impl FnOnce() -> io::Result<Child>) -> io::Result<ExitStatus> {
    let _interrupts = tokio::signal::windows::ctrl_c()?;
    let _breaks = tokio::signal::windows::ctrl_break()?;
    spawn()?.wait().await
}
