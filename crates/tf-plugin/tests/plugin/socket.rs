//! Who is served, where, and for how long.

use crate::client::{Credentials, Launched};
use crate::notes::Notes;

async fn is_served(launched: &Launched, credentials: Option<&Credentials>) -> bool {
    // In TLS 1.3 a client learns of its refusal only when it reads.
    let Ok(client) = launched.connect(credentials).await else { return false };
    client.exchange("GetMetadata", &[]).await.is_ok()
}

#[tokio::test]
async fn only_the_launching_cli_is_served_on_either_kind_of_socket() {
    let folder = tempfile::tempdir().unwrap();
    let too_long_for_a_socket = folder.path().join("x".repeat(120));
    std::fs::create_dir(&too_long_for_a_socket).unwrap();
    let usual = if cfg!(unix) { "unix" } else { "tcp" };
    for (folder, network) in [(folder.path(), usual), (&too_long_for_a_socket, "tcp")] {
        let launched = Launched::new(Notes::default(), folder).await;
        assert_eq!(launched.handshake[..3], ["1", "6", network]);
        let without_the_key =
            Credentials { certificate: launched.credentials.certificate.clone(), ..Credentials::generate() };
        assert!(!is_served(&launched, None).await);
        assert!(!is_served(&launched, Some(&Credentials::generate())).await);
        assert!(!is_served(&launched, Some(&without_the_key)).await);
        assert!(is_served(&launched, Some(&launched.credentials)).await);
    }
}

#[tokio::test]
async fn a_shutdown_ends_the_server_and_removes_its_socket() {
    let folder = tempfile::tempdir().unwrap();
    let launched = Launched::new(Notes::default(), folder.path()).await;
    let client = launched.connect(Some(&launched.credentials)).await.unwrap();
    let _answer = client.open("plugin.GRPCController/Shutdown", &[]).await.unwrap();
    launched.server.await.unwrap();
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[tokio::test]
async fn the_server_ends_when_the_cli_goes_away() {
    let (launched, client) = Launched::with_client(Notes::default()).await;
    let stdio = client.open("plugin.GRPCStdio/StreamStdio", &[]).await.unwrap();
    client.exchange("GetMetadata", &[]).await.unwrap();
    assert!(!launched.server.is_finished());
    drop((stdio, client));
    launched.server.await.unwrap();
}
