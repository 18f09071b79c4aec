//! Reads stored documents, and chooses the one that the Studio starts with.

use super::saver::Saver;
use super::whereabouts::Last;
use crate::document::{Document, Image, unused_name};
use crate::error;
use crate::error::Result;
use crate::format::stored::{self, Head};
use crate::platform::database::{Database, Fallible, explain, is_from_newer_version};
use crate::platform::{browser, shelf};
use wasm_bindgen::JsValue;

/// Fixed, so that two tabs opened on a first visit share one document.
const FIRST_ID: &str = "first";

#[derive(Clone, Debug, PartialEq)]
pub struct LibraryEntry {
    pub id: String,
    pub name: String,
    /// An error if this version cannot read it.
    pub head: Result<Head>,
    pub is_open: bool,
}

impl LibraryEntry {
    pub fn thumbnail(&self) -> Option<Image> {
        self.head.as_ref().ok()?.thumbnail()
    }
}

pub struct Loaded {
    pub document: Document,
    pub revision: u64,
    pub token: String,
}

/// The outer error is storage's; the inner one is the document's.
pub async fn load(database: &Database, id: &str) -> Fallible<Result<Loaded>> {
    let (head, records) = shelf::load(database, id).await?;
    let Some((token, json)) = head.and_then(|head| Some((head.token, head.json?))) else {
        return Ok(Err(error!(NotFound, "That document has been deleted.")));
    };
    Ok(Head::parse(&json)
        .and_then(|head| Ok(Loaded { document: stored::load(&records)?, revision: head.revision, token })))
}

/// Latest first. Also whether anything, even a deleted document, has ever been stored.
pub async fn entries(database: &Database) -> Fallible<(Vec<LibraryEntry>, bool)> {
    let heads = shelf::heads(database).await?;
    let entry = |stored: &shelf::StoredHead| {
        let head = Head::parse(stored.json.as_ref()?);
        let name = head.as_ref().map_or("Unreadable document".into(), |head| head.name.clone());
        Some(LibraryEntry { id: stored.document.clone(), name, head, is_open: false })
    };
    let mut entries: Vec<_> = heads.iter().filter_map(entry).collect();
    entries.sort_by_key(|entry| std::cmp::Reverse(entry.head.as_ref().map_or(0, |head| head.updated)));
    Ok((entries, !heads.is_empty()))
}

pub struct Opened {
    pub database: Option<Database>,
    pub document: Document,
    pub revision: u64,
    pub saver: Saver,
    pub unreadable: Option<(String, String)>,
}

pub async fn first_document() -> Opened {
    let blank = |id: String, name: &str, database| {
        let document = Document::open_canvas(name);
        Opened {
            database,
            saver: Saver::new(id, &document, 0, None),
            document,
            revision: 0,
            unreadable: None,
        }
    };
    let attempt = async {
        let database = Database::reuse(None).await?;
        let (entries, used) = entries(&database).await?;
        let last = Last::recall().map(|last| last.document);
        let Some(entry) = entries.iter().find(|entry| Some(&entry.id) == last.as_ref()).or(entries.first())
        else {
            return Ok(blank(
                if used { browser::token() } else { FIRST_ID.into() },
                "Untitled",
                Some(database),
            ));
        };
        Ok(match load(&database, &entry.id).await? {
            Ok(Loaded { document, revision, token }) => {
                let saver = Saver::new(entry.id.clone(), &document, revision, Some(token));
                Opened { database: Some(database), document, revision, saver, unreadable: None }
            }
            // It stays as it is, and new work goes under a new id.
            Err(error) => {
                let name = unused_name("Untitled", |name| entries.iter().any(|entry| entry.name == name));
                Opened {
                    unreadable: Some((entry.id.clone(), error.message)),
                    ..blank(browser::token(), &name, Some(database))
                }
            }
        })
    };
    attempt.await.unwrap_or_else(|error: JsValue| {
        let opened = blank(browser::token(), "Untitled", None);
        let unreadable =
            is_from_newer_version(&error).then(|| (String::new(), "It is in a newer format.".into()));
        Opened { saver: Saver { failure: Some(explain(&error)), ..opened.saver }, unreadable, ..opened }
    })
}
