//! The data source that reads one resource.

use cfn_model::{Identifier, Model};
use engine::codec;
use engine::identifier::{self, ID};
use lifecycle::Target;
use tf_core::{Diagnostic, Path, Value};

use crate::account::Connection;
use crate::failure::Subject;

pub(crate) fn validate(model: &Model, config: &Value) -> Option<Diagnostic> {
    identifier::check(model, &identifier::stored(config)?).err().map(|error| error.at(Path::of(ID)))
}

pub(crate) async fn read(connection: &Connection, model: &Model, config: &Value) -> Result<Value, Diagnostic> {
    let region = config.get(model.region_attribute()).as_str().unwrap_or(connection.account.default_region());
    let id = &Identifier::new(config.get(ID).as_str().unwrap_or_default());
    let target = Target { region, type_name: &model.type_name };
    let read = connection.lifecycle.read(target, id, &connection.stop).await;
    let subject = Subject { model, region, id: Some(id), attributes: Value::NULL, earlier: Value::NULL };
    let Some(mut resource) = read.map_err(|failure| subject.error(&failure, None))? else {
        let (type_name, format) = (&model.type_name, model.identifier_format());
        let detail = format!(
            "{type_name} {id:?} does not exist in {region}. Check the region, and `id`, whose form is {format}."
        );
        return Err(Diagnostic::error("Resource not found", detail).at(Path::of(ID)));
    };
    connection.tags.hide_ignored(model, &mut resource.properties);
    let mut state = codec::attributes(&model.root, &resource.properties);
    state.set(ID, id.as_str().into());
    state.set(model.region_attribute(), region.into());
    Ok(state)
}
