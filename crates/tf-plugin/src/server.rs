//! Accepts the CLI's connection and serves HTTP/2 on it.

use std::convert::Infallible;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use futures_util::FutureExt;
use hyper::server::conn::http2;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::{self, PemObject};
use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;

use crate::listener::{Connection, Listener};
use crate::{Provider, rpc, tls};

/// How long a stranger can hold a connection open without proving who it is.
const TLS_TIMEOUT: Duration = Duration::from_secs(60);
const ACCEPT_RETRY: Duration = Duration::from_millis(100);

/// Why the provider could not start.
#[derive(Debug, thiserror::Error)]
pub enum StartError {
    /// The CLI does not speak protocol 6.
    #[error("this provider needs plugin protocol 6: use OpenTofu 1.9 or Terraform 1.5, or a later version")]
    Protocol,
    /// The CLI offered no certificate.
    #[error("this provider serves only over mutual TLS, and the CLI sent no certificate: unset TF_DISABLE_PLUGIN_TLS")]
    NoClientCertificate,
    /// The CLI's certificate cannot be read.
    #[error("PLUGIN_CLIENT_CERT holds no PEM certificate: {0}")]
    ClientCertificate(#[from] pem::Error),
    /// Our own certificate could not be made.
    #[error("cannot make a certificate: {0}")]
    Certificate(#[from] rcgen::Error),
    /// TLS could not be set up.
    #[error("cannot set up TLS: {0}")]
    Tls(#[from] rustls::Error),
    /// The system refused a socket, a thread or a signal handler.
    #[error("cannot listen for the CLI: {0}")]
    Io(#[from] io::Error),
}

/// A socket that only one client can use. [`serve`](crate::serve) runs one as a whole process.
pub struct Server {
    listener: Listener,
    tls: TlsAcceptor,
    handshake: String,
}

impl Server {
    /// Listens, under `folder` where it can, for the holder of a PEM certificate.
    pub async fn bind(client_certificate: &str, folder: &Path) -> Result<Self, StartError> {
        let (config, certificate) = tls::server(CertificateDer::from_pem_slice(client_certificate.as_bytes())?)?;
        let listener = Listener::bind(folder).await?;
        let handshake = format!("1|6|{}|grpc|{}", listener.address()?, BASE64_STANDARD_NO_PAD.encode(certificate));
        Ok(Self { listener, tls: Arc::new(config).into(), handshake })
    }

    /// The line that tells the CLI where to connect and which certificate to expect.
    pub fn handshake(&self) -> &str {
        &self.handshake
    }

    /// Serves until the CLI asks for a shutdown or goes away.
    pub async fn run(self, provider: Arc<dyn Provider>) {
        let finished = CancellationToken::new();
        while let Some(accepted) = finished.run_until_cancelled(self.listener.accept()).await {
            match accepted {
                Ok(connection) => {
                    let served = serve_connection(connection, self.tls.clone(), provider.clone(), finished.clone());
                    tokio::spawn(served.map(|end| end.map_err(|error| tracing::warn!(%error, "a connection failed"))));
                }
                Err(error) => {
                    tracing::warn!(%error, "cannot accept a connection");
                    tokio::time::sleep(ACCEPT_RETRY).await;
                }
            }
        }
    }
}

async fn serve_connection(
    connection: Box<dyn Connection>,
    tls: TlsAcceptor,
    provider: Arc<dyn Provider>,
    finished: CancellationToken,
) -> io::Result<()> {
    let connection = tokio::time::timeout(TLS_TIMEOUT, tls.accept(connection)).await??;
    let service = service_fn(move |request| {
        let response = rpc::route(provider.clone(), finished.clone(), request);
        async move { Ok::<_, Infallible>(response.await) }
    });
    http2::Builder::new(TokioExecutor::new())
        .auto_date_header(false)
        // Under a limit, a high `-parallelism` would queue `StopProvider` behind the calls that it should stop.
        .max_concurrent_streams(None)
        // An interrupt cancels every call at once, which the default takes for an attack.
        .max_pending_accept_reset_streams(usize::MAX)
        .serve_connection(TokioIo::new(connection), service)
        .await
        .map_err(io::Error::other)
}
