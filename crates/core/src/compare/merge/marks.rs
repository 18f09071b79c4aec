//! Merges tags, slices and notes.

use super::Merger;
use super::layers::their_name;
use super::order::{merge_order, stays};
use crate::compare::fields::{differences, merge_fields, pick};
use crate::document::{Conflict, Document, FrameId, Note, Part, Slice, SliceShape, Tag};
use std::collections::{BTreeMap, BTreeSet};

/// Each record of any of the three, as each has it, in the merged order.
fn versions<T>(
    lists: [&[T]; 3],
    id: impl Fn(&T) -> u64,
    name: impl Fn(&T) -> &String,
) -> Vec<[Option<&T>; 3]> {
    let by_id = lists.map(|list| BTreeMap::from_iter(list.iter().map(|record| (id(record), record))));
    let of = |id: u64| by_id.each_ref().map(|records| records.get(&id).copied());
    let ids = lists.map(|list| Vec::from_iter(list.iter().map(&id)));
    let rank = |_, id: u64| of(id).into_iter().flatten().map(&name).max().cloned();
    merge_order(ids.each_ref().map(Vec::as_slice), rank).0.into_iter().map(of).collect()
}

fn has<T>(records: [Option<&T>; 3]) -> [bool; 3] {
    records.map(|record| record.is_some())
}

/// Whether the side that still has a record of the base has changed one of its fields.
fn has_changed<T: PartialEq + serde::Serialize>([base, ours, theirs]: [Option<&T>; 3]) -> bool {
    base.zip(ours.or(theirs)).is_some_and(|(old, new)| !differences(old, new).is_empty())
}

impl Merger {
    pub(super) fn merge_marks(&mut self) {
        let documents = self.documents();
        let all = documents.each_ref();
        let structure = self.merged.structure_mut();
        (structure.tags, structure.slices, structure.notes) = Default::default();
        for tags in versions(all.map(|document| &document.tags[..]), |tag| tag.id, |tag| &tag.name) {
            self.merge_tag(all, tags);
        }
        for slices in
            versions(all.map(|document| &document.slices[..]), |slice| slice.id, |slice| &slice.name)
        {
            self.merge_slice(all, slices);
        }
        let notes = versions(all.map(|document| &document.notes[..]), |note| note.id, |note| &note.text);
        let notes = notes.into_iter().filter(|notes| stays(has(*notes), || false)).filter_map(merge_fields);
        let is_pinned = |note: &Note| self.merged.frame_index(note.frame).is_ok();
        self.merged.structure_mut().notes = notes.map(|(note, _)| note).filter(is_pinned).collect();
    }

    /// A tag is merged as the set of its frames, since their numbers change with every frame that comes or goes.
    fn merge_tag(&mut self, documents: [&Document; 3], tags: [Option<&Tag>; 3]) {
        let members = [0, 1, 2].map(|side| {
            tags[side].map(|tag| {
                BTreeSet::from_iter(documents[side].frames[tag.frames()].iter().map(|frame| frame.id))
            })
        });
        let opinion = |side: usize, frame: FrameId| {
            members[side]
                .as_ref()
                .filter(|_| self.sides[side].has_frame(frame))
                .map(|members| members.contains(&frame))
        };
        let opinions =
            Vec::from_iter(self.merged.frame_ids().map(|frame| [0, 1, 2].map(|side| opinion(side, frame))));
        let bare = tags.map(|tag| tag.map(|tag| tag.clone().between(0, 0)));
        let bare = bare.each_ref().map(Option::as_ref);
        // A tag goes with its last frame, which is no wish to be rid of the tag.
        let remover = Self::remover(has(tags))
            .filter(|by| members[0].iter().flatten().any(|frame| self.side(*by).has_frame(*frame)));
        let is_moved = opinions
            .iter()
            .any(|[base, ours, theirs]| base.zip(ours.or(*theirs)).is_some_and(|(old, new)| old != new));
        let Some((tag, mut theirs)) =
            merge_fields(bare).filter(|_| remover.is_none() || is_moved || has_changed(bare))
        else {
            return;
        };

        let merged = Vec::from_iter(
            opinions.iter().map(|[base, ours, theirs]| pick([*base, ours.or(*base), theirs.or(*base)])),
        );
        let ends = |is_member: &dyn Fn(usize) -> bool| {
            Some([
                (0..opinions.len()).find(|index| is_member(*index))?,
                (0..opinions.len()).rfind(|index| is_member(*index))?,
            ])
        };
        let is_whole = |[first, last]: &[usize; 2]| {
            !merged.contains(&None)
                && (*first..=*last)
                    .all(|index| merged[index] != Some(Some(false)) || opinions[index].contains(&None))
        };
        let [our_ends, their_ends] = [1, 2].map(|side| ends(&|index| opinions[index][side] == Some(true)));
        let agreed = ends(&|index| merged[index] == Some(Some(true))).filter(is_whole);
        let Some([first, last]) = agreed.or(our_ends).or(their_ends) else { return };
        let (subject, part, frame) =
            (format!("tag {}", tag.name), Part::Tag(tag.name.clone()), Some(self.merged.frames[first].id));
        match their_ends.filter(|ends| *ends != [first, last]) {
            _ if agreed.is_some() => {}
            Some([first, last]) => {
                theirs.extend([("first".into(), first.into()), ("last".into(), last.into())])
            }
            None => self.note(
                &format!("{subject}: its frames are no longer together, so it has those between them too"),
                frame,
                None,
                None,
            ),
        }
        self.merged.structure_mut().tags.push(tag.between(first, last));
        self.dispute(&subject, part.clone(), frame, theirs);
        if let Some(by) = remover {
            self.note_removal(&subject, part, frame, by);
        }
    }

