//! What became of one SDK call: its log line, and its error in `lifecycle`'s terms.

use std::error::Error;
use std::fmt::Debug;
use std::future::Future;
use std::time::{Duration, Instant};

use aws_smithy_runtime_api::client::orchestrator::HttpResponse;
use aws_smithy_runtime_api::client::result::SdkError;
use aws_smithy_types::error::metadata::ProvideErrorMetadata;
use aws_types::request_id::RequestId;
use cfn_model::TypeName;
use lifecycle::{CloudError, Kind};

use crate::clock_skew::Skew;

/// The answer of an SDK call.
pub(crate) type Answer<T, E> = Result<T, SdkError<E, HttpResponse>>;

/// Makes a call, and once more if it was refused for its time, which the client has then corrected.
pub(crate) async fn observe<T, E, F>(
    operation: impl Debug,
    region: &str,
    type_name: Option<&TypeName>,
    call: impl Fn() -> F,
) -> Result<T, CloudError>
where
    T: RequestId,
    E: ProvideErrorMetadata + Error + 'static,
    F: Future<Output = Answer<T, E>>,
{
    let mut repeated = false;
    loop {
        let began = Instant::now();
        let answer = call().await;
        let skew = answer.as_ref().err().and_then(skew);
        match (logged(&operation, region, type_name, began, answer), skew) {
            (Err(_), Some(_)) if !repeated => repeated = true,
            (Err(error), Some(skew)) => {
                return Err(CloudError { message: format!("{} {}", error.message, skew.advice()), ..error });
            }
            (answer, _) => return answer,
        }
    }
}

/// The line holds no value, document or message of AWS's, since messages quote values.
fn logged<T: RequestId, E: ProvideErrorMetadata + Error + 'static>(
    operation: &dyn Debug,
    region: &str,
    type_name: Option<&TypeName>,
    began: Instant,
    answer: Answer<T, E>,
) -> Result<T, CloudError> {
    let (answer, failed_request) = match answer {
        Ok(output) => (Ok(output), None),
        Err(error) => (Err(classify(&error)), error.request_id().map(str::to_owned)),
    };
    tracing::debug!(
        ?operation,
        r#type = type_name.map(TypeName::as_str),
        region,
        duration_ms = began.elapsed().as_millis() as u64,
        outcome = answer.as_ref().map_or_else(|error| error.code.as_str(), |_| "ok"),
        request_id = answer.as_ref().map_or(failed_request.as_deref(), RequestId::request_id),
        "AWS call"
    );
    answer
}

fn skew<E: ProvideErrorMetadata>(error: &SdkError<E, HttpResponse>) -> Option<Skew> {
    let (skew, code) = (*error.raw_response()?.extension::<Skew>()?, error.code()?);
    skew.explains(code).then_some(skew)
}

fn classify<E: ProvideErrorMetadata + Error + 'static>(error: &SdkError<E, HttpResponse>) -> CloudError {
    // The transport and the credentials have already said what went wrong.
    if let Some(ours) = our_cause(error) {
        return ours;
    }
    let Some(response) = error.raw_response() else { return CloudError::new(Kind::Other, causes(error)) };
    let status = response.status().as_u16();
    let mut classified = match error.code() {
        Some(code) => CloudError::from_aws(code, error.message().unwrap_or_default()),
        None => CloudError::from_aws(
            &format!("HTTP{status}"),
            "The answer is not one of AWS's. Check the endpoints and the proxy.",
        ),
    };
    classified.kind = match (status, classified.kind) {
        (429, _) | (_, Kind::Throttled) => Kind::Throttled,
        (200..300, _) => Kind::NoAnswer,
        (501, kind) => kind,
        // A handler that crashes does so every time.
        (408 | 500.., _) if !classified.code.starts_with("Handler") => Kind::Unavailable,
        // "Gone" drops a resource from state, so a gateway's own "NotFound" must not pass for it.
        (_, Kind::NotFound) if !classified.code.starts_with("ResourceNotFound") => Kind::Other,
        (_, kind) => kind,
    };
    if let Some(region) = response.headers().get("x-amz-bucket-region").filter(|_| status == 301) {
        classified.message = format!("The bucket is in {region}.");
    }
    let retry_after = response.headers().get("retry-after").and_then(|seconds| seconds.parse().ok());
    CloudError { retry_after: retry_after.map(Duration::from_secs), ..classified }
}

/// The error of our own that a library has wrapped, if there is one.
pub(crate) fn our_cause(error: &(dyn Error + 'static)) -> Option<CloudError> {
    chain(error).find_map(|cause| cause.downcast_ref::<CloudError>()).cloned()
}

fn chain<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    std::iter::successors(Some(error), |error| (*error).source())
}

/// An error and its causes on one line.
pub(crate) fn causes(error: &(dyn Error + 'static)) -> String {
    let mut texts: Vec<_> = chain(error).map(ToString::to_string).collect();
    texts.dedup();
    texts.join(": ")
}
