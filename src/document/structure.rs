//! Everything in a document except its pixels.

use crate::color::{Blend, Color};
use crate::error::{Result, quoted};
use crate::geometry::{COORDINATE_LIMIT, Rect};
use crate::{ensure, error};
use serde::{Deserialize, Serialize};

pub const MAX_SIDE: i32 = 4096;
pub const MAX_LAYERS: usize = 64;
pub const MAX_FRAMES: usize = 1024;
pub const MAX_TAGS: usize = 256;
pub const MAX_SWATCHES: usize = 1024;
pub const MAX_NAME: usize = 40;
pub const DEFAULT_DURATION: u16 = 100;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct LayerId(pub u64);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FrameId(pub u64);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layer {
    pub id: LayerId,
    pub name: String,
    pub visible: bool,
    pub locked: bool,
    /// 0 to 255, as in an `.aseprite` file.
    pub opacity: u8,
    pub blend: Blend,
}

impl Layer {
    pub fn new(id: LayerId, name: String) -> Self {
        Self { id, name, visible: true, locked: false, opacity: 255, blend: Blend::Normal }
    }

    pub fn percent(&self) -> u8 {
        ((u32::from(self.opacity) * 100 + 127) / 255) as u8
    }

    pub fn opacity_of(percent: u8) -> u8 {
        ((u32::from(percent.min(100)) * 255 + 50) / 100) as u8
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    pub id: FrameId,
    /// Milliseconds.
    pub duration: u16,
}

/// A named range of frame positions, counted from 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tag {
    pub name: String,
    pub first: usize,
    pub last: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Structure {
    pub name: String,
    pub bounds: Rect,
    /// An open canvas is room to draw in, and its picture is what lies around the art. Any other is the picture.
    #[serde(default)]
    pub open: bool,
    /// Bottom first.
    pub layers: Vec<Layer>,
    pub frames: Vec<Frame>,
    pub tags: Vec<Tag>,
    pub palette: Vec<Color>,
}

impl Structure {
    pub fn layer_index(&self, id: LayerId) -> Result<usize> {
        self.layers
            .iter()
            .position(|layer| layer.id == id)
            .ok_or_else(|| error!(NotFound, "That layer was removed."))
    }

    pub fn layer(&self, id: LayerId) -> Result<&Layer> {
        Ok(&self.layers[self.layer_index(id)?])
    }

    pub fn frame_index(&self, id: FrameId) -> Result<usize> {
        self.frames
            .iter()
            .position(|frame| frame.id == id)
            .ok_or_else(|| error!(NotFound, "That frame was removed."))
    }

    /// The shortest tag that holds the frame at this position.
    pub fn tag_at(&self, index: usize) -> Option<&Tag> {
        let holding = self.tags.iter().filter(|tag| (tag.first..=tag.last).contains(&index));
        holding.min_by_key(|tag| tag.last - tag.first)
    }

    /// The position of the frame that is due after playing some frames in a loop, and how long it still lasts.
    pub fn due(&self, looped: std::ops::RangeInclusive<usize>, elapsed: u64) -> (usize, u64) {
        let length = |index: usize| u64::from(self.frames[index].duration);
        let mut rest = elapsed % looped.clone().map(length).sum::<u64>().max(1);
        for index in looped {
            match rest.checked_sub(length(index)) {
                Some(later) => rest = later,
                None => return (index, length(index) - rest),
            }
        }
        (0, length(0))
    }

    pub fn unused_layer_name(&self, wanted: Option<&str>) -> String {
        let taken = |name: &str| name == "*" || self.layers.iter().any(|layer| layer.name == name);
        let numbered =
            (self.layers.len() + 1..).map(|number| format!("Layer {number}")).find(|name| !taken(name));
        unused_name(wanted.or(numbered.as_deref()).unwrap_or_default(), taken)
    }

    /// Holds every limit and invariant, for structures from commands, files and storage alike.
    pub fn validate(&self) -> Result<()> {
        check_canvas(self.bounds)?;
        for (what, count, least, most) in [
            ("layers", self.layers.len(), 1, MAX_LAYERS),
            ("frames", self.frames.len(), 1, MAX_FRAMES),
            ("tags", self.tags.len(), 0, MAX_TAGS),
            ("palette colours", self.palette.len(), 0, MAX_SWATCHES),
        ] {
            ensure!(count >= least, InvalidInput, "A document must keep at least one of its {what}.");
            ensure!(
                count <= most,
                LimitExceeded,
                "That makes {count} {what}; a document holds at most {most}."
            );
        }
        check_name(&self.name)?;
        for (index, layer) in self.layers.iter().enumerate() {
            check_name(&layer.name)?;
            let repeated =
                self.layers[..index].iter().any(|other| other.name == layer.name || other.id == layer.id);
            ensure!(
                !repeated,
                InvalidInput,
                "A layer named {} exists already. Choose another name.",
                quoted(&layer.name)
            );
            ensure!(
                layer.name != "*",
                InvalidInput,
                "The layer name \"*\" means every layer. Choose another name."
            );
        }
        for tag in &self.tags {
            check_name(&tag.name)?;
            let inside = tag.first <= tag.last && tag.last < self.frames.len();
            ensure!(inside, InvalidInput, "Tag {} reaches past the last frame.", quoted(&tag.name));
        }
        ensure!(
            self.frames.iter().all(|frame| frame.duration > 0),
            InvalidInput,
            "A duration is at least 1 ms."
        );
        Ok(())
    }
}

/// `"2,4-6"` as pairs of first and last number.
pub fn parse_frame_ranges(text: &str) -> Option<Vec<(i64, i64)>> {
    let range = |part: &str| {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        Some((first.trim().parse().ok()?, last.trim().parse().ok()?))
    };
    text.split(',').map(range).collect()
}

/// Whether a text means certain frames by itself, so that no tag can be reached by it.
pub fn names_frames(text: &str) -> bool {
    matches!(text, "all" | "*") || parse_frame_ranges(text).is_some()
}

pub fn check_canvas(bounds: Rect) -> Result<()> {
    ensure!(bounds.within_limit(), LimitExceeded, "The canvas must lie within ±{COORDINATE_LIMIT}.");
    let (width, height) = (bounds.width(), bounds.height());
    ensure!(
        width.max(height) <= MAX_SIDE,
        LimitExceeded,
        "{width}×{height} is too large: a canvas is at most {MAX_SIDE} a side."
    );
    Ok(())
}

pub fn check_name(name: &str) -> Result<()> {
    ensure!(!name.trim().is_empty(), InvalidInput, "A name cannot be blank.");
    ensure!(
        !name.contains(char::is_control),
        InvalidInput,
        "The name {} holds a control character.",
        quoted(name)
    );
    ensure!(
        name.chars().count() <= MAX_NAME,
        LimitExceeded,
        "The name {} is over {MAX_NAME} characters.",
        quoted(name)
    );
    Ok(())
}

/// A valid name as near to `wanted` as can be, with a number after it if it is taken.
pub fn unused_name(wanted: &str, taken: impl Fn(&str) -> bool) -> String {
    let clean: String = wanted.replace(char::is_control, " ").chars().take(MAX_NAME).collect();
    let base = if clean.trim().is_empty() { "Untitled" } else { &clean };
    let candidate = |number: usize| {
        let suffix = if number == 1 { String::new() } else { format!(" {number}") };
        base.chars().take(MAX_NAME - suffix.len()).chain(suffix.chars()).collect::<String>()
    };
    (1..).map(candidate).find(|name| !taken(name)).unwrap_or_default()
}
