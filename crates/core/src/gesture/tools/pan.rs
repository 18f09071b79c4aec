//! The Pan tool, which moves the view.

use super::{Descriptor, Drag, Tool, ToolRole};

pub const PAN: Tool = Tool(&Descriptor {
    name: "Pan",
    keys: &["H"],
    icon: icondata_lu::LuHand,
    role: ToolRole::Pans,
    options: &[],
    hint: "Or hold Space with any tool",
    begin: |_, _, _| Ok(Box::new(PanDrag)),
});

/// Does nothing to the document. Pointers and arrows move the view in screen positions, which no drag sees.
struct PanDrag;

impl Drag for PanDrag {}
