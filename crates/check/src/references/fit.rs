//! Tells a text that may be right from one that is surely of the wrong kind.

use cfn_model::naming::snake_case;
use cfn_model::{Arn, Expectation, Node, Reference, Target};
use rules::Severity;

use crate::attributes::{Attribute, Role, Types};
use crate::forms::{self, may_fit, surely_fits};
use crate::text::{Piece, Text};

/// The last words of the properties that name something, where the table does not say what.
const NAMING_WORDS: [&str; 8] = ["arn", "id", "identifier", "name", "resource", "target", "uri", "url"];

/// The last words of the properties that name nothing, such as `CidrBlock`.
const DESCRIBING_WORDS: [&str; 5] = ["block", "description", "ip", "type", "zone"];

pub enum Fault<'a> {
    /// The text is none of a row's targets.
    Unfit(&'a Reference, Severity),
    /// It is the name of a resource of another type. The target could have been given the same one.
    NameOfOtherType(&'a Reference),
    Unexpected(&'a Expectation),
    /// It holds an identifier of several parts.
    Joined(&'a Attribute, Severity),
    /// It holds an ARN or a URL where a name belongs, as in `arn:aws:s3:::${bucket.arn}`.
    Nested(&'a Attribute),
}

impl Fault<'_> {
    pub fn severity(&self) -> Severity {
        match self {
            Self::Unfit(_, severity) | Self::Joined(_, severity) => *severity,
            Self::NameOfOtherType(_) => Severity::Warning,
            Self::Unexpected(_) | Self::Nested(_) => Severity::Error,
        }
    }
}

/// How well an attribute fits a target, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Right,
    Maybe,
    NameOfOtherType,
    Wrong,
}

pub struct ReferenceChecker<'a> {
    pub types: &'a Types<'a>,
    /// The argument's node, unless it is inside JSON text.
    pub node: Option<&'a Node>,
}

impl ReferenceChecker<'_> {
    pub fn against_reference<'a>(&self, text: &Text, row: &'a Reference) -> Option<Fault<'a>> {
        let severity =
            if row.is_confirmed() || row.targets == [Target::AnyArn] { Severity::Error } else { Severity::Warning };
        if let Some(given) = text.as_attribute() {
            return match self.fit(given, &row.targets) {
                Fit::Wrong if given.meaning.role == Role::Joined => Some(Fault::Unfit(row, Severity::Error)),
                Fit::Wrong => Some(Fault::Unfit(row, severity)),
                // A log group that Lambda makes can have any name.
                Fit::NameOfOtherType if !row.may_be_absent => Some(Fault::NameOfOtherType(row)),
                _ => None,
            };
        }
        let form = forms::common(&text.forms(self.types));
        // Services put values in for `${stageVariables.x}`, `$.detail.x` and `{{x}}`, and policies have wildcards.
        if form.is_empty() || form.starts_with(['$', '*']) || form.contains("${") || form.contains("{{") {
            return None;
        }
        let is_written = !text.refers_to_resource();
        let verdict = |target: &Target| {
            let wanted = self.types.target(target);
            match target.referable() {
                Some(entry) if !entry.forms.is_empty() => {
                    (!entry.forms.iter().chain(&entry.built_in).any(|it| may_fit(&form, it))).then_some(severity)
                }
                // Some arguments that are called an ARN take a name too, and some names an ARN.
                _ if wanted.as_ref().is_none_or(Attribute::is_arn) => match may_fit(&form, "arn:*") {
                    false if !is_written => Some(severity),
                    false if row.is_stated && *target == Target::AnyArn => Some(Severity::Warning),
                    _ => None,
                },
                Some(_) if forms::is_arn(&form) && !self.takes_arns() => Some(Severity::Warning),
                _ => None,
            }
        };
        row.targets.iter().map(verdict).min()?.map(|severity| Fault::Unfit(row, severity))
    }

    pub fn against_expectation<'a>(&self, text: &Text, expected: &'a Expectation) -> Option<Fault<'a>> {
        let forms = text.forms(self.types);
        let is_barred = |form: &String| {
            expected.never.iter().any(|pattern| surely_fits(form, pattern))
                || !(expected.forms.is_empty() || expected.forms.iter().any(|pattern| may_fit(form, pattern)))
        };
        let has_form = forms.iter().any(|form| expected.forms.iter().any(|pattern| surely_fits(form, pattern)));
        let is_misfit = |given: &Attribute| {
            names_type_of(&expected.to, given) && self.fit(given, &expected.to) >= Fit::NameOfOtherType
        };
        let starts_wrongly = || {
            let mut barred = expected.not.iter().filter_map(|target| self.types.target(target));
            matches!(text.pieces(), [Piece::Attribute(first), ..] if barred.any(|it| it.is(first)))
        };
        let is_wrong = forms.iter().all(is_barred)
            || (!has_form && (text.as_attribute().is_some_and(is_misfit) || starts_wrongly()));
        is_wrong.then_some(Fault::Unexpected(expected))
    }

    /// What is wrong with a text whatever the argument takes.
    pub fn in_any_argument<'a>(&self, text: &'a Text, path: &str, row: Option<&Reference>) -> Option<Fault<'a>> {
        let mut before = String::new();
        for piece in text.pieces() {
            match piece {
                Piece::Attribute(given) if given.meaning.role == Role::Joined => match row {
                    Some(_) if text.as_attribute().is_some() => {}
                    Some(_) => return Some(Fault::Joined(given, Severity::Error)),
                    None if forms::is_arn(&before) => return Some(Fault::Joined(given, Severity::Error)),
                    None if forms::is_url(&before) || (self.node.is_some() && names_something(path)) => {
                        return Some(Fault::Joined(given, Severity::Warning));
                    }
                    None => {}
                },
                Piece::Attribute(given) if is_nested(&before, given) => return Some(Fault::Nested(given)),
                _ => {}
            }
            before += &piece.form(self.types);
        }
        None
    }

    /// How well an attribute fits the best of the targets.
    pub fn fit(&self, given: &Attribute, targets: &[Target]) -> Fit {
        let Role::Refers(referred) = &given.meaning.role else { return self.fit_own(given, targets) };
        let fit = |it| self.types.target(it).map_or(Fit::Maybe, |it| self.fit_own(&it, targets));
        // Which of several kinds it was given is not known.
        match referred.iter().map(fit).min() {
            Some(Fit::Right) if referred.len() == 1 => Fit::Right,
            Some(Fit::Wrong) => Fit::Wrong,
            _ => Fit::Maybe,
        }
    }

    fn fit_own(&self, given: &Attribute, targets: &[Target]) -> Fit {
        // Where a table's stream is named among the targets, `arn` does not let the table's own ARN in.
        let is_named = names_type_of(targets, given);
        let own = &given.model().type_name;
        let nearness = |target: &Target| match target {
            Target::Property(it, _) => (it.service() == own.service(), it == own),
            Target::AnyArn => (false, false),
        };
        let nearest = targets.iter().map(nearness).max();
        let fit = |target: &Target| match self.types.target(target) {
            Some(wanted) => match self.fit_property(given, target, &wanted) {
                // Only the nearest target gets the benefit of the doubt: a bucket's name is no load balancer's domain.
                Fit::Maybe | Fit::NameOfOtherType if Some(nearness(target)) < nearest => Fit::Wrong,
                fit => fit,
            },
            None if *target != Target::AnyArn => Fit::Maybe,
            None if is_named || given.meaning.role == Role::Joined => Fit::Wrong,
            None if given.is_arn() => Fit::Right,
            None if given.meaning.forms.iter().any(|form| may_fit(form, "arn:*")) => Fit::Maybe,
            None => Fit::Wrong,
        };
        targets.iter().map(fit).min().unwrap_or(Fit::Maybe)
    }

    fn fit_property(&self, given: &Attribute, target: &Target, wanted: &Attribute) -> Fit {
        let patterns = target.referable().map_or(&[][..], |entry| &entry.forms);
        let any = |fits: fn(&str, &str) -> bool| {
            given.meaning.forms.iter().any(|form| patterns.iter().any(|it| fits(form, it)))
        };
        let (own, other) = (&given.model().type_name, &wanted.model().type_name);
        match &given.meaning.role {
            _ if given.is(wanted) => Fit::Right,
            Role::Joined if own == other && patterns.iter().any(|it| it.contains('|')) => Fit::Right,
            Role::Joined => Fit::Wrong,
            // A user pool's own ARN ends in its id, and so fits the id's pattern.
            _ if any(surely_fits) && !(own == other && given.is_own()) => Fit::Right,
            _ if !patterns.is_empty() && !any(may_fit) => Fit::Wrong,
            _ if wanted.is_arn() && !given.meaning.forms.iter().any(|form| may_fit(form, "arn:*")) => Fit::Wrong,
            _ if patterns.is_empty() && given.is_arn() && !wanted.is_arn() && self.takes_arns() => Fit::Maybe,
            _ if own == other => fit_within_type(given, wanted),
            Role::Chosen if !patterns.is_empty() => Fit::Wrong,
            Role::Assigned if !patterns.is_empty() && given.meaning.is_described => Fit::Wrong,
            _ if may_hold_same_value(given, wanted) => Fit::Maybe,
            _ if (given.is_arn() || given.is_url()) && is_never_arn_or_url(wanted) => Fit::Wrong,
            // A row that only a name suggests may be mistaken: in IVS, a `StreamArn` could be a stream of Kinesis.
            _ if target.referable().is_none() && own.service() != other.service() => Fit::Maybe,
            Role::Chosen if wanted.meaning.role == Role::Chosen => Fit::NameOfOtherType,
            Role::Chosen | Role::Assigned => Fit::Wrong,
            _ if DESCRIBING_WORDS.contains(&last_word(&given.meaning.property).as_str()) && !patterns.is_empty() => {
                Fit::Wrong
            }
            Role::Refers(_) | Role::Setting | Role::Other => Fit::Maybe,
        }
    }

    fn takes_arns(&self) -> bool {
        self.node.is_some_and(Node::mentions_arns)
    }
}

