//! A link to hand to someone, as text and as a QR code.

use super::Button;
use crate::platform::browser::{call, spawn};
use crate::platform::transfer::copy_text;
use crate::store::Notices;
use icondata_lu::LuCopy;
use leptos::prelude::*;
use qrcodegen::{QrCode, QrCodeEcc};
use web_sys::HtmlInputElement;

/// The standard asks for this many blank modules around a code.
const QUIET_ZONE: i32 = 4;

/// `chosen` is called when the person turns to it.
pub fn link_field(
    notices: Notices,
    label: &'static str,
    link: String,
    chosen: impl Fn() + Copy + 'static,
) -> AnyView {
    let link = StoredValue::new(link);
    let copy = Button::icon(LuCopy, "Copy").captioned();
    let copy = copy.class("outlined").on(move || {
        chosen();
        spawn(async move {
            let is_copied = copy_text(&link.get_value()).await;
            notices.say(if is_copied {
                format!("{label} copied.")
            } else {
                "This browser does not let the page copy. Select the text and copy it.".into()
            });
        });
    });
    let select = move |event: web_sys::FocusEvent| {
        chosen();
        call(&event_target::<HtmlInputElement>(&event), "select", &[]).ok();
    };
    view! {
        <div class="row link-field" role="group" aria-label=format!("{} access", label.trim_end_matches(" link"))>
            <label class="field wide"><span>{label}</span><input type="text" readonly aria-label=label value=link.get_value() on:focus=select /></label>
            {copy}
        </div>
    }
    .into_any()
}

/// Black on white in either theme, which every camera reads.
pub fn qr_code(caption: &'static str, text: &str) -> AnyView {
    let Ok(code) = QrCode::encode_text(text, QrCodeEcc::Low) else { return ().into_any() };
    let modules = (0..code.size()).flat_map(|y| (0..code.size()).map(move |x| (x, y)));
    let path: String =
        modules.filter(|(x, y)| code.get_module(*x, *y)).map(|(x, y)| format!("M{x} {y}h1v1h-1z")).collect();
    let side = code.size() + 2 * QUIET_ZONE;
    view! {
        <figure class="qr">
            <svg viewBox=format!("-{QUIET_ZONE} -{QUIET_ZONE} {side} {side}") role="img" aria-label="QR code"><path d=path /></svg>
            <figcaption>{caption}</figcaption>
        </figure>
    }
    .into_any()
}
