//! Metal Shading Language.
