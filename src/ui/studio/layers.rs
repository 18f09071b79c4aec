use super::{App, reorderable, section};
use crate::color::Blend;
use crate::document::{Layer, LayerId, Place, Stack};
use crate::edit::{Arrangement, LayerSettings};
use crate::platform::browser::{after, call, object, page};
use crate::ui::widgets::{
    Button, choice, each, focus_soon, group, name_field, number, picture, release_focus, when,
};
use icondata_lu::*;
use leptos::prelude::*;

const THUMBNAIL_SIDE: i32 = 64;

fn layer_of(app: App, id: LayerId) -> Layer {
    app.structure.get().layer(id).cloned().unwrap_or_else(|_| Layer::new(id, String::new()))
}

pub fn layers(app: App) -> AnyView {
    let current = move || app.place.get().layer;
    let index = move || app.structure.get().layer_index(current()).unwrap_or(0);
    let count = move || app.structure.get().layers.len();
    let arranging = move |button: Button, arrangement: fn(LayerId, usize) -> Arrangement| {
        button.on(move || app.arrange(untrack(|| arrangement(current(), index()))))
    };
    let actions = vec![
        Button::icon(LuPlus, "Add layer").on(|| app.add_layer(false)),
        Button::icon(LuCopy, "Duplicate layer").on(|| app.add_layer(true)),
        arranging(
            Button::icon(LuChevronUp, "Move layer up").disabled(move || index() + 1 == count()),
            |id, index| Arrangement::MoveLayer(id, index + 1),
        ),
        arranging(
            Button::icon(LuChevronDown, "Move layer down").disabled(move || index() == 0),
            |id, index| Arrangement::MoveLayer(id, index.saturating_sub(1)),
        ),
        arranging(Button::icon(LuArrowDownToLine, "Merge down").disabled(move || index() == 0), |id, _| {
            Arrangement::MergeLayer(id)
        }),
        arranging(Button::icon(LuTrash2, "Delete layer").disabled(move || count() == 1), |id, _| {
            Arrangement::RemoveLayer(id)
        }),
    ];
    let setting = move |settings: LayerSettings| Arrangement::SetLayer(untrack(current), settings);
    let blend = choice(
        "Blend",
        Blend::NAMES.map(|name| name.replace('-', " ")).into(),
        move || layer_of(app, current()).blend as usize,
        move |index| {
            app.arrange(setting(LayerSettings { blend: Some(Blend::ALL[index]), ..Default::default() }));
        },
    );
    let opacity = number(
        "Opacity",
        "range",
        0..=100,
        move || layer_of(app, current()).percent().into(),
        move |percent, is_final| {
            let arrangement = setting(LayerSettings {
                opacity: Some(Layer::opacity_of(percent as u8)),
                ..Default::default()
            });
            if is_final { app.arrange(arrangement) } else { app.try_out(Some(arrangement)) }
        },
    );
    let whereabouts = Memo::new(move |_| (index(), count(), app.sheet.get()));
    Effect::new(move |_| {
        // Read, not only tracked: a memo that is never read follows nothing.
        whereabouts.with(|_| ());
        after(0, || {
            let row = page().query_selector(".layer [aria-current=true]").ok().flatten();
            let _ = row.map(|row| call(&row, "scrollIntoView", &[&object(&[("block", &"nearest".into())])]));
        });
    });
    let rows = each(
        || app.structure.get().layers.iter().rev().map(|layer| layer.id.0.into()).collect(),
        move |id| row(app, LayerId(id as u32)),
    );
    section(
        app,
        "layers",
        "Layers",
        actions,
        vec![group("layer-list", vec![rows]), group("row layer-settings", vec![blend, opacity])],
    )
}

fn row(app: App, id: LayerId) -> AnyView {
    let layer = Memo::new(move |_| layer_of(app, id));
    let (is_current, renaming) = (Memo::new(move |_| app.place.get().layer == id), RwSignal::new(false));
    let set = move |settings: LayerSettings| app.arrange(Arrangement::SetLayer(id, settings));
    let drawn = StoredValue::new(None);
    let thumbnail = picture("small", move || {
        app.settled.track();
        let (document, frame) = (app.document(), app.place.get_untracked().frame);
        let (cel, stage) =
            (document.cel(Place { frame, layer: id }), document.stage([frame]).unwrap_or(document.bounds));
        let signature = Some((cel.id(), stage));
        (drawn.try_update_value(|drawn| std::mem::replace(drawn, signature))? != signature)
            .then(|| Stack::from(cel).thumbnail(stage, THUMBNAIL_SIDE))
    });
    let select = view! {
        <button
            type="button"
            class="choose"
            class:folded=move || renaming.get()
            aria-current=move || is_current.get().to_string()
            title="Double-click to rename"
            on:click=move |event| {
                release_focus(&event);
                app.go_to(None, Some(id));
            }
            on:dblclick=move |_| renaming.set(true)
        >
            {thumbnail}
            <span>{move || layer.get().name}</span>
        </button>
    };
    let rename = when(
        move || renaming.get(),
        move || {
            focus_soon(".layer .name".into());
            // On the way down, since the field is gone by the time its key would bubble.
            let back_to_row = |event: web_sys::KeyboardEvent| {
                if !event.is_composing() && ["Enter", "Escape"].contains(&event.key().as_str()) {
                    focus_soon(".layer [aria-current=true]".into());
                }
            };
            let field = name_field(
                "Layer name",
                move || layer.get().name,
                move |name| set(LayerSettings { name: Some(name), ..Default::default() }),
            );
            view! { <div class="grow" on:focusout=move |_| renaming.set(false) on:keydown:capture=back_to_row>{field}</div> }
                .into_any()
        },
    );
    let named = move |verb: fn(&Layer) -> &'static str| {
        move || layer.with(|layer| format!("{} {}", verb(layer), layer.name))
    };
    let content = vec![
        select.into_any(),
        rename,
        when(
            move || is_current.get() && !renaming.get(),
            move || Button::icon(LuTextCursorInput, "Rename layer").on(move || renaming.set(true)),
        ),
        Button::icon(LuEye, "")
            .named(named(|layer| if layer.visible { "Hide" } else { "Show" }))
            .showing(move || if layer.get().visible { LuEye } else { LuEyeOff })
            .on(move || {
                set(LayerSettings { visible: Some(!layer.get_untracked().visible), ..Default::default() })
            }),
        Button::icon(LuLock, "")
            .named(named(|layer| if layer.locked { "Unlock" } else { "Lock" }))
            .showing(move || if layer.get().locked { LuLock } else { LuLockOpen })
            .class("lock")
            .on(move || {
                set(LayerSettings { locked: Some(!layer.get_untracked().locked), ..Default::default() })
            }),
    ];
    let moved = move |from: usize, to: usize| {
        app.document()
            .layers
            .get(from)
            .into_iter()
            .for_each(|layer| app.arrange(Arrangement::MoveLayer(layer.id, to)))
    };
    reorderable("layer", move || app.structure.get_untracked().layer_index(id).unwrap_or(0), moved, content)
}
