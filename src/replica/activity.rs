//! Which steps Activity lists, and in what words.

use crate::edit::change::Story;
use crate::edit::{Actor, History, Step};
use std::collections::BTreeSet;
use std::rc::Rc;

/// Latest first: the agent's changes, other replicas' steps, and those of the person's that neither undo nor redo
/// will bring back. `was_listed` keeps one of theirs in its place once it has been brought back.
pub fn listed<'a>(
    history: &'a History,
    was_listed: impl Fn(&Step) -> bool + 'a,
) -> impl Iterator<Item = &'a Rc<Step>> {
    let redoable: BTreeSet<u64> = history.redoable().iter().map(|step| step.id).collect();
    history.changes().iter().rev().filter(move |step| match (step.is_own, step.change.actor) {
        (true, Actor::Agent) => true,
        _ if !step.change.marks.is_empty() || step.is_walk() => false,
        (true, Actor::Person) => (!step.stands() && !redoable.contains(&step.id)) || was_listed(step),
        (false, _) => true,
    })
}

pub fn story(step: &Step) -> Story {
    let name = step.owned_name();
    let (initial, rest) = name.split_at(1);
    let area =
        step.area.map(|area| format!("{}×{} at {}, {}", area.width(), area.height(), area.left, area.top));
    match (step.change.story.get(), step.is_own) {
        (Some(told), true) => told.clone(),
        (Some(told), false) => Story { text: told.text.clone(), detail: "An agent in another tab".into() },
        (None, _) => {
            Story { text: format!("{}{rest}", initial.to_uppercase()), detail: area.unwrap_or_default() }
        }
    }
}
