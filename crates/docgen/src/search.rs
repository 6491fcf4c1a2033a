//! Finds types by whatever a person calls them.

use std::collections::HashMap;

use cfn_model::{Catalog, Entry, mistyped, nearest};

use crate::names::{AWS_NAMES, NICKNAMES, fold};
use crate::{Role, topic};

/// How many types a hint names.
const MOST_HINTED: usize = 3;

/// A word this short turns up by chance inside others, as `sg` does in `devopsguru`.
const SHORT_WORD: usize = 3;

/// A type that a search has found.
pub struct Match<'a> {
    /// The name that a configuration uses.
    pub name: &'a str,
    /// What it is used as. A registry type counts as a resource.
    pub role: Role,
    /// Its entry in the catalog. A standalone type has none.
    pub entry: Option<Entry<'a>>,
    /// The path of the attribute that does the work of the hashicorp/aws type that was searched for.
    pub attribute: Option<&'static str>,
    rank: Rank,
}

impl Match<'_> {
    /// Whether the whole search is one of its names.
    pub(crate) fn is_named(&self) -> bool {
        matches!(self.rank, Rank::Name(_) | Rank::Nickname(_))
    }

    /// Whether that name is hashicorp/aws's or its own, and no nickname.
    pub(crate) fn is_named_formally(&self) -> bool {
        matches!(self.rank, Rank::Name(_))
    }
}

/// How a type answers a search, best first. Within a kind, a lower number is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Name(usize),
    Nickname(usize),
    Words(usize),
}

/// The types that answer a search, best first. Without words, all of them in order of their names.
pub fn search<'a>(catalog: &'a Catalog, text: &str) -> Vec<Match<'a>> {
    let (query, aliases) = (Query::new(text), Aliases::by_type());
    let registry = catalog.entries().into_iter().map(|entry| (entry.name, Role::Resource, Some(entry)));
    let standalone = topic::standalone().map(|(about, role)| (about.name, role, None));
    let (mut found, none) = (Vec::new(), Aliases::default());
    for (name, role, entry) in registry.chain(standalone) {
        let aliases = aliases.get(name).unwrap_or(&none);
        let Some((rank, attribute)) = query.rank(name, entry, aliases) else { continue };
        let order = (rank, aliases.obscurity(), name.split('_').count());
        found.push(((!query.words.is_empty()).then_some(order), Match { name, role, entry, attribute, rank }));
    }
    found.sort_by_key(|(order, it)| (*order, it.name));
    found.into_iter().map(|(_, it)| it).collect()
}

/// A sentence, with a space before it, on what may have been meant by a name that no type has. It may be empty.
pub fn hint(catalog: &Catalog, written: &str) -> String {
    let (query, found) = (Query::new(written), search(catalog, written));
    let is_named = found.first().is_some_and(Match::is_named);
    if !is_named && query.counterparts.is_some_and(<[_]>::is_empty) {
        return format!(" Nothing here does the work of hashicorp/aws's {}, so keep that provider for it.", query.text);
    }
    let meant = found.iter().filter(|it| it.is_named() == is_named && !query.words.is_empty());
    let mut names: Vec<_> = meant.take(MOST_HINTED).map(|it| it.name.to_owned()).collect();
    if names.is_empty() {
        names.extend(misspelt(catalog, &query.text.replace(' ', "_")));
    }
    if names.is_empty() { String::new() } else { format!(" Did you mean {}?", names.join(" or ")) }
}

fn misspelt(catalog: &Catalog, written: &str) -> Option<String> {
    let entries = catalog.entries();
    let own = entries.iter().flat_map(|it| [Some(it.name), it.plural_name]).flatten();
    let own = own.chain(topic::standalone().map(|(about, _)| about.name));
    if written.contains("::") {
        return nearest(written, entries.iter().map(|it| it.type_name.as_str())).map(Into::into);
    }
    let is_near = |nicknames: &[String]| nicknames.iter().any(|it| mistyped(written, [&*fold(it)]).is_some());
    if let Some((name, _)) = NICKNAMES.types.iter().find(|(_, nicknames)| is_near(nicknames)) {
        return Some(name.clone());
    }
    let theirs = AWS_NAMES.keys().map(String::as_str).filter(|_| written.starts_with("aws_"));
    let is_bare = !written.starts_with("aws");
    let own = own.map(|name| name.strip_prefix("awscc_").filter(|_| is_bare).unwrap_or(name));
    nearest(written, own.chain(theirs)).map(|name| if is_bare { format!("awscc_{name}") } else { name.into() })
}

