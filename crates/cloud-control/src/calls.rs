//! The calls to Cloud Control and CloudFormation, between `lifecycle`'s types and the SDK's.

use std::time::SystemTime;

use async_trait::async_trait;
use aws_sdk_cloudcontrol::types::{HookProgressEvent, OperationStatus, ProgressEvent, ResourceDescription};
use aws_sdk_cloudformation::types::{ProvisioningType, RegistryType, Visibility};
use cfn_model::{Identifier, TypeName};
use lifecycle::{
    Api, Change, Cloud, CloudError, Event, HookFailure, Kind, Page, Resource, Status, Target, TypePage, TypeSummary,
};
use serde_json::Value;

use crate::Session;

/// `ListTypes` lists one kind of provisioning at a time. This prefix marks the page tokens of the second.
const IMMUTABLE: &str = "immutable:";

#[async_trait]
impl Cloud for Session {
    async fn admit(&self, region: &str, api: Api) -> Result<(), CloudError> {
        self.wait_for_turn(region, api).await
    }

    fn max_retries(&self) -> u32 {
        self.clients.max_retries
    }

    async fn get(&self, target: Target<'_>, identifier: &Identifier) -> Result<Resource, CloudError> {
        let request = (self.cloud_control(target.region)?.get_resource())
            .type_name(target.type_name.as_str())
            .identifier(identifier.as_str())
            .set_role_arn(self.service_role.clone());
        let answer =
            self.send(Api::GetResource, target.region, Some(target.type_name), || request.clone().send()).await?;
        let mut description = (answer.resource_description.filter(|description| description.properties.is_some()))
            .ok_or_else(|| CloudError::new(Kind::Other, "The service's answer holds no properties."))?;
        description.identifier.get_or_insert_with(|| identifier.to_string());
        resource(description)
    }

    async fn list(&self, target: Target<'_>, inputs: Option<&Value>, page: Option<&str>) -> Result<Page, CloudError> {
        let request = (self.cloud_control(target.region)?.list_resources())
            .type_name(target.type_name.as_str())
            .set_resource_model(inputs.map(Value::to_string))
            .set_next_token(page.map(str::to_owned))
            .set_role_arn(self.service_role.clone());
        let answer =
            self.send(Api::ListResources, target.region, Some(target.type_name), || request.clone().send()).await?;
        let resources = answer.resource_descriptions.into_iter().flatten().map(resource).collect::<Result<_, _>>()?;
        Ok(Page { resources, next: answer.next_token })
    }

    async fn submit(&self, target: Target<'_>, change: Change<'_>, client_token: &str) -> Result<Event, CloudError> {
        let client = self.cloud_control(target.region)?;
        // The three builders have the same methods, but no trait in common.
        macro_rules! submit {
            ($request:expr) => {{
                let request = $request.type_name(target.type_name.as_str()).client_token(client_token);
                let request = request.set_role_arn(self.service_role.clone());
                self.send(change.api(), target.region, Some(target.type_name), || request.clone().send())
                    .await?
                    .progress_event
            }};
        }
        let progress = match change {
            Change::Create { desired } => submit!(client.create_resource().desired_state(desired.to_string())),
            Change::Update { identifier, patch } => {
                submit!(client.update_resource().identifier(identifier.as_str()).patch_document(patch.to_string()))
            }
            Change::Delete { identifier } => submit!(client.delete_resource().identifier(identifier.as_str())),
        };
        // Only a poll tells what the hooks said.
        let hooked = progress.as_ref().is_some_and(|progress| progress.hooks_request_token.is_some());
        let event = event(progress, Vec::new())?;
        Ok(if hooked { Event { status: Status::Running, ..event } } else { event })
    }

    async fn status(&self, target: Target<'_>, request_token: &str) -> Result<Event, CloudError> {
        let request = self.cloud_control(target.region)?.get_resource_request_status().request_token(request_token);
        let answer = self
            .send(Api::GetResourceRequestStatus, target.region, Some(target.type_name), || request.clone().send())
            .await?;
        event(answer.progress_event, answer.hooks_progress_event.unwrap_or_default())
    }

