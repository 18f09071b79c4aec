//! The layers, at the left of the timeline: a row for each, and the current one's blend mode and opacity.

use super::bars::{buttons, menu_button};
use super::{App, peers, section};
use crate::ui::widgets::{
    Axis, Button, choice, each, focus_soon, group, hold_still, icon, live, name_in_place, picture,
    release_focus, reorderable, reveal_soon, slider, text, when,
};
use icondata_lu::{
    LuBrickWall, LuChevronDown, LuChevronRight, LuCornerLeftDown, LuEllipsisVertical, LuEye, LuEyeOff,
    LuImage, LuLink2, LuLock, LuLockOpen, LuTextCursorInput,
};
use leptos::html::Div;
use leptos::prelude::*;
use pixel_duet_core::color::Blend;
use pixel_duet_core::document::{Layer, LayerId, Place, Stack};
use pixel_duet_core::edit::{LayerSettings, Menu, StructureEdit};
use pixel_duet_core::error::plain;
use pixel_duet_core::gesture::actions::Bar;

const THUMBNAIL_SIDE: i32 = 64;

fn layer_of(app: App, id: LayerId) -> Layer {
    app.signals.structure.get().layer(id).cloned().unwrap_or_else(|_| Layer::new(id, String::new()))
}

/// `list` is set to the element that scrolls.
pub fn layers(app: App, list: NodeRef<Div>) -> AnyView {
    let current = move || app.signals.place.get().layer;
    let setting = move |settings: LayerSettings| StructureEdit::SetLayer(untrack(current), settings);
    let blend = choice(
        "Blend",
        Blend::NAMES.map(|name| name.replace('-', " ")).into(),
        move || layer_of(app, current()).blend as usize,
        move |index| {
            app.arrange(setting(LayerSettings { blend: Some(Blend::ALL[index]), ..Default::default() }))
        },
    );
    let set_opacity = move |percent: i32, is_final: bool| {
        let structure_edit =
            setting(LayerSettings { opacity: Some(Layer::opacity_of(percent as u8)), ..Default::default() });
        app.update_ui(|ui| ui.try_out(structure_edit, is_final))
    };
    let opacity = slider("Opacity", 0..=100, move || layer_of(app, current()).percent().into(), set_opacity);
    let whereabouts = Memo::new(move |_| {
        (current(), app.signals.structure.get().layer_index(current()).ok(), app.signals.sheet.get())
    });
    Effect::new(move |_| {
        // Read, not only tracked: a memo that is never read follows nothing.
        whereabouts.with(|_| ());
        reveal_soon(".layer-list:not(:hover) [aria-current=true]");
    });
    // A row that moved would take the focus from a name that is being typed.
    let renamed = RwSignal::new(None);
    let order = Memo::new(move |shown: Option<&Vec<u64>>| {
        let structure = app.signals.structure.get();
        let is_held = renamed.get().is_some_and(|id| structure.layer(id).is_ok());
        shown
            .filter(|_| is_held)
            .cloned()
            .unwrap_or_else(|| structure.listed(None).iter().map(|layer| layer.id.0).collect())
    });
    let rows = each(move || order.get(), move |id| row(app, LayerId(id), renamed));
    Effect::new(move |_| hold_still(&*list.get()?, Axis::Down, ".layer", || app.others_changed_last()));
    let list = view! { <div class="layer-list scrolls" node_ref=list><div>{rows}</div></div> };
    let mut actions = buttons(app, Bar::Layers);
    actions.push(menu_button(app, Menu::Layers, "", LuEllipsisVertical, false));
    section(
        app,
        "layers",
        "Layers",
        actions,
        vec![group("row layer-settings", vec![blend, opacity]), list.into_any()],
    )
}

/// What else there is to know of a layer at a glance.
fn badge(layer: &Layer) -> Option<(icondata_core::Icon, &'static str)> {
    let badges = [
        (layer.tileset().is_some(), LuBrickWall, "Tilemap"),
        (layer.reference, LuImage, "Reference: never exported"),
        (layer.clip, LuCornerLeftDown, "Clipped to the layer below"),
        (layer.continuous && !layer.is_group(), LuLink2, "Copied frames are linked"),
    ];
    badges.into_iter().find(|(applies, ..)| *applies).map(|(_, icon, meaning)| (icon, meaning))
}

