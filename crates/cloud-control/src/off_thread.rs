//! Running a future that may block, without holding up the provider's only thread.

use tokio::runtime::Handle;
use tokio::sync::oneshot;

/// Polls `work` on a thread of its own, until it ends or the caller loses interest. `None` if it panicked.
pub(crate) async fn off_thread<T: Send + 'static>(work: impl Future<Output = T> + Send + 'static) -> Option<T> {
    let (mut sender, receiver) = oneshot::channel();
    tokio::task::spawn_blocking(move || {
        Handle::current().block_on(async {
            tokio::select! {
                biased;
                () = sender.closed() => {}
                done = work => drop(sender.send(done)),
            }
        });
    });
    receiver.await.ok()
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;
    use std::time::Duration;

    use super::*;

    #[tokio::test]
    async fn other_work_goes_on_meanwhile() {
        let (sender, receiver) = mpsc::channel();
        let blocking = off_thread(async move { receiver.recv_timeout(Duration::from_secs(30)) });
        let (received, _) = tokio::join!(biased; blocking, async { sender.send(7) });
        assert_eq!(received, Some(Ok(7)));
    }

    #[tokio::test]
    async fn work_that_is_given_up_is_dropped() {
        let (held, dropped) = oneshot::channel::<()>();
        let endless = off_thread(async move {
            let _held = held;
            std::future::pending::<()>().await
        });
        tokio::time::timeout(Duration::from_millis(10), endless).await.unwrap_err();
        dropped.await.unwrap_err();
    }
}
