//! Adding, moving and removing frames. Tags and slices go along with theirs.

use super::IdAllocator;
use crate::document::{CelSettings, Document, Frame, FrameId, MAX_FRAMES, Place, Structure};
use crate::ensure;
use crate::error::Result;
use std::collections::{BTreeMap, BTreeSet};

/// Each frame keeps the shape that a slice had in it, and a new one takes its neighbour's.
fn carry_slices(structure: &mut Structure, old: &[Frame]) {
    for slice in &mut structure.slices {
        let shapes = slice.shapes(old);
        let known: BTreeMap<FrameId, _> = old.iter().map(|frame| frame.id).zip(&shapes).collect();
        let mut last = &shapes[0];
        let carried = structure.frames.iter().map(|frame| {
            last = known.get(&frame.id).unwrap_or(&last);
            *last
        });
        let carried: Vec<_> = carried.collect();
        let is_anchored =
            slice.keys.iter().all(|(frame, _)| structure.frames.iter().any(|other| other.id == *frame));
        if !is_anchored || slice.shapes(&structure.frames) != carried {
            slice.set_shapes(&structure.frames, carried);
        }
    }
}

/// Returns each new frame after the one that it is like.
pub fn add(
    document: &mut Document,
    ids: &mut IdAllocator,
    (like, count): (&[FrameId], usize),
    to: usize,
    duration: Option<u16>,
    joins_tags: bool,
) -> Result<Vec<(FrameId, FrameId)>> {
    let old = document.frames.clone();
    let added = like.len().saturating_mul(count);
    let total = added.saturating_add(old.len());
    ensure!(
        total <= MAX_FRAMES,
        LimitExceeded,
        "That makes {total} frames; a document holds at most {MAX_FRAMES}."
    );
    let (mut frames, mut pairs) = (Vec::new(), Vec::new());
    for source in like.iter().cycle().take(added) {
        let id = FrameId(ids.take());
        let like = old[document.frame_index(*source)?];
        frames.push(Frame { id, duration: duration.unwrap_or(like.duration) });
        pairs.push((*source, id));
    }
    let to = to.min(old.len());
    let structure = document.structure_mut();
    structure.frames.splice(to..to, frames);
    for tag in &mut structure.tags {
        tag.first += if tag.first >= to { added } else { 0 };
        tag.last += if tag.last + usize::from(joins_tags) >= to { added } else { 0 };
    }
    carry_slices(structure, &old);
    Ok(pairs)
}

pub fn move_to(document: &mut Document, ids: &[FrameId], to: usize) {
    let ids = BTreeSet::from_iter(ids.iter().copied());
    let structure = document.structure_mut();
    let old = structure.frames.clone();
    let frames = &mut structure.frames;
    let moved: Vec<Frame> = frames.extract_if(.., |frame| ids.contains(&frame.id)).collect();
    let to = to.min(frames.len());
    frames.splice(to..to, moved);
    carry_tags(structure, &old, &ids);
    carry_slices(structure, &old);
}

/// A tag goes with its frames if they all move. Otherwise it stays with the rest, and keeps those that land beside them.
fn carry_tags(structure: &mut Structure, old: &[Frame], ids: &BTreeSet<FrameId>) {
    let frames = &structure.frames;
    let positions: BTreeMap<FrameId, usize> = frames.iter().map(|frame| frame.id).zip(0..).collect();
    for tag in &mut structure.tags {
        let members: BTreeSet<usize> = old[tag.frames()].iter().map(|frame| positions[&frame.id]).collect();
        let stayer = members.iter().filter(|index| !ids.contains(&frames[**index].id));
        let core: Vec<usize> = if stayer.clone().next().is_some() {
            stayer.copied().collect()
        } else {
            members.iter().copied().collect()
        };
        (tag.first, tag.last) = (core[0], core[core.len() - 1]);
        while members.contains(&tag.first.wrapping_sub(1)) {
            tag.first -= 1;
        }
        while members.contains(&(tag.last + 1)) {
            tag.last += 1;
        }
    }
}

pub fn reverse(document: &mut Document, ids: &[FrameId]) -> Result<()> {
    let positions = ids.iter().map(|id| document.frame_index(*id)).collect::<Result<BTreeSet<usize>>>()?;
    let old = document.frames.clone();
    let structure = document.structure_mut();
    for (to, from) in positions.iter().zip(positions.iter().rev()) {
        structure.frames[*to] = old[*from];
    }
    carry_tags(structure, &old, &ids.iter().copied().collect());
    carry_slices(structure, &old);
    Ok(())
}

/// A reference's last picture shows in every frame, so it must outlive the one that holds it.
fn hand_on_references(document: &mut Document, leaving: FrameId) {
    let old = document.clone();
    let others = || old.frame_ids().filter(|frame| *frame != leaving);
    for layer in old.layers.iter().filter(|layer| layer.reference).map(|layer| layer.id) {
        let own = Place { frame: leaving, layer };
        let is_bare = |frame| old.cel(Place { frame, layer }).is_empty();
        if let Some(frame) = others().next().filter(|_| !is_bare(leaving) && others().all(is_bare)) {
            let heir = Place { frame, layer };
            document.structure_mut().set_settings(heir, CelSettings { link: None, ..old.settings(own) });
            document.hold(heir, old.cel(own));
        }
    }
}

pub fn remove(document: &mut Document, ids: &[FrameId]) -> Result<()> {
    let old = document.frames.clone();
    for id in ids {
        let index = document.frame_index(*id)?;
        hand_on_references(document, *id);
        let structure = document.structure_mut();
        structure.frames.remove(index);
        structure.tags.retain(|tag| (tag.first, tag.last) != (index, index));
        for tag in &mut structure.tags {
            tag.first -= usize::from(tag.first > index);
            tag.last -= usize::from(tag.last >= index);
        }
    }
    carry_slices(document.structure_mut(), &old);
    Ok(())
}
