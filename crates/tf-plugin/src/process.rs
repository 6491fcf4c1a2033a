//! The life of a plugin process: its environment, its handshake, its signals and its end.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::{env, thread};

use crate::{Provider, Server, StartError, panics};

const COOKIE_NAME: &str = "TF_PLUGIN_MAGIC_COOKIE";
const COOKIE: &str = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";
const STACK: usize = 8 << 20;

/// Whether OpenTofu or Terraform started this process as a plugin.
pub fn launched_by_cli() -> bool {
    env::var_os(COOKIE_NAME).is_some_and(|cookie| cookie == COOKIE)
}

/// Serves `provider` until the CLI is done with it. Call it outside any async runtime, and exit with what it returns.
pub fn serve(provider: impl Provider) -> ExitCode {
    panics::install_hook();
    let provider = Arc::new(provider);
    // Windows gives the main thread an eighth of the stack that other systems do.
    let result = if cfg!(windows) { on_large_stack(|| run(provider)) } else { run(provider) };
    result.map_or_else(
        |error| {
            // The CLI shows the user a first line that is no handshake, but not the error stream.
            writeln!(io::stdout(), "{error}").ok();
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn on_large_stack(work: impl FnOnce() -> Result<(), StartError> + Send + 'static) -> Result<(), StartError> {
    let worker = thread::Builder::new().stack_size(STACK).spawn(work)?;
    worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn run(provider: Arc<dyn Provider>) -> Result<(), StartError> {
    if env::var("PLUGIN_PROTOCOL_VERSIONS").is_ok_and(|versions| !versions.split(',').any(|version| version == "6")) {
        return Err(StartError::Protocol);
    }
    let certificate = env::var("PLUGIN_CLIENT_CERT").map_err(|_| StartError::NoClientCertificate)?;
    let folder = env::var_os("PLUGIN_UNIX_SOCKET_DIR").map_or_else(env::temp_dir, PathBuf::from);
    // A call needs microseconds of processor time, which is less than handing it to another thread costs.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(async {
        let orphaned = outlast_signals(provider.clone())?;
        let server = Server::bind(&certificate, &folder).await?;
        writeln!(io::stdout(), "{}", server.handshake())?;
        tokio::select! {
            () = server.run(provider) => {}
            () = orphaned => {}
        }
        Ok(())
    });
    // The CLI waits for the exit, so neither a blocked thread nor freeing what the tasks hold may delay it.
    std::mem::forget(runtime);
    result
}

/// Keeps signals from ending the process, and returns a future that ends when the parent has died.
///
/// A terminal or a CI runner signals the whole process group. Dying then would lose a resource that is being created,
/// while the CLI is still there to record it.
#[cfg(unix)]
fn outlast_signals(provider: Arc<dyn Provider>) -> io::Result<impl Future<Output = ()>> {
    use std::os::unix::process::parent_id;
    use tokio::signal::unix::{SignalKind, signal};

    let parent = parent_id();
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        while parent_id() == parent {
            tokio::select! {
                _ = interrupt.recv() => tracing::debug!("interrupted; waiting for the CLI to say what to do"),
                _ = terminate.recv() => provider.stop(),
                () = tokio::time::sleep(std::time::Duration::from_secs(1)) => {}
            }
        }
    })
}

/// Keeps Ctrl-C and Ctrl-Break from ending the process. The CLI's death shows only as the end of its connection.
#[cfg(windows)]
fn outlast_signals(_provider: Arc<dyn Provider>) -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    let breaks = tokio::signal::windows::ctrl_break()?;
    Ok(async move {
        // An event is ignored only while something listens for it.
        let _breaks = breaks;
        while interrupt.recv().await.is_some() {}
    })
}
