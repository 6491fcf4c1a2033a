//! How the CLIs name a provider's packages.

use std::env::consts::{ARCH, OS};

/// The host in the address of a provider whose `source` names none, for OpenTofu and for Terraform.
pub const DEFAULT_HOSTS: [&str; 2] = ["registry.opentofu.org", "registry.terraform.io"];

/// The platform that this program was built for, in Go's spelling: `linux_amd64`.
pub fn host_platform() -> String {
    let os = if OS == "macos" { "darwin" } else { OS };
    let arch = match ARCH {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        "x86" => "386",
        other => other,
    };
    format!("{os}_{arch}")
}

/// The name of the executable in a package of the provider `name`.
pub fn executable_name(name: &str, version: &str, platform: &str) -> String {
    let suffix = if platform.starts_with("windows_") { ".exe" } else { "" };
    format!("terraform-provider-{name}_v{version}{suffix}")
}
