//! Gives each tab a client of its own, to which its undo stack belongs. A reload keeps the client, and a new tab
//! takes the first that is free, so it can undo what a closed one did.

use super::browser::{random, recall, remember, spawn, try_to_hold};
use super::database::{Fallible, IndexedDb, NAME, VALUES, commit, result_of};
use futures::FutureExt;
use pixel_duet_core::edit::change::TAB_BITS;
use pixel_duet_core::workspace::StoreScope;

const KEY: &str = "pixel-duet:seat:v1";

const DEVICE_KEY: &str = "pixel-duet:device:v1";

pub async fn take() -> u64 {
    let (device, tab) = futures::future::join(device(), first_free()).await;
    device << TAB_BITS | tab
}

async fn device() -> u64 {
    if let Some(device) = recall(StoreScope::Device, DEVICE_KEY) {
        return device;
    }
    // Forty bits tell apart the devices in any room, and keep a change short.
    let fresh = random() >> 24;
    let device = stored_or(fresh).await.unwrap_or(fresh);
    remember(StoreScope::Device, DEVICE_KEY, &device);
    device
}

/// A killed browser loses its last seconds of localStorage, so the number is also kept beside the steps that it owns.
async fn stored_or(fresh: u64) -> Fallible<u64> {
    let transaction = IndexedDb::open(NAME).await?.write(&[VALUES])?;
    let values = transaction.object_store(VALUES)?;
    let key = DEVICE_KEY.into();
    if let Some(stored) = result_of(values.get(&key)?).await?.as_f64() {
        return Ok(stored as u64);
    }
    values.put_with_key(&(fresh as f64).into(), &key)?;
    // It is issued now, ahead of any step, and the start need not wait for it.
    spawn(commit(transaction).map(drop));
    Ok(fresh)
}

/// Where the browser has no locks, tabs share a client.
async fn first_free() -> u64 {
    for client_id in recall(StoreScope::Tab, KEY).into_iter().chain(0..1 << TAB_BITS) {
        if try_to_hold(&format!("{KEY}:{client_id}")).await {
            remember(StoreScope::Tab, KEY, &client_id);
            return client_id;
        }
    }
    0
}
