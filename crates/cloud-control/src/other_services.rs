//! The calls that `standalone`'s types make.

use async_trait::async_trait;
use lifecycle::CloudError;
use standalone::{Aws, Identity, Zone, ZoneQuery};

use crate::Session;

#[async_trait]
impl Aws for Session {
    fn default_region(&self) -> &str {
        self.region()
    }

    async fn identity(&self) -> Result<Identity, CloudError> {
        Session::identity(self).await
    }

    async fn zones(&self, region: &str, query: &ZoneQuery) -> Result<Vec<Zone>, CloudError> {
        self.describe_zones(region, query).await
    }
}
