//! How a step took pixels from one place to another. Its writes hold the pixels that its author saw. If an earlier step
//! is taken back, those are no longer the right ones, and the recipe is run on what is there instead.

use super::change::{Ops, State};
use super::terrain::TerrainStroke;
use super::{IdAllocator, Selection, StructureEdit, Transfer, WorkMeter};
use crate::document::{Document, LayerId, Place};
use crate::geometry::Rect;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use xxhash_rust::xxh3::Xxh3;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recipe {
    pub(super) method: Method,
    /// A hash of what it read.
    pub(super) inputs: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Method {
    Transfer(Box<Transfer>),
    /// Pixels from elsewhere, which float over what is at these homes.
    Paste(Vec<Place>),
    Scale {
        from: Rect,
        size: [i32; 2],
    },
    Merge {
        upper: LayerId,
        lower: LayerId,
    },
    /// Linking and unlinking: from the home that a cel had to the one that it got.
    Relink(Vec<[Place; 2]>),
    /// Ground, whose tiles go by what was around it.
    Terrain(Vec<TerrainStroke>),
}

impl Method {
    pub(super) fn of(structure_edit: &StructureEdit, before: &Document, after: &Document) -> Option<Self> {
        match structure_edit {
            StructureEdit::Batch(steps) if steps.len() == 1 => Self::of(&steps[0], before, after),
            StructureEdit::Scale(size) => Some(Self::Scale { from: before.bounds, size: *size }),
            StructureEdit::MergeLayer(upper) => {
                Some(Self::Merge { upper: *upper, lower: before.layer_below(*upper)?.id })
            }
            _ => {
                let places = before.cel_settings.keys().chain(after.cel_settings.keys());
                let homes = after.homes();
                let is_relinked = |place: &&Place| {
                    let cel = before.cel(**place);
                    before.home(**place) != after.home(**place)
                        && homes.has_place(**place)
                        && !cel.is_empty()
                        && cel == after.cel(**place)
                };
                let route = |place: &Place| [before, after].map(|document| document.home(*place));
                let routes = BTreeSet::from_iter(places.filter(is_relinked).map(route));
                (!routes.is_empty()).then(|| Self::Relink(routes.into_iter().collect()))
            }
        }
    }

    pub(super) fn recipe(self, before: &Document) -> Recipe {
        Recipe { inputs: self.inputs(before), method: self }
    }

    pub(super) fn inputs(&self, document: &Document) -> u64 {
        let mut hash = Xxh3::new();
        let mut add = |id: u128| hash.update(&id.to_le_bytes());
        match self {
            Self::Transfer(transfer) => transfer.inputs(document).into_iter().for_each(add),
            Self::Scale { .. } => {
                for (home, cel) in document.cels() {
                    add(u128::from(home.frame.0) << 64 | u128::from(home.layer.0));
                    add(cel.id());
                }
                hash.update(&serde_json::to_vec(&document.bounds).unwrap_or_default());
            }
            Self::Merge { upper, lower } => {
                let layers = [*upper, *lower].map(|id| document.layer(id).ok());
                for (frame, layer) in
                    document.frame_ids().flat_map(|frame| [(frame, *upper), (frame, *lower)])
                {
                    let place = Place { frame, layer };
                    add(document.whole_picture(place).id());
                    add(document.settings(place).opacity.into());
                }
                let looks = layers.map(|layer| layer.map(|layer| (layer.opacity, layer.blend, layer.clip)));
                hash.update(&serde_json::to_vec(&looks).unwrap_or_default());
            }
            Self::Paste(homes) => homes.iter().for_each(|home| add(document.held(*home).id())),
            Self::Relink(routes) => routes.iter().for_each(|[from, _]| add(document.held(*from).id())),
            Self::Terrain(strokes) => strokes.iter().for_each(|stroke| add(document.cel(stroke.place).id())),
        }
        // Moved pixels keep their swatches, which its writes would not if those have other colours by now.
        if document.mode.transparent().is_some()
            && !matches!(self, Self::Transfer(transfer) if transfer.is_on_tiles(document))
        {
            for (position, color) in document.palette.iter().enumerate() {
                hash.update(&color.channels());
                hash.update(&document.swatch_ids.get(position).unwrap_or_default().to_le_bytes());
            }
        }
        hash.digest()
    }

    /// What the step makes of another state than the one that it was made on, and what then floats. `None` if that has
    /// no one right answer.
    pub(super) fn run(
        &self,
        state: &State,
        ops: &Ops,
        floating: Option<&Selection>,
    ) -> Option<(Document, Option<Selection>)> {
        let before = state.document();
        let as_made = || {
            let mut after = state.clone();
            after.apply(ops);
            after.document().clone()
        };
        let arranged = |structure_edit: StructureEdit| {
            let mut after = before.clone();
            WorkMeter::at_once(async |meter| {
                structure_edit.apply(&mut after, &mut IdAllocator(0), meter).await
            })
            .ok()?;
            Some((after, None))
        };
        match self {
            Self::Transfer(transfer) => transfer.run(before, floating),
            Self::Scale { from, size } => {
                (before.bounds == *from).then(|| arranged(StructureEdit::Scale(*size)))?
            }
            Self::Merge { upper, lower } => (before.layer_below(*upper)?.id == *lower)
                .then(|| arranged(StructureEdit::MergeLayer(*upper)))?,
            Self::Paste(_) => Some((as_made(), None)),
            Self::Terrain(strokes) => {
                let laid = strokes.iter().try_fold(before.clone(), |document, stroke| stroke.run(document));
                Some((laid.unwrap_or_else(as_made), None))
            }
            Self::Relink(routes) => {
                let mut after = as_made();
                for [from, to] in routes.iter().rev() {
                    after.hold(*to, state.cel(*from));
                }
                after.conform();
                Some((after, None))
            }
        }
    }

    /// Whether a later step was made for the picture as this one left it, or as it was without this one.
    pub(super) fn underlies(&self, own: &Ops, later: &Ops, is_effect: bool) -> bool {
        use super::change::{RecordId, RecordOp};
        let later_method = later.recipe.as_ref().map(|recipe| &recipe.method);
        match self {
            Self::Transfer(_) => {
                (is_effect || matches!(later_method, Some(Self::Transfer(_)))) && own.overlaps(later)
            }
            Self::Scale { .. } => {
                let is_placed = |op: &RecordOp| match op {
                    RecordOp::Create(record) => matches!(record.id(), RecordId::Slice(_) | RecordId::Note(_)),
                    RecordOp::Set(_, fields) => ["bounds", "grid", "keys", "offset", "stretch"]
                        .iter()
                        .any(|name| fields.contains_key(*name)),
                    RecordOp::Forget(_) => false,
                };
                !later.writes.is_empty() || later.records.iter().any(is_placed)
            }
            Self::Merge { upper, lower } => later
                .writes
                .keys()
                .any(|home| home.as_sheet().is_none() && [upper, lower].contains(&&home.layer)),
            Self::Paste(_) | Self::Relink(_) | Self::Terrain(_) => false,
        }
    }
}
