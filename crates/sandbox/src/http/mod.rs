//! Serves a [`Service`] on loopback, in the protocols of the AWS SDKs. Signatures are read, never checked.

mod cloud_control;
mod query;
mod s3;
mod traffic;
mod zones;

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use bytes::Bytes;
use http::header::{AUTHORIZATION, CONTENT_TYPE, USER_AGENT};
use http::{HeaderMap, HeaderValue, Request, Response, StatusCode};
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::Incoming;
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use self::traffic::Gate;
pub use self::traffic::{Call, Traffic};
use crate::{ApiError, Context, REGION, Service};

/// Room for the largest document with every character escaped.
const MAX_BODY: usize = 4 << 20;
/// How often a write that is [`ApiError::NOT_YET`] is tried again.
const RECONSIDER: Duration = Duration::from_millis(100);

struct Shared {
    service: Mutex<Service>,
    gate: Mutex<Gate>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A running server, on a thread of its own. Dropping it stops it.
pub struct Server {
    url: String,
    shared: Arc<Shared>,
    runtime: Option<Runtime>,
}

impl Server {
    /// Listens on a free loopback port.
    pub fn start(service: Service, traffic: Traffic) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        let url = format!("http://{}", listener.local_addr()?);
        let shared = Arc::new(Shared { service: Mutex::new(service), gate: Mutex::new(Gate::new(traffic)) });
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let listener = {
            let _inside = runtime.enter();
            tokio::net::TcpListener::from_std(listener)?
        };
        runtime.spawn(accept(listener, Arc::clone(&shared)));
        Ok(Self { url, shared, runtime: Some(runtime) })
    }

    /// The endpoint, such as `http://127.0.0.1:41234`.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The service. No call is answered while the guard is held.
    pub fn service(&self) -> MutexGuard<'_, Service> {
        lock(&self.shared.service)
    }

    /// Changes the latency, the rate limit and the logging.
    pub fn set_traffic(&self, traffic: Traffic) {
        lock(&self.shared.gate).traffic = traffic;
    }

    /// The logged calls, oldest first.
    pub fn log(&self) -> Vec<Call> {
        lock(&self.shared.gate).log.clone()
    }

    /// The logged calls of one operation, such as `GetResource`.
    pub fn calls(&self, operation: &str) -> Vec<Call> {
        self.log().into_iter().filter(|call| call.operation == operation).collect()
    }

    /// The logged creates, updates and deletes, of resources and of objects.
    pub fn writes(&self) -> Vec<Call> {
        let writes = [
            "CreateResource",
            "UpdateResource",
            "DeleteResource",
            "PutObject",
            "PutObjectTagging",
            "PutObjectAcl",
            "DeleteObject",
        ];
        self.log().into_iter().filter(|call| writes.contains(&call.operation.as_str())).collect()
    }

    /// The properties that each logged create sent.
    pub fn desired_states(&self) -> Vec<Value> {
        self.calls("CreateResource").iter().filter_map(|call| call.document("DesiredState")).collect()
    }

    /// The patch that each logged update sent.
    pub fn patches(&self) -> Vec<Value> {
        self.calls("UpdateResource").iter().filter_map(|call| call.document("PatchDocument")).collect()
    }

    /// Forgets the calls so far.
    pub fn clear_log(&self) {
        lock(&self.shared.gate).log.clear();
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // A plain drop would panic if the owner is itself asynchronous.
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

async fn accept(listener: tokio::net::TcpListener, shared: Arc<Shared>) {
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // Out of file descriptors, most likely: some will be back soon.
            tokio::time::sleep(Duration::from_millis(10)).await;
            continue;
        };
        let shared = Arc::clone(&shared);
        tokio::spawn(async move {
            stream.set_nodelay(true).ok();
            let service = hyper::service::service_fn(|request| respond(request, &shared));
            // A client that hangs up is no news.
            hyper::server::conn::http1::Builder::new().serve_connection(TokioIo::new(stream), service).await.ok();
        });
    }
}

