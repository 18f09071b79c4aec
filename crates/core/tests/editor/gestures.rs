//! What is on screen during a gesture is what releasing would commit.

use crate::person::Person;
use crate::seeded::cases;
use pixel_duet_core::color::Color;
use pixel_duet_core::document::{Document, Image};
use pixel_duet_core::edit::{Actor, Clip, Command, Ink, PaintOp, Request, Session, Stencil};
use pixel_duet_core::geometry::{Mask, Point, Rect, point};
use pixel_duet_core::gesture::tools::{PENCIL, ToolRole};
use pixel_duet_core::gesture::{InkKind, Press, Settings, Tool};
use pixel_duet_core::raster::Brush;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

fn agent_paints(session: &mut Session, region: [i32; 4], color: u32) {
    let marks = vec![PaintOp::Draw(Mask::from(Rect::from(region)).into(), Ink::Solid(Color::rgb(color)))];
    let command = Command::paint(&[session.place], marks, Stencil::default());
    session.apply(Request::new(command, Actor::Agent, "drawing")).unwrap();
}

fn settings() -> impl Strategy<Value = Settings> {
    let painters = Tool::all().filter(|tool| tool.role == ToolRole::Paints);
    let tools = select(painters.chain([PENCIL; 3]).collect::<Vec<_>>());
    let inks =
        select(&[InkKind::Solid, InkKind::Dither, InkKind::Random, InkKind::AlphaLock, InkKind::Shade][..]);
    let colors = select(vec![Color::BLACK, Color::rgb(0xff).with_alpha(128), Color::EMPTY]);
    (tools, inks, colors, select(&[1, 1, 3][..]), any::<[bool; 5]>()).prop_map(
        |(tool, ink, primary, size, [pixel_perfect, mirror_left_right, mirror_top_bottom, tiled, round])| {
            Settings {
                tool,
                ink,
                primary,
                brush: Brush { size, round },
                pixel_perfect,
                mirror_left_right,
                mirror_top_bottom,
                tiled,
                ..Settings::default()
            }
        },
    )
}

#[test]
fn the_later_dab_of_a_brush_is_on_top_of_its_reflection_and_its_lap() {
    for (mirror_left_right, tiled, path, expected) in [
        (true, false, [[7, 1], [6, 1]], "bgr..rgb"),
        (true, false, [[4, 1], [3, 1]], "..rbbr.."),
        (false, true, [[7, 1], [-1, 1]], "bbbbbbrg"),
    ] {
        let mut person = Person::showing("rgb..... ........");
        person.select([0, 0, 2, 0]).choose("Brush from selection");
        person
            .ui
            .adjust(|settings| (settings.mirror_left_right, settings.tiled) = (mirror_left_right, tiled));
        person.hold(Press::default(), &path[..1]).shown();
        let [x, y] = path[1];
        person.ui.pointer_move(person.contact(point(x, y).centre()), false);
        let shown = person.shown();
        assert_eq!((&shown[9..], &person.release().grid()), (expected, &shown));
    }
}

proptest! {
    #![proptest_config(cases(1500))]

    /// After each move comes nothing, a frame, an agent's edit, or a new selection.
    #[test]
    fn a_draft_equals_its_commit_however_the_frames_fall(
        settings in settings(),
        has_brush: bool,
        moves in vec((-3..=3, -3..=3, 0..12), 0..40),
    ) {
        let mut session = Session::alone(Document::new("Art", [-8, -8, 7, 7].into()));
        session.tiled = settings.tiled;
        session.tool_state.words = "Hi".into();
        session.arrange(pixel_duet_core::edit::StructureEdit::SetPalette([0xff0000, 0x00ff00, 0x0000ff].map(Color::rgb).into())).unwrap();
        session.ramp = vec![0, 1, 2];
        let picture = Image::from_fn([-1, 0, 1, 1].into(), |at| Color::scattered(1, at.x, at.y));
        session.tool_state.brush = has_brush.then(|| Clip::from(&picture));
        agent_paints(&mut session, [-6, -3, 3, 5], 0xff0000);
        let mut at = Point::default();
        let mut gesture = settings.tool.begin(&session, &settings, Press { at, seed: 5, ..Press::default() }).unwrap();
        for (x, y, then) in moves {
            at = at + point(x, y);
            gesture.moved(at, false);
            match then {
                0 if x == 0 => agent_paints(&mut session, [at.x, at.y, at.x + 4, at.y + 2], 0x00ff00),
                1 if x == 0 => session.select(&Rect::from([-5, -5, y, 6]).into()),
                0..8 => prop_assert!(gesture.draft(&session).is_some()),
                _ => {}
            }
        }
        let shown = gesture.draft(&session).unwrap();
        gesture.finish(&mut session).unwrap();
        prop_assert_eq!(&shown, session.document());
    }
}
