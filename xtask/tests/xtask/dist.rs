//! What `dist` writes, as registries and the CLIs read it. `init` never runs a provider, so any file serves as one.

use std::fs;

use sha2::{Digest, Sha256};
use testbed::{Outcome, Workspace};
use tf_core::package::{executable_name, host_platform};

use crate::XTASK;

fn dist(tf: &Workspace, version: &str, platform: &str) {
    tf.write_file("program", format!("{version} for {platform}"));
    let options = ["--binary", "program", "--out", "dist", "--version", version, "--platform", platform];
    Outcome::of(tf.command(XTASK).arg("dist").args(options)).ok();
}

/// Packs two versions for this platform and one for another, and installs the newest through `method`.
fn check_installs(mut tf: Workspace, method: &str) {
    let platform = host_platform();
    dist(&tf, "1.96.0", &platform);
    dist(&tf, "1.96.0", "plan9_arm");
    dist(&tf, "1.3.0", &platform);
    tf.write_file("cli.tfrc", format!("provider_installation {{\n{method}\n}}\n"));
    tf.set_env("TF_CLI_CONFIG_FILE", tf.directory().join("cli.tfrc"));
    tf.write("");
    tf.ok(&["init"]);
    let package = format!(".terraform/providers/{}/hashicorp/awscc/1.96.0/{platform}", tf.cli.registry());
    let program = tf.read_file(&format!("{package}/{}", executable_name("awscc", "1.96.0", &platform)));
    assert_eq!(program, format!("1.96.0 for {platform}"));
}

#[test]
fn the_checksums_cover_every_platform_and_the_manifest() {
    let tf = Workspace::empty(XTASK);
    dist(&tf, "1.0.0", "windows_arm64");
    dist(&tf, "1.0.0", "linux_amd64");
    let expected = ["linux_amd64.zip", "windows_arm64.zip", "manifest.json"].map(|end| {
        let name = format!("terraform-provider-awscc_1.0.0_{end}");
        let digest = Sha256::digest(fs::read(tf.directory().join("dist").join(&name)).unwrap());
        format!("{}  {name}\n", digest.iter().map(|byte| format!("{byte:02x}")).collect::<String>())
    });
    assert_eq!(tf.read_file("dist/terraform-provider-awscc_1.0.0_SHA256SUMS"), expected.concat());

    let windows = fs::File::open(tf.directory().join("dist/terraform-provider-awscc_1.0.0_windows_arm64.zip")).unwrap();
    assert!(zip::ZipArchive::new(windows).unwrap().by_name("terraform-provider-awscc_v1.0.0.exe").is_ok());
}

#[test]
fn the_cli_installs_from_it_as_a_filesystem_mirror() {
    check_installs(Workspace::empty(XTASK), r#"filesystem_mirror { path = "dist/mirror" }"#);
}

/// Only on Linux can a variable make the CLI trust a certificate.
#[cfg(target_os = "linux")]
#[test]
fn the_cli_installs_from_it_as_a_network_mirror() {
    use std::io::{self, BufRead, BufReader, Write};
    use std::net::TcpListener;
    use std::sync::Arc;

    let own = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let key = rustls::pki_types::PrivatePkcs8KeyDer::from(own.signing_key.serialize_der());
    let tls = rustls::ServerConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth();
    let tls = Arc::new(tls.with_single_cert(vec![own.cert.der().clone()], key.into()).unwrap());
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let method = format!(r#"network_mirror {{ url = "https://{}/" }}"#, listener.local_addr().unwrap());

    let mut tf = Workspace::empty(XTASK);
    tf.write_file("authority.pem", own.cert.pem());
    tf.set_env("SSL_CERT_FILE", tf.directory().join("authority.pem"));
    let mirror = tf.directory().join("dist/mirror");
    let serve = move |socket| -> io::Result<()> {
        let mut stream = rustls::StreamOwned::new(rustls::ServerConnection::new(tls.clone()).unwrap(), socket);
        let head: Vec<_> =
            BufReader::new(&mut stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let body = fs::read(mirror.join(&head[0].split(' ').nth(1).unwrap()[1..]))?;
        let fields = format!("Connection: close\r\nContent-Type: application/json\r\nContent-Length: {}", body.len());
        stream.write_all(&[format!("HTTP/1.1 200 OK\r\n{fields}\r\n\r\n").into_bytes(), body].concat())
    };
    std::thread::spawn(move || listener.incoming().try_for_each(|socket| serve(socket?)));
    check_installs(tf, &method);
}