/// A type's other names.
#[derive(Default)]
struct Aliases {
    /// Its place in the list of nicknames, and those.
    nicknames: Option<(usize, &'static [String])>,
    /// The types of hashicorp/aws whose work it does, each with the attribute that does it, if one does.
    aws_names: Vec<(&'static str, Option<&'static str>)>,
}

impl Aliases {
    fn by_type() -> HashMap<&'static str, Self> {
        let mut all = HashMap::<&str, Self>::new();
        for (place, (name, nicknames)) in NICKNAMES.types.iter().enumerate() {
            all.entry(name).or_default().nicknames = Some((place, nicknames));
        }
        for (aws_name, targets) in &*AWS_NAMES {
            for (name, attribute) in targets.iter().map(|target| split_target(target)) {
                all.entry(name).or_default().aws_names.push((aws_name, attribute));
            }
        }
        all
    }

    /// A type that has a nickname is much used, and one that the table of hashicorp/aws's names leads to is fairly so.
    fn obscurity(&self) -> (usize, bool) {
        (self.nicknames.map_or(usize::MAX, |(place, _)| place), self.aws_names.is_empty())
    }

    fn nicknames(&self) -> impl Iterator<Item = &'static str> {
        self.nicknames.into_iter().flat_map(|(_, nicknames)| nicknames).map(String::as_str)
    }
}

fn split_target(target: &str) -> (&str, Option<&str>) {
    target.split_once('.').map_or((target, None), |(name, path)| (name, Some(path)))
}

struct Query {
    /// In lower case, without `data.`.
    text: String,
    /// Its letters and digits.
    folded: String,
    words: Vec<String>,
    /// What the table has for it, if it is a name in hashicorp/aws.
    counterparts: Option<&'static [String]>,
}

impl Query {
    fn new(written: &str) -> Self {
        let lower = written.trim().to_lowercase();
        let text = topic::split_mode(&lower).1.to_owned();
        let words = text.split_whitespace().map(fold).filter(|word| !word.is_empty()).collect();
        Self { folded: fold(&text), words, counterparts: AWS_NAMES.get(&text).map(Vec::as_slice), text }
    }

    fn rank(&self, name: &str, entry: Option<Entry>, aliases: &Aliases) -> Option<(Rank, Option<&'static str>)> {
        let counterparts = self.counterparts.unwrap_or_default();
        let mut targets = counterparts.iter().map(|target| split_target(target)).enumerate();
        if let Some((place, (_, attribute))) = targets.find(|(_, (target, _))| *target == name) {
            return Some((Rank::Name(place), attribute));
        }
        let bare = fold(name.strip_prefix("awscc_").unwrap_or(name));
        let prefix = self.folded.strip_suffix(&bare);
        // The registry's name has the same letters as the one in hashicorp/aws, unless the table knows better.
        if matches!(prefix, Some("" | "awscc")) || (prefix == Some("aws") && counterparts.is_empty()) {
            return Some((Rank::Name(0), None));
        }
        if aliases
            .nicknames()
            .any(|it| self.folded.strip_prefix(&fold(it)).is_some_and(|rest| matches!(rest, "" | "s")))
        {
            return Some((Rank::Nickname(aliases.obscurity().0), None));
        }
        // `aws_lb` without its prefix, or with ours.
        let unprefixed = self.folded.strip_prefix("awscc").unwrap_or(&self.folded);
        let is_meant = |aws_name: &str| fold(aws_name).strip_prefix("aws") == Some(unprefixed);
        if let Some((_, attribute)) = aliases.aws_names.iter().find(|(aws_name, _)| is_meant(aws_name)) {
            return Some((Rank::Nickname(usize::MAX), *attribute));
        }

        let service = entry.and_then(|entry| NICKNAMES.services.get(&fold(entry.type_name.service())));
        let mut own = vec![name];
        own.extend(entry.iter().flat_map(|entry| [Some(entry.type_name.as_str()), entry.plural_name]).flatten());
        // `tgw` also stands for the start of awscc_ec2_transit_gateway_connect.
        let stems =
            NICKNAMES.types.iter().filter(|(stem, _)| name.strip_prefix(stem).is_some_and(|it| it.starts_with('_')));
        let inherited = stems.filter_map(|(_, nicknames)| nicknames.first()).chain(service.into_iter().flatten());
        let mut others: Vec<_> = aliases.nicknames().chain(inherited.map(String::as_str)).collect();
        others.extend(aliases.aws_names.iter().map(|(aws_name, _)| *aws_name));
        let cost = |word: &String| {
            let best = |names: &[&str]| names.iter().filter_map(|name| fit(word, name)).min();
            let by_other = best(&others).filter(|fit| *fit == Fit::Whole).map(|_| Fit::WholeOfAlias);
            best(&own).into_iter().chain(by_other).min().map(|fit| fit as usize)
        };
        Some((Rank::Words(self.words.iter().map(cost).sum::<Option<usize>>()?), None))
    }
}

