//! The calls that only look: data sources and lists.

use std::future;
use std::sync::Arc;

use futures_util::{FutureExt, Stream, StreamExt, stream};
use tf_proto::messages as wire;
use tokio::sync::mpsc;
use tracing::Instrument;

use super::Failable;
use super::values::{ResourceCodec, decode, decode_as, encode, subject_type};
use crate::{Diagnostics, ListRequest, Listed, Listing, Provider, ReadDataSourceRequest, Subject, panics};

/// How many results a list may be ahead of the CLI.
const BACKLOG: usize = 32;

pub(super) async fn read_data_source(
    provider: &dyn Provider,
    request: wire::ReadDataSourceRequest,
) -> Result<wire::ReadDataSourceResponse, Diagnostics> {
    let ty = subject_type(provider, Subject::DataSource(&request.type_name))?;
    let request = ReadDataSourceRequest {
        type_name: request.type_name,
        config: decode(request.config, &ty)?,
        provider_meta: decode_as(provider, Subject::ProviderMeta, request.provider_meta)?,
        deferral_allowed: request.capabilities.unwrap_or_default().deferral_allowed,
    };
    let mut answer = provider.read_data_source(request).await?;
    let (diagnostics, deferred) = answer.notes();
    Ok(wire::ReadDataSourceResponse { state: encode(&answer.value, &ty)?, diagnostics, deferred })
}

/// The events of a list. The stream drives the provider's search, so dropping it ends the search.
pub(super) fn list(provider: Arc<dyn Provider>, request: wire::ListRequest) -> impl Stream<Item = wire::ListEvent> {
    let (sender, mut receiver) = mpsc::channel(BACKLOG);
    let (searcher, type_name) = (provider.clone(), request.type_name.clone());
    let search = async move {
        let listing = Listing(sender);
        if let Err(diagnostics) = panics::contain(search(&*searcher, request, listing.clone())).await {
            listing.report(diagnostics).await;
        }
    };
    let events = stream::poll_fn(move |context| receiver.poll_recv(context)).map(move |found| {
        found.and_then(|listed| event(&*provider, &type_name, listed)).unwrap_or_else(wire::ListEvent::failed)
    });
    stream::select(events, search.in_current_span().into_stream().filter_map(|()| future::ready(None)))
}

async fn search(provider: &dyn Provider, request: wire::ListRequest, listing: Listing) -> Result<(), Diagnostics> {
    let request = ListRequest {
        config: decode(request.config, &*subject_type(provider, Subject::List(&request.type_name))?)?,
        type_name: request.type_name,
        include_state: request.include_state,
        limit: request.limit.try_into().unwrap_or_default(),
    };
    provider.list(request, listing).await
}

fn event(provider: &dyn Provider, type_name: &str, listed: Listed) -> Result<wire::ListEvent, Diagnostics> {
    let codec = ResourceCodec::new(provider, type_name)?;
    Ok(wire::ListEvent {
        identity: codec.encode_identity(&listed.identity)?,
        display_name: listed.display_name,
        state: if listed.state.is_null() { None } else { encode(&listed.state, &codec.ty)? },
        diagnostics: Vec::new(),
    })
}
