//! Small conveniences over the browser's globals.

use futures::FutureExt;
use futures::channel::oneshot;
use js_sys::{Function, Object, Promise, Reflect};
use pixel_duet_core::gesture::PointerKind;
use pixel_duet_core::workspace::StoreScope;
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
pub use wasm_bindgen_futures::spawn_local as spawn;
use web_sys::{BroadcastChannel, EventTarget, HtmlElement, MessageEvent, Storage, Window};

fn once(action: impl FnOnce() + 'static) -> Function {
    Closure::once_into_js(Box::new(action) as Box<dyn FnOnce()>).unchecked_into()
}

fn forever(handler: impl Fn(JsValue) + 'static) -> Function {
    Closure::<dyn Fn(JsValue)>::new(handler).into_js_value().unchecked_into()
}

pub fn window() -> Window {
    js_sys::global().unchecked_into()
}

pub fn page() -> web_sys::Document {
    get(&window(), "document").unchecked_into()
}

/// Milliseconds since 1970.
pub fn now() -> u64 {
    js_sys::Date::now() as u64
}

/// In the person's own language and time zone.
pub fn date_in_words(time: u64) -> String {
    let date = js_sys::Date::new(&(time as f64).into());
    let style = object(&[("dateStyle", &"medium".into()), ("timeStyle", &"short".into())]);
    call(&date, "toLocaleString", &[&JsValue::UNDEFINED, &style])
        .ok()
        .and_then(|words| words.as_string())
        .unwrap_or_default()
}

pub fn random() -> u64 {
    getrandom::u64().expect_throw("every browser that runs wasm has crypto.getRandomValues")
}

pub fn token() -> String {
    format!("{:016x}{:016x}", random(), random())
}

/// `undefined` if there is no such property, or no object.
pub fn get(object: &JsValue, key: &str) -> JsValue {
    Reflect::get(object, &key.into()).unwrap_or_default()
}

pub fn object(entries: &[(&str, &JsValue)]) -> Object {
    let object = Object::new();
    for (key, value) in entries {
        let _ = Reflect::set(&object, &(*key).into(), value);
    }
    object
}

/// Calls a method that `web_sys` lacks or hides.
pub fn call(object: &JsValue, method: &str, arguments: &[&JsValue]) -> Result<JsValue, JsValue> {
    get(object, method).dyn_into::<Function>()?.apply(object, &arguments.iter().collect())
}

/// Waits for a value that may be a promise.
pub async fn settle(value: JsValue) -> Result<JsValue, JsValue> {
    JsFuture::from(Promise::resolve(&value)).await
}

/// An exception in words.
pub fn describe(error: &JsValue) -> String {
    let parts: Vec<String> = ["name", "message"]
        .iter()
        .filter_map(|key| get(error, key).as_string())
        .filter(|part| !part.is_empty())
        .collect();
    if parts.is_empty() {
        error.as_string().unwrap_or_else(|| "an unknown error".into())
    } else {
        parts.join(": ")
    }
}

/// Keeps a browser's own words for whoever debugs. The person is told in ours.
pub fn log(error: &JsValue) {
    web_sys::console::info_1(error);
}

/// Listens for as long as the page lives.
pub fn listen<Event: JsCast + 'static>(target: &EventTarget, name: &str, handler: impl Fn(Event) + 'static) {
    add_listener(target, name, &forever(move |event| handler(event.unchecked_into())), false);
}

/// Like [`listen`] on the window, but before any element hears of the event.
pub fn intercept<Event: JsCast + 'static>(name: &str, handler: impl Fn(Event) + 'static) {
    add_listener(&window(), name, &forever(move |event| handler(event.unchecked_into())), true);
}

fn add_listener(target: &EventTarget, name: &str, handler: &Function, capture: bool) {
    let options = web_sys::AddEventListenerOptions::new();
    options.set_capture(capture);
    options.set_passive(false);
    let _ = target.add_event_listener_with_callback_and_add_event_listener_options(name, handler, &options);
}

