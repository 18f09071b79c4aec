//! Art does not change unasked, the agent keeps out of the person's way, and no command does nothing in silence.

use crate::person::Person;
use crate::studio::*;
use pixel_duet_core::color::{Color, ramp};
use pixel_duet_core::document::ColorMode;
use pixel_duet_core::document::exchange::{Export, FileFormat, ImportOptions, Reduction, file_stem};
use pixel_duet_core::edit::{CelEdit, ImageEffect, LayerSettings, StructureEdit};
use pixel_duet_core::gesture::{EditorUi, EffectSettings, GradientArea, InkKind, Offer, Press, UiRequest};
use pixel_duet_core::replica::activity::{ActivityEntry, EntryKind, Feed};
use serde_json::{Value, json};

fn arranged(person: &mut Person, op: &str, fields: Value) -> Value {
    person.agent(|agent| agent.arrange(op, fields))
}

fn is_asked(person: &mut Person, words: &str) -> bool {
    let (document, is_asked) = (person.document().clone(), person.told().contains(words));
    person.ui.consent();
    is_asked && *person.document() != document
}

#[test]
fn a_drag_of_a_control_keeps_the_agent_from_taking_its_target() {
    let mut person = Person::showing("k");
    arranged(&mut person, "add-layer", json!({}));
    person.ui.session.is_dragging = true;
    person.agent(|agent| {
        agent.refuses(DOCUMENT, json!({"op": "new"}), "busy", "gesture");
        agent.refuses(DOCUMENT, json!({"op": "remove-layer", "layer": "Layer 1"}), "busy", "gesture");
    });
}

#[test]
fn a_bookmark_keeps_the_selection_the_ramp_and_the_axis() {
    let mut person = Person::showing("kk");
    person.select([1, 0, 1, 0]).ui.set_ramp([3, 1]);
    person.ui.adjust(|settings| settings.doubled_axis = Some(pixel_duet_core::geometry::point(2, 0)));
    let (bookmark, colors) = (person.ui.bookmark(), person.ui.session.ramp_colors());
    let left = person.opens(Studio::sized(2, 1).session.editor);
    assert!(person.ui.session.ramp.is_empty() && person.ui.session.selection.is_none());
    person.opens(left);
    person.ui.return_to(bookmark.clone());
    assert!(person.ui.bookmark() == bookmark && person.ui.session.ramp_colors() == colors);
    assert_eq!(person.keys("Delete").grid(), "k.");
}

#[test]
fn the_agent_has_a_clipboard_of_its_own_which_starts_as_the_persons() {
    let mut person = Person::showing("kr..");
    person.select([0, 0, 0, 0]).choose("Cut").choose("Deselect");
    person.agent(|agent| {
        agent.select("paste", json!({"to": [2, 0]}));
        agent.select("copy", json!({"region": [1, 0, 1, 0]}));
        agent.select("paste", json!({"to": [3, 0]}))
    });
    assert_eq!(person.choose("Paste").grid(), "krkr");
}

#[test]
fn the_agent_cannot_hide_a_locked_layer_through_its_group() {
    let mut studio = Studio::showing("k");
    studio.arrange("add-layer", json!({"name": "Group", "kind": "group"}));
    studio.arrange("set-layer", json!({"layer": "Layer 1", "parent": "Group", "locked": true}));
    for fields in [json!({"visible": false}), json!({"opacity": 0})] {
        studio.refuses(
            DOCUMENT,
            with(json!({"op": "set-layer", "layer": "Group"}), fields),
            "locked",
            "Layer 1",
        );
    }
    studio.arrange("set-layer", json!({"layer": "Group", "name": "Other", "folded": true}));
}

#[test]
fn reads_push_no_step_out_of_activity() {
    let (studio, mut feed) = (Studio::showing("k"), Feed::default());
    feed.refresh(&studio.session);
    let step = feed.keys[0];
    for count in 0..500 {
        let kind = [EntryKind::Read, EntryKind::Refusal][count % 2];
        feed.note(&studio.session, 1, ActivityEntry { kind, ..ActivityEntry::default() });
        feed.refresh(&studio.session);
    }
    assert_eq!((feed.keys.len(), feed.keys.last()), (201, Some(&step)));
}

fn with_art_off_the_canvas() -> Person {
    let mut person = Person::showing("..kr");
    person.select([2, 0, 3, 0]).choose("Move").keys("ArrowRight Escape");
    person
}

