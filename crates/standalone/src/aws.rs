//! What these types ask of an account.

use async_trait::async_trait;
use lifecycle::CloudError;

use crate::object::Store;

/// The calls beyond Cloud Control. Each is repeated while it fails for a passing reason.
#[async_trait]
pub trait Aws: Store {
    /// The region of the provider block.
    fn default_region(&self) -> &str;

    /// Who the credentials belong to.
    async fn identity(&self) -> Result<Identity, CloudError>;
}

/// Who the credentials belong to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Identity {
    /// The account's twelve digits.
    pub account: String,
    /// Such as `aws`, `aws-cn` or `aws-us-gov`.
    pub partition: String,
    /// The user or role session.
    pub arn: String,
    /// IAM's own id of that user or session.
    pub user_id: String,
}
