//! A loopback server that answers as Cloud Control, the sign-in and the metadata services do, and notes each request.

use std::collections::{HashMap, VecDeque};
use std::convert::Infallible;
use std::sync::{Arc, LazyLock, Mutex};

use bytes::Bytes;
use cfn_model::{Identifier, TypeName};
use cloud_control::{Environment, Session, Settings, SettingsError};
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper_util::rt::TokioIo;
use jiff::{SignedDuration, Timestamp};
use lifecycle::{CancellationToken, Failure, Lifecycle, Resource, Target};
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;
use tokio_rustls::TlsAcceptor;

static THING: LazyLock<TypeName> = LazyLock::new(|| TypeName::parse("Test::Some::Thing").unwrap());

pub fn target() -> Target<'static> {
    Target { region: "us-east-1", type_name: &THING }
}

pub const KEYS: [(&str, &str); 2] = [("AWS_ACCESS_KEY_ID", "environment"), ("AWS_SECRET_ACCESS_KEY", "s")];

/// In place of a status: the request gets no answer.
pub const SILENCE: u16 = 0;

#[derive(Clone, Debug)]
pub struct Call {
    /// The operation's name, or else the path.
    pub operation: String,
    pub body: Value,
    pub uri: String,
    headers: http::HeaderMap,
}

impl Call {
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    /// The access key and the region of the signature.
    pub fn signer(&self) -> (&str, &str) {
        let mut scope = self.header("authorization").split("Credential=").nth(1).unwrap_or_default().split('/');
        (scope.next().unwrap(), scope.nth(1).unwrap_or_default())
    }
}

#[derive(Default)]
struct Script {
    calls: Vec<Call>,
    answers: HashMap<String, VecDeque<(u16, String)>>,
    connections: usize,
    clock_ahead: SignedDuration,
}

#[derive(Clone)]
pub struct Mock {
    pub url: String,
    pub port: u16,
    script: Arc<Mutex<Script>>,
}

impl Mock {
    pub async fn start() -> Self {
        Self::start_with(None).await
    }

    pub async fn start_with(tls: Option<TlsAcceptor>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        let url = format!("{}://127.0.0.1:{port}", if tls.is_some() { "https" } else { "http" });
        let mock = Self { url, port, script: Arc::default() };
        let server = mock.clone();
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                server.script.lock().unwrap().connections += 1;
                match &tls {
                    Some(tls) => tls.accept(stream).await.map_or((), |stream| server.serve(stream)),
                    None => server.serve(stream),
                }
            }
        });
        mock
    }

    /// Queues one answer for an operation, ahead of its usual one.
    pub fn answer(&self, operation: &str, status: u16, body: impl ToString) {
        let mut script = self.script.lock().unwrap();
        script.answers.entry(operation.to_owned()).or_default().push_back((status, body.to_string()));
    }

    /// Sets the services' clock this far ahead of the machine's.
    pub fn set_clock(&self, minutes: i64) {
        self.script.lock().unwrap().clock_ahead = SignedDuration::from_mins(minutes);
    }

    pub fn calls(&self, operation: &str) -> Vec<Call> {
        self.script.lock().unwrap().calls.iter().filter(|call| call.operation == operation).cloned().collect()
    }

    pub fn last(&self, operation: &str) -> Call {
        self.calls(operation).pop().unwrap_or_else(|| panic!("no call of {operation}"))
    }

    pub fn connections(&self) -> usize {
        self.script.lock().unwrap().connections
    }

    /// Variables that send every call here, even one that ignores its endpoint, and then `more`.
    pub fn variables<'a>(&'a self, more: &[(&'a str, &'a str)]) -> Vec<(&'a str, &'a str)> {
        let ours = [
            ("AWS_ENDPOINT_URL", self.url.as_str()),
            ("AWS_EC2_METADATA_DISABLED", "true"),
            ("AWS_REGION", "us-east-1"),
            ("HTTPS_PROXY", &self.url),
        ];
        ours.iter().chain(more).copied().collect()
    }

    pub async fn connect(&self, settings: Settings, more: &[(&str, &str)]) -> Result<Arc<Session>, SettingsError> {
        Session::connect_in(settings, Environment::from_iter(self.variables(more))).await.map(Arc::new)
    }

    /// The access key with which a session signs a read.
    pub async fn signer(&self, settings: Settings, more: &[(&str, &str)]) -> String {
        read(&self.connect(settings, more).await.unwrap()).await.unwrap();
        self.last("GetResource").signer().0.to_owned()
    }

    /// Why a session cannot sign in.
    pub async fn refusal(&self, settings: Settings, more: &[(&str, &str)]) -> String {
        match self.connect(settings, more).await {
            Ok(session) => session.identity().await.unwrap_err().message,
            Err(error) => error.to_string(),
        }
    }

    fn serve(&self, stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static) {
        let mock = self.clone();
        let service = hyper::service::service_fn(move |request| mock.clone().respond(request));
        tokio::spawn(hyper::server::conn::http1::Builder::new().serve_connection(TokioIo::new(stream), service));
    }

    async fn respond(self, request: http::Request<Incoming>) -> Result<http::Response<Full<Bytes>>, Infallible> {
        let (head, body) = request.into_parts();
        let bytes = body.collect().await.unwrap().to_bytes();
        let body: Value = serde_json::from_slice(&bytes).unwrap_or_else(|_| form_urlencoded::parse(&bytes).collect());
        let target = head.headers.get("x-amz-target").and_then(|target| target.to_str().unwrap().rsplit('.').next());
        let operation = target.or(body["Action"].as_str()).unwrap_or(head.uri.path()).to_owned();
        let call = Call { operation, body, uri: head.uri.to_string(), headers: head.headers };
        let (status, text, now) = {
            let mut script = self.script.lock().unwrap();
            let now = Timestamp::now() + script.clock_ahead;
            let queued = script.answers.get_mut(&call.operation).and_then(VecDeque::pop_front);
            let answer = queued.or_else(|| misdated(&call, now)).or_else(|| Some((200, usual(&call)?)));
            script.calls.push(call);
            let (status, text) = answer.unwrap_or((404, String::new()));
            (status, text, now)
        };
        if status == SILENCE {
            std::future::pending::<()>().await;
        }
        let response = http::Response::builder().status(status).header("x-amzn-requestid", "request-id");
        Ok(response.header("date", now.strftime("%a, %d %b %Y %T GMT").to_string()).body(text.into()).unwrap())
    }
}