fn thumbnail(app: App, id: LayerId) -> AnyView {
    let drawn = StoredValue::new(None);
    picture("small", move || {
        app.settled.track();
        let document = app.document();
        let frame = app.signals.place.get_untracked().frame;
        let place = Place { frame, layer: id };
        let (cel, stage) = match document.reference(place) {
            Some(reference) => (reference.picture, reference.painted),
            None => (document.picture(place), document.stage([frame]).unwrap_or(document.bounds)),
        };
        let signature = Some((cel.id(), stage));
        (drawn.try_update_value(|drawn| std::mem::replace(drawn, signature))? != signature)
            .then(|| Stack::from(cel).thumbnail(stage, THUMBNAIL_SIDE))
    })
}

fn row(app: App, id: LayerId, renamed: RwSignal<Option<LayerId>>) -> AnyView {
    let layer = Memo::new(move |_| layer_of(app, id));
    let is_current = Memo::new(move |_| app.signals.place.get().layer == id);
    let renaming = Memo::new(move |_| renamed.get() == Some(id));
    let set = move |settings: LayerSettings| app.arrange(StructureEdit::SetLayer(id, settings));
    let select = view! {
        <button
            type="button"
            class="choose"
            class:folded=move || renaming.get()
            class:in-range=move || app.signals.range.with(|(layers, _)| layers.contains(&id))
            class:out-of-sight=move || app.signals.structure.get().lineage(id).any(|layer| !layer.visible)
            aria-current=move || is_current.get().to_string()
            title="Double-click to rename"
            on:click=move |event| {
                release_focus(&event);
                let extends = event.shift_key();
                app.perform(move |ui| if extends { ui.extend_to(None, Some(id)) } else { ui.go_to(None, Some(id)) });
            }
            on:dblclick=move |_| renamed.set(Some(id))
        >
            {thumbnail(app, id)}
            {text("", move || layer.get().name)}
        </button>
    };
    let rename = move || {
        focus_soon(".layer .name".into());
        // Noted on the way down, since the field is gone by the time its key would bubble.
        let is_left_by_key = StoredValue::new(false);
        let note_key = move |event: web_sys::KeyboardEvent| {
            is_left_by_key
                .set_value(!event.is_composing() && ["Enter", "Escape"].contains(&event.key().as_str()))
        };
        let finish = move |_| {
            if is_left_by_key.try_get_value() == Some(true) {
                focus_soon(".layer [aria-current=true]".into());
            }
            renamed.set(None);
        };
        let rename = move |name| set(LayerSettings { name: Some(name), ..Default::default() });
        let field = name_in_place(app.notices, "Layer name", move || layer.get().name, rename);
        view! { <div class="grow" on:focusout=finish on:keydown:capture=note_key>{field}</div> }.into_any()
    };
    let named = move |verb: fn(&Layer) -> &'static str| {
        move || layer.with(|layer| format!("{} {}", verb(layer), plain(&layer.name)))
    };
    let fold = move || {
        Button::text("")
            .named(named(|layer| if layer.folded { "Unfold" } else { "Fold" }))
            .showing(move || if layer.get().folded { LuChevronRight } else { LuChevronDown })
            .class("fold")
            .on(move || {
                set(LayerSettings { folded: Some(!layer.get_untracked().folded), ..Default::default() })
            })
    };
    let indent = view! {
        <span class="indent" style=("--depth", move || app.signals.structure.get().depth(id).to_string()) style=("--mark", move || layer.get().color.unwrap_or_default().to_string())></span>
    };
    let content = vec![
        indent.into_any(),
        when(move || layer.get().is_group(), fold),
        select.into_any(),
        peers::marks(app, move |place| place.layer == id),
        live(move || {
            layer.with(badge).map(|(badge, meaning)| view! { <span class="badge" role="img" aria-label=meaning title=meaning>{icon(badge)}</span> }).into_any()
        }),
        when(move || renaming.get(), rename),
        when(
            move || is_current.get() && !renaming.get(),
            move || Button::icon(LuTextCursorInput, "Rename layer").on(move || renamed.set(Some(id))),
        ),
        Button::text("")
            .named(named(|layer| if layer.visible { "Hide" } else { "Show" }))
            .showing(move || if layer.get().visible { LuEye } else { LuEyeOff })
            .on(move || {
                set(LayerSettings { visible: Some(!layer.get_untracked().visible), ..Default::default() })
            }),
        Button::text("")
            .named(named(|layer| if layer.locked { "Unlock" } else { "Lock" }))
            .showing(move || if layer.get().locked { LuLock } else { LuLockOpen })
            .class("lock")
            .on(move || {
                set(LayerSettings { locked: Some(!layer.get_untracked().locked), ..Default::default() })
            }),
    ];
    let index = move || app.signals.structure.get().layer_index(id).unwrap_or(0);
    reorderable("layer", index, move |to| app.perform(move |ui| ui.drop_layer(id, to)), content)
}
