//! Endpoints, proxies and certificates.

use std::sync::Arc;

use cfn_model::Identifier;
use cloud_control::{Endpoints, Role, Settings};
use lifecycle::{Cloud, Kind};
use rcgen::{BasicConstraints, CertificateParams, IsCa, KeyPair};
use tempfile::NamedTempFile;

use crate::mock::{KEYS, Mock, read, role, target};

/// A server with a self-signed certificate, and a bundle that holds it as Windows would save it.
async fn secure(name: &str, adjust: impl FnOnce(&mut CertificateParams)) -> (Mock, NamedTempFile) {
    let (key, mut params) = (KeyPair::generate().unwrap(), CertificateParams::new([name.to_owned()]).unwrap());
    adjust(&mut params);
    let certificate = params.self_signed(&key).unwrap();
    let config = rustls::ServerConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into());
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let config = config.with_single_cert(vec![certificate.der().clone()], key.serialize_der().try_into().unwrap());
    let bundle = NamedTempFile::new().unwrap();
    std::fs::write(&bundle, format!("\u{feff}{}", certificate.pem().replace('\n', "\r\n"))).unwrap();
    (Mock::start_with(Some(Arc::new(config.unwrap()).into())).await, bundle)
}

fn trusting(bundle: &NamedTempFile) -> Settings {
    Settings { custom_ca_bundle: bundle.path().to_str().map(str::to_owned), ..Settings::default() }
}

fn as_authority(params: &mut CertificateParams) {
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
}

#[tokio::test]
async fn a_private_certificate_needs_a_bundle_or_insecure() {
    for adjust in [as_authority, |_: &mut CertificateParams| ()] {
        let ((mock, bundle), (_, other)) = (secure("127.0.0.1", adjust).await, secure("127.0.0.1", adjust).await);
        assert!(mock.refusal(trusting(&other), &KEYS).await.contains("`custom_ca_bundle`"));
        mock.refusal(Settings::default(), &KEYS).await;
        assert!(mock.calls("GetCallerIdentity").is_empty());
        mock.signer(trusting(&bundle), &KEYS).await;
        mock.signer(Settings::default(), &[KEYS[0], KEYS[1], ("AWS_CA_BUNDLE", bundle.path().to_str().unwrap())]).await;
        mock.signer(Settings { insecure: true, ..Settings::default() }, &KEYS).await;
        assert_eq!(mock.calls("GetResource").len(), 3);
    }
}

#[tokio::test]
async fn a_certificate_in_the_bundle_must_still_be_valid_for_the_host() {
    let expired = |params: &mut CertificateParams| {
        as_authority(params);
        params.not_after = rcgen::date_time_ymd(2001, 1, 1);
    };
    for (mock, bundle) in [secure("other.example", as_authority).await, secure("127.0.0.1", expired).await] {
        assert!(mock.refusal(trusting(&bundle), &KEYS).await.contains("invalid peer certificate"));
    }
    let empty = NamedTempFile::new().unwrap();
    assert!(Mock::start().await.refusal(trusting(&empty), &KEYS).await.contains("no PEM certificate"));
}

/// Loopback addresses are never proxied. The unspecified one is, and otherwise reaches the same mock.
#[cfg(unix)]
#[tokio::test]
async fn a_proxy_carries_every_call_unless_the_host_is_excepted() {
    let (service, proxy) = (Mock::start().await, Mock::start().await);
    let url = format!("http://0.0.0.0:{}", service.port);
    let variables = [KEYS[0], KEYS[1], ("AWS_ENDPOINT_URL", &url)];
    let settings = Settings {
        http_proxy: Some(format!("user:pass@127.0.0.1:{}", proxy.port).into()),
        roles: vec![Role { role_arn: role("far"), ..Role::default() }],
        ..Settings::default()
    };
    assert_eq!(proxy.signer(settings.clone(), &variables).await, "far");
    assert_eq!(proxy.last("AssumeRole").uri, format!("{url}/"));
    assert_eq!(proxy.last("GetResource").header("proxy-authorization"), "Basic dXNlcjpwYXNz");
    assert_eq!(service.connections(), 0);

    let tunnelled = [KEYS[0], KEYS[1], ("AWS_ENDPOINT_URL", &url.replace("http", "https"))];
    proxy.refusal(Settings { max_retries: Some(0), insecure: true, ..settings.clone() }, &tunnelled).await;
    assert_eq!(proxy.last("").uri, format!("0.0.0.0:{}", service.port));

    service.signer(Settings { no_proxy: Some("0.0.0.0".into()), ..settings }, &variables).await;
    assert_eq!(service.last("GetResource").header("proxy-authorization"), "");
}

#[tokio::test]
async fn the_most_specific_endpoint_wins_and_schemas_follow_an_emulator() {
    let (general, sts, emulator) = (Mock::start().await, Mock::start().await, Mock::start().await);
    let endpoints = Endpoints { cloudcontrolapi: Some(emulator.url.clone()), ..Endpoints::default() };
    let variables = [KEYS[0], KEYS[1], ("AWS_ENDPOINT_URL_STS", &sts.url), ("AWS_ENDPOINT_URL_CLOUDCONTROL", &sts.url)];
    let session = general.connect(Settings { endpoints, ..Settings::default() }, &variables).await.unwrap();
    session.identity().await.unwrap();
    read(&session).await.unwrap();
    assert_eq!(session.describe_type(target()).await.unwrap(), "{}");
    assert_eq!((general.connections(), sts.calls("GetCallerIdentity").len()), (0, 1));
    assert_eq!((emulator.calls("GetResource").len(), emulator.calls("DescribeType").len()), (1, 1));
}

#[tokio::test]
async fn a_refused_connection_sent_nothing_and_a_dropped_one_may_have() {
    let (mock, socket) = (Mock::start().await, tokio::net::TcpSocket::new_v4().unwrap());
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let url = format!("http://{}", socket.local_addr().unwrap());
    let variables = [KEYS[0], KEYS[1], ("AWS_ENDPOINT_URL_CLOUDCONTROL", &url)];
    let session = mock.connect(Settings::default(), &variables).await.unwrap();
    assert_eq!(session.get(target(), &Identifier::new("id")).await.unwrap_err().kind, Kind::Unreachable);

    let listener = socket.listen(1).unwrap();
    let hang_up = async { listener.accept().await.unwrap().0.readable().await.unwrap() };
    let id = Identifier::new("id");
    assert_eq!(tokio::join!(session.get(target(), &id), hang_up).0.unwrap_err().kind, Kind::NoAnswer);
}
