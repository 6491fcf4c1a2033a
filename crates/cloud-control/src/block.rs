//! The provider block's arguments for reaching AWS.

mod read;

use tf_core::{Attribute, Diagnostic, Nesting, Shape, Type, Usage, Value};

use crate::Settings;

/// Every argument that [`Settings::from_block`] reads.
pub fn attributes() -> Vec<Attribute> {
    let assume_role = || Vec::from_iter(role().into_iter().chain(role_extras()));
    let skip_metadata = "Never ask the EC2 instance metadata service for credentials or the region.";
    vec![
        text("region", "The region of resources that name none. Default: AWS_REGION, then the profile's."),
        text("access_key", "An access key id. Needs secret_key."),
        text("secret_key", "The secret of access_key.").sensitive(),
        text("token", "The session token of temporary keys.").sensitive(),
        text("profile", "A profile of the shared files. It comes before keys in the environment."),
        list("shared_config_files", "Configuration files. Default: AWS_CONFIG_FILE, then ~/.aws/config."),
        list(
            "shared_credentials_files",
            "Credentials files. Default: AWS_SHARED_CREDENTIALS_FILE, then ~/.aws/credentials.",
        ),
        nested("assume_role", Nesting::Single, assume_role(), "A role to assume."),
        nested("assume_role_chain", Nesting::List, assume_role(), "Roles to assume, each from the one before."),
        nested("assume_role_with_web_identity", Nesting::Single, web_identity(), "A role to assume with a token."),
        text("role_arn", "The service role that Cloud Control acts as, in place of the caller."),
        optional("allowed_account_ids", Type::set(Type::String), "Refuse credentials of any other account."),
        optional("forbidden_account_ids", Type::set(Type::String), "Refuse credentials of these accounts."),
        flag("skip_metadata_api_check", skip_metadata),
        flag("skip_medatadata_api_check", skip_metadata).deprecated("Write skip_metadata_api_check."),
        nested("endpoints", Nesting::Single, endpoints(), "URLs that replace AWS's own."),
        flag("use_fips_endpoint", "Use FIPS endpoints. Default: AWS_USE_FIPS_ENDPOINT."),
        flag("use_dualstack_endpoint", "Use endpoints that have IPv6. Default: AWS_USE_DUALSTACK_ENDPOINT."),
        text("http_proxy", "The proxy for HTTP, and for HTTPS if that has none. Default: HTTP_PROXY."),
        text("https_proxy", "The proxy for HTTPS. Default: HTTPS_PROXY."),
        text("no_proxy", "Hosts, domains and networks to reach directly, with commas between. Default: NO_PROXY."),
        text("custom_ca_bundle", "A PEM file of the certificate authorities to trust. Default: AWS_CA_BUNDLE."),
        flag("insecure", "Accept any TLS certificate."),
        optional(
            "max_retries",
            Type::Number,
            "How often a call that fails for a passing reason is repeated. Default: 25.",
        ),
        nested("user_agent", Nesting::List, product(), "Products to add to the User-Agent header."),
    ]
}

/// The arguments of a module's `provider_meta` block.
pub fn meta_attributes() -> Vec<Attribute> {
    vec![list("user_agent", "Products to add to the User-Agent header for this module's resources.")]
}

/// The products in a `provider_meta` block, for [`with_user_agents`](crate::with_user_agents).
pub fn meta_user_agents(meta: &Value) -> Vec<String> {
    read::strings(meta.get("user_agent"))
}

/// What is wrong with the known values of a provider block.
pub fn validate(block: &Value) -> Vec<Diagnostic> {
    Settings::from_block(block).err().unwrap_or_default()
}

fn role() -> Vec<Attribute> {
    vec![
        Attribute::new("role_arn", Type::String, Usage::Required).described("The role."),
        text("session_name", "The name under which the session is logged."),
        text("duration", "How long each session lasts, from \"15m\" to \"12h\". It is renewed as needed."),
        text("policy", "A JSON policy that narrows the role's permissions."),
        list("policy_arns", "Managed policies that narrow the role's permissions."),
    ]
}

fn role_extras() -> Vec<Attribute> {
    vec![
        text("external_id", "The external id that the role's trust policy asks for."),
        optional("tags", Type::map(Type::String), "Session tags."),
        optional("transitive_tag_keys", Type::set(Type::String), "The session tags that later roles inherit."),
    ]
}

fn web_identity() -> Vec<Attribute> {
    let token = text("web_identity_token", "An OpenID Connect or OAuth token.").sensitive();
    let file = text("web_identity_token_file", "A file that holds the token. Default: AWS_WEB_IDENTITY_TOKEN_FILE.");
    role().into_iter().chain([token, file]).collect()
}

fn endpoints() -> Vec<Attribute> {
    vec![
        text("cloudcontrolapi", "Cloud Control."),
        text("cloudformation", "CloudFormation, which is asked for schemas."),
        text("ec2", "EC2, which is asked for availability zones."),
        text("iam", "Accepted and unused: the provider never calls IAM."),
        text("s3", "S3, for objects. The bucket goes in the path."),
        text("sso", "The IAM Identity Center portal."),
        text("sts", "STS."),
    ]
}

fn product() -> Vec<Attribute> {
    vec![
        Attribute::new("product_name", Type::String, Usage::Required).described("The name."),
        text("product_version", "The version, after a slash."),
        text("comment", "A remark, in parentheses."),
    ]
}

fn optional(name: &str, shape: impl Into<Shape>, description: &str) -> Attribute {
    Attribute::new(name, shape, Usage::Optional).described(description)
}

fn text(name: &str, description: &str) -> Attribute {
    optional(name, Type::String, description)
}

fn flag(name: &str, description: &str) -> Attribute {
    optional(name, Type::Bool, description)
}

fn list(name: &str, description: &str) -> Attribute {
    optional(name, Type::list(Type::String), description)
}

fn nested(name: &str, nesting: Nesting, members: Vec<Attribute>, description: &str) -> Attribute {
    optional(name, Shape::Nested(nesting, members), description)
}
