//! The calls about provider functions.

use tf_core::Diagnostic;
use tf_proto::messages as wire;

use super::values::{decode, encode};
use crate::{Diagnostics, Provider};

pub(super) async fn signatures(provider: &dyn Provider, (): ()) -> Result<wire::FunctionsResponse, Diagnostics> {
    let functions = provider.functions().iter().map(|(name, function)| wire::NamedFunction::new(name, function));
    Ok(wire::FunctionsResponse { functions: functions.collect(), diagnostics: Vec::new() })
}

pub(super) async fn call(
    provider: &dyn Provider,
    request: wire::CallRequest,
) -> Result<wire::CallResponse, Diagnostics> {
    let wire::CallRequest { name, arguments } = request;
    let count = arguments.len();
    let function = (provider.functions().get(&name).filter(|function| function.parameters.len() == count))
        .ok_or_else(|| Diagnostic::error("Unknown function", format!("There is no `{name}` of {count} arguments.")))?;
    let arguments = arguments.into_iter().zip(&function.parameters);
    let arguments = arguments.map(|(value, parameter)| decode(Some(value), &parameter.ty)).collect::<Result<_, _>>()?;
    Ok(match provider.call_function(&name, arguments) {
        Ok(result) => wire::CallResponse { result: encode(&result, &function.returns)?, error: None },
        Err(error) => wire::CallResponse { result: None, error: Some(error.into()) },
    })
}
