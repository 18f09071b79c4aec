//! A tool call at the person's desk: what it does to their view, and how it reads in Activity. Whoever runs the
//! call supplies storage and codecs.

use crate::agent::Fields;
use crate::agent::pages::Pages;
use crate::agent::studio::{self, Agent, Answer, Effect, Stamp, VersionCall};
use crate::document::exchange::{ExportedFile, Imported};
use crate::document::{Document, FrameId};
use crate::edit::change::Story;
use crate::edit::{Opening, Session};
use crate::error;
use crate::error::{Error, Result, quoted};
use crate::format::{self, Kind, palette};
use crate::geometry::Rect;
use crate::gesture::Desk;
use crate::replica::activity::{Entry, EntryKind};
use crate::replica::{Amendment, Host, Version, amend, load_version, versions};
use serde_json::{Value, json};

/// A call whose tool has run.
#[derive(Default)]
pub struct Done {
    pub fields: Fields,
    /// For Activity, unless the call made a change, which is listed from history.
    pub note: Option<Entry>,
    /// The revision that it made, which the person may have passed by the time it is saved.
    pub revision: Option<u64>,
    /// What it changed in the person's own frame.
    pub highlight: Option<Rect>,
    /// What is left to do, which needs storage or a codec.
    pub effect: Option<Effect>,
}

pub fn kind_of(tool: &str, input: &Value) -> EntryKind {
    if studio::is_reading(tool, input) { EntryKind::Read } else { EntryKind::Action }
}

pub fn refusal(tool: &str, input: &Value, error: &Error) -> Entry {
    let (text, detail) = studio::refusal_in_words(tool, input, error);
    Entry { kind: EntryKind::Refusal, story: Story { text, detail }, ..Entry::default() }
}

/// A palette file, as a document that holds only that. Any other file is for a codec.
pub fn palette_file(bytes: &[u8], stamp: &Stamp) -> Result<Option<Imported>> {
    if !stamp.wants_palette() || format::recognise(bytes)? != Kind::Palette {
        return Ok(None);
    }
    Ok(Some(Imported::of(palette::to_strip(format::UNNAMED, &palette::decode(bytes)?))))
}

pub fn run(
    desk: &mut Desk,
    now: u64,
    kind: EntryKind,
    tool: impl FnOnce(&mut Session) -> Result<Answer>,
) -> Result<Done> {
    let (before, canvas) = (desk.session.revision(), desk.document().bounds);
    desk.session.editor.now = now;
    let Answer { mut fields, summary, area, effect } = tool(&mut desk.session)?;
    let detail = area
        .map(|area| {
            studio::place_in_words(
                area.shifted(crate::geometry::Point::default() - desk.document().corner()),
                &fields,
            )
        })
        .unwrap_or_default();
    let mut note = Entry { kind, story: Story { text: summary, detail }, area, ..Entry::default() };
    let is_here = desk.note_agents_change(before, canvas, now).contains(&desk.session.place.frame);
    let effect = match effect {
        Some(Effect::View { region, frames }) => show(desk, region, frames, &mut fields, &mut note),
        Some(Effect::Play(playing)) => play(desk, playing, &mut fields, &mut note),
        other => other,
    };
    let revision = Some(desk.session.revision()).filter(|revision| *revision != before);
    let note = match desk.session.editor.unsaved().next_back().filter(|_| revision.is_some()) {
        Some(change) => change.story.set(note.story).ok().and(None),
        None => Some(note),
    };
    Ok(Done { fields, note, revision, highlight: area.filter(|_| is_here && !desk.shows_strip()), effect })
}

/// If the agent may not lead, it is warned, and the person gets an offer in Activity.
fn may_lead(desk: &Desk, what_stays: &str, offer: &str, fields: &mut Fields, note: &mut Entry) -> bool {
    let Some(reason) = desk.reason_to_stay() else { return true };
    fields.warn([format!("The {what_stays} stays as it was: {reason}. They have an offer in Activity.")]);
    note.story.text = offer.into();
    false
}

fn show(
    desk: &mut Desk,
    region: Option<Rect>,
    frames: Vec<FrameId>,
    fields: &mut Fields,
    note: &mut Entry,
) -> Option<Effect> {
    note.frame = frames.first().copied();
    if may_lead(desk, "view", "Asks you to look here", fields, note) {
        fields.warn(desk.lead_to(region, frames));
    }
    let view = desk.viewport;
    fields.always(
        "view",
        json!({"region": view.visible(), "zoom": (view.css_scale() * 100.0).round() / 100.0}),
    );
    None
}

fn play(desk: &mut Desk, playing: bool, fields: &mut Fields, note: &mut Entry) -> Option<Effect> {
    let offer = if playing { "Asks you to play the preview" } else { "Asks you to stop the preview" };
    if may_lead(desk, "preview", offer, fields, note) {
        desk.playing = playing;
    }
    note.plays = Some(playing);
    None
}

impl Done {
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
            self.fields = studio::describe(session.document());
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
                amend(
                    host,
                    id,
                    &Amendment::AddVersion {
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
            (note.story.text, note.offers_file) = (format!("Exported {}", file.name), !as_data);
        }
        studio::deliver(&mut self.fields, file, as_data)
    }
}

/// The person goes to an entry's frame. Returns its area.
pub fn visit(desk: &mut Desk, entry: &Entry, opening: Opening) -> Option<Rect> {
    let Entry { area, frame, plays, .. } = *entry;
    if opening != desk.session.opening {
        desk.say("That was in a document that is no longer open.");
        return None;
    }
    desk.perform(move |desk| {
        desk.sheet = None;
        desk.playing = plays.unwrap_or(desk.playing);
        desk.go_to(frame.filter(|frame| desk.document().frame_index(*frame).is_ok()), None)
    });
    area
}
