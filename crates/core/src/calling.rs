//! What a tool call means for the person: where it takes their view, and how it reads in Activity.
//!
//! The workspace passes each tool to [`run`], and gets a [`ToolOutcome`]. If that has an effect, the workspace
//! carries it out with its ports, and hands the result back to the outcome.

use crate::agent::Fields;
use crate::agent::pages::Pages;
use crate::agent::studio::{self, Agent, Answer, PendingImport, ToolEffect, VersionCall};
use crate::document::exchange::{ExportedFile, Imported};
use crate::document::{Document, FrameId};
use crate::edit::change::StepDescription;
use crate::edit::{DocumentEpoch, Session};
use crate::error;
use crate::error::{Error, Result, quoted};
use crate::format::{self, FileKind, palette};
use crate::geometry::Rect;
use crate::gesture::EditorUi;
use crate::replica::activity::{ActivityEntry, EntryKind};
use crate::replica::{HeadUpdate, Host, Version, load_version, update_head, versions};
use serde_json::{Value, json};

/// A call whose tool has run.
#[derive(Default)]
pub struct ToolOutcome {
    pub fields: Fields,
    /// For Activity, unless the call made a change, which is listed from history.
    pub note: Option<ActivityEntry>,
    /// The revision that it made, which the person may have passed by the time it is saved.
    pub revision: Option<u64>,
    /// What it changed in the person's own frame.
    pub highlight: Option<Rect>,
    /// What is left to do, which needs storage or a codec.
    pub effect: Option<ToolEffect>,
}

pub fn kind_of(tool: &str, input: &Value) -> EntryKind {
    if studio::is_reading(tool, input) { EntryKind::Read } else { EntryKind::Action }
}

pub fn refusal(tool: &str, input: &Value, error: &Error) -> ActivityEntry {
    let (text, detail) = studio::refusal_in_words(tool, input, error);
    ActivityEntry {
        kind: EntryKind::Refusal,
        description: StepDescription { text, detail },
        ..ActivityEntry::default()
    }
}

/// A palette file, as a document that holds only that. Any other file is for a codec.
pub fn palette_file(bytes: &[u8], stamp: &PendingImport) -> Result<Option<Imported>> {
    if !stamp.wants_palette() || format::recognise(bytes)? != FileKind::Palette {
        return Ok(None);
    }
    Ok(Some(Imported::of(palette::to_strip(format::UNNAMED, &palette::decode(bytes)?))))
}

pub fn run(
    ui: &mut EditorUi,
    now: u64,
    kind: EntryKind,
    tool: impl FnOnce(&mut Session) -> Result<Answer>,
) -> Result<ToolOutcome> {
    let before = ui.session.revision();
    let canvas = ui.document().bounds;
    ui.session.editor.now = now;
    let Answer { mut fields, summary, area, effect } = tool(&mut ui.session)?;
    let detail = area
        .map(|area| {
            studio::place_in_words(
                area.shifted(crate::geometry::Point::default() - ui.document().corner()),
                &fields,
            )
        })
        .unwrap_or_default();
    let mut note = ActivityEntry {
        kind,
        description: StepDescription { text: summary, detail },
        area,
        ..ActivityEntry::default()
    };
    let is_here = ui.note_agents_change(before, canvas, now).contains(&ui.session.place.frame);
    let effect = match effect {
        Some(ToolEffect::View { region, frames }) => show(ui, region, frames, &mut fields, &mut note),
        Some(ToolEffect::Play(playing)) => play(ui, playing, &mut fields, &mut note),
        other => other,
    };
    let revision = Some(ui.session.revision()).filter(|revision| *revision != before);
    let note = match ui.session.editor.unsaved().next_back().filter(|_| revision.is_some()) {
        Some(change) => change.description.set(note.description).ok().and(None),
        None => Some(note),
    };
    Ok(ToolOutcome {
        fields,
        note,
        revision,
        highlight: area.filter(|_| is_here && !ui.shows_strip()),
        effect,
    })
}

