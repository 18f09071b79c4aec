//! The library's rules: listing, naming, copying and renaming documents, and which one to start with.

use super::encoding::encode_change;
use super::head_updates::create;
use super::manifest::Head;
use super::{DocumentSummary, Host, Replica, Sharing, StoredHead, load};
use crate::document::{Document, unused_name};
use crate::edit::change::{Author, Change, ChangeId, SHARING_CLIENT_ID, Snapshot};
use crate::edit::{Actor, Command, Editor, HistoryBudget, Request, StructureEdit};
use crate::error;
use crate::error::{Code, Error, Result};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Map, Value, json};
use std::collections::BTreeSet;

/// Fixed, so that two tabs opened on a first visit share one document.
const FIRST_ID: &str = "first";
const UNTITLED: &str = "Untitled";

#[derive(Clone, Debug, PartialEq)]
pub struct StoredDocument {
    pub id: String,
    /// `None` if this version cannot read it.
    pub summary: Option<DocumentSummary>,
    pub sharing: Sharing,
}

impl StoredDocument {
    pub fn name(&self) -> &str {
        self.summary.as_ref().map_or("Unreadable document", |summary| &summary.name)
    }

    /// Empty for none.
    pub fn folder(&self) -> &str {
        &self.sharing.location.folder
    }

    /// Whether each word is in its name or its folder's.
    pub fn matches(&self, query: &str) -> bool {
        let text = format!("{} {}", self.name(), self.folder()).to_lowercase();
        query.to_lowercase().split_whitespace().all(|word| text.contains(word))
    }

    /// `None` if it has been deleted.
    fn of(stored: &StoredHead, summary: Option<&str>) -> Option<Self> {
        let head = Head::parse(stored).transpose()?.ok();
        let summary = head.as_ref().map(|_| {
            let mut candidates = summary.into_iter().chain(stored.json.as_deref());
            candidates.find_map(|json| serde_json::from_str(json).ok()).unwrap_or_default()
        });
        let sharing = head.and_then(|head| head.manifest.sharing).unwrap_or_default();
        Some(Self { id: stored.document.clone(), summary, sharing })
    }
}

/// Latest first, and the bin last. Also whether anything, even a deleted document, has ever been stored.
async fn survey(host: &dyn Host) -> Result<(Vec<StoredDocument>, bool)> {
    let heads = host.list().await?;
    let mut listed: Vec<StoredDocument> =
        heads.iter().filter_map(|(head, summary)| StoredDocument::of(head, summary.as_deref())).collect();
    listed.sort_by_key(|entry| {
        (
            entry.sharing.location.binned,
            std::cmp::Reverse(entry.summary.as_ref().map_or(0, |summary| summary.updated)),
        )
    });
    Ok((listed, !heads.is_empty()))
}

/// With those in the bin.
pub async fn list(host: &dyn Host) -> Result<Vec<StoredDocument>> {
    Ok(survey(host).await?.0)
}

/// Makes the thumbnail of a document that was last edited in a tab that closed on it.
pub async fn illustrate(host: &dyn Host, entry: &StoredDocument) -> Option<DocumentSummary> {
    let stale = entry.summary.as_ref().filter(|summary| summary.thumbnail().is_none())?;
    make_summary(host, &entry.id, stale.updated).await
}

pub async fn make_summary(host: &dyn Host, id: &str, updated: u64) -> Option<DocumentSummary> {
    let summary = DocumentSummary::illustrated(&document(host, id).await.ok()?, updated);
    host.append(id, Vec::new(), Some(summary.to_json())).await.ok();
    Some(summary)
}

/// Documents from other devices may have the same name. This gives each but the first a number, for an agent.
pub fn tell_apart(entries: &mut [StoredDocument]) {
    let mut taken: BTreeSet<String> = entries.iter().map(|entry| entry.name().into()).collect();
    let mut seen = BTreeSet::new();
    for summary in entries.iter_mut().filter_map(|entry| entry.summary.as_mut()) {
        if !seen.insert(summary.name.clone()) {
            summary.name = unused_name(&summary.name, |name| taken.contains(name));
            taken.insert(summary.name.clone());
        }
    }
}

/// Agents open documents by name, so each needs its own. This is as near to `wanted` as can be.
pub fn free_name<'a>(wanted: &str, others: impl Iterator<Item = &'a StoredDocument> + Clone) -> String {
    unused_name(wanted, |name| others.clone().any(|entry| entry.name() == name))
}

pub fn author(host: &dyn Host, client_id: u64) -> Author {
    Author { client_id, run: host.random() }
}

pub async fn open(host: &dyn Host, id: &str, client_id: u64) -> Result<(Replica, Editor)> {
    let loaded = load(host, id).await?.ok_or_else(deleted)?;
    Ok(Replica::stored(id.into(), loaded, author(host, client_id), HistoryBudget::default()))
}

fn deleted() -> Error {
    error!(NotFound, "That document has been deleted.")
}

pub async fn document(host: &dyn Host, id: &str) -> Result<Document> {
    Ok(load(host, id).await?.ok_or_else(deleted)?.document())
}

/// A document that is to be stored even before its first edit.
pub fn begin(host: &dyn Host, document: Document, client_id: u64) -> (Replica, Editor) {
    Replica::unstored(host.token(), document, true, author(host, client_id), HistoryBudget::default())
}

pub fn blank(host: &dyn Host, others: &[StoredDocument], client_id: u64) -> (Replica, Editor) {
    blank_under(host, host.token(), others, client_id)
}

