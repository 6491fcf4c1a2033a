//! What a history is made of, and what it may have to skip.

use sandbox::sample::Tampering;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    Create(Hazard),
    Edit(Hazard),
    DeleteArgument(Hazard),
    Tamper(Tampering),
    /// The resource is dropped from state, and imported again.
    Import,
    /// The configuration goes back to the one before.
    RollBack,
}

/// What goes wrong around an apply.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hazard {
    None,
    /// Until the apply ends, reads show the resource as it was before the write.
    Lag,
    /// Someone changes the resource while the write runs.
    Race,
    /// Someone changes the resource between the plan and the apply.
    SavedPlan,
    /// The update succeeds, and changes nothing.
    Lost,
    /// The update changes about half of the properties, and fails.
    FailsHalfway,
}

/// What the test could not do or could not judge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Skip {
    /// The resource offers nothing for the step, such as no list to reorder.
    StepDoesNotApply,
    /// The plan is empty though the resource differs, and it warns of that attribute.
    DifferenceIsWarnedOf,
    WriteOnlyValuesAfterALostUpdate,
    /// The sandbox withholds values from reads, so none can show what a lost or failed update did to one.
    RemovalsAfterALostUpdate,
    /// Someone changes the resource before it has settled. A deleted value that they change is theirs from then on.
    RemovalsBeforeTampering,
    /// The CLI stopped an apply, since unknowns turned out as AWS has them, in a list that was not ours yet and that AWS
    /// orders otherwise. The test plans again, as a user would.
    PlanWasInconsistent,
    /// The apply said that it has no way to remove a value that reads lack.
    ValueIsStranded,
    NoValidSample,
    /// The sandbox withholds all of an element, or all that tells two elements of a list apart.
    ElementsLookAlike,
    /// The sample sets two properties of which the service takes one, and the provider said so.
    SampleContradictsItself,
    /// The service requires a value that it neither returns nor lets an update send.
    CannotBeUpdated,
    /// After an import or a failed update, a write-only value counts as changed, and the sandbox refuses it as a repeat.
    StateLacksTheRefusedValue,
    /// The schema allows the edit in place, and the data knows better.
    EditReplaces,
    /// The sandbox refuses a value that the data says is needed, or one that a hazard has brought in.
    NoOverrideHelps,
    /// Our values are valid and so are the other party's, but the schema forbids them together.
    MixIsInvalid,
}

impl Skip {
    pub fn ends_the_history(self) -> bool {
        self >= Self::NoValidSample
    }
}
