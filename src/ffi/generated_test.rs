//! Fails when the committed headers or export list are stale.

use std::fs::read_to_string;

#[test]
fn the_committed_headers_and_exports_match_the_sources() {
    let headers =
        ["iree/base/api.h", "iree/hal/api.h", "iree/hal/drivers/vulkan/api.h", "halyard/halyard.h", "halyard/vulkan.h"];
    for file in headers.map(|header| format!("include/{header}")).into_iter().chain(["exports.txt".into()]) {
        let committed = read_to_string(format!("{}/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let generated = read_to_string(format!("{}/{}", env!("OUT_DIR"), file.trim_start_matches("include/"))).unwrap();
        assert!(committed.lines().eq(generated.lines()), "{file} is stale; run scripts/update-headers");
    }
}