#[test]
fn select_all_and_effects_take_in_what_is_off_the_canvas_and_a_flip_keeps_what_is_on_it() {
    let mut person = with_art_off_the_canvas();
    assert_eq!(person.keys("Ctrl+a Delete Escape").document().cels().count(), 0);

    let mut person = with_art_off_the_canvas();
    let tuning =
        EffectSettings { colors: [color('r'), color('b')], ..person.ui.tuning(ImageEffect::Replace) };
    person.ui.apply_effect(ImageEffect::Replace, tuning).unwrap();
    assert_eq!(person.keys("ArrowLeft").grid(), "..kb");

    let mut person = with_art_off_the_canvas();
    person.ui.adjust(|settings| settings.primary = color('g'));
    assert_eq!(person.choose("Pencil").drag(&[[0, 0]]).choose("Flip left-right").grid(), "k..g");
    assert_eq!(person.choose("Flip left-right").grid(), "g..k");
}

fn typing(person: &mut Person, at: [i32; 2], words: &str) {
    person.drag(&[at]).ui.session.tool_state.words = words.into();
}

#[test]
fn a_second_text_or_curve_keeps_the_first_and_a_double_click_keeps_a_shape() {
    let mut person = Person::sized(40, 40);
    typing(person.choose("Text"), [1, 1], "H");
    typing(&mut person, [20, 20], "H");
    let first = person.painted().count();
    assert_eq!((person.drag(&[[20, 20]]).painted().count(), person.steps()), (2 * first, 2));
    assert!(first > 0 && !person.ui.session.is_composing);

    let mut person = Person::sized(40, 40);
    person.choose("Curve").drag(&[[1, 1], [20, 1]]).drag(&[[10, 8]]).drag(&[[1, 30], [20, 30]]);
    assert_eq!((person.steps(), person.drag(&[[10, 20]]).drag(&[[10, 20]]).steps()), (1, 2));
    person.drag(&[[1, 35], [20, 35]]).drag(&[[10, 38]]).drag(&[[35, 10]]).drag(&[[35, 10]]);
    assert_eq!((person.steps(), person.ui.session.is_composing), (3, false));
}

#[test]
fn typing_goes_on_after_a_click_elsewhere_and_nothing_is_dropped() {
    let [plain, curly, lacking] = ["it's?", "it’s?", "it's☃"].map(|words| {
        let mut person = Person::sized(40, 12);
        typing(person.choose("Text"), [1, 1], words);
        person.keys("e");
        assert!(matches!(person.ui.ui_requests.last(), Some(UiRequest::FocusWords { selects: false })));
        (person.choose("Done").grid(), person.told())
    });
    assert!(plain.0.contains('k') && curly == plain && lacking.0 == plain.0 && lacking.1.contains('☃'));
}

#[test]
fn a_short_curve_can_be_bent_with_a_finger() {
    let mut person = Person::sized(400, 400);
    person.choose("Curve").drag(&[[10, 10], [22, 10]]);
    let finger = pixel_duet_core::gesture::Contact {
        device: pixel_duet_core::gesture::PointerKind::Touch,
        ..person.contact([16.5, 14.5])
    };
    person.ui.pointer_down(finger, 0, Press::default());
    assert_eq!(person.release().ui.overlay().pins.len(), 3);
}

#[test]
fn tags_follow_their_frames_past_another_tag_and_through_a_reversal() {
    let mut person = Person::sized(1, 1);
    arranged(&mut person, "add-frame", json!({"count": 4}));
    for (name, frame) in [("A", "1-2"), ("B", "3-5")] {
        arranged(&mut person, "tag", json!({"name": name, "frame": frame}));
    }
    let ends =
        |person: &Person| Vec::from_iter(person.document().tags.iter().map(|tag| (tag.first, tag.last)));
    assert_eq!(ends(person.keys(">").choose("Move frame later")), [(3, 4), (0, 2)]);
    assert_eq!(ends(person.choose("Move frame earlier")), [(0, 1), (2, 4)]);
    assert_eq!(ends(person.keys("> > >").choose("Reverse frames")), [(3, 4), (0, 2)]);
}

#[test]
fn an_opacity_that_would_flatten_another_group_is_asked_about() {
    let mut person = Person::showing("r");
    for name in ["One", "Two"] {
        arranged(&mut person, "add-layer", json!({"name": name, "kind": "group"}));
    }
    arranged(&mut person, "add-layer", json!({"name": "Shade", "parent": "Two", "blend": "multiply"}));
    let group = person.document().layers[1].id;
    person.ui.try_out(
        StructureEdit::SetLayer(group, LayerSettings { opacity: Some(9), ..Default::default() }),
        true,
    );
    assert!(is_asked(&mut person, "all groups"));
    assert!(
        arranged(&mut person, "set-layer", json!({"layer": "One", "opacity": 100}))["warnings"]
            .to_string()
            .contains("all groups")
    );
}

