//! The variables that keep a command inside the sandbox.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use super::home::Home;

/// Makes the provider ignore all credentials and endpoints, and call this URL.
pub const ENDPOINT: &str = "AWSCC_SANDBOX";
pub const HOME: &str = "AWSCC_SANDBOX_HOME";
/// This program, for the shims to call.
pub const PROGRAM: &str = "AWSCC_SANDBOX_PROGRAM";
/// The user's own `TF_DATA_DIR`, while that names the barrier.
const DATA_DIRECTORY: &str = "AWSCC_SANDBOX_DATA_DIR";

pub const CLI_NAMES: [&str; 2] = ["tofu", "terraform"];

/// Leads every AWS client to loopback with keys that open nothing, and every CLI to a shim.
pub fn enter(command: &mut Command, home: &Home, url: &str, emulator: Option<&str>) {
    let region = ["AWS_REGION", "AWS_DEFAULT_REGION"].into_iter().find_map(set).unwrap_or(sandbox::REGION.into());
    for (name, _) in env::vars_os().filter(|(name, _)| name.to_string_lossy().to_ascii_uppercase().starts_with("AWS_"))
    {
        command.env_remove(name);
    }
    let absent = home.path().join("no-aws-settings");
    let direct = ["NO_PROXY", "no_proxy"].into_iter().filter_map(|name| env::var(name).ok());
    let direct = direct.chain(["127.0.0.1,localhost".to_owned()]).collect::<Vec<_>>().join(",");
    let path = env::join_paths([home.shims()].into_iter().chain(search_path(home)));
    command
        .envs([
            ("AWS_ACCESS_KEY_ID", "sandbox"),
            ("AWS_SECRET_ACCESS_KEY", "sandbox"),
            ("AWS_EC2_METADATA_DISABLED", "true"),
        ])
        .envs([("AWS_CONFIG_FILE", &absent), ("AWS_SHARED_CREDENTIALS_FILE", &absent)])
        .envs([("AWS_REGION", &region), ("AWS_DEFAULT_REGION", &region)])
        .envs([(ENDPOINT, url), ("AWS_ENDPOINT_URL_CLOUDCONTROL", url), ("AWS_ENDPOINT_URL", emulator.unwrap_or(url))])
        .envs([("NO_PROXY", &direct), ("no_proxy", &direct)])
        .env(HOME, home.path())
        .env(DATA_DIRECTORY, set("TF_DATA_DIR").unwrap_or_default())
        .env("TF_DATA_DIR", home.barrier())
        // Without these two no shim works, and the barrier stops whatever CLI a script starts.
        .envs(path.map(|path| ("PATH", path)))
        .envs(env::current_exe().map(|program| (PROGRAM, program)));
}

/// Lifts the barrier for a CLI, and returns the data directory that it would have used outside the sandbox.
pub fn admit_cli(command: &mut Command, home: &Home) -> PathBuf {
    command.env_remove("TF_DATA_DIR");
    let own = set("TF_DATA_DIR").filter(|path| *path != home.barrier()).or_else(|| set(DATA_DIRECTORY));
    own.map_or_else(|| ".terraform".into(), PathBuf::from)
}

/// Whether a program is OpenTofu or Terraform, perhaps with a version after its name.
pub fn is_cli(program: &Path) -> bool {
    let name = program.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let bare = name.trim_end_matches(".exe").trim_end_matches(|letter: char| !letter.is_alphabetic());
    CLI_NAMES.contains(&bare)
}

/// Where a bare name leads on PATH, shims aside.
pub fn find_real(home: &Home, program: &OsStr) -> Option<PathBuf> {
    let name = Path::new(program);
    let file =
        if name.extension().is_some() { name.to_owned() } else { name.with_extension(env::consts::EXE_EXTENSION) };
    let directories = search_path(home).filter(|_| name.components().count() == 1);
    directories.map(|directory| directory.join(&file)).find(|path| path.is_file())
}

pub fn path_without_shims(home: &Home) -> anyhow::Result<OsString> {
    Ok(env::join_paths(search_path(home))?)
}

fn search_path(home: &Home) -> impl Iterator<Item = PathBuf> {
    let directories: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    directories.into_iter().filter(|directory| *directory != home.shims())
}

fn set(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cli_is_known_by_its_name() {
        assert!(["tofu", "/opt/terraform_1.5.7", "Terraform.EXE"].iter().all(|name| is_cli(name.as_ref())));
        assert!(!["terragrunt", "terraform-docs", "terraform-provider-awscc"].iter().any(|name| is_cli(name.as_ref())));
    }
}
