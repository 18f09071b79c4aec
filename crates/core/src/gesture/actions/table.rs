//! A row for each command: what it does, its icon, its keys, where its buttons are, and when it applies.
//! Buttons stand in the order of their rows.

use super::KeyUse::{Anywhere, Browser, IfItApplies, Repeating};
use super::{Action, Bar};
use crate::color::Color;
use crate::document::ColorMode;
use crate::document::exchange::PaletteFormat;
use crate::document::palettes::PRESETS;
use crate::edit::{Arrangement, CelEdit, Dialog, Effect, Holder, LayerSettings, Motion, NewLayer, Step};
use crate::error::Result;
use crate::geometry::Mask;
use crate::gesture::tools::TRANSFORM;
use crate::gesture::{Desk, Errand, InkKind, Preferences, Settings, Sheet, Tool};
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
            .lit(move |desk| desk.settings().tool == tool);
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
    let can_undo = |desk: &Desk| !desk.session.editor.history().undoable().is_empty() || desk.holder() == Holder::Gesture
        || desk.session.is_composing || desk.session.has_lost_selection();
    let when_composing = |action: Action| action.on(Bar::Composing).when(|desk| desk.session.is_composing, "No shape or text is waiting.");
    vec![
        Action::new("Undo", Desk::undo).icon(LuUndo2).keys(&["Ctrl+Z"]).key_use(Repeating).on(Bar::History)
            .labelled(move |desk| match () {
                () if desk.session.is_composing => "Undo your last point".into(),
                () if desk.session.has_lost_selection() => "Undo your change of selection".into(),
                () => naming("Undo", desk.session.editor.history().undoable()),
            })
            .when(can_undo, "There is nothing to undo."),
        Action::new("Redo", Desk::redo).icon(LuRedo2).keys(&["Ctrl+Shift+Z", "Ctrl+Y"]).key_use(Repeating).on(Bar::History)
            .labelled(move |desk| naming("Redo", desk.session.editor.history().redoable()))
            .when(|desk| !desk.session.editor.history().redoable().is_empty(), "There is nothing to redo."),
        Action::new("Cancel or deselect", Desk::escape).keys(&["Escape"]),
        when_composing(plain("Discard the shape", Desk::discard)).icon(LuX),
        when_composing(Action::new("Done", Desk::confirm)).also("confirm shape text").icon(LuCheck).keys(&["Ctrl+Enter"]),
    ]
}

