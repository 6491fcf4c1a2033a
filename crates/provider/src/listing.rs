//! Plural data sources and list resources, which take the same arguments.

use cfn_model::{Identifier, Json, Model};
use engine::identifier::{self, ID};
use engine::refresh::refresh;
use engine::{Ledger, Live, Origin, Prior, codec};
use futures_util::stream::BoxStream;
use futures_util::{StreamExt, TryStreamExt, future};
use lifecycle::{Failure, Kind, Resource, Target};
use tf_core::{Diagnostic, Path, Value};
use tf_plugin::{ListRequest, Listed, Listing};

use crate::account::Connection;
use crate::failure::Subject;
use crate::{Filter, identity};

/// How many reads a listing has under way. The limiter paces them once the service throttles.
const CONCURRENT_READS: usize = 64;

pub(crate) fn validate(model: &Model, config: &Value) -> Vec<Diagnostic> {
    filters(model, config).filter_map(Result::err).collect()
}

fn filters(model: &Model, config: &Value) -> impl Iterator<Item = Result<Filter, Diagnostic>> {
    config.get("filter").elements().iter().enumerate().filter_map(|(index, block)| {
        let filter = Filter::new(model, block.get("name").as_str()?, block.get("values").elements());
        Some(filter.map_err(|error| error.at(Path::of("filter").index(index).attribute("name"))))
    })
}

pub(crate) async fn read_data_source(
    connection: &Connection,
    model: &Model,
    config: Value,
) -> Result<Value, Diagnostic> {
    let search = Search::new(connection, model, &config)?;
    let ids: Vec<_> = search.run(false).map_ok(|found| Value::from(found.identifier.as_str())).try_collect().await?;
    let mut state = config.clone();
    state.set("ids", Value::List(ids));
    state.set(ID, search.target.region.into());
    state.set(model.region_attribute(), search.target.region.into());
    Ok(state)
}

pub(crate) async fn list(
    connection: &Connection,
    model: &Model,
    request: &ListRequest,
    listing: &Listing,
) -> Result<(), Diagnostic> {
    let search = Search::new(connection, model, &request.config)?;
    let (account, region) = (connection.account_id().await?, search.target.region);
    let mut results = search.run(request.include_state || identity::searched_by(model).is_some()).take(request.limit);
    while let Some(Resource { identifier, properties }) = results.try_next().await? {
        let known = Prior(Value::object([(ID, identifier.as_str().into()), (model.region_attribute(), region.into())]));
        let state = refresh(model, &known, Live(properties), &Ledger::unread(Origin::Imported), &connection.tags).state;
        let identity = identity::of(model, &state, &account, region);
        listing
            .send(Listed {
                display_name: identifier.to_string(),
                identity,
                state: if request.include_state { state } else { Value::Null },
            })
            .await;
    }
    Ok(())
}

/// The identifier of the only resource that has this value at this attribute.
pub(crate) async fn find_one(
    connection: &Connection,
    model: &Model,
    region: Option<&str>,
    name: &str,
    value: &Value,
) -> Result<Identifier, Diagnostic> {
    let filter = Value::object([("name", name.into()), ("values", Value::List(vec![value.clone()]))]);
    let config = Value::object([("filter", Value::List(vec![filter])), (model.region_attribute(), region.into())]);
    let found: Vec<_> = Search::new(connection, model, &config)?.run(false).try_collect().await?;
    match &found[..] {
        [only] => Ok(only.identifier.clone()),
        _ => {
            let detail =
                format!("{} resources have that `{name}`. Check it and the region, or import by `id`.", found.len());
            Err(Diagnostic::error("Invalid identity", detail))
        }
    }
}

struct Search<'a> {
    connection: &'a Connection,
    model: &'a Model,
    target: Target<'a>,
    inputs: Json,
    filters: Vec<Filter>,
}

impl<'a> Search<'a> {
    fn new(connection: &'a Connection, model: &'a Model, config: &'a Value) -> Result<Self, Diagnostic> {
        let region = config.get(model.region_attribute()).as_str().unwrap_or(connection.account.default_region());
        Ok(Self {
            connection,
            model,
            target: Target { region, type_name: &model.type_name },
            inputs: codec::properties(&model.list_inputs, config),
            filters: filters(model, config).collect::<Result<_, _>>()?,
        })
    }

    /// The resources that pass the filters. Each is read only if a filter or `wants_properties` needs it.
    fn run(&self, wants_properties: bool) -> BoxStream<'_, Result<Resource, Diagnostic>> {
        let inputs = self.inputs.as_object().is_some_and(|inputs| !inputs.is_empty()).then(|| self.inputs.clone());
        let listed = self.connection.lifecycle.list(self.target, inputs, &self.connection.stop);
        listed
            .map_err(|failure| self.list_error(&failure))
            .map_ok(move |resource| self.examine(resource, wants_properties))
            .try_buffered(CONCURRENT_READS)
            .try_filter_map(|found| future::ready(Ok(found)))
            .boxed()
    }

    async fn examine(&self, listed: Resource, wants_properties: bool) -> Result<Option<Resource>, Diagnostic> {
        let Self { connection, model, target, filters, .. } = self;
        let id = &listed.identifier;
        let verdicts: Vec<_> = filters.iter().map(|filter| filter.admits_identifier(model, id)).collect();
        if verdicts.contains(&Some(false)) {
            return Ok(None);
        }
        if !wants_properties && !verdicts.contains(&None) {
            return Ok(Some(listed));
        }
        let on_the_wire = identifier::on_the_wire(model, id, &codec::attributes(&model.root, &listed.properties));
        let read = connection.lifecycle.read(*target, &on_the_wire, &connection.stop).await;
        let subject =
            Subject { model, region: target.region, id: Some(id), attributes: Value::NULL, earlier: Value::NULL };
        // One that has gone since the listing is simply not there.
        let found = read.map_err(|failure| subject.error(&failure, None))?;
        let passes = |found: &Resource| {
            filters
                .iter()
                .zip(&verdicts)
                .all(|(filter, verdict)| verdict.is_some() || filter.admits(model, id, &found.properties))
        };
        Ok(found.filter(passes).map(|found| Resource { identifier: id.clone(), ..found }))
    }

    fn list_error(&self, failure: &Failure) -> Diagnostic {
        let inputs = self.model.list_inputs.fields();
        let unset: Vec<_> = inputs.iter().filter(|input| self.inputs.get(&*input.property).is_none()).collect();
        let needed = |only_required: bool| {
            let names = unset
                .iter()
                .filter(|input| input.required || !only_required)
                .map(|input| format!("`{}`", input.attribute));
            Some(names.collect::<Vec<_>>().join(", ")).filter(|names| !names.is_empty())
        };
        let advice = match (needed(true), needed(false)) {
            (Some(required), _) => Some(format!("This type is listed under a parent. Set {required}.")),
            (None, optional) => optional.map(|optional| format!("The listing may need one of {optional}.")),
        };
        let subject = Subject {
            model: self.model,
            region: self.target.region,
            id: None,
            attributes: Value::NULL,
            earlier: Value::NULL,
        };
        subject.error(failure, advice.filter(|_| failure.kind == Kind::Invalid))
    }
}
