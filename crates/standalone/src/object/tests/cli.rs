//! Drives one object as the CLI does, and holds it to the CLI's rules at every step.

use serde_json::{Value as Json, json};
use tempfile::TempDir;
use tf_core::assert::{compatible, normalized, plan_valid};
use tf_core::{Block, Diagnostic, Value, json as codec};

use super::bucket::Bucket;
use crate::object::{self, ABOUT, Context, Object, PlannedFiles, Record, TagRules, Tags};

pub const REGION: &str = "eu-west-1";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    Nothing,
    Create,
    Upload,
    /// An update that stores no new version.
    Update,
    Replace,
}

pub struct Change {
    pub verb: Verb,
    pub planned: Value,
}

pub struct Cli {
    pub bucket: Bucket,
    pub stored: Object,
    pub default_tags: Tags,
    /// Every warning so far.
    pub warnings: Vec<String>,
    folder: TempDir,
    block: Block,
}

fn text(diagnostic: Diagnostic) -> String {
    diagnostic.to_string()
}

impl Cli {
    pub fn new() -> Self {
        let (bucket, stored, default_tags, warnings) = Default::default();
        Self { bucket, stored, default_tags, warnings, folder: TempDir::new().unwrap(), block: (ABOUT.schema)().block }
    }

    pub fn versioned() -> Self {
        let cli = Self::new();
        cli.bucket.inside().is_versioned = true;
        cli
    }

    /// Writes the one file, and returns its path.
    pub fn file(&self, bytes: impl AsRef<[u8]>) -> String {
        let path = self.folder.path().join("app.zip");
        std::fs::write(&path, bytes).unwrap();
        path.to_str().unwrap().into()
    }

    /// A block with these arguments, and a bucket and a key unless it has its own. `"?"` is an unknown value.
    pub fn config(&self, arguments: &Json) -> Value {
        let mut all = json!({ "bucket": "site", "key": "app.zip" });
        all.as_object_mut().unwrap().extend(arguments.as_object().unwrap().clone());
        let mut config = self.held(&codec::decode_lenient(&all, &self.block.implied_type()));
        for (name, _) in all.as_object().unwrap().iter().filter(|(_, value)| **value == "?") {
            config.set(name.as_str(), Value::Unknown);
        }
        config
    }

    fn held(&self, value: &Value) -> Value {
        let ty = self.block.implied_type();
        let mut value = tf_core::msgpack::decode(&tf_core::msgpack::encode(value, &ty).unwrap(), &ty).unwrap();
        if !value.is_null() && value.get("override_provider").is_null() {
            value.set(
                "override_provider",
                codec::decode_lenient(&json!([]), &tf_core::Type::list(tf_core::Type::String)),
            );
        }
        normalized(&value, &ty)
    }

    fn keep(&mut self, Object { state, record }: Object) {
        assert!(state.is_wholly_known(), "{state:?}");
        let record = if state.is_null() { Record::default() } else { Record::open(&record.encode()).unwrap() };
        self.stored = Object { state: self.held(&state), record };
    }

