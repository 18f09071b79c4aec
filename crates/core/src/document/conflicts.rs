//! What a merge could not decide, as a note carries it until someone settles it.
//!
//! It is saved in a file, which has no ids, so it names layers, tags and slices. Its frame and its region are the note's.

use serde::{Deserialize, Serialize};

/// As JSON.
pub const MAX_CONFLICT_BYTES: usize = 480;

/// Of a merge. Ours is the branch that is merged into.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Side {
    Ours,
    Theirs,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Ours, Self::Theirs];
    pub const NAMES: [&str; 2] = ["ours", "theirs"];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    pub fn other(self) -> Self {
        Self::BOTH[1 - self as usize]
    }
}

/// A layer is named by its path.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Part {
    Sprite,
    Layer(String),
    Frame,
    /// On this layer.
    Cel(String),
    Tag(String),
    Slice(String),
    Swatch(usize),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Conflict {
    /// Both painted the same pixels of `layer`. The hidden layer `theirs` has the region as they would have it: in the note's
    /// frame, or with `in_every_frame` wherever it has a cel.
    Pixels { layer: String, theirs: String, in_every_frame: bool },
    /// Both painted the same pixels of the tile `ours`. Their version is the tile `theirs`, which a hidden layer shows.
    Tile { shown_on: String, ours: u32, theirs: u32 },
    /// The side that does not show would have the part with this JSON merge patch (RFC 7386) applied to it.
    Fields { part: Part, side: Side, patch: String },
    /// They put a frame or a layer at this position, from 0, in this group.
    Position { part: Part, group: Option<String>, to: usize },
    /// One side removed what the other changed. It is still there.
    Removal { part: Part, by: Side },
    /// Both changed the slice `ours`. Their version is the slice `theirs`.
    Slice { ours: String, theirs: String },
}
