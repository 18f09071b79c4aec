//! A row for each command: what it does, its icon, its keys, where its buttons are, and when it applies.
//! Buttons stand in the order of their rows.

use super::KeyUse::{Anywhere, Browser, IfItApplies, Repeating};
use super::{Action, Bar};
use crate::document::exchange::PaletteFormat;
use crate::document::palettes::PRESETS;
use crate::edit::{Arrangement, Dialog, Holder, Motion, Step};
use crate::error::Result;
use crate::geometry::Mask;
use crate::gesture::tools::GROUPS;
use crate::gesture::{Desk, Errand, Preferences, Settings};
use crate::raster::Brush;
use icondata_lu::*;
use std::collections::VecDeque;
use std::rc::Rc;

const NO_SELECTION: &str = "Nothing is selected.";
const NO_SWATCH: &str = "This colour is not in the palette.";
const NO_COLORS: &str = "The palette has no colours in it.";

pub fn all() -> Vec<Action> {
    [tools(), colors(), history(), selection(), files(), view(), layers(), frames(), palette(), window()]
        .into_iter()
        .flatten()
        .collect()
}

fn tools() -> Vec<Action> {
    let grouped =
        GROUPS.iter().enumerate().flat_map(|(group, tools)| tools.iter().map(move |tool| (group, *tool)));
    let row = |(group, tool): (usize, crate::gesture::Tool)| {
        setting(tool.name, move |settings| settings.tool = tool)
            .icon(tool.icon)
            .keys(tool.keys)
            .on(Bar::Tools(group))
            .lit(move |desk| desk.settings().tool == tool)
    };
    grouped.map(row).collect()
}

#[rustfmt::skip]
fn colors() -> Vec<Action> {
    vec![
        setting("Swap colours", Settings::swap_colors).icon(LuArrowLeftRight).keys(&["X"]).on(Bar::Colors),
        setting("Smaller brush", |settings| settings.brush.size = (settings.brush.size - 1).max(1))
            .keys(&["["]).key_use(Repeating),
        setting("Larger brush", |settings| settings.brush.size = (settings.brush.size + 1).min(Brush::MAX_SIZE))
            .keys(&["]"]).key_use(Repeating),
    ]
}

#[rustfmt::skip]
fn history() -> Vec<Action> {
    let naming = |verb: &str, steps: &VecDeque<Rc<Step>>| {
        steps.back().map_or(verb.into(), |step| format!("{verb} {}", step.owned_name()))
    };
    let can_undo = |desk: &Desk| !desk.session.editor.history().undoable().is_empty() || desk.holder() == Holder::Gesture;
    vec![
        Action::new("Undo", Desk::undo).icon(LuUndo2).keys(&["Ctrl+Z"]).key_use(Repeating).on(Bar::History)
            .labelled(move |desk| naming("Undo", desk.session.editor.history().undoable()))
            .when(can_undo, "There is nothing to undo."),
        Action::new("Redo", Desk::redo).icon(LuRedo2).keys(&["Ctrl+Shift+Z", "Ctrl+Y"]).key_use(Repeating).on(Bar::History)
            .labelled(move |desk| naming("Redo", desk.session.editor.history().redoable()))
            .when(|desk| !desk.session.editor.history().redoable().is_empty(), "There is nothing to redo."),
        Action::new("Cancel or deselect", Desk::escape).keys(&["Escape"]),
    ]
}

