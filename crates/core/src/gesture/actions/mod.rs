//! The person's commands. One table feeds the keys, the buttons, the menus and the help.

mod table;

use super::EditorUi;
use crate::error;
use crate::error::Result;
use icondata_core::Icon;
use std::sync::LazyLock;

pub static ACTIONS: LazyLock<Vec<Action>> = LazyLock::new(table::all);

/// A row of buttons, or a menu.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bar {
    /// A family of tools.
    Tools(usize),
    Library,
    History,
    Files,
    Window,

    /// Offered while the document is blank.
    Start,
    Clipboard,
    Selection,
    /// Offered while a gesture waits to be confirmed.
    Composing,
    Ramp,
    /// Offered while the timeline has a range.
    Range,
    Canvas,
    Status,
    ZoomOut,
    ZoomIn,
    Colors,
    Palette,
    Layers,
    Tiles,
    Frames,
    Durations,
    Agent,
    MoreMenu,
    PaletteMenu,
    LayersMenu,
    EffectsMenu,
    SelectMenu,
    BrushMenu,
    RangeMenu,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KeyUse {
    /// On the canvas, once however long it is held.
    Once,
    Repeating,
    /// Also in a field, a menu or a dialog, where the browser would otherwise take it.
    Anywhere,
    /// Where the action does not apply, the key is the browser's.
    IfItApplies,
    /// The browser answers the key with an event of its own.
    Browser,
}

type Query<T> = Box<dyn Fn(&EditorUi) -> T + Send + Sync>;
type Handler = Box<dyn Fn(&mut EditorUi) -> Result<()> + Send + Sync>;

pub struct Action {
    pub name: &'static str,
    /// Other words that it is found by.
    also: &'static str,
    /// The usual ones. [`super::Keymap`] has the person's.
    pub keys: &'static [&'static str],
    pub key_use: KeyUse,
    pub bars: Vec<Bar>,
    icon: Query<Option<Icon>>,
    label: Option<Query<String>>,
    /// When it applies, and what to say when it does not.
    condition: Option<(Query<bool>, &'static str)>,
    is_on: Option<Query<bool>>,
    run: Handler,
}

/// How an action's button looks now.
#[derive(Clone, Debug, PartialEq)]
pub struct ActionStatus {
    pub label: String,
    /// Empty if it has none.
    pub key: String,
    pub icon: Option<Icon>,
    pub applies: bool,
    /// For a switch, whether it is on.
    pub is_on: Option<bool>,
}

/// The positions of the commands that have every word in their name or keys. Those that apply come first, and of
/// those the ones whose name starts so.
pub fn search(query: &str, ui: &EditorUi) -> Vec<usize> {
    let query = query.trim().to_lowercase().replace("color", "colour");
    let matches = |action: &Action| {
        let text =
            format!("{} {} {}", action.name, action.also, ui.keymap.keys_of(action).join(" ")).to_lowercase();
        query.split_whitespace().all(|word| text.contains(word))
    };
    let mut found: Vec<usize> = (0..ACTIONS.len()).filter(|index| matches(&ACTIONS[*index])).collect();
    found.sort_by_cached_key(|index| {
        let action = &ACTIONS[*index];
        let name = action.name.to_lowercase();
        (name.trim_end_matches('…') != query, !action.applies(ui), !name.starts_with(&query))
    });
    found
}

impl Action {
    pub fn applies(&self, ui: &EditorUi) -> bool {
        self.condition.as_ref().is_none_or(|(holds, _)| holds(ui))
    }

    pub fn status(&self, ui: &EditorUi) -> ActionStatus {
        ActionStatus {
            label: self.label.as_ref().map_or_else(|| self.name.into(), |label| label(ui)),
            key: ui.keymap.first_key_of(self).into(),
            icon: (self.icon)(ui),
            applies: self.applies(ui),
            is_on: self.is_on.as_ref().map(|is_on| is_on(ui)),
        }
    }

    pub fn perform(&'static self, ui: &mut EditorUi) {
        ui.perform(|ui| match &self.condition {
            Some((holds, otherwise)) if !holds(ui) => Err(error!(NotFound, "{otherwise}")),
            _ => (self.run)(ui),
        });
    }

    fn new(name: &'static str, run: impl Fn(&mut EditorUi) -> Result<()> + Send + Sync + 'static) -> Self {
        Self {
            name,
            also: "",
            keys: &[],
            key_use: KeyUse::Once,
            bars: Vec::new(),
            icon: Box::new(|_| None),
            label: None,
            condition: None,
            is_on: None,
            run: Box::new(run),
        }
    }

    fn keys(self, keys: &'static [&'static str]) -> Self {
        Self { keys, ..self }
    }

    fn also(self, also: &'static str) -> Self {
        Self { also, ..self }
    }

    fn key_use(self, key_use: KeyUse) -> Self {
        Self { key_use, ..self }
    }

    fn on(mut self, bar: Bar) -> Self {
        self.bars.push(bar);
        self
    }

    fn icon(self, icon: Icon) -> Self {
        self.showing(move |_| icon)
    }

    fn showing(self, icon: impl Fn(&EditorUi) -> Icon + Send + Sync + 'static) -> Self {
        Self { icon: Box::new(move |ui| Some(icon(ui))), ..self }
    }

    fn labelled(self, label: impl Fn(&EditorUi) -> String + Send + Sync + 'static) -> Self {
        Self { label: Some(Box::new(label)), ..self }
    }

    fn when(
        self,
        holds: impl Fn(&EditorUi) -> bool + Send + Sync + 'static,
        otherwise: &'static str,
    ) -> Self {
        Self { condition: Some((Box::new(holds), otherwise)), ..self }
    }

    fn lit(self, is_on: impl Fn(&EditorUi) -> bool + Send + Sync + 'static) -> Self {
        Self { is_on: Some(Box::new(is_on)), ..self }
    }
}
