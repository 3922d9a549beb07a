//! What the passes have to say about the user's text.

/// A message about the user's text, with the offset there that it is about.
pub type Remark = (usize, String);

/// What the passes have to say.
#[derive(Default)]
pub struct Remarks {
    /// What the standard rejects, and Halyard runs.
    pub warnings: Vec<Remark>,
    /// The first thing that is refused.
    pub error: Option<Remark>,
}

/// A mistake that a pass found in the IR, which naga's validator could no longer see.
pub type Mistake = (naga::Span, &'static str);
