//! Gives each tab a seat of its own, to which its undo stack belongs. A reload keeps the seat, and a new tab
//! takes the first that is free, so it can undo what a closed one did.

use super::browser::{Scope, call, get, object, recall, remember, settle, window};
use js_sys::Promise;
use wasm_bindgen::prelude::*;

const KEY: &str = "pixel-duet:seat:v1";

pub async fn take() -> u64 {
    for seat in recall(Scope::Tab, KEY).into_iter().chain(0..) {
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
