//! Which proxy a request goes through. The rules are Go's, which existing configurations rely on.

use std::net::IpAddr;

use reqwest::Url;

use crate::endpoints::{address, is_loopback, parse_url};
use crate::{Environment, Secret, Settings, SettingsError};

/// It has no `Debug`, because a proxy's URL can hold a password.
#[derive(Clone, Default)]
pub(crate) struct Proxies {
    http: Option<Url>,
    https: Option<Url>,
    exceptions: Vec<String>,
}

impl Proxies {
    pub fn resolve(settings: &Settings, environment: &Environment) -> Result<Self, SettingsError> {
        fn text(argument: Option<&Secret>) -> Option<&str> {
            argument.map(|url| url.0.as_str())
        }
        let (http_argument, https_argument) = (text(settings.http_proxy.as_ref()), text(settings.https_proxy.as_ref()));
        let http = http_argument.or(environment.first(&["HTTP_PROXY", "http_proxy"]));
        // Configurations from before `https_proxy` existed send everything through `http_proxy`.
        let https = https_argument.or(environment.first(&["HTTPS_PROXY", "https_proxy"])).or(http_argument);
        let exceptions = settings.no_proxy.as_deref().or(environment.first(&["NO_PROXY", "no_proxy"]));
        let exceptions = exceptions.unwrap_or_default().split(',').map(|entry| entry.trim().to_lowercase());
        Ok(Self {
            http: parse_proxy("HTTP", http.unwrap_or_default()).map_err(SettingsError)?,
            https: parse_proxy("HTTPS", https.unwrap_or_default()).map_err(SettingsError)?,
            exceptions: exceptions.filter(|entry| !entry.is_empty()).collect(),
        })
    }

    /// Whether even plain HTTP requests need TLS, to reach their proxy.
    pub fn need_tls(&self) -> bool {
        self.http.as_ref().is_some_and(|proxy| proxy.scheme() == "https")
    }

    pub fn choose(&self, url: &Url) -> Option<Url> {
        let proxy = if url.scheme() == "https" { &self.https } else { &self.http }.as_ref()?;
        let direct = is_loopback(url) || self.exceptions.iter().any(|entry| covers(entry, url));
        (!direct).then(|| proxy.clone())
    }
}

/// A proxy's URL, whose scheme may be left out. Empty text means none.
pub(crate) fn parse_proxy(protocol: &str, text: &str) -> Result<Option<Url>, String> {
    if text.is_empty() {
        return Ok(None);
    }
    let url = if text.contains("://") { Url::parse(text).ok() } else { parse_url(&format!("http://{text}")) };
    // The text is not quoted, because it can hold a password.
    let refusal = || format!("The {protocol} proxy is not a URL of the form http://host:port or https://host:port.");
    url.filter(|url| matches!(url.scheme(), "http" | "https")).map(Some).ok_or_else(refusal)
}

/// Whether an entry of `no_proxy` covers the URL.
fn covers(entry: &str, url: &Url) -> bool {
    if let Some((network, bits)) = entry.split_once('/') {
        return matches!((network.parse(), bits.parse(), address(url)), (Ok(n), Ok(b), Some(a)) if contains(n, b, a));
    }
    let (name, port) = match entry.rsplit_once(':') {
        Some((name, port)) if entry.parse::<IpAddr>().is_err() && !entry.ends_with(']') => (name, Some(port)),
        _ => (entry, None),
    };
    let host = url.host_str().unwrap_or_default();
    let name_fits = match (name.trim_matches(['[', ']']).parse::<IpAddr>(), name.trim_start_matches('*')) {
        (Ok(named), _) => address(url) == Some(named),
        (_, suffix) if suffix.starts_with('.') => host.ends_with(suffix),
        _ => name == "*" || host.strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.ends_with('.')),
    };
    name_fits && port.is_none_or(|port| port.parse().ok() == url.port_or_known_default())
}

fn contains(network: IpAddr, bits: u32, address: IpAddr) -> bool {
    match (network, address) {
        (IpAddr::V4(network), IpAddr::V4(address)) => (network.to_bits() ^ address.to_bits()).leading_zeros() >= bits,
        (IpAddr::V6(network), IpAddr::V6(address)) => (network.to_bits() ^ address.to_bits()).leading_zeros() >= bits,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(settings: &Settings, variables: &[(&str, &str)], url: &str) -> Option<String> {
        let proxies = Proxies::resolve(settings, &variables.iter().copied().collect()).unwrap();
        proxies.choose(&url.parse().unwrap()).map(|proxy| proxy.host_str().unwrap().to_owned())
    }

    #[test]
    fn arguments_and_variables_combine() {
        let http = Settings { http_proxy: Some("argument:3128".into()), ..Settings::default() };
        let off = Settings { https_proxy: Some("".into()), ..http.clone() };
        let (none, url) = (Settings::default(), "https://a.example");
        assert_eq!(chosen(&http, &[], url).as_deref(), Some("argument"));
        assert_eq!(chosen(&http, &[("https_proxy", "http://variable")], url).as_deref(), Some("variable"));
        assert_eq!(chosen(&http, &[("HTTP_PROXY", "variable")], "http://a.example").as_deref(), Some("argument"));
        assert_eq!(chosen(&off, &[("HTTPS_PROXY", "variable")], url), None);
        assert_eq!(chosen(&none, &[("HTTP_PROXY", "variable")], url), None);
    }

    #[test]
    fn exceptions() {
        for (entry, url, direct) in [
            ("", "https://localhost:4566", true),
            ("", "https://[::1]", true),
            ("*", "https://192.0.2.1", true),
            ("other, A.example", "https://a.example", true),
            ("a.example", "https://b.a.example", true),
            ("a.example", "https://ba.example", false),
            (".a.example", "https://a.example", false),
            ("*.a.example", "https://b.a.example", true),
            ("a.example:443", "https://a.example", true),
            ("a.example:8443", "https://a.example", false),
            ("192.0.2.0/25", "https://192.0.2.127", true),
            ("192.0.2.0/25", "https://192.0.2.128", false),
            ("2001:db8::1", "https://[2001:db8::1]", true),
            ("[2001:db8::1]:443", "https://[2001:db8::1]", true),
        ] {
            let proxy = chosen(&Settings::default(), &[("HTTPS_PROXY", "proxy"), ("NO_PROXY", entry)], url);
            assert_eq!(proxy.is_none(), direct, "{entry} and {url}");
        }
    }

    #[test]
    fn no_entry_panics_or_covers_a_host_that_it_does_not_name() {
        let (mut random, url) = (fastrand::Rng::with_seed(1), "https://host.example".parse().unwrap());
        let pieces = ["[", "]", ":", "/", ".", "::", "1", "999", "10.0.0.0", "é", "x"];
        for _ in 0..5000 {
            let entry: String = (0..random.usize(1..6)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            assert!(!covers(&entry, &url), "{entry}");
        }
    }
}
