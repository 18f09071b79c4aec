//! The other people in a room, as they last showed themselves.

use crate::color::Color;
use crate::document::{MAX_NAME, MAX_SIDE, Place};
use crate::edit::change::{CelWrites, ChangeId};
use crate::error::shortened;
use crate::geometry::{Mask, Point, Rect};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// White text is legible on each, and none is the agent's purple.
pub const COLORS: [(&str, Color); 8] = [
    ("Red", Color::rgb(0xc62f3b)),
    ("Orange", Color::rgb(0xb4530a)),
    ("Olive", Color::rgb(0x6b7300)),
    ("Green", Color::rgb(0x1a7f45)),
    ("Teal", Color::rgb(0x0b7a85)),
    ("Indigo", Color::rgb(0x4b4fc9)),
    ("Pink", Color::rgb(0xc2297f)),
    ("Slate", Color::rgb(0x556277)),
];
const MOODS: [&str; 8] = ["Brave", "Calm", "Eager", "Jolly", "Keen", "Merry", "Quiet", "Swift"];
const ANIMALS: [&str; 16] = [
    "Fox", "Otter", "Heron", "Lynx", "Moth", "Newt", "Owl", "Panda", "Quail", "Robin", "Seal", "Toad",
    "Wren", "Yak", "Hare", "Crab",
];
const MAX_PEERS: usize = 64;
const MAX_FILE_WORDS: usize = 400;
const MAX_LANDING: usize = 8;
/// A selection of more runs is shown as its bounding box.
const MAX_RUNS: usize = 400;
/// A hidden tab's timers run once a minute.
const SILENCE_MS: u64 = 150_000;

/// What someone goes by. Nobody checks it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Identity {
    pub name: String,
    /// One of [`COLORS`].
    pub color: u8,
}

impl Identity {
    pub fn random(seed: u64) -> Self {
        let [color, mood, animal, ..] = seed.to_le_bytes().map(usize::from);
        Self {
            name: format!("{} {}", MOODS[mood % MOODS.len()], ANIMALS[animal % ANIMALS.len()]),
            color: (color % COLORS.len()) as u8,
        }
    }

    pub fn tint(&self) -> Color {
        COLORS[usize::from(self.color) % COLORS.len()].1
    }

