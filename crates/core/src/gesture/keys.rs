//! Turns a key event into the chord by which the table of actions knows it.

use crate::geometry::{Point, point};

/// As in a `keydown` event.
#[derive(Clone, Copy, Debug, Default)]
pub struct KeyPress<'a> {
    pub key: &'a str,
    pub code: &'a str,
    /// Ctrl or Cmd.
    pub command: bool,
    pub shift: bool,
    /// Alt, Option or AltGr.
    pub alt: bool,
    /// Whether the key is being held.
    pub repeat: bool,
}

impl KeyPress<'_> {
    /// Such as `Ctrl+Shift+z`, in either case.
    pub fn chord(&self) -> Option<String> {
        let is_symbol = matches!(self.key.as_bytes(), [symbol] if symbol.is_ascii_punctuation());
        if self.alt {
            // Many layouts type brackets with Option, or with AltGr, which Windows reports as Ctrl and Alt.
            return is_symbol.then(|| self.key.into());
        }
        // A Latin layout goes by what the key says; any other by where the key is.
        let key = match self.code {
            _ if self.key.is_ascii() => self.key,
            "BracketLeft" => "[",
            "BracketRight" => "]",
            "Comma" => ",",
            "Period" => ".",
            "Digit0" => "0",
            code => code.strip_prefix("Key")?,
        };
        // Shift is part of how a symbol is typed, so it counts only on letters.
        let shift = self.shift && matches!(key.as_bytes(), [letter] if letter.is_ascii_alphabetic());
        Some(format!("{}{}{key}", if self.command { "Ctrl+" } else { "" }, if shift { "Shift+" } else { "" }))
    }
}

pub fn arrow(key: &str) -> Option<Point> {
    match key {
        "ArrowLeft" => Some(point(-1, 0)),
        "ArrowRight" => Some(point(1, 0)),
        "ArrowUp" => Some(point(0, -1)),
        "ArrowDown" => Some(point(0, 1)),
        _ => None,
    }
}