pub fn after(milliseconds: i32, action: impl FnOnce() + 'static) {
    let _ = window().set_timeout_with_callback_and_timeout_and_arguments_0(&once(action), milliseconds);
}

pub fn pause(milliseconds: i32) -> impl Future<Output = ()> {
    let (sender, receiver) = oneshot::channel();
    after(milliseconds, || sender.send(()).unwrap_or(()));
    receiver.map(drop)
}

/// Lets the page answer and paint. Unlike a timer, a message is not held back in a hidden tab.
pub async fn next_task() {
    if let Ok(channel) = web_sys::MessageChannel::new() {
        let heard = js_sys::Promise::new(&mut |resolve, _| channel.port1().set_onmessage(Some(&resolve)));
        if channel.port2().post_message(&JsValue::NULL).is_ok() {
            let _ = settle(heard.into()).await;
        }
        channel.port1().close();
    }
}

/// Cuts long work into slices, between which the page answers.
pub struct SliceTimer {
    slice_began: u64,
    slice_ms: u64,
}

impl SliceTimer {
    pub fn start() -> Self {
        Self::with_slices_of(12)
    }

    pub fn with_slices_of(milliseconds: u64) -> Self {
        Self { slice_began: now(), slice_ms: milliseconds }
    }

    /// Ends the task if its slice is used up.
    pub async fn give_way(&mut self) {
        if now().abs_diff(self.slice_began) < self.slice_ms {
            return;
        }
        next_task().await;
        self.slice_began = now();
    }
}

/// Never fires in a hidden tab, so nothing may wait for it.
pub fn before_next_frame(action: impl FnOnce() + 'static) {
    let _ = window().request_animation_frame(&once(action));
}

/// After the next frame is on screen, or at once in a hidden tab, which has no frames.
pub fn after_next_frame(action: impl FnOnce() + 'static) {
    if page().hidden() { after(0, action) } else { before_next_frame(|| after(0, action)) }
}

/// Calls back now and whenever the element's size or the device pixel ratio changes.
pub fn watch_size(element: &web_sys::Element, changed: impl Fn() + Clone + 'static) {
    let again = changed.clone();
    let handler = forever(move |_| again());
    if let Ok(observer) = web_sys::ResizeObserver::new(&handler) {
        observer.observe(element);
    }
    changed();
    add_listener(&window(), "resize", &handler, false);
}

/// Every position that the browser merged into one move event.
pub fn samples_of(event: &web_sys::PointerEvent) -> Vec<JsValue> {
    let coalesced =
        call(event, "getCoalescedEvents", &[]).map(|events| js_sys::Array::from(&events).to_vec());
    coalesced.ok().filter(|events| !events.is_empty()).unwrap_or_else(|| vec![event.into()])
}

/// Where a pointer event is, in CSS pixels. `web_sys` rounds these to whole ones.
pub fn client_position(event: &JsValue) -> [f64; 2] {
    ["clientX", "clientY"].map(|key| get(event, key).as_f64().unwrap_or(0.0))
}

pub fn device_of(event: &web_sys::PointerEvent) -> PointerKind {
    match event.pointer_type().as_str() {
        "touch" => PointerKind::Touch,
        "pen" => PointerKind::Pen,
        _ => PointerKind::Mouse,
    }
}

pub fn media(query: &str) -> Option<web_sys::MediaQueryList> {
    window().match_media(query).ok().flatten()
}

pub fn prefers_reduced_motion() -> bool {
    media("(prefers-reduced-motion: reduce)").is_some_and(|query| query.matches())
}

pub fn find(selector: &str) -> Option<HtmlElement> {
    page().query_selector(selector).ok()?.map(JsCast::unchecked_into)
}

/// The text field that the person is typing in. There is none while they are in another window.
pub fn focused_field() -> Option<HtmlElement> {
    let is_field = |element: &web_sys::Element| {
        element.matches("input[type=text], input[type=number], textarea").unwrap_or(false)
    };
    page()
        .active_element()
        .filter(|element| is_field(element) && page().has_focus().unwrap_or(true))
        .map(JsCast::unchecked_into)
}

