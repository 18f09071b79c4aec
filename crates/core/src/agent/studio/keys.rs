//! The keys that the agent has given colours. Each keeps its colour, for that document, until it is given another.

use super::rows::KeyColors;
use crate::color::Color;
use crate::edit::{DocumentEpoch, Session};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// Commonest colour first. Tokenizers merge repeats of the early letters best.
pub const KEYS: &str = "aoxfeAXFlbcdiyEBCYLMmsrhuwzIODSTPWgknptvjqGHJKNQRUVZ*#+_/~!%@$?<>:^|&()[]{},`";
const REMEMBERED_KEYS: usize = 512;
const REMEMBERED_DOCUMENTS: usize = 64;

/// Each list has the latest last.
#[derive(Clone, Default)]
pub struct PaletteKeys {
    bound: Vec<(char, Color)>,
    /// Those that reads have chosen. Each keeps its colour for as long as the art has that, and never displaces a bound one.
    chosen: Vec<(char, Color)>,
    /// Earlier meanings, and those in other documents. They are nothing to a draw, but a read prefers them to new keys.
    habits: Vec<(char, Color)>,
}

impl PaletteKeys {
    pub fn remember(&mut self, palette: &KeyColors) {
        self.habits.extend(self.bound.extract_if(.., |(key, _)| palette.contains_key(key)));
        self.chosen.retain(|(key, _)| !palette.contains_key(key));
        self.habits.retain(|(key, color)| palette.get(key) != Some(color));
        self.habits.drain(..self.habits.len().saturating_sub(REMEMBERED_KEYS));
        self.bound.extend(palette.iter().map(|(key, color)| (*key, *color)));
        self.bound.drain(..self.bound.len().saturating_sub(REMEMBERED_KEYS));
    }

    /// Those of the next document, with all of these as its habits.
    fn passed_to(self, Self { bound, chosen, .. }: Self) -> Self {
        let mut habits = [self.habits, self.bound].concat();
        habits.retain(|habit| !bound.contains(habit));
        habits.drain(..habits.len().saturating_sub(REMEMBERED_KEYS));
        Self { bound, chosen, habits }
    }

    /// A call's own keys, and behind them the earlier ones.
    pub fn with(&self, palette: &KeyColors) -> KeyColors {
        self.chosen.iter().chain(&self.bound).copied().chain(palette.clone()).collect()
    }

    /// Keys for a read. A colour that has none gets one that means nothing yet, as long as there are such. `in_use` gives the
    /// colours whose keys are not to be given away.
    pub fn assign(
        &mut self,
        commonest_first: &[Color],
        run_length: bool,
        in_use: &dyn Fn() -> Vec<Color>,
    ) -> BTreeMap<Color, char> {
        let is_new = |color: &Color| self.chosen.iter().chain(&self.bound).all(|(_, known)| known != color);
        if !self.chosen.is_empty() && commonest_first.iter().any(is_new) {
            let in_use = in_use();
            self.chosen.retain(|(_, color)| in_use.contains(color));
        }
        let meant = self.with(&KeyColors::new());
        let is_usable = |key: char| {
            key.is_ascii_graphic()
                && !"\"\\".contains(key)
                && !(run_length && (key.is_ascii_digit() || key == '='))
        };
        let (mut keys, mut taken) = (BTreeMap::new(), BTreeSet::new());
        let habits = self.habits.iter().filter(|(key, _)| !meant.contains_key(key));
        for (key, color) in
            habits.chain(&self.chosen).chain(&self.bound).rev().filter(|(key, _)| is_usable(*key))
        {
            if commonest_first.contains(color) && !keys.contains_key(color) && taken.insert(*key) {
                keys.insert(*color, *key);
            }
        }
        let mut free: Vec<char> = KEYS.chars().filter(|key| !taken.contains(key)).collect();
        free.sort_by_key(|key| (self.bound.iter().any(|(bound, _)| bound == key), meant.contains_key(key)));
        let mut free = free.into_iter();
        for color in commonest_first {
            keys.entry(*color).or_insert_with(|| free.next().unwrap_or('?'));
        }
        let fresh = keys.iter().filter(|(_, key)| !meant.contains_key(key));
        self.chosen.extend(fresh.map(|(color, key)| (*key, *color)));
        keys
    }
}

/// A document's keys as they are stored with it: bound and chosen, for colours and then for tiles.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct StoredKeys([Vec<(char, u32)>; 4]);

#[derive(Default)]
pub struct KeyMemory {
    pub colors: PaletteKeys,
    pub tiles: PaletteKeys,
    /// The document that those are for.
    document: (DocumentEpoch, String),
    /// What they were when they were last stored or recalled. `None` until then.
    stored: Option<StoredKeys>,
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
            (self.colors, self.tiles) = (std::mem::take(&mut self.colors).passed_to(colors), tiles);
            self.stored = None;
            self.others.drain(..self.others.len().saturating_sub(REMEMBERED_DOCUMENTS));
        }
    }

    fn lists(&mut self) -> [&mut Vec<(char, Color)>; 4] {
        [&mut self.colors.bound, &mut self.colors.chosen, &mut self.tiles.bound, &mut self.tiles.chosen]
    }

    pub fn recall(&mut self, stored: impl FnOnce() -> StoredKeys) {
        if self.stored.is_none() {
            let stored = self.stored.insert(stored()).clone();
            if self.lists().iter().all(|list| list.is_empty()) {
                for (list, stored) in self.lists().into_iter().zip(stored.0) {
                    list.extend(
                        stored.into_iter().map(|(key, value)| (key, bytemuck::cast::<u32, Color>(value))),
                    );
                }
            }
        }
    }

    pub fn take_changed(&mut self) -> Option<StoredKeys> {
        let now = StoredKeys(
            self.lists().map(|list| list.iter().map(|(key, value)| (*key, bytemuck::cast(*value))).collect()),
        );
        (self.stored.replace(now.clone()).unwrap_or_default() != now).then_some(now)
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
