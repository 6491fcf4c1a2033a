//! Reads and checks a provider block.

use std::cell::RefCell;
use std::time::Duration;

use cfn_model::Arn;
use tf_core::{Diagnostic, Path, Value};

use crate::endpoints::{check_region, parse_url};
use crate::proxy::parse_proxy;
use crate::{Endpoints, Role, Secret, Settings, WebIdentity, user_agent};

impl Settings {
    /// The settings in a provider block, or everything that is wrong with it.
    ///
    /// Unknown values count as unset, so do not connect with a block that has any. So do empty strings, which
    /// modules pass for "none", except as a proxy.
    pub fn from_block(block: &Value) -> Result<Self, Vec<Diagnostic>> {
        let problems = RefCell::default();
        let settings = Place { value: block, path: Path::root(), problems: &problems }.settings();
        let problems = problems.into_inner();
        if problems.is_empty() { Ok(settings) } else { Err(problems) }
    }
}

/// A value in the block, and where to report what is wrong with it.
struct Place<'a> {
    value: &'a Value,
    path: Path,
    problems: &'a RefCell<Vec<Diagnostic>>,
}

impl Place<'_> {
    fn settings(&self) -> Settings {
        let endpoint = |service| self.at("endpoints").at(service).checked(check_endpoint);
        let flag = |name| self.value.get(name).as_bool();
        Settings {
            region: self.at("region").checked(check_region),
            access_key: self.text("access_key"),
            secret_key: self.text("secret_key").map(Secret),
            token: self.text("token").map(Secret),
            profile: self.text("profile"),
            shared_config_files: strings(self.value.get("shared_config_files")),
            shared_credentials_files: strings(self.value.get("shared_credentials_files")),
            web_identity: self.at("assume_role_with_web_identity").present().map(|place| place.web_identity()),
            roles: self.roles(),
            role_arn: self.at("role_arn").checked(check_arn),
            allowed_account_ids: self.at("allowed_account_ids").accounts(),
            forbidden_account_ids: self.at("forbidden_account_ids").accounts(),
            skip_metadata_api_check: flag("skip_metadata_api_check").or(flag("skip_medatadata_api_check"))
                == Some(true),
            endpoints: Endpoints {
                cloudcontrolapi: endpoint("cloudcontrolapi"),
                cloudformation: endpoint("cloudformation"),
                ec2: endpoint("ec2"),
                s3: endpoint("s3"),
                sso: endpoint("sso"),
                sts: endpoint("sts"),
            },
            use_fips_endpoint: flag("use_fips_endpoint"),
            use_dualstack_endpoint: flag("use_dualstack_endpoint"),
            http_proxy: self.at("http_proxy").proxy("HTTP"),
            https_proxy: self.at("https_proxy").proxy("HTTPS"),
            no_proxy: self.text("no_proxy"),
            custom_ca_bundle: self.text("custom_ca_bundle"),
            insecure: flag("insecure") == Some(true),
            max_retries: self.at("max_retries").count(),
            user_agent: self.at("user_agent").elements().filter_map(|place| place.product()).collect(),
        }
    }

    fn roles(&self) -> Vec<Role> {
        let (single, chain) = (self.at("assume_role").present(), self.at("assume_role_chain"));
        if single.is_some() && !chain.value.elements().is_empty() {
            chain.refuse("Set either `assume_role` or `assume_role_chain`: put that role at its place in the chain.");
        }
        single.into_iter().chain(chain.elements().filter_map(Place::present)).map(|place| place.role()).collect()
    }

    fn role(&self) -> Role {
        let arn = self.at("role_arn");
        if arn.value.as_str() == Some("") {
            arn.refuse("The role's ARN is empty. To assume no role, set the whole argument to null.");
        }
        let tags = match self.value.get("tags") {
            Value::Map(tags) => tags.iter().filter_map(|(k, v)| Some((k.clone(), v.as_str()?.to_owned()))).collect(),
            _ => Default::default(),
        };
        Role {
            role_arn: arn.checked(check_arn).unwrap_or_default(),
            session_name: self.text("session_name"),
            duration: self.at("duration").parsed(parse_duration),
            external_id: self.text("external_id"),
            policy: self.at("policy").parsed(parse_policy),
            policy_arns: self.at("policy_arns").elements().filter_map(|place| place.checked(check_arn)).collect(),
            tags,
            transitive_tag_keys: strings(self.value.get("transitive_tag_keys")),
        }
    }

    fn web_identity(&self) -> WebIdentity {
        let token = self.at("web_identity_token").checked(|token| match token.len() {
            4..=20_000 => Ok(()),
            _ => Err("A web identity token has 4 to 20,000 characters.".to_owned()),
        });
        WebIdentity { role: self.role(), token: token.map(Secret), token_file: self.text("web_identity_token_file") }
    }

    fn product(&self) -> Option<String> {
        let (version, comment) = (self.text("product_version"), self.text("comment"));
        Some(user_agent::product(&self.text("product_name")?, version.as_deref(), comment.as_deref()))
    }

    /// An entry that is skipped would leave the guard open, so even an empty or null one is refused.
    fn accounts(&self) -> Vec<String> {
        for entry in self.value.elements().iter().filter(|entry| !entry.is_unknown()) {
            let id = entry.as_str().unwrap_or_default();
            if id.len() != 12 || !id.bytes().all(|byte| byte.is_ascii_digit()) {
                self.refuse(format!(
                    "{id:?} is not an account id. Write twelve digits, in quotes to keep leading zeros."
                ));
            }
        }
        strings(self.value)
    }

    fn proxy(&self, protocol: &str) -> Option<Secret> {
        self.parsed(|text| parse_proxy(protocol, text));
        self.value.as_str().map(Secret::from)
    }

    fn count(&self) -> Option<u32> {
        let count = self.value.as_number()?.as_i64().filter(|count| *count >= 0);
        if count.is_none() {
            self.refuse("This must be a whole number, 0 or more.");
        }
        count.map(|count| count.try_into().unwrap_or(u32::MAX))
    }

    fn at(&self, name: &str) -> Self {
        Self { value: self.value.get(name), path: self.path.attribute(name), problems: self.problems }
    }

    fn elements(&self) -> impl Iterator<Item = Self> {
        let elements = self.value.elements().iter().enumerate();
        elements.map(|(index, value)| Self { value, path: self.path.index(index), problems: self.problems })
    }

    fn present(self) -> Option<Self> {
        (!self.value.is_null() && !self.value.is_unknown()).then_some(self)
    }

    fn text(&self, name: &str) -> Option<String> {
        self.at(name).checked(|_| Ok(()))
    }

    fn checked(&self, check: impl Fn(&str) -> Result<(), String>) -> Option<String> {
        self.parsed(|text| check(text).map(|()| text.to_owned()))
    }

    fn parsed<T>(&self, parse: impl Fn(&str) -> Result<T, String>) -> Option<T> {
        parse(self.value.as_str().filter(|text| !text.is_empty())?).map_err(|problem| self.refuse(problem)).ok()
    }

    fn refuse(&self, problem: impl Into<String>) {
        let diagnostic = Diagnostic::error(format!("Invalid provider argument `{}`", self.path), problem);
        self.problems.borrow_mut().push(diagnostic.at(self.path.clone()));
    }
}