    pub fn initials(&self) -> String {
        self.name
            .split_whitespace()
            .take(2)
            .filter_map(|word| word.chars().next())
            .flat_map(char::to_uppercase)
            .collect()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Presence {
    #[serde(rename = "seat")]
    pub client_id: u64,
    pub identity: Identity,
    pub place: Place,
    pub cursor: Option<Point>,
    /// The part of the canvas that they see.
    pub view: Rect,
    pub selection: Vec<Rect>,
    pub has_paused: bool,
    /// Their latest change, which is what their last stroke became.
    pub latest: ChangeId,
    /// What their gesture has painted so far.
    #[serde(skip)]
    pub stroke: CelWrites,
    /// From the program that keeps the document in a file.
    #[serde(skip)]
    pub file: Option<FileState>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FileState {
    pub path: String,
    /// Why the file lacks steps, if it does.
    #[serde(rename = "trouble")]
    pub failure: Option<String>,
}

impl Presence {
    pub const MAX_STROKE_TILES: usize = 256;

    pub fn selection_of(mask: &Mask) -> Vec<Rect> {
        let is_plain = mask.spans().len() > MAX_RUNS
            || mask.bounds().is_some_and(|bounds| bounds.area() == mask.count() as u64);
        if is_plain {
            Vec::from_iter(mask.bounds())
        } else {
            mask.spans().iter().map(|span| span.rect()).collect()
        }
    }

    /// It came from outside. `None` if it is past any limit.
    pub fn checked(mut self) -> Option<Self> {
        let rects = || self.selection.iter().chain([&self.view]);
        let is_near = self.selection.len() <= MAX_RUNS && rects().all(|rect| rect.within_limit());
        (is_near && self.selection.iter().map(|rect| rect.height()).sum::<i32>() <= 2 * MAX_SIDE)
            .then_some(())?;
        if let Some(FileState { path, failure }) = &mut self.file {
            *path = shortened(path, MAX_FILE_WORDS);
            *failure = failure.as_deref().map(|failure| shortened(failure, MAX_FILE_WORDS));
        }
        self.cursor = self.cursor.filter(|at| at.within_limit());
        self.identity.name = Some(shortened(&self.identity.name, MAX_NAME))
            .filter(|name| !name.trim().is_empty())
            .unwrap_or("Someone".into());
        Some(self)
    }
}

pub struct Peer {
    pub presence: Presence,
    pub may_edit: bool,
    connection: u64,
    heard_at: u64,
    /// Strokes that have ended, each shown until the change that it became has arrived.
    pub landing: Vec<(ChangeId, CelWrites)>,
}

/// By client.
#[derive(Default)]
pub struct Peers {
    pub by_client: BTreeMap<u64, Peer>,
    /// Whose view the person goes along with.
    pub followed: Option<u64>,
}

impl Peers {
    /// `has` says whether a change has arrived. Returns whether they are new here.
    pub fn hear(
        &mut self,
        connection: u64,
        may_edit: bool,
        mut presence: Presence,
        now: u64,
        has: impl Fn(ChangeId) -> bool,
    ) -> bool {
        if !may_edit && self.by_client.get(&presence.client_id).is_some_and(|peer| peer.may_edit) {
            return false;
        }
        let known = self.by_client.remove(&presence.client_id);
        let is_new = known.as_ref().is_none_or(|known| known.connection != connection);
        let mut landing = Vec::new();
        if let Some(known) = known {
            landing = known.landing;
            if known.presence.latest != presence.latest && presence.stroke.is_empty() {
                landing.push((presence.latest, known.presence.stroke));
            }
            landing.retain(|(id, stroke)| !stroke.is_empty() && !has(*id));
            landing.drain(..landing.len().saturating_sub(MAX_LANDING));
        }
        if !may_edit {
            presence.stroke.clear();
        }
        // One connection is one person.
        self.keep(|peer| peer.connection != connection);
        // Whoever comes with a colour that is taken gets the next free one, on this screen.
        let is_free = |color: &u8| self.by_client.values().all(|peer| peer.presence.identity.color != *color);
        let mut colors = (0..COLORS.len() as u8)
            .map(|step| presence.identity.color.wrapping_add(step) % COLORS.len() as u8);
        presence.identity.color = colors.find(is_free).unwrap_or(presence.identity.color);
        let has_room = self.by_client.len() < MAX_PEERS;
        if has_room {
            self.by_client
                .insert(presence.client_id, Peer { presence, may_edit, connection, heard_at: now, landing });
        }
        is_new && has_room
    }

    fn keep(&mut self, stays: impl Fn(&Peer) -> bool) {
        self.by_client.retain(|_, peer| stays(peer));
    }

    pub fn part_with(&mut self, connection: u64) {
        self.keep(|peer| peer.connection != connection);
    }

    /// For those whose relay has died without a word.
    pub fn forget_silent(&mut self, now: u64) {
        self.keep(|peer| now.saturating_sub(peer.heard_at) < SILENCE_MS);
    }

    /// What the programs in the room say of the document's file. One that has saved it speaks for all.
    pub fn file(&self) -> Option<&FileState> {
        let states = self
            .by_client
            .values()
            .filter(|peer| peer.may_edit)
            .filter_map(|peer| peer.presence.file.as_ref());
        states.min_by_key(|state| state.failure.is_some())
    }

    /// A viewer's Pause stops their own agent alone.
    pub fn pauser(&self) -> Option<String> {
        self.by_client
            .values()
            .find(|peer| peer.may_edit && peer.presence.has_paused)
            .map(|peer| peer.presence.identity.name.clone())
    }
}