/// How a word of the search stands in a name, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    /// It is one of the name's words, or several in a row.
    Whole,
    WholeOfAlias,
    /// It starts where one of them does.
    Start,
    Inside,
}

fn fit(word: &str, name: &str) -> Option<Fit> {
    let folded = fold(name);
    let parts = name.split([' ', '_', ':']);
    let is_edge = |at: usize| {
        let mut ends = parts.clone().scan(0, |end, part| {
            *end += part.len();
            Some(*end)
        });
        at == 0 || ends.any(|end| end == at)
    };
    let fit_at = |(at, _)| match (is_edge(at), is_edge(at + word.len())) {
        (true, true) => Some(Fit::Whole),
        (true, false) => Some(Fit::Start),
        (false, _) => (word.len() > SHORT_WORD).then_some(Fit::Inside),
    };
    folded.match_indices(word).filter_map(fit_at).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(text: &str) -> Vec<String> {
        let spell = |it: &Match| [it.name].into_iter().chain(it.attribute).collect::<Vec<_>>().join(".");
        search(&Catalog::builtin(), text).iter().map(spell).collect()
    }

    #[test]
    fn the_best_match_is_first() {
        for (text, best) in [
            ("alb", "elasticloadbalancingv2_load_balancer"),
            ("NLB", "elasticloadbalancingv2_load_balancer"),
            ("Load Balancers", "elasticloadbalancingv2_load_balancer"),
            ("alb listener", "elasticloadbalancingv2_listener"),
            ("acm", "certificatemanager_certificate"),
            ("sg", "ec2_security_group"),
            ("sg ingress", "ec2_security_group_ingress"),
            ("tgw connect", "ec2_transit_gateway_connect"),
            ("ddb global", "dynamodb_global_table"),
            ("Route 53", "route53_hosted_zone"),
            ("k8s addon", "eks_addon"),
            ("s3 bucket", "s3_bucket"),
            ("AWS::SQS::Queue", "sqs_queue"),
            ("awscc_sqs_queues", "sqs_queue"),
            ("aws_lb", "elasticloadbalancingv2_load_balancer"),
            ("AWS_DB_INSTANCE", "rds_db_instance"),
            ("aws_iam_policy", "iam_managed_policy"),
            ("aws_api_gateway_model", "apigateway_model"),
            ("aws_s3_bucket_versioning", "s3_bucket.versioning_configuration"),
            ("cloudwatch_log_group", "logs_log_group"),
            ("aws_s3_object", "s3_object"),
            ("data.aws_caller_identity", "caller_identity"),
        ] {
            assert_eq!(names(text).first(), Some(&format!("awscc_{best}")), "{text}");
        }
    }

    #[test]
    fn a_short_word_is_not_looked_for_inside_others() {
        assert_eq!(names("sg").iter().find(|name| !name.contains("security_group") && !name.contains("network")), None);
        assert!(names("balanc").contains(&"awscc_lightsail_load_balancer".into()));
        assert_eq!(names("ü*"), [""; 0]);
    }

    #[test]
    fn no_words_find_every_type_in_order() {
        let all = names(" ");
        assert_eq!(all.len(), Catalog::builtin().entries().len() + topic::standalone().count());
        assert!(all.is_sorted());
    }

    #[test]
    fn a_hint_names_what_was_meant() {
        for (written, expected) in [
            ("awscc_s3_buket", " Did you mean awscc_s3_bucket?"),
            ("awscc_s3_objcet", " Did you mean awscc_s3_object?"),
            ("caller_identty", " Did you mean awscc_caller_identity?"),
            ("aws_db_instanse", " Did you mean aws_db_instance?"),
            ("aws_lb", " Did you mean awscc_elasticloadbalancingv2_load_balancer?"),
            ("aws_ami", " Nothing here does the work of hashicorp/aws's aws_ami, so keep that provider for it."),
            ("lod balancer", " Did you mean awscc_elasticloadbalancingv2_load_balancer?"),
            ("zzzzzz", ""),
            ("", ""),
        ] {
            assert_eq!(hint(&Catalog::builtin(), written), expected, "{written}");
        }
    }
}
