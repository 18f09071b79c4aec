//! Gives each tab a seat of its own, to which its undo stack belongs. A reload keeps the seat, and a new tab
//! takes the first that is free, so it can undo what a closed one did.

use super::browser::{Scope, call, get, object, random, recall, remember, settle, window};
use crate::edit::change::TAB_BITS;
use js_sys::Promise;
use wasm_bindgen::prelude::*;

const KEY: &str = "pixel-duet:seat:v1";

const DEVICE_KEY: &str = "pixel-duet:device:v1";

pub async fn take() -> u64 {
    let tab = first_free().await;
    // Forty bits tell apart the devices in any room, and keep a change short.
    let device: u64 = recall(Scope::Site, DEVICE_KEY).unwrap_or_else(|| random() >> 24);
    remember(Scope::Site, DEVICE_KEY, &device);
    device << TAB_BITS | tab
}

async fn first_free() -> u64 {
    for seat in recall(Scope::Tab, KEY).into_iter().chain(0..1 << TAB_BITS) {
        if try_to_hold(seat).await {
            remember(Scope::Tab, KEY, &seat);
            return seat;
        }
    }
    0
}

/// The lock lasts as long as the page. Where there are no locks, tabs share a seat.
async fn try_to_hold(seat: u64) -> bool {
    let answer = Promise::new(&mut |resolve, reject| {
        let hold = Closure::once_into_js(move |lock: JsValue| {
            let _ = resolve.call1(&JsValue::NULL, &(!lock.is_null()).into());
            Promise::new(&mut |_, _| ())
        });
        let (name, options) = (format!("{KEY}:{seat}").into(), object(&[("ifAvailable", &true.into())]));
        let asked = call(&get(&window().navigator(), "locks"), "request", &[&name, &options, &hold]);
        if asked.and_then(|asked| call(&asked, "catch", &[&reject])).is_err() {
            let _ = reject.call0(&JsValue::NULL);
        }
    });
    settle(answer.into()).await.map_or(true, |is_held| is_held.is_truthy())
}
