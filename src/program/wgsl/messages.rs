//! The wording of errors: places in the user's text, and naga's chains of causes.

/// `line:column`, from 1, with columns in characters.
pub fn place(source: &str, offset: usize) -> String {
    let before = source.get(..offset).unwrap_or(source);
    let column = before.chars().rev().take_while(|&character| character != '\n').count() + 1;
    format!("{}:{column}", before.matches('\n').count() + 1)
}

/// An error with its causes, which is where naga puts what is wrong.
pub fn explain(error: &dyn std::error::Error) -> String {
    let causes: Vec<_> = std::iter::successors(Some(error), |error| error.source()).map(ToString::to_string).collect();
    causes.join(": ")
}