/// Asks before the page closes, whenever `unsaved` says so.
pub fn guard_unload(unsaved: impl Fn() -> bool + 'static) {
    listen(&window(), "beforeunload", move |event: web_sys::BeforeUnloadEvent| {
        if unsaved() {
            event.prevent_default();
        }
    });
}

/// Takes the fragment out of the address bar, and out of the tab's history.
pub fn drop_fragment() {
    let location = window().location();
    let address = [location.pathname(), location.search()].map(Result::unwrap_or_default).concat();
    window()
        .history()
        .and_then(|history| history.replace_state_with_url(&JsValue::NULL, "", Some(&address)))
        .ok();
}

/// Tells the site's other tabs that something changed.
pub struct Channel(Option<BroadcastChannel>);

impl Channel {
    pub fn open(name: &str) -> Self {
        Self(BroadcastChannel::new(name).ok())
    }

    pub fn post(&self, message: &str) {
        if let Some(channel) = &self.0 {
            let _ = channel.post_message(&message.into());
        }
    }

    /// Calls back with each message, and with `None` on becoming visible, since a frozen tab misses messages.
    pub fn listen(&self, heard: impl Fn(Option<String>) + Clone + 'static) {
        let on_visible = heard.clone();
        listen(&page(), "visibilitychange", move |_: JsValue| {
            if !page().hidden() {
                on_visible(None);
            }
        });
        if let Some(channel) = &self.0 {
            listen(channel, "message", move |event: MessageEvent| heard(event.data().as_string()));
        }
    }
}

/// `gloo_storage` throws where the person has blocked storage, so that is looked at first.
pub fn storage(scope: StoreScope) -> Result<Storage, JsValue> {
    use gloo_storage::{LocalStorage, SessionStorage, Storage as _};
    let missing = || JsValue::from("this browser has no web storage");
    match scope {
        StoreScope::Device => window().local_storage()?.map(|_| LocalStorage::raw()).ok_or_else(missing),
        StoreScope::Tab => window().session_storage()?.map(|_| SessionStorage::raw()).ok_or_else(missing),
    }
}

/// A setting. Losing one is harmless, so failures are not reported.
pub fn recall<T: DeserializeOwned>(scope: StoreScope, key: &str) -> Option<T> {
    serde_json::from_str(&storage(scope).ok()?.get_item(key).ok()??).ok()
}

pub fn remember(scope: StoreScope, key: &str, value: &impl Serialize) {
    if let Ok(storage) = storage(scope) {
        let _ = storage.set_item(key, &serde_json::to_string(value).unwrap_or_default());
    }
}

async fn ask_storage(method: &str) -> bool {
    let asked = call(&get(&window().navigator(), "storage"), method, &[]);
    settle(asked.unwrap_or_default()).await.is_ok_and(|answer| answer.is_truthy())
}

/// Asks the browser not to evict the site's data. [`is_persistent`] gives its answer.
pub fn ask_to_persist() {
    spawn(async {
        ask_storage("persist").await;
    });
}

pub async fn is_persistent() -> bool {
    ask_storage("persisted").await
}

/// Takes a lock among the site's tabs, for as long as the page lives. Where there are no locks, it says that it has.
pub async fn try_to_hold(name: &str) -> bool {
    let answer = Promise::new(&mut |resolve, reject| {
        let hold = Closure::once_into_js(move |lock: JsValue| {
            let _ = resolve.call1(&JsValue::NULL, &(!lock.is_null()).into());
            Promise::new(&mut |_, _| ())
        });
        let options = object(&[("ifAvailable", &true.into())]);
        let asked = call(&get(&window().navigator(), "locks"), "request", &[&name.into(), &options, &hold]);
        if asked.and_then(|asked| call(&asked, "catch", &[&reject])).is_err() {
            let _ = reject.call0(&JsValue::NULL);
        }
    });
    settle(answer.into()).await.map_or(true, |is_held| is_held.is_truthy())
}
