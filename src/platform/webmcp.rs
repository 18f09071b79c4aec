//! Registers tools with `document.modelContext`, and runs their calls one at a time.

use super::browser::{call, describe, get, object, page, settle};
use futures::future::LocalBoxFuture;
use futures::lock::Mutex;
use js_sys::{JSON, Object, Promise};
use pixel_duet_core::agent::{Capability, Definition};
use pixel_duet_core::ensure;
use pixel_duet_core::error::{Code, Error, Result};
use serde_json::Value;
use std::rc::Rc;
use wasm_bindgen::prelude::*;

pub struct WebMcpCall {
    pub name: &'static str,
    pub input: Result<Value>,
    /// Polyfills pass none.
    pub signal: JsValue,
}

pub fn is_aborted(signal: &JsValue) -> bool {
    get(signal, "aborted").is_truthy()
}

impl WebMcpCall {
    /// Cancelling does not stop a callback, so ask right before committing.
    pub fn live_input(&self) -> Result<&Value> {
        ensure!(!is_aborted(&self.signal), Aborted, "The call was cancelled, and nothing changed.");
        self.input.as_ref().map_err(Error::clone)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Registration {
    #[default]
    Unsupported,
    Ready,
    Failed(String),
}

/// Maps and BigInts do not survive the browser's own conversion, so everything goes through JSON.
fn to_js(value: &Value) -> JsValue {
    JSON::parse(&value.to_string()).unwrap_or_default()
}

fn from_js(input: &JsValue) -> Result<Value> {
    let json = if input.is_undefined() {
        Ok("null".into())
    } else {
        JSON::stringify(input).map(String::from).map_err(|error| describe(&error))
    };
    json.and_then(|json| serde_json::from_str(&json).map_err(|error| error.to_string()))
        .map_err(|cause| Error::new(Code::InvalidInput, format!("input: it is not plain JSON ({cause}).")))
}

pub async fn register(
    definitions: &[&'static Definition],
    capabilities: &[Capability],
    handler: impl Fn(WebMcpCall) -> LocalBoxFuture<'static, Value> + 'static,
) -> Registration {
    let context = get(&page(), "modelContext");
    if !get(&context, "registerTool").is_function() {
        return Registration::Unsupported;
    }
    let shared = Rc::new((Mutex::new(()), handler));
    let register_one = |definition: &&'static Definition| {
        let name = definition.name;
        let shared = Rc::clone(&shared);
        let execute =
            Closure::<dyn Fn(JsValue, JsValue) -> Promise>::new(move |input: JsValue, options: JsValue| {
                let call = WebMcpCall { name, input: from_js(&input), signal: get(&options, "signal") };
                let shared = Rc::clone(&shared);
                wasm_bindgen_futures::future_to_promise(async move {
                    let _turn = shared.0.lock().await;
                    Ok(to_js(&shared.1(call).await))
                })
            });
        let extras = object(&[
            ("execute", &execute.into_js_value()),
            ("annotations", &to_js(&definition.annotations())),
        ]);
        call(
            &context,
            "registerTool",
            &[&Object::assign(&extras, to_js(&definition.listing(capabilities)).unchecked_ref())],
        )
    };
    let pending: std::result::Result<js_sys::Array, JsValue> = definitions.iter().map(register_one).collect();
    match async { settle(Promise::all(&pending?.into()).into()).await }.await {
        Ok(_) => Registration::Ready,
        Err(error) => Registration::Failed(describe(&error)),
    }
}