    async fn describe_type(&self, target: Target<'_>) -> Result<String, CloudError> {
        let request = self.cloudformation(target.region)?.describe_type();
        let request = request.r#type(RegistryType::Resource).type_name(target.type_name.as_str());
        let answer =
            self.send(Api::DescribeType, target.region, Some(target.type_name), || request.clone().send()).await?;
        answer.schema.ok_or_else(|| CloudError::new(Kind::Other, "The service's answer holds no schema."))
    }

    async fn list_types(&self, region: &str, page: Option<&str>) -> Result<TypePage, CloudError> {
        let immutable = page.and_then(|token| token.strip_prefix(IMMUTABLE));
        let request = (self.cloudformation(region)?.list_types())
            .r#type(RegistryType::Resource)
            .visibility(Visibility::Private)
            .provisioning_type(immutable.map_or(ProvisioningType::FullyMutable, |_| ProvisioningType::Immutable))
            .set_next_token(immutable.or(page).filter(|token| !token.is_empty()).map(str::to_owned));
        let answer = self.send(Api::ListTypes, region, None, || request.clone().send()).await?;
        let names =
            answer.type_summaries.into_iter().flatten().filter_map(|summary| TypeName::parse(&summary.type_name?));
        let next = answer.next_token.filter(|token| !token.is_empty());
        let next = match immutable {
            Some(_) => next.map(|token| format!("{IMMUTABLE}{token}")),
            None => next.or_else(|| Some(IMMUTABLE.to_owned())),
        };
        Ok(TypePage { types: names.map(|type_name| TypeSummary { type_name }).collect(), next })
    }
}

fn resource(description: ResourceDescription) -> Result<Resource, CloudError> {
    let malformed = |what: String| CloudError::new(Kind::Other, format!("The service returned a resource {what}."));
    let identifier =
        description.identifier.map(Identifier::new).ok_or_else(|| malformed("with no identifier".to_owned()))?;
    let properties = serde_json::from_str(description.properties.as_deref().unwrap_or("{}"))
        .map_err(|error| malformed(format!("whose properties cannot be read as JSON: {error}")))?;
    match properties {
        properties @ Value::Object(_) => Ok(Resource { identifier, properties }),
        _ => Err(malformed("whose properties are not a JSON object".to_owned())),
    }
}

fn event(progress: Option<ProgressEvent>, hooks: Vec<HookProgressEvent>) -> Result<Event, CloudError> {
    let empty = || CloudError::new(Kind::NoAnswer, "The service's answer names no request.");
    let progress = progress.ok_or_else(empty)?;
    let message = progress.status_message.as_deref().unwrap_or("The service gave no reason.");
    let status = match progress.operation_status {
        Some(OperationStatus::Success) => Status::Succeeded,
        Some(OperationStatus::Failed) => {
            Status::Failed(CloudError::from_aws(progress.error_code.as_ref().map_or("Failed", |c| c.as_str()), message))
        }
        Some(OperationStatus::CancelComplete) => {
            Status::Failed(CloudError::new(Kind::Cancelled, "The request was cancelled in AWS before it ended."))
        }
        _ => Status::Running,
    };
    let retry_at = progress.retry_after.and_then(|at| SystemTime::try_from(at).ok());
    Ok(Event {
        request_token: progress.request_token.ok_or_else(empty)?,
        status,
        identifier: progress.identifier.filter(|identifier| !identifier.is_empty()).map(Identifier::new),
        retry_after: retry_at.and_then(|at| at.duration_since(SystemTime::now()).ok()),
        hooks: hooks.into_iter().filter_map(hook_failure).collect(),
    })
}

fn hook_failure(hook: HookProgressEvent) -> Option<HookFailure> {
    let failed = matches!(hook.hook_status.as_deref(), Some("HOOK_COMPLETE_FAILED" | "HOOK_FAILED"));
    (failed && hook.failure_mode.as_deref() != Some("WARN")).then(|| HookFailure {
        name: hook.hook_type_name.unwrap_or_default(),
        message: hook.hook_status_message.unwrap_or_default(),
    })
}
