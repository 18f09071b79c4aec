//! The Text tool: click, then type.

use super::options::{Control, number, option};
use super::pinned::{ControlPointShape, ShapeKind};
use super::{Descriptor, Tool, ToolRole};
use crate::gesture::{InkKind, Settings};
use crate::raster::{Alignment, Font, Lettering, Shape};

pub const TEXT: Tool = Tool(&Descriptor {
    name: "Text",
    keys: &["T"],
    icon: icondata_lu::LuType,
    role: ToolRole::Paints,
    options: &[
        option("Words", Control::Words),
        option(
            "Font",
            Control::Choice {
                names: &["Tiny", "Small", "Regular", "Bold", "Large"],
                get: |settings| settings.lettering.font as usize,
                set: |settings, index| settings.lettering.font = Font::ALL[index],
            },
        ),
        option(
            "Align",
            Control::Choice {
                names: &["Left", "Centre", "Right"],
                get: |settings| settings.lettering.alignment as usize,
                set: |settings, index| {
                    settings.lettering.alignment =
                        [Alignment::Left, Alignment::Centre, Alignment::Right][index]
                },
            },
        ),
        number("Scale", [1, Lettering::MAX_SCALE], |settings| &mut settings.lettering.scale),
        number("Gap", [*Lettering::SPACINGS.start(), *Lettering::SPACINGS.end()], |settings| {
            &mut settings.lettering.spacing
        }),
    ],
    hint: "",
    begin: |_, settings, press| {
        Ok(ControlPointShape::begin(&FORM, &Settings { ink: InkKind::Solid, ..*settings }, press))
    },
});

const FORM: ShapeKind = ShapeKind {
    what: "text",
    most_pins: 1,
    is_blank: |session, _| session.tool_state.words.trim().is_empty(),
    shape: |session, pins, settings| {
        let text = session.tool_state.words.chars().take(Lettering::MAX_LENGTH).collect();
        Shape::Text { at: pins[0], text, lettering: settings.lettering }
    },
};
