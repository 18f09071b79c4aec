//! `edit`

use super::{Answer, Call, EXPECTED_REVISION, history, request, target};
use crate::agent::definition::{Kind, field};
use crate::agent::input::Input;
use crate::agent::{Definition, Fields};
use crate::edit::{Actor, Command, Mark, Paint, Pass, Session};
use crate::error;
use crate::error::{Result, counted};
use serde_json::Value;

const MAX_STEPS: usize = 100;

pub const DEFINITION: Definition = Definition {
    name: "edit",
    description: "undo and redo walk the history shared with the person. revert takes back one revision (default your \
        latest), keeping later work.",
    fields: &[
        field("op", Kind::Choice(&["undo", "redo", "clear-canvas", "revert"]), ""),
        field("steps", Kind::Integer, ""),
        field("revision", Kind::Integer, ""),
        EXPECTED_REVISION,
    ],
    required: &["op"],
    read_only: false,
    untrusted: true,
};

pub fn run(call: &mut Call, value: &Value) -> Result<Answer> {
    let input = Input::new(value, &DEFINITION, &[])?;
    let op = input.choice("op")?.unwrap_or_default();
    let allowed: &[&str] = match op {
        "undo" | "redo" => &["steps"],
        "revert" => &["revision"],
        _ => &[],
    };
    input.allow_only(op, allowed)?;
    let (steps, revision) = (input.count("steps", MAX_STEPS)?.unwrap_or(1), input.revision("revision")?);
    call.ensure_may_change()?;
    let command = match op {
        "undo" => Command::Undo(steps),
        "redo" => Command::Redo(steps),
        "revert" => Command::Revert(revision.map_or_else(|| latest_own_step(call.session), Ok)?),
        _ => clear_frame(call)?,
    };
    let walks = matches!(op, "undo" | "redo");
    let outcome =
        call.session.apply(request(input, command, if op == "clear-canvas" { "clear" } else { op })?)?;
    let applied = if walks { outcome.walked.len() } else { usize::from(!outcome.patch.is_empty()) };
    let area = outcome.patch.tally().bounds;
    let mut fields = Fields::default();
    fields.always("applied", applied).always("history", history(call.session)).set("bounds", area);
    if walks {
        fields.set("by", outcome.walked.iter().map(|(step, _)| step.actor.name()).collect::<Vec<_>>());
    }
    let steps = match &outcome.walked[..] {
        [(step, _)] => format!("{} {}", if step.actor == Actor::Person { "your" } else { "its" }, step.what),
        several => counted(several.len(), "step"),
    };
    let summary = match op {
        "undo" => format!("Undid {steps}"),
        "redo" => format!("Redid {steps}"),
        "revert" => format!("Reverted {steps}"),
        _ => "Cleared the frame".into(),
    };
    Ok(Answer { fields, summary, area, effect: None })
}

/// Reverts and reverted steps are passed over, so that calling again goes further back.
fn latest_own_step(session: &Session) -> Result<u64> {
    let history = session.editor.history();
    let reverted = history.reverted();
    let mut steps = history.undoable().iter().rev();
    let step = steps
        .find(|step| step.actor == Actor::Agent && step.reverts.is_none() && !reverted.contains(&step.id));
    step.map(|step| step.id).ok_or_else(|| {
        error!(NotFound, "You have no step left to revert. Give a revision to revert the person's.")
    })
}

fn clear_frame(call: &mut Call) -> Result<Command> {
    let (session, document) = (&call.session, call.session.document());
    if document.layers.iter().any(|layer| layer.locked) {
        call.warnings.push("The locked layers were not cleared.".into());
    }
    let places = target::crossed(&[session.place.frame], &target::unlocked_layers(document)?);
    let clear = |place| document.cel(place).bounds().map(|_| Pass::new(place, vec![Mark::Clear]));
    Ok(Command::Paint(Paint { passes: places.into_iter().filter_map(clear).collect(), ..Paint::default() }))
}
