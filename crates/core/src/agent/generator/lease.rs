//! The edit lease, and `manage_edit_session`.

use super::Generator;
use crate::agent::definition::{FieldKind, field};
use crate::agent::input::{Input, needed};
use crate::agent::{Definition, Fields};
use crate::error::{Code, Error, Result};
use crate::{ensure, error};
use serde::{Deserialize, Serialize};
use serde_json::Value;

const AGENT_LEASE_MS: u64 = 5 * 60 * 1000;
/// A stroke renews its lease as it goes, so a tab that dies blocks nobody for longer than this.
pub const STROKE_LEASE_MS: u64 = 3000;
/// After taking over, the person keeps the canvas until they have not drawn for this long.
const PERSONS_TURN_MS: u64 = 30_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LeaseHolder {
    Agent,
    Person,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lease {
    pub holder: LeaseHolder,
    pub token: String,
    /// Milliseconds since 1970.
    pub expires_at: u64,
}

/// The lease that all tabs share, with the clock and the randomness for one call.
#[derive(Clone, Debug, Default)]
pub struct Turn {
    pub lease: Option<Lease>,
    /// No agent can acquire the lease before this time.
    pub persons_until: u64,
    pub now: u64,
    /// Becomes the token if this turn acquires the lease.
    pub fresh_token: String,
}

impl Turn {
    pub fn held(&self) -> Option<&Lease> {
        self.lease.as_ref().filter(|lease| lease.expires_at > self.now)
    }

    /// Fails if anyone but the bearer of `token` holds the lease.
    pub fn ensure_free_for(&self, token: &str) -> Result<()> {
        match self.held().filter(|lease| lease.token != token) {
            None => Ok(()),
            Some(Lease { holder: LeaseHolder::Person, .. }) => {
                Err(error!(Locked, "The person is drawing. Try again in a moment."))
            }
            Some(lease) => Err(error!(
                Locked,
                "Another session holds the canvas for {} more seconds. Wait, then acquire.",
                (lease.expires_at - self.now).div_ceil(1000)
            )),
        }
    }

    /// Acquires or renews, and returns when the lease ends.
    pub fn hold(&mut self, holder: LeaseHolder, token: &str) -> Result<u64> {
        self.ensure_free_for(token)?;
        let expires_at =
            self.now + if holder == LeaseHolder::Agent { AGENT_LEASE_MS } else { STROKE_LEASE_MS };
        if holder == LeaseHolder::Person && self.persons_until > self.now {
            self.persons_until = self.now + PERSONS_TURN_MS;
        }
        self.lease = Some(Lease { holder, token: token.into(), expires_at });
        Ok(expires_at)
    }

    pub fn release(&mut self, token: &str) {
        self.lease.take_if(|lease| lease.token == token);
    }

    /// The person ends an agent's lease early. It stays on record, so the agent learns that it expired.
    pub fn take_over(&mut self) {
        self.persons_until = self.now + PERSONS_TURN_MS;
        if let Some(lease) = self.lease.as_mut().filter(|lease| lease.holder == LeaseHolder::Agent) {
            lease.expires_at = lease.expires_at.min(self.now);
        }
    }

    pub fn hand_back(&mut self) {
        self.persons_until = 0;
    }

    fn ensure_not_persons_turn(&self, code: Code) -> Result<()> {
        match self.persons_until.saturating_sub(self.now).div_ceil(1000) {
            0 => Ok(()),
            seconds => Err(Error::new(
                code,
                format!(
                    "The person took over, and has the canvas for {seconds} more seconds at least. Ask them before you acquire again."
                ),
            )),
        }
    }

    /// The call's token, if it holds the lease.
    pub(super) fn session<'a>(&self, input: Input<'a>) -> Result<&'a str> {
        let acquire = "Call manage_edit_session with action \"acquire\"";
        let token = input
            .text("sessionToken")?
            .ok_or_else(|| error!(SessionRequired, "sessionToken is missing. {acquire} first."))?;
        self.ensure_free_for(token)?;
        ensure!(
            self.lease.as_ref().is_some_and(|lease| lease.token == token),
            SessionRequired,
            "That token holds no session. {acquire}."
        );
        self.ensure_not_persons_turn(Code::SessionExpired)?;
        ensure!(self.held().is_some(), SessionExpired, "The session has ended. Inspect again. {acquire}.");
        Ok(token)
    }
}

pub const DEFINITION: Definition = Definition {
    name: "manage_edit_session",
    description: "Take turns with the person. Flow: inspect_pixels; acquire with its revision; mutate with the \
        sessionToken, carrying each result's revision forward; check a region; release, after a failure too. A \
        session lasts five minutes from acquire or refresh.",
    fields: &[
        field("action", FieldKind::Choice(&["acquire", "refresh", "release"]), ""),
        field("expectedRevision", FieldKind::Integer, "for acquire"),
        field("sessionToken", FieldKind::Text, "for refresh and release"),
    ],
    required: &["action"],
    read_only: false,
    untrusted: false,
    extras: &[],
};

pub(super) fn ensure_current(generator: &Generator, input: Input) -> Result<()> {
    let expected = needed(input.revision("expectedRevision")?, "expectedRevision", "the latest revision")?;
    let revision = generator.editor.revision();
    ensure!(
        expected == revision,
        StaleRevision,
        "The canvas is at revision {revision}, not {expected}. Inspect with sinceRevision, then use {revision}."
    );
    Ok(())
}

pub fn run(generator: &mut Generator, turn: &mut Turn, value: &Value) -> Result<Fields> {
    let input = Input::new(value, &DEFINITION, &[])?;
    let action = input.choice("action")?.unwrap_or_default();
    let mut fields = Fields::default();
    fields.always("action", action);
    let token = if action == "acquire" {
        let token = turn.fresh_token.clone();
        turn.ensure_not_persons_turn(Code::Locked)?;
        turn.ensure_free_for(&token)?;
        ensure_current(generator, input)?;
        token
    } else {
        turn.session(input)?.into()
    };
    if action == "release" {
        turn.release(&token);
    } else {
        fields.always("sessionToken", &token).always("expiresAt", turn.hold(LeaseHolder::Agent, &token)?);
    }
    Ok(fields)
}
