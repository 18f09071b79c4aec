//! The Generator's one shared record. IndexedDB runs writers one at a time, which localStorage does not.

use super::database::{Fallible, IndexedDb, VALUES, commit, result_of};
use pixel_duet_core::agent::generator::Lease;
use serde::{Deserialize, Serialize};
use wasm_bindgen::JsValue;
use web_sys::IdbTransaction;

const KEY: &str = "turn:v1";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TurnRecord {
    pub lease: Option<Lease>,
    #[serde(default)]
    pub persons_until: u64,
    pub revision: u64,
    /// The art at that revision. Another tab's localStorage write may not have arrived here yet.
    pub art: String,
}

/// The record, held against all other tabs until it is written or dropped. Nothing else may be awaited meanwhile.
pub struct TurnLock(IdbTransaction);

pub async fn hold(database: &IndexedDb) -> Fallible<(TurnLock, TurnRecord)> {
    let transaction = database.write(&[VALUES])?;
    let stored = result_of(transaction.object_store(VALUES)?.get(&KEY.into())?).await?;
    Ok((
        TurnLock(transaction),
        stored.as_string().and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default(),
    ))
}

impl TurnLock {
    pub async fn write(self, shared: &TurnRecord) -> Fallible<()> {
        let json = JsValue::from(serde_json::to_string(shared).unwrap_or_default());
        self.0.object_store(VALUES)?.put_with_key(&json, &KEY.into())?;
        commit(self.0).await
    }
}
