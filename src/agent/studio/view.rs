//! `view`

use super::{Answer, Call, Effect, REGION, target};
use crate::agent::Definition;
use crate::agent::definition::{Kind, field};
use crate::agent::input::Input;
use crate::edit::Intrusion;
use crate::error::Result;
use serde_json::Value;

pub const DEFINITION: Definition = Definition {
    name: "view",
    description: "Bring a region (default all art) on screen, as for a screenshot.",
    fields: &[REGION, field("frame", Kind::Text, "one number; shown without moving the person")],
    required: &[],
    read_only: false,
    untrusted: true,
};

pub fn run(call: &mut Call, value: &Value) -> Result<Answer> {
    let input = Input::new(value, &DEFINITION, &[])?;
    let frame = target::one_frame(call.session, input)?;
    let region = input.region("region")?.or_else(|| call.document().stack(frame).bounds());
    call.session.allow(Intrusion::View)?;
    let effect = Some(Effect::View { region, frame });
    let mut answer = Answer { summary: "Moved the view".into(), area: region, effect, ..Answer::default() };
    answer
        .fields
        .set("frame", (call.document().frames.len() > 1).then_some(call.document().frame_index(frame)? + 1));
    Ok(answer)
}