#[test]
fn grouping_ungrouping_and_merging_keep_the_picture_or_ask() {
    let layered = |fields: Value| {
        let mut person = Person::showing("r.");
        arranged(&mut person, "add-layer", with(json!({"name": "Top"}), fields));
        person.agent(|agent| agent.draw(json!({"rows": ["bb"], "layer": "Top"})));
        person.ui.go_to(None, Some(person.document().layers[1].id)).unwrap();
        person
    };
    assert!(is_asked(layered(json!({"clip": true})).choose("Put in a group"), "clipped"));

    let mut person = layered(json!({}));
    arranged(&mut person, "set-cel", json!({"layer": "Top", "z": -2}));
    assert!(is_asked(person.choose("Merge down"), "z-index"));

    let mut person = layered(json!({}));
    let layers = person.document().layers.clone();
    assert_eq!(person.choose("Put in a group").choose("Ungroup").document().layers, layers);
    person.choose("Put in a group");
    arranged(&mut person, "set-layer", json!({"layer": "Group", "opacity": 50}));
    assert!(is_asked(person.choose("Ungroup"), "group's own opacity"));
}

#[test]
fn a_gradient_to_no_colour_erases_nothing() {
    for spread in [GradientArea::Area, GradientArea::Art, GradientArea::Everything] {
        let mut person = Person::showing("rrrrrrrr");
        person.choose("Gradient").ui.adjust(|settings| settings.spread = spread);
        let shown = person.drag(&[[0, 0], [7, 0]]).grid();
        assert!(shown.starts_with('k') && shown.ends_with('r') && !shown.contains('.'), "{shown}");
    }
}

#[test]
fn a_transform_with_no_selection_starts_from_the_original_after_an_undo() {
    let art = "....... .kkkkr. .k...k. .bkkkk. .......";
    let mut person = Person::showing(art);
    let turn = |person: &mut Person, angle| person.ui.place_anew(|old| old.turned_to(angle)).unwrap();
    turn(&mut person, 30.0);
    turn(&mut person, 60.0);
    turn(person.choose("Undo"), 0.0);
    assert_eq!(person.grid(), art);
}

#[test]
fn art_that_goes_with_a_tile_a_swatch_or_a_link_gets_a_notice_with_undo() {
    let removing_a_tile = |person: &mut Person| {
        arranged(person, "add-layer", json!({"name": "Map", "kind": "tilemap", "cell": [1, 1]}));
        person.agent(|agent| agent.draw(json!({"rows": ["b"], "layer": "Map"})));
        StructureEdit::RemoveTile(person.document().tilesets[0].id, 1)
    };
    let removing_a_swatch = |person: &mut Person| {
        person.ui.arrange(StructureEdit::SetMode(ColorMode::ALL[2])).unwrap();
        StructureEdit::ReorderPalette((0..person.document().palette.len() - 1).collect())
    };
    let linking = |person: &mut Person| person.choose("Add frame").drag(&[[1, 0]]).ui.of_cels(CelEdit::Link);
    type Prepare = fn(&mut Person) -> StructureEdit;
    let operations: [(Prepare, &str); 3] = [
        (removing_a_tile, "1 pixel went"),
        (removing_a_swatch, "2 pixels changed"),
        (linking, "1 cel that differed"),
    ];
    for (prepare, words) in operations {
        let mut person = Person::showing("rr");
        let (structure_edit, before) = (prepare(&mut person), person.document().clone());
        person.ui.arrange(structure_edit).unwrap();
        let Some(Offer::Undo(step)) = person.offer() else { panic!("{words}: no offer") };
        assert!(person.told().contains(words));
        person.ui.take_back(step).unwrap();
        assert!(*person.document() == before);
    }
}

#[test]
fn a_cel_that_is_cut_and_pasted_keeps_its_settings() {
    let mut person = Person::showing("r");
    arranged(&mut person, "set-cel", json!({"opacity": 40, "z": 2}));
    let settings = person.document().settings(person.ui.session.place);
    person.choose("Cut cels").choose("Add frame").choose("Paste cels");
    assert_eq!(
        (person.document().settings(person.ui.session.place), person.painted().count()),
        (settings, 1)
    );
}

#[test]
fn a_ramp_has_all_its_colours_in_order_and_follows_its_swatches() {
    for base in [0x000000, 0xffffff, 0x808080, 0xff0000, 0x010203].map(Color::rgb) {
        for length in 2..=16 {
            let colors = ramp(base, length, 12);
            assert!(colors.len() == length as usize && colors.contains(&base), "{length} from {base}");
        }
    }
    let (mut person, mut colors) = (Person::sized(1, 1), ramp(Color::BLACK, 5, 12));
    person.ui.add_ramp(colors.clone()).unwrap();
    assert!(person.document().palette.ends_with(&colors));
    person.ui.choose_swatch(person.document().palette.len() - 1);
    person.choose("Edit this swatch").ui.mix(color('r'), true);
    colors[4] = color('r');
    assert_eq!(person.choose("Sort by hue").ui.session.ramp_colors(), colors);
}

