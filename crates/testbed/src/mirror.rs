//! Offers a provider binary to both CLIs as `hashicorp/awscc`.

use std::ffi::OsString;
use std::path::Path;
use std::{fs, io};

use tf_core::package::{DEFAULT_HOSTS, executable_name, host_platform};

/// The version that the provider is installed as.
pub const VERSION: &str = "1.96.0";

/// Makes a mirror and a CLI configuration under `root`, and returns the variables that make a CLI use only those.
pub fn install_in_mirror(root: &Path, provider: &Path) -> io::Result<Vec<(&'static str, OsString)>> {
    let mirror = root.join("mirror");
    fill_mirror(root, |at| place(provider, at))?;
    let configuration = root.join("cli.tfrc");
    let path = serde_json::Value::from(mirror.to_string_lossy());
    fs::write(&configuration, format!("provider_installation {{\n  filesystem_mirror {{ path = {path} }}\n}}\n"))?;
    Ok(vec![
        ("TF_CLI_CONFIG_FILE", configuration.into()),
        ("CHECKPOINT_DISABLE", "1".into()),
        ("AWSCC_TEST_PROVIDER", std::path::absolute(provider)?.into()),
    ])
}

/// Calls `place` with the path of the program in each CLI's package.
pub(crate) fn fill_mirror(root: &Path, place: impl Fn(&Path) -> io::Result<()>) -> io::Result<()> {
    let platform = host_platform();
    DEFAULT_HOSTS.iter().try_for_each(|registry| {
        let package = root.join(format!("mirror/{registry}/hashicorp/awscc/{VERSION}/{platform}"));
        fs::create_dir_all(&package)?;
        place(&package.join(executable_name("awscc", VERSION, &platform)))
    })
}

/// A script stands in for the binary, because every CLI command first computes a checksum of the whole package.
#[cfg(unix)]
fn place(_provider: &Path, at: &Path) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    fs::write(at, "#!/bin/sh\nexec \"$AWSCC_TEST_PROVIDER\" \"$@\"\n")?;
    fs::set_permissions(at, fs::Permissions::from_mode(0o755))
}

#[cfg(not(unix))]
fn place(provider: &Path, at: &Path) -> io::Result<()> {
    fs::copy(provider, at).map(drop)
}