pub(super) fn strings(list: &Value) -> Vec<String> {
    list.elements().iter().filter_map(Value::as_str).filter(|text| !text.is_empty()).map(str::to_owned).collect()
}

fn check_endpoint(text: &str) -> Result<(), String> {
    parse_url(text).map(drop).ok_or_else(|| format!("{text:?} is not an http:// or https:// URL."))
}

fn check_arn(text: &str) -> Result<(), String> {
    if Arn::parse(text).is_some() {
        return Ok(());
    }
    Err(format!("{text:?} is not an ARN, such as \"arn:aws:iam::123456789012:role/name\"."))
}

fn parse_duration(text: &str) -> Result<Duration, String> {
    let duration = text.parse::<jiff::SignedDuration>().ok().and_then(|signed| Duration::try_from(signed).ok());
    (duration.filter(|duration| (900..=43_200).contains(&duration.as_secs())))
        .ok_or_else(|| format!("{text:?} is not a duration from \"15m\" to \"12h\", such as \"1h30m\"."))
}

/// The text is sent as written: STS must see a duplicate key, not our choice between the two.
fn parse_policy(text: &str) -> Result<String, String> {
    let text = text.trim_start_matches('\u{feff}');
    let parsed = serde_json::from_str::<serde_json::Value>(text);
    parsed.map(|_| text.to_owned()).map_err(|error| format!("The policy is not JSON: {error}."))
}