#[rustfmt::skip]
fn selection() -> Vec<Action> {
    let transform = |name, motion| Action::new(name, move |desk| desk.transform(motion)).on(Bar::Selection);
    let of_selection = |name, run: fn(&mut Desk) -> Result<()>| {
        Action::new(name, run).on(Bar::Selection).when(|desk| desk.session.selection.is_some(), NO_SELECTION)
    };
    vec![
        Action::new("Select all", |desk| desk.select(&desk.document().bounds.into())).keys(&["Ctrl+A"]).on(Bar::Clipboard),
        Action::new("Paste", Desk::paste).icon(LuClipboardPaste).keys(&["Ctrl+V"]).key_use(Browser).on(Bar::Clipboard)
            .when(|desk| desk.session.clipboard.is_some(), "There is nothing to paste. Copy a selection or an image first."),
        transform("Flip left-right", Motion::FlipLeftRight).icon(LuFlipHorizontal2).keys(&["Shift+H"]),
        transform("Flip top-bottom", Motion::FlipTopBottom).icon(LuFlipVertical2).keys(&["Shift+V"]),
        transform("Rotate", Motion::Rotate).icon(LuRotateCw).keys(&["Shift+R"]),
        of_selection("Duplicate selection", |desk| desk.edit(|session| session.duplicate_selection()).map(|_| ()))
            .icon(LuCopyPlus).keys(&["Shift+D"]),
        of_selection("Copy", Desk::copy).icon(LuCopy).keys(&["Ctrl+C"]).key_use(IfItApplies),
        of_selection("Cut", Desk::cut).icon(LuScissors).keys(&["Ctrl+X"]),
        of_selection("Crop to selection", Desk::crop_to_selection).icon(LuCrop),
        of_selection("Erase selection", |desk| desk.edit(|session| session.erase_selection("erase")).map(|_| ()))
            .icon(LuTrash2).keys(&["Delete", "Backspace"]),
        Action::new("Deselect", |desk| desk.select(&Mask::default())).icon(LuX).keys(&["Ctrl+D"]).on(Bar::Selection),
    ]
}

#[rustfmt::skip]
fn files() -> Vec<Action> {
    vec![
        dialog("Library", Dialog::Library).icon(LuLayoutGrid).on(Bar::Library),
        dialog("New sprite…", Dialog::NewDocument).on(Bar::Start),
        errand("Open a sample", || Errand::OpenSample).on(Bar::Start),
        errand("Import", || Errand::ChooseFile).icon(LuFolderOpen).keys(&["Ctrl+O"]).on(Bar::Files).on(Bar::MoreMenu),
        dialog("Export", Dialog::Export).icon(LuDownload).keys(&["Ctrl+E"]).on(Bar::Files).on(Bar::MoreMenu),
        errand("Save a file", || Errand::SaveFile).icon(LuSave).keys(&["Ctrl+S"]).key_use(Anywhere).on(Bar::MoreMenu),
    ]
}

#[rustfmt::skip]
fn view() -> Vec<Action> {
    let size = |desk: &Desk| format!("Canvas {}×{}", desk.document().bounds.width(), desk.document().bounds.height());
    vec![
        preference("Timeline", |preferences| &mut preferences.timeline).icon(LuPanelBottom).on(Bar::Status),
        dialog("Canvas size", Dialog::Resize).labelled(size).on(Bar::Status).on(Bar::MoreMenu),
        plain("Zoom out", |desk| desk.zoom_step(false)).icon(LuZoomOut).keys(&["-"]).key_use(Repeating).on(Bar::ZoomOut),
        plain("Zoom in", |desk| desk.zoom_step(true)).icon(LuZoomIn).keys(&["+", "="]).key_use(Repeating).on(Bar::ZoomIn),
        plain("Fit to screen", Desk::fit).icon(LuMaximize).keys(&["0"]).on(Bar::ZoomIn).on(Bar::MoreMenu),
        mode("Mirror left-right", |settings| &mut settings.mirror_left_right).icon(LuFlipHorizontal),
        mode("Mirror top-bottom", |settings| &mut settings.mirror_top_bottom).icon(LuFlipVertical),
        mode("Tiled mode", |settings| &mut settings.tiled).icon(LuRepeat),
        preference("Grid", |preferences| &mut preferences.grid).icon(LuGrid3x3).on(Bar::Canvas).on(Bar::MoreMenu),
    ]
}

