//! Writes a sheet's JSON with the line breaks that Aseprite gives it, so that a game's committed files change only where its
//! art did. Unlike a JSON library, it also keeps frames that have the same name.

use pixel_duet_core::format::sheet::data;
use serde_json::Value;

fn fields(object: &Value, write: impl Fn(&Value) -> String) -> Vec<String> {
    let field =
        |(name, value): (&String, &Value)| format!("{}: {}", Value::from(name.as_str()), write(value));
    object.as_object().into_iter().flatten().map(field).collect()
}

fn on_one_line(value: &Value) -> String {
    match value {
        Value::Object(_) => format!("{{ {} }}", fields(value, on_one_line).join(", ")),
        Value::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(on_one_line)).join(", ")),
        _ => value.to_string(),
    }
}

fn lines(items: impl IntoIterator<Item = String>, indent: usize) -> String {
    Vec::from_iter(items.into_iter().map(|item| format!("\n{:indent$}{item}", ""))).join(",")
}

pub fn write(frames: impl Iterator<Item = (String, Value)>, is_array: bool, meta: &Value) -> String {
    let block = |entry: &Value| format!("{{{}\n   }}", lines(fields(entry, on_one_line), 4));
    let frame = |(name, entry): (String, Value)| match is_array {
        true => block(&data::with_name(name, entry)),
        false => format!("{}: {}", Value::from(name), block(&entry)),
    };
    let in_meta = |value: &Value| match value {
        Value::Array(items) => format!("[{}\n  ]", lines(items.iter().map(on_one_line), 3)),
        _ => on_one_line(value),
    };
    let (open, close) = if is_array { ('[', ']') } else { ('{', '}') };
    let (frames, meta) = (lines(frames.map(frame), 3), lines(fields(meta, in_meta), 2));
    format!("{{ \"frames\": {open}{frames}\n {close},\n \"meta\": {{{meta}\n }}\n}}\n")
}
