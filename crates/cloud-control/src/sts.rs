//! The calls to STS: assuming roles, and asking who we are.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{SystemTime, UNIX_EPOCH};

use aws_credential_types::Credentials;
use aws_credential_types::provider::SharedCredentialsProvider;
use aws_sdk_sts::types::{PolicyDescriptorType, Tag};
use cfn_model::Arn;
use lifecycle::{CloudError, Kind, retry};

use crate::clients::{Clients, Named};
use crate::outcome::observe;
use crate::{Identity, Role};

/// STS calls a good token invalid while it cannot fetch the issuer's key. A bad token should still fail in seconds.
const INVALID_TOKEN_RETRIES: u32 = 5;

impl Clients {
    pub(crate) async fn caller_identity(&self, keys: Credentials) -> Result<Identity, CloudError> {
        let request = self.sts(Some(SharedCredentialsProvider::new(keys))).get_caller_identity();
        let answer = self.call("GetCallerIdentity", &self.region, || request.clone().send()).await;
        let answer = answer.map_err(unconfirmed)?;
        let (arn, user_id) = (answer.arn.unwrap_or_default(), answer.user_id.unwrap_or_default());
        match (answer.account, Arn::parse(&arn).map(|arn| arn.partition)) {
            (Some(account), Some(partition)) => Ok(Identity { account, partition: partition.to_owned(), arn, user_id }),
            _ => Err(unconfirmed(CloudError::new(Kind::Other, "STS named no account."))),
        }
    }

    pub(crate) async fn assume_role(&self, role: &Role, keys: Credentials) -> Result<Credentials, CloudError> {
        let tags = role.tags.iter().filter_map(|(key, value)| Tag::builder().key(key).value(value).build().ok());
        let request = (self.sts(Some(SharedCredentialsProvider::new(keys))).assume_role())
            .role_arn(&role.role_arn)
            .role_session_name(session_name(role))
            .set_duration_seconds(seconds(role))
            .set_policy(role.policy.clone())
            .set_policy_arns(policy_arns(role))
            .set_external_id(role.external_id.clone())
            .set_tags(unless_empty(tags.collect()))
            .set_transitive_tag_keys(unless_empty(role.transitive_tag_keys.clone()));
        let answer = self.call("AssumeRole", &self.region, || request.clone().send()).await;
        granted(role, answer.map(|answer| answer.credentials))
    }

    pub(crate) async fn assume_role_with_token(&self, role: &Role, token: &str) -> Result<Credentials, CloudError> {
        let request = (self.sts(None).assume_role_with_web_identity())
            .web_identity_token(token)
            .role_arn(&role.role_arn)
            .role_session_name(session_name(role))
            .set_duration_seconds(seconds(role))
            .set_policy(role.policy.clone())
            .set_policy_arns(policy_arns(role));
        let refusals = AtomicU32::new(0);
        let attempt = || async {
            let mut answer =
                observe(Named("AssumeRoleWithWebIdentity"), &self.region, None, || request.clone().send()).await;
            if let Err(error) = &mut answer
                && error.code == "InvalidIdentityToken"
                && refusals.fetch_add(1, Ordering::Relaxed) < INVALID_TOKEN_RETRIES
            {
                error.kind = Kind::Unavailable;
            }
            answer
        };
        granted(role, retry(self.max_retries, attempt).await.map(|answer| answer.credentials))
    }
}

fn unconfirmed(error: CloudError) -> CloudError {
    let message = format!("STS could not confirm the credentials: {}", error.message);
    CloudError { kind: Kind::Credentials, message, ..error }
}

fn session_name(role: &Role) -> String {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    role.session_name.clone().unwrap_or_else(|| format!("terraform-provider-awscc-{}", now.as_secs()))
}

fn seconds(role: &Role) -> Option<i32> {
    role.duration.map(|duration| duration.as_secs().try_into().unwrap_or(i32::MAX))
}

fn policy_arns(role: &Role) -> Option<Vec<PolicyDescriptorType>> {
    unless_empty(role.policy_arns.iter().map(|arn| PolicyDescriptorType::builder().arn(arn).build()).collect())
}

fn unless_empty<T>(items: Vec<T>) -> Option<Vec<T>> {
    Some(items).filter(|items| !items.is_empty())
}

fn granted(
    role: &Role,
    answer: Result<Option<aws_sdk_sts::types::Credentials>, CloudError>,
) -> Result<Credentials, CloudError> {
    let keys = answer.and_then(|keys| keys.ok_or_else(|| CloudError::new(Kind::Other, "STS gave no credentials.")));
    let keys = keys.map_err(|error| {
        let advice = match error.kind {
            Kind::AccessDenied => " Check that the role exists and that its trust policy admits the caller.",
            _ => "",
        };
        let message = format!("The role {} could not be assumed: {}{advice}", role.role_arn, error.message);
        CloudError { kind: Kind::Credentials, message, ..error }
    })?;
    let expiry = SystemTime::try_from(keys.expiration).ok();
    Ok(Credentials::new(keys.access_key_id, keys.secret_access_key, Some(keys.session_token), expiry, "STS"))
}
