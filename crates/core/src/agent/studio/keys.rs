//! The keys that the agent has given colours. Each keeps its colour, for that document, until it is given another.

use super::rows::KeyColors;
use crate::color::Color;
use crate::edit::{DocumentEpoch, Session};
use std::collections::{BTreeMap, BTreeSet};

/// Commonest colour first. Tokenizers merge repeats of the early letters best.
pub const KEYS: &str = "aoxfeAXFlbcdiyEBCYLMmsrhuwzIODSTPWgknptvjqGHJKNQRUVZ*#+_/~!%@$?<>:^|&()[]{},`";
const REMEMBERED_KEYS: usize = 512;
const REMEMBERED_DOCUMENTS: usize = 64;

/// Both lists have the latest last.
#[derive(Clone, Default)]
pub struct PaletteKeys {
    bound: Vec<(char, Color)>,
    /// Earlier meanings, and those in other documents. They are nothing to a draw, but a read prefers them to new keys.
    habits: Vec<(char, Color)>,
}

impl PaletteKeys {
    pub fn remember(&mut self, palette: &KeyColors) {
        self.habits.extend(self.bound.extract_if(.., |(key, _)| palette.contains_key(key)));
        self.habits.retain(|(key, color)| palette.get(key) != Some(color));
        self.habits.drain(..self.habits.len().saturating_sub(REMEMBERED_KEYS));
        self.bound.extend(palette.iter().map(|(key, color)| (*key, *color)));
        self.bound.drain(..self.bound.len().saturating_sub(REMEMBERED_KEYS));
    }

    /// Those of the next document, with all of these as its habits.
    fn passed_to(self, bound: Vec<(char, Color)>) -> Self {
        let mut habits = [self.habits, self.bound].concat();
        habits.retain(|habit| !bound.contains(habit));
        habits.drain(..habits.len().saturating_sub(REMEMBERED_KEYS));
        Self { bound, habits }
    }

    /// A call's own keys, and behind them the earlier ones.
    pub fn with(&self, palette: &KeyColors) -> KeyColors {
        self.bound.iter().copied().chain(palette.clone()).collect()
    }

    /// Keys for a read. A colour that has none gets one that means nothing yet, as long as there are such.
    pub fn assign(&self, commonest_first: &[Color], run_length: bool) -> BTreeMap<Color, char> {
        let is_usable = |key: char| {
            key.is_ascii_graphic()
                && !"\"\\".contains(key)
                && !(run_length && (key.is_ascii_digit() || key == '='))
        };
        let (mut keys, mut taken) = (BTreeMap::new(), BTreeSet::new());
        for (key, color) in self.habits.iter().chain(&self.bound).rev().filter(|(key, _)| is_usable(*key)) {
            if commonest_first.contains(color) && !keys.contains_key(color) && taken.insert(*key) {
                keys.insert(*color, *key);
            }
        }
        let mut free: Vec<char> = KEYS.chars().filter(|key| !taken.contains(key)).collect();
        free.sort_by_key(|key| self.bound.iter().any(|(bound, _)| bound == key));
        let mut free = free.into_iter();
        for color in commonest_first {
            keys.entry(*color).or_insert_with(|| free.next().unwrap_or('?'));
        }
        keys
    }
}

#[derive(Default)]
pub struct KeyMemory {
    pub colors: PaletteKeys,
    pub tiles: PaletteKeys,
    /// The document that those are for.
    document: (DocumentEpoch, String),
    /// By name, which is how the agent knows a document.
    others: Vec<(String, [PaletteKeys; 2])>,
}

impl KeyMemory {
    pub fn follow(&mut self, session: &Session) {
        let (epoch, name) =
            std::mem::replace(&mut self.document, (session.epoch, session.document().name.clone()));
        if epoch != session.epoch {
            self.hand_on_to(&name);
            let known = self.others.extract_if(.., |(name, _)| *name == self.document.1).last();
            let [colors, tiles] = known.map(|(_, keys)| keys).unwrap_or_default();
            (self.colors, self.tiles) = (std::mem::take(&mut self.colors).passed_to(colors.bound), tiles);
            self.others.drain(..self.others.len().saturating_sub(REMEMBERED_DOCUMENTS));
        }
    }

    pub fn stay_with(&mut self, session: &Session) {
        self.document.0 = session.epoch;
    }

    /// For a copy of the open document.
    pub fn hand_on_to(&mut self, name: &str) {
        self.others.push((name.into(), [self.colors.clone(), self.tiles.clone()]));
    }

    pub fn of(&mut self, in_cells: bool) -> &mut PaletteKeys {
        if in_cells { &mut self.tiles } else { &mut self.colors }
    }
}
