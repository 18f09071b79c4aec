//! A row for each command: what it does, its icon, its keys, where its buttons are, and when it applies.
//! Buttons stand in the order of their rows.

use super::KeyUse::{Anywhere, Browser, IfItApplies, Repeating};
use super::{Action, Bar};
use crate::color::Color;
use crate::document::ColorMode;
use crate::document::exchange::PaletteFormat;
use crate::document::palettes::PRESETS;
use crate::edit::{
    CelEdit, Dialog, ImageEffect, InputOwner, LayerSettings, Motion, NewLayer, Step, StructureEdit,
};
use crate::error::Result;
use crate::geometry::Mask;
use crate::gesture::tools::TRANSFORM;
use crate::gesture::{EditorUi, InkKind, PhoneSheet, Preferences, Settings, Tool, UiRequest};
use crate::raster::Brush;
use icondata_lu::*;
use std::collections::VecDeque;
use std::rc::Rc;

const NO_SELECTION: &str = "Nothing is selected.";
const NO_SWATCH: &str = "This colour is not in the palette.";
const NO_COLORS: &str = "The palette has no colours in it.";

pub fn all() -> Vec<Action> {
    [
        tools(),
        colors(),
        history(),
        selection(),
        reselection(),
        brushes(),
        effects(),
        files(),
        view(),
        layers(),
        tiles(),
        frames(),
        ranges(),
        palette(),
        window(),
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn tools() -> Vec<Action> {
    let row = |tool: Tool| {
        let action = setting(tool.name, move |settings| settings.tool = tool)
            .also(if tool == TRANSFORM { "tool scale rotate skew" } else { "tool" })
            .icon(tool.icon)
            .keys(tool.keys)
            .on(Bar::Tools(tool.family()))
            .lit(move |ui| ui.settings().tool == tool);
        if tool == TRANSFORM { action.on(Bar::SelectMenu) } else { action }
    };
    Tool::all().map(row).collect()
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
    let can_undo = |ui: &EditorUi| !ui.session.editor.history().undoable().is_empty() || ui.input_owner() == InputOwner::Gesture
        || ui.session.is_composing || ui.session.has_lost_selection() || ui.awaits_history;
    let when_composing = |action: Action| action.on(Bar::Composing).when(|ui| ui.session.is_composing, "No shape or text is waiting.");
    vec![
        Action::new("Undo", EditorUi::undo).icon(LuUndo2).keys(&["Ctrl+Z"]).key_use(Repeating).on(Bar::History)
            .labelled(move |ui| match () {
                () if ui.session.is_composing => "Undo your last point".into(),
                () if ui.session.has_lost_selection() => "Undo your change of selection".into(),
                () => naming("Undo", ui.session.editor.history().undoable()),
            })
            .when(can_undo, "There is nothing to undo."),
        Action::new("Redo", EditorUi::redo).icon(LuRedo2).keys(&["Ctrl+Shift+Z", "Ctrl+Y"]).key_use(Repeating).on(Bar::History)
            .labelled(move |ui| naming("Redo", ui.session.editor.history().redoable()))
            .when(|ui| !ui.session.editor.history().redoable().is_empty() || ui.awaits_history, "There is nothing to redo."),
        Action::new("Cancel or deselect", EditorUi::escape).keys(&["Escape"]),
        when_composing(plain("Discard the shape", EditorUi::discard)).icon(LuX),
        when_composing(Action::new("Done", EditorUi::confirm)).also("confirm shape text").icon(LuCheck).keys(&["Ctrl+Enter"]),
    ]
}

#[rustfmt::skip]
fn selection() -> Vec<Action> {
    let transform = |name, motion| Action::new(name, move |ui| ui.transform(motion)).on(Bar::Selection);
    let of_selection = |name, run: fn(&mut EditorUi) -> Result<()>| {
        Action::new(name, run).on(Bar::Selection).when(|ui| ui.session.selection.is_some(), NO_SELECTION)
    };
    vec![
        Action::new("Select all", |ui| ui.select(&ui.document().bounds.into())).keys(&["Ctrl+A"]).on(Bar::SelectMenu),
        Action::new("Paste", EditorUi::paste).icon(LuClipboardPaste).keys(&["Ctrl+V"]).key_use(Browser).on(Bar::Clipboard)
            .when(|ui| ui.session.clipboard.is_some(), "There is nothing to paste. Copy a selection or an image first."),
        transform("Flip left-right", Motion::FlipLeftRight).icon(LuFlipHorizontal2).keys(&["Shift+H"]),
        transform("Flip top-bottom", Motion::FlipTopBottom).icon(LuFlipVertical2).keys(&["Shift+V"]),
        transform("Rotate", Motion::Rotate).icon(LuRotateCw).keys(&["Shift+R"]),
        of_selection("Duplicate selection", |ui| ui.edit(|session| session.duplicate_selection()).map(|_| ()))
            .icon(LuCopyPlus).keys(&["Shift+D"]),
        of_selection("Copy", EditorUi::copy).icon(LuCopy).keys(&["Ctrl+C"]).key_use(IfItApplies),
        of_selection("Cut", EditorUi::cut).icon(LuScissors).keys(&["Ctrl+X"]),
        of_selection("Crop to selection", EditorUi::crop_to_selection).icon(LuCrop),
        of_selection("Erase selection", |ui| ui.edit(|session| session.erase_selection("erase")).map(|_| ()))
            .icon(LuTrash2).keys(&["Delete", "Backspace"]),
        Action::new("Deselect", |ui| ui.select(&Mask::default())).icon(LuX).keys(&["Ctrl+D"]).on(Bar::Selection),
    ]
}

#[rustfmt::skip]
fn reselection() -> Vec<Action> {
    let of_selection = |name, run: fn(&mut EditorUi) -> Result<()>| {
        Action::new(name, run).on(Bar::SelectMenu).when(|ui| ui.session.selection.is_some(), NO_SELECTION)
    };
    vec![
        Action::new("Select this colour", EditorUi::select_by_color).also("by").on(Bar::SelectMenu),
        of_selection("Invert selection", EditorUi::invert_selection).keys(&["Shift+I"]),
        of_selection("Grow selection", EditorUi::grow_selection).also("expand").keys(&["}"]).key_use(Repeating),
        of_selection("Shrink selection", EditorUi::shrink_selection).also("contract").keys(&["{"]).key_use(Repeating),
        of_selection("Brush from selection", EditorUi::make_brush).keys(&["Ctrl+B"]).on(Bar::BrushMenu),
    ]
}

#[rustfmt::skip]
fn brushes() -> Vec<Action> {
    let switch = |name, field: fn(&mut Settings) -> &mut bool| {
        setting(name, move |settings| *field(settings) ^= true).lit(move |ui| *field(&mut ui.settings()))
    };
    let ink = |name, ink| setting(name, move |settings| settings.ink = ink).lit(move |ui| ui.settings().ink == ink);
    let of_ramp = |name, change: fn(&mut Vec<u64>)| {
        plain(name, move |ui| change(&mut ui.session.ramp)).on(Bar::Ramp).when(|ui| !ui.session.ramp.is_empty(), "No ramp is chosen.")
    };
    let choose_ramp = |ui: &mut EditorUi| {
        ui.picks_ramp ^= true;
        if ui.picks_ramp {
            ui.sheet = Some(PhoneSheet::Color);
            ui.say("Click swatches in the palette, in the ramp's order.");
        }
    };
    vec![
        plain("Plain brush", |ui| ui.session.tool_state.brush = None).on(Bar::BrushMenu)
            .when(|ui| ui.session.tool_state.brush.is_some(), "The brush is plain already."),
        switch("Stabiliser", |settings| &mut settings.stabilises).also("stabilizer smooth").on(Bar::BrushMenu),
        switch("Pen pressure sets size", |settings| &mut settings.pressure).on(Bar::BrushMenu),
        switch("Draw on all these cels", |settings| &mut settings.draws_on_range).also("range frames").icon(LuPaintbrush).on(Bar::Range),
        ink("Solid ink", InkKind::Solid),
        ink("Dither ink", InkKind::Dither),
        ink("Random ink", InkKind::Random),
        ink("Alpha lock ink", InkKind::AlphaLock),
        ink("Shading ink", InkKind::Shade).also("shade"),
        plain("Choose a ramp", choose_ramp).icon(LuSwatchBook).on(Bar::Ramp).lit(|ui| ui.picks_ramp),
        of_ramp("Reverse the ramp", |ramp| ramp.reverse()).icon(LuArrowLeftRight).keys(&["Shift+X"]),
        of_ramp("Clear the ramp", Vec::clear).icon(LuX),
    ]
}

#[rustfmt::skip]
fn effects() -> Vec<Action> {
    let effect = |name, effect| dialog(name, Dialog::Effect(effect)).also("effect").on(Bar::EffectsMenu);
    vec![
        effect("Outline…", ImageEffect::Outline).keys(&["Shift+O"]),
        effect("Drop shadow…", ImageEffect::Shadow),
        effect("Bevel…", ImageEffect::Bevel),
        effect("Replace colour…", ImageEffect::Replace),
        effect("Hue and brightness…", ImageEffect::Tone).also("effect saturation contrast").keys(&["Ctrl+U"]),
        effect("Reduce to the palette…", ImageEffect::Reduce).when(|ui| !ui.document().palette.is_empty(), NO_COLORS),
        dialog("Scale the sprite…", Dialog::Scale).also("resize size").on(Bar::EffectsMenu),
        arranging("Trim to the art", |_| StructureEdit::Trim).also("crop").on(Bar::EffectsMenu),
    ]
}

#[rustfmt::skip]
fn files() -> Vec<Action> {
    vec![
        dialog("Library", Dialog::Library).icon(LuLayoutGrid).on(Bar::Library),
        ui_request("New sprite…", || UiRequest::NewSprite).on(Bar::Start),
        ui_request("Open a folder", || UiRequest::ChooseFolder).on(Bar::MoreMenu),
        ui_request("Open a sample", || UiRequest::OpenSample).on(Bar::Start),
        ui_request("Share", || UiRequest::Share).icon(LuUserPlus).on(Bar::Files).on(Bar::MoreMenu),
        ui_request("Import", || UiRequest::ChooseFile).icon(LuFolderOpen).keys(&["Ctrl+O"]).on(Bar::Files).on(Bar::MoreMenu),
        dialog("Export", Dialog::Export).icon(LuDownload).keys(&["Ctrl+E"]).on(Bar::Files).on(Bar::MoreMenu),
        ui_request("Export again", || UiRequest::ExportAgain).keys(&["Ctrl+Shift+E"]),
        ui_request("Next tab", || UiRequest::NextTab(1)).keys(&["PageDown"]),
        ui_request("Previous tab", || UiRequest::NextTab(-1)).keys(&["PageUp"]),
        ui_request("Close the tab", || UiRequest::CloseTab),
        ui_request("Side by side", || UiRequest::SideBySide),
        ui_request("Back up the library", || UiRequest::BackUp),
        ui_request("Sync the library", || UiRequest::Sync),
        ui_request("Save a file", || UiRequest::SaveFile).icon(LuSave).keys(&["Ctrl+S"]).key_use(Anywhere).on(Bar::MoreMenu),
    ]
}

#[rustfmt::skip]
fn view() -> Vec<Action> {
    let size = |ui: &EditorUi| format!("Canvas {}×{}", ui.document().bounds.width(), ui.document().bounds.height());
    vec![
        preference("Timeline", |preferences| &mut preferences.timeline).icon(LuPanelBottom).on(Bar::Status),
        dialog("Canvas size", Dialog::Resize).labelled(size).on(Bar::Status).on(Bar::MoreMenu),
        dialog("Grid spacing", Dialog::Grid).also("isometric").on(Bar::Status).on(Bar::MoreMenu),
        plain("Zoom out", |ui| ui.zoom_step(false)).icon(LuZoomOut).keys(&["-"]).key_use(Repeating).on(Bar::ZoomOut),
        plain("Zoom in", |ui| ui.zoom_step(true)).icon(LuZoomIn).keys(&["+", "="]).key_use(Repeating).on(Bar::ZoomIn),
        plain("Fit to screen", EditorUi::fit).icon(LuMaximize).keys(&["0"]).on(Bar::ZoomIn).on(Bar::MoreMenu),
        mode("Mirror left-right", |settings| &mut settings.mirror_left_right).icon(LuFlipHorizontal),
        mode("Mirror top-bottom", |settings| &mut settings.mirror_top_bottom).icon(LuFlipVertical),
        mode("Tiled mode", |settings| &mut settings.tiled).icon(LuRepeat),
        mode("Snap to grid", |settings| &mut settings.snaps).icon(LuMagnet).keys(&["Shift+S"]),
        preference("Grid", |preferences| &mut preferences.grid).icon(LuGrid3x3).on(Bar::Canvas).on(Bar::MoreMenu),
    ]
}

#[rustfmt::skip]
fn layers() -> Vec<Action> {
    let of_layer = |name, structure_edit: fn(&EditorUi) -> StructureEdit| arranging(name, structure_edit).on(Bar::Layers);
    let step = |name, upward, otherwise| {
        Action::new(name, move |ui| ui.layers_step(upward).map_or(Ok(()), |step| ui.arrange(step))).on(Bar::Layers)
            .when(move |ui| ui.layers_step(upward).is_some(), otherwise)
    };
    let set = |name, settings: fn(&EditorUi) -> LayerSettings| {
        arranging(name, move |ui| StructureEdit::SetLayer(ui.layer().id, settings(ui))).on(Bar::LayersMenu)
    };
    let has_others = |ui: &EditorUi| {
        let sizes = ui.outer_layers().into_iter().filter_map(|id| ui.document().subtree(id).ok()).map(|own| own.len());
        sizes.sum::<usize>() < ui.document().layers.len()
    };
    let toggle = |name, settings: fn(&EditorUi) -> LayerSettings| arranging(name, move |ui| StructureEdit::SetLayer(ui.layer().id, settings(ui)));
    vec![
        Action::new("Add layer", |ui| ui.add_layer(NewLayer::Blank)).icon(LuPlus).on(Bar::Layers),
        Action::new("Duplicate layer", EditorUi::duplicate_layers).icon(LuCopy).on(Bar::Layers),
        step("Move layer up", true, "That is the top layer.").icon(LuChevronUp),
        step("Move layer down", false, "That is the bottom layer.").icon(LuChevronDown),
        of_layer("Merge down", |ui| StructureEdit::MergeLayer(ui.layer().id))
            .icon(LuArrowDownToLine).when(|ui| ui.document().rank(ui.layer()) > 0, "That is the bottom layer."),
        of_layer("Delete layer", EditorUi::removal_of_layers)
            .icon(LuTrash2).when(has_others, "That is the only layer."),
        Action::new("Put in a group", EditorUi::group_layers).keys(&["Ctrl+G"]).on(Bar::LayersMenu),
        arranging("Ungroup", |ui| StructureEdit::Ungroup(ui.group_here().unwrap_or_default())).keys(&["Ctrl+Shift+G"]).on(Bar::LayersMenu)
            .when(|ui| ui.group_here().is_some(), "Choose a group, or a layer in one."),
        dialog("Add a tilemap…", Dialog::Tilemap).on(Bar::LayersMenu),
        dialog("Make a terrain…", Dialog::Terrain).also("autotile wang blob").on(Bar::LayersMenu),
        ui_request("Add a reference…", || UiRequest::ChooseReference).also("picture image photo").on(Bar::LayersMenu),
        dialog("Place the reference…", Dialog::Reference).on(Bar::LayersMenu)
            .when(|ui| ui.document().reference(ui.session.place).is_some(), "Choose a reference layer first."),
        set("Clip to the layer below", |ui| LayerSettings { clip: Some(!ui.layer().clip), ..Default::default() })
            .also("clipping mask").lit(|ui| ui.layer().clip)
            .when(|ui| ui.layer().clip || (ui.document().rank(ui.layer()) > 0 && !ui.layer().reference), "No layer is under this one."),
        toggle("Hide or show this layer", |ui| LayerSettings { visible: Some(!ui.layer().visible), ..Default::default() }),
        toggle("Lock or unlock this layer", |ui| LayerSettings { locked: Some(!ui.layer().locked), ..Default::default() }),
        set("Link copied frames", |ui| LayerSettings { continuous: Some(!ui.layer().continuous), ..Default::default() })
            .lit(|ui| ui.layer().continuous).when(|ui| !ui.layer().is_group(), "A group has no cels."),
        dialog("User text…", Dialog::UserText).also("data event").on(Bar::LayersMenu).on(Bar::RangeMenu),
        set("Mark with this colour", |ui| LayerSettings { color: Some(ui.settings().primary), ..Default::default() }),
        set("Remove the mark", |_| LayerSettings { color: Some(Color::EMPTY), ..Default::default() })
            .when(|ui| ui.layer().color.is_some(), "This layer has no mark."),
    ]
}

#[rustfmt::skip]
fn tiles() -> Vec<Action> {
    let has_tile = |ui: &EditorUi| ui.tileset().is_some_and(|tileset| (1..tileset.count).contains(&ui.settings().tile.number));
    let of_tile = |name, structure_edit: fn(_, u32) -> StructureEdit| {
        arranging(name, move |ui| structure_edit(ui.layer().tileset().unwrap_or_default(), ui.settings().tile.number))
            .on(Bar::Tiles).when(has_tile, "No tile is chosen.")
    };
    vec![
        dialog("Mark as terrain…", Dialog::TileMark).also("tile weight").icon(LuMountain).on(Bar::Tiles).when(has_tile, "No tile is chosen."),
        of_tile("Duplicate tile", StructureEdit::CopyTile).icon(LuCopy),
        of_tile("Delete tile", StructureEdit::RemoveTile).icon(LuTrash2),
    ]
}

#[rustfmt::skip]
fn frames() -> Vec<Action> {
    let of_frame = |name, structure_edit: fn(&EditorUi) -> StructureEdit| arranging(name, structure_edit).on(Bar::Frames);
    let duration = |ui: &EditorUi| ui.document().frames[ui.frame_index()].duration;
    let is_tagged = |ui: &EditorUi| ui.document().tag_at(ui.frame_index()).is_some();
    vec![
        plain("Play", |ui| ui.playing ^= true).on(Bar::Frames)
            .labelled(|ui| if ui.playing { "Stop" } else { "Play" }.into())
            .showing(|ui| if ui.playing { LuPause } else { LuPlay }),
        Action::new("Add frame", |ui| ui.add_frame(false)).icon(LuPlus).on(Bar::Frames),
        Action::new("Duplicate frame", |ui| ui.add_frame(true)).icon(LuCopy).on(Bar::Frames),
        of_frame("Move frame earlier", |ui| ui.frames_step(false))
            .icon(LuChevronLeft).when(|ui| ui.frame_range().0 > 0, "That is the first frame."),
        of_frame("Move frame later", |ui| ui.frames_step(true))
            .icon(LuChevronRight).when(|ui| ui.frame_range().1 + 1 < ui.document().frames.len(), "That is the last frame."),
        of_frame("Delete frame", |ui| StructureEdit::RemoveFrames(ui.frames_in_range()))
            .icon(LuTrash2).when(|ui| ui.frames_in_range().len() < ui.document().frames.len(), "That is the only frame."),
        of_frame("Link cels", |ui| ui.of_cels(CelEdit::Link)).icon(LuLink2).keys(&["Shift+K"])
            .when(|ui| ui.frame_range().1 > 0, "Choose a range of cels, or one with a frame before it."),
        of_frame("Unlink cels", |ui| ui.of_cels(CelEdit::Unlink)).icon(LuUnlink2)
            .when(EditorUi::has_links_in_range, "No cel here is linked."),
        dialog("Cel settings", Dialog::Cels).icon(LuSlidersHorizontal).on(Bar::Frames),
        preference("Onion skin", |preferences| &mut preferences.onion_skin).icon(LuLayers2).on(Bar::Frames),
        dialog("Tags", Dialog::Tags).icon(LuTag).on(Bar::Frames),
        preference("Play only this tag", |preferences| &mut preferences.loop_tag).icon(LuRepeat1).on(Bar::Frames)
            .when(is_tagged, "This frame is in no tag.").lit(move |ui| ui.preferences.loop_tag && is_tagged(ui)),
        arranging("Apply to all", move |ui| StructureEdit::SetDuration(ui.document().frame_ids().collect(), duration(ui)))
            .on(Bar::Durations)
            .when(move |ui| ui.document().frames.iter().any(|frame| frame.duration != duration(ui)), "All frames last as long."),
        Action::new("Previous frame", |ui| ui.step_frame(-1)).keys(&[","]).key_use(Repeating),
        Action::new("Next frame", |ui| ui.step_frame(1)).keys(&["."]).key_use(Repeating),
        ]
}

#[rustfmt::skip]
fn ranges() -> Vec<Action> {
    let rows = [
        Action::new("Extend the range back", |ui| ui.extend_frames(-1)).keys(&["<"]).key_use(Repeating),
        Action::new("Extend the range on", |ui| ui.extend_frames(1)).keys(&[">"]).key_use(Repeating),
        Action::new("Extend the range up", |ui| ui.extend_layers(true)),
        Action::new("Extend the range down", |ui| ui.extend_layers(false)),
        arranging("Reverse frames", |ui| StructureEdit::ReverseFrames(ui.frames_in_range()))
            .when(|ui| ui.frames_in_range().len() > 1, "Choose a range of frames first."),
        dialog("In-betweens", Dialog::InBetweens).also("tween")
            .when(|ui| ui.frames_in_range().len() > 2, "Choose a range of three frames or more, with a pose at each end."),
        Action::new("Copy cels", |ui| ui.copy_cels(false)),
        Action::new("Cut cels", |ui| ui.copy_cels(true)).also("move"),
        Action::new("Paste cels", EditorUi::paste_cels).when(EditorUi::has_copied_cels, "Copy or cut some cels first."),
        Action::new("Clear cels", EditorUi::clear_cels).also("delete"),
        dialog("Onion skin settings…", Dialog::Onion),
    ];
    rows.into_iter().map(|row| row.on(Bar::RangeMenu)).collect()
}

#[rustfmt::skip]
fn palette() -> Vec<Action> {
    let preset = |index: usize| {
        arranging(PRESETS[index].name, move |_| StructureEdit::SetPalette(PRESETS[index].colors())).also("palette preset").on(Bar::PaletteMenu)
    };
    let save = |name, format| {
        ui_request(name, move || UiRequest::SavePalette(format)).on(Bar::PaletteMenu)
            .when(|ui| !ui.document().palette.is_empty(), NO_COLORS)
    };
    let remove = |ui: &mut EditorUi| ui.move_swatch(ui.swatch_index().unwrap_or_default(), None);
    let add = |ui: &mut EditorUi| ui.arrange(StructureEdit::SetPalette([&ui.document().palette[..], &[ui.settings().primary]].concat()));
    let color_mode = |name, mode: ColorMode| {
        arranging(name, move |_| StructureEdit::SetMode(mode)).on(Bar::PaletteMenu).lit(move |ui| ui.document().mode.name() == mode.name())
    };
    let rows = [
        plain("Edit this swatch", |ui| ui.edits_swatch ^= true).icon(LuPencilLine).on(Bar::Palette).lit(|ui| ui.edits_swatch)
            .when(|ui| ui.edits_swatch || ui.swatch_index().is_some(), NO_SWATCH),
        Action::new("Add this colour to the palette", add).icon(LuPlus).on(Bar::Palette)
            .when(|ui| ui.swatch_index().is_none(), "This colour is in the palette already."),
        Action::new("Remove this colour from the palette", remove).icon(LuMinus).on(Bar::Palette)
            .when(|ui| ui.swatch_index().is_some(), NO_SWATCH),
        arranging("The art's colours", |_| StructureEdit::PaletteFromArt).on(Bar::PaletteMenu),
        dialog("Variants", Dialog::Variants).also("recolour palette swap").on(Bar::PaletteMenu),
        dialog("Make a ramp…", Dialog::Ramp).also("palette hue shift").on(Bar::PaletteMenu),
        arranging("Sort by lightness", |ui| ui.sorting(false)).also("palette").on(Bar::PaletteMenu),
        arranging("Sort by hue", |ui| ui.sorting(true)).also("palette").on(Bar::PaletteMenu),
        ui_request("Open a palette file…", || UiRequest::ChoosePalette).on(Bar::PaletteMenu),
        save("Save as .gpl", PaletteFormat::Gpl),
        save("Save as .hex", PaletteFormat::Hex),
        save("Save as .pal", PaletteFormat::Pal),
        save("Save as PNG", PaletteFormat::Png),
        color_mode("RGB colour", ColorMode::Rgb),
        color_mode("Indexed colour", ColorMode::ALL[2]),
        color_mode("Grey", ColorMode::Grey),
    ];
    (0..PRESETS.len()).map(preset).chain(rows).collect()
}

#[rustfmt::skip]
fn window() -> Vec<Action> {
    vec![
        dialog("Commands", Dialog::Commands).icon(LuSearch).keys(&["Ctrl+K"]).key_use(Anywhere).on(Bar::Window).on(Bar::MoreMenu)
            .when(|ui| ui.input_owner().dialog().is_none_or(|dialog| dialog == Dialog::Commands), "Close this dialog first."),
        dialog("Connect an agent", Dialog::Agent),
        dialog("Versions", Dialog::Versions).icon(LuHistory).on(Bar::Window).on(Bar::MoreMenu),
        plain("Compare", |ui| ui.is_comparing ^= true).icon(LuGitCompare).lit(|ui| ui.is_comparing).on(Bar::Window).on(Bar::MoreMenu),
        plain("Check", toggle_check).also("lint stray faults").icon(LuListChecks).lit(|ui| ui.is_checking).on(Bar::Status).on(Bar::MoreMenu),
        dialog("Change keys…", Dialog::Keymap).also("shortcuts rebind keyboard"),
        plain("Draw with a finger", EditorUi::put_pen_away).also("touch pen").on(Bar::BrushMenu)
            .when(EditorUi::uses_pen, "Fingers draw already. Once a pen has been used, they only move the view."),
        plain("Theme", |ui| ui.preferences.switch_theme()).on(Bar::Window).on(Bar::MoreMenu)
            .showing(|ui| if ui.preferences.is_dark() { LuMoon } else { LuSun }),
        dialog("Help", Dialog::Help).icon(LuCircleHelp).keys(&["?"]).on(Bar::Window).on(Bar::MoreMenu),
        preference("Side panel", |preferences| &mut preferences.panel).icon(LuPanelRight).on(Bar::Window),
        preference("Follow agent", |preferences| &mut preferences.follow).on(Bar::Agent),
        plain("Pause agent", |ui| ui.session.paused ^= true).on(Bar::Agent).lit(|ui| ui.session.paused),
    ]
}

fn toggle_check(ui: &mut EditorUi) {
    ui.is_checking ^= true;
    ui.preferences.panel |= ui.is_checking;
    ui.sheet = ui.is_checking.then_some(PhoneSheet::Check);
}

/// One that cannot be refused.
fn plain(name: &'static str, run: impl Fn(&mut EditorUi) + Send + Sync + 'static) -> Action {
    Action::new(name, move |ui| {
        run(ui);
        Ok(())
    })
}

fn setting(name: &'static str, change: impl Fn(&mut Settings) + Send + Sync + 'static) -> Action {
    plain(name, move |ui| ui.adjust(&change))
}

fn mode(name: &'static str, field: fn(&mut Settings) -> &mut bool) -> Action {
    plain(name, move |ui| ui.keeping_fit(|ui| ui.adjust(|settings| *field(settings) ^= true)))
        .lit(move |ui| *field(&mut ui.settings()))
        .on(Bar::Canvas)
        .on(Bar::MoreMenu)
}

fn preference(name: &'static str, field: fn(&mut Preferences) -> &mut bool) -> Action {
    plain(name, move |ui| *field(&mut ui.preferences) ^= true)
        .lit(move |ui| *field(&mut ui.preferences.clone()))
}

fn dialog(name: &'static str, dialog: Dialog) -> Action {
    plain(name, move |ui| ui.open_dialog(dialog))
}

fn ui_request(name: &'static str, ui_request: impl Fn() -> UiRequest + Send + Sync + 'static) -> Action {
    plain(name, move |ui| {
        ui.finish_gesture();
        ui.ui_requests.push(ui_request());
    })
}

fn arranging(
    name: &'static str,
    structure_edit: impl Fn(&EditorUi) -> StructureEdit + Send + Sync + 'static,
) -> Action {
    Action::new(name, move |ui| ui.arrange(structure_edit(ui)))
}
