//! The few calls of STS, CloudFormation and EC2 that a provider makes, in the query protocol.

use plausible::partition;

use super::Call;
use crate::{ApiError, Service};

/// Answers a call, unless it is not one of the few.
pub(super) fn answer(service: &Service, call: &Call) -> Option<Result<String, ApiError>> {
    let name = call.operation.as_str();
    let result = match name {
        "GetCallerIdentity" => Ok(caller(service, call)),
        "AssumeRole" | "AssumeRoleWithWebIdentity" | "AssumeRoleWithSAML" => assume_role(service, call),
        "DescribeType" => describe_type(service, call),
        "ListTypes" => Ok(list_types(service, call)),
        "DescribeAvailabilityZones" => return Some(super::zones::describe(service, call)),
        _ => return None,
    };
    Some(result.map(|result| format!("<{name}Response><{name}Result>{result}</{name}Result></{name}Response>")))
}

/// An error in the envelope that a service's clients look for.
pub(super) fn error(service: &str, error: &ApiError) -> String {
    let fields = elements(&[("Type", "Sender"), ("Code", &error.code), ("Message", &error.message)]);
    match service {
        "s3" | "s3express" => format!("<Error>{fields}</Error>"),
        "ec2" => format!("<Response><Errors><Error>{fields}</Error></Errors></Response>"),
        _ => format!("<ErrorResponse><Error>{fields}</Error></ErrorResponse>"),
    }
}

fn caller(service: &Service, call: &Call) -> String {
    let account = &service.settings.account;
    let arn = format!("arn:{}:iam::{account}:user/sandbox", partition(&call.region));
    let (arn, user_id) = service.real_caller().map_or((&*arn, "AIDASANDBOX"), |real| (&real.arn, &real.user_id));
    elements(&[("Arn", arn), ("UserId", user_id), ("Account", account)])
}

/// The access key names the role, so that a log shows who made each later call.
fn assume_role(service: &Service, call: &Call) -> Result<String, ApiError> {
    let role = call.required("RoleArn")?.rsplit('/').next().unwrap_or_default();
    let session = call.optional("RoleSessionName").unwrap_or("session");
    let credentials = elements(&[
        ("AccessKeyId", &format!("role-{role}")),
        ("SecretAccessKey", "sandbox"),
        ("SessionToken", "sandbox"),
        ("Expiration", "2100-01-01T00:00:00Z"),
    ]);
    let arn =
        format!("arn:{}:sts::{}:assumed-role/{role}/{session}", partition(&call.region), service.settings.account);
    let user = elements(&[("Arn", &arn), ("AssumedRoleId", &format!("AROASANDBOX:{session}"))]);
    Ok(format!("<Credentials>{credentials}</Credentials><AssumedRoleUser>{user}</AssumedRoleUser>"))
}

fn describe_type(service: &Service, call: &Call) -> Result<String, ApiError> {
    let schema = service.schema(call.required("TypeName")?).map_err(|error| ApiError { status: 404, ..error })?;
    let provisioning = match (schema.handles("create"), schema.handles("update")) {
        (true, true) => "FULLY_MUTABLE",
        (true, false) => "IMMUTABLE",
        (false, _) => "NON_PROVISIONABLE",
    };
    Ok(elements(&[
        ("Type", "RESOURCE"),
        ("TypeName", &schema.name),
        ("ProvisioningType", provisioning),
        ("Schema", &schema.document.to_string()),
    ]))
}

/// Amazon's types are the public ones, and any others are the account's own. Private is the default, as in AWS.
fn list_types(service: &Service, call: &Call) -> String {
    let public = call.optional("Visibility") == Some("PUBLIC");
    let is_amazons = |name: &str| name.starts_with("AWS::") || name.starts_with("Alexa::");
    let prefix = call.optional("Filters.TypeNamePrefix").unwrap_or_default();
    let after = call.optional("NextToken").unwrap_or_default();
    let wants_updates = call.optional("ProvisioningType").map(|wanted| wanted == "FULLY_MUTABLE");
    let mut names = service.type_names().into_iter().filter(|name| {
        name.as_str() > after
            && name.starts_with(prefix)
            && is_amazons(name) == public
            && wants_updates.is_none_or(|wanted| service.schema(name).is_ok_and(|it| it.handles("update") == wanted))
    });
    let page: Vec<_> = names.by_ref().take(service.settings.page_size.max(1)).collect();
    let summary = |name: &String| format!("<member>{}</member>", elements(&[("Type", "RESOURCE"), ("TypeName", name)]));
    let next = names.next().and(page.last()).map(|last| elements(&[("NextToken", last)])).unwrap_or_default();
    format!("<TypeSummaries>{}</TypeSummaries>{next}", page.iter().map(summary).collect::<String>())
}

pub(super) fn elements(fields: &[(&str, &str)]) -> String {
    let escaped = |text: &str| text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    fields.iter().map(|(name, text)| format!("<{name}>{}</{name}>", escaped(text))).collect()
}
