//! The library's rules: listing, naming, copying and renaming documents, and which one to start with.

use super::amending::create;
use super::encoding::encode_change;
use super::manifest::Head;
use super::{Card, Host, Replica, Sharing, StoredHead, load};
use crate::document::{Document, unused_name};
use crate::edit::change::{Author, Change, ChangeId, SHARING_SEAT, Snapshot};
use crate::edit::{Actor, Arrangement, Budget, Command, Editor, Request};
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
pub struct Listed {
    pub id: String,
    /// `None` if this version cannot read it.
    pub card: Option<Card>,
    pub sharing: Sharing,
}

impl Listed {
    pub fn name(&self) -> &str {
        self.card.as_ref().map_or("Unreadable document", |card| &card.name)
    }

    /// Empty for none.
    pub fn folder(&self) -> &str {
        &self.sharing.shelving.folder
    }

    /// Whether each word is in its name or its folder's.
    pub fn matches(&self, query: &str) -> bool {
        let text = format!("{} {}", self.name(), self.folder()).to_lowercase();
        query.to_lowercase().split_whitespace().all(|word| text.contains(word))
    }

    /// `None` if it has been deleted.
    fn of(stored: &StoredHead, card: Option<&str>) -> Option<Self> {
        let head = Head::parse(stored).transpose()?.ok();
        let card = head.as_ref().map(|_| {
            let mut candidates = card.into_iter().chain(stored.json.as_deref());
            candidates.find_map(|json| serde_json::from_str(json).ok()).unwrap_or_default()
        });
        let sharing = head.and_then(|head| head.manifest.sharing).unwrap_or_default();
        Some(Self { id: stored.document.clone(), card, sharing })
    }
}

/// Latest first, and the bin last. Also whether anything, even a deleted document, has ever been stored.
async fn survey(host: &dyn Host) -> Result<(Vec<Listed>, bool)> {
    let heads = host.list().await?;
    let mut listed: Vec<Listed> =
        heads.iter().filter_map(|(head, card)| Listed::of(head, card.as_deref())).collect();
    listed.sort_by_key(|entry| {
        (entry.sharing.shelving.binned, std::cmp::Reverse(entry.card.as_ref().map_or(0, |card| card.updated)))
    });
    Ok((listed, !heads.is_empty()))
}

/// With those in the bin.
pub async fn list(host: &dyn Host) -> Result<Vec<Listed>> {
    Ok(survey(host).await?.0)
}

/// Makes the thumbnail of a document that was last edited in a tab that closed on it.
pub async fn illustrate(host: &dyn Host, entry: &Listed) -> Option<Card> {
    let stale = entry.card.as_ref().filter(|card| card.thumbnail().is_none())?;
    make_card(host, &entry.id, stale.updated).await
}

pub async fn make_card(host: &dyn Host, id: &str, updated: u64) -> Option<Card> {
    let card = Card::illustrated(&document(host, id).await.ok()?, updated);
    host.append(id, Vec::new(), Some(card.to_json())).await.ok();
    Some(card)
}

/// Documents from other devices may have the same name. This gives each but the first a number, for an agent.
pub fn tell_apart(entries: &mut [Listed]) {
    let mut taken: BTreeSet<String> = entries.iter().map(|entry| entry.name().into()).collect();
    let mut seen = BTreeSet::new();
    for card in entries.iter_mut().filter_map(|entry| entry.card.as_mut()) {
        if !seen.insert(card.name.clone()) {
            card.name = unused_name(&card.name, |name| taken.contains(name));
            taken.insert(card.name.clone());
        }
    }
}

/// Agents open documents by name, so each needs its own. This is as near to `wanted` as can be.
pub fn free_name<'a>(wanted: &str, others: impl Iterator<Item = &'a Listed> + Clone) -> String {
    unused_name(wanted, |name| others.clone().any(|entry| entry.name() == name))
}

pub fn author(host: &dyn Host, seat: u64) -> Author {
    Author { seat, run: host.random() }
}

pub async fn open(host: &dyn Host, id: &str, seat: u64) -> Result<(Replica, Editor)> {
    let loaded = load(host, id).await?.ok_or_else(deleted)?;
    Ok(Replica::stored(id.into(), loaded, author(host, seat), Budget::default()))
}

fn deleted() -> Error {
    error!(NotFound, "That document has been deleted.")
}

pub async fn document(host: &dyn Host, id: &str) -> Result<Document> {
    Ok(load(host, id).await?.ok_or_else(deleted)?.document())
}

