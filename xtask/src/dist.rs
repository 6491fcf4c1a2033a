//! Packs the provider as registries and network mirrors expect it.

use std::collections::BTreeSet;
use std::env::consts::EXE_SUFFIX;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, ensure};
use semver::Version;
use serde_json::{Map, Value as Json, json};
use sha2::{Digest, Sha256};
use tf_core::package::{DEFAULT_HOSTS, executable_name, host_platform};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

const PROGRAM: &str = "terraform-provider-awscc";
const NOTICES: [&str; 2] = ["LICENSE", "NOTICE"];

#[derive(clap::Args)]
pub struct Options {
    /// A binary to pack, in place of a release build for this machine.
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
    /// What the binary runs on, as in linux_arm64. Run once for each: the checksums and the mirror cover them all.
    #[arg(long, value_name = "OS_ARCH", requires = "binary", value_parser = parse_platform)]
    platform: Option<String>,
    /// The version to publish as.
    #[arg(long, default_value = env!("CARGO_PKG_VERSION"))]
    version: Version,
    /// Where to write [default: target/dist].
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

fn parse_platform(text: &str) -> anyhow::Result<String> {
    let is_word = |word: &str| !word.is_empty() && word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9'));
    ensure!(text.split_once('_').is_some_and(|(os, arch)| is_word(os) && is_word(arch)), "write it as in linux_amd64");
    Ok(text.into())
}

pub fn run(options: &Options) -> anyhow::Result<()> {
    let out = options.out.clone().unwrap_or_else(|| crate::root().join("target/dist"));
    let release = Release { out, version: options.version.to_string() };
    let binary = options.binary.clone().map_or_else(build, Ok)?;
    let program = fs::read(&binary).with_context(|| format!("cannot read {}", binary.display()))?;
    fs::create_dir_all(&release.out).with_context(|| format!("cannot create {}", release.out.display()))?;
    release.pack(&program, &options.platform.clone().unwrap_or_else(host_platform))?;
    let platforms = names_between(&release.out, &release.file_name(""), ".zip")?;
    release.describe_for_registries(&platforms)?;
    for host in DEFAULT_HOSTS {
        release.add_to_mirror(&release.out.join("mirror").join(host).join("hashicorp/awscc"), &platforms)?;
    }
    println!("wrote {} for {} to {}", release.version, Vec::from_iter(platforms).join(", "), release.out.display());
    Ok(())
}

fn build() -> anyhow::Result<PathBuf> {
    let target = crate::root().join("target");
    let status = Command::new(env!("CARGO"))
        .args(["build", "--release", "--locked", "--package", PROGRAM, "--target-dir"])
        .arg(&target)
        .current_dir(crate::root())
        .status()?;
    ensure!(status.success(), "the release build failed");
    Ok(target.join(format!("release/{PROGRAM}{EXE_SUFFIX}")))
}

struct Release {
    out: PathBuf,
    version: String,
}

impl Release {
    fn file_name(&self, end: &str) -> String {
        format!("{PROGRAM}_{}_{end}", self.version)
    }

    fn archive_name(&self, platform: &str) -> String {
        self.file_name(&format!("{platform}.zip"))
    }

    /// Members carry a fixed date, so one binary always gives one checksum.
    fn pack(&self, program: &[u8], platform: &str) -> anyhow::Result<()> {
        let member =
            SimpleFileOptions::default().last_modified_time(zip::DateTime::default()).system(zip::System::Unix);
        let mut archive = ZipWriter::new(File::create(self.out.join(self.archive_name(platform)))?);
        archive.start_file(executable_name("awscc", &self.version, platform), member.unix_permissions(0o755))?;
        archive.write_all(program)?;
        for name in NOTICES.into_iter().filter(|name| crate::root().join(name).exists()) {
            archive.start_file(name, member.unix_permissions(0o644))?;
            archive.write_all(&fs::read(crate::root().join(name))?)?;
        }
        archive.finish()?;
        Ok(())
    }

    fn digest(&self, name: &str) -> anyhow::Result<String> {
        Ok(Sha256::digest(fs::read(self.out.join(name))?).iter().map(|byte| format!("{byte:02x}")).collect())
    }

    fn describe_for_registries(&self, platforms: &BTreeSet<String>) -> anyhow::Result<()> {
        let manifest = self.file_name("manifest.json");
        write_json(&self.out.join(&manifest), &json!({"version": 1, "metadata": {"protocol_versions": ["6.0"]}}))?;
        let mut sums = File::create(self.out.join(self.file_name("SHA256SUMS")))?;
        for name in platforms.iter().map(|platform| self.archive_name(platform)).chain([manifest]) {
            writeln!(sums, "{}  {name}", self.digest(&name)?)?;
        }
        Ok(())
    }

    /// The folder is a network mirror when served over HTTPS, and a filesystem mirror as it stands.
    fn add_to_mirror(&self, folder: &Path, platforms: &BTreeSet<String>) -> anyhow::Result<()> {
        fs::create_dir_all(folder)?;
        let mut archives = Map::new();
        for platform in platforms {
            let name = self.archive_name(platform);
            fs::copy(self.out.join(&name), folder.join(&name))?;
            archives.insert(platform.clone(), json!({"url": name, "hashes": [format!("zh:{}", self.digest(&name)?)]}));
        }
        write_json(&folder.join(format!("{}.json", self.version)), &json!({"archives": archives}))?;
        let versions = names_between(folder, "", ".json")?.into_iter().filter(|name| name != "index");
        write_json(
            &folder.join("index.json"),
            &json!({"versions": versions.map(|name| (name, json!({}))).collect::<Json>()}),
        )
    }
}

/// The middle of each file name in `folder` that has this prefix and suffix.
fn names_between(folder: &Path, prefix: &str, suffix: &str) -> anyhow::Result<BTreeSet<String>> {
    let mut names = BTreeSet::new();
    for entry in fs::read_dir(folder)? {
        let name = entry?.file_name();
        names.extend(name.to_str().and_then(|name| name.strip_prefix(prefix)?.strip_suffix(suffix)).map(Into::into));
    }
    Ok(names)
}

fn write_json(path: &Path, json: &Json) -> anyhow::Result<()> {
    fs::write(path, format!("{json:#}\n")).with_context(|| format!("cannot write {}", path.display()))
}
