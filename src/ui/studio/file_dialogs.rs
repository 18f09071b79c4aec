//! The dialogs for a folder's files, the part of Export that adds a rule, and a folder's banners.

use super::App;
use super::document_dialogs::size_fields;
use crate::ui::widgets::{Button, banner, group, live, note, path_for, text};
use icondata_lu::{LuColumns2, LuCopy, LuTrash2};
use leptos::prelude::*;
use pixel_duet_core::document::exchange::Export;
use pixel_duet_core::error::{Result, counted, plain};
use pixel_duet_core::format::paths::kind_at;
use pixel_duet_core::project::tree::{folders_of, unused_path};
use pixel_duet_core::project::{is_art, name_of};
use pixel_duet_core::workspace::{FileCommand, SaveState, WorkspaceState};

pub fn new_file(app: App) -> Vec<AnyView> {
    let beside = app.signals.file_path.get_untracked().unwrap_or_default();
    let folder = folders_of(&beside).last().map(|folder| format!("{folder}/")).unwrap_or_default();
    let path =
        RwSignal::new(unused_path(&format!("{folder}sprite.aseprite"), &app.signals.listing.get_untracked()));
    let (size, fields, presets) = size_fields();
    let create = move || {
        let typed = path.get_untracked().trim().to_owned();
        let path = if is_art(typed.as_ref()) { typed } else { format!("{typed}.aseprite") };
        app.run_on_files(FileCommand::Create { path, size: size.map(|side| side.get_untracked()) });
    };
    vec![
        group("fields", [path_for("Path", path)].into_iter().chain(fields).collect()),
        presets,
        note("An .aseprite file keeps layers, frames and tags. A .png is one flat picture."),
        group("actions", vec![Button::text("Create").class("primary").single().submits(create)]),
    ]
}

pub fn file(app: App) -> Vec<AnyView> {
    let own = StoredValue::new(app.folder.chosen.get_value());
    let path = RwSignal::new(own.get_value());
    let action = |icon, name| Button::icon(icon, name).captioned().class("outlined").single();
    let duplicate = move || {
        let from = own.get_value();
        app.run_on_files(FileCommand::Duplicate {
            to: unused_path(&from, &app.signals.listing.get_untracked()),
            from,
        });
    };
    let rename = move || {
        app.run_on_files(FileCommand::Move { from: own.get_value(), to: path.get_untracked().trim().into() })
    };
    let can_be_beside = kind_at(own.get_value().as_ref()).is_some()
        && app.signals.file_path.get_untracked() != Some(own.get_value());
    let actions = vec![
        action(LuTrash2, "Delete").on(move || app.run_on_files(FileCommand::Discard(own.get_value()))),
        action(LuCopy, "Duplicate").on(duplicate),
        action(LuColumns2, "Open beside")
            .class("outlined desktop")
            .disabled(move || !can_be_beside)
            .on(move || app.open_file_beside(own.get_value())),
        text("grow", String::new),
        Button::text("Rename")
            .class("primary")
            .single()
            .disabled(move || path.get().trim() == own.get_value())
            .submits(rename),
    ];
    vec![
        group("fields", vec![path_for("Path", path)]),
        note("To move it, type another folder. It keeps its history, and Delete sends it to the bin."),
        group("actions", actions),
    ]
}

/// For a folder's document: the rules that its saves run, and the means to add one that makes `export`.
pub fn export_on_save(app: App, export: Memo<Result<Export>>) -> AnyView {
    let Some(source) = app.signals.file_path.get_untracked() else { return ().into_any() };
    let name = name_of(source.as_ref()).replace('{', "{{").replace('}', "}}");
    let ending = Memo::new(move |_| {
        export.with(|export| export.as_ref().map_or("png", |export| export.format.spec().extensions[0]))
    });
    let path = RwSignal::new(format!("assets/{name}."));
    Effect::new(move |_| {
        let ending = ending.get();
        path.update(|path| {
            *path = format!("{}.{ending}", path.rsplit_once('.').map_or(&**path, |(stem, _)| stem))
        });
    });
    let rules = Memo::new(move |_| {
        app.signals.folder.track();
        app.read(WorkspaceState::export_rules)
    });
    let rule = move |(to, is_own): (String, bool)| {
        let words = format!("Each save exports {}", plain(&to));
        let remove = FileCommand::RemoveRule { from: source.clone(), to };
        let stop = is_own.then(|| {
            Button::text("Stop").class("outlined").single().on(move || app.run_on_files(remove.clone()))
        });
        view! { <div class="row rule"><span class="grow quiet">{words}</span>{stop}</div> }
    };
    let add = Button::text("Export on every save")
        .class("outlined")
        .single()
        .disabled(move || export.with(Result::is_err))
        .submits(move || {
            if let Ok(export) = export.get_untracked() {
                app.export_on_save(&export, path.get_untracked().trim().into());
            }
        });
    view! {
        <div class="on-save">
            {move || rules.get().into_iter().map(rule.clone()).collect_view()}
            <div class="row">{path_for("In the folder", path)}{add}</div>
        </div>
    }
    .into_any()
}

pub fn banners(app: App) -> AnyView {
    // A document that lacks steps has a banner of its own, which says the same.
    let failure = Memo::new(move |_| {
        let has_own = matches!(app.signals.save_state.get(), SaveState::Failed { .. });
        app.signals.folder_failure.get().filter(|_| !has_own)
    });
    let problems =
        Memo::new(move |_| app.signals.folder.get().map(|folder| folder.problems).unwrap_or_default());
    let dismissed = RwSignal::new(Vec::new());
    let of_rules = move || {
        let problems = problems.get();
        let Some(first) = problems.iter().find(|problem| !dismissed.get().contains(*problem)) else {
            return ().into_any();
        };
        let more = if problems.len() > 1 {
            format!(" pixel-duet build lists {}.", counted(problems.len() - 1, "other problem"))
        } else {
            String::new()
        };
        let words = format!("Not exported. {}{more}", plain(first));
        banner(words, vec![Button::text("Dismiss").on(move || dismissed.set(problems.clone()))])
    };
    let reopen = move |name: String| {
        let button =
            Button::text(format!("Reopen {}", plain(&name))).class("outlined").on(|| app.reopen_folder(true));
        let dismiss = Button::text("Dismiss").on(|| app.folder.to_reopen.set(None));
        view! { <div class="banner calm"><span>"The browser needs your leave to open the folder again."</span>{button}{dismiss}</div> }
    };
    vec![
        live(move || failure.get().map(|cause| banner(cause, Vec::new())).into_any()),
        live(of_rules),
        live(move || app.folder.to_reopen.get().map(reopen).into_any()),
    ]
    .into_any()
}