/// A document that is to be stored even before its first edit.
pub fn begin(host: &dyn Host, document: Document, seat: u64) -> (Replica, Editor) {
    Replica::unstored(host.token(), document, true, author(host, seat), Budget::default())
}

pub fn blank(host: &dyn Host, others: &[Listed], seat: u64) -> (Replica, Editor) {
    blank_under(host, host.token(), others, seat)
}

fn blank_under(host: &dyn Host, id: String, others: &[Listed], seat: u64) -> (Replica, Editor) {
    let document = Document::open_canvas(&free_name(UNTITLED, others.iter()));
    Replica::unstored(id, document, false, author(host, seat), Budget::default())
}

/// The document that the person was last in, or else the latest, or else a blank one. One that will not open is
/// left as it is, and comes back as its id and the cause.
pub async fn first(
    host: &dyn Host,
    last: Option<&str>,
    seat: impl Future<Output = u64>,
) -> ((Replica, Editor), Option<(String, Error)>) {
    let find = async {
        if let Some(id) = last
            && let Some(loaded) = load(host, id).await.transpose()
        {
            return (id.to_owned(), loaded.map(Some));
        }
        match survey(host).await {
            Ok((listed, _))
                if listed.first().is_some_and(|latest| latest.sharing.shelving.binned.is_none()) =>
            {
                (listed[0].id.clone(), load(host, &listed[0].id).await)
            }
            Ok((_, false)) => (FIRST_ID.into(), Ok(None)),
            other => (host.token(), other.map(|_| None)),
        }
    };
    let ((id, found), seat) = futures::future::join(find, seat).await;
    match found {
        Ok(Some(loaded)) => (Replica::stored(id, loaded, author(host, seat), Budget::default()), None),
        Ok(None) => (blank_under(host, id, &[], seat), None),
        Err(error) => {
            let others = list(host).await.unwrap_or_default();
            (blank(host, &others, seat), (error.code == Code::UnsupportedFile).then_some((id, error)))
        }
    }
}

/// Stores a new document under a free name, without opening it.
pub async fn shelve(host: &dyn Host, mut document: Document, others: &[Listed]) -> Result<Listed> {
    document.rename(&free_name(&document.name, others.iter()));
    let card = Some(Card::illustrated(&document, host.now()));
    let entry = Listed { id: host.token(), card, sharing: Sharing::default() };
    create(host, &entry.id, host.random(), &Snapshot::of(document, 0), None).await?;
    host.announce(&entry.id);
    Ok(entry)
}

/// New names for the documents that have another's, by id. A document that came by a link, or whose rename was undone,
/// can. The name stays with one that cannot be renamed, then with one that others have, then with the first listed.
pub fn renamings(entries: &[Listed]) -> Vec<(String, String)> {
    let mut readable = Vec::from_iter(entries.iter().filter(|entry| entry.card.is_some()));
    readable.sort_by_key(|entry| (entry.sharing.read_only().is_none(), !entry.sharing.is_handed_out));
    let (mut taken, mut kept) =
        (BTreeSet::from_iter(readable.iter().map(|entry| entry.name().to_owned())), BTreeSet::new());
    readable.retain(|entry| !kept.insert(entry.name()) && entry.sharing.read_only().is_none());
    let renaming = |entry: &Listed| {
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
        ..Request::new(Command::Arrange(Arrangement::Rename(name)), Actor::Person, "rename")
    }
}

/// For a document that this replica does not hold.
pub async fn rename(host: &dyn Host, id: &str, name: String, seat: u64) -> Result<()> {
    let (replica, mut editor) = open(host, id, seat).await?;
    if let Some(reason) = replica.outline().sharing.read_only() {
        return Err(error!(Locked, "{reason}"));
    }
    editor.now = host.now();
    editor.apply(&renaming(name))?;
    let entries = editor.unsaved().map(|change| encode_change(change).into()).collect();
    host.append(id, entries, Some(Card::illustrated(editor.document(), editor.now).to_json())).await?;
    host.announce(id);
    Ok(())
}

/// Erases the art that is no longer in a document but that undo could bring back, so that a snapshot does not carry it.
/// This device's history still has it, and undo takes it from there.
pub async fn erase_hidden(host: &dyn Host, id: &str) -> Result<()> {
    let (_, editor) = open(host, id, SHARING_SEAT).await?;
    let ops = editor.state().ops_erasing_hidden();
    if ops.writes.is_empty() && ops.records.is_empty() {
        return Ok(());
    }
    let change = Change::outside(
        ChangeId(host.random(), 1),
        SHARING_SEAT,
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
