//! What these types ask of an account.

use async_trait::async_trait;
use lifecycle::CloudError;
use tf_core::Diagnostic;

use crate::object::Store;

/// The calls beyond Cloud Control. Each is repeated while it fails for a passing reason.
#[async_trait]
pub trait Aws: Store {
    /// The region of the provider block.
    fn default_region(&self) -> &str;

    /// Who the credentials belong to.
    async fn identity(&self) -> Result<Identity, CloudError>;

    /// [`Self::identity`], with an error that a user can be shown.
    async fn signed_in(&self) -> Result<Identity, Diagnostic> {
        self.identity().await.map_err(|error| Diagnostic::error("Cannot sign in to AWS", error.message))
    }

    /// The account's zones in a region, in no particular order.
    async fn zones(&self, region: &str, query: &ZoneQuery) -> Result<Vec<Zone>, CloudError>;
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

/// Which of a region's zones are wanted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ZoneQuery {
    /// Whether Local Zones and Wavelength Zones count even if the account has not opted in to them.
    pub include_not_opted_in: bool,
    /// A zone must pass all of these.
    pub filters: Vec<ZoneFilter>,
}

/// One of EC2's filters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ZoneFilter {
    /// Such as `zone-type`.
    pub name: String,
    /// A zone must match one of these.
    pub values: Vec<String>,
}

/// An availability zone, a Local Zone or a Wavelength Zone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Zone {
    /// The account's name for it, such as `eu-west-1a`.
    pub name: String,
    /// What every account calls it, such as `euw1-az3`.
    pub id: String,
    /// Its group, such as `eu-west-1-zg-1`.
    pub group: String,
}
