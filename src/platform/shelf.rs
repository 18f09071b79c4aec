//! Studio documents in IndexedDB.
//!
//! A save is a compare-and-swap that needs no read. Each head is keyed by a random token, and a unique
//! index allows one head per document. A save deletes the token that it knows and adds a new one. If
//! another tab saved first, or this tab's previous save failed, nothing is deleted, the add breaks the
//! index, and the whole transaction aborts.

use super::browser::{get, now, object, token};
use super::database::{BY_DOCUMENT, Database, Fallible, HEADS, RECORDS, commit, result_of};
use crate::document::Document;
use crate::format::stored::{Head, Ledger, Records, Writes};
use base64::Engine;
use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{IdbKeyRange, IdbTransaction};

#[derive(Clone, Debug)]
pub struct StoredHead {
    pub document: String,
    pub token: String,
    /// `None` once the document is deleted. The head stays, so that a stale tab cannot save into the gap.
    pub json: Option<String>,
}

fn head_of(value: &JsValue) -> Option<StoredHead> {
    let text = |key: &str| get(value, key).as_string();
    let json = (!get(value, "head").is_null()).then(|| text("head").unwrap_or_default());
    Some(StoredHead { document: text(BY_DOCUMENT)?, token: text("token").unwrap_or_default(), json })
}

fn records_of(document: &str) -> Fallible<IdbKeyRange> {
    // "0" is the character after "/".
    IdbKeyRange::bound(&format!("{document}/").into(), &format!("{document}0").into())
}

fn swap_head(transaction: &IdbTransaction, previous: Option<&str>, head: &StoredHead) -> Fallible<()> {
    let heads = transaction.object_store(HEADS)?;
    if let Some(previous) = previous {
        heads.delete(&previous.into())?;
    }
    let (token, json) = (JsValue::from(&head.token), head.json.as_ref().map_or(JsValue::NULL, JsValue::from));
    heads
        .add_with_key(
            &object(&[(BY_DOCUMENT, &(&head.document).into()), ("token", &token), ("head", &json)]),
            &token,
        )
        .map(drop)
}

pub fn is_conflict(error: &JsValue) -> bool {
    get(error, "name") == "ConstraintError"
}

/// Issues every write and commits before it returns. `previous` is the token of the save that this follows.
pub fn save(
    database: &Database,
    previous: Option<&str>,
    head: &StoredHead,
    writes: &Writes,
) -> impl Future<Output = Fallible<()>> + use<> {
    let issue = |transaction: &IdbTransaction| -> Fallible<()> {
        swap_head(transaction, previous, head)?;
        let records = transaction.object_store(RECORDS)?;
        let key = |key: &str| JsValue::from(format!("{}/{key}", head.document));
        for name in &writes.deletes {
            records.delete(&key(name))?;
        }
        for (name, bytes) in &writes.puts {
            records.put_with_key(&Uint8Array::from(&bytes[..]), &key(name))?;
        }
        Ok(())
    };
    let committed = database.write(&[HEADS, RECORDS]).and_then(|transaction| match issue(&transaction) {
        Ok(()) => Ok(commit(transaction)),
        // Left alone, the writes before the one that threw would commit.
        Err(error) => transaction.abort().and(Err(error)),
    });
    async move { committed?.await }
}

/// Saves a document that is not open. `stored` is the token and the content that it replaces.
pub fn save_whole(
    database: &Database,
    id: &str,
    stored: Option<(&str, &Document)>,
    document: &Document,
    revision: u64,
) -> impl Future<Output = Fallible<()>> + use<> {
    let head = StoredHead {
        document: id.into(),
        token: token(),
        json: Some(Head::of(document, revision, now()).to_json()),
    };
    let writes = Ledger::holding(stored.map(|(_, stored)| stored.clone())).advance(document);
    save(database, stored.map(|(token, _)| token), &head, &writes)
}

async fn read_head(transaction: &IdbTransaction, document: &str) -> Fallible<Option<StoredHead>> {
    Ok(head_of(
        &result_of(transaction.object_store(HEADS)?.index(BY_DOCUMENT)?.get(&document.into())?).await?,
    ))
}

pub async fn head(database: &Database, document: &str) -> Fallible<Option<StoredHead>> {
    read_head(&database.read(&[HEADS])?, document).await
}

pub async fn heads(database: &Database) -> Fallible<Vec<StoredHead>> {
    let all = result_of(database.read(&[HEADS])?.object_store(HEADS)?.get_all()?).await?;
    Ok(Array::from(&all).iter().filter_map(|value| head_of(&value)).collect())
}

/// A document's head and records as of one moment.
pub async fn load(database: &Database, document: &str) -> Fallible<(Option<StoredHead>, Records)> {
    let transaction = database.read(&[HEADS, RECORDS])?;
    let (store, range) = (transaction.object_store(RECORDS)?, records_of(document)?);
    let (keys, values) =
        (result_of(store.get_all_keys_with_key(&range)?), result_of(store.get_all_with_key(&range)?));
    let head = read_head(&transaction, document).await?;
    let record = |(key, value): (JsValue, JsValue)| {
        let bytes = value
            .dyn_ref::<Uint8Array>()
            .map_or_else(|| value.as_string().unwrap_or_default().into_bytes(), Uint8Array::to_vec);
        Some((key.as_string()?.get(document.len() + 1..)?.to_owned(), bytes))
    };
    Ok((
        head,
        Array::from(&keys.await?).iter().zip(Array::from(&values.await?).iter()).filter_map(record).collect(),
    ))
}

pub fn is_full(error: &JsValue) -> bool {
    get(error, "name") == "QuotaExceededError"
}

pub async fn delete(database: &Database, document: &str) -> Fallible<()> {
    match leave_empty_head(database, document).await {
        Err(error) if is_full(&error) => {}
        result => return result,
    }
    // Over its quota a browser takes only a transaction that adds nothing. The empty head follows if it then fits.
    let transaction = database.write(&[HEADS, RECORDS])?;
    if let Some(head) = read_head(&transaction, document).await? {
        transaction.object_store(HEADS)?.delete(&head.token.into())?;
    }
    transaction.object_store(RECORDS)?.delete(&records_of(document)?.into())?;
    commit(transaction).await?;
    leave_empty_head(database, document)
        .await
        .or_else(|error| if is_full(&error) { Ok(()) } else { Err(error) })
}

async fn leave_empty_head(database: &Database, document: &str) -> Fallible<()> {
    let transaction = database.write(&[HEADS, RECORDS])?;
    let previous = read_head(&transaction, document).await?.map(|head| head.token);
    swap_head(
        &transaction,
        previous.as_deref(),
        &StoredHead { document: document.into(), token: token(), json: None },
    )?;
    transaction.object_store(RECORDS)?.delete(&records_of(document)?.into())?;
    commit(transaction).await
}

/// Whatever is stored for a document, readable or not, as JSON with the records in base64.
pub async fn dump(database: &Database, document: &str) -> Fallible<String> {
    let (head, records) = load(database, document).await?;
    let records: serde_json::Map<_, _> = records
        .into_iter()
        .map(|(key, bytes)| (key, base64::prelude::BASE64_STANDARD.encode(bytes).into()))
        .collect();
    Ok(serde_json::json!({"head": head.and_then(|head| head.json), "records": records}).to_string())
}
