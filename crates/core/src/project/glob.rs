//! A pattern for paths, such as `art/**/*.{ase,png}`. `*` stays within a folder, and `**` does not.

use super::path_style::has_drive;
use crate::error::{Result, quoted};
use crate::{ensure, error};

const SPECIAL: [char; 4] = ['*', '?', '[', '{'];
const MAX_BYTES: usize = 1024;
/// Matching tries every choice of alternatives.
const MAX_CHOICES: usize = 4096;

#[derive(Clone, Debug, PartialEq)]
pub struct Glob(String);

impl Glob {
    pub fn new(text: &str) -> Result<Self> {
        let is_absolute = text.starts_with('/') || (has_drive(text) && text[2..].starts_with('/'));
        let text = &Vec::from_iter(text.split('/').filter(|part| !matches!(*part, "" | "."))).join("/");
        ensure!(
            !text.trim().is_empty() && text.len() <= MAX_BYTES,
            InvalidInput,
            "give a path or a glob, of at most 1,024 bytes."
        );
        ensure!(
            !is_absolute && text.split('/').all(|part| part != ".."),
            InvalidInput,
            "{} leads outside the root folder. Give it from the root on.",
            quoted(text)
        );
        fast_glob::validate(text)
            .map_err(|cause| error!(InvalidInput, "{} is no glob: {cause}.", quoted(text)))?;
        let choices = text
            .split('{')
            .skip(1)
            .map(|group| group.matches(',').count() + 1)
            .fold(1, usize::saturating_mul);
        ensure!(choices <= MAX_CHOICES, LimitExceeded, "{} has too many alternatives.", quoted(text));
        // A leading `!` would mean all other paths.
        Ok(Self(if text.starts_with('!') { format!("\\{text}") } else { text.into() }))
    }

    /// As a person or an agent has typed it, perhaps with the `\` of Windows between its folders. That still escapes a
    /// bracket, a brace or another of itself.
    pub fn typed(text: &str) -> Result<Self> {
        let (mut slashed, mut characters) = (String::new(), text.chars().peekable());
        while let Some(character) = characters.next() {
            match characters.next_if(|next| character == '\\' && "[]{}!\\".contains(*next)) {
                Some(escaped) => slashed.extend([character, escaped]),
                None => slashed.push(if character == '\\' { '/' } else { character }),
            }
        }
        Self::new(&slashed)
    }

    /// Whether the text could stand for more than one path.
    pub fn is_pattern(text: &str) -> bool {
        text.contains(SPECIAL)
    }

    /// The text of a glob that matches this path alone.
    pub fn escape(path: &str) -> String {
        let mut text = String::new();
        for character in path.chars() {
            match character {
                // A `\` before these is how Windows parts folders.
                '*' | '?' => text.extend(['[', character, ']']),
                '[' | ']' | '{' | '}' | '\\' => text.extend(['\\', character]),
                _ => text.push(character),
            }
        }
        text
    }

    pub fn text(&self) -> &str {
        &self.0
    }

    /// The one path that it matches, if it is no more than that.
    pub fn literal(&self) -> Option<String> {
        let mut path = String::new();
        let mut characters = self.0.chars();
        while let Some(character) = characters.next() {
            match character {
                '\\' => path.extend(characters.next()),
                '[' if characters.as_str().starts_with("*]") || characters.as_str().starts_with("?]") => {
                    path.extend(characters.next());
                    characters.next();
                }
                special if SPECIAL.contains(&special) => return None,
                plain => path.push(plain),
            }
        }
        Some(path)
    }

    /// The folder that all of its matches are under. It is empty for the root.
    pub fn base(&self) -> &str {
        let fixed = self
            .0
            .find(|character| SPECIAL.contains(&character) || character == '\\')
            .unwrap_or(self.0.len());
        self.0[..fixed].rsplit_once('/').map_or("", |(folder, _)| folder)
    }

    /// The same pattern, below another folder than its base.
    pub fn below(&self, base: &str) -> Self {
        let rest = self.0[self.base().len()..].trim_start_matches('/');
        Self(if base.is_empty() { rest.into() } else { format!("{}/{rest}", Self::escape(base)) })
    }

    /// Letter case makes no difference, so that a project builds the same on every system.
    pub fn matches(&self, path: &str) -> bool {
        fast_glob::glob_match(self.0.to_ascii_lowercase(), path.to_ascii_lowercase())
    }
}
