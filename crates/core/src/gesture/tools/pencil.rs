use super::freehand::Freehand;
use super::inking::Inking;
use super::options::{BRUSH, INK, LEVEL, PIXEL_PERFECT, ROUND, SHADES, SIZE};
use super::{Descriptor, Role, Tool};

pub const PENCIL: Tool = Tool(&Descriptor {
    name: "Pencil",
    keys: &["B", "P"],
    icon: icondata_lu::LuPencil,
    role: Role::Paints,
    options: &[SIZE, INK, LEVEL, SHADES, ROUND, PIXEL_PERFECT, BRUSH],
    hint: "",
    begin: |session, settings, press| {
        Ok(Freehand::begin(session, Inking::new("pencil stroke", settings, press)))
    },
});
