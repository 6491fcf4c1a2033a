//! Writes `tracing` events as the JSON lines that the CLI merges into its own log.

use std::io::Write;
use std::{env, fmt, io};

use serde_json::{Map, Value as Json};
use tracing::field::{Field, Visit};
use tracing::level_filters::LevelFilter;
use tracing::span::{Attributes, Id, Record};
use tracing::subscriber::Interest;
use tracing::{Event, Metadata, Subscriber};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};
use tracing_subscriber::registry::LookupSpan;

/// Starts logging at the level of the first of `TF_LOG_PROVIDER_<NAME>`, `TF_LOG_PROVIDER` and `TF_LOG` that is set.
/// With none, there is no subscriber, and an event costs one comparison.
///
/// Only this crate and `crates` (named as in paths: `cloud_control`) are heard, because libraries trace request bodies
/// and so secrets. An event carries the fields of the spans around it.
pub fn init(provider_name: &str, crates: &'static [&'static str]) {
    let own = format!("TF_LOG_PROVIDER_{}", provider_name.to_ascii_uppercase());
    let level = level([own.as_str(), "TF_LOG_PROVIDER", "TF_LOG"].map(|name| env::var(name).unwrap_or_default()));
    if level != LevelFilter::OFF {
        let write = |line: &str| drop(io::stderr().write_all(line.as_bytes()));
        tracing::subscriber::set_global_default(tracing_subscriber::registry().with(Lines { level, crates, write }))
            .ok();
    }
}

/// As in the CLIs, a word that is no level (`1`, `JSON`) means everything.
fn level(settings: [String; 3]) -> LevelFilter {
    let Some(setting) = settings.iter().find(|setting| !setting.is_empty()) else { return LevelFilter::OFF };
    match setting.to_ascii_lowercase().as_str() {
        "off" => LevelFilter::OFF,
        "error" => LevelFilter::ERROR,
        "warn" => LevelFilter::WARN,
        "info" => LevelFilter::INFO,
        "debug" => LevelFilter::DEBUG,
        _ => LevelFilter::TRACE,
    }
}

struct Lines<W> {
    level: LevelFilter,
    crates: &'static [&'static str],
    write: W,
}

impl<W> Lines<W> {
    fn hears(&self, metadata: &Metadata<'_>) -> bool {
        let source = metadata.module_path().and_then(|path| path.split("::").next()).unwrap_or_default();
        *metadata.level() <= self.level && (source == env!("CARGO_CRATE_NAME") || self.crates.contains(&source))
    }
}

impl<S: Subscriber + for<'a> LookupSpan<'a>, W: Fn(&str) + 'static> Layer<S> for Lines<W> {
    fn register_callsite(&self, metadata: &'static Metadata<'static>) -> Interest {
        if self.hears(metadata) { Interest::always() } else { Interest::never() }
    }

    fn enabled(&self, metadata: &Metadata<'_>, _: Context<'_, S>) -> bool {
        self.hears(metadata)
    }

    fn on_new_span(&self, attributes: &Attributes<'_>, id: &Id, context: Context<'_, S>) {
        self.on_record(id, &Record::new(attributes.values()), context);
    }

    fn on_record(&self, id: &Id, record: &Record<'_>, context: Context<'_, S>) {
        let Some(span) = context.span(id) else { return };
        let mut extensions = span.extensions_mut();
        let mut fields = extensions.remove::<Fields>().unwrap_or_default();
        record.record(&mut fields);
        extensions.insert(fields);
    }

    fn on_event(&self, event: &Event<'_>, context: Context<'_, S>) {
        let mut fields = Fields::default();
        fields.put("@level", event.metadata().level().as_str().to_ascii_lowercase());
        fields.put("@module", event.metadata().target());
        // The CLI's parser wants exactly six decimals.
        fields.put("@timestamp", format!("{:.6}", jiff::Timestamp::now()));
        for span in context.event_scope(event).into_iter().flat_map(|scope| scope.from_root()) {
            fields.0.extend(span.extensions().get::<Fields>().into_iter().flat_map(|outer| outer.0.clone()));
        }
        event.record(&mut fields);
        (self.write)(&format!("{}\n", Json::Object(fields.0)));
    }
}

#[derive(Default)]
struct Fields(Map<String, Json>);

impl Fields {
    fn put(&mut self, name: &str, value: impl Into<Json>) {
        match (name, value.into()) {
            // A message that is no string crashes the CLI.
            ("message", text @ Json::String(_)) => self.0.insert("@message".into(), text),
            (name, value) => self.0.insert(name.into(), value),
        };
    }
}

impl Visit for Fields {
    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        self.put(field.name(), format!("{value:?}"));
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        self.put(field.name(), value);
    }

    fn record_i64(&mut self, field: &Field, value: i64) {
        self.put(field.name(), value);
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        self.put(field.name(), value);
    }

    fn record_bool(&mut self, field: &Field, value: bool) {
        self.put(field.name(), value);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[test]
    fn the_most_specific_setting_wins() {
        let check = |settings: [&str; 3]| level(settings.map(Into::into));
        assert_eq!(check(["", "", ""]), LevelFilter::OFF);
        assert_eq!(check(["", "Off", "TRACE"]), LevelFilter::OFF);
        assert_eq!(check(["warn", "DEBUG", ""]), LevelFilter::WARN);
        assert_eq!(check(["", "", "1"]), LevelFilter::TRACE);
    }

    #[test]
    fn a_line_has_our_event_and_its_spans_and_no_library_is_heard() {
        let (sender, lines) = mpsc::channel();
        let write = move |line: &str| sender.send(line.parse::<Json>().unwrap()).unwrap();
        let subscriber = tracing_subscriber::registry().with(Lines { level: LevelFilter::TRACE, crates: &[], write });
        tracing::subscriber::with_default(subscriber, || {
            let _call = tracing::error_span!("call", tf_rpc = "Read").entered();
            // HTTP/2's handshake traces its settings, even with nobody to talk to.
            let (socket, _other_end) = tokio::io::duplex(1024);
            let handshake = hyper::client::conn::http2::handshake::<_, _, String>(
                hyper_util::rt::TokioExecutor::new(),
                hyper_util::rt::TokioIo::new(socket),
            );
            drop(tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(handshake).unwrap());
            tracing::debug!(attempt = 2, "two\nlines");
        });
        let [line] = <[Json; 1]>::try_from(lines.iter().collect::<Vec<_>>()).unwrap();
        assert_eq!([&line["@level"], &line["@message"], &line["tf_rpc"]], ["debug", "two\nlines", "Read"]);
        assert_eq!(line["attempt"], 2);
        assert_eq!(line["@timestamp"].as_str().unwrap().len(), "2026-01-02T03:04:05.000000Z".len());
    }
}
