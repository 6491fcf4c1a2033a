//! Makes an apply go wrong.

use std::sync::{Arc, Mutex};

use sandbox::sample::{self, Tampering};
use sandbox::{Action, Fault};
use serde_json::Value as Json;

use super::{Hazard, History, Skip};

impl History {
    pub(super) fn arm(&mut self, hazard: Hazard, before: &Json) {
        self.oracle.is_disturbed |= hazard != Hazard::None;
        self.is_unseen = matches!(hazard, Hazard::Lag | Hazard::FailsHalfway);
        if hazard == Hazard::Lost && self.cli.model.root.traits.holds_write_only && !self.oracle.ignores_write_only {
            self.oracle.ignores_write_only = true;
            self.skips.push(Skip::WriteOnlyValuesAfterALostUpdate);
        }
        if matches!(hazard, Hazard::Lost | Hazard::FailsHalfway) && self.oracle.quirks.withholds {
            self.skips.push(Skip::RemovalsAfterALostUpdate);
        }
        let (schema, before, mut rng) = (self.schema.clone(), before.clone(), self.rng.fork());
        match hazard {
            Hazard::None | Hazard::SavedPlan => {}
            Hazard::Lost => self.cli.cloud.service().inject(Action::Update, Fault::Ignore, 1),
            // A member or an order that comes with the write itself cannot be told from the service's own doing.
            Hazard::Race => self.cli.on_write(move |written| {
                let kind = rng.choice([Tampering::Scalar, Tampering::Insert, Tampering::Delete]).unwrap();
                *written = sample::tamper(&schema, written, kind, rng.u64(..)).unwrap_or(written.take());
            }),
            Hazard::FailsHalfway => {
                let fault = Fault::FailAfterwards { code: "InvalidRequest".into(), message: "injected".into() };
                self.cli.cloud.service().inject(Action::Update, fault, 1);
                let mut before = before;
                self.cli.on_write(move |written| {
                    // The provider may try once more, and that update is left alone.
                    let before = before.take();
                    let undone = before.as_object().into_iter().flatten().filter(|_| rng.bool());
                    undone.for_each(|(name, old)| written[name] = old.clone());
                });
            }
            Hazard::Lag => {
                let (is_written, mut stale) = (Arc::new(Mutex::new(false)), None);
                let on_write = is_written.clone();
                self.cli.on_write(move |_| *on_write.lock().unwrap() = true);
                // A new resource shows only what identifies it, or is read-only.
                let early = schema.identifier.iter().chain(&schema.read_only);
                let early: Vec<_> = early.filter(|it| it.steps().len() == 1).map(|it| it.steps()[0].clone()).collect();
                self.cli.on_read(move |read| match (*is_written.lock().unwrap(), &stale) {
                    (false, _) => stale = Some(read.clone()),
                    (true, Some(stale)) => *read = Json::clone(stale),
                    (true, None) => read.as_object_mut().unwrap().retain(|name, _| early.contains(name)),
                });
            }
        }
    }

    pub(super) fn disarm(&self) {
        self.cli.on_write(|_| {});
        self.cli.on_read(|_| {});
        self.cli.cloud.service().heal();
    }
}
