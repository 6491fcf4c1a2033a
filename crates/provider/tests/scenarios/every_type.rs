//! Plans tell the truth for every type, through generated histories of edits, tampering and faults.
//!
//! `SEEDS=1..21` tries other seeds. `TYPES=AWS::S3::` takes the types that start so and `TYPES==AWS::S3::Bucket` just
//! one; either prints each step.
//! With `--nocapture`, the test prints what it did and what it had to skip.

use std::collections::BTreeMap;
use std::env;

use cfn_model::Catalog;

use crate::history::{History, Skip};

#[tokio::test(start_paused = true)]
async fn types_of_the_first_half() {
    check(0).await;
}

#[tokio::test(start_paused = true)]
async fn types_of_the_second_half() {
    check(1).await;
}

async fn check(half: usize) {
    let seeds = env::var("SEEDS").unwrap_or("0..1".into());
    let (first, end) = seeds.split_once("..").unwrap();
    let (prefix, catalog) = (env::var("TYPES").unwrap_or_default(), Catalog::builtin());
    let (mut failures, mut histories) = (Vec::new(), 0);
    let (mut steps, mut skips) = (BTreeMap::<String, usize>::new(), BTreeMap::<Skip, usize>::new());
    for seed in first.parse::<u64>().unwrap()..end.parse().unwrap() {
        let names = catalog.type_names().map(|name| name.as_str()).enumerate();
        for (index, name) in names
            .filter(|(index, name)| index % 2 == half && (name.starts_with(&prefix) || prefix == format!("={name}")))
        {
            let mut history = History::new(name, seed * 10_000 + index as u64, !prefix.is_empty()).await;
            if let Err(why) = history.run().await {
                failures.push(format!("{name}, seed {seed}, after {:?}: {why}", history.steps));
            }
            histories += 1;
            history.steps.iter().for_each(|step| *steps.entry(format!("{step:?}")).or_default() += 1);
            history.skips.iter().for_each(|skip| *skips.entry(*skip).or_default() += 1);
        }
    }
    println!("{histories} histories\nsteps: {steps:#?}\nskipped: {skips:#?}");
    assert!(failures.is_empty(), "{} of {histories} failed:\n{}", failures.len(), failures.join("\n\n"));
    let cut_short: usize = skips.iter().filter(|(skip, _)| skip.ends_the_history()).map(|(_, count)| count).sum();
    assert!(!prefix.is_empty() || cut_short * 25 <= histories, "{cut_short} of {histories} were cut short: {skips:?}");
}
