//! The socket that the CLI connects to.

use std::io;
use std::net::Ipv4Addr;
use std::path::Path;

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;

pub(crate) trait Connection: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Connection for T {}

pub(crate) enum Listener {
    /// Dropping the folder removes the socket.
    #[cfg(unix)]
    Unix {
        listener: tokio::net::UnixListener,
        folder: tempfile::TempDir,
    },
    Tcp(TcpListener),
}

#[cfg(unix)]
const SOCKET: &str = "plugin";

impl Listener {
    /// Binds a Unix socket in a private folder under `parent`. Where there can be none (on Windows, or if `parent` is
    /// read-only or too long for a socket's address) it binds a loopback port, which TLS guards just the same.
    pub(crate) async fn bind(parent: &Path) -> io::Result<Self> {
        match Self::unix(parent) {
            Ok(listener) => Ok(listener),
            Err(_) => TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map(Self::Tcp),
        }
    }

    #[cfg(unix)]
    fn unix(parent: &Path) -> io::Result<Self> {
        use std::os::unix::fs::PermissionsExt;
        // The address must fit in one field of the handshake line.
        parent.to_str().filter(|text| !text.contains(['|', '\n'])).ok_or(io::ErrorKind::InvalidFilename)?;
        let private = std::fs::Permissions::from_mode(0o700);
        let folder = tempfile::Builder::new().prefix("plugin").permissions(private).tempdir_in(parent)?;
        Ok(Self::Unix { listener: tokio::net::UnixListener::bind(folder.path().join(SOCKET))?, folder })
    }

    #[cfg(not(unix))]
    fn unix(_parent: &Path) -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// The network and the address, as the handshake line has them.
    pub(crate) fn address(&self) -> io::Result<String> {
        Ok(match self {
            #[cfg(unix)]
            Self::Unix { folder, .. } => format!("unix|{}", folder.path().join(SOCKET).display()),
            Self::Tcp(listener) => format!("tcp|{}", listener.local_addr()?),
        })
    }

    pub(crate) async fn accept(&self) -> io::Result<Box<dyn Connection>> {
        match self {
            #[cfg(unix)]
            Self::Unix { listener, .. } => Ok(Box::new(listener.accept().await?.0)),
            Self::Tcp(listener) => {
                let (stream, _) = listener.accept().await?;
                stream.set_nodelay(true)?;
                Ok(Box::new(stream))
            }
        }
    }
}