/// If the agent may not lead, it is warned, and the person gets an offer in Activity.
fn may_lead(
    ui: &EditorUi,
    what_stays: &str,
    offer: &str,
    fields: &mut Fields,
    note: &mut ActivityEntry,
) -> bool {
    let Some(reason) = ui.reason_to_stay() else { return true };
    fields.warn([format!("The {what_stays} stays as it was: {reason}. They have an offer in Activity.")]);
    note.description.text = offer.into();
    false
}

fn show(
    ui: &mut EditorUi,
    region: Option<Rect>,
    frames: Vec<FrameId>,
    fields: &mut Fields,
    note: &mut ActivityEntry,
) -> Option<ToolEffect> {
    note.frame = frames.first().copied();
    if may_lead(ui, "view", "Asks you to look here", fields, note) {
        fields.warn(ui.lead_to(region, frames));
    }
    let view = ui.viewport;
    fields.always(
        "view",
        json!({"region": view.visible(), "zoom": (view.css_scale() * 100.0).round() / 100.0}),
    );
    None
}

fn play(
    ui: &mut EditorUi,
    playing: bool,
    fields: &mut Fields,
    note: &mut ActivityEntry,
) -> Option<ToolEffect> {
    let offer = if playing { "Asks you to play the preview" } else { "Asks you to stop the preview" };
    if may_lead(ui, "preview", offer, fields, note) {
        ui.playing = playing;
    }
    note.plays = Some(playing);
    None
}

impl ToolOutcome {
    /// The call has opened the session's document.
    pub fn arrive(
        &mut self,
        agent: &mut Agent,
        session: &Session,
        tool: &str,
        way_back: Option<(String, String)>,
    ) {
        agent.arrive(session);
        self.revision = Some(session.revision());
        if let Some(note) = &mut self.note {
            note.way_back = way_back;
        }
        if tool == "document" {
            self.fields = studio::describe_opened(session.document());
        } else {
            self.fields.always("name", &session.document().name);
        }
    }

    /// Does what the call wants of a document's versions. Returns the one to restore, if that is what it wants.
    pub async fn versions(
        &mut self,
        host: &dyn Host,
        id: &str,
        call: &VersionCall,
    ) -> Result<Option<Document>> {
        match call {
            VersionCall::List(cursor) => {
                let entry = |version: Version| {
                    let mut fields = Fields::default();
                    fields
                        .always("name", version.name)
                        .always("minutesAgo", host.now().saturating_sub(version.time) / 60_000)
                        .set("automatic", version.is_automatic);
                    fields.into()
                };
                let entries = versions(host, id).await?.into_iter().map(entry).collect();
                let page = Pages(vec![("versions", entries)]).page(cursor.as_deref())?;
                self.fields.always("versions", json!([])).0.extend(page.0);
            }
            VersionCall::Save(name, document) => {
                update_head(
                    host,
                    id,
                    &HeadUpdate::AddVersion {
                        name: name.clone(),
                        document: document.clone(),
                        is_automatic: false,
                    },
                )
                .await?;
                self.fields.always("version", name);
            }
            VersionCall::Restore { name, .. } => {
                let version = versions(host, id).await?.into_iter().find(|version| version.name == *name);
                let version = version.ok_or_else(|| {
                    error!(
                        NotFound,
                        "name: there is no version {}. document versions has the names.",
                        quoted(name)
                    )
                })?;
                return load_version(host, id, version.id).await.map(Some);
            }
        }
        Ok(None)
    }

    /// The call has made a file.
    pub fn deliver(&mut self, file: &ExportedFile, as_data: bool) -> Result<()> {
        if let Some(note) = &mut self.note {
            (note.description.text, note.offers_file) = (format!("Exported {}", file.name), !as_data);
        }
        studio::deliver(&mut self.fields, file, as_data)
    }
}

/// The person goes to an entry's frame. Returns its area.
pub fn visit(ui: &mut EditorUi, entry: &ActivityEntry, epoch: DocumentEpoch) -> Option<Rect> {
    let ActivityEntry { area, frame, plays, .. } = *entry;
    if epoch != ui.session.epoch {
        ui.say("That was in a document that is no longer open.");
        return None;
    }
    ui.perform(move |ui| {
        ui.sheet = None;
        ui.playing = plays.unwrap_or(ui.playing);
        ui.go_to(frame.filter(|frame| ui.document().frame_index(*frame).is_ok()), None)
    });
    area
}
