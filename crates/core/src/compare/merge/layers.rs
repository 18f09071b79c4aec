//! Merges the tree of layers.

use super::Merger;
use super::order::{merge_order, stays};
use crate::compare::fields::{differences, merge_fields};
use crate::document::{Conflict, Layer, LayerId, Part, Place, Side, mend_tree, unused_name};
use crate::ensure;
use crate::error::Result;
use serde_json::{Map, Value};
use std::collections::{BTreeMap, BTreeSet, HashSet};

impl Merger {
    fn has_layer(&self, layer: LayerId) -> [bool; 3] {
        self.sides.each_ref().map(|side| side.has_layer(layer))
    }

    pub(super) fn merge_layers(&mut self) -> Result<()> {
        let documents = self.documents();
        let ids =
            BTreeSet::from_iter(documents.iter().flat_map(|document| &document.layers).map(|layer| layer.id));
        let record = |id: LayerId| {
            Some((id, merge_fields(documents.each_ref().map(|document| document.layer(id).ok()))?))
        };
        let records: BTreeMap<LayerId, (Layer, Map<String, Value>)> =
            ids.into_iter().filter_map(record).collect();
        let is_changed = |id: LayerId| {
            Self::remover(self.has_layer(id)).is_some_and(|by| self.has_changed_layer(by.other(), id))
        };
        let mut kept = BTreeSet::new();
        for id in records.keys().filter(|id| stays(self.has_layer(**id), || is_changed(**id))) {
            // With the groups that it is in.
            let mut next = Some(*id);
            while let Some((layer, _)) =
                next.and_then(|id| records.get(&id)).filter(|(layer, _)| kept.insert(layer.id))
            {
                next = layer.parent;
            }
        }
        ensure!(!kept.is_empty(), InvalidInput, "Between them, the two sides removed every layer.");

        let (mut layers, mut moved) = (Vec::new(), Vec::new());
        for group in BTreeSet::from_iter(kept.iter().map(|id| records[id].0.parent)) {
            let is_here = |id: &LayerId| records.get(id).is_none_or(|(layer, _)| layer.parent == group);
            let lists = documents.each_ref().map(|document| {
                Vec::from_iter(document.children(group).map(|layer| layer.id).filter(is_here))
            });
            let rank = |_, id: LayerId| {
                let document = &documents[if self.sides[1].has_layer(id) { 1 } else { 2 }];
                let art = Vec::from_iter(
                    document.frame_ids().map(|frame| document.cel(Place { frame, layer: id }).id()),
                );
                records.get(&id).map(|(layer, _)| (!layer.background, !layer.clip, layer.name.clone(), art))
            };
            let (order, disputed) = merge_order(lists.each_ref().map(Vec::as_slice), rank);
            layers.extend(order.iter().filter(|id| kept.contains(id)).map(|id| records[id].0.clone()));
            moved.extend(disputed);
        }
        self.merged.structure_mut().layers = mend_tree(layers);

        for layer in self.merged.layers.clone() {
            let ((wanted, theirs), path) = (&records[&layer.id], self.merged.path(layer.id));
            let (subject, mut theirs) = (format!("layer {path}"), theirs.clone());
            if theirs.remove("parent").is_some() || moved.contains(&layer.id) || wanted.parent != layer.parent
            {
                self.note_their_position(&subject, layer.id);
            }
            self.dispute(&subject, Part::Layer(path.clone()), None, theirs);
            let remover = |id: LayerId| Self::remover(self.has_layer(id));
            if let Some(by) = remover(layer.id).filter(|by| layer.parent.and_then(remover) != Some(*by)) {
                self.note_removal(&subject, Part::Layer(path.clone()), None, by);
            }
            if wanted.name != layer.name {
                self.notices.push(format!(
                    "Each side has its own layer {}. The upper one is now {path}.",
                    wanted.name
                ));
            }
        }
        Ok(())
    }

    /// A cel that is only a copy of one which the base has on that layer is no change worth keeping the layer for.
    fn has_changed_layer(&self, side: Side, layer: LayerId) -> bool {
        let (base, own) = (&self.sides[0].document, &self.side(side).document);
        let known =
            HashSet::<_>::from_iter(base.frame_ids().map(|frame| base.cel(Place { frame, layer }).id()));
        let is_painted = own
            .frame_ids()
            .map(|frame| own.cel(Place { frame, layer }))
            .any(|cel| !cel.is_empty() && !known.contains(&cel.id()));
        let fields = base
            .layer(layer)
            .ok()
            .zip(own.layer(layer).ok())
            .map(|(old, new)| differences(old, new))
            .unwrap_or_default();
        is_painted
            || fields.iter().any(|(field, ..)| !["visible", "locked", "parent"].contains(&field.as_str()))
    }

    fn note_their_position(&mut self, subject: &str, id: LayerId) {
        let (theirs, merged) = (&self.sides[2].document, &self.merged);
        let parent =
            theirs.layer(id).ok().and_then(|layer| layer.parent).filter(|group| merged.layer(*group).is_ok());
        let others =
            Vec::from_iter(merged.children(parent).map(|layer| layer.id).filter(|other| *other != id));
        let below = theirs
            .children(parent)
            .take_while(|layer| layer.id != id)
            .filter_map(|layer| others.iter().position(|other| *other == layer.id))
            .last();
        let conflict = Conflict::Position {
            part: Part::Layer(merged.path(id)),
            group: parent.map(|group| merged.path(group)),
            to: below.map_or(0, |index| index + 1),
        };
        let place =
            below.map_or("to the bottom".into(), |index| format!("above {}", merged.path(others[index])));
        self.note(&format!("{subject}: both moved it (theirs: {place})"), None, None, Some(conflict));
    }

    /// Adds a hidden layer just above another, for their version of its art.
    pub(super) fn add_their_layer(&mut self, beside: LayerId) -> Option<LayerId> {
        let (id, position) = (LayerId(self.fresh_id()), self.merged.layer_index(beside).ok()?);
        let own = self.merged.layers[position].clone();
        // It must not come between a clipped layer and the one that it shows over.
        let is_under_clip = self
            .merged
            .layers
            .get(position + 1)
            .is_some_and(|above| above.clip && above.parent == own.parent);
        let layer = Layer {
            name: their_name(&own.name, |name| self.merged.layers.iter().any(|layer| layer.name == name)),
            clip: own.clip || is_under_clip,
            kept: Default::default(),
            id,
            visible: false,
            locked: false,
            background: false,
            ..own
        };
        self.merged.structure_mut().layers.insert(position + 1, layer);
        Some(id)
    }
}

pub fn their_name(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    unused_name(&format!("{} (theirs)", String::from_iter(name.chars().take(28))), is_taken)
}
