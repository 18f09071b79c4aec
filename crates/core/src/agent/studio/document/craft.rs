//! The ops for terrains, variants, in-betweens and user text.

use super::arranging::{DescribedEdit, EditCall};
use super::target;
use crate::agent::Fields;
use crate::agent::input::{color, expected, needed};
use crate::color::Color;
use crate::document::{MAX_SWAPS, TerrainKind, TerrainMark, pattern_of};
use crate::edit::{Easing, InBetweens, NewTerrain, StructureEdit, TextOwner};
use crate::error::{Result, counted, quoted};
use crate::{ensure, error};
use serde_json::Value;

const PATTERN: &str = "three rows of three, with # for ground, such as [\"...\",\".##\",\".##\"]";

/// The outer `None` is no field, and the inner one what surrounds the ground.
fn pattern(call: &EditCall) -> Result<Option<Option<u8>>> {
    let Some(rows) = call.input.lines("pattern")? else { return Ok(None) };
    let is_sound = rows.len() == 3
        && rows.iter().all(|row| row.len() == 3 && row.bytes().all(|key| b"#.".contains(&key)));
    if !is_sound {
        return Err(expected(PATTERN, &Value::from(rows)).within("pattern"));
    }
    let pattern = pattern_of(|way| rows[(1 + way.y) as usize].as_bytes()[(1 + way.x) as usize] == b'#');
    Ok(Some(rows.concat().contains('#').then_some(pattern)))
}

impl EditCall<'_> {
    pub fn with_text(
        &self,
        edit: StructureEdit,
        owners: impl IntoIterator<Item = TextOwner>,
    ) -> Result<StructureEdit> {
        let Some(text) = self.input.text("text")? else { return Ok(edit) };
        let texts = owners.into_iter().map(|owner| StructureEdit::SetText(owner, text.into()));
        Ok(StructureEdit::Batch([edit].into_iter().chain(texts).collect()))
    }

    fn kind(&self) -> Result<Option<TerrainKind>> {
        self.input.named("kind", &TerrainKind::NAMES, &TerrainKind::ALL)
    }

    pub fn terrain(&self, fields: &mut Fields) -> Result<DescribedEdit> {
        let name = self.name("the terrain's name")?;
        let known = self.document.tileset_with(name);
        let old_kind = known.and_then(|tileset| tileset.terrains().into_iter().find(|(own, _)| *own == name));
        let terrain = NewTerrain {
            name: name.into(),
            kind: self.kind()?.or(old_kind.map(|(_, kind)| kind)).unwrap_or_default(),
            layer: self.layer()?.id,
            region: needed(
                self.input.region("region")?,
                "region",
                "the template, 5 tiles by 3. read_canvas topic tiles explains it",
            )?,
            map: target::layer(self.document, self.input, "tileset")?,
        };
        let has_it = |layer: &&crate::document::Layer| match terrain.map {
            Some(map) => layer.id == map,
            None => known.is_some_and(|tileset| layer.tileset() == Some(tileset.id)),
        };
        let map =
            self.document.layers.iter().find(has_it).map(|layer| target::layer_label(self.document, layer));
        fields.always("layer", map.unwrap_or_else(|| self.document.unused_layer_name(Some(name))));
        Ok((StructureEdit::MakeTerrain(terrain), format!("Made the terrain {}", quoted(name))))
    }

    pub fn set_tile(&self) -> Result<DescribedEdit> {
        let (input, layer) = (self.input, self.layer()?);
        let tileset = layer
            .tileset()
            .ok_or_else(|| error!(InvalidInput, "layer: {} is no tilemap.", quoted(&layer.name)))?;
        let tileset = self.document.tileset(tileset)?;
        let number = needed(input.integer("tile", 1..=u16::MAX.into())?, "tile", "its number")? as u32;
        let changes_mark = ["name", "kind", "pattern", "weight"].iter().any(|field| input.has(field));
        ensure!(
            changes_mark || input.has("text"),
            InvalidInput,
            "set-tile needs one of: name, kind, pattern, weight, text."
        );
        let old = tileset.mark(number);
        let mark = match input.text("name")?.or(old.map(|old| old.name.as_str())) {
            _ if !changes_mark => old.cloned(),
            Some("") => None,
            name => {
                let name = needed(name, "name", "the terrain that the tile is in")?;
                let of_terrain =
                    tileset.terrains().into_iter().find(|(own, _)| *own == name).map(|(_, kind)| kind);
                let pattern = needed(pattern(self)?.or(old.map(|old| old.pattern)), "pattern", PATTERN)?;
                let weight =
                    input.integer("weight", 0..=TerrainMark::MAX_WEIGHT.into())?.map(|weight| weight as u16);
                let new = TerrainMark::new(name, self.kind()?.or(of_terrain).unwrap_or_default(), pattern);
                let is_spare = old.is_some_and(|old| old.is_spare && old.pattern == new.pattern);
                Some(TerrainMark {
                    weight: weight.or(old.map(|old| old.weight)).unwrap_or(new.weight),
                    is_spare,
                    ..new
                })
            }
        };
        let edit = self.with_text(
            StructureEdit::MarkTile(tileset.id, number, mark),
            [TextOwner::Tile(tileset.id, number)],
        )?;
        Ok((edit, format!("Changed tile {number}")))
    }

    /// Its pairs are added to those that it has.
    pub fn variant(&self) -> Result<DescribedEdit> {
        let name = self.name("the variant's name")?;
        let label = quoted(name);
        let pairs = self.input.read("colors", |value| {
            let colors =
                value.as_array().filter(|colors| colors.len() % 2 == 0 && colors.len() <= 2 * MAX_SWAPS);
            let colors =
                colors.ok_or_else(|| expected("up to 256 pairs of colours, [from,to,from,to…]", value))?;
            colors.iter().map(color).collect::<Result<Vec<Color>>>()
        })?;
        let Some(pairs) = pairs else {
            return Ok((
                StructureEdit::SetVariant(name.into(), None),
                format!("Removed the variant {label}"),
            ));
        };
        let mut swaps = self.document.variants.get(name).cloned().unwrap_or_default();
        swaps.extend(pairs.as_chunks::<2>().0.iter().map(|[from, to]| (*from, *to)));
        Ok((StructureEdit::SetVariant(name.into(), Some(swaps)), format!("Set the variant {label}")))
    }

    pub fn in_betweens(&self) -> Result<DescribedEdit> {
        let input = self.input;
        let wanted = InBetweens {
            layers: self.cel_layers()?,
            frames: needed(
                target::frames(self.document, input, "frame")?,
                "frame",
                "a range or a tag, with a pose at each end",
            )?,
            easing: input.named("easing", &Easing::NAMES, &Easing::ALL)?.unwrap_or_default(),
            angle: input.integer("angle", -3600..=3600)?.map(|angle| angle as f64),
            pivot: input.point("pivot")?,
        };
        let summary = format!("Made in-betweens over {}", counted(wanted.frames.len(), "frame"));
        Ok((StructureEdit::InBetweens(wanted), summary))
    }
}
