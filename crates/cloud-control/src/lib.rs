//! Cloud Control through the AWS SDK.
//!
//! [`Settings`] come from the provider block, and a [`Session`] signs in with them and is a [`lifecycle::Cloud`].
//! The SDK signs and encodes. Retrying is `lifecycle`'s job, so the SDK's own retries are off.
//!
//! The SDK logs whole requests at its finer levels: a subscriber must let only this workspace's targets through.

pub mod block;
mod calls;
mod clients;
mod clock_skew;
mod credentials;
mod ec2;
mod endpoints;
mod environment;
mod limiter;
mod off_thread;
mod other_services;
mod outcome;
mod proxy;
mod s3;
mod session;
mod settings;
mod shared_files;
mod sts;
mod transport;
mod trust;
mod user_agent;

pub use environment::Environment;
pub use session::{Session, download_client};
pub use settings::{Endpoints, Role, Secret, Settings, SettingsError, WebIdentity};
pub use standalone::Identity;
pub use user_agent::with_user_agents;
