//! An output path with placeholders such as `{tag}` in it.

use crate::ensure;
use std::fmt;
use std::path::Path;
use std::str::FromStr;

const PLACEHOLDERS: [&str; 6] = ["name", "dir", "tag", "layer", "frame", "variant"];

#[derive(Clone, Debug, PartialEq)]
enum TemplatePart {
    Text(String),
    Placeholder(&'static str),
}

/// What is put in for one placeholder is never read as another.
#[derive(Clone, Debug, PartialEq)]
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
                format!("{written} is none of {{name}}, {{dir}}, {{tag}}, {{layer}}, {{frame}} and {{variant}}. Write a plain brace twice.")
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

    /// The first of the placeholders that make several outputs of one input.
    pub fn splits_by(&self) -> Option<&'static str> {
        ["tag", "layer", "frame", "variant"].into_iter().find(|placeholder| self.has(placeholder))
    }

    /// Fills in `{name}`, and `{dir}`, which is the input's folder below `base`.
    pub fn for_input(&self, input: &Path, base: &Path) -> crate::error::Result<Self> {
        let name = super::name_of(input);
        ensure!(
            !self.has("name") || !name.trim_matches('.').is_empty(),
            InvalidInput,
            "{}: its name is only dots, which in a path mean a folder. Rename it.",
            input.display()
        );
        let folder = input.strip_prefix(base).unwrap_or(input).parent().unwrap_or(base).to_string_lossy();
        Ok(self.with("name", &name).with("dir", if folder.is_empty() { "." } else { &folder }))
    }

    /// Matches the path with anything in place of each placeholder.
    pub fn as_glob(&self) -> Option<super::Glob> {
        let pattern = |part: &TemplatePart| match part {
            TemplatePart::Text(text) => super::Glob::escape(text),
            TemplatePart::Placeholder(_) => "*".into(),
        };
        super::Glob::new(&String::from_iter(self.0.iter().map(pattern))).ok()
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
