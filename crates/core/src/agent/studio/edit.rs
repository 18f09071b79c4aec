//! The `edit` tool: undo, redo, reverting one step, and clearing the canvas.

use super::{Answer, Call, EXPECTED_REVISION, history, request, target};
use crate::agent::definition::{FieldKind, Op as _, field, ops, unlisted};
use crate::agent::{Definition, Fields};
use crate::edit::change::ChangeId;
use crate::edit::{Actor, Command, Paint, PaintOp, Pass, Session, Step};
use crate::error;
use crate::error::{Code, Result, counted};
use serde_json::Value;
use std::rc::Rc;

const MAX_STEPS: usize = 100;

ops!(Op {
    Undo "undo" ["steps"],
    Redo "redo" ["steps"],
    ClearCanvas "clear-canvas" [],
    Revert "revert" ["revision", "copy"],
});

pub const DEFINITION: Definition = Definition {
    name: "edit",
    description: "Shared history. revert takes back one revision (default your latest), keeping later work.",
    fields: &[
        Op::FIELD,
        field("steps", FieldKind::Integer, ""),
        field("revision", FieldKind::Integer, ""),
        unlisted("copy", FieldKind::Flag),
        EXPECTED_REVISION,
    ],
    required: &["op"],
    read_only: false,
    untrusted: true,
    extras: &[super::FILE],
};

pub fn run(call: &mut Call, value: &Value) -> Result<Answer> {
    let input = call.input(value, &DEFINITION)?;
    let op: Op = input.op()?;
    let steps = input.count("steps", MAX_STEPS)?.unwrap_or(1);
    let revision = input.revision("revision")?;
    call.ensure_may_change()?;
    let command = match op {
        Op::Undo => Command::Undo(steps),
        Op::Redo => Command::Redo(steps),
        Op::Revert => Command::Revert(
            revision
                .map_or_else(|| latest_own_step(call.session), |revision| step_of(call.session, revision))?,
        ),
        Op::ClearCanvas => clear_frame(call)?,
    };
    if let (Command::Revert(step), true) = (&command, input.flag("copy")?) {
        return open_copy_before(call, *step);
    }
    let walks = matches!(op, Op::Undo | Op::Redo);
    let request = request(input, command, if op == Op::ClearCanvas { "clear" } else { op.name() })?;
    let outcome = call.session.apply(request).map_err(|mut error| {
        if error.code == Code::Blocked && op != Op::Redo {
            error.message += " Or use revert with copy:true, which opens the picture from before the step as a new document.";
        }
        error
    })?;
    let is_unseen = !outcome.walked.is_empty() && outcome.patch.is_empty();
    if is_unseen && outcome.is_change && outcome.caveats.is_empty() {
        call.warnings.push("Nothing changed: no part of that would show.".into());
    }
    let applied = if walks { outcome.walked.len() } else { usize::from(outcome.is_change) };
    let area = outcome.patch.area();
    let mut fields = Fields::default();
    fields.always("applied", applied).always("history", history(call.session)).set("bounds", area);
    if walks {
        fields.set("by", outcome.walked.iter().map(|(step, _)| step.change.actor.name()).collect::<Vec<_>>());
    }
    let steps = match &outcome.walked[..] {
        [(step, _)] => step.owned_name().replacen("the agent's", "its", 1),
        several => counted(several.len(), "step"),
    };
    let summary = match op {
        _ if is_unseen => format!("Found nothing to change of {steps}"),
        Op::Undo => format!("Undid {steps}"),
        Op::Redo => format!("Redid {steps}"),
        Op::Revert => format!("Reverted {steps}"),
        Op::ClearCanvas => "Cleared the frame".into(),
    };
    Ok(Answer { fields, summary, area, effect: None })
}

fn open_copy_before(call: &mut Call, step: ChangeId) -> Result<Answer> {
    let copy = call.session.editor.history().document_beside(step, false);
    super::document::open_copy(
        call,
        copy.ok_or_else(|| error!(HistoryUnavailable, "History no longer has that step."))?,
        None,
    )
}

/// Reverts and reverted steps are passed over, so that calling again goes further back.
fn latest_own_step(session: &Session) -> Result<ChangeId> {
    let mut steps = session.editor.history().undoable().iter().rev();
    let step =
        steps.find(|step| step.change.actor == Actor::Agent && step.change.marks.is_empty() && step.stands());
    step.map(|step| step.change.id).ok_or_else(|| {
        error!(NotFound, "You have no step left to revert. Give a revision to revert the person's.")
    })
}

fn step_of(session: &Session, revision: u64) -> Result<ChangeId> {
    let history = session.editor.history();
    let is_undone =
        |step: &&Rc<Step>| step.is_own && history.undoable().iter().all(|other| other.id != step.id);
    if let Some(step) = history.step_of(revision).filter(|step| step.stands() || !is_undone(step)) {
        return Ok(step.change.id);
    }
    let oldest = session.editor.journal().known_after(0).next();
    let is_forgotten = (1..=session.revision()).contains(&revision)
        && oldest.is_none_or(|oldest| revision < oldest.revision);
    Err(if is_forgotten {
        error!(HistoryUnavailable, "History does not reach revision {revision}. Draw over it instead.")
    } else {
        error!(
            NotFound,
            "Revision {revision} is not a step in effect. Give the revision that an edit returned."
        )
    })
}

fn clear_frame(call: &mut Call) -> Result<Command> {
    let session = &call.session;
    let document = call.session.document();
    if document.layers.iter().any(|layer| layer.locked) {
        call.warnings.push("The locked layers were not cleared.".into());
    }
    let places = target::crossed(&[session.place.frame], &target::unlocked_layers(document)?);
    let clear = |place| document.cel(place).bounds().map(|_| Pass::new(place, vec![PaintOp::Clear]));
    Ok(Command::Paint(Paint { passes: places.into_iter().filter_map(clear).collect(), ..Paint::default() }))
}
