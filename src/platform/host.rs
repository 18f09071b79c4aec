//! The browser's [`Host`]: documents in IndexedDB, and a channel to the other tabs.

use super::browser::{self, Channel, get, object};
use super::database::{
    BY_DOCUMENT, CARDS, Fallible, HEADS, IndexedDb, LOG, RECORDS, commit, explain, is_from_newer_version,
    is_full, result_of,
};
use futures::FutureExt;
use pixel_duet_core::error;
use pixel_duet_core::error::Result;
use pixel_duet_core::replica::{HeadAndSummary, Host, Log, Records, StoredHead, Swap, Task};

use js_sys::{Array, Uint8Array};
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use web_sys::{IdbCursor, IdbCursorDirection, IdbKeyRange, IdbRequest, IdbTransaction};

const EVERY_STORE: [&str; 4] = [HEADS, RECORDS, LOG, CARDS];

const REQUESTS_IN_A_TASK: usize = 128;

#[derive(Clone)]
pub struct BrowserHost(Rc<HostState>);

struct HostState {
    name: String,
    database: RefCell<Option<IndexedDb>>,
    channel: Channel,
    is_newer: Cell<bool>,
}

impl BrowserHost {
    pub fn named(name: &str) -> Self {
        let channel = Channel::open(name);
        Self(Rc::new(HostState {
            name: name.into(),
            database: RefCell::default(),
            channel,
            is_newer: Cell::new(false),
        }))
    }

    pub fn channel(&self) -> &Channel {
        &self.0.channel
    }

    /// Whether the whole database belongs to a newer version.
    pub fn is_newer(&self) -> bool {
        self.0.is_newer.get()
    }

    /// On a connection that works, `work` runs up to its first wait before this returns.
    fn run<T: 'static>(&self, work: impl AsyncFnOnce(IndexedDb) -> Fallible<T> + 'static) -> Task<Result<T>> {
        let shared = Rc::clone(&self.0);
        let mut task = Box::pin(async move {
            let connected = async {
                let existing = shared.database.borrow().clone().filter(IndexedDb::works);
                let database = match existing {
                    Some(database) => database,
                    None => IndexedDb::open(&shared.name).await?,
                };
                shared.database.replace(Some(database.clone()));
                work(database).await
            };
            connected.await.map_err(|error| {
                shared.is_newer.set(is_from_newer_version(&error));
                error!(StorageFailed, "{}", explain(&error))
            })
        });
        match task.as_mut().now_or_never() {
            Some(result) => Box::pin(async { result }),
            None => task,
        }
    }
}

fn head_of(value: &JsValue) -> Option<StoredHead> {
    let text = |key: &str| get(value, key).as_string();
    let json = (!get(value, "head").is_null()).then(|| text("head").unwrap_or_default());
    Some(StoredHead { document: text(BY_DOCUMENT)?, token: text("token").unwrap_or_default(), json })
}

fn bytes_of(value: &JsValue) -> Option<Vec<u8>> {
    value.dyn_ref().map(Uint8Array::to_vec)
}

async fn list_of(request: IdbRequest) -> Fallible<Vec<JsValue>> {
    Ok(Array::from(&result_of(request).await?).to_vec())
}

fn records_of(document: &str) -> Fallible<IdbKeyRange> {
    // "0" is the character after "/".
    IdbKeyRange::bound(&format!("{document}/").into(), &format!("{document}0").into())
}

fn read_head(
    transaction: &IdbTransaction,
    document: &str,
) -> Fallible<impl Future<Output = Fallible<Option<StoredHead>>> + use<>> {
    let found = result_of(transaction.object_store(HEADS)?.index(BY_DOCUMENT)?.get(&document.into())?);
    Ok(async { Ok(head_of(&found.await?)) })
}

/// A unique index allows one head for each document, so where there is one already, the transaction aborts.
fn add_head(transaction: &IdbTransaction, head: &StoredHead) -> Fallible<()> {
    let token = JsValue::from(&head.token);
    let json = head.json.as_ref().map_or(JsValue::NULL, JsValue::from);
    let value = object(&[(BY_DOCUMENT, &(&head.document).into()), ("token", &token), ("head", &json)]);
    transaction.object_store(HEADS)?.add_with_key(&value, &token)?;
    Ok(())
}

async fn forget_entries(transaction: &IdbTransaction, document: &str, until: u64) -> Fallible<()> {
    let log = transaction.object_store(LOG)?;
    for position in list_of(log.index(BY_DOCUMENT)?.get_all_keys_with_key(&document.into())?).await? {
        if position.as_f64().is_some_and(|position| position as u64 <= until) {
            log.delete(&position)?;
        }
    }
    Ok(())
}

