//! Decides whether an edit is allowed: Pause, locked and hidden layers, and not disturbing the person.
//!
//! Every write passes here. It is judged by what it does and not by which command it is, so a new command is held
//! to all the rules with no more code.

use super::{Actor, Command, InputOwner, Interruption, Outcome, Patch, Request, Session, StructureEdit};
use crate::color::{Blend, Color};
use crate::document::{CelSettings, Document, FrameId, Layer, LayerId, Place, Structure, tile_keys};
use crate::error::{Error, Result, quoted};
use crate::geometry::Rect;
use crate::{ensure, error};
use std::collections::{BTreeSet, HashSet};

/// Blending in another order rounds differently by this much, which nobody sees.
const ROUNDING: u8 = 2;

/// What is worth telling the sender of a step that is allowed.
pub type Warnings = Vec<String>;

/// Before the command runs. Painting is refused even where it would happen to change nothing.
pub fn before(session: &Session, request: &Request) -> Result<Warnings> {
    session.ensure_writable()?;
    if request.actor == Actor::Agent && !request.approved {
        session.ensure_unpaused()?;
    }
    let is_leaving = request.actor == Actor::Person && session.input_owner() == InputOwner::Switching;
    ensure!(!is_leaving || request.approved, Busy, "Another document is opening.");
    let mut warnings = Warnings::new();
    if let Command::Paint(paint) = &request.command {
        let ids = paint.passes.iter().map(|pass| pass.place.layer).collect();
        for layer in layers(session.document(), &ids) {
            let document = session.document();
            document.locker(layer.id).map_or(Ok(()), refuse_locked)?;
            super::painting::ensure_paintable(document, layer, paint.stencil.in_cells)?;
            ensure_seen(document, layer, request, &mut warnings)?;
        }
    }
    if let Command::Arrange(structure_edit) = &request.command {
        for layer in layers(session.document(), &structure_edit.painted_layers()) {
            ensure_seen(session.document(), layer, request, &mut warnings)?;
        }
    }
    Ok(warnings)
}

/// After the command has run on a copy.
pub fn after(session: &Session, request: &Request, outcome: &Outcome, warnings: &mut Warnings) -> Result<()> {
    let mut structure: &Structure = session.document();
    if outcome.walked.is_empty() {
        check_locks(structure, &outcome.patch, request)?;
    }
    for (step, patch) in &outcome.walked {
        // Such a step has met these very locks. So whoever locked a layer, or copied a frame of one, can undo that.
        let has_passed = patch.structure.is_some()
            && (request.actor == Actor::Person || (step.is_own && step.change.actor == Actor::Agent))
            && !session.editor.history().locks_changed_after(step);
        if !has_passed {
            check_locks(structure, patch, request)?;
        }
        structure = patch.structure.as_ref().map_or(structure, |(_, after)| after);
    }
    // Once someone else's step has made the document unsavable, it may take several steps to mend that.
    if let Some(check) = &session.save_check
        && let Err(error) = check(&outcome.document)
        && check(session.document()).is_ok()
    {
        return Err(error);
    }
    warnings.extend(outcome.caveats.iter().cloned());
    if request.approved {
        return Ok(());
    }
    if request.actor == Actor::Agent && takes_ground(session, &outcome.document) {
        session.allow(Interruption::Ground)?;
    }
    let before = session.document();
    let after = &outcome.document;
    let has_clear_entry = |document: &Document| {
        document.palette.get(document.mode.transparent()?).map(|color| color.is_empty())
    };
    if matches!(request.command, Command::Arrange(StructureEdit::SetPalette(_)))
        && (has_clear_entry(before), has_clear_entry(after)) == (Some(true), Some(false))
    {
        warnings.push(format!(
            "Entry {} of an indexed palette is the transparent one, and the art takes the other colours by position.",
            after.mode.transparent().unwrap_or_default()
        ));
    }
    let cause = match request.command {
        _ if request.command.claims_to_keep_picture() => cause_of_other_picture(before, after),
        Command::Arrange(_) => flattens_other_groups(before, after).then_some(
            "a file gives all groups their own opacity or none, and a blend mode then reaches no further than its group",
        ),
        _ => None,
    };
    if let Some(cause) = cause {
        ensure!(request.actor == Actor::Agent, NeedsConsent, "This will change the picture, since {cause}.");
        warnings.push(format!("The picture has changed, since {cause}."));
    }
    Ok(())
}