pub async fn read(session: &Arc<Session>) -> Result<Option<Resource>, Failure> {
    Lifecycle::new(session.clone()).read(target(), &Identifier::new("id"), &CancellationToken::new()).await
}

pub fn xml(operation: &str, result: &str) -> String {
    format!("<{operation}Response><{operation}Result>{result}</{operation}Result></{operation}Response>")
}

pub fn granted(operation: &str, key: &str, expiry: &str) -> String {
    let keys =
        format!("<AccessKeyId>{key}</AccessKeyId><SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken>");
    xml(operation, &format!("<Credentials>{keys}<Expiration>{expiry}</Expiration></Credentials>"))
}

pub fn sts_error(code: &str) -> String {
    format!("<ErrorResponse><Error><Code>{code}</Code></Error></ErrorResponse>")
}

pub fn role(name: &str) -> String {
    format!("arn:aws:iam::123456789012:role/{name}")
}

/// The refusal of a signature that is over five minutes from `now`.
fn misdated(call: &Call, now: Timestamp) -> Option<(u16, String)> {
    let signed: Timestamp = call.header("x-amz-date").parse().ok()?;
    (now.duration_since(signed).abs().as_secs() > 300).then(|| match call.header("x-amz-target") {
        "" => (403, sts_error("SignatureDoesNotMatch")),
        _ => (400, json!({"__type": "InvalidSignatureException"}).to_string()),
    })
}

fn usual(call: &Call) -> Option<String> {
    let machine =
        |key| json!({"AccessKeyId": key, "SecretAccessKey": "s", "Token": "t", "Expiration": "2100-01-01T00:00:00Z"});
    Some(match call.operation.as_str() {
        name @ "GetCallerIdentity" => {
            xml(name, "<Arn>arn:aws-us-gov:iam::123456789012:user/u</Arn><Account>123456789012</Account>")
        }
        name @ ("AssumeRole" | "AssumeRoleWithWebIdentity") => {
            granted(name, call.body["RoleArn"].as_str()?.rsplit('/').next()?, "2100-01-01T00:00:00Z")
        }
        name @ "DescribeType" => xml(name, "<Schema>{}</Schema>"),
        "GetResource" => json!({"ResourceDescription": {"Identifier": "id", "Properties": "{\"Size\":1}"}}).to_string(),
        "CreateResource" | "UpdateResource" | "DeleteResource" => progress("IN_PROGRESS").to_string(),
        "GetResourceRequestStatus" => progress("SUCCESS").to_string(),
        "/portal/federation/credentials" => {
            let keys = json!({"accessKeyId": "sso", "secretAccessKey": "s", "expiration": 4_102_444_800_000_u64});
            json!({"roleCredentials": keys}).to_string()
        }
        "/token" => json!({"accessToken": "refreshed", "expiresIn": 3600}).to_string(),
        "/v1/token" => {
            let keys = json!({"accessKeyId": "login", "secretAccessKey": "s", "sessionToken": "t"});
            json!({"accessToken": keys, "tokenType": "aws_sigv4", "expiresIn": 900, "refreshToken": "second"})
                .to_string()
        }
        "/container" => machine("container").to_string(),
        "/latest/api/token" => "token".to_owned(),
        "/latest/meta-data/placement/region" => "eu-north-1".to_owned(),
        "/latest/meta-data/iam/security-credentials/" => "profile".to_owned(),
        "/latest/meta-data/iam/security-credentials/profile" => machine("instance").to_string(),
        _ => return None,
    })
}

pub fn progress(status: &str) -> Value {
    json!({"ProgressEvent": {"RequestToken": "request", "OperationStatus": status, "Identifier": "id"}})
}
