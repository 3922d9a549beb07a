//! CTest builds and runs the examples, so a listing that is part of one is known to work.

const EXAMPLES: [&str; 7] = [
    include_str!("../examples/quickstart.c"),
    include_str!("../examples/iree_kernel.c"),
    include_str!("../examples/model/model.c"),
    include_str!("../examples/tutorial/commands.c"),
    include_str!("../examples/tutorial/glsl.cc"),
    include_str!("../examples/tutorial/scale.comp"),
    include_str!("../examples/tutorial/stream.c"),
];

#[test]
fn each_listing_of_the_readme_and_the_tutorial_is_part_of_an_example() {
    for page in [include_str!("../README.md"), include_str!("../docs/tutorial.md")] {
        let blocks = page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
        let listings: Vec<_> = blocks.filter(|(language, _)| ["c", "cpp", "glsl"].contains(language)).collect();
        assert!(!listings.is_empty());
        for (_, listing) in listings {
            assert!(EXAMPLES.iter().any(|example| example.contains(listing)), "no example has:\n{listing}");
        }
    }
}
