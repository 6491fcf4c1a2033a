//! What happens to a call before and after the service sees it: throttling and logging.

use std::collections::HashMap;
use std::time::Duration;

use serde_json::Value;

use crate::ApiError;

/// How a server treats calls.
#[derive(Clone, Copy, Debug, Default)]
pub struct Traffic {
    /// How long each call takes.
    pub latency: Duration,
    /// The calls a second that each operation allows in each region, with bursts of one second's worth.
    pub rate: Option<f64>,
    /// Whether to keep every call for [`crate::Server::log`].
    pub logged: bool,
}

impl Traffic {
    /// No delay, no limit, and a log: what most tests want.
    pub const LOGGED: Self = Self { latency: Duration::ZERO, rate: None, logged: true };
}

/// A call that a server received.
#[derive(Clone, Debug)]
pub struct Call {
    /// Its name, such as `CreateResource` or `GetCallerIdentity`.
    pub operation: String,
    /// Its arguments, as an object. Those of S3's calls are `Bucket`, `Key`, `VersionId` and `Headers`.
    pub body: Value,
    /// The service that it was signed for.
    pub service: String,
    /// The region that it was signed for.
    pub region: String,
    /// The access key that it was signed with.
    pub access_key: String,
    /// Its `User-Agent` header.
    pub user_agent: String,
    /// When it came, since the Unix epoch.
    pub time: Duration,
    /// The code of the error that it got, if any.
    pub error: Option<String>,
}

impl Call {
    /// An argument that is JSON text, parsed.
    pub fn document(&self, name: &str) -> Option<Value> {
        serde_json::from_str(self.optional(name)?).ok()
    }

    pub(super) fn optional(&self, name: &str) -> Option<&str> {
        self.body[name].as_str()
    }

    pub(super) fn required(&self, name: &str) -> Result<&str, ApiError> {
        self.optional(name).ok_or_else(|| ApiError::invalid(format!("The request lacks the string '{name}'")))
    }
}

pub(super) struct Gate {
    pub(super) traffic: Traffic,
    pub(super) log: Vec<Call>,
    /// For each region and operation, the calls still allowed and when that was worked out.
    buckets: HashMap<(String, String), (f64, Duration)>,
}

impl Gate {
    pub(super) fn new(traffic: Traffic) -> Self {
        Self { traffic, log: Vec::new(), buckets: HashMap::new() }
    }

    pub(super) fn admit(&mut self, call: &Call) -> Result<(), ApiError> {
        let Some(rate) = self.traffic.rate else { return Ok(()) };
        let burst = rate.max(1.0);
        let key = (call.region.clone(), call.operation.clone());
        let (allowed, since) = self.buckets.entry(key).or_insert((burst, call.time));
        *allowed = burst.min(*allowed + call.time.saturating_sub(*since).as_secs_f64() * rate);
        *since = call.time;
        if *allowed < 1.0 {
            return Err(ApiError::throttled());
        }
        *allowed -= 1.0;
        Ok(())
    }

    pub(super) fn record(&mut self, call: Call) {
        if self.traffic.logged {
            self.log.push(call);
        }
    }
}
