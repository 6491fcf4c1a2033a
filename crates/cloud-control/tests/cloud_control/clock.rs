//! A machine whose clock differs from AWS's.

use cloud_control::Settings;
use lifecycle::Kind;
use serde_json::json;

use crate::mock::{KEYS, Mock, read};
use crate::signing_in::assuming;

#[tokio::test]
async fn each_service_is_signed_for_in_its_own_time() {
    for minutes in [20, -180] {
        let mock = Mock::start().await;
        mock.set_clock(minutes);
        let session = mock.connect(Settings { max_retries: Some(0), ..assuming(&["deploy"]) }, &KEYS).await.unwrap();
        session.identity().await.unwrap();
        read(&session).await.unwrap();
        read(&session).await.unwrap();
        assert_eq!(mock.calls("GetResource").len(), 3, "only the first read is refused");

        mock.set_clock(0);
        read(&session).await.unwrap();
    }
}

#[tokio::test]
async fn a_refusal_is_repeated_only_when_the_time_was_wrong() {
    for code in ["AccessDeniedException", "AuthFailure", "RequestTimeTooSkewed", "SignatureDoesNotMatch"] {
        for (minutes, repeated) in [(3, false), (20, true)] {
            let mock = Mock::start().await;
            mock.set_clock(minutes);
            mock.answer("GetResource", 400, json!({"__type": code}));
            let session = mock.connect(Settings::default(), &KEYS).await.unwrap();
            assert_eq!(read(&session).await.is_ok(), repeated, "{code} at {minutes}");
        }
    }
}

#[tokio::test]
async fn without_correction_the_clock_is_named() {
    let mock = Mock::start().await;
    mock.set_clock(20);
    let variables = [KEYS[0], KEYS[1], ("AWS_DISABLE_CLOCK_SKEW_CORRECTION", "true")];
    let failure = read(&mock.connect(Settings::default(), &variables).await.unwrap()).await.unwrap_err();
    assert!(failure.kind == Kind::Credentials && failure.message.contains("20 minutes from AWS's"), "{failure}");
}