#[rustfmt::skip]
fn selection() -> Vec<Action> {
    let transform = |name, motion| Action::new(name, move |desk| desk.transform(motion)).on(Bar::Selection);
    let of_selection = |name, run: fn(&mut Desk) -> Result<()>| {
        Action::new(name, run).on(Bar::Selection).when(|desk| desk.session.selection.is_some(), NO_SELECTION)
    };
    vec![
        Action::new("Select all", |desk| desk.select(&desk.document().bounds.into())).keys(&["Ctrl+A"]).on(Bar::SelectMenu),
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
fn reselection() -> Vec<Action> {
    let of_selection = |name, run: fn(&mut Desk) -> Result<()>| {
        Action::new(name, run).on(Bar::SelectMenu).when(|desk| desk.session.selection.is_some(), NO_SELECTION)
    };
    vec![
        Action::new("Select this colour", Desk::select_by_color).also("by").on(Bar::SelectMenu),
        of_selection("Invert selection", Desk::invert_selection).keys(&["Shift+I"]),
        of_selection("Grow selection", Desk::grow_selection).also("expand").keys(&["}"]).key_use(Repeating),
        of_selection("Shrink selection", Desk::shrink_selection).also("contract").keys(&["{"]).key_use(Repeating),
        of_selection("Brush from selection", Desk::make_brush).keys(&["Ctrl+B"]).on(Bar::BrushMenu),
    ]
}

#[rustfmt::skip]
fn brushes() -> Vec<Action> {
    let switch = |name, field: fn(&mut Settings) -> &mut bool| {
        setting(name, move |settings| *field(settings) ^= true).lit(move |desk| *field(&mut desk.settings()))
    };
    let ink = |name, ink| setting(name, move |settings| settings.ink = ink).lit(move |desk| desk.settings().ink == ink);
    let of_ramp = |name, change: fn(&mut Vec<u64>)| {
        plain(name, move |desk| change(&mut desk.session.ramp)).on(Bar::Ramp).when(|desk| !desk.session.ramp.is_empty(), "No ramp is chosen.")
    };
    let choose_ramp = |desk: &mut Desk| {
        desk.picks_ramp ^= true;
        if desk.picks_ramp {
            desk.sheet = Some(Sheet::Color);
            desk.say("Click swatches in the palette, in the ramp's order.");
        }
    };
    vec![
        plain("Plain brush", |desk| desk.session.kit.brush = None).on(Bar::BrushMenu)
            .when(|desk| desk.session.kit.brush.is_some(), "The brush is plain already."),
        switch("Stabiliser", |settings| &mut settings.stabilises).also("stabilizer smooth").on(Bar::BrushMenu),
        switch("Pen pressure sets size", |settings| &mut settings.pressure).on(Bar::BrushMenu),
        switch("Draw on all these cels", |settings| &mut settings.draws_on_range).also("range frames").icon(LuPaintbrush).on(Bar::Range),
        ink("Solid ink", InkKind::Solid),
        ink("Dither ink", InkKind::Dither),
        ink("Random ink", InkKind::Random),
        ink("Alpha lock ink", InkKind::AlphaLock),
        ink("Shading ink", InkKind::Shade).also("shade"),
        plain("Choose a ramp", choose_ramp).icon(LuSwatchBook).on(Bar::Ramp).lit(|desk| desk.picks_ramp),
        of_ramp("Reverse the ramp", |ramp| ramp.reverse()).icon(LuArrowLeftRight).keys(&["Shift+X"]),
        of_ramp("Clear the ramp", Vec::clear).icon(LuX),
    ]
}

#[rustfmt::skip]
fn effects() -> Vec<Action> {
    let effect = |name, effect| dialog(name, Dialog::Effect(effect)).also("effect").on(Bar::EffectsMenu);
    vec![
        effect("Outline…", Effect::Outline).keys(&["Shift+O"]),
        effect("Drop shadow…", Effect::Shadow),
        effect("Bevel…", Effect::Bevel),
        effect("Replace colour…", Effect::Replace),
        effect("Hue and brightness…", Effect::Tone).also("effect saturation contrast").keys(&["Ctrl+U"]),
        effect("Reduce to the palette…", Effect::Reduce).when(|desk| !desk.document().palette.is_empty(), NO_COLORS),
        dialog("Scale the sprite…", Dialog::Scale).also("resize size").on(Bar::EffectsMenu),
        arranging("Trim to the art", |_| Arrangement::Trim).also("crop").on(Bar::EffectsMenu),
    ]
}

#[rustfmt::skip]
fn files() -> Vec<Action> {
    vec![
        dialog("Library", Dialog::Library).icon(LuLayoutGrid).on(Bar::Library),
        dialog("New sprite…", Dialog::NewDocument).on(Bar::Start),
        errand("Open a sample", || Errand::OpenSample).on(Bar::Start),
        errand("Share", || Errand::Share).icon(LuUserPlus).on(Bar::Files).on(Bar::MoreMenu),
        errand("Import", || Errand::ChooseFile).icon(LuFolderOpen).keys(&["Ctrl+O"]).on(Bar::Files).on(Bar::MoreMenu),
        dialog("Export", Dialog::Export).icon(LuDownload).keys(&["Ctrl+E"]).on(Bar::Files).on(Bar::MoreMenu),
        errand("Back up the library", || Errand::BackUp),
        errand("Sync the library", || Errand::Sync),
        errand("Save a file", || Errand::SaveFile).icon(LuSave).keys(&["Ctrl+S"]).key_use(Anywhere).on(Bar::MoreMenu),
    ]
}

#[rustfmt::skip]
fn view() -> Vec<Action> {
    let size = |desk: &Desk| format!("Canvas {}×{}", desk.document().bounds.width(), desk.document().bounds.height());
    vec![
        preference("Timeline", |preferences| &mut preferences.timeline).icon(LuPanelBottom).on(Bar::Status),
        dialog("Canvas size", Dialog::Resize).labelled(size).on(Bar::Status).on(Bar::MoreMenu),
        dialog("Grid spacing", Dialog::Grid).also("isometric").on(Bar::Status).on(Bar::MoreMenu),
        plain("Zoom out", |desk| desk.zoom_step(false)).icon(LuZoomOut).keys(&["-"]).key_use(Repeating).on(Bar::ZoomOut),
        plain("Zoom in", |desk| desk.zoom_step(true)).icon(LuZoomIn).keys(&["+", "="]).key_use(Repeating).on(Bar::ZoomIn),
        plain("Fit to screen", Desk::fit).icon(LuMaximize).keys(&["0"]).on(Bar::ZoomIn).on(Bar::MoreMenu),
        mode("Mirror left-right", |settings| &mut settings.mirror_left_right).icon(LuFlipHorizontal),
        mode("Mirror top-bottom", |settings| &mut settings.mirror_top_bottom).icon(LuFlipVertical),
        mode("Tiled mode", |settings| &mut settings.tiled).icon(LuRepeat),
        mode("Snap to grid", |settings| &mut settings.snaps).icon(LuMagnet).keys(&["Shift+S"]),
        preference("Grid", |preferences| &mut preferences.grid).icon(LuGrid3x3).on(Bar::Canvas).on(Bar::MoreMenu),
    ]
}

#[rustfmt::skip]
fn layers() -> Vec<Action> {
    let of_layer = |name, arrangement: fn(&Desk) -> Arrangement| arranging(name, arrangement).on(Bar::Layers);
    let step = |name, upward, otherwise| {
        Action::new(name, move |desk| desk.layers_step(upward).map_or(Ok(()), |step| desk.arrange(step))).on(Bar::Layers)
            .when(move |desk| desk.layers_step(upward).is_some(), otherwise)
    };
    let set = |name, settings: fn(&Desk) -> LayerSettings| {
        arranging(name, move |desk| Arrangement::SetLayer(desk.layer().id, settings(desk))).on(Bar::LayersMenu)
    };
    let has_others = |desk: &Desk| {
        let sizes = desk.outer_layers().into_iter().filter_map(|id| desk.document().subtree(id).ok()).map(|own| own.len());
        sizes.sum::<usize>() < desk.document().layers.len()
    };
    let toggle = |name, settings: fn(&Desk) -> LayerSettings| arranging(name, move |desk| Arrangement::SetLayer(desk.layer().id, settings(desk)));
    vec![
        Action::new("Add layer", |desk| desk.add_layer(NewLayer::Blank)).icon(LuPlus).on(Bar::Layers),
        Action::new("Duplicate layer", Desk::duplicate_layers).icon(LuCopy).on(Bar::Layers),
        step("Move layer up", true, "That is the top layer.").icon(LuChevronUp),
        step("Move layer down", false, "That is the bottom layer.").icon(LuChevronDown),
        of_layer("Merge down", |desk| Arrangement::MergeLayer(desk.layer().id))
            .icon(LuArrowDownToLine).when(|desk| desk.document().rank(desk.layer()) > 0, "That is the bottom layer."),
        of_layer("Delete layer", Desk::removal_of_layers)
            .icon(LuTrash2).when(has_others, "That is the only layer."),
        Action::new("Put in a group", Desk::group_layers).keys(&["Ctrl+G"]).on(Bar::LayersMenu),
        arranging("Ungroup", |desk| Arrangement::Ungroup(desk.group_here().unwrap_or_default())).keys(&["Ctrl+Shift+G"]).on(Bar::LayersMenu)
            .when(|desk| desk.group_here().is_some(), "Choose a group, or a layer in one."),
        dialog("Add a tilemap…", Dialog::Tilemap).on(Bar::LayersMenu),
        errand("Add a reference…", || Errand::ChooseReference).also("picture image photo").on(Bar::LayersMenu),
        dialog("Place the reference…", Dialog::Reference).on(Bar::LayersMenu)
            .when(|desk| desk.document().reference(desk.session.place).is_some(), "Choose a reference layer first."),
        set("Clip to the layer below", |desk| LayerSettings { clip: Some(!desk.layer().clip), ..Default::default() })
            .also("clipping mask").lit(|desk| desk.layer().clip)
            .when(|desk| desk.layer().clip || (desk.document().rank(desk.layer()) > 0 && !desk.layer().reference), "No layer is under this one."),
        toggle("Hide or show this layer", |desk| LayerSettings { visible: Some(!desk.layer().visible), ..Default::default() }),
        toggle("Lock or unlock this layer", |desk| LayerSettings { locked: Some(!desk.layer().locked), ..Default::default() }),
        set("Link copied frames", |desk| LayerSettings { continuous: Some(!desk.layer().continuous), ..Default::default() })
            .lit(|desk| desk.layer().continuous).when(|desk| !desk.layer().is_group(), "A group has no cels."),
        set("Mark with this colour", |desk| LayerSettings { color: Some(desk.settings().primary), ..Default::default() }),
        set("Remove the mark", |_| LayerSettings { color: Some(Color::EMPTY), ..Default::default() })
            .when(|desk| desk.layer().color.is_some(), "This layer has no mark."),
    ]
}

#[rustfmt::skip]
fn tiles() -> Vec<Action> {
    let of_tile = |name, arrangement: fn(_, u32) -> Arrangement| {
        let has_tile = |desk: &Desk| desk.tileset().is_some_and(|tileset| (1..tileset.count).contains(&desk.settings().tile.number));
        arranging(name, move |desk| arrangement(desk.layer().tileset().unwrap_or_default(), desk.settings().tile.number))
            .on(Bar::Tiles).when(has_tile, "No tile is chosen.")
    };
    vec![
        of_tile("Duplicate tile", Arrangement::CopyTile).icon(LuCopy),
        of_tile("Delete tile", Arrangement::RemoveTile).icon(LuTrash2),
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
        of_frame("Move frame earlier", |desk| desk.frames_step(false))
            .icon(LuChevronLeft).when(|desk| desk.frame_range().0 > 0, "That is the first frame."),
        of_frame("Move frame later", |desk| desk.frames_step(true))
            .icon(LuChevronRight).when(|desk| desk.frame_range().1 + 1 < desk.document().frames.len(), "That is the last frame."),
        of_frame("Delete frame", |desk| Arrangement::RemoveFrames(desk.frames_in_range()))
            .icon(LuTrash2).when(|desk| desk.frames_in_range().len() < desk.document().frames.len(), "That is the only frame."),
        of_frame("Link cels", |desk| desk.of_cels(CelEdit::Link)).icon(LuLink2).keys(&["Shift+K"])
            .when(|desk| desk.frame_range().1 > 0, "Choose a range of cels, or one with a frame before it."),
        of_frame("Unlink cels", |desk| desk.of_cels(CelEdit::Unlink)).icon(LuUnlink2)
            .when(Desk::has_links_in_range, "No cel here is linked."),
        dialog("Cel settings", Dialog::Cels).icon(LuSlidersHorizontal).on(Bar::Frames),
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
fn ranges() -> Vec<Action> {
    let rows = [
        Action::new("Extend the range back", |desk| desk.extend_frames(-1)).keys(&["<"]).key_use(Repeating),
        Action::new("Extend the range on", |desk| desk.extend_frames(1)).keys(&[">"]).key_use(Repeating),
        Action::new("Extend the range up", |desk| desk.extend_layers(true)),
        Action::new("Extend the range down", |desk| desk.extend_layers(false)),
        arranging("Reverse frames", |desk| Arrangement::ReverseFrames(desk.frames_in_range()))
            .when(|desk| desk.frames_in_range().len() > 1, "Choose a range of frames first."),
        Action::new("Copy cels", |desk| desk.copy_cels(false)),
        Action::new("Cut cels", |desk| desk.copy_cels(true)).also("move"),
        Action::new("Paste cels", Desk::paste_cels).when(Desk::has_copied_cels, "Copy or cut some cels first."),
        Action::new("Clear cels", Desk::clear_cels).also("delete"),
        dialog("Onion skin settings…", Dialog::Onion),
    ];
    rows.into_iter().map(|row| row.on(Bar::RangeMenu)).collect()
}

#[rustfmt::skip]
fn palette() -> Vec<Action> {
    let preset = |index: usize| {
        arranging(PRESETS[index].name, move |_| Arrangement::SetPalette(PRESETS[index].colors())).also("palette preset").on(Bar::PaletteMenu)
    };
    let save = |name, format| {
        errand(name, move || Errand::SavePalette(format)).on(Bar::PaletteMenu)
            .when(|desk| !desk.document().palette.is_empty(), NO_COLORS)
    };
    let remove = |desk: &mut Desk| desk.move_swatch(desk.swatch_index().unwrap_or_default(), None);
    let add = |desk: &mut Desk| desk.arrange(Arrangement::SetPalette([&desk.document().palette[..], &[desk.settings().primary]].concat()));
    let color_mode = |name, mode: ColorMode| {
        arranging(name, move |_| Arrangement::SetMode(mode)).on(Bar::PaletteMenu).lit(move |desk| desk.document().mode.name() == mode.name())
    };
    let rows = [
        plain("Edit this swatch", |desk| desk.edits_swatch ^= true).icon(LuPencilLine).on(Bar::Palette).lit(|desk| desk.edits_swatch)
            .when(|desk| desk.edits_swatch || desk.swatch_index().is_some(), NO_SWATCH),
        Action::new("Add this colour to the palette", add).icon(LuPlus).on(Bar::Palette)
            .when(|desk| desk.swatch_index().is_none(), "This colour is in the palette already."),
        Action::new("Remove this colour from the palette", remove).icon(LuMinus).on(Bar::Palette)
            .when(|desk| desk.swatch_index().is_some(), NO_SWATCH),
        arranging("The art's colours", |_| Arrangement::PaletteFromArt).on(Bar::PaletteMenu),
        dialog("Make a ramp…", Dialog::Ramp).also("palette hue shift").on(Bar::PaletteMenu),
        arranging("Sort by lightness", |desk| desk.sorting(false)).also("palette").on(Bar::PaletteMenu),
        arranging("Sort by hue", |desk| desk.sorting(true)).also("palette").on(Bar::PaletteMenu),
        errand("Open a palette file…", || Errand::ChoosePalette).on(Bar::PaletteMenu),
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
            .when(|desk| desk.holder().dialog().is_none_or(|dialog| dialog == Dialog::Commands), "Close this dialog first."),
        dialog("Connect an agent", Dialog::Agent),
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
