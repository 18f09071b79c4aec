//! The keys that the person has given commands, in place of their usual ones.

use super::KeyPress;
use super::actions::{ACTIONS, Action, KeyUse};
use crate::error::{Result, capitalised, quoted, shortened};
use crate::{ensure, error};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

const MAX_FILE_BYTES: usize = 1 << 20;
/// Those that draw, aim, pan or move the focus.
const RESERVED: [&str; 8] =
    ["Enter", " ", "Tab", "Escape", "ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"];
const NAMED: [&str; 8] = ["Delete", "Backspace", "Insert", "Home", "End", "PageUp", "PageDown", "Enter"];

/// By the command's name. As a file it is JSON of the same shape.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Keymap(BTreeMap<String, Vec<String>>);

impl Action {
    pub fn can_be_rebound(&self) -> bool {
        self.key_use != KeyUse::Browser && !self.keys.contains(&"Escape")
    }
}

/// As it is shown, such as `Ctrl+Shift+L`. Fails for one that a command cannot have.
fn checked(chord: &str) -> Result<String> {
    let strip = |text: &'_ str, modifier: &str| {
        text.get(..modifier.len()).is_some_and(|start| start.eq_ignore_ascii_case(modifier))
    };
    let command = if strip(chord, "Ctrl+") { "Ctrl+" } else { "" };
    let shift = if strip(&chord[command.len()..], "Shift+") { "Shift+" } else { "" };
    let key = &chord[command.len() + shift.len()..];
    let is_reserved =
        command.is_empty() && RESERVED.iter().any(|reserved| reserved.eq_ignore_ascii_case(key));
    ensure!(
        !is_reserved,
        InvalidInput,
        "{} is needed for drawing by keyboard.",
        if key == " " { "Space" } else { key }
    );
    let is_function_key =
        key.strip_prefix(['F', 'f']).is_some_and(|number| matches!(number.parse::<u8>(), Ok(1..=24)));
    let is_one = matches!(key.as_bytes(), [only] if only.is_ascii_alphabetic() || (shift.is_empty() && only.is_ascii_graphic()));
    let named = NAMED.into_iter().find(|named| shift.is_empty() && named.eq_ignore_ascii_case(key));
    ensure!(
        is_one || (is_function_key && shift.is_empty()) || named.is_some(),
        InvalidInput,
        "{} is no key that a command can have.",
        quoted(chord)
    );
    Ok(format!("{command}{shift}{}", named.map_or_else(|| capitalised(key), String::from)))
}

impl Keymap {
    pub fn keys_of(&self, action: &Action) -> Vec<&str> {
        match self.0.get(action.name) {
            Some(own) => own.iter().map(String::as_str).collect(),
            None => action.keys.to_vec(),
        }
    }

    /// Empty if it has none.
    pub fn first_key_of(&self, action: &Action) -> &str {
        self.keys_of(action).first().copied().unwrap_or("")
    }

    /// The first key of the command with this name. Empty if it has none.
    pub fn key_for(&self, name: &str) -> String {
        let action = ACTIONS.iter().find(|action| action.name == name);
        action.map_or("", |action| self.first_key_of(action)).into()
    }

    fn holder_of(&self, chord: &str) -> Option<&'static Action> {
        ACTIONS.iter().find(|action| self.keys_of(action).iter().any(|own| own.eq_ignore_ascii_case(chord)))
    }

    pub fn action_for(&self, press: &KeyPress) -> Option<&'static Action> {
        self.holder_of(&press.chord()?)
    }

    /// The chord as it is shown, and any other command that would lose it.
    pub fn clash(&self, action: &Action, chord: &str) -> Result<(String, Option<&'static Action>)> {
        let chord = checked(chord)?;
        let other = self.holder_of(&chord).filter(|other| other.name != action.name);
        ensure!(other.is_none_or(Action::can_be_rebound), InvalidInput, "{chord} belongs to the browser.");
        Ok((chord, other))
    }

    /// Gives a command just these keys, and takes them from any other.
    pub fn bind(&mut self, action: &Action, chords: &[String]) {
        for other in ACTIONS.iter() {
            let mut keys = Vec::from_iter(self.keys_of(other).into_iter().map(String::from));
            keys.retain(|key| !chords.contains(key));
            let keys = if other.name == action.name { chords.to_vec() } else { keys };
            if keys == other.keys {
                self.0.remove(other.name);
            } else {
                self.0.insert(other.name.into(), keys);
            }
        }
    }

    pub fn to_json(&self) -> String {
        format!("{:#}\n", serde_json::json!(self))
    }

    pub fn from_json(bytes: &[u8]) -> Result<Self> {
        ensure!(bytes.len() <= MAX_FILE_BYTES, LimitExceeded, "A file of keys is at most 1 MiB.");
        let Self(wanted) = serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes))
            .map_err(|cause| {
                let cause = shortened(&cause.to_string(), 120);
                error!(
                    UnsupportedFile,
                    "It is no file of keys, which is JSON such as {{\"Pencil\": [\"P\"]}}: {cause}."
                )
            })?;
        let (mut keymap, mut given) = (Self::default(), BTreeMap::new());
        for (name, chords) in &wanted {
            let action = ACTIONS
                .iter()
                .find(|action| action.name.eq_ignore_ascii_case(name) && action.can_be_rebound());
            let action = action
                .ok_or_else(|| error!(NotFound, "There is no command {} that takes a key.", quoted(name)))?;
            let chords =
                chords.iter().map(|chord| Ok(keymap.clash(action, chord)?.0)).collect::<Result<Vec<_>>>()?;
            for chord in &chords {
                let other = given.insert(chord.clone(), action.name).unwrap_or(action.name);
                ensure!(
                    other == action.name,
                    InvalidInput,
                    "{chord} is given to both {other} and {}.",
                    action.name
                );
            }
            keymap.bind(action, &chords);
        }
        Ok(keymap)
    }
}
