//! Registry schemas from AWS: the published archive, and an account's own types.

use std::io::Cursor;

use anyhow::{Context, bail, ensure};
use catalog::{Archive, LeftOut};
use cloud_control::Settings;
use futures_util::{StreamExt, stream};
use lifecycle::{CancellationToken, Target};

use crate::commands::account::Account;
use crate::commands::progress;

/// Replaces the archive's address, for a mirror.
const URL_VARIABLE: &str = "AWSCC_SCHEMAS_URL";
/// AWS's archive is about 3 MiB.
const MAX_DOWNLOAD_BYTES: usize = 64 << 20;
const CONCURRENT_CALLS: usize = 8;

/// Downloads the archive that AWS publishes for a region. It needs no credentials.
pub async fn published(region: &str, profile: Option<String>) -> anyhow::Result<Archive> {
    let url = match std::env::var(URL_VARIABLE).ok().filter(|url| !url.is_empty()) {
        Some(url) => url.replace("{region}", region),
        None if std::env::var_os("AWSCC_SANDBOX").is_some() => {
            bail!("nothing is downloaded from AWS inside the sandbox; run this outside it, or use --from")
        }
        None => archive_url(region)?,
    };
    let bytes = download(&url, Settings { profile, ..Settings::default() }).await;
    let bytes = bytes.with_context(|| format!("cannot download {url} (--from takes a copy of the file)"))?;
    Archive::unzip(Cursor::new(bytes)).with_context(|| format!("cannot use {url}"))
}

fn archive_url(region: &str) -> anyhow::Result<String> {
    let is_closed = region.contains("-iso") || region.starts_with("eusc-");
    ensure!(!is_closed, "no address is known for {region}'s archive; set {URL_VARIABLE}, or use --from");
    let domain = if region.starts_with("cn-") { "amazonaws.com.cn" } else { "amazonaws.com" };
    Ok(format!("https://schema.cloudformation.{region}.{domain}/CloudformationSchema.zip"))
}

async fn download(url: &str, settings: Settings) -> anyhow::Result<Vec<u8>> {
    let client = cloud_control::download_client(&settings).await?;
    let mut response = client.get(url).send().await.map_err(|error| error.without_url())?;
    ensure!(response.status().is_success(), "the answer was {}", response.status());
    let (mut bytes, bar) = (Vec::new(), progress::bar("Downloading", response.content_length().unwrap_or(3 << 20)));
    while let Some(chunk) = response.chunk().await? {
        bytes.extend_from_slice(&chunk);
        ensure!(bytes.len() <= MAX_DOWNLOAD_BYTES, "it is larger than the limit of {} MiB", MAX_DOWNLOAD_BYTES >> 20);
        bar.set_position(bytes.len() as u64);
    }
    Ok(bytes)
}

/// The private and activated third-party types of an account, in its region.
pub async fn of_account(account: &Account) -> anyhow::Result<Archive> {
    let (Account { lifecycle, region, .. }, stop) = (account, &CancellationToken::new());
    let types = lifecycle.list_types(region, stop).await;
    let types = types.with_context(|| format!("cloudformation:ListTypes failed in {region}"))?;
    let (mut archive, bar) = (Archive::default(), progress::bar("Describing types", types.len() as u64));
    let mut answers = stream::iter(types.iter().map(|summary| &summary.type_name))
        .map(|type_name| async move { (type_name, lifecycle.describe_type(Target { region, type_name }, stop).await) })
        .buffered(CONCURRENT_CALLS);
    while let Some((type_name, answer)) = answers.next().await {
        match answer {
            Ok(text) => archive.add(type_name.as_str(), under_name(type_name.as_str(), &text).as_bytes())?,
            Err(failure) => archive.left_out.push(LeftOut { name: type_name.to_string(), reason: failure.to_string() }),
        }
        bar.inc(1);
    }
    Ok(archive)
}

/// A type that was activated under an alias is called by it, whatever its schema says.
fn under_name(type_name: &str, text: &str) -> String {
    let Ok(serde_json::Value::Object(mut document)) = serde_json::from_str(text) else { return text.into() };
    document.insert("typeName".into(), type_name.into());
    serde_json::Value::from(document).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_partition_has_its_own_address() {
        let host = |region| archive_url(region).ok().map(|url| url.split('/').nth(2).unwrap_or_default().to_owned());
        assert_eq!(host("eu-west-1").as_deref(), Some("schema.cloudformation.eu-west-1.amazonaws.com"));
        assert_eq!(host("us-gov-west-1").as_deref(), Some("schema.cloudformation.us-gov-west-1.amazonaws.com"));
        assert_eq!(host("cn-north-1").as_deref(), Some("schema.cloudformation.cn-north-1.amazonaws.com.cn"));
        assert_eq!(host("us-isob-east-1"), None);
    }

    #[test]
    fn an_alias_replaces_the_publishers_name() {
        assert_eq!(under_name("My::Own::Name", r#"{"typeName":"A::B::C"}"#), r#"{"typeName":"My::Own::Name"}"#);
    }
}
