//! The engine's hot paths, at sizes that show whether time grows linearly. Run `cargo bench -p engine`.
#![allow(clippy::unwrap_used, reason = "a benchmark fails by panicking")]

use cfn_model::{Catalog, Json, Model, TypeName};
use divan::Bencher;
use engine::patch::Update;
use engine::settle::Applied;
use engine::{Config, Live, Memory, Prior, TagPolicy, codec, plan, refresh, validate};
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
    memory: Memory,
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
        let (planned, prior, memory) =
            (&plan::create(&model, &config, &policy).state, &Prior::default(), &Memory::default());
        let made = Applied { model: &model, config: &config, prior, planned, before: None, memory, policy: &policy }
            .settle(Some(&live));
        let edited = Config(codec::attributes(&model.root, &case.properties(0, "new").1));
        Self {
            prior: Prior(made.state),
            memory: made.memory,
            after: Live(case.properties(1, "new").1),
            model,
            live,
            edited,
            policy,
        }
    }

    fn plan(&self) -> plan::Plan {
        plan::update(&self.model, &self.edited, &self.prior, &self.memory, &self.policy)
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
    let Made { model, prior, mut memory, live, policy, .. } = Made::new(case);
    bencher
        .with_inputs(|| live.clone())
        .bench_local_values(|live| refresh::refresh(&model, &prior, live, &mut memory, &policy));
}

#[divan::bench(args = CASES, sample_count = 20)]
fn plan(bencher: Bencher<'_, '_>, case: Case) {
    let made = Made::new(case);
    bencher.bench_local(|| made.plan());
}

#[divan::bench(args = CASES, sample_count = 20)]
fn patch(bencher: Bencher<'_, '_>, case: Case) {
    let made = Made::new(case);
    let (Made { model, prior, memory, live, edited: config, policy, .. }, planned) = (&made, &made.plan().state);
    bencher.bench_local(|| Update { model, config, prior, planned, memory, policy }.patch(live).unwrap());
}

#[divan::bench(args = CASES, sample_count = 20)]
fn settle(bencher: Bencher<'_, '_>, case: Case) {
    let made = Made::new(case);
    let (Made { model, prior, memory, live, edited: config, policy, after }, planned) = (&made, &made.plan().state);
    bencher.bench_local(|| {
        Applied { model, config, prior, planned, before: Some(live), memory, policy }.settle(Some(after))
    });
}
