//! What both sides have added is one thing, if it is the same: their record gets the id that ours has.

use super::Merger;
use crate::document::matching::{IdMap, RecordIds, similarity};
use crate::document::{Document, Layer, LayerId, LayerKind, Place, TilesetId};

/// Two new layers with one name and less of their art in common than this are two layers.
const SAME_LAYER: f64 = 0.5;

/// Each of their records keeps its id, but a new one that `is_twin` pairs with a new one of ours.
fn pair<T>(
    [base, ours, theirs]: [&[T]; 3],
    id: impl Fn(&T) -> u64,
    is_twin: impl Fn(&T, &T, &IdMap) -> bool,
) -> IdMap {
    let mut ids = IdMap::from_iter(base.iter().map(|record| (id(record), id(record))));
    let mut added = Vec::from_iter(ours.iter().filter(|record| !ids.contains_key(&id(record))));
    for record in theirs {
        if !ids.contains_key(&id(record)) {
            let twin =
                added.iter().position(|own| is_twin(own, record, &ids)).map(|index| added.remove(index));
            ids.insert(id(record), id(twin.unwrap_or(record)));
        }
    }
    ids
}

impl Merger {
    pub(super) fn unite_twins(&mut self) {
        let documents = self.documents();
        let [base, ours, theirs] = &documents;
        let all = documents.each_ref();
        let sheet = |document: &Document, id: TilesetId| document.held(Place::of_sheet(id));
        let tilesets = pair(
            all.map(|document| &document.tilesets[..]),
            |tileset| tileset.id.0,
            |own, other, _| {
                (own.size, own.count) == (other.size, other.count)
                    && sheet(ours, own.id) == sheet(theirs, other.id)
            },
        );
        let layers = pair(
            all.map(|document| &document.layers[..]),
            |layer| layer.id.0,
            |own, other, _| {
                let is_same_kind = match (own.kind, other.kind) {
                    (LayerKind::Tilemap { tileset, .. }, LayerKind::Tilemap { tileset: other, .. }) => {
                        tilesets.get(&other.0) == Some(&tileset.0)
                    }
                    (own, other) => own == other,
                };
                is_same_kind
                    && ours.path(own.id) == theirs.path(other.id)
                    && (own.is_group() || similarity([(ours, own.id), (theirs, other.id)]) >= SAME_LAYER)
            },
        );
        let frames = pair(
            all.map(|document| &document.frames[..]),
            |frame| frame.id.0,
            |own, other, ids| {
                let before = |document: &Document, frame| {
                    document.frame_ids().take_while(|id| *id != frame).last().map(|id| id.0)
                };
                let is_same_cel = |layer: &Layer| {
                    let own = Place { frame: own.id, layer: LayerId(layers[&layer.id.0]) };
                    ours.layer(own.layer).is_err()
                        || ours.cel(own) == theirs.cel(Place { frame: other.id, layer: layer.id })
                };
                before(ours, own.id) == before(theirs, other.id).map(|id| ids[&id])
                    && theirs.layers.iter().all(is_same_cel)
            },
        );
        let ids = RecordIds {
            tags: pair(
                all.map(|document| &document.tags[..]),
                |tag| tag.id,
                |own, other, _| own.name == other.name,
            ),
            slices: pair(
                all.map(|document| &document.slices[..]),
                |slice| slice.id,
                |own, other, _| own.name == other.name,
            ),
            notes: pair(
                all.map(|document| &document.notes[..]),
                |note| note.id,
                |own, other, _| (&own.text, own.region) == (&other.text, other.region),
            ),
            layers,
            frames,
            tilesets,
        };
        let side = &mut self.sides[2];
        let renamed = |(id, tiles): (TilesetId, Vec<usize>)| (TilesetId(ids.tilesets[&id.0]), tiles);
        side.tiles = std::mem::take(&mut side.tiles).into_iter().map(renamed).collect();
        side.set_document(theirs.with_ids_of(base, ids, &mut self.fresh_ids));
    }
}
