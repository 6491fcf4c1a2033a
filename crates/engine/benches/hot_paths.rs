//! The engine's hot paths, at sizes that show whether time grows linearly. Run `cargo bench -p engine`.
#![allow(clippy::unwrap_used, reason = "a benchmark fails by panicking")]

use cfn_model::{Catalog, Json, Model, TypeName};
use divan::Bencher;
use engine::apply::Apply;
use engine::plan::Existing;
use engine::{Config, Ledger, Live, Prior, TagPolicy, codec, plan, refresh, validate};
use serde_json::json;

fn main() {
    divan::main();
}

/// A kind of large value, and its size.
#[derive(Clone, Copy, Debug)]
enum Case {
    KeyedSet(usize),
    UnkeyedList(usize),
    ScalarList(usize),
    Policy(usize),
}

const CASES: [Case; 8] = [
    Case::KeyedSet(300),
    Case::KeyedSet(3000),
    Case::UnkeyedList(1000),
    Case::UnkeyedList(10_000),
    Case::ScalarList(1000),
    Case::ScalarList(10_000),
    Case::Policy(250),
    Case::Policy(2500),
];

impl Case {
    /// The type, and a model whose elements are shuffled by `order`. `first` is the value of one element.
    fn properties(self, order: u64, first: &str) -> (&'static str, Json) {
        let elements = |count: usize, element: fn(String, usize) -> Json| {
            let mut elements: Vec<_> =
                (0..count).map(|n| element(if n == 0 { first.into() } else { n.to_string() }, n)).collect();
            fastrand::Rng::with_seed(order).shuffle(&mut elements);
            elements
        };
        match self {
            Self::KeyedSet(count) => (
                "AWS::Logs::LogGroup",
                json!({"Tags": elements(count, |value, n| json!({"Key": format!("k{n}"), "Value": value}))}),
            ),
            Self::UnkeyedList(count) => {
                let entries = elements(count, |cidr, _| json!({"Cidr": cidr, "Description": "same"}));
                ("AWS::EC2::PrefixList", json!({"PrefixListName": "p", "AddressFamily": "IPv4", "Entries": entries}))
            }
            Self::ScalarList(count) => {
                let addresses = elements(count, |address, _| address.into());
                ("AWS::WAFv2::IPSet", json!({"Scope": "REGIONAL", "IPAddressVersion": "IPV4", "Addresses": addresses}))
            }
            Self::Policy(count) => {
                let statements = elements(
                    count,
                    |name, _| json!({"Effect": "Allow", "Action": ["s3:GetObject"], "Resource": format!("arn:aws:s3:::{name}/reports/quarterly/*")}),
                );
                ("AWS::S3::BucketPolicy", json!({"Bucket": "b", "PolicyDocument": {"Statement": statements}}))
            }
        }
    }
}

/// A resource that we made, which the service returns shuffled, and an edit of one element.
struct Made {
    model: Model,
    prior: Prior,
    ledger: Ledger,
    live: Live,
    edited: Config,
    after: Live,
    policy: TagPolicy,
}

impl Made {
    fn new(case: Case) -> Self {
        let (type_name, desired) = case.properties(0, "old");
        let (model, policy) =
            (Catalog::builtin().build(&TypeName::parse(type_name).unwrap()).unwrap().unwrap(), TagPolicy::default());
        let (config, live) = (Config(codec::attributes(&model.root, &desired)), Live(case.properties(1, "old").1));
        let planned = plan::create(&model, &config, &policy).state;
        let nothing = Existing { model: &model, prior: &Prior::default(), ledger: &Ledger::default(), policy: &policy };
        let made = Apply::new(nothing, &config, &planned).write().settle(None, Some(&live));
        let edited = Config(codec::attributes(&model.root, &case.properties(0, "new").1));
        Self {
            prior: Prior(made.state),
            ledger: made.ledger,
            after: Live(case.properties(1, "new").1),
            model,
            live,
            edited,
            policy,
        }
    }

    fn existing(&self) -> Existing<'_> {
        Existing { model: &self.model, prior: &self.prior, ledger: &self.ledger, policy: &self.policy }
    }

    fn plan(&self) -> plan::Plan {
        let (resource, config) = (self.existing(), &self.edited);
        let mut plan = resource.plan(config);
        let managed = resource.managed_arguments(config, &[config], &plan);
        plan.state.0.set(cfn_model::naming::MANAGED_ARGUMENTS, managed);
        plan
    }
}

#[divan::bench(args = ["AWS::SQS::Queue", "AWS::S3::Bucket", "AWS::WAFv2::WebACL", "AWS::QuickSight::Dashboard"])]
fn build_model(type_name: &str) -> Option<Model> {
    Catalog::builtin().build(&TypeName::parse(type_name).unwrap()).unwrap()
}

#[divan::bench(args = CASES, sample_count = 20)]
fn validate(bencher: Bencher<'_, '_>, case: Case) {
    let made = Made::new(case);
    bencher.bench_local(|| validate::validate(&made.model, &made.edited));
}

#[divan::bench(args = CASES, sample_count = 20)]
fn refresh(bencher: Bencher<'_, '_>, case: Case) {
    let Made { model, prior, ledger, live, policy, .. } = Made::new(case);
    bencher
        .with_inputs(|| live.clone())
        .bench_local_values(|live| refresh::refresh(&model, &prior, live, &ledger, &policy));
}

#[divan::bench(args = CASES, sample_count = 20)]
fn plan(bencher: Bencher<'_, '_>, case: Case) {
    let made = Made::new(case);
    bencher.bench_local(|| made.plan());
}

#[divan::bench(args = CASES, sample_count = 20)]
fn patch(bencher: Bencher<'_, '_>, case: Case) {
    let made = Made::new(case);
    let planned = made.plan().state;
    bencher.bench_local(|| Apply::new(made.existing(), &made.edited, &planned).write().patch(&made.live));
}

#[divan::bench(args = CASES, sample_count = 20)]
fn settle(bencher: Bencher<'_, '_>, case: Case) {
    let made = Made::new(case);
    let planned = made.plan().state;
    let apply = Apply::new(made.existing(), &made.edited, &planned);
    // An update makes its changes once, and `patch` has counted that.
    let write = apply.write();
    bencher.bench_local(|| write.settle(Some(&made.live), Some(&made.after)));
}