fn layers<'a>(structure: &'a Structure, ids: &BTreeSet<LayerId>) -> Vec<&'a Layer> {
    structure.layers.iter().filter(|layer| ids.contains(&layer.id)).collect()
}

fn locked(layer: &Layer, advice: &str) -> Error {
    let name = quoted(&layer.name);
    error!(Locked, "Layer {name} is locked. {advice}").telling_person(format!("Layer {name} is locked."))
}

fn refuse_locked(layer: &Layer) -> Result<()> {
    Err(locked(layer, "Use another, or have it unlocked in Layers."))
}

/// The person aims by eye, so they cannot paint unseen. An agent names its layer, and is told.
fn ensure_seen(
    structure: &Structure,
    layer: &Layer,
    request: &Request,
    warnings: &mut Warnings,
) -> Result<()> {
    let hider = structure.hider(layer.id);
    let name = || quoted(&hider.unwrap_or(layer).name);
    match request.actor {
        Actor::Agent if hider.is_some() => warnings.push(format!("Layer {} is hidden.", name())),
        Actor::Person if !request.approved => {
            ensure!(hider.is_none(), Locked, "Layer {} is hidden. Show it to draw on it.", name());
            if layer.opacity == 0 {
                warnings.push(format!("Layer {} has no opacity, so nothing on it shows.", name()));
            }
        }
        _ => {}
    }
    Ok(())
}

fn check_locks(before: &Structure, patch: &Patch, request: &Request) -> Result<()> {
    if before.layers.iter().all(|layer| !layer.locked) {
        return Ok(());
    }
    let after = patch.structure.as_ref().map_or(before, |(_, after)| after);
    let frames = |structure: &Structure| -> BTreeSet<FrameId> {
        structure.frames.iter().map(|frame| frame.id).collect()
    };
    let old_frames = frames(before);
    let new_frames = frames(after);
    let is_cropped = !after.bounds.encloses(before.bounds);
    // Art is written where it stays, or lost with its frame or its part of the canvas. A copy in a new frame is neither.
    let (mut written, mut lost) = (BTreeSet::new(), BTreeSet::new());
    // The person is asked before a step that is for the whole document.
    let is_for_all =
        matches!(request.command, Command::Restore(_) | Command::Arrange(StructureEdit::Scale(_)));
    if is_for_all && request.actor == Actor::Person {
        let is_changed = |layer: &&Layer| {
            after.layer(layer.id).is_err() || patch.cels.iter().any(|change| change.place.layer == layer.id)
        };
        let locker = before.layers.iter().filter(is_changed).find_map(|layer| before.locker(layer.id));
        return locker.filter(|_| !request.approved).map_or(Ok(()), |layer| {
            Err(error!(NeedsConsent, "This will change art on the locked layer {}.", quoted(&layer.name)))
        });
    }
    for place in
        patch.cels.iter().map(|change| change.place).filter(|place| old_frames.contains(&place.frame))
    {
        let stays = new_frames.contains(&place.frame) && !is_cropped;
        if stays { &mut written } else { &mut lost }.insert(place.layer);
    }
    for (layer, locker) in before.layers.iter().filter_map(|layer| Some((layer, before.locker(layer.id)?))) {
        let Some(now) = after.layer(layer.id).ok().filter(|_| !written.contains(&layer.id)) else {
            return refuse_locked(locker);
        };
        let has_cels_changed = || {
            old_frames.intersection(&new_frames).any(|&frame| {
                let looks = |structure: &Structure| CelSettings {
                    link: None,
                    ..structure.settings(Place { frame, layer: layer.id })
                };
                looks(before) != looks(after)
            })
        };
        let is_changed = || {
            (Layer { name: layer.name.clone(), ..now.clone() }) != *layer
                || looks_of_groups(before, layer.id) != looks_of_groups(after, layer.id)
                || after.recolors(before)
                || has_cels_changed()
        };
        if request.actor == Actor::Agent && patch.structure.is_some() && is_changed() {
            return Err(locked(locker, "Only the person can unlock it or change how it looks. Ask them to."));
        }
    }
    match lost.into_iter().find_map(|layer| before.locker(layer)) {
        Some(layer) if request.actor == Actor::Agent => {
            Err(locked(layer, "That would delete some of its art. Ask the person."))
        }
        Some(layer) if !request.approved => {
            Err(error!(NeedsConsent, "This will delete art on the locked layer {}.", quoted(&layer.name)))
        }
        _ => Ok(()),
    }
}

