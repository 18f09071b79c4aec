//! What `--list-layers` and its like print when there is no sheet.

use super::choice::layer_name;
use super::sheet::Lists;
use super::sprite::Sprite;
use pixel_duet_core::document::{Document, LayerId};
use pixel_duet_core::error::Result;
use pixel_duet_core::format::name_in_file;

/// From the bottom of the timeline, where a group is above its layers. As a hierarchy, they are indented under it.
fn layers(document: &Document, group: Option<LayerId>, is_hierarchy: bool) -> Vec<String> {
    let mut lines = Vec::new();
    for layer in document.children(group).filter(|layer| layer.visible) {
        let inside = layers(document, Some(layer.id), is_hierarchy);
        if is_hierarchy {
            lines.push(layer_name(layer) + if layer.is_group() { "/" } else { "" });
            lines.extend(inside.into_iter().map(|line| format!("  {line}")));
        } else {
            lines.extend(inside);
            lines.push(layer_name(layer));
        }
    }
    lines
}

pub fn lines(sprite: &Sprite, lists: Lists) -> Result<Vec<String>> {
    let outline = sprite.outline();
    let document = sprite.choice.all_layers(&outline, sprite.shows_hidden).applied_to(&outline)?;
    let all = [
        (lists.layers, layers(&document, None, false)),
        (lists.layer_hierarchy, layers(&document, None, true)),
        (lists.tags, document.tags.iter().map(|tag| name_in_file(&tag.name, &tag.kept)).collect()),
        (lists.slices, document.slices.iter().map(|slice| name_in_file(&slice.name, &slice.kept)).collect()),
    ];
    let asked = all.into_iter().filter(|(is_listed, _)| *is_listed).flat_map(|(_, lines)| lines);
    Ok(asked.map(|line| line.replace(char::is_control, " ")).collect())
}