    fn tag_rules(&self) -> TagRules<'_> {
        TagRules { defaults: Some(&self.default_tags), ignores: Box::new(|key| key.starts_with("scanner")) }
    }

    pub async fn refresh(&mut self) -> Result<(), String> {
        if self.stored.state.is_null() {
            return Ok(());
        }
        let tags = self.tag_rules();
        let context = Context { store: &self.bucket, partition: "aws", tags: &tags };
        let (object, warning) = object::refresh(context, &self.stored).await.map_err(text)?;
        drop(tags);
        self.warnings.extend(warning.map(text));
        self.keep(object);
        Ok(())
    }

    /// Starts from the state of an import or a move.
    pub async fn inherit(&mut self, state: Value) {
        self.keep(Object { state, record: Record::default() });
        self.refresh().await.unwrap();
    }

    pub fn planned_files(&self) -> PlannedFiles {
        PlannedFiles::new(self.folder.path().into())
    }

    pub async fn plan_unrefreshed(&mut self, config: &Value) -> Result<Change, String> {
        self.planned_files().forget();
        self.plan_again(config).await
    }

    async fn plan_again(&mut self, config: &Value) -> Result<Change, String> {
        // A checksum stands for `ignore_changes`, which is applied after the validation.
        let mut written = config.clone();
        written.take("checksum_sha256");
        if let Some(error) = object::validate(&written).into_iter().find(Diagnostic::is_error) {
            return Err(text(error));
        }
        let mut plan = object::plan(config, &self.stored, &self.tag_rules()).await.map_err(text)?;
        self.warnings.extend(plan.warnings.into_iter().map(text));
        plan.state.set("region", REGION.into());
        let (prior, planned) = (&self.stored.state, self.held(&plan.state));
        assert!(plan_valid(&self.block, prior, config, &planned).is_empty(), "{config:?} is planned as {planned:?}");
        self.planned_files().check(config, prior, &planned).map_err(text)?;
        if !plan.replace.is_empty() {
            let replaced = Object { state: Value::Null, record: self.stored.record.clone() };
            object::plan(config, &replaced, &self.tag_rules()).await.map_err(text)?;
        }
        let verb = match () {
            () if prior.is_null() => Verb::Create,
            () if !plan.replace.is_empty() => Verb::Replace,
            () if planned == *prior => Verb::Nothing,
            () if planned.get("version_id").is_unknown() => Verb::Upload,
            () => Verb::Update,
        };
        Ok(Change { verb, planned })
    }

    pub async fn plan(&mut self, arguments: &Json) -> Result<Change, String> {
        self.refresh().await?;
        self.plan_unrefreshed(&self.config(arguments)).await
    }

    /// Carries out a plan, once the unknowns have become `arguments`.
    pub async fn carry_out(&mut self, first: &Change, arguments: &Json) -> Result<(), String> {
        if first.verb == Verb::Nothing {
            return Ok(());
        }
        let config = self.config(arguments);
        let second = self.plan_again(&config).await?;
        if let Some(violation) = compatible(&self.block, &first.planned, &second.planned).first() {
            return Err(format!("the CLI finds the second plan inconsistent at {}", violation.path));
        }
        if second.verb == Verb::Nothing { Ok(()) } else { self.submit(&config, second.planned).await }
    }

    pub async fn submit(&mut self, config: &Value, planned: Value) -> Result<(), String> {
        let tags = self.tag_rules();
        let context = Context { store: &self.bucket, partition: "aws", tags: &tags };
        let object = object::write(context, config, &self.stored, planned.clone()).await.map_err(text)?;
        drop(tags);
        self.keep(object);
        let result = &self.stored.state;
        assert!(compatible(&self.block, &planned, result).is_empty(), "{planned:?} became {result:?}");
        Ok(())
    }

    pub async fn apply(&mut self, arguments: &Json) -> Result<Verb, String> {
        let change = self.plan(arguments).await?;
        self.carry_out(&change, arguments).await.map(|()| change.verb)
    }

    /// Applies, and checks that the next plan is empty.
    pub async fn converge(&mut self, arguments: &Json) -> Verb {
        let verb = self.apply(arguments).await.unwrap();
        let next = self.plan(arguments).await.unwrap();
        assert_eq!(next.verb, Verb::Nothing, "{arguments}\n{:?}\n{:?}", self.stored.state, next.planned);
        verb
    }

    pub async fn destroy(&mut self) -> Result<(), String> {
        let context = Context { store: &self.bucket, partition: "aws", tags: &self.tag_rules() };
        object::delete(context, &self.stored).await.map_err(text)
    }

    /// Stores other bytes behind the provider's back, with the same settings and tags.
    pub fn overwrite(&self, bytes: &str) {
        let mut inside = self.bucket.inside();
        let latest = inside.latest().clone();
        inside.store(bytes.as_bytes(), latest.found.settings, latest.tags);
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.bucket.inside().latest().bytes.clone()
    }

    /// A setting as S3 has it.
    pub fn setting(&self, name: &str) -> Json {
        codec::encode(self.bucket.inside().latest().found.settings.get(name))
    }

    pub fn tags(&self) -> Json {
        json!(self.bucket.inside().latest().tags)
    }

    pub fn state(&self) -> Json {
        codec::encode(&self.stored.state)
    }
}
