use super::freehand::Freehand;
use super::inking::Inking;
use super::options::{BRUSH, PIXEL_PERFECT, ROUND, SIZE};
use super::{Descriptor, Role, Tool};

pub const ERASER: Tool = Tool(&Descriptor {
    name: "Eraser",
    keys: &["E"],
    icon: icondata_lu::LuEraser,
    role: Role::Paints,
    options: &[SIZE, ROUND, PIXEL_PERFECT, BRUSH],
    hint: "",
    begin: |session, settings, press| {
        Ok(Freehand::begin(session, Inking::erasing("eraser stroke", settings, press)))
    },
});