/// Another attribute of the right resource is wrong, unless the two may hold the same.
fn fit_within_type(given: &Attribute, wanted: &Attribute) -> Fit {
    let ending = |it: &Attribute| last_word(&it.meaning.property).replace("identifier", "id");
    let is_alike = ending(given) == ending(wanted) && !given.meaning.is_described && !wanted.meaning.is_described;
    let may_be_anything = |it: &Attribute| is_bare_id(it) && it.meaning.forms.iter().any(|form| may_fit(form, "arn:*"));
    let may_be_the_name = is_bare_id(given) && wanted.meaning.role == Role::Chosen;
    if is_alike || may_be_the_name || may_be_anything(given) || may_be_anything(wanted) {
        Fit::Maybe
    } else {
        Fit::Wrong
    }
}

/// Whether attributes of two types may be the same kind of value.
fn may_hold_same_value(given: &Attribute, wanted: &Attribute) -> bool {
    let (own, other) = (&given.model().type_name, &wanted.model().type_name);
    let extends = |one: &str, other: &str| one.starts_with(other) || other.starts_with(one);
    // DocumentDB's clusters use RDS's subnet groups, and a prompt's version stands in for the prompt.
    let is_variant = own.thing() == other.thing()
        || (given.meaning.property == wanted.meaning.property && snake_case(&given.meaning.property).contains('_'))
        || (given.is_arn() && own.service() != other.service() && extends(own.service(), other.service()))
        || (given.is_arn() && own.service() == other.service() && own.thing().starts_with(other.thing()));
    // The `Id` of a setting is often that of the resource that has it.
    let mut referred = given.resource.of.references.iter().flat_map(|row| &row.targets);
    (is_variant && given.is_arn() == wanted.is_arn())
        || (is_bare_id(given) && referred.any(|it| matches!(it, Target::Property(it, _) if it == other)))
}

