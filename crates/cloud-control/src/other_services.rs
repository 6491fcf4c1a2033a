//! The calls that `standalone`'s types make.

use async_trait::async_trait;
use lifecycle::CloudError;
use standalone::{Aws, Identity};

use crate::Session;

#[async_trait]
impl Aws for Session {
    fn default_region(&self) -> &str {
        self.region()
    }

    async fn identity(&self) -> Result<Identity, CloudError> {
        Session::identity(self).await
    }
}