fn blank_under(host: &dyn Host, id: String, others: &[StoredDocument], client_id: u64) -> (Replica, Editor) {
    let document = Document::open_canvas(&free_name(UNTITLED, others.iter()));
    Replica::unstored(id, document, false, author(host, client_id), HistoryBudget::default())
}

/// The document that the person was last in, or else the latest, or else a blank one. One that will not open is
/// left as it is, and comes back as its id and the cause.
pub async fn first(
    host: &dyn Host,
    last: Option<&str>,
    client_id: impl Future<Output = u64>,
) -> ((Replica, Editor), Option<(String, Error)>) {
    let find = async {
        if let Some(id) = last
            && let Some(loaded) = load(host, id).await.transpose()
        {
            return (id.to_owned(), loaded.map(Some));
        }
        match survey(host).await {
            Ok((listed, _))
                if listed.first().is_some_and(|latest| latest.sharing.location.binned.is_none()) =>
            {
                (listed[0].id.clone(), load(host, &listed[0].id).await)
            }
            Ok((_, false)) => (FIRST_ID.into(), Ok(None)),
            other => (host.token(), other.map(|_| None)),
        }
    };
    let ((id, found), client_id) = futures::future::join(find, client_id).await;
    match found {
        Ok(Some(loaded)) => {
            (Replica::stored(id, loaded, author(host, client_id), HistoryBudget::default()), None)
        }
        Ok(None) => (blank_under(host, id, &[], client_id), None),
        Err(error) => {
            let others = list(host).await.unwrap_or_default();
            (blank(host, &others, client_id), (error.code == Code::UnsupportedFile).then_some((id, error)))
        }
    }
}

/// Stores a new document under a free name, without opening it.
pub async fn store_new(
    host: &dyn Host,
    mut document: Document,
    others: &[StoredDocument],
) -> Result<StoredDocument> {
    document.rename(&free_name(&document.name, others.iter()));
    let summary = Some(DocumentSummary::illustrated(&document, host.now()));
    let entry = StoredDocument { id: host.token(), summary, sharing: Sharing::default() };
    create(host, &entry.id, host.random(), &Snapshot::of(document, 0), None).await?;
    host.announce(&entry.id);
    Ok(entry)
}

/// New names for the documents that have another's, by id. A document that came by a link, or whose rename was undone,
/// can. The name stays with one that cannot be renamed, then with one that others have, then with the first listed.
pub fn renamings(entries: &[StoredDocument]) -> Vec<(String, String)> {
    let mut readable = Vec::from_iter(entries.iter().filter(|entry| entry.summary.is_some()));
    readable.sort_by_key(|entry| (entry.sharing.read_only().is_none(), !entry.sharing.is_handed_out));
    let mut taken = BTreeSet::from_iter(readable.iter().map(|entry| entry.name().to_owned()));
    let mut kept = BTreeSet::new();
    readable.retain(|entry| !kept.insert(entry.name()) && entry.sharing.read_only().is_none());
    let renaming = |entry: &StoredDocument| {
        let name = unused_name(entry.name(), |name| taken.contains(name));
        taken.insert(name.clone());
        (entry.id.clone(), name)
    };
    readable.into_iter().map(renaming).collect()
}

/// It is approved, since it may land when a stroke has begun that it must not end.
pub fn renaming(name: String) -> Request {
    Request {
        approved: true,
        ..Request::new(Command::Arrange(StructureEdit::Rename(name)), Actor::Person, "rename")
    }
}

/// For a document that this replica does not hold.
pub async fn rename(host: &dyn Host, id: &str, name: String, client_id: u64) -> Result<()> {
    let (replica, mut editor) = open(host, id, client_id).await?;
    if let Some(reason) = replica.outline().sharing.read_only() {
        return Err(error!(Locked, "{reason}"));
    }
    editor.now = host.now();
    editor.apply(&renaming(name))?;
    let entries = editor.unsaved().map(|change| encode_change(change).into()).collect();
    host.append(id, entries, Some(DocumentSummary::illustrated(editor.document(), editor.now).to_json()))
        .await?;
    host.announce(id);
    Ok(())
}

/// Erases the art that is no longer in a document but that undo could bring back, so that a snapshot does not carry it.
/// This device's history still has it, and undo takes it from there.
pub async fn erase_hidden(host: &dyn Host, id: &str) -> Result<()> {
    let (_, editor) = open(host, id, SHARING_CLIENT_ID).await?;
    let ops = editor.state().ops_erasing_hidden();
    if ops.writes.is_empty() && ops.records.is_empty() {
        return Ok(());
    }
    let change = Change::outside(
        ChangeId(host.random(), 1),
        SHARING_CLIENT_ID,
        "sharing",
        host.now(),
        editor.revision() + 1,
        ops,
    );
    host.append(id, vec![encode_change(&change).into()], None).await?;
    host.announce(id);
    Ok(())
}

pub async fn delete(host: &dyn Host, id: &str) -> Result<()> {
    host.delete(id).await?;
    host.announce(id);
    Ok(())
}

/// Whatever is stored for a document, readable or not, as JSON with bytes in base64.
pub async fn dump(host: &dyn Host, id: &str) -> Result<String> {
    let log = host.read_log(id, Some(1..=u64::MAX)).await?;
    let encoded = |(key, bytes): (String, Vec<u8>)| (key, BASE64_STANDARD.encode(bytes).into());
    let records: Map<String, Value> = host.read(id, None).await?.into_iter().map(encoded).collect();
    let entries: Map<String, Value> =
        log.entries.into_iter().map(|(position, bytes)| encoded((position.to_string(), bytes))).collect();
    Ok(json!({"head": log.head.and_then(|head| head.json), "records": records, "log": entries}).to_string())
}
