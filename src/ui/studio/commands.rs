//! The list of every command, searched by typing.

use super::App;
use crate::ui::widgets::{each, icon, reveal_soon, text, when};
use leptos::prelude::*;
use pixel_duet_core::gesture::EditorUi;
use pixel_duet_core::gesture::actions::{ACTIONS, search};
use web_sys::KeyboardEvent;

const LABEL: &str = "Search commands";

pub fn commands(app: App) -> Vec<AnyView> {
    let query = RwSignal::new(String::new());
    let position = RwSignal::new(0);
    let found = Memo::new(move |_| app.look(|ui| search(&query.get(), ui)));
    let chosen = Memo::new(move |_| found.with(|found| found.get(position.get()).copied()));
    let run = move |index: usize| {
        app.update_ui(EditorUi::hand_back);
        app.update_ui(|ui| ACTIONS[index].perform(ui));
    };
    let key_down = move |event: KeyboardEvent| {
        let count = found.with_untracked(Vec::len).max(1);
        match event.key().as_str() {
            "ArrowDown" => position.update(|position| *position = (*position + 1) % count),
            "ArrowUp" => position.update(|position| *position = (*position + count - 1) % count),
            "Enter" if !event.is_composing() => _ = chosen.get_untracked().map(run),
            _ => return,
        }
        event.prevent_default();
        reveal_soon(".commands [aria-selected=true]");
    };
    let row = move |index: u64| {
        let (index, action) = (index as usize, &ACTIONS[index as usize]);
        let status = app.look(|ui| action.status(ui));
        view! {
            <div role="option" id=format!("command-{index}") aria-disabled=(!status.applies).to_string()
                aria-selected=move || (chosen.get() == Some(index)).to_string() on:click=move |_| run(index)>
                <span class="slot">{status.icon.map(icon)}</span>
                <span class="grow">{action.name}</span>
                {(status.is_on == Some(true)).then(|| icon(icondata_lu::LuCheck))}
                {(!status.key.is_empty()).then(|| view! { <kbd>{status.key}</kbd> })}
            </div>
        }
        .into_any()
    };
    let field = view! {
        <input type="text" class="search" role="combobox" spellcheck="false" autocomplete="off" aria-label=LABEL placeholder=LABEL
            aria-expanded="true" aria-controls="commands" aria-activedescendant=move || chosen.get().map(|index| format!("command-{index}"))
            on:input=move |event| {
                position.set(0);
                query.set(crate::ui::widgets::value_of(&event));
            }
            on:keydown=key_down />
    };
    let rows = each(move || found.get().into_iter().map(|index| index as u64).collect(), row);
    vec![
        field.into_any(),
        when(move || chosen.get().is_none(), || text("note", || "No command has those words.".into())),
        view! { <div class="commands scrolls" id="commands" role="listbox" aria-label="Commands" tabindex="0" on:keydown=key_down>{rows}</div> }.into_any(),
    ]
}
