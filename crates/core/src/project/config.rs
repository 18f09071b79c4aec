//! `pixel-duet.toml`: reading it, and adding or removing a rule with its comments kept.

use super::{CheckTable, ExportPlan, Glob, Template};
use crate::document::Document;
use crate::document::exchange::{Export, FileFormat, FormatContent, Layout, TrimUnit};
use crate::error::{Error, Result, shortened};
use crate::{ensure, error};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table};

pub const CONFIG_FILE: &str = "pixel-duet.toml";
const MAX_BYTES: usize = 1 << 20;
const BOM: char = '\u{feff}';

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {
    /// The path of the palette that new sprites start with, and that `check` holds all art to.
    pub palette: Option<String>,
    #[serde(default, rename = "export")]
    pub rules: Vec<ExportRule>,
    #[serde(default, rename = "check")]
    pub checks: Vec<CheckTable>,
}

/// One `[[export]]`. Its other keys are the options of `pixel-duet export`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExportRule {
    #[serde(deserialize_with = "parse_glob", skip_serializing)]
    pub from: Glob,
    #[serde(deserialize_with = "parse_template", skip_serializing)]
    pub to: Template,
    format: Option<String>,
    scale: Option<i64>,
    region: Option<[i64; 4]>,
    #[serde(default, rename(deserialize = "layer"), deserialize_with = "one_or_several")]
    layers: Option<Vec<String>>,
    /// A number, a range or a tag.
    #[serde(alias = "tag")]
    frame: Option<Value>,
    variant: Option<String>,
    layout: Option<String>,
    columns: Option<i64>,
    padding: Option<i64>,
    extrude: Option<i64>,
    trim: Option<bool>,
    share: Option<bool>,
    prefix: Option<String>,
    #[serde(rename(serialize = "trimBy", deserialize = "trim-by"))]
    trim_by: Option<String>,
    #[serde(rename(serialize = "frameName", deserialize = "frame-name"))]
    frame_name: Option<String>,
    #[serde(rename(serialize = "splitLayers", deserialize = "split-layers"))]
    split_layers: Option<bool>,
    json: Option<String>,
}

type Parsed<'de, T, D> = std::result::Result<T, <D as serde::Deserializer<'de>>::Error>;

pub(super) fn parse_glob<'de, D: serde::Deserializer<'de>>(value: D) -> Parsed<'de, Glob, D> {
    Glob::typed(&String::deserialize(value)?).map_err(|error| serde::de::Error::custom(error.message))
}

fn parse_template<'de, D: serde::Deserializer<'de>>(value: D) -> Parsed<'de, Template, D> {
    String::deserialize(value)?.parse().map_err(serde::de::Error::custom)
}

fn one_or_several<'de, D: serde::Deserializer<'de>>(value: D) -> Parsed<'de, Option<Vec<String>>, D> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a layer's name, or a list of names")]
    enum Names {
        One(String),
        Several(Vec<String>),
    }
    Ok(Some(match Names::deserialize(value)? {
        Names::One(name) => vec![name],
        Names::Several(names) => names,
    }))
}

impl ExportRule {
    pub fn plan(&self) -> ExportPlan {
        ExportPlan::new(self.to.clone(), json!(self))
    }

    /// The keys of a rule that repeats an export which the person has chosen. Those at their defaults are left out.
    pub fn options_for(document: &Document, export: &Export) -> Result<Vec<(String, Value)>> {
        let scale = export.size[0] / export.region.width();
        ensure!(
            export.size == [export.region.width(), export.region.height()].map(|side| side * scale),
            InvalidInput,
            "A rule can only scale by a whole factor."
        );
        ensure!(
            export.shape.is_none(),
            InvalidInput,
            "A rule cannot follow the selection. Choose another area."
        );
        let content = export.format.spec().content;
        let frame = match document.tags.iter().find(|tag| Some(tag.id) == export.tag) {
            Some(tag) => Some(json!(tag.name)),
            None if export.format.is_of_one_frame() => Some(document.frame_index(export.frames[0])? + 1)
                .filter(|number| *number > 1)
                .map(Value::from),
            None => None,
        };
        let layers = Vec::from_iter(export.layers.iter().map(|layer| document.path(*layer)));
        let is_sheet = export.format == FileFormat::Sheet;
        let sheet = &export.sheet;
        let has_columns = is_sheet
            && sheet.layout == Layout::Grid
            && export.grid() != (Export { columns: None, ..export.clone() }).grid();
        let options = [
            ("format", Some(json!(export.format.name()))),
            ("scale", (scale > 1 && content != FormatContent::Document).then(|| json!(scale))),
            ("region", (export.region != document.bounds).then(|| json!(export.region))),
            ("frame", frame),
            ("variant", export.variant.as_deref().map(Value::from)),
            ("layer", (!layers.is_empty()).then(|| json!(layers))),
            (
                "layout",
                (is_sheet && sheet.layout != Layout::Grid)
                    .then(|| json!(Layout::NAMES[sheet.layout as usize])),
            ),
            ("columns", has_columns.then(|| json!(export.columns))),
            ("padding", (is_sheet && export.padding > 0).then(|| json!(export.padding))),
            ("extrude", (is_sheet && sheet.extrude > 0).then(|| json!(sheet.extrude))),
            ("trim", (is_sheet && sheet.trim).then_some(json!(true))),
            (
                "share",
                (is_sheet && sheet.share != (sheet.layout == Layout::Packed)).then(|| json!(sheet.share)),
            ),
            ("prefix", (is_sheet && !sheet.prefix.is_empty()).then(|| json!(sheet.prefix))),
            (
                "trim-by",
                (is_sheet && sheet.trim && sheet.trim_by != TrimUnit::Frame)
                    .then(|| json!(TrimUnit::NAMES[sheet.trim_by as usize])),
            ),
            ("frame-name", (is_sheet && !sheet.frame_name.is_empty()).then(|| json!(sheet.frame_name))),
            ("split-layers", (is_sheet && sheet.split_layers).then_some(json!(true))),
            ("json", (is_sheet && sheet.is_array).then_some(json!("array"))),
        ];
        Ok(options.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect())
    }
}

