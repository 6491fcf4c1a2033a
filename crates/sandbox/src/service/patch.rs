//! What the service demands of a patch.

use json_patch::{Patch, PatchOperation};
use serde_json::Value;

use super::parse_document;
use crate::pointer::{EACH, Pointer};
use crate::{ApiError, Schema};

/// Applies a patch to a read that has lost its read-only and write-only values.
pub(super) fn apply(schema: &Schema, current: &Value, text: &str) -> Result<Value, ApiError> {
    let patch: Patch = serde_json::from_value(parse_document("patchDocument", text)?)
        .map_err(|error| ApiError::invalid(format!("Invalid patch update: {error}")))?;
    if patch.is_empty() {
        return Err(ApiError::invalid("Invalid patch update: it is empty, and the real service would never finish it"));
    }
    for operation in patch.iter() {
        check_operation(schema, operation)?;
    }
    let mut properties = current.clone();
    json_patch::patch_unsafe(&mut properties, &patch)
        .map_err(|error| ApiError::invalid(format!("Invalid patch update: noSuchPath: {error}")))?;
    match schema.create_only.iter().find(|pointer| !pointer.same_in(current, &properties)) {
        Some(pointer) => {
            let message = format!("Invalid patch update: createOnlyProperties [{pointer}] cannot be updated");
            Err(ApiError::new("NotUpdatableException", message))
        }
        None => Ok(properties),
    }
}

fn check_operation(schema: &Schema, operation: &PatchOperation) -> Result<(), ApiError> {
    let is_index = |step: &str| step == "-" || step.parse::<usize>().is_ok();
    let steps = operation.path().tokens().map(|token| token.decoded().into_owned());
    let path: Vec<_> = steps.map(|step| if is_index(&step) { EACH.to_owned() } else { step }).collect();
    let under = |pointers: &[Pointer]| pointers.iter().find(|pointer| pointer.covers(&path)).map(Pointer::to_string);
    let refusal = match (operation, under(&schema.read_only), under(&schema.write_only)) {
        // Copying could also double a resource's size with each operation.
        (PatchOperation::Move(_) | PatchOperation::Copy(_), ..) => "the sandbox takes no move or copy".to_owned(),
        (_, Some(pointer), _) => format!("readOnlyProperties [{pointer}] cannot be updated"),
        (PatchOperation::Add(_), ..) | (.., None) => return Ok(()),
        (.., Some(pointer)) => format!("writeOnlyProperties [{pointer}] can only be updated using 'add' operation"),
    };
    Err(ApiError::invalid(format!("Invalid patch update: {refusal}")))
}
