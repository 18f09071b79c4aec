//! IndexedDB: the schema, and requests and transactions as futures.

use super::browser::{call, get, log, object, window};
use js_sys::{Array, Promise};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    IdbDatabase, IdbIndexParameters, IdbObjectStoreParameters, IdbRequest, IdbTransaction, IdbTransactionMode,
};

pub const NAME: &str = "pixel-duet";
pub const HEADS: &str = "heads";
pub const BY_DOCUMENT: &str = "document";
pub const RECORDS: &str = "records";
/// Small values by name. Format 1 had only the Generator's, and named the store for it.
pub const VALUES: &str = "generator";
/// Its keys rise by themselves, which gives all tabs one order.
pub const LOG: &str = "log";
pub const CARDS: &str = "cards";
const VERSION: u32 = 2;

pub type Fallible<T> = Result<T, JsValue>;

/// One closure for both outcomes, so that it is always called once and freed.
fn on_either(install: impl Fn(&js_sys::Function)) -> JsFuture {
    JsFuture::from(Promise::new(&mut |resolve, _| install(&resolve)))
}

/// Starts listening at once, so several requests can be made before any is awaited.
pub fn result_of(request: IdbRequest) -> impl Future<Output = Fallible<JsValue>> {
    let done = on_either(|resolve| {
        request.set_onsuccess(Some(resolve));
        request.set_onerror(Some(resolve));
    });
    async move {
        done.await?;
        request.error()?.map_or_else(|| request.result(), |error| Err(error.into()))
    }
}

/// Commits now, in the caller's own task, so that closing the tab right afterwards loses nothing.
pub fn commit(transaction: IdbTransaction) -> impl Future<Output = Fallible<()>> {
    let done = on_either(|resolve| {
        transaction.set_oncomplete(Some(resolve));
        transaction.set_onabort(Some(resolve));
    });
    let committed = call(&transaction, "commit", &[]);
    async move {
        let event: web_sys::Event = done.await?.unchecked_into();
        match (event.type_().as_str(), transaction.error()) {
            ("complete", _) => Ok(()),
            (_, Some(error)) => Err(error.into()),
            _ => Err(committed.err().unwrap_or_else(|| "the save was aborted".into())),
        }
    }
}

pub fn is_full(error: &JsValue) -> bool {
    get(error, "name") == "QuotaExceededError"
}

pub fn is_from_newer_version(error: &JsValue) -> bool {
    get(error, "name") == "VersionError"
}

/// A failure of IndexedDB or localStorage, in words for the person.
pub fn explain(error: &JsValue) -> String {
    log(error);
    match get(error, "name").as_string().as_deref() {
        Some("VersionError") => "The browser's storage belongs to a newer Pixel Duet. Reload to update.",
        Some("QuotaExceededError") => "The browser's storage is full.",
        _ => {
            "The browser's storage is unavailable. The site's data may be blocked, or have just been cleared."
        }
    }
    .into()
}

#[derive(Clone, PartialEq)]
pub struct IndexedDb(IdbDatabase);

impl IndexedDb {
    pub async fn open(name: &str) -> Fallible<Self> {
        Self::open_as(name, VERSION).await
    }

    /// Upgrades the database to this version, from any before it.
    pub async fn open_as(name: &str, version: u32) -> Fallible<Self> {
        let factory = window().indexed_db()?.ok_or("this browser has no IndexedDB")?;
        let request = factory.open_with_u32(name, version)?;
        let upgrading = request.clone();
        let upgrade = Closure::once_into_js(move || Self(upgrading.result()?.unchecked_into()).add_stores());
        request.set_onupgradeneeded(Some(upgrade.unchecked_ref()));
        let database: IdbDatabase = match result_of(request.into()).await {
            // With no room for the new stores, what the old ones hold can still be read.
            Err(error) if is_full(&error) => result_of(factory.open(name)?.into()).await?,
            opened => opened?,
        }
        .unchecked_into();
        // Otherwise this tab would block a newer version's upgrade.
        let closing = database.clone();
        database.set_onversionchange(Some(Closure::once_into_js(move || closing.close()).unchecked_ref()));
        Ok(Self(database))
    }

