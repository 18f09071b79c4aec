//! Which layer is which. A wrong answer would put someone's strokes on another layer, so a layer with a new name counts as an
//! old one only if their art says so.

use super::features::{self, overlap};
use super::pairing::Pairing;
use super::renaming::IdMap;
use crate::document::{Document, Layer, LayerId, Place, PreservedData};
use std::cell::OnceCell;
use std::collections::HashSet;
use std::mem::discriminant;

/// With this much art in common, a layer of another name is the old one renamed.
const RENAMED: f64 = 0.3;
/// A layer that has an old one's name and less of its art than this is a stranger, if another layer has half of it.
const STRANGER: f64 = 0.1;

struct Candidate<'a> {
    document: &'a Document,
    layer: &'a Layer,
    features: OnceCell<HashSet<u64>>,
}

impl Candidate<'_> {
    fn features(&self) -> &HashSet<u64> {
        self.features.get_or_init(|| features::of_layer(self.document, self.layer.id))
    }

    fn cels(&self) -> impl Iterator<Item = u128> {
        let cels =
            self.document.frame_ids().map(|frame| self.document.cel(Place { frame, layer: self.layer.id }));
        cels.filter(|cel| !cel.is_empty()).map(|cel| cel.id())
    }

    fn shares_a_cel_with(&self, other: &Self) -> bool {
        let own = HashSet::<u128>::from_iter(self.cels());
        other.cels().any(|cel| own.contains(&cel))
    }

    fn is_like(&self, other: &Self) -> bool {
        discriminant(&self.layer.kind) == discriminant(&other.layer.kind)
    }

    fn path(&self) -> String {
        self.document.path(self.layer.id)
    }
}

fn candidates(document: &Document) -> Vec<Candidate<'_>> {
    document.layers.iter().map(|layer| Candidate { document, layer, features: OnceCell::new() }).collect()
}

/// Each pair is the old id and the new.
pub fn match_layers(old: &Document, new: &Document, doubtful: &mut Vec<LayerId>) -> Vec<[LayerId; 2]> {
    let (old, new) = (candidates(old), candidates(new));
    let kind = |candidate: &Candidate| discriminant(&candidate.layer.kind);
    // Aseprite gives layers ids only if it is asked to. One that has none must match no other by it.
    let identity = |candidate: &Candidate, side: u8| {
        (
            kind(candidate),
            candidate
                .layer
                .kept
                .get(PreservedData::IDENTITY)
                .filter(|id| id.iter().any(|byte| *byte != 0))
                .ok_or(side),
        )
    };
    let mut pairing = Pairing::of(&old, &new).by(|old| identity(old, 0), |new| identity(new, 1));
    follow_art_away_from_names(&mut pairing, &old, &new, doubtful);
    pairing = pairing.by_same(|candidate| (kind(candidate), candidate.path()));
    pair_by_art(&mut pairing, &old, &new);
    pairing = pairing.by_same(|candidate| (kind(candidate), candidate.layer.name.clone()));
    pair_by_surroundings(&mut pairing, &old, &new);
    pairing.pairs().map(|pair| pair.map(|candidate| candidate.layer.id)).collect()
}

/// For a layer that was renamed while another took its name, as a new `Layer 1` does.
fn follow_art_away_from_names(
    pairing: &mut Pairing<Candidate>,
    old: &[Candidate],
    new: &[Candidate],
    doubtful: &mut Vec<LayerId>,
) {
    let paths = Vec::from_iter(new.iter().map(Candidate::path));
    let has_kept_its_art = |old: &Candidate, new: &Candidate| {
        old.cels().next().is_none()
            || old.shares_a_cel_with(new)
            || overlap(old.features(), new.features()) >= STRANGER
    };
    let namesake = |old: &Candidate| paths.iter().position(|path| *path == old.path());
    let mut strangers = pairing.free_old();
    strangers.retain(|index| {
        new.len() > 1
            && namesake(&old[*index]).is_some_and(|other| !has_kept_its_art(&old[*index], &new[other]))
    });
    let is_spoken_for = |index: usize| {
        old.iter()
            .enumerate()
            .any(|(own, earlier)| namesake(earlier) == Some(index) && !strangers.contains(&own))
    };
    let open = Vec::from_iter(
        pairing.free_new().into_iter().filter(|index| !strangers.is_empty() && !is_spoken_for(*index)),
    );
    for &index in &strangers {
        let own = &old[index];
        // A hidden copy is a backup of the layer, and not the layer.
        let has_its_art = |other: &&usize| {
            let other = &new[**other];
            own.is_like(other)
                && own.layer.visible == other.layer.visible
                && overlap(own.features(), other.features()) >= 0.5
        };
        if open.iter().filter(has_its_art).any(|other| pairing.join(index, *other)) {
            doubtful.push(own.layer.id);
        }
    }
}

