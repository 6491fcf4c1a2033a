//! Routes each method to its handler.

mod configuration;
mod functions;
mod queries;
mod resources;
mod values;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use futures_util::stream::{self, StreamExt};
use hyper::body::Incoming;
use prost::Message;
use tf_core::Diagnostic;
use tf_proto::messages as wire;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use crate::grpc::{self, Refusal, Response};
use crate::{Diagnostics, Encoded, Provider, panics};

/// Answers one request. It cancels `finished` when the CLI has no more use for the process.
pub(crate) async fn route(
    provider: Arc<dyn Provider>,
    finished: CancellationToken,
    request: http::Request<Incoming>,
) -> Response {
    static CALLS: AtomicU64 = AtomicU64::new(0);
    let (head, body) = request.into_parts();
    match head.uri.path().rsplit_once('/') {
        Some(("/tfplugin6.Provider", method)) => {
            let call = CALLS.fetch_add(1, Ordering::Relaxed);
            let span = tracing::error_span!("call", tf_rpc = method, tf_req_id = call, tf_type = tracing::field::Empty);
            dispatch(provider, method, body).instrument(span).await.unwrap_or_else(Refusal::response)
        }
        Some(("/plugin.GRPCController", "Shutdown")) => {
            finished.cancel();
            grpc::send(&())
        }
        // The CLI holds this stream for as long as it lives, so its end says that the CLI has died. An open stream
        // also stops the CLI from closing the connection as idle. Logs go to the error stream, and nothing goes here.
        Some(("/plugin.GRPCStdio", "StreamStdio")) => {
            let guard = finished.drop_guard();
            grpc::send_stream(stream::pending::<()>().inspect(move |()| _ = &guard))
        }
        _ => Refusal::Unimplemented.response(),
    }
}

async fn dispatch(owned: Arc<dyn Provider>, method: &str, body: Incoming) -> Result<Response, Refusal> {
    tracing::trace!("received a call");
    let provider = &*owned;
    match method {
        "GetMetadata" => encoded::<wire::MetadataResponse>(body, || provider.metadata()).await,
        "GetProviderSchema" => encoded::<wire::SchemaResponse>(body, || provider.schema()).await,
        "GetResourceIdentitySchemas" => {
            encoded::<wire::IdentitySchemasResponse>(body, || provider.identity_schemas()).await
        }
        "GetFunctions" => unary(provider, body, functions::signatures).await,
        "CallFunction" => unary(provider, body, functions::call).await,
        "ValidateProviderConfig" => unary(provider, body, configuration::validate_provider).await,
        "ValidateResourceConfig" => unary(provider, body, configuration::validate_resource).await,
        "ValidateDataResourceConfig" => unary(provider, body, configuration::validate_data_source).await,
        "ValidateListResourceConfig" => unary(provider, body, configuration::validate_list).await,
        "ConfigureProvider" => unary(provider, body, configuration::configure).await,
        "UpgradeResourceState" => unary(provider, body, resources::upgrade_state).await,
        "UpgradeResourceIdentity" => unary(provider, body, resources::upgrade_identity).await,
        "ReadResource" => unary(provider, body, resources::read).await,
        "PlanResourceChange" => unary(provider, body, resources::plan).await,
        "ApplyResourceChange" => {
            // A task of its own outlives a cancelled call, so that no change is dropped half-way.
            let apply = async move { unary(&*owned, body, resources::apply).await };
            tokio::spawn(apply.in_current_span()).await.unwrap_or(Err(Refusal::Malformed))
        }
        "ImportResourceState" => unary(provider, body, resources::import).await,
        "MoveResourceState" => unary(provider, body, resources::move_state).await,
        "ReadDataSource" => unary(provider, body, queries::read_data_source).await,
        "ListResource" => Ok(grpc::send_stream(queries::list(owned, grpc::receive(body).await?))),
        "StopProvider" => {
            grpc::receive::<()>(body).await?;
            provider.stop();
            Ok(grpc::send(&()))
        }
        _ => Err(Refusal::Unimplemented),
    }
}

async fn unary<'a, Request, Reply, Call>(
    provider: &'a dyn Provider,
    body: Incoming,
    handler: impl FnOnce(&'a dyn Provider, Request) -> Call,
) -> Result<Response, Refusal>
where
    Request: Message + Default,
    Reply: Failable,
    Call: Future<Output = Result<Reply, Diagnostics>>,
{
    let reply = panics::contain(handler(provider, grpc::receive(body).await?)).await;
    Ok(grpc::send(&reply.unwrap_or_else(Reply::failed)))
}

async fn encoded<Reply: Failable>(
    body: Incoming,
    handler: impl FnOnce() -> Result<Encoded, Diagnostics>,
) -> Result<Response, Refusal> {
    grpc::receive::<()>(body).await?;
    let reply = panics::contain(async { handler() }).await;
    Ok(reply.map_or_else(|diagnostics| grpc::send(&Reply::failed(diagnostics)), grpc::send_encoded))
}

/// A response that can say why there is no result.
trait Failable: Message {
    fn failed(diagnostics: Diagnostics) -> Self;
}

macro_rules! failable {
    ($($response:ident),*) => {$(
        impl Failable for wire::$response {
            #[allow(clippy::needless_update)]
            fn failed(diagnostics: Diagnostics) -> Self {
                Self { diagnostics: values::all(diagnostics), ..Self::default() }
            }
        }
    )*};
}

failable!(MetadataResponse, SchemaResponse, IdentitySchemasResponse, FunctionsResponse, ValidateProviderResponse);
failable!(DiagnosticsResponse, ValueResponse, UpgradeIdentityResponse, ReadResponse, PlanResponse, ApplyResponse);
failable!(ImportResponse, MoveResponse, ReadDataSourceResponse, ListEvent);

impl Failable for wire::CallResponse {
    fn failed(diagnostics: Diagnostics) -> Self {
        let text = diagnostics.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n");
        Self { result: None, error: Some(wire::call_response::Error { text, argument: None }) }
    }
}
