use super::freehand::Freehand;
use super::inking::Inking;
use super::options::{INK, PIXEL_PERFECT, ROUND, SIZE};
use super::{Descriptor, Role, Tool};

pub const PENCIL: Tool = Tool(&Descriptor {
    name: "Pencil",
    keys: &["B", "P"],
    icon: icondata_lu::LuPencil,
    role: Role::Paints,
    options: &[SIZE, INK, ROUND, PIXEL_PERFECT],
    hint: "",
    begin: |_, settings, press| {
        Ok(Freehand::begin(Inking::new("pencil stroke", settings, press), settings, press))
    },
});
