//! The calls that check or take configuration.

use tf_proto::messages as wire;

use super::values::{all, decode, subject_type};
use crate::{ConfigureRequest, Diagnostics, Provider, Subject, ValidateResourceRequest};

type Checked = Result<wire::DiagnosticsResponse, Diagnostics>;

fn checked(diagnostics: Diagnostics) -> Checked {
    Ok(wire::DiagnosticsResponse { diagnostics: all(diagnostics) })
}

pub(super) async fn validate_provider(
    provider: &dyn Provider,
    request: wire::ValidateProviderRequest,
) -> Result<wire::ValidateProviderResponse, Diagnostics> {
    let config = decode(request.config, &*provider.type_of(Subject::Provider)?)?;
    Ok(wire::ValidateProviderResponse { diagnostics: all(provider.validate_provider(config).await) })
}

pub(super) async fn validate_resource(provider: &dyn Provider, request: wire::ValidateResourceRequest) -> Checked {
    let request = ValidateResourceRequest {
        config: decode(request.config, &*subject_type(provider, Subject::Resource(&request.type_name))?)?,
        write_only_allowed: request.capabilities.unwrap_or_default().write_only_allowed,
        type_name: request.type_name,
    };
    checked(provider.validate_resource(request).await)
}

pub(super) async fn validate_data_source(provider: &dyn Provider, request: wire::ValueRequest) -> Checked {
    let config = decode(request.value, &*subject_type(provider, Subject::DataSource(&request.type_name))?)?;
    checked(provider.validate_data_source(&request.type_name, config).await)
}

pub(super) async fn validate_list(provider: &dyn Provider, request: wire::ValueRequest) -> Checked {
    let config = decode(request.value, &*subject_type(provider, Subject::List(&request.type_name))?)?;
    checked(provider.validate_list(&request.type_name, config).await)
}

pub(super) async fn configure(provider: &dyn Provider, request: wire::ConfigureRequest) -> Checked {
    let request = ConfigureRequest {
        terraform_version: request.terraform_version,
        config: decode(request.config, &*provider.type_of(Subject::Provider)?)?,
        deferral_allowed: request.capabilities.unwrap_or_default().deferral_allowed,
    };
    checked(provider.configure(request).await)
}
