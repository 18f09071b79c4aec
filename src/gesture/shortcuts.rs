//! The keyboard. One table drives both the keys and the list that `?` shows.

use super::Tool;
use crate::edit::Motion;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shortcut {
    Tool(Tool),
    Undo,
    Redo,
    SelectAll,
    Deselect,
    Copy,
    Cut,
    /// Left to the browser, whose paste event brings the system clipboard.
    Paste,
    Duplicate,
    Erase,
    Transform(Motion),
    Save,
    Open,
    Export,
    Swap,
    Brush(i32),
    Zoom(bool),
    Fit,
    Frame(i32),
    Cancel,
    Help,
}

/// What it does, its keys, and its name in the list.
#[rustfmt::skip]
pub const SHORTCUTS: &[(Shortcut, &[&str], &str)] = &[
    (Shortcut::Tool(Tool::Pencil), &["B", "P"], "Pencil"),
    (Shortcut::Tool(Tool::Eraser), &["E"], "Eraser"),
    (Shortcut::Tool(Tool::Line), &["L"], "Line"),
    (Shortcut::Tool(Tool::Rectangle), &["U"], "Rectangle"),
    (Shortcut::Tool(Tool::Ellipse), &["Shift+U"], "Ellipse"),
    (Shortcut::Tool(Tool::Fill), &["G"], "Fill"),
    (Shortcut::Tool(Tool::Picker), &["I", "O"], "Picker"),
    (Shortcut::Tool(Tool::Marquee), &["M"], "Marquee"),
    (Shortcut::Tool(Tool::Lasso), &["Q"], "Lasso"),
    (Shortcut::Tool(Tool::Wand), &["W"], "Wand"),
    (Shortcut::Tool(Tool::Move), &["V"], "Move"),
    (Shortcut::Tool(Tool::Pan), &["H"], "Pan"),
    (Shortcut::Swap, &["X"], "Swap colours"),
    (Shortcut::Brush(-1), &["["], "Smaller brush"),
    (Shortcut::Brush(1), &["]"], "Larger brush"),
    (Shortcut::Undo, &["Ctrl+Z"], "Undo"),
    (Shortcut::Redo, &["Ctrl+Shift+Z", "Ctrl+Y"], "Redo"),
    (Shortcut::SelectAll, &["Ctrl+A"], "Select all"),
    (Shortcut::Deselect, &["Ctrl+D"], "Deselect"),
    (Shortcut::Copy, &["Ctrl+C"], "Copy"),
    (Shortcut::Cut, &["Ctrl+X"], "Cut"),
    (Shortcut::Paste, &["Ctrl+V"], "Paste"),
    (Shortcut::Duplicate, &["Shift+D"], "Duplicate selection"),
    (Shortcut::Erase, &["Delete", "Backspace"], "Erase selection"),
    (Shortcut::Transform(Motion::FlipLeftRight), &["Shift+H"], "Flip left-right"),
    (Shortcut::Transform(Motion::FlipTopBottom), &["Shift+V"], "Flip top-bottom"),
    (Shortcut::Transform(Motion::Rotate), &["Shift+R"], "Rotate"),
    (Shortcut::Save, &["Ctrl+S"], "Save a file"),
    (Shortcut::Open, &["Ctrl+O"], "Import"),
    (Shortcut::Export, &["Ctrl+E"], "Export"),
    (Shortcut::Zoom(true), &["+", "="], "Zoom in"),
    (Shortcut::Zoom(false), &["-"], "Zoom out"),
    (Shortcut::Fit, &["0"], "Fit to screen"),
    (Shortcut::Frame(-1), &[","], "Previous frame"),
    (Shortcut::Frame(1), &["."], "Next frame"),
    (Shortcut::Cancel, &["Escape"], "Cancel or deselect"),
    (Shortcut::Help, &["?"], "Help"),
];

/// As in a `keydown` event. `command` is Ctrl or Cmd.
pub struct KeyPress<'a> {
    pub key: &'a str,
    pub code: &'a str,
    pub command: bool,
    pub shift: bool,
}

pub fn shortcut(press: &KeyPress) -> Option<Shortcut> {
    // A Latin layout goes by what the key says; any other by where the key is.
    let key = match press.code {
        _ if press.key.is_ascii() => press.key,
        "BracketLeft" => "[",
        "BracketRight" => "]",
        "Comma" => ",",
        "Period" => ".",
        "Digit0" => "0",
        code => code.strip_prefix("Key")?,
    };
    // Shift is part of how a symbol is typed, so it counts only on letters.
    let shift = press.shift && key.len() == 1 && key.as_bytes()[0].is_ascii_alphabetic();
    let chord =
        format!("{}{}{key}", if press.command { "Ctrl+" } else { "" }, if shift { "Shift+" } else { "" });
    SHORTCUTS
        .iter()
        .find(|(_, keys, _)| keys.iter().any(|keys| keys.eq_ignore_ascii_case(&chord)))
        .map(|(shortcut, ..)| *shortcut)
}

impl Shortcut {
    /// Its name and first key.
    pub fn label(self) -> (&'static str, &'static str) {
        SHORTCUTS
            .iter()
            .find(|(shortcut, ..)| *shortcut == self)
            .map(|(_, keys, name)| (*name, keys[0]))
            .unwrap_or_default()
    }
}