/// From the end backwards, so that it costs the same however long the log is.
async fn read_entries(
    transaction: &IdbTransaction,
    document: &str,
    positions: RangeInclusive<u64>,
) -> Fallible<Vec<(u64, Vec<u8>)>> {
    let log = transaction.object_store(LOG)?;
    let request = log
        .index(BY_DOCUMENT)?
        .open_key_cursor_with_range_and_direction(&document.into(), IdbCursorDirection::Prev)?;
    let mut found = Vec::new();
    while let Ok(cursor) = result_of(request.clone()).await?.dyn_into::<IdbCursor>() {
        let position = cursor.primary_key()?.as_f64().unwrap_or_default() as u64;
        if positions.contains(&position) {
            found.push(position);
        }
        if position <= *positions.start() {
            break;
        }
        cursor.continue_()?;
    }
    found.reverse();
    let reads: Fallible<Vec<_>> =
        found.iter().map(|position| log.get(&(*position as f64).into()).map(result_of)).collect();
    let mut entries = Vec::new();
    for (position, read) in found.into_iter().zip(reads?) {
        entries.push((position, bytes_of(&get(&read.await?, "bytes")).unwrap_or_default()));
    }
    Ok(entries)
}

/// Aborts when it is dropped: left alone, a transaction commits whatever has been issued so far.
struct AbortOnDrop(Option<IdbTransaction>);

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        if let Some(transaction) = &self.0 {
            let _ = transaction.abort();
        }
    }
}

/// Commits what `issue` asks for, or nothing if that throws or is dropped on the way.
async fn all_or_none(
    transaction: IdbTransaction,
    issue: impl AsyncFnOnce(&IdbTransaction) -> Fallible<()>,
) -> Fallible<()> {
    let mut unfinished = AbortOnDrop(Some(transaction.clone()));
    // When one request fails, the later ones say only that they were aborted.
    issue(&transaction).await.map_err(|error| transaction.error().map_or(error, Into::into))?;
    unfinished.0 = None;
    commit(transaction).await
}

async fn swap(
    database: IndexedDb,
    Swap { previous, head, summary, puts, deletes, forget_until }: Swap,
) -> Fallible<bool> {
    let transaction = database.write_strictly(&EVERY_STORE)?;
    if previous.is_some()
        && read_head(&transaction, &head.document)?.await?.map(|head| head.token) != previous
    {
        return Ok(false);
    }
    let swapped = all_or_none(transaction, async |transaction| {
        if let Some(previous) = &previous {
            transaction.object_store(HEADS)?.delete(&previous.into())?;
        }
        add_head(transaction, &head)?;
        let records = transaction.object_store(RECORDS)?;
        let key = |key: &str| JsValue::from(format!("{}/{key}", head.document));
        let deletions = deletes.iter().map(|name| records.delete(&key(name)));
        let puts =
            puts.iter().map(|(name, bytes)| records.put_with_key(&Uint8Array::from(&bytes[..]), &key(name)));
        for (request, count) in deletions.chain(puts).zip(1..) {
            let request = request?;
            // Waiting for one ends the task and keeps the transaction. A first write has to be issued whole at once.
            if previous.is_some() && count % REQUESTS_IN_A_TASK == 0 {
                result_of(request).await?;
            }
        }
        if let Some(summary) = summary {
            transaction.object_store(CARDS)?.put_with_key(&summary.into(), &(&head.document).into())?;
        }
        if forget_until > 0 {
            forget_entries(transaction, &head.document, forget_until).await?;
        }
        Ok(())
    });
    match swapped.await {
        Err(error) if get(&error, "name") == "ConstraintError" => Ok(false),
        result => result.map(|()| true),
    }
}

async fn erase(database: &IndexedDb, document: &str, leaves_head: bool) -> Fallible<()> {
    let stores: Vec<&str> = EVERY_STORE.into_iter().filter(|store| database.has(store)).collect();
    all_or_none(database.write_strictly(&stores)?, async |transaction| {
        if let Some(head) = read_head(transaction, document)?.await? {
            transaction.object_store(HEADS)?.delete(&head.token.into())?;
        }
        transaction.object_store(RECORDS)?.delete(&records_of(document)?.into())?;
        if database.has(LOG) {
            transaction.object_store(CARDS)?.delete(&document.into())?;
            forget_entries(transaction, document, u64::MAX).await?;
        }
        if leaves_head {
            add_head(
                transaction,
                &StoredHead { document: document.into(), token: browser::token(), json: None },
            )?;
        }
        Ok(())
    })
    .await
}

