//! Where S3's calls go. What they do is tested against the sandbox.

use cloud_control::Settings;
use standalone::object::{Location, Store};

use crate::mock::{KEYS, Mock};

#[tokio::test]
async fn an_endpoint_takes_a_bucket_in_its_path_and_an_access_point_in_its_host_name() {
    let proxy = Mock::start().await;
    let settings = Settings { http_proxy: Some(proxy.url.clone().into()), max_retries: Some(0), ..Settings::default() };
    let host = format!("link.localhost:{}", proxy.port);
    let endpoint = format!("http://{host}");
    let variables = [&KEYS[..], &[("AWS_ENDPOINT_URL_S3", &*endpoint)]].concat();
    let session = proxy.connect(settings, &variables).await.unwrap();
    let places =
        [("site", "", "/site/a"), ("arn:aws:s3:us-east-1:123456789012:accesspoint/door", "door-123456789012.", "/a")];
    for (bucket, subdomain, path) in places {
        proxy.answer(path, 200, "");
        let at = Location { region: "us-east-1".into(), bucket: bucket.into(), key: "a".into() };
        session.put_acl(&at, "private").await.unwrap();
        assert_eq!(proxy.last(path).uri, format!("http://{subdomain}{host}{path}?acl"));
    }
}
