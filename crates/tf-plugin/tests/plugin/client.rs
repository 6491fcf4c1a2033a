//! The CLI's side of the socket.

use std::error::Error;
use std::path::Path;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use bytes::{Buf, Bytes};
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::client::conn::http2;
use hyper_util::rt::{TokioExecutor, TokioIo};
use prost::Message;
use rcgen::{BasicConstraints, Certificate, CertificateParams, IsCa, KeyPair};
use rustls::crypto::aws_lc_rs;
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{ClientConfig, RootCertStore};
use tf_plugin::Server;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::task::JoinHandle;
use tokio_rustls::TlsConnector;

use crate::notes::Notes;

type Fallible<T> = Result<T, Box<dyn Error + Send + Sync>>;

/// A P-521 key and a CA's certificate, as the CLI makes for each launch.
pub struct Credentials {
    pub certificate: Certificate,
    pub key: KeyPair,
}

impl Credentials {
    pub fn generate() -> Self {
        let key = KeyPair::generate_for(&rcgen::PKCS_ECDSA_P521_SHA512).unwrap();
        let mut parameters = CertificateParams::new(["localhost".to_owned()]).unwrap();
        parameters.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        Self { certificate: parameters.self_signed(&key).unwrap(), key }
    }
}

pub struct Launched {
    pub provider: Arc<Notes>,
    pub credentials: Credentials,
    pub handshake: Vec<String>,
    pub server: JoinHandle<()>,
}

impl Launched {
    pub async fn new(provider: Notes, folder: &Path) -> Self {
        let (provider, credentials) = (Arc::new(provider), Credentials::generate());
        let server = Server::bind(&credentials.certificate.pem(), folder).await.unwrap();
        let handshake = server.handshake().split('|').map(Into::into).collect();
        Self { server: tokio::spawn(server.run(provider.clone())), provider, credentials, handshake }
    }

    pub async fn with_client(provider: Notes) -> (Self, Client) {
        let launched = Self::new(provider, &std::env::temp_dir()).await;
        let client = launched.connect(Some(&launched.credentials)).await.unwrap();
        (launched, client)
    }

    pub async fn connect(&self, credentials: Option<&Credentials>) -> Fallible<Client> {
        connect(&self.handshake, credentials).await
    }
}

pub async fn connect(handshake: &[String], credentials: Option<&Credentials>) -> Fallible<Client> {
    let mut roots = RootCertStore::empty();
    roots.add(BASE64_STANDARD_NO_PAD.decode(&handshake[5])?.into())?;
    let builder = ClientConfig::builder_with_provider(aws_lc_rs::default_provider().into())
        .with_safe_default_protocol_versions()?
        .with_root_certificates(roots);
    let mut config = match credentials {
        Some(Credentials { certificate, key }) => {
            let key = aws_lc_rs::sign::any_supported_type(&PrivatePkcs8KeyDer::from(key.serialize_der()).into())?;
            let certified = CertifiedKey::new(vec![certificate.der().clone()], key);
            builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(certified)))
        }
        None => builder.with_no_client_auth(),
    };
    config.alpn_protocols = vec![b"h2".to_vec()];
    match handshake[2].as_str() {
        #[cfg(unix)]
        "unix" => Client::over(tokio::net::UnixStream::connect(&handshake[3]).await?, config).await,
        _ => Client::over(tokio::net::TcpStream::connect(&handshake[3]).await?, config).await,
    }
}

#[derive(Clone)]
pub struct Client(http2::SendRequest<Full<Bytes>>);

impl Client {
    async fn over(socket: impl AsyncRead + AsyncWrite + Send + Unpin + 'static, tls: ClientConfig) -> Fallible<Self> {
        let stream = TlsConnector::from(Arc::new(tls)).connect("localhost".try_into()?, socket).await?;
        let (sender, connection) = http2::handshake(TokioExecutor::new(), TokioIo::new(stream)).await?;
        tokio::spawn(connection);
        Ok(Self(sender))
    }

    pub async fn open(&self, path: &str, message: &[u8]) -> Fallible<Incoming> {
        let body = [&[0], &(message.len() as u32).to_be_bytes()[..], message].concat();
        let request = http::Request::post(format!("https://localhost/{path}")).body(body.into())?;
        Ok(self.0.clone().send_request(request).await?.into_body())
    }

    /// The status and the messages that a method of the provider answers with.
    pub async fn exchange(&self, method: &str, message: &[u8]) -> Fallible<(u8, Vec<Bytes>)> {
        let body = self.open(&format!("tfplugin6.Provider/{method}"), message).await?.collect().await?;
        let status = body.trailers().ok_or("no trailers")?["grpc-status"].to_str()?.parse()?;
        let (mut bytes, mut messages) = (body.to_bytes(), Vec::new());
        while bytes.try_get_u8().is_ok() {
            let length = bytes.get_u32();
            messages.push(bytes.split_to(length as usize));
        }
        Ok((status, messages))
    }

    pub async fn call<Reply: Message + Default>(&self, method: &str, request: impl Message) -> Reply {
        let (status, mut messages) = self.exchange(method, &request.encode_to_vec()).await.unwrap();
        assert_eq!((status, messages.len()), (0, 1));
        Reply::decode(messages.remove(0)).unwrap()
    }
}