/// An error closes the connection with no answer.
async fn respond(request: Request<Incoming>, shared: &Shared) -> Result<Response<Full<Bytes>>, ApiError> {
    if describe(request.headers(), b"").service == s3::SIGNING_NAME {
        return s3::respond(request, shared).await;
    }
    let (head, body) = request.into_parts();
    let body = collect(body).await;
    delay(shared).await;
    let target = header(&head.headers, "x-amz-target");
    let is_json = !target.is_empty() || header(&head.headers, CONTENT_TYPE.as_str()).contains("json");
    let call = describe(&head.headers, body.as_deref().unwrap_or_default());
    let signed_for = call.service.clone();
    let answer = match body {
        Ok(_) => answer(shared, target, call).await,
        Err(error) => Err(error),
    };
    let (status, text) = match answer {
        Ok(text) => (200, text),
        Err(error) if error.code == ApiError::LOST => return Err(error),
        Err(error) if is_json => (error.status, json!({ "__type": error.code, "Message": error.message }).to_string()),
        Err(error) => (error.status, query::error(&signed_for, &error)),
    };
    let mut response = Response::new(Full::from(text));
    *response.status_mut() = StatusCode::from_u16(status).unwrap_or(StatusCode::BAD_REQUEST);
    let content_type = if is_json { "application/x-amz-json-1.0" } else { "text/xml" };
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    Ok(response)
}

async fn collect(body: Incoming) -> Result<Bytes, ApiError> {
    let too_large = |_| ApiError::invalid(format!("A request holds at most {MAX_BODY} bytes")).with_status(413);
    Limited::new(body, MAX_BODY).collect().await.map(|body| body.to_bytes()).map_err(too_large)
}

async fn delay(shared: &Shared) {
    let latency = lock(&shared.gate).traffic.latency;
    if !latency.is_zero() {
        tokio::time::sleep(latency).await;
    }
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> &'a str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

fn describe(headers: &HeaderMap, body: &[u8]) -> Call {
    let (operation, body) = match header(headers, "x-amz-target").rsplit_once('.') {
        Some((_, operation)) => (operation.to_owned(), serde_json::from_slice(body).unwrap_or_default()),
        None => {
            let fields: Value = form_urlencoded::parse(body).collect();
            (fields["Action"].as_str().unwrap_or_default().to_owned(), fields)
        }
    };
    // `Credential=KEY/DATE/REGION/SERVICE/aws4_request`
    let scope = header(headers, AUTHORIZATION.as_str()).split_once("Credential=").map_or("", |(_, scope)| scope);
    let part = |at| scope.split('/').nth(at).map(str::to_owned);
    Call {
        operation,
        body,
        service: part(3).unwrap_or_default(),
        region: part(2).unwrap_or_else(|| REGION.to_owned()),
        access_key: part(0).unwrap_or_default(),
        user_agent: header(headers, USER_AGENT.as_str()).to_owned(),
        time: now(),
        error: None,
    }
}

async fn answer(shared: &Shared, target: &str, call: Call) -> Result<String, ApiError> {
    let attempt = |now| {
        let (service, context) = (&mut lock(&shared.service), Context { region: &call.region, now });
        let answer = match target.starts_with("CloudApiService.") {
            true => cloud_control::answer(service, context, &call).map(|answer| answer.map(|it| it.to_string())),
            false => query::answer(service, &call),
        };
        answer.unwrap_or_else(|| Err(unserved(&call)))
    };
    let admitted = lock(&shared.gate).admit(&call);
    let mut answer = admitted.and_then(|()| attempt(call.time));
    while answer.as_ref().is_err_and(|error| error.code == ApiError::NOT_YET) {
        tokio::time::sleep(RECONSIDER).await;
        answer = attempt(now());
    }
    lock(&shared.gate).record(Call { error: answer.as_ref().err().map(|error| error.code.clone()), ..call });
    answer
}

/// The time since the Unix epoch, by which a [`Server`] goes.
pub fn now() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

fn unserved(call: &Call) -> ApiError {
    let message = format!(
        "The awscc sandbox serves Cloud Control and S3's objects, and not this call ({}). Give other AWS clients an \
         emulator with `terraform-provider-awscc sandbox --emulator URL`.",
        format!("{} {}", call.service, call.operation).trim()
    );
    ApiError::new("NotServedBySandbox", message)
}