#[rustfmt::skip]
fn layers() -> Vec<Action> {
    let of_layer = |name, arrangement: fn(&Desk) -> Arrangement| arranging(name, arrangement).on(Bar::Layers);
    let (has_lower, bottom) = (|desk: &Desk| desk.layer_index() > 0, "That is the bottom layer.");
    vec![
        Action::new("Add layer", |desk| desk.add_layer(false)).icon(LuPlus).on(Bar::Layers),
        Action::new("Duplicate layer", |desk| desk.add_layer(true)).icon(LuCopy).on(Bar::Layers),
        of_layer("Move layer up", |desk| Arrangement::MoveLayer(desk.session.place.layer, desk.layer_index() + 1))
            .icon(LuChevronUp).when(|desk| desk.layer_index() + 1 < desk.document().layers.len(), "That is the top layer."),
        of_layer("Move layer down", |desk| Arrangement::MoveLayer(desk.session.place.layer, desk.layer_index() - 1))
            .icon(LuChevronDown).when(has_lower, bottom),
        of_layer("Merge down", |desk| Arrangement::MergeLayer(desk.session.place.layer))
            .icon(LuArrowDownToLine).when(has_lower, bottom),
        of_layer("Delete layer", |desk| Arrangement::RemoveLayer(desk.session.place.layer))
            .icon(LuTrash2).when(|desk| desk.document().layers.len() > 1, "That is the only layer."),
    ]
}

#[rustfmt::skip]
fn frames() -> Vec<Action> {
    let of_frame = |name, arrangement: fn(&Desk) -> Arrangement| arranging(name, arrangement).on(Bar::Frames);
    let duration = |desk: &Desk| desk.document().frames[desk.frame_index()].duration;
    let is_tagged = |desk: &Desk| desk.document().tag_at(desk.frame_index()).is_some();
    vec![
        plain("Play", |desk| desk.playing ^= true).on(Bar::Frames)
            .labelled(|desk| if desk.playing { "Stop" } else { "Play" }.into())
            .showing(|desk| if desk.playing { LuPause } else { LuPlay }),
        Action::new("Add frame", |desk| desk.add_frame(false)).icon(LuPlus).on(Bar::Frames),
        Action::new("Duplicate frame", |desk| desk.add_frame(true)).icon(LuCopy).on(Bar::Frames),
        of_frame("Move frame earlier", |desk| Arrangement::MoveFrames(vec![desk.session.place.frame], desk.frame_index() - 1))
            .icon(LuChevronLeft).when(|desk| desk.frame_index() > 0, "That is the first frame."),
        of_frame("Move frame later", |desk| Arrangement::MoveFrames(vec![desk.session.place.frame], desk.frame_index() + 1))
            .icon(LuChevronRight).when(|desk| desk.frame_index() + 1 < desk.document().frames.len(), "That is the last frame."),
        of_frame("Delete frame", |desk| Arrangement::RemoveFrames(vec![desk.session.place.frame]))
            .icon(LuTrash2).when(|desk| desk.document().frames.len() > 1, "That is the only frame."),
        preference("Onion skin", |preferences| &mut preferences.onion_skin).icon(LuLayers2).on(Bar::Frames),
        dialog("Tags", Dialog::Tags).icon(LuTag).on(Bar::Frames),
        preference("Play only this tag", |preferences| &mut preferences.loop_tag).icon(LuRepeat1).on(Bar::Frames)
            .when(is_tagged, "This frame is in no tag.").lit(move |desk| desk.preferences.loop_tag && is_tagged(desk)),
        arranging("Apply to all", move |desk| Arrangement::SetDuration(desk.document().frame_ids().collect(), duration(desk)))
            .on(Bar::Durations)
            .when(move |desk| desk.document().frames.iter().any(|frame| frame.duration != duration(desk)), "All frames last as long."),
        Action::new("Previous frame", |desk| desk.step_frame(-1)).keys(&[","]).key_use(Repeating),
        Action::new("Next frame", |desk| desk.step_frame(1)).keys(&["."]).key_use(Repeating),
    ]
}

