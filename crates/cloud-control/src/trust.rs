//! Trusting the certificates of a CA bundle, in place of the system's.

use std::path::Path;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};

use crate::SettingsError;
use crate::environment::read_text;

/// A TLS configuration that trusts only the PEM certificates in the file.
pub(crate) fn from_bundle(path: &Path) -> Result<ClientConfig, SettingsError> {
    configure(path).map_err(|why| SettingsError(format!("The CA bundle {} cannot be used: {why}.", path.display())))
}

fn configure(path: &Path) -> Result<ClientConfig, Box<dyn std::error::Error>> {
    let bundle = CertificateDer::pem_slice_iter(read_text(path)?.as_bytes()).collect::<Result<Vec<_>, _>>()?;
    let mut roots = RootCertStore::empty();
    if roots.add_parsable_certificates(bundle.iter().cloned()).0 == 0 {
        return Err("it holds no PEM certificate (a block that starts with -----BEGIN CERTIFICATE-----)".into());
    }
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let chains = WebPkiServerVerifier::builder_with_provider(Arc::new(roots), Arc::clone(&provider)).build()?;
    let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
    Ok(builder.dangerous().with_custom_certificate_verifier(Arc::new(Bundle { chains, bundle })).with_no_client_auth())
}

/// The usual verification, which also accepts a server that presents one of the bundle's own certificates.
#[derive(Debug)]
struct Bundle {
    chains: Arc<WebPkiServerVerifier>,
    bundle: Vec<CertificateDer<'static>>,
}

impl ServerCertVerifier for Bundle {
    fn verify_server_cert(
        &self,
        presented: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        match self.chains.verify_server_cert(presented, intermediates, name, ocsp, now) {
            // `openssl req -x509` marks its certificate as a CA, which Go and OpenSSL accept from a server and webpki
            // does not. Expiry has an error of its own, and is checked first.
            Err(Error::InvalidCertificate(CertificateError::Other(_))) if self.bundle.contains(presented) => {
                verify_server_name(&ParsedCertificate::try_from(presented)?, name)?;
                Ok(ServerCertVerified::assertion())
            }
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.chains.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.chains.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.chains.supported_verify_schemes()
    }
}
