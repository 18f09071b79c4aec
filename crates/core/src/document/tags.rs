//! Tags, and the order in which they make frames play.

use super::{PreservedData, Structure};
use crate::color::Color;
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;

pub const MAX_TAGS: usize = 256;
/// Repeats within repeats are cut off here.
const MAX_PLAYED: usize = 8192;

/// In the order of their numbers in a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Direction {
    #[default]
    Forward,
    Reverse,
    PingPong,
    PingPongReverse,
}

impl Direction {
    pub const ALL: [Self; 4] = [Self::Forward, Self::Reverse, Self::PingPong, Self::PingPongReverse];
    /// As sheets have them.
    pub const NAMES: [&str; 4] = ["forward", "reverse", "pingpong", "pingpong_reverse"];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    fn bounces(self) -> bool {
        matches!(self, Self::PingPong | Self::PingPongReverse)
    }
}

/// A named run of frames. Its ends are positions from 0, or in its record the frames' ids. Names may repeat.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tag<End = usize> {
    #[serde(default)]
    pub id: u64,
    pub name: String,
    pub first: End,
    pub last: End,
    #[serde(default)]
    pub direction: Direction,
    /// How many passes it plays, where there and back are two. 0 is without end.
    #[serde(default)]
    pub repeat: u16,
    pub color: Option<Color>,
    #[serde(default)]
    pub kept: PreservedData,
}

impl<End> Tag<End> {
    pub fn between<Other>(self, first: Other, last: Other) -> Tag<Other> {
        let Self { id, name, direction, repeat, color, kept, .. } = self;
        Tag { id, name, first, last, direction, repeat, color, kept }
    }
}

/// Positions of frames in the order in which they show.
#[derive(Clone, Debug, PartialEq)]
pub struct Playback {
    pub frames: Vec<usize>,
    pub loops: bool,
}

impl Tag {
    pub fn new(id: u64, name: &str, first: usize, last: usize) -> Self {
        Self { id, name: name.into(), first, last, ..Self::default() }
    }

    pub fn frames(&self) -> RangeInclusive<usize> {
        self.first..=self.last
    }

    /// `forward` is one pass from first to last. A tag without end goes round once.
    fn passes(&self, mut forward: Vec<usize>) -> Vec<usize> {
        let bounces = self.direction.bounces() && forward.len() > 1;
        if matches!(self.direction, Direction::Reverse | Direction::PingPongReverse) {
            forward.reverse();
        }
        let count = if self.repeat == 0 { 1 + usize::from(bounces) } else { self.repeat.into() };
        let mut played = forward.clone();
        for _ in 1..count.min(MAX_PLAYED / forward.len() + 1) {
            if bounces {
                forward.reverse();
            }
            played.extend(&forward[usize::from(bounces)..]);
        }
        played
    }
}

/// Each of `tags` that lies within the run plays as it says. They are sorted by start, longest first.
fn expand(run: RangeInclusive<usize>, tags: &[&Tag]) -> Vec<usize> {
    let mut played = Vec::new();
    let mut next = *run.start();
    for (index, tag) in tags.iter().enumerate() {
        if tag.first >= next && tag.last <= *run.end() {
            played.extend(next..tag.first);
            played.extend(tag.passes(expand(tag.frames(), &tags[index + 1..])));
            played.truncate(MAX_PLAYED);
            next = tag.last + 1;
        }
    }
    played.extend(next..=*run.end());
    played
}

impl Structure {
    /// The shortest tag that holds the frame at this position.
    pub fn tag_at(&self, index: usize) -> Option<&Tag> {
        self.tags.iter().filter(|tag| tag.frames().contains(&index)).min_by_key(|tag| tag.last - tag.first)
    }

    /// How a run of frames plays. If it is `own`'s, that tag decides, and other tags of the same run do not.
    pub fn playback(&self, run: RangeInclusive<usize>, own: Option<&Tag>) -> Playback {
        let own = own.or_else(|| self.tags.iter().find(|tag| tag.frames() == run));
        let mut inner: Vec<&Tag> = self.tags.iter().filter(|tag| tag.frames() != run).collect();
        inner.sort_by_key(|tag| (tag.first, std::cmp::Reverse(tag.last)));
        let forward = expand(run, &inner);
        let Some(tag) = own else { return Playback { frames: forward, loops: true } };
        let mut frames = tag.passes(forward);
        let loops = tag.repeat == 0;
        // The next round starts with the frame that this one came back to.
        if loops && tag.direction.bounces() && frames.len() > 1 {
            frames.pop();
        }
        Playback { frames, loops }
    }

    /// The position of the frame that is due, and how long it still lasts.
    pub fn due(&self, playback: &Playback, elapsed: u64) -> (usize, u64) {
        let length = |index: &usize| u64::from(self.frames[*index].duration);
        let mut rest = if playback.loops {
            elapsed % playback.frames.iter().map(length).sum::<u64>().max(1)
        } else {
            elapsed
        };
        for index in &playback.frames {
            match rest.checked_sub(length(index)) {
                Some(later) => rest = later,
                None => return (*index, length(index) - rest),
            }
        }
        (playback.frames.last().copied().unwrap_or(0), u64::MAX)
    }

    /// For each tag, a row in which it overlaps no other. Longer tags are in earlier rows.
    pub fn tag_lanes(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.tags.len()).collect();
        order.sort_by_key(|index| std::cmp::Reverse(self.tags[*index].last - self.tags[*index].first));
        let mut lanes = vec![0; order.len()];
        for (placed, index) in order.iter().enumerate() {
            let overlaps = |other: &&usize| {
                self.tags[**other].first <= self.tags[*index].last
                    && self.tags[*index].first <= self.tags[**other].last
            };
            let taken: Vec<usize> =
                order[..placed].iter().filter(overlaps).map(|other| lanes[*other]).collect();
            lanes[*index] = (0..).find(|lane| !taken.contains(lane)).unwrap_or(0);
        }
        lanes
    }
}
