//! Merges the palette, swatch by swatch.

use super::Merger;
use super::order::{merge_order, positions_in, stays};
use crate::color::{Color, vector};
use crate::compare::fields::pick;
use crate::document::{ColorMode, Conflict, MAX_INDEXED, Part, Side};
use crate::error::Result;
use crate::{ensure, error};
use serde_json::json;
use std::collections::{BTreeMap, HashSet};

impl Merger {
    /// The swatches that the merged art uses, each with whether any layer but a background does.
    fn used_swatches(&self) -> BTreeMap<usize, bool> {
        let (mut used, mut seen) = (BTreeMap::new(), HashSet::new());
        for (home, cel) in self.merged.painted_cels().filter(|(_, cel)| cel.is_coded()) {
            let is_above = home.as_sheet().is_some()
                || self.merged.layer(home.layer).is_ok_and(|layer| !layer.background);
            for tile in cel.tiles().values().filter(|tile| seen.insert((tile.id(), is_above))) {
                for id in vector::runs(tile.pixels()).filter_map(|run| tile.pixels()[run.start].as_entry()) {
                    *used.entry(id).or_default() |= is_above;
                }
            }
        }
        used
    }

    pub(super) fn merge_palettes(&mut self) -> Result<()> {
        let colors = |id: usize| self.sides.each_ref().map(|side| side.swatch(id));
        let (mut order, _) = merge_order(self.sides.each_ref().map(|side| &side.swatches[..]), |_, id| {
            colors(id).into_iter().max()
        });
        let transparent = pick(self.sides.each_ref().map(|side| side.transparent())).ok_or_else(|| {
            error!(
                InvalidInput,
                "Each side made another swatch the transparent one, so the two cannot be lined up."
            )
        })?;
        let used = self.used_swatches();
        let id_count = order.iter().chain(used.keys()).max().map_or(0, |last| last + 1);
        let is_recolored =
            |id: usize| colors(id)[1..].iter().flatten().any(|color| Some(*color) != colors(id)[0]);
        let is_needed = |id: usize| used.contains_key(&id) || transparent == Some(Ok(id)) || is_recolored(id);
        order.retain(|id| stays(colors(*id).map(|color| color.is_some()), || is_needed(*id)));
        let positions = positions_in(&order, id_count);
        ensure!(
            used.keys().all(|id| positions[*id] < MAX_INDEXED),
            LimitExceeded,
            "Together the two sides use more than the {MAX_INDEXED} swatches that an indexed sprite can."
        );
        if let Some(transparent) = transparent {
            ensure!(
                self.sides[0].transparent() == Some(transparent)
                    || !transparent.is_ok_and(|id| used.get(&id) == Some(&true)),
                InvalidInput,
                "One side painted with the swatch that the other made transparent, so the two cannot be lined up."
            );
            let position = transparent.map_or_else(|past| past.max(order.len()), |id| positions[id]);
            let transparent = u8::try_from(position).map_err(|_| {
                error!(LimitExceeded, "The merged palette has no room for its transparent swatch.")
            })?;
            self.merged.structure_mut().mode = ColorMode::Indexed { transparent };
        } else {
            self.merged.structure_mut().mode = self.sides[1].document.mode;
        }

        let mut palette = vec![Color::EMPTY; id_count];
        for (position, id) in order.iter().copied().enumerate() {
            let versions @ [base, ours, theirs] = self.sides.each_ref().map(|side| side.swatch(id));
            palette[id] = pick([base, ours.or(base), theirs.or(base)]).unwrap_or(ours).unwrap_or_default();
            if let Some(theirs) = theirs.filter(|_| ours.is_some() && pick(versions).is_none()) {
                let conflict = Conflict::Fields {
                    part: Part::Swatch(position),
                    side: Side::Theirs,
                    patch: json!(theirs).to_string(),
                };
                self.note(
                    &format!("palette {position}: we made it {} and they {theirs}", palette[id]),
                    None,
                    None,
                    Some(conflict),
                );
            } else if pick(versions).is_none() {
                self.note(
                    &format!(
                        "palette {position}: one side removed it and the other changed it, so it is kept"
                    ),
                    None,
                    None,
                    None,
                );
            }
        }
        self.merged.structure_mut().palette = palette;
        (self.translation.swatches, self.swatch_count) = (positions, order.len());
        Ok(())
    }
}
