//! Turns a panic into the failure of one call.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use futures_util::FutureExt;
use tf_core::Diagnostic;

use crate::Diagnostics;

thread_local! {
    /// Where this thread last panicked. Only the hook is told.
    static LOCATION: Cell<Option<String>> = const { Cell::new(None) };
}

/// Replaces the standard report, whose message may quote a secret, with the place in the source.
pub(crate) fn install_hook() {
    panic::set_hook(Box::new(|info| {
        let location = info.location().map(ToString::to_string);
        tracing::error!(location, "the provider panicked");
        LOCATION.set(location);
    }));
}

/// Runs a call, with an error in place of a panic.
pub(crate) async fn contain<T>(call: impl Future<Output = Result<T, Diagnostics>>) -> Result<T, Diagnostics> {
    AssertUnwindSafe(call).catch_unwind().await.unwrap_or_else(|_| {
        let place = LOCATION.take().map(|location| format!(" at {location}")).unwrap_or_default();
        let detail = format!(
            "The provider panicked{place}. This is a bug; please report it. Other resources are not affected. If this \
             one was being changed, check it before you run again: the change may have been made."
        );
        Err(Diagnostic::error("Internal error in the provider", detail).into())
    })
}
