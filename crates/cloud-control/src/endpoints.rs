//! Where each service is reached.

use std::net::IpAddr;

use reqwest::Url;

use crate::shared_files::Ambient;
use crate::{Settings, SettingsError};

const AWS_DOMAINS: [&str; 4] = [".amazonaws.com", ".amazonaws.com.cn", ".api.aws", ".amazonwebservices.com.cn"];

/// The URLs that replace AWS's own, and the variant of those that do not.
#[derive(Clone, Debug, Default)]
pub(crate) struct Routes {
    pub cloud_control: Option<String>,
    pub cloudformation: Option<String>,
    pub ec2: Option<String>,
    pub s3: Option<String>,
    pub sts: Option<String>,
    pub sso: Option<String>,
    pub sso_oidc: Option<String>,
    pub sign_in: Option<String>,
    pub fips: bool,
    pub dual_stack: bool,
}

impl Routes {
    pub fn resolve(settings: &Settings, ambient: &Ambient) -> Result<Self, SettingsError> {
        let heeded = !ambient.flag("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS", "ignore_configured_endpoint_urls")?;
        let variable = |service: &str| {
            ambient.environment.get(&format!("AWS_ENDPOINT_URL_{}", service.to_uppercase())).filter(|_| heeded)
        };
        let general = |service| {
            let profile = || ambient.service_url(service).or_else(|| ambient.key("endpoint_url"));
            ambient.environment.get("AWS_ENDPOINT_URL").or_else(profile).filter(|_| heeded)
        };
        let configured = |service| variable(service).or_else(|| general(service));
        let named = &settings.endpoints;
        let cloud_control = named.cloudcontrolapi.as_deref().or_else(|| configured("cloudcontrol"));
        // An emulator's users expect no call to reach AWS, so the services that work beside Cloud Control follow it.
        // STS never follows: it is sent tokens, which go only where the user said.
        let emulator = cloud_control.filter(|url| !is_aws(url));
        let following = |service| {
            variable(service)
                .or(emulator.filter(|_| named.cloudcontrolapi.is_some()))
                .or_else(|| general(service))
                .or(emulator)
        };
        let flag = |argument: Option<bool>, variable, key| argument.map_or_else(|| ambient.flag(variable, key), Ok);
        Ok(Self {
            cloud_control: checked("Cloud Control", cloud_control)?,
            cloudformation: checked(
                "CloudFormation",
                named.cloudformation.as_deref().or_else(|| following("cloudformation")),
            )?,
            ec2: checked("EC2", named.ec2.as_deref().or_else(|| following("ec2")))?,
            s3: checked("S3", named.s3.as_deref().or_else(|| following("s3")))?,
            sts: checked("STS", named.sts.as_deref().or_else(|| configured("sts")))?,
            sso: checked("SSO", named.sso.as_deref().or_else(|| configured("sso")))?,
            sso_oidc: checked("SSO OIDC", configured("sso_oidc"))?,
            sign_in: checked("Sign-In", configured("signin"))?,
            fips: flag(settings.use_fips_endpoint, "AWS_USE_FIPS_ENDPOINT", "use_fips_endpoint")?,
            dual_stack: flag(settings.use_dualstack_endpoint, "AWS_USE_DUALSTACK_ENDPOINT", "use_dualstack_endpoint")?,
        })
    }
}

fn checked(service: &str, url: Option<&str>) -> Result<Option<String>, SettingsError> {
    match url {
        Some(text) if parse_url(text).is_none() => {
            Err(SettingsError(format!("The endpoint for {service}, {text:?}, is not an http:// or https:// URL.")))
        }
        _ => Ok(url.map(|text| text.trim_end_matches('/').to_owned())),
    }
}

/// An absolute HTTP or HTTPS URL.
pub(crate) fn parse_url(text: &str) -> Option<Url> {
    let well_formed = text.parse::<http::Uri>().is_ok_and(|uri| uri.scheme().is_some());
    Url::parse(text).ok().filter(|url| well_formed && matches!(url.scheme(), "http" | "https"))
}

fn is_aws(url: &str) -> bool {
    parse_url(url).is_some_and(|url| AWS_DOMAINS.iter().any(|aws| url.domain().is_some_and(|host| host.ends_with(aws))))
}

/// The URL's host, if it is an address.
pub(crate) fn address(url: &Url) -> Option<IpAddr> {
    url.host_str()?.trim_matches(['[', ']']).parse().ok()
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    url.domain() == Some("localhost") || address(url).is_some_and(|address| address.is_loopback())
}

/// A region becomes part of a host name, so anything else could send signed requests elsewhere.
pub(crate) fn check_region(region: &str) -> Result<(), String> {
    let allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    if region.len() < 64 && region.starts_with(|c: char| c.is_ascii_lowercase()) && region.chars().all(allowed) {
        return Ok(());
    }
    Err(format!("{region:?} is not the name of a region. Names are in lower case, such as \"us-east-1\"."))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn routes(config: &str, variables: &[(&str, &str)]) -> [String; 3] {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, config).unwrap();
        let environment = variables.iter().copied().chain([("AWS_CONFIG_FILE", file.path().to_str().unwrap())]);
        let ambient = Ambient::load(&Settings::default(), environment.collect()).unwrap();
        let routes = Routes::resolve(&Settings::default(), &ambient).unwrap();
        [routes.cloud_control, routes.cloudformation, routes.sts].map(Option::unwrap_or_default)
    }

    #[test]
    fn a_profile_can_name_endpoints() {
        let config =
            "[default]\nendpoint_url = http://all\nservices = s\n[services s]\nsts =\n  endpoint_url = http://sts";
        assert_eq!(routes(config, &[]), ["http://all", "http://all", "http://sts"]);
        assert_eq!(routes(config, &[("AWS_ENDPOINT_URL", "http://variable/")]), ["http://variable"; 3]);
        assert_eq!(routes(config, &[("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS", "True")]), [""; 3]);
    }

    #[test]
    fn schemas_follow_an_emulator_but_not_a_private_link_and_sts_follows_neither() {
        let (name, link) = ("AWS_ENDPOINT_URL_CLOUDCONTROL", "https://vpce-1.us-east-1.vpce.amazonaws.com");
        assert_eq!(routes("", &[(name, "http://emulator")]), ["http://emulator", "http://emulator", ""]);
        assert_eq!(routes("", &[(name, link)]), [link, "", ""]);
    }
}