impl Host for BrowserHost {
    fn now(&self) -> u64 {
        browser::now()
    }

    fn random(&self) -> u64 {
        browser::random()
    }

    fn pause(&self, milliseconds: u32) -> Task<()> {
        if milliseconds == 0 {
            // A timer in a hidden tab waits a second or more, and a request to storage does not.
            return Box::pin(self.read_log("", None).map(|_| ()));
        }
        Box::pin(browser::pause(milliseconds as i32))
    }

    fn announce(&self, document: &str) {
        self.0.channel.post(document);
    }

    fn append(&self, document: &str, entries: Vec<Rc<[u8]>>, summary: Option<String>) -> Task<Result<()>> {
        let document = JsValue::from(document);
        self.run(async move |database| {
            all_or_none(database.write(&[LOG, CARDS])?, async |transaction| {
                let log = transaction.object_store(LOG)?;
                for entry in entries {
                    log.add(&object(&[(BY_DOCUMENT, &document), ("bytes", &Uint8Array::from(&entry[..]))]))?;
                }
                if let Some(summary) = summary {
                    transaction.object_store(CARDS)?.put_with_key(&summary.into(), &document)?;
                }
                Ok(())
            })
            .await
        })
    }

    fn swap(&self, writes: Swap) -> Task<Result<bool>> {
        self.run(async |database| swap(database, writes).await)
    }

    fn read_log(&self, document: &str, positions: Option<RangeInclusive<u64>>) -> Task<Result<Log>> {
        let document = document.to_owned();
        self.run(async move |database| {
            let positions = positions.filter(|_| database.has(LOG));
            let transaction = database.read(if positions.is_some() { &[HEADS, LOG] } else { &[HEADS] })?;
            let head = read_head(&transaction, &document)?;
            let entries = match positions {
                Some(positions) => read_entries(&transaction, &document, positions).await?,
                None => Vec::new(),
            };
            Ok(Log { head: head.await?, entries })
        })
    }

    fn read(&self, document: &str, keys: Option<Vec<String>>) -> Task<Result<Records>> {
        let document = document.to_owned();
        self.run(async move |database| {
            let store = database.read(&[RECORDS])?.object_store(RECORDS)?;
            let keys = match keys {
                Some(keys) => keys,
                None => {
                    let all = list_of(store.get_all_keys_with_key(&records_of(&document)?.into())?).await?;
                    all.iter()
                        .filter_map(|key| Some(key.as_string()?.get(document.len() + 1..)?.to_owned()))
                        .collect()
                }
            };
            let reads: Fallible<Vec<_>> = keys
                .iter()
                .map(|key| store.get(&format!("{document}/{key}").into()).map(result_of))
                .collect();
            let mut records = Records::new();
            for (key, read) in keys.into_iter().zip(reads?) {
                records.extend(bytes_of(&read.await?).map(|bytes| (key, bytes)));
            }
            Ok(records)
        })
    }

    fn list(&self) -> Task<Result<Vec<HeadAndSummary>>> {
        self.run(async |database| {
            let heads = result_of(database.read(&[HEADS])?.object_store(HEADS)?.get_all()?);
            let mut cards = HashMap::new();
            if database.has(CARDS) {
                let store = database.read(&[CARDS])?.object_store(CARDS)?;
                let (ids, texts) = (result_of(store.get_all_keys()?), result_of(store.get_all()?));
                let (ids, texts) = (Array::from(&ids.await?), Array::from(&texts.await?));
                cards.extend(
                    ids.iter()
                        .zip(texts.iter())
                        .filter_map(|(id, text)| id.as_string().zip(text.as_string())),
                );
            }
            let with_summary = |head: StoredHead| {
                let summary = cards.remove(&head.document);
                (head, summary)
            };
            Ok(Array::from(&heads.await?)
                .iter()
                .filter_map(|head| head_of(&head))
                .map(with_summary)
                .collect())
        })
    }

    fn delete(&self, document: &str) -> Task<Result<()>> {
        let document = document.to_owned();
        self.run(async move |database| match erase(&database, &document, true).await {
            // Over its quota a browser takes only a transaction that adds nothing. The empty head follows if it then fits.
            Err(error) if is_full(&error) => {
                erase(&database, &document, false).await?;
                erase(&database, &document, true)
                    .await
                    .or_else(|error| if is_full(&error) { Ok(()) } else { Err(error) })
            }
            result => result,
        })
    }
}
