//! Reads a state file of format 4, which every CLI since Terraform 0.12 writes.

use std::io::Read;

use anyhow::{bail, ensure};
use cfn_model::Json;
use serde::Deserialize;
use serde::de::IgnoredAny;

/// The largest state, in MiB.
const MAX_STATE: u64 = 1024;
const FORMAT: u64 = 4;
const HOW: &str = "Pass a state file, or what `tofu state pull` or `terraform state pull` prints";

#[derive(Deserialize)]
struct StateFile {
    version: Option<u64>,
    #[serde(default)]
    resources: Vec<Resource>,
    /// OpenTofu's encrypted state has this, and little else.
    encrypted_data: Option<IgnoredAny>,
    /// The output of `show -json` has this.
    format_version: Option<IgnoredAny>,
}

#[derive(Deserialize)]
pub(crate) struct Resource {
    module: Option<String>,
    mode: String,
    #[serde(rename = "type")]
    pub type_name: String,
    name: String,
    #[serde(default)]
    provider: String,
    #[serde(default)]
    pub instances: Vec<Instance>,
}

#[derive(Deserialize)]
pub(crate) struct Instance {
    index_key: Option<Json>,
    deposed: Option<String>,
    /// Where OpenTofu's `for_each` on a provider gives each instance its own.
    #[serde(default)]
    provider: String,
    #[serde(default)]
    pub attributes: Json,
    /// In base64.
    #[serde(default)]
    pub private: String,
}

/// The managed resources of this provider.
pub(crate) fn read(reader: impl Read) -> anyhow::Result<Vec<Resource>> {
    let text = files::read_text(reader, MAX_STATE)?;
    ensure!(!text.trim().is_empty(), "it is empty. {HOW}");
    // The parser's own message may quote a value.
    let file: StateFile = match serde_json::from_str(&text) {
        Ok(file) => file,
        Err(error) => bail!("it is not a state in JSON, at line {} column {}. {HOW}", error.line(), error.column()),
    };
    ensure!(file.encrypted_data.is_none(), "it is encrypted. Pass what `tofu state pull` prints");
    ensure!(file.format_version.is_none(), "it is the output of `show -json`, which lacks private state. {HOW}");
    match file.version {
        Some(FORMAT) => Ok(file.resources.into_iter().filter(Resource::is_ours).collect()),
        Some(other) => bail!("its format is {other}, and this version of the provider reads {FORMAT}"),
        None => bail!("it holds no state. {HOW}"),
    }
}

impl Resource {
    /// A provider is written as `provider["registry.opentofu.org/hashicorp/awscc"].alias`.
    fn is_ours(&self) -> bool {
        let mut providers = self.instances.iter().map(|instance| &instance.provider).chain([&self.provider]);
        self.mode == "managed" && providers.any(|provider| provider.contains("/awscc\"]"))
    }

    pub fn address(&self, instance: &Instance) -> String {
        let module = self.module.as_ref().map(|module| format!("{module}.")).unwrap_or_default();
        let key = instance.index_key.as_ref().map(|key| format!("[{key}]")).unwrap_or_default();
        let deposed = instance.deposed.as_ref().map(|key| format!(" (deposed object {key})")).unwrap_or_default();
        format!("{module}{}.{}{key}{deposed}", self.type_name, self.name)
    }
}