    /// For each merged frame. One that a sprite lacks has the shape of the frame before it, as it would if it were inserted.
    fn shapes_in(&self, document: &Document, slice: &Slice) -> Vec<Option<SliceShape>> {
        let own = BTreeMap::from_iter(document.frame_ids().zip(slice.shapes(&document.frames)));
        let mut last = self.merged.frame_ids().find_map(|frame| own.get(&frame).copied()).flatten();
        let shape = |frame: FrameId| {
            last = own.get(&frame).copied().unwrap_or(last);
            last
        };
        self.merged.frame_ids().map(shape).collect()
    }

    fn merge_slice(&mut self, documents: [&Document; 3], slices: [Option<&Slice>; 3]) {
        let shapes = [0, 1, 2].map(|side| slices[side].map(|slice| self.shapes_in(documents[side], slice)));
        let bare = slices.map(|slice| slice.map(|slice| Slice { keys: Vec::new(), ..slice.clone() }));
        let bare = bare.each_ref().map(Option::as_ref);
        let is_moved = || shapes[1..].iter().flatten().any(|own| Some(own) != shapes[0].as_ref());
        let Some((mut slice, theirs)) =
            merge_fields(bare).filter(|_| stays(has(slices), || is_moved() || has_changed(bare)))
        else {
            return;
        };
        // As ours would have them, and as theirs would.
        let [shown, other]: [Vec<Option<SliceShape>>; 2] = [[1, 2], [2, 1]].map(|sides| {
            let at = |index: usize| {
                let [base, own, other] = [0, sides[0], sides[1]].map(|side| {
                    shapes[side].as_ref().or(shapes[0].as_ref()).and_then(|shapes| shapes[index])
                });
                let by_field = || {
                    own.and(other)
                        .and_then(|_| merge_fields([base.as_ref(), own.as_ref(), other.as_ref()]))
                        .map(|(shape, _)| shape)
                };
                pick([base, own, other]).unwrap_or_else(|| by_field().or(own))
            };
            (0..self.merged.frames.len()).map(at).collect()
        });
        let (subject, part) = (format!("slice {}", slice.name), Part::Slice(slice.name.clone()));
        let disputed = (0..shown.len()).find(|index| shown[*index] != other[*index]);
        let area = disputed.and_then(|index| shown[index].or(other[index])).map(|shape| shape.bounds);
        slice.set_shapes(&self.merged.frames, shown);
        self.merged.structure_mut().slices.push(slice.clone());
        self.dispute(&subject, part.clone(), None, theirs);
        if let Some(by) = Self::remover(has(slices)) {
            self.note_removal(&subject, part, None, by);
        }
        if let Some(index) = disputed {
            let name = their_name(&slice.name, |name| {
                documents.iter().flat_map(|document| &document.slices).any(|slice| slice.name == name)
            });
            let conflict = Conflict::Slice { ours: slice.name.clone(), theirs: name.clone() };
            self.note(
                &format!("{subject}: both changed it (theirs: slice {name})"),
                Some(self.merged.frames[index].id),
                area,
                Some(conflict),
            );
            let mut twin = Slice { id: self.fresh_id(), name, ..slice };
            twin.set_shapes(&self.merged.frames, other);
            self.merged.structure_mut().slices.push(twin);
        }
    }
}
