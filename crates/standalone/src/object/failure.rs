//! S3's errors, each with the way out.

use lifecycle::{CloudError, Kind};
use tf_core::Diagnostic;

use super::Location;

/// The code of a bucket whose owner has turned ACLs off, as new buckets have.
pub(super) const NO_ACLS: &str = "AccessControlListNotSupported";

pub(super) fn of_call(summary: &str, at: &Location, error: &CloudError) -> Diagnostic {
    let advice = match error.code.as_str() {
        "PermanentRedirect" | "AuthorizationHeaderMalformed" => {
            " Set `region` to the bucket's, or end an import's id with @ and that region."
        }
        "NoSuchBucket" => " Check `bucket`, which takes a name, such as awscc_s3_bucket.NAME.bucket_name.",
        NO_ACLS => " Remove `acl`, and grant access in the bucket's policy.",
        _ if error.kind == Kind::AccessDenied => " `terraform-provider-awscc iam-policy` lists the permissions needed.",
        _ => "",
    };
    Diagnostic::error(
        summary,
        format!("{at} in {}: {}.{advice}", at.region, error.to_string().trim_end_matches(['.', ' '])),
    )
}

pub(super) fn of_upload(at: &Location, error: &CloudError) -> Diagnostic {
    if error.kind != Kind::AlreadyExists {
        return of_call("Cannot upload the object", at, error);
    }
    let detail = format!(
        "{at} exists, so nothing was uploaded. To manage it, import it with the id {:?}, or else use another key. If this run \
         destroys the old object, as after a rename with no `moved` block, apply again. With `create_before_destroy`, a \
         replacement needs a new key.",
        at.id()
    );
    Diagnostic::error("Object already exists", detail)
}