/// An `Id` of which nothing more is known. Some are the resource's name, and some its ARN.
fn is_bare_id(attribute: &Attribute) -> bool {
    &*attribute.meaning.property == "Id" && !attribute.meaning.is_described
}

fn is_never_arn_or_url(attribute: &Attribute) -> bool {
    !attribute.meaning.forms.iter().any(|form| may_fit(form, "arn:*") || may_fit(form, "http*://*"))
}

fn names_type_of(targets: &[Target], given: &Attribute) -> bool {
    targets.iter().any(|target| matches!(target, Target::Property(it, _) if *it == given.model().type_name))
}

fn is_nested(before: &str, given: &Attribute) -> bool {
    // A text may hold a list of ARNs. API Gateway's ARN of an invocation holds that of another service.
    let is_in_arn = forms::is_arn(before) && !before.contains([',', ';', ' ', '\n', '|', '"']);
    let is_same_service = |form: &String| forms::service(form).is_some_and(|it| forms::service(before) == Some(it));
    // After `s3://`, an access point's ARN will do, but not a bucket's, which has neither region nor account.
    let is_global = |form: &str| Arn::parse(form).is_some_and(|arn| arn.region.is_empty() && arn.account.is_empty());
    let is_unfit_host = |form: &String| forms::is_url(form) || is_global(form);
    (before.ends_with("://") && given.meaning.forms.iter().all(is_unfit_host))
        || (["http://", "https://"].contains(&before) && given.is_arn())
        || (is_in_arn && (given.is_url() || given.meaning.forms.iter().all(is_same_service)))
}

/// A tag's value or a description may hold anything, and so may a bare `Id` or `Name`, which is a label.
fn names_something(path: &str) -> bool {
    let property = path.rsplit('/').next().unwrap_or(path);
    !["Id", "Name"].contains(&property) && NAMING_WORDS.contains(&last_word(property).as_str())
}

fn last_word(property: &str) -> String {
    snake_case(property.strip_suffix('s').unwrap_or(property)).rsplit('_').next().unwrap_or_default().to_owned()
}
