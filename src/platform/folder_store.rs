//! What the browser remembers of the folders that it has opened. Each has a database of its own, apart from the library.

use super::browser::{spawn, token};
use super::database::{Fallible, IndexedDb, VALUES, commit, result_of};
use super::file_system::is_same_entry;
use futures::FutureExt;
use js_sys::Array;
use pixel_duet_core::error::Result;
use pixel_duet_core::workspace::{KeyValueStore, StoreScope};
use std::cell::RefCell;
use std::collections::HashMap;
use wasm_bindgen::JsValue;

/// It has each folder's handle, by an id.
const HANDLES: &str = "pixel-duet-folders";

pub fn database_of(id: &str) -> String {
    format!("pixel-duet-folder-{id}")
}

async fn all_values(database: &IndexedDb) -> Fallible<Vec<(String, JsValue)>> {
    let store = database.read(&[VALUES])?.object_store(VALUES)?;
    let (keys, values) = (result_of(store.get_all_keys()?), result_of(store.get_all()?));
    let keys =
        Array::from(&keys.await?).iter().map(|key| key.as_string().unwrap_or_default()).collect::<Vec<_>>();
    Ok(keys.into_iter().zip(Array::from(&values.await?)).collect())
}

/// The write is issued before this returns.
fn put_value(
    database: &IndexedDb,
    key: &str,
    value: &JsValue,
) -> Fallible<impl Future<Output = Fallible<()>> + use<>> {
    let transaction = database.write(&[VALUES])?;
    transaction.object_store(VALUES)?.put_with_key(value, &key.into())?;
    Ok(commit(transaction))
}

/// The same for a folder each time that it is picked, so that its files keep their history.
pub async fn id_of(handle: &JsValue) -> Fallible<String> {
    let database = IndexedDb::open(HANDLES).await?;
    for (id, known) in all_values(&database).await? {
        if is_same_entry(handle, &known).await {
            return Ok(id);
        }
    }
    let id = token();
    put_value(&database, &id, handle)?.await.map(|()| id)
}

pub async fn handle_of(id: &str) -> Option<JsValue> {
    let handles = all_values(&IndexedDb::open(HANDLES).await.ok()?).await.ok()?;
    handles.into_iter().find(|(own, _)| own == id).map(|(_, handle)| handle)
}

/// A folder's settings are too large for localStorage. They are read once, since only one tab has the folder.
pub struct FolderSettings {
    database: IndexedDb,
    values: RefCell<HashMap<String, JsValue>>,
}

impl FolderSettings {
    pub async fn load(id: &str) -> Fallible<Self> {
        let database = IndexedDb::open(&database_of(id)).await?;
        Ok(Self { values: RefCell::new(all_values(&database).await?.into_iter().collect()), database })
    }
}

impl KeyValueStore for FolderSettings {
    fn read_json(&self, _: StoreScope, key: &str) -> Result<Option<String>> {
        Ok(self.values.borrow().get(key).and_then(JsValue::as_string))
    }

    fn write_json(&self, _: StoreScope, key: &str, json: &str) {
        self.values.borrow_mut().insert(key.into(), json.into());
        if let Ok(written) = put_value(&self.database, key, &json.into()) {
            spawn(written.map(drop));
        }
    }
}