fn pair_by_art(pairing: &mut Pairing<Candidate>, old: &[Candidate], new: &[Candidate]) {
    let free_new = pairing.free_new();
    let pairs = pairing.free_old().into_iter().flat_map(|old| free_new.iter().map(move |new| (old, *new)));
    let score = |(earlier, later): (usize, usize)| {
        let (own, other) = (&old[earlier], &new[later]);
        let alike = (own.is_like(other) && !own.layer.is_group())
            .then(|| overlap(own.features(), other.features()))?;
        let same_name = f64::from(own.layer.name == other.layer.name);
        (alike >= RENAMED).then_some((alike + same_name, earlier, later))
    };
    let mut scored = Vec::from_iter(pairs.filter_map(score));
    scored.sort_by(|left, right| right.0.total_cmp(&left.0));
    for (_, old, new) in scored {
        pairing.join(old, new);
    }
}

/// A group is the one that has its layers. A layer that had no art, or whose art was only recoloured or moved, is the one in
/// its place.
fn pair_by_surroundings(pairing: &mut Pairing<Candidate>, old: &[Candidate], new: &[Candidate]) {
    let position =
        |among: &[Candidate], id: Option<LayerId>| among.iter().position(|other| Some(other.layer.id) == id);
    for (index, candidate) in new.iter().enumerate().rev() {
        let earlier_group =
            pairing.matched[index].and_then(|earlier| position(old, old[earlier].layer.parent));
        if let Some((earlier, group)) = earlier_group.zip(position(new, candidate.layer.parent)) {
            pairing.join(earlier, group);
        }
    }
    let outline = |candidate: &Candidate| {
        let Candidate { document, layer, .. } = candidate;
        let cels = document.frame_ids().map(|frame| document.cel(Place { frame, layer: layer.id }));
        HashSet::<_>::from_iter(cels.filter_map(|cel| {
            cel.bounds().map(|bounds| (bounds.width(), bounds.height(), cel.count_painted(bounds)))
        }))
    };
    for index in pairing.free_new() {
        let earlier = index.checked_sub(1).map_or(Some(0), |below| Some(pairing.matched[below]? + 1));
        let Some(earlier) = earlier.filter(|earlier| *earlier < old.len()) else { continue };
        let (own, other) = (&old[earlier], &new[index]);
        if own.is_like(other) && !own.layer.is_group() && outline(own).is_subset(&outline(other)) {
            pairing.join(earlier, index);
        }
    }
}

/// A tileset is the one that its layers had. Takes out of `layers` the tilemaps whose tiles are not those that they had.
pub fn match_tilesets(old: &Document, new: &Document, layers: &mut Vec<[LayerId; 2]>) -> IdMap {
    let position = |document: &Document, layer: LayerId| {
        let id = document.layer(layer).ok()?.tileset()?;
        document.tilesets.iter().position(|tileset| tileset.id == id)
    };
    let mut pairing = Pairing::of(&old.tilesets, &new.tilesets);
    layers.retain(|[earlier, later]| match position(old, *earlier).zip(position(new, *later)) {
        Some((earlier, later)) => {
            old.tilesets[earlier].size == new.tilesets[later].size
                && (pairing.join(earlier, later) || pairing.matched[later] == Some(earlier))
        }
        None => true,
    });
    let pairing = pairing.by_same(|tileset| (tileset.size, tileset.name.clone()));
    pairing.pairs().map(|[old, new]| (new.id.0, old.id.0)).collect()
}
