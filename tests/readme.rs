//! CTest builds and runs the example, so the README's copy of it must be the same.

#[test]
fn the_readme_quotes_the_model_example_exactly() {
    assert!(include_str!("../README.md").contains(include_str!("../examples/model/model.c")));
}