#[rustfmt::skip]
fn palette() -> Vec<Action> {
    let preset = |index: usize| {
        arranging(PRESETS[index].name, move |_| Arrangement::SetPalette(PRESETS[index].colors())).on(Bar::PaletteMenu)
    };
    let save = |name, format| {
        errand(name, move || Errand::SavePalette(format)).on(Bar::PaletteMenu)
            .when(|desk| !desk.document().palette.is_empty(), NO_COLORS)
    };
    let remove = |desk: &mut Desk| {
        let index = desk.swatch_index().unwrap_or_default();
        desk.change_palette(|colors| {
            colors.remove(index);
        })
    };
    let add = |desk: &mut Desk| {
        let color = desk.settings().primary;
        desk.change_palette(|colors| colors.push(color))
    };
    let rows = [
        Action::new("Add this colour to the palette", add).icon(LuPlus).on(Bar::Palette)
            .when(|desk| desk.swatch_index().is_none(), "This colour is in the palette already."),
        Action::new("Remove this colour from the palette", remove).icon(LuMinus).on(Bar::Palette)
            .when(|desk| desk.swatch_index().is_some(), NO_SWATCH),
        errand("Open a palette file…", || Errand::ChoosePalette).on(Bar::PaletteMenu),
        save("Save as .gpl", PaletteFormat::Gpl),
        save("Save as .hex", PaletteFormat::Hex),
        save("Save as .pal", PaletteFormat::Pal),
        save("Save as PNG", PaletteFormat::Png),
    ];
    (0..PRESETS.len()).map(preset).chain(rows).collect()
}

#[rustfmt::skip]
fn window() -> Vec<Action> {
    vec![
        dialog("Versions", Dialog::Versions).icon(LuHistory).on(Bar::Window).on(Bar::MoreMenu),
        plain("Theme", |desk| desk.preferences.switch_theme()).on(Bar::Window).on(Bar::MoreMenu)
            .showing(|desk| if desk.preferences.is_dark() { LuMoon } else { LuSun }),
        dialog("Help", Dialog::Help).icon(LuCircleHelp).keys(&["?"]).on(Bar::Window).on(Bar::MoreMenu),
        preference("Side panel", |preferences| &mut preferences.panel).icon(LuPanelRight).on(Bar::Window),
        preference("Follow agent", |preferences| &mut preferences.follow).on(Bar::Agent),
        plain("Pause agent", |desk| desk.session.paused ^= true).on(Bar::Agent).lit(|desk| desk.session.paused),
    ]
}

/// One that cannot be refused.
fn plain(name: &'static str, run: impl Fn(&mut Desk) + Send + Sync + 'static) -> Action {
    Action::new(name, move |desk| {
        run(desk);
        Ok(())
    })
}

fn setting(name: &'static str, change: impl Fn(&mut Settings) + Send + Sync + 'static) -> Action {
    plain(name, move |desk| desk.adjust(&change))
}

fn mode(name: &'static str, field: fn(&mut Settings) -> &mut bool) -> Action {
    plain(name, move |desk| desk.keeping_fit(|desk| desk.adjust(|settings| *field(settings) ^= true)))
        .lit(move |desk| *field(&mut desk.settings()))
        .on(Bar::Canvas)
        .on(Bar::MoreMenu)
}

fn preference(name: &'static str, field: fn(&mut Preferences) -> &mut bool) -> Action {
    plain(name, move |desk| *field(&mut desk.preferences) ^= true)
        .lit(move |desk| *field(&mut desk.preferences.clone()))
}

fn dialog(name: &'static str, dialog: Dialog) -> Action {
    plain(name, move |desk| desk.open_dialog(dialog))
}

fn errand(name: &'static str, errand: impl Fn() -> Errand + Send + Sync + 'static) -> Action {
    plain(name, move |desk| {
        desk.finish_gesture();
        desk.errands.push(errand());
    })
}

fn arranging(
    name: &'static str,
    arrangement: impl Fn(&Desk) -> Arrangement + Send + Sync + 'static,
) -> Action {
    Action::new(name, move |desk| desk.arrange(arrangement(desk)))
}
