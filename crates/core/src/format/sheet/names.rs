//! What a name's placeholders stand for at one frame of a sprite.

use crate::document::names::NameParts;
use crate::document::{Structure, Tag};
use crate::format::aseprite::name_in_file;

impl NameParts {
    /// For the frame at `index` in a sprite, which is the export's `number`th. `chosen` is the tag that is exported, if
    /// one is. Otherwise a frame's tag is the shortest that it is in.
    pub fn at_frame(&self, sprite: &Structure, index: usize, number: usize, chosen: Option<&Tag>) -> Self {
        let around = || sprite.tags.iter().filter(|tag| tag.frames().contains(&index));
        let inner = around().min_by_key(|tag| tag.last - tag.first);
        let outer = around().rev().max_by_key(|tag| tag.last - tag.first);
        let name = |tag: Option<&Tag>| tag.map(|tag| name_in_file(&tag.name, &tag.kept)).unwrap_or_default();
        let tag = chosen.or(inner);
        Self {
            tag: name(tag),
            inner_tag: name(inner),
            outer_tag: name(outer),
            frame: number,
            tag_frame: tag.map_or(number, |tag| index.saturating_sub(tag.first)),
            duration: sprite.frames[index].duration,
            ..self.clone()
        }
    }
}
