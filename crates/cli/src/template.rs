//! The output path of `pixel-duet export`, with placeholders such as `{tag}` in it.

use std::fmt;
use std::str::FromStr;

const PLACEHOLDERS: [&str; 4] = ["name", "tag", "layer", "frame"];

#[derive(Clone, PartialEq)]
enum TemplatePart {
    Text(String),
    Placeholder(&'static str),
}

/// What is put in for one placeholder is never read as another.
#[derive(Clone)]
pub struct Template(Vec<TemplatePart>);

impl FromStr for Template {
    type Err = String;

    fn from_str(mut rest: &str) -> Result<Self, String> {
        let mut parts = Vec::new();
        while let Some(brace) = rest.find(['{', '}']) {
            parts.push(TemplatePart::Text(rest[..brace].into()));
            rest = &rest[brace..];
            if rest.starts_with("{{") || rest.starts_with("}}") {
                parts.push(TemplatePart::Text(rest[..1].into()));
                rest = &rest[2..];
                continue;
            }
            let written = rest.split_inclusive('}').next().unwrap_or(rest);
            let known = PLACEHOLDERS.into_iter().find(|name| written == format!("{{{name}}}"));
            parts.push(TemplatePart::Placeholder(known.ok_or_else(|| {
                format!("{written} is none of {{name}}, {{tag}}, {{layer}} and {{frame}}. Write a plain brace twice.")
            })?));
            rest = &rest[written.len()..];
        }
        parts.push(TemplatePart::Text(rest.into()));
        Ok(Self(parts))
    }
}

impl Template {
    pub fn has(&self, placeholder: &'static str) -> bool {
        self.0.contains(&TemplatePart::Placeholder(placeholder))
    }

    pub fn with(&self, placeholder: &'static str, value: &str) -> Self {
        let fill = |part: &TemplatePart| match part {
            TemplatePart::Placeholder(name) if *name == placeholder => TemplatePart::Text(value.into()),
            other => other.clone(),
        };
        Self(self.0.iter().map(fill).collect())
    }
}

impl fmt::Display for Template {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|part| match part {
            TemplatePart::Text(text) => formatter.write_str(text),
            TemplatePart::Placeholder(name) => write!(formatter, "{{{name}}}"),
        })
    }
}