#[test]
fn choosing_a_ramp_and_a_custom_brush_end_when_their_controls_go() {
    let mut person = Person::showing("kk");
    assert!(person.choose("Shading ink").choose("Choose a ramp").ui.picks_ramp);
    person.ui.adjust(|settings| settings.ink = InkKind::Solid);
    assert!(!person.ui.picks_ramp && !person.choose("Choose a ramp").keys("Escape").ui.picks_ramp);
    assert!(person.select([0, 0, 1, 0]).choose("Brush from selection").ui.session.tool_state.brush.is_some());
    assert!(person.keys("]").ui.session.tool_state.brush.is_none());
}

#[test]
fn an_outline_and_a_shadow_lie_beside_a_wand_selection() {
    for (effect, shown) in [(ImageEffect::Outline, "krk.g .k..."), (ImageEffect::Shadow, ".r..g ..k..")] {
        let mut person = Person::showing(".r..g .....");
        person.choose("Wand").drag(&[[1, 0]]);
        person.ui.apply_effect(effect, person.ui.tuning(effect)).unwrap();
        assert_eq!(person.grid(), shown);
    }
}

#[test]
fn a_paste_that_fits_lands_on_the_canvas() {
    let mut person = Person::showing("...rgb");
    person.select([3, 0, 5, 0]).choose("Copy").opens(Studio::sized(4, 1).session.editor);
    assert_eq!(person.choose("Paste").grid(), ".rgb");
}

#[test]
fn scaling_and_restoring_ask_about_a_locked_layer() {
    let mut person = Person::showing("r");
    let version = person.document().clone();
    person
        .choose("Lock or unlock this layer")
        .ui
        .perform(|ui: &mut EditorUi| ui.arrange(StructureEdit::Scale([2, 2])));
    assert!(is_asked(&mut person, "locked layer"));
    person.ui.perform(move |ui| ui.restore(version.clone()));
    assert!(is_asked(&mut person, "locked layer"));
    assert_eq!(person.grid(), "r");
}

#[test]
fn a_file_gives_the_colours_of_all_its_frames_as_reduced_and_an_export_counts_what_plays() {
    let mut studio = Studio::showing("rg");
    studio.arrange("add-frame", json!({"count": 2}));
    studio.draw(json!({"rows": ["bk"], "frame": 3}));
    studio.arrange("tag", json!({"name": "Swing", "frame": "all", "direction": "pingpong"}));
    let (document, whole) = (studio.document().clone(), Export::whole(studio.document()));
    for (format, reduction, count) in
        [(FileFormat::Apng, Reduction::None, 4), (FileFormat::Aseprite, Reduction::Count(2), 2)]
    {
        let file =
            pixel_duet_core::format::export(&document, &Export { format, ..whole.clone() }, true, &|_| ())
                .unwrap();
        let imported = pixel_duet_core::format::import(
            &file.bytes,
            &ImportOptions { reduction, ..Default::default() },
            &|_| (),
        );
        assert_eq!(pixel_duet_core::format::palette::of_import(&imported.unwrap()).unwrap().len(), count);
    }
    assert_eq!(studio.ok(EXPORT, json!({"format": "gif", "frame": "Swing"}))["frames"], 4);
}

#[test]
fn broken_json_is_called_json_and_an_ending_is_not_doubled() {
    let error =
        pixel_duet_core::format::import(b"{\"frames\": [", &ImportOptions::default(), &|_| ()).unwrap_err();
    assert!(error.message.starts_with("The JSON file is damaged"), "{error:?}");
    assert_eq!(["hero.GIF", "hero.v2"].map(file_stem), ["hero", "hero.v2"]);
}

#[test]
fn a_marquee_across_a_seam_has_its_own_size() {
    let mut person = Person::sized(8, 8);
    person.choose("Tiled mode").select([6, 7, 9, 8]);
    assert_eq!(person.ui.session.size_of(&person.ui.marquee().unwrap()), Some([4, 2]));
}

#[test]
fn a_palette_that_forgets_the_transparent_entry_is_warned_of() {
    let mut studio = Studio::showing("r");
    studio.arrange("set-mode", json!({"mode": "indexed"}));
    assert!(studio.arrange("set-palette", json!({"colors": ["#00000000", "#f00"]}))["warnings"].is_null());
    let result = studio.arrange("set-palette", json!({"colors": ["#f00", "#00f"]}));
    assert!(result["warnings"][0].as_str().unwrap().contains("transparent one"), "{result}");
}
