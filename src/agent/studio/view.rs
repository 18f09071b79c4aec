//! `view`

use super::{Answer, Call, Effect, FRAME, REGION, target};
use crate::agent::Definition;
use crate::agent::input::Input;
use crate::error::Result;
use serde_json::Value;

pub const DEFINITION: Definition = Definition {
    name: "view",
    description: "Bring a region (default all art) on screen, as for a screenshot.",
    fields: &[REGION, FRAME],
    required: &[],
    read_only: false,
    untrusted: false,
};

pub fn run(call: &mut Call, value: &Value) -> Result<Answer> {
    let input = Input::new(value, &DEFINITION, &[])?;
    let frame = target::one_frame(call.session, input)?;
    let region = input.region("region")?.or_else(|| call.document().stack(frame).bounds());
    call.session.ensure_idle()?;
    let effect = Some(Effect::View { region, frame });
    Ok(Answer { summary: "Moved the view".into(), area: region, effect, ..Answer::default() })
}
