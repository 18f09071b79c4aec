use super::{Descriptor, Drag, Role, Tool};

pub const PAN: Tool = Tool(&Descriptor {
    name: "Pan",
    keys: &["H"],
    icon: icondata_lu::LuHand,
    role: Role::Pans,
    options: &[],
    hint: "Or hold Space with any tool",
    begin: |_, _, _| Ok(Box::new(Panning)),
});

/// Does nothing to the document. Pointers and arrows move the view in screen positions, which no drag sees.
struct Panning;

impl Drag for Panning {}