/// Of the groups around a layer that bear on how it looks.
fn looks_of_groups(structure: &Structure, id: LayerId) -> Vec<(bool, u8, Blend, bool)> {
    let looks =
        structure.lineage(id).skip(1).map(|group| (group.visible, group.opacity, group.blend, group.clip));
    looks.filter(|looks| *looks != (true, 255, Blend::Normal, false)).collect()
}

/// Whether a change cuts into the canvas, or scales it. More room alone moves no pixel.
pub(super) fn shifts_ground(before: &Document, after: &Document) -> bool {
    before.bounds != after.bounds
        && (!after.bounds.encloses(before.bounds) || !before.changes_to(after).is_empty())
}

/// Likewise, or whether it removes, hides or locks a place.
pub(super) fn unsettles(before: &Document, after: &Document, place: Place) -> bool {
    let is_drawable = |structure: &Structure| structure.is_shown_and_unlocked(place.layer);
    shifts_ground(before, after)
        || after.layer(place.layer).is_err()
        || after.frame_index(place.frame).is_err()
        || (is_drawable(before) && !is_drawable(after))
}

fn takes_ground(session: &Session, after: &Document) -> bool {
    let before = session.document();
    unsettles(before, after, session.place)
        || before.layers.iter().any(|layer| after.layer(layer.id).is_err())
        || after.frames.len() < before.frames.len()
}

fn is_rebased(before: &Structure, after: &Structure) -> bool {
    let base = |structure: &Structure, id| Some(structure.base_of(structure.layer(id).ok()?)?.id);
    after.layers.iter().any(|layer| layer.clip && base(before, layer.id) != base(after, layer.id))
}

/// Whether groups start or stop being flattened first, and one that nobody touched has a blend mode in it.
fn flattens_other_groups(before: &Document, after: &Document) -> bool {
    let is_untouched = |group: &Layer| before.layer(group.id).is_ok_and(|old| old == group);
    let is_affected = |layer: &Layer| {
        layer.blend != Blend::Normal && layer.parent.is_some() && after.lineage(layer.id).all(is_untouched)
    };
    before.flattens_groups() != after.flattens_groups() && after.layers.iter().any(is_affected)
}

fn cause_of_other_picture(before: &Document, after: &Document) -> Option<&'static str> {
    if is_rebased(before, after) {
        return Some("a clipped layer then shows over other art");
    }
    let is_dissolved = |layer: &&Layer| layer.is_group() && after.layer(layer.id).is_err();
    let cause = if before.layers.iter().filter(is_dissolved).any(|group| group.opacity < 255 || group.clip) {
        "the group's own opacity or clipping goes with it"
    } else if before.cel_settings.values().any(|settings| settings.z_index != 0) {
        "a cel with a z-index is then drawn in another order"
    } else if before.layers.iter().any(|layer| layer.blend != Blend::Normal) {
        "a blend mode works on all that is under its layer"
    } else {
        return None;
    };
    looks_different(before, after).then_some(cause)
}

fn looks_different(before: &Document, after: &Document) -> bool {
    let differ = |(old, new): (&Color, &Color)| {
        let on_paper = |color: &Color| Blend::Normal.apply(Color::rgb(0x808080), *color, 255).channels();
        old != new
            && on_paper(old).into_iter().zip(on_paper(new)).any(|(old, new)| old.abs_diff(new) > ROUNDING)
    };
    let mut compared = HashSet::new();
    let mut frames = HashSet::new();
    after.frame_ids().any(|frame| {
        let [old, new] = [before, after].map(|document| document.stack(frame));
        let is_new = old.id() != new.id() && frames.insert((old.id(), new.id()));
        let painted =
            Rect::around([&old, &new].into_iter().filter_map(|stack| stack.bounds())).filter(|_| is_new);
        painted.into_iter().flat_map(tile_keys).any(|key| {
            compared.insert((old.signature(key), new.signature(key))) && {
                let [old, new] = [&old, &new].map(|stack| stack.tile(key).unwrap_or_default());
                old.pixels().iter().zip(new.pixels()).any(differ)
            }
        })
    })
}