    /// Making a store that is there already throws, and that would abort the whole upgrade.
    fn add_stores(&self) -> Fallible<()> {
        if !self.has(HEADS) {
            let unique = IdbIndexParameters::new();
            unique.set_unique(true);
            let heads = self.0.create_object_store(HEADS)?;
            heads.create_index_with_str_and_optional_parameters(BY_DOCUMENT, BY_DOCUMENT, &unique)?;
        }
        if !self.has(LOG) {
            let rising = IdbObjectStoreParameters::new();
            rising.set_auto_increment(true);
            let log = self.0.create_object_store_with_optional_parameters(LOG, &rising)?;
            log.create_index_with_str(BY_DOCUMENT, BY_DOCUMENT)?;
        }
        for store in [RECORDS, VALUES, CARDS].into_iter().filter(|store| !self.has(store)) {
            self.0.create_object_store(store)?;
        }
        Ok(())
    }

    pub fn has(&self, store: &str) -> bool {
        self.0.object_store_names().contains(store)
    }

    /// Whether it is still open, and has every store.
    pub fn works(&self) -> bool {
        self.read(&[LOG]).is_ok()
    }

    /// `existing` if it still works, and otherwise a new connection.
    pub async fn reuse(existing: Option<Self>) -> Fallible<Self> {
        match existing.filter(Self::works) {
            Some(database) => Ok(database),
            None => Self::open(NAME).await,
        }
    }

    /// Every record of a database of any version, as JSON with bytes in base64.
    pub async fn dump(name: &str) -> Fallible<String> {
        let request = window().indexed_db()?.ok_or("this browser has no IndexedDB")?.open(name)?;
        let database = Self(result_of(request.into()).await?.unchecked_into());
        let stores = Array::new();
        for name in
            Array::from(&get(&database.0, "objectStoreNames")).iter().filter_map(|name| name.as_string())
        {
            let store = database.read(&[&name])?.object_store(&name)?;
            let (keys, values) = (result_of(store.get_all_keys()?), result_of(store.get_all()?));
            stores.push(&object(&[
                ("store", &name.into()),
                ("keys", &keys.await?),
                ("values", &values.await?),
            ]));
        }
        database.0.close();
        let encode = |bytes: &js_sys::Uint8Array| {
            base64::Engine::encode(&base64::prelude::BASE64_STANDARD, bytes.to_vec()).into()
        };
        let replacer = Closure::<dyn Fn(JsValue, JsValue) -> JsValue>::new(move |_, value: JsValue| {
            value.dyn_ref().map(encode).unwrap_or(value)
        });
        js_sys::JSON::stringify_with_replacer(&stores, replacer.as_ref()).map(String::from)
    }

    pub fn read(&self, stores: &[&str]) -> Fallible<IdbTransaction> {
        self.0.transaction_with_str_sequence(&names(stores))
    }

    /// It is done once the system has the data, which a power cut can still lose.
    pub fn write(&self, stores: &[&str]) -> Fallible<IdbTransaction> {
        self.0.transaction_with_str_sequence_and_mode(&names(stores), IdbTransactionMode::Readwrite)
    }

    /// It is done once the disk has the data. This is for a write that drops records, or on whose strength some will be.
    pub fn write_strictly(&self, stores: &[&str]) -> Fallible<IdbTransaction> {
        let options = object(&[("durability", &"strict".into())]);
        call(&self.0, "transaction", &[&names(stores), &"readwrite".into(), &options])
            .map(JsCast::unchecked_into)
    }
}

fn names(stores: &[&str]) -> Array {
    stores.iter().copied().map(JsValue::from).collect()
}