fn text_of(bytes: &[u8]) -> Result<&str> {
    ensure!(bytes.len() <= MAX_BYTES, LimitExceeded, "{CONFIG_FILE}: it is over 1 MiB.");
    std::str::from_utf8(bytes)
        .map_err(|_| error!(UnsupportedFile, "{CONFIG_FILE}: it is not UTF-8 text. Save it as that."))
}

fn fault(text: &str, span: Option<std::ops::Range<usize>>, cause: &str) -> Error {
    let before = &text.as_bytes()[..span.map_or(0, |span| span.start).min(text.len())];
    let line = 1 + before.iter().filter(|byte| **byte == b'\n').count();
    error!(InvalidInput, "{CONFIG_FILE}, line {line}: {}.", shortened(cause, 400).trim_end_matches('.'))
}

impl Config {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let text = text_of(bytes)?;
        toml_edit::de::from_str(text).map_err(|cause| fault(text, cause.span(), cause.message()))
    }

    /// The file with a rule that makes this export of the sprite at `source`. It replaces one between the same two paths.
    pub fn with_rule(
        bytes: &[u8],
        source: &str,
        output: &str,
        options: &[(String, Value)],
    ) -> Result<Vec<u8>> {
        let mut rule = Table::new();
        rule["from"] = Glob::escape(source).into();
        rule["to"] = output.into();
        for (key, value) in options {
            let value = value.serialize(toml_edit::ser::ValueSerializer::new());
            rule[key] = value.map_err(|cause| error!(InvalidInput, "{key}: {cause}"))?.into();
        }
        edit_rules(bytes, |rules| {
            let position = rules.iter().position(|old| is_between(old, source, output));
            let Some(old) = position.and_then(|position| rules.get_mut(position)) else {
                return rules.push(rule);
            };
            old.retain(|key, _| rule.contains_key(key));
            for (key, value) in rule.into_iter().filter(|(key, _)| key != "from" && key != "to") {
                old[&key] = value;
            }
        })
    }

    /// The file without the rule that [`Config::with_rule`] added.
    pub fn without_rule(bytes: &[u8], source: &str, output: &str) -> Result<Vec<u8>> {
        edit_rules(bytes, |rules| rules.retain(|rule| !is_between(rule, source, output)))
    }
}

fn is_between(rule: &Table, source: &str, output: &str) -> bool {
    let text = |key| rule.get(key).and_then(Item::as_str);
    text("from") == Some(&Glob::escape(source)) && text("to") == Some(output)
}

fn edit_rules(bytes: &[u8], edit: impl FnOnce(&mut ArrayOfTables)) -> Result<Vec<u8>> {
    Config::parse(bytes)?;
    let text = text_of(bytes)?;
    let mut document: DocumentMut =
        text.parse().map_err(|cause: toml_edit::TomlError| fault(text, cause.span(), cause.message()))?;
    // A file of comments alone has them at its end, where a first rule would come before them.
    let heading = if document.is_empty() {
        document.trailing().as_str().unwrap_or_default().to_owned()
    } else {
        String::new()
    };
    if !heading.is_empty() {
        document.set_trailing("");
    }
    let rules = document.entry("export").or_insert(ArrayOfTables::new().into());
    let Some(rules) = rules.as_array_of_tables_mut() else {
        return Err(error!(
            InvalidInput,
            "{CONFIG_FILE}: write its rules as [[export]] tables, so that one can be added."
        ));
    };
    // The comments at the top of the file are read as those of the first rule, and must outlast it.
    let above = |rules: &ArrayOfTables| Some(rules.get(0)?.decor().prefix()?.as_str()?.to_owned());
    let first_comments = above(rules).filter(|above| above.contains('#'));
    edit(rules);
    let dropped = first_comments.filter(|comments| above(rules).as_ref() != Some(comments));
    let heading = heading + &dropped.unwrap_or_default();
    let gap = if heading.is_empty() || heading.ends_with('\n') { "" } else { "\n" };
    // The library writes neither a byte order mark nor Windows' line ends.
    let mut edited = format!("{heading}{gap}{document}").replace("\r\n", "\n");
    if text.contains("\r\n") {
        edited = edited.replace('\n', "\r\n");
    }
    if text.starts_with(BOM) && !edited.starts_with(BOM) {
        edited.insert(0, BOM);
    }
    Config::parse(edited.as_bytes())?;
    Ok(edited.into_bytes())
}
